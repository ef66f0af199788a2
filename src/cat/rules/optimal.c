/* Rules on M, the prior's precision plus the information so far. An item adds w a a' to it, which has rank
 * one, so the new determinant and inverse follow from the old (Sherman and Morrison). */
#include "base/vector.h"
#include "cat/rule.h"

#include <string.h>

/* gain = w a' matrix a */
static void rate_by_form(struct cat_test *test, const double *matrix, double *gain)
{
    const double *weight = cat_test_weights(test);
    size_t count = test->design->columns.padded;
    cat_columns_form(&test->design->columns, matrix, gain);
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        gain[i] *= weight[i];
}

static void rate_trace(struct cat_test *test, double *gain, G_GNUC_UNUSED bool best_only)
{
    size_t traits = test->mode.traits;
    for (size_t cell = 0; cell < traits * traits; cell++)
        test->matrix[0][cell] = cell % (traits + 1) == 0;
    rate_by_form(test, test->matrix[0], gain);
}

static void rate_d(struct cat_test *test, double *gain, G_GNUC_UNUSED bool best_only)
{
    rate_by_form(test, test->mode.covariance, gain);
}

static void express_d(struct cat_test *test, double *offset, double *scale)
{
    *scale = 1;
    for (size_t t = 0; t < test->mode.traits; t++)
        *scale /= pow(test->mode.root[t * (test->mode.traits + 1)], 2);
    *offset = *scale;
}

/* What an item takes off the inverse is w v v' / (1 + w a' v), where v is the old inverse times a. */
static void rate_shrinkage(struct cat_test *test, const double *matrix, double *gain)
{
    double *growth = test->spare[0];
    size_t count = test->design->columns.padded;
    rate_by_form(test, matrix, gain);
    rate_by_form(test, test->mode.covariance, growth);
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        gain[i] /= 1 + growth[i];
}

static void rate_a(struct cat_test *test, double *gain, G_GNUC_UNUSED bool best_only)
{
    size_t traits = test->mode.traits;
    const double *inverse = test->mode.covariance;
    for (size_t t = 0; t < traits; t++)
        for (size_t u = 0; u < traits; u++)
            test->matrix[0][t * traits + u] = vector_dot(inverse + t * traits, inverse + u * traits, traits);
    rate_shrinkage(test, test->matrix[0], gain);
}

static void express_a(struct cat_test *test, double *offset, double *scale)
{
    *scale = -1;
    *offset = 0;
    for (size_t t = 0; t < test->mode.traits; t++)
        *offset += test->mode.covariance[t * (test->mode.traits + 1)];
}

/* Sweeps the chosen traits out of the inverse, and leaves in matrix[0] the part that they explain. Returns
 * the determinant of their block. */
static double sweep_chosen(struct cat_test *test)
{
    size_t traits = test->mode.traits;
    double *explained = test->matrix[0], *row = test->matrix[1], determinant = 1;
    memset(explained, 0, traits * traits * sizeof *explained);
    for (size_t t = 0; t < traits; t++) {
        if (!test->design->chosen[t])
            continue;
        for (size_t u = 0; u < traits; u++)
            row[u] = test->mode.covariance[t * traits + u] - explained[t * traits + u];
        determinant *= row[t];
        for (size_t u = 0; u < traits; u++)
            vector_add(explained + u * traits, row[u] / row[t], row, traits);
    }
    return determinant;
}

static void rate_ds(struct cat_test *test, double *gain, G_GNUC_UNUSED bool best_only)
{
    sweep_chosen(test);
    rate_shrinkage(test, test->matrix[0], gain);
}

static void express_ds(struct cat_test *test, double *offset, double *scale)
{
    *offset = sweep_chosen(test);
    *scale = -*offset;
}

const struct cat_rule mfi_rule = {
    "mfi",         "maximum Fisher information at the estimate",
    "information", "most informative here",
    rate_trace,    .one_trait = true,
};

const struct cat_rule trace_rule = {
    "trace",
    "the most information summed over the traits, ignoring what is known",
    "information",
    "most information in all",
    .rate = rate_trace,
};

const struct cat_rule d_rule = {
    "d",     "D-optimal: the smallest region of doubt",
    "det M", "shrinks the region most",
    rate_d,  .express = express_d,
};

const struct cat_rule a_rule = {
    "a",        "A-optimal: the smallest sum of variances",
    "variance", "cuts the summed variance most",
    rate_a,     .express = express_a,
};

const struct cat_rule ds_rule = {
    "ds",       "Ds-optimal: the least doubt about the chosen traits",
    "variance", "tells most about the chosen traits",
    rate_ds,    .express = express_ds,
};
