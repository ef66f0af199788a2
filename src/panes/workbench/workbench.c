#include "panes/workbench/parts.h"

#include "base/text.h"
#include "panes/panes.h"

#include <stdio.h>
#include <string.h>

static void visit(void *state)
{
    struct open_pane *open = state;
    workbench_go(open->workbench, open->pane->number);
}

static void open_pane(struct open_pane *open, const struct pane *pane, struct workbench *workbench)
{
    *open = (struct open_pane){pane, pane->open(workbench), .workbench = workbench};
    snprintf(open->keys, sizeof open->keys, "%d Alt+%d", (int)pane->number, (int)pane->number);
    open->visit[0] = (struct action){pane->name, open->keys, .help = pane->help, .run = visit};
}

struct workbench *workbench_new(struct session *session, const char *file)
{
    struct workbench *workbench = g_new0(struct workbench, 1);
    workbench->session = session;
    workbench->console = console_new(session);
    workbench->forms = forms_new(workbench);
    workbench->commands = g_ptr_array_new_with_free_func(g_free);
    workbench->chosen_keys = g_hash_table_new(g_str_hash, g_str_equal);
    workbench->display.unicode = workbench->display.pixels = true;
    workbench->entries = session_entries(session);
    workbench->working = g_ptr_array_new();
    while (panes[workbench->open_count])
        workbench->open_count++;
    workbench->showing = workbench->open = g_new0(struct open_pane, workbench->open_count);
    for (size_t p = 0; p < workbench->open_count; p++)
        open_pane(&workbench->open[p], panes[p], workbench);
    workbench_set(workbench, "theme", "default");
    if (file)
        workbench_read(workbench, file);
    workbench_update(workbench);
    return workbench;
}

static void free_dialog(struct dialog *dialog)
{
    if (dialog && dialog->clear)
        dialog->clear(dialog);
    g_free(dialog);
}

void workbench_free(struct workbench *workbench)
{
    free_dialog(workbench->dialog);
    questions_clear(workbench);
    lessons_clear(workbench);
    writing_clear(workbench);
    saving_clear(workbench);
    for (size_t p = 0; p < workbench->open_count; p++) {
        type_ahead_clear(&workbench->open[p]);
        workbench->open[p].pane->close(workbench->open[p].state);
    }
    console_free(workbench->console);
    g_ptr_array_unref(workbench->forms);
    g_ptr_array_unref(workbench->commands);
    g_hash_table_unref(workbench->chosen_keys);
    entry_release(workbench->data);
    entry_release(workbench->subject);
    g_ptr_array_unref(workbench->entries);
    g_ptr_array_unref(workbench->working);
    grid_clear(&workbench->grid);
    g_free(workbench->open);
    g_free(workbench->message);
    g_free(workbench->lua);
    g_free(workbench);
}

struct display *workbench_display(struct workbench *workbench)
{
    return &workbench->display;
}

struct session *workbench_session(const struct workbench *workbench)
{
    return workbench->session;
}

struct console *workbench_console(const struct workbench *workbench)
{
    return workbench->console;
}

struct open_pane *workbench_find_pane(const struct workbench *workbench, enum pane_number number)
{
    struct open_pane *open = workbench->open;
    while (open->pane->number != number)
        open++;
    return open;
}

void workbench_go(struct workbench *workbench, enum pane_number number)
{
    workbench->showing = workbench_find_pane(workbench, number);
}

void *workbench_showing_state(const struct workbench *workbench)
{
    return workbench->showing->state;
}

void workbench_focus(struct workbench *workbench, size_t box)
{
    workbench->showing->focus = workbench->showing->wanted = box;
}

size_t workbench_wanted_box(const struct workbench *workbench)
{
    return workbench->showing->wanted;
}

void workbench_say(struct workbench *workbench, enum role role, const char *format, ...)
{
    g_free(workbench->message);
    workbench->message = TEXT_FORMATTED(format);
    workbench->message_role = role;
}

void workbench_show_lua(struct workbench *workbench, const char *format, ...)
{
    g_free(workbench->lua);
    workbench->lua = TEXT_FORMATTED(format);
}

bool workbench_has_dialog(const struct workbench *workbench)
{
    return workbench->dialog;
}

bool workbench_takes_text(const struct workbench *workbench)
{
    return workbench->showing->pane->boxes[workbench->showing->focus].type;
}

struct table_view *workbench_focused_table(const struct workbench *workbench)
{
    const struct open_pane *open = workbench->showing;
    const struct box *box = &open->pane->boxes[open->focus];
    return box->table ? box->table(open->state) : NULL;
}

void workbench_open_dialog(struct workbench *workbench, struct dialog *dialog)
{
    free_dialog(workbench->dialog);
    workbench->dialog = dialog;
}

void workbench_update(struct workbench *workbench)
{
    workbench_follow_entries(workbench);
    questions_update(workbench);
    settings_update(workbench);
    writing_update(workbench);
    saving_update(workbench);
    for (size_t p = 0; p < workbench->open_count; p++) {
        struct open_pane *open = &workbench->open[p];
        open->pane->update(open->state, open == workbench->showing);
    }
    lessons_update(workbench);
    size_t lines = session_journal_length(workbench->session);
    if (lines > workbench->journal_seen)
        workbench_show_lua(workbench, "%s", session_journal_at(workbench->session, lines - 1).lua);
    workbench->journal_seen = lines;
    layout_find_boxes(workbench);
}

/* The dialog is set aside while it acts, since what it calls may open another. */
static void press_in_dialog(struct workbench *workbench, const struct key *key)
{
    struct dialog *dialog = g_steal_pointer(&workbench->dialog);
    if (dialog->press(dialog, key) && !workbench->dialog)
        workbench->dialog = dialog;
    else
        free_dialog(dialog);
}

static void run_key(struct workbench *workbench, const struct key *key)
{
    struct binding binding = bindings_find(workbench, key, REACH_HERE);
    if (binding.action)
        binding.action->run(binding.state);
}

static void dispatch(struct workbench *workbench, const struct key *key)
{
    struct open_pane *showing = workbench->showing;
    const struct box *box = &showing->pane->boxes[showing->focus];
    if (workbench->dialog && !key_is(key, "^L ^Z")) {
        press_in_dialog(workbench, key);
    } else if (key_is(key, "Click")) {
        mouse_click(workbench, key);
    } else if (!box->type || !box->type(showing->state, key)) {
        if (key_is(key, "WheelUp WheelDown"))
            mouse_turn_wheel(workbench, key);
        run_key(workbench, key);
    }
}

static void press(struct workbench *workbench, const struct key *key)
{
    g_clear_pointer(&workbench->message, g_free);
    if (!key_is(key, "Click") || !mouse_click_target(workbench, key))
        dispatch(workbench, key);
    /* What they point to may have gone. */
    grid_drop_targets(&workbench->grid);
    workbench_update(workbench);
}

void workbench_take_key(struct workbench *workbench, const struct key *key)
{
    const char *with_alt = key_without_alt(key);
    bool typing = !workbench->dialog && workbench_takes_text(workbench);
    if (with_alt && g_ascii_isdigit(*with_alt)) {
        workbench_open_dialog(workbench, NULL);
    } else if (with_alt && !typing &&
               (workbench->dialog || !bindings_find(workbench, key, REACH_HERE).action)) {
        /* Nothing here wants Alt, so this was Esc with another key at its heels. */
        struct key escape = key_named("Esc"), next = key_named(with_alt);
        press(workbench, &escape);
        press(workbench, &next);
        return;
    }
    press(workbench, key);
}

void workbench_press(struct workbench *workbench, const struct key *key)
{
    if (!type_ahead_hold(workbench, key))
        workbench_take_key(workbench, key);
}
