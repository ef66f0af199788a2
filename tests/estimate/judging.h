/* Fits for the tests that judge them. */
#pragma once

#include "ops/request.h"
#include "support/test.h"

/* Runs "fit lsat7 model=2pl". The result lasts until the test ends. */
struct result *judged(const char *line);

const struct table *judged_table(struct result *result, const char *name);

/* The first row whose `column` holds `text`. */
size_t judged_row(const struct table *table, const char *column, const char *text);
