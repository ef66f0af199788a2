/* What is maximized or sampled, as a function of the coordinates: the log-likelihood plus any log priors,
 * and for a Bayesian model, the log Jacobian. */
#pragma once

#include "estimate/item_summary.h"
#include "model/coordinates.h"
#include "model/likelihood.h"

/* A slope with no prior meets a soft wall here, and so does a latent class's standard deviation. The curve
 * is already a step, and one that ran on would outgrow any grid and spoil the other estimates. */
#define STEEPEST_SLOPE 12

/* Likewise for a nominal category, which then lies several times further out than the item's ends lie apart.
 */
static inline double furthest_score_shift(const struct model_item *item)
{
    return 5 * item->categories;
}

struct wall {
    size_t coordinate;
    double at;
};

/* The coordinates are the model's, which has the layout's cells. */
struct objective_spec {
    const struct model *model;
    const struct layout *layout;
    const struct item_summary *items; /* only for a search */
    bool weak_priors;
    const double *shortfall; /* by cell: added to the gradient of an approximate likelihood; or NULL */
};

static inline struct objective_spec target_of(const struct layout *layout)
{
    return (struct objective_spec){layout->model, layout, NULL, .weak_priors = false};
}

struct objective {
    struct arena arena;
    struct objective_spec target;
    struct likelihood *likelihood;
    size_t walls;
    struct wall *wall;  /* the coordinates that have one */
    bool rough;         /* may be set: see struct findings */
    double noise;       /* how far rounding may move the value, relative to its size */
    double *by_pattern; /* if the caller sets this, each pattern's log-likelihood */

    /* Where it was last evaluated. */
    struct point point;
    double loglik;
    bool at_wall;
};

struct objective *objective_new(struct objective_spec target, const struct quadrature *grid,
                                enum precision precision);
void objective_free(struct objective *objective);

/* `gradient` may be NULL. -INFINITY outside the model. */
double objective_at(struct objective *objective, const double *x, double *gradient);

/* The rest of that, for a caller who has moved the point and made the likelihood pass itself. */
double objective_complete(struct objective *objective, const double *x, double *gradient);
