#include "estimate/optimizer.h"

#include "base/vector.h"
#include "model/cross/cross.h"
#include "model/relabel.h"

#include <math.h>

#include <string.h>

enum { FIRST_REVIEW = 4, LONGEST_BETWEEN_REVIEWS = 32, MAX_ITERATIONS = 2000, FINEST_LEVEL = 6 };

/* Where the first class sets the others' scale, its label is part of the model. Two changes of label may lead
 * back to the first solution, and then neither is in order. */
enum { MAX_RELABELLINGS = 2 };

/* In log-likelihood. On a mixture's plateaus the expected gain can be small for a while and then grow. */
static const double ROUGH_TOLERANCE = 2e-4, EXACT_TOLERANCE = 1e-6, NEWTON_TOLERANCE = 1e-9,
                    GRID_TOLERANCE = 0.01;
enum { MIXTURE_PATIENCE = 6, FEWEST_CLOSER_STEPS = 12 };

/* Beside the pass: the tables, the priors and the optimizer itself. */
static const double WORK_FOR_EACH_CELL = 5000;

static double evaluate(void *context, const double *x, double *gradient)
{
    struct optimizer *optimizer = context;
    double value = objective_at(optimizer->objective, x, gradient);
    memcpy(optimizer->evaluated_at, x, optimizer->lbfgs->size * sizeof *x);
    optimizer->work += likelihood_cost(optimizer->objective->likelihood) +
                       WORK_FOR_EACH_CELL * (double)optimizer->model->cells;
    return value;
}

static void precondition(void *context, double *vector)
{
    const struct optimizer *optimizer = context;
    size_t size = optimizer->lbfgs->size;
    if (!optimizer->inverse) {
        preconditioner_apply(optimizer->preconditioner, vector);
        return;
    }
    g_autofree double *given = g_memdup2(vector, size * sizeof *given);
    for (size_t i = 0; i < size; i++)
        vector[i] = vector_dot(optimizer->inverse + i * size, given, size);
}

const double *optimizer_cells(struct optimizer *optimizer)
{
    point_move(&optimizer->objective->point, optimizer->lbfgs->x);
    return optimizer->objective->point.cell;
}

double optimizer_loglik(struct optimizer *optimizer)
{
    const struct lbfgs *lbfgs = optimizer->lbfgs;
    if (memcmp((char *)optimizer->evaluated_at, (char *)lbfgs->x, lbfgs->size * sizeof *lbfgs->x) != 0)
        evaluate(optimizer, lbfgs->x, NULL);
    return optimizer->objective->loglik;
}

static void use_grid(struct optimizer *optimizer, const struct quadrature *grid)
{
    optimizer->grid = *grid;
    objective_free(optimizer->objective);
    optimizer->objective =
        objective_new(optimizer->target, grid, optimizer->exact ? DOUBLE_PRECISION : SINGLE_PRECISION);
    optimizer->objective->rough = true;
    optimizer->lbfgs->problem.noise = optimizer->objective->noise;
    lbfgs_evaluate(optimizer->lbfgs);
    optimizer->highest = optimizer->lbfgs->value;
}

static struct quadrature plan(const struct optimizer *optimizer)
{
    SCRATCH(scratch);
    struct point point = point_new(optimizer->target.model, &scratch);
    point_move(&point, optimizer->lbfgs->x);
    struct quadrature grid;
    quadrature_plan(&grid, optimizer->target.layout, point.cell, optimizer->level);
    return grid;
}

static void go_on(struct optimizer *optimizer)
{
    optimizer->ended = optimizer->converged = false;
    optimizer->quiet = 0;
    optimizer->highest = optimizer->lbfgs->value;
    optimizer->limit = optimizer->lbfgs->iterations + MAX_ITERATIONS;
}

static void restart(struct optimizer *optimizer)
{
    optimizer->inverse = NULL;
    preconditioner_update(optimizer->preconditioner, optimizer->lbfgs->x);
    struct quadrature grid = plan(optimizer);
    use_grid(optimizer, &grid);
    go_on(optimizer);
}

static bool choose_pivots(struct optimizer *optimizer, const double *cells)
{
    struct model *model = optimizer->model;
    if (!model->standard || !model->constraints)
        return false;
    g_autofree double *value = g_new(double, model->parameters);
    model_values_from_cells(model, cells, value);
    return model_pivot_constraints(model, value);
}

static void move_to(struct optimizer *optimizer, const double *cells)
{
    optimizer->preconditioner =
        preconditioner_new(optimizer->model, optimizer->target.items, &optimizer->arena);
    model_coordinates(optimizer->model, cells, optimizer->lbfgs->x);
    optimizer->lbfgs->remembered = 0;
    restart(optimizer);
}

/* Numbers the classes by falling share and turns the traits the right way. Returns whether that was needed.
 */
static bool relabel_cells(const struct model *model, double *cells)
{
    bool changed = relabel(model, labels_by_share(model, cells), cells);
    relabel_level_classes(model, cells);
    return changed;
}

struct optimizer *optimizer_new(struct objective_spec target, const double *cells, int level)
{
    struct model *model = model_copy(target.model);
    target.model = model;
    struct optimizer *optimizer = g_new(struct optimizer, 1);
    *optimizer = (struct optimizer){
        .model = model,
        .target = target,
        .lbfgs = lbfgs_new(model->coordinates, (struct lbfgs_problem){optimizer, evaluate, precondition, 0}),
        .level = level,
        .next_review = FIRST_REVIEW};

    optimizer->evaluated_at = ARENA_NEW(&optimizer->arena, double, model->coordinates);
    double *ordered = ARENA_COPY(&optimizer->arena, cells, model->cells);
    relabel_cells(model, ordered);
    choose_pivots(optimizer, ordered);
    move_to(optimizer, ordered);
    return optimizer;
}

void optimizer_free(struct optimizer *optimizer)
{
    if (!optimizer)
        return;
    objective_free(optimizer->objective);
    lbfgs_free(optimizer->lbfgs);
    model_free(optimizer->model);
    arena_clear(&optimizer->arena);
    g_free(optimizer);
}

void optimizer_refine(struct optimizer *optimizer)
{
    optimizer->exact = true;
    optimizer->level = MAX(optimizer->level, 0);
    restart(optimizer);
}

bool optimizer_go_closer(struct optimizer *optimizer, size_t steps)
{
    if (!optimizer->converged || optimizer->closer_until || steps < FEWEST_CLOSER_STEPS ||
        optimizer->model->bayesian)
        return false;
    optimizer->closer_until = optimizer->lbfgs->iterations + steps;
    go_on(optimizer);
    return true;
}

void optimizer_resume(struct optimizer *optimizer)
{
    lbfgs_evaluate(optimizer->lbfgs);
    go_on(optimizer);
}

void optimizer_use_inverse(struct optimizer *optimizer, const double *inverse)
{
    optimizer->inverse = inverse;
    lbfgs_forget(optimizer->lbfgs);
    go_on(optimizer);
}

static bool put_in_order(struct optimizer *optimizer)
{
    const struct model *model = optimizer->target.model;
    g_autofree double *cells = g_memdup2(optimizer_cells(optimizer), model->cells * sizeof *cells);
    if (optimizer->relabellings == MAX_RELABELLINGS || !relabel_cells(model, cells))
        return false;
    optimizer->relabellings++;
    choose_pivots(optimizer, cells);
    move_to(optimizer, cells);
    return true;
}

/* Moves to a finer grid if the estimates have outgrown this one. */
static bool outgrow_grid(struct optimizer *optimizer)
{
    struct quadrature grid = optimizer->grid;
    bool coarse =
        quadrature_follow(&grid, optimizer->target.layout, optimizer_cells(optimizer), optimizer->level);
    if (coarse)
        use_grid(optimizer, &grid);
    return coarse;
}

/* Once its gradient is corrected, expectation propagation has only to give the information, whose relative
 * error is the same for any number of people. So a large sample is held to the error for each person that a
 * middling one is. */
static double grid_tolerance(const struct optimizer *optimizer)
{
    const double middling = 4000;
    const struct layout *layout = optimizer->target.layout;
    if (!optimizer->target.shortfall || !model_is_crossed(optimizer->model) || optimizer->grid.points)
        return GRID_TOLERANCE;
    return cross_tolerance(layout, false) * sqrt(fmax(layout->people / middling, 1));
}

static bool grid_holds(struct optimizer *optimizer)
{
    struct quadrature grid = optimizer->grid;
    double loglik = optimizer_loglik(optimizer);
    optimizer->too_coarse = quadrature_refine(
        &grid, optimizer->target.layout, optimizer_cells(optimizer),
        (struct grid_check){optimizer->level + 1, grid_tolerance(optimizer), .loglik = &loglik});
    if (!optimizer->too_coarse || optimizer->level == FINEST_LEVEL)
        return true;
    optimizer->level++;
    use_grid(optimizer, &grid);
    return false;
}

/* Newton's last step or two cannot outgrow a grid that was checked just before. */
static bool is_polished(const struct optimizer *optimizer)
{
    return optimizer->inverse && optimizer->lbfgs->iterations + MAX_ITERATIONS <= optimizer->limit + 2;
}

static bool has_levelled_off(struct optimizer *optimizer)
{
    /* At the wall there is no maximum to find exactly, and the grids are at their dearest. */
    bool exact = optimizer->exact && !optimizer->objective->at_wall;
    optimizer->quiet = optimizer->lbfgs->gain <
                               (!exact ? ROUGH_TOLERANCE
                                : optimizer->inverse || optimizer->lbfgs->iterations < optimizer->closer_until
                                    ? NEWTON_TOLERANCE
                                    : EXACT_TOLERANCE)
                           ? optimizer->quiet + 1
                           : 0;
    bool patient = !exact && model_is_mixture(optimizer->target.model);
    return optimizer->lbfgs->stuck || optimizer->quiet >= (patient ? MIXTURE_PATIENCE : 1);
}

static void review(struct optimizer *optimizer)
{
    optimizer->next_review =
        optimizer->lbfgs->iterations + MIN(optimizer->next_review, LONGEST_BETWEEN_REVIEWS);
    size_t limit = optimizer->limit;
    g_autofree double *cells = g_memdup2(optimizer_cells(optimizer), optimizer->model->cells * sizeof *cells);
    if (!optimizer->inverse && choose_pivots(optimizer, cells))
        move_to(optimizer, cells);
    else if (!optimizer->inverse)
        preconditioner_update(optimizer->preconditioner, optimizer->lbfgs->x);
    optimizer->limit = limit;
    outgrow_grid(optimizer);
}

/* With cross-loadings the value and the gradient are approximated each by itself. Where following the one
 * keeps lowering the other, the rule is too coarse. */
static void check_progress(struct optimizer *optimizer)
{
    struct lbfgs *lbfgs = optimizer->lbfgs;
    optimizer->highest = fmax(optimizer->highest, lbfgs->value);
    if (!(optimizer->highest - lbfgs->value > 3 * lbfgs->problem.noise * fabs(lbfgs->value)))
        return;
    lbfgs->stuck = optimizer->level >= FINEST_LEVEL / 2;
    if (lbfgs->stuck)
        return;
    optimizer->level++;
    struct quadrature grid = plan(optimizer);
    use_grid(optimizer, &grid);
}

void optimizer_step(struct optimizer *optimizer)
{
    struct lbfgs *lbfgs = optimizer->lbfgs;
    if (has_levelled_off(optimizer)) {
        optimizer->ended =
            !isfinite(lbfgs->value) ||
            (!put_in_order(optimizer) &&
             (optimizer->exact ? is_polished(optimizer) || grid_holds(optimizer) : !outgrow_grid(optimizer)));
        optimizer->converged = optimizer->ended && lbfgs->gain < ROUGH_TOLERANCE && isfinite(lbfgs->value) &&
                               !optimizer->too_coarse;
        return;
    }
    if (lbfgs->iterations >= optimizer->next_review)
        review(optimizer);
    lbfgs_step(lbfgs);
    if (model_is_crossed(optimizer->model))
        check_progress(optimizer);

    optimizer->ended =
        lbfgs->iterations >= optimizer->limit || (optimizer->stops_at_wall && optimizer->objective->at_wall);
}
