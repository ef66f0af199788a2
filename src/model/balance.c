#include "model/balance.h"

#include "model/coordinates.h"

size_t model_linked_items(const struct model *model, int trait)
{
    size_t count = 0;
    for (size_t i = 0; i < model->items; i++)
        count += model->item[i].trait == trait && !model->unlinked[i];
    return count;
}

/* Keeps the mean difficulty of a trait's items in `class` equal to that in the first class. */
static void balance_difficulties(struct model *model, size_t class, int trait)
{
    struct balance balance = {.parameter = ARENA_NEW(&model->arena, size_t, 2 * model->slots),
                              .weight = ARENA_NEW(&model->arena, double, 2 * model->slots),
                              .slope_cell = model->links_through_slopes
                                                ? ARENA_NEW(&model->arena, size_t, 2 * model->slots)
                                                : NULL};
    /* The middle item takes up the slack: tests tend to have their least informative items at the ends. */
    size_t seen = 0, shifted = 0, linked = model_linked_items(model, trait);
    for (const struct model_item *item = model->item; item < model->item + model->items; item++) {
        if (item->trait != trait || model->unlinked[item - model->item])
            continue;
        size_t slot = item->slot + SLOT_INTERCEPT, steps = item->categories - 1;
        if (seen++ == linked / 2)
            shifted = model->parameter_of[model_cell(model, class, slot)];
        for (size_t k = 0; k < 2 * steps; k++) {
            balance.parameter[balance.terms] =
                model->parameter_of[model_cell(model, k % 2 ? 0 : class, slot + k / 2)];
            if (balance.slope_cell)
                balance.slope_cell[balance.terms] =
                    model_cell(model, k % 2 ? 0 : class, item->slot + SLOT_SLOPE);
            balance.weight[balance.terms++] = (k % 2 ? -1.0 : 1.0) / (double)steps;
        }
    }
    while (model->block[balance.block].parameter != shifted)
        balance.block++;
    model->balance[model->balances++] = balance;
}

void model_link_classes(struct model *model)
{
    model->balances = model->balances && balance_is_of_means(model, model->balance);
    model->coordinates = 0;
    for (size_t b = 0; b < model->blocks; b++)
        model->block[b].pinned = false;
    for (size_t g = 1; !model->same_as && g < model->classes; g++)
        for (size_t t = 0; t < model->traits; t++)
            if (model->trait[t].items && !model_items_tie(model, g, (int)t, SLOT_INTERCEPT))
                balance_difficulties(model, g, (int)t);

    for (size_t b = 0; b < model->balances; b++)
        model->block[model->balance[b].block].pinned = true;
    for (struct block *block = model->block; block < model->block + model->blocks; block++) {
        block->coordinate = model->coordinates;
        model->coordinates += block->count - block->pinned;
    }
}

/* What one unit of a term counts for. */
static double worth_of(const struct model *model, const struct balance *balance, size_t term,
                       const double *value)
{
    if (!balance->slope_cell)
        return 1;
    int slope = model->parameter_of[balance->slope_cell[term]];
    return -1 / (slope < 0 ? model->constant[balance->slope_cell[term]] : value[slope]);
}

/* The weights of the shifted block sum to 1, so this is what a shift of it by one unit adds. */
static double worth_of_shift(const struct model *model, const struct balance *balance, const double *value)
{
    size_t term = 0;
    while (balance->slope_cell && balance->parameter[term] != model->block[balance->block].parameter)
        term++;
    return worth_of(model, balance, term, value);
}

double balance_excess(const struct model *model, const struct balance *balance, const double *value)
{
    double sum = 0;
    for (size_t t = 0; t < balance->terms; t++)
        sum += balance->weight[t] * worth_of(model, balance, t, value) * value[balance->parameter[t]];
    return sum;
}

void balances_restore(const struct model *model, double *value)
{
    for (const struct balance *balance = model->balance; balance < model->balance + model->balances;
         balance++) {
        const struct block *block = &model->block[balance->block];
        double shift = balance_excess(model, balance, value) / worth_of_shift(model, balance, value);
        for (size_t k = 0; k < block->count; k++)
            value[block->parameter + k] -= shift;
    }
}

static void pull_back(const struct model *model, const struct balance *balance, const double *value,
                      double *value_slope)
{
    const struct block *block = &model->block[balance->block];
    double by_excess = 0;
    for (size_t k = 0; k < block->count; k++)
        by_excess -= value_slope[block->parameter + k];
    by_excess /= worth_of_shift(model, balance, value);
    for (size_t t = 0; t < balance->terms; t++) {
        double worth = worth_of(model, balance, t, value), pull = by_excess * balance->weight[t] * worth;
        int slope = balance->slope_cell ? model->parameter_of[balance->slope_cell[t]] : -1;
        value_slope[balance->parameter[t]] += pull;
        if (slope >= 0)
            value_slope[slope] += pull * worth * value[balance->parameter[t]];
    }
}

void balances_pull_back(const struct model *model, const double *value, double *value_slope)
{
    for (size_t b = model->balances; b-- > 0;)
        pull_back(model, &model->balance[b], value, value_slope);
}

void balances_spread(const struct model *model, double *value)
{
    for (const struct balance *balance = model->balance; balance < model->balance + model->balances;
         balance++) {
        double excess = balance_excess(model, balance, value), total = 0;
        for (size_t t = 0; t < balance->terms; t++)
            total += MAX(balance->weight[t], 0);
        for (size_t t = 0; t < balance->terms; t++)
            value[balance->parameter[t]] -=
                balance->weight[t] > 0 ? excess / total / worth_of(model, balance, t, value) : 0;
    }
}
