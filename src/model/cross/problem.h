/* What the vector code is given: each class as items on independent standard normal factors. */
#pragma once

#include "model/cross/cubature.h"
#include "model/joint_prior.h"
#include "model/likelihood.h"

enum { SITE_NODES = 8 };

/* A person's traits are their own mean plus `root` times the factors. */
struct factor_class {
    const double *cells;
    double *root;    /* by trait, then factor */
    double *loading; /* by item, then factor */
};

/* An item's derivatives are by its loadings, then by its predictor where the factors are 0, and then by its
 * slots with the loadings held still. */
struct factor_problem {
    const struct layout *layout;
    struct joint_prior *prior;
    size_t factors;
    struct cubature site; /* for one item's predictor */
    struct cubature rule; /* of no points, for expectation propagation alone */
    uint64_t seed;        /* of the rule's rotations */
    size_t *first;        /* by item, and one more: where its derivatives start */
    struct factor_class *class;
    double *gradient; /* by class, then derivative */
};

struct cross_variant {
    void *(*prepare)(const struct factor_problem *problem, struct arena *arena);
    /* Sets the problem's gradient, and the prior's by mean and share, if the findings want one. */
    double (*run)(void *pass, const struct findings *findings);
};

extern const struct cross_variant cross_single, cross_double, cross_single_avx2, cross_double_avx2;
