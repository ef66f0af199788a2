#include "estimate/cholesky.h"

#include "base/clock.h"
#include "base/pool.h"
#include "base/vector.h"

#include <math.h>
#include <string.h>

/* The rows of a panel, and those that a thread takes at a time. */
enum { PANEL = 128, TILE = 64 };

static size_t tiles_in(size_t rows)
{
    return (rows + TILE - 1) / TILE;
}

static double *entry(const struct inversion *work, size_t row, size_t column)
{
    return work->matrix + row * work->size + column;
}

/* Earlier panels have taken the squares of the row's finished part from its diagonal. */
static double original_diagonal(const struct inversion *work, size_t row)
{
    return *entry(work, row, row) + vector_dot(entry(work, row, 0), entry(work, row, 0), work->first);
}

static void factor_diagonal_block(struct inversion *work, bool *flat)
{
    size_t first = work->first;
    for (size_t i = 0; first + i < work->end; i++) {
        double *row = entry(work, first + i, first);
        double diagonal = fmax(fabs(original_diagonal(work, first + i)), 1e-6);
        for (size_t j = 0; j < i; j++) {
            const double *above = entry(work, first + j, first);
            row[j] = flat[j] ? 0 : (row[j] - vector_dot(row, above, j)) / above[j];
        }
        double pivot = (row[i] - vector_dot(row, row, i)) / diagonal;
        work->weakness.min_pivot = fmin(work->weakness.min_pivot, pivot);
        work->weakness.flat += flat[i] = !(pivot >= work->threshold);
        row[i] = sqrt((flat[i] ? work->instead : pivot) * diagonal);
        memset(row + i + 1, 0, (work->size - first - i - 1) * sizeof *row);
    }
}

/* The last rows are the longest, and go first. */
static void update_tile(void *context, size_t index)
{
    const struct inversion *work = context;
    size_t top = work->end + (tiles_in(work->size - work->end) - 1 - index) * TILE;
    int size = (int)work->size, rows = (int)MIN(TILE, work->size - top);
    work->blas->gemm(CblasRowMajor, CblasNoTrans, CblasTrans, rows, (int)(top - work->end) + rows,
                     (int)(work->end - work->first), -1, entry(work, top, work->first), size,
                     entry(work, work->end, work->first), size, 1, entry(work, top, work->end), size);
}

static void factor_panel(struct inversion *work)
{
    bool flat[SMALL_MATRIX] = {0};
    factor_diagonal_block(work, flat);
    size_t width = work->end - work->first, below = work->size - work->end;
    if (below == 0)
        return;
    work->blas->trsm(CblasRowMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, (int)below, (int)width,
                     1, entry(work, work->first, work->first), (int)work->size,
                     entry(work, work->end, work->first), (int)work->size);
    for (size_t j = 0; j < width; j++)
        for (size_t row = work->end; flat[j] && row < work->size; row++)
            *entry(work, row, work->first + j) = 0;
    parallel_for(tiles_in(below), update_tile, work);
}

static void multiply_by_inverse_above(void *context, size_t index)
{
    const struct inversion *work = context;
    size_t top = work->first + index * TILE;
    work->blas->trmm(CblasRowMajor, CblasRight, CblasLower, CblasNoTrans, CblasNonUnit,
                     (int)MIN(TILE, work->end - top), (int)work->first, -1, work->matrix, (int)work->size,
                     entry(work, top, 0), (int)work->size);
}

static void invert_panel(struct inversion *work)
{
    size_t first = work->first, width = work->end - first;
    double old[SMALL_MATRIX];
    for (size_t i = 0; i < width; i++) {
        double *row = entry(work, first + i, first);
        memcpy(old, row, (i + 1) * sizeof *row);
        memset(row, 0, i * sizeof *row);
        row[i] = 1 / old[i];
        for (size_t j = 0; j < i; j++)
            vector_add(row, -old[j] / old[i], entry(work, first + j, first), j + 1);
    }
    if (first == 0)
        return;
    parallel_for(tiles_in(width), multiply_by_inverse_above, work);
    work->blas->trmm(CblasRowMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, (int)width, (int)first,
                     1, entry(work, first, first), (int)work->size, entry(work, first, 0), (int)work->size);
}

static void expand_tile(void *context, size_t index)
{
    const struct inversion *work = context;
    size_t size = work->size, top = work->first + index * TILE, end = MIN(top + TILE, work->end);
    memset(work->inverse + top * size, 0, (end - top) * size * sizeof(double));
    if (work->blas)
        work->blas->gemm(CblasRowMajor, CblasTrans, CblasNoTrans, (int)(end - top), (int)end,
                         (int)(size - top), 1, entry(work, top, top), (int)size, entry(work, top, 0),
                         (int)size, 0, work->inverse + top * size, (int)size);
    for (size_t i = top; !work->blas && i < end; i++)
        for (size_t k = i; k < size; k++)
            vector_add(work->inverse + i * size, *entry(work, k, i), entry(work, k, 0), i + 1);
}

static void expand_panel(struct inversion *work)
{
    size_t size = work->size, tiles = tiles_in(work->end - work->first);
    if (work->blas)
        parallel_for(tiles, expand_tile, work);
    for (size_t index = 0; !work->blas && index < tiles; index++)
        expand_tile(work, index);
    for (size_t j = 0; j < work->end; j++)
        for (size_t i = MAX(work->first, j + 1); i < work->end; i++)
            work->inverse[j * size + i] = work->inverse[i * size + j];
}

/* Returns whether that was the stage's last panel. */
static bool take_panel(struct inversion *work)
{
    static void (*const stages[])(struct inversion *) = {factor_panel, invert_panel, expand_panel};
    bool small = work->size <= SMALL_MATRIX;
    if (!small && !work->blas)
        work->blas = fastest_blas();
    if (work->stage == INVERSION_FACTOR && work->first == 0)
        work->weakness = (struct weakness){1, 0};
    work->end = small ? work->size : MIN(work->first + PANEL, work->size);
    stages[work->stage](work);
    work->first = work->end < work->size ? work->end : 0;
    return work->first == 0;
}

bool inversion_advance(struct inversion *work, double deadline)
{
    do
        work->stage += (work->stage == INVERSION_EXPAND && !work->inverse) || take_panel(work);
    while (work->stage != INVERSION_DONE && clock_seconds() < deadline);
    return work->stage == INVERSION_DONE;
}

static struct weakness take_stage(struct inversion work)
{
    while (!take_panel(&work))
        ;
    return work.weakness;
}

// NOLINTBEGIN(readability-non-const-parameter): they are written through the struct.
struct weakness cholesky_factor(double *matrix, size_t size, double threshold, double instead)
{
    return take_stage((struct inversion){matrix, size, threshold, instead, .stage = INVERSION_FACTOR});
}

void cholesky_invert(double *factor, size_t size)
{
    take_stage((struct inversion){factor, size, .stage = INVERSION_INVERT});
}

void cholesky_expand(const double *inverse_factor, size_t size, double *inverse)
{
    take_stage(
        (struct inversion){(double *)inverse_factor, size, .inverse = inverse, .stage = INVERSION_EXPAND});
}
// NOLINTEND(readability-non-const-parameter)

struct weakness cholesky_inverse(double *matrix, size_t size, double threshold, double instead,
                                 double *inverse)
{
    struct weakness weakness = cholesky_factor(matrix, size, threshold, instead);
    cholesky_invert(matrix, size);
    cholesky_expand(matrix, size, inverse);
    return weakness;
}
