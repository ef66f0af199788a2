/* One operation run on behalf of another, a step at a time, so that it can be watched and stopped. */
#pragma once

#include "ops/request.h"

struct subjob {
    struct request *request;
    void *state;
};

/* A request for `operation` on `input`, with the values that `from` was given for the options in `groups`,
 * which ends with NULL, and its seed. */
struct request *subjob_request(const struct operation *operation, struct source input,
                               const struct request *from, const struct option *const *groups);

/* Takes over `request`. Whatever comes of it, the sub-job must be cleared. */
bool subjob_start(struct subjob *subjob, struct request *request, struct error *error);
/* A sub-job that was never started is done. */
enum step subjob_step(struct subjob *subjob, struct progress *progress, struct error *error);
struct result *subjob_finish(struct subjob *subjob, struct error *error);
void subjob_clear(struct subjob *subjob);
