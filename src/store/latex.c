#include "base/text.h"
#include "store/markup.h"

#include <math.h>
#include <string.h>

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

static const struct markup latex = {escape_latex, "", " & ", " \\\\\n", "$-$", "$<$", "$\\infty$"};

/* What fits on a page of the standard article class, and the widths of a digit and of the gap between
 * columns, in points: as usual, and in the small type of a table that would be too wide. */
enum { PAGE_ROWS = 40, PAGE_WIDTH = 345, INDENT = 15 };
static const struct type_size {
    double digit, gap;
} USUAL_TYPE = {5, 12}, SMALL_TYPE = {4.25, 6};

/* In digits, erring on the wide side. */
static double latex_width(const char *text)
{
    double width = (double)text_width(text);
    for (; *text; text++)
        width += g_ascii_isupper(*text) || strchr("mw-<", *text) ? 0.6
                 : strchr(".,ilt ", *text)                       ? -0.2
                                                                 : 0.1 * g_ascii_isalpha(*text);
    return width;
}

static double column_width(const struct table *table, size_t c)
{
    char buffer[CELL_SIZE];
    double width = latex_width(table->column[c]->name);
    for (size_t row = 0; row < table->rows; row++)
        width = fmax(width, latex_width(column_show(table->column[c], row, buffer)));
    return width;
}

static void write_tabular(struct sink *sink, const struct table *table, const char *alignment)
{
    bool paged = table->rows > PAGE_ROWS;
    const char *environment = paged ? "longtable" : "tabular";
    g_string_append_printf(sink->text, "\\begin{%s}{%s}\n\\toprule\n", environment,
                           *alignment ? alignment : "l");
    markup_append_header(sink->text, &latex, table);
    g_string_append(sink->text, paged ? "\\midrule\n\\endhead\n" : "\\midrule\n");
    markup_write_rows(sink, &latex, table);
    g_string_append_printf(sink->text, "\\bottomrule\n\\end{%s}\n", environment);
}

/* Some of a table's columns, which are set together. */
struct panel {
    struct table table;
    GString *alignment;
    double room;
};

/* Text that is wider than `most` points is wrapped. */
static void panel_add(struct panel *panel, struct column *column, double width, double most)
{
    panel->table.column[panel->table.columns++] = column;
    panel->room -= fmin(width, most);
    if (width > most && column->texts)
        g_string_append_printf(panel->alignment, "p{%.0fpt}", floor(most - SMALL_TYPE.gap));
    else
        g_string_append_c(panel->alignment, column->texts ? 'l' : 'r');
}

/* One under another, each starting with the columns that name the rows. */
static void write_panels(struct sink *sink, const struct table *table, double *width)
{
    g_autofree struct column **columns = g_new(struct column *, table->columns);
    g_autoptr(GString) alignment = g_string_new("");
    for (size_t c = 0; c < table->columns; c++)
        width[c] = width[c] * SMALL_TYPE.digit + SMALL_TYPE.gap;
    size_t names = 1;
    for (double used = *width; names + 1 < table->columns && table->column[names]->kind != COLUMN_NUMBER &&
                               table->column[names]->kind != COLUMN_FLAG &&
                               (used += width[names]) < PAGE_WIDTH / 2.0;)
        names++;
    g_string_append(sink->text, "\\begingroup\\footnotesize\\setlength{\\tabcolsep}{3pt}\n");
    size_t next = names;
    do {
        struct panel panel = {{table->rows, .column = columns}, g_string_truncate(alignment, 0), PAGE_WIDTH};
        for (size_t c = 0; c < names; c++)
            panel_add(&panel, table->column[c], width[c], PAGE_WIDTH / 2.0);
        for (; next < table->columns && (panel.table.columns == names || width[next] <= panel.room); next++)
            panel_add(&panel, table->column[next], width[next], panel.room);
        g_string_append(sink->text, table->rows > PAGE_ROWS ? "" : "\\noindent");
        write_tabular(sink, &panel.table, alignment->str);
        g_string_append(sink->text, next < table->columns ? "\\par\\medskip\n" : "\\par\\endgroup\n");
    } while (next < table->columns);
}

static void write_latex(struct sink *sink, const struct document *document)
{
    const struct table *table = document->tables->table;
    GString *out = sink->text;
    g_string_append_printf(out, "%% Needs \\usepackage{booktabs%s}\n",
                           table->rows > PAGE_ROWS ? ",longtable" : "");
    g_autofree double *width = g_new0(double, table->columns + 1);
    g_autoptr(GString) alignment = g_string_new("");
    double total = INDENT;
    for (size_t c = 0; c < table->columns; c++) {
        total += (width[c] = column_width(table, c)) * USUAL_TYPE.digit + USUAL_TYPE.gap;
        g_string_append_c(alignment, table->column[c]->texts ? 'l' : 'r');
    }
    if (total > PAGE_WIDTH)
        write_panels(sink, table, width);
    else
        write_tabular(sink, table, alignment->str);
    if (document->result->caution) {
        markup_append_text(g_string_append(out, "\\par\\smallskip\\textbf{Caution:} "), &latex,
                           document->result->caution);
        g_string_append_c(out, '\n');
    }
}

const struct format latex_format = {"latex", HOLDS_ONE_TABLE, write_latex, .ending = "tex"};
