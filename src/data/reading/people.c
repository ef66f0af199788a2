/* Which rows are kept, and each person's id, weight and covariates. */
#include "data/cell.h"
#include "data/reading/condition.h"
#include "data/reading/steps.h"

#include <math.h>
#include <string.h>

/* A person may have a row at each occasion, which is a column or -1. */
static void drop_duplicates(const struct sheet *sheet, const struct sheet_column *id, int occasion,
                            bool from_last, bool *keep)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (size_t n = 0; n < sheet->rows; n++) {
        size_t row = from_last ? sheet->rows - 1 - n : n;
        size_t when = occasion < 0 ? 0 : sheet_cell(&sheet->column[occasion], row);
        if (keep[row] && !sheet_value(id, row)->blank)
            keep[row] = g_hash_table_add(seen, GSIZE_TO_POINTER(when * id->values + sheet_cell(id, row)));
    }
}

static void drop_sparse_rows(const struct reading *reading, const struct recipe *recipe, bool *keep)
{
    size_t rows = reading->sheet->rows;
    g_autofree uint16_t *answers = g_new0(uint16_t, rows);
    for (size_t i = 0; i < reading->items; i++) {
        const struct sheet_column *column = reading->item[i]->column;
        g_autofree bool *counts = g_new(bool, column->values);
        for (uint32_t v = 0; v < column->values; v++)
            counts[v] = !reading->item[i]->excluded && !value_is_absent(&column->value[v]) &&
                        !cell_among(&column->value[v], recipe->missing);
        for (size_t row = 0; row < rows; row++)
            answers[row] += counts[sheet_cell(column, row)];
    }
    for (size_t row = 0; row < rows; row++)
        keep[row] &= answers[row] >= recipe->min_answers;
}

static size_t count_kept(const bool *keep, size_t rows)
{
    size_t kept = 0;
    for (size_t row = 0; row < rows; row++)
        kept += keep[row];
    return kept;
}

static bool apply_filters(struct reading *reading, const struct recipe *recipe, bool *keep,
                          struct error *error)
{
    const char *const *conditions = recipe->where;
    for (const char *const *word = recipe->where; *word; word++)
        if (g_ascii_strcasecmp(*word, "none") == 0)
            conditions = word + 1;
    for (; *conditions; conditions++)
        if (!condition_apply(reading->sheet, *conditions, keep, error))
            return false;
    const struct coding *id = reading_role(reading, AS_ID);
    if (id && recipe->duplicates != DUPLICATES_REPORT && !reading->facets)
        drop_duplicates(reading->sheet, id->column, known_occasion(recipe->known, reading->sheet),
                        recipe->duplicates == DUPLICATES_LAST, keep);
    struct column_names names = reading_column_names(reading);
    bool *excluded = reading_flags(reading, NULL);
    if (!columns_match(&names, "exclude", recipe->exclude, excluded, error))
        return false;
    for (size_t i = 0; i < reading->items; i++)
        reading->item[i]->excluded = excluded[reading->item[i] - reading->coding];
    if (recipe->min_answers)
        drop_sparse_rows(reading, recipe, keep);
    return true;
}

static void remark_on_keys(struct reading *reading, const struct sheet *whole)
{
    size_t keys = count_kept(reading->key_rows, whole->rows), first = 0;
    while (!reading->key_rows[first])
        first++;
    if (keys > 1)
        sheet_remark(reading->sheet, "%zu rows are keys, the first on %s %u.", keys, whole->row_word,
                     whole->line[first]);
    else if (first)
        sheet_remark(reading->sheet, "The key is on %s %u.", whole->row_word, whole->line[first]);
    else
        sheet_remark(reading->sheet, "The first row is the key.");
}

bool people_select(struct reading *reading, const struct recipe *recipe, struct error *error)
{
    struct sheet *sheet = reading->sheet;
    g_autofree bool *keep = g_new0(bool, sheet->rows);
    /* Where people have ids, a row with nothing at all in it is no one. */
    bool has_ids = reading_role(reading, AS_ID);
    for (size_t row = 0; row < sheet->rows; row++)
        keep[row] =
            (!has_ids || !sheet_row_is_empty(sheet, row)) && !(reading->key_rows && reading->key_rows[row]);
    uint32_t points_line = points_row_drop(sheet, recipe->points_row, keep);
    g_autofree bool *is_person = g_memdup2(keep, sheet->rows);
    size_t people = count_kept(keep, sheet->rows);
    if (!apply_filters(reading, recipe, keep, error))
        return false;
    points_row_ask(reading, recipe, is_person, keep);
    size_t kept = count_kept(keep, sheet->rows);
    if (!kept)
        return fail(error, people ? "No one in %s passes the filter." : "%s has a key but no people.",
                    sheet->name);
    if (kept == sheet->rows)
        return true;
    reading->sheet = sheet_select(sheet, keep);
    if (reading->key_rows)
        remark_on_keys(reading, sheet);
    if (points_line)
        sheet_remark(reading->sheet, "Skipped as the points possible: %s %u.", sheet->row_word, points_line);
    sheet_release(sheet);
    for (size_t c = 0; c < reading->sheet->columns; c++)
        reading->coding[c].column = &reading->sheet->column[c];
    if (kept < people)
        sheet_remark(reading->sheet, "Filters keep %zu of the %zu rows.", kept, people);
    return true;
}

static void set_ids(struct reading *reading, const struct sheet *whole)
{
    struct dataset *dataset = reading->dataset;
    const struct coding *id = reading_role(reading, AS_ID);
    if (!id && whole == reading->sheet)
        return;
    dataset->id = ARENA_NEW(&dataset->arena, const char *, dataset->persons);
    for (size_t person = 0, row = 0; person < dataset->persons; person++) {
        if (id) {
            dataset->id[person] = sheet_value(id->column, person)->text;
            continue;
        }
        /* After a filter, people keep the row numbers that they had. */
        while (whole->line[row] != reading->sheet->line[person])
            row++;
        dataset->id[person] = sheet_printf(reading->sheet, "%zu", row + 1);
    }
}

/* "1,250" may be a decimal or a thousand and more, in a count or a file with commas between its cells. */
static bool is_ambiguous(const struct sheet *sheet, enum column_role role, const struct value *value)
{
    const char *comma = strchr(value->text, ',');
    return comma && strlen(comma) == 4 && value->text[0] != '0' &&
           (role == AS_COUNT || g_str_has_prefix(sheet->format, "commas"));
}

static bool read_multiplier(struct reading *reading, enum column_role role, const double **numbers,
                            struct error *error)
{
    const struct coding *coding = reading_role(reading, role);
    if (!coding)
        return true;
    const struct sheet *sheet = reading->sheet;
    double *number = ARENA_NEW(&reading->dataset->arena, double, sheet->rows), sum = 0;
    for (size_t row = 0; row < sheet->rows; row++) {
        const struct value *value = sheet_value(coding->column, row);
        sum += number[row] = sheet_row_is_empty(sheet, row) ? 0 : value->number;
        if (is_ambiguous(sheet, role, value))
            return sheet_fail(
                sheet, row, coding->column, error,
                "the comma in \"%s\" could mark decimals or thousands. Write it with a point or without.",
                value->text);
        if (value->missing || !(number[row] >= 0) || (role == AS_COUNT && number[row] != floor(number[row])))
            return sheet_fail(sheet, row, coding->column, error,
                              "a %s must be a %snumber, 0 or more, not \"%s\". Mend it, or add --%s none.",
                              role_names[role], role == AS_COUNT ? "whole " : "", value->text,
                              role_names[role]);
        if (role == AS_COUNT && number[row] > LARGEST_COUNT)
            return sheet_fail(sheet, row, coding->column, error,
                              "a count may be at most %d. Mend it, or add --count none.", LARGEST_COUNT);
    }
    *numbers = number;
    return (sum > 0 && isfinite(sum)) || fail(error, "%s, column %s: the %ss add up to %g.", sheet->name,
                                              coding->column->name, role_names[role], sum);
}

struct covariate people_covariate(struct dataset *dataset, const struct sheet_column *column)
{
    g_autoptr(GPtrArray) present = g_ptr_array_new();
    g_autofree int32_t *level_of = g_new(int32_t, column->values);
    for (uint32_t v = 0; v < column->values; v++) {
        level_of[v] = -1;
        if (column->value[v].count && !value_is_absent(&column->value[v]))
            g_ptr_array_add(present, &column->value[v]);
    }
    g_ptr_array_sort(present, cell_compare_pointers);
    struct covariate covariate = {column->name,
                                  .labels = ARENA_NEW(&dataset->arena, const char *, present->len),
                                  .nominal = name_suggests_nominal(column->name)};

    for (size_t p = 0; p < present->len; p++) {
        const struct value *value = present->pdata[p];
        if (p == 0 || !cell_same(value, present->pdata[p - 1]))
            covariate.labels[covariate.levels++] = value->label ? value->label : value->text;
        level_of[value - column->value] = (int32_t)covariate.levels - 1;
    }
    int32_t *level = ARENA_NEW(&dataset->arena, int32_t, dataset->persons);
    for (size_t person = 0; person < dataset->persons; person++)
        level[person] = level_of[sheet_cell(column, person)];
    covariate.level = level;
    return covariate;
}

bool people_describe(struct reading *reading, const struct sheet *whole, struct error *error)
{
    struct dataset *dataset = reading->dataset;
    set_ids(reading, whole);
    dataset->covariate =
        ARENA_NEW(&dataset->arena, struct covariate, reading->sheet->columns - reading->items);
    for (size_t c = 0; c < reading->sheet->columns; c++)
        if (reading->coding[c].role == AS_COVARIATE) {
            struct covariate *covariate = &dataset->covariate[dataset->covariates++];
            *covariate = people_covariate(dataset, reading->coding[c].column);
            covariate->nominal |= reading->booklet == &reading->sheet->column[c];
        }
    return read_multiplier(reading, AS_WEIGHT, &dataset->weight, error) &&
           read_multiplier(reading, AS_COUNT, &dataset->count, error);
}
