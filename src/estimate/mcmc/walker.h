/* One Markov chain: where it is, its random stream, and its step size. */
#pragma once

#include "estimate/mcmc/metric.h"
#include "estimate/mcmc/sampler.h"
#include "estimate/objective.h"

/* Sums over a window of warm-up, by coordinate, from which the metric learns. */
struct spread {
    double y, y_square, gradient_square;
};

/* The part that is plain data. With the position, it is all that a chain needs to go on. */
struct walk {
    struct random random;
    double step_size;
    struct {
        double iterations, centre, mean_shortfall, log_average;
    } tuning;
    struct {
        size_t iterations, evaluations, divergences, relabelled;
        double acceptance;
    } totals;
};

struct walker {
    struct arena arena;
    const struct sampler *sampler;
    const struct metric *metric;
    struct objective *objective;
    struct walk walk;
    struct position position;
    struct spread *spread;
    void *workspace;
    double *x, *x_gradient;
    float *spare;
};

struct walker *walker_new(const struct sampler *sampler, const struct metric *metric, struct random random);
void walker_free(struct walker *walker);

/* Needed at first, and whenever the grid, the metric or position.y is changed from outside. */
void walker_use_grid(struct walker *walker, const struct layout *layout, const struct quadrature *grid);

/* Starts well outside the posterior around the mode `x`, so that R-hat has something to see. */
void walker_scatter(struct walker *walker, const double *x);

void walker_restart_tuning(struct walker *walker);
void walker_end_tuning(struct walker *walker);

/* One iteration; with an `acceptance` above 0, the step size is tuned towards it. */
void walker_move(struct walker *walker, double acceptance);

/* The model at the chain's position. The caller may change it; it lasts until the next move. */
struct point *walker_point(struct walker *walker);
