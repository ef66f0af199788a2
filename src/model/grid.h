/* The even grids on which traits are integrated out, in standard deviations from each class's own mean. */
#pragma once

#include "model/layout.h"

/* Node counts are multiples of this, to fill the widest vectors. */
enum { GRID_MULTIPLE = 8 };

struct axis {
    size_t nodes;
    double low, step;
};

struct grid {
    struct axis axis[MOST_TRAITS];
};

static inline double axis_node(const struct axis *axis, size_t q)
{
    return axis->low + axis->step * (double)q;
}

/* Spacing from the narrowest posterior under `cells`, and range from the number of people. Level 0 is
 * meant to be right to 0.01 in the log-likelihood; each level above is finer and wider. */
void grid_plan(struct grid *grid, const struct layout *layout, const double *cells, int level);

/* Widens and refines `grid` until it covers `other` too. */
void grid_merge(struct grid *grid, const struct grid *other, const struct model *model);
