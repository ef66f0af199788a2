/* The even grids on which traits are integrated out, in standard deviations from each class's own mean. */
#pragma once

#include "model/layout.h"

/* Node counts are multiples of this, to fill the widest vectors. */
enum { GRID_MULTIPLE = 8 };

enum { MAX_INTERCEPT_KNOTS = 160 };

struct nodes {
    size_t count;
    double low, step;
};

struct quadrature {
    struct nodes axis[MAX_TRAITS];
    size_t knots;           /* on the weighted score, where the layout goes by it */
    struct nodes intercept; /* the knots of the clusters' standardized intercept; none without one */
    size_t points;          /* of each person's own rule, where items load on several correlated traits */
};

static inline double node_at(const struct nodes *axis, size_t q)
{
    return axis->low + axis->step * (double)q;
}

/* The node's share of a standard normal trait. */
double node_weight(const struct nodes *axis, size_t q);

/* What an axis must cover, and how well. */
struct axis_demand {
    double low, high;
    double spacing;        /* in standard deviations of the narrowest posterior */
    size_t most, multiple; /* of the count */
    bool midpoints; /* of equal cells, as a density that ends abruptly needs; else the ends are nodes */
};

/* The narrowest posterior's precision and the steepest item's slope, in the axis's own units. */
struct sharpness {
    double precision, steepest;
};

/* Every axis is planned here, whether for a fit or for one person's score. */
struct nodes quadrature_axis(struct axis_demand demand, struct sharpness sharpness);

/* One level wider and finer, in a multiple of GRID_MULTIPLE. */
struct nodes quadrature_next_level(const struct nodes *axis);

/* Spacing from the narrowest posterior under `cells`, and range from the number of people. Level 0 is
 * meant to be right to 0.01 in the log-likelihood; each level above is finer and wider, and each below
 * coarser. */
void quadrature_plan(struct quadrature *grid, const struct layout *layout, const double *cells, int level);

bool quadrature_is_same(const struct quadrature *grid, const struct quadrature *other,
                        const struct model *model);

/* Widens and refines `grid` until it covers `other` too. */
void quadrature_merge(struct quadrature *grid, const struct quadrature *other, const struct model *model);

/* Refines `grid` if the estimates have outgrown it: if the plan for `cells` is clearly finer. Takes no pass.
 * Returns whether it did. */
bool quadrature_follow(struct quadrature *grid, const struct layout *layout, const double *cells, int level);

struct grid_check {
    int level;            /* of the finer grid to compare with */
    double tolerance;     /* in log-likelihood */
    const double *loglik; /* on the grid under check, if the caller has it */
    const double *mode;   /* cells, or NULL: only the error's change from there counts */
    bool gradual;         /* refine by one level's worth at most */
};

/* Checks the log-likelihood at `cells` against a finer grid's. Refines `grid` and returns true if it fails.
 */
bool quadrature_refine(struct quadrature *grid, const struct layout *layout, const double *cells,
                       struct grid_check check);

/* Wider and several times finer, so that a row's log-likelihood can be read off between the nodes. */
struct quadrature quadrature_for_interpolation(const struct quadrature *grid, const struct model *model);

/* Whether planning could have made it. */
bool quadrature_is_possible(const struct quadrature *grid, const struct model *model);
