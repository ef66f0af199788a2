/* What a sampling design does to tests, beyond its weights. Each design effect is the variance of the
 * contrasts that a test rests on, over what it would be if people were drawn one by one: their mean, and at
 * least 1. Dividing a chi-square by it is the first-order correction of Rao and Scott (1981). */
#pragma once

#include "estimate/search.h"

/* Of a known group's difference on an item, given ability. */
double dif_design_effect(const struct search *search);

/* Of the covariance of two items, given ability. */
double pair_design_effect(const struct search *search);

/* Of a level's difference in a class's share. `membership` is by person, then class. */
double crossing_design_effect(const struct dataset *data, const struct covariate *covariate,
                              const double *membership, size_t classes);
