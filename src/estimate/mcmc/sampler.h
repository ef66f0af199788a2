/* A Markov transition, on a density that has been scaled to be about standard normal. */
#pragma once

#include "base/arena.h"
#include "base/random.h"

#include <string.h>

struct density {
    size_t size;
    double (*at)(void *context, const double *y, double *gradient); /* `gradient` may be NULL */
    void *context;
};

struct position {
    double *y, *gradient;
    double log_density;
};

static inline void position_copy(struct position *to, const struct position *from, size_t size)
{
    memcpy(to->y, from->y, size * sizeof *to->y);
    memcpy(to->gradient, from->gradient, size * sizeof *to->gradient);
    to->log_density = from->log_density;
}

struct transition {
    double acceptance;
    size_t evaluations;
    bool diverged;
    double depth, energy; /* the tree's doublings, and the Hamiltonian at the draw; NAN without momentum */
};

/* A tree that reaches this depth is cut short, whether or not it has turned. */
enum { DEEPEST_TREE = 8 };

/* How far a trajectory goes. Where the density is of the scale that it should be, a length set beforehand
 * spares the half of a tree's gradients that only find where it turns. */
enum length {
    LENGTH_BY_TREE,        /* until it turns back */
    LENGTH_QUARTER_PERIOD, /* for a density that is near the standard normal */
    LENGTH_AT_RANDOM,      /* for one with long tails or several modes */
    LENGTHS
};

struct pace {
    double step_size;
    enum length length;
};

/* Each move is reversible. */
struct sampler {
    const char *name;
    double acceptance; /* what warm-up tunes the step size for */
    bool uses_gradient;
    double (*first_step_size)(size_t size);
    void *(*prepare)(size_t size, struct arena *arena);
    struct transition (*move)(void *workspace, const struct density *density, struct pace pace,
                              struct random *random, struct position *position);
};

extern const struct sampler sampler_nuts, sampler_metropolis;
