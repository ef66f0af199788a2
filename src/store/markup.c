#include "store/markup.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

void markup_append_text(GString *out, const struct markup *markup, const char *text)
{
    g_autoptr(GString) safe = g_string_new("");
    text_append_safe(safe, text);
    markup->escape(out, safe->str);
}

static void append_cell(GString *out, const struct markup *markup, const struct column *column, size_t row)
{
    char buffer[CELL_SIZE];
    const char *text = column_show(column, row, buffer);
    if (column->texts) {
        markup_append_text(out, markup, text);
        return;
    }
    g_string_append(out, *text == '-' ? markup->minus : *text == '<' ? markup->below : "");
    g_string_append(out, isinf(column->numbers[row]) ? markup->infinity : text + strspn(text, "-<"));
}

void markup_append_header(GString *out, const struct markup *markup, const struct table *table)
{
    for (size_t c = 0; c < table->columns; c++)
        markup_append_text(g_string_append(out, c ? markup->between : markup->row_start), markup,
                           table->column[c]->name);
    g_string_append(out, markup->row_end);
}

void markup_write_rows(struct sink *sink, const struct markup *markup, const struct table *table)
{
    for (size_t row = 0; row < table->rows; row++) {
        for (size_t c = 0; c < table->columns; c++)
            append_cell(g_string_append(sink->text, c ? markup->between : markup->row_start), markup,
                        table->column[c], row);
        g_string_append(sink->text, markup->row_end);
        sink_spill(sink);
    }
}
