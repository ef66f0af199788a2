/* Slow work, done away from the thread that answers keys. Only that thread calls these functions. */
#pragma once

#include <stdbool.h>

struct chore_kind {
    void (*work)(void *parcel); /* on another thread, so the parcel holds whatever it reads */
    void (*free)(void *parcel);
    bool stops_short; /* once it is replaced, dropped or finished, `pool_called_off` tells the work so */
};

/* A place for one piece of work, where only the latest request matters. It starts as {0}. */
struct chore {
    struct shift *running, *waiting;
};

/* Takes over the parcel. Any earlier one is dropped. */
void chore_send(struct chore *chore, const struct chore_kind *kind, void *parcel);

/* The latest parcel if its work is done, which the caller then frees; else NULL. */
void *chore_collect(struct chore *chore);

/* Whether there is a parcel still to collect. */
bool chore_is_pending(const struct chore *chore);

/* Waits until the latest work is done, but for no longer than that. */
void chore_await(struct chore *chore, double microseconds);

/* Drops the work without waiting for it. */
void chore_cancel(struct chore *chore);

/* Drops it once it is done, for work that must not be cut short by the end of the program. */
void chore_finish(struct chore *chore);

/* Becomes readable when any work is done, until `chores_acknowledge`. */
int chores_descriptor(void);
void chores_acknowledge(void);
bool chores_are_running(void);
