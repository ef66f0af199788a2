/* S-X2 (Orlando and Thissen 2000; Kang and Chen 2008): each item's answers among people of the same sum
 * score, against what the model expects of that score on the items that they answered. */
#pragma once

#include "estimate/fit.h"

struct item_test {
    double people;            /* who took part: those with the lowest or highest score say nothing */
    double chi_square, df, p; /* p is NAN where too few score groups are left */
};

/* Fills `tests`, by item. Returns how many people were left out because their forms were too many. */
size_t sum_scores_test(const struct fit *fit, struct item_test *tests);
