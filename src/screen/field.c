#include "screen/field.h"

#include "base/text.h"

#include <string.h>

/* Inserts text with nothing in it that could act on a terminal. */
static void insert(struct field *field, const char *text)
{
    g_autoptr(GString) safe = g_string_new("");
    text_append_safe(safe, text);
    g_string_insert(field->text, (gssize)field->point, safe->str);
    field->point += safe->len;
}

struct field field_new(const char *text)
{
    struct field field = {g_string_new(""), .fresh = true};
    insert(&field, text);
    return field;
}

void field_clear(struct field *field)
{
    if (field->text)
        g_string_free(field->text, true);
    *field = (struct field){0};
}

static size_t line_start(const struct field *field G_GNUC_UNUSED)
{
    return 0;
}

static size_t line_end(const struct field *field)
{
    return field->text->len;
}

static size_t previous_character(const struct field *field)
{
    const char *text = field->text->str;
    return field->point > 0 ? g_utf8_prev_char(text + field->point) - text : 0;
}

static size_t next_character(const struct field *field)
{
    const char *text = field->text->str;
    return text[field->point] ? (size_t)(g_utf8_next_char(text + field->point) - text) : field->point;
}

static size_t previous_word(const struct field *field)
{
    size_t at = previous_character(field);
    while (at > 0 && !strchr(" ,/", field->text->str[at - 1]))
        at--;
    return at;
}

static const struct {
    const char *moves, *erases;
    size_t (*to)(const struct field *field);
} edits[] = {
    {"Left ^B", "Backspace", previous_character},
    {"Right ^F", "Delete ^D", next_character},
    {"Ctrl+Left", "^W", previous_word},
    {"Home ^A", "^U", line_start},
    {"End ^E", "^K", line_end},
};

static void erase_to(struct field *field, size_t to)
{
    size_t from = MIN(field->point, to);
    g_string_erase(field->text, (gssize)from, (gssize)(MAX(field->point, to) - from));
    field->point = from;
}

static bool edit(struct field *field, const struct key *key)
{
    if (key_is_text(key)) {
        if (field->fresh)
            erase_to(field, 0);
        insert(field, key->text);
        return true;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
        if (key_is(key, edits[i].moves))
            field->point = edits[i].to(field);
        else if (key_is(key, edits[i].erases))
            erase_to(field, edits[i].to(field));
        else
            continue;
        return true;
    }
    return false;
}

bool field_press(struct field *field, const struct key *key)
{
    bool edited = edit(field, key);
    field->fresh &= !edited;
    return edited;
}

void field_draw(const struct field *field, struct area area)
{
    g_autofree char *before = g_strndup(field->text->str, field->point);
    int caret = (int)text_width(before), hidden = MAX(caret - area.width + 2, 0);
    area_print(area, -hidden, 0, field->fresh ? ROLE_SELECTED : ROLE_TEXT, field->text->str);
    area_place_caret(area, caret - hidden, 0);
}
