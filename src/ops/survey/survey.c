#include "ops/survey/survey.h"

#include "base/text.h"
#include "data/crossing.h"
#include "data/statistics/classical.h"
#include "ops/bank/scale.h"
#include "ops/fit/anchor.h"
#include "ops/read.h"
#include "ops/score/conditioning.h"
#include "ops/subjob.h"

static const struct option options[] = {
    {"by", OPTION_LIST, .help = "Up to three columns, whose combinations are the groups to report."},
    {"percentiles", OPTION_LIST, "5,25,50,75,95", .help = "The percentiles to report."},
    {"plausible", OPTION_INTEGER, "10", "Plausible values to draw for each person.", .least = 2, .most = 100,
     .needs = "!plausible_values"},
    {"plausible_values", OPTION_LIST, .advanced = true,
     .help = "Columns that hold plausible values of one trait already, such as PV*MATH. Nothing is fitted."},
    {0},
};

struct surveying {
    const struct request *request;
    struct result *data, *fitted;
    struct subjob subjob;
    const char **by;
    GPtrArray *notes;
    struct survey *survey; /* until the result takes it */
};

static void survey_free(void *survey)
{
    arena_clear(&((struct survey *)survey)->arena);
    g_free(survey);
}

static void release(void *state)
{
    struct surveying *surveying = state;
    subjob_clear(&surveying->subjob);
    result_release(surveying->data);
    result_release(surveying->fitted);
    g_clear_pointer(&surveying->survey, survey_free);
    g_ptr_array_unref(surveying->notes);
    g_free(surveying->by);
    g_free(surveying);
}

static bool choose_groups(struct surveying *surveying, struct error *error)
{
    struct survey *survey = surveying->survey;
    const struct dataset *data = survey->plan.data;
    if (!(surveying->by = survey_columns(surveying->request, data, error)) || !*surveying->by)
        return surveying->by;
    g_autofree char *joined = g_strjoinv(",", (char **)surveying->by);
    if (!(survey->by = dataset_crossed(data, joined, &survey->arena)))
        return fail_usage(error, "by cannot cross columns that have a comma in their names. Rename them.");
    survey->plan.groups = survey->by->levels;
    survey->plan.group = survey->by->level;
    return (survey->plan.groups > 0 && survey->plan.groups <= MAX_SURVEY_GROUPS) ||
           fail(error,
                "by: %s makes %zu groups, and there must be from 1 to %d. Join some values with --recode.",
                joined, survey->plan.groups, MAX_SURVEY_GROUPS);
}

static bool choose_percentiles(const struct request *request, struct survey_plan *plan, struct error *error)
{
    if (!request_numbers(request, "percentiles", MAX_PERCENTILES, plan->share_below, &plan->percentiles,
                         error))
        return false;
    for (size_t p = 0; p < plan->percentiles; p++) {
        plan->share_below[p] /= 100;
        if (!(plan->share_below[p] > (p ? plan->share_below[p - 1] : 0) && plan->share_below[p] < 1))
            return fail_usage(error, "percentiles must rise, and lie between 0 and 100, as in 10,50,90.");
    }
    return true;
}

/* With `scale_mean_sd` the values are standardized first, so the line is as for a standard normal trait. */
static bool choose_scale(struct survey *survey, const struct request *request, struct error *error)
{
    if (request_given(request, "scale_round") || request_given(request, "scale_range"))
        return fail_usage(error,
                          "Plausible values are neither rounded nor clamped. Leave out scale_round and "
                          "scale_range.");
    struct bank standard = {.population = population_of_one(&survey->arena, 0, 1)};
    bool own = survey->bank && !request_given(request, "scale_mean_sd");
    if (!request_scale(request, own ? survey->bank : &standard, &survey->scale, &survey->arena, error))
        return false;
    survey->plan.cuts = survey->scale.cuts;
    for (size_t c = 0; c < survey->scale.cuts; c++)
        survey->plan.cut[c] = survey->scale.cut[c];
    return true;
}

static bool open_data(struct surveying *surveying, struct error *error)
{
    const struct request *request = surveying->request;
    struct result *input = request->input.result;
    bool from_file = request_given(request, "plausible_values");
    surveying->fitted = !from_file && input && result_component(input, "fit") ? result_hold(input) : NULL;
    const struct option *idle = request_first_given(request, survey_model_options);
    if (idle && (from_file || surveying->fitted))
        return fail_usage(error, "%s has no effect, since %s. Leave it out.", idle->name,
                          from_file ? "the file has the plausible values" : "the model is fitted already");
    if (surveying->fitted && (idle = request_first_given(request, reading_options)))
        return fail_usage(error, "%s would change the people or the answers of a fit. Give it to the fit.",
                          idle->name);
    if (!(surveying->data = from_file ? request_read(request, error) : request_anchored_data(request, error)))
        return false;
    surveying->survey->plan.data = result_component(surveying->data, "dataset");
    return true;
}

static bool prepare(struct surveying *surveying, struct error *error)
{
    const struct request *request = surveying->request;
    struct survey *survey = surveying->survey;
    if (!open_data(surveying, error) || !choose_groups(surveying, error) ||
        !choose_percentiles(request, &survey->plan, error) || !choose_scale(survey, request, error))
        return false;
    if (request_given(request, "plausible_values"))
        return survey_read_values(survey, request, surveying->data, error);
    return surveying->fitted ||
           subjob_start(&surveying->subjob,
                        survey_fit_request(request, surveying->data, surveying->by, surveying->notes, error),
                        error);
}

static void *start(const struct request *request, struct error *error)
{
    struct surveying *surveying = g_new0(struct surveying, 1);
    *surveying = (struct surveying){request, .notes = g_ptr_array_new_with_free_func(g_free),
                                    .survey = g_new0(struct survey, 1)};
    if (prepare(surveying, error))
        return surveying;
    release(surveying);
    return NULL;
}

static enum step step(void *state, struct progress *progress, struct error *error)
{
    return subjob_step(&((struct surveying *)state)->subjob, progress, error);
}

static void serialize_work(struct serializer io, void *state)
{
    const struct subjob *subjob = &((struct surveying *)state)->subjob;
    if (subjob->state)
        subjob->request->operation->task->serialize(io, subjob->state);
}

/* Over everyone's values of one trait, under the weights. */
static struct moments moments_of_trait(const struct survey_plan *plan, size_t trait)
{
    const struct dataset *data = plan->data;
    struct moments sums = {0};
    for (size_t v = 0; v < data->persons * plan->draws; v++) {
        double value = plan->value[v * plan->traits + trait], weight = dataset_count(data, v / plan->draws);
        weight *= data->weight ? data->weight[v / plan->draws] : 1;
        if (!isnan(value) && weight > 0)
            moments_add(&sums, weight, value, 0);
    }
    return sums;
}

static void put_on_scale(struct survey *survey, bool standardize, struct result *result)
{
    const struct survey_plan *plan = &survey->plan;
    for (size_t t = 0; survey->scale.set && t < plan->traits; t++) {
        double slope = survey->scale.slope, intercept = survey->scale.intercept;
        if (standardize) {
            struct moments sums = moments_of_trait(plan, t);
            slope /= sqrt(moments_variance(&sums) + 1e-300);
            intercept -= slope * sums.x / sums.n;
        }
        for (size_t v = t; v < plan->data->persons * plan->draws * plan->traits; v += plan->traits)
            plan->value[v] = intercept + slope * plan->value[v];
        result_note(result, "Reported values are %.6g + %.6g %s.", intercept, slope,
                    survey_trait_name(survey, t)
                        ?: survey->bank ? "theta"
                                        : "times the file's");
    }
}

static void note_people(const struct survey *survey, struct result *result)
{
    const struct dataset *data = survey->plan.data;
    double everyone = survey->figures.people[survey->plan.groups], grouped = 0, sampled = 0;
    for (size_t g = 0; g < survey->plan.groups; g++)
        grouped += survey->figures.people[g];
    for (size_t n = 0; n < data->persons; n++)
        sampled += dataset_members(data, n);
    if (sampled > everyone)
        result_note(result, "%.0f of the people have no %s, and are left out.", sampled - everyone,
                    survey->bank ? "answers" : "plausible values");
    if (survey->by && grouped < everyone)
        result_note(result, "%.0f of the people are in no group, for a blank %s. They count only in (all).",
                    everyone - grouped, survey->by->name);
    if (survey->plan.draws == 1)
        result_note(result, "With one column of values, the errors leave out those of measurement.");
    if (data->sampling)
        result_note(result, "Errors allow for %s.", data->sampling->description);
    else
        result_note(result,
                    "Errors take the people to be drawn one by one. If they were drawn by school, give "
                    "--cluster or --replicate-weights.");
    table_put_integer(result->summary, "persons", everyone);
}

static bool draw_values(struct surveying *surveying, struct result *result, struct error *error)
{
    struct survey *survey = surveying->survey;
    const struct fit *fit = result_component(surveying->fitted, "fit");
    if (fit->data->persons != survey->plan.data->persons)
        return fail(error, "A survey needs a row for each person, and %s has several.", fit->data->name);
    if (!survey_draw_values(survey, surveying->request, surveying->fitted, error) ||
        !choose_scale(survey, surveying->request, error))
        return false;
    if (surveying->fitted->caution)
        result_caution(result, "%s", surveying->fitted->caution);
    bool conditioned = result_note_conditioning(
        result, fit->model, surveying->subjob.request ? (const char *[]){NULL} : surveying->by,
        "Add to the fit's predictors, or give survey the data in place of a fit.");
    if (!surveying->subjob.request)
        result_note_unused_clusters(result, survey->plan.data, fit->model);
    table_put_flag(result->summary, "conditioned", conditioned);
    table_put_integer(result->summary, "seed", (double)request_seed(surveying->request));
    return true;
}

static struct result *finish(void *state, struct error *error)
{
    struct surveying *surveying = state;
    struct survey *survey = surveying->survey;
    if (surveying->subjob.request && !(surveying->fitted = subjob_finish(&surveying->subjob, error)))
        return NULL;
    struct result *result = result_new("survey", "%s, as a survey%s%s", survey->plan.data->name,
                                       survey->by ? " by " : "", survey->by ? survey->by->name : "");
    /* Where the file has the values, its items are not used, and it need have none. */
    if (surveying->fitted)
        result_inherit(result, surveying->fitted);
    else
        result_inherit_without_problems(result, surveying->data);
    result_keep(result, "surveyed data", surveying->data);
    if (surveying->fitted && !draw_values(surveying, result, error)) {
        result_release(result);
        return NULL;
    }
    put_on_scale(survey, request_given(surveying->request, "scale_mean_sd"), result);
    survey->figures = survey_figures_find(&survey->plan, &survey->arena);
    note_people(survey, result);
    result_add_notes(result, surveying->notes);
    table_put_integer(result->summary, "plausible", (double)survey->plan.draws);
    result_attach(result, "survey", g_steal_pointer(&surveying->survey), survey_free, survey_tables);
    result_add_pictures(result, survey, survey_pictures);
    return result;
}

const struct operation survey_operation = {
    "survey",
    "report groups from plausible values, with design-based errors",
    "DATA",
    "ogive.survey(\"pisa2009_math\", { by = \"migra\", cluster = \"idschool\", scale_mean_sd = { 500, 100 } "
    "})",
    {options, survey_model_options, scale_options, cut_options, sampling_options, reading_options},
    .task = &(const struct task){start, step, finish, .free = release, serialize_work},
    .tables = {survey_tables},
    .made_again = true,
};
