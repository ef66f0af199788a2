/* The chapters for one sitting of an exam: its link to the bank, if that is needed, and its scores. */
#pragma once

#include "ops/request.h"

/* For a report with `bank`: the scores of the request's data. With `description`, the data as the bank scored
 * them. */
struct result *sitting_score(const struct request *report, struct result **description, struct error *error);

/* For a report with `to`: its data, read by that bank's key and rules so that both years are calibrated
 * alike. */
struct result *sitting_read(const struct request *report, const struct result *bank, struct error *error);
/* The item type that makes a fit like that bank. */
const char *sitting_model(const struct result *source);
/* Adds the scores of `data` by the merged bank, and then the link. */
bool sitting_link(GArray *chapters, struct result *data, struct result *fit, struct result *bank,
                  struct error *error);
