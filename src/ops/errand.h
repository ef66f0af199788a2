/* One operation run on behalf of another, a step at a time, so that it can be watched and stopped. */
#pragma once

#include "ops/request.h"

struct errand {
    struct request *request;
    void *state;
};

/* A request for `operation` on `input`, with the values that `from` was given for the options in `groups`,
 * which ends with NULL, and its seed. */
struct request *errand_request(const struct operation *operation, struct source input,
                               const struct request *from, const struct option *const *groups);

/* Takes over `request`. Whatever comes of it, the errand must be cleared. */
bool errand_start(struct errand *errand, struct request *request, struct error *error);
/* An errand that was never started is done. */
enum step errand_step(struct errand *errand, struct progress *progress, struct error *error);
struct result *errand_finish(struct errand *errand, struct error *error);
void errand_clear(struct errand *errand);
