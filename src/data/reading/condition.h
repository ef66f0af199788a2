/* Conditions on the rows of a sheet, such as age>=18, form=A|B or id!=17. */
#pragma once

#include "data/sheet.h"

/* Clears `keep`, a flag for each row, where the row fails. */
bool condition_apply(const struct sheet *sheet, const char *condition, bool *keep, struct error *error);

/* The same, where a cell such as "2025|2026" equals each of its words. Adds "column=value" to `unmatched`,
 * which frees them, for each value that no cell has. */
bool condition_apply_to_lists(const struct sheet *sheet, const char *condition, bool *keep,
                              GPtrArray *unmatched, struct error *error);
