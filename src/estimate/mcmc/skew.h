/* A map of one coordinate that evens out its two tails. A weakly determined parameter often has a wall on one
 * side and on the other a long tail, where only its prior holds it; no linear metric suits both.
 *
 * With u = y - bend, the sampler moves z = (u - lean sqrt(1 + u^2) - centre) / scale: a hyperbola, so the two
 * tails are stretched by different constants, and neither grows stiff. */
#pragma once

#include <stddef.h>

struct skew {
    double lean; /* within (-1, 1) */
    double bend, centre;
    double scale; /* at 0 there is no map at all */
};

/* Sets y from z, and returns the log determinant. */
double skew_apply(const struct skew *skew, size_t size, const double *z, double *y);

/* From y to z, in place. */
void skew_invert(const struct skew *skew, size_t size, double *y);

/* Turns a gradient by y into one by z, with that of the log determinant; and back. */
void skew_pull_back(const struct skew *skew, size_t size, const double *y, double *gradient);
void skew_push_forward(const struct skew *skew, size_t size, const double *y, double *gradient);

/* Fits one coordinate's map to draws of it and of its gradient, by least Fisher divergence from the standard
 * normal. Returns the product of their SDs under the map, which is 1 for a normal. */
double skew_fit(struct skew *skew, const double *y, const double *gradient, size_t draws);
