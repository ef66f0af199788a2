/* What is maximized or sampled, as a function of the coordinates: the log-likelihood plus any log priors,
 * and for a Bayesian model, the log Jacobian. */
#pragma once

#include "model/coordinates.h"
#include "model/likelihood.h"

/* A slope with no prior meets a soft wall here. Its curve is already a step, and one that ran on would
 * outgrow any grid and spoil the other estimates. */
#define STEEPEST_SLOPE 12

/* What meets that wall: the size of a slope, or in a mixture a class's standard deviation in logits, which
 * steepens all its curves alike. Otherwise 0. */
double objective_steepness(const struct model *model, enum parameter_kind kind, double value);

struct objective {
    struct arena arena;
    struct likelihood *likelihood;
    struct point point; /* where it was last evaluated */
    double loglik;      /* there */
    double *by_pattern; /* if the caller sets this, each pattern's log-likelihood there */
    double noise;       /* how far rounding may move the value, relative to its size */
};

struct objective *objective_new(const struct layout *layout, const struct quadrature *grid,
                                enum precision precision);
void objective_free(struct objective *objective);

/* `gradient` may be NULL. -INFINITY outside the model. */
double objective_at(struct objective *objective, const double *x, double *gradient);

/* The rest of that, for a caller who has moved the point and made the likelihood pass itself. */
double objective_complete(struct objective *objective, double *gradient);

/* Whether anything had run into the wall where it was last evaluated. */
bool objective_at_wall(const struct objective *objective);
