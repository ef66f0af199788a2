#include "data/keeping.h"

#include "base/outside.h"

#include <math.h>
#include <string.h>

enum { MOST_REMARKS = 10000 };

static bool keep_value_texts(struct keep keep, struct sheet *sheet, struct sheet_column *column, bool labels)
{
    g_autofree const char **texts = g_new0(const char *, column->values);
    for (size_t v = 0; v < column->values; v++)
        texts[v] = labels ? column->value[v].label : column->value[v].text;
    bool sound = keep_texts(keep, labels ? "labels" : "texts", texts, column->values, labels, sheet->strings);
    for (size_t v = 0; sound && keep_restores(keep) && v < column->values; v++)
        *(labels ? &column->value[v].label : &column->value[v].text) = texts[v];
    return sound;
}

static bool keep_values(struct keep keep, struct sheet *sheet, struct sheet_column *column)
{
    size_t values = column->values;
    if (!keep_count(keep, "values", &values, INT32_MAX) || !keep_require(keep, values > 0, "values") ||
        !keep_expect(keep, "numbers", FIELD_F64, values))
        return false;
    if (keep_restores(keep))
        column->value = g_new0(struct value, column->values = values);
    KEEP_EACH(keep, "numbers", FIELD_F64, column->value, number, values);
    KEEP_EACH_FLAG(keep, "blank", column->value, blank, values);
    KEEP_EACH_FLAG(keep, "missing", column->value, missing, values);
    for (size_t v = 0; v < values; v++)
        keep_require(keep, !isinf(column->value[v].number), "numbers");
    return keep_value_texts(keep, sheet, column, false) && keep_value_texts(keep, sheet, column, true) &&
           keep_require(keep, !*column->value->text && column->value->blank, "texts");
}

static bool keep_cells(struct keep keep, size_t rows, struct sheet_column *column)
{
    bool wide = column->values > UINT8_MAX + 1;
    if (!keep_restores(keep))
        return column->narrow ? keep_array(keep, "cells", FIELD_U8, column->narrow, rows)
                              : keep_array(keep, "cells", FIELD_U32, column->wide, rows);
    if (!keep_expect(keep, "cells", wide ? FIELD_U32 : FIELD_U8, rows))
        return false;
    if (wide)
        keep_array(keep, "cells", FIELD_U32, column->wide = g_new(uint32_t, rows + 1), rows);
    else
        keep_array(keep, "cells", FIELD_U8, column->narrow = g_malloc(rows + 1), rows);
    uint32_t highest = 0;
    for (size_t row = 0; row < rows; row++)
        highest = MAX(highest, sheet_cell(column, row));
    if (keep_require(keep, highest < column->values, "cells"))
        sheet_count_values(column, rows);
    return keep_is_sound(keep);
}

static bool keep_column(struct keep keep, struct sheet *sheet, struct sheet_column *column)
{
    size_t origin = column->origin;
    keep_texts(keep, "name", &column->name, 1, false, sheet->strings);
    keep_texts(keep, "label", &column->label, 1, true, sheet->strings);
    keep_flag(keep, "unnamed", &column->unnamed);
    if (keep_count(keep, "origin", &origin, COLUMN_OF_ANSWERS) && keep_restores(keep))
        column->origin = origin;
    return keep_values(keep, sheet, column) && keep_cells(keep, sheet->rows, column);
}

static bool keep_sheet(struct keep keep, struct sheet *sheet)
{
    size_t remarks = sheet->remarks->len, columns = sheet->columns;
    keep_texts(keep, "name", &sheet->name, 1, false, sheet->strings);
    keep_texts(keep, "format", &sheet->format, 1, false, sheet->strings);
    bool by_line = strcmp(sheet->row_word, "line") == 0;
    keep_flag(keep, "counts lines", &by_line);
    keep_flag(keep, "fixed width", &sheet->fixed_width);
    keep_flag(keep, "from long", &sheet->from_long);
    keep_count(keep, "remark count", &remarks, MOST_REMARKS);
    keep_count(keep, "rows", &sheet->rows, MOST_ROWS);
    keep_count(keep, "columns", &columns, MOST_COLUMNS);
    if (!keep_require(keep, columns > 0, "columns") || !keep_expect(keep, "lines", FIELD_U32, sheet->rows))
        return false;
    if (keep_restores(keep)) {
        sheet->row_word = by_line ? "line" : "row";
        sheet->line = g_new0(uint32_t, sheet->rows + 1);
        sheet->column = g_new0(struct sheet_column, sheet->columns = columns);
        g_ptr_array_set_size(sheet->remarks, (int)remarks);
    }
    keep_texts(keep, "remarks", (const char **)sheet->remarks->pdata, remarks, false, sheet->strings);
    bool sound = keep_array(keep, "lines", FIELD_U32, sheet->line, sheet->rows);
    for (size_t c = 0; sound && c < columns; c++)
        sound = keep_column(keep_part(keep, "column %zu", c + 1), sheet, &sheet->column[c]);
    return sound;
}

static void fill(struct record *record, void *sheet)
{
    keep_sheet((struct keep){.record = record}, sheet);
}

static void release(void *sheet)
{
    sheet_release(sheet);
}

static struct sheet *restore(struct record *record, struct error *error)
{
    struct sheet *sheet = sheet_new("", "", "row");
    *error = (struct error){0};
    if (!keep_sheet((struct keep){record, .fault = error}, sheet))
        g_clear_pointer(&sheet, sheet_release);
    return sheet;
}

struct sheet *sheet_from_outside(format_reader *read, const char *name, const struct file_options *options,
                                 struct error *error)
{
    const struct outside *outside = outside_current();
    if (!outside)
        return read(name, options, error);
    /* One file may serve as both the answers and their key, which is read without a header; and a workbook
     * may have a bank on one sheet and answers on another. */
    const char *way = g_strcmp0(options->header, "none") ? "sheet" : "bare sheet";
    g_autofree char *of_sheet = options->sheet ? outside_part_name(way, options->sheet) : NULL;
    g_autofree char *part = outside_part_name(of_sheet ? of_sheet : way, name);
    struct sheet *sheet =
        outside->earlier ? restore(record_part(outside->earlier, part), error) : read(name, options, error);
    if (sheet)
        record_put_part(outside->taken, part, record_deferred(sheet_hold(sheet), fill, release));
    return sheet;
}
