/* Slow work, done away from the thread that answers keys. Only that thread calls these functions. */
#pragma once

#include <stdbool.h>

struct background_kind {
    void (*work)(void *parcel); /* on another thread, so the parcel holds whatever it reads */
    void (*free)(void *parcel);
    bool stops_short; /* once it is replaced, dropped or finished, `pool_called_off` tells the work so */
};

/* A place for one piece of work, where only the latest request matters. It starts as {0}. */
struct background_task {
    struct background_work *running, *waiting;
};

/* Takes over the parcel. Any earlier one is dropped. */
void background_send(struct background_task *background, const struct background_kind *kind, void *parcel);

/* The latest parcel if its work is done, which the caller then frees; else NULL. */
void *background_collect(struct background_task *background);

/* Whether there is a parcel still to collect. */
bool background_is_pending(const struct background_task *background);

/* Waits until the latest work is done, but for no longer than that. */
void background_await(struct background_task *background, double microseconds);

/* Drops the work without waiting for it. */
void background_cancel(struct background_task *background);

/* Drops it once it is done, for work that must not be cut short by the end of the program. */
void background_finish(struct background_task *background);

/* Becomes readable when any work is done, until `background_acknowledge`. */
int background_descriptor(void);
void background_acknowledge(void);
bool background_are_running(void);
