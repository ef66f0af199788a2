/* Sheets that do not yet have a row for each person and a column for each item.
 * Each function returns a sheet that the caller releases: the same one where there is nothing to do. */
#pragma once

#include "data/reading/reading.h"

/* `columns` names the person, item and response columns. It may instead be "auto", which insists on a long
 * file, or "none"; when it is empty, the file is long if its columns' names say so.
 * A person gets a row for each occasion, and for each combination of the facets. */
struct sheet *reshape_long(struct sheet *sheet, const char *const *columns, const struct recipe *recipe,
                           struct error *error);

/* Splits a column that holds one string of answers for each person. `column` may be "none", or NULL to look.
 */
struct sheet *reshape_strings(struct sheet *sheet, const char *column, struct error *error);

/* For a file with a row for each item and a column for each person. */
struct sheet *reshape_transposed(const struct sheet *sheet, enum rules rules, struct error *error);

/* The column that would name the items of such a file: the first or the last. Otherwise -1. */
int transposed_names_column(const struct sheet *sheet, enum rules rules);

/* The rows of several files, under all their columns and one that names each row's file. It is always a new
 * sheet. */
struct sheet *reshape_stacked(struct sheet *const *sheets, size_t count, struct error *error);
