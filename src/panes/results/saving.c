#include "panes/results/saving.h"

#include "ops/spell.h"
#include "panes/entries.h"
#include "store/export.h"

#include <string.h>

struct order {
    struct entry *entry;
    const char *table;
    char *path;
    const struct format *format;
    bool written;
    struct error error;
};

static void write_file(void *parcel)
{
    struct order *order = parcel;
    HELD_RESULT(result) = entry_result(order->entry);
    order->written = export_to_file(order->path, result, order->format, order->table, &order->error);
}

static void free_order(void *parcel)
{
    struct order *order = parcel;
    entry_release(order->entry);
    g_free(order->path);
    g_free(order);
}

static void start_writing(void *state)
{
    static const struct chore_kind kind = {write_file, free_order};
    struct saving *saving = state;
    chore_send(&saving->writing, &kind, g_steal_pointer(&saving->order));
}

static bool take_path(void *state, const char *typed, struct error *error)
{
    struct saving *saving = state;
    struct order *order = saving->order;
    if (!*typed)
        return fail(error, "Type a file name, or press Esc.");
    g_free(order->path);
    order->path =
        g_str_has_prefix(typed, "~/") ? g_strconcat(g_get_home_dir(), typed + 1, NULL) : g_strdup(typed);
    if (!(order->format = export_format(NULL, order->path, error)) ||
        !export_check_path(order->path, job_request(order->entry->job), error))
        return false;
    g_autofree char *question = g_strdup_printf("Replace %s?", order->path);
    if (g_file_test(order->path, G_FILE_TEST_EXISTS))
        workbench_confirm(saving->workbench, question, start_writing, saving);
    else
        start_writing(saving);
    return true;
}

void saving_begin(struct saving *saving, struct entry *entry, const char *table)
{
    if (chore_is_pending(&saving->writing)) {
        workbench_say(saving->workbench, ROLE_WARNING, "The last file is still being written.");
        return;
    }
    g_clear_pointer(&saving->order, free_order);
    saving->order = g_memdup2(&(struct order){entry_hold(entry), .table = table}, sizeof(struct order));
    g_autofree char *offer = g_strdup_printf("%s_%s.csv", entry->name, table);
    workbench_ask(saving->workbench, (struct question){"Write the whole table to (.csv, .json, .txt)", offer,
                                                       take_path, .state = saving});
}

static void record(struct workbench *workbench, const struct order *order)
{
    g_autoptr(GString) lua = g_string_new(order->entry->name);
    g_string_append(lua, ":write(");
    spell_lua_string(lua, order->path, strlen(order->path));
    g_string_append_printf(lua, ", { table = \"%s\" })", order->table);
    session_record(workbench_session(workbench), "the Results pane", lua->str);
    workbench_say(workbench, ROLE_GOOD, "Wrote %s.", order->path);
}

void saving_update(struct saving *saving)
{
    struct order *order = chore_collect(&saving->writing);
    if (!order)
        return;
    if (order->written)
        record(saving->workbench, order);
    else
        workbench_say(saving->workbench, ROLE_ERROR, "%s", order->error.message);
    free_order(order);
}

void saving_clear(struct saving *saving)
{
    chore_finish(&saving->writing);
    g_clear_pointer(&saving->order, free_order);
}
