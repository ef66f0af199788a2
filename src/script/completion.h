/* What could come next in a line of Lua: a name, an option, a choice, a table or a path. */
#pragma once

#include "script/script.h"

struct completion {
    size_t start;                      /* where the text that a word would replace begins */
    GPtrArray *words;                  /* sorted, but for options, which keep their order */
    const struct operation *operation; /* the one being called, or NULL */
    const struct option *option;       /* the one being given a value, or NULL */
    bool names_option;                 /* the words are options of the operation, each ending in " = " */
};

/* For the caret at byte `point`. */
struct completion completion_find(struct script *script, const char *code, size_t point);
void completion_clear(struct completion *completion);

/* What all the words begin with, or NULL if there are none. The caller frees it. */
char *completion_shared(const struct completion *completion);
