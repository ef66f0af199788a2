/* The `anchor` option: items whose parameters a bank fixes, which puts the fit on the bank's scale. */
#pragma once

#include "model/model.h"
#include "ops/bank/answers.h"
#include "ops/bank/source.h"

/* Rows for the options that have anchor among them. */
#define ANCHOR_BANK_OPTIONS BANK_ANSWER_OPTIONS("anchor"), BANK_COLUMNS_OPTION("anchor")

/* First: puts a result with the component "bank" in place of whatever the option names. */
bool request_open_anchor(struct request *request, struct error *error);

/* As `request_data`, but anchored items are scored by the bank's rules and keep its categories, used or not.
 */
struct result *request_anchored_data(const struct request *request, struct error *error);

/* Once the model is laid out: gives the anchored items the bank's types and values. */
bool request_anchor(const struct request *request, const struct dataset *data, struct model *model,
                    GPtrArray *notes, struct error *error);

/* Before the model is laid out: gives the items to be anchored the types that they have in the bank. */
bool request_anchor_types(const struct request *request, const struct dataset *data, struct model *model,
                          struct error *error);
