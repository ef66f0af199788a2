/* The item types. Each is a response curve, kept in items/, and the parameters that it frees. */
#pragma once

#include "model/items/terms.h"

#include <stdbool.h>
#include <stddef.h>

/* An item's values in one class. Its predictor is slope * trait + specific slope * group trait, and step k
 * adds intercept k to it. */
enum item_slot { SLOT_SLOPE, SLOT_SPECIFIC_SLOPE, SLOT_GUESSING, SLOT_INTERCEPT };

static inline double item_predictor(const double *values, double trait, double group_trait)
{
    return values[SLOT_SLOPE] * trait + values[SLOT_SPECIFIC_SLOPE] * group_trait;
}

static inline struct curve_shape item_shape(int categories, const double *values)
{
    return (struct curve_shape){categories, values + SLOT_INTERCEPT, values[SLOT_GUESSING], 1};
}

/* The curves that have vector loops for estimation and scoring. Any other needs only its terms. */
enum curve { CURVE_OTHER, CURVE_LOGISTIC, CURVE_GUESSING, CURVE_PARTIAL_CREDIT, CURVE_GRADED, CURVES };

struct item_type {
    const char *name;
    curve_evaluator *terms;
    const char *label;
    const char *binary,
        *polytomous; /* the types that stand for it on items of two, and of more, categories */
    const char *equation, *intercept_equation;
    enum curve curve;
    bool slope, guessing;
    bool ordered;  /* its thresholds must rise */
    bool by_score; /* the sum score carries all that the answers say about the trait */
};

/* The last has no name. */
extern const struct item_type item_types[];
/* In the same order, for options. Ends with NULL. */
extern const char *const item_type_names[];

/* The curve is of the exponential family: answers bear on the trait only through slope times score. */
static inline bool item_type_adds_up(const struct item_type *type)
{
    return type->curve == CURVE_LOGISTIC || type->curve == CURVE_PARTIAL_CREDIT;
}

/* The type that `name` means for an item with so many categories, or NULL. */
const struct item_type *item_type_for(const char *name, int categories);

/* The log probability of each category at each predictor value, as log_p[category * count + i]. */
void item_log_probabilities(const struct item_type *type, int categories, const double *values,
                            const double *predictor, size_t count, double *log_p);

/* Fisher information about the predictor; times the squared slope, about the trait. */
void item_information(const struct item_type *type, int categories, const double *values,
                      const double *predictor, size_t count, double *information);
