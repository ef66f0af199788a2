/* A menu that fills in a field. */
#include "panes/workbench/parts.h"

#include <string.h>

static const char TICKS[] = "chosen";

struct picking {
    struct offering offering;
    struct workbench *workbench;
    struct picker picker;
    GPtrArray *words; /* in the order that they were ticked, with any that are no row */
    bool ticked;      /* anything, since it opened */
};

static const char *name_at(const struct picking *picking, size_t row)
{
    return picking->picker.table->column[0]->texts[row];
}

static void show_ticks(struct picking *picking)
{
    struct table *table = picking->picker.table;
    for (size_t row = 0; picking->picker.several && row < table->rows; row++)
        table_find(table, TICKS)->texts[row] =
            g_ptr_array_find_with_equal_func(picking->words, name_at(picking, row), g_str_equal, NULL)
                ? "[x]"
                : "[ ]";
}

static void tick(struct picking *picking, size_t row)
{
    struct offering *offering = &picking->offering;
    guint at;
    if (g_ptr_array_find_with_equal_func(picking->words, name_at(picking, row), g_str_equal, &at))
        g_ptr_array_remove_index(picking->words, at);
    else
        g_ptr_array_add(picking->words, g_strdup(name_at(picking, row)));
    show_ticks(picking);
    field_clear(&offering->field);
    offering->field = field_new("");
    menu_filter(offering);
    table_view_choose(&offering->view, row);
}

static void append_word(GString *list, const char *word)
{
    g_autoptr(GString) escaped = g_string_new(word);
    g_string_replace(escaped, ",", "\\,", 0);
    g_string_append_printf(list, "%s%s", list->len ? "," : "", escaped->str);
}

/* What is typed comes first, then what is ticked, and then the row under the cursor. */
static char *spell_choice(const struct picking *picking, bool by_ticks)
{
    const GString *typed = picking->offering.field.text;
    size_t row;
    bool has_row = table_view_chosen(&picking->offering.view, &row);
    if (!has_row ||
        (typed->len && strpbrk(typed->str, "*,:=!") && !g_str_equal(typed->str, name_at(picking, row))))
        return g_strstrip(g_strdup(typed->str));
    if (!picking->picker.several)
        return g_strdup(name_at(picking, row));
    GString *list = g_string_new("");
    for (size_t w = 0; by_ticks && w < picking->words->len; w++)
        append_word(list, picking->words->pdata[w]);
    if (!by_ticks || typed->len)
        append_word(list, name_at(picking, row));
    return g_string_free(list, false);
}

static bool press(struct dialog *dialog, const struct key *key)
{
    struct picking *picking = (struct picking *)dialog;
    struct offering *offering = &picking->offering;
    const struct picker *picker = &picking->picker;
    bool again = menu_is_clicked_again(offering, key);
    size_t row;
    if (picker->several && (again || key_is(key, "Space")) && table_view_chosen(&offering->view, &row)) {
        tick(picking, row);
        picking->ticked = true;
        return true;
    }
    if (again || key_is(key, "Enter")) {
        struct error error;
        bool untouched = picking->words->len > 1 && !offering->field.text->len;
        g_autofree char *text = spell_choice(picking, picking->ticked || untouched);
        if (!picker->answer(picker->state, text, &error)) {
            workbench_say(picking->workbench, ROLE_ERROR, "%s", error.message);
            return true;
        }
    } else if (!key_is(key, CANCEL_KEYS)) {
        if (!movement_press(&offering->view.cursor, key) && field_press(&offering->field, key))
            menu_filter(offering);
        return true;
    }
    if (picker->closed)
        picker->closed(picker->state);
    return false;
}

static void clear(struct dialog *dialog)
{
    g_ptr_array_unref(((struct picking *)dialog)->words);
    menu_clear(dialog);
}

void workbench_pick(struct workbench *workbench, struct picker picker)
{
    static const char *const several[] = {
        "type", "to search, or a list", "Space", "tick", "Enter", "accept", "Esc", "cancel", NULL};
    struct picking *picking = g_new(struct picking, 1);
    *picking = (struct picking){{{menu_draw, press, clear, picker.several ? several : menu_hints},
                                 .title = g_strdup(picker.title),
                                 .field = field_new("")},
                                workbench,
                                picker,
                                .words = g_ptr_array_new_with_free_func(g_free)};
    for (const char *const *word = picker.chosen; *word; word++)
        g_ptr_array_add(picking->words, g_strdup(*word));
    picking->offering.has_ticks = picker.several;
    if (picker.several)
        table_column(picker.table, TICKS, COLUMN_TEXT);
    show_ticks(picking);
    table_view_take(&picking->offering.view, picker.table);
    picking->offering.view.plain = true;
    for (size_t row = 0; *picker.chosen && row < picker.table->rows; row++)
        if (g_str_equal(name_at(picking, row), *picker.chosen))
            table_view_choose(&picking->offering.view, row);
    workbench_open_dialog(workbench, &picking->offering.dialog);
}
