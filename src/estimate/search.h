/* Finds the highest point of a model's objective, and the information there. Maximum likelihood ends with
 * this, and MCMC begins with it.
 *
 * A mixture is first fitted with one class fewer, and then explored from many starts under weak priors, where
 * no estimate can run away. From the best modes the priors are lifted. If the likelihood has a proper maximum
 * there, that is the answer; otherwise the mode is. A model without weak priors is explored as it is. */
#pragma once

#include "estimate/multistart.h"
#include "estimate/newton.h"

struct local_maximum {
    size_t start; /* from 1 */
    double value, loglik;
    size_t iterations;
    bool converged, same_as_best;
    const double *cell; /* only for a Bayesian model */
};

/* A fit of the same model with fewer classes. */
struct smaller_fit {
    size_t parameters;
    double loglik;
    bool weak_priors;
};

/* Those of checks/design_effect.h, which several tests share. Each is 0 until it is first wanted. */
struct design_effects {
    _Atomic double dif, pair;
};

enum search_stage {
    SEARCH_NEW,
    SEARCH_SMALLER,
    SEARCH_STARTS,
    SEARCH_LIFTING,
    SEARCH_NEWTON,
    SEARCH_STOPPED,
    SEARCH_DONE
};

struct search {
    struct arena arena;
    struct model *model; /* a copy, whose priors may be changed before the first step */
    const struct dataset *data;
    struct layout *layout;
    uint64_t seed;
    size_t asked_starts;
    bool point_only; /* may be set before the first step: a large model is spared its Hessian, and has no
                        covariance */
    enum search_stage stage;

    /* Once it is stopped or done. */
    struct solution solution;
    double loglik_error; /* outside a tree: of the sampling that corrected the log-likelihood; else 0 */
    size_t starts;
    struct local_maximum *maximum; /* by start, best first */
    enum flag *without_priors;     /* by parameter: why the weak priors were needed; else NULL */
    size_t smaller_fits;
    struct smaller_fit smaller_fit[MAX_CLASSES]; /* from one class upward */
    /* Once it is done, for a Bayesian model, by coordinate: the mode, the inverse of the information's
     * Cholesky factor, and with sampling weights the sandwich covariance. */
    double *mode, *inverse_factor, *sandwich;

    struct design_effects *design_effects;
    struct search_work *work;
};

/* With `starts` at 0, as many as the model calls for. */
struct search *search_new(const struct model *model, const struct dataset *data, size_t starts,
                          uint64_t seed);
void search_free(struct search *search);

/* Makes a new search begin from these cells alone. */
void search_start_from(struct search *search, const double *cells);

/* Works for a few hundredths of a second. Returns false when there is nothing left to do. */
bool search_step(struct search *search);

/* Ends a search that is not done, keeping the best point so far. */
void search_stop(struct search *search);

/* Writes what it is doing, and returns the share that is done, or NAN. */
double search_describe(const struct search *search, char *text, size_t size);
