/* Saving, opening and recovering the workspace, and writing the journal. Files are read and written by
 * background tasks. */
#include "panes/workbench/parts.h"

#include "base/file.h"
#include "base/text.h"
#include "ops/spell.h"
#include "panes/entries.h"
#include "store/autosave.h"
#include "store/workspace_session.h"

#include <glob.h>
#include <string.h>

struct file_task {
    struct session *session;
    char *path;
    bool replace, recovering, done;
    struct workspace *opened;
    struct error error;
};

static void free_task(void *parcel)
{
    struct file_task *task = parcel;
    workspace_free(task->opened);
    g_free(task->path);
    g_free(task);
}

static void dispatch(struct workbench *workbench, struct background_task *background,
                     const struct background_kind *kind, struct file_task task)
{
    task.session = workbench->session;
    task.path = g_strdup(task.path);
    background_send(background, kind, g_memdup2(&task, sizeof task));
}

static void show_call(struct workbench *workbench, const char *function, const char *path, const char *rest)
{
    g_autofree char *literal = spell_lua_quoted(path);
    workbench_show_lua(workbench, "ogive.%s(%s%s)", function, literal, rest);
}

/* Remembers the path that was typed. */
static bool take_path(struct workbench *workbench, const char *typed, struct error *error)
{
    g_free(workbench->saving.path);
    workbench->saving.path = file_expand_home(typed);
    return *typed || fail(error, "Type a file name, or press Esc.");
}

static void write_workspace(void *parcel)
{
    struct file_task *task = parcel;
    task->done = session_save(task->session, task->path, task->replace, &task->error);
}

static void start_saving(struct workbench *workbench, char *path, bool replace)
{
    static const struct background_kind kind = {write_workspace, .free = free_task};
    if (background_is_pending(&workbench->saving.saving)) {
        workbench_say(workbench, ROLE_WARNING, "The last save is still being written.");
        return;
    }
    show_call(workbench, "save", path, replace ? ", { replace = true }" : "");
    workbench_say(workbench, ROLE_TEXT, "Saving %s…", path);
    dispatch(workbench, &workbench->saving.saving, &kind, (struct file_task){.path = path, replace});
}

static void replace_file(void *state)
{
    start_saving(state, ((struct workbench *)state)->saving.path, true);
}

static bool save_to(void *state, const char *typed, struct error *error)
{
    struct workbench *workbench = state;
    g_autofree char *name = g_path_get_basename(typed);
    g_autofree char *whole = g_strconcat(typed, *typed && !strchr(name, '.') ? ".ogive" : "", NULL);
    if (!take_path(workbench, whole, error))
        return false;
    char *path = workbench->saving.path;
    bool exists = g_file_test(path, G_FILE_TEST_EXISTS);
    g_autofree char *question = g_strdup_printf("Replace the workspace %s?", path);
    if (exists && !workspace_is_file(path))
        return fail(error, "%s exists and is not a workspace. Choose another name.", path);
    if (exists)
        workbench_confirm(workbench, question, replace_file, workbench);
    else
        start_saving(workbench, path, false);
    return true;
}

/* The session's file if it has one, or else its data's name, in this folder and with that ending. */
static char *suggest(const struct workbench *workbench, const char *ending)
{
    g_autofree char *own = ledger_path(session_ledger(workbench->session));
    const char *label = own ? own : workbench->data ? entry_label(workbench->data) : "work";
    g_autofree char *name = g_path_get_basename(label);
    const char *dot = strrchr(name, '.');
    return g_strdup_printf("%.*s%s", (int)(dot && dot > name ? (size_t)(dot - name) : strlen(name)), name,
                           ending);
}

static void save_as(void *state)
{
    g_autofree char *offer = suggest(state, ".ogive");
    workbench_ask(state, (struct question){"Save the workspace as", offer, save_to, .state = state});
}

static void save(void *state)
{
    g_autofree char *own = ledger_path(session_ledger(((struct workbench *)state)->session));
    if (own)
        start_saving(state, own, false);
    else
        save_as(state);
}

static void read_workspace(void *parcel)
{
    struct file_task *task = parcel;
    task->opened = workspace_open(task->path, &task->error);
}

static void start_opening(struct workbench *workbench, const char *path, bool recovering)
{
    static const struct background_kind kind = {read_workspace, .free = free_task};
    workbench_say(workbench, ROLE_TEXT, "Opening %s…", recovering ? "the unsaved work" : path);
    dispatch(workbench, &workbench->saving.opening, &kind,
             (struct file_task){.path = (char *)path, .recovering = recovering});
}

void saving_open(struct workbench *workbench, const char *path)
{
    start_opening(workbench, path, false);
}

static void open_typed(void *state, const char *typed)
{
    if (take_path(state, typed, &(struct error){0}))
        saving_open(state, ((struct workbench *)state)->saving.path);
}

static void open_picked(void *state, const struct table *table, size_t row)
{
    saving_open(state, table_text(table, "workspace", row));
}

static void choose_workspace(void *state)
{
    struct table *table = table_new(0);
    table_column(table, "workspace", COLUMN_TEXT);
    glob_t found = {0};
    glob("*.ogive", 0, NULL, &found);
    for (size_t n = 0; n < found.gl_pathc; n++) {
        table_add_row(table);
        table_put_text(table, "workspace", found.gl_pathv[n]);
    }
    globfree(&found);
    workbench_offer(state, (struct menu){"Workspaces here; or type a path", table, .pick = open_picked,
                                         open_typed, state});
}

static char *time_of(const struct orphan *orphan)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(orphan->saved_at);
    return time ? g_date_time_format(time, "%F %R") : g_strdup("an unknown time");
}

static void recover_picked(void *state, const struct table *table, size_t row)
{
    start_opening(state, table_text(table, "file", row), true);
}

static void choose_orphan(void *state)
{
    g_autoptr(GArray) orphans = autosave_orphans();
    if (orphans->len == 0) {
        workbench_say(state, ROLE_TEXT, "No earlier run has left unsaved work.");
        return;
    }
    struct table *table = table_new(0);
    for (size_t o = 0; o < orphans->len; o++) {
        g_autofree char *time = time_of(&g_array_index(orphans, struct orphan, o));
        table_add_row(table);
        table_put_text(table, "last saved", time);
        table_put_text(table, "file", g_array_index(orphans, struct orphan, o).path);
    }
    workbench_offer(
        state, (struct menu){"Unsaved work of earlier runs", table, .pick = recover_picked, .state = state});
}

static bool write_journal_to(void *state, const char *typed, struct error *error)
{
    struct workbench *workbench = state;
    if (!take_path(workbench, typed, error) ||
        !session_write_journal(workbench->session, workbench->saving.path, error))
        return false;
    g_autofree char *word = text_for_shell(workbench->saving.path);
    show_call(workbench, "journal", workbench->saving.path, "");
    workbench_say(workbench, ROLE_GOOD, "Wrote the journal. Replay it with: ogive run %s", word);
    return true;
}

static void write_journal(void *state)
{
    g_autofree char *offer = suggest(state, "-journal.lua");
    workbench_ask(state, (struct question){"Write the journal to", offer, write_journal_to, .state = state});
}

const struct action saving_actions[] = {
    {"save", "^S", NULL, "Save all the work in one file", .run = save},
    {"save as", "Alt+s", NULL, "Save it under another name", .run = save_as},
    {"open workspace", "^O", NULL, "Open saved work, beside any that is here", .run = choose_workspace},
    {"journal", "J", NULL, "Write all that was done as a Lua script that repeats it", .run = write_journal},
    {"recover", "", NULL, "Open the unsaved work of a run that was cut off", .run = choose_orphan},
    {0},
};

static void recover_offered(void *state)
{
    start_opening(state, ((struct workbench *)state)->saving.offered, true);
}

void workbench_start_autosave(struct workbench *workbench)
{
    struct saving *saving = &workbench->saving;
    saving->autosave = autosave_start(workbench->session);
    g_autoptr(GArray) orphans = autosave_orphans();
    for (size_t o = 0; o < orphans->len && !saving->offered; o++) {
        const struct orphan *orphan = &g_array_index(orphans, struct orphan, o);
        if (orphan->declined)
            continue;
        saving->offered = g_strdup(orphan->path);
        g_autofree char *time = time_of(orphan);
        g_autofree char *question =
            g_strdup_printf("Ogive was cut off with unsaved work, at %s. Recover it?", time);
        workbench_confirm(workbench, question, recover_offered, workbench);
    }
}

void workbench_end_autosave(struct workbench *workbench)
{
    struct saving *saving = &workbench->saving;
    background_finish(&saving->saving);
    ledger_close(session_ledger(workbench->session));
    if (saving->discard && saving->offered)
        autosave_decline(saving->offered);
    if (saving->autosave)
        autosave_end(g_steal_pointer(&saving->autosave), saving->discard);
}

static void take_opened(struct workbench *workbench, const struct file_task *task)
{
    session_take_workspace(workbench->session, task->opened, task->path, task->recovering);
    if (task->recovering && workbench->saving.autosave)
        autosave_inherit(workbench->saving.autosave, task->path);
    workbench_follow_entries(workbench);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    bool resumed = false;
    for (size_t r = 0; r < task->opened->results->len; r++) {
        const struct kept *kept = workspace_at(task->opened, r);
        g_ptr_array_add(names, (void *)(kept->adopted ? kept->adopted->name : "an adaptive test"));
        resumed |= !kept->result;
    }
    g_autoptr(GString) list = g_string_new(names->len ? "" : "nothing");
    text_append_list(list, (const char *const *)names->pdata, names->len, 5);
    workbench_say(workbench, ROLE_GOOD, "%s %s.%s", task->recovering ? "Recovered" : "Opened", list->str,
                  resumed ? " What was running goes on." : "");
    if (!task->recovering)
        show_call(workbench, "open", task->path, "");
}

static void collect(struct workbench *workbench, struct background_task *background)
{
    struct file_task *task = background_collect(background);
    if (!task)
        return;
    if (task->opened)
        take_opened(workbench, task);
    else if (task->done)
        workbench_say(workbench, ROLE_GOOD, "Saved %s.", task->path);
    else
        workbench_say(workbench, ROLE_ERROR, "%s", task->error.message);
    free_task(task);
}

void saving_update(struct workbench *workbench)
{
    struct saving *saving = &workbench->saving;
    collect(workbench, &saving->saving);
    collect(workbench, &saving->opening);
    if (!saving->autosave)
        return;
    struct ledger *ledger = session_ledger(workbench->session);
    size_t revision = ledger_revision(ledger);
    bool saved = ledger_is_saved(ledger);
    if (revision != saving->revision || saved != saving->saved || workbench->working->len)
        autosave_notice(saving->autosave);
    saving->revision = revision;
    saving->saved = saved;
    struct error error;
    if (autosave_take_fault(saving->autosave, &error))
        workbench_say(workbench, ROLE_ERROR, "Autosave is failing. %s", error.message);
}

void saving_clear(struct workbench *workbench)
{
    workbench_end_autosave(workbench);
    background_cancel(&workbench->saving.opening);
    g_free(workbench->saving.path);
    g_free(workbench->saving.offered);
}
