/* Searches and sorts the grid of answers, away from the keys. Both work on each column's few distinct values,
 * so a million rows take one pass. */
#include "panes/data/answers.h"

#include "base/text.h"
#include "data/cell.h"
#include "data/reading/condition.h"

#include <math.h>
#include <string.h>

struct ordering {
    struct result *owner;
    struct answers_order order;
    GArray *rows;
};

static const uint32_t UNRANKED = UINT32_MAX;

const struct coding *answers_coding(const struct reading *reading, size_t column)
{
    if (column == ANSWERS_PERSON)
        return reading_role(reading, AS_ID);
    return column == ANSWERS_TOTAL ? NULL : &reading->coding[column - ANSWERS_FIRST];
}

static void find_text(const struct sheet *sheet, const char *text, bool *found)
{
    for (const struct sheet_column *column = sheet->column; column < sheet->column + sheet->columns;
         column++) {
        g_autofree bool *holds = g_new(bool, column->values);
        bool any = false;
        for (uint32_t v = 0; v < column->values; v++)
            any |= holds[v] = column->value[v].count && text_contains(column->value[v].text, text);
        for (size_t row = 0; any && row < sheet->rows; row++)
            found[row] |= holds[sheet_cell(column, row)];
    }
}

static GArray *search(const struct sheet *sheet, const char *text)
{
    g_autofree bool *found = memset(g_malloc(sheet->rows), true, sheet->rows);
    if (text && !condition_apply(sheet, text, found, &(struct error){0}))
        find_text(sheet, text, memset(found, false, sheet->rows));
    GArray *rows = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t row = 0; row < sheet->rows; row++)
        if (found[row])
            g_array_append_val(rows, row);
    return rows;
}

static int compare_values(const void *a, const void *b)
{
    return cell_compare(*(const struct value *const *)a, *(const struct value *const *)b);
}

static void rank_cells(const struct sheet_column *column, size_t rows, uint32_t *rank)
{
    g_autoptr(GPtrArray) values = g_ptr_array_sized_new(column->values);
    for (uint32_t v = 0; v < column->values; v++)
        g_ptr_array_add(values, &column->value[v]);
    g_ptr_array_sort(values, compare_values);
    g_autofree uint32_t *of_value = g_new0(uint32_t, column->values);
    for (uint32_t place = 0; place < column->values; place++) {
        const struct value *value = values->pdata[place];
        of_value[value - column->value] = value->blank ? UNRANKED : place;
    }
    for (size_t row = 0; row < rows; row++)
        rank[row] = of_value[sheet_cell(column, row)];
}

static void rank_rows(const struct reading *reading, const struct answers_order *order, uint32_t *rank)
{
    SCRATCH(scratch);
    const struct coding *coding = answers_coding(reading, order->column);
    bool by_score = coding && order->scored && coding->role == AS_ITEM && !coding->left_out;
    if (coding && !by_score) {
        rank_cells(coding->column, reading->sheet->rows, rank);
        return;
    }
    const double *sum =
        order->column == ANSWERS_TOTAL ? classical_sums(reading->dataset, NULL, &scratch) : NULL;
    const uint8_t *score = by_score ? reading->dataset->item[coding->item].score : NULL;
    for (size_t row = 0; row < reading->sheet->rows; row++)
        if (score)
            rank[row] = score[row] == SCORE_MISSING ? UNRANKED : score[row];
        else
            rank[row] = !sum ? row : isnan(sum[row]) ? UNRANKED : (uint32_t)sum[row];
}

/* A counting sort: equal ranks keep their order, and the unranked come last either way. */
static GArray *sort(const GArray *rows, uint32_t *rank, int direction)
{
    const uint32_t *row = (const uint32_t *)rows->data;
    uint32_t highest = 0;
    for (size_t r = 0; r < rows->len; r++)
        highest = rank[row[r]] == UNRANKED ? highest : MAX(highest, rank[row[r]]);
    g_autofree uint32_t *next = g_new0(uint32_t, highest + 3);
    for (size_t r = 0; r < rows->len; r++) {
        uint32_t *own = &rank[row[r]];
        *own = *own == UNRANKED ? highest + 1 : direction < 0 ? highest - *own : *own;
        next[*own + 1]++;
    }
    for (uint32_t place = 1; place <= highest + 1; place++)
        next[place] += next[place - 1];
    GArray *sorted = g_array_set_size(g_array_new(false, false, sizeof(uint32_t)), rows->len);
    for (size_t r = 0; r < rows->len; r++)
        g_array_index(sorted, uint32_t, next[rank[row[r]]]++) = row[r];
    return sorted;
}

static void order_rows(void *parcel)
{
    struct ordering *ordering = parcel;
    const struct reading *reading = result_component(ordering->owner, "reading");
    ordering->rows = search(reading->sheet, ordering->order.search);
    if (!ordering->order.direction)
        return;
    g_autofree uint32_t *rank = g_new0(uint32_t, reading->sheet->rows);
    rank_rows(reading, &ordering->order, rank);
    g_autoptr(GArray) found = ordering->rows;
    ordering->rows = sort(found, rank, ordering->order.direction);
}

static void free_ordering(void *parcel)
{
    struct ordering *ordering = parcel;
    g_clear_pointer(&ordering->rows, g_array_unref);
    g_free(ordering->order.search);
    result_release(ordering->owner);
    g_free(ordering);
}

void answers_reorder(struct answers *answers, struct result *owner)
{
    static const struct background_kind kind = {order_rows, .free = free_ordering};
    if (!answers->order.search && !answers->order.direction) {
        background_cancel(&answers->ordering);
        g_clear_pointer(&answers->rows, g_array_unref);
        return;
    }
    struct ordering *ordering = g_new(struct ordering, 1);
    *ordering = (struct ordering){result_hold(owner), answers->order, NULL};
    ordering->order.search = g_strdup(answers->order.search);
    background_send(&answers->ordering, &kind, ordering);
}

void answers_collect(struct answers *answers, const struct reading *reading)
{
    struct ordering *done = background_collect(&answers->ordering);
    if (done) {
        g_clear_pointer(&answers->rows, g_array_unref);
        answers->rows = g_steal_pointer(&done->rows);
        free_ordering(done);
    }
    cursor_set_count(&answers->cursor, answers->rows ? answers->rows->len : reading->sheet->rows);
}

void answers_clear(struct answers *answers)
{
    background_cancel(&answers->ordering);
    g_clear_pointer(&answers->rows, g_array_unref);
    g_free(answers->order.search);
    *answers = (struct answers){.order.scored = answers->order.scored};
}
