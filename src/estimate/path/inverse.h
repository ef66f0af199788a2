/* The inverse of a damped Hessian among a point's distinct values. Fusing nodes, parting them and a
 * quasi-Newton update each change it by rank one, which costs the square of its size where factoring costs
 * the cube. Of the Hessian and of its inverse, only the lower triangle is kept. */
#pragma once

#include "estimate/path/space.h"

struct inverse {
    const struct path_space *space;
    const double *hessian;
    double damping;   /* NAN when it must be worked out afresh */
    size_t changes;   /* since then */
    size_t values;    /* the rows in use, each as long as a point */
    size_t *value_of; /* by place in a point */
    double *matrix, *gathered, *product, *row;
};

struct inverse inverse_new(const struct path_space *space, const double *hessian, struct arena *arena);

/* Brings it to this damping, with nodes fused as they are at `point`. */
void inverse_match(struct inverse *inverse, const double *point, double damping);

/* For when the Hessian has gained vector vector' / divisor. */
void inverse_learn(struct inverse *inverse, const double *vector, double divisor);

/* Adds one value's row, less another's. */
void inverse_add_difference(const struct inverse *inverse, size_t value, size_t versus, double *to);

/* The Newton step that keeps fused nodes together. */
void inverse_aim(struct inverse *inverse, const double *slope, double *move);

static inline double symmetric_entry(const double *matrix, size_t stride, size_t i, size_t j)
{
    return matrix[MAX(i, j) * stride + MIN(i, j)];
}

/* product += matrix vector. A large matrix costs what it takes to read, so this reads only the rows that a
 * sparse vector needs, or else the triangle once. */
void symmetric_add_product(const double *matrix, size_t stride, const double *vector, size_t count,
                           double *product);
