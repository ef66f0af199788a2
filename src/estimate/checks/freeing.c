#include "estimate/checks/freeing.h"

#include "base/pool.h"
#include "base/vector.h"
#include "estimate/checks/enlarged.h"
#include "estimate/cholesky.h"
#include "estimate/lbfgs.h"
#include "model/standard.h"

#include <math.h>
#include <string.h>

enum { MAX_STEPS = 200 };

/* The noise in each group's observed information biases its part of a score test upward. Over more groups
 * than this that tells, unless each has so many answers to an item. */
enum { FEW_GROUPS = 12, STEADY_GROUP = 300, MAX_COPIES = 30 };

static const double PROBE = 1e-4, CLOSE_ENOUGH = 1e-5;

/* The slot after those that may differ by group: all but the asymptotes. */
static size_t end_slot(const struct model_item *item)
{
    return item->type->nominal ? item->slot + item->slots : extra_slot(item, 0);
}

bool item_is_held_equal(const struct model *model, size_t i)
{
    const struct model_item *item = &model->item[i];
    for (size_t g = 1; g < model->classes; g++)
        for (size_t slot = item->slot; slot < end_slot(item); slot++)
            if (!model_cells_agree(model, slot, model_cell(model, g, slot)))
                return false;
    return true;
}

static void multiply(const double *matrix, const double *vector, size_t size, double *product)
{
    for (size_t i = 0; i < size; i++)
        product[i] = vector_dot(matrix + i * size, vector, size);
}

static void list_shifts(struct freeing *freeing, size_t i, bool slopes)
{
    const struct model *model = freeing->fit->model;
    const struct model_item *item = &model->item[i];
    size_t slot = slopes && item->type->slope ? item->slot : intercept_slot(item, 0);
    struct shifts *own = &freeing->item[i];
    *own = (struct shifts){
        .reference = item_first_group(item), .slots = end_slot(item) - slot, .first = freeing->size};
    own->cell = ARENA_NEW(&freeing->arena, size_t, (model->classes * own->slots));
    for (size_t g = own->reference + 1; item_is_held_equal(model, i) && g < model->classes; g++)
        for (size_t k = 0; item_was_taken(item, g) && k < own->slots; k++)
            own->cell[own->count++] = model_cell(model, g, slot + k);
    own->obstacle = own->count ? NULL : "only one group took it";
    own->response = ARENA_NEW(&freeing->arena, double, (own->count * freeing->coordinates));
    own->inverse = ARENA_NEW(&freeing->arena, double, (own->count * own->count));
    freeing->size += own->count;
}

struct measuring {
    struct freeing *freeing;
    struct objective_spec target;
    const struct louis *louis; /* or NULL */
    const double *cell, *gradient;
};

/* The information by cell, times a unit shift of the item's slot k in every group. Groups share no cell, so
 * one product serves them all. */
static double *probe(const struct measuring *measuring, const struct shifts *own, size_t k,
                     struct objective *objective, struct arena *arena)
{
    const struct model *model = measuring->freeing->standard;
    double *cells = ARENA_NEW(arena, double, model->cells), *product = ARENA_NEW(arena, double, model->cells);
    for (size_t s = k; s < own->count; s += own->slots)
        cells[own->cell[s]] = PROBE;
    if (measuring->louis && model->parameter_of[own->cell[k]] >= 0) {
        louis_multiply(measuring->louis, LOUIS_INFORMATION, cells, product);
    } else {
        vector_add(cells, 1, measuring->cell, model->cells);
        likelihood_pass(objective->likelihood, cells, &(struct findings){.gradient = product});
        for (size_t c = 0; c < model->cells; c++)
            product[c] = measuring->gradient[c] - product[c];
    }
    for (size_t c = 0; c < model->cells; c++)
        product[c] /= PROBE;
    return product;
}

/* Fills in shift s's response and its row of the information, from its slot's probe. Returns false if the
 * coordinates can undo the shift, which the data then cannot determine. */
static bool measure_shift(const struct freeing *freeing, struct shifts *own, size_t s, const double *product,
                          struct point *point, double *row)
{
    size_t size = freeing->coordinates, slots = freeing->standard->slots,
           first = own->cell[s] / slots * slots;
    g_autofree double *cross = g_new0(double, size + 1);
    memset(point->cell_gradient, 0, freeing->standard->cells * sizeof(double));
    memcpy(point->cell_gradient + first, product + first, slots * sizeof(double));
    point_pull_back(point, cross);
    for (size_t c = 0; c < size; c++)
        if (cross[c] != 0)
            vector_add(own->response + s * size, cross[c], freeing->inverse + c * size, size);
    for (size_t r = 0; r <= s; r++)
        row[r] = (own->cell[r] >= first ? product[own->cell[r]] : 0) -
                 vector_dot(cross, own->response + r * size, size);
    return fabs(row[s]) > 2e-3 * fabs(product[own->cell[s]]);
}

static void measure_item(void *context, size_t i)
{
    const struct measuring *measuring = context;
    const struct freeing *freeing = measuring->freeing;
    struct shifts *own = &freeing->item[i];
    if (own->obstacle || pool_called_off())
        return;
    SCRATCH(scratch);
    struct objective *objective = objective_new(measuring->target, &freeing->fit->grid, DOUBLE_PRECISION);
    point_move(&objective->point, freeing->origin);
    double **product = ARENA_NEW(&scratch, double *, own->slots);
    double *information = ARENA_NEW(&scratch, double, (own->count * own->count));
    for (size_t k = 0; k < own->slots; k++)
        product[k] = probe(measuring, own, k, objective, &scratch);
    for (size_t first = 0; first < own->count; first += own->slots)
        for (size_t k = 0; k < own->slots; k++)
            if (!measure_shift(freeing, own, first + k, product[k], &objective->point,
                               information + (first + k) * own->count))
                own->obstacle = "the groups' scales rest on it";
    cholesky_inverse(information, own->count, 1e-3, 0.1, own->inverse);
    objective_free(objective);
}

/* Whether the first group's cell is held to set the scale, while the last group's is estimated. */
static bool sets_the_scale(const struct model *model, size_t slot)
{
    int first = model->parameter_of[slot], last = model->parameter_of[model->cells - model->slots + slot];
    return (first < 0 || model->parameter[first].implied) && last >= 0 && !model->parameter[last].implied;
}

/* Rescaling all the other groups is the same as moving the first, and only that one resists it. Among many,
 * the noise in the information outweighs so little. No shift bears on the first group, so the scale can as
 * well be held by the others' average. */
static void steady_scale(const struct model *model, size_t slot, double *information)
{
    size_t coordinate[MAX_GROUPS], count = 0, size = model->coordinates;
    double diagonal = 0;
    for (const struct block *block = model->block; block < model->block + model->blocks; block++)
        if (model->parameter[block->parameter].cell % model->slots == slot && !block->pinned) {
            coordinate[count++] = block->coordinate;
            diagonal += information[block->coordinate * (size + 1)];
        }
    for (size_t a = 0; a < count; a++)
        for (size_t b = 0; b < count; b++)
            information[coordinate[a] * size + coordinate[b]] += diagonal / (double)(count * count);
}

static void measure_items(struct freeing *freeing, struct objective_spec target, const struct louis *louis)
{
    struct objective *objective = objective_new(target, &freeing->fit->grid, DOUBLE_PRECISION);
    struct point *point = &objective->point;
    point_move(point, freeing->origin);
    likelihood_pass(objective->likelihood, point->cell, &(struct findings){.gradient = point->cell_gradient});
    parallel_for(freeing->standard->items, measure_item,
                 &(struct measuring){freeing, target, louis, point->cell, point->cell_gradient});
    objective_free(objective);
}

/* 1 where the data themselves serve. */
static size_t copies_needed(const struct fit *fit)
{
    const struct model *model = fit->model;
    if (model->classes <= FEW_GROUPS || model->regression || model->multilevel)
        return 1;
    size_t longest = 0;
    for (size_t t = 0; t < model->traits; t++)
        longest += fit->search->layout->max_answers[t];
    double answers = fit->people * (double)longest / (double)(model->items * model->classes);
    return answers > STEADY_GROUP ? 1 : (size_t)fmin(ceil(2 * STEADY_GROUP / answers), MAX_COPIES);
}

static void measure(struct freeing *freeing)
{
    const struct fit *fit = freeing->fit;
    size_t size = freeing->coordinates, copies = copies_needed(fit);
    SCRATCH(scratch);
    const struct dataset *data = copies > 1 ? enlarged_data(fit, copies, &scratch) : fit->data;
    struct layout *layout = copies > 1 ? layout_new(fit->model, data, DETAIL_TOTAL) : NULL;
    struct objective_spec target = freeing->target;
    target.layout = layout ? layout : target.layout;
    struct hessian *hessian = louis_pays(freeing->standard, target.layout, false, &fit->grid, fit->cell)
                                  ? hessian_by_louis(target, data, &fit->grid, freeing->origin)
                                  : hessian_new(target, &fit->grid, DOUBLE_PRECISION, freeing->origin);
    while (!hessian_advance(hessian, 0) && !pool_called_off())
        ;
    for (size_t slot = 0; fit->model->classes > FEW_GROUPS && slot < trait_slot(fit->model->traits); slot++)
        if (sets_the_scale(freeing->standard, slot))
            steady_scale(freeing->standard, slot, hessian->information);
    freeing->inverse = ARENA_NEW(&freeing->arena, double, (size * size));
    struct inversion inversion = {hessian->information, size, 1e-5, 1e-5, .inverse = freeing->inverse};
    while (!pool_called_off() && !inversion_advance(&inversion, 0))
        ;
    measure_items(freeing, target, hessian->louis);
    hessian_free(hessian);
    layout_free(layout);
}

struct freeing *freeing_new(const struct fit *fit, bool slopes)
{
    const struct search *search = fit->search;
    struct freeing *freeing = g_new(struct freeing, 1);
    *freeing = (struct freeing){.fit = fit, .standard = model_standard(fit->model)};
    freeing->items = item_summary_of(fit->model, fit->data, &freeing->arena);
    freeing->target = (struct objective_spec){freeing->standard, search->layout, &freeing->items,
                                              .weak_priors = search->solution.weak_priors};
    freeing->size = freeing->coordinates = freeing->standard->coordinates;
    freeing->item = ARENA_NEW(&freeing->arena, struct shifts, fit->model->items);
    for (size_t i = 0; i < fit->model->items; i++)
        list_shifts(freeing, i, slopes);
    freeing->origin = ARENA_NEW(&freeing->arena, double, freeing->size);
    model_coordinates(freeing->standard, search->solution.cell, freeing->origin);
    measure(freeing);
    if (pool_called_off())
        g_clear_pointer(&freeing, freeing_free);
    return freeing;
}

void freeing_free(struct freeing *freeing)
{
    if (!freeing)
        return;
    model_free(freeing->standard);
    arena_clear(&freeing->arena);
    g_free(freeing);
}

struct trial {
    const struct freeing *freeing;
    const bool *freed;
    struct objective *objective;
    double *cells, *pull;
};

static void place_cells(const struct trial *trial, const double *at)
{
    const struct freeing *freeing = trial->freeing;
    point_move(&trial->objective->point, at);
    memcpy(trial->cells, trial->objective->point.cell, freeing->standard->cells * sizeof(double));
    for (const struct shifts *own = freeing->item; own < freeing->item + freeing->standard->items; own++)
        for (size_t s = 0; s < own->count; s++)
            trial->cells[own->cell[s]] += at[own->first + s];
}

static double evaluate(void *context, const double *at, double *gradient)
{
    const struct trial *trial = context;
    const struct freeing *freeing = trial->freeing;
    struct objective *objective = trial->objective;
    place_cells(trial, at);
    objective->loglik = likelihood_pass(objective->likelihood, trial->cells,
                                        &(struct findings){.gradient = objective->point.cell_gradient});
    for (const struct shifts *own = freeing->item; own < freeing->item + freeing->standard->items; own++)
        for (size_t s = 0; s < own->count; s++)
            gradient[own->first + s] = objective->point.cell_gradient[own->cell[s]];
    return objective_complete(objective, at, gradient);
}

/* Sets Newton's step for one item's shifts, and returns twice the gain that it foresees. */
static double step_shifts(const struct freeing *freeing, const struct shifts *own, const double *gradient,
                          double *step)
{
    g_autofree double *pull = g_memdup2(gradient + own->first, own->count * sizeof *pull);
    for (size_t s = 0; s < own->count; s++)
        pull[s] -= vector_dot(own->response + s * freeing->coordinates, gradient, freeing->coordinates);
    multiply(own->inverse, pull, own->count, step);
    return vector_dot(step, pull, own->count);
}

/* Newton's step by blocks, as if each freed item were the only one. The others' shifts do not move. */
static void precondition(void *context, double *vector)
{
    const struct trial *trial = context;
    const struct freeing *freeing = trial->freeing;
    size_t size = freeing->coordinates;
    memcpy(trial->pull, vector, freeing->size * sizeof *vector);
    memset(vector, 0, freeing->size * sizeof *vector);
    multiply(freeing->inverse, trial->pull, size, vector);
    for (size_t i = 0; i < freeing->standard->items; i++) {
        const struct shifts *own = &freeing->item[i];
        if (!trial->freed[i])
            continue;
        step_shifts(freeing, own, trial->pull, vector + own->first);
        for (size_t s = 0; s < own->count; s++)
            vector_add(vector, -vector[own->first + s], own->response + s * size, size);
    }
}

struct freed_fit freeing_maximize(const struct freeing *freeing, const bool *freed, const double *start,
                                  struct arena *arena)
{
    g_autofree double *pull = g_new(double, freeing->size);
    struct trial trial = {freeing, freed,
                          objective_new(freeing->target, &freeing->fit->grid, DOUBLE_PRECISION),
                          ARENA_NEW(arena, double, freeing->standard->cells), pull};
    struct lbfgs *lbfgs = lbfgs_new(
        freeing->size, (struct lbfgs_problem){&trial, evaluate, precondition, trial.objective->noise});
    memcpy(lbfgs->x, start, freeing->size * sizeof *start);
    for (size_t i = 0; i < freeing->standard->items; i++)
        if (!freed[i])
            memset(lbfgs->x + freeing->item[i].first, 0, freeing->item[i].count * sizeof *start);
    lbfgs_evaluate(lbfgs);
    while (lbfgs->gain >= CLOSE_ENOUGH && !lbfgs->stuck && lbfgs->iterations < MAX_STEPS &&
           !pool_called_off())
        lbfgs_step(lbfgs);
    bool reached = lbfgs->gain < CLOSE_ENOUGH && isfinite(lbfgs->value);
    place_cells(&trial, lbfgs->x);
    struct freed_fit maximum = {ARENA_COPY(arena, lbfgs->x, freeing->size),
                                ARENA_COPY(arena, lbfgs->gradient, freeing->size), trial.cells,
                                reached ? lbfgs->value : NAN, reached ? trial.objective->loglik : NAN};
    lbfgs_free(lbfgs);
    objective_free(trial.objective);
    return maximum;
}

double freeing_score_test(const struct freeing *freeing, const struct freed_fit *maximum, size_t item,
                          double *cells)
{
    const struct shifts *own = &freeing->item[item];
    g_autofree double *step = g_new0(double, own->count);
    double chi_square = step_shifts(freeing, own, maximum->gradient, step);
    for (size_t s = 0; cells && s < own->count; s++)
        cells[own->cell[s]] += step[s];
    return chi_square;
}
