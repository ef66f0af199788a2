/* The option `priors`. */
#include "ops/fit/options.h"

#include "base/outside.h"
#include "estimate/item_summary.h"
#include "model/distribution.h"
#include "model/hierarchy.h"

enum { MANY_ITEMS = 10 };

static bool is_shared(const struct named_prior *named)
{
    return prior_is_estimated(&named->prior) || (kind_is_difference(named->kind) && named->prior.family);
}

static bool check_shared(const struct request *request, const struct model *model,
                         const struct named_prior *named, struct error *error)
{
    const struct prior *prior = &named->prior;
    if (!model->bayesian)
        return fail_usage(error, "priors: \"%s\" needs mcmc.%s", named->setting,
                          kind_is_difference(named->kind)
                              ? " To shrink differences in a point estimate, use path."
                              : " For fit, state the prior's mean and spread.");
    if (request_given(request, "item_predictors") && named->kind == KIND_DIFFICULTY)
        return fail_usage(error,
                          "priors: \"%s\" cannot hold, since item_predictors sets the difficulties. "
                          "Leave out one or the other.",
                          named->setting);
    if (!kind_is_difference(named->kind))
        return true;
    if (named->pattern)
        return fail_usage(error,
                          "priors: \"%s\" takes no pattern. Choose its items with equal_items or free_items.",
                          named->setting);
    return prior_is_estimated(prior) || prior->argument[prior->family->location] == 0 ||
           fail_usage(
               error,
               "priors: \"%s\" must be centred on 0, since the classes have no order. Write 0 as its %s.",
               named->setting, prior->family == &prior_families[FAMILY_NORMAL] ? "mean" : "location");
}

static const double *count_answers(const struct dataset *data, struct arena *arena)
{
    double *answers = ARENA_NEW(arena, double, data->items);
    for (size_t i = 0; i < data->items; i++)
        for (size_t n = 0; n < data->persons; n++)
            answers[i] += data->item[i].score[n] == SCORE_MISSING ? 0 : dataset_count(data, n);
    return answers;
}

/* A prior on differences frees what groups would otherwise share. */
static void free_what_is_shrunk(const struct request *request, struct model *model)
{
    if (!request_given(request, "equal"))
        model->equal &= ~((model->prior[KIND_DIFFERENCE].family ? (unsigned)EQUAL_DIFFICULTIES : 0) |
                          (model->prior[KIND_SLOPE_DIFFERENCE].family ? (unsigned)EQUAL_SLOPES : 0));
}

static bool has_one_scale(const struct model *model)
{
    return !model->lower_classes &&
           (model->upper_classes == 1 || (model->group && model->equal & EQUAL_DIFFICULTIES));
}

/* A prior that keeps slopes positive would flatten every item that runs against the rest. Latent classes
 * need it, to hold their mean difficulties equal. */
static void allow_opposed_items(struct model *model, const struct dataset *data)
{
    SCRATCH(scratch);
    if (has_one_scale(model) && item_summary_of(model, data, &scratch).opposed)
        model->prior[KIND_SLOPE] = (struct prior){&prior_families[FAMILY_NORMAL], {0, 2.5}, PRIOR_ON_VALUE};
}

/* Guessing trades off against slope and difficulty. Where many items share it, the small pulls of a fixed
 * prior on each of those add up, to more than its standard error. A prior whose centre and spread are
 * estimated has no such pull. */
static bool many_share_their_guessing(const struct model *model)
{
    size_t guessing[MAX_TRAITS] = {0}, most = 0;
    for (const struct model_item *item = model->item; item < model->item + model->items; item++) {
        guessing[item->trait] += item->type->guessing;
        most = MAX(most, guessing[item->trait]);
    }
    return model->guessing_by_subtest && most >= MANY_ITEMS;
}

static void pool_items(struct model *model, const struct dataset *data)
{
    model->prior[KIND_SLOPE] = (struct prior){.family = &prior_families[FAMILY_HIERARCHICAL_POSITIVE]};
    model->prior[KIND_DIFFICULTY] = (struct prior){.family = &prior_families[FAMILY_HIERARCHICAL]};
    model->answers = count_answers(data, &model->arena);
}

/* A stated prior takes the place of all that the defaults say of the same thing. */
static uint64_t class_priors_left(uint64_t stated)
{
    bool difficulties = stated & (kind_bit(KIND_DIFFICULTY) | kind_bit(KIND_DIFFERENCE)),
         slopes = stated & (kind_bit(KIND_SLOPE) | kind_bit(KIND_SLOPE_DIFFERENCE));
    return (difficulties ? 0 : kind_bit(KIND_DIFFICULTY)) | (slopes ? 0 : kind_bit(KIND_SLOPE)) |
           (stated & (kind_bit(KIND_DIFFICULTY) | kind_bit(KIND_MEAN)) ? 0 : kind_bit(KIND_MEAN));
}

bool request_priors(const struct request *request, const struct dataset *data, struct model *model,
                    struct error *error)
{
    const char *const *word = request_words(request, "priors");
    enum prior_set set = prior_set_named(*word);
    word += set != PRIORS_DEFAULT;
    bool as_first_released = model->bayesian && outside_rules() == RULES_BY_NAME;
    priors_choose(model->prior, as_first_released ? PRIORS_PAPER : set, model->bayesian);
    bool usual = model->bayesian && !as_first_released && set == PRIORS_DEFAULT;
    if (usual)
        allow_opposed_items(model, data);
    if (usual && many_share_their_guessing(model) && prior_is_positive(&model->prior[KIND_SLOPE]) &&
        !request_given(request, "item_predictors"))
        pool_items(model, data);
    model->weak_priors = !model->bayesian && set != PRIORS_NONE;
    model->named_prior = ARENA_NEW(&model->arena, struct named_prior, g_strv_length((char **)word));
    bool speaks_of_difficulties = false;
    uint64_t stated = 0;
    for (; *word; word++) {
        struct named_prior *named = &model->named_prior[model->named_priors];
        if (!prior_read(*word, named, &model->arena, error) ||
            (is_shared(named) && !check_shared(request, model, named, error)))
            return false;
        if (is_shared(named) && !model->answers)
            model->answers = count_answers(data, &model->arena);
        speaks_of_difficulties |= named->kind == KIND_DIFFICULTY;
        if (named->pattern) {
            model->named_priors++;
        } else {
            model->prior[named->kind] = named->prior;
            stated |= kind_bit(named->kind);
        }
    }
    if (usual && model->upper_classes > 1 && !model->group && !model->lower_classes)
        model->class_priors = class_priors_left(stated);
    if (model->bayesian)
        free_what_is_shrunk(request, model);
    bool signed_slopes = has_one_scale(model) && !prior_is_positive(&model->prior[KIND_SLOPE]);
    /* A nominal item's slope is small, and so its difficulties lie far apart. */
    bool nominal = false;
    for (size_t i = 0; i < model->items; i++)
        nominal |= model->item[i].type->nominal && (model->upper_classes == 1 || model->group);
    model->samples_intercepts = model->bayesian && !as_first_released && !speaks_of_difficulties &&
                                !model->lower_classes && (signed_slopes || nominal);
    return true;
}

static bool is_used(const struct model *model, const struct named_prior *named)
{
    for (const struct parameter *own = model->parameter; own < model->parameter + model->parameters; own++)
        if (!own->implied && named_prior_matches(named, own->name))
            return true;
    return false;
}

static bool refuse_unused(const struct model *model, const struct named_prior *named, struct error *error)
{
    const struct parameter *like = model->parameter, *end = like + model->parameters;
    while (like < end && (like->kind != named->kind || like->implied))
        like++;
    if (like < end)
        return fail_usage(error, "priors: \"%s\" matches no free parameter. Their names read like %s.",
                          named->setting, like->name);
    return fail_usage(
        error,
        "priors: \"%s\" matches no free parameter, since this model has none of that kind. Leave it out.",
        named->setting);
}

static bool differences_are_shrunk(const struct model *model, enum parameter_kind kind, struct error *error)
{
    if (!model->prior[kind].family)
        return true;
    for (size_t h = 0; h < model->hierarchy->hyperpriors; h++)
        if (model->hierarchy->hyperprior[h].kind == kind)
            return true;
    const char *things = kind == KIND_DIFFERENCE ? "difficulties" : "slopes";
    return fail_usage(error,
                      "priors: %s has nothing to shrink, since no %s differ between classes or groups. %s",
                      kind_symbol(kind), things,
                      model->classes == 1 ? "Give classes or group, or leave it out."
                                          : "Free some with equal or free_items, or leave it out.");
}

bool priors_are_used(const struct model *model, struct error *error)
{
    for (size_t n = 0; n < model->named_priors; n++)
        if (!is_used(model, &model->named_prior[n]))
            return refuse_unused(model, &model->named_prior[n], error);
    return differences_are_shrunk(model, KIND_DIFFERENCE, error) &&
           differences_are_shrunk(model, KIND_SLOPE_DIFFERENCE, error);
}
