/* The observed information of a bifactor model with many groups of items. Given the general trait the groups
 * are independent, so between two of them it is minus the posterior covariance of their scores' means given
 * that trait. With that known, one difference of the gradient serves a slot of every group at once. */
#pragma once

#include "model/likelihood.h"

struct bifactor_information;

/* Whether the model is of the kind, and this is quicker than a difference for each coordinate. */
bool bifactor_information_pays(const struct layout *layout, const struct quadrature *grid);

/* `gradient` is the likelihood's at `cells`, in double precision. The arguments outlive it. */
struct bifactor_information *bifactor_information_new(const struct layout *layout,
                                                      const struct quadrature *grid, const double *cells,
                                                      const double *gradient);
void bifactor_information_free(struct bifactor_information *self);

/* Works until the deadline, and returns the share that is done: exactly 1 at the end. */
double bifactor_information_advance(struct bifactor_information *self, double deadline);

/* At the end: adds the information times `change` to `product`. Both are by cell. */
void bifactor_information_multiply(const struct bifactor_information *self, const double *change,
                                   double *product);
