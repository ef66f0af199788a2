/* Making a test or running a race may take longer than a key can wait, so each is an errand on another
 * thread. */
#include "panes/cat/parts.h"

/* Most errands end within this, and so never show as a wait or lose a key that was typed ahead. */
enum { PATIENCE_MICROSECONDS = 15000 };

static void run_errand(void *parcel)
{
    struct errand *errand = parcel;
    errand->done = errand->work(errand);
}

static void free_errand(void *parcel)
{
    struct errand *errand = parcel;
    request_free(errand->request);
    result_release(errand->saved);
    cat_sitting_free(errand->made);
    g_free(errand->lua);
    g_free(errand);
}

void errand_send(struct classroom *room, struct errand errand)
{
    static const struct chore_kind kind = {run_errand, free_errand};
    errand.room = room;
    room->doing = errand.doing;
    room->playing = room->called_off = false;
    chore_send(&room->errand, &kind, g_memdup2(&errand, sizeof errand));
    chore_await(&room->errand, PATIENCE_MICROSECONDS);
    errand_collect(room);
}

void errand_collect(struct classroom *room)
{
    struct errand *errand = chore_collect(&room->errand);
    if (!errand)
        return;
    room->doing = NULL;
    if (*errand->error.message && !errand->done)
        classroom_complain(room, &errand->error);
    errand->finish(errand);
    free_errand(errand);
}
