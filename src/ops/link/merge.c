/* One bank from several. An anchor keeps its old values; any other item takes the latest, on the old scale.
 */
#include "base/text.h"
#include "data/cell.h"
#include "data/reading/steps.h"
#include "ops/link/link.h"

#include <string.h>

static bool is_numbered(const char *name, char letter)
{
    return *name == letter && strspn(name + 1, G_CSET_DIGITS) == strlen(name + 1);
}

/* A bank's table names its thresholds b or b1, b2 and so on. */
static bool is_threshold(const char *name)
{
    return is_numbered(name, 'b');
}

static bool is_error(const char *name)
{
    return name_matches(name, "se se_* *_se");
}

/* What describes one calibration, and so is never filled in from another. */
static bool is_calibrated(const char *name)
{
    return is_threshold(name) || is_error(name) || name_matches(name, "model a c u n codes") ||
           is_numbered(name, 's');
}

/* What describes a whole bank, and so comes from the old one alone. */
static bool is_of_scale(const char *name)
{
    return name_matches(name, "trait_mean trait_sd " SCALE_COLUMN_NAMES);
}

static bool is_rule(const char *name)
{
    for (enum rule_part part = 0; part < RULE_PARTS; part++)
        if (strcmp(name, rule_part_names[part]) == 0)
            return true;
    return false;
}

/* Without its covariance with the slope, the error of an intercept cannot be moved to another scale. */
static double rescale(const char *name, double value, struct scale_line line)
{
    if (is_threshold(name))
        return line.slope * value + line.intercept;
    if (name_matches(name, "a " SLOPE_ERROR_NAMES))
        return value / line.slope;
    if (name_matches(name, "se_d se_d1* se_d2* se_d3* se_d4* se_d5* se_d6* se_d7* se_d8* se_d9* d_se"))
        return NAN;
    return name_matches(name, "se se_b* b*_se se_step* step*_se se_tau* se_diff* diff*_se se_thr*")
               ? value * line.slope
               : value;
}

static void take_calibration(struct table *merged, size_t row, const struct linked_form *form, size_t item)
{
    for (size_t c = 0; c < merged->columns; c++)
        if (is_calibrated(merged->column[c]->name))
            merged->column[c]->texts[row] = NULL;
    for (size_t c = 0; c < form->rows->columns; c++) {
        const char *name = form->rows->column[c]->name;
        double value = rows_number(form->rows, name, item);
        if (is_calibrated(name) && !isnan(value))
            rows_set_number(merged, name, row, rescale(name, value, form->line));
        else if (is_calibrated(name))
            rows_set_text(merged, name, row, rows_text(form->rows, name, item));
    }
    const struct bank_item *own = &form->bank->item[item];
    if (!own->type->slope && form->line.slope != 1)
        rows_set_text(merged, "model", row, item_type_for("2pl", own->shape.categories)->name);
}

/* The old bank's descriptions stand. But later answers will be to the latest form, so its key does. */
static void take_description(struct table *merged, size_t row, const struct linked_form *form, size_t item,
                             GPtrArray *rekeyed)
{
    const char *old_key = rows_text(merged, "key", row), *key = rows_text(form->rows, "key", item);
    if (old_key && key && g_ascii_strcasecmp(old_key, key) != 0)
        g_ptr_array_add(rekeyed, (void *)form->bank->item[item].name);
    for (size_t c = 0; c < form->rows->columns; c++) {
        const char *name = form->rows->column[c]->name, *text = form->rows->column[c]->texts[item];
        if (is_calibrated(name) || is_of_scale(name) || name_matches(name, "forms history"))
            continue;
        if (!rows_text(merged, name, row) || (text && is_rule(name)))
            rows_set_text(merged, name, row, text ?: "");
        if (!*rows_text(merged, name, row))
            rows_set_text(merged, name, row, NULL);
    }
}

/* A bank that has a history already keeps it. */
static void add_history(struct table *merged, size_t row, const struct linked_form *form, size_t item,
                        const char *event)
{
    const char *history = rows_text(form->rows, "history", item), *count = rows_text(form->rows, "n", item);
    g_autofree char *entry =
        g_strdup_printf("%s: %s%s%s", form->label, event ?: "calibrated", count ? ", n " : "", count ?: "");
    rows_append(merged, "forms", row, rows_text(form->rows, "forms", item) ?: form->label);
    rows_append(merged, "history", row, history);
    if (event || !history)
        rows_append(merged, "history", row, entry);
}

static void merge_form(struct table *merged, GHashTable *row_of, const struct linked_form *form,
                       GPtrArray *rekeyed)
{
    for (size_t i = 0, a = 0; i < form->bank->items; i++) {
        bool common = a < form->anchors.count && form->item_of[a] == i;
        char *name = cell_fold(form->bank->item[i].name);
        size_t row = common ? GPOINTER_TO_SIZE(g_hash_table_lookup(row_of, name)) : merged->rows;
        g_hash_table_insert(row_of, name, GSIZE_TO_POINTER(row));
        if (!common)
            table_add_row(merged);
        take_description(merged, row, form, i, rekeyed);
        if (!common || !form->anchors.used[a])
            take_calibration(merged, row, form, i);
        g_autofree char *event = NULL;
        if (common && form->anchors.used[a])
            event = g_strdup("anchor");
        else if (common)
            event =
                g_strdup_printf("calibrated again (was at %.3f)", item_location(form->anchors.drift[a].old));
        add_history(merged, row, form, i, event);
        a += common;
    }
}

static bool counts_as_wrong(const struct bank *bank, enum rule_part blanks)
{
    for (const struct bank_item *item = bank->item; item < bank->item + bank->items; item++)
        if (item->rule && item->rule->part[blanks] && name_matches(item->rule->part[blanks], "wrong"))
            return true;
    return false;
}

/* Blanks that count as wrong in one year alone make its people look weaker. A bank with no rules may have
 * come from anywhere, so nothing is said of it. */
static void note_other_blanks(const struct linked_form *old, const struct linked_form *new,
                              struct result *result)
{
    bool has_rules = false;
    for (size_t i = 0; i < old->bank->items; i++)
        has_rules |= old->bank->item[i].rule != NULL;
    for (enum rule_part part = RULE_OMITTED; has_rules && part <= RULE_NOT_REACHED; part++) {
        bool wrong = counts_as_wrong(old->bank, part);
        if (wrong != counts_as_wrong(new->bank, part))
            result_note(result,
                        "%s answers count as wrong in %s but not in %s, which biases the link if there are "
                        "any. Fit %s with --%s %s.",
                        part == RULE_OMITTED ? "Omitted" : "Not-reached", (wrong ? old : new)->label,
                        (wrong ? new : old)->label, new->label,
                        part == RULE_OMITTED ? "omitted" : "not-reached", wrong ? "wrong" : "missing");
    }
}

struct bank *linkage_merge(const struct linkage *linkage, struct result *result, struct error *error)
{
    const struct linked_form *old = linkage->form;
    struct table *merged = table_new(old->bank->items);
    g_autoptr(GHashTable) row_of = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) rekeyed = g_ptr_array_new();
    for (size_t i = 0; i < old->bank->items; i++) {
        g_hash_table_insert(row_of, cell_fold(old->bank->item[i].name), GSIZE_TO_POINTER(i));
        rows_copy(merged, i, old->rows, i, true);
        rows_set_text(merged, "forms", i, NULL);
        rows_set_text(merged, "history", i, NULL);
        add_history(merged, i, old, i, NULL);
    }
    for (size_t f = 1; f < linkage->forms; f++) {
        merge_form(merged, row_of, &linkage->form[f], rekeyed);
        note_other_blanks(old, &linkage->form[f], result);
    }
    for (size_t c = 0; c < merged->columns; c++)
        for (size_t row = old->bank->items; is_of_scale(merged->column[c]->name) && row < merged->rows; row++)
            merged->column[c]->texts[row] = merged->column[c]->texts[0];
    g_autoptr(GString) list = g_string_new("");
    text_append_list(list, (const char *const *)rekeyed->pdata, rekeyed->len, 6);
    if (rekeyed->len)
        result_note(result, "The key has changed for %s. The merged bank has the latest.", list->str);
    struct bank *bank = bank_from_rows(merged, "the merged bank", error);
    table_free(merged);
    return bank;
}
