/* Writing a table, a figure or a report: asking where, asking before replacing, and saying how it went. */
#include "panes/workbench/parts.h"

#include "base/file.h"
#include "base/text.h"
#include "ops/plot/drawing.h"
#include "ops/spell.h"
#include "panes/entries.h"
#include "store/export.h"

/* What is to be written is a result, or else what a request will give. */
struct export_request {
    struct result *result;
    struct request *request;
    const char *table;
    const char *endings[4]; /* those that suit it, unless there are none */
    char *lua;              /* that gives the result, or NULL */
    char *origin, *path;
    const struct format *format;
    bool written;
    struct error error;
};

static void write_file(void *parcel)
{
    struct export_request *export = parcel;
    if (export->request)
        export->result = request_run(export->request, &export->error);
    export->written = export->result && export_to_file(export->path, export->result, export->format,
                                                       export->table, &export->error);
}

static void free_export(void *parcel)
{
    struct export_request *export = parcel;
    result_release(export->result);
    request_free(export->request);
    g_free(export->lua);
    g_free(export->origin);
    g_free(export->path);
    g_free(export);
}

static void start_writing(void *state)
{
    static const struct background_kind kind = {write_file, .free = free_export};
    struct workbench *workbench = state;
    workbench_say(workbench, ROLE_TEXT, "Writing %s…", workbench->export->path);
    background_send(&workbench->writing, &kind, g_steal_pointer(&workbench->export));
}

static bool take_path(void *state, const char *typed, struct error *error)
{
    struct workbench *workbench = state;
    struct export_request *export = workbench->export;
    if (!*typed)
        return fail(error, "Type a file name, or press Esc.");
    g_free(export->path);
    export->path = file_expand_home(typed);
    if (!(export->format = export_format(NULL, export->path, error)))
        return false;
    if (*export->endings && !g_strv_contains(export->endings, export->format->name))
        return fail(error, "Give the name an ending such as .%s.", *export->endings);
    for (size_t i = 0; i < workbench->entries->len; i++)
        if (!export_check_path(export->path, job_request(((struct entry *)workbench->entries->pdata[i])->job),
                               error))
            return false;
    g_autofree char *question = g_strdup_printf("Replace %s?", export->path);
    if (g_file_test(export->path, G_FILE_TEST_EXISTS))
        workbench_confirm(workbench, question, start_writing, workbench);
    else
        start_writing(workbench);
    return true;
}

/* Takes over what the export holds. */
static void ask_where(struct workbench *workbench, struct export_request export, const char *label,
                      const char *offer)
{
    export.origin = g_strdup_printf("the %s pane", workbench->showing->pane->name);
    g_clear_pointer(&workbench->export, free_export);
    workbench->export = g_memdup2(&export, sizeof export);
    if (background_is_pending(&workbench->writing))
        workbench_say(workbench, ROLE_WARNING, "The last file is still being written.");
    else
        workbench_ask(workbench, (struct question){label, offer, take_path, .state = workbench});
}

void workbench_write_table(struct workbench *workbench, const char *name, struct result *result,
                           const char *lua, const char *table)
{
    g_autofree char *offer = g_strdup_printf("%s_%s.csv", name, table);
    ask_where(workbench, (struct export_request){result_hold(result), .table = table, .lua = g_strdup(lua)},
              "Write the whole table to (.csv .json .md .tex)", offer);
}

/* The plots of the focused box, or failing that the first on the screen. */
struct capture {
    struct figure *figure;
    bool focused;
};

static void capture_plot(void *state, const struct plot *plot, bool focused)
{
    struct capture *capture = state;
    if (focused && !capture->focused)
        g_ptr_array_set_size(capture->figure->plots, 0);
    if (focused || capture->figure->plots->len == 0)
        g_ptr_array_add(capture->figure->plots, plot_copy(plot));
    capture->focused |= focused;
}

static const struct entry *entry_behind(const struct workbench *workbench, const struct plot *plot)
{
    for (size_t i = 0; i < workbench->entries->len; i++) {
        HELD_RESULT(result) = entry_result(workbench->entries->pdata[i]);
        if (result && result == plot->origin)
            return workbench->entries->pdata[i];
    }
    return NULL;
}

void writing_figure(void *state)
{
    struct workbench *workbench = state;
    struct capture capture = {.figure = figure_new(NULL)};
    workbench->grid.take_plot = capture_plot;
    workbench->grid.take_plot_state = &capture;
    workbench_draw(workbench, workbench->width, workbench->height);
    workbench->grid.take_plot = NULL;
    workbench->grid.take_plot_state = NULL;
    if (capture.figure->plots->len == 0) {
        workbench_say(workbench, ROLE_WARNING, "There is no plot on the screen to write. %s writes a table.",
                      workbench_key(workbench, "write table"));
        figure_free(capture.figure);
        return;
    }
    const struct plot *plot = capture.figure->plots->pdata[0];
    const struct entry *entry = entry_behind(workbench, plot);
    struct export_request export = {figure_result(capture.figure), .endings = {"pdf", "svg", "png"}};
    if (entry && plot->recipe && capture.figure->plots->len == 1)
        export.lua = g_strdup_printf("ogive.plot(%s, { %s })", entry->name, plot->recipe);
    g_autofree char *offer = g_strdup_printf("%s%sfigure.pdf", entry ? entry->name : "", entry ? "_" : "");
    ask_where(workbench, export, "Write the plot to (.pdf .svg .png)", offer);
}

static void add_finished(struct request *request, const struct entry *entry)
{
    HELD_RESULT(result) = entry_final_result(entry);
    if (result)
        request_add_input(request, entry->name, result);
}

void writing_ask_for_report(struct workbench *workbench, struct request *request)
{
    if (request_input_count(request) == 0) {
        workbench_say(workbench, ROLE_WARNING,
                      "There is nothing to report on until data are read or a run has ended.");
        request_free(request);
        return;
    }
    GString *lua = g_string_new("");
    spell_lua(lua, request, NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < request_input_count(request); i++)
        g_ptr_array_add(names, (void *)request_input_at(request, i).name);
    g_autoptr(GString) label = g_string_new("Write a report on ");
    text_append_list(label, (const char *const *)names->pdata, names->len, 3);
    ask_where(
        workbench,
        (struct export_request){.request = request, .endings = {"html"}, .lua = g_string_free(lua, false)},
        g_string_append(label, " to")->str, "report.html");
}

static bool is_analysis(const struct entry *entry)
{
    const struct operation *operation = job_request(entry->job)->operation;
    return !entry_is_data(entry) && operation != &plot_operation && operation != &report_operation;
}

/* The data and the bank behind a result, without which its page would not stand alone. */
static void add_sources(struct request *report, const struct workbench *workbench, const struct request *own)
{
    bool has_bank = operation_option(own->operation, "bank", &(struct error){0});
    const struct result *bank = has_bank ? request_source(own, "bank").result : NULL;
    for (size_t i = 0; i < workbench->entries->len; i++) {
        const struct entry *entry = workbench->entries->pdata[i];
        HELD_RESULT(result) = entry_final_result(entry);
        if (result == bank || (result == own->input.result && entry_is_data(entry)))
            add_finished(report, entry);
    }
}

void writing_report(void *state)
{
    struct workbench *workbench = state;
    struct request *request = request_new(&report_operation);
    const struct entry *subject = workbench_subject_or_latest(workbench, is_analysis);
    if (!subject || workbench->showing->pane->number == PANE_DATA)
        subject = workbench->data;
    else if (!entry_is_working(subject))
        add_sources(request, workbench, job_request(subject->job));
    add_finished(request, subject);
    writing_ask_for_report(workbench, request);
}

void writing_full_report(void *state)
{
    struct workbench *workbench = state;
    struct request *request = request_new(&report_operation);
    for (size_t i = 0; i < workbench->entries->len; i++)
        if (!entry_is_data(workbench->entries->pdata[i]) || workbench->entries->pdata[i] == workbench->data)
            add_finished(request, workbench->entries->pdata[i]);
    writing_ask_for_report(workbench, request);
}

static void record(struct workbench *workbench, const struct export_request *export)
{
    g_autofree char *path = spell_lua_quoted(export->path);
    g_autofree char *table = export->table ? spell_lua_quoted(export->table) : NULL;
    g_autofree char *lua = table ? g_strdup_printf("%s:write(%s, { table = %s })", export->lua, path, table)
                                 : g_strdup_printf("%s:write(%s)", export->lua, path);
    session_record(workbench->session, export->origin, lua);
}

void writing_update(struct workbench *workbench)
{
    struct export_request *export = background_collect(&workbench->writing);
    if (!export)
        return;
    if (export->written && export->lua)
        record(workbench, export);
    if (export->written)
        workbench_say(workbench, ROLE_GOOD, "Wrote %s.", export->path);
    else
        workbench_say(workbench, ROLE_ERROR, "%s", export->error.message);
    free_export(export);
}

void writing_clear(struct workbench *workbench)
{
    background_finish(&workbench->writing);
    g_clear_pointer(&workbench->export, free_export);
}
