/* What the fuzzer feeds: one function for each parser. An input is text in parts with a line "%%" between,
 * such as options and then a file. Each target writes its files into the current folder. */
#pragma once

#include "ops/result.h"

struct fuzz_part {
    const char *bytes; /* with a zero after them */
    size_t size;
};

struct fuzz_target {
    const char *name;
    /* Returns whether the input was accepted. Parts that the input lacks are empty. */
    bool (*feed)(const struct fuzz_part *part);
};

/* The target whose name, up to any hyphen, is that of `name`; or NULL. */
const struct fuzz_target *fuzz_target_find(const char *name);

bool fuzz_feed(const struct fuzz_target *target, const char *bytes, size_t size);

/* For the targets. */

/* Returns `name`. */
const char *fuzz_file(const char *name, struct fuzz_part part);
/* The lines of `options` read NAME=VALUE, and those that are refused are passed over. NULL if it fails. */
struct result *fuzz_run(const char *operation, const char *file, struct result *input, const char *options);
/* Checks that it prints as harmless text, releases it and returns true. */
bool fuzz_print(struct result *result);

bool fuzz_feed_workspace(const struct fuzz_part *part);
