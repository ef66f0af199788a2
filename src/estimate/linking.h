/* An infinite difficulty in the mean that classes share would shift a whole class by an arbitrary amount. So
 * items that are far out leave that mean, while others remain. */
#pragma once

#include "estimate/search.h"

/* Chooses those items at the best point. If the choice has changed, puts every summit on the new scale, sets
 * the best one climbing again, and returns true. */
bool search_relink(struct search *search);
