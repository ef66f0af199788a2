/* Running operations in tests. What these return lasts until the test ends.
 * Options read "model=2pl classes=2". */
#pragma once

#include "ops/request.h"
#include "support/test.h"

/* On a file or, where that is NULL, on `input`. The caller frees it. */
struct request *request_with(const char *operation, const char *file, struct result *input,
                             const char *options);

/* Runs a request, which must succeed, and frees it. */
struct result *fulfil(struct request *request);

/* `bank`, if not NULL, is the result for the option bank or anchor. NULL if it fails; else the caller
 * releases it. */
struct result *operate_or_fail(const char *operation, const char *file, struct result *input,
                               struct result *bank, const char *options, struct error *error);

/* The same, which must succeed. */
struct result *operate(const char *operation, const char *file, struct result *input, struct result *bank,
                       const char *options);

static inline struct result *operate_on(const char *operation, const char *file, const char *options)
{
    return operate(operation, file, NULL, NULL, options);
}

/* The message with which it must fail. */
const char *objection(const char *operation, const char *file, struct result *bank, const char *options);

double summary_of(const struct result *result, const char *name);
const struct table *table_in(struct result *result, const char *name);
double number_in(struct result *result, const char *table, const char *column, size_t row);
const char *text_in(struct result *result, const char *table, const char *column, size_t row);

/* The first row whose `column` holds `text`. */
size_t row_with(const struct table *table, const char *column, const char *text);
