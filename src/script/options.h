/* An operation's options as Lua has them: lua/plotting.lua gives two more to those that make a document. */
#pragma once

#include "ops/operation.h"

/* Those two, or none. The array ends with an empty row. */
const struct option *options_added(const struct operation *operation);

/* The added options, then the operation's own; NULL past the last. */
const struct option *options_at(const struct operation *operation, size_t index);

/* NULL if there is none of that name. */
const struct option *options_find(const struct operation *operation, const char *name);

void options_append_kind_and_default(GString *out, const struct option *option);
