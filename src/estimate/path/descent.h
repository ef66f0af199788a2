/* Follows a local minimum of -loglik + N sum P(effect, lambda) as lambda rises.
 *
 * The penalty is replaced by its tangent at each effect (Zou and Li 2008), which can only lead downhill and
 * never jumps to another basin. That problem is solved by damped proximal quasi-Newton steps (Lee, Sun and
 * Saunders 2014), on a Hessian that is measured once and then updated along the whole path. */
#pragma once

#include "estimate/objective.h"
#include "estimate/path/quadratic.h"

struct descent {
    struct arena arena;
    const struct layout *layout;
    enum precision precision;
    struct objective *objective;
    struct objective *rough; /* in single precision, for the long steps of a large path; or NULL */
    bool stands_roughly;     /* that gave the value and gradient where it stands */
    struct quadratic near;   /* the expansion about where it stands, which is near.x */
    double value, loglik;    /* there, without the penalty */
    double *trial_gradient, *step, *rise, *bent;
    int failures; /* steps refused since the last that was taken */
};

/* `layout` is for the space's model, and `information` is a guess at the Hessian in its coordinates. */
struct descent *descent_new(const struct path_space *space, const struct layout *layout,
                            enum precision precision, const double *information);
void descent_free(struct descent *descent);

/* Needed at the start, and whenever near.x is changed from outside. With no `grid` it keeps the last. */
void descent_evaluate(struct descent *descent, const struct quadrature *grid);

/* Goes to the minimum for `lambda`, and returns whether it got there. */
bool descent_solve(struct descent *descent, double lambda);

/* About how many free values there would be at `lambda`. It takes no pass over the data. */
size_t descent_foresee(struct descent *descent, double lambda);
