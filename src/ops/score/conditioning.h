/* Saying what plausible values are conditioned on. An analysis by anything else understates its effect. */
#pragma once

#include "estimate/fit.h"
#include "ops/result.h"

/* Whether these are the fit's own people, with the same answers in the same order. */
bool fit_has_people(const struct fit *fit, const struct dataset *data);

/* Names those of `columns`, which ends with NULL, that the model does not condition on, and returns whether
 * there are none. The model may be NULL. */
bool result_note_conditioning(struct result *result, const struct model *model, const char *const *columns,
                              const char *remedy);

/* Says so if the sample has clusters and the model's population does not. */
void result_note_unused_clusters(struct result *result, const struct dataset *data,
                                 const struct model *model);
