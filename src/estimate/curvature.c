#include "estimate/curvature.h"

#include "base/clock.h"
#include "base/pool.h"
#include "base/vector.h"

#include <math.h>
#include <string.h>

struct curvature *curvature_new(const struct layout *layout, const struct quadrature *grid,
                                enum precision precision, const double *x)
{
    size_t size = layout->model->coordinates;
    struct curvature *curvature = g_new0(struct curvature, 1);
    struct arena *arena = &curvature->arena;
    curvature->layout = layout;
    curvature->size = size;
    curvature->crew = pool_threads();
    /* About the square root of the gradient's rounding error, which balances that against truncation. */
    curvature->step = precision == SINGLE_PRECISION ? 1e-3 : 1e-7;
    curvature->x = ARENA_COPY(arena, x, size);
    curvature->gradient = ARENA_NEW(arena, double, size);
    curvature->information = ARENA_NEW(arena, double, (size * size));
    curvature->objective = ARENA_NEW(arena, struct objective *, curvature->crew);
    bool scores = layout->detail == DETAIL_LIKELIHOODS;
    for (size_t c = 0; c < curvature->crew; c++) {
        curvature->objective[c] = objective_new(layout, grid, precision);
        curvature->objective[c]->by_pattern = scores ? ARENA_NEW(arena, double, layout->patterns) : NULL;
    }
    objective_at(curvature->objective[0], x, curvature->gradient);
    if (scores) {
        curvature->loglik = ARENA_COPY(arena, curvature->objective[0]->by_pattern, layout->patterns);
        curvature->scores = ARENA_NEW(arena, float, size * layout->patterns);
    }
    return curvature;
}

void curvature_free(struct curvature *curvature)
{
    if (!curvature)
        return;
    for (size_t c = 0; c < curvature->crew; c++)
        objective_free(curvature->objective[c]);
    arena_clear(&curvature->arena);
    g_free(curvature);
}

static void take_columns(void *context, size_t member)
{
    struct curvature *curvature = context;
    const struct layout *layout = curvature->layout;
    struct objective *objective = curvature->objective[member];
    size_t size = curvature->size, j;
    g_autofree double *x = g_memdup2(curvature->x, size * sizeof *x);
    do {
        if ((j = curvature->next++) >= size)
            return;
        double *column = curvature->information + j * size;
        x[j] += curvature->step;
        objective_at(objective, x, column);
        x[j] = curvature->x[j];
        for (size_t i = 0; i < size; i++)
            column[i] = (curvature->gradient[i] - column[i]) / curvature->step;
        for (size_t n = 0; curvature->scores && n < layout->patterns; n++)
            curvature->scores[j * layout->patterns + n] =
                (float)((objective->by_pattern[n] - curvature->loglik[n]) / curvature->step *
                        sqrt(layout->weight_square[n]));
    } while (clock_seconds() < curvature->deadline);
}

bool curvature_advance(struct curvature *curvature, double deadline)
{
    size_t size = curvature->size;
    curvature->deadline = deadline;
    parallel_for(curvature->crew, take_columns, curvature);
    if (curvature->next < size)
        return false;
    double *information = curvature->information;
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j < i; j++)
            information[i * size + j] = information[j * size + i] =
                (information[i * size + j] + information[j * size + i]) / 2;
    return true;
}

enum { SCORE_BLOCK = 256 };

struct filling {
    const struct curvature *curvature;
    double *meat, *block;
};

static void fill_row(void *context, size_t i)
{
    const struct filling *filling = context;
    for (size_t j = 0; j <= i; j++)
        filling->meat[i * filling->curvature->size + j] +=
            vector_dot(filling->block + i * SCORE_BLOCK, filling->block + j * SCORE_BLOCK, SCORE_BLOCK);
}

void curvature_sandwich(const struct curvature *curvature, double *covariance)
{
    size_t size = curvature->size, patterns = curvature->layout->patterns;
    SCRATCH(scratch);
    struct filling filling = {curvature, ARENA_NEW(&scratch, double, (size * size)),
                              ARENA_NEW(&scratch, double, (size * SCORE_BLOCK))};
    for (size_t first = 0; first < patterns; first += SCORE_BLOCK) {
        for (size_t j = 0; j < size; j++)
            for (size_t n = 0; n < SCORE_BLOCK; n++)
                filling.block[j * SCORE_BLOCK + n] =
                    first + n < patterns ? curvature->scores[j * patterns + first + n] : 0;
        parallel_for(size, fill_row, &filling);
    }
    double *meat = filling.meat, *bread = ARENA_COPY(&scratch, covariance, size * size),
           *half = ARENA_NEW(&scratch, double, size);
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j < i; j++)
            meat[j * size + i] = meat[i * size + j];
    for (size_t i = 0; i < size; i++) {
        for (size_t j = 0; j < size; j++)
            half[j] = vector_dot(bread + i * size, meat + j * size, size);
        for (size_t j = 0; j <= i; j++)
            covariance[i * size + j] = covariance[j * size + i] = vector_dot(half, bread + j * size, size);
    }
}
