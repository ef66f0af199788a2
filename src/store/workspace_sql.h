/* The SQL of a workspace file. A failure's message is the bare cause. */
#pragma once

#include "store/workspace_file.h"

/* "OGIV", at offset 68 of the file. */
enum { APPLICATION_ID = 0x4F474956 };

/* Into an empty file. */
bool sql_write(const char *path, const struct stored *stored, const char *stamp, struct error *error);

/* Returns the stamp, which the caller frees. With no `stored` it reads that alone. */
char *sql_read(const char *path, struct stored *stored, struct error *error);
