#include "model/link_density.h"

#include <math.h>

/* In squared steps. Any narrower, and the kernel's sum over the nodes would ripple by more than 1e-6. */
static const double NARROWEST_VARIANCE = 1.4;

/* Differentiates p(y) phi(y), with the sign turned: p becomes y p - p'. */
static void differentiate(const double p[DENSITY_POWERS], double result[DENSITY_POWERS])
{
    for (int k = 0; k < DENSITY_POWERS; k++)
        result[k] = (k > 0 ? p[k - 1] : 0) - (k + 1 < DENSITY_POWERS ? (k + 1) * p[k + 1] : 0);
}

struct link_density link_density(double variance, double step)
{
    double narrowest = NARROWEST_VARIANCE * step * step, short_by = fmax(1 - variance / (3 * narrowest), 0);
    double extra = narrowest * short_by * short_by * short_by, total = variance + extra;
    double hermite[DENSITY_POWERS] = {1}, odd[DENSITY_POWERS], value[DENSITY_POWERS] = {0},
           by_mean[DENSITY_POWERS], second[DENSITY_POWERS], factor = 1;
    for (int k = 0; k <= SHARPENING_TERMS; k++) {
        factor *= k ? -extra / (2 * total * k) : 1;
        for (int i = 0; i < DENSITY_POWERS; i++)
            value[i] += factor * hermite[i];
        differentiate(hermite, odd);
        differentiate(odd, hermite);
    }
    differentiate(value, by_mean);
    differentiate(by_mean, second);
    struct link_density shape = {.sd = sqrt(total)};
    double scale = step / (shape.sd * sqrt(2 * M_PI));
    for (int i = 0; i < DENSITY_POWERS; i++) {
        shape.value[i] = scale * value[i];
        shape.by_mean[i] = scale * by_mean[i] / shape.sd;
        /* The heat equation, less what the series' last term misses as the extra blur shrinks. */
        shape.by_variance[i] = scale * (second[i] - short_by * short_by * factor * hermite[i]) / (2 * total);
    }
    return shape;
}

double link_density_at(const struct link_density *density, double distance)
{
    double y = distance / density->sd, sum = 0;
    for (int k = DENSITY_POWERS - 1; k >= 0; k--)
        sum = sum * y + density->value[k];
    return sum * exp(-y * y / 2);
}
