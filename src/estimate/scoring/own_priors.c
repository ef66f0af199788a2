#include "estimate/scoring/own_priors.h"

#include "base/vector.h"
#include "model/joint_prior.h"
#include "model/likelihood.h"

#include <string.h>

/* People's own random streams are numbered from 0. */
static const uint64_t EFFECT_STREAM = UINT64_MAX, CLUSTER_STREAM = UINT64_MAX - 1;

struct own_priors {
    const struct fit *fit;
    size_t draws, terms;
    struct joint_prior *joint;     /* NULL without predictors of the traits */
    struct population *population; /* by class: about the class's mean */
    double *change;                /* by draw, root and term: the effect less its estimate */
    double *intercept;             /* by cluster, then draw: standardized. NULL without a random intercept. */
    double *between_sd;            /* by class */
};

static struct population residual_population(struct own_priors *priors, size_t class, struct arena *arena)
{
    const struct model *model = priors->fit->model;
    double *cells = ARENA_COPY(arena, priors->fit->cell + model_cell(model, class, 0), model->slots);
    for (size_t t = 0; priors->joint && t < model->roots; t++) {
        const double *covariance = priors->joint->class[class].covariance,
                     *row = covariance + t * model->traits;
        cells[trait_slot(t) + SLOT_VARIANCE] = row[t];
        for (size_t u = 0; u < t; u++)
            cells[pair_slot(model, t, u)] =
                row[u] / sqrt(row[t] * covariance[u * (model->traits + 1)] + 1e-300);
    }
    if (model_has_intercept(model)) {
        double *variance = cells + trait_slot(0) + SLOT_VARIANCE;
        priors->between_sd[class] = sqrt(*variance * cells[icc_slot(model)]);
        *variance *= 1 - cells[icc_slot(model)];
    }
    return population_of_model(arena, model, cells);
}

static void take_effects_from_chains(const struct own_priors *priors)
{
    const struct fit *fit = priors->fit;
    size_t effects = fit->model->roots * priors->terms, first = effect_slot(fit->model, 0);
    g_autofree double *cells = g_new(double, fit->model->cells);
    for (size_t d = 0; d < priors->draws; d++) {
        fit_sample(fit, d, priors->draws, cells);
        for (size_t e = 0; e < effects; e++)
            priors->change[d * effects + e] = cells[first + e] - fit->cell[first + e];
    }
}

/* In opposite pairs, so that a mean over the draws is not moved by them. An odd one out stays as it is. */
static void draw_effects(const struct own_priors *priors, struct random random)
{
    const struct model *model = priors->fit->model;
    const double *covariance = priors->fit->search->solution.covariance;
    const int *parameter = model->parameter_of + effect_slot(model, 0);
    size_t effects = model->roots * priors->terms;
    g_autofree double *factor = g_new0(double, (effects * effects)), *z = g_new0(double, effects);
    for (size_t e = 0; e < effects * effects; e++)
        if (parameter[e / effects] >= 0 && parameter[e % effects] >= 0)
            factor[e] = covariance[parameter[e / effects] * model->parameters + parameter[e % effects]];
    /* A design of few clusters leaves the covariance singular, and a fixed effect has none. */
    for (size_t e = 0; e < effects; e++)
        factor[e * (effects + 1)] = factor[e * (effects + 1)] * (1 + 1e-4) + 1e-30;
    cholesky_factor(factor, effects, 1e-6, 1e-4);
    for (size_t d = 0; d + 1 < priors->draws; d += 2)
        for (size_t e = 0; e < effects; e++) {
            z[e] = random_normal(&random);
            priors->change[d * effects + e] = vector_dot(factor + e * effects, z, e + 1);
            priors->change[(d + 1) * effects + e] = -priors->change[d * effects + e];
        }
}

/* A cluster's posterior is taken to be normal. */
static void draw_intercepts(struct own_priors *priors, struct random random, struct arena *arena)
{
    const struct fit *fit = priors->fit;
    size_t clusters = fit->model->multilevel->clusters,
           width = CLUSTER_MEMBERSHIP + model_cluster_classes(fit->model);
    g_autofree double *posterior = g_new0(double, (clusters * width));
    struct likelihood *likelihood = likelihood_new(fit->search->layout, &fit->grid, DOUBLE_PRECISION);
    likelihood_pass(likelihood, fit->cell, &(struct findings){.clusters = posterior});
    likelihood_free(likelihood);
    priors->intercept = ARENA_NEW(arena, double, (clusters * priors->draws));
    for (size_t j = 0; j < clusters; j++) {
        double mean = posterior[j * width + CLUSTER_MEAN],
               sd = sqrt(fmax(posterior[j * width + CLUSTER_SQUARE] - mean * mean, 0));
        for (size_t d = 0; d < priors->draws; d++)
            priors->intercept[j * priors->draws + d] = mean + sd * random_normal(&random);
    }
}

struct own_priors *own_priors_new(const struct fit *fit, size_t draws, uint64_t seed, struct arena *arena)
{
    const struct model *model = fit->model;
    struct own_priors priors = {fit, draws, .population = ARENA_NEW(arena, struct population, model->classes),
                                .between_sd = ARENA_NEW(arena, double, model->classes)};
    if (model_predicts_trait(model)) {
        priors.terms = model->regression->trait.terms;
        priors.joint = joint_prior_new(fit->search->layout, arena);
        joint_prior_update(priors.joint, fit->cell);
        priors.change = ARENA_NEW(arena, double, (draws * model->roots * priors.terms));
        if (fit->chains)
            take_effects_from_chains(&priors);
        else if (fit->search->solution.covariance && !fit->search->solution.singular)
            draw_effects(&priors, random_stream(seed, EFFECT_STREAM));
    }
    if (model_has_intercept(model))
        draw_intercepts(&priors, random_stream(seed, CLUSTER_STREAM), arena);
    for (size_t g = 0; g < model->classes; g++)
        priors.population[g] = residual_population(&priors, g, arena);
    return ARENA_COPY(arena, &priors, 1);
}

struct own_prior own_prior_new(const struct own_priors *priors, struct arena *arena)
{
    const struct model *model = priors->fit->model;
    return (struct own_prior){.predicted = ARENA_NEW(arena, double, model->traits),
                              .mean = ARENA_NEW(arena, double, model->traits),
                              .cells = ARENA_NEW(arena, double, population_slots(model))};
}

void own_prior_choose(struct own_prior *prior, const struct own_priors *priors, size_t person, size_t class)
{
    const struct population *population = &priors->population[class];
    prior->person = person;
    prior->class = class;
    prior->population = *population;
    prior->population.mean = prior->mean;
    prior->population.cells =
        memcpy(prior->cells, population->cells, population_slots(priors->fit->model) * sizeof(double));
    memcpy(prior->predicted, population->mean, population->traits * sizeof(double));
    if (priors->joint)
        joint_prior_of(priors->joint, priors->fit->search->layout->pattern_of[person], class,
                       prior->predicted);
}

const struct population *own_prior_at(struct own_prior *prior, const struct own_priors *priors, size_t draw)
{
    const struct model *model = priors->fit->model;
    for (size_t t = 0; t < model->traits; t++) {
        double *trait = prior->cells + trait_slot(t), mean = prior->predicted[t];
        if (t >= model->roots) {
            double slope[MAX_PARENTS];
            prior->mean[t] = link_at(&model->trait[t], trait, prior->mean, slope);
            continue;
        }
        if (priors->joint)
            mean += vector_dot(
                priors->change + (draw * model->roots + t) * priors->terms,
                joint_prior_terms(priors->joint, priors->fit->search->layout->pattern_of[prior->person]),
                priors->terms);
        if (priors->intercept)
            mean += priors->between_sd[prior->class] *
                    priors->intercept[model->multilevel->cluster_of[prior->person] * priors->draws + draw];
        prior->mean[t] = trait[SLOT_MEAN] = mean;
    }
    return &prior->population;
}
