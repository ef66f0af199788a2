/* The option `blueprint`. */
#pragma once

#include "assembly/blueprint.h"
#include "ops/bank/rows.h"

/* A result that serves as `source` does, and also holds the request's blueprint and attributes as they were
 * read. It is `source` itself if that has them already, or the request has none. The caller releases it. */
struct result *source_with_blueprint(const struct request *request, struct result *source,
                                     struct error *error);

/* `request_bank` for the input, and then that. */
struct result *request_bank_with_blueprint(const struct request *request, struct error *error);

/* These take such a result. The caller frees the blueprint. */
struct blueprint *source_blueprint(const struct result *source, struct error *error);
/* The bank's rows with the attributes laid over them. */
const struct table *source_rows(const struct result *source);

/* Notes what the blueprint names and the bank lacks: an item may have left the bank, or its name be mistyped.
 */
void result_note_unmatched(struct result *result, const struct blueprint *blueprint);
