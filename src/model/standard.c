#include "model/standard.h"

#include <math.h>
#include <string.h>

static bool links_difficulties(const struct model *model)
{
    return model->constraints && !constraint_is_of_means(model, &model->constraint[model->constraints - 1]);
}

static bool link_restricts(const struct model *model)
{
    bool restricts = model->traits > 1 || (model->equal & EQUAL_MEANS) ||
                     model_has_prior(model, KIND_DIFFICULTY) || model_has_prior(model, KIND_MEAN);
    for (size_t g = 1; g < model->classes; g++)
        restricts |= model->parameter_of[model_cell(model, g, trait_slot(0) + SLOT_MEAN)] < 0;
    return restricts && links_difficulties(model);
}

static bool is_shared(const struct model *model, size_t slot)
{
    return model_cells_agree(model, slot, model_cell(model, model->classes - 1, slot));
}

/* Whether a fixed value, a prior or a tie between classes speaks of the item's difficulties. */
static bool needs_difficulties(const struct model *model, const struct model_item *item)
{
    if (model->cross_loads)
        return false;
    return model->relations || model_has_prior(model, KIND_DIFFICULTY) ||
           model->parameter_of[intercept_slot(item, 0)] < 0 ||
           (model->classes > 1 && is_shared(model, intercept_slot(item, 0)) && !is_shared(model, item->slot));
}

static struct model *restate(const struct model *model, bool linked)
{
    struct model *standard = model_copy(model);
    standard->standard = true;
    standard->unlinked = !linked && links_difficulties(model);
    for (struct model_item *item = standard->item; item < standard->item + model->items; item++)
        item->by_difficulty = needs_difficulties(model, item);
    if (model->by_difficulty)
        standard->prior[KIND_INTERCEPT] = (struct prior){0};
    for (size_t g = 1; standard->unlinked && g < model->classes; g++)
        for (size_t mean = trait_slot(0) + SLOT_MEAN; mean < trait_slot(model->roots); mean += TRAIT_SLOTS)
            standard->given[model_cell(model, g, mean)] = model->constant[mean];
    model_assign_parameters(standard);
    return standard;
}

struct model *model_standard(const struct model *model)
{
    return model->bayesian ? model_copy(model) : restate(model, link_restricts(model));
}

struct model *model_relaxed(const struct model *model)
{
    size_t subtests = 0;
    for (size_t t = 0; t < model->traits; t++)
        subtests += model->trait[t].items > 0;
    bool helps = model_is_mixture(model) && !model->bayesian && model->by_difficulty &&
                 link_restricts(model) && model->constraints == subtests * (model->classes - 1) &&
                 !model->lower_classes && !model->labelled && !is_shared(model, model->item->slot);
    return helps ? restate(model, false) : NULL;
}

static double cell_value(const struct model *model, const double *value, size_t cell)
{
    return model->parameter_of[cell] < 0 ? model->constant[cell] : value[model->parameter_of[cell]];
}

/* Where an item parameter's traits lie: in its own class, and in the first. */
struct setting {
    const struct model_item *item;
    size_t first;  /* cell of its class */
    size_t own;    /* index of its class's first extent */
    size_t trait;  /* that of the slope, or for a threshold the item's axis */
    bool by_slope; /* a difficulty's unit is the trait's SD, rather than that of a fixed slope */
};

static struct setting setting_of(const struct model *model, const struct parameter *parameter)
{
    const struct model_item *item = &model->item[parameter->item];
    size_t first = model_cell(model, parameter->class, 0), slot = parameter->cell - first;
    return (struct setting){item, first, parameter->class * model->traits,
                            item->loads_on[kind_is_slope(parameter->kind) ? slot - item->slot : 0],
                            model->parameter_of[first + item->slot] >= 0};
}

/* A threshold is offset + unit * its standard value. */
struct threshold_scale {
    double offset, unit;
};

static struct threshold_scale threshold_scale(const struct model *model, const struct parameter *parameter,
                                              const struct extent *extent, const double *value)
{
    struct setting at = setting_of(model, parameter);
    if (parameter->kind == KIND_DIFFICULTY) {
        double slope = cell_value(model, value, at.first + at.item->slot);
        double unit = at.by_slope ? extent[at.own + at.trait].spread : slope != 0 ? 1 / fabs(slope) : 1;
        /* Ordered thresholds rise on the standard scale, and so fall where the slope is negative. */
        return (struct threshold_scale){extent[at.trait].centre,
                                        at.item->type->ordered ? copysign(unit, slope) : unit};
    }
    double offset = 0;
    for (size_t s = 0; s < at.item->slopes; s++)
        offset -=
            cell_value(model, value, at.first + slope_slot(at.item, s)) * extent[at.item->loads_on[s]].centre;
    return (struct threshold_scale){offset, 1};
}

/* An item with shared steps and a slope of its own is regular at a slope of 0 only if its location is held as
 * an intercept. So the coordinates of such a block are slope times the first threshold, and then the other
 * thresholds' distances from the first. Returns that slope's parameter, or -1 for any other block. */
static int slope_of_location(const struct model *model, const struct block *block)
{
    const struct parameter *first = &model->parameter[block->parameter];
    if (first->kind != KIND_DIFFICULTY || !model->item[first->item].type->shared_steps ||
        model->constraints || model->item_predictors || model_has_prior(model, KIND_DIFFICULTY))
        return -1;
    return model->parameter_of[model_cell(model, first->class, model->item[first->item].slot)];
}

/* These three are on standard values. */
static void locations_from_intercepts(const struct model *model, double *value)
{
    for (const struct block *block = model->block; block < model->block + model->blocks; block++) {
        int slope = slope_of_location(model, block);
        if (slope < 0)
            continue;
        double *own = value + block->parameter;
        own[0] /= value[slope];
        for (size_t k = 1; k < block->count; k++)
            own[k] += own[0];
    }
}

static void pull_back_locations(const struct model *model, const double *value, double *gradient)
{
    for (const struct block *block = model->block; block < model->block + model->blocks; block++) {
        int slope = slope_of_location(model, block);
        if (slope < 0)
            continue;
        double *own = gradient + block->parameter;
        for (size_t k = 1; k < block->count; k++)
            own[0] += own[k];
        own[0] /= value[slope];
        gradient[slope] -= own[0] * value[block->parameter];
    }
}

static void locations_to_intercepts(const struct model *model, double *value)
{
    for (const struct block *block = model->block; block < model->block + model->blocks; block++) {
        int slope = slope_of_location(model, block);
        if (slope < 0)
            continue;
        double *own = value + block->parameter;
        for (size_t k = 1; k < block->count; k++)
            own[k] -= own[0];
        own[0] *= value[slope];
    }
}

void standard_to_user(struct point *point)
{
    const struct model *model = point->model;
    const struct parameter *parameter = model->parameter;
    double *value = point->value;
    locations_from_intercepts(model, value);
    memcpy(point->standard, value, model->parameters * sizeof *value);
    for (size_t g = 0; g < model->classes; g++) {
        for (size_t cell = g * model->slots; cell < model_cell(model, g, population_slots(model)); cell++)
            point->cell[cell] = cell_value(model, value, cell);
        link_extents(model, point->cell + g * model->slots, point->extent + g * model->traits);
    }
    for (size_t i = 0; i < model->classes * model->traits; i++)
        point->extent[i].spread *= point->reversed[i] ? -1 : 1;
    for (size_t p = 0; p < model->parameters; p++)
        if (kind_is_slope(parameter[p].kind)) {
            struct setting at = setting_of(model, &parameter[p]);
            value[p] /= point->extent[at.own + at.trait].spread;
        }
    for (size_t p = 0; p < model->parameters; p++)
        if (kind_is_threshold(parameter[p].kind)) {
            struct threshold_scale scale = threshold_scale(model, &parameter[p], point->extent, value);
            value[p] = scale.offset + scale.unit * value[p];
        }
}

static void pull_back_threshold(struct point *point, size_t p)
{
    const struct model *model = point->model;
    struct setting at = setting_of(model, &model->parameter[p]);
    struct extent *by_extent = point->extent_gradient;
    double pull = point->value_gradient[p];
    if (model->parameter[p].kind == KIND_DIFFICULTY) {
        by_extent[at.trait].centre += pull;
        point->value_gradient[p] *=
            threshold_scale(model, &model->parameter[p], point->extent, point->value).unit;
        if (at.by_slope)
            by_extent[at.own + at.trait].spread +=
                point->value_gradient[p] * point->standard[p] / point->extent[at.own + at.trait].spread;
        return;
    }
    for (size_t s = 0; s < at.item->slopes; s++) {
        size_t cell = at.first + slope_slot(at.item, s), trait = at.item->loads_on[s];
        by_extent[trait].centre -= pull * point->cell[cell];
        if (model->parameter_of[cell] >= 0)
            point->value_gradient[model->parameter_of[cell]] -= pull * point->extent[trait].centre;
    }
}

static void pull_back_extents(struct point *point, size_t class)
{
    const struct model *model = point->model;
    size_t first = model_cell(model, class, 0), own = class * model->traits;
    struct extent extent[MAX_TRAITS];
    for (size_t t = 0; t < model->traits; t++) {
        extent[t] = (struct extent){point->extent[own + t].centre, fabs(point->extent[own + t].spread)};
        point->extent_gradient[own + t].spread *= point->reversed[own + t] ? -1 : 1;
    }
    double *gradient = memset(point->cell_gradient + first, 0, population_slots(model) * sizeof *gradient);
    link_pull_back_extents(model, point->cell + first, extent, point->extent_gradient + own, gradient);
    for (size_t slot = 0; slot < population_slots(model); slot++)
        if (model->parameter_of[first + slot] >= 0)
            point->value_gradient[model->parameter_of[first + slot]] += gradient[slot];
}

void standard_pull_back(struct point *point)
{
    const struct model *model = point->model;
    memset(point->extent_gradient, 0, model->classes * model->traits * sizeof *point->extent_gradient);
    for (size_t p = 0; p < model->parameters; p++)
        if (kind_is_threshold(model->parameter[p].kind))
            pull_back_threshold(point, p);
    for (size_t p = 0; p < model->parameters; p++)
        if (kind_is_slope(model->parameter[p].kind)) {
            struct setting at = setting_of(model, &model->parameter[p]);
            point->value_gradient[p] /= point->extent[at.own + at.trait].spread;
            point->extent_gradient[at.own + at.trait].spread -= point->value_gradient[p] * point->value[p];
        }
    for (size_t g = 0; g < model->classes; g++)
        pull_back_extents(point, g);
    pull_back_locations(model, point->standard, point->value_gradient);
}

void standard_from_user(const struct model *model, const double *cell, double *value)
{
    g_autofree struct extent *extent = g_new0(struct extent, model->classes * model->traits);
    for (size_t g = 0; g < model->classes; g++)
        link_extents(model, cell + g * model->slots, extent + g * model->traits);
    for (size_t p = 0; p < model->parameters; p++)
        if (kind_is_threshold(model->parameter[p].kind)) {
            struct threshold_scale scale = threshold_scale(model, &model->parameter[p], extent, value);
            value[p] = (value[p] - scale.offset) / scale.unit;
        }
    for (size_t p = 0; p < model->parameters; p++)
        if (kind_is_slope(model->parameter[p].kind)) {
            struct setting at = setting_of(model, &model->parameter[p]);
            value[p] *= extent[at.own + at.trait].spread;
        }
    locations_to_intercepts(model, value);
}
