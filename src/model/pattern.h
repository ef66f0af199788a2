/* Whether the pattern of loadings can tell several correlated traits apart. */
#pragma once

#include "model/model.h"

/* Those that load on the trait. */
size_t pattern_count_items(const struct model *model, size_t trait);

/* Refuse a trait with too few items, and a model with any such. */
bool pattern_check_count(const struct trait *trait, size_t count, size_t needed, struct error *error);
bool pattern_check_counts(const struct model *model, struct error *error);

/* Once the fixed values are known: refuses a pattern whose traits could be mixed, or whose loadings traded
 * off, with no change in the likelihood. */
bool pattern_check_identified(const struct model *model, struct error *error);
