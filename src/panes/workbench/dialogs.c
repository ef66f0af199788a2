/* Questions, confirmations and menus. */
#include "panes/workbench/parts.h"

#include "base/arena.h"

#include <string.h>

enum { NARROW_MENU = 44, WIDE_MENU = 110 };

struct area dialog_frame(struct area body, int width, int height)
{
    body.focused = true;
    return area_frame(
        area_part(body, MAX(body.width - width, 0) / 2, MAX(body.height - height, 0) / 2, width, height));
}

struct asking {
    struct dialog dialog;
    struct workbench *workbench;
    struct question question;
    struct arena texts;
    struct field field;
};

static void draw_question(struct dialog *dialog, struct area body G_GNUC_UNUSED, struct area line)
{
    struct asking *asking = (struct asking *)dialog;
    area_take_left(&line, area_printf(line, 1, 0, ROLE_KEY, "%s: ", asking->question.label));
    field_draw(&asking->field, line);
}

static bool give_answer(struct asking *asking, const char *text)
{
    struct error error;
    g_autofree char *stripped = g_strstrip(g_strdup(text));
    bool taken = asking->question.answer(asking->question.state, stripped, &error);
    if (!taken)
        workbench_say(asking->workbench, ROLE_ERROR, "%s", error.message);
    return taken;
}

static bool press_in_question(struct dialog *dialog, const struct key *key)
{
    struct asking *asking = (struct asking *)dialog;
    if (key_is(key, CANCEL_KEYS)) {
        if (asking->question.live)
            give_answer(asking, asking->question.offer);
        return false;
    }
    if (key_is(key, "Enter"))
        return !asking->question.live && !give_answer(asking, asking->field.text->str);
    if (field_press(&asking->field, key) && asking->question.live)
        give_answer(asking, asking->field.text->str);
    return true;
}

static void clear_question(struct dialog *dialog)
{
    field_clear(&((struct asking *)dialog)->field);
    arena_clear(&((struct asking *)dialog)->texts);
}

void workbench_ask(struct workbench *workbench, struct question question)
{
    static const char *const hints[] = {"Enter", "accept", "Esc",   "cancel", "←→",
                                        "edit",  "^U",     "clear", NULL};
    struct asking *asking = g_new(struct asking, 1);
    *asking = (struct asking){
        {draw_question, press_in_question, clear_question, hints}, workbench, .question = question};
    asking->question.label = arena_printf(&asking->texts, "%s", question.label);
    asking->question.offer = arena_printf(&asking->texts, "%s", question.offer ? question.offer : "");
    asking->field = field_new(asking->question.offer);
    workbench_open_dialog(workbench, &asking->dialog);
}

struct confirming {
    struct dialog dialog;
    char *question;
    void (*yes)(void *state);
    void *state;
};

static void draw_confirmation(struct dialog *dialog, struct area body G_GNUC_UNUSED, struct area line)
{
    area_place_caret(
        line, area_printf(line, 1, 0, ROLE_WARNING, "%s ", ((struct confirming *)dialog)->question), 0);
}

static bool press_in_confirmation(struct dialog *dialog, const struct key *key)
{
    struct confirming *confirming = (struct confirming *)dialog;
    if (key_is(key, "y Y"))
        confirming->yes(confirming->state);
    return !key_is(key, "y Y n N") && !key_is(key, CANCEL_KEYS);
}

static void clear_confirmation(struct dialog *dialog)
{
    g_free(((struct confirming *)dialog)->question);
}

void workbench_confirm(struct workbench *workbench, const char *question, void (*yes)(void *state),
                       void *state)
{
    static const char *const hints[] = {"y", "yes", "n", "no", NULL};
    struct confirming *confirming = g_new(struct confirming, 1);
    *confirming = (struct confirming){{draw_confirmation, press_in_confirmation, clear_confirmation, hints},
                                      g_strdup(question),
                                      yes,
                                      state};
    workbench_open_dialog(workbench, &confirming->dialog);
}

void menu_draw(struct dialog *dialog, struct area body, struct area line G_GNUC_UNUSED)
{
    struct offering *offering = (struct offering *)dialog;
    const struct table *table = offering->view.table;
    int trimmings = FRAME_ROWS + 2; /* with the field and the header */
    struct area inside =
        dialog_frame(body, table->columns > 1 + (size_t)offering->has_ticks ? WIDE_MENU : NARROW_MENU,
                     (int)MIN(table->rows + trimmings, (size_t)body.height));
    frame_title(inside, ROLE_HEADING, "%s", offering->title);
    struct area field = area_take_top(&inside, 1);
    area_take_left(&field, area_print(field, 0, 0, ROLE_KEY, "/ "));
    field_draw(&offering->field, field);
    table_view_draw(&offering->view, inside);
}

/* Of the rows that match, the cursor goes to the one with the shortest name that begins as typed. */
void menu_filter(struct offering *offering)
{
    struct table_view *view = &offering->view;
    const GString *typed = offering->field.text;
    table_view_filter(view, typed->str);
    size_t shortest = SIZE_MAX;
    for (size_t at = 0; typed->len > 0 && at < view->cursor.count; at++) {
        char buffer[CELL_SIZE];
        const char *name = column_show(view->table->column[0], table_view_row(view, at), buffer);
        if (g_ascii_strncasecmp(name, typed->str, typed->len) == 0 && strlen(name) < shortest) {
            shortest = strlen(name);
            view->cursor.at = at;
        }
    }
}

bool menu_is_clicked_again(struct offering *offering, const struct key *key)
{
    return key_is(key, "Click") && cursor_point(&offering->view.cursor, key->x, key->y);
}

static bool press_in_menu(struct dialog *dialog, const struct key *key)
{
    struct offering *offering = (struct offering *)dialog;
    const struct menu *menu = &offering->menu;
    size_t row;
    if (!key_is(key, "Enter") && !menu_is_clicked_again(offering, key)) {
        if (!movement_press(&offering->view.cursor, key) && field_press(&offering->field, key))
            menu_filter(offering);
        return !key_is(key, CANCEL_KEYS);
    }
    if (table_view_chosen(&offering->view, &row))
        menu->pick(menu->state, menu->table, row);
    else if (menu->other)
        menu->other(menu->state, offering->field.text->str);
    else
        return true;
    return false;
}

void menu_clear(struct dialog *dialog)
{
    struct offering *offering = (struct offering *)dialog;
    table_view_clear(&offering->view);
    field_clear(&offering->field);
    g_free(offering->title);
}

const char *const menu_hints[] = {"type",   "to search", "↑↓",     "move", "Enter",
                                  "choose", "Esc",       "cancel", NULL};

void workbench_offer(struct workbench *workbench, struct menu menu)
{
    struct offering *offering = g_new(struct offering, 1);
    *offering = (struct offering){{menu_draw, press_in_menu, menu_clear, menu_hints},
                                  menu,
                                  g_strdup(menu.title),
                                  .field = field_new("")};
    table_view_take(&offering->view, menu.table);
    offering->view.plain = true;
    table_view_choose(&offering->view, menu.row);
    workbench_open_dialog(workbench, &offering->dialog);
}
