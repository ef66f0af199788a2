/* The latest of one chain's warm-up, from which the metric learns what the Hessian at the mode missed. */
#pragma once

#include "estimate/mcmc/metric.h"
#include "estimate/mcmc/skew.h"

enum { WINDOW_DRAWS = 256 };

struct window {
    size_t size, count; /* `count` goes on past WINDOW_DRAWS, and the oldest are then replaced */
    float *draws;       /* for each, the metric's coordinates and then the gradient by them */
};

struct window window_new(size_t size, struct arena *arena);
void window_copy(struct window *to, const struct window *from);
void window_add(struct window *window, const double *y, const double *gradient);

/* How many of the numbers in `draws` are in use. */
size_t window_numbers(const struct window *window);

/* Reshapes the metric and each coordinate's skew from every chain's window, and restates the windows to
 * match. The chains' positions must then be found again. Returns the greatest figure of `skew_fit`. */
double window_teach(struct window *const *windows, size_t chains, struct metric *metric, struct skew *skew);
