#include "panes/lua/transcript.h"

#include "base/text.h"
#include "panes/lua/editor.h"

#include <string.h>

static const enum role roles[] = {
    [LINE_CODE] = ROLE_CODE,       [LINE_COMMENT] = ROLE_FAINT, [LINE_OUTPUT] = ROLE_TEXT,
    [LINE_CAUTION] = ROLE_WARNING, [LINE_ERROR] = ROLE_ERROR,
};

struct row {
    enum role role;
    char *text;
};

static void clear_row(void *row)
{
    g_free(((struct row *)row)->text);
}

static GArray *rows_new(void)
{
    GArray *rows = g_array_new(false, false, sizeof(struct row));
    g_array_set_clear_func(rows, clear_row);
    return rows;
}

/* Appends one line as rows of at most `width`. Sentences break at spaces; code and tables break anywhere. */
static void fold(GArray *rows, enum role role, const char *line, int width)
{
    g_autoptr(GString) safe = g_string_new("");
    text_append_safe(safe, line);
    const char *start = safe->str;
    do {
        const char *end = start, *space = NULL;
        for (int used = 0; *end; end = g_utf8_next_char(end)) {
            space = *end == ' ' && role != ROLE_CODE && role != ROLE_TEXT ? end : space;
            if ((used += text_char_width(g_utf8_get_char(end))) > width && end > start)
                break;
        }
        end = *end && space ? space + 1 : end;
        g_array_append_vals(
            rows, &(struct row){role, g_strndup(start, end - start - (space && end == space + 1))}, 1);
        start = end;
    } while (*start);
}

/* The first `length` bytes of the editor's text, after its prompt. */
static GArray *fold_input(struct editor_view view, size_t length, int width)
{
    g_autoptr(GString) text = g_string_append_len(g_string_new(view.prompt), view.text, (gssize)length);
    g_auto(GStrv) lines = g_strsplit(text->str, "\n", -1);
    GArray *rows = rows_new();
    for (char **line = lines; *line; line++) {
        g_autofree char *indented = g_strconcat(line == lines ? "" : "  ", *line, NULL);
        fold(rows, ROLE_CODE, indented, width);
    }
    return rows;
}

static void draw_row(struct area area, int y, const GArray *rows, size_t index)
{
    const struct row *row = &g_array_index(rows, struct row, index);
    area_print(area, 0, y, row->role, row->text);
}

/* Rows are a column narrower than the area, which leaves room for the caret. */
static void draw_input(struct area area, const GArray *rows)
{
    struct editor_view view = editor_view();
    g_autoptr(GArray) before = fold_input(view, view.point, area.width - 1);
    int caret = (int)before->len - 1, top = MAX(caret + 1 - area.height, 0);
    for (int y = 0; y < area.height && top + y < (int)rows->len; y++)
        draw_row(area, y, rows, top + y);
    if (area.focused)
        area_place_caret(area, (int)text_width(g_array_index(before, struct row, caret).text), caret - top);
}

struct gathering {
    struct transcript *transcript;
    GArray *rows; /* the latest first */
    size_t wanted;
    int width;
};

static bool gather(const struct console_line *line, void *context)
{
    struct gathering *gathering = context;
    struct transcript *transcript = gathering->transcript;
    if (transcript->back == 0 && gathering->rows->len == 0)
        transcript->last = line->number;
    if (line->number > transcript->last)
        return true;
    g_autoptr(GArray) folded = g_array_new(false, false, sizeof(struct row));
    fold(folded, roles[line->kind], line->text->str, gathering->width);
    for (size_t r = folded->len; r-- > 0;)
        g_array_append_val(gathering->rows, g_array_index(folded, struct row, r));
    return gathering->rows->len < gathering->wanted;
}

/* Takes what it fills off the top of `area`. */
static void draw_output(struct transcript *transcript, struct console *console, struct area *area,
                        size_t room)
{
    g_autoptr(GArray) rows = rows_new();
    console_visit(console, gather,
                  &(struct gathering){transcript, rows, transcript->back + room, area->width});
    size_t shown = MIN(room, rows->len);
    transcript->back = MIN(transcript->back, rows->len - shown);
    transcript->height = (int)room;
    struct area place = area_take_top(area, (int)shown);
    for (size_t y = 0; y < shown; y++)
        draw_row(place, (int)y, rows, transcript->back + shown - 1 - y);
}

void transcript_draw(struct transcript *transcript, struct console *console, const char *progress,
                     struct area inside)
{
    struct editor_view view = editor_view();
    g_autoptr(GArray) input = fold_input(view, strlen(view.text), inside.width - 1);
    int below = MIN((int)input->len, inside.height - inside.height / 4) + (*progress != 0);
    struct area rest = inside;
    draw_output(transcript, console, &rest, MAX(inside.height - below, 0));
    if (*progress)
        area_print(area_take_top(&rest, 1), 0, 0, ROLE_KEY, progress);
    draw_input(rest, input);
    if (transcript->back > 0)
        frame_footer(inside, "%zu line%s back; PgDn returns", transcript->back,
                     text_plural(transcript->back));
}

void transcript_scroll(struct transcript *transcript, int rows)
{
    transcript->back = (size_t)MAX((ptrdiff_t)transcript->back + rows, 0);
}
