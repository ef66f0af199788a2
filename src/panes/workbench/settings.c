/* The workbench's side of ogive.ui: the configuration file, the settings, and the user's own commands. */
#include "panes/workbench/parts.h"

#include "base/file.h"
#include "ops/spell.h"
#include "panes/entries.h"
#include "store/readable.h"

#include <string.h>
#include <unistd.h>

/* The first screen waits this long for the configuration, so as not to flash in other colours. */
enum { WAIT_MICROSECONDS = 300000, POLL_MICROSECONDS = 500, MAX_UI_REQUESTS_AT_ONCE = 200 };

static bool use_theme(struct workbench *workbench, const char *name, struct error *error)
{
    workbench->display.repaint = true;
    return theme_load(&workbench->display.theme, name, error);
}

static bool set_theme(struct workbench *workbench, char **words, struct error *error)
{
    if (!use_theme(workbench, words[0], error))
        return false;
    workbench->theme = g_intern_string(words[0]);
    return true;
}

static bool set_glyphs(struct workbench *workbench, char **words, struct error *error)
{
    enum glyphs glyphs = 0;
    while (glyph_set_names[glyphs] && strcmp(glyph_set_names[glyphs], words[0]) != 0)
        glyphs++;
    if (!glyph_set_names[glyphs])
        return fail(error, "There are no glyphs \"%s\". Use braille, block or ascii.", words[0]);
    if (glyphs != GLYPHS_ASCII && !workbench->display.unicode)
        return fail(error, "The %s glyphs need a UTF-8 locale, such as LANG=C.UTF-8.", words[0]);
    workbench->display.glyphs = glyphs;
    readable_use_glyphs(glyphs);
    return true;
}

static bool set_switch(bool *on, const char *name, const char *word, struct error *error)
{
    if (strcmp(word, "on") != 0 && strcmp(word, "off") != 0)
        return fail(error, "%s \"on\" or \"off\", not \"%s\".", name, word);
    *on = strcmp(word, "on") == 0;
    return true;
}

static bool set_mouse(struct workbench *workbench, char **words, struct error *error)
{
    return set_switch(&workbench->display.mouse, "The mouse is", words[0], error);
}

static bool set_pixels(struct workbench *workbench, char **words, struct error *error)
{
    return set_switch(&workbench->display.pixels, "Pixels are", words[0], error);
}

static bool set_projector(struct workbench *workbench, char **words, struct error *error)
{
    return set_switch(&workbench->display.projector, "Projector mode is", words[0], error) &&
           use_theme(workbench, workbench->display.projector ? "projector" : workbench->theme, error);
}

static bool set_pane(struct workbench *workbench, char **words, struct error *error)
{
    for (size_t p = 0; p < workbench->open_count; p++)
        if (g_ascii_strcasecmp(workbench->open[p].pane->name, words[0]) == 0) {
            workbench->showing = &workbench->open[p];
            return true;
        }
    return fail(error, "There is no pane \"%s\". The top line has their names.", words[0]);
}

static bool bind(struct workbench *workbench, char **words, struct error *error)
{
    return bindings_choose(workbench, words[0], words[1], error);
}

struct command {
    struct action action;
    struct workbench *workbench;
};

/* Naming a job that is still running would make the command wait for it. */
static const char *name_if_ready(const struct entry *entry)
{
    return entry_is_ready(entry) ? entry->name : "nil";
}

static void run_command(void *state)
{
    const struct command *command = state;
    struct workbench *workbench = command->workbench;
    g_autofree char *name = spell_lua_quoted(command->action.name);
    g_autofree char *code =
        g_strdup_printf("ogive.ui.commands[%s](%s, %s)", name, name_if_ready(workbench->data),
                        name_if_ready(workbench->subject));
    workbench_show_lua(workbench, "%s", code);
    console_enter(workbench->console, code);
    workbench->awaiting = AWAITING_COMMAND;
}

static gboolean has_name(const void *command, const void *name)
{
    return ((const struct command *)command)->action.name == name;
}

/* From its name, help and hint. One of the same name gives way. */
static bool add_command(struct workbench *workbench, char **words, G_GNUC_UNUSED struct error *error)
{
    const char *name = g_intern_string(words[0]);
    guint index = workbench->commands->len;
    if (!g_ptr_array_find_with_equal_func(workbench->commands, name, has_name, &index))
        g_ptr_array_add(workbench->commands, g_new(struct command, 1));
    *(struct command *)workbench->commands->pdata[index] =
        (struct command){{name, "", *words[2] ? g_intern_string(words[2]) : NULL, g_intern_string(words[1]),
                          .run = run_command},
                         workbench};
    return true;
}

static const struct setting {
    const char *name;
    bool (*apply)(struct workbench *workbench, char **words, struct error *error);
    const char *variable; /* of the environment, which outranks the configuration file */
} settings[] = {
    {"theme", set_theme, "OGIVE_THEME"},
    {"glyphs", set_glyphs, "OGIVE_GLYPHS"},
    {"pixels", set_pixels, "OGIVE_PIXELS"},
    {"mouse", set_mouse, NULL},
    {"projector", set_projector, NULL},
    {"pane", set_pane, NULL},
    {"bind", bind, NULL},
    {"command", add_command, NULL},
};

static const struct setting *setting_named(const char *name)
{
    const struct setting *setting = settings;
    while (strcmp(setting->name, name) != 0)
        setting++;
    return setting;
}

static const char *from_environment(const struct setting *setting)
{
    const char *value = setting->variable ? g_getenv(setting->variable) : NULL;
    return value && *value ? value : NULL;
}

void workbench_set(struct workbench *workbench, const char *name, const char *value)
{
    struct error error;
    if (!setting_named(name)->apply(workbench, (char *[]){(char *)value, NULL}, &error))
        workbench_say(workbench, ROLE_ERROR, "%s", error.message);
}

void settings_show(struct workbench *workbench, const char *name, const char *value)
{
    g_autofree char *literal = spell_lua_quoted(value);
    workbench_show_lua(workbench, "ogive.ui.%s(%s)", name, literal);
}

/* The mode is on while this file exists. */
static char *projector_file(void)
{
    return g_build_filename(g_get_user_state_dir(), "ogive", "projector", NULL);
}

void settings_switch_projector(void *state)
{
    struct workbench *workbench = state;
    bool on = !workbench->display.projector;
    g_autofree char *path = projector_file(), *folder = g_path_get_dirname(path);
    settings_show(workbench, "projector", on ? "on" : "off");
    workbench_set(workbench, "projector", on ? "on" : "off");
    if (on && g_mkdir_with_parents(folder, 0700) == 0)
        file_write(path, "", 0, &(struct error){0});
    else
        unlink(path);
}

static void recall_projector(struct workbench *workbench)
{
    g_autofree char *path = projector_file();
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return;
    workbench_set(workbench, "projector", "on");
    if (from_environment(setting_named("theme")))
        use_theme(workbench, workbench->theme, &(struct error){0});
    if (!workbench->message)
        workbench_say(workbench, ROLE_TEXT, "Projector mode is still on. %s switches it off.",
                      workbench_key(workbench, "Anywhere: projector"));
}

static void grant(struct workbench *workbench, char **ui_request)
{
    const struct setting *setting = setting_named(ui_request[1]);
    struct error error;
    if ((workbench->awaiting == AWAITING_CONFIGURATION && from_environment(setting)) ||
        setting->apply(workbench, ui_request + 2, &error))
        return;
    g_autofree char *message = g_strconcat(ui_request[0], *ui_request[0] ? ": " : "", error.message, NULL);
    console_complain(workbench->console, message);
}

/* What the latest code printed: its first error, or else its first line. */
struct ending {
    char *line;
    bool failed;
    size_t lines;
};

static bool gather(const struct console_line *line, void *context)
{
    static const char LABEL[] = "error: ";
    struct ending *ending = context;
    bool failed = line->kind == LINE_ERROR;
    if (line->kind == LINE_CODE || line->kind == LINE_COMMENT)
        return line->kind == LINE_COMMENT;
    ending->lines++;
    if (failed || !ending->failed) {
        g_free(ending->line);
        *ending = (struct ending){
            g_strdup(line->text->str + (g_str_has_prefix(line->text->str, LABEL) ? strlen(LABEL) : 0)),
            failed, ending->lines};
    }
    return true;
}

static void report_ending(struct workbench *workbench)
{
    struct ending ending = {0};
    console_visit(workbench->console, gather, &ending);
    if (ending.line && workbench->showing->pane->number != PANE_LUA)
        workbench_say(workbench, ending.failed ? ROLE_ERROR : ROLE_TEXT, "%s%s", ending.line,
                      ending.lines > 1 ? "  (There is more in 7 Lua.)" : "");
    g_free(ending.line);
}

void settings_update(struct workbench *workbench)
{
    /* Asked first, since code that has ended has made all its UI requests. */
    bool ended = console_backlog(workbench->console) == 0;
    size_t granted = 0;
    for (char **ui_request; (ended || granted++ < MAX_UI_REQUESTS_AT_ONCE) &&
                            (ui_request = console_take_ui_request(workbench->console));
         g_strfreev(ui_request))
        grant(workbench, ui_request);
    if (ended && workbench->awaiting) {
        report_ending(workbench);
        workbench->awaiting = AWAITING_NOTHING;
    }
}

static bool read_file(struct workbench *workbench)
{
    g_autofree char *code = script_configuration();
    g_hash_table_remove_all(workbench->chosen_keys);
    g_ptr_array_set_size(workbench->commands, 0);
    if (code) {
        console_enter(workbench->console, code);
        workbench->awaiting = AWAITING_CONFIGURATION;
    }
    return code;
}

void settings_read_file(void *state)
{
    if (read_file(state))
        workbench_say(state, ROLE_TEXT, "Reading the configuration.");
    else
        workbench_say(state, ROLE_TEXT, "There is no %s/ogive/config.lua yet. See man ogive-config.",
                      g_get_user_config_dir());
}

void workbench_configure(struct workbench *workbench)
{
    for (size_t s = 0; s < G_N_ELEMENTS(settings); s++)
        if (from_environment(&settings[s]))
            workbench_set(workbench, settings[s].name, from_environment(&settings[s]));
    gint64 end = g_get_monotonic_time() + WAIT_MICROSECONDS;
    for (read_file(workbench); console_backlog(workbench->console) > 0 && g_get_monotonic_time() < end;)
        g_usleep(POLL_MICROSECONDS);
    settings_update(workbench);
    recall_projector(workbench);
}
