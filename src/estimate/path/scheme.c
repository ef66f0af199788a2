#include "estimate/path/scheme.h"

#include "model/coordinates.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

/* For a cell whose parameter is a coordinate as it stands. */
static size_t coordinate_of(const struct model *model, size_t class, size_t slot)
{
    size_t parameter = (size_t)model->parameter_of[model_cell(model, class, slot)];
    const struct block *block = model->block;
    while (parameter >= block->parameter + block->count)
        block++;
    return block->coordinate + parameter - block->parameter;
}

static void list_pairs(struct scheme *scheme, struct penalty_form form)
{
    size_t classes = scheme->model->classes;
    bool common = form.centred && classes > 2;
    scheme->nodes = classes + common;
    for (size_t g = 0; g < classes; g++)
        for (size_t other = 0; other < (common ? 1 : form.every_pair ? g : MIN(g, 1)); other++)
            scheme->pair[scheme->pairs++] = (struct node_pair){g, common ? classes : other};
}

static void add_threshold(struct scheme *scheme, size_t i, int k)
{
    const struct model *model = scheme->model;
    const struct model_item *item = &model->item[i];
    int step = item->categories > 2 ? k + 1 : 0;
    struct threshold *threshold = &scheme->threshold[scheme->thresholds++];
    *threshold =
        (struct threshold){step ? arena_printf(&scheme->arena, "%s:%d", item->name, step) : item->name, i,
                           item->slot + SLOT_INTERCEPT + k, .step = step};
    for (size_t node = 0; node < scheme->nodes; node++)
        threshold->at[node] =
            node < model->classes ? coordinate_of(model, node, threshold->slot) : scheme->size++;
}

static bool check_limits(const struct model *model, struct error *error)
{
    if (model->classes > MOST_PATH_CLASSES)
        return fail(error, "A path takes at most %d classes or groups, and this has %zu. Join some of them.",
                    MOST_PATH_CLASSES, model->classes);
    if (model->coordinates > MOST_PATH_PARAMETERS)
        return fail(error,
                    "A path takes at most %d free parameters, and this has %zu. Use fewer items or classes.",
                    MOST_PATH_PARAMETERS, model->coordinates);
    for (size_t i = 0; i < model->items; i++)
        if (!model->item[i].equal)
            return true;
    return fail(error, "Every item is in equal_items, so there is no effect to penalize. Take some out.");
}

static uint8_t *no_ties(const struct model *model)
{
    uint8_t *same_as = g_new(uint8_t, model->cells);
    for (size_t g = 0; g < model->classes; g++)
        memset(same_as + g * model->slots, (int)g, model->slots);
    return same_as;
}

struct scheme *scheme_new(const struct model *unpenalized, const struct penalty *penalty,
                          struct penalty_form form, struct error *error)
{
    g_autofree uint8_t *same_as = no_ties(unpenalized);
    struct model *model = check_limits(unpenalized, error) ? model_tied(unpenalized, same_as, error) : NULL;
    if (!model)
        return NULL;
    struct scheme *scheme = g_new(struct scheme, 1);
    *scheme = (struct scheme){{0}, unpenalized, model, penalty, .size = model->coordinates};
    list_pairs(scheme, form);
    scheme->threshold = ARENA_NEW(&scheme->arena, struct threshold, model->slots);
    for (size_t i = 0; i < model->items; i++)
        for (int k = 0; !model->item[i].equal && k < model->item[i].categories - 1; k++)
            add_threshold(scheme, i, k);
    scheme->effects = scheme->thresholds * scheme->pairs;
    return scheme;
}

void scheme_free(struct scheme *scheme)
{
    if (!scheme)
        return;
    model_free(scheme->model);
    arena_clear(&scheme->arena);
    g_free(scheme);
}

size_t threshold_first_alike(const struct threshold *threshold, const double *x, size_t node)
{
    size_t first = 0;
    while (first < node && x[threshold->at[first]] != x[threshold->at[node]])
        first++;
    return first;
}

static size_t count_beyond(const struct scheme *scheme, const double *x, double size)
{
    size_t count = 0;
    for (size_t e = 0; e < scheme->effects; e++)
        count += fabs(scheme_effect(scheme, x, e)) > size;
    return count;
}

size_t scheme_nonzero(const struct scheme *scheme, const double *x)
{
    return count_beyond(scheme, x, 0);
}

size_t scheme_endless(const struct scheme *scheme, const double *x)
{
    return count_beyond(scheme, x, ENDLESS_EFFECT);
}

size_t scheme_freedom(const struct scheme *scheme, const double *x)
{
    size_t count = scheme->model->coordinates;
    for (size_t t = 0; t < scheme->thresholds; t++)
        for (size_t g = 1; g < scheme->model->classes; g++)
            count -= threshold_first_alike(&scheme->threshold[t], x, g) < g;
    return count;
}

/* A bit for each class that a chain of shared thresholds joins to `class`. */
static unsigned linked_to(const struct scheme *scheme, const double *x, size_t class)
{
    unsigned linked = 1U << class;
    for (unsigned before = 0; linked != before;) {
        before = linked;
        for (size_t t = 0; t < scheme->thresholds; t++)
            for (size_t g = 1; g < scheme->model->classes; g++) {
                unsigned both = 1U << g | 1U << threshold_first_alike(&scheme->threshold[t], x, g);
                linked |= linked & both ? both : 0;
            }
    }
    return linked;
}

/* Where the median is. Of two middle values it takes the lower, so that the median is one of the values. */
static size_t median_place(const double *values, size_t count)
{
    g_autofree double *copy = g_memdup2(values, count * sizeof *values);
    double median = gsl_stats_select(copy, 1, count, (count - 1) / 2);
    size_t place = 0;
    while (place + 1 < count && values[place] != median)
        place++;
    return place;
}

/* Shifts `class`, and all that are linked to it, onto the first class's scale. */
static void shift_to_median(const struct scheme *scheme, double *x, size_t class)
{
    g_autofree double *difference = g_new0(double, scheme->thresholds);
    for (size_t t = 0; t < scheme->thresholds; t++)
        difference[t] = x[scheme->threshold[t].at[class]] - x[scheme->threshold[t].at[0]];
    size_t middle = median_place(difference, scheme->thresholds);
    const size_t *at = scheme->threshold[middle].at;
    double from = x[at[class]], to = x[at[0]];
    unsigned moving = linked_to(scheme, x, class);
    for (size_t g = 1; g < scheme->model->classes; g++) {
        if (!(moving >> g & 1))
            continue;
        x[coordinate_of(scheme->model, g, trait_slot(0) + SLOT_MEAN)] += to - from;
        /* In this order of operations the middle threshold lands exactly. */
        for (size_t t = 0; t < scheme->thresholds; t++)
            x[scheme->threshold[t].at[g]] = (x[scheme->threshold[t].at[g]] - from) + to;
    }
}

bool scheme_link(const struct scheme *scheme, double *x)
{
    bool shifted = false;
    /* With no balance in the unpenalized model, items that are held equal link the classes already. */
    for (size_t g = 1; scheme->unpenalized->balances && g < scheme->model->classes; g++)
        if (!(linked_to(scheme, x, 0) >> g & 1)) {
            shift_to_median(scheme, x, g);
            shifted = true;
        }
    return shifted;
}

void scheme_centre(const struct scheme *scheme, double *x)
{
    size_t classes = scheme->model->classes;
    for (size_t t = 0; scheme->nodes > classes && t < scheme->thresholds; t++) {
        const size_t *at = scheme->threshold[t].at;
        double values[MOST_PATH_CLASSES] = {0};
        for (size_t g = 0; g < classes; g++)
            values[g] = x[at[g]];
        x[at[classes]] = values[median_place(values, classes)];
    }
}

void scheme_cells(const struct scheme *scheme, const double *x, double *cells)
{
    SCRATCH(scratch);
    struct point point = point_new(scheme->model, &scratch);
    point_move(&point, x);
    memcpy(cells, point.cell, scheme->model->cells * sizeof *cells);
}

struct model *scheme_model_at(const struct scheme *scheme, const double *x, struct error *error)
{
    const struct model *model = scheme->model;
    g_autofree uint8_t *same_as = no_ties(model);
    for (const struct threshold *own = scheme->threshold; own < scheme->threshold + scheme->thresholds; own++)
        for (size_t g = 0; g < model->classes; g++)
            same_as[model_cell(model, g, own->slot)] = threshold_first_alike(own, x, g);
    struct model *tied = model_tied(scheme->unpenalized, same_as, error);
    if (tied)
        tied->odds_prior = (struct odds_prior){0};
    return tied;
}
