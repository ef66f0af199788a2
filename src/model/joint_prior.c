#include "model/joint_prior.h"

#include "base/vector.h"
#include "model/moments.h"

#include <math.h>
#include <string.h>

static size_t terms_of(const struct model *model)
{
    return model_predicts_trait(model) ? model->regression->trait.terms : 0;
}

size_t trait_normal_size(const struct model *model)
{
    return model->traits * (1 + model->traits + terms_of(model));
}

struct trait_normal trait_normal_new(const struct model *model, struct arena *arena)
{
    double *mean = ARENA_NEW(arena, double, trait_normal_size(model));
    return (struct trait_normal){mean, mean + model->traits, mean + model->traits * (1 + model->traits)};
}

/* The covariance of each term with one root's prediction. */
static void covary_with_terms(const struct model *model, size_t class, const double *effect, double *product)
{
    memset(product, 0, terms_of(model) * sizeof *product);
    regression_explained(model, class, effect, 0.5, product);
}

static bool roots_are_semidefinite(const struct model *model, const double *covariance)
{
    double factor[MAX_ROOTS * MAX_ROOTS];
    struct basis basis = {0, MAX_ROOTS, factor};
    for (size_t t = 0; t < model->roots; basis.count = ++t) {
        const double *own = covariance + t * model->traits;
        double *row = memcpy(factor + t * MAX_ROOTS, own, t * sizeof *row);
        basis_solve_lower(&basis, row);
        double left = own[t] * (1 + 1e-7) + 1e-300 - vector_dot(row, row, t);
        if (!(left > 0))
            return false;
        row[t] = sqrt(left);
    }
    return true;
}

bool trait_normal_find(const struct model *model, size_t class, const double *cells,
                       struct trait_normal normal)
{
    size_t traits = model->traits, terms = terms_of(model);
    double product[MAX_TERMS];
    moments_of_roots(model, cells, normal.mean, normal.covariance);
    for (size_t t = 0; terms && t < model->roots; t++) {
        const double *effect = cells + root_effect_slot(model, t, 0);
        covary_with_terms(model, class, effect, product);
        for (size_t u = 0; u < model->roots; u++)
            normal.covariance[t * traits + u] -=
                vector_dot(product, cells + root_effect_slot(model, u, 0), terms);
        memcpy(normal.effect + t * terms, effect, terms * sizeof *effect);
    }
    moments_of_children(model, cells, normal.mean, normal.covariance);
    moments_shift_children(model, cells, terms, normal.effect);
    return roots_are_semidefinite(model, normal.covariance);
}

void trait_normal_pull_back(const struct model *model, size_t class, const double *cells,
                            struct trait_normal normal, struct trait_normal by, double *gradient)
{
    size_t traits = model->traits, terms = terms_of(model);
    double product[MAX_TERMS];
    moments_pull_back(model, cells, normal.mean, normal.covariance, by.mean, by.covariance, gradient);
    moments_pull_back_shift(model, cells, terms, normal.effect, by.effect, gradient);
    for (size_t t = 0; terms && t < model->roots; t++) {
        covary_with_terms(model, class, cells + root_effect_slot(model, t, 0), product);
        for (size_t u = 0; u < model->roots; u++)
            vector_add(gradient + root_effect_slot(model, u, 0), -2 * by.covariance[t * traits + u], product,
                       terms);
        vector_add(gradient + root_effect_slot(model, t, 0), 1, by.effect + t * terms, terms);
    }
}

struct joint_prior *joint_prior_new(const struct layout *layout, struct arena *arena)
{
    const struct model *model = layout->model;
    size_t traits = model->traits, latent = model->group ? 1 : model->classes;
    struct joint_prior prior = {
        layout,
        traits,
        terms_of(model),
        latent,
        .class = ARENA_NEW(arena, struct trait_normal, model->classes),
        .log_share = ARENA_NEW(arena, double, model->classes),
        .by_mean = ARENA_NEW(arena, double, (layout->patterns * latent * traits)),
        .by_log_share = ARENA_NEW(arena, double, (layout->patterns * latent)),
        .by = ARENA_NEW(arena, struct trait_normal, model->classes),
        .conditional = model_predicts_class(model) ? conditional_new(model, layout->patterns, arena) : NULL,
        .centre = ARENA_NEW(arena, double, (model->classes * terms_of(model))),
    };
    for (size_t g = 0; g < model->classes; g++) {
        prior.class[g] = trait_normal_new(model, arena);
        prior.by[g] = trait_normal_new(model, arena);
    }
    return ARENA_COPY(arena, &prior, 1);
}

/* A row's part of a latent class. */
static double part_of_class(const struct joint_prior *prior, size_t row, size_t class)
{
    const struct model *model = prior->layout->model;
    return model->regression->weight[row] * prior->conditional->shares->share[row * prior->latent + class] /
           prior->cells[model_cell(model, class, SHARE_SLOT)];
}

static void find_centre(const struct joint_prior *prior, size_t class)
{
    const struct regression *regression = prior->layout->model->regression;
    double *centre = memset(prior->centre + class * prior->terms, 0, prior->terms * sizeof *centre);
    for (size_t r = 0; r < regression->rows; r++)
        vector_add(centre, part_of_class(prior, r, class), regression->trait.value + r * prior->terms,
                   prior->terms);
}

bool joint_prior_update(struct joint_prior *prior, const double *cells)
{
    const struct model *model = prior->layout->model;
    prior->cells = cells;
    if (prior->conditional && !conditional_update(prior->conditional, cells))
        return false;
    for (size_t g = 0; g < model->classes; g++, cells += model->slots) {
        if (!trait_normal_find(model, g, cells, prior->class[g]))
            return false;
        prior->log_share[g] = log(cells[SHARE_SLOT]);
        if (prior->conditional && prior->terms)
            find_centre(prior, g);
    }
    return true;
}

/* How far a pattern's terms lie from its class's. */
static const double *centred_terms(const struct joint_prior *prior, size_t pattern, size_t class,
                                   double *room)
{
    const double *term = joint_prior_terms(prior, pattern);
    for (size_t k = 0; prior->conditional && k < prior->terms; k++)
        room[k] = term[k] - prior->centre[class * prior->terms + k];
    return prior->conditional ? room : term;
}

double joint_prior_of(const struct joint_prior *prior, size_t pattern, size_t class, double *mean)
{
    struct trait_normal normal = prior->class[class];
    double room[MAX_TERMS];
    const double *term = prior->terms ? centred_terms(prior, pattern, class, room) : NULL;
    for (size_t t = 0; t < prior->traits; t++)
        mean[t] =
            normal.mean[t] + (term ? vector_dot(term, normal.effect + t * prior->terms, prior->terms) : 0);
    return prior->log_share[class] +
           (prior->conditional
                ? prior->conditional->shares
                      ->log_ratio[prior->layout->covariates_of[pattern] * prior->latent + class]
                : 0);
}

/* A class's centre moves with the rows' shares of it. The first pattern of each row takes the derivative. */
static void pull_back_centre(struct joint_prior *prior, size_t class)
{
    const struct layout *layout = prior->layout;
    double by_centre[MAX_TERMS] = {0};
    for (size_t t = 0; t < prior->traits; t++)
        vector_add(by_centre, -prior->by[class].mean[t], prior->class[class].effect + t * prior->terms,
                   prior->terms);
    g_autofree bool *seen = g_new0(bool, layout->model->regression->rows);
    for (size_t p = 0; p < layout->patterns; p++) {
        size_t row = layout->covariates_of[p];
        if (!seen[row])
            conditional_gradient_of(prior->conditional, p, class)->log_share +=
                part_of_class(prior, row, class) *
                vector_dot(by_centre, joint_prior_terms(prior, p), prior->terms);
        seen[row] = true;
    }
}

/* Sums the patterns' derivatives into the class's, and returns that by the log of its share. */
static double gather_class(struct joint_prior *prior, size_t class)
{
    const struct layout *layout = prior->layout;
    const size_t *start = layout->class_start, traits = prior->traits;
    struct trait_normal by = prior->by[class];
    double room[MAX_TERMS], members = 0;
    memset(by.mean, 0, traits * sizeof *by.mean);
    memset(by.effect, 0, traits * prior->terms * sizeof *by.effect);
    for (size_t p = start ? start[class] : 0; p < (start ? start[class + 1] : layout->patterns); p++) {
        size_t at = joint_prior_index(prior, p, class);
        const double *term = prior->terms ? centred_terms(prior, p, class, room) : NULL;
        for (size_t t = 0; t < traits; t++) {
            by.mean[t] += prior->by_mean[at * traits + t];
            if (term)
                vector_add(by.effect + t * prior->terms, prior->by_mean[at * traits + t], term, prior->terms);
        }
        members += prior->by_log_share[at];
        if (prior->conditional)
            conditional_gradient_of(prior->conditional, p, class)->log_share = prior->by_log_share[at];
    }
    return members;
}

void joint_prior_pull_back(struct joint_prior *prior, double *gradient)
{
    const struct model *model = prior->layout->model;
    for (size_t g = 0, first = 0; g < model->classes; g++, first += model->slots) {
        gradient[first + SHARE_SLOT] += gather_class(prior, g) / prior->cells[first + SHARE_SLOT];
        if (prior->conditional && prior->terms)
            pull_back_centre(prior, g);
        trait_normal_pull_back(model, g, prior->cells + first, prior->class[g], prior -> by[g],
                               gradient + first);
    }
    if (prior->conditional)
        conditional_pull_back(prior->conditional, prior->layout, prior->cells, gradient);
}
