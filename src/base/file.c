#include "base/file.h"

#include <glib.h>
#include <stdlib.h>
#include <sys/stat.h>

bool file_write(const char *path, const char *bytes, size_t size, struct error *error)
{
    /* Renaming over a link or a device would replace it rather than write to it. */
    g_autofree char *target = realpath(path, NULL);
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode))
        return fail(error, "%s is not an ordinary file. Name a file to write to.", path);
    g_autoptr(GError) cause = NULL;
    if (g_file_set_contents_full(target ? target : path, bytes, (gssize)size, G_FILE_SET_CONTENTS_CONSISTENT,
                                 exists ? (int)(status.st_mode & 0777) : 0666, &cause))
        return true;
    return fail(error, "%s cannot be written: %s.", path, cause->message);
}

char *file_expand_home(const char *path)
{
    bool at_home = g_str_equal(path, "~") || g_str_has_prefix(path, "~/");
    return at_home ? g_strconcat(g_get_home_dir(), path + 1, NULL) : g_strdup(path);
}

bool file_same(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}
