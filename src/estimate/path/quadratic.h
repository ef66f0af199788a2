/* Minimizes a quadratic plus a weighted sum of the effects' sizes, exactly, by active sets: Newton steps on
 * the distinct values, which fuse nodes that meet, and then a search for fused nodes that pull apart. */
#pragma once

#include "estimate/path/inverse.h"

struct quadratic {
    const struct path_space *space;
    /* The caller fills these in. */
    double *x, *gradient, *hessian; /* the quadratic is an expansion about x */
    double *weight;                 /* by effect */
    double damping;                 /* added to the Hessian's diagonal */
    double slack;                   /* a force that is too weak to part two nodes */

    double *y; /* where the search begins, and then the minimum */

    double *sloped_at, *smooth_gradient; /* a point, and the slope there of the undamped quadratic alone */
    double *slope, *move;
    struct inverse inverse;
};

struct quadratic quadratic_new(const struct path_space *space, struct arena *arena);

/* vector vector' / divisor. The vector is 0 past the model's coordinates. */
struct rank_one {
    const double *vector;
    double divisor;
};

/* Adds each change to the Hessian, which must stay definite. Once there has been a minimum, this is the only
 * way to change it. */
void quadratic_learn(struct quadratic *quadratic, const struct rank_one *change, size_t changes);

/* Needed whenever x, the gradient or the Hessian has changed. */
void quadratic_restart(struct quadratic *quadratic);

/* Goes up to `length` along `move`, but no further than where two nodes with a weight between them meet.
 * Those are then fused, and `met` is their effect; else SIZE_MAX. Returns how far it went. */
double quadratic_advance(struct quadratic *quadratic, double length, size_t *met);

/* Returns how much lower the sum is at the minimum than at x. */
double quadratic_minimize(struct quadratic *quadratic);

/* The weighted sum of the effects' sizes at a point. */
double quadratic_penalty(const struct quadratic *quadratic, const double *point);
