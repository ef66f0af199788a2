/* A Lua state that has read a study's file and runs its replications. One thread uses it. */
#pragma once

#include "study/kept.h"

/* Reads the file for `study_open`, and fills in what it says. */
bool worker_describe(struct study *study, struct error *error);

struct worker;

/* `threads` is how many an operation may use, which may grow while one runs. */
struct worker *worker_new(const struct study *study, const _Atomic size_t *threads);
void worker_free(struct worker *worker);

/* Fills `record`, which lasts until the next call. Returns false if it was interrupted, and then leaves the
 * error empty, or if the study's own code went wrong. */
bool worker_run(struct worker *worker, struct place place, struct replication *record, struct error *error);

/* From any thread. It stops this replication and every later one. */
void worker_interrupt(struct worker *worker);

/* The start of what its Lua has printed. */
const char *worker_printed(struct worker *worker);
