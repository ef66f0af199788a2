#include "study/statistic.h"

#include <math.h>
#include <string.h>

static struct pair as_given(const double *operand)
{
    return (struct pair){operand[0], operand[1]};
}

static struct pair difference(const double *operand)
{
    return (struct pair){operand[0] - operand[1], 0};
}

static struct pair covered(const double *operand)
{
    return (struct pair){operand[0] <= operand[2] && operand[2] <= operand[1], 0};
}

double powers_mean(const struct powers *m, struct pair origin)
{
    return m->count > 0 ? origin.x + m->x / m->count : NAN;
}

static double percent(const struct powers *m, struct pair origin)
{
    return 100 * powers_mean(m, origin);
}

static double size_of_mean(const struct powers *m, struct pair origin)
{
    return fabs(powers_mean(m, origin));
}

static double squares_about_mean(double count, double sum, double squares)
{
    return fmax(0, squares - sum * sum / count);
}

double powers_deviation(const struct powers *m, __attribute__((unused)) struct pair origin)
{
    return m->count > 1 ? sqrt(squares_about_mean(m->count, m->x, m->xx) / (m->count - 1)) : NAN;
}

static double root_mean_square(const struct powers *m, struct pair origin)
{
    double centre = powers_mean(m, origin);
    return sqrt(centre * centre + squares_about_mean(m->count, m->x, m->xx) / m->count);
}

static double correlation(const struct powers *m, __attribute__((unused)) struct pair origin)
{
    double spread = squares_about_mean(m->count, m->x, m->xx) * squares_about_mean(m->count, m->y, m->yy);
    return m->count > 1 && spread > 0 ? (m->xy - m->x * m->y / m->count) / sqrt(spread) : NAN;
}

const struct statistic statistics[] = {
    {"mean", {"estimate"}, as_given, powers_mean, 0},
    {"sd", {"estimate"}, as_given, powers_deviation, 0},
    {"rate", {"estimate"}, as_given, powers_mean, 1},
    {"percent", {"estimate"}, as_given, percent, 100},
    {"bias", {"estimate", "truth"}, difference, powers_mean, 0},
    {"abs_bias", {"estimate", "truth"}, difference, size_of_mean, 0},
    {"rmse", {"estimate", "truth"}, difference, root_mean_square, 0},
    {"error_sd", {"estimate", "truth"}, difference, powers_deviation, 0},
    {"correlation", {"estimate", "truth"}, as_given, correlation, 0},
    {"coverage", {"lower", "upper", "truth"}, covered, powers_mean, 1},
    {0},
};

const struct statistic *statistic_find(const char *name)
{
    for (const struct statistic *statistic = statistics; statistic->name; statistic++)
        if (strcmp(statistic->name, name) == 0)
            return statistic;
    return NULL;
}

void powers_add(struct powers *powers, struct pair observed, struct pair origin)
{
    double x = observed.x - origin.x, y = observed.y - origin.y;
    powers->count++;
    powers->x += x;
    powers->y += y;
    powers->xx += x * x;
    powers->yy += y * y;
    powers->xy += x * y;
}

struct powers powers_without(const struct powers *whole, const struct powers *part)
{
    return (struct powers){whole->count - part->count, whole->x - part->x,   whole->y - part->y,
                           whole->xx - part->xx,       whole->yy - part->yy, whole->xy - part->xy};
}
