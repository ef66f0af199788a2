/* The `plot` operation: finds or makes the result that is to be drawn. */
#include "base/text.h"
#include "ops/describe.h"
#include "ops/fit/checks/diagnostics.h"
#include "ops/fit/loadings.h"
#include "ops/fit/multilevel.h"
#include "ops/fit/options.h"
#include "ops/fit/outcome.h"
#include "ops/fit/traces.h"
#include "ops/link/link.h"
#include "ops/plot/drawing.h"
#include "ops/plot/series.h"
#include "ops/read.h"
#include "ops/subjob.h"
#include "store/workspace.h"

/* The operations that make the pictures of a file of responses. The first is the one unless another is named.
 */
static const struct picture_source {
    const struct picture_maker *pictures;
    const struct operation *operation;
} picture_sources[] = {
    {item_pictures, &fit_operation},     {test_pictures, &fit_operation},
    {loading_pictures, &fit_operation},  {facet_pictures, &fit_operation},
    {group_pictures, &fit_operation},    {multilevel_pictures, &fit_operation},
    {anchored_pictures, &fit_operation}, {description_pictures, &describe_operation},
    {chains_pictures, &mcmc_operation},  {prior_pictures, &mcmc_operation},
};

struct plotting {
    const struct request *request;
    struct result *source; /* what is drawn, or until the sub-job ends, its input */
    struct subjob subjob;
};

static const struct operation *operation_that_draws(const char *picture, struct error *error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const struct picture_source *source = picture_sources;
         source < picture_sources + G_N_ELEMENTS(picture_sources); source++)
        for (const struct picture_maker *maker = source->pictures; maker->name; maker++) {
            if (!picture || g_str_equal(maker->name, picture))
                return source->operation;
            g_ptr_array_add(names, (void *)maker->name);
        }
    g_autofree char *list = text_list(names);
    fail_usage(error, "Responses have no picture \"%s\". They have: %s.", picture, list);
    return NULL;
}

/* A workspace's latest result that has pictures, or else its latest data, or else its latest figure. */
static struct result *saved_result(const char *path, struct error *error)
{
    g_autoptr(GArray) results = workspace_results(path, error);
    struct result *pictured = NULL, *data = NULL, *figure = NULL;
    for (size_t r = 0; results && r < results->len; r++) {
        struct result *result = g_array_index(results, struct source, r).result;
        if (result_component(result, "figure"))
            figure = result;
        else if (result_picture_at(result, NULL, 0))
            pictured = result;
        data = g_str_equal(result->kind, "data") ? result : data;
    }
    if (results && !pictured && !data && !figure)
        fail(error, "%s holds nothing that has a picture.", path);
    return result_hold(pictured ? pictured : data ? data : figure);
}

/* A model option that is passed over would leave the user looking at the picture of another model. */
static bool check_options(const struct request *request, const struct operation *operation,
                          struct error *error)
{
    const struct option *idle =
        operation == &mcmc_operation ? NULL : request_first_given(request, mcmc_options);
    if (idle)
        return fail_usage(
            error, "%s is for the pictures of chains that plot runs itself, such as trace. Leave it out.",
            idle->name);
    for (idle = model_options; (idle = request_first_given(request, idle)); idle++)
        if (!operation || !operation_option(operation, idle->name, &(struct error){0}))
            return fail_usage(error,
                              "%s has no effect, since no model is fitted for this figure. Leave it out.",
                              idle->name);
    return true;
}

static bool find_source(struct plotting *plotting, struct error *error)
{
    const struct request *request = plotting->request;
    struct source input = request->input;
    if (!input.result && workspace_is_file(input.name))
        input = (struct source){NULL, saved_result(input.name, error)};
    else
        result_hold(input.result);
    struct result *given = plotting->source = input.result;
    if (given ? !g_str_equal(given->kind, "data") : !input.name)
        return given && check_options(request, NULL, error);
    if (!given && drawing_is_of_columns(request) && !request_given(request, "table"))
        return check_options(request, NULL, error) && (plotting->source = series_read_file(request, error));
    const struct operation *operation = operation_that_draws(request_text(request, "picture"), error);
    const struct option *const groups[] = {model_options, mcmc_options, sampling_options, reading_options,
                                           NULL};
    return operation && check_options(request, operation, error) &&
           subjob_start(&plotting->subjob, subjob_request(operation, input, request, groups), error);
}

static void release(void *state)
{
    struct plotting *plotting = state;
    subjob_clear(&plotting->subjob);
    result_release(plotting->source);
    g_free(plotting);
}

static void *start(const struct request *request, struct error *error)
{
    struct plotting *plotting = g_memdup2(&(struct plotting){.request = request}, sizeof *plotting);
    if (find_source(plotting, error))
        return plotting;
    release(plotting);
    return NULL;
}

static enum step step(void *state, struct progress *progress, struct error *error)
{
    return subjob_step(&((struct plotting *)state)->subjob, progress, error);
}

static struct result *finish(void *state, struct error *error)
{
    struct plotting *plotting = state;
    bool made = plotting->subjob.request;
    if (made)
        result_release(plotting->source);
    if (made && !(plotting->source = subjob_finish(&plotting->subjob, error)))
        return NULL;
    struct result *result = drawing_result(plotting->source, plotting->request, error);
    if (!result || !made)
        return result;
    result_add_notes(result, plotting->source->notes);
    if (table_find(plotting->source->summary, "seed"))
        result_note(result, "The seed was %.0f.", table_number(plotting->source->summary, "seed", 0));
    return result;
}

static const struct task task = {start, step, finish, .free = release};

const struct operation plot_operation = {
    "plot",
    "draw a result's picture or a table's columns, in glyphs or as SVG, PDF or PNG",
    "SOURCE",
    "ogive.plot(ogive.fit(\"lsat7\"), { picture = \"curve\", row = \"*\", output = \"curves.pdf\" })",
    {drawing_options, series_options, model_options, mcmc_options, sampling_options, reading_options},
    .task = &task,
};
