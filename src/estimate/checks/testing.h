/* What the tests of fit have in common: weights, forms and p-values. */
#pragma once

#include "data/dataset.h"

/* The share of the people that an unweighted sample would need to be as precise (Kish 1965). */
double testing_efficiency(const struct dataset *data);

/* Weights that sum to that effective number, so that counts made with them can be tested as usual. */
double *testing_weights(const struct dataset *data, struct arena *arena);

/* Someone's sum score on a form. People share a form if they answered the same items. */
struct sitting {
    uint64_t form;
    size_t person, score;
};

/* Everyone, sorted by form and then score. With `group`, a form also keeps to one group. */
struct sitting *testing_sittings(const struct dataset *data, const int32_t *group, struct arena *arena);

/* NAN without degrees of freedom. */
double testing_chi_square_p(double chi_square, double df);

/* Benjamini and Hochberg's (1995) adjustment for false discoveries. A NAN is not a test, and stays. */
void testing_adjust(const double *p, size_t count, double *adjusted);

struct association {
    double chi_square, df, p, cramers_v;
    double least_expected;
};

/* Pearson's test of a table of counts, stored by rows. Empty rows and columns are left out. */
struct association testing_association(const double *counts, size_t rows, size_t columns);

/* Weighted sums, from which the means, spreads and correlation of two variables follow. */
struct pair_sums {
    double n, x, y, xx, yy, xy;
};

static inline void pair_sums_add(struct pair_sums *sums, double weight, double x, double y)
{
    sums->n += weight;
    sums->x += weight * x;
    sums->y += weight * y;
    sums->xx += weight * x * x;
    sums->yy += weight * y * y;
    sums->xy += weight * x * y;
}

/* Of x. */
double pair_sums_variance(const struct pair_sums *sums);
/* NAN if either does not vary. */
double pair_sums_correlation(const struct pair_sums *sums);
