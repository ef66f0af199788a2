/* A study's figures: pictures of its result, and files. */
#pragma once

#include "study/summary.h"

/* Finds what would stop them from being drawn or written, before the work is done. */
bool figures_check(const struct study *study, struct error *error);

/* Gives the result the figures of one table. Unless `pattern` is NULL it writes them too, with each one's
 * name in place of its star. */
void figures_add(struct result *result, const struct summary *summary, const char *pattern);
