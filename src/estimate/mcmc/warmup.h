/* What happens to the chains during warm-up: they come in, the metric learns twice, the grid is checked where
 * they have gone, and the step size settles. */
#pragma once

#include "estimate/mcmc/mcmc.h"

/* Warm-up pauses at each twentieth of its length, so what happens there does not depend on how the run was
 * sliced. This is the iteration of the next pause. */
size_t warmup_next_pause(const struct mcmc *run);

/* Whether the metric and the grid are now fixed. */
bool warmup_has_settled(const struct mcmc *run);

/* Does what is due now that the chains have reached a pause. */
void warmup_pause(struct mcmc *run);

/* For every chain. */
void warmup_set_length(struct mcmc *run, enum length length);

/* Drops the draws so far and warms up again, for longer and aiming at a higher acceptance. */
void warmup_again(struct mcmc *run);
