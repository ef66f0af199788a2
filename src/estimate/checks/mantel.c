#include "estimate/checks/mantel.h"

#include <math.h>

static const double DELTA_SCALE = -2.35;

/* One item's answers among one group's people of one score. */
struct side {
    double people, size, count[MAX_CATEGORIES];
};

struct totals {
    double people, excess, variance;
    double for_reference, for_focal; /* the odds ratio's numerator and denominator */
    double spread[3];                /* the three sums in the variance of its log */
};

static void add_odds(struct totals *totals, const struct side *reference, const struct side *focal,
                     int categories)
{
    double n = reference->size + focal->size, reference_above = 0, focal_above = 0;
    for (int k = categories - 1; k > 0; k--) {
        reference_above += reference->count[k];
        focal_above += focal->count[k];
        double r = reference_above * fmax(focal->size - focal_above, 0) / n;
        double s = focal_above * fmax(reference->size - reference_above, 0) / n;
        double concordant = (reference_above + focal->size - focal_above) / n;
        totals->for_reference += r;
        totals->for_focal += s;
        totals->spread[0] += concordant * r;
        totals->spread[1] += concordant * s + (1 - concordant) * r;
        totals->spread[2] += (1 - concordant) * s;
    }
}

static void add_stratum(struct totals *totals, const struct side *reference, const struct side *focal,
                        int categories)
{
    if (!(reference->size > 0 && focal->size > 0))
        return;
    struct moments sums = {0};
    for (int k = 0; k < categories; k++) {
        moments_add(&sums, reference->count[k], k, 0);
        moments_add(&sums, focal->count[k], k, 1);
    }
    double people = reference->people + focal->people;
    totals->people += people;
    totals->excess += sums.xy - sums.x * sums.y / sums.n;
    totals->variance +=
        reference->size * focal->size / sums.n * moments_variance(&sums) * people / (people - 1);
    add_odds(totals, reference, focal, categories);
}

static struct mantel conclude(const struct totals *totals, int categories)
{
    double r = totals->for_reference, s = totals->for_focal, excess = fabs(totals->excess);
    if (!(totals->variance > 1e-9))
        return (struct mantel){totals->people, NAN, NAN, NAN, NAN};
    excess -= categories == 2 && excess >= 0.5 ? 0.5 : 0;
    double variance = totals->spread[0] / (r * r) + totals->spread[1] / (r * s) + totals->spread[2] / (s * s);
    double chi_square = excess * excess / totals->variance;
    return (struct mantel){totals->people, r > 0 && s > 0 ? r / s : NAN,
                           categories == 2 ? sqrt(variance / 2) : NAN, chi_square,
                           testing_chi_square_p(chi_square, 1)};
}

struct comparing {
    const struct dataset *data;
    const double *weight;
    const int32_t *group;
    struct side *side; /* by group; empty between strata */
};

/* Adds the people from `first` to before `end`, who have one score on one form. `totals` is by group. */
static void add_takers(const struct comparing *comparing, const struct item *item,
                       const struct test_taker *first, const struct test_taker *end, struct totals *totals)
{
    const struct dataset *data = comparing->data;
    const double *weight = comparing->weight;
    const int32_t *group = comparing->group;
    struct side *side = comparing->side;
    for (const struct test_taker *one = first; one < end; one++) {
        size_t n = one->person;
        if (item->score[n] == SCORE_MISSING)
            return;
        side[group[n]].people += dataset_count(data, n);
        side[group[n]].size += weight[n];
        side[group[n]].count[item->score[n]] += weight[n];
    }
    for (const struct test_taker *one = first; one < end; one++) {
        size_t g = group[one->person];
        if (g == 0 || side[g].people == 0)
            continue;
        add_stratum(&totals[g], side, &side[g], item->categories);
        side[g] = (struct side){0};
    }
    *side = (struct side){0};
}

void mantel_test(const struct dataset *data, const double *weight, const int32_t *group, size_t groups,
                 struct mantel *tests)
{
    SCRATCH(scratch);
    const struct test_taker *taker = testing_takers(data, NULL, &scratch), *last = taker + data->persons;
    struct comparing comparing = {data, weight, group, ARENA_NEW(&scratch, struct side, groups)};
    for (const struct item *item = data->item; item < data->item + data->items; item++) {
        g_autofree struct totals *totals = g_new0(struct totals, groups);
        for (const struct test_taker *first = taker, *end = taker; first < last; first = end) {
            while (end < last && end->form == first->form && end->score == first->score)
                end++;
            add_takers(&comparing, item, first, end, totals);
        }
        for (size_t g = 1; g < groups; g++)
            *tests++ = conclude(&totals[g], item->categories);
    }
}

double mantel_delta(struct mantel test)
{
    return DELTA_SCALE * log(test.odds_ratio);
}

const char *mantel_grade(struct mantel test, bool significant)
{
    double size = fabs(mantel_delta(test));
    if (isnan(size))
        return NULL;
    if (!significant || size < 1)
        return "A";
    bool could_be_one = (size - 1) / fabs(DELTA_SCALE * test.log_se) < 1.645;
    return size < 1.5 || could_be_one ? "B" : "C";
}
