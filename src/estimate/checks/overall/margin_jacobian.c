#include "estimate/checks/overall/margin_jacobian.h"

#include "base/pool.h"
#include "base/vector.h"
#include "estimate/cholesky.h"
#include "model/basis.h"
#include "model/coordinates.h"

/* A forward difference of this size in the cells is right to about as much, so a column that depends on
 * others leaves a pivot near its square. */
static const double STEP = 1e-6, ROUNDING = 1e-14, DEPENDENT = 1e-10;

enum { SHARDS = 16 };

struct entry {
    uint32_t row, column;
    double value;
};

struct differencing {
    const struct implied *implied;
    const double *mean, *x, *cell; /* the last as the coordinates give them */
    GArray *entries[SHARDS];
};

static void add_entry(const struct differencing *work, const struct implied *near, size_t margin, double mean,
                      size_t column, GArray *entries)
{
    size_t row = near->group * near->margins->count + margin;
    double change = mean - work->mean[row], weight = near->margins->group[near->group].weight[margin];
    struct entry entry = {row, column, weight * change / STEP};
    if (weight > 0 && fabs(change) > ROUNDING)
        g_array_append_val(entries, entry);
}

static void difference_item(const struct differencing *work, const struct implied *near, size_t i,
                            size_t column, GArray *entries)
{
    const struct margins *margins = near->margins;
    for (size_t s = margins->first_single[i]; s < margins->first_single[i + 1]; s++)
        add_entry(work, near, s, implied_share(near, i, (int)(s - margins->first_single[i]) + 1), column,
                  entries);
    for (size_t a = margins->first_contrast[i]; a < margins->first_contrast[i + 1]; a++)
        for (size_t b = 0; b < margins->contrasts; b++) {
            size_t j = margins->item_of[b], margin = margin_of_pair(margins, a, b);
            if ((j < i || !near->moved[j]) && margins->group[near->group].weight[margin] > 0)
                add_entry(work, near, margin, implied_product(near, MAX(a, b), MIN(a, b)), column, entries);
        }
}

/* The step is sized in the cells, since near a boundary a coordinate hardly moves them. */
static bool step_cells(const struct differencing *work, struct point *point, double *x, size_t column)
{
    const struct fit *fit = work->implied->margins->fit;
    x[column] += STEP;
    point_move(point, x);
    x[column] = work->x[column];
    double largest = 0;
    for (size_t c = 0; c < fit->model->cells; c++)
        largest = fmax(largest, fabs(point->cell[c] - work->cell[c]));
    for (size_t c = 0; largest > 0 && c < fit->model->cells; c++)
        point->cell[c] = fit->cell[c] + STEP * (point->cell[c] - work->cell[c]) / largest;
    return largest > 0;
}

static void difference_shard(void *context, size_t shard)
{
    struct differencing *work = context;
    const struct margins *margins = work->implied->margins;
    const struct model *model = margins->fit->model;
    SCRATCH(scratch);
    struct point point = point_new(model, &scratch);
    double *x = ARENA_COPY(&scratch, work->x, model->coordinates);
    GArray *entries = work->entries[shard] = g_array_new(false, false, sizeof(struct entry));
    for (size_t column = shard; column < model->coordinates && !pool_called_off(); column += SHARDS) {
        if (!step_cells(work, &point, x, column))
            continue;
        SCRATCH(own);
        for (size_t g = 0; g < margins->groups; g++) {
            struct implied near = implied_near(&work->implied[g], point.cell, &own);
            for (size_t i = 0; i < margins->items; i++)
                if (near.moved[i])
                    difference_item(work, &near, i, column, entries);
        }
    }
}

static void sort_by_row(struct margin_jacobian *jacobian, GArray *const *entries, struct arena *arena)
{
    size_t *start = ARENA_NEW(arena, size_t, jacobian->rows + 2);
    for (size_t shard = 0; shard < SHARDS; shard++)
        for (size_t e = 0; e < entries[shard]->len; e++)
            start[g_array_index(entries[shard], struct entry, e).row + 2]++;
    for (size_t row = 0; row < jacobian->rows; row++)
        start[row + 2] += start[row + 1];
    jacobian->column = ARENA_NEW(arena, uint32_t, start[jacobian->rows + 1]);
    jacobian->value = ARENA_NEW(arena, double, start[jacobian->rows + 1]);
    for (size_t shard = 0; shard < SHARDS; shard++)
        for (size_t e = 0; e < entries[shard]->len; e++) {
            struct entry entry = g_array_index(entries[shard], struct entry, e);
            size_t at = start[entry.row + 1]++;
            jacobian->column[at] = entry.column;
            jacobian->value[at] = entry.value;
        }
    jacobian->start = start;
}

static void factor_normal_equations(struct margin_jacobian *jacobian)
{
    size_t size = jacobian->columns;
    for (size_t row = 0; row < jacobian->rows; row++)
        for (size_t e = jacobian->start[row]; e < jacobian->start[row + 1]; e++)
            for (size_t f = jacobian->start[row]; f <= e; f++) {
                size_t c = jacobian->column[e], d = jacobian->column[f];
                jacobian->factor[MAX(c, d) * size + MIN(c, d)] +=
                    jacobian->metric[row] * jacobian->value[e] * jacobian->value[f];
            }
    struct inversion work = {jacobian->factor, size, DEPENDENT, .instead = 1e30};
    while (size > 0 && work.stage == INVERSION_FACTOR && !pool_called_off())
        inversion_advance(&work, 0);
    jacobian->rank = size - work.weakness.flat;
}

struct margin_jacobian margin_jacobian_new(const struct implied *implied, const double *mean,
                                           const double *metric, struct arena *arena)
{
    const struct margins *margins = implied->margins;
    const struct model *model = margins->fit->model;
    SCRATCH(scratch);
    double *x = ARENA_NEW(&scratch, double, model->coordinates);
    model_coordinates(model, margins->fit->cell, x);
    struct point point = point_new(model, &scratch);
    point_move(&point, x);
    struct differencing work = {implied, mean, x, .cell = point.cell};
    parallel_for(SHARDS, difference_shard, &work);
    struct margin_jacobian jacobian = {
        margins->groups * margins->count, model->coordinates, .metric = metric,
        .factor = ARENA_NEW(arena, double, (model->coordinates * model->coordinates))};
    sort_by_row(&jacobian, work.entries, arena);
    for (size_t shard = 0; shard < SHARDS; shard++)
        g_array_free(work.entries[shard], true);
    factor_normal_equations(&jacobian);
    return jacobian;
}

void margin_jacobian_regress_out(const struct margin_jacobian *jacobian, double *vector)
{
    size_t size = jacobian->columns;
    g_autofree double *effect = g_new0(double, size + 1);
    for (size_t row = 0; row < jacobian->rows; row++)
        for (size_t e = jacobian->start[row]; e < jacobian->start[row + 1]; e++)
            effect[jacobian->column[e]] += jacobian->value[e] * jacobian->metric[row] * vector[row];
    basis_solve(&(struct basis){size, size, jacobian->factor}, effect);
    for (size_t row = 0; row < jacobian->rows; row++)
        for (size_t e = jacobian->start[row]; e < jacobian->start[row + 1]; e++)
            vector[row] -= jacobian->value[e] * effect[jacobian->column[e]];
}
