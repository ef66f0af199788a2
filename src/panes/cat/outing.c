/* Making a test or running a race may take longer than a key can wait, so each is an outing on another
 * thread. */
#include "panes/cat/parts.h"

/* Most outings end within this, and so never show as a wait. */
enum { PATIENCE_MICROSECONDS = 8000 };

static void run_outing(void *parcel)
{
    struct outing *outing = parcel;
    outing->done = outing->work(outing);
}

static void free_outing(void *parcel)
{
    struct outing *outing = parcel;
    request_free(outing->request);
    result_release(outing->saved);
    cat_sitting_free(outing->made);
    g_free(outing->lua);
    g_free(outing);
}

void outing_send(struct classroom *room, struct outing outing)
{
    static const struct chore_kind kind = {run_outing, .free = free_outing};
    outing.room = room;
    room->doing = outing.doing;
    room->playing = false;
    room->called_off = false;
    chore_send(&room->outing, &kind, g_memdup2(&outing, sizeof outing));
    chore_await(&room->outing, PATIENCE_MICROSECONDS);
    outing_collect(room);
}

void outing_collect(struct classroom *room)
{
    struct outing *outing = chore_collect(&room->outing);
    if (!outing)
        return;
    room->doing = NULL;
    /* Answers that were typed ahead were meant for a test that has not come. */
    if (!outing->done && *outing->error.message &&
        !workbench_drop_keys(room->workbench, PANE_CAT, outing->error.message))
        classroom_complain(room, &outing->error);
    outing->finish(outing);
    free_outing(outing);
}
