#include "ops/fit/exploratory.h"

#include "base/text.h"
#include "data/statistics/correlations.h"
#include "data/subtests.h"
#include "estimate/factors/loadings.h"
#include "estimate/factors/principal_axes.h"
#include "estimate/mcmc/looks.h"
#include "estimate/mcmc/mcmc.h"
#include "ops/fit/every_table.h"
#include "ops/fit/mcmc_result.h"
#include "ops/fit/options.h"
#include "ops/fit/outcome.h"

#include <math.h>

/* The component "rotation". */
struct chosen_rotation {
    struct arena arena;
    struct rotation rotation;
    const char *name[MAX_EXPLORED_TRAITS];
};

size_t exploratory_most_traits(size_t items)
{
    size_t traits = 1;
    while (traits + 1 < items && (items - traits - 1) * (items - traits - 1) >= items + traits + 1)
        traits++;
    return traits;
}

static bool wants_target(const struct request *request)
{
    return request_choice(request, "rotation") == ROTATION_TARGET;
}

/* A target's subtests say how many traits there are, unless the user has. */
static bool count_traits(const struct request *request, const struct dataset *data, size_t *traits,
                         struct error *error)
{
    SCRATCH(scratch);
    struct subtests subtests;
    *traits = (size_t)request_number(request, "traits");
    if (!wants_target(request) || request_given(request, "traits"))
        return true;
    if (!subtests_of_request(request, data, true, &scratch, &subtests, error))
        return false;
    *traits = subtests.count;
    return (*traits > 1 && *traits <= MAX_EXPLORED_TRAITS) ||
           fail(error, "A target needs from 2 to %d subtests, one for each trait.", MAX_EXPLORED_TRAITS);
}

static bool free_slopes(const struct request *request, struct model *model, GPtrArray *notes,
                        struct error *error)
{
    bool chosen = request_given(request, "model") || request_given(request, "types");
    for (struct model_item *item = model->item; item < model->item + model->items; item++) {
        if (!chosen)
            item->type = item_type_for("graded", item->categories);
        if (!item->type->slope)
            return fail(error,
                        "An exploratory model estimates each item's slopes, and %s is a %s item, which has "
                        "none. Choose the model 2pl or graded.",
                        item->name, item->type->label);
    }
    if (!chosen)
        g_ptr_array_add(notes,
                        g_strdup("Exploratory items need slopes, so the model is graded, which for two "
                                 "categories is the 2PL."));
    return true;
}

bool request_explored_traits(const struct request *request, const struct dataset *data, struct model *model,
                             GPtrArray *notes, struct error *error)
{
    size_t traits, most = exploratory_most_traits(model->items);
    if (!count_traits(request, data, &traits, error) || !free_slopes(request, model, notes, error))
        return false;
    if (traits > most)
        return fail(error, "%zu items can determine at most %zu exploratory trait%s. Ask for fewer.",
                    model->items, most, text_plural(most));
    if (traits == 1) {
        model->structure = STRUCTURE_SINGLE;
        return true;
    }
    if (model->items > MAX_CORRELATED)
        return fail(error, "An exploratory model takes at most %d items. Choose some with --items.",
                    MAX_CORRELATED);
    if (request_given(request, "fix") || request_given(request, "anchor"))
        return fail_usage(error, "Exploratory traits are turned after the fit, so nothing can be fixed or "
                                 "anchored on them. Set structure to correlated.");
    model_drop_traits(model);
    for (size_t t = 0; t < traits; t++) {
        model_add_trait(model, arena_printf(&model->arena, "F%zu", t + 1), -1);
        for (size_t i = 0; i < model->items; i++)
            model_load_item(model, &model->item[i], t);
    }
    return true;
}

/* One rotation must serve every class, and leave equal what is held equal. */
static bool check_equalities(const struct model *model, const bool *eligible, struct error *error)
{
    size_t count = 0;
    for (size_t i = 0; i < model->items; i++)
        count += eligible[i];
    if (model->classes > 1 && (!(model->equal & EQUAL_SLOPES) || count < model->traits))
        return fail(error,
                    "Exploratory traits are the same in every class or group only through equal slopes. "
                    "Put slopes in equal, and keep an item for each trait out of free_items.");
    if (model->classes > 1 && !(model->equal & EQUAL_VARIANCES) != !(model->equal & EQUAL_CORRELATIONS))
        return fail(error,
                    "Rotation mixes exploratory traits' variances with their correlations. Put both in "
                    "equal, or neither.");
    return true;
}

bool exploratory_identify(const struct dataset *data, struct model *model, struct error *error)
{
    if (model->structure != STRUCTURE_EXPLORATORY)
        return true;
    size_t traits = model->traits, pivot[MAX_EXPLORED_TRAITS];
    g_autofree bool *eligible = g_new(bool, model->items);
    for (size_t i = 0; i < model->items; i++)
        eligible[i] = !model->item[i].free;
    if (!check_equalities(model, eligible, error))
        return false;
    gsl_matrix *slopes = principal_axes(data, traits, eligible, pivot, &model->arena);
    loadings_to_slopes(slopes);
    model->first_slopes = slopes->data;
    for (size_t g = 0; g < model->classes; g++)
        for (size_t t = 0; t < traits; t++)
            for (size_t u = t + 1; u < traits; u++) {
                model->constant[model_cell(model, g, slope_slot(&model->item[pivot[t]], u))] = 0;
                if (g == 0 || (model->equal & EQUAL_CORRELATIONS))
                    model->constant[model_cell(model, g, pair_slot(model, t, u))] = 0;
            }
    return true;
}

static bool choose_target(const struct request *request, const struct dataset *data, size_t traits,
                          struct chosen_rotation *chosen, struct error *error)
{
    struct subtests subtests;
    if (!subtests_of_request(request, data, true, &chosen->arena, &subtests, error))
        return false;
    if (subtests.count != traits)
        return fail(error,
                    "A target needs a subtest for each of the %zu traits, and there are %zu. Change "
                    "subtests or traits.",
                    traits, subtests.count);
    bool *expected = ARENA_NEW(&chosen->arena, bool, (data->items * traits));
    for (size_t t = 0; t < traits; t++) {
        const bool *member = subtests_members(&subtests, t, data->items, &chosen->arena);
        size_t zeros = 0;
        for (size_t i = 0; i < data->items; i++)
            zeros += !(expected[i * traits + t] = member[i] || subtests.of[i] < 0);
        if (zeros + 1 < traits)
            return fail(error,
                        "The target leaves trait %s free to turn. At least %zu of the other subtests' "
                        "items must be outside it.",
                        subtests.name[t], traits - 1);
        chosen->name[t] = arena_printf(&chosen->arena, "%s", subtests.name[t]);
    }
    chosen->rotation.expected = expected;
    return true;
}

static void release_chosen(void *chosen)
{
    arena_clear(&((struct chosen_rotation *)chosen)->arena);
    g_free(chosen);
}

bool plan_rotation(const struct request *request, struct result *plan, struct error *error)
{
    const struct model *model = result_component(plan, "model");
    if (model->structure != STRUCTURE_EXPLORATORY)
        return true;
    struct chosen_rotation *chosen = g_new0(struct chosen_rotation, 1);
    result_attach(plan, "rotation", chosen, release_chosen, NULL);
    chosen->rotation.method = request_choice(request, "rotation");
    bool bifactor = chosen->rotation.method == ROTATION_BIFACTOR;
    for (size_t t = 0; t < model->traits; t++)
        chosen->name[t] =
            bifactor && t == 0 ? "general" : arena_printf(&chosen->arena, "F%zu", t + !bifactor);
    if (bifactor && model->traits < FEWEST_BIFACTOR_TRAITS)
        return fail(error,
                    "A bifactor rotation needs a general trait and at least two more. Ask for 3 traits, "
                    "or another rotation.");
    if (wants_target(request))
        return choose_target(request, result_component(plan, "dataset"), model->traits, chosen, error);
    return !request_given(request, "subtests") ||
           fail_usage(error,
                      "An exploratory model uses subtests only as a target. Set rotation to target, or "
                      "leave them out.");
}

static void release_rotated(void *rotated)
{
    rotated_free(rotated);
}

struct rotated *plan_rotate(const struct result *plan, const struct search *search)
{
    const struct chosen_rotation *chosen = result_component(plan, "rotation");
    return search->model->structure == STRUCTURE_EXPLORATORY
               ? rotated_new(search, chosen->rotation, chosen->name)
               : NULL;
}

void result_add_rotation(struct result *result, struct result *plan, struct rotated *rotated)
{
    if (!rotated)
        return;
    result_attach(result, "rotated", rotated, release_rotated, NULL);
    result_attach(result, "unrotated plan", plan, NULL, NULL);
    table_put_text(result->summary, "rotation", rotation_names[rotated->rotation.method]);
    if (!rotated->converged)
        result_note(result,
                    "The rotation did not settle, so another would fit its criterion about as well. Try "
                    "fewer traits, or another rotation.");
}

static const struct option options[] = {
    ROTATION_OPTION(.advanced = false),
    {"subtests", OPTION_LIST, .help = "The target: which items are expected on which trait, as for fit.",
     .needs = "rotation=target"},
    {0},
};

static struct result *rotate(const struct request *request, struct error *error)
{
    struct result *source = request->input.result;
    struct result *before = source ? (struct result *)result_component(source, "unrotated plan") : NULL;
    if (!before) {
        fail_usage(error,
                   "rotate takes an exploratory fit of two or more traits. In the shell, give fit --save "
                   "work.ogive, and then rotate work.ogive:m1.");
        return NULL;
    }
    const struct mcmc *run = result_component(source, "run");
    if (run && !result_component(source, "unrotated chains")) {
        fail_usage(error, "Derived parameters cannot be turned. Rotate the run that they came from, and "
                          "derive them again.");
        return NULL;
    }
    struct result *plan = result_new("model", "%s", before->title), *result = NULL;
    result_inherit(plan, before);
    plan->caution = g_strdup(before->caution);
    if (plan_rotation(request, plan, error))
        result = run ? chains_outcome(plan, run, chains_copy(result_component(source, "unrotated chains")))
                     : search_outcome(plan, (struct search *)result_component(plan, "search"), error);
    if (result && run) {
        result_keep(result, "rotated from", source);
        result_attach(result, "run", (void *)run, NULL, NULL);
        result_attach(result, "plan", plan, NULL, NULL);
    }
    result_release(plan);
    return result;
}

const struct operation rotate_operation = {
    "rotate",
    "turn the traits of an exploratory fit by another rotation",
    "FIT",
    "ogive.fit(\"icar16\", { structure = \"exploratory\" }):rotate{ rotation = \"varimax\" }",
    {options},
    .run = rotate,
    .tables = {chains_tables, EVERY_TABLE_OF_A_FIT},
    .made_again = true,
};
