#include "screen/chore.h"

#include "base/pool.h"

#include <glib.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/eventfd.h>

enum { GLANCE_MICROSECONDS = 200 };

/* Held by its chore and by its thread; the last to let go frees it. */
struct shift {
    const struct chore_kind *kind;
    void *parcel;
    atomic_int holders;
    atomic_bool done;
    atomic_bool unwanted;
};

static atomic_int shifts_running;

int chores_descriptor(void)
{
    static int descriptor = -1;
    if (descriptor < 0)
        descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    return descriptor;
}

void chores_acknowledge(void)
{
    eventfd_read(chores_descriptor(), &(eventfd_t){0});
}

bool chores_are_running(void)
{
    return shifts_running > 0;
}

static void release(struct shift *shift)
{
    if (!shift || --shift->holders > 0)
        return;
    if (shift->parcel)
        shift->kind->free(shift->parcel);
    g_free(shift);
}

static void *work_shift(void *argument)
{
    struct shift *shift = argument;
    pool_heed(shift->kind->stops_short ? &shift->unwanted : NULL);
    shift->kind->work(shift->parcel);
    pool_heed(NULL);
    shift->done = true;
    release(shift);
    eventfd_write(chores_descriptor(), 1);
    shifts_running--;
    return NULL;
}

/* One shift runs at a time, so that a held key cannot pile up threads. */
static void start_waiting(struct chore *chore)
{
    if (!chore->waiting || (chore->running && !chore->running->done))
        return;
    release(chore->running);
    chore->running = g_steal_pointer(&chore->waiting);
    chore->running->holders++;
    shifts_running++;
    chores_descriptor();
    pthread_t thread;
    if (pthread_create(&thread, NULL, work_shift, chore->running) != 0)
        g_error("cannot start a thread");
    pthread_detach(thread);
}

static void call_off(struct chore *chore)
{
    if (chore->running)
        chore->running->unwanted = true;
    release(g_steal_pointer(&chore->waiting));
}

void chore_send(struct chore *chore, const struct chore_kind *kind, void *parcel)
{
    call_off(chore);
    chore->waiting = g_new(struct shift, 1);
    *chore->waiting = (struct shift){kind, parcel, .holders = 1};
    start_waiting(chore);
}

void *chore_collect(struct chore *chore)
{
    start_waiting(chore);
    if (chore->waiting || !chore->running || !chore->running->done)
        return NULL;
    void *parcel = g_steal_pointer(&chore->running->parcel);
    chore_cancel(chore);
    return parcel;
}

bool chore_is_pending(const struct chore *chore)
{
    return chore->running;
}

void chore_cancel(struct chore *chore)
{
    call_off(chore);
    release(chore->running);
    *chore = (struct chore){0};
}

void chore_await(struct chore *chore, double microseconds)
{
    double end = (double)g_get_monotonic_time() + microseconds;
    for (;
         chore->running && (chore->waiting || !chore->running->done) && (double)g_get_monotonic_time() < end;
         start_waiting(chore))
        g_usleep(GLANCE_MICROSECONDS);
}

void chore_finish(struct chore *chore)
{
    if (chore->running && chore->running->kind->stops_short)
        call_off(chore);
    chore_await(chore, INFINITY);
    chore_cancel(chore);
}
