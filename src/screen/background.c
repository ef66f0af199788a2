#include "screen/background.h"

#include "base/pool.h"
#include "base/thread.h"
#include "base/wakeup.h"

#include <glib.h>
#include <math.h>
#include <stdatomic.h>

enum { POLL_MICROSECONDS = 200 };

/* Held by its background task and by its thread; the last to let go frees it. */
struct background_work {
    const struct background_kind *kind;
    void *parcel;
    atomic_int holders;
    atomic_bool done;
    atomic_bool unwanted;
};

static atomic_int threads_running;
static struct wakeup wakeup = {-1, -1};

int background_descriptor(void)
{
    if (wakeup.readable < 0)
        wakeup = wakeup_open();
    return wakeup.readable;
}

void background_acknowledge(void)
{
    wakeup_drain(wakeup);
}

bool background_are_running(void)
{
    return threads_running > 0;
}

static void release(struct background_work *work)
{
    if (!work || --work->holders > 0)
        return;
    if (work->parcel)
        work->kind->free(work->parcel);
    g_free(work);
}

static void *run_work(void *argument)
{
    struct background_work *work = argument;
    pool_heed(work->kind->stops_short ? &work->unwanted : NULL);
    work->kind->work(work->parcel);
    pool_heed(NULL);
    work->done = true;
    release(work);
    wakeup_send(wakeup);
    threads_running--;
    return NULL;
}

/* One piece of work runs at a time, so that a held key cannot pile up threads. */
static void start_waiting(struct background_task *background)
{
    if (!background->waiting || (background->running && !background->running->done))
        return;
    release(background->running);
    background->running = g_steal_pointer(&background->waiting);
    background->running->holders++;
    threads_running++;
    background_descriptor();
    if (!thread_start(NULL, run_work, background->running))
        g_error("cannot start a thread");
}

static void call_off(struct background_task *background)
{
    if (background->running)
        background->running->unwanted = true;
    release(g_steal_pointer(&background->waiting));
}

void background_send(struct background_task *background, const struct background_kind *kind, void *parcel)
{
    call_off(background);
    background->waiting = g_new(struct background_work, 1);
    *background->waiting = (struct background_work){kind, parcel, .holders = 1};
    start_waiting(background);
}

void *background_collect(struct background_task *background)
{
    start_waiting(background);
    if (background->waiting || !background->running || !background->running->done)
        return NULL;
    void *parcel = g_steal_pointer(&background->running->parcel);
    background_cancel(background);
    return parcel;
}

bool background_is_pending(const struct background_task *background)
{
    return background->running;
}

void background_cancel(struct background_task *background)
{
    call_off(background);
    release(background->running);
    *background = (struct background_task){0};
}

void background_await(struct background_task *background, double microseconds)
{
    double end = (double)g_get_monotonic_time() + microseconds;
    for (; background->running && (background->waiting || !background->running->done) &&
           (double)g_get_monotonic_time() < end;
         start_waiting(background))
        g_usleep(POLL_MICROSECONDS);
}

void background_finish(struct background_task *background)
{
    if (background->running && background->running->kind->stops_short)
        call_off(background);
    background_await(background, INFINITY);
    background_cancel(background);
}
