/* One table as CSV (RFC 4180), for R, a spreadsheet or a pipe. */
#include "base/text.h"
#include "store/format.h"
#include "store/number.h"
#include "store/readable.h"

#include <math.h>
#include <string.h>

static bool is_plain(const char *text)
{
    for (; *text; text++)
        if (!g_ascii_isalnum(*text) && *text != '_' && *text != '.')
            return false;
    return true;
}

/* A spreadsheet would run a cell that begins like a formula, unless an apostrophe comes first. */
static bool looks_like_formula(const char *text)
{
    const char *first = text + strspn(text, " \t\r\n");
    return *first && strchr("=+-@", *first) && !text_to_number(text, &(double){0});
}

static void append_text(GString *out, const char *text)
{
    if (is_plain(text)) {
        g_string_append(out, text);
        return;
    }
    g_autoptr(GString) safe = g_string_new(looks_like_formula(text) ? "'" : "");
    readable_lines(safe, text);
    if (strpbrk(safe->str, "\",;\n") || *safe->str == ' ' || g_str_has_suffix(safe->str, " ")) {
        g_string_replace(safe, "\"", "\"\"", 0);
        g_string_append_c(g_string_prepend_c(safe, '"'), '"');
    }
    g_string_append(out, safe->str);
}

static void append_cell(GString *out, const struct column *column, size_t row)
{
    if (column->kind == COLUMN_TEXT) {
        append_text(out, column->texts[row] ? column->texts[row] : "");
        return;
    }
    double number = column->numbers[row];
    if (isnan(number))
        return;
    if (column->kind == COLUMN_FLAG)
        g_string_append(out, number != 0 ? "true" : "false");
    else if (isinf(number))
        g_string_append(out, number > 0 ? "Inf" : "-Inf");
    else
        number_append_exact(out, number);
}

/* The end of each row. CSV has no place for a warning but a column, which takes its first sentence.
 * Raw draws go without: they are what a doubtful run is examined by, and their readers expect only numbers.
 */
static bool append_ending(GString *out, const char *caution, const struct table *table)
{
    bool marked = caution && !table_find(table, ".draw");
    if (marked) {
        g_auto(GStrv) sentences = g_strsplit(caution, ". ", 2);
        append_text(g_string_append_c(out, ','), sentences[0] ? sentences[0] : "");
    }
    g_string_append_c(out, '\n');
    return marked;
}

static void write_csv(struct sink *sink, const struct document *document)
{
    const struct table *table = document->tables[0].table;
    GString *out = sink->text;
    g_autoptr(GString) ending = g_string_new("");
    bool marked = append_ending(ending, document->result->caution, table);
    for (size_t c = 0; c < table->columns; c++)
        append_text(c ? g_string_append_c(out, ',') : out, table->column[c]->name);
    g_string_append(out, marked ? ",caution\n" : "\n");
    for (size_t row = 0; row < table->rows; row++) {
        for (size_t c = 0; c < table->columns; c++)
            append_cell(c ? g_string_append_c(out, ',') : out, table->column[c], row);
        g_string_append_len(out, ending->str, (gssize)ending->len);
        sink_spill(sink);
    }
}

const struct format csv_format = {"csv", HOLDS_ONE_TABLE, .write = write_csv};
