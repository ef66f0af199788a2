#include "estimate/mcmc/levelling.h"

static double weighted_sum(const struct levelling *levelling, const double *v)
{
    double sum = 0;
    for (size_t t = 0; t < levelling->terms; t++)
        sum += levelling->weight[t] * v[levelling->coordinate[t]];
    return sum;
}

static void shift_own(const struct levelling *levelling, double shift, double *v)
{
    for (size_t t = 0; t < levelling->terms; t++)
        v[levelling->coordinate[t]] += levelling->weight[t] > 0 ? shift : 0;
}

void levelling_open(const struct levelling *levelling, double *v)
{
    double shift = levelling->unit * v[levelling->spare];
    v[levelling->spare] = shift - weighted_sum(levelling, v);
    shift_own(levelling, shift, v);
}

void levelling_close(const struct levelling *levelling, double *v)
{
    double shift = (v[levelling->spare] + weighted_sum(levelling, v)) / levelling->total;
    shift_own(levelling, -shift, v);
    v[levelling->spare] = shift / levelling->unit;
}

static double sum_own(const struct levelling *levelling, const double *v)
{
    double sum = 0;
    for (size_t t = 0; t < levelling->terms; t++)
        sum += levelling->weight[t] > 0 ? v[levelling->coordinate[t]] : 0;
    return sum;
}

static void add_weights(const struct levelling *levelling, double times, double *v)
{
    for (size_t t = 0; t < levelling->terms; t++)
        v[levelling->coordinate[t]] += times * levelling->weight[t];
}

void levelling_pull_back_open(const struct levelling *levelling, double *gradient)
{
    double by_shift = gradient[levelling->spare] + sum_own(levelling, gradient);
    add_weights(levelling, -gradient[levelling->spare], gradient);
    gradient[levelling->spare] = by_shift * levelling->unit;
}

void levelling_pull_back_close(const struct levelling *levelling, double *gradient)
{
    double by_shift = gradient[levelling->spare] / levelling->unit - sum_own(levelling, gradient);
    gradient[levelling->spare] = by_shift / levelling->total;
    add_weights(levelling, gradient[levelling->spare], gradient);
}
