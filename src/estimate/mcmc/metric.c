#include "estimate/mcmc/metric.h"

#include "base/vector.h"

#include <string.h>

/* Both products run at every leapfrog step. They take four rows at a time, in floats, to halve the traffic.
 */
enum { ROWS = 4 };

struct metric metric_new(size_t size, size_t standard, const double *origin, const double *inverse_factor,
                         struct arena *arena)
{
    size_t padded = (size + OCTET - 1) / OCTET * OCTET;
    struct metric metric = {size, padded, ARENA_COPY(arena, origin, size),
                            ARENA_NEW(arena, float, (padded * padded))};
    for (size_t i = 0; i < standard; i++)
        metric.rows[i * padded + i] = 1;
    for (size_t i = 0, rest = size - standard; i < rest; i++)
        for (size_t j = 0; j <= i; j++)
            metric.rows[(standard + i) * padded + standard + j] = (float)inverse_factor[i * rest + j];
    return metric;
}

struct metric metric_copy(const struct metric *metric, struct arena *arena)
{
    return (struct metric){metric->size, metric->padded, ARENA_COPY(arena, metric->origin, metric->size),
                           ARENA_COPY(arena, metric->rows, metric->padded * metric->padded)};
}

WITH_VECTOR_CLONES void metric_to_model(const struct metric *metric, const double *y, double *x, float *spare)
{
    size_t stride = metric->padded / OCTET;
    octet *sum = memset(spare, 0, metric->padded * sizeof *spare);
    for (size_t i = 0; i < metric->size; i += ROWS) {
        const octet *row = (const octet *)metric->rows + i * stride;
        float along[ROWS];
        for (size_t r = 0; r < ROWS; r++)
            along[r] = i + r < metric->size ? (float)y[i + r] : 0;
        for (size_t v = 0; v <= i / OCTET; v++)
            sum[v] += (along[0] * row[v] + along[1] * row[stride + v]) +
                      (along[2] * row[2 * stride + v] + along[3] * row[3 * stride + v]);
    }
    for (size_t i = 0; i < metric->size; i++)
        x[i] = metric->origin[i] + spare[i];
}

WITH_VECTOR_CLONES void metric_pull_back(const struct metric *metric, const double *x_gradient,
                                         double *y_gradient, float *spare)
{
    size_t stride = metric->padded / OCTET;
    for (size_t i = 0; i < metric->padded; i++)
        spare[i] = i < metric->size ? (float)x_gradient[i] : 0;
    const octet *slope = (const octet *)spare;
    for (size_t i = 0; i < metric->size; i += ROWS) {
        const octet *row = (const octet *)metric->rows + i * stride;
        octet sum[ROWS] = {{0}};
        for (size_t v = 0; v <= i / OCTET; v++)
#pragma GCC unroll 4
            for (size_t r = 0; r < ROWS; r++)
                sum[r] += slope[v] * row[r * stride + v];
        for (size_t r = 0; r < ROWS && i + r < metric->size; r++)
            y_gradient[i + r] = OCTET_SUM(sum[r]);
    }
}

void metric_from_model(const struct metric *metric, const double *x, double *y)
{
    for (size_t i = 0; i < metric->size; i++)
        y[i] = x[i] - metric->origin[i];
    for (size_t i = metric->size; i-- > 0;) {
        const float *row = metric->rows + i * metric->padded;
        y[i] /= row[i];
        for (size_t j = 0; j < i; j++)
            y[j] -= y[i] * row[j];
    }
}

void metric_mix(struct metric *metric, size_t first, size_t count, const double *triangle)
{
    float *rows = metric->rows + first * metric->padded;
    for (size_t i = count; i-- > 0;)
        for (size_t j = 0; j <= first + i; j++) {
            double sum = 0;
            for (size_t k = 0; k <= i; k++)
                sum += triangle[i * count + k] * rows[k * metric->padded + j];
            rows[i * metric->padded + j] = (float)sum;
        }
}
