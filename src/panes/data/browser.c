#include "panes/data/browser.h"

#include "base/file.h"
#include "base/text.h"

#include <glib/gstdio.h>
#include <string.h>

/* A look at a path, which may be on a slow disk. */
struct listing {
    char *path;
    struct table *files; /* NULL unless it is a folder that can be read */
    GError *error;
};

static int compare_names(const void *a, const void *b)
{
    return text_natural_order(*(char *const *)a, *(char *const *)b);
}

static void add_file(struct table *files, const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    GStatBuf status = {0};
    g_stat(path, &status);
    bool is_folder = S_ISDIR(status.st_mode);
    g_autofree char *shown = g_strconcat(name, is_folder ? "/" : "", NULL);
    g_autofree char *size = g_format_size(status.st_size);
    table_add_row(files);
    table_put_text(files, "name", shown);
    table_put_text(files, "size", is_folder ? NULL : size);
}

static void list_folder(void *parcel)
{
    struct listing *listing = parcel;
    if (!g_file_test(listing->path, G_FILE_TEST_IS_DIR))
        return;
    g_autoptr(GDir) folder = g_dir_open(listing->path, 0, &listing->error);
    if (!folder)
        return;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(folder));)
        if (name[0] != '.')
            g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, compare_names);
    listing->files = table_new(0);
    add_file(listing->files, listing->path, "..");
    for (size_t i = 0; i < names->len; i++)
        add_file(listing->files, listing->path, names->pdata[i]);
}

static void free_listing(void *parcel)
{
    struct listing *listing = parcel;
    table_free(listing->files);
    g_clear_error(&listing->error);
    g_free(listing->path);
    g_free(listing);
}

static void visit(void *state, const char *name)
{
    static const struct background_kind kind = {list_folder, .free = free_listing};
    struct browser *browser = state;
    g_autofree char *path = file_expand_home(name);
    struct listing *listing = g_new0(struct listing, 1);
    listing->path = g_canonicalize_filename(path, browser->folder);
    background_send(&browser->listing, &kind, listing);
}

static void pick(void *state, const struct table *files, size_t row)
{
    g_autofree char *name = g_strconcat("./", table_text(files, "name", row), NULL);
    visit(state, name);
}

void browser_open(struct browser *browser)
{
    visit(browser, ".");
}

/* A file under the working folder goes by its short name, which reads better in the Lua and shell lines. */
static void read_file(struct browser *browser, const char *path)
{
    g_autofree char *here = g_get_current_dir();
    size_t length = strlen(here);
    bool below = strncmp(path, here, length) == 0 && path[length] == '/' && path[length + 1] != '-';
    workbench_read(browser->workbench, below ? path + length + 1 : path);
}

void browser_update(struct browser *browser)
{
    struct listing *listing = background_collect(&browser->listing);
    if (!listing)
        return;
    if (listing->error) {
        workbench_say(browser->workbench, ROLE_ERROR, "%s.", listing->error->message);
    } else if (!listing->files) {
        read_file(browser, listing->path);
    } else {
        g_free(browser->folder);
        browser->folder = g_steal_pointer(&listing->path);
        g_autofree char *title = g_strdup_printf("Open a file in %s, or type a path", browser->folder);
        workbench_offer(browser->workbench, (struct menu){title, g_steal_pointer(&listing->files),
                                                          .pick = pick, .other = visit, .state = browser});
    }
    free_listing(listing);
}

void browser_clear(struct browser *browser)
{
    background_cancel(&browser->listing);
    g_free(browser->folder);
}
