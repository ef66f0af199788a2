/* Banks, simulations and scores in tests. What these return lasts until the test ends. */
#pragma once

#include "model/bank/bank.h"
#include "ops/request.h"
#include "support/test.h"

/* Runs an operation on a file or, where that is NULL, on `input`. `options` reads "name=value name=value";
 * `bank`, if not NULL, is the result for the option bank or anchor. NULL if it fails. */
struct result *operate_or_fail(const char *operation, const char *file, struct result *input,
                               struct result *bank, const char *options, struct error *error);

/* The same, which must succeed. */
struct result *operate(const char *operation, const char *file, struct result *input, struct result *bank,
                       const char *options);

/* The message with which it must fail. */
const char *objection(const char *operation, const char *file, struct result *bank, const char *options);

struct result *bank_of_text(const char *text);
const struct bank *bank_in(const struct result *result);

double number_in(struct result *result, const char *table, const char *column, size_t row);
const char *text_in(struct result *result, const char *table, const char *column, size_t row);

/* A fit's parameters against the values that its data were simulated from. */
struct recovery {
    size_t parameters,
        covered; /* those with a standard error, and those whose 95% interval holds the truth */
    size_t doubtful;
    double squares, worst; /* of the errors in standard errors */
    const char *worst_name;
};

struct recovery recovery_of(const struct result *fit, const struct result *simulation);
