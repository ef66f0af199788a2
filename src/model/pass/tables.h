/* Each item's log probabilities on a trait's grid, and the gradient that follows from their counts. */
#pragma once

#include "model/items/graded.h"
#include "model/items/guessing.h"
#include "model/items/logistic.h"
#include "model/items/other.h"
#include "model/items/partial_credit.h"
#include "model/pass/state.h"

#include <string.h>

static const struct curve_functions curves[] = {
    [CURVE_OTHER] = {other_tabulate, other_pull_back},
    [CURVE_LOGISTIC] = {logistic_tabulate, logistic_pull_back},
    [CURVE_GUESSING] = {guessing_tabulate, guessing_pull_back},
    [CURVE_PARTIAL_CREDIT] = {partial_credit_tabulate, partial_credit_pull_back},
    [CURVE_GRADED] = {graded_tabulate, graded_pull_back},
};

static void pass_curve(const struct item_type *type, int categories, const double *values,
                       const void *predictor, size_t count, void *log_p)
{
    curves[type->curve].tabulate((struct curve_at){type, categories, values, predictor, count}, log_p);
}

static struct curve_at place_item(const struct pass *pass, const struct site *site,
                                  const struct model_item *item)
{
    const double *values = cells_of(pass, site->class) + item->slot;
    real slope = (real)values[SLOT_SLOPE], specific = (real)values[SLOT_SPECIFIC_SLOPE];
    VECTORIZED
    for (size_t q = 0; q < site->width; q++)
        site->predictor[q] = slope * site->theta[q] + specific * site->specific[q];
    return (struct curve_at){item->type, item->categories, values, site->predictor, site->width};
}

static void build_table(const struct pass *pass, const struct site *site)
{
    const struct item_sums *own = &site->node->own;
    size_t width = site->width;
    struct extent extent =
        extent_of(pass, site->class, site->junction == JUNCTION_SPECIFIC ? 0 : site->trait);
    for (size_t q = 0; q < width; q++)
        site->theta[q] = (real)(extent.centre + extent.spread * site->standard[q]);
    for (size_t j = 0; j < own->items; j++) {
        const struct model_item *item = &pass->model->item[own->item[j]];
        curves[item->type->curve].tabulate(place_item(pass, site, item), site->table + own->first[j] * width);
    }
    for (size_t score = 0; site->node->by_score && score <= site->node->top_score; score++) {
        real *entry = site->table + (own->first[own->items] + score) * width;
        VECTORIZED
        for (size_t q = 0; q < width; q++)
            entry[q] = (real)score * site->theta[q];
    }
    join_entries(&own->sums, site->table, width);
}

static void pull_back_table(const struct pass *pass, struct site *site, real *counts)
{
    const struct item_sums *own = &site->node->own;
    size_t width = site->width;
    if (own->items == 0)
        return;
    split_counts(&own->sums, counts, width);
    real *slope = site->predictor_slope;
    /* The slopes with respect to theta gather in the first item's counts, once those are used up. */
    real *theta_slope = counts;
    for (size_t j = 0; j < own->items; j++) {
        const struct model_item *item = &pass->model->item[own->item[j]];
        double *gradient = pass->findings->gradient + model_cell(pass->model, site->class, item->slot);
        struct curve_at at = place_item(pass, site, item);
        curves[item->type->curve].pull_back(at, site->table + own->first[j] * width,
                                            counts + own->first[j] * width, slope, gradient);
        if (item->type->slope)
            gradient[SLOT_SLOPE] += dot(slope, site->theta, width);
        if (site->junction == JUNCTION_SPECIFIC)
            gradient[SLOT_SPECIFIC_SLOPE] += dot(slope, site->specific, width);
        if (j == 0)
            memset(theta_slope, 0, width * sizeof(real));
        add_scaled(theta_slope, (real)at.values[SLOT_SLOPE], slope, width);
    }
    for (size_t score = 1; site->node->by_score && score <= site->node->top_score; score++)
        add_scaled(theta_slope, (real)score, counts + (own->first[own->items] + score) * width, width);
    site->slope.centre += sum_of(theta_slope, width);
    site->slope.spread += dot(theta_slope, site->standard, width);
}
