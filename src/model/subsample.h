/* A layout of some of a dataset's people. */
#pragma once

#include "model/layout.h"

/* Each row stands for `count` people, and those of 0 are left out, since a pass would spend as long on them
 * as on any. The model has no predictors or clusters, and the arena outlives the layout. NULL if no one is
 * left. */
struct layout *layout_of_counts(const struct model *model, const struct dataset *data, const double *count,
                                enum detail detail, struct arena *arena);
