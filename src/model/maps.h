/* Maps from free coordinates onto parameters that have bounds.
 *
 * Where an estimate may lie on a bound, there are two maps. The one for maximizing touches the bound at a
 * finite coordinate, so that it is an ordinary stationary point; the one for sampling never gets there. */
#pragma once

#include <stddef.h>

struct map {
    size_t extra; /* how many more values it gives than it takes coordinates */
    /* Fills the values and jacobian[value * count + coordinate], which arrives zeroed. Returns the log
     * determinant of that Jacobian, whose gradient it adds to `volume_gradient`. NULL is the identity. */
    double (*apply)(const double *x, size_t count, double *value, double *jacobian, double *volume_gradient);
    void (*invert)(const double *value, size_t count, double *x);
};

extern const struct map map_identity, map_positive, map_unit, map_rising, map_falling, map_shares;
extern const struct map map_variance_to_maximize, map_variance_to_sample;
/* From 0 to MAX_ICC. */
extern const struct map map_icc_to_maximize;
/* For the SD of a shared prior. Like the exponential, but with a shorter tail towards 0. */
extern const struct map map_spread;
/* The squared cotangent. For a residual variance under a loading of 1, the angle's sine is the correlation.
 */
extern const struct map map_variance_by_angle;
/* Loadings whose squares sum to at most 1, followed by the residual variance that makes up the rest. */
extern const struct map map_loadings_to_maximize, map_loadings_to_sample;
/* The lower triangle of a correlation matrix, by rows. */
extern const struct map map_correlations_to_maximize, map_correlations_to_sample;
