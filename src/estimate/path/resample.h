/* Walks a complete path again on other samples of the people, on every thread: bootstrap samples, or the
 * folds of a cross-validation. Each starts from the unpenalized fit and has its own random stream. */
#pragma once

#include "estimate/path/path.h"

struct resampling {
    struct arena arena;
    const struct walk *walk;
    uint64_t seed;
    size_t planned;
    _Atomic size_t begun, unconverged;
    size_t done, allowed;
    double deadline;
    void (*run)(struct resampling *resampling, size_t sample);
    double *found; /* by sample: a bootstrap sample's point, or a fold's log-likelihood at each stop */

    double lambda;            /* where a bootstrap sample stops, or NAN if it chooses for itself */
    enum criterion criterion; /* by this */
};

struct resampling *bootstrap_new(const struct walk *walk, size_t samples, double lambda,
                                 enum criterion criterion, uint64_t seed);
struct resampling *folds_new(const struct walk *walk, size_t folds, uint64_t seed);
void resampling_free(struct resampling *resampling);

/* Does some more, up to `most` in all. Returns false when all samples are done. */
bool resampling_step(struct resampling *resampling, size_t most);

/* Once all folds are done: sets each stop's cv_loglik. */
void folds_report(const struct resampling *folds, struct path *path);

/* These go by the samples that are done. */
struct bootstrapped {
    double se;     /* 1.4826 times the median absolute deviation */
    double p_boot; /* the share of exact zeros */
};

struct bootstrapped bootstrap_effect(const struct resampling *bootstrap, size_t effect);
void bootstrap_give_errors(const struct resampling *bootstrap, struct fit *fit);
