/* The pane's tests in a workspace. */
#include "panes/cat/parts.h"

static void add_answered(GPtrArray *tests, const struct cat_sitting *sitting)
{
    if (sitting && sitting->test->count)
        g_ptr_array_add(tests, cat_sitting_making(sitting));
}

void classroom_share(struct classroom *room)
{
    GPtrArray *tests = g_ptr_array_new_with_free_func(making_release);
    for (size_t e = 0; e < room->earlier->len; e++)
        add_answered(tests, room->earlier->pdata[e]);
    add_answered(tests, room->sitting);
    ledger_set_tests(session_ledger(workbench_session(room->workbench)), tests);
}

static void clear_room(struct classroom *room)
{
    race_clear(room);
    tuning_drop(room);
    g_clear_pointer(&room->lesson, lesson_free);
    g_clear_pointer(&room->sitting, cat_sitting_free);
    g_ptr_array_set_size(room->earlier, 0);
    room->view = CAT_VIEW_STEP;
    room->playing = room->unsaved = room->turned = room->tried_subject = false;
    classroom_share(room);
}

static bool remake(struct outing *outing)
{
    return (outing->made =
                cat_sitting_again(result_facet(outing->saved, "sitting"), outing->request, &outing->error));
}

static void take_up(struct outing *outing)
{
    outing->room->unsaved |= outing->done;
    seating_finish(outing);
    ledger_drop_waiting(session_ledger(workbench_session(outing->room->workbench)), outing->saved);
}

void classroom_take_opened(struct classroom *room)
{
    struct session *session = workbench_session(room->workbench);
    struct result *test = ledger_first_waiting(session_ledger(session));
    if (ledger_was_cleared(session_ledger(session)))
        clear_room(room);
    if (!test)
        return;
    struct request *request = cat_sitting_request(result_facet(test, "sitting"));
    session_name_results(session, request);
    outing_send(
        room, (struct outing){"Taking up a saved test…", remake, take_up, .request = request, .saved = test});
}
