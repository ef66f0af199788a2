/* A row of each item's full marks that has no label to say so. It may equally be someone's perfect score. */
#include "data/reading/steps.h"

/* With fewer people or items, a lone id or score says nothing. */
enum { FEWEST_PEOPLE = 20, FEWEST_ITEMS = 3, IDS_TO_COMPARE = 200 };

/* "S-017" and "AB-5" both give "a-9". The caller frees it. */
static char *shape_of(const char *text)
{
    GString *shape = g_string_new("");
    for (; *text; text++) {
        char kind = g_ascii_isdigit(*text) ? '9' : g_ascii_isalpha(*text) || *text & 0x80 ? 'a' : *text;
        if (!shape->len || shape->str[shape->len - 1] != kind)
            g_string_append_c(shape, kind);
    }
    return g_string_free(shape, false);
}

/* Whether the row alone has no id, or has one that is not built as all the others are. */
static bool has_odd_id(const struct reading *reading, const bool *is_person, size_t row)
{
    const struct coding *id = reading_role(reading, AS_ID);
    if (!id)
        return false;
    const struct value *own = sheet_value(id->column, row);
    g_autofree char *own_shape = shape_of(own->text), *usual = NULL;
    for (size_t other = 0; other < MIN(reading->sheet->rows, IDS_TO_COMPARE); other++) {
        if (other == row || !is_person[other])
            continue;
        const struct value *value = sheet_value(id->column, other);
        g_autofree char *shape = shape_of(value->text);
        if (own->blank ? value->blank
                       : g_str_equal(shape, own_shape) || (usual && !g_str_equal(shape, usual)))
            return false;
        usual = usual ?: g_steal_pointer(&shape);
    }
    return true;
}

/* Why the row may hold the points possible, or NULL. Above keyed options, those are one number throughout. */
static const char *evidence_of_points(const struct reading *reading, const bool *is_person, size_t row)
{
    size_t unreached = 0;
    for (size_t i = 0; i < reading->items; i++) {
        const struct coding *item = reading->item[i];
        const struct value *value = sheet_value(item->column, row);
        bool like_the_first =
            item->key && value->number == sheet_value(reading->item[0]->column, row)->number;
        if (!(value->number > 0) || !(like_the_first || value->number >= sheet_profile(item->column).most))
            return NULL;
        unreached += value->count == 1;
    }
    if (has_odd_id(reading, is_person, row))
        return sheet_value(reading_role(reading, AS_ID)->column, row)->blank
                   ? "it alone has no id"
                   : "its id is unlike all the others";
    return 2 * unreached > reading->items ? "no one else has most of them" : NULL;
}

static void ask(struct reading *reading, size_t row, const char *end, const char *evidence)
{
    const struct sheet *sheet = reading->sheet;
    const char *where = arena_printf(&reading->arena, "%s %u", sheet->row_word, sheet->line[row]);
    reading_ask(reading,
                (struct problem){"points row?", where, .fix = {"skip it", "points_row", end},
                                 .or_else = {{"count it as a person", "points_row", "none"}}},
                "%s, %s may be the points possible, and no person: it has full marks on every item, and %s.",
                sheet->name, where, evidence);
}

/* The first or last row with anything in it that is a person's; or the number of rows. */
static size_t row_at_end(const struct sheet *sheet, const bool *is_person, enum points_row end)
{
    for (size_t n = 0; n < sheet->rows; n++) {
        size_t row = end == POINTS_ROW_LAST ? sheet->rows - 1 - n : n;
        if (is_person[row] && !sheet_row_is_empty(sheet, row))
            return row;
    }
    return sheet->rows;
}

uint32_t points_row_drop(const struct sheet *sheet, enum points_row end, bool *is_person)
{
    size_t row =
        end == POINTS_ROW_FIRST || end == POINTS_ROW_LAST ? row_at_end(sheet, is_person, end) : sheet->rows;
    if (row == sheet->rows)
        return 0;
    is_person[row] = false;
    return sheet->line[row];
}

void points_row_ask(struct reading *reading, const struct recipe *recipe, const bool *is_person,
                    const bool *keep)
{
    const struct sheet *sheet = reading->sheet;
    /* Where a bank fixes the items, one more row changes no one's score. */
    if (recipe->points_row != POINTS_ROW_UNKNOWN || !reading_asks(reading) || sheet->rows < FEWEST_PEOPLE ||
        reading->items < FEWEST_ITEMS || sheet->from_long || (recipe->known && recipe->known->only))
        return;
    for (enum points_row end = POINTS_ROW_FIRST; end <= POINTS_ROW_LAST; end++) {
        size_t row = row_at_end(sheet, is_person, end);
        const char *evidence =
            row < sheet->rows && keep[row] ? evidence_of_points(reading, is_person, row) : NULL;
        if (evidence) {
            ask(reading, row, end == POINTS_ROW_FIRST ? "first" : "last", evidence);
            return;
        }
    }
}
