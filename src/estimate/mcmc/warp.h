/* A bend in the coordinates that straightens a mixture's posterior. It is of second order at the mode, so the
 * curvature measured there still holds, and it keeps volumes.
 *
 * The data fix an item's share-weighted mean over the classes much more firmly than its value in any one.
 * So when the shares move, every class's value must move to keep that mean; over a hundred items, that is a
 * tight curved ridge. Building the move into the coordinates triples the effective draws of the shares. */
#pragma once

#include "model/coordinates.h"

struct warp {
    size_t classes, size, share_coordinate;
    const double *origin;
    double share[MOST_CLASSES]; /* at the origin */
    size_t sets;
    size_t *coordinate; /* by set, then class: those that mean the same in each class */
};

struct warp warp_new(const struct model *model, const double *origin, struct arena *arena);

/* From straight coordinates to the model's. */
void warp_apply(const struct warp *warp, const double *straight, double *x);

/* Turns a gradient with respect to the model's coordinates into one with respect to the straight ones. */
void warp_pull_back(const struct warp *warp, const double *straight, double *gradient);
