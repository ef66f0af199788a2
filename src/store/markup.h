/* What Markdown and LaTeX share: rows of escaped cells, rounded as they are on the screen. */
#pragma once

#include "store/format.h"

struct markup {
    void (*escape)(GString *out, const char *text);
    const char *row_start, *between, *row_end, *minus, *below, *infinity;
};

void markup_append_text(GString *out, const struct markup *markup, const char *text);
void markup_append_header(GString *out, const struct markup *markup, const struct table *table);
void markup_write_rows(struct sink *sink, const struct markup *markup, const struct table *table);
