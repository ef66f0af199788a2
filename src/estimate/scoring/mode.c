#include "estimate/scoring/mode.h"

#include "base/vector.h"
#include "estimate/cholesky.h"
#include "estimate/scoring/ability.h"

#include <string.h>

enum { MOST_STEPS = 200, MOST_HALVINGS = 30, TAIL_FREEDOM = 6 };

struct mode mode_new(size_t traits, struct arena *arena)
{
    struct mode mode = {.traits = traits};
    double **vectors[] = {&mode.theta, &mode.gradient, &mode.step, &mode.trial};
    double **matrices[] = {&mode.information, &mode.covariance, &mode.curvature, &mode.root};
    for (size_t i = 0; i < G_N_ELEMENTS(vectors); i++) {
        *vectors[i] = ARENA_NEW(arena, double, traits);
        *matrices[i] = ARENA_NEW(arena, double, (traits * traits));
    }
    return mode;
}

/* The log posterior at `theta`. Sets the gradient, the information, and a curvature that is never negative.
 */
static double survey(struct mode *mode, const struct population *prior, struct answers answers,
                     const double *theta, double *information)
{
    size_t traits = mode->traits;
    struct log_product height = {population_log_density(prior, theta, mode->gradient, mode->curvature), 1};
    memcpy(information, mode->curvature, traits * traits * sizeof *information);
    struct curve_terms terms;
    for (const struct answer *answer = answers.answer; answer < answers.answer + answers.count; answer++) {
        const double *slope = answer->item->slope;
        bank_terms(answer->item, bank_predictor(answer->item, traits, theta), &terms);
        log_product_add(&height, terms.p[answer->score]);
        double expected = terms_information(&terms, answer->item->shape.categories);
        double observed = MAX(-terms.bend[answer->score], 0);
        for (size_t t = 0; t < traits; t++) {
            if (slope[t] == 0)
                continue;
            mode->gradient[t] += terms.slope[answer->score] * slope[t];
            for (size_t u = 0; u < traits; u++) {
                information[t * traits + u] += expected * slope[t] * slope[u];
                mode->curvature[t * traits + u] += observed * slope[t] * slope[u];
            }
        }
    }
    return log_product_value(height);
}

/* Leaves the inverse of the Cholesky factor in `root`, and the whole inverse in `covariance`. The root is
 * grown a row at a time, which for these few traits is quicker than a library call and needs no more room. */
static void invert(struct mode *mode, const double *matrix)
{
    size_t traits = mode->traits;
    for (size_t t = 0; t < traits; t++) {
        double *row = mode->root + t * traits, pivot = matrix[t * traits + t];
        memset(row, 0, traits * sizeof *row);
        row[t] = 1;
        for (size_t u = 0; u < t; u++) {
            double along = vector_dot(mode->root + u * traits, matrix + t * traits, u + 1);
            vector_add(row, -along, mode->root + u * traits, u + 1);
            pivot -= along * along;
        }
        double scale = 1 / sqrt(MAX(pivot, 1e-12));
        for (size_t u = 0; u <= t; u++)
            row[u] *= scale;
    }
    cholesky_expand(mode->root, traits, mode->covariance);
}

/* Takes a Newton step, halved until it gains. Returns false at the top. */
static bool ascend(struct mode *mode, const struct population *prior, struct answers answers)
{
    size_t traits = mode->traits;
    invert(mode, mode->curvature);
    for (size_t t = 0; t < traits; t++)
        mode->step[t] = vector_dot(mode->covariance + t * traits, mode->gradient, traits);
    double gain = vector_dot(mode->step, mode->gradient, traits);
    if (!(gain > 1e-12))
        return false;
    for (int halvings = 0; halvings < MOST_HALVINGS; halvings++) {
        double share = ldexp(1, -halvings);
        for (size_t t = 0; t < traits; t++)
            mode->trial[t] = mode->theta[t] + share * mode->step[t];
        double height = survey(mode, prior, answers, mode->trial, mode->information);
        if (height >= mode->height + 0.1 * share * gain - 1e-11) {
            memcpy(mode->theta, mode->trial, traits * sizeof *mode->theta);
            mode->height = height;
            return true;
        }
    }
    return false;
}

void mode_update(struct mode *mode, const struct population *prior, struct answers answers)
{
    mode->height = survey(mode, prior, answers, mode->theta, mode->information);
    for (int steps = 0; steps < MOST_STEPS && ascend(mode, prior, answers);)
        steps++;
    invert(mode, mode->information);
}

void mode_measure(struct mode *mode, const struct population *prior, struct answers answers)
{
    mode->height = survey(mode, prior, answers, mode->theta, mode->information);
    invert(mode, mode->information);
}

void mode_find(struct mode *mode, const struct population *prior, struct answers answers)
{
    size_t traits = mode->traits;
    double best[MOST_TRAITS], height = -INFINITY;
    memcpy(best, prior->mean, traits * sizeof *best);
    struct ability only = traits == 1 ? ability_estimate(METHOD_MAP, answers, prior) : (struct ability){0};
    if (traits == 1 && !only.absence)
        *best = only.theta;
    bool several = traits > 1 && (prior->curved || answers_allow_guessing(answers));
    for (int side = -1; several && side <= 1; side++) {
        for (size_t t = 0; t < traits; t++)
            mode->theta[t] = prior->mean[t] + 2 * side * population_sd(prior, t);
        mode_update(mode, prior, answers);
        if (mode->height > height) {
            memcpy(best, mode->theta, traits * sizeof *best);
            height = mode->height;
        }
    }
    memcpy(mode->theta, best, traits * sizeof *best);
    mode_update(mode, prior, answers);
}

/* The log of the posterior over the proposal, which is Student's t around the mode. */
static double importance(struct mode *mode, const struct population *prior, struct answers answers,
                         const double *theta)
{
    size_t traits = mode->traits;
    double distance = 0;
    for (size_t t = 0; t < traits; t++)
        for (size_t u = 0; u < traits; u++)
            distance +=
                (theta[t] - mode->theta[t]) * mode->information[t * traits + u] * (theta[u] - mode->theta[u]);
    return survey(mode, prior, answers, theta, mode->covariance) +
           (TAIL_FREEDOM + (double)traits) / 2 * log1p(distance / TAIL_FREEDOM);
}

/* An independence sampler. It accepts most proposals, so a few steps forget where it began. */
void mode_draw(struct mode *mode, const struct population *prior, struct answers answers,
               struct random *random, double *theta)
{
    size_t traits = mode->traits;
    double current = importance(mode, prior, answers, theta);
    for (size_t steps = 0; steps < 4 + 2 * traits; steps++) {
        double chi_square = 0;
        for (int f = 0; f < TAIL_FREEDOM / 2; f++)
            chi_square -= 2 * log(random_uniform(random));
        memcpy(mode->trial, mode->theta, traits * sizeof *theta);
        for (size_t t = 0; t < traits; t++)
            vector_add(mode->trial, random_normal(random) * sqrt(TAIL_FREEDOM / chi_square),
                       mode->root + t * traits, t + 1);
        double proposed = importance(mode, prior, answers, mode->trial);
        if (log(random_uniform(random)) < proposed - current) {
            memcpy(theta, mode->trial, traits * sizeof *theta);
            current = proposed;
        }
    }
    cholesky_expand(mode->root, traits, mode->covariance);
}
