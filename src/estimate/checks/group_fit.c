#include "estimate/checks/group_fit.h"

#include "estimate/checks/anchors.h"
#include "estimate/checks/design_effect.h"
#include "estimate/checks/testing.h"

#include <gsl/gsl_sort.h>

/* By group: what its weighted counts are worth in people. */
static double *worth_of_weights(const struct fit *fit, struct arena *arena)
{
    const int32_t *group = dataset_groups(fit->data, fit->model);
    const double *weight = dataset_weights(fit->data, arena),
                 *within = testing_weights_within(fit->data, group, fit->model->classes, arena);
    double *worth = ARENA_NEW(arena, double, fit->model->classes);
    for (size_t n = 0; n < fit->data->persons; n++)
        if (weight[n] > 0)
            worth[group[n]] = within[n] / weight[n];
    return worth;
}

/* The residuals of the item's score, summed plainly and times the predictor, against their covariance. The
 * log odds of the top score to the lowest stand for the predictor, in which they are linear or nearly so. */
static double score_test(const struct expected_counts *expected_counts, size_t i, size_t group)
{
    const struct model *model = expected_counts->fit->model;
    struct item_counts counts = expected_counts->item[group * model->items + i];
    const double *p = counts.p, *answers = counts.answers;
    const double *top = p + (model->item[i].categories - 1) * counts.points;
    double score[2] = {0}, covariance[3] = {1e-12, 0, 1e-12};
    for (size_t q = 0; q < counts.points; q++) {
        double people = 0, observed = 0, mean = 0, square = 0, odds = log((top[q] + 1e-12) / (p[q] + 1e-12));
        for (int k = 0; k < model->item[i].categories; k++) {
            people += answers[k * counts.points + q];
            observed += k * answers[k * counts.points + q];
            mean += k * p[k * counts.points + q];
            square += k * k * p[k * counts.points + q];
        }
        double variance = people * (square - mean * mean);
        score[0] += observed - people * mean;
        score[1] += (observed - people * mean) * odds;
        covariance[0] += variance;
        covariance[1] += variance * odds;
        covariance[2] += variance * odds * odds;
    }
    double centre = covariance[1] / covariance[0];
    double of_slope = pow(score[1] - centre * score[0], 2) / (covariance[2] - centre * covariance[1]);
    return score[0] * score[0] / covariance[0] + (model->item[i].type->slope ? of_slope : 0);
}

static void test_item(const struct expected_counts *expected_counts, size_t i, const double *worth,
                      double design_effect, struct group_fit *fits)
{
    const struct model *model = expected_counts->fit->model;
    const int *parameter = model->parameter_of + intercept_slot(&model->item[i], 0);
    for (size_t g = 0; g < model->classes; g++)
        fits[g] = (struct group_fit){expected_counts_deviation(expected_counts, i, g), NAN, NAN, NAN, NAN};
    for (size_t g = 0; g < model->classes; g++) {
        /* The group helped to set the curve, which takes its part out of the residuals' variance. */
        double own = fits[g].deviation.people, others = 0, variance = 0;
        for (size_t h = 0; h < model->classes; h++)
            if (h != g && fits[h].deviation.people > 0 &&
                parameter[h * model->slots] == parameter[g * model->slots]) {
                others += fits[h].deviation.people;
                variance += fits[h].deviation.people / worth[h];
            }
        bool fixed = parameter[g * model->slots] < 0;
        if (!(own > 0) || !(others > 0 || fixed))
            continue;
        double left =
            fixed ? 1 / worth[g] : (others * others / worth[g] + own * variance) / pow(own + others, 2);
        fits[g].chi_square = score_test(expected_counts, i, g) / (left * design_effect);
        fits[g].df = 1 + model->item[i].type->slope;
        fits[g].p = testing_chi_square_p(fits[g].chi_square, fits[g].df);
    }
}

struct group_fit *group_fits(const struct expected_counts *expected_counts, struct arena *arena)
{
    const struct model *model = expected_counts->fit->model;
    size_t count = model->items * model->classes;
    struct group_fit *fits = ARENA_NEW(arena, struct group_fit, count);
    SCRATCH(scratch);
    const double *worth = worth_of_weights(expected_counts->fit, &scratch);
    double design_effect = dif_design_effect(expected_counts->fit->search);
    for (size_t i = 0; i < model->items; i++)
        test_item(expected_counts, i, worth, design_effect, fits + i * model->classes);
    double *p = ARENA_NEW(&scratch, double, 2 * count);
    for (size_t at = 0; at < count; at++)
        p[at] = fits[at].p;
    testing_adjust(p, count, p + count);
    for (size_t at = 0; at < count; at++)
        fits[at].p_adjusted = p[count + at];
    return fits;
}

bool group_misfits(const struct group_fit *fit, double max_rmsd)
{
    return fit->p_adjusted < DISCOVERY_RATE && fit->deviation.rmsd > max_rmsd;
}

static size_t groups_sharing(const struct model *model, const bool *apart, size_t i)
{
    size_t count = 0;
    for (size_t g = 0; g < model->classes; g++)
        count += item_was_taken(&model->item[i], g) && !apart[i * model->classes + g];
    return count;
}

/* Whether each group that shares the item could do without it as an anchor. That is at stake for the others
 * only if one would be left. `sharing` is by item. */
static bool can_spare(const struct model *model, const bool *apart, const size_t *sharing, size_t candidate,
                      size_t group)
{
    for (size_t g = 0; g < model->classes; g++) {
        bool loses = g == group || (sharing[candidate] == 2 && !apart[candidate * model->classes + g] &&
                                    item_was_taken(&model->item[candidate], g));
        double taken = 0, left = -1;
        for (size_t i = 0; loses && i < model->items; i++)
            if (model->item[i].trait == model->item[candidate].trait && item_was_taken(&model->item[i], g)) {
                taken++;
                left += !apart[i * model->classes + g] && sharing[i] > 1 && !model->item[i].free;
            }
        if (loses && !anchors_suffice(left, taken))
            return false;
    }
    return sharing[candidate] > 1;
}

size_t group_fits_set_apart(const struct model *model, const struct group_fit *fits, double max_rmsd,
                            bool *apart)
{
    size_t groups = model->classes, count = model->items * groups, added = 0;
    SCRATCH(scratch);
    size_t *order = ARENA_NEW(&scratch, size_t, count), *sharing = ARENA_NEW(&scratch, size_t, model->items);
    double *excess = ARENA_NEW(&scratch, double, count),
           *worst_of_group = ARENA_NEW(&scratch, double, groups),
           *worst_of_item = ARENA_NEW(&scratch, double, model->items);
    for (size_t at = 0; at < count; at++) {
        const struct model_item *item = &model->item[at / groups];
        bool open = !item->equal && model->parameter_of[intercept_slot(item, 0)] >= 0;
        excess[at] = open && group_misfits(&fits[at], max_rmsd) ? fits[at].chi_square : 0;
    }
    for (size_t i = 0; i < model->items; i++)
        sharing[i] = groups_sharing(model, apart, i);
    gsl_sort_index(order, excess, 1, count);
    for (size_t rank = count; rank-- > 0 && excess[order[rank]] > 0;) {
        size_t at = order[rank], i = at / groups, g = at % groups;
        /* Among many groups, one cannot pull the item's curve far from the others. */
        double of_item = worst_of_item[i] * fmin(4 / (double)sharing[i], 1);
        if (excess[at] < NEAR_THE_WORST * fmax(worst_of_group[g], of_item) ||
            !can_spare(model, apart, sharing, i, g))
            continue;
        worst_of_group[g] = fmax(worst_of_group[g], excess[at]);
        worst_of_item[i] = fmax(worst_of_item[i], excess[at]);
        apart[at] = true;
        sharing[i]--;
        added++;
    }
    return added;
}
