/* E-optimality: how far an item raises the smallest eigenvalue of M. */
#include "base/vector.h"
#include "cat/rule.h"

#include <gsl/gsl_eigen.h>
#include <string.h>

enum { MAX_STEPS = 100 };

/* Smaller rises are rounding, and must not break a tie. */
static const double MIN_RISE = 1e-10;

struct spectrum {
    size_t traits;
    double value[MAX_TRAITS]; /* rising */
    const double *vector;     /* a row each */
};

static void decompose(struct cat_test *test, struct spectrum *spectrum)
{
    size_t traits = spectrum->traits = test->mode.traits;
    memcpy(test->matrix[0], test->mode.information, traits * traits * sizeof(double));
    gsl_matrix_view matrix = gsl_matrix_view_array(test->matrix[0], traits, traits);
    gsl_matrix_view vectors = gsl_matrix_view_array(test->matrix[1], traits, traits);
    gsl_vector_view values = gsl_vector_view_array(spectrum->value, traits);
    gsl_eigen_symmv(&matrix.matrix, &values.vector, &vectors.matrix, test->rule_space);
    gsl_eigen_symmv_sort(&values.vector, &vectors.matrix, GSL_EIGEN_SORT_VAL_ASC);
    gsl_matrix_transpose(&vectors.matrix);
    spectrum->vector = test->matrix[1];
}

/* With z the item's information along each eigenvector and gap the distance to each later eigenvalue, the
 * rise x solves x (1 + sum z / (gap - x)) = z[0] (Golub 1973). Newton's method, kept in a bracket. */
static double exact_rise(const struct spectrum *spectrum, const double *slope, double weight, double high)
{
    double z[MAX_TRAITS] = {0}, low = 0, x = high / 2;
    for (size_t k = 0; k < spectrum->traits; k++)
        z[k] = weight * pow(vector_dot(spectrum->vector + k * spectrum->traits, slope, spectrum->traits), 2);
    for (int steps = 0; steps < MAX_STEPS && high - low > 1e-13 * high; steps++) {
        double sum = 1, derivative = 0;
        for (size_t k = 1; k < spectrum->traits; k++) {
            double near = 1 / (spectrum->value[k] - spectrum->value[0] - x);
            sum += z[k] * near;
            derivative += z[k] * near * near;
        }
        double step = (z[0] - x * sum) / (sum + x * derivative);
        if (fabs(step) < 1e-12 * x)
            break;
        low = step > 0 ? x : low;
        high = step > 0 ? high : x;
        x = x + step > low && x + step < high ? x + step : (low + high) / 2;
    }
    return x;
}

/* The same equation with x left out of the sum, which overstates the rise and is cheap for all items. */
static void bound_rises(struct cat_test *test, const struct spectrum *spectrum, double *bound)
{
    const struct cat_columns *columns = &test->design->columns;
    size_t traits = spectrum->traits, count = columns->padded;
    const double *weight = cat_test_weights(test);
    double *along = test->spare[0], *across = test->spare[1], *matrix = test->matrix[0];
    memset(matrix, 0, traits * traits * sizeof *matrix);
    for (size_t k = 1; k < traits; k++)
        for (size_t t = 0; t < traits; t++)
            vector_add(matrix + t * traits,
                       spectrum->vector[k * traits + t] / (spectrum->value[k] - spectrum->value[0]),
                       spectrum->vector + k * traits, traits);
    cat_columns_predict(columns, spectrum->vector, along);
    cat_columns_form(columns, matrix, across);
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        bound[i] = weight[i] * along[i] * along[i] / (1 + weight[i] * across[i]);
}

static void rate(struct cat_test *test, double *gain, bool best_only)
{
    const struct bank *bank = test->design->bank;
    struct spectrum spectrum;
    decompose(test, &spectrum);
    double gap = bank->traits > 1 ? spectrum.value[1] - spectrum.value[0] : INFINITY, needed = MIN_RISE;
    if (gap < MIN_RISE) {
        memset(gain, 0, bank->items * sizeof *gain);
        return;
    }
    bound_rises(test, &spectrum, gain);
    for (size_t i = 0; i < bank->items; i++) {
        if (gain[i] < needed || (best_only && test->standing[i])) {
            gain[i] = 0;
            continue;
        }
        if (bank->traits > 1)
            gain[i] = exact_rise(&spectrum, bank->item[i].slope, test->weight[i], fmin(gain[i], gap));
        if (best_only)
            needed = fmax(needed, 0.999 * gain[i]);
    }
}

static void express(struct cat_test *test, double *offset, double *scale)
{
    struct spectrum spectrum;
    decompose(test, &spectrum);
    *offset = spectrum.value[0];
    *scale = 1;
}

const struct cat_rule e_rule = {
    "e",
    "E-optimal: the shortest longest axis of the region",
    "eigenvalue",
    "shortens the longest axis most",
    rate,
    express,
    .tie_breaker = &d_rule,
};
