/* The pane's tests in a workspace. */
#include "panes/cat/parts.h"
#include "panes/entries.h"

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
    g_clear_pointer(&room->lesson, lesson_free);
    g_clear_pointer(&room->sitting, cat_sitting_free);
    g_ptr_array_set_size(room->earlier, 0);
    room->view = CAT_VIEW_STEP;
    room->playing = room->unsaved = false;
}

static void take_up(struct classroom *room, const struct cat_sitting *saved)
{
    struct request *request = cat_sitting_request(saved);
    session_name_results(workbench_session(room->workbench), request);
    struct error error;
    room->unsaved |= classroom_seat(room, cat_sitting_again(saved, request, &error), &error);
    request_free(request);
}

void classroom_take_opened(struct classroom *room)
{
    struct ledger *ledger = session_ledger(workbench_session(room->workbench));
    for (;;) {
        HELD_RESULT(test) = ledger_first_waiting(ledger);
        if (ledger_was_cleared(ledger))
            clear_room(room);
        if (!test)
            return;
        take_up(room, result_facet(test, "sitting"));
        ledger_drop_waiting(ledger, test);
    }
}
