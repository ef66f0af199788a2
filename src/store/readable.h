/* Results as text for people. Everything appended here is safe on a terminal. */
#pragma once

#include "screen/glyphs.h"
#include "store/format.h"

/* Keeps the line ends of `text`. */
void readable_lines(GString *out, const char *text);

/* Continues the last line of `out`, folding at spaces onto lines that begin with `indent` spaces. */
void readable_paragraph(GString *out, const char *text, size_t indent);

/* Pads the last line of `out` with spaces up to `column`, and with at least two. */
void readable_tab(GString *out, size_t column);

/* In aligned columns. Past `most` rows, the rest are counted. */
void readable_table(struct sink *sink, const struct table *table, size_t most);

/* The result's caution as a line, if it has one. */
void readable_caution(GString *out, const char *caution);

/* Title, caution, summary, notes and the names of the tables; or a figure, in glyphs. */
void readable_overview(GString *out, const struct result *result);

/* For the figures that any thread prints from now on, where the locale has more than ASCII. */
void readable_use_glyphs(enum glyphs glyphs);
