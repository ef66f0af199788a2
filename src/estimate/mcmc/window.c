/* For a normal posterior, the covariance is the geometric mean of the draws' covariance and the inverse of
 * the gradients', exactly, however few the draws. For one that is not, that mean is a compromise between
 * covering its tails and staying stable on its walls. */
#include "estimate/mcmc/window.h"

#include "base/vector.h"
#include "estimate/cholesky.h"

#include <gsl/gsl_blas.h>
#include <gsl/gsl_eigen.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

/* The last coordinates, which hold the trait distribution and the shares, are the least normal and get full
 * covariances. The others get variances. */
enum { MAX_DENSE = 48 };

/* The metric in hand counts as this many draws. */
static const double TRUST = 8;

struct window window_new(size_t size, struct arena *arena)
{
    return (struct window){size, .draws = ARENA_NEW(arena, float, (2 * size * WINDOW_DRAWS))};
}

size_t window_numbers(const struct window *window)
{
    return 2 * window->size * MIN(window->count, WINDOW_DRAWS);
}

void window_copy(struct window *to, const struct window *from)
{
    to->count = from->count;
    memcpy(to->draws, from->draws, window_numbers(from) * sizeof *to->draws);
}

void window_add(struct window *window, const double *y, const double *gradient)
{
    float *draw = window->draws + 2 * window->size * (window->count++ % WINDOW_DRAWS);
    for (size_t i = 0; i < window->size; i++) {
        draw[i] = (float)y[i];
        draw[window->size + i] = (float)gradient[i];
    }
}

/* Some coordinates of every window, with equally many draws in each. */
struct pooled {
    struct window *const *windows;
    size_t chains, length, draws;
    size_t first, count;
    double *y, *gradient; /* by coordinate, then chain, then draw */
};

static float *stored(const struct pooled *pooled, size_t coordinate, size_t draw)
{
    const struct window *window = pooled->windows[draw / pooled->length];
    return window->draws + 2 * window->size * (draw % pooled->length) + pooled->first + coordinate;
}

static void pool(struct pooled *pooled, size_t first, size_t count)
{
    pooled->first = first;
    pooled->count = count;
    for (size_t i = 0, at = 0; i < count; i++)
        for (size_t d = 0; d < pooled->draws; d++, at++) {
            const float *draw = stored(pooled, i, d);
            pooled->y[at] = *draw;
            pooled->gradient[at] = draw[(*pooled->windows)->size];
        }
}

/* Each chain is centred on itself, in case they sit at different modes. */
static double centred_product(const struct pooled *pooled, const double *a, const double *b)
{
    double product = vector_dot(a, b, pooled->draws), length = (double)pooled->length;
    for (size_t d = 0; d < pooled->draws; d += pooled->length)
        product -=
            gsl_stats_mean(a + d, 1, pooled->length) * gsl_stats_mean(b + d, 1, pooled->length) * length;
    return product * length / (length - 1);
}

/* With L L' the gradients' matrix and C the draws', the precision is L (L' C L)^(-1/2) L'. It replaces C. */
static void find_precision(double *draws, double *gradients, size_t size)
{
    SCRATCH(scratch);
    cholesky_factor(gradients, size, 1e-12, 1e-12);
    gsl_matrix_view c = gsl_matrix_view_array(draws, size, size),
                    l = gsl_matrix_view_array(gradients, size, size);
    gsl_matrix_view vectors = gsl_matrix_view_array(ARENA_NEW(&scratch, double, (size * size)), size, size);
    gsl_vector_view values = gsl_vector_view_array(ARENA_NEW(&scratch, double, size), size);
    gsl_blas_dtrmm(CblasLeft, CblasLower, CblasTrans, CblasNonUnit, 1, &l.matrix, &c.matrix);
    gsl_blas_dtrmm(CblasRight, CblasLower, CblasNoTrans, CblasNonUnit, 1, &l.matrix, &c.matrix);
    gsl_eigen_symmv_workspace *workspace = gsl_eigen_symmv_alloc(size);
    gsl_eigen_symmv(&c.matrix, &values.vector, &vectors.matrix, workspace);
    gsl_eigen_symmv_free(workspace);
    for (size_t k = 0; k < size; k++) {
        gsl_vector_view column = gsl_matrix_column(&vectors.matrix, k);
        gsl_vector_scale(&column.vector, pow(fmax(gsl_vector_get(&values.vector, k), 1e-12), -0.25));
    }
    gsl_blas_dtrmm(CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, 1, &l.matrix, &vectors.matrix);
    gsl_blas_dsyrk(CblasLower, CblasNoTrans, 1, &vectors.matrix, 0, &c.matrix);
}

/* The old coordinates are the transpose of `triangle` times the new. */
static void restate(struct pooled *pooled, const double *triangle)
{
    size_t count = pooled->count, draws = pooled->draws;
    for (size_t i = count; i-- > 0;) {
        double *y = pooled->y + i * draws, *gradient = pooled->gradient + i * draws;
        for (size_t d = 0; d < draws; d++) {
            y[d] /= triangle[i * count + i];
            gradient[d] *= triangle[i * count + i];
        }
        for (size_t k = 0; k < i; k++) {
            vector_add(pooled->y + k * draws, -triangle[i * count + k], y, draws);
            vector_add(gradient, triangle[i * count + k], pooled->gradient + k * draws, draws);
        }
        for (size_t d = 0; d < draws; d++) {
            float *draw = stored(pooled, i, d);
            *draw = (float)y[d];
            draw[(*pooled->windows)->size] = (float)gradient[d];
        }
    }
}

static void teach_block(struct pooled *pooled, struct metric *metric)
{
    size_t count = pooled->count, draws = pooled->draws;
    g_autofree double *spread = g_new0(double, (count * count)), *pull = g_new0(double, (count * count));
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j <= i; j++) {
            double trust = i == j ? TRUST : 0;
            spread[i * count + j] = spread[j * count + i] =
                trust + centred_product(pooled, pooled->y + i * draws, pooled->y + j * draws);
            pull[i * count + j] = pull[j * count + i] =
                trust + vector_dot(pooled->gradient + i * draws, pooled->gradient + j * draws, draws);
        }
    find_precision(spread, pull, count);
    cholesky_factor(spread, count, 1e-12, 1e-12);
    cholesky_invert(spread, count);
    metric_mix(metric, pooled->first, count, spread);
    restate(pooled, spread);
}

double window_teach(struct window *const *windows, size_t chains, struct metric *metric, struct skew *skew)
{
    size_t length = MIN((*windows)->count, WINDOW_DRAWS), draws = chains * length,
           dense = MIN(metric->size, MAX_DENSE);
    g_autofree double *y = g_new0(double, (dense * draws)), *gradient = g_new0(double, (dense * draws));
    struct pooled pooled = {windows, chains, length, draws, .y = y, gradient};
    double worst = 0;
    for (size_t first = 0; first < metric->size; first += pooled.count) {
        pool(&pooled, first, first + dense < metric->size ? 1 : dense);
        teach_block(&pooled, metric);
        for (size_t i = 0; i < pooled.count; i++)
            worst = fmax(worst, skew_fit(&skew[first + i], y + i * draws, gradient + i * draws, draws));
    }
    return worst;
}
