/* The Cholesky factor and the inverse of an information matrix that may be singular. Matrices are square and
 * stored by rows. A large one is worked in panels, by LAPACK's blocked algorithms (dpotrf, dtrtri, dlauum),
 * so that it uses every thread and can be stopped between panels. */
#pragma once

#include "estimate/blas.h"

#include <stdbool.h>
#include <stddef.h>

struct weakness {
    double min_pivot; /* as a share of its diagonal entry; negative at a saddle */
    size_t flat;      /* pivots below the threshold */
};

/* Overwrites the lower triangle with L, where L L' is the matrix, and zeroes the rest. A pivot whose share
 * is below `threshold` is given the share `instead`. */
struct weakness cholesky_factor(double *matrix, size_t size, double threshold, double instead);

/* Replaces L by its inverse. */
void cholesky_invert(double *factor, size_t size);

/* The inverse of the whole matrix, from the inverse of its factor. */
void cholesky_expand(const double *inverse_factor, size_t size, double *inverse);

/* All three, which use up the matrix. */
struct weakness cholesky_inverse(double *matrix, size_t size, double threshold, double instead,
                                 double *inverse);

/* The same, in slices. The caller fills in the first part and zeroes the rest. */
struct inversion {
    double *matrix; /* becomes the inverse of the factor */
    size_t size;
    double threshold, instead;
    double *inverse;         /* may be NULL */
    const struct blas *blas; /* NULL for the fastest */

    struct weakness weakness;
    enum { INVERSION_FACTOR, INVERSION_INVERT, INVERSION_EXPAND, INVERSION_DONE } stage;
    size_t first, end; /* the panel in hand */
};

/* Works until the deadline, and returns whether it is done. */
bool inversion_advance(struct inversion *inversion, double deadline);
