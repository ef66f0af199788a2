/* A lesson: its pages stand above whichever pane is showing. */
#include "panes/workbench/parts.h"

#include "base/file.h"
#include "panes/entries.h"
#include "script/lesson.h"

/* Most lessons load within this, and so take the very next key. */
enum { WAIT_MICROSECONDS = 40000 };

struct loading {
    char *name;
    struct lesson *lesson;
    struct error error;
};

static void load(void *parcel)
{
    struct loading *loading = parcel;
    loading->lesson = lesson_load(loading->name, &loading->error);
}

static void free_loading(void *parcel)
{
    struct loading *loading = parcel;
    lesson_free(loading->lesson);
    g_free(loading->name);
    g_free(loading);
}

void workbench_load_lesson(struct workbench *workbench, const char *name)
{
    static const struct background_kind kind = {load, .free = free_loading};
    struct loading loading = {.name = file_expand_home(name)};
    workbench_say(workbench, ROLE_TEXT, "Opening %s…", name);
    background_send(&workbench->teaching.loading, &kind, g_memdup2(&loading, sizeof loading));
    background_await(&workbench->teaching.loading, WAIT_MICROSECONDS);
}

void workbench_close_lesson(struct workbench *workbench)
{
    struct teaching *teaching = &workbench->teaching;
    for (size_t p = 0; teaching->lesson && p < teaching->lesson->pages->len; p++)
        entry_release(teaching->runs[p]);
    g_free(teaching->runs);
    lesson_free(teaching->lesson);
    *teaching = (struct teaching){.loading = teaching->loading};
}

void lessons_clear(struct workbench *workbench)
{
    background_finish(&workbench->teaching.loading);
    workbench_close_lesson(workbench);
}

void workbench_teach(struct workbench *workbench, struct lesson *lesson)
{
    workbench_close_lesson(workbench);
    workbench->teaching.lesson = lesson;
    workbench->teaching.runs = g_new0(struct entry *, lesson->pages->len);
    lessons_turn_to(workbench, 0);
}

static const struct lesson_page *page_of(const struct workbench *workbench)
{
    return lesson_page(workbench->teaching.lesson, workbench->teaching.page);
}

/* What this page started, or else the last before it that started anything. */
static struct entry *run_of(const struct teaching *teaching)
{
    for (size_t p = teaching->page + 1; p-- > 0;)
        if (teaching->runs[p])
            return teaching->runs[p];
    return NULL;
}

static bool run_named(struct open_pane *open, const char *name)
{
    for (const struct action *action = open->pane->actions; action && action->name; action++)
        if (action->run && g_str_equal(action->name, name)) {
            if (!action->applies || action->applies(open->state))
                action->run(open->state);
            return true;
        }
    return false;
}

static void set_view(struct workbench *workbench)
{
    const struct lesson_page *page = page_of(workbench);
    struct open_pane *open = workbench->showing;
    workbench->teaching.setting = page->row ? PAGE_LACKS_ROW : PAGE_SET;
    if (open->pane->open_page ? !open->pane->open_page(open->state, page)
                              : page->view && !run_named(open, page->view))
        workbench_say(workbench, ROLE_ERROR,
                      "The page asks for the view \"%s\", which the %s pane does not have.", page->view,
                      page->pane);
    session_wake(workbench->session);
}

static void set_row(struct workbench *workbench)
{
    struct table_view *view = workbench_focused_table(workbench);
    for (size_t row = 0; view && view->table && view->table->columns && row < view->table->rows; row++)
        if (g_str_equal(column_show(view->table->column[0], row, (char[CELL_SIZE]){0}),
                        page_of(workbench)->row)) {
            table_view_choose(view, row);
            workbench->teaching.setting = PAGE_SET;
            session_wake(workbench->session);
            return;
        }
}

void lessons_turn_to(struct workbench *workbench, size_t number)
{
    struct teaching *teaching = &workbench->teaching;
    /* Nobody is watching the other runs any more. */
    for (size_t p = 0; lesson_page(teaching->lesson, number)->run && p < teaching->lesson->pages->len; p++)
        if (teaching->runs[p] && p != number)
            job_set_pace(teaching->runs[p]->job, 0);
    *teaching = (struct teaching){teaching->lesson, number, teaching->runs, teaching->loading,
                                  .setting = PAGE_LACKS_VIEW};
    const struct lesson_page *page = page_of(workbench);
    workbench_set(workbench, "pane", page->pane);
    if (page->run && !teaching->runs[number]) {
        teaching->runs[number] = entry_hold(workbench_start(workbench, request_copy(page->run)));
        if (page->pace > 0)
            job_set_pace(teaching->runs[number]->job, page->pace);
    } else if (page->run || (run_of(teaching) && !entry_is_data(run_of(teaching)))) {
        /* Data stay as the class has edited them. */
        (entry_is_data(run_of(teaching)) ? workbench_set_data : workbench_set_subject)(workbench,
                                                                                       run_of(teaching));
    }
    workbench->showing->zoomed = false;
    workbench_focus(workbench, 0);
    if (workbench->showing->pane->number == PANE_CAT)
        set_view(workbench);
}

void lessons_update(struct workbench *workbench)
{
    struct teaching *teaching = &workbench->teaching;
    struct loading *loading = workbench->dialog ? NULL : background_collect(&teaching->loading);
    if (loading) {
        g_clear_pointer(&workbench->message, g_free);
        if (loading->lesson)
            workbench_teach(workbench, g_steal_pointer(&loading->lesson));
        else
            workbench_say(workbench, ROLE_ERROR, "%s", loading->error.message);
        free_loading(loading);
        session_wake(workbench->session);
        return;
    }
    if (teaching->setting == PAGE_SET || workbench->dialog ||
        !g_str_equal(workbench->showing->pane->name, page_of(workbench)->pane))
        return;
    HELD_RESULT(result) = entry_result(run_of(teaching));
    if (result || !run_of(teaching))
        (teaching->setting == PAGE_LACKS_VIEW ? set_view : set_row)(workbench);
}

/* The first of a command's keys that the pane has not taken for itself. */
static const char *key_here(struct workbench *workbench, const struct action *action)
{
    g_autoptr(GArray) bindings = bindings_collect(workbench, REACH_HERE);
    for (size_t b = 0; b < bindings->len; b++) {
        const struct binding *binding = &g_array_index(bindings, struct binding, b);
        g_auto(GStrv) names = binding->action == action ? g_strsplit(binding->keys, " ", -1) : NULL;
        bool typing = workbench_takes_text(workbench);
        for (char **name = names; name && *name; name++)
            if (bindings_find(workbench, &(struct key){.name = *name}, REACH_HERE).action == action &&
                (!typing || key_is_function(*name)))
                return g_intern_string(*name);
    }
    return ":";
}

enum { NEXT_PAGE, PREVIOUS_PAGE, ANSWER };

static void write_verdict(struct workbench *workbench, struct prose *prose)
{
    const struct lesson_page *page = page_of(workbench);
    bool solved = workbench->teaching.question == QUESTION_SOLVED;
    g_autofree char *answer = answer_key_spell(&page->key, NULL);
    g_autofree char *text =
        g_strdup_printf("%s%s%s", answer, page->why ? ". " : "", page->why ? page->why : "");
    prose_add_labelled(prose, solved ? ROLE_GOOD : ROLE_KEY, solved ? "Right: " : "Answer: ", ROLE_TEXT,
                       g_strdelimit(text, "\n", ' '));
}

static void write_page(void *state, struct prose *prose)
{
    struct workbench *workbench = state;
    const struct lesson_page *page = page_of(workbench);
    bool settled = workbench->teaching.question >= QUESTION_SOLVED;
    /* The reason takes the place of the text, so that the pane keeps its room. */
    if (!settled)
        prose_add_listed(prose, ROLE_TEXT, page->text);
    if (page->question)
        prose_add_listed(prose, ROLE_HEADING, page->question);
    if (settled)
        write_verdict(workbench, prose);
    else if (page->question)
        prose_add_options(prose, page->key.options, false);
}

/* Its frame has no bottom edge, since the pane's boxes begin there. */
struct area lessons_take_place(struct workbench *workbench, struct area *body)
{
    int most = MAX(body->height / 3, 2);
    return area_take_top(
        body, workbench->teaching.lesson ? MIN(box_height(write_page, workbench, body->width) - 1, most) : 0);
}

static bool has_more(const struct teaching *teaching)
{
    return teaching->skipped + teaching->shown < teaching->lines;
}

static bool has_question(void *state)
{
    const struct teaching *teaching = &((struct workbench *)state)->teaching;
    return teaching->lesson && page_of(state)->question && teaching->question < QUESTION_SOLVED;
}

void lessons_draw(struct workbench *workbench, struct area place)
{
    struct teaching *teaching = &workbench->teaching;
    if (area_is_empty(place))
        return;
    PROSE(prose);
    write_page(workbench, &prose);
    place.height++;
    struct area inside = area_frame(place);
    area_fill(area_take_bottom(&place, 1), ROLE_TEXT, ' ');
    teaching->shown = inside.height;
    teaching->lines = prose_height(&prose, inside.width);
    teaching->skipped = MAX(MIN(teaching->skipped, teaching->lines - teaching->shown), 0);
    prose_draw(&prose, inside, teaching->skipped);
    size_t pages = teaching->lesson->pages->len;
    const char *next = key_here(workbench, &lesson_actions[NEXT_PAGE]);
    frame_title(inside, ROLE_HEADING, "%s, %zu of %zu: %s %s", teaching->lesson->title, teaching->page + 1,
                pages, next,
                has_more(teaching)           ? "shows more"
                : teaching->page + 1 < pages ? "goes on"
                                             : "closes the lesson");
    grid_add_target((struct target){area_part(place, 0, 0, place.width, 1), .key = next});
    if (!has_question(workbench))
        return;
    const char *answer = key_here(workbench, &lesson_actions[ANSWER]);
    g_autofree char *hint =
        g_strdup_printf(" %s %s ", answer, teaching->question == QUESTION_MISSED ? "tries again" : "answers");
    struct area edge = area_part(place, 0, 0, place.width - FRAME_COLUMNS / 2, 1);
    area_take_left(&edge, area_print_right(edge, 0, ROLE_KEY, hint));
    grid_add_target((struct target){edge, .key = answer});
}

static void next_page(void *state)
{
    struct teaching *teaching = &((struct workbench *)state)->teaching;
    if (has_more(teaching)) {
        teaching->skipped += MAX(teaching->shown, 1);
    } else if (teaching->page + 1 < teaching->lesson->pages->len) {
        lessons_turn_to(state, teaching->page + 1);
    } else {
        workbench_close_lesson(state);
        workbench_say(state, ROLE_TEXT, "That was the last page. %s lists the lessons.",
                      workbench_key(state, "Lesson: lessons"));
    }
}

static void previous_page(void *state)
{
    struct teaching *teaching = &((struct workbench *)state)->teaching;
    if (teaching->skipped)
        teaching->skipped = MAX(teaching->skipped - teaching->shown, 0);
    else
        lessons_turn_to(state, teaching->page - (teaching->page > 0));
}

static bool check_answer(void *state, const char *typed, struct error *error)
{
    struct workbench *workbench = state;
    bool right = false;
    if (*typed && !answer_key_mark(&page_of(workbench)->key, typed, &right, error))
        return false;
    workbench->teaching.question = !*typed ? QUESTION_SHOWN : right ? QUESTION_SOLVED : QUESTION_MISSED;
    if (workbench->teaching.question == QUESTION_MISSED)
        workbench_say(workbench, ROLE_WARNING, "No, not %s. Try again; an empty answer shows the right one.",
                      typed);
    else
        workbench->teaching.skipped = 0;
    return true;
}

static void ask_for_answer(void *state)
{
    workbench_ask(state,
                  (struct question){"Your answer (nothing shows it)", "", check_answer, .state = state});
}

static void open_named(void *state, const char *name)
{
    workbench_load_lesson(state, name);
}

static void pick_lesson(void *state, const struct table *table, size_t row)
{
    open_named(state, table_text(table, "lesson", row));
}

static void offer_lessons(void *state)
{
    workbench_offer(state, (struct menu){"Lessons; or type the name of a file", lesson_list(),
                                         .pick = pick_lesson, open_named, state});
}

static void close_lesson(void *state)
{
    workbench_close_lesson(state);
}

static bool has_lesson(void *state)
{
    return ((struct workbench *)state)->teaching.lesson;
}

const struct action lesson_actions[] = {
    [NEXT_PAGE] = {"next page", "] > F10", NULL, "Turn the lesson's page; after the last, close it",
                   next_page, has_lesson},
    [PREVIOUS_PAGE] = {"previous page", "[ < F9", NULL, "Turn the lesson's page back", previous_page,
                       has_lesson},
    [ANSWER] = {"answer the question", "A F8", NULL, "Answer the page's question, or see its answer",
                ask_for_answer, has_question},
    {"close lesson", "", NULL, "Leave the lesson, and keep what is open", close_lesson, has_lesson},
    {"lessons", "L", "lessons", "Start a guided lesson", .run = offer_lessons},
    {0},
};
