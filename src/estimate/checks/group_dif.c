#include "estimate/checks/group_dif.h"

#include "base/pool.h"
#include "estimate/checks/anchors.h"
#include "estimate/checks/curves.h"
#include "estimate/checks/design_effect.h"
#include "estimate/checks/testing.h"
#include "model/slopes.h"

#include <math.h>

/* A likelihood ratio for each anchor takes time in the square of the items, and among many groups some have
 * no maximum. Past these, score tests serve. */
enum { MAX_ITEMS_REFITTED = 60, MAX_GROUPS_REFITTED = 12 };

/* Below this slope for one SD of the trait, a difficulty is the ratio of noise to noise. */
static const double FLAT_SLOPE = 0.2;
static const double EQUAL_SLOPES_LEVEL = 0.01;

/* A fit, and its maximum with only the anchors equal. */
struct anchored_fit {
    struct arena arena;
    struct search *search; /* these two are NULL if the fit is the caller's */
    struct fit *own_fit;
    struct freeing *freeing;
    bool *freed;
    struct freed_fit maximum;
};

static void anchored_fit_clear(struct anchored_fit *anchored)
{
    freeing_free(anchored->freeing);
    g_clear_pointer(&anchored->own_fit, fit_free);
    search_free(anchored->search);
    arena_clear(&anchored->arena);
}

/* `start` may be NULL. Returns NULL if the work is called off. */
static const struct fit *fit_again(struct anchored_fit *anchored, const struct model *model,
                                   const struct dataset *data, const double *start)
{
    anchored->search = search_new(model, data, 0, 1);
    if (start)
        search_start_from(anchored->search, start);
    while (search_step(anchored->search))
        if (pool_called_off())
            return NULL;
    return anchored->own_fit = fit_from_search(anchored->search);
}

static bool begin(struct anchored_fit *anchored, const struct fit *fit, bool slopes)
{
    anchored->freeing = fit ? freeing_new(fit, slopes) : NULL;
    anchored->freed = fit ? ARENA_NEW(&anchored->arena, bool, fit->model->items) : NULL;
    return anchored->freeing;
}

/* Both models have the same items freed, so that DIF does not pass for unequal slopes either. */
static bool needs_slopes(struct anchored_fit *rasch, struct anchored_fit *sloped, const struct model *model,
                         double efficiency)
{
    const struct freeing *plain = rasch->freeing;
    if (!model || !begin(sloped, fit_again(sloped, model, plain->fit->data, NULL), false))
        return false;
    sloped->maximum = anchors_choose(sloped->freeing, efficiency, sloped->freed, &sloped->arena);
    double gain =
        sloped->maximum.loglik - freeing_maximize(plain, sloped->freed, plain->origin, &rasch->arena).loglik;
    return testing_chi_square_p(2 * gain * efficiency,
                                (double)(model->coordinates - plain->fit->model->coordinates)) <
           EQUAL_SLOPES_LEVEL;
}

struct examination {
    const struct anchored_fit *anchored;
    double efficiency;
    bool plain, in_logits;
    struct item_test *test;
};

/* For each group, a bit for each category that it used. */
static uint64_t *find_used(const struct fit *fit, size_t item, struct arena *arena)
{
    uint64_t *used = ARENA_NEW(arena, uint64_t, fit->model->classes);
    const int32_t *group = dataset_groups(fit->data, fit->model);
    const uint8_t *score = fit->data->item[item].score;
    for (size_t n = 0; n < fit->data->persons; n++)
        if (score[n] != SCORE_MISSING && dataset_members(fit->data, n) > 0)
            used[group[n]] |= UINT64_C(1) << score[n];
    return used;
}

static bool is_flat(const struct model *model, const struct model_item *item, const double *values)
{
    return item->type->slope && item->slopes == 1 && fabs(*values) * model->unit[item->trait] < FLAT_SLOPE;
}

static void measure_effects(const struct examination *examination, size_t i, const double *cells)
{
    SCRATCH(scratch);
    const struct fit *fit = examination->anchored->freeing->fit;
    const struct model *model = fit->model;
    const struct model_item *item = &model->item[i];
    size_t first = item_first_group(item);
    const double *reference = cells + model_cell(model, first, item->slot);
    const uint64_t *used = find_used(fit, i, &scratch), all = UINT64_MAX >> (64 - item->categories);
    for (size_t g = first + 1; g < model->classes; g++) {
        const double *own = cells + model_cell(model, g, item->slot);
        struct group_effect *effect = &examination->test[i].effect[g];
        if (used[g])
            effect->score = score_difference(model, cells, i, g, first);
        if (used[g] != all || used[first] != all) {
            effect->note = "some answer is never given in one group";
            continue;
        }
        effect->difficulty = item_difficulty(model, i, own) - item_difficulty(model, i, reference);
        if (examination->in_logits) {
            effect->difficulty *= *own;
        } else if (item->type->slope) {
            effect->slope = *own - *reference;
            if (!examination->plain && (is_flat(model, item, own) || is_flat(model, item, reference)))
                *effect =
                    (struct group_effect){NAN, effect->slope, effect->score, "too flat to have a difficulty"};
        }
    }
}

/* Returns the cells at which the item is free. */
static const double *test_item(const struct examination *examination, size_t i, struct arena *arena)
{
    const struct anchored_fit *anchored = examination->anchored;
    const struct model *model = anchored->freeing->fit->model;
    struct item_test *test = &examination->test[i];
    test->by_score = test->anchor &&
                     (model->items > MAX_ITEMS_REFITTED || model->classes > MAX_GROUPS_REFITTED) &&
                     !examination->plain;
    if (test->by_score) {
        double *cells = ARENA_COPY(arena, anchored->maximum.cell, model->cells);
        test->chi_square = freeing_score_test(anchored->freeing, &anchored->maximum, i, cells);
        return cells;
    }
    bool *freed = ARENA_COPY(arena, anchored->freed, model->items);
    freed[i] = test->anchor;
    struct freed_fit other = freeing_maximize(anchored->freeing, freed, anchored->maximum.at, arena);
    test->chi_square = (test->anchor ? 2 : -2) * (other.value - anchored->maximum.value);
    return test->anchor ? other.cell : anchored->maximum.cell;
}

static void examine_item(void *context, size_t i)
{
    const struct examination *examination = context;
    const struct shifts *shifts = &examination->anchored->freeing->item[i];
    struct item_test *test = &examination->test[i];
    test->anchor = !examination->anchored->freed[i] && shifts->count;
    if (!test->effect || (test->obstacle = shifts->obstacle) || pool_called_off())
        return;
    SCRATCH(scratch);
    const double *cells = test_item(examination, i, &scratch);
    if (isnan(test->chi_square)) {
        test->obstacle = "no maximum once freed";
        return;
    }
    test->chi_square = fmax(test->chi_square, 0) * examination->efficiency;
    test->df = (double)shifts->count;
    measure_effects(examination, i, cells);
}

static bool user_chose_anchors(const struct model *model)
{
    for (size_t i = 0; i < model->items; i++)
        if (!model->item[i].equal && item_is_held_equal(model, i))
            return false;
    return true;
}

/* Returns whether the items were given slopes. */
static bool examine(const struct fit *fit, bool plain, struct item_test *tests)
{
    struct anchored_fit own = {0}, sloped = {0};
    struct model *model = plain || fit->model->traits > 1 || user_chose_anchors(fit->model)
                              ? NULL
                              : model_with_slopes(fit->model);
    double design_effect = dif_design_effect(fit->search);
    if (fit->data->weight && !plain)
        fit = fit_again(&own, fit->model, testing_weighted_within(fit->data, fit->model, &own.arena),
                        fit->search->solution.cell);
    bool unequal = false;
    if (begin(&own, fit, true)) {
        double efficiency = testing_efficiency(fit->data) / design_effect;
        unequal = needs_slopes(&own, &sloped, model, efficiency);
        if (!unequal)
            own.maximum = plain ? freeing_maximize(own.freeing, own.freed, own.freeing->origin, &own.arena)
                                : anchors_choose(own.freeing, efficiency, own.freed, &own.arena);
        parallel_for(fit->model->items, examine_item,
                     &(struct examination){unequal ? &sloped : &own, efficiency, plain, unequal, tests});
    }
    anchored_fit_clear(&sloped);
    anchored_fit_clear(&own);
    model_free(model);
    return unequal;
}

struct group_dif group_dif_test(const struct fit *fit, bool plain, struct arena *arena)
{
    const struct model *model = fit->model;
    struct item_test *tests = ARENA_NEW(arena, struct item_test, model->items);
    bool any = false;
    for (size_t i = 0; i < model->items; i++) {
        if (!item_is_held_equal(model, i))
            continue;
        any = true;
        tests[i] = (struct item_test){"the fit was stopped", .chi_square = NAN, .df = NAN,
                                      .effect = ARENA_NEW(arena, struct group_effect, model->classes)};
        for (size_t g = 0; g < model->classes; g++)
            tests[i].effect[g] = (struct group_effect){NAN, NAN, {NAN, NAN}, NULL};
    }
    bool unequal = any && fit->search->stage == SEARCH_DONE && examine(fit, plain, tests);
    return (struct group_dif){pool_called_off() ? NULL : tests, unequal};
}
