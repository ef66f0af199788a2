/* Walks a path upward, a lambda at a time, from the best unpenalized fit until no effect is left. */
#pragma once

#include "estimate/path/descent.h"
#include "estimate/path/intercept_block.h"
#include "estimate/search.h"

/* The solution at one lambda. */
struct stop {
    double lambda, loglik;
    double cv_loglik; /* NAN until the path is cross-validated */
    size_t df, nonzero;
    bool converged;
    const double *x;
};

/* The lambdas at which to stop. The walk takes its own small steps between them all the same, so that a
 * solution does not depend on which others were asked for. */
struct itinerary {
    size_t count;
    const double *lambda; /* in any order */
    bool every_step;      /* and stop at each of those steps too */
};

struct walk {
    struct arena arena;
    const struct path_space *space;
    const struct search *search;
    struct itinerary itinerary; /* what is left of it, rising */
    struct layout *layout;
    struct quadrature grid;
    struct hessian *hessian;
    struct intercept_block *intercepts; /* their part of it; or NULL */
    struct descent *descent;
    double *information, *origin; /* the Hessian at the unpenalized solution, and that point */
    double stride;                /* the usual step while lambda is small */
    size_t left_at_check;         /* the effects that were left when the grid was last checked */
    GArray *trail;                /* every lambda so far, stop or not */
    GArray *stops;
    bool complete;
    double slopes_aic; /* of unequal slopes and no DIF, once the caller has fitted that; else NAN */
};

/* The search is for the space's unpenalized model, and is done. Both must outlive the walk. */
struct walk *walk_new(const struct path_space *space, const struct search *search,
                      struct itinerary itinerary);
void walk_free(struct walk *walk);

/* Returns false once it is complete. */
bool walk_step(struct walk *walk);
