/* The marginal likelihood, with classes summed out and traits integrated out. One pass over the people gives
 * its value and gradient, or each person's posterior, for fits, checks and scores alike. */
#pragma once

#include "model/quadrature.h"

/* Single precision is twice as fast, and right to about 1e-6 for each person. */
enum precision { SINGLE_PRECISION, DOUBLE_PRECISION };

/* One pattern's posterior probability of one class together with each node of one trait. A bifactor group
 * has a run of the general trait's nodes for each of its own. Under a narrow link, some are slightly
 * negative. */
struct grid_posterior {
    size_t shard; /* below MAX_SHARDS. Each one's come in a fixed order, on one thread. */
    size_t pattern, class, trait;
    size_t nodes;
    const double *mass;
};

enum { MAX_SHARDS = 8 };

struct path_plan {
    double for_each_person;
    uint64_t seed;
};

/* The curve exp(shift x - precision x^2 / 2), for x from a person's prior mean, in the trait's spreads. */
struct normal_site {
    double precision, shift;
};

/* Where a pass puts what it finds. Each may be NULL; the layout must have the detail for those that are not.
 */
struct findings {
    double *gradient;      /* by cell; added to */
    double *loglik;        /* by pattern */
    double *membership;    /* by pattern, then class */
    double *mean, *square; /* by pattern, then trait: posterior moments. Not with `gradient`. */

    /* Allows the short cut of pass/interpolation.h, whose gradient is too rough to be differenced. Not with
     * `mean`. */
    bool rough;

    /* Only with `mean`, and `visit` only in double precision, which never takes a pass twice. */
    double *cross; /* likewise: the product of the trait and its parent, where a link joins them */
    void (*visit)(void *context, const struct grid_posterior *posterior); /* after the pattern's membership */
    void *context;

    /* For a multilevel model, in which `loglik` has an even part of what each cluster adds to its people's.
     */
    double *clusters;   /* by cluster: the numbers of enum cluster_finding */
    bool given_cluster; /* `loglik` is instead given the answers of the rest of the cluster */

    /* How the integrator of clusters works through another. By pattern, then latent class: the posterior of
     * the class together with each node of the general trait, and posteriors to use in place of its own. */
    double *general;
    const double *given_general, *given_membership;

    /* Outside a tree, and without latent classes. By pattern, then trait: the site of pass/propagation.h. */
    struct normal_site *sites;
    const struct path_plan *paths; /* asks for the correction of pass/correction.h; not with `mean` */
};

/* With the standard error of the sampling that went into it. */
struct checked_loglik {
    double value, error;
};

/* Posterior moments of the standardized intercept, and then the probability of each cluster class. */
enum cluster_finding { CLUSTER_MEAN, CLUSTER_SQUARE, CLUSTER_MEMBERSHIP };

/* For an integrator, which adds to them class by class. */
void findings_clear_moments(const struct findings *findings, const struct layout *layout);

/* A way to integrate. The first in likelihood.c that takes a model is used for it. */
struct integrator {
    bool (*takes)(const struct model *model);
    /* The arguments outlive the state that it returns. */
    void *(*prepare)(const struct layout *layout, const struct quadrature *grid, enum precision precision,
                     struct arena *arena);
    /* Not finite if it failed, and then it has added nothing to the gradient. */
    double (*run)(void *state, const double *cells, const struct findings *findings);
    double (*cost)(const void *state);
    /* See likelihood_check. */
    struct checked_loglik (*check)(const struct layout *layout, const struct quadrature *grid,
                                   const double *cells);
    /* See likelihood_shortfall. NULL if there is never any. */
    bool (*shortfall)(const struct layout *layout, const struct quadrature *grid, const double *cells,
                      double *gradient);
};

/* Up the tree of traits for the value, and down it for the gradient and the posteriors; or for traits that
 * form no tree, by expectation propagation between their grids. */
extern const struct integrator tree_integrator;

/* For a multilevel model, around the integrator that would take its people to be independent. */
extern const struct integrator cluster_integrator;
const struct integrator *integrator_of_people(const struct model *model);

/* Working space for one caller at a time. A large pass spreads itself over idle threads. */
struct likelihood;

struct likelihood *likelihood_new(const struct layout *layout, const struct quadrature *grid,
                                  enum precision precision);
void likelihood_free(struct likelihood *likelihood);

/* The weighted log-likelihood, or -INFINITY where the cells make some answer impossible. */
double likelihood_pass(struct likelihood *likelihood, const double *cells, const struct findings *findings);

/* Roughly, the arithmetic in the last pass. */
double likelihood_cost(const struct likelihood *likelihood);

/* One pass in double precision, for the value alone. */
double likelihood_at(const struct layout *layout, const struct quadrature *grid, const double *cells);

/* Outside a tree the pass is an approximation. This is the log-likelihood by a slower method that is not. */
struct checked_loglik likelihood_check(const struct layout *layout, const struct quadrature *grid,
                                       const double *cells);

/* Where the approximation could move an estimate by a tenth of its standard error, sets the exact gradient
 * less the pass's, by cell, and returns true. */
bool likelihood_shortfall(const struct layout *layout, const struct quadrature *grid, const double *cells,
                          double *gradient);
