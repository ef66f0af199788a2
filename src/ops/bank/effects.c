#include "ops/bank/effects.h"

#include "base/vector.h"
#include "model/regression.h"

#include <math.h>

enum { MAX_EFFECTS = 500, NORMAL_ROWS = 10000 };

const struct option effect_options[] = {
    {"effects", OPTION_LIST, .advanced = true, .needs = "!theta",
     .help =
         "Draws standard normal covariates x1, x2 and so on, with these effects on the general trait. Go on "
         "for further correlated traits."},
    {"class_effects", OPTION_LIST, .advanced = true,
     .help = "Likewise, on the log odds of class 2 against class 1. Go on for further classes."},
    {0},
};

static struct drawn_terms fitted_terms(const struct predictors *fitted, const double *effect)
{
    return (struct drawn_terms){fitted->terms, fitted->name, fitted->mean, fitted->value, effect};
}

static struct drawn_covariates take_from_fit(const struct bank *bank, bool of_traits, struct arena *arena)
{
    const struct model *model = bank->model;
    const struct regression *regression = model->regression;
    struct drawn_covariates covariates = {regression->rows, regression->weight,
                                          .group = model->group ? regression->group : NULL};
    size_t terms = model_is_mixture(model) ? regression->class.terms : 0;
    double *effect = ARENA_NEW(arena, double, bank->classes *terms);
    for (size_t at = 0; at < bank->classes * terms; at++)
        effect[at] = bank->cells[model_cell(model, at / terms, class_effect_slot(model, at % terms))];
    if (terms)
        covariates.class = fitted_terms(&regression->class, effect);
    if (of_traits)
        covariates.trait = fitted_terms(&regression->trait, bank->cells + effect_slot(model, 0));
    return covariates;
}

/* A term's values are the same whatever the count, so the traits and class share them. Their streams lie
 * beyond those of people and clusters. */
static struct drawn_terms draw_normal(size_t count, const double *effect, uint64_t seed, struct arena *arena)
{
    const char **name = ARENA_NEW(arena, const char *, count);
    double *value = ARENA_NEW(arena, double, (NORMAL_ROWS * count));
    for (size_t t = 0; t < count; t++) {
        struct random random = random_stream(seed, (UINT64_C(1) << 41) + t);
        name[t] = arena_printf(arena, "x%zu", t + 1);
        /* In opposite pairs, so that the mean is 0. */
        for (size_t r = 0; r < NORMAL_ROWS; r++)
            value[r * count + t] =
                r % 2 ? -value[(r - 1) * count + t] : round(1000 * random_normal(&random)) / 1000;
    }
    return (struct drawn_terms){count, name, ARENA_NEW(arena, double, count), value, effect};
}

/* An option's effects on so many outcomes, after `zeros` more that have none. */
struct effect_list {
    const char *option, *outcomes_name;
    size_t outcomes, zeros;
};

static bool read_effects(const struct request *request, struct effect_list list, struct drawn_terms *terms,
                         struct arena *arena, struct error *error)
{
    double *effect = ARENA_NEW(arena, double, (size_t)2 * MAX_EFFECTS) + MAX_EFFECTS;
    size_t count;
    if (!request_given(request, list.option))
        return true;
    if (!request_numbers(request, list.option, MAX_EFFECTS, effect, &count, error))
        return false;
    if (count == 0 || count % list.outcomes)
        return fail_usage(error, "%s takes the same number of effects for each of the %zu %s.", list.option,
                          list.outcomes, list.outcomes_name);
    count /= list.outcomes;
    *terms = draw_normal(count, effect - list.zeros * count, request_seed(request), arena);
    return true;
}

static bool draw_covariates(const struct request *request, const struct bank *bank,
                            struct drawn_covariates *covariates, struct arena *arena, struct error *error)
{
    if (request_given(request, "class_effects") && !(bank->model && model_is_mixture(bank->model)))
        return fail_usage(error, "class_effects needs latent classes. Add --classes 2.");
    double *weight = ARENA_NEW(arena, double, NORMAL_ROWS);
    for (size_t r = 0; r < NORMAL_ROWS; r++)
        weight[r] = 1.0 / NORMAL_ROWS;
    *covariates = (struct drawn_covariates){NORMAL_ROWS, .weight = weight};
    return read_effects(
               request,
               (struct effect_list){"class_effects", "classes after the first", bank->classes - 1, 1},
               &covariates->class, arena, error) &&
           read_effects(request, (struct effect_list){"effects", "general traits", bank_roots(bank), 0},
                        &covariates->trait, arena, error);
}

/* Unless the terms are a fit's, they are uncorrelated and have variance 1. */
static bool find_residual(const struct bank *bank, size_t class, const struct drawn_terms *terms, bool fitted,
                          struct population *residual, struct arena *arena)
{
    const struct population *whole = &bank[class].population;
    size_t roots = bank_roots(bank), count = terms->count;
    double *covariance = ARENA_NEW(arena, double, (roots * roots));
    bool left = true;
    for (size_t t = 0; t < roots; t++) {
        double with_terms[MAX_TERMS] = {0};
        if (fitted)
            regression_explained(bank->model, class, terms->effect + t * count, 0.5, with_terms);
        else
            vector_add(with_terms, 1, terms->effect + t * count, count);
        for (size_t u = 0; u < roots; u++)
            covariance[t * roots + u] = whole->covariance[t * whole->traits + u] -
                                        vector_dot(with_terms, terms->effect + u * count, count);
        left &= covariance[t * (roots + 1)] > 0;
    }
    return population_from_covariance(residual, arena, roots, whole->mean, covariance) && left;
}

bool request_effects(const struct request *request, const struct bank *bank, struct simulation_plan *plan,
                     struct arena *arena, struct error *error)
{
    struct drawn_covariates *covariates = &plan->covariates;
    bool given = request_given(request, "effects") || request_given(request, "class_effects");
    if (given && !draw_covariates(request, bank, covariates, arena, error))
        return false;
    if (!given && bank->model && bank->model->regression)
        *covariates = take_from_fit(bank, !plan->abilities, arena);
    struct population *residual = ARENA_NEW(arena, struct population, bank->classes);
    covariates->residual = residual;
    for (size_t g = 0; covariates->trait.count && g < bank->classes; g++)
        if (!find_residual(bank, g, &covariates->trait, !given, &residual[g], arena) && given)
            return fail_usage(error,
                              "effects explain more than the traits' variances and correlations allow, "
                              "which are those of everyone. Make them smaller, or raise variances.");
    return true;
}
