#include "data/sheet.h"

#include "base/shared.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

/* A blank takes as much memory as an answer, so a small file may not ask for very many. */
enum { FREE_CELLS = 50000000, SPARSEST = 500 };

const char *sheet_size_fault(size_t rows, size_t columns, size_t given)
{
    if (columns > MAX_COLUMNS)
        return "there are more than 16384 columns, which is the limit";
    if (rows > MAX_ROWS || rows * columns > MAX_CELLS)
        return "the data pass the limit of 20 million rows or 1,000 million cells";
    if (rows * columns > MAX(FREE_CELLS, SPARSEST * given))
        return "the data pass the limit of 50 million cells with fewer than one in 500 given";
    return NULL;
}

struct sheet *sheet_new(const char *name, const char *format, const char *row_word)
{
    struct sheet *sheet = shared_new(&(struct sheet){0}, sizeof(struct sheet));
    sheet->strings = g_string_chunk_new(4096);
    sheet->remarks = g_ptr_array_new();
    sheet->name = g_string_chunk_insert(sheet->strings, name);
    sheet->format = g_string_chunk_insert(sheet->strings, format);
    sheet->row_word = row_word;
    return sheet;
}

struct sheet *sheet_hold(struct sheet *sheet)
{
    return shared_hold(sheet);
}

static void clear_column(struct sheet_column *column)
{
    g_free(column->value);
    g_free(column->narrow);
    g_free(column->wide);
}

static void clear(void *box)
{
    struct sheet *sheet = box;
    for (size_t c = 0; c < sheet->columns; c++)
        clear_column(&sheet->column[c]);
    g_free(sheet->column);
    g_free(sheet->line);
    g_ptr_array_free(sheet->remarks, true);
    g_string_chunk_free(sheet->strings);
    sheet_release(sheet->parent);
}

void sheet_release(struct sheet *sheet)
{
    shared_release(sheet, clear);
}

struct sheet *sheet_derive(struct sheet *parent, size_t rows)
{
    struct sheet *sheet = sheet_new(parent->name, parent->format, parent->row_word);
    sheet->parent = sheet_hold(parent);
    sheet->rows = rows;
    sheet->from_long = parent->from_long;
    sheet->line = g_new0(uint32_t, rows + 1);
    g_ptr_array_extend(sheet->remarks, parent->remarks, NULL, NULL);
    return sheet;
}

struct sheet_column *sheet_add_column(struct sheet *sheet, const struct sheet_column *like,
                                      const uint32_t *cells)
{
    sheet->column = g_renew(struct sheet_column, sheet->column, sheet->columns + 1);
    struct sheet_column *column = &sheet->column[sheet->columns++];
    *column = (struct sheet_column){like->name, like->label, like->unnamed, like->origin, .values = 1};
    /* Values that no cell holds are left behind, or a long file's would be copied for every item. */
    g_autofree uint32_t *place = g_new0(uint32_t, like->values);
    struct value *held = g_new(struct value, MIN(like->values, sheet->rows + 1));
    held[0] = like->value[0];
    for (size_t row = 0; row < sheet->rows; row++)
        if (cells[row] && !place[cells[row]])
            held[place[cells[row]] = column->values++] = like->value[cells[row]];
    column->value = g_renew(struct value, held, column->values);
    if (column->values > UINT8_MAX + 1)
        column->wide = g_new(uint32_t, sheet->rows);
    else
        column->narrow = g_malloc(sheet->rows + 1);
    for (size_t row = 0; row < sheet->rows; row++)
        if (column->narrow)
            column->narrow[row] = place[cells[row]];
        else
            column->wide[row] = place[cells[row]];
    sheet_count_values(column, sheet->rows);
    return column;
}

void sheet_count_values(struct sheet_column *column, size_t rows)
{
    /* Four tallies, so that a run of equal cells does not wait on one. */
    uint32_t tally[4][UINT8_MAX + 1] = {{0}};
    const uint8_t *narrow = column->narrow;
    for (size_t row = 0; narrow && row < rows; row++)
        tally[row % 4][narrow[row]]++;
    for (uint32_t v = 0; v < column->values; v++)
        column->value[v].count = narrow ? tally[0][v] + tally[1][v] + tally[2][v] + tally[3][v] : 0;
    for (size_t row = 0; !narrow && row < rows; row++)
        column->value[column->wide[row]].count++;
}

void sheet_widen(struct sheet_column *column, size_t rows, size_t room)
{
    column->wide = g_new(uint32_t, room);
    for (size_t row = 0; row < rows; row++)
        column->wide[row] = column->narrow[row];
    g_clear_pointer(&column->narrow, g_free);
}

struct sheet *sheet_select(struct sheet *sheet, const bool *keep)
{
    g_autofree uint32_t *from = g_new(uint32_t, sheet->rows + 1), *cells = g_new0(uint32_t, sheet->rows + 1);
    size_t rows = 0;
    for (size_t row = 0; row < sheet->rows; row++)
        if (keep[row])
            from[rows++] = row;
    struct sheet *selected = sheet_derive(sheet, rows);
    for (size_t row = 0; row < rows; row++)
        selected->line[row] = sheet->line[from[row]];
    for (size_t c = 0; c < sheet->columns; c++) {
        for (size_t row = 0; row < rows; row++)
            cells[row] = sheet_cell(&sheet->column[c], from[row]);
        sheet_add_column(selected, &sheet->column[c], cells);
    }
    return selected;
}

static void move_rows(struct sheet *sheet, size_t to, size_t from, size_t count)
{
    memmove(sheet->line + to, sheet->line + from, count * sizeof *sheet->line);
    for (struct sheet_column *column = sheet->column; column < sheet->column + sheet->columns; column++)
        if (column->narrow)
            memmove(column->narrow + to, column->narrow + from, count);
        else
            memmove(column->wide + to, column->wide + from, count * sizeof *column->wide);
}

void sheet_keep_rows(struct sheet *sheet, const bool *keep)
{
    size_t kept = 0;
    for (size_t row = 0; row < sheet->rows;) {
        for (; row < sheet->rows && !keep[row]; row++)
            for (size_t c = 0; c < sheet->columns; c++)
                sheet->column[c].value[sheet_cell(&sheet->column[c], row)].count--;
        size_t from = row;
        while (row < sheet->rows && keep[row])
            row++;
        move_rows(sheet, kept, from, row - from);
        kept += row - from;
    }
    sheet->rows = kept;
}

void sheet_drop_column(struct sheet *sheet, size_t column)
{
    clear_column(&sheet->column[column]);
    sheet->columns--;
    memmove(&sheet->column[column], &sheet->column[column + 1],
            (sheet->columns - column) * sizeof *sheet->column);
}

void sheet_remark(struct sheet *sheet, const char *format, ...)
{
    g_autofree char *text = TEXT_FORMATTED(format);
    g_ptr_array_add(sheet->remarks, g_string_chunk_insert(sheet->strings, text));
}

const char *sheet_printf(struct sheet *sheet, const char *format, ...)
{
    g_autofree char *text = TEXT_FORMATTED(format);
    return g_string_chunk_insert(sheet->strings, text);
}

size_t sheet_first_row(const struct sheet *sheet, const struct sheet_column *column, uint32_t value)
{
    size_t row = 0;
    while (row + 1 < sheet->rows && sheet_cell(column, row) != value)
        row++;
    return row;
}

bool sheet_row_is_empty(const struct sheet *sheet, size_t row)
{
    for (size_t c = 0; c < sheet->columns; c++)
        if (sheet_cell(&sheet->column[c], row))
            return false;
    return true;
}

const char **sheet_names(const struct sheet *sheet)
{
    const char **names = g_new0(const char *, sheet->columns + 1);
    for (size_t c = 0; c < sheet->columns; c++)
        names[c] = sheet->column[c].name;
    return names;
}

bool sheet_fail(const struct sheet *sheet, size_t row, const struct sheet_column *column, struct error *error,
                const char *format, ...)
{
    g_autofree char *message = TEXT_FORMATTED(format);
    return fail(error, "%s, %s %u%s%s: %s", sheet->name, sheet->row_word, sheet->line[row],
                column ? ", column " : "", column ? column->name : "", message);
}

struct profile sheet_profile(const struct sheet_column *column)
{
    struct profile profile = {.least = INFINITY, .most = -INFINITY};
    for (const struct value *value = column->value; value < column->value + column->values; value++) {
        if (!value->count || value_is_absent(value))
            continue;
        profile.distinct++;
        profile.filled += value->count;
        profile.numbers += isnan(value->number) ? 0 : value->count;
        profile.integers += value->number == floor(value->number) ? value->count : 0;
        profile.least = fmin(profile.least, value->number);
        profile.most = fmax(profile.most, value->number);
    }
    return profile;
}
