/* The pieces of a web page. All text is escaped on its way in. */
#pragma once

#include "base/table.h"
#include "plot/figure.h"

/* Each %s in `pattern` takes a text. The rest of it is mark-up. */
void html_append(GString *out, const char *pattern, ...);

/* From the document type to the start of the body. */
void html_append_head(GString *out, const char *title);

/* Columns that say nothing are left out, and rows past `most` are counted. */
void html_append_table(GString *out, const struct table *table, size_t most);

/* A table of one row, as labelled figures. */
void html_append_summary(GString *out, const struct table *summary);

/* As an image inside the page, or else the reason why there is none. `caption` may be NULL. */
void html_append_figure(GString *out, const struct figure *figure, const char *caption);
