/* Kullback-Leibler: how well an item tells the estimate from the other abilities that are still plausible. */
#include "cat/rule.h"

/* The predictor is taken as normal around its estimate. Three-point Gauss-Hermite quadrature puts a third of
 * the weight at ± sqrt(3) standard deviations and the rest at the centre, where the divergence is 0. */
static void rate(struct cat_test *test, double *gain, G_GNUC_UNUSED bool best_only)
{
    const struct cat_columns *columns = &test->design->columns;
    double *distance = test->spare[0];
    size_t count = columns->padded;
    cat_columns_predict(columns, test->theta, test->predictor);
    cat_columns_form(columns, test->mode.covariance, distance);
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        distance[i] = sqrt(3 * fabs(distance[i]));
    cat_columns_diverge(columns, test->packed, test->predictor, distance, gain);
}

static void express(G_GNUC_UNUSED struct cat_test *test, double *offset, double *scale)
{
    *offset = 0;
    *scale = 1.0 / 3;
}

const struct cat_rule kl_rule = {
    "kl",         "Kullback-Leibler divergence, averaged over the posterior",
    "divergence", "best tells plausible abilities apart",
    rate,         .express = express,
};
