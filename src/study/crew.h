/* The threads that run the replications that are not yet kept. They are not the pool's, since a replication
 * may outlast many steps of its job. */
#pragma once

#include "study/kept.h"

struct crew *crew_start(const struct study *study, struct error *error);

/* Lets them work for a moment. Without this call they stop taking replications, which is how a job pauses. */
enum step crew_step(struct crew *crew, struct progress *progress, struct error *error);

/* Whether they go on taking replications until the next step, or only for a moment. */
void crew_carry_on(struct crew *crew, bool until_step);

/* Interrupts what is running, and waits for the threads. */
void crew_stop(struct crew *crew);

/* How many replications were there at the start. */
size_t crew_resumed(const struct crew *crew);

/* After `crew_stop`: the start of what the replications printed, which may be empty. */
const char *crew_printed(const struct crew *crew);

void crew_free(struct crew *crew);
