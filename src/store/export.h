/* Results on their way out: to a terminal, a pipe or a file. */
#pragma once

#include "ops/request.h"
#include "store/format.h"

/* Ends with NULL. */
extern const char *const export_format_names[];

/* The format of that name or, where `name` is NULL, the one that suits `path`, which may be NULL too. */
const struct format *export_format(const char *name, const char *path, struct error *error);

/* As `result_table`, where "summary" is a table too. */
const struct table *export_table(struct result *result, const char *name, struct error *error);

/* Writes the table of that name, or with NULL all that need not be asked for.
 * Without a stream the text stays in the sink. */
bool export_result(struct sink *sink, struct result *result, const struct format *format, const char *table,
                   struct error *error);

bool export_to_file(const char *path, struct result *result, const struct format *format, const char *table,
                    struct error *error);

/* Fails if `path` is a file that the request reads, or could not be written. */
bool export_check_path(const char *path, const struct request *request, struct error *error);
