/* Random streams. Each chain, start or sample has its own, so threads never change a result. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* xoshiro256++ (Blackman and Vigna 2021). Plain data: a copy continues with the same numbers.
 * GSL's generators keep only 32 bits of a seed, too few to give every stream its own. */
struct random {
    uint64_t state[4];
};

struct random random_stream(uint64_t seed, uint64_t stream);

uint64_t random_bits(struct random *random);
double random_uniform(struct random *random); /* in (0, 1) */
double random_normal(struct random *random);

/* An index below `count`, with these chances, for a uniform number. The last takes whatever is left. */
static inline size_t random_choice(const double *chance, size_t count, double uniform)
{
    size_t index = 0;
    while (index + 1 < count && (uniform -= chance[index]) > 0)
        index++;
    return index;
}

/* Several streams, laid out so that they advance in vectors. */
enum { RANDOM_LANES = 256 };
struct random_lanes {
    uint64_t state[4][RANDOM_LANES];
};

void random_lanes_set(struct random_lanes *lanes, size_t lane, struct random random);
struct random random_lanes_get(const struct random_lanes *lanes, size_t lane);
/* The next two uniform numbers of each of the first `streams`. */
void random_uniform_pairs(struct random_lanes *lanes, size_t streams, double *first, double *second);
