/* The people who answered one item. Only their part of the gradient changes when that item moves, so in a
 * test of booklets a difference along it takes a small part of a pass. */
#pragma once

#include "model/likelihood.h"

struct takers;

/* Whether this is quicker than so many whole passes, each of that cost. */
bool takers_pay(const struct layout *layout, size_t item, size_t passes, double pass_cost);

/* `cells` are where the differences start. They and the layout outlive it. */
struct takers *takers_new(const struct layout *layout, size_t item, const struct quadrature *grid,
                          enum precision precision, const double *cells);
void takers_free(struct takers *takers);

/* Adds to the gradient, and with DETAIL_LIKELIHOODS to each pattern's log-likelihood, its change on the way
 * to `cells`. Returns false, and adds nothing, if more than the item has moved. */
bool takers_add_change(const struct takers *takers, const double *cells, double *gradient, double *loglik);
