/* Writing files so that a crash or a full disk never leaves half of one. */
#pragma once

#include "base/error.h"

#include <stddef.h>

bool file_write(const char *path, const char *bytes, size_t size, struct error *error);

/* With the home folder in place of a leading ~/, as a shell has it. The caller frees it. */
char *file_expand_home(const char *path);

/* Whether two paths lead to the same existing file. */
bool file_same(const char *a, const char *b);
