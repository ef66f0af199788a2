/* Multilevel models in `fit` and `mcmc`: from their options to the model, and what a result says of them. */
#pragma once

#include "estimate/fit.h"
#include "ops/picture.h"
#include "ops/request.h"

/* Applies `random_intercept` and `cluster_classes`, once groups and equalities are chosen. */
bool request_multilevel(const struct request *request, const struct dataset *data, struct model *model,
                        struct error *error);

/* Adds the tables, picture, figures and notes of a fit, if it is multilevel. */
void result_add_multilevel(struct result *result, const struct fit *fit);

extern const struct table_maker multilevel_tables[];
extern const struct picture_maker multilevel_pictures[];
