/* The line that takes one calibration's scale to another's, from the items that they have in common. */
#pragma once

#include "estimate/scoring/sum_score.h"

enum link_method { LINK_STOCKING_LORD, LINK_HAEBARA, LINK_MEAN_MEAN, LINK_MEAN_SIGMA, LINK_HABERMAN };
/* Ends with NULL. */
extern const char *const link_method_names[];

/* old = slope * new + intercept */
struct scale_line {
    double slope, intercept;
};

enum { LINK_NODES = 81, MAX_JACKKNIFE_GROUPS = 50 };

/* Abilities with weights that add up to 1. */
struct ability_weights {
    double theta[LINK_NODES], weight[LINK_NODES];
};

/* Four SDs to each side of the mean. */
struct ability_weights weights_equal(double mean, double sd);
struct ability_weights weights_normal(double mean, double sd);

struct item_pair {
    const struct bank_item *new, *old;
};

struct link_rule {
    enum link_method method;
    bool shift_only;                /* the slope is 1, as between Rasch calibrations */
    struct ability_weights weights; /* on the old scale */
};

/* The slope is NAN where the items do not determine it. */
struct scale_line link_estimate(const struct link_rule *rule, const struct item_pair *pair, size_t count);

/* How the line varies with the choice of items. */
struct link_error {
    double slope, intercept, covariance; /* two variances first */
};

/* By a jackknife over the items (Monseur and Berezner 2007); NAN for too few. */
struct link_error link_jackknife(const struct link_rule *rule, const struct item_pair *pair, size_t count);
/* From the lines that leave out one group of items each. */
struct link_error link_error_of(const struct scale_line *line, size_t groups);

/* The mean of the item's thresholds. */
double item_location(const struct bank_item *item);
/* The same item on the old scale. */
const struct bank_item *item_rescaled(const struct bank_item *item, struct scale_line line,
                                      struct arena *arena);

/* One calibration of one item. */
struct calibration {
    size_t form, identity;
    const struct bank_item *item;
};

/* Haberman (2009): all forms at once, by least squares. Form 0 has the scale. Sets each form's line and
 * errors. */
void link_jointly(const struct calibration *calibration, size_t count, size_t forms, bool shift_only,
                  struct scale_line *line, struct link_error *error);
