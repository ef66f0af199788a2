#include "estimate/path/descent.h"

#include "base/vector.h"
#include "estimate/blas.h"
#include "estimate/path/forecast.h"

#include <math.h>
#include <string.h>

enum {
    MAX_ITERATIONS = 1000,
    MAX_CRAWLING = 24,
    RESTING_STEPS = 4,
    MAX_TANGENTS = 50,
    INSTRUCTIVE_FAILURES = 4
};

/* In log-likelihood: the gain that is left when a descent ends, by precision; when it is near enough to its
 * end for the penalty to take hold of further effects; and at most, if it is to count as converged. */
static const double TOLERANCE[] = {[SINGLE_PRECISION] = 1e-3, [DOUBLE_PRECISION] = 1e-9};
static const double SETTLED = 3e-3, CONVERGED = 2e-3;
/* On the way to a bound or to infinity, gains as small as this go on for ever. */
static const double CRAWL = 1e-5;
/* After a step that should gain this much, what is left is still far above the rounding of single precision.
 */
static const double LONG_STEP = 1;
/* As a share of the change in the gradient. */
static const double FORESEEN = 0.2;

/* Damping shortens a step and moves no solution. Its least value, for each person, keeps the Hessian definite
 * where the likelihood is flat. */
static const double MIN_DAMPING = 1e-6, LONGEST_MOVE = 2;

/* Classes that differ by more than this are drawn together, or an effect that has no finite estimate would
 * drift out of the reach of any lambda. */
static const double WALL = 2 * ENDLESS_EFFECT;

struct descent *descent_new(const struct path_space *space, const struct layout *layout,
                            enum precision precision, const double *information)
{
    struct descent *descent = g_new(struct descent, 1);
    *descent = (struct descent){.layout = layout, .precision = precision};
    size_t size = space->size, coordinates = space->model->coordinates;
    descent->near = quadratic_new(space, &descent->arena);
    descent->near.slack = 3 * sqrt(TOLERANCE[precision]);
    double **vectors[] = {&descent->trial_gradient, &descent->step, &descent->rise, &descent->bent};
    for (size_t v = 0; v < G_N_ELEMENTS(vectors); v++)
        *vectors[v] = ARENA_NEW(&descent->arena, double, size);
    for (size_t i = 0; i < coordinates; i++)
        memcpy(descent->near.hessian + i * size, information + i * coordinates, coordinates * sizeof(double));
    return descent;
}

void descent_free(struct descent *descent)
{
    if (!descent)
        return;
    objective_free(descent->objective);
    objective_free(descent->rough);
    arena_clear(&descent->arena);
    g_free(descent);
}

static double add_wall(const struct path_space *space, const double *x, double *gradient)
{
    double value = 0;
    for (const struct threshold *own = space->threshold; own < space->threshold + space->thresholds; own++)
        for (size_t g = 0; g < space->model->classes; g++)
            for (size_t lower = 0; lower < space->model->classes; lower++) {
                double excess = fmax(x[own->at[g]] - x[own->at[lower]] - WALL, 0);
                value += excess * excess / 2;
                gradient[own->at[g]] += excess;
                gradient[own->at[lower]] -= excess;
            }
    return value;
}

/* The smooth part of what is minimized. */
static double smooth_at(struct descent *descent, struct objective *objective, const double *x,
                        double *gradient)
{
    const struct model *model = descent->layout->model;
    double value = -objective_at(objective, x, gradient);
    for (size_t i = 0; i < model->coordinates; i++)
        gradient[i] = -gradient[i];
    return value + add_wall(descent->near.space, x, gradient);
}

/* Each change of damping inverts the Hessian afresh, so a large one is spared as many as can be. */
static bool is_large(const struct quadratic *near)
{
    return near->space->model->coordinates > SMALL_MATRIX;
}

void descent_evaluate(struct descent *descent, const struct quadrature *grid)
{
    if (grid) {
        objective_free(descent->objective);
        descent->objective = objective_new(target_of(descent->layout), grid, descent->precision);
        g_clear_pointer(&descent->rough, objective_free);
        if (is_large(&descent->near) && descent->precision == DOUBLE_PRECISION)
            descent->rough = objective_new(target_of(descent->layout), grid, SINGLE_PRECISION);
    }
    descent->stands_roughly = false;
    descent->value = smooth_at(descent, descent->objective, descent->near.x, descent->near.gradient);
    descent->loglik = descent->objective->loglik;
}

/* Weighs effects by the penalty's slope at y: all of them, or only those that it already pulls on.
 * Returns whether any weight changed enough to matter to a step that should gain `gain`. */
static bool take_tangents(struct descent *descent, double lambda, bool all, double gain)
{
    struct quadratic *near = &descent->near;
    const struct path_space *space = near->space;
    double least = fmax(near->slack / 10, is_large(near) ? sqrt(fmax(gain, 0)) / 100 : 0);
    bool changed = false;
    for (size_t e = 0; e < space->effects; e++) {
        if (!all && near->weight[e] == 0)
            continue;
        double weight = descent->layout->people *
                        space->penalty->slope(fabs(path_space_effect(space, near->y, e)), lambda);
        changed |= fabs(weight - near->weight[e]) > least;
        near->weight[e] = weight;
    }
    return changed;
}

static double min_damping(const struct descent *descent)
{
    return MIN_DAMPING * fmax(descent->layout->people, 1);
}

static void begin(struct descent *descent, double lambda)
{
    memcpy(descent->near.y, descent->near.x, descent->near.space->size * sizeof(double));
    descent->near.damping = min_damping(descent);
    take_tangents(descent, lambda, true, 0);
}

/* Damping beyond a quarter of the people outweighs the Hessian, and shortens a step in proportion. A coarse
 * change would then leave a long way to go in very short steps. */
static double damping_factor(const struct descent *descent, double usual)
{
    return is_large(&descent->near) && descent->near.damping < descent->layout->people / 4 ? 32 : usual;
}

/* Minimizes the expansion, with damping enough that nothing moves very far. */
static double minimize_nearby(struct descent *descent)
{
    struct quadratic *near = &descent->near;
    for (;;) {
        double gain = quadratic_minimize(near), largest = 0, square = 0;
        for (size_t i = 0; i < near->space->size; i++) {
            largest = fmax(largest, fabs(near->y[i] - near->x[i]));
            square += pow(near->y[i] - near->x[i], 2);
        }
        if (!(largest > LONGEST_MOVE) || isinf(near->damping))
            return gain;
        /* Damping shortens the step only once it rivals the curvature along it. */
        double curvature = is_large(near) ? 2 * gain / square : 0;
        near->damping = fmax(near->damping * fmax(largest / LONGEST_MOVE, damping_factor(descent, 4)),
                             curvature * (largest / LONGEST_MOVE - 1));
    }
}

/* Sets y to the next point to try, and returns the expected gain. Once the penalty has hold of an effect it
 * seldom lets go, so it is given none on the strength of a long step that may overshoot. */
static double propose(struct descent *descent, double lambda)
{
    struct quadratic *near = &descent->near;
    quadratic_restart(near);
    double gain = minimize_nearby(descent);
    for (int round = 0; round < MAX_TANGENTS && take_tangents(descent, lambda, gain < SETTLED, gain); round++)
        gain = minimize_nearby(descent);
    return gain;
}

/* Whether the Hessian foresaw the change in every slope so well that changing a large one is not worth its
 * cost. */
static bool was_foreseen(const struct descent *descent)
{
    const struct quadratic *near = &descent->near;
    double missed = 0, whole = 0;
    for (size_t i = 0; i < near->space->model->coordinates; i++) {
        double diagonal = near->hessian[i * (near->space->size + 1)] + near->damping;
        missed += pow(descent->rise[i] - descent->bent[i], 2) / diagonal;
        whole += pow(descent->bent[i], 2) / diagonal;
    }
    return missed < FORESEEN * FORESEEN * whole;
}

/* BFGS, damped so that the Hessian stays definite (Nocedal and Wright 2006, procedure 18.2). */
static void learn_hessian(struct descent *descent)
{
    struct quadratic *near = &descent->near;
    size_t count = near->space->model->coordinates;
    double *rise = descent->rise, *bent = descent->bent;
    for (size_t i = 0; i < count; i++) {
        rise[i] = descent->trial_gradient[i] - near->gradient[i];
        bent[i] = near->smooth_gradient[i] - near->gradient[i];
    }
    if (is_large(near) && was_foreseen(descent))
        return;
    double expected = vector_dot(descent->step, bent, count), found = vector_dot(descent->step, rise, count);
    if (!(expected > 0) ||
        fmax(found, expected) < min_damping(descent) * vector_dot(descent->step, descent->step, count))
        return;
    if (found < 0.2 * expected) {
        /* A slope that curves the wrong way only softens this direction. Trusting it would
         * stiffen the others.
         */
        double trust = found > 0 ? 0.8 * expected / (expected - found) : 0;
        for (size_t i = 0; i < count; i++)
            rise[i] = trust * rise[i] + (found > 0 ? 1 - trust : 0.2) * bent[i];
        found = 0.2 * expected;
    }
    quadratic_learn(near, (struct rank_one[]){{rise, found}, {bent, -expected}}, 2);
}

/* Moves to y if that is no higher, and otherwise damps the next step by the Hessian that was missed. */
static void try_step(struct descent *descent, double gain)
{
    struct quadratic *near = &descent->near;
    size_t size = near->space->size;
    for (size_t i = 0; i < size; i++)
        descent->step[i] = near->y[i] - near->x[i];
    struct objective *objective = descent->rough && gain > LONG_STEP ? descent->rough : descent->objective;
    double value = smooth_at(descent, objective, near->y, descent->trial_gradient),
           rise = value - descent->value;
    /* A small change is lost in rounding, but the slopes at its two ends still measure it. */
    double by_slopes = (vector_dot(descent->step, near->gradient, size) +
                        vector_dot(descent->step, descent->trial_gradient, size)) /
                       2;
    double noise = (descent->rough && descent->stands_roughly ? descent->rough : objective)->noise;
    if (fabs(rise - by_slopes) < noise * fabs(descent->value))
        rise = by_slopes;
    rise += quadratic_penalty(near, near->y) - quadratic_penalty(near, near->x);
    if (!(rise < TOLERANCE[descent->precision] / 10)) {
        /* A short step may have failed only by the rounding of the slope that it followed. */
        if (descent->stands_roughly && objective != descent->rough) {
            descent_evaluate(descent, NULL);
            return;
        }
        if (is_large(near) && isfinite(rise) && descent->failures++ < INSTRUCTIVE_FAILURES) {
            learn_hessian(descent);
            return;
        }
        double missed = 2 * (rise + gain) / vector_dot(descent->step, descent->step, size);
        near->damping = fmax(4 * near->damping, isfinite(missed) ? missed : 0);
        return;
    }
    learn_hessian(descent);
    descent->failures = 0;
    memcpy(near->x, near->y, size * sizeof(double));
    memcpy(near->gradient, descent->trial_gradient, size * sizeof(double));
    descent->value = value;
    descent->loglik = objective->loglik;
    descent->stands_roughly = objective == descent->rough;
    near->damping /= damping_factor(descent, 10);
    if (near->damping < (is_large(near) ? 4 : 1) * min_damping(descent))
        near->damping = min_damping(descent);
}

static bool keeps_zeros(const struct quadratic *near)
{
    for (size_t e = 0; e < near->space->effects; e++)
        if (near->weight[e] > 0 && (path_space_effect(near->space, near->x, e) == 0) !=
                                       (path_space_effect(near->space, near->y, e) == 0))
            return false;
    return true;
}

/* On a large sample, the rounding of the likelihood hides greater gains than the usual tolerance. */
static double tolerance(const struct descent *descent)
{
    double hidden =
        descent->precision == DOUBLE_PRECISION ? descent->objective->noise * fabs(descent->value) : 0;
    return fmax(TOLERANCE[descent->precision], fmin(hidden, CRAWL));
}

static bool descend(struct descent *descent, double lambda)
{
    double gain = INFINITY;
    begin(descent, lambda);
    for (int iteration = 0, crawling = 0; isfinite(descent->value) && iteration < MAX_ITERATIONS;
         iteration++) {
        /* The last steps of a crawl hold the flat directions still, so that the others come to rest. */
        if (crawling > MAX_CRAWLING - RESTING_STEPS)
            descent->near.damping = fmax(descent->near.damping, 1e3 * min_damping(descent));
        gain = propose(descent, lambda);
        crawling = gain < CRAWL ? crawling + 1 : 0;
        bool level = gain < tolerance(descent) && descent->near.damping == min_damping(descent);
        if (!(level || crawling > MAX_CRAWLING) || !keeps_zeros(&descent->near))
            try_step(descent, gain);
        else if (descent->stands_roughly)
            descent_evaluate(descent, NULL);
        else
            break;
    }
    if (descent->stands_roughly)
        descent_evaluate(descent, NULL);
    return gain < CONVERGED;
}

bool descent_solve(struct descent *descent, double lambda)
{
    const struct path_space *space = descent->near.space;
    double *x = descent->near.x;
    bool converged = descend(descent, lambda);
    bool shifted = path_space_link(space, x);
    if (shifted || lambda == 0)
        path_space_centre(space, x);
    if (shifted)
        descent_evaluate(descent, NULL);
    /* A shift leaves the likelihood as it is, but not always the penalty. */
    if (shifted && lambda > 0) {
        converged = descend(descent, lambda);
        path_space_join(space, x);
    }
    return converged;
}

size_t descent_foresee(struct descent *descent, double lambda)
{
    begin(descent, lambda);
    struct forecast *forecast = forecast_new(&descent->near);
    double gain = forecast_minimize(forecast);
    for (int round = 0; round < MAX_TANGENTS && take_tangents(descent, lambda, gain < SETTLED, 0); round++)
        gain = forecast_minimize(forecast);
    forecast_free(forecast);
    return path_space_freedom(descent->near.space, descent->near.y);
}
