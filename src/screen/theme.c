#include "screen/theme.h"

#include "base/bundle.h"

#include <string.h>

#define BUNDLED_FOLDER "themes/"
#define SUFFIX ".ini"
#define GROUP "styles"

static const char *const role_names[ROLE_COUNT + 1] = {
    "text",    "faint", "heading", "border",  "focus",   "selected", "key",     "code",   "good",
    "warning", "error", "series1", "series2", "series3", "series4",  "series5", "series6"};

static const char *const colour_names[] = {"black",   "red",  "green", "yellow", "blue",
                                           "magenta", "cyan", "white", NULL};

enum role role_of_series(size_t index)
{
    return ROLE_SERIES + index % SERIES_COLOURS;
}

static int position(const char *const *names, const char *word)
{
    for (int i = 0; names[i]; i++)
        if (strcmp(names[i], word) == 0)
            return i;
    return -1;
}

static bool read_colour(const char *word, int *colour)
{
    guint64 number;
    *colour = g_ascii_string_to_unsigned(word, 10, 0, 255, &number, NULL) ? (int)number
                                                                          : position(colour_names, word);
    return *colour >= 0;
}

/* Such as "bold white on blue". */
static bool read_style(const char *text, struct style *style)
{
    static const char *const attribute_names[] = {"bold", "dim", "underline", "reverse", NULL};
    bool *attributes[] = {&style->bold, &style->dim, &style->underline, &style->reverse};
    int *colour = &style->colour;
    g_auto(GStrv) words = g_strsplit_set(text, " \t", -1);
    for (char **word = words; *word; word++) {
        int attribute = position(attribute_names, *word);
        if (attribute >= 0)
            *attributes[attribute] = true;
        else if (strcmp(*word, "on") == 0)
            colour = &style->background;
        else if (**word && !read_colour(*word, colour))
            return false;
    }
    return true;
}

static bool read_theme(GKeyFile *file, const char *path, struct theme *theme, struct error *error)
{
    struct theme read;
    for (int role = 0; role < ROLE_COUNT; role++)
        read.style[role] = (struct style){.colour = COLOUR_DEFAULT, .background = COLOUR_DEFAULT};
    g_auto(GStrv) names = g_key_file_get_keys(file, GROUP, NULL, NULL);
    if (!names)
        return fail(error, "%s has no [" GROUP "] section.", path);
    for (char **name = names; *name; name++) {
        int role = position(role_names, *name);
        g_autofree char *text = g_key_file_get_value(file, GROUP, *name, NULL);
        if (role < 0)
            return fail(error, "%s: there is no role \"%s\". See ogive-workbench(7) for the list.", path,
                        *name);
        if (!read_style(text, &read.style[role]))
            return fail(error, "%s, %s: \"%s\" is not a style. Write one such as \"bold white on blue\".",
                        path, *name, text);
    }
    *theme = read;
    return true;
}

static char *user_folder(void)
{
    return g_build_filename(g_get_user_config_dir(), "ogive", "themes", NULL);
}

bool theme_load(struct theme *theme, const char *name, struct error *error)
{
    g_autofree char *folder = user_folder();
    g_autofree char *path = g_strconcat(folder, "/", name, SUFFIX, NULL);
    g_autofree char *bundled_path = g_strconcat(BUNDLED_FOLDER, name, SUFFIX, NULL);
    const struct bundled *bundled = bundle_find(bundled_path);
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_autoptr(GError) cause = NULL;
    if (bundled && !g_file_test(path, G_FILE_TEST_EXISTS))
        g_key_file_load_from_data(file, bundled->bytes, bundled->size, G_KEY_FILE_NONE, &cause);
    else
        g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, &cause);
    if (cause)
        return fail(error, "Cannot read the theme %s: %s.", path, cause->message);
    return read_theme(file, path, theme, error);
}

static void add_name(GPtrArray *names, const char *file)
{
    if (!g_str_has_suffix(file, SUFFIX))
        return;
    g_autofree char *name = g_strndup(file, strlen(file) - strlen(SUFFIX));
    if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
        g_ptr_array_add(names, g_steal_pointer(&name));
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *theme_names(void)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (const struct bundled *file = bundle_files; file->path; file++)
        if (g_str_has_prefix(file->path, BUNDLED_FOLDER))
            add_name(names, file->path + strlen(BUNDLED_FOLDER));
    g_autofree char *path = user_folder();
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *file; folder && (file = g_dir_read_name(folder));)
        add_name(names, file);
    g_ptr_array_sort(names, compare_names);
    return names;
}
