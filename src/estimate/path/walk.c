#include "estimate/path/walk.h"

#include "base/clock.h"
#include "base/vector.h"
#include "estimate/cholesky.h"
#include "model/link.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <string.h>

enum { STRIDES_TO_HALF_WAY = 20, MAX_HALVINGS = 4, MAX_REFINEMENTS = 10, CHECKS = 25 };
static const double SLICE = 0.04, GROWTH = 0.06, MIN_LAMBDA = 1e-6, MAX_LAMBDA = 1e3;

/* The search leaves an infinite difficulty wherever it happened to stop, which may be hundreds of logits out.
 */
static void draw_in(const struct path_space *space, double *cells)
{
    const double farthest = 15;
    const struct model *model = space->model;
    for (size_t g = 0; g < model->classes; g++, cells += model->slots) {
        struct extent extent[MAX_TRAITS];
        link_extents(model, cells, extent);
        for (const struct threshold *own = space->threshold; own < space->threshold + space->thresholds;
             own++) {
            const struct model_item *item = &model->item[own->item];
            double middle = -cells[slope_slot(item, 0)] * extent[item->trait].centre;
            cells[own->slot] = CLAMP(cells[own->slot], middle - farthest, middle + farthest);
        }
    }
}

struct walk *walk_new(const struct path_space *space, const struct search *search, struct itinerary itinerary)
{
    struct walk *walk = g_new(struct walk, 1);
    *walk = (struct walk){{0}, space, search, itinerary, .grid = search->solution.grid, .slopes_aic = NAN};
    double *lambda = ARENA_COPY(&walk->arena, itinerary.lambda, itinerary.count);
    gsl_sort(lambda, 1, itinerary.count);
    walk->itinerary.lambda = lambda;
    walk->layout = layout_new(space->model, search->data, DETAIL_TOTAL);
    walk->trail = g_array_new(false, false, sizeof(double));
    walk->stops = g_array_new(false, false, sizeof(struct stop));
    double *cells = ARENA_COPY(&walk->arena, search->solution.cell, search->model->cells);
    walk->origin = ARENA_NEW(&walk->arena, double, space->size);
    if (!space->of_loadings)
        draw_in(space, cells);
    model_coordinates(space->model, cells, walk->origin);
    path_space_link(space, walk->origin);
    bool large = space->model->coordinates > SMALL_MATRIX;
    walk->intercepts = large ? intercept_block_new(space, search->data, &walk->grid, walk->origin) : NULL;
    /* It is only a first guess, which the descent corrects, so a coarse grid serves for many passes. Single
     * precision does not: its errors add up along the shift of a whole class, where there is next to no
     * information. */
    struct quadrature grid = walk->grid;
    if (large && !walk->intercepts)
        quadrature_plan(&grid, walk->layout, cells, -2);
    walk->hessian = hessian_new(target_of(walk->layout), &grid, DOUBLE_PRECISION, walk->origin);
    if (walk->intercepts)
        hessian_leave_out(walk->hessian, intercept_block_coordinates(walk->intercepts));
    return walk;
}

void walk_free(struct walk *walk)
{
    if (!walk)
        return;
    descent_free(walk->descent);
    hessian_free(walk->hessian);
    intercept_block_free(walk->intercepts);
    layout_free(walk->layout);
    g_array_unref(walk->trail);
    g_array_unref(walk->stops);
    arena_clear(&walk->arena);
    g_free(walk);
}

/* The information is rebuilt from its factor, which mends any direction that is flat or curves
 * the wrong way.
 */
static void set_out(struct walk *walk)
{
    size_t size = walk->hessian->size;
    double *factor = walk->hessian->information;
    if (walk->intercepts)
        intercept_block_fill(walk->intercepts, factor);
    g_clear_pointer(&walk->intercepts, intercept_block_free);
    cholesky_factor(factor, size, 1e-6, 1e-6);
    walk->information = ARENA_NEW(&walk->arena, double, (size * size));
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j <= i; j++)
            walk->information[i * size + j] = walk->information[j * size + i] =
                vector_dot(factor + i * size, factor + j * size, j + 1);
    g_clear_pointer(&walk->hessian, hessian_free);
    walk->descent = descent_new(walk->space, walk->layout, DOUBLE_PRECISION, walk->information);
    memcpy(walk->descent->near.x, walk->origin, walk->space->size * sizeof(double));
    descent_evaluate(walk->descent, &walk->grid);
}

/* The degrees of freedom once half of the effects are gone. */
static size_t half_way(const struct walk *walk)
{
    const struct path_space *space = walk->space;
    size_t fewest = space->model->coordinates - space->thresholds * (space->sides - 1);
    return (fewest + path_space_freedom(space, walk->origin)) / 2;
}

/* Each penalty has its own useful range, so the stride comes from where that is foreseen to be. */
static double find_stride(struct walk *walk)
{
    size_t half = half_way(walk);
    double lambda = MIN_LAMBDA * STRIDES_TO_HALF_WAY;
    while (lambda < MAX_LAMBDA && descent_foresee(walk->descent, lambda) > half)
        lambda *= M_SQRT2;
    return lambda / STRIDES_TO_HALF_WAY;
}

/* Up to three significant digits, so that a lambda can be typed as it is shown. */
static double round_up(double lambda)
{
    double scale = pow(10, 2 - floor(log10(lambda)));
    return ceil(lambda * scale - 1e-6) / scale;
}

/* The step is cut short where it would pass two changes at once. */
static double next_lambda(struct walk *walk, double last)
{
    const double *x = walk->descent->near.x;
    size_t freedom = path_space_freedom(walk->space, x);
    double growth = path_space_endless(walk->space, x) == path_space_nonzero(walk->space, x) ? 1 : GROWTH;
    double low = last, high = round_up(last + fmax(walk->stride, growth * last));
    if (descent_foresee(walk->descent, high) + 1 >= freedom)
        return high;
    for (int halving = 0; halving < MAX_HALVINGS; halving++) {
        double middle = round_up((low + high) / 2);
        size_t left = descent_foresee(walk->descent, middle);
        if (left + 1 == freedom)
            return middle;
        if (left < freedom)
            high = middle;
        else
            low = middle;
    }
    return high;
}

/* In log-likelihood; less than for a fit, since neighbouring stops are compared. */
static const double GRID_TOLERANCE = 0.003;

/* Among hundreds of effects, one more or less changes no one's posterior. */
static bool is_check_due(struct walk *walk)
{
    size_t left = path_space_nonzero(walk->space, walk->descent->near.x);
    if (walk->trail->len && walk->space->effects > 4 * (size_t)CHECKS &&
        left + walk->space->effects / CHECKS > walk->left_at_check)
        return false;
    walk->left_at_check = left;
    return true;
}

/* Moves to a finer grid if the estimates have outgrown this one, or if it fails its check. */
static bool refine_grid(struct walk *walk)
{
    if (!is_check_due(walk))
        return false;
    g_autofree double *cells = g_new(double, walk->space->model->cells);
    path_space_cells(walk->space, walk->descent->near.x, cells);
    int level = walk->search->solution.level;
    struct grid_check check = {level + 2, GRID_TOLERANCE, .loglik = &walk->descent->loglik};
    if (!quadrature_follow(&walk->grid, walk->layout, cells, level) &&
        !quadrature_refine(&walk->grid, walk->layout, cells, check))
        return false;
    descent_evaluate(walk->descent, &walk->grid);
    walk->left_at_check = SIZE_MAX;
    return true;
}

static struct stop solve(struct walk *walk, double lambda)
{
    const struct path_space *space = walk->space;
    double before = walk->descent->loglik;
    bool converged = descent_solve(walk->descent, lambda);
    bool moved = lambda == 0 || walk->descent->loglik != before;
    for (int round = 0; moved && round < MAX_REFINEMENTS && refine_grid(walk); round++)
        converged = descent_solve(walk->descent, lambda);
    const double *x = ARENA_COPY(&walk->arena, walk->descent->near.x, space->size);
    g_array_append_val(walk->trail, lambda);
    if (lambda == 0) {
        memcpy(walk->origin, x, space->size * sizeof *x);
        walk->stride = find_stride(walk);
    } else if (lambda < walk->stride * STRIDES_TO_HALF_WAY / 2 &&
               path_space_freedom(space, x) <= half_way(walk)) {
        /* With more classes than the data hold, the effects can go far sooner than was foreseen. */
        walk->stride = fmax(lambda / STRIDES_TO_HALF_WAY, MIN_LAMBDA);
    }
    return (struct stop){lambda,
                         walk->descent->loglik,
                         NAN,
                         path_space_freedom(space, x),
                         path_space_nonzero(space, x),
                         converged,
                         x};
}

static bool has_effects_left(const struct walk *walk, double lambda)
{
    return lambda < MAX_LAMBDA && path_space_nonzero(walk->space, walk->descent->near.x) > 0;
}

bool walk_step(struct walk *walk)
{
    if (walk->hessian) {
        double deadline = clock_seconds() + SLICE;
        if ((!walk->intercepts || intercept_block_advance(walk->intercepts, deadline)) &&
            hessian_advance(walk->hessian, deadline))
            set_out(walk);
        return true;
    }
    struct itinerary *ahead = &walk->itinerary;
    double lambda = 0;
    if (walk->trail->len) {
        double last = g_array_index(walk->trail, double, walk->trail->len - 1);
        lambda = fmin(has_effects_left(walk, last) ? next_lambda(walk, last) : INFINITY,
                      ahead->count ? *ahead->lambda : INFINITY);
    }
    struct stop stop = solve(walk, lambda);
    bool wanted = ahead->every_step;
    for (; ahead->count && *ahead->lambda <= lambda; ahead->count--, ahead->lambda++)
        wanted = true;
    if (wanted)
        g_array_append_val(walk->stops, stop);
    walk->complete = !ahead->count && !(ahead->every_step && has_effects_left(walk, lambda));
    if (walk->complete)
        g_clear_pointer(&walk->descent, descent_free);
    return !walk->complete;
}
