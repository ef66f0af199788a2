/* The layouts in which quiz and survey systems export their responses. */
#pragma once

#include "data/sheet.h"

struct export_layout;

/* The layout whose header is that row of a sheet with no names yet, or NULL. */
const struct export_layout *export_with_header(const struct sheet *sheet, size_t row);

/* Whether a row below the header is empty or one of the layout's own, rather than a person. */
bool export_has_row(const struct export_layout *layout, const struct sheet *sheet, size_t header, size_t row);

/* Once the columns have names, and while the header is still a row: labels them, and leaves one column for
 * each question. Returns, by column, those to drop; the caller frees it. */
bool *export_arrange(const struct export_layout *layout, struct sheet *sheet, size_t header);

/* Once only people's rows are left: says what each column holds. */
void export_mark_columns(const struct export_layout *layout, struct sheet *sheet);

/* The same for a sheet that came with its names, if they are those of some layout. */
void export_recognize(struct sheet *sheet);
