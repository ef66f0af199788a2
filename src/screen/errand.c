#include "screen/errand.h"

#include <glib.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/eventfd.h>

/* Held by its errand and by its thread; the last to let go frees it. */
struct trip {
    const struct errand_kind *kind;
    void *parcel;
    atomic_int holders;
    atomic_bool done;
};

static atomic_int trips_running;

int errands_descriptor(void)
{
    static int descriptor = -1;
    if (descriptor < 0)
        descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    return descriptor;
}

void errands_acknowledge(void)
{
    eventfd_read(errands_descriptor(), &(eventfd_t){0});
}

bool errands_are_running(void)
{
    return trips_running > 0;
}

static void release(struct trip *trip)
{
    if (!trip || --trip->holders > 0)
        return;
    if (trip->parcel)
        trip->kind->free(trip->parcel);
    g_free(trip);
}

static void *travel(void *argument)
{
    struct trip *trip = argument;
    trip->kind->work(trip->parcel);
    trip->done = true;
    release(trip);
    eventfd_write(errands_descriptor(), 1);
    trips_running--;
    return NULL;
}

/* One trip runs at a time, so that a held key cannot pile up threads. */
static void start_waiting(struct errand *errand)
{
    if (!errand->waiting || (errand->running && !errand->running->done))
        return;
    release(errand->running);
    errand->running = g_steal_pointer(&errand->waiting);
    errand->running->holders++;
    trips_running++;
    errands_descriptor();
    pthread_t thread;
    if (pthread_create(&thread, NULL, travel, errand->running) == 0)
        pthread_detach(thread);
    else
        travel(errand->running);
}

void errand_send(struct errand *errand, const struct errand_kind *kind, void *parcel)
{
    release(errand->waiting);
    errand->waiting = g_new(struct trip, 1);
    *errand->waiting = (struct trip){kind, parcel, .holders = 1};
    start_waiting(errand);
}

void *errand_collect(struct errand *errand)
{
    start_waiting(errand);
    if (errand->waiting || !errand->running || !errand->running->done)
        return NULL;
    void *parcel = g_steal_pointer(&errand->running->parcel);
    errand_cancel(errand);
    return parcel;
}

bool errand_is_out(const struct errand *errand)
{
    return errand->running;
}

void errand_cancel(struct errand *errand)
{
    release(errand->running);
    release(errand->waiting);
    *errand = (struct errand){0};
}
