/* Two bends in the coordinates that straighten the posterior's ridges, which lets a sampler take long steps.
 * Both are of second order at the mode, so the curvature measured there still holds.
 *
 * Shares. The data fix an item's share-weighted mean over the classes more firmly than its value in any one,
 * so when the shares move, every class's value must move to keep that mean.
 *
 * Slopes. The data fix a (b - pivot) more firmly than b, for some pivot among the people, so when a slope
 * falls, b must move outwards. */
#pragma once

#include "model/coordinates.h"

struct warp {
    size_t classes, size, share_coordinate;
    const double *origin;
    double share[MOST_CLASSES]; /* at the origin */
    size_t sets;
    size_t *coordinate; /* by set, then class: those that mean the same in each class */

    size_t bends, levellings;
    struct bend *bend;
    struct levelling *levelling;
};

/* From the mode and the inverse Cholesky factor of the curvature there. */
struct warp warp_new(const struct model *model, const double *origin, const double *inverse_factor,
                     struct arena *arena);

/* From straight coordinates to the model's, by way of `sheared`. Returns the log determinant. */
double warp_apply(const struct warp *warp, const double *straight, double *sheared, double *x);

/* Turns a gradient with respect to the model's coordinates into one with respect to the straight ones, and
 * adds that of the log determinant. */
void warp_pull_back(const struct warp *warp, const double *straight, const double *sheared, double *gradient);
