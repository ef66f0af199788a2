/* DIF without a model: two groups' answers to an item, among people with the same sum score on the same form
 * (Mantel and Haenszel 1959; Holland and Thayer 1988). With more than two categories, the test is Mantel's
 * (1963) and the odds ratio is Liu and Agresti's (1996). */
#pragma once

#include "estimate/checks/testing.h"

struct mantel {
    double people;     /* who had someone of the other group to be compared with */
    double odds_ratio; /* above 1 where the item is harder for the focal group */
    double log_se;     /* of its log (Robins, Breslow and Greenland 1986); for two categories only */
    double chi_square, p;
};

/* Compares each later level of `group` with level 0, and fills `tests` by item and then later level. The
 * weights sum to an effective size. */
void mantel_test(const struct dataset *data, const double *weight, const int32_t *group, size_t groups,
                 struct mantel *tests);

/* The ETS scale, on which a negative value is against the focal group. */
double mantel_delta(struct mantel test);
/* "A" for negligible, "B" for moderate and "C" for large; NULL without a test. */
const char *mantel_grade(struct mantel test, bool significant);
