#include "estimate/checks/invariance.h"

#include "base/pool.h"
#include "estimate/checks/design_effect.h"
#include "estimate/checks/testing.h"
#include "model/standard.h"

#include <string.h>

const char *const invariance_names[] = {"configural", "metric", "partial", "scalar", NULL};

/* Guessing is too poorly determined to test. */
unsigned invariance_equality(enum invariance level)
{
    return EQUAL_GUESSING | (level >= INVARIANCE_METRIC ? EQUAL_SLOPES | EQUAL_LOADINGS : 0) |
           (level >= INVARIANCE_PARTIAL ? EQUAL_DIFFICULTIES : 0);
}

static bool frees_items(const struct model *model)
{
    bool some = false;
    for (const struct model_item *item = model->item; item < model->item + model->items; item++)
        some |= item->free || item->apart;
    return some && (model->equal & EQUAL_DIFFICULTIES);
}

static bool has_slopes(const struct model *model)
{
    bool some = model->structure == STRUCTURE_HIGHER_ORDER;
    for (size_t i = 0; i < model->items; i++)
        some |= model->item[i].type->slope;
    return some;
}

/* On the standard scale, and without the values that the user fixed. */
static struct model *model_at_level(const struct model *fitted, enum invariance level, bool keeps_freed)
{
    struct model *model = model_standard(fitted);
    model->bayesian = false;
    model->standard = true;
    priors_choose(model->prior, PRIORS_DEFAULT, false);
    model->named_priors = 0;
    model->equal = invariance_equality(level);
    model->unlinked = level < INVARIANCE_PARTIAL;
    for (size_t cell = 0; cell < model->cells; cell++)
        model->given[cell] = NAN;
    for (size_t g = 1; model->unlinked && g < model->classes; g++)
        for (size_t t = 0; t < model->roots; t++)
            model->given[model_cell(model, g, trait_slot(t) + SLOT_MEAN)] = 0;
    for (struct model_item *item = model->item; item < model->item + model->items; item++) {
        item->equal = false;
        item->free &= keeps_freed;
        item->apart = keeps_freed ? item->apart : NULL;
        item->by_difficulty = model->relations > 0;
    }
    model_assign_parameters(model);
    return model;
}

static void run_to_end(struct optimizer *optimizer)
{
    while (!optimizer->ended && !pool_called_off())
        optimizer_step(optimizer);
}

/* `cells` is the start, and becomes the maximum. */
static struct invariance_step maximize(struct objective_spec target, enum invariance level, double *cells)
{
    struct optimizer *optimizer = optimizer_new(target, cells, 0);
    run_to_end(optimizer);
    optimizer_refine(optimizer);
    run_to_end(optimizer);
    struct invariance_step step = {level, target.model->coordinates, optimizer_loglik(optimizer),
                                   optimizer->converged, optimizer->objective->at_wall};
    memcpy(cells, optimizer_cells(optimizer), target.model->cells * sizeof *cells);
    optimizer_free(optimizer);
    return step;
}

struct invariance_steps invariance_compare(const struct fit *fit)
{
    SCRATCH(scratch);
    const struct dataset *data = testing_weighted_within(fit->data, fit->model, &scratch);
    struct item_summary items = item_summary_of(fit->model, data, &scratch);
    struct invariance_steps steps = {.efficiency = testing_efficiency(data) / dif_design_effect(fit->search)};
    bool partial = frees_items(fit->model), slopes = has_slopes(fit->model);
    steps.count = 2 + partial + slopes;
    double *cells = ARENA_COPY(&scratch, fit->cell, fit->model->cells);
    /* From the strictest, so that each starts from the last one's maximum. */
    for (size_t level = INVARIANCES, s = steps.count; level-- > 0 && !pool_called_off();) {
        if ((level == INVARIANCE_PARTIAL && !partial) || (level == INVARIANCE_METRIC && !slopes))
            continue;
        struct model *model = model_at_level(fit->model, level, partial && level != INVARIANCE_SCALAR);
        struct layout *layout = layout_new(model, data, DETAIL_TOTAL);
        steps.step[--s] = maximize((struct objective_spec){model, layout, .items = &items}, level, cells);
        layout_free(layout);
        model_free(model);
    }
    return steps;
}
