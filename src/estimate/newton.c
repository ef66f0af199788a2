#include "estimate/newton.h"

#include "base/clock.h"
#include "base/vector.h"
#include "model/linking.h"
#include "model/multilevel.h"

#include <math.h>
#include <string.h>

enum { MAX_HESSIANS = 10, MAX_CORRECTIONS = 8, ROWS_AT_A_TIME = 64 };

/* A move in any coordinate beyond which the information is measured again. */
static const double MOVED = 2e-3;

/* The rough methods lose two digits where the inverse magnifies the information's errors this much. */
static const double MAX_INFLATION = 100;

/* In standard errors: a correction of the gradient that is this small leaves next to nothing. */
static const double SETTLED = 0.3;

struct solution solution_at(struct optimizer *optimizer, const struct model *model, struct arena *arena)
{
    double loglik = optimizer_loglik(optimizer);
    struct solution solution = {model,
                                optimizer->target.layout->people,
                                ARENA_COPY(arena, optimizer_cells(optimizer), model->cells),
                                ARENA_NEW(arena, bool, model->items),
                                optimizer->grid,
                                MAX(optimizer->level, 0),
                                loglik,
                                optimizer->lbfgs->iterations,
                                .too_coarse = optimizer->too_coarse,
                                .weak_priors = optimizer->target.weak_priors};
    if (optimizer->target.model->unlinked) {
        linking_choose_items(model, solution.cell, solution.unlinked);
        linking_apply(model, solution.unlinked, solution.cell);
    }
    return solution;
}

/* A rough search can overshoot onto the plateau beyond a distant maximum, where no gradient leads back. From
 * the plateau's edge the likelihood shows which way it rises. */
static void draw_in(struct optimizer *optimizer)
{
    const struct model *model = optimizer->model;
    const double edge = FAR_OUT + 1;
    for (const struct block *block = model->block; block < model->block + model->blocks; block++) {
        bool plain = model->standard && !optimizer->objective->at_wall && !block->map->apply &&
                     model->parameter[block->parameter].kind == KIND_INTERCEPT;
        for (size_t c = block->coordinate; plain && c < block->coordinate + block->count - block->pinned; c++)
            if (fabs(optimizer->lbfgs->x[c]) > edge + 4) {
                optimizer->lbfgs->x[c] = copysign(edge, optimizer->lbfgs->x[c]);
                optimizer->lbfgs->remembered = 0;
            }
    }
}

struct newton *newton_new(struct optimizer *optimizer, const struct model *model, const struct dataset *data)
{
    struct newton *newton = g_new(struct newton, 1);
    *newton = (struct newton){.optimizer = optimizer, .data = data, .solution.model = model};
    newton->measured_at = ARENA_NEW(&newton->arena, double, optimizer->lbfgs->size);
    newton->diagonal = ARENA_NEW(&newton->arena, double, optimizer->lbfgs->size);
    if (model_is_jointly_normal(model) && !model->bayesian)
        optimizer->target.shortfall = newton->shortfall = ARENA_NEW(&newton->arena, double, model->cells);
    return newton;
}

/* All but the results. */
static void free_work(struct newton *newton)
{
    g_clear_pointer(&newton->hessian, hessian_free);
    g_clear_pointer(&newton->weighted_layout, layout_free);
    arena_clear(&newton->scratch);
}

void newton_free(struct newton *newton)
{
    if (!newton)
        return;
    free_work(newton);
    optimizer_free(newton->optimizer);
    arena_clear(&newton->arena);
    g_free(newton);
}

static void measure(struct newton *newton, enum hessian_method method)
{
    const struct optimizer *optimizer = newton->optimizer;
    struct objective_spec target = optimizer->target;
    const double *x = memcpy(newton->measured_at, optimizer->lbfgs->x, optimizer->lbfgs->size * sizeof *x);
    bool by_scores = method != HESSIAN_LOUIS && model_needs_sandwich(target.model, newton->data);
    if (by_scores) {
        if (!newton->weighted_layout)
            newton->weighted_layout = layout_new(target.model, newton->data, DETAIL_LIKELIHOODS);
        target.layout = newton->weighted_layout;
    }
    hessian_free(newton->hessian);
    newton->hessian = method == HESSIAN_LOUIS
                          ? hessian_by_louis(target, newton->data, &optimizer->grid, x)
                          : hessian_new(target, &optimizer->grid,
                                        method == HESSIAN_SINGLE ? SINGLE_PRECISION : DOUBLE_PRECISION, x);
    if (by_scores && newton->data->sampling)
        hessian_use_design(newton->hessian, newton->data);
    newton->method = method;
    newton->stage = NEWTON_HESSIAN;
}

/* The rough methods give standard errors to three digits, and are used where the time is worth saving. */
static enum hessian_method quickest_method(struct newton *newton)
{
    const struct layout *layout = newton->optimizer->target.layout;
    const struct model *model = newton->optimizer->target.model;
    if (louis_pays(model, layout, dataset_is_complex(newton->data), &newton->optimizer->grid,
                   optimizer_cells(newton->optimizer)) ||
        response_pays(model, layout))
        return HESSIAN_LOUIS;
    if (!model_needs_sandwich(model, newton->data) &&
        bifactor_information_pays(layout, &newton->optimizer->grid))
        return HESSIAN_DOUBLE;
    /* Weighted scores in single precision would lose another digit. */
    double work = (double)layout->patterns * (double)model->cells * (double)model->coordinates;
    return work > 3e7 && !layout->weighted.persons ? HESSIAN_SINGLE : HESSIAN_DOUBLE;
}

/* A coordinate that is on its way to infinity has no information left, and none shared with the others. What
 * is measured of either is rounding, which would spoil their standard errors. */
static bool is_infinite(const struct newton *newton, size_t i)
{
    const double negligible = 0.01, *row = newton->hessian->information + i * newton->hessian->size;
    bool infinite = fabs(newton->measured_at[i]) > FAR_OUT;
    for (size_t j = 0; infinite && j < newton->hessian->size; j++)
        infinite = fabs(row[j]) < negligible;
    return infinite;
}

static void begin_inverting(struct newton *newton)
{
    size_t size = newton->hessian->size;
    double *information = newton->hessian->information;
    bool bayesian = newton->solution.model->bayesian;
    for (size_t i = 0; i < size; i++) {
        bool infinite = !bayesian && is_infinite(newton, i);
        newton->infinite |= infinite;
        for (size_t j = 0; infinite && j < size; j++)
            information[i * size + j] = information[j * size + i] = i == j ? 1e-3 : 0;
        newton->diagonal[i] = information[i * size + i];
    }
    double *inverse = newton->inversion.inverse ? newton->inversion.inverse
                                                : ARENA_NEW(&newton->scratch, double, (size * size));
    /* A sampler needs a usable scale in every direction; a standard error must show a flat one for what it
     * is. */
    newton->inversion = (struct inversion){information, size, bayesian ? 1e-3 : 1e-5,
                                           bayesian                           ? 0.02
                                           : newton->method == HESSIAN_DOUBLE ? 1e-8
                                                                              : 1e-5,
                                           .inverse = inverse};
    newton->stage = NEWTON_INVERSE;
}

static double largest_inflation(const struct newton *newton)
{
    double largest = 1;
    for (size_t i = 0, size = newton->inversion.size; i < size; i++)
        largest = fmax(largest, newton->inversion.inverse[i * size + i] * newton->diagonal[i]);
    return largest;
}

static bool is_too_rough(const struct newton *newton)
{
    return newton->method != HESSIAN_DOUBLE && largest_inflation(newton) > MAX_INFLATION;
}

/* The nearer the information is to singular, the less it takes to change it. Far-out coordinates go on moving
 * for ever, and change nothing. */
static bool has_moved(const struct newton *newton)
{
    const struct lbfgs *lbfgs = newton->optimizer->lbfgs;
    double limit = newton->inversion.weakness.flat ? MOVED : MOVED / fmax(largest_inflation(newton) / 10, 1);
    for (size_t i = 0; i < lbfgs->size; i++)
        if (fabs(lbfgs->x[i] - newton->measured_at[i]) > limit &&
            (newton->diagonal[i] > 1e-3 || fabs(lbfgs->x[i]) < FAR_OUT))
            return true;
    return false;
}

static void find_jacobian(struct newton *newton)
{
    const struct solution *solution = &newton->solution;
    const struct model *model = solution->model;
    struct point *point = &newton->optimizer->objective->point;
    g_autofree double *gradient = g_new0(double, point->model->coordinates + 1);
    newton->jacobian = jacobian_new(model->parameters, point->model->coordinates, &newton->arena);
    for (size_t p = 0; p < model->parameters; p++) {
        size_t cell = model->parameter[p].cell;
        point->cell_gradient[cell] = 1;
        if (model->parameter[p].kind == KIND_DIFFICULTY) {
            size_t slope = slope_cell(model, cell);
            point->cell_gradient[cell] = -1 / solution->cell[slope];
            point->cell_gradient[slope] = solution->cell[cell] / pow(solution->cell[slope], 2);
        }
        if (point->model->unlinked)
            linking_pull_back(model, solution->unlinked, point->cell, point->cell_gradient);
        point_pull_back(point, gradient);
        jacobian_set_row(&newton->jacobian, p, gradient, &newton->arena);
    }
}

static void conclude(struct newton *newton, bool at_maximum)
{
    struct solution *solution = &newton->solution;
    *solution = solution_at(newton->optimizer, solution->model, &newton->arena);
    solution->converged = at_maximum && newton->optimizer->converged;
    newton->stage = NEWTON_DONE;
    if (!newton->hessian)
        return;
    size_t size = newton->hessian->size, parameters = solution->model->parameters;
    solution->singular = newton->inversion.weakness.flat > 0;
    newton->sandwich = newton->hessian->meat ? ARENA_NEW(&newton->arena, double, (size * size)) : NULL;
    newton->stage = newton->sandwich ? NEWTON_SANDWICH : NEWTON_COVARIANCE;
    if (solution->model->bayesian) {
        newton->inverse_factor = ARENA_COPY(&newton->arena, newton->inversion.matrix, size * size);
        return;
    }
    find_jacobian(newton);
    solution->covariance = solution->inverse_information =
        ARENA_NEW(&newton->arena, double, (parameters * parameters));
    if (newton->sandwich)
        solution->covariance = ARENA_NEW(&newton->arena, double, (parameters * parameters));
}

/* The furthest that a change in the gradient by cell would move any coordinate, in its standard errors. */
static double distance_moved(const struct newton *newton, const double *change)
{
    struct point *point = &newton->optimizer->objective->point;
    size_t size = point->model->coordinates;
    g_autofree double *gradient = g_new0(double, size + 1);
    memcpy(point->cell_gradient, change, point->model->cells * sizeof *change);
    point_pull_back(point, gradient);
    double furthest = 0;
    for (size_t i = 0; i < size; i++) {
        const double *row = newton->inversion.inverse + i * size;
        furthest = fmax(furthest, fabs(vector_dot(row, gradient, size)) / sqrt(row[i]));
    }
    return furthest;
}

/* A Hessian by differences is too dear to measure both before and after the first correction, so that one is
 * made beforehand. Returns whether it was. */
static bool correct_ahead(struct newton *newton)
{
    struct optimizer *optimizer = newton->optimizer;
    if (!newton->shortfall || newton->looked_ahead || !optimizer->converged ||
        !model_is_crossed(optimizer->model))
        return false;
    newton->looked_ahead = true;
    g_autofree double *change = g_new(double, optimizer->model->cells);
    if (!likelihood_shortfall(optimizer->target.layout, &optimizer->grid, optimizer_cells(optimizer), change))
        return false;
    vector_add(newton->shortfall, 1, change, optimizer->model->cells);
    newton->corrections++;
    optimizer_resume(optimizer);
    return true;
}

/* Adds to an approximate likelihood the plane that gives it the exact one's gradient here, and so nearly its
 * maximum. Returns whether there are then more steps to take. */
static bool correct_gradient(struct newton *newton)
{
    struct optimizer *optimizer = newton->optimizer;
    size_t cells = optimizer->model->cells;
    g_autofree double *change = g_new(double, cells);
    if (!newton->shortfall || !optimizer->inverse)
        return false;
    if (newton->looked_ahead && newton->corrections == 1 && newton->correction == 0)
        newton->correction = distance_moved(newton, newton->shortfall);
    double last = newton->correction;
    if (newton->corrections == MAX_CORRECTIONS ||
        ((newton->corrections > 0 || newton->looked_ahead) && last <= SETTLED))
        return false;
    newton->correction = 0;
    if (!likelihood_shortfall(optimizer->target.layout, &optimizer->grid, optimizer_cells(optimizer), change))
        return false;
    vector_add(change, -1, newton->shortfall, cells);
    double distance = distance_moved(newton, change);
    /* Where the answers say little, the approximation may have too little curvature, and overshoot. */
    bool swings = newton->corrections++ > 0 && distance > last / 3;
    newton->correction = distance;
    if (distance < SETTLED / 10)
        return false;
    vector_add(newton->shortfall, swings ? 0.5 : 1, change, cells);
    newton->hessians = 1;
    lbfgs_evaluate(optimizer->lbfgs);
    optimizer_use_inverse(optimizer, optimizer->inverse);
    return true;
}

static void take_steps(struct newton *newton, double deadline)
{
    struct optimizer *optimizer = newton->optimizer;
    if (!optimizer->exact && optimizer->ended) {
        draw_in(optimizer);
        optimizer_refine(optimizer);
    }
    do
        optimizer_step(optimizer);
    while (!optimizer->ended && clock_seconds() < deadline);
    if (!optimizer->ended || !optimizer->exact)
        return;
    bool at_wall = optimizer->objective->at_wall;
    if (!isfinite(optimizer->lbfgs->value) || (at_wall && optimizer->stops_at_wall)) {
        g_clear_pointer(&newton->hessian, hessian_free);
        conclude(newton, false);
    } else if (newton->point_only) {
        conclude(newton, true);
    } else if (!newton->hessian) {
        enum hessian_method method = quickest_method(newton);
        if (!at_wall && correct_ahead(newton))
            return;
        /* By differences it takes a pass for each coordinate, so some more steps are cheaper than a second
         * one. */
        if (method == HESSIAN_LOUIS || at_wall || !optimizer_go_closer(optimizer, optimizer->lbfgs->size / 8))
            measure(newton, method);
    } else if (is_too_rough(newton)) {
        measure(newton, HESSIAN_DOUBLE);
    } else if (has_moved(newton) && newton->hessians < MAX_HESSIANS) {
        measure(newton, newton->method);
    } else if (!correct_gradient(newton)) {
        conclude(newton, (!has_moved(newton) && newton->correction <= SETTLED) ||
                             newton->inversion.weakness.flat > 0);
    }
}

static void use_inverse(struct newton *newton)
{
    bool bayesian = newton->solution.model->bayesian;
    if (bayesian || newton->optimizer->objective->at_wall) {
        conclude(newton, true);
    } else if (newton->infinite && newton->optimizer->stops_at_wall) {
        conclude(newton, false);
    } else if (is_too_rough(newton) && newton->inversion.weakness.flat) {
        /* Otherwise it still serves for the steps, and the exact one is measured where they end. */
        measure(newton, HESSIAN_DOUBLE);
    } else {
        newton->hessians++;
        optimizer_use_inverse(newton->optimizer, newton->inversion.inverse);
        newton->stage = NEWTON_STEPS;
    }
}

static void take_rows(struct newton *newton)
{
    const struct solution *solution = &newton->solution;
    bool sandwich = newton->stage == NEWTON_SANDWICH;
    size_t rows = sandwich ? newton->hessian->size : newton->jacobian.rows;
    size_t first = newton->row, end = MIN(first + ROWS_AT_A_TIME, rows);
    if (sandwich)
        sandwich_rows(newton->inversion.inverse, newton->hessian->meat, rows, first, end, newton->sandwich);
    else
        jacobian_transform(&newton->jacobian, newton->inversion.inverse, first, end,
                           solution->inverse_information);
    if (!sandwich && newton->sandwich)
        jacobian_transform(&newton->jacobian, newton->sandwich, first, end, solution->covariance);
    newton->row = end < rows ? end : 0;
    newton->stage += end == rows;
}

static void take_slice(struct newton *newton, double deadline)
{
    switch (newton->stage) {
    case NEWTON_STEPS: take_steps(newton, deadline); break;
    case NEWTON_HESSIAN:
        if (!hessian_advance(newton->hessian, deadline))
            break;
        if (!hessian_is_accurate(newton->hessian))
            measure(newton, HESSIAN_SINGLE);
        else
            begin_inverting(newton);
        break;
    case NEWTON_INVERSE:
        if (inversion_advance(&newton->inversion, deadline))
            use_inverse(newton);
        break;
    default: take_rows(newton);
    }
}

bool newton_advance(struct newton *newton, double deadline)
{
    do
        take_slice(newton, deadline);
    while (newton->stage != NEWTON_DONE && clock_seconds() < deadline);
    if (newton->stage == NEWTON_DONE)
        free_work(newton);
    return newton->stage == NEWTON_DONE;
}
