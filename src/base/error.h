/* Failures as values: the core never prints and never exits. */
#pragma once

#include <stdbool.h>

struct error {
    bool usage; /* the request was at fault, rather than the data or the run */
    char message[1024];
};

/* Each sets the message and returns false, so that `return fail(...)` reads naturally.
 * A message names the place, the cause and the remedy. */
__attribute__((format(printf, 2, 3))) bool fail(struct error *error, const char *format, ...);
__attribute__((format(printf, 2, 3))) bool fail_usage(struct error *error, const char *format, ...);
