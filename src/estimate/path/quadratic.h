/* Minimizes a quadratic plus a weighted sum of the effects' sizes, exactly, by active sets: Newton steps on
 * the distinct values, which fuse nodes that meet, and then a search for fused nodes that pull apart. */
#pragma once

#include "estimate/path/scheme.h"

struct quadratic {
    const struct scheme *scheme;
    /* The caller fills these in. */
    double *x, *gradient, *hessian; /* the quadratic is an expansion about x */
    double *weight;                 /* by effect */
    double damping;                 /* added to the Hessian's diagonal */
    double slack;                   /* a force that is too weak to part two nodes */

    double *y; /* where the search begins, and then the minimum */

    double *slope, *move, *reduced, *newton;
    size_t *value_of; /* by place in a point: which of the distinct values it has */
};

struct quadratic quadratic_new(const struct scheme *scheme, struct arena *arena);

/* Returns how much lower the sum is at the minimum than at x. */
double quadratic_minimize(struct quadratic *quadratic);

/* The weighted sum of the effects' sizes at a point. */
double quadratic_penalty(const struct quadratic *quadratic, const double *point);
