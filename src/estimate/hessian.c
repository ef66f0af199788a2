#include "estimate/hessian.h"

#include "base/clock.h"
#include "base/pool.h"
#include "base/vector.h"
#include "estimate/louis/squares.h"

#include "estimate/takers.h"
#include <math.h>
#include <string.h>

static void list_single_columns(struct hessian *hessian, const bool *listed)
{
    size_t *column = ARENA_NEW(&hessian->arena, size_t, hessian->size);
    for (size_t j = 0; j < hessian->size; j++) {
        column[j] = j;
        if (!listed || !listed[j])
            hessian->run[hessian->runs++] = (struct column_run){1, column + j, -1};
    }
}

/* After a pass at x, whose cost decides. */
static void list_columns_by_item(struct hessian *hessian)
{
    const struct objective *objective = hessian->objective[0];
    const struct model *model = objective->target.model;
    g_autofree bool *listed = g_new0(bool, hessian->size + 1);
    g_autofree size_t *column = g_new(size_t, hessian->size + 1);
    for (int i = 0; i < (int)model->items; i++) {
        size_t count = 0;
        for (const struct block *block = model->block; block < model->block + model->blocks; block++)
            for (size_t k = block->pinned; k < block->count && model->parameter[block->parameter].item == i;
                 k++)
                column[count++] = block->coordinate + k - block->pinned;
        if (!takers_pay(hessian->layout, i, count, likelihood_cost(objective->likelihood)))
            continue;
        hessian->run[hessian->runs++] =
            (struct column_run){count, ARENA_COPY(&hessian->arena, column, count), i};
        for (size_t k = 0; k < count; k++)
            listed[column[k]] = true;
    }
    list_single_columns(hessian, listed);
}

/* The gradient at x, by cell and by coordinate. */
static void find_gradient(struct hessian *hessian)
{
    struct objective *objective = hessian->objective[0];
    struct point *point = &objective->point;
    point_move(point, hessian->x);
    likelihood_pass(objective->likelihood, point->cell,
                    &(struct findings){point->cell_gradient, .loglik = objective->by_pattern});
    hessian->cell = ARENA_COPY(&hessian->arena, point->cell, point->model->cells);
    hessian->cell_gradient = ARENA_COPY(&hessian->arena, point->cell_gradient, point->model->cells);
    objective_complete(objective, hessian->x, hessian->gradient);
}

static struct hessian *allocate(struct objective_spec target, const struct quadrature *grid,
                                enum precision precision, const double *x, bool sandwich)
{
    size_t size = target.model->coordinates;
    struct hessian *hessian = g_new0(struct hessian, 1);
    struct arena *arena = &hessian->arena;
    hessian->layout = target.layout;
    hessian->size = size;
    hessian->workers = pool_threads();
    hessian->run = ARENA_NEW(arena, struct column_run, size);
    hessian->grid = *grid;
    hessian->precision = precision;
    /* About the square root of the gradient's rounding error, which balances that against truncation. */
    hessian->step = precision == SINGLE_PRECISION ? 1e-3 : 1e-7;
    hessian->x = ARENA_COPY(arena, x, size);
    hessian->gradient = ARENA_NEW(arena, double, size);
    hessian->information = ARENA_NEW(arena, double, (size * size));
    hessian->meat = sandwich ? ARENA_NEW(arena, double, (size * size)) : NULL;
    hessian->objective = ARENA_NEW(arena, struct objective *, hessian->workers);
    for (size_t c = 0; c < hessian->workers; c++)
        hessian->objective[c] = objective_new(target, grid, precision);
    if (sandwich) {
        hessian->prior_gradient = ARENA_NEW(arena, double, size);
        point_move(&hessian->objective[0]->point, x);
        objective_complete(hessian->objective[0], x, hessian->prior_gradient);
    }
    return hessian;
}

struct hessian *hessian_new(struct objective_spec target, const struct quadrature *grid,
                            enum precision precision, const double *x)
{
    const struct layout *layout = target.layout;
    bool scores = layout->detail == DETAIL_LIKELIHOODS;
    struct hessian *hessian = allocate(target, grid, precision, x, scores);
    struct arena *arena = &hessian->arena;
    for (size_t c = 0; scores && c < hessian->workers; c++)
        hessian->objective[c]->by_pattern = ARENA_NEW(arena, double, layout->patterns);
    find_gradient(hessian);
    if (scores) {
        hessian->loglik = ARENA_COPY(arena, hessian->objective[0]->by_pattern, layout->patterns);
        hessian->scores = ARENA_NEW(arena, float, hessian->size * layout->patterns);
    }
    if (precision == DOUBLE_PRECISION && bifactor_information_pays(layout, grid)) {
        hessian->bifactor =
            bifactor_information_new(layout, &hessian->grid, hessian->cell, hessian->cell_gradient);
        list_single_columns(hessian, NULL);
    } else {
        list_columns_by_item(hessian);
    }
    return hessian;
}

void hessian_use_design(struct hessian *hessian, const struct dataset *data)
{
    hessian->design_meat = meat_new(data, hessian->size, 1, &hessian->arena);
}

void hessian_leave_out(struct hessian *hessian, const bool *coordinates)
{
    hessian->left_out = ARENA_COPY(&hessian->arena, coordinates, hessian->size);
    hessian->runs = 0;
    list_single_columns(hessian, coordinates);
}

struct hessian *hessian_by_louis(struct objective_spec target, const struct dataset *data,
                                 const struct quadrature *grid, const double *x)
{
    const struct model *model = target.model;
    struct hessian *hessian = allocate(target, grid, DOUBLE_PRECISION, x, dataset_is_complex(data));
    find_gradient(hessian);
    list_single_columns(hessian, NULL);
    if (model_is_tree(model))
        hessian->louis = louis_new(model, data, grid, hessian->cell);
    else
        hessian->response = response_new(model, target.layout, grid, hessian->cell);
    return hessian;
}

void hessian_free(struct hessian *hessian)
{
    if (!hessian)
        return;
    for (size_t c = 0; c < hessian->workers; c++)
        objective_free(hessian->objective[c]);
    louis_free(hessian->louis);
    response_free(hessian->response);
    bifactor_information_free(hessian->bifactor);
    arena_clear(&hessian->arena);
    g_free(hessian);
}

/* Steps go up and down in no regular order. If all went up, their errors would add together along the scale's
 * own direction, where the information is least. */
static double step_along(const struct hessian *hessian, size_t j)
{
    return __builtin_parityl(j) ? -hessian->step : hessian->step;
}

/* The gradient at x, which is a step along coordinate j, from the information by cell. */
static void extrapolate(const struct hessian *hessian, struct objective *objective, const double *x, size_t j)
{
    struct point *point = &objective->point;
    size_t cells = point->model->cells;
    point_move(point, x);
    g_autofree double *back = g_memdup2(hessian->cell, cells * sizeof *back);
    vector_add(back, -1, point->cell, cells);
    if (hessian->meat) {
        double *column = hessian->meat + j * hessian->size;
        louis_multiply(hessian->louis, LOUIS_MEAT, back, point->cell_gradient);
        point_pull_back(point, column);
        for (size_t i = 0; i < hessian->size; i++)
            column[i] /= -step_along(hessian, j);
    }
    memcpy(point->cell_gradient, hessian->cell_gradient, cells * sizeof(double));
    if (hessian->louis)
        louis_multiply(hessian->louis, LOUIS_INFORMATION, back, point->cell_gradient);
    else if (hessian->bifactor)
        bifactor_information_multiply(hessian->bifactor, back, point->cell_gradient);
    else
        response_extrapolate(hessian->response, point->cell, point->cell_gradient);
    objective_complete(objective, x, hessian->information + j * hessian->size);
}

/* So that with equal weights the sandwich is the inverse information. The point is at x, a step along j. */
static void add_priors_to_meat(const struct hessian *hessian, struct objective *objective, const double *x,
                               size_t j)
{
    g_autofree double *gradient = g_new0(double, hessian->size);
    objective_complete(objective, x, gradient);
    vector_add(gradient, -1, hessian->prior_gradient, hessian->size);
    vector_add(hessian->meat + j * hessian->size, -1 / step_along(hessian, j), gradient, hessian->size);
}

static bool has_information_by_cell(const struct hessian *hessian)
{
    return hessian->louis || hessian->response || hessian->bifactor;
}

/* The gradient at x, if only the takers' item has moved on the way there. */
static bool ask_takers(const struct hessian *hessian, struct objective *objective,
                       const struct takers *takers, const double *x, double *gradient)
{
    struct point *point = &objective->point;
    point_move(point, x);
    if (hessian->scores)
        memcpy(objective->by_pattern, hessian->loglik, hessian->layout->patterns * sizeof(double));
    if (!takers_add_change(takers, point->cell, point->cell_gradient, objective->by_pattern))
        return false;
    vector_add(point->cell_gradient, 1, hessian->cell_gradient, point->model->cells);
    objective_complete(objective, x, gradient);
    return true;
}

/* `takers` may be NULL. */
static void take_column(const struct hessian *hessian, struct objective *objective,
                        const struct takers *takers, size_t j)
{
    const struct layout *layout = hessian->layout;
    size_t size = hessian->size;
    g_autofree double *x = g_memdup2(hessian->x, size * sizeof *x);
    double *column = hessian->information + j * size, step = step_along(hessian, j);
    x[j] += step;
    if (has_information_by_cell(hessian))
        extrapolate(hessian, objective, x, j);
    else if (!takers || !ask_takers(hessian, objective, takers, x, column))
        objective_at(objective, x, column);
    if (hessian->meat)
        add_priors_to_meat(hessian, objective, x, j);
    for (size_t i = 0; i < size; i++)
        column[i] = (hessian->gradient[i] - column[i]) / step;
    for (size_t n = 0; hessian->scores && n < layout->patterns; n++)
        hessian->scores[j * layout->patterns + n] =
            (float)((objective->by_pattern[n] - hessian->loglik[n]) / step *
                    (hessian->design_meat ? 1 : sqrt(layout->weight_square[n])));
}

static void take_columns(void *context, size_t worker)
{
    struct hessian *hessian = context;
    do {
        size_t next = hessian->next++;
        if (next >= hessian->runs)
            return;
        struct column_run run = hessian->run[next];
        struct takers *takers = run.item < 0 ? NULL
                                             : takers_new(hessian->layout, run.item, &hessian->grid,
                                                          hessian->precision, hessian->cell);
        for (size_t k = 0; k < run.count; k++)
            take_column(hessian, hessian->objective[worker], takers, run.column[k]);
        takers_free(takers);
    } while (clock_seconds() < hessian->deadline);
}

/* Adds to the meat's lower triangle until the deadline. Returns whether all the patterns are in. */
static bool square_scores(struct hessian *hessian)
{
    size_t size = hessian->size, patterns = hessian->layout->patterns;
    SCRATCH(scratch);
    struct squares squares = squares_new(size, &scratch);
    do {
        size_t count = squares.gathered = MIN(SQUARES_ROOM, patterns - hessian->squared);
        for (size_t j = 0; j < size; j++) {
            memcpy(squares.held[j], hessian->scores + j * patterns + hessian->squared, count * sizeof(float));
            squares.used[j] = true;
        }
        squares_empty(&squares, hessian->meat);
        hessian->squared += count;
    } while (hessian->squared < patterns && clock_seconds() < hessian->deadline);
    return hessian->squared == patterns;
}

/* The same under a sampling design, which tells the people of a pattern apart. */
static bool total_scores(struct hessian *hessian)
{
    const struct layout *layout = hessian->layout;
    size_t size = hessian->size;
    g_autofree size_t *place = g_new(size_t, size);
    g_autofree float *value = g_new(float, size);
    for (size_t first = hessian->squared, n = first; n < layout->persons; n = ++hessian->squared) {
        if (n > first && n % SQUARES_ROOM == 0 && clock_seconds() > hessian->deadline)
            return false;
        struct sparse_score score = {0, place, value};
        for (size_t j = 0; layout->answered[n] && j < size; j++) {
            place[score.count] = j;
            value[score.count] = hessian->scores[j * layout->patterns + layout->pattern_of[n]];
            score.count += value[score.count] != 0;
        }
        meat_add(hessian->design_meat, 0, n, score);
    }
    vector_add(hessian->meat, 1, meat_finish(hessian->design_meat), size * size);
    return true;
}

/* In tiles, since a column of a large matrix misses the cache at every entry. */
static void symmetrize(double *matrix, size_t size, double upper_share)
{
    enum { TILE = 32 };
    for (size_t top = 0; top < size; top += TILE)
        for (size_t left = 0; left <= top; left += TILE)
            for (size_t i = top; i < MIN(top + TILE, size); i++)
                for (size_t j = left; j < MIN(left + TILE, i); j++)
                    matrix[i * size + j] = matrix[j * size + i] =
                        (1 - upper_share) * matrix[i * size + j] + upper_share * matrix[j * size + i];
}

static void mirror_into_left_out(struct hessian *hessian)
{
    size_t size = hessian->size;
    for (size_t j = 0; hessian->left_out && j < size; j++)
        for (size_t i = 0; !hessian->left_out[j] && i < size; i++)
            if (hessian->left_out[i])
                hessian->information[i * size + j] = hessian->information[j * size + i];
}

static double advance_by_cell(const struct hessian *hessian, double deadline)
{
    if (hessian->bifactor)
        return bifactor_information_advance(hessian->bifactor, deadline);
    return hessian->louis ? louis_advance(hessian->louis, deadline)
                          : response_advance(hessian->response, deadline);
}

bool hessian_advance(struct hessian *hessian, double deadline)
{
    size_t size = hessian->size;
    hessian->deadline = deadline;
    if (has_information_by_cell(hessian) && hessian->visited < 1 &&
        (hessian->visited = advance_by_cell(hessian, deadline)) < 1)
        return false;
    parallel_for(hessian->workers, take_columns, hessian);
    if (hessian->next < hessian->runs ||
        (hessian->scores && !(hessian->design_meat ? total_scores : square_scores)(hessian)))
        return false;
    mirror_into_left_out(hessian);
    symmetrize(hessian->information, size, 0.5);
    if (hessian->meat)
        symmetrize(hessian->meat, size, 0);
    return true;
}

bool hessian_is_accurate(const struct hessian *hessian)
{
    return hessian->louis ? louis_is_accurate(hessian->louis)
                          : !hessian->response || response_is_accurate(hessian->response);
}

double hessian_progress(const struct hessian *hessian)
{
    return has_information_by_cell(hessian) ? hessian->visited
                                            : fmin((double)hessian->next / (double)hessian->runs, 1);
}
