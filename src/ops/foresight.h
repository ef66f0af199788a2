/* Which tables the long operations can give, so that a mistyped name is found before the work is done. */
#pragma once

#include "ops/operation.h"

/* Fails if no result of the operation has such a table. A quick operation passes any name. */
bool foresight_check_table(const struct operation *operation, const char *name, struct error *error);
