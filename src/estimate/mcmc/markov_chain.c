#include "estimate/mcmc/markov_chain.h"

#include <math.h>
#include <string.h>

static const double LONGEST_NORMAL_STEP = 1.3;

struct markov_chain *markov_chain_new(const struct sampler *sampler, const struct metric *metric,
                                      const struct skew *skew, const struct reparameterization *reparam,
                                      struct random random)
{
    size_t size = metric->size;
    struct markov_chain *markov = g_new(struct markov_chain, 1);
    struct arena *arena = &markov->arena;
    *markov = (struct markov_chain){.sampler = sampler,
                                    .metric = metric,
                                    .skew = skew,
                                    .reparam = reparam,
                                    .walk = {random, {sampler->first_step_size(size)}}};
    markov->position = (struct position){ARENA_NEW(arena, double, size), ARENA_NEW(arena, double, size), 0};
    markov->before = (struct position){ARENA_NEW(arena, double, size), ARENA_NEW(arena, double, size), 0};
    markov->window = window_new(size, arena);
    markov->workspace = sampler->prepare(size, arena);
    markov->y = ARENA_NEW(arena, double, size);
    markov->straight = ARENA_NEW(arena, double, size);
    markov->unbent = ARENA_NEW(arena, double, size);
    markov->x = ARENA_NEW(arena, double, size);
    markov->x_gradient = ARENA_NEW(arena, double, size);
    markov->spare = ARENA_NEW(arena, float, metric->padded);
    markov_chain_restart_tuning(markov);
    return markov;
}

void markov_chain_free(struct markov_chain *markov)
{
    if (!markov)
        return;
    objective_free(markov->objective);
    objective_free(markov->exact);
    arena_clear(&markov->arena);
    g_free(markov);
}

/* Sets `x`, and returns the log determinant of the way there. */
static double find_coordinates(struct markov_chain *markov, const double *y)
{
    double log_volume = skew_apply(markov->skew, markov->metric->size, y, markov->y);
    metric_to_model(markov->metric, markov->y, markov->straight, markov->spare);
    return log_volume + reparam_apply(markov->reparam, markov->straight, markov->unbent, markov->x);
}

static double density_by(struct markov_chain *markov, struct objective *objective, const double *y,
                         double *gradient)
{
    double value = find_coordinates(markov, y);
    size_t spares = markov->reparam->spares;
    value += objective_at(objective, markov->x + spares, gradient ? markov->x_gradient + spares : NULL);
    for (size_t s = 0; s < spares; s++) {
        value -= markov->x[s] * markov->x[s] / 2;
        markov->x_gradient[s] = -markov->x[s];
    }
    if (gradient) {
        reparam_pull_back(markov->reparam, markov->straight, markov->unbent, markov->x_gradient);
        metric_pull_back(markov->metric, markov->x_gradient, gradient, markov->spare);
        skew_pull_back(markov->skew, markov->metric->size, markov->y, gradient);
    }
    return isfinite(value) ? value : -INFINITY;
}

static double log_density(void *context, const double *y, double *gradient)
{
    struct markov_chain *markov = context;
    return density_by(markov, markov->objective, y, gradient);
}

static double evaluate(struct markov_chain *markov)
{
    struct position *position = &markov->position;
    return position->log_density = log_density(markov, position->y, position->gradient);
}

static void replace_objective(struct objective **objective, const struct layout *layout,
                              const struct quadrature *grid)
{
    objective_free(*objective);
    *objective = objective_new(target_of(layout), grid, SINGLE_PRECISION);
    (*objective)->rough = true;
}

void markov_chain_use_grid(struct markov_chain *markov, const struct layout *layout,
                           const struct quadrature *grid)
{
    replace_objective(&markov->objective, layout, grid);
    g_clear_pointer(&markov->exact, objective_free);
    evaluate(markov);
}

void markov_chain_correct_to(struct markov_chain *markov, const struct quadrature *grid)
{
    replace_objective(&markov->exact, markov->objective->target.layout, grid);
    markov->exact_log_density = density_by(markov, markov->exact, markov->position.y, NULL);
}

void markov_chain_begin_move(struct markov_chain *markov)
{
    if (markov->exact)
        position_copy(&markov->before, &markov->position, markov->metric->size);
}

double markov_chain_end_move(struct markov_chain *markov)
{
    struct position *position = &markov->position;
    if (!markov->exact || *position->y == *markov->before.y)
        return 1;
    double exact = density_by(markov, markov->exact, position->y, NULL);
    double chance = fmin(
        exp((exact - position->log_density) - (markov->exact_log_density - markov->before.log_density)), 1);
    if (random_uniform(&markov->walk.random) < chance)
        markov->exact_log_density = exact;
    else
        position_copy(position, &markov->before, markov->metric->size);
    return chance;
}

void markov_chain_follow_metric(struct markov_chain *markov)
{
    metric_from_model(markov->metric, markov->straight, markov->position.y);
    skew_invert(markov->skew, markov->metric->size, markov->position.y);
    evaluate(markov);
}

struct density markov_chain_density(struct markov_chain *markov)
{
    return (struct density){markov->metric->size, log_density, markov};
}

void markov_chain_go_to(struct markov_chain *markov, const double *cells)
{
    memset(markov->x, 0, markov->reparam->spares * sizeof *markov->x);
    model_coordinates(markov->objective->target.model, cells, markov->x + markov->reparam->spares);
    reparam_invert(markov->reparam, markov->x, markov->straight);
    markov_chain_follow_metric(markov);
}

void markov_chain_scatter(struct markov_chain *markov, const double *cells, double scatter)
{
    size_t size = markov->metric->size;
    double *y = memset(markov->position.y, 0, size * sizeof *y);
    if (cells)
        markov_chain_go_to(markov, cells);
    g_autofree double *mode = g_memdup2(y, size * sizeof *y), *away = g_new0(double, size);
    for (size_t i = 0; i < size; i++)
        away[i] = random_normal(&markov->walk.random);
    /* Draws in while the drop is far more than a normal posterior would give, which means a wall. */
    double top = evaluate(markov), distance = scatter / 0.8;
    do {
        distance *= 0.8;
        for (size_t i = 0; i < size; i++)
            y[i] = mode[i] + distance * away[i];
    } while (!(top - evaluate(markov) < scatter * scatter * ((double)size + 5)) && distance > 1e-3);
}

void markov_chain_restart_tuning(struct markov_chain *markov)
{
    struct chain_state *walk = &markov->walk;
    memset(&walk->totals, 0, sizeof walk->totals);
    walk->tuning.iterations = walk->tuning.mean_shortfall = 0;
    walk->tuning.centre = walk->tuning.log_average = log(walk->pace.step_size);
}

void markov_chain_end_tuning(struct markov_chain *markov)
{
    markov->walk.pace.step_size = exp(markov->walk.tuning.log_average);
}

/* Dual averaging (Hoffman and Gelman 2014), more damped than theirs: the metric makes the first guess a
 * good one, and a step size that swings widely settles too low in a short warm-up. */
static void tune(struct chain_state *walk, double shortfall)
{
    const double damping = 0.2, delay = 10, forgetting = 0.75;
    double n = ++walk->tuning.iterations;
    walk->tuning.mean_shortfall += (shortfall - walk->tuning.mean_shortfall) / (n + delay);
    double log_step = walk->tuning.centre - sqrt(n) / damping * walk->tuning.mean_shortfall;
    /* A quarter period takes no longer step than it needs, so nothing else would stop this one growing. */
    if (walk->pace.length == LENGTH_QUARTER_PERIOD && log_step > log(LONGEST_NORMAL_STEP)) {
        walk->tuning.mean_shortfall += (log_step - log(LONGEST_NORMAL_STEP)) * damping / sqrt(n);
        log_step = log(LONGEST_NORMAL_STEP);
    }
    walk->tuning.log_average += pow(n, -forgetting) * (log_step - walk->tuning.log_average);
    walk->pace.step_size = exp(log_step);
}

static void remember(struct markov_chain *markov)
{
    size_t size = markov->metric->size;
    double *gradient = memcpy(markov->x_gradient, markov->position.gradient, size * sizeof *gradient);
    skew_apply(markov->skew, size, markov->position.y, markov->y);
    skew_push_forward(markov->skew, size, markov->y, gradient);
    window_add(&markov->window, markov->y, gradient);
}

struct transition markov_chain_move(struct markov_chain *markov, double acceptance)
{
    struct chain_state *walk = &markov->walk;
    struct density density = markov_chain_density(markov);
    markov_chain_begin_move(markov);
    struct transition transition =
        markov->sampler->move(markov->workspace, &density, walk->pace, &walk->random, &markov->position);
    transition.acceptance *= markov_chain_end_move(markov);
    walk->totals.iterations++;
    walk->totals.evaluations += transition.evaluations;
    walk->totals.acceptance += transition.acceptance;
    walk->totals.divergences += transition.diverged;
    if (acceptance > 0) {
        tune(walk, acceptance - transition.acceptance);
        remember(markov);
    }
    return transition;
}

struct point *markov_chain_point(struct markov_chain *markov)
{
    find_coordinates(markov, markov->position.y);
    point_move(&markov->objective->point, markov->x + markov->reparam->spares);
    return &markov->objective->point;
}
