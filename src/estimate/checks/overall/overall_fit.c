#include "estimate/checks/overall/overall_fit.h"

#include "base/pool.h"
#include "base/vector.h"
#include "estimate/checks/design_effect.h"
#include "estimate/checks/overall/margin_covariance.h"
#include "estimate/checks/overall/margin_jacobian.h"
#include "estimate/checks/testing.h"

enum { MAX_ITERATIONS = 1000, CALM_ITERATIONS = 4 };
static const double TOLERANCE = 1e-7, MAX_COST = 4e9;

struct overall_fit overall_fit_absent(const char *note)
{
    return (struct overall_fit){NULL, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, note};
}

/* The statistic is the maximum of 2 z'e - z'Cz over the z that are orthogonal to the Jacobian, for residuals
 * e and their covariance C. Projected conjugate gradients (Gould, Hribar and Nocedal 2001) find it. Uses
 * up the residuals. NAN if it does not settle. */
static double quadratic_form(const struct margin_covariance *covariance,
                             const struct margin_jacobian *jacobian, double *residual)
{
    size_t rows = jacobian->rows, calm = 0;
    g_autofree double *direction = g_new0(double, rows), *product = g_new(double, rows);
    double statistic = 0, last_size = INFINITY;
    for (size_t iteration = 0; iteration < MAX_ITERATIONS && !pool_called_off(); iteration++) {
        margin_jacobian_regress_out(jacobian, residual);
        double size = 0;
        for (size_t row = 0; row < rows; row++)
            size += residual[row] * jacobian->metric[row] * residual[row];
        if (calm == CALM_ITERATIONS || size <= 1e-14 * statistic)
            return statistic;
        for (size_t row = 0; row < rows; row++)
            direction[row] = jacobian->metric[row] * residual[row] + size / last_size * direction[row];
        margin_covariance_multiply(covariance, direction, product);
        double step = size / vector_dot(direction, product, rows);
        if (!(step > 0))
            break;
        vector_add(residual, -step, product, rows);
        statistic += step * size;
        calm = step * size < TOLERANCE * statistic ? calm + 1 : 0;
        last_size = size;
    }
    return NAN;
}

/* Each pair counts by its people, so that one which few answered does not add its noise in full. */
static double root_mean_square_residual(const struct implied *implied)
{
    const struct margins *margins = implied->margins;
    double sum = 0, weight = 0;
    for (size_t g = 0; g < margins->groups; g++)
        for (size_t i = 0; i < margins->items; i++)
            for (size_t j = 0; j < i; j++) {
                size_t margin =
                    margin_of_pair(margins, margins->first_contrast[i], margins->first_contrast[j]);
                double observed = margins->group[g].correlation[margin];
                double residual = isnan(observed) ? NAN : observed - implied_correlation(&implied[g], i, j);
                if (isnan(residual))
                    continue;
                sum += margins->group[g].weight[margin] * residual * residual;
                weight += margins->group[g].weight[margin];
            }
    return sqrt(sum / weight);
}

struct tally {
    double singles, pairs, pair_people;
    double independence; /* the statistic of the model in which no two items are related */
    double design_effect;
};

/* Contrasts are orthonormal, so under independence the pairs are uncorrelated with variance 1. */
static struct tally tally_margins(const struct margins *margins)
{
    struct tally tally = {.design_effect = pair_design_effect(margins->fit->search)};
    for (const struct margin_group *group = margins->group; group < margins->group + margins->groups; group++)
        for (size_t margin = 0; margin < margins->count; margin++) {
            tally.singles += group->weight[margin] > 0 && margin < margins->singles;
            if (group->weight[margin] == 0 || margin < margins->singles)
                continue;
            tally.pairs++;
            double people = margin_people(group, margin) / tally.design_effect;
            tally.pair_people += people;
            tally.independence += people * group->mean[margin] * group->mean[margin];
        }
    return tally;
}

static void add_indices(struct overall_fit *found, struct tally tally)
{
    double excess = fmax(found->m2 - found->df, 0), scale = found->df * (found->people - 1),
           baseline = tally.independence / tally.pairs;
    found->p = testing_chi_square_p(found->m2, found->df);
    found->rmsea = sqrt(excess / scale);
    found->rmsea_lower = sqrt(testing_noncentrality(found->m2, found->df, 0.95) / scale);
    found->rmsea_upper = sqrt(testing_noncentrality(found->m2, found->df, 0.05) / scale);
    found->cfi = excess > 0 ? 1 - excess / fmax(tally.independence - tally.pairs, excess) : 1;
    found->tli = baseline > 1 ? (baseline - found->m2 / found->df) / (baseline - 1) : NAN;
}

static void test_margins(const struct implied *implied, struct tally tally, struct overall_fit *found)
{
    const struct margins *margins = implied->margins;
    size_t count = margins->count, rows = margins->groups * count;
    SCRATCH(scratch);
    double *mean = ARENA_NEW(&scratch, double, rows), *metric = ARENA_NEW(&scratch, double, rows),
           *residual = ARENA_NEW(&scratch, double, rows);
    for (size_t g = 0; g < margins->groups; g++) {
        implied_margins(&implied[g], mean + g * count);
        for (size_t margin = 0; margin < count; margin++)
            residual[g * count + margin] = margins->group[g].weight[margin] *
                                           (margins->group[g].mean[margin] - mean[g * count + margin]);
    }
    const struct margin_covariance *covariance = margin_covariance_new(implied, mean, &scratch);
    margin_covariance_metric(covariance, metric);
    struct margin_jacobian jacobian = margin_jacobian_new(implied, mean, metric, &scratch);
    /* Rounding can overstate the rank of more parameters than margins. */
    found->df = fmax(tally.singles + tally.pairs - (double)jacobian.rank, 0);
    found->m2 = found->df > 0 ? quadratic_form(covariance, &jacobian, residual) / tally.design_effect : NAN;
    if (isnan(found->m2))
        found->note = found->df > 0 ? "the margins' covariance is too near singular for a test"
                                    : "the model leaves no degrees of freedom";
    else
        add_indices(found, tally);
}

static struct overall_fit fit_of_margins(struct margins margins, const char *statistic)
{
    if (margins.groups * margins.count > MAX_MARGINS)
        return overall_fit_absent("the limit is a million pairs of items, over all groups");
    SCRATCH(scratch);
    margins_observe(&margins, &scratch);
    struct tally tally = tally_margins(&margins);
    if (tally.pairs == 0 || pool_called_off())
        return overall_fit_absent("too few people answered any two items");
    struct implied *implied = ARENA_NEW(&scratch, struct implied, margins.groups);
    for (size_t g = 0; g < margins.groups; g++)
        implied[g] = implied_new(&margins, g, &scratch);
    struct overall_fit found = overall_fit_absent(NULL);
    found.statistic = statistic;
    found.people = tally.pair_people / tally.pairs;
    found.srmsr = root_mean_square_residual(implied);
    if (margin_covariance_cost(&margins) > MAX_COST)
        found.note = "with so many items and forms the test would take too long";
    else
        test_margins(implied, tally, &found);
    return found;
}

/* Whole two-way tables are often too sparse for a chi-square, so this takes the fewest contrasts that leave
 * something to test. */
struct overall_fit overall_fit_of(const struct fit *fit)
{
    for (size_t degree = 1;; degree++) {
        SCRATCH(scratch);
        struct margins margins = margins_new(fit, degree, &scratch);
        bool whole = margins.contrasts == margins.singles;
        struct overall_fit found = fit_of_margins(margins, whole ? "M2" : "C2");
        if (degree > 1 && !whole && !found.note)
            found.note = "with powers of the scores too, since C2 alone has no degrees of freedom";
        if (whole || found.df != 0)
            return found;
    }
}
