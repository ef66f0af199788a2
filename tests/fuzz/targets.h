/* What the fuzzer feeds: one function for each parser. An input is text in parts with a line "%%" between,
 * such as options and then a file. Each target writes its files into the current folder. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct fuzz_part {
    const char *bytes;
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
