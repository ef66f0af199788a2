/* How a result was made: enough to make it again at once, with no files and no slow work. Immutable. */
#pragma once

#include "base/record.h"
#include "ops/request.h"

enum making_state { MAKING_UNDER_WAY, MAKING_DONE, MAKING_STOPPED };

struct making {
    struct request *request;
    struct record *record; /* what it took from outside, and in the part "work" the state of its task */
    enum making_state state;
    double seconds;
    size_t mark; /* where it was stopped, as in struct progress */
};

/* Takes over the request and the record. Shared by count. */
struct making *making_new(struct making making);
struct making *making_hold(struct making *making);
void making_release(void *making);

/* The result must have no other holder yet. */
void result_set_making(struct result *result, struct making *making);
/* NULL for a result that no job made, such as a table from Lua. */
struct making *result_making(const struct result *result);
