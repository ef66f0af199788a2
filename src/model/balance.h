/* The sums that are held at 0 to put classes on one scale. */
#pragma once

#include "model/model.h"

/* A weighted sum of parameters that is kept at 0 by shifting all of one block. */
struct balance {
    size_t block, terms;
    size_t *parameter;
    double *weight;
    size_t *slope_cell; /* by term, if intercepts are to count as difficulties; else NULL */
};

/* Rather than of one class's difficulties against the first's. Only a model's first balance can be. */
static inline bool balance_is_of_means(const struct model *model, const struct balance *balance)
{
    return model->parameter[balance->parameter[0]].kind == KIND_MEAN;
}

/* The weighted sum, from values by parameter. */
double balance_excess(const struct model *model, const struct balance *balance, const double *value);

/* Brings each sum to 0 by shifting its block; and the chain rule for that, given the values afterwards. */
void balances_restore(const struct model *model, double *value);
void balances_pull_back(const struct model *model, const double *value, double *value_slope);

/* Brings each sum to 0 by shifting all the terms that could take it, rather than loading it on one item. */
void balances_spread(const struct model *model, double *value);

size_t model_linked_items(const struct model *model, int trait);

/* After a change to `unlinked` or `links_through_slopes`. The coordinates keep their number, but not their
 * meaning. */
void model_link_classes(struct model *model);
