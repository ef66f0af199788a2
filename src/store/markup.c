/* Tables as Markdown and LaTeX, rounded as they are on the screen. */
#include "base/text.h"
#include "store/format.h"

#include <math.h>
#include <string.h>

/* A table longer than this would not fit on a page. */
enum { PAGE_ROWS = 40 };

struct markup {
    void (*escape)(GString *out, const char *text);
    const char *row_start, *between, *row_end, *minus, *infinity;
};

static void append_text(GString *out, const struct markup *markup, const char *text)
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
        append_text(out, markup, text);
        return;
    }
    g_string_append(out, *text == '-' ? markup->minus : "");
    g_string_append(out, isinf(column->numbers[row]) ? markup->infinity : text + (*text == '-'));
}

static void append_header(GString *out, const struct markup *markup, const struct table *table)
{
    for (size_t c = 0; c < table->columns; c++)
        append_text(g_string_append(out, c ? markup->between : markup->row_start), markup,
                    table->column[c]->name);
    g_string_append(out, markup->row_end);
}

static void write_rows(struct sink *sink, const struct markup *markup, const struct table *table)
{
    for (size_t row = 0; row < table->rows; row++) {
        for (size_t c = 0; c < table->columns; c++)
            append_cell(g_string_append(sink->text, c ? markup->between : markup->row_start), markup,
                        table->column[c], row);
        g_string_append(sink->text, markup->row_end);
        sink_spill(sink);
    }
}

/* An underscore inside a word is no mark-up, and names are full of them. A colon or an at sign could
 * make a link, an emoji or a citation. */
static void escape_markdown(GString *out, const char *text)
{
    for (const char *at = text; *at; at++) {
        bool inside = at > text && g_ascii_isalnum(at[-1]) && g_ascii_isalnum(at[1]);
        bool special = *at == '_'   ? !inside
                       : *at == ':' ? at[1] && at[1] != ' '
                                    : !!strchr("\\`*[]|~$^@#{}", *at);
        if (*at == '<' || *at == '&')
            g_string_append(out, *at == '<' ? "&lt;" : "&amp;");
        else
            g_string_append_c(special ? g_string_append_c(out, '\\') : out, *at);
    }
}

static const struct markup markdown = {escape_markdown, "| ", " | ", " |\n", "-", "inf"};

static void write_markdown_table(struct sink *sink, const struct table *table)
{
    if (table->columns == 0) {
        g_string_append(sink->text, "None.\n");
        return;
    }
    append_header(sink->text, &markdown, table);
    for (size_t c = 0; c < table->columns; c++)
        g_string_append(sink->text, table->column[c]->texts ? "|:--" : "|--:");
    g_string_append(sink->text, "|\n");
    write_rows(sink, &markdown, table);
}

static void append_paragraph(GString *out, const char *start, const char *text)
{
    append_text(g_string_append(out, start), &markdown, text);
    g_string_append(out, "\n\n");
}

static void write_markdown(struct sink *sink, const struct document *document)
{
    const struct result *result = document->result;
    if (!document->chosen)
        append_paragraph(sink->text, "# ", result->title);
    if (result->caution)
        append_paragraph(sink->text, "**Caution:** ", result->caution);
    for (size_t n = 0; !document->chosen && n < result->notes->len; n++)
        append_paragraph(sink->text, "Note: ", result->notes->pdata[n]);
    if (!document->chosen)
        write_markdown_table(sink, result->summary);
    for (size_t t = 0; t < document->count; t++) {
        if (!document->chosen)
            append_paragraph(sink->text, "\n## ", document->tables[t].name);
        write_markdown_table(sink, document->tables[t].table);
    }
}

/* Braces keep a leading bracket or star from joining the \\ before it, and pairs from becoming ligatures. */
static void escape_latex(GString *out, const char *text)
{
    static const char *const commands[128] = {
        ['\\'] = "\\textbackslash{}",
        ['~'] = "\\textasciitilde{}",
        ['^'] = "\\textasciicircum{}",
        ['<'] = "\\textless{}",
        ['>'] = "\\textgreater{}",
        ['|'] = "\\textbar{}",
        ['`'] = "\\textasciigrave{}",
        ['['] = "{[}",
        ['*'] = "{*}",
    };
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        if (*at < G_N_ELEMENTS(commands) && commands[*at])
            g_string_append(out, commands[*at]);
        else
            g_string_append_printf(out, "%s%c%s", strchr("&%$#_{}", *at) ? "\\" : "", *at,
                                   at[1] == *at && strchr("-',", *at) ? "{}" : "");
}

static const struct markup latex = {escape_latex, "", " & ", " \\\\\n", "$-$", "$\\infty$"};

static void write_latex(struct sink *sink, const struct document *document)
{
    const struct table *table = document->tables->table;
    GString *out = sink->text;
    bool paged = table->rows > PAGE_ROWS;
    const char *environment = paged ? "longtable" : "tabular";
    g_string_append_printf(out, "%% Needs \\usepackage{booktabs%s}\n\\begin{%s}{%s",
                           paged ? ",longtable" : "", environment, table->columns ? "" : "l");
    for (size_t c = 0; c < table->columns; c++)
        g_string_append_c(out, table->column[c]->texts ? 'l' : 'r');
    append_header(g_string_append(out, "}\n\\toprule\n"), &latex, table);
    g_string_append(out, paged ? "\\midrule\n\\endhead\n" : "\\midrule\n");
    write_rows(sink, &latex, table);
    g_string_append_printf(out, "\\bottomrule\n\\end{%s}\n", environment);
    if (document->result->caution) {
        append_text(g_string_append(out, "\\par\\smallskip\\textbf{Caution:} "), &latex,
                    document->result->caution);
        g_string_append_c(out, '\n');
    }
}

const struct format markdown_format = {"markdown", HOLDS_TABLES, write_markdown, .ending = "md"};
const struct format latex_format = {"latex", HOLDS_ONE_TABLE, write_latex, .ending = "tex"};
