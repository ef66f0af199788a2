#include "data/formats/builder.h"

#include "base/pool.h"
#include "base/text.h"
#include "data/cell.h"

#include <string.h>

struct builder builder_start(struct sheet *sheet, struct error *error)
{
    sheet->line = g_new(uint32_t, BUILDER_BATCH);
    return (struct builder){sheet, .room = BUILDER_BATCH, .line = 1, .error = error,
                            .width = g_new(uint16_t, BUILDER_BATCH)};
}

void builder_fail(struct builder *builder, const char *format, ...)
{
    g_autofree char *message = TEXT_FORMATTED(format);
    if (!builder->failed)
        fail(builder->error, "%s, %s %u: %s", builder->sheet->name, builder->sheet->row_word, builder->line,
             message);
    builder->failed = true;
}

static void check_size(struct builder *builder, size_t rows, size_t columns)
{
    const char *fault = sheet_size_fault(rows, columns, builder->given);
    if (fault)
        builder_fail(builder, "%s. Clear any cells far outside the table, or read a sample of it.", fault);
}

static void add_columns(struct builder *builder, size_t columns)
{
    struct sheet *sheet = builder->sheet;
    check_size(builder, sheet->rows, columns);
    if (builder->failed)
        return;
    if (columns > builder->column_room) {
        builder->column_room = 2 * columns;
        sheet->column = g_renew(struct sheet_column, sheet->column, builder->column_room);
        builder->column = g_renew(struct column_builder, builder->column, builder->column_room);
    }
    for (; sheet->columns < columns; sheet->columns++) {
        struct sheet_column *column = &sheet->column[sheet->columns];
        *column = (struct sheet_column){"", .values = 1, .value = g_new(struct value, 4),
                                        .narrow = g_malloc0(builder->room)};
        column->value[0] = cell_parse("");
        builder->column[sheet->columns] =
            (struct column_builder){.by_text = g_hash_table_new(g_str_hash, g_str_equal), .room = 4};
    }
}

static bool is_padding(const char *character)
{
    enum { BYTE_ORDER_MARK = 0xFEFF, ZERO_WIDTH_SPACE = 0x200B };
    gunichar c = g_utf8_get_char(character);
    return c == BYTE_ORDER_MARK || c == ZERO_WIDTH_SPACE || g_unichar_isspace(c);
}

static void trim(const char **text, size_t *length)
{
    const char *start = *text, *end = start + *length;
    while (start < end && is_padding(start))
        start = g_utf8_next_char(start);
    while (start < end && is_padding(g_utf8_prev_char(end)))
        end = g_utf8_prev_char(end);
    *text = start;
    *length = end - start;
}

static uint32_t intern(struct builder *builder, size_t c, const char *text)
{
    struct sheet_column *column = &builder->sheet->column[c];
    struct column_builder *filling = &builder->column[c];
    uint32_t v = GPOINTER_TO_UINT(g_hash_table_lookup(filling->by_text, text));
    if (v || !*text)
        return v;
    if (column->values == filling->room)
        column->value = g_renew(struct value, column->value, filling->room *= 2);
    char *kept = g_string_chunk_insert(builder->sheet->strings, text);
    v = column->values++;
    column->value[v] = cell_parse(kept);
    g_hash_table_insert(filling->by_text, kept, GUINT_TO_POINTER(v));
    if (!text[1] && v <= UINT8_MAX)
        filling->by_byte[(uint8_t)*text] = v;
    return v;
}

struct value *builder_value(struct builder *builder, size_t column, const char *text, size_t length)
{
    if (column >= builder->sheet->columns)
        add_columns(builder, column + 1);
    if (length > LONGEST_CELL)
        builder_fail(builder, "a cell is longer than the limit of %d bytes.", LONGEST_CELL);
    else if (!g_utf8_validate_len(text, length, NULL))
        builder_fail(
            builder,
            "this is not valid UTF-8 text. Save the file as UTF-8; or for responses, name the encoding, "
            "as in --encoding windows-1252 or --encoding utf-16.");
    if (builder->failed)
        return NULL;
    trim(&text, &length);
    char whole[LONGEST_CELL + 1];
    memcpy(whole, text, length);
    whole[length] = '\0';
    uint32_t v = intern(builder, column, whole);
    return &builder->sheet->column[column].value[v];
}

struct value *builder_put(struct builder *builder, size_t column, const char *text, size_t length)
{
    struct value *value = builder_value(builder, column, text, length);
    if (value) {
        builder->column[column].waiting[builder->waiting] = value - builder->sheet->column[column].value;
        builder->at = MAX(builder->at, column + 1);
        builder->given++;
    }
    return value;
}

struct value *builder_put_number(struct builder *builder, size_t column, double number)
{
    char text[CELL_NUMBER_SIZE];
    cell_spell(number, text);
    return builder_put(builder, column, text, strlen(text));
}

static void flush(struct builder *builder)
{
    size_t count = builder->waiting, first = builder->sheet->rows - count;
    for (size_t c = 0; c < builder->sheet->columns; c++) {
        struct sheet_column *column = &builder->sheet->column[c];
        uint32_t *waiting = builder->column[c].waiting;
        if (column->narrow && column->values > UINT8_MAX + 1)
            sheet_widen(column, first, builder->room);

        uint8_t *narrow = column->narrow;
        if (narrow) {
#pragma omp simd
            for (size_t i = 0; i < count; i++)
                narrow[first + i] = waiting[i];
        } else {
            memcpy(column->wide + first, waiting, count * sizeof *waiting);
        }
        memset(waiting, 0, count * sizeof *waiting);
    }
    builder->waiting = 0;
}

static void grow(struct builder *builder)
{
    struct sheet *sheet = builder->sheet;
    builder->room *= 2;
    builder->width = g_renew(uint16_t, builder->width, builder->room);
    sheet->line = g_renew(uint32_t, sheet->line, builder->room);
    for (struct sheet_column *column = sheet->column; column < sheet->column + sheet->columns; column++)
        if (column->narrow)
            column->narrow = g_realloc(column->narrow, builder->room);
        else
            column->wide = g_renew(uint32_t, column->wide, builder->room);
}

void builder_end_row(struct builder *builder)
{
    struct sheet *sheet = builder->sheet;
    check_size(builder, sheet->rows + 1, sheet->columns);
    if (builder->failed)
        return;
    if (sheet->rows == builder->room)
        grow(builder);
    builder->width[sheet->rows] = builder->at;
    sheet->line[sheet->rows++] = builder->line;
    builder->at = 0;
    if (++builder->waiting == BUILDER_BATCH)
        flush(builder);
}

void builder_skip_to(struct builder *builder, size_t line)
{
    if (line > builder->line)
        check_size(builder, line, builder->sheet->columns);
    for (; builder->line < line && !builder->failed; builder->line++)
        builder_end_row(builder);
}

static void count_values(void *context, size_t c)
{
    const struct sheet *sheet = context;
    sheet_count_values(&sheet->column[c], sheet->rows);
}

struct sheet *builder_finish(struct builder *builder, uint16_t **widths)
{
    flush(builder);
    parallel_for(builder->sheet->columns, count_values, builder->sheet);
    for (size_t c = 0; c < builder->sheet->columns; c++)
        g_hash_table_destroy(builder->column[c].by_text);
    g_free(builder->column);
    if (widths)
        *widths = builder->width;
    else
        g_free(builder->width);
    if (builder->failed)
        g_clear_pointer(&builder->sheet, sheet_release);
    return builder->sheet;
}
