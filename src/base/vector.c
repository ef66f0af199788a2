#include "base/vector.h"

#include <string.h>

typedef double quad __attribute__((vector_size(4 * sizeof(double))));

WITH_VECTOR_CLONES double vector_dot(const double *a, const double *b, size_t count)
{
    /* Two running sums, so that one addition need not wait for the last. */
    quad even = {0}, odd = {0}, x[2], y[2];
    size_t i = 0;
    for (; i + 8 <= count; i += 8) {
        memcpy(&x[0], a + i, sizeof(quad));
        memcpy(&y[0], b + i, sizeof(quad));
        memcpy(&x[1], a + i + 4, sizeof(quad));
        memcpy(&y[1], b + i + 4, sizeof(quad));
        even += x[0] * y[0];
        odd += x[1] * y[1];
    }
    even += odd;
    double sum = (even[0] + even[2]) + (even[1] + even[3]);
    for (; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

WITH_VECTOR_CLONES void vector_add(double *to, double scale, const double *from, size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        to[i] += scale * from[i];
}
