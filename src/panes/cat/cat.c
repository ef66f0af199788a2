/* The CAT pane: its state, layout and lessons. */
#include "ops/spell.h"
#include "panes/cat/parts.h"
#include "panes/entries.h"
#include "panes/panes.h"

enum { AUTOPLAY_MICROSECONDS = 800000, ROOMY_HEIGHT = 20 };

static void *open_room(struct workbench *workbench)
{
    struct classroom *room = g_new0(struct classroom, 1);
    room->workbench = workbench;
    room->earlier = g_ptr_array_new_with_free_func(cat_sitting_free);
    cursor_set_count(&room->knobs, KNOBS);
    return room;
}

static void close_room(void *state)
{
    struct classroom *room = state;
    race_clear(room);
    chore_cancel(&room->pause);
    chore_finish(&room->tuning);
    chore_finish(&room->loading);
    chore_finish(&room->crowd.chore);
    inquiry_clear(&room->crowd);
    lesson_free(room->lesson);
    cat_sitting_free(room->sitting);
    g_ptr_array_unref(room->earlier);
    g_free(room);
}

void classroom_refresh(struct classroom *room)
{
    cursor_set_count(&room->cursor, room->sitting->choice.count);
    room->cursor.at = room->sitting->choice.asked;
}

void classroom_show(struct classroom *room, enum cat_view view)
{
    room->view = view;
    room->playing = false;
    if (view == CAT_VIEW_RACE && !room->racers)
        race_start(room);
    if (view == CAT_VIEW_CROWD)
        race_start_crowd(room);
    if (view == CAT_VIEW_EXPLORER)
        explorer_start(room);
}

bool classroom_seat(struct classroom *room, struct cat_sitting *sitting, const struct error *error)
{
    if (!sitting) {
        workbench_say(room->workbench, ROLE_ERROR, "%s", error->message);
        return false;
    }
    race_clear(room);
    errands_drop_tuning(room);
    if (room->sitting && room->sitting->responses->len)
        g_ptr_array_add(room->earlier, room->sitting);
    else
        cat_sitting_free(room->sitting);
    room->sitting = sitting;
    room->revealed = room->simulated = false;
    room->across = 0;
    room->up = classroom_bank(room)->traits > 1;
    classroom_refresh(room);
    classroom_show(room, room->view);
    struct request *request = cat_sitting_request(sitting);
    g_autoptr(GString) line = g_string_new("");
    spell_lua(line, request, "t");
    request_free(request);
    session_record(workbench_session(room->workbench), "the CAT pane", line->str);
    classroom_share(room);
    const struct result *source = sitting->setup.source;
    if (source->caution || (source->notes->len && !sitting->request->input.result))
        workbench_say(room->workbench, ROLE_WARNING, "%s",
                      source->caution ? source->caution : (char *)*source->notes->pdata);
    return true;
}

void classroom_open_bank(struct classroom *room, const char *name, struct result *result)
{
    struct request *request = request_new(&cat_start_operation);
    struct error error;
    request_set_input(request, name, result);
    const struct bank *bank = result ? result_facet(result, "bank") : NULL;
    if (bank && bank->classes > 1 && request_set(request, "class", "1", &error))
        workbench_say(room->workbench, ROLE_WARNING, "This tests class 1 of %zu. o changes the class.",
                      bank->classes);
    classroom_seat(room, cat_sitting_new_hurried(request, &error), &error);
    request_free(request);
}

void classroom_turn_to(struct classroom *room, size_t page)
{
    const struct lesson_page *next =
        &g_array_index(room->lesson->pages, struct lesson_page, room->page = page);
    struct error error;
    room->view = CAT_VIEW_STEP;
    if (next->test && !classroom_seat(room, cat_sitting_new_hurried(next->test, &error), &error))
        return;
    if (room->lesson->transcript)
        cat_sitting_go(room->sitting, 0);
    classroom_refresh(room);
    classroom_show(room, next->view);
    workbench_focus(room->workbench, CAT_CANDIDATES);
    room->unread = true;
}

void cat_pane_teach(struct workbench *workbench, struct lesson *lesson)
{
    workbench_go(workbench, PANE_CAT);
    struct classroom *room = workbench_showing_state(workbench);
    lesson_free(room->lesson);
    room->lesson = lesson;
    classroom_turn_to(room, 0);
}

const struct cat_prospect *classroom_prospect(const struct classroom *room)
{
    const struct cat_choice *choice = &room->sitting->choice;
    return choice->count ? cat_sitting_prospect(room->sitting, choice->candidate[room->cursor.at].item,
                                                &(struct error){0})
                         : NULL;
}

bool classroom_shows_truth(const struct classroom *room)
{
    return room->revealed || (room->simulated && cat_test_stop(room->sitting->test));
}

static void wait_a_moment(G_GNUC_UNUSED void *parcel)
{
    g_usleep(AUTOPLAY_MICROSECONDS);
}

static void play(struct classroom *room, bool showing)
{
    static const struct chore_kind pause = {wait_a_moment, g_free};
    g_autofree void *waited = chore_collect(&room->pause);
    room->playing &= showing;
    if (room->playing && waited)
        room->playing = classroom_simulate(room);
    if (room->playing && !chore_is_pending(&room->pause))
        chore_send(&room->pause, &pause, g_new0(char, 1));
}

/* The pane opens on the bank or fit that was being looked at, and otherwise on the teaching bank. */
static void update(void *state, bool showing)
{
    struct classroom *room = state;
    const struct entry *subject = workbench_subject(room->workbench);
    classroom_take_opened(room);
    if (showing && !room->sitting) {
        HELD_RESULT(result) = entry_is_working(subject) ? NULL : entry_result(subject);
        if (result && result_facet(result, "bank"))
            classroom_open_bank(room, subject->name, result);
        if (!room->sitting)
            classroom_open_bank(room, bundled_banks->name, NULL);
    }
    errands_update(room, showing);
    /* With one box at a time, a new page starts at its text. */
    if (showing && room->unread && workbench_is_small(room->workbench))
        workbench_focus(room->workbench, CAT_LESSON);
    room->unread = false;
    inquiry_update(&room->crowd);
    play(room, showing);
}

static void write_lesson(void *state, struct prose *prose)
{
    const struct classroom *room = state;
    if (!room->lesson) {
        prose_add(prose, ROLE_TEXT, "No bank is open. b opens one.");
        return;
    }
    size_t pages = room->lesson->pages->len;
    prose_title(prose, ROLE_HEADING, "%s, %zu of %zu%s", room->lesson->title, room->page + 1, pages,
                room->page + 1 < pages ? ": ] goes on" : "");
    prose_add(prose, ROLE_TEXT, "%s",
              g_array_index(room->lesson->pages, struct lesson_page, room->page).text);
}

static void arrange_step(struct classroom *room, struct area area, struct area *places)
{
    if (area.height >= ROOMY_HEIGHT)
        places[CAT_HISTORY] = area_take_bottom(&area, 4);
    int why = MIN(box_height(step_write_why, room, area.width), 5);
    places[CAT_WHY] = area_take_bottom(&area, why);
    if (classroom_bank(room)->traits > 1) {
        places[CAT_BELIEF] = area_take_left(&area, area.width * 2 / 5 - 4);
        places[CAT_WHAT_IF] = area_take_top(&area, 6);
    } else {
        struct area top = area_take_top(&area, area.height * 4 / 7);
        places[CAT_BELIEF] = area_take_left(&top, top.width * 11 / 20);
        places[CAT_WHAT_IF] = top;
    }
    places[CAT_CANDIDATES] = area;
}

static void arrange(void *state, struct area area, struct area *places)
{
    static const enum cat_box box_of_view[] = {CAT_CANDIDATES, CAT_RACE, CAT_CROWD, CAT_EXPLORER};
    struct classroom *room = state;
    if (room->lesson || !room->sitting)
        places[CAT_LESSON] =
            area_take_top(&area, MIN(box_height(write_lesson, room, area.width), area.height / 3));
    if (!room->sitting)
        return;
    if (room->view != CAT_VIEW_CROWD && !cat_sitting_is_tuned(room->sitting))
        places[CAT_TUNING] = area;
    else if (room->view == CAT_VIEW_STEP && !classroom_is_projected(room))
        arrange_step(room, area, places);
    else
        places[box_of_view[room->view]] = area;
}

static struct cursor *candidate_cursor(void *state)
{
    return &((struct classroom *)state)->cursor;
}

static struct cursor *knob_cursor(void *state)
{
    return &((struct classroom *)state)->knobs;
}

static bool interrupt(void *state)
{
    struct classroom *room = state;
    bool playing = room->playing;
    room->playing = false;
    return playing;
}

static const char *unsaved(void *state)
{
    return ((struct classroom *)state)->unsaved ? "the adaptive test" : NULL;
}

const struct pane cat_pane = {
    PANE_CAT,
    "CAT",
    "Take an adaptive test a step at a time, and see why each item is chosen",
    open_room,
    close_room,
    update,
    arrange,
    {
        [CAT_CANDIDATES] = {"Candidates", step_draw_candidates, .cursor = candidate_cursor},
        [CAT_BELIEF] = {"Belief", .draw = belief_draw},
        [CAT_WHAT_IF] = {"What if", .draw = step_draw_what_if},
        [CAT_WHY] = {"Why", .write = step_write_why},
        [CAT_HISTORY] = {"So far", .draw = step_draw_history},
        [CAT_RACE] = {"Race", .draw = race_draw},
        [CAT_CROWD] = {"The race, 1000 times", .draw = race_draw_crowd},
        [CAT_EXPLORER] = {"Item explorer", explorer_draw, .cursor = knob_cursor},
        [CAT_LESSON] = {"Lesson", .write = write_lesson},
        [CAT_TUNING] = {"Exposure control", .write = errands_write_tuning},
    },
    cat_actions,
    interrupt,
    unsaved,
};
