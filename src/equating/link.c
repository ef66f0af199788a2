#include "equating/link.h"

#include <gsl/gsl_statistics_double.h>

const char *const link_method_names[] = {"stocking-lord", "haebara",  "mean-mean",
                                         "mean-sigma",    "haberman", NULL};

static struct ability_weights spread(double mean, double sd, double peakedness)
{
    struct ability_weights weights;
    double total = 0;
    for (size_t q = 0; q < LINK_NODES; q++) {
        double z = 8.0 * (double)q / (LINK_NODES - 1) - 4;
        weights.theta[q] = mean + sd * z;
        total += weights.weight[q] = exp(-peakedness * z * z / 2);
    }
    for (size_t q = 0; q < LINK_NODES; q++)
        weights.weight[q] /= total;
    return weights;
}

struct ability_weights weights_equal(double mean, double sd)
{
    return spread(mean, sd, 0);
}

struct ability_weights weights_normal(double mean, double sd)
{
    return spread(mean, sd, 1);
}

double item_location(const struct bank_item *item)
{
    return -gsl_stats_mean(item->shape.intercept, 1, item->shape.categories - 1) / *item->slope;
}

const struct bank_item *item_rescaled(const struct bank_item *item, struct scale_line line,
                                      struct arena *arena)
{
    struct bank_item *copy = ARENA_COPY(arena, item, 1);
    double slope = *item->slope / line.slope,
           *intercept = ARENA_COPY(arena, item->shape.intercept, item->shape.categories - 1);
    for (int k = 0; k < item->shape.categories - 1; k++)
        intercept[k] -= slope * line.intercept;
    copy->slope = ARENA_COPY(arena, &slope, 1);
    copy->shape.intercept = intercept;
    return copy;
}

/* The methods that match moments of the parameters. Haberman's has one difficulty for each item, and the
 * others one for each step. */
static struct scale_line match_moments(const struct link_rule *rule, const struct item_pair *pair,
                                       size_t count)
{
    double slopes[2] = {0}, logs[2] = {0}, sum[2] = {0}, squares[2] = {0}, steps = 0;
    bool by_item = rule->method == LINK_HABERMAN;
    for (size_t i = 0; i < count; i++)
        for (int old = 0; old < 2; old++) {
            const struct bank_item *item = old ? pair[i].old : pair[i].new;
            slopes[old] += fabs(*item->slope);
            logs[old] += log(fabs(*item->slope));
            for (int k = 0; k < (by_item ? 1 : item->shape.categories - 1); k++) {
                double difficulty = by_item ? item_location(item) : -item->shape.intercept[k] / *item->slope;
                sum[old] += difficulty;
                squares[old] += difficulty * difficulty;
                steps += old;
            }
        }
    double ratio = (squares[1] - sum[1] * sum[1] / steps) / (squares[0] - sum[0] * sum[0] / steps);
    double slope = rule->shift_only                  ? 1
                   : rule->method == LINK_MEAN_SIGMA ? sqrt(steps > 1 ? ratio : NAN)
                   : by_item                         ? exp((logs[0] - logs[1]) / (double)count)
                                                     : slopes[0] / slopes[1];
    return (struct scale_line){slope, (sum[1] - slope * sum[0]) / steps};
}

/* A sum of squared differences between curves, with its normal equations in log slope and intercept. */
struct squares {
    double loss, gradient[2], matrix[3];
};

/* `rise` is that of the new curve, against the new ability `theta`. */
static void add_difference(struct squares *squares, double weight, double difference, double rise,
                           double theta, double slope)
{
    double by[2] = {-rise * theta, -rise / slope};
    squares->loss += weight * difference * difference;
    for (int j = 0; j < 2; j++)
        squares->gradient[j] += weight * difference * by[j];
    squares->matrix[0] += weight * by[0] * by[0];
    squares->matrix[1] += weight * by[0] * by[1];
    squares->matrix[2] += weight * by[1] * by[1];
}

static struct squares compare_curves(const struct link_rule *rule, const struct item_pair *pair, size_t count,
                                     struct scale_line line)
{
    struct squares squares = {0};
    struct curve_terms new, old;
    for (size_t q = 0; q < LINK_NODES; q++) {
        double weight = rule->weights.weight[q],
               theta = (rule->weights.theta[q] - line.intercept) / line.slope;
        double difference = 0, rise = 0;
        for (const struct item_pair *each = pair; each < pair + count; each++) {
            bank_terms(each->new, *each->new->slope *theta, &new);
            bank_terms(each->old, *each->old->slope * rule->weights.theta[q], &old);
            for (int k = 0; k < each->new->shape.categories; k++) {
                double own_rise = new.p[k] * new.slope[k] * *each->new->slope;
                difference += bank_points(each->new, k) * (old.p[k] - new.p[k]);
                rise += bank_points(each->new, k) * own_rise;
                if (rule->method == LINK_HAEBARA)
                    add_difference(&squares, weight, old.p[k] - new.p[k], own_rise, theta, line.slope);
            }
        }
        if (rule->method == LINK_STOCKING_LORD)
            add_difference(&squares, weight, difference, rise, theta, line.slope);
    }
    return squares;
}

/* Gauss-Newton, with each step halved until it helps. */
static struct scale_line match_curves(const struct link_rule *rule, const struct item_pair *pair,
                                      size_t count, struct scale_line line)
{
    struct squares now = compare_curves(rule, pair, count, line);
    for (int iteration = 0; iteration < 200; iteration++) {
        const double *m = now.matrix, *g = now.gradient, determinant = m[0] * m[2] - m[1] * m[1];
        double stretch = rule->shift_only ? 0 : (m[2] * g[0] - m[1] * g[1]) / determinant;
        double shift = rule->shift_only ? g[1] / m[2] : (m[0] * g[1] - m[1] * g[0]) / determinant;
        double size = fabs(stretch) + fabs(shift), length = fmin(1, 1 / size);
        if (!isfinite(size))
            return (struct scale_line){NAN, NAN};
        for (;; length /= 2) {
            if (length * size < 1e-7)
                return line;
            struct scale_line next = {line.slope * exp(length * stretch), line.intercept + length * shift};
            struct squares there = compare_curves(rule, pair, count, next);
            if (there.loss < now.loss) {
                line = next;
                now = there;
                break;
            }
        }
    }
    return line;
}

struct scale_line link_estimate(const struct link_rule *rule, const struct item_pair *pair, size_t count)
{
    struct scale_line line = match_moments(rule, pair, count);
    /* One flat item can have a difficulty far enough out to spoil the moments as a start. */
    if (rule->method <= LINK_HAEBARA)
        line = match_curves(rule, pair, count, (struct scale_line){line.slope, CLAMP(line.intercept, -3, 3)});
    return line.slope > 1e-6 && line.slope < 1e6 ? line : (struct scale_line){NAN, NAN};
}

struct link_error link_error_of(const struct scale_line *line, size_t groups)
{
    if (groups < 2)
        return (struct link_error){NAN, NAN, NAN};
    const double *slope = &line->slope, *intercept = &line->intercept;
    double factor = pow((double)groups - 1, 2) / (double)groups;
    return (struct link_error){factor * gsl_stats_variance(slope, 2, groups),
                               factor * gsl_stats_variance(intercept, 2, groups),
                               factor * gsl_stats_covariance(slope, 2, intercept, 2, groups)};
}

struct link_error link_jackknife(const struct link_rule *rule, const struct item_pair *pair, size_t count)
{
    struct scale_line line[MAX_JACKKNIFE_GROUPS];
    size_t groups = count < 2 ? 0 : MIN(count, MAX_JACKKNIFE_GROUPS);
    g_autofree struct item_pair *rest = g_new(struct item_pair, count);
    for (size_t g = 0; g < groups; g++) {
        size_t kept = 0;
        for (size_t i = 0; i < count; i++)
            if (i % groups != g)
                rest[kept++] = pair[i];
        line[g] = link_estimate(rule, rest, kept);
    }
    return link_error_of(line, groups);
}
