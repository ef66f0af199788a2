/* Which rows of a text file or worksheet are the header, which are data, and which are neither. */
#include "base/text.h"
#include "data/cell.h"
#include "data/formats/exports.h"
#include "data/formats/formats.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { HEADER_SEARCH = 60, EXPORT_SEARCH = 6, FEW_VALUES = 16 };
static const size_t NO_HEADER = SIZE_MAX;
static const char RULING[] = "-=_+:`~ ";

struct layout {
    struct sheet *sheet;
    const uint16_t *widths;
    struct profile *profile;
    size_t used; /* columns that hold more than a remark or two */
    size_t header;
    const struct export_layout *export; /* or NULL */
};

struct row_view {
    size_t filled, texts;
    size_t names; /* cells unlike the rest of their column */
    size_t words; /* text in a column of numbers */
};

static bool alike(const char *a, const char *b)
{
    size_t first = strlen(a), second = strlen(b);
    return !strpbrk(a, "0123456789") == !strpbrk(b, "0123456789") &&
           4 * MIN(first, second) >= 3 * MAX(first, second);
}

static bool has_few_values(const struct profile *profile)
{
    return profile->distinct <= FEW_VALUES && profile->filled >= 4 * profile->distinct;
}

static struct row_view view_row(const struct layout *layout, size_t row)
{
    const struct sheet *sheet = layout->sheet;
    struct row_view view = {0};
    for (size_t c = 0; c < sheet->columns; c++) {
        const struct value *value = sheet_value(&sheet->column[c], row);
        const struct profile *profile = &layout->profile[c];
        if (value->blank)
            continue;
        bool text = isnan(value->number), among_numbers = 3 * profile->numbers >= profile->filled;
        const char *last = sheet_value(&sheet->column[c], sheet->rows - 1)->text;
        bool odd = text && (sheet->rows == 1 ? value->text[1] : !alike(value->text, last));
        view.filled++;
        if (c == 0 && g_ascii_strcasecmp(value->text, "key") == 0)
            continue; /* the row of right answers in a file with no header */
        view.texts += text;
        view.words += text && among_numbers;
        view.names += (text && among_numbers) || (value->count == 1 && (has_few_values(profile) || odd));
    }
    return view;
}

/* Items are often named 1, 2, 3 and so on. */
static bool is_numbering(const struct sheet *sheet, size_t row)
{
    size_t run = 0;
    for (size_t c = 0; c < sheet->columns; c++) {
        double number = sheet_value(&sheet->column[c], row)->number;
        if (!isnan(number) && number != (double)++run)
            return false;
    }
    return run >= 5;
}

/* The row most like a header, before the data begin. */
static size_t find_header(const struct layout *layout)
{
    size_t best = NO_HEADER, most = 0;
    for (size_t row = 0; row < MIN(layout->sheet->rows, HEADER_SEARCH); row++) {
        struct row_view view = view_row(layout, row);
        if (best == NO_HEADER && is_numbering(layout->sheet, row))
            view.names = view.filled;
        if (2 * view.filled <= layout->used)
            continue;
        if (2 * view.names >= view.filled + !view.texts && view.filled > most) {
            most = view.filled;
            best = row;
        } else if (best != NO_HEADER || view.filled > 2) {
            break;
        }
    }
    return best;
}

static bool choose_header(struct layout *layout, const char *given, struct error *error)
{
    const struct sheet *sheet = layout->sheet;
    layout->header = given ? NO_HEADER : find_header(layout);
    if (!given || g_ascii_strcasecmp(given, "none") == 0)
        return true;
    for (size_t row = 0; row < sheet->rows; row++)
        if (sheet->line[row] == strtoul(given, NULL, 10))
            layout->header = row;
    return layout->header != NO_HEADER ||
           fail_usage(
               error,
               "%s has nothing on %s \"%s\". header takes the number of the %s with the names, or none.",
               sheet->name, sheet->row_word, given, sheet->row_word);
}

static void find_export(struct layout *layout, const char *given)
{
    for (size_t row = 0; row < layout->sheet->rows && !layout->export; row++) {
        if (given ? row == layout->header : row < EXPORT_SEARCH)
            layout->export = export_with_header(layout->sheet, row);
        else if (!given || layout->header == NO_HEADER)
            return;
        layout->header = layout->export ? row : layout->header;
    }
}

/* R's write.table leaves out the name of its first column. */
static bool header_lacks_first_name(const struct layout *layout)
{
    size_t first = layout->header + 1;
    const struct sheet *sheet = layout->sheet;
    return layout->widths && layout->header != NO_HEADER && first < sheet->rows &&
           layout->widths[first] == layout->widths[layout->header] + 1 &&
           layout->profile[0].distinct >= sheet->rows - first &&
           layout->profile[layout->widths[first] - 1].filled > 0;
}

/* A name that was merged over two rows of a worksheet is left in the upper one when that is saved as text. */
static bool has_upper_header(const struct layout *layout)
{
    const struct sheet *sheet = layout->sheet;
    size_t headings = 0, names = 0;
    for (size_t c = 0; layout->header != NO_HEADER && layout->header > 0 && c < sheet->columns; c++) {
        const struct value *upper = sheet_value(&sheet->column[c], layout->header - 1);
        if (!upper->blank && isnan(upper->number))
            ++*(sheet_cell(&sheet->column[c], layout->header) ? &headings : &names);
    }
    return headings > 0 && names > 0;
}

static void name_columns(const struct layout *layout)
{
    struct sheet *sheet = layout->sheet;
    size_t shift = header_lacks_first_name(layout);
    bool two_rows = !shift && has_upper_header(layout);
    for (size_t c = 0; c < sheet->columns; c++) {
        struct sheet_column *column = &sheet->column[c];
        bool headed = layout->header != NO_HEADER && c >= shift;
        size_t row = layout->header -
                     (two_rows && !sheet_cell(column, layout->header) && layout->profile[c].filled > 1);
        g_autofree char *name = g_utf8_normalize(headed ? sheet_value(column - shift, row)->text : "", -1,
                                                 G_NORMALIZE_DEFAULT_COMPOSE);
        column->unnamed = !*name;
        column->name = *name ? sheet_printf(sheet, "%s", name) : sheet_printf(sheet, "V%zu", c + 1);
    }
}

/* A system may well repeat a question's text, and its user cannot help it. */
static bool make_names_distinct(const struct layout *layout, const bool *dropped, struct error *error)
{
    struct sheet *sheet = layout->sheet;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t c = 0; c < sheet->columns; c++) {
        struct sheet_column *column = &sheet->column[c];
        if (dropped[c])
            continue;
        if (layout->export && g_hash_table_contains(seen, column->name))
            column->name = sheet_printf(sheet, "%s (column %zu)", column->name, c + 1);
        size_t earlier = GPOINTER_TO_SIZE(g_hash_table_lookup(seen, column->name));
        if (earlier)
            return sheet_fail(
                sheet, layout->header, NULL, error,
                "columns %zu and %zu are both named \"%s\". Rename one; or, if this %s is not the "
                "header, give --header with the right number or none.",
                earlier, c + 1, column->name, sheet->row_word);
        g_hash_table_insert(seen, (void *)column->name, GSIZE_TO_POINTER(c + 1));
    }
    return true;
}

static const struct value *first_filled(const struct sheet *sheet, size_t row)
{
    size_t c = 0;
    while (c + 1 < sheet->columns && !sheet_cell(&sheet->column[c], row))
        c++;
    return sheet_value(&sheet->column[c], row);
}

static bool repeats_row(const struct sheet *sheet, size_t row, size_t other)
{
    for (size_t c = 0; c < sheet->columns; c++)
        if (sheet_cell(&sheet->column[c], row) != sheet_cell(&sheet->column[c], other))
            return false;
    return true;
}

/* A comment, a rule of dashes, or the header again at the top of a page. */
static bool is_decoration(const struct layout *layout, size_t row)
{
    const struct sheet *sheet = layout->sheet;
    const char *text = first_filled(sheet, row)->text;
    if (layout->header != NO_HEADER && repeats_row(sheet, row, layout->header))
        return true;
    if (text[0] == '#')
        return text[1] == ' ' || (layout->widths && 2 * (size_t)layout->widths[row] <= layout->used);
    bool rule = text[0] && text[1] && !text[strspn(text, RULING)];
    for (size_t c = 0; rule && c < sheet->columns; c++) {
        text = sheet_value(&sheet->column[c], row)->text;
        rule = !text[strspn(text, RULING)];
    }
    return rule;
}

/* Whether a value is a fraction that nobody else has, and the others' mean to one decimal or more. */
static bool is_mean_of(const struct sheet_column *column, const struct value *own)
{
    if (own->count != 1 || own->number == round(own->number))
        return false;
    double sum = 0, count = 0;
    for (const struct value *value = column->value; value < column->value + column->values; value++)
        if (value != own && !value->blank && !isnan(value->number)) {
            sum += value->number * value->count;
            count += value->count;
        }
    return count > 0 && fabs(own->number - sum / count) < 0.051;
}

/* A row of means loses its label when the names are deleted from a file. */
static bool holds_means(const struct layout *layout, size_t row)
{
    size_t scores = 0, means = 0;
    for (size_t c = 0; c < layout->sheet->columns; c++) {
        const struct sheet_column *column = &layout->sheet->column[c];
        const struct value *value = sheet_value(column, row);
        if (value->blank || isnan(value->number) || !has_few_values(&layout->profile[c]))
            continue;
        scores++;
        means += is_mean_of(column, value);
    }
    return means >= 3 && 2 * means > scores;
}

/* A row of totals or means, or a line of prose, under the table. */
static bool is_footer(const struct layout *layout, size_t row)
{
    static const char *const words[] = {
        "total", "totals", "grand total", "total:", "sum", "mean", "average", NULL};
    const struct value *value = first_filled(layout->sheet, row);
    bool prose = strchr(value->text, ' ') && layout->used > 2 && view_row(layout, row).filled == 1 &&
                 !strchr(sheet_value(&layout->sheet->column[0], layout->sheet->rows / 2)->text, ' ');
    return prose || (value->count == 1 && cell_among(value, words)) || holds_means(layout, row);
}

/* The first column in which a row has text, or else the first of all. */
static const struct sheet_column *label_column(const struct sheet *sheet, size_t row)
{
    for (const struct sheet_column *column = sheet->column; column < sheet->column + sheet->columns; column++)
        if (!sheet_value(column, row)->blank && isnan(sheet_value(column, row)->number))
            return column;
    return sheet->column;
}

/* A row of points, means or the like at either end of the table. Max may be a person, and difficulty an item,
 * so such words count only beside a surer one or among ids with digits. */
static bool is_summary(const struct layout *layout, size_t row, bool beside_another)
{
    static const char SURE[] =
        "^((max(imum|\\.)?|possible|total|available)[ "
        "_](points?|scores?|marks?|possible|correct)|(points?|marks?)[ _](possible|available)|out of|"
        "((overall|class|group|item|column)[ _])?(average|mean|median|total)s?([ "
        "_]score)?|avg|sum|s\\.?d\\.?|st(andar)?d\\.?[ _]?dev(iation|\\.)?|"
        "(%|percent|pct|proportion|number|n|#)[ _]?(correct|right)|p[ _-]?values?|item[ "
        "_](difficulty|discrimination)|mittelwert|summe)\\W*$",
                      LIKELY[] = "^(max|min|maximum|minimum|n|p|count|points?|pts|marks|weights?|difficulty|"
                                 "discrimination|facility|punkte)\\W*$";
    const struct sheet *sheet = layout->sheet;
    const struct sheet_column *labels = label_column(sheet, row);
    const struct value *label = sheet_value(labels, row);
    if (layout->header == NO_HEADER || label->count != 1 || !isnan(label->number))
        return false;
    bool numbered = strpbrk(sheet_value(labels, sheet->rows / 2)->text, G_CSET_DIGITS);
    g_autofree char *text = cell_fold(label->text);
    return g_regex_match_simple(SURE, text, 0, 0) ||
           ((numbered || beside_another) && g_regex_match_simple(LIKELY, text, 0, 0));
}

/* They may lie on either side of keys and empty rows. */
static void drop_summaries(const struct layout *layout, size_t first, size_t end, bool *keep)
{
    enum { NEAR_AN_END = 12 };
    for (int from_last = 0; from_last < 2; from_last++) {
        size_t reach = 0;
        bool sure = false;
        for (; reach < MIN(end - first, NEAR_AN_END); reach++) {
            size_t row = from_last ? end - 1 - reach : first + reach;
            const char *label = sheet_value(label_column(layout->sheet, row), row)->text;
            if (!sheet_row_is_empty(layout->sheet, row) && !text_contains(label, "key") &&
                !is_summary(layout, row, true))
                break;
            sure |= is_summary(layout, row, false);
        }
        for (size_t n = 0; sure && n < reach; n++) {
            size_t row = from_last ? end - 1 - n : first + n;
            keep[row] &= !sheet_row_is_empty(layout->sheet, row) && !is_summary(layout, row, true);
        }
    }
}

static bool is_second_header(const struct layout *layout, size_t row)
{
    struct row_view view = view_row(layout, row);
    return layout->header != NO_HEADER && row <= layout->header + 2 &&
           (view.filled > 1 || !sheet_cell(layout->sheet->column, row)) && view.names == view.filled &&
           2 * view.words > view.filled;
}

static void remark_on_skipped(const struct layout *layout, const bool *keep)
{
    enum { MAX_NAMED = 4 };
    struct sheet *sheet = layout->sheet;
    const char *lines[MAX_NAMED];
    size_t count = 0;
    for (size_t row = 0; row < sheet->rows; row++)
        if (!keep[row] && row != layout->header && !sheet_row_is_empty(sheet, row) && count++ < MAX_NAMED)
            lines[count - 1] = sheet_printf(sheet, "%u", sheet->line[row]);
    g_autoptr(GString) list = g_string_new("");
    text_append_list(list, lines, count, MAX_NAMED);
    if (count)
        sheet_remark(sheet, "Skipped as titles, remarks or totals: %s%s %s.", sheet->row_word,
                     text_plural(count), list->str);
}

static bool is_title(const struct layout *layout, size_t row)
{
    if (layout->header != NO_HEADER)
        return row <= layout->header || (!layout->export && is_second_header(layout, row)) ||
               (row == layout->header + 1 && is_decoration(layout, row));
    return layout->widths && 2 * (size_t)layout->widths[row] <= layout->used;
}

static void mark_data_rows(const struct layout *layout, bool *keep)
{
    const struct sheet *sheet = layout->sheet;
    size_t first = 0, end = sheet->rows;
    while (first < end && is_title(layout, first))
        first++;
    while (end > first && (sheet_row_is_empty(sheet, end - 1) || is_decoration(layout, end - 1) ||
                           is_footer(layout, end - 1)))
        end--;
    for (size_t row = first; row < end; row++) {
        bool spaces = layout->widths && layout->widths[row] < layout->used && sheet_row_is_empty(sheet, row);
        keep[row] =
            !spaces && (!isnan(sheet_value(&sheet->column[0], row)->number) || !is_decoration(layout, row));
        keep[row] &= !layout->export || !export_has_row(layout->export, sheet, layout->header, row);
    }
    if (first < end)
        drop_summaries(layout, first, sheet->rows, keep);
}

static size_t filled_width(const struct sheet *sheet, size_t row)
{
    size_t width = sheet->columns;
    while (width > 0 && !sheet_cell(&sheet->column[width - 1], row))
        width--;
    return width;
}

/* A row of the wrong length would put answers under the wrong items. */
static bool check_widths(const struct layout *layout, const bool *keep, struct error *error)
{
    const struct sheet *sheet = layout->sheet;
    bool headed = layout->header != NO_HEADER;
    size_t model = headed ? layout->header : 0;
    while (!headed && model + 1 < sheet->rows && !keep[model])
        model++;
    size_t shift = header_lacks_first_name(layout);
    size_t least = filled_width(sheet, model) + shift, most = layout->widths[model] + shift;
    for (size_t row = 0; row < sheet->rows; row++) {
        size_t width = layout->widths[row];
        if (!keep[row] || (width >= least && (width <= most || filled_width(sheet, row) <= most)))
            continue;
        return sheet_fail(sheet, row, NULL, error, "there %s %zu cell%s, but %zu on line %u. %s",
                          width == 1 ? "is" : "are", width, text_plural(width), width > most ? most : least,
                          sheet->line[model],
                          width > most             ? "Put quotes around any cell that holds the separator."
                          : row + 1 == sheet->rows ? "The file seems to have been cut short."
                                                   : "Give every line all its cells, with NA for no answer.");
    }
    return true;
}

static size_t first_row_with(const struct sheet *sheet, const char *const *names)
{
    for (size_t row = 0; row < MIN(sheet->rows, HEADER_SEARCH); row++)
        for (size_t c = 0; c < sheet->columns; c++)
            if (cell_among(sheet_value(&sheet->column[c], row), names))
                return row;
    return 0;
}

static void mark_rows_verbatim(const struct layout *layout, bool *keep)
{
    for (size_t row = layout->header + 1; row < layout->sheet->rows; row++)
        keep[row] = !sheet_row_is_empty(layout->sheet, row) && !is_decoration(layout, row);
}

static bool settle(struct layout *layout, const struct file_options *options, struct error *error)
{
    struct sheet *sheet = layout->sheet;
    size_t filled = 0;
    for (size_t c = 0; c < sheet->columns; c++) {
        layout->profile[c] = sheet_profile(&sheet->column[c]);
        layout->used += layout->profile[c].filled > MIN(2, sheet->rows / 4);
        filled += layout->profile[c].filled;
    }
    if (!filled)
        return fail(error, "%s is empty.", sheet->name);
    if (options->known_names)
        layout->header = first_row_with(sheet, options->known_names);
    else if (choose_header(layout, options->header, error))
        find_export(layout, options->header);
    else
        return false;
    name_columns(layout);
    g_autofree bool *dropped =
        layout->export ? export_arrange(layout->export, sheet, layout->header) : g_new0(bool, sheet->columns);
    if (!make_names_distinct(layout, dropped, error))
        return false;
    g_autofree bool *keep = g_new0(bool, sheet->rows);
    (options->known_names ? mark_rows_verbatim : mark_data_rows)(layout, keep);
    if (layout->widths && !check_widths(layout, keep, error))
        return false;
    remark_on_skipped(layout, keep);
    sheet->format = sheet_printf(sheet, "%s, %s", sheet->format,
                                 layout->header == NO_HEADER ? "no header" : "header row");
    sheet_keep_rows(sheet, keep);
    for (size_t c = sheet->columns; c-- > 0;)
        if (dropped[c] || (sheet->column[c].unnamed && sheet->column[c].value[0].count == sheet->rows))
            sheet_drop_column(sheet, c);
    if (layout->export)
        export_mark_columns(layout->export, sheet);
    return sheet->rows > 0 || fail(error, "%s has a header but no rows of data.", sheet->name);
}

struct sheet *layout_settle(struct sheet *sheet, const uint16_t *widths, const struct file_options *options,
                            struct error *error)
{
    if (!sheet)
        return NULL;
    g_autofree struct profile *profile = g_new(struct profile, sheet->columns + 1);
    if (settle(&(struct layout){sheet, widths, profile, .header = NO_HEADER}, options, error))
        return sheet;
    sheet_release(sheet);
    return NULL;
}
