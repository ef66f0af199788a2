#include "estimate/checks/agreement.h"

#include "estimate/checks/testing.h"

#include <gsl/gsl_sort.h>
#include <math.h>

/* Scores this close differ only by rounding. */
static const double TIE = 1e-6;

double *agreement_ranks(const struct fit *fit, const struct persons *persons, size_t trait,
                        struct arena *arena)
{
    size_t count = persons->count;
    double *rank = ARENA_NEW(arena, double, count), ahead = 0;
    g_autofree double *key = g_new(double, count);
    g_autofree size_t *order = g_new(size_t, count);
    for (size_t n = 0; n < count; n++) {
        key[n] = persons->answered[n] ? -persons->mean[n * fit->model->traits + trait] : INFINITY;
        rank[n] = NAN;
    }
    gsl_sort_index(order, key, 1, count);
    for (size_t first = 0, end; first < count && isfinite(key[order[first]]); first = end) {
        double tied = 0;
        for (end = first; end < count && key[order[end]] - key[order[first]] < TIE; end++)
            tied += dataset_count(fit->data, order[end]);
        for (size_t i = first; i < end; i++)
            rank[order[i]] = ahead + (tied + 1) / 2;
        ahead += tied;
    }
    return rank;
}

struct rank_change agreement_of_ranks(const struct dataset *data, const double *first, const double *second)
{
    struct moments sums = {0};
    double total = 0, most = 0;
    for (size_t n = 0; n < data->persons; n++)
        if (!isnan(first[n]) && dataset_count(data, n) > 0) {
            moments_add(&sums, dataset_count(data, n), first[n], second[n]);
            total += dataset_count(data, n) * fabs(first[n] - second[n]);
            most = fmax(most, fabs(first[n] - second[n]));
        }
    return (struct rank_change){total / sums.n, most, moments_correlation(&sums)};
}

/* Goes through the sets of columns that the first few rows might have taken, padding the table to a square.
 */
struct class_agreement agreement_of_classes(const double *counts, size_t rows, size_t columns)
{
    size_t size = MAX(rows, columns), sets = (size_t)1 << size;
    double row[MAX_CLASSES] = {0}, column[MAX_CLASSES] = {0}, total = 0;
    for (size_t i = 0; i < rows * columns; i++) {
        row[i / columns] += counts[i];
        column[i % columns] += counts[i];
        total += counts[i];
    }
    g_autofree double *agreed = g_new0(double, sets), *by_chance = g_new0(double, sets);
    for (size_t set = 1; set < sets; set++) {
        size_t r = __builtin_popcountl(set) - 1;
        agreed[set] = -1;
        for (size_t c = 0; c < size; c++) {
            size_t rest = set & ~((size_t)1 << c);
            double sum = agreed[rest] + (r < rows && c < columns ? counts[r * columns + c] : 0);
            if (rest != set && sum > agreed[set]) {
                agreed[set] = sum;
                by_chance[set] = by_chance[rest] + row[r] * column[c] / total;
            }
        }
    }
    double best = agreed[sets - 1], chance = by_chance[sets - 1];
    return (struct class_agreement){best / total, (best - chance) / (total - chance)};
}

double membership_entropy(const struct fit *fit, const struct persons *persons)
{
    SCRATCH(scratch);
    const double *weight = dataset_weights(fit->data, &scratch);
    size_t classes = fit->model->classes;
    double entropy = 0, people = 0;
    for (size_t n = 0; n < persons->count; n++) {
        if (!persons->answered[n])
            continue;
        people += weight[n];
        for (const double *p = persons->membership + n * classes; p < persons->membership + (n + 1) * classes;
             p++)
            entropy -= *p > 0 ? weight[n] * *p * log(*p) : 0;
    }
    return 1 - entropy / (people * log((double)classes));
}
