#include "base/random.h"

#include "system/target.h"

#include <gsl/gsl_randist.h>

static uint64_t splitmix(uint64_t *state)
{
    uint64_t z = *state += 0x9E3779B97F4A7C15U;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9U;
    z = (z ^ z >> 27) * 0x94D049BB133111EBU;
    return z ^ z >> 31;
}

struct random random_stream(uint64_t seed, uint64_t stream)
{
    uint64_t state = splitmix(&seed) ^ stream;
    state = splitmix(&state);
    struct random random;
    for (int i = 0; i < 4; i++)
        random.state[i] = splitmix(&state);
    return random;
}

static uint64_t rotate(uint64_t x, int by)
{
    return x << by | x >> (64 - by);
}

static inline uint64_t next_bits(uint64_t *a, uint64_t *b, uint64_t *c, uint64_t *d)
{
    uint64_t bits = rotate(*a + *d, 23) + *a, shifted = *b << 17;
    *c ^= *a;
    *d ^= *b;
    *b ^= *c;
    *a ^= *d;
    *c ^= shifted;
    *d = rotate(*d, 45);
    return bits;
}

/* The top 52 bits become the fraction of a number between 1 and 2, which needs no conversion. */
static inline double to_uniform(uint64_t bits)
{
    union {
        uint64_t bits;
        double value;
    } number = {bits >> 12 | UINT64_C(0x3FF) << 52};
    return number.value - 1 + 0x1p-53;
}

uint64_t random_bits(struct random *random)
{
    return next_bits(&random->state[0], &random->state[1], &random->state[2], &random->state[3]);
}

double random_uniform(struct random *random)
{
    return to_uniform(random_bits(random));
}

void random_lanes_set(struct random_lanes *lanes, size_t lane, struct random random)
{
    lanes->state[0][lane] = random.state[0];
    lanes->state[1][lane] = random.state[1];
    lanes->state[2][lane] = random.state[2];
    lanes->state[3][lane] = random.state[3];
}

struct random random_lanes_get(const struct random_lanes *lanes, size_t lane)
{
    return (struct random){
        {lanes->state[0][lane], lanes->state[1][lane], lanes->state[2][lane], lanes->state[3][lane]}};
}

WITH_VECTOR_CLONES void random_uniform_pairs(struct random_lanes *restrict lanes, size_t streams,
                                             double *restrict first, double *restrict second)
{
#pragma omp simd
    for (size_t s = 0; s < streams; s++) {
        uint64_t *a = &lanes->state[0][s], *b = &lanes->state[1][s], *c = &lanes->state[2][s],
                 *d = &lanes->state[3][s];
        first[s] = to_uniform(next_bits(a, b, c, d));
        second[s] = to_uniform(next_bits(a, b, c, d));
    }
}

static unsigned long bits_for_gsl(void *random)
{
    return random_bits(random) >> 32;
}

static double uniform_for_gsl(void *random)
{
    return random_uniform(random);
}

double random_normal(struct random *random)
{
    static const gsl_rng_type type = {
        .name = "xoshiro256++", .max = UINT32_MAX, .get = bits_for_gsl, .get_double = uniform_for_gsl};
    return gsl_ran_gaussian_ziggurat(&(gsl_rng){&type, random}, 1);
}
