/* Prior distributions, and the roles of parameter that they are given to. */
#pragma once

#include "base/error.h"

#include <glib.h>

enum role {
    ROLE_DIFFICULTY,
    ROLE_INTERCEPT,
    ROLE_SLOPE,
    ROLE_SPECIFIC_SLOPE,
    ROLE_GUESSING,
    ROLE_LOADING,
    ROLE_RESIDUAL_VARIANCE,
    ROLE_MEAN,
    ROLE_VARIANCE,
    ROLE_SHARE,
    ROLES,
};

struct prior {
    const struct prior_family *family; /* NULL is flat */
    double first, second;
};

/* What parameters of this role are called: "b", "loading". */
const char *role_symbol(enum role role);

/* MCMC takes the priors of the higher-order mixture paper. Maximum likelihood has one, on guessing. */
void priors_default(struct prior priors[ROLES], bool bayesian);

/* Applies one setting such as "difficulty=normal(0,2)". */
bool priors_set(struct prior priors[ROLES], const char *setting, struct error *error);

/* Appends the setting that `priors_set` would read. */
void prior_append(GString *out, const struct prior *prior, enum role role);

bool prior_is_positive(const struct prior *prior);

/* The log density of a parameter up to a constant, and its slope. A variance's prior is on its inverse. */
double prior_log_density(const struct prior *prior, enum role role, double value, double *slope);
