/* What by-score rows leave out: the sum of the intercepts of the steps that a person passed.
 *
 * It needs no grid, and over everyone it is a dot product with fixed totals. Only a mixture needs it for each
 * pattern, and then only as each class's difference from the first. */
#pragma once

#include "model/pass/state.h"

static void build_offsets(const struct pass *pass)
{
    const struct steps *steps = &pass->layout->steps;
    for (size_t g = 0; steps->passed && g < pass->model->classes; g++)
        for (size_t s = 0; s < steps->count; s++) {
            double first = g > 0 && model_is_mixture(pass->model) ? pass->cells[steps->slot[s]] : 0;
            pass->intercepts[g * steps->count + s] = (real)(cells_of(pass, g)[steps->slot[s]] - first);
        }
}

static double total_offset(const struct pass *pass)
{
    const struct steps *steps = &pass->layout->steps;
    double sum = 0;
    for (size_t g = 0; g < pass->model->classes; g++)
        for (size_t s = 0; s < steps->count; s++)
            sum += steps->total[g * steps->count + s] * cells_of(pass, g)[steps->slot[s]];
    return sum;
}

/* Adds a class's offsets to a whole batch of numbers. */
static void add_offsets(const struct pass *pass, size_t class, size_t first, real *to)
{
    const struct steps *steps = &pass->layout->steps;
    const real *intercept = pass->intercepts + class * steps->count;
    for (size_t at = 0; at < BATCH; at += WIDEST_TILE * LANES) {
        vector sum[WIDEST_TILE];
        EACH (v, WIDEST_TILE)
            sum[v] = ((vector *)(to + at))[v];
        for (size_t s = 0; s < steps->count; s++)
            EACH (v, WIDEST_TILE)
                sum[v] += intercept[s] * widen(steps->passed + s * steps->stride + first + at + v * LANES);
        EACH (v, WIDEST_TILE)
            ((vector *)(to + at))[v] = sum[v];
    }
}

/* Adds, for each step, a vector whose lanes sum to the mass of those in the batch who passed it. */
static void count_passes(const struct steps *steps, size_t first, const real *mass, real *counts)
{
    for (size_t s = 0; s < steps->count; s++) {
        vector sum[2] = {((vector *)counts)[s]};
        EACH (v, BATCH / LANES)
            sum[v % 2] +=
                ((const vector *)mass)[v] * widen(steps->passed + s * steps->stride + first + v * LANES);
        ((vector *)counts)[s] = sum[0] + sum[1];
    }
}

static void pull_back_offsets(const struct pass *pass)
{
    const struct steps *steps = &pass->layout->steps;
    double *gradient = pass->findings->gradient;
    for (size_t g = 0; g < pass->model->classes; g++)
        for (size_t s = 0; s < steps->count; s++) {
            double taken = 0;
            for (size_t l = 0; g > 0 && model_is_mixture(pass->model) && l < pass->lanes; l++)
                taken += lane_sum(((const vector *)pass->lane[l].passes)[g * steps->count + s]);
            gradient[model_cell(pass->model, g, steps->slot[s])] +=
                steps->total[g * steps->count + s] + taken;
            gradient[steps->slot[s]] -= taken;
        }
}
