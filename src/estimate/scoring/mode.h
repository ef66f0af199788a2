/* The posterior mode (MAP) of any number of traits, and draws from around it. Working space for one caller.
 * Matrices are square and stored by rows. */
#pragma once

#include "estimate/scoring/answers.h"

struct mode {
    size_t traits;
    double *theta;
    double *information; /* there: the prior's precision plus the answers' Fisher information */
    double *covariance;  /* its inverse, whose diagonal holds the squared standard errors */
    double height;       /* the log posterior, up to a constant */

    double *gradient, *hessian, *step, *trial, *root;
    bool *together; /* the pairs of traits on which some item has loaded at once */
};

struct mode mode_new(size_t traits, struct arena *arena);

/* Starts from `mode->theta`, which suits a list of answers that has just grown by one. */
void mode_update(struct mode *mode, const struct population *prior, struct answers answers);

/* Sets the information and covariance at `mode->theta`, for an estimate that was found another way. */
void mode_measure(struct mode *mode, const struct population *prior, struct answers answers);

/* Starts afresh, and with guessing from several places, keeping the highest peak. */
void mode_find(struct mode *mode, const struct population *prior, struct answers answers);

/* After either: the prior's mean is no longer `before`. Moves the mode, and a draw with it, as a normal
 * posterior would move. */
void mode_follow_prior(struct mode *mode, const struct population *prior, const double *before,
                       double *theta);

/* After either: moves `theta`, which starts at the mode or an earlier draw, towards a new draw from the
 * posterior. Each step leaves it where it is with a chance of about a fifth, if the posterior is near normal.
 */
void mode_draw(struct mode *mode, const struct population *prior, struct answers answers, size_t steps,
               struct random *random, double *theta);
