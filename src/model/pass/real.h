/* The number type of one variant of the pass, and vectors of it. */
#pragma once

#include <math.h>
#include <stddef.h>

#ifdef __x86_64__
#include <xmmintrin.h>
/* glibc has vector versions of these, but declares them only under -ffast-math. */
// NOLINTBEGIN(readability-redundant-declaration, readability-inconsistent-declaration-parameter-name)
#pragma omp declare simd notinbranch
double exp(double x);
#pragma omp declare simd notinbranch
double log(double x);
#pragma omp declare simd notinbranch
float expf(float x);
#pragma omp declare simd notinbranch
float logf(float x);
// NOLINTEND(readability-redundant-declaration, readability-inconsistent-declaration-parameter-name)
#endif

#ifdef PASS_SINGLE
typedef float real;
#define real_log logf
#define unclamped_exp expf
static const real LEAST_EXPONENT = -80, TINY = 1e-35F, LEAST_TRUSTED = 1e-25F;
#else
typedef double real;
#define real_log log
#define unclamped_exp exp
static const real LEAST_EXPONENT = -700, TINY = 1e-300, LEAST_TRUSTED = 1e-280;
#endif

#ifdef __AVX__
typedef real vector __attribute__((vector_size(32)));
#else
typedef real vector __attribute__((vector_size(16)));
#endif
enum { LANES = sizeof(vector) / sizeof(real) };

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 8")
#define VECTORIZED _Pragma("omp simd")

INLINE real real_max(real a, real b)
{
    return a > b ? a : b;
}

/* Clamped, because an exp that underflows is ten times slower. */
INLINE real real_exp(real x)
{
    return unclamped_exp(real_max(x, LEAST_EXPONENT));
}

INLINE real logistic(real z)
{
    return 1 / (1 + real_exp(-real_max(z, LEAST_EXPONENT)));
}

INLINE real log_logistic(real z)
{
    return -real_max(-z, 0) - real_log(1 + real_exp(-real_max(z, -z)));
}

INLINE real lane_sum(vector v)
{
    real half[LANES];
    UNROLLED
    for (int i = 0; i < LANES; i++)
        half[i] = v[i];
    UNROLLED
    for (int n = LANES / 2; n > 0; n /= 2)
        UNROLLED
    for (int i = 0; i < n; i++)
        half[i] += half[i + n];
    return half[0];
}

/* `count` is a multiple of LANES, here and wherever arrays are taken as vectors. */
INLINE real sum_of(const real *a, size_t count)
{
    vector sum = {0};
    for (size_t v = 0; v < count / LANES; v++)
        sum += ((const vector *)a)[v];
    return lane_sum(sum);
}

INLINE real dot(const real *a, const real *b, size_t count)
{
    vector sum = {0};
    for (size_t v = 0; v < count / LANES; v++)
        sum += ((const vector *)a)[v] * ((const vector *)b)[v];
    return lane_sum(sum);
}

INLINE void add_scaled(real *to, real scale, const real *from, size_t count)
{
    for (size_t v = 0; v < count / LANES; v++)
        ((vector *)to)[v] += scale * ((const vector *)from)[v];
}

/* Far tails underflow all the time, and subnormal arithmetic is slow, so they are flushed to zero. */
INLINE unsigned flush_subnormals(void)
{
#ifdef __x86_64__
    unsigned before = _mm_getcsr();
    _mm_setcsr(before | 0x8040);
    return before;
#else
    return 0;
#endif
}

INLINE void restore_subnormals(__attribute__((unused)) const unsigned *before)
{
#ifdef __x86_64__
    _mm_setcsr(*before);
#endif
}

#define FLUSHING_SUBNORMALS                                                                                  \
    __attribute__((cleanup(restore_subnormals), unused)) unsigned mode_ = flush_subnormals()
