/* The end of a search: Newton's method from near a maximum, and then the covariance there.
 *
 * It has converged when the information is positive definite and Newton's step would gain next to nothing.
 * That is a statement about the likelihood, and not about how the optimizer happened to slow down. Steps are
 * limited in length, and a direction with no curvature is given a little, so a saddle is left behind. */
#pragma once

#include "estimate/cholesky.h"
#include "estimate/covariance.h"
#include "estimate/hessian.h"
#include "estimate/optimizer.h"
#include "estimate/solution.h"

struct newton {
    struct arena arena, scratch;
    struct optimizer *optimizer;
    const struct dataset *data;
    enum {
        NEWTON_STEPS,
        NEWTON_HESSIAN,
        NEWTON_INVERSE,
        NEWTON_SANDWICH,
        NEWTON_COVARIANCE,
        NEWTON_DONE
    } stage;
    enum hessian_method { HESSIAN_LOUIS, HESSIAN_SINGLE, HESSIAN_DOUBLE } method;
    size_t hessians, row, corrections;
    double correction; /* the size of the last, in standard errors */
    double *shortfall; /* the optimizer's, where the likelihood is approximate; else NULL */
    bool looked_ahead; /* for a correction, before the first Hessian */
    bool point_only;   /* it ends where the first steps do, and measures nothing */
    bool infinite;     /* some coordinate was found to be */
    struct layout *weighted_layout;
    struct hessian *hessian;
    struct inversion inversion;
    double *measured_at, *diagonal; /* the coordinates at the last Hessian, and its diagonal */
    struct jacobian jacobian;

    /* When done. The matrices are by coordinate, and only a Bayesian model keeps them. */
    struct solution solution;
    double *inverse_factor, *sandwich;
};

/* Takes over the optimizer, whose model has the cells of `model`. */
struct newton *newton_new(struct optimizer *optimizer, const struct model *model, const struct dataset *data);
void newton_free(struct newton *newton);

/* Works until the deadline, and returns whether it is done. If the optimizer gives up at the wall, this does
 * so at infinity too. */
bool newton_advance(struct newton *newton, double deadline);

/* Where an optimizer stands, with no covariance. */
struct solution solution_at(struct optimizer *optimizer, const struct model *model, struct arena *arena);
