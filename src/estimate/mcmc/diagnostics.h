/* Convergence diagnostics and posterior summaries, after Vehtari, Gelman, Simpson, Carpenter and
 * Bürkner (2021), as R's posterior package computes them. Draws are laid out chain after chain. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A figure is NAN where the draws are too few or never vary. */
struct diagnostics {
    double mean, sd;
    double lower, upper; /* the shortest interval that holds 95% of the draws */
    double rhat;         /* rank-normalized, split and folded */
    double ess_bulk, ess_tail;
    double mcse; /* of the mean */
};

/* The rule for convergence, which each parameter must meet in the bulk and the tails. */
#define RHAT_TARGET 1.01
#define ESS_TARGET 400

static inline bool diagnostics_pass(struct diagnostics diagnostics)
{
    return diagnostics.rhat <= RHAT_TARGET && diagnostics.ess_bulk >= ESS_TARGET &&
           diagnostics.ess_tail >= ESS_TARGET;
}

/* Working space for many parameters with the same number of draws. One thread uses it at a time. */
struct diagnoser;
struct diagnoser *diagnoser_new(size_t chains, size_t length);
void diagnoser_free(struct diagnoser *diagnoser);

struct diagnostics diagnose(struct diagnoser *d, const double *draws);

/* The mean, SD and interval alone. */
struct diagnostics draws_summarize(const double *draws, size_t count);

/* Each draw's rank among all of them, from 1; tied draws share their mean rank. */
void draws_rank(const double *draws, size_t count, double *ranks);

/* One chain's autocorrelation at lags 0 to `lags` - 1. */
void draws_autocorrelation(const double *chain, size_t length, size_t lags, double *correlation);
