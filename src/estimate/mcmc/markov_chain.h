/* One Markov chain: where it is, its random stream, and its step size. */
#pragma once

#include "estimate/mcmc/reparam.h"
#include "estimate/mcmc/sampler.h"
#include "estimate/mcmc/window.h"
#include "estimate/objective.h"

/* The part that is plain data. With the position, it is all that a chain needs to go on. */
struct chain_state {
    struct random random;
    struct pace pace;
    struct {
        double iterations, centre, mean_shortfall, log_average;
    } tuning;
    struct {
        size_t iterations, evaluations, divergences, relabelled, jumps;
        double acceptance;
    } totals;
};

struct markov_chain {
    struct arena arena;
    const struct sampler *sampler;
    const struct metric *metric;
    const struct skew *skew; /* by coordinate, between the position and the metric */
    const struct reparameterization *reparam;
    struct objective *objective;
    struct objective *exact; /* on a finer grid, by which each move is then accepted or refused; or NULL */
    double exact_log_density;
    struct position before;
    struct chain_state walk;
    struct position position;
    struct window window;
    void *workspace;
    double *y, *straight, *unbent, *x, *x_gradient;
    float *spare;
};

struct markov_chain *markov_chain_new(const struct sampler *sampler, const struct metric *metric,
                                      const struct skew *skew, const struct reparameterization *reparam,
                                      struct random random);
void markov_chain_free(struct markov_chain *markov);

/* Needed at first, and whenever the grid or position.y is changed from outside. */
void markov_chain_use_grid(struct markov_chain *markov, const struct layout *layout,
                           const struct quadrature *grid);

/* Later moves are corrected to this finer grid, until the chain is given another of its own. */
void markov_chain_correct_to(struct markov_chain *markov, const struct quadrature *grid);

/* Any reversible move between these two calls samples the exact density (Liu's surrogate transitions, 2001).
 * The second may undo it, and returns the chance that it would not. */
void markov_chain_begin_move(struct markov_chain *markov);
double markov_chain_end_move(struct markov_chain *markov);

/* Stays where `markov_chain_point` last found it, though the metric has changed since. */
void markov_chain_follow_metric(struct markov_chain *markov);

/* The density that it samples, by `position.y`. */
struct density markov_chain_density(struct markov_chain *markov);

void markov_chain_go_to(struct markov_chain *markov, const double *cells);

/* Starts `scatter` posterior standard deviations from a mode, in every coordinate at once. With NULL for its
 * cells, that is the best mode. */
void markov_chain_scatter(struct markov_chain *markov, const double *cells, double scatter);

/* Also clears its totals. */
void markov_chain_restart_tuning(struct markov_chain *markov);
void markov_chain_end_tuning(struct markov_chain *markov);

/* One iteration; with an `acceptance` above 0, the step size is tuned towards it. */
struct transition markov_chain_move(struct markov_chain *markov, double acceptance);

/* The model at the chain's position. The caller may change it; it lasts until the next move. */
struct point *markov_chain_point(struct markov_chain *markov);
