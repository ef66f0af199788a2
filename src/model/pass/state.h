/* What a pass works on. */
#pragma once

#include "model/joint_prior.h"
#include "model/link.h"
#include "model/pass/kernels.h"
#include "model/pass/variant.h"

/* How a trait's rows become messages to its parent. */
enum junction {
    JUNCTION_TOP,      /* the general trait: a weighted sum over its grid; or any outside a tree */
    JUNCTION_KERNEL,   /* a linked trait: a matrix product */
    JUNCTION_SPECIFIC, /* a bifactor group, whose grid is its own crossed with the general one */
};

/* See interpolation.h. */
struct interpolant {
    size_t knots, room; /* with no knots, the pass in hand does without it */
    real low, step;
    real *slope, *intercept;       /* by column */
    real *value, *shift, *message; /* by knot, as in shard_rows */
};

/* Where a batch of patterns lies among the knots. Rates are derivatives by the weighted score. */
struct placing {
    real weight[4][BATCH], rate[4][BATCH], shift_rate[BATCH];
    int32_t knot[BATCH];
};

/* One trait in one class. */
struct vertex {
    const struct node *node;
    const struct nodes *axis;
    size_t class, trait;
    enum junction junction;
    size_t width, parent_width;

    real *standard; /* by node: the trait that slopes multiply, in its own standard deviations */
    real *theta;    /* and on its scale */
    real *specific; /* the group trait, in a bifactor group */
    real *weight;   /* the normal weights of the trait's own axis */
    real *table;    /* by entry, then node: log probabilities */
    real *kernel, *kernel_by_parent, *kernel_by_mean, *kernel_by_variance;
    real *predictor, *predictor_gradient;
    struct interpolant *interpolant; /* or NULL */

    struct shard_rows *work;  /* by shard */
    size_t first_shard;       /* that has any, and takes the others' totals */
    double *mean_gradient;    /* by node of the parent */
    struct extent derivative; /* from the trait's own items and link */
    double variance_gradient;
};

/* One shard's rows and running totals at one vertex. A shared vertex keeps all its rows in shard 0, and has
 * only `mass` in the others. */
struct shard_rows {
    real *value;             /* by row, then node: the likelihood of everything at or below the trait */
    real *shift;             /* by row: the log of what was divided out of it */
    real *message;           /* by row, then node of the parent */
    real *mass;              /* likewise: the posterior weight that the parent sends back */
    real *ratio, *posterior; /* for one batch */
    real *weight;            /* likewise, on a general trait that has predictors; else NULL */
    real *plane;             /* likewise, on the second root of interaction.h; else NULL */
    real *counts, *kernel_gradient;
    struct factor *factor; /* by child */

    /* With an interpolant. */
    struct placing *placing;
    real *knot_ratio; /* by knot, then node of the parent */
    real *by_column;  /* a vector for each slope, and then for each intercept */
};

/* See propagation.h. The normal curve exp(shift x - precision x^2 / 2) that stands for a trait's answers. */
struct site {
    vector precision, shift;
    vector origin;           /* the prior mean, on the grid */
    vector narrowing;        /* its part in the ratio of the posterior's determinant to the prior's */
    vector exponent, square; /* its part in the likelihood is exp(exponent) sqrt(square) */
};

/* The normal approximation to the posteriors of LANES patterns in one class. */
struct normal_block {
    struct site *site;
    vector *mean, *covariance;            /* a lower triangle */
    vector *extra_pull, *extra_curvature; /* likewise, from correction.h */
};

/* In a lower triangle with its diagonal, by rows. */
INLINE size_t entry_index(size_t a, size_t b)
{
    return a > b ? a * (a + 1) / 2 + b : b * (b + 1) / 2 + a;
}

struct extent_sums {
    vector pull, pull_by_origin;
};

/* The patterns are split into shards, each with totals of its own, which are then added in order.
 * So the threads that happen to run them never change a result. */
struct shard {
    size_t first, last;
    double loglik, *members;
    double (*powers)[4]; /* by interval between knots: the weighted sums of 1, t, t^2 and t^3 */
    real *by_slope;      /* by item: a vector */
    real *passes;        /* by class, then step: a vector */
    real *by_class;      /* by class, then pattern of the batch */

    /* Outside a tree. */
    struct normal_block *block;    /* by latent class, then vector of the batch */
    vector *by_covariance;         /* by class: twice the derivatives by the prior's */
    struct extent_sums *by_extent; /* by class, then trait */
};

/* See weighted_scores.h. */
struct knots {
    size_t count;
    double low, step;
    real *slopes, *value, *sum;
    double *all_wrong, *f, (*cubic)[4];
    double *mean; /* of the trait at each knot, which is the derivative of f */
};

struct pass {
    const struct layout *layout;
    const struct model *model;
    struct vertex *vertex; /* by class, then trait */
    size_t shards, depth;
    struct shard *shard;
    bool threaded;
    double cost;                     /* a rough count of its arithmetic */
    real *intercepts;                /* by class, then step */
    struct knots *knots;             /* or NULL */
    struct conditional *conditional; /* likewise */
    struct joint_prior *joint;       /* outside a tree, in its place */
    real *prior_covariance;          /* by class: that prior's, in the grids' units */
    uint32_t in_order[BATCH];

    /* For the pass in hand. */
    const double *cells;
    const struct findings *findings;
    struct extent *extent, *extent_gradient; /* like `vertex` */
    size_t depth_in_hand;
};

struct batch {
    size_t shard, first, count;
};

INLINE bool is_interpolated(const struct vertex *vertex)
{
    return vertex->interpolant && vertex->interpolant->knots;
}

INLINE size_t round_up(size_t count, size_t multiple)
{
    return (count + multiple - 1) / multiple * multiple;
}

/* The entries of its table that the pass in hand uses. */
INLINE size_t entries_in_use(const struct vertex *vertex)
{
    const struct sums *sums = &vertex->node->own.sums;
    return is_interpolated(vertex) ? sums->given : sums->entries;
}

INLINE struct vertex *vertex_of(const struct pass *pass, size_t class, size_t trait)
{
    return &pass->vertex[class * pass->model->traits + trait];
}

INLINE const double *cells_of(const struct pass *pass, size_t class)
{
    return pass->cells + class * pass->model->slots;
}

INLINE struct extent extent_of(const struct pass *pass, size_t class, size_t trait)
{
    return pass->extent[class * pass->model->traits + trait];
}
