/* A lesson on paper. Each page is opened in a workbench with no terminal, and what it shows is copied, so no
 * pane has code for it. */
#include "panes/workbench/parts.h"

#include "panes/entries.h"
#include "script/lesson.h"
#include "store/report/html.h"

#include <poll.h>

/* In a small window, a page shows only the pictures that it is about. */
enum {
    WIDTH = 80,
    HEIGHT = 24,
    ANSWERS_A_PAGE = 2,
    MAX_ANSWERS = 40,
    POLL_MILLISECONDS = 10,
    IDLE_POLLS = 3,
    MAX_ROWS_SHOWN = 60
};

static const struct spot PICTURE_INCHES = {4.4, 2.8};

struct handout {
    GString *out;
    struct workbench *workbench;
    struct figure *printed; /* all the plots so far */
    char *last_table;
};

/* Until no job or task has been at work for a few polls, since each may start another. */
static void let_settle(struct workbench *workbench)
{
    for (int idle = 0; idle < IDLE_POLLS;) {
        session_drain(workbench->session);
        background_acknowledge();
        workbench_draw(workbench, WIDTH, HEIGHT);
        bool busy = workbench->working->len || background_are_running() ||
                    session_is_making_tables(workbench->session);
        struct pollfd sources[] = {{session_descriptor(workbench->session), POLLIN, 0},
                                   {background_descriptor(), POLLIN, 0}};
        idle = poll(sources, G_N_ELEMENTS(sources), POLL_MILLISECONDS) > 0 || busy ? 0 : idle + 1;
    }
}

static void append_text(GString *out, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    const char *list = NULL;
    for (char **line = lines; *line; line++) {
        struct list_item item = prose_list_item(*line);
        const char *wanted = item.numbered ? "ol" : item.is_item ? "ul" : NULL;
        if (list && list != wanted)
            g_string_append_printf(out, "</%s>\n", list);
        if (wanted && list != wanted)
            g_string_append_printf(out, "<%s>\n", wanted);
        list = wanted;
        if (*item.text)
            html_append(out, list ? "<li>%s</li>\n" : "<p>%s</p>\n", item.text);
    }
    if (list)
        g_string_append_printf(out, "</%s>\n", list);
}

static void print_plot(void *state, const struct plot *plot, G_GNUC_UNUSED bool focused)
{
    struct handout *handout = state;
    for (size_t p = 0; p < handout->printed->plots->len; p++)
        if (plot_draws_alike(handout->printed->plots->pdata[p], plot))
            return;
    g_ptr_array_add(handout->printed->plots, plot_copy(plot));
    struct figure *figure = figure_new(plot_copy(plot));
    figure->width = PICTURE_INCHES.x;
    figure->height = PICTURE_INCHES.y;
    html_append_figure(handout->out, figure, NULL);
    figure_free(figure);
}

static void print_plots(struct handout *handout)
{
    struct grid *grid = &handout->workbench->grid;
    g_string_append(handout->out, "<div class=pictures>\n");
    grid->take_plot = print_plot;
    grid->take_plot_state = handout;
    workbench_draw(handout->workbench, WIDTH, HEIGHT);
    grid->take_plot = NULL;
    g_string_append(handout->out, "</div>\n");
}

/* That of the box with the keys, unless the page before had the same. */
static void print_table(struct handout *handout)
{
    const struct open_pane *open = handout->workbench->showing;
    const struct table_view *view = workbench_focused_table(handout->workbench);
    if (!view || !view->table)
        return;
    g_autoptr(GString) table = g_string_new("");
    html_append_table(table, view->table, open->pane->number == PANE_CAT ? SIZE_MAX : MAX_ROWS_SHOWN);
    if (g_strcmp0(table->str, handout->last_table) != 0)
        g_string_append(handout->out, table->str);
    g_free(handout->last_table);
    handout->last_table = g_strdup(table->str);
}

static void print_question(GString *out, const struct lesson_page *page)
{
    html_append(out, "<h4>%s</h4>\n<ol type=A>\n", page->question);
    for (char **option = page->key.options; *option; option++)
        html_append(out, "<li>%s</li>\n", *option);
    g_string_append(out, "</ol>\n");
}

static void print_answers(GString *out, const struct lesson *lesson)
{
    const char *heading = "<h2 style=\"break-before:page\">Answers</h2>\n";
    for (size_t p = 0; p < lesson->pages->len; p++) {
        const struct lesson_page *page = lesson_page(lesson, p);
        if (!page->question)
            continue;
        g_autofree char *answer = answer_key_spell(&page->key, NULL);
        g_string_append_printf(out, "%s<p>Page %zu: ", heading, p + 1);
        html_append(out, "<strong>%s.</strong> %s</p>\n", answer, page->why ? page->why : "");
        heading = "";
    }
}

/* Nobody presses keys on paper, so the hidden examinee moves a test on from page to page. */
static void let_examinee_answer(struct workbench *workbench, const struct lesson_page *page)
{
    enum cat_view view = CAT_VIEW_STEP;
    if (workbench->showing->pane->number != PANE_CAT || (page->view && !cat_view_find(page->view, &view)))
        return;
    struct key key = key_named(workbench_key(workbench, "CAT: simulate an answer"));
    int answers = view == CAT_VIEW_PROGRESS                                            ? MAX_ANSWERS
                  : !page->test && (view == CAT_VIEW_STEP || view > CAT_VIEW_PROGRESS) ? ANSWERS_A_PAGE
                                                                                       : 0;
    while (answers-- > 0)
        workbench_press(workbench, &key);
}

static bool print_page(struct handout *handout, size_t number, struct error *error)
{
    struct workbench *workbench = handout->workbench;
    const struct lesson *lesson = workbench->teaching.lesson;
    const struct lesson_page *page = lesson_page(lesson, number);
    if (number > 0) {
        g_clear_pointer(&workbench->message, g_free);
        lessons_turn_to(workbench, number);
    }
    let_settle(workbench);
    if (workbench->message && workbench->message_role == ROLE_ERROR)
        return fail(error, "%s, page %zu: %s", lesson->title, number + 1, workbench->message);
    let_examinee_answer(workbench, page);
    if (lesson->pages->len > 1)
        g_string_append_printf(handout->out, "<h3>Page %zu</h3>\n", number + 1);
    append_text(handout->out, page->text);
    HELD_RESULT(result) = entry_result(workbench->teaching.runs[number]);
    if (result && result->caution)
        html_append(handout->out, "<p class=caution><strong>Caution:</strong> %s</p>\n", result->caution);
    print_plots(handout);
    print_table(handout);
    if (page->question)
        print_question(handout->out, page);
    return true;
}

/* Nobody watches a run or its replay, and a test is printed as its debrief. */
static void suit_paper(struct lesson_page *page)
{
    page->pace = 0;
    page->still = true;
    if (!page->rewound)
        return;
    page->rewound = false;
    g_free(page->text);
    page->text = g_strdup("An adaptive test: each item, why it was chosen, and the estimate after it.");
    page->view = g_strdup("debrief");
}

bool workbench_append_handout(GString *out, struct lesson *lesson, struct error *error)
{
    struct session *session = session_new();
    struct handout handout = {out, workbench_new(session, NULL), .printed = figure_new(NULL)};
    for (size_t p = 0; p < lesson->pages->len; p++)
        suit_paper(lesson_page(lesson, p));
    workbench_draw(handout.workbench, WIDTH, HEIGHT);
    workbench_teach(handout.workbench, lesson);
    html_append_head(out, lesson->title);
    html_append(out, "<h1>%s</h1>\n", lesson->title);
    bool printed = true;
    for (size_t p = 0; printed && p < lesson->pages->len; p++)
        printed = print_page(&handout, p, error);
    print_answers(out, lesson);
    g_string_append(out, "</body>\n</html>\n");
    figure_free(handout.printed);
    g_free(handout.last_table);
    workbench_free(handout.workbench);
    session_free(session);
    return printed;
}
