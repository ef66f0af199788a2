/* Class shares that depend on a person's covariates and on the latent class of their cluster, by multinomial
 * logistic regression. The share cells stay those of everyone, so the intercepts are implicit in them. */
#pragma once

#include "model/basis.h"
#include "model/model.h"

struct shares {
    const struct model *model;
    size_t rows; /* those of the regression if it predicts class; else 1 */
    size_t cluster_classes;

    double *intercept; /* by class: log odds against the first, at the predictors' means in cluster class 1 */
    double *within;    /* by row, then cluster class, then class */
    double *share;     /* by row, then class, over all clusters */
    double *log_ratio; /* likewise: the log of that share over the class's share of everyone */

    /* Callers add to these derivatives, by the logs of `within` and of `share`. */
    double *by_log_within, *by_log_share;

    /* Working space. */
    double *odds;          /* like `within` */
    struct basis jacobian; /* of the later classes' shares, by their intercepts */
};

struct shares *shares_new(const struct model *model, struct arena *arena);

/* False if no intercepts give the classes their shares. */
bool shares_update(struct shares *shares, const double *cells);

/* Uses up the derivatives, and adds to the gradient by cell. */
void shares_pull_back(const struct shares *shares, const double *cells, double *gradient);

/* A class's share of the people in one class of clusters, whatever their covariates. */
double shares_in_cluster_class(const struct shares *shares, size_t cluster_class, size_t class);

/* A class's share of everyone. */
static inline double class_share(const struct model *model, const double *cells, size_t class)
{
    return cells[model_cell(model, class, SHARE_SLOT)];
}
