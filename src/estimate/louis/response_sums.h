/* The sums over one class's patterns that response.h needs.
 *
 * Only traits with items count here, each measured in its spreads. A score has a column for each free slot of
 * an item, and before those for each entry of the prior. An entry pairs a trait with a trait up to itself,
 * for their covariance; or with a constant, for its mean; or with a predictor, for its effect. A variance is
 * twice its entry. */
#pragma once

#include "estimate/louis/expansion.h"
#include "estimate/louis/small_matrix.h"
#include "model/likelihood.h"

/* Shared by the threads. */
struct response_class {
    const struct layout *layout;
    const struct normal_site *sites;
    size_t traits, trait[MAX_JOINT_TRAITS];
    size_t constants, entries;          /* of the prior */
    size_t first[MAX_JOINT_TRAITS + 1]; /* by trait: its first column; and the end */

    /* For the class in hand. */
    struct summands summands[MAX_JOINT_TRAITS];
    struct nodes axis[MAX_JOINT_TRAITS];
    struct small_matrix covariance;
    double *effect; /* by trait, then predictor */
};

/* The constant and the predictors are numbered before the traits. */
static inline size_t entry_of(const struct response_class *class, size_t trait, size_t other)
{
    return trait * class->constants + trait * (trait + 1) / 2 + other;
}

struct response_totals {
    double *hessian;                  /* by column and column: the lower triangle */
    double *products;                 /* for response_totals_finish */
    double *gradient;                 /* by entry */
    double *counts[MAX_JOINT_TRAITS]; /* by trait, as for summands_add_hessian */
    double variance, lost;            /* as in struct expansion */
};

struct response_totals response_totals_new(const struct response_class *class, struct arena *arena);

/* One thread's. */
struct response_sums;

struct response_sums *response_sums_new(const struct response_class *class, struct arena *arena);

/* A few hundred patterns at most, since the sums are in single precision. */
void response_sums_add(struct response_sums *sums, size_t first, size_t end);
void response_sums_empty(struct response_sums *sums, struct response_totals *totals);

/* Completes the Hessian of the log-likelihood, in both triangles. */
void response_totals_finish(const struct response_class *class, struct response_totals *totals);
