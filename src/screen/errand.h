/* Slow work, done away from the thread that answers keys. Only that thread calls these functions. */
#pragma once

#include <stdbool.h>

struct errand_kind {
    void (*work)(void *parcel); /* on another thread, so the parcel holds whatever it reads */
    void (*free)(void *parcel);
};

/* A place for one piece of work, where only the latest request matters. It starts as {0}. */
struct errand {
    struct trip *running, *waiting;
};

/* Takes over the parcel. Any earlier one is dropped. */
void errand_send(struct errand *errand, const struct errand_kind *kind, void *parcel);

/* The latest parcel if its work is done, which the caller then frees; else NULL. */
void *errand_collect(struct errand *errand);

/* Whether there is a parcel still to collect. */
bool errand_is_out(const struct errand *errand);

/* Drops the work without waiting for it. */
void errand_cancel(struct errand *errand);

/* Becomes readable when any work is done, until `errands_acknowledge`. */
int errands_descriptor(void);
void errands_acknowledge(void);
bool errands_are_running(void);
