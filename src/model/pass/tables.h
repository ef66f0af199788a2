/* Each item's log probabilities on a trait's grid, and the gradient that follows from their counts. */
#pragma once

#include "model/items/graded.h"
#include "model/items/guessing.h"
#include "model/items/logistic.h"
#include "model/items/nominal.h"
#include "model/items/other.h"
#include "model/items/partial_credit.h"
#include "model/items/slipping.h"
#include "model/pass/state.h"

#include <string.h>

static const struct curve_functions curves[] = {
    [CURVE_OTHER] = {other_tabulate, other_pull_back},
    [CURVE_LOGISTIC] = {logistic_tabulate, logistic_pull_back},
    [CURVE_GUESSING] = {guessing_tabulate, guessing_pull_back},
    [CURVE_PARTIAL_CREDIT] = {partial_credit_tabulate, partial_credit_pull_back},
    [CURVE_GRADED] = {graded_tabulate, graded_pull_back},
    [CURVE_SLIPPING] = {slipping_tabulate, slipping_pull_back},
    [CURVE_NOMINAL] = {nominal_tabulate, nominal_pull_back},
};

static void pass_curve(const struct item_type *type, struct curve_shape shape, const void *predictor,
                       size_t count, void *log_p)
{
    curves[type->curve].tabulate((struct curve_at){type, shape, predictor, count}, log_p);
}

static void pass_curve_pull_back(const struct item_type *type, struct curve_shape shape,
                                 const void *predictor, size_t count, const void *log_p, void *counts,
                                 void *predictor_gradient, double *gradient)
{
    curves[type->curve].pull_back((struct curve_at){type, shape, predictor, count}, log_p, counts,
                                  predictor_gradient, gradient);
}

static struct curve_at place_item(const struct pass *pass, const struct vertex *vertex,
                                  const struct model_item *item)
{
    const double *cells = cells_of(pass, vertex->class);
    real slope = (real)cells[slope_slot(item, 0)], specific = (real)item_specific_slope(item, cells);
    VECTORIZED
    for (size_t q = 0; q < vertex->width; q++)
        vertex->predictor[q] = slope * vertex->theta[q] + specific * vertex->specific[q];
    return (struct curve_at){item->type, item_shape(item, cells), vertex->predictor, vertex->width};
}

static void build_table(const struct pass *pass, const struct vertex *vertex)
{
    const struct item_sums *own = &vertex->node->own;
    size_t width = vertex->width;
    struct extent extent =
        extent_of(pass, vertex->class, vertex->junction == JUNCTION_SPECIFIC ? 0 : vertex->trait);
    for (size_t q = 0; q < width; q++)
        vertex->theta[q] = (real)(extent.centre + extent.spread * vertex->standard[q]);
    for (size_t j = 0; j < own->items; j++) {
        const struct model_item *item = &pass->model->item[own->item[j]];
        curves[item->type->curve].tabulate(place_item(pass, vertex, item),
                                           vertex->table + own->first[j] * width);
    }
    for (size_t score = 0; vertex->node->by_score && score <= vertex->node->top_score; score++) {
        real *entry = vertex->table + (own->first[own->items] + score) * width;
        VECTORIZED
        for (size_t q = 0; q < width; q++)
            entry[q] = (real)score * vertex->theta[q];
    }
    if (!is_interpolated(vertex))
        join_entries(&own->sums, vertex->table, width);
}

static void pull_back_table(const struct pass *pass, struct vertex *vertex, real *counts)
{
    const struct item_sums *own = &vertex->node->own;
    size_t width = vertex->width;
    if (own->items == 0)
        return;
    if (!is_interpolated(vertex))
        split_counts(&own->sums, counts, width);
    real *derivative = vertex->predictor_gradient;
    /* The derivatives by theta gather in the first item's counts, once those are used up. */
    real *theta_gradient = counts;
    for (size_t j = 0; j < own->items; j++) {
        const struct model_item *item = &pass->model->item[own->item[j]];
        double *gradient = pass->findings->gradient + model_cell(pass->model, vertex->class, 0);
        struct curve_at at = place_item(pass, vertex, item);
        curves[item->type->curve].pull_back(at, vertex->table + own->first[j] * width,
                                            counts + own->first[j] * width, derivative,
                                            gradient + intercept_slot(item, 0));
        if (item->type->slope)
            gradient[slope_slot(item, 0)] += dot(derivative, vertex->theta, width);
        if (vertex->junction == JUNCTION_SPECIFIC)
            gradient[slope_slot(item, 1)] += dot(derivative, vertex->specific, width);
        if (j == 0)
            memset(theta_gradient, 0, width * sizeof(real));
        add_scaled(theta_gradient, (real)cells_of(pass, vertex->class)[slope_slot(item, 0)], derivative,
                   width);
    }
    for (size_t score = 1; vertex->node->by_score && score <= vertex->node->top_score; score++)
        add_scaled(theta_gradient, (real)score, counts + (own->first[own->items] + score) * width, width);
    vertex->derivative.centre += sum_of(theta_gradient, width);
    vertex->derivative.spread += dot(theta_gradient, vertex->standard, width);
}
