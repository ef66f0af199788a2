/* Correlations between items, and how many dimensions they suggest. */
#pragma once

#include "data/dataset.h"

enum { MOST_CORRELATED = 500 };

/* A square matrix, each entry over the people who answered both items; NAN where there are too few.
 * `weight` is by person, or NULL. The caller frees it. */
double *correlations_of(const struct dataset *dataset, const double *weight);

/* Horn's parallel analysis. Gives the eigenvalues of the correlations, falling, and the 95th percentile of
 * each when every item's answers are shuffled among the people who gave them. Both arrays are by item. */
void correlations_scree(const struct dataset *dataset, const double *weight, uint64_t seed, double *observed,
                        double *by_chance);
