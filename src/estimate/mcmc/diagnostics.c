#include "estimate/mcmc/diagnostics.h"

#include "base/arena.h"
#include "base/vector.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

/* Each chain is split in two, so that drift within one shows as disagreement. An odd middle draw is left out.
 */
struct diagnoser {
    struct arena arena;
    size_t chains, length, total;
    size_t halves, half, split_total;
    uint32_t *order, *spare;
    double *sorted;
    int32_t *split_place; /* by draw; -1 for a middle one */
    double *score;        /* the normal score of each rank, in half steps */
    double *series, *mean;
};

struct diagnoser *diagnoser_new(size_t chains, size_t length)
{
    size_t total = chains * length, half = length / 2, split_total = 2 * chains * half;
    struct diagnoser *d = g_new(struct diagnoser, 1);
    *d = (struct diagnoser){{0}, chains, length, total, 2 * chains, half, .split_total = split_total};
    d->order = ARENA_NEW(&d->arena, uint32_t, total);
    d->spare = ARENA_NEW(&d->arena, uint32_t, total);
    d->sorted = ARENA_NEW(&d->arena, double, total);
    d->split_place = ARENA_NEW(&d->arena, int32_t, total);
    d->series = ARENA_NEW(&d->arena, double, split_total);
    d->mean = ARENA_NEW(&d->arena, double, d->halves);
    d->score = ARENA_NEW(&d->arena, double, 2 * split_total + 1);
    for (size_t i = 0, next = 0; i < total; i++)
        d->split_place[i] = length % 2 && i % length == half ? -1 : (int32_t)next++;
    for (size_t twice = 2; twice <= 2 * split_total; twice++)
        d->score[twice] = gsl_cdf_ugaussian_Pinv(((double)twice / 2 - 0.375) / ((double)split_total + 0.25));
    return d;
}

void diagnoser_free(struct diagnoser *diagnoser)
{
    arena_clear(&diagnoser->arena);
    g_free(diagnoser);
}

/* The bits of a float, arranged to rise with its value. */
static uint32_t sort_key(double value)
{
    float rounded = (float)value;
    uint32_t bits;
    memcpy(&bits, &rounded, sizeof bits);
    return bits ^ (bits >> 31 ? UINT32_MAX : 1U << 31);
}

/* A radix sort on the values as floats, then an insertion sort for what rounding left tied.
 * Sorting is most of the cost of live diagnostics, and this is eight times as fast as qsort. */
static void sort_draws(const double *draws, size_t count, uint32_t *order, uint32_t *spare)
{
    uint32_t start[4][257] = {{0}};
    for (size_t i = 0; i < count; i++) {
        order[i] = i;
        for (int digit = 0; digit < 4; digit++)
            start[digit][(sort_key(draws[i]) >> 8 * digit & 255) + 1]++;
    }
    for (int digit = 0; digit < 4; digit++) {
        const uint32_t *from = digit % 2 ? spare : order;
        uint32_t *to = digit % 2 ? order : spare;
        for (int value = 0; value < 256; value++)
            start[digit][value + 1] += start[digit][value];
        for (size_t i = 0; i < count; i++)
            to[start[digit][sort_key(draws[from[i]]) >> 8 * digit & 255]++] = from[i];
    }
    for (size_t i = 1; i < count; i++) {
        uint32_t moving = order[i];
        size_t at = i;
        for (; at > 0 && draws[order[at - 1]] > draws[moving]; at--)
            order[at] = order[at - 1];
        order[at] = moving;
    }
}

void draws_rank(const double *draws, size_t count, double *ranks)
{
    g_autofree uint32_t *order = g_new0(uint32_t, 2 * count + 1);
    sort_draws(draws, count, order, order + count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (++end < count && draws[order[end]] == draws[order[first]])
            ;
        for (size_t i = first; i < end; i++)
            ranks[order[i]] = (double)(first + 1 + end) / 2;
    }
}

static double centre(double *series, size_t length)
{
    double mean = 0;
    for (size_t i = 0; i < length; i++)
        mean += series[i];
    mean /= (double)length;
    for (size_t i = 0; i < length; i++)
        series[i] -= mean;
    return mean;
}

void draws_autocorrelation(const double *chain, size_t length, size_t lags, double *correlation)
{
    g_autofree double *series = g_memdup2(chain, length * sizeof *chain);
    centre(series, length);
    double variance = vector_dot(series, series, length);
    for (size_t lag = 0; lag < lags; lag++)
        correlation[lag] = lag < length ? vector_dot(series, series + lag, length - lag) / variance : NAN;
}

/* Replaces draws by the normal scores of their ranks. `order` sorts them by distance from `origin`,
 * or by value if that is NAN. */
static void normalize(struct diagnoser *d, const double *draws, const uint32_t *order, double origin)
{
    for (size_t first = 0, end = 0, below = 0; first < d->total; first = end) {
        double value = draws[order[first]];
        size_t tied = 0;
        for (; end < d->total && (isnan(origin) ? draws[order[end]] == value
                                                : fabs(draws[order[end]] - origin) == fabs(value - origin));
             end++)
            tied += d->split_place[order[end]] >= 0;
        for (size_t i = first; i < end; i++)
            if (d->split_place[order[i]] >= 0)
                d->series[d->split_place[order[i]]] = d->score[2 * below + tied + 1];
        below += tied;
    }
}

static double autocovariance(const struct diagnoser *d, size_t lag)
{
    double sum = 0;
    for (size_t h = 0; h < d->halves; h++)
        sum += vector_dot(d->series + h * d->half, d->series + h * d->half + lag, d->half - lag);
    return sum / (double)d->split_total;
}

struct variances {
    double within, pooled;
};

/* Centres each half of the series on its own mean. */
static struct variances find_variances(struct diagnoser *d)
{
    for (size_t h = 0; h < d->halves; h++)
        d->mean[h] = centre(d->series + h * d->half, d->half);
    centre(d->mean, d->halves);
    double between = vector_dot(d->mean, d->mean, d->halves) / (double)(d->halves - 1),
           own = autocovariance(d, 0);
    return (struct variances){own * (double)d->half / (double)(d->half - 1), own + between};
}

static double rhat(struct variances variances)
{
    return sqrt(variances.pooled / variances.within);
}

/* Geyer's initial monotone sequence: pairs of autocorrelations are summed while they stay positive. */
static double effective_size(const struct diagnoser *d, struct variances variances)
{
    if (d->half < 3 || !(variances.pooled > 0))
        return NAN;
    double even = 1, pair = 1 + 1 - (variances.within - autocovariance(d, 1)) / variances.pooled;
    double sum = 0, least = INFINITY;
    size_t lag = 0;
    while (lag + 5 < d->half && pair > 0) {
        sum += least = fmin(least, pair);
        lag += 2;
        even = 1 - (variances.within - autocovariance(d, lag)) / variances.pooled;
        pair = even + 1 - (variances.within - autocovariance(d, lag + 1)) / variances.pooled;
    }
    double time = -1 + 2 * (lag ? sum : 1) + (pair >= 0 ? even : fmax(even, 0)),
           size = (double)d->split_total;
    return size / fmax(time, 1 / log10(size));
}

static double quantile(const struct diagnoser *d, double probability)
{
    double place = probability * (double)(d->total - 1);
    size_t below = (size_t)place;
    double low = d->sorted[below], high = d->sorted[MIN(below + 1, d->total - 1)],
           part = place - (double)below;
    return low == high ? low : (1 - part) * low + part * high;
}

/* Of the draws themselves, or if `cut` is a number, of whether they lie at or below it. */
static double plain_effective_size(struct diagnoser *d, const double *draws, double cut)
{
    for (size_t i = 0; i < d->total; i++)
        if (d->split_place[i] >= 0)
            d->series[d->split_place[i]] = isnan(cut) ? draws[i] : draws[i] <= cut;
    return effective_size(d, find_variances(d));
}

/* Orders the draws by distance from the median, by merging outwards from it. */
static void fold(const struct diagnoser *d, double median, uint32_t *order)
{
    for (size_t i = 0, low = d->total / 2, high = low; i < d->total; i++) {
        bool left = high == d->total || (low > 0 && median - d->sorted[low - 1] < d->sorted[high] - median);
        order[i] = d->order[left ? --low : high++];
    }
}

/* Sorts the draws into `order` and `sorted`, and finds what needs no more than that. */
static struct diagnostics summarize(const double *draws, size_t count, uint32_t *order, uint32_t *spare,
                                    double *sorted)
{
    struct diagnostics result = {NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN};
    if (count == 0 || !isfinite(vector_dot(draws, draws, count)))
        return result;
    sort_draws(draws, count, order, spare);
    double sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++)
        sum += sorted[i] = draws[order[i]];
    result.mean = sum / (double)count;
    for (size_t i = 0; i < count; i++)
        squares += (sorted[i] - result.mean) * (sorted[i] - result.mean);
    result.sd = sqrt(squares / (double)(count - 1));
    size_t span = MIN((size_t)round(0.95 * (double)count), count - 1), best = 0;
    for (size_t i = 1; i + span < count; i++)
        if (sorted[i + span] - sorted[i] < sorted[best + span] - sorted[best])
            best = i;
    result.lower = sorted[best];
    result.upper = sorted[best + span];
    return result;
}

struct diagnostics draws_summarize(const double *draws, size_t count)
{
    g_autofree uint32_t *order = g_new0(uint32_t, 2 * count + 1);
    g_autofree double *sorted = g_new0(double, count + 1);
    return summarize(draws, count, order, order + count, sorted);
}

struct diagnostics diagnose(struct diagnoser *d, const double *draws)
{
    struct diagnostics result = summarize(draws, d->total, d->order, d->spare, d->sorted);
    if (isnan(result.mean) || d->half < 2 || d->sorted[0] == d->sorted[d->total - 1])
        return result;

    normalize(d, draws, d->order, NAN);
    struct variances bulk = find_variances(d);
    result.ess_bulk = effective_size(d, bulk);
    double median = quantile(d, 0.5);
    fold(d, median, d->spare);
    normalize(d, draws, d->spare, median);
    result.rhat = fmax(rhat(bulk), rhat(find_variances(d)));
    result.ess_tail = fmin(plain_effective_size(d, draws, quantile(d, 0.05)),
                           plain_effective_size(d, draws, quantile(d, 0.95)));
    result.mcse = result.sd / sqrt(plain_effective_size(d, draws, NAN));
    return result;
}
