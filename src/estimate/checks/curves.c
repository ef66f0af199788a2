#include "estimate/checks/curves.h"

#include "base/vector.h"
#include "model/link.h"
#include "model/moments.h"

#include <math.h>
#include <string.h>

enum { GROUP_NODES = 21 };
static const double REACH = 3.5, GROUP_REACH = 5;

struct span span_new(const struct fit *fit, size_t trait, size_t class, size_t count, struct arena *arena)
{
    double low = INFINITY, high = -INFINITY, *theta = ARENA_NEW(arena, double, count);
    for (size_t g = 0; g < fit->model->classes; g++) {
        struct extent extent[MAX_TRAITS];
        link_extents(fit->model, fit->cell + model_cell(fit->model, g, 0), extent);
        double reach = REACH * fmax(extent[trait].spread, 0.3);
        low = fmin(low, extent[trait].centre - reach);
        high = fmax(high, extent[trait].centre + reach);
    }
    for (size_t q = 0; q < count; q++)
        theta[q] = low + (high - low) * (double)q / (double)(count - 1);
    return (struct span){fit, class, count, theta};
}

static const double *cells_of(struct span span)
{
    return span.fit->cell + model_cell(span.fit->model, span.class, 0);
}

static double *predictors(struct span span, double slope, double offset, struct arena *arena)
{
    double *predictor = ARENA_NEW(arena, double, span.count);
    for (size_t q = 0; q < span.count; q++)
        predictor[q] = slope * span.theta[q] + offset;
    return predictor;
}

/* An item's predictor, given the trait on its axis, is normal about a line. */
struct line {
    double slope, offset, sd;
};

static struct line predictor_line(const struct model *model, const struct model_item *item,
                                  const double *cells)
{
    if (!model_is_crossed(model))
        return (struct line){cells[slope_slot(item, 0)], 0, item_specific_slope(item, cells)};
    size_t traits = model->traits, axis = *item->loads_on;
    g_autofree double *mean = g_new(double, (traits * (traits + 1)));
    double *covariance = mean + traits, variance = 0;
    model_moments(model, cells, mean, covariance);
    for (size_t s = 0; s < item->slopes; s++)
        variance +=
            cells[slope_slot(item, s)] * item_predictor(item, cells, covariance + item->loads_on[s] * traits);
    double shared = item_predictor(item, cells, covariance + axis * traits),
           slope = shared / (covariance[axis * (traits + 1)] + 1e-300);
    return (struct line){slope, item_predictor(item, cells, mean) - slope * mean[axis],
                         sqrt(fmax(variance - slope * shared, 0))};
}

void span_probabilities(struct span span, size_t i, double *p)
{
    const struct model_item *item = &span.fit->model->item[i];
    const double *cells = cells_of(span);
    size_t size = item->categories * span.count;
    SCRATCH(scratch);
    double *log_p = ARENA_NEW(&scratch, double, size), total = 0;
    struct line line = predictor_line(span.fit->model, item, cells);
    memset(p, 0, size * sizeof *p);
    for (int node = 0; node < GROUP_NODES; node++) {
        double z = GROUP_REACH * (2.0 * node / (GROUP_NODES - 1) - 1), weight = exp(-z * z / 2);
        item_log_probabilities(item->type, item_shape(item, cells),
                               predictors(span, line.slope, line.offset + line.sd * z, &scratch), span.count,
                               log_p);
        for (size_t e = 0; e < size; e++)
            p[e] += weight * exp(log_p[e]);
        total += weight;
    }
    for (size_t e = 0; e < size; e++)
        p[e] /= total;
}

/* About the item's predictor, as one trait moves and any other stays at 0. */
static double *predictor_information(struct span span, size_t i, size_t trait, struct arena *arena)
{
    const struct model_item *item = &span.fit->model->item[i];
    double *information = ARENA_NEW(arena, double, span.count);
    item_information(item->type, item_shape(item, cells_of(span)),
                     predictors(span, item_slope_on(item, cells_of(span), trait), 0, arena), span.count,
                     information);
    return information;
}

void span_item_information(struct span span, size_t item, double *information)
{
    SCRATCH(scratch);
    memset(information, 0, span.count * sizeof *information);
    vector_add(information, pow(cells_of(span)[slope_slot(&span.fit->model->item[item], 0)], 2),
               predictor_information(span, item, model_item_axis(span.fit->model, item), &scratch),
               span.count);
}

static double share_answering(const struct dataset *data, size_t item)
{
    double answers = 0, people = 0;
    for (size_t n = 0; n < data->persons; n++) {
        double count = dataset_count(data, n);
        answers += data->item[item].score[n] != SCORE_MISSING ? count : 0;
        people += count;
    }
    return answers / people;
}

/* Adds what a trait's own items say about the `wanted` one. What they share with their other trait,
 * which has variance 1, is lost; outside a bifactor model there is none. */
static void add_own_items(struct span span, size_t trait, size_t wanted, double *information)
{

    SCRATCH(scratch);
    double *cross = ARENA_NEW(&scratch, double, span.count),
           *of_other = ARENA_NEW(&scratch, double, span.count);
    for (size_t i = 0; i < span.fit->model->items; i++) {
        const struct model_item *item = &span.fit->model->item[i];
        if ((size_t)item->trait != trait)
            continue;
        double slope = item_slope_on(item, cells_of(span), wanted);
        double other = wanted == *item->loads_on ? item_specific_slope(item, cells_of(span))
                                                 : cells_of(span)[slope_slot(item, 0)];
        const double *own = predictor_information(span, i, wanted, &scratch);
        double share = share_answering(span.fit->data, i);
        vector_add(information, share * slope * slope, own, span.count);
        vector_add(cross, share * slope * other, own, span.count);
        vector_add(of_other, share * other * other, own, span.count);
    }
    for (size_t q = 0; q < span.count; q++)
        information[q] -= cross[q] * cross[q] / (of_other[q] + 1);
}

/* A lower trait measures its parent with its own error plus its residual. */
static void add_lower_trait(struct span span, size_t trait, double *information)
{
    const double *link = span.fit->cell + model_cell(span.fit->model, span.class, trait_slot(trait));
    SCRATCH(scratch);
    double *theta = ARENA_NEW(&scratch, double, span.count), *own = ARENA_NEW(&scratch, double, span.count);
    for (size_t q = 0; q < span.count; q++)
        theta[q] = link_mean(link, span.theta[q]);
    span_test_information((struct span){span.fit, span.class, span.count, theta}, trait, own);
    for (size_t q = 0; q < span.count; q++)
        information[q] +=
            pow(link_gradient(link, span.theta[q]), 2) * own[q] / (1 + link[SLOT_VARIANCE] * own[q]);
}

void span_test_information(struct span span, size_t trait, double *information)
{
    const struct model *model = span.fit->model;

    memset(information, 0, span.count * sizeof *information);
    add_own_items(span, trait, trait, information);
    for (size_t t = trait + 1; t < model->traits; t++) {
        if ((size_t)model->trait[t].parent != trait || model->trait[t].others)
            continue;
        if (model->trait[t].specific)
            add_own_items(span, t, trait, information);
        else
            add_lower_trait(span, t, information);
    }
}

double item_difficulty(const struct model *model, size_t item, const double *values)
{
    int steps = model->item[item].categories - 1;
    double sum = 0;
    for (int k = 0; k < steps; k++)
        sum -= values[model->item[item].slopes + k];
    return sum / steps / (model->cross_loads ? 1 : *values);
}
