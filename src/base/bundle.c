#include "base/bundle.h"

#include <string.h>

const struct bundled *bundle_find(const char *path)
{
    for (const struct bundled *file = bundle_files; file->path; file++)
        if (strcmp(file->path, path) == 0)
            return file;
    return NULL;
}
