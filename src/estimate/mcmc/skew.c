#include "estimate/mcmc/skew.h"

#include <math.h>

/* A map must lower the product of SDs by this factor, or it is taken for chance. */
static const double WORTHWHILE = 1.08;

static const double MAX_LENGTHENING = 1.25;

/* Without the centre and scale: its value, its derivative by y, and the derivative of the log of that. */
struct hyperbola {
    double value, rate, log_rate_gradient;
};

static struct hyperbola hyperbola_at(const struct skew *skew, double y)
{
    double u = y - skew->bend, root = sqrt(1 + u * u), rate = 1 - skew->lean * u / root;
    return (struct hyperbola){u - skew->lean * root, rate, -skew->lean / (root * root * root * rate)};
}

double skew_apply(const struct skew *skew, size_t size, const double *z, double *y)
{
    double log_volume = 0;
    for (size_t i = 0; i < size; i++, skew++) {
        y[i] = z[i];
        if (skew->scale == 0)
            continue;
        double value = skew->centre + skew->scale * z[i], rest = 1 - skew->lean * skew->lean;
        y[i] = skew->bend + (value + skew->lean * sqrt(value * value + rest)) / rest;
        log_volume += log(skew->scale / hyperbola_at(skew, y[i]).rate);
    }
    return log_volume;
}

void skew_invert(const struct skew *skew, size_t size, double *y)
{
    for (size_t i = 0; i < size; i++, skew++)
        if (skew->scale != 0)
            y[i] = (hyperbola_at(skew, y[i]).value - skew->centre) / skew->scale;
}

void skew_pull_back(const struct skew *skew, size_t size, const double *y, double *gradient)
{
    for (size_t i = 0; i < size; i++, skew++)
        if (skew->scale != 0) {
            struct hyperbola at = hyperbola_at(skew, y[i]);
            gradient[i] = (gradient[i] - at.log_rate_gradient) * skew->scale / at.rate;
        }
}

void skew_push_forward(const struct skew *skew, size_t size, const double *y, double *gradient)
{
    for (size_t i = 0; i < size; i++, skew++)
        if (skew->scale != 0) {
            struct hyperbola at = hyperbola_at(skew, y[i]);
            gradient[i] = gradient[i] * at.rate / skew->scale + at.log_rate_gradient;
        }
}

struct sample {
    const double *y, *gradient;
    size_t draws;
};

/* Sets the centre and scale that suit the lean and the bend. Returns the product of SDs, over the covariance
 * of the two: that is -1 in the long run, and dividing by it cancels most of the chance in a short one. */
static double standardize(struct skew *skew, struct sample sample)
{
    double sum = 0, squares = 0, pull = 0, pull_squares = 0, products = 0, count = (double)sample.draws;
    for (size_t d = 0; d < sample.draws; d++) {
        struct hyperbola at = hyperbola_at(skew, sample.y[d]);
        double gradient = (sample.gradient[d] - at.log_rate_gradient) / at.rate;
        sum += at.value;
        squares += at.value * at.value;
        pull += gradient;
        pull_squares += gradient * gradient;
        products += at.value * gradient;
    }
    double variance = squares - sum * sum / count, precision = pull_squares - pull * pull / count;
    skew->centre = sum / count;
    skew->scale = pow(variance / precision, 0.25);
    double covariance = products - sum * pull / count;
    return covariance < 0 ? sqrt(variance * precision) / -covariance : INFINITY;
}

double skew_fit(struct skew *skew, const double *y, const double *gradient, size_t draws)
{
    struct sample sample = {y, gradient, draws};
    struct skew best = {0};
    double plain = standardize(&best, sample), least = plain, middle = best.centre;
    *skew = (struct skew){0};
    if (!(plain > WORTHWHILE && isfinite(plain)))
        return plain;
    for (int lean = -6; lean <= 6; lean++)
        for (int bend = -2; lean != 0 && bend <= 2; bend++) {
            struct skew trial = {tanh(0.2 * lean), .bend = middle + 0.75 * bend};
            double product = standardize(&trial, sample);
            if (product < fmin(least, plain / WORTHWHILE)) {
                least = product;
                best = trial;
            }
        }
    /* What is still not normal mixes more slowly than the rest, unless it takes longer steps. */
    best.scale *= fmin(least, MAX_LENGTHENING);
    *skew = best;
    return least;
}
