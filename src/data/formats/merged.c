#include "data/formats/merged.h"

#include "data/cell.h"

#include <math.h>

enum { HEADER_SEARCH = 60, TALLEST_HEADER = 4, WIDEST_TITLE = 2 };

static void set_cell(struct sheet_column *column, size_t row, uint32_t value)
{
    column->value[sheet_cell(column, row)].count--;
    column->value[value].count++;
    if (column->narrow)
        column->narrow[row] = value;
    else
        column->wide[row] = value;
}

static void set_text(const struct sheet *sheet, struct sheet_column *column, size_t row, const char *text)
{
    if (column->narrow && column->values > UINT8_MAX)
        sheet_widen(column, sheet->rows, sheet->rows);
    column->value = g_renew(struct value, column->value, column->values + 1);
    column->value[column->values] = cell_parse(text);
    set_cell(column, row, column->values++);
}

static size_t count_filled(const struct sheet *sheet, size_t row)
{
    size_t filled = 0;
    for (size_t c = 0; c < sheet->columns; c++)
        filled += sheet_cell(&sheet->column[c], row) != 0;
    return filled;
}

/* The rows of a header: the first with more than a title in it, and those that its cells are merged into. */
struct header {
    size_t top, bottom;
};

static struct header find_header(const struct sheet *sheet, const struct merged_range *ranges, size_t count)
{
    size_t top = 0;
    while (top < MIN(sheet->rows - 1, HEADER_SEARCH) && count_filled(sheet, top) <= WIDEST_TITLE)
        top++;
    if (count_filled(sheet, top) <= WIDEST_TITLE)
        return (struct header){0, 0};
    struct header header = {top, top};
    for (const struct merged_range *range = ranges; range < ranges + count; range++)
        if (range->top <= header.bottom && range->bottom >= top &&
            range->bottom - range->top < TALLEST_HEADER && range->bottom < top + TALLEST_HEADER)
            header = (struct header){MIN(header.top, range->top), MAX(header.bottom, range->bottom)};
    return header;
}

/* The last row holds the names, unless it only adds to a full row of them above, as one of points does. */
static bool names_are_last(const struct sheet *sheet, struct header header)
{
    for (size_t c = 0; c < sheet->columns; c++)
        if (sheet_cell(&sheet->column[c], header.bottom) && !sheet_cell(&sheet->column[c], header.top))
            return true;
    return count_filled(sheet, header.bottom) == 0;
}

static void lower_name(struct sheet_column *column, const struct merged_range *range)
{
    if (sheet_cell(column, range->bottom))
        return;
    set_cell(column, range->bottom, sheet_cell(column, range->top));
    set_cell(column, range->top, 0);
}

/* A school or a person that is merged down several rows belongs to each. */
static void fill_down(struct sheet_column *column, const struct merged_range *range)
{
    for (size_t row = range->top + 1; row <= range->bottom && !sheet_cell(column, row); row++)
        set_cell(column, row, sheet_cell(column, range->top));
}

static bool repeats_a_name(const struct sheet *sheet, size_t row)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t c = 0; c < sheet->columns; c++) {
        const char *name = sheet_value(&sheet->column[c], row)->text;
        if (*name && !g_hash_table_add(seen, (void *)name))
            return true;
    }
    return false;
}

/* Whether the cells under a heading are names or 1, 2, 3, and not someone's answers. */
static bool heads_names(const struct sheet *sheet, const struct merged_range *range, size_t row)
{
    for (size_t c = range->left; c <= range->right; c++) {
        const struct value *value = sheet_value(&sheet->column[c], row);
        if (isnan(value->number) ? value->count > 1 : value->number != (double)(c - range->left + 1))
            return false;
    }
    return true;
}

/* Q1 under Algebra and Q1 under Geometry become Algebra_Q1 and Geometry_Q1. */
static void qualify_names(struct sheet *sheet, const struct merged_range *ranges, size_t count, size_t row)
{
    if (row >= sheet->rows || !repeats_a_name(sheet, row))
        return;
    size_t next = 0;
    for (const struct merged_range *range = ranges; range < ranges + count; range++) {
        const char *heading = sheet_value(&sheet->column[range->left], range->top)->text;
        if (range->bottom + 1 != row || range->left == range->right || range->left < next)
            continue;
        next = range->right + 1;
        if (!heads_names(sheet, range, row))
            continue;
        for (struct sheet_column *column = sheet->column + range->left; column < sheet->column + next;
             column++)
            if (sheet_cell(column, row))
                set_text(sheet, column, row,
                         sheet_printf(sheet, "%.200s_%s", heading, sheet_value(column, row)->text));
    }
}

static int in_reading_order(const void *a, const void *b)
{
    const struct merged_range *first = a, *second = b;
    int by_row = (first->top > second->top) - (first->top < second->top);
    return by_row ? by_row : (first->left > second->left) - (first->left < second->left);
}

/* Leaves the ranges that hold a value, cut to the sheet. */
static void keep_filled(const struct sheet *sheet, GArray *ranges)
{
    size_t kept = 0;
    for (size_t r = 0; r < ranges->len; r++) {
        struct merged_range range = g_array_index(ranges, struct merged_range, r);
        range.bottom = MIN(range.bottom, sheet->rows - 1);
        range.right = MIN(range.right, sheet->columns - 1);
        if (range.top <= range.bottom && range.left <= range.right &&
            sheet_cell(&sheet->column[range.left], range.top))
            g_array_index(ranges, struct merged_range, kept++) = range;
    }
    g_array_set_size(ranges, kept);
}

void merged_resolve(struct sheet *sheet, GArray *ranges)
{
    if (!sheet->rows || !sheet->columns)
        return;
    keep_filled(sheet, ranges);
    if (!ranges->len)
        return;
    g_array_sort(ranges, in_reading_order);
    const struct merged_range *all = (const struct merged_range *)ranges->data;
    struct header header = find_header(sheet, all, ranges->len);
    bool lowering = names_are_last(sheet, header);
    for (const struct merged_range *range = all; range < all + ranges->len; range++)
        if (range->top > header.bottom)
            fill_down(&sheet->column[range->left], range);
        else if (lowering && range->bottom == header.bottom)
            lower_name(&sheet->column[range->left], range);
    qualify_names(sheet, all, ranges->len, MAX(header.bottom, header.top + 1));
}
