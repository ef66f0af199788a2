/* Calibrating growth: a chain of traits, one for each occasion, with the items equal across them. */
#pragma once

#include "estimate/fit.h"
#include "model/bank/bank.h"

/* The dataset has an item for each item at each occasion, in order of occasion; repeats share a name. */
struct model *growth_model(const struct dataset *data, const size_t *occasion_of, const char *const *labels,
                           const char *type, struct error *error);

/* Each item once, with the first occasion's population and the links between the occasions. */
struct bank *growth_bank(const struct fit *fit, const char *name);

enum growth_figure {
    FIGURE_MEAN,
    FIGURE_SD,
    FIGURE_GAIN,
    FIGURE_GAIN_SD,
    FIGURE_CORRELATION,
    GROWTH_FIGURES
};

/* The last three compare an occasion with the one before. */
struct estimate growth_figure(const struct fit *fit, size_t occasion, enum growth_figure figure);

/* How much harder a repeated item is than the model has it, were it alone set free: one Newton step from the
 * fit, which is Rao's score test. Both numbers are NAN where the item is the only link. */
struct drift {
    size_t item; /* of the model */
    double shift, se;
};

/* An array of struct drift, for each item that repeats an earlier one. */
GArray *growth_drift(const struct fit *fit);
