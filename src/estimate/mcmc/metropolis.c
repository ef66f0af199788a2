/* Random-walk Metropolis: all coordinates at once. It is here to show what slow mixing looks like. */
#include "estimate/mcmc/sampler.h"

#include <math.h>
#include <string.h>

/* Roberts, Gelman and Gilks (1997). */
static double first_step_size(size_t size)
{
    return 2.38 / sqrt((double)size);
}

static void *prepare(size_t size, struct arena *arena)
{
    return ARENA_NEW(arena, double, size);
}

static struct transition move(void *workspace, const struct density *density, struct pace pace,
                              struct random *random, struct position *position)
{
    double *proposal = workspace;
    for (size_t i = 0; i < density->size; i++)
        proposal[i] = position->y[i] + pace.step_size * random_normal(random);
    double log_density = density->at(density->context, proposal, NULL);
    double acceptance = fmin(exp(log_density - position->log_density), 1);
    if (random_uniform(random) < acceptance) {
        memcpy(position->y, proposal, density->size * sizeof *proposal);
        position->log_density = log_density;
    }
    return (struct transition){acceptance, 1, false, NAN, NAN};
}

const struct sampler sampler_metropolis = {"metropolis", 0.234, false, first_step_size, prepare, move};
