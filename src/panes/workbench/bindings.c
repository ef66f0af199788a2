/* Which actions the keys reach from where the focus is. */
#include "panes/workbench/parts.h"

#include "base/text.h"

#include <string.h>

enum { HINT_GAP = 2 };

static void add(GArray *bindings, const struct action *actions, struct binding binding)
{
    for (binding.action = actions; binding.action && binding.action->name; binding.action++)
        if (!binding.action->applies || binding.action->applies(binding.state))
            g_array_append_val(bindings, binding);
}

static void add_box(GArray *bindings, struct open_pane *open, size_t box)
{
    add(bindings, open->pane->boxes[box].actions,
        (struct binding){NULL, open->state, open->pane->name, open, box});
}

static void add_pane(GArray *bindings, struct open_pane *open)
{
    add(bindings, open->pane->actions,
        (struct binding){NULL, open->state, open->pane->name, open, MOST_BOXES});
}

GArray *bindings_collect(struct workbench *workbench, bool everywhere)
{
    GArray *bindings = g_array_new(false, false, sizeof(struct binding));
    struct open_pane *showing = workbench->showing;
    add_box(bindings, showing, showing->focus);
    add_pane(bindings, showing);
    add(bindings, table_actions, (struct binding){.state = workbench, .group = "Tables"});
    add(bindings, cursor_actions, (struct binding){.state = workbench, .group = "Moving"});
    for (size_t p = 0; p < workbench->open_count; p++)
        add(bindings, workbench->open[p].visit,
            (struct binding){.state = &workbench->open[p], .group = "Panes"});
    add(bindings, general_actions, (struct binding){.state = workbench, .group = "Anywhere"});
    for (struct open_pane *open = workbench->open;
         everywhere && open < workbench->open + workbench->open_count; open++) {
        for (size_t box = 0; box < MOST_BOXES; box++)
            if (open != showing || box != showing->focus)
                add_box(bindings, open, box);
        if (open != showing)
            add_pane(bindings, open);
    }
    return bindings;
}

void bindings_press(struct workbench *workbench, const struct key *key)
{
    g_autoptr(GArray) bindings = bindings_collect(workbench, false);
    for (size_t i = 0; i < bindings->len; i++) {
        const struct binding *binding = &g_array_index(bindings, struct binding, i);
        if (binding->action->run && key_is(key, binding->action->keys)) {
            binding->action->run(binding->state);
            return;
        }
    }
}

static const char *as_read(const char *name)
{
    static const char *const arrows[][2] = {{"Up", "↑"}, {"Down", "↓"}, {"Left", "←"}, {"Right", "→"}};
    for (size_t i = 0; i < G_N_ELEMENTS(arrows); i++)
        if (strcmp(name, arrows[i][0]) == 0)
            return arrows[i][1];
    return name;
}

void bindings_append_keys(GString *out, const struct action *action, bool all)
{
    g_auto(GStrv) names = g_strsplit(action->keys, " ", -1);
    for (size_t i = 0; names[i] && (all || i == 0); i++)
        if (!g_str_has_prefix(names[i], "Wheel"))
            g_string_append_printf(out, "%s%s", i ? " " : "", as_read(names[i]));
}

/* Draws a key and what it does at the left of `line`, if both fit. */
static void add_hint(struct area *line, const char *keys, const char *hint)
{
    int width = (int)(text_width(keys) + 1 + text_width(hint));
    if (width > line->width)
        return;
    struct area place = area_take_left(line, width + HINT_GAP);
    area_print(place, area_print(place, 0, 0, ROLE_KEY, keys) + 1, 0, ROLE_TEXT, hint);
}

void bindings_draw_hints(struct workbench *workbench, struct area line)
{
    area_take_left(&line, 1);
    if (workbench->dialog) {
        for (const char *const *hint = workbench->dialog->hints; *hint; hint += 2)
            add_hint(&line, hint[0], hint[1]);
        return;
    }
    /* In a box that takes text, only its own pane's keys are sure to work. */
    bool typing = workbench->showing->pane->boxes[workbench->showing->focus].type;
    struct area corner = area_take_right(&line, (int)strlen(typing ? " F1 help " : " ? help "));
    area_take_left(&corner, 1);
    add_hint(&corner, typing ? "F1" : "?", "help");
    g_autoptr(GArray) bindings = bindings_collect(workbench, false);
    g_autoptr(GString) keys = g_string_new("");
    for (size_t i = 0; i < bindings->len; i++) {
        const struct binding *binding = &g_array_index(bindings, struct binding, i);
        if (!binding->action->hint || (typing && !binding->pane))
            continue;
        bindings_append_keys(keys, binding->action, false);
        if (i + 1 < bindings->len && g_strcmp0(binding[1].action->hint, binding->action->hint) == 0)
            continue;
        add_hint(&line, keys->str, binding->action->hint);
        g_string_truncate(keys, 0);
    }
}
