/* L-BFGS on a target, which looks after its own grid and preconditioner, and keeps the classes in order. */
#pragma once

#include "estimate/lbfgs.h"
#include "estimate/preconditioner.h"

struct optimizer {
    struct arena arena;
    struct model *model; /* a copy, in which it chooses the constraints' pivots */
    struct objective_spec target;
    struct lbfgs *lbfgs;
    struct objective *objective;
    struct preconditioner *preconditioner;
    const double *inverse; /* of the information, which then takes the preconditioner's place */
    double *evaluated_at;
    struct quadrature grid;
    int level;       /* of the grid */
    bool exact;      /* double precision, a tight tolerance, and a grid that is checked */
    bool too_coarse; /* a finer grid moved the log-likelihood too far at the last check */
    bool stops_at_wall;
    size_t quiet;        /* iterations in a row that had next to nothing to gain */
    size_t closer_until; /* the iteration up to which it seeks that tolerance */
    size_t next_review, limit, relabellings;
    double highest; /* value on this grid since it last went on */
    double work;    /* roughly, the arithmetic done so far */
    bool ended, converged;
};

/* From the nearest point to `cells` that the model allows. */
struct optimizer *optimizer_new(struct objective_spec target, const double *cells, int level);
void optimizer_free(struct optimizer *optimizer);

void optimizer_step(struct optimizer *optimizer);

/* Goes on from where it is to the exact maximum. */
void optimizer_refine(struct optimizer *optimizer);

/* Goes on towards Newton's tolerance for at most so many steps, if it has converged and not done so before.
 * Returns whether it does. */
bool optimizer_go_closer(struct optimizer *optimizer, size_t steps);

/* Goes on after a change in the objective that leaves its curvature as it was. */
void optimizer_resume(struct optimizer *optimizer);

/* Goes on by Newton's method, given the inverse information here, which must last until it ends again. */
void optimizer_use_inverse(struct optimizer *optimizer, const double *inverse);

double optimizer_loglik(struct optimizer *optimizer);

/* The cells where it stands, until its next step. */
const double *optimizer_cells(struct optimizer *optimizer);
