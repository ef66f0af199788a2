/* A run of several chains on a model's marginal posterior, from warm-up until they have converged. */
#pragma once

#include "estimate/mcmc/chains.h"
#include "estimate/mcmc/design_effect.h"
#include "estimate/mcmc/jumps.h"
#include "estimate/search.h"

struct mcmc_settings {
    const struct sampler *sampler;
    size_t chains, warmup;
    size_t draws; /* kept by each chain: exactly so many, or at most so many if `until_converged` */
    bool until_converged;
    uint64_t seed;
    bool may_warm_again;    /* if the draws diverge; `warmup` then grows to take them in */
    double acceptance;      /* to tune for at first; 0 for the sampler's own */
    double scatter;         /* of the starts around the mode, in posterior standard deviations */
    bool first_coordinates; /* those in which version 0.1 saved its chains' positions */
};

struct mcmc {
    struct arena arena;
    const struct model *model;
    const struct search *search;
    const struct layout *layout;
    struct mcmc_settings settings;
    struct quadrature grid;       /* on which the chains move */
    struct quadrature exact_grid; /* the same or finer, to which their kept draws are corrected */
    int grid_level;
    struct metric metric;
    struct skew *skew; /* by coordinate */
    struct reparameterization reparam;
    struct markov_chain **markov;
    struct modes modes;
    struct jumps *jumps; /* made when first needed, from the modes, the metric and the grid */
    struct draws *draws;
    struct design_effect *design_effect; /* or NULL */
    double *reference;                   /* the class profiles that each draw is matched to */

    size_t iterations; /* done by every chain */
    size_t inherited;  /* of those, the ones from the run that this extends */
    size_t slice;      /* iterations in the step at hand */
    size_t warmup_start, fresh_warmups;
    double acceptance;
    size_t next_check;
    double done;         /* the share of the run, which never falls though the forecast of its end may move */
    double seconds_each; /* for one iteration of all the chains */
    struct monitor *monitor;
};

/* `search` is done, and outlives the run. */
struct mcmc *mcmc_new(const struct search *search, struct mcmc_settings settings);

/* A run that goes on for `draws` more, exactly as `run` would have. */
struct mcmc *mcmc_extend(const struct mcmc *run, size_t draws);

void mcmc_free(struct mcmc *run);

/* A few iterations of every chain, though not beyond `last` unless that is 0. Returns false once the run has
 * reached its end. */
bool mcmc_step(struct mcmc *run, size_t last);

/* Whether its counts of iterations are ones that it could have reached. */
bool mcmc_is_on_schedule(const struct mcmc *run);

/* The run as it stands. Its diagnostics may be a moment old, unless the look is `final`. */
struct chains *mcmc_look(struct mcmc *run, bool final);
