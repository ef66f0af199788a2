/* Unequal slopes under a Rasch model look like DIF, between groups that differ in ability or between latent
 * classes that are not there (Alexeev, Templin and Cohen 2011). This is the model that tells the two apart.
 */
#pragma once

#include "model/model.h"

/* A Rasch or partial credit model with a slope for each item, which the classes share, for maximum
 * likelihood. NULL if it has slopes already, or fixed or related values. */
struct model *model_with_slopes(const struct model *rasch);
