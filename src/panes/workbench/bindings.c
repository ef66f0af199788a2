/* Which actions the keys reach from where the focus is. */
#include "panes/workbench/parts.h"

#include "base/text.h"

#include <string.h>

enum { HINT_GAP = 2 };

struct collection {
    const struct workbench *workbench;
    enum reach reach;
    GArray *bindings;
};

static char *full_name(const struct binding *binding)
{
    return g_strconcat(binding->group, ": ", binding->action->name, NULL);
}

/* With its group only if `other` has one. The caller frees it. */
static char *name_like(const struct binding *binding, const char *other)
{
    return strchr(other, ':') ? full_name(binding) : g_strdup(binding->action->name);
}

static void find_keys(const struct workbench *workbench, struct binding *binding)
{
    g_autofree char *name = full_name(binding);
    const char *keys = g_hash_table_lookup(workbench->chosen_keys, name);
    keys = keys ? keys : g_hash_table_lookup(workbench->chosen_keys, binding->action->name);
    binding->chosen = keys && binding->action->run;
    binding->keys = binding->chosen ? keys : binding->action->keys;
}

static void add_one(const struct collection *collection, struct binding binding)
{
    const struct action *action = binding.action;
    if (collection->reach != REACH_EVER && action->applies && !action->applies(binding.state))
        return;
    find_keys(collection->workbench, &binding);
    g_array_append_val(collection->bindings, binding);
}

static void add(const struct collection *collection, const struct action *actions, struct binding binding)
{
    for (binding.action = actions; binding.action && binding.action->name; binding.action++)
        add_one(collection, binding);
}

static void add_each(const struct collection *collection, const GPtrArray *actions, const char *group)
{
    for (size_t i = 0; i < actions->len; i++)
        add_one(collection, (struct binding){actions->pdata[i], actions->pdata[i], .group = group});
}

/* The pane's own actions where `box` is MAX_BOXES. */
static void add_box(const struct collection *collection, struct open_pane *open, size_t box)
{
    add(collection, box < MAX_BOXES ? open->pane->boxes[box].actions : open->pane->actions,
        (struct binding){NULL, open->state, open->pane->name, .pane = open, .box = box});
}

/* The result is interned. */
static const char *without(const char *keys, const char *taken)
{
    g_auto(GStrv) names = g_strsplit(keys, " ", -1);
    g_autoptr(GString) left = g_string_new("");
    for (char **name = names; *name; name++)
        if (!key_is(&(struct key){.name = *name}, taken))
            g_string_append_printf(left, "%s%s", left->len ? " " : "", *name);
    return g_intern_string(left->str);
}

/* A key that the user gave to a command is lost to the others, wherever that command applies. */
static void yield_to_chosen(GArray *bindings)
{
    struct binding *all = (struct binding *)(void *)bindings->data;
    g_autoptr(GString) taken = g_string_new("");
    for (size_t i = 0; i < bindings->len; i++)
        if (all[i].chosen && *all[i].keys)
            g_string_append_printf(taken, "%s ", all[i].keys);
    for (size_t i = 0; i < bindings->len && taken->len > 0; i++)
        if (!all[i].chosen && all[i].action->run)
            all[i].keys = without(all[i].keys, taken->str);
}

GArray *bindings_collect(struct workbench *workbench, enum reach reach)
{
    struct collection all = {workbench, reach, g_array_new(false, false, sizeof(struct binding))};
    struct open_pane *showing = workbench->showing;
    add_each(&all, workbench->commands, "Yours");
    add_box(&all, showing, showing->focus);
    add_box(&all, showing, MAX_BOXES);
    add(&all, lesson_actions, (struct binding){.state = workbench, .group = "Lesson"});
    add(&all, table_actions, (struct binding){.state = workbench, .group = "Tables"});
    add(&all, cursor_actions, (struct binding){.state = workbench, .group = "Moving"});
    for (size_t p = 0; p < workbench->open_count; p++)
        add(&all, workbench->open[p].visit, (struct binding){.state = &workbench->open[p], .group = "Panes"});
    add(&all, general_actions, (struct binding){.state = workbench, .group = "Anywhere"});
    add(&all, saving_actions, (struct binding){.state = workbench, .group = "Workspace"});
    add_each(&all, workbench->forms, "Forms");
    yield_to_chosen(all.bindings);
    for (struct open_pane *open = workbench->open;
         reach != REACH_HERE && open < workbench->open + workbench->open_count; open++)
        for (size_t box = 0; box <= MAX_BOXES; box++)
            if (open != showing || (box != showing->focus && box != MAX_BOXES))
                add_box(&all, open, box);
    return all.bindings;
}

struct binding bindings_find(struct workbench *workbench, const struct key *key, enum reach reach)
{
    g_autoptr(GArray) bindings = bindings_collect(workbench, reach);
    for (size_t i = 0; i < bindings->len; i++) {
        struct binding binding = g_array_index(bindings, struct binding, i);
        /* The wheel stays with its action, whatever keys that is given. */
        bool wheel = g_str_has_prefix(key->name, "Wheel");
        if (binding.action->run && key_is(key, wheel ? binding.action->keys : binding.keys))
            return binding;
    }
    return (struct binding){0};
}

static bool check_name(struct workbench *workbench, const char *name, struct error *error)
{
    g_autoptr(GArray) bindings = bindings_collect(workbench, REACH_EVER);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    bool fixed = false;
    for (size_t i = 0; i < bindings->len; i++) {
        const struct binding *binding = &g_array_index(bindings, struct binding, i);
        char *spelling = name_like(binding, name);
        g_ptr_array_add(names, spelling);
        if (strcmp(spelling, name) == 0 && binding->action->run)
            return true;
        fixed |= strcmp(spelling, name) == 0;
    }
    g_ptr_array_add(names, NULL);
    const char *nearest = text_nearest(name, (const char *const *)names->pdata);
    if (fixed)
        return fail(error, "\"%s\" belongs to the line editor, whose keys are set in ~/.inputrc.", name);
    if (nearest)
        return fail(error, "There is no command \"%s\"; did you mean \"%s\"?", name, nearest);
    return fail(error, "There is no command \"%s\". The : key lists them.", name);
}

bool bindings_choose(struct workbench *workbench, const char *name, const char *keys, struct error *error)
{
    if (!check_name(workbench, name, error))
        return false;
    g_auto(GStrv) names = g_strsplit(keys, " ", -1);
    for (char **key = names; *key; key++)
        if (!key_exists(*key))
            return fail(error, "There is no key \"%s\". Write keys like x, X, ^X, Alt+x, F5, Space or PgDn.",
                        *key);
    g_hash_table_insert(workbench->chosen_keys, (char *)g_intern_string(name), (char *)g_intern_string(keys));
    return true;
}

static const char *const arrows[][2] = {{"Up", "↑"}, {"Down", "↓"}, {"Left", "←"}, {"Right", "→"}};

static const char *as_read(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(arrows); i++)
        if (strcmp(name, arrows[i][0]) == 0)
            return arrows[i][1];
    return name;
}

static const char *as_named(const char *read)
{
    for (size_t i = 0; i < G_N_ELEMENTS(arrows); i++)
        if (strcmp(read, arrows[i][1]) == 0)
            return arrows[i][0];
    return g_intern_string(read);
}

void bindings_append_keys(GString *out, const struct binding *binding, bool all)
{
    g_auto(GStrv) names = g_strsplit(binding->keys, " ", -1);
    for (size_t i = 0; names[i] && (all || i == 0); i++)
        if (!g_str_has_prefix(names[i], "Wheel"))
            g_string_append_printf(out, "%s%s", i ? " " : "", as_read(names[i]));
}

/* The command's first key that `suits` accepts, if that is given. Otherwise NULL. */
static const char *key_of(struct workbench *workbench, const char *command, bool (*suits)(const char *))
{
    g_autoptr(GArray) bindings = bindings_collect(workbench, REACH_EVER);
    for (size_t i = 0; i < bindings->len; i++) {
        const struct binding *binding = &g_array_index(bindings, struct binding, i);
        g_autofree char *spelling = name_like(binding, command);
        g_auto(GStrv) names = strcmp(spelling, command) == 0 ? g_strsplit(binding->keys, " ", -1) : NULL;
        for (char **name = names; name && *name; name++)
            if (!suits || suits(*name))
                return g_intern_string(*name);
    }
    return NULL;
}

const char *workbench_key(struct workbench *workbench, const char *command)
{
    const char *key = key_of(workbench, command, NULL), *colon = strchr(command, ':');
    g_autofree char *by_name = g_strconcat(":", colon ? colon + strlen(": ") : command, NULL);
    return key ? as_read(key) : g_intern_string(by_name);
}

/* A hint for several keys, such as "←→", has a character for each, and its words go with the last. */
static void add_targets(struct area place, const char *keys)
{
    bool one = key_exists(as_named(keys));
    for (const char *at = keys; *at && (one ? at == keys : !g_str_equal(keys, "type"));
         at = g_utf8_next_char(at)) {
        g_autofree char *key = one ? g_strdup(keys) : g_utf8_substring(at, 0, 1);
        grid_add_target((struct target){place, .key = as_named(key)});
        area_take_left(&place, 1);
    }
}

/* Draws a key and what it does at the left of `line`, if both fit. */
static void add_hint(struct area *line, const char *keys, const char *hint)
{
    int width = (int)(text_width(keys) + 1 + text_width(hint));
    if (width > line->width)
        return;
    struct area place = area_take_left(line, width + HINT_GAP);
    area_print(place, area_print(place, 0, 0, ROLE_KEY, keys) + 1, 0, ROLE_TEXT, hint);
    add_targets(area_part(place, 0, 0, width, 1), keys);
}

void bindings_draw_hints(struct workbench *workbench, struct area line)
{
    area_take_left(&line, 1);
    if (workbench->dialog) {
        for (const char *const *hint = workbench->dialog->hints; *hint; hint += 2)
            add_hint(&line, hint[0], hint[1]);
        return;
    }
    /* In a box that takes text, only its own pane's keys and the function keys are sure to work. */
    bool typing = workbench_takes_text(workbench);
    const char *help = key_of(workbench, "Anywhere: help", typing ? key_is_function : NULL);
    if (help) {
        struct area corner = area_take_right(&line, (int)(text_width(help) + strlen("  help ")));
        area_take_left(&corner, 1);
        add_hint(&corner, help, "help");
    }
    g_autoptr(GArray) bindings = bindings_collect(workbench, REACH_HERE);
    g_autoptr(GString) keys = g_string_new("");
    for (size_t i = 0; i < bindings->len; i++) {
        const struct binding *binding = &g_array_index(bindings, struct binding, i);
        if (!binding->action->hint || (typing && !binding->pane && !key_is_function(binding->keys)))
            continue;
        bindings_append_keys(keys, binding, false);
        if (i + 1 < bindings->len && g_strcmp0(binding[1].action->hint, binding->action->hint) == 0)
            continue;
        if (keys->len > 0)
            add_hint(&line, keys->str, binding->action->hint);
        g_string_truncate(keys, 0);
    }
}
