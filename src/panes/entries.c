#include "panes/entries.h"

#include "ops/read.h"
#include "ops/spell.h"

#include <math.h>
#include <string.h>

enum { BAR_WIDTH = 24 };

void result_drop(struct result **result)
{
    result_release(*result);
    *result = NULL;
}

void entry_replace(struct entry **held, struct entry *entry)
{
    entry_hold(entry);
    entry_release(*held);
    *held = entry;
}

struct result *entry_result(const struct entry *entry)
{
    return entry ? job_result(entry->job) : NULL;
}

struct result *entry_final_result(const struct entry *entry)
{
    return entry_is_working(entry) ? NULL : entry_result(entry);
}

bool entry_is_ready(const struct entry *entry)
{
    HELD_RESULT(result) = entry_final_result(entry);
    return result;
}

static const char *operation_of(const struct entry *entry)
{
    return job_request(entry->job)->operation->name;
}

bool entry_is_data(const struct entry *entry)
{
    return strcmp(operation_of(entry), "read") == 0;
}

bool entry_has_chains(const struct entry *entry)
{
    return g_strv_contains((const char *const[]){"mcmc", "extend", "derive", NULL}, operation_of(entry));
}

bool entry_has_path(const struct entry *entry)
{
    return strcmp(operation_of(entry), "path") == 0 || strcmp(operation_of(entry), "pick") == 0;
}

bool entry_is_working(const struct entry *entry)
{
    return entry && !job_ended(entry->job);
}

bool entry_has_failed(const struct entry *entry)
{
    return job_status(entry->job).state == JOB_FAILED;
}

const char *entry_label(const struct entry *entry)
{
    if (!entry_is_data(entry))
        return operation_of(entry);
    const struct request *request = job_request(entry->job);
    const struct request *first =
        request->input.result ? result_component(request->input.result, "request") : NULL;
    const char *path = (first ? first : request)->input.name;
    const char *slash = path ? strrchr(path, '/') : NULL;
    return slash ? slash + 1 : path ? path : "data";
}

char *entry_edit(const struct entry *entry)
{
    const struct request *request = job_request(entry->job);
    bool edit = entry_is_data(entry) && source_reading(request->input);
    const struct option *option = edit ? request_first_reading_option(request) : NULL;
    if (!option)
        return NULL;
    GString *text = g_string_new(option->name);
    request_append_value(g_string_append_c(text, ' '), request, option->name);
    return g_string_free(text, false);
}

const char *entry_state(const struct entry *entry, enum role *role)
{
    static const struct {
        const char *word;
        enum role role;
    } states[] = {
        [JOB_RUNNING] = {"running", ROLE_KEY}, [JOB_PAUSED] = {"paused", ROLE_WARNING},
        [JOB_DONE] = {"done", ROLE_FAINT},     [JOB_STOPPED] = {"stopped", ROLE_WARNING},
        [JOB_FAILED] = {"failed", ROLE_ERROR},
    };
    enum job_state state = job_status(entry->job).state;
    HELD_RESULT(result) = entry_result(entry);
    bool doubtful = state == JOB_DONE && result && result->caution;
    *role = doubtful ? ROLE_WARNING : states[state].role;
    return doubtful ? "caution" : states[state].word;
}

void entry_write_progress(const struct entry *entry, struct prose *prose)
{
    struct job_status status = job_status(entry->job);
    if (status.state >= JOB_DONE) {
        const char *reason =
            *status.error.message ? status.error.message : "It was stopped before it had anything.";
        prose_title(prose, ROLE_ERROR, "%s has no result", entry->name);
        prose_add(prose, ROLE_ERROR, "%s", reason);
        return;
    }
    g_autoptr(GString) bar = g_string_new("");
    if (isfinite(status.progress.fraction)) {
        glyphs_append_bar(bar, status.progress.fraction, BAR_WIDTH, U'░');
        g_string_append_printf(bar, " %.0f%%  ", 100 * status.progress.fraction);
    }
    prose_title(prose, ROLE_HEADING, "%s is %s", entry->name,
                status.state == JOB_PAUSED ? "paused" : "running");
    prose_add_labelled(prose, ROLE_SERIES, bar->str, ROLE_TEXT,
                       *status.progress.text ? status.progress.text : "Starting…");
    prose_add(prose, ROLE_FAINT, "%.1f s so far. ^C stops it and keeps what it has.", status.seconds);
}

void result_write_heading(const struct result *result, struct prose *prose)
{
    if (result->caution)
        prose_add_labelled(prose, ROLE_ERROR, "! ", ROLE_WARNING, result->caution);
    prose_add(prose, ROLE_HEADING, "%s", result->title);
}

void result_write_figures(const struct result *result, struct prose *prose)
{
    g_autoptr(GString) figures = g_string_new("");
    for (size_t c = 0; c < result->summary->columns; c++) {
        char buffer[CELL_SIZE];
        const char *value = column_show(result->summary->column[c], 0, buffer);
        if (*value)
            g_string_append_printf(figures, "%s" NO_BREAK "%s   ", result->summary->column[c]->name, value);
    }
    prose_add(prose, ROLE_TEXT, "%s", figures->str);
    for (size_t n = 0; n < result->notes->len; n++)
        prose_add_labelled(prose, ROLE_FAINT, "• ", ROLE_TEXT, result->notes->pdata[n]);
}

void result_write(const struct result *result, struct prose *prose)
{
    result_write_heading(result, prose);
    result_write_figures(result, prose);
}
