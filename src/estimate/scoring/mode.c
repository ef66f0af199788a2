#include "estimate/scoring/mode.h"

#include "base/vector.h"
#include "estimate/scoring/ability.h"
#include "estimate/scoring/pack.h"

#include <string.h>

enum { MAX_STEPS = 200, MAX_HALVINGS = 30, TAIL_FREEDOM = 6 };

struct mode mode_new(size_t traits, struct arena *arena)
{
    struct mode mode = {.traits = traits};
    double **vectors[] = {&mode.theta, &mode.gradient, &mode.step, &mode.trial};
    double **matrices[] = {&mode.information, &mode.covariance, &mode.hessian, &mode.root};
    for (size_t i = 0; i < G_N_ELEMENTS(vectors); i++) {
        *vectors[i] = ARENA_NEW(arena, double, traits);
        *matrices[i] = ARENA_NEW(arena, double, (traits * traits));
    }
    mode.together = ARENA_NEW(arena, bool, (traits * traits));
    return mode;
}

WITH_VECTOR_CLONES static bool load_together(const struct pack *pack, size_t t, size_t u)
{
    const double *first = pack->slope + t * pack->places, *second = pack->slope + u * pack->places;
    double overlap = 0;
#pragma omp simd reduction(+ : overlap)
    for (size_t j = 0; j < pack->places; j++)
        overlap += fabs(first[j] * second[j]);
    return overlap > 0;
}

/* The caller frees the pack. A pair that stays marked from earlier answers only adds zeros. */
static struct pack *pack_for(struct mode *mode, struct answers answers)
{
    struct pack *pack = pack_new(answers, mode->traits);
    for (size_t t = 0; t < mode->traits; t++)
        for (size_t u = 0; u <= t; u++)
            if (!mode->together[t * mode->traits + u])
                mode->together[t * mode->traits + u] = load_together(pack, t, u);
    return pack;
}

WITH_VECTOR_CLONES static void add_pair(struct mode *mode, const struct pack *whole, size_t t, size_t u,
                                        double *information)
{
    const struct pack pack = *whole;
    const double *first = pack.slope + t * pack.places, *second = pack.slope + u * pack.places;
    double rise = 0, expected = 0, observed = 0;
#pragma omp simd reduction(+ : rise, expected, observed)
    for (size_t j = 0; j < pack.places; j++) {
        double once = pack.weight[j] * first[j], both = once * second[j], curvature = pack.curvature[j];
        rise += once * pack.rise[j];
        expected += both * pack.information[j];
        observed -= both * (curvature < 0 ? curvature : 0);
    }
    size_t cell = t * pack.traits + u, mirror = u * pack.traits + t;
    mode->gradient[t] += t == u ? rise : 0;
    information[mirror] = information[cell] += expected;
    mode->hessian[mirror] = mode->hessian[cell] += observed;
}

/* The log posterior at `theta`. Sets the gradient, the information, and a Hessian that is never negative.
 */
static double log_posterior(struct mode *mode, const struct population *prior, struct pack *pack,
                            const double *theta, double *information)
{
    size_t traits = mode->traits;
    double density = population_log_density(prior, theta, mode->gradient, mode->hessian);
    memcpy(information, mode->hessian, traits * traits * sizeof *information);
    pack_predict(pack, theta);
    pack_evaluate(pack);
    for (size_t t = 0; t < traits; t++)
        for (size_t u = 0; u <= t; u++)
            if (mode->together[t * traits + u])
                add_pair(mode, pack, t, u, information);
    struct pack_loglik loglik = pack_loglik(pack);
    return density + loglik.rising + loglik.falling;
}

/* For these few traits, loops in place are quicker than calls to a library. */
static inline double short_dot(const double *a, const double *b, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static inline void short_add(double *to, double scale, const double *from, size_t count)
{
    for (size_t i = 0; i < count; i++)
        to[i] += scale * from[i];
}

/* Leaves the inverse of the Cholesky factor in `root`. It is grown a row at a time, which needs no more room.
 */
static void find_root(struct mode *mode, const double *matrix)
{
    size_t traits = mode->traits;
    memset(mode->root, 0, traits * traits * sizeof *mode->root);
    for (size_t t = 0; t < traits; t++) {
        double *row = mode->root + t * traits, pivot = matrix[t * traits + t];
        row[t] = 1;
        for (size_t u = 0; u < t; u++) {
            double along = short_dot(mode->root + u * traits, matrix + t * traits, u + 1);
            short_add(row, -along, mode->root + u * traits, u + 1);
            pivot -= along * along;
        }
        double scale = 1 / sqrt(MAX(pivot, 1e-12));
        for (size_t u = 0; u <= t; u++)
            row[u] *= scale;
    }
}

static void find_covariance(struct mode *mode)
{
    size_t traits = mode->traits;
    find_root(mode, mode->information);
    for (size_t t = 0; t < traits; t++)
        for (size_t u = 0; u <= t; u++) {
            double sum = 0;
            for (const double *row = mode->root + t * traits; row < mode->root + traits * traits;
                 row += traits)
                sum += row[t] * row[u];
            mode->covariance[t * traits + u] = mode->covariance[u * traits + t] = sum;
        }
}

/* Takes a Newton step, halved until it gains. Returns false at the top. */
static bool newton_step(struct mode *mode, const struct population *prior, struct pack *pack)
{
    size_t traits = mode->traits;
    double gain = 0;
    find_root(mode, mode->hessian);
    memset(mode->step, 0, traits * sizeof *mode->step);
    for (size_t t = 0; t < traits; t++) {
        double along = short_dot(mode->root + t * traits, mode->gradient, t + 1);
        short_add(mode->step, along, mode->root + t * traits, t + 1);
        gain += along * along;
    }
    if (!(gain > 1e-12))
        return false;
    for (int halvings = 0; halvings < MAX_HALVINGS; halvings++) {
        double share = 1.0 / (1 << halvings);
        for (size_t t = 0; t < traits; t++)
            mode->trial[t] = mode->theta[t] + share * mode->step[t];
        double height = log_posterior(mode, prior, pack, mode->trial, mode->information);
        if (height >= mode->height + 0.1 * share * gain - 1e-11) {
            memcpy(mode->theta, mode->trial, traits * sizeof *mode->theta);
            mode->height = height;
            return true;
        }
    }
    return false;
}

static void maximize(struct mode *mode, const struct population *prior, struct pack *pack, int max_steps)
{
    mode->height = log_posterior(mode, prior, pack, mode->theta, mode->information);
    for (int steps = 0; steps < max_steps && newton_step(mode, prior, pack);)
        steps++;
    find_covariance(mode);
}

void mode_update(struct mode *mode, const struct population *prior, struct answers answers)
{
    g_autofree struct pack *pack = pack_for(mode, answers);
    maximize(mode, prior, pack, MAX_STEPS);
}

void mode_measure(struct mode *mode, const struct population *prior, struct answers answers)
{
    g_autofree struct pack *pack = pack_for(mode, answers);
    maximize(mode, prior, pack, 0);
}

void mode_find(struct mode *mode, const struct population *prior, struct answers answers)
{
    size_t traits = mode->traits;
    g_autofree struct pack *pack = pack_for(mode, answers);
    double best[MAX_TRAITS], height = -INFINITY;
    memcpy(best, prior->mean, traits * sizeof *best);
    struct ability only = traits == 1 ? ability_estimate(METHOD_MAP, answers, prior) : (struct ability){0};
    if (traits == 1 && !only.absence)
        *best = only.theta;
    bool several = traits > 1 && (prior->curved || answers_allow_guessing(answers));
    for (int side = -1; several && side <= 1; side++) {
        for (size_t t = 0; t < traits; t++)
            mode->theta[t] = prior->mean[t] + 2 * side * population_sd(prior, t);
        maximize(mode, prior, pack, MAX_STEPS);
        if (mode->height > height) {
            memcpy(best, mode->theta, traits * sizeof *best);
            height = mode->height;
        }
    }
    memcpy(mode->theta, best, traits * sizeof *best);
    maximize(mode, prior, pack, MAX_STEPS);
}

void mode_follow_prior(struct mode *mode, const struct population *prior, const double *before, double *theta)
{
    size_t traits = mode->traits;
    for (size_t t = 0; t < traits; t++)
        mode->step[t] = prior->mean[t] - before[t];
    for (size_t t = 0; t < traits; t++)
        mode->gradient[t] = short_dot(prior->precision + t * traits, mode->step, traits);
    for (size_t t = 0; t < traits; t++) {
        double move = short_dot(mode->covariance + t * traits, mode->gradient, traits);
        mode->theta[t] += move;
        theta[t] += move;
    }
}

/* The log of the posterior over the proposal, which is Student's t around the mode. */
static double importance(struct mode *mode, const struct population *prior, struct pack *pack,
                         const double *theta)
{
    size_t traits = mode->traits;
    double distance = 0;
    for (size_t t = 0; t < traits; t++)
        for (size_t u = 0; u < traits; u++)
            distance +=
                (theta[t] - mode->theta[t]) * mode->information[t * traits + u] * (theta[u] - mode->theta[u]);
    pack_predict(pack, theta);
    pack_evaluate(pack);
    struct pack_loglik loglik = pack_loglik(pack);
    return population_log_density(prior, theta, mode->gradient, mode->hessian) + loglik.rising +
           loglik.falling + (TAIL_FREEDOM + (double)traits) / 2 * log1p(distance / TAIL_FREEDOM);
}

/* An independence sampler. */
void mode_draw(struct mode *mode, const struct population *prior, struct answers answers, size_t steps,
               struct random *random, double *theta)
{
    size_t traits = mode->traits;
    g_autofree struct pack *pack = pack_new(answers, traits);
    double current = importance(mode, prior, pack, theta);
    while (steps-- > 0) {
        double chi_square = 0;
        for (int f = 0; f < TAIL_FREEDOM / 2; f++)
            chi_square -= 2 * log(random_uniform(random));
        memcpy(mode->trial, mode->theta, traits * sizeof *theta);
        for (size_t t = 0; t < traits; t++)
            vector_add(mode->trial, random_normal(random) * sqrt(TAIL_FREEDOM / chi_square),
                       mode->root + t * traits, t + 1);
        double proposed = importance(mode, prior, pack, mode->trial);
        if (log(random_uniform(random)) < proposed - current) {
            memcpy(theta, mode->trial, traits * sizeof *theta);
            current = proposed;
        }
    }
}
