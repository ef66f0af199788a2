#include "panes/lua/hints.h"

#include "base/text.h"
#include "screen/prose.h"
#include "script/options.h"

#include <string.h>

enum { NAME_WIDTH = 12, KIND_WIDTH = 26, DEFAULT_WIDTH = 8, GAP = 2 };

static void draw_option_row(const struct option *option, struct area row)
{
    g_autoptr(GString) kind = g_string_new("");
    option_append_kind(kind, option);
    const struct {
        const char *text;
        enum role role;
        int width;
    } cells[] = {
        {option->name, ROLE_KEY, NAME_WIDTH},
        {kind->str, ROLE_FAINT, KIND_WIDTH},
        {option->fallback ? option->fallback : "", ROLE_CODE, DEFAULT_WIDTH},
        {option->help, ROLE_TEXT, row.width},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(cells); c++) {
        area_print(area_take_left(&row, cells[c].width), 0, 0, cells[c].role, cells[c].text);
        area_take_left(&row, 1);
    }
}

static void draw_option(const struct option *option, struct area area)
{
    g_autoptr(GString) kind = g_string_new("");
    options_append_kind_and_default(kind, option);
    g_autofree char *label = g_strconcat(option->name, "  ", NULL);
    PROSE(prose);
    prose_add_labelled(&prose, ROLE_KEY, label, ROLE_CODE, kind->str);
    prose_add(&prose, ROLE_TEXT, "%s", option->help);
    prose_draw(&prose, area, 0);
}

static const struct option *option_of(const struct completion *completion, size_t index)
{
    const char *word = completion->words->pdata[index];
    g_autofree char *name = g_strndup(word, strcspn(word, " "));
    return options_find(completion->operation, name);
}

/* Side by side, as many as fit. */
static void draw_words(const struct completion *completion, struct area inside)
{
    int x = 0, y = 0;
    for (size_t w = 0; w < completion->words->len; w++) {
        g_autofree char *word = g_strdup(completion->words->pdata[w]);
        g_strstrip(g_strdelimit(word, completion->names_option ? "=" : "\"'", ' '));
        if (x > 0 && x + (int)text_width(word) > inside.width) {
            x = 0;
            y++;
        }
        if (y >= inside.height) {
            frame_footer(inside, "%zu more", completion->words->len - w);
            return;
        }
        x = area_print(inside, x, y, ROLE_KEY, word) + GAP;
    }
}

static void draw_option_and_words(const struct completion *completion, struct area inside)
{
    draw_words(completion, area_take_bottom(&inside, inside.height / 2));
    draw_option(completion->option, inside);
}

static void draw_guide(struct area inside)
{
    static const char *const lines[][2] = {
        {"d = ogive.read(\"icar16\")  ", "opens data"},
        {"f = ogive.fit(d)          ", "fits a model"},
        {"f:table(\"items\")          ", "shows a table"},
        {"help                      ", "lists the rest"},
    };
    frame_title(inside, ROLE_HEADING, "Try");
    for (int y = 0; y < (int)G_N_ELEMENTS(lines); y++)
        area_print(inside, area_print(inside, 0, y, ROLE_CODE, lines[y][0]), y, ROLE_FAINT, lines[y][1]);
}

void hints_draw(const struct completion *completion, struct area inside)
{
    const struct operation *operation = completion->operation;
    size_t count = completion->words->len;
    if (operation)
        frame_title(inside, ROLE_HEADING, "ogive.%s(%s, { … })  %s", operation->name, operation->input,
                    operation->summary);
    if (completion->names_option && count == 1)
        draw_option(option_of(completion, 0), inside);
    else if (completion->names_option && count > 0 && count <= (size_t)inside.height)
        for (size_t w = 0; w < count; w++)
            draw_option_row(option_of(completion, w), area_take_top(&inside, 1));
    else if (completion->option && (count == 0 || option_word_at(completion->option, 0).name))
        draw_option(completion->option, inside);
    else if (completion->option)
        draw_option_and_words(completion, inside);
    else if (count > 0)
        draw_words(completion, inside);
    else if (operation)
        area_print(inside, area_print(inside, 0, 0, ROLE_FAINT, "For example: "), 0, ROLE_CODE,
                   operation->example);
    else
        draw_guide(inside);
}
