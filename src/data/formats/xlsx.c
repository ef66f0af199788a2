/* The cells of a worksheet. Formulas are never worked out: the values saved with them are read. */
#include "base/text.h"
#include "data/formats/builder.h"
#include "data/formats/formats.h"
#include "data/formats/merged.h"
#include "data/formats/workbook.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum cell_type { CELL_NUMBER, CELL_SHARED, CELL_DATE, CELL_TEXT };

struct reader {
    struct builder builder;
    const struct workbook *book;
    size_t row, column; /* from 1 */
    enum cell_type type;
    size_t style;
    bool formula;
    GArray *merged;
};

static size_t column_of(const char *reference)
{
    size_t column = 0;
    for (; g_ascii_isupper(*reference) && column <= MAX_COLUMNS; reference++)
        column = 26 * column + (*reference - 'A' + 1);
    return column;
}

/* "A1:B2" */
static void add_merged(struct reader *reader, const char *first)
{
    const char *last = strchr(first, ':');
    if (!last)
        return;
    last++;
    struct merged_range range = {
        strtoul(first + strspn(first, G_CSET_A_2_Z), NULL, 10) - 1, column_of(first) - 1,
        strtoul(last + strspn(last, G_CSET_A_2_Z), NULL, 10) - 1, column_of(last) - 1};
    if (reader->merged->len < reader->builder.given)
        g_array_append_val(reader->merged, range);
}

static void open_element(void *context, const char *element, const char **attributes)
{
    struct reader *reader = context;
    if (strcmp(element, "c") == 0) {
        const char *type = xml_attribute(attributes, "t");
        size_t column = column_of(xml_attribute(attributes, "r"));
        reader->column = column ? column : reader->column + 1;
        reader->type = !*type || strchr("nb", *type) ? CELL_NUMBER
                       : strcmp(type, "s") == 0      ? CELL_SHARED
                       : strcmp(type, "d") == 0      ? CELL_DATE
                                                     : CELL_TEXT;
        reader->style = strtoul(xml_attribute(attributes, "s"), NULL, 10);
        reader->formula = false;
    } else if (strcmp(element, "row") == 0) {
        size_t row = strtoul(xml_attribute(attributes, "r"), NULL, 10);
        reader->row = MAX(row, reader->row + 1);
        reader->column = 0;
    } else if (strcmp(element, "f") == 0) {
        reader->formula = true;
    } else if (strcmp(element, "mergeCell") == 0) {
        add_merged(reader, xml_attribute(attributes, "ref"));
    }
}

static struct cell_style style_of(const struct reader *reader)
{
    const GArray *styles = reader->book->styles;
    return reader->style < styles->len ? g_array_index(styles, struct cell_style, reader->style)
                                       : (struct cell_style){0};
}

static void put_number(struct reader *reader, double number)
{
    struct cell_style style = style_of(reader);
    char text[CELL_NUMBER_SIZE];
    if (style.digits >= 2 && number == floor(number) && fabs(number) < 1e30)
        g_snprintf(text, sizeof text, "%0*.0f", style.digits, number);
    else
        calendar_spell(style.calendar, number, text);
    builder_put(&reader->builder, reader->column - 1, text, strlen(text));
}

/* Strict workbooks store a date as 2024-01-15T00:00:00, whatever it shows. */
static const char *respell_date(const struct reader *reader, const char *text, char buffer[CELL_NUMBER_SIZE])
{
    struct date_span span = date_read(text);
    bool day = span.kind == DATE_MOMENT && style_of(reader).calendar.kind == DATE_DAY;
    return date_spell(day ? DATE_DAY : span.kind, span.start, buffer) ? buffer : text;
}

static void put_cell(struct reader *reader, const char *text)
{
    struct builder *builder = &reader->builder;
    builder_skip_to(builder, reader->row); /* empty rows are absent from the file */
    const GPtrArray *shared = reader->book->shared;
    double number;
    char date[CELL_NUMBER_SIZE];
    if (!*text)
        builder_fail(builder,
                     "a formula has no saved value. Open the workbook in a spreadsheet program and save it.");
    else if (reader->type == CELL_SHARED && strtoul(text, NULL, 10) >= shared->len)
        builder_fail(builder, "a cell refers to a text that the workbook lacks. Save it again.");
    else if (reader->type == CELL_SHARED)
        text = shared->pdata[strtoul(text, NULL, 10)];
    else if (reader->type == CELL_DATE)
        text = respell_date(reader, text, date);
    if (reader->type == CELL_NUMBER && text_to_number(text, &number))
        put_number(reader, number);
    else
        builder_put(builder, reader->column - 1, text, strlen(text));
}

static bool close_element(void *context, const char *element, const GString *text)
{
    struct reader *reader = context;
    if (strcmp(element, "c") == 0 && reader->column &&
        (text->len || (reader->formula && reader->type == CELL_NUMBER)))
        put_cell(reader, text->str);
    return !reader->builder.failed;
}

static struct sheet *read_worksheet(const struct workbook *book, const struct worksheet *worksheet,
                                    const struct file_options *options, struct error *error)
{
    g_autofree char *format = g_strdup_printf("xlsx, sheet %s", worksheet->name);
    g_autoptr(GArray) merged = g_array_new(false, false, sizeof(struct merged_range));
    struct reader reader = {builder_start(sheet_new(book->name, format, "row"), error), .book = book,
                            .merged = merged};
    if (workbook_scan(book, worksheet->path, &(struct xml_handler){open_element, close_element, "c"}, &reader,
                      error))
        builder_end_row(&reader.builder);
    else
        reader.builder.failed = true;
    struct sheet *sheet = builder_finish(&reader.builder, NULL);
    if (sheet)
        merged_resolve(sheet, merged);
    sheet = layout_settle(sheet, NULL, options, error);
    if (sheet && !options->sheet && book->sheets->len > 1)
        sheet_remark(sheet, "Read the sheet \"%s\", one of %u; --sheet picks another.", worksheet->name,
                     book->sheets->len);
    return sheet;
}

struct sheet *xlsx_read(FILE *file, const char *name, const struct file_options *options, struct error *error)
{
    struct workbook book;
    const struct worksheet *worksheet =
        workbook_open(&book, file, name, error) ? workbook_choose(&book, options->sheet, error) : NULL;
    struct sheet *sheet = worksheet ? read_worksheet(&book, worksheet, options, error) : NULL;
    workbook_close(&book);
    return sheet;
}
