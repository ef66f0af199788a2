/* The information among the intercepts of binary items in latent classes, by Louis's identity. On a long test
 * they are nearly all of a path's coordinates, and differences would take a pass for each.
 *
 * Within a class, one person's posterior covariance of the items' probabilities is taken to have rank one. It
 * is exact along the items' slopes, so the shift of a whole class has its exact information. */
#pragma once

#include "estimate/path/space.h"
#include "model/quadrature.h"

struct intercept_block;

/* NULL if the model does not suit it. The space and the data outlive it. */
struct intercept_block *intercept_block_new(const struct path_space *space, const struct dataset *data,
                                            const struct quadrature *grid, const double *x);
void intercept_block_free(struct intercept_block *block);

/* By coordinate: whether it is in the block. */
const bool *intercept_block_coordinates(const struct intercept_block *block);

/* Works until the deadline, and returns whether it is complete. */
bool intercept_block_advance(struct intercept_block *block, double deadline);

/* Then sets its own entries of a matrix by coordinate. */
void intercept_block_fill(const struct intercept_block *block, double *information);
