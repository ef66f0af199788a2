/* The `report` operation: gathers the results that a page is made of, describing and fitting data first. */
#include "data/dataset.h"
#include "ops/bank/source.h"
#include "ops/fit/options.h"
#include "ops/fit/outcome.h"
#include "ops/job.h"
#include "ops/plot/drawing.h"
#include "ops/read.h"
#include "ops/subjob.h"
#include "store/report/contents.h"
#include "store/report/sitting.h"
#include "store/workspace.h"

#include <string.h>

struct reporting {
    const struct request *request;
    GArray *chapters;               /* struct source */
    struct subjob fit;              /* of data that came without a model */
    struct result *data, *old_bank; /* with `to` */
    struct error unfit;             /* why that failed */
};

static const struct option options[] = {
    {"title", OPTION_TEXT, .help = "Heads the page; the name of the data unless given."},
    {"method", OPTION_CHOICE, "fit", .choices = (const char *const[]){"fit", "mcmc", NULL},
     .help = "How data are fitted. With fit and no model options, Rasch and 2PL are compared and the better "
             "is reported."},
    {"bank", OPTION_SOURCE, .needs = "!to",
     .help = "For an exam board: scores the responses by this bank, with its scale and cuts."},
    {"to", OPTION_SOURCE,
     .help = "For an exam board: calibrates the responses, links them to this bank, and scores them."},
    {0},
};

static struct result *result_at(const GArray *chapters, size_t index)
{
    return g_array_index(chapters, struct source, index).result;
}

static void add_once(GArray *chapters, const char *name, struct result *result)
{
    for (size_t c = 0; c < chapters->len; c++)
        if (result_at(chapters, c) == result)
            return;
    /* The shell calls a result folder/work.ogive:m2. */
    name = name && strchr(name, ':') ? strrchr(name, ':') + 1 : name;
    sources_add(chapters, name, result);
}

static bool is_described(const GArray *chapters, const void *dataset)
{
    for (size_t c = 0; c < chapters->len; c++)
        if (g_str_equal(result_at(chapters, c)->kind, "description") &&
            result_component(result_at(chapters, c), "dataset") == dataset)
            return true;
    return false;
}

/* Unless the data behind the result have a chapter already. */
static void add_description(GArray *chapters, const char *name, struct result *result)
{
    if (!result_component(result, "dataset") || is_described(chapters, result_component(result, "dataset")))
        return;
    struct request *request = request_new(&describe_operation);
    request_set_input(request, NULL, result);
    struct result *description = request_run(request, &(struct error){0});
    if (description)
        add_once(chapters, name, description);
    result_release(description);
    request_free(request);
}

static bool is_data(const struct result *result)
{
    return g_str_equal(result->kind, "data");
}

/* A model follows its data, and a comparison is followed by the fit that it chose. */
static void add_result(GArray *chapters, const char *name, struct result *result)
{
    const struct comparison *comparison = result_comparison(result);
    if (is_data(result) || comparison ||
        (result_component(result, "diagnostics") && !result_component(result, "scoring")))
        add_description(chapters, is_data(result) ? name : NULL, result);
    if (!is_data(result) && !g_str_equal(result->kind, "report"))
        add_once(chapters, name, result);
    if (comparison)
        add_once(chapters, NULL, comparison->best->result);
}

/* A workspace keeps only the table of a report, and format 1 only that of a figure, which would make an empty
 * chapter. */
static bool was_only_a_view(const struct result *result)
{
    const char *table = result_table_count(result) == 1 ? result_table_at(result, 0)->name : "";
    return (g_str_equal(table, "points") && !result_component(result, "figure")) ||
           g_str_equal(table, "chapters");
}

/* Each edit of the data is a result too, and only those that a model used, or the last, are of interest. */
static bool add_workspace(GArray *chapters, const char *path, struct error *error)
{
    g_autoptr(GArray) results = workspace_results(path, error);
    struct source data = {0};
    for (size_t r = 0; results && r < results->len; r++) {
        struct source source = g_array_index(results, struct source, r);
        if (is_data(source.result))
            data = source;
        else if (!was_only_a_view(source.result))
            add_result(chapters, source.name, source.result);
    }
    if (data.result)
        add_result(chapters, data.name, data.result);
    return results && (chapters->len || fail(error, "%s holds no data or results to report on.", path));
}

static bool begin_fit(struct reporting *reporting, struct error *error)
{
    const struct request *request = reporting->request;
    const struct operation *method = operation_find(request_text(request, "method"));
    if (method == &fit_operation && request_first_given(request, mcmc_options))
        return fail_usage(error, "Options of the sampler need method mcmc.");
    if (request_given(request, "to") &&
        !(reporting->old_bank = source_bank(request_source(request, "to"), error)))
        return false;
    struct result *data = reporting->old_bank ? sitting_read(request, reporting->old_bank, error)
                                              : request_read(request, error);
    if (!data)
        return false;
    if (!reporting->old_bank)
        add_description(reporting->chapters, NULL, data);
    const struct option *const groups[] = {model_options, mcmc_options, NULL};
    struct request *fit = subjob_request(method, (struct source){NULL, data}, request, groups);
    reporting->data = data;
    if (reporting->old_bank && !request_given(request, "model"))
        request_set(fit, "model", sitting_model(reporting->old_bank), error);
    else if (method == &fit_operation && !request_first_given(request, model_options))
        request_set(fit, "model", "rasch,2pl", error);
    /* Data that cannot be fitted as they are still get their checks, which say why. */
    if (subjob_start(&reporting->fit, fit, &reporting->unfit))
        return true;
    subjob_clear(&reporting->fit);
    *error = reporting->unfit;
    return !error->usage && !reporting->old_bank && !request_first_given(request, model_options);
}

static bool add_scores(struct reporting *reporting, struct error *error)
{
    if (request_first_given(reporting->request, model_options) ||
        request_first_given(reporting->request, mcmc_options) ||
        request_changes(reporting->request, "method"))
        return fail_usage(
            error,
            "With bank nothing is fitted, so leave out the model options. To calibrate and link, use to.");
    struct result *description, *scores = sitting_score(reporting->request, &description, error);
    if (scores)
        add_once(reporting->chapters, NULL, scores);
    if (description)
        add_once(reporting->chapters, NULL, description);
    result_release(description);
    result_release(scores);
    return scores;
}

static bool gather(struct reporting *reporting, struct error *error)
{
    const struct request *request = reporting->request;
    for (size_t i = 0; i < request_input_count(request); i++) {
        struct source input = request_input_at(request, i);
        bool saved = !input.result && workspace_is_file(input.name),
             bank = !input.result && !saved && file_is_bank(input.name);
        bool responses = input.result ? is_data(input.result) || g_str_equal(input.result->kind, "table")
                                      : !saved && !bank;
        if (responses && request_input_count(request) == 1)
            return (request_given(request, "bank") ? add_scores : begin_fit)(reporting, error);
        if (request_given(request, "bank") || request_given(request, "to"))
            return fail_usage(error,
                              "bank and to are for one set of responses. Results are reported as they are.");
        if (request_first_given(request, model_options) || request_first_reading_option(request))
            return fail_usage(
                error,
                "Reading and model options are for one set of responses. Results are reported as they are.");
        if (responses && !input.result)
            return fail_usage(
                error, "A report takes one file of responses, or any number of results and workspaces.");
        struct result *result = bank ? source_bank(input, error) : result_hold(input.result);
        if (result)
            add_result(reporting->chapters, bank ? NULL : input.name, result);
        result_release(result);
        if (saved ? !add_workspace(reporting->chapters, input.name, error) : !result)
            return false;
    }
    return true;
}

static void release(void *state)
{
    struct reporting *reporting = state;
    subjob_clear(&reporting->fit);
    result_release(reporting->data);
    result_release(reporting->old_bank);
    g_array_unref(reporting->chapters);
    g_free(reporting);
}

static void *start(const struct request *request, struct error *error)
{
    struct reporting *reporting = g_new0(struct reporting, 1);
    reporting->request = request;
    reporting->chapters = sources_new();
    if (gather(reporting, error))
        return reporting;
    release(reporting);
    return NULL;
}

static enum step step(void *state, struct progress *progress, struct error *error)
{
    return subjob_step(&((struct reporting *)state)->fit, progress, error);
}

static struct table *make_chapters(const void *component)
{
    const GArray *chapters = component;
    struct table *table = table_new(0);
    for (size_t c = 0; c < chapters->len; c++) {
        table_add_row(table);
        table_put_text(table, "kind", result_at(chapters, c)->kind);
        table_put_text(table, "title", result_at(chapters, c)->title);
    }
    return table;
}

static void release_chapters(void *chapters)
{
    g_array_unref(chapters);
}

/* Without its folder, which is no business of the reader's. */
static char *title_of(const struct reporting *reporting)
{
    const struct request *request = reporting->request;
    if (request_given(request, "title"))
        return g_strdup(request_text(request, "title"));
    if (!request->input.result)
        return g_path_get_basename(request->input.name);
    const struct dataset *dataset = result_component(request->input.result, "dataset");
    return dataset ? g_path_get_basename(dataset->name) : g_strdup(request->input.result->title);
}

static struct result *finish(void *state, struct error *error)
{
    static const struct table_maker tables[] = {
        {"chapters", "the results that the page shows", .make = make_chapters}, {0}};
    struct reporting *reporting = state;
    GArray *chapters = reporting->chapters;
    if (reporting->fit.request) {
        struct result *fit = subjob_finish(&reporting->fit, error);
        if (!fit)
            return NULL;
        bool linked =
            !reporting->old_bank || sitting_link(chapters, reporting->data, fit, reporting->old_bank, error);
        if (linked)
            add_result(chapters, NULL, fit);
        result_release(fit);
        if (!linked)
            return NULL;
    }
    g_autofree char *title = title_of(reporting);
    struct result *result = result_new("report", "%s", title);
    if (*reporting->unfit.message)
        result->caution = g_strconcat("No model was fitted. ", reporting->unfit.message, NULL);
    for (size_t c = 0; c < chapters->len && !result->caution; c++)
        result->caution = g_strdup(result_at(chapters, c)->caution);
    table_put_integer(result->summary, "chapters", chapters->len);
    result_attach(result, "report", g_array_ref(chapters), release_chapters, tables);
    return result;
}

static const struct task task = {start, step, finish, .free = release};

const struct operation report_operation = {
    "report",
    "one web page of data checks, model, estimates, diagnostics and figures",
    "SOURCE",
    "ogive.report(\"lsat7\", { output = \"report.html\" })",
    {options, model_options, mcmc_options, sampling_options, reading_options},
    .task = &task,
    .several_inputs = true,
};
