/* Keeps the workbench's data and subject in step with the session. */
#include "panes/workbench/parts.h"

#include "ops/bank/source.h"
#include "panes/entries.h"
#include "store/workspace.h"

const GPtrArray *workbench_entries(const struct workbench *workbench)
{
    return workbench->entries;
}

struct entry *workbench_data(const struct workbench *workbench)
{
    return workbench->data;
}

struct entry *workbench_subject(const struct workbench *workbench)
{
    return workbench->subject;
}

struct entry *workbench_subject_or_latest(const struct workbench *workbench,
                                          bool (*suits)(const struct entry *entry))
{
    if (workbench->subject && suits(workbench->subject))
        return workbench->subject;
    for (size_t i = workbench->entries->len; i-- > 0;)
        if (suits(workbench->entries->pdata[i]))
            return workbench->entries->pdata[i];
    return NULL;
}

void workbench_set_data(struct workbench *workbench, struct entry *entry)
{
    entry_replace(&workbench->data, entry);
}

void workbench_set_subject(struct workbench *workbench, struct entry *entry)
{
    entry_replace(&workbench->subject, entry);
}

static void adopt(struct workbench *workbench, struct entry *entry)
{
    entry_replace(entry_is_data(entry) ? &workbench->data : &workbench->subject, entry);
}

void workbench_show_entry(struct workbench *workbench, struct entry *entry)
{
    adopt(workbench, entry);
    workbench_go(workbench, entry_is_data(entry)      ? PANE_DATA
                            : entry_has_chains(entry) ? PANE_CHAINS
                            : entry_has_path(entry)   ? PANE_PATH
                                                      : PANE_RESULTS);
}

struct entry *workbench_start(struct workbench *workbench, struct request *request)
{
    g_autofree char *origin = g_strdup_printf("the %s pane", workbench->showing->pane->name);
    struct entry *entry = session_start(workbench->session, request, origin);
    workbench_follow_entries(workbench);
    entry_release(entry);
    return entry;
}

void workbench_stop(struct workbench *workbench, const struct entry *entry)
{
    workbench_show_lua(workbench, "ogive.job(\"%s\"):stop()", entry->name);
    job_stop(entry->job);
}

void workbench_read(struct workbench *workbench, const char *name)
{
    if (workspace_is_file(name)) {
        saving_open(workbench, name);
        return;
    }
    bool bank = file_is_bank(name);
    struct request *request = request_new(operation_find(bank ? "bank" : "read"));
    if (bank)
        workbench_go(workbench, PANE_RESULTS);
    request_set_input(request, name, NULL);
    workbench_start(workbench, request);
}

static void pick_entry(void *state, const struct table *table, size_t row)
{
    struct workbench *workbench = state;
    struct entry *entry = session_find(workbench->session, table_text(table, "name", row));
    if (entry)
        adopt(workbench, entry);
    entry_release(entry);
}

void workbench_offer_entries(struct workbench *workbench, const char *title,
                             bool (*listed)(const struct entry *entry))
{
    struct menu menu = {title, table_new(0), .pick = pick_entry, .state = workbench};
    for (size_t i = 0; i < workbench->entries->len; i++) {
        const struct entry *entry = workbench->entries->pdata[i];
        if (!listed(entry))
            continue;
        if (entry == workbench->data || entry == workbench->subject)
            menu.row = menu.table->rows;
        HELD_RESULT(result) = entry_result(entry);
        table_add_row(menu.table);
        table_put_text(menu.table, "name", entry->name);
        table_put_text(menu.table, "state", entry_state(entry, &(enum role){0}));
        g_autofree char *edit = entry_edit(entry);
        g_autofree char *about =
            g_strconcat(result ? result->title : entry_label(entry), edit ? "; " : NULL, edit, NULL);
        table_put_text(menu.table, "what it is", about);
    }
    workbench_offer(workbench, menu);
}

static void announce(struct workbench *workbench, struct entry *entry)
{
    struct job_status status = job_status(entry->job);
    HELD_RESULT(result) = entry_result(entry);
    const char *ending = status.state == JOB_STOPPED ? "stopped" : "finished";
    if (status.state == JOB_FAILED)
        questions_announce(workbench, entry);
    else if (!result)
        workbench_say(workbench, ROLE_WARNING, "%s was stopped before it had anything to keep.", entry->name);
    else if (job_request(entry->job)->operation->task)
        workbench_say(workbench, result->caution ? ROLE_WARNING : ROLE_GOOD,
                      "%s %s after %s%.1f s of work%s.%s", entry->name, ending,
                      status.seconds < 0.1 ? "under " : "", MAX(status.seconds, 0.1),
                      result->caution ? ", with a caution" : "",
                      workbench->showing->pane->number == PANE_RESULTS ? "" : " Read it in 3 Results.");
}

/* `chosen` while it is listed, else the latest entry of its sort. Data that failed to read give way too. */
static struct entry *chosen_or_latest(GPtrArray *entries, struct entry *chosen, bool data)
{
    if (chosen && g_ptr_array_find(entries, chosen, NULL) && !(data && entry_has_failed(chosen)))
        return chosen;
    for (size_t i = entries->len; i-- > 0;)
        if (entry_is_data(entries->pdata[i]) == data && !entry_has_failed(entries->pdata[i]))
            return entries->pdata[i];
    return NULL;
}

void workbench_follow_entries(struct workbench *workbench)
{
    g_autoptr(GPtrArray) before = workbench->entries;
    g_autoptr(GPtrArray) was_working = workbench->working;
    workbench->entries = session_entries(workbench->session);
    workbench->working = g_ptr_array_new();
    for (size_t i = 0; i < workbench->entries->len; i++) {
        struct entry *entry = workbench->entries->pdata[i];
        bool fresh = entry->number > workbench->entries_seen;
        if (fresh) {
            workbench->entries_seen = entry->number;
            adopt(workbench, entry);
        }
        if (entry_is_working(entry))
            g_ptr_array_add(workbench->working, entry);
        else if (fresh || g_ptr_array_find(was_working, entry, NULL))
            announce(workbench, entry);
    }
    workbench_set_data(workbench, chosen_or_latest(workbench->entries, workbench->data, true));
    workbench_set_subject(workbench, chosen_or_latest(workbench->entries, workbench->subject, false));
}
