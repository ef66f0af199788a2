#include "estimate/takers.h"

#include "base/vector.h"
#include "model/subsample.h"

/* The arithmetic that a layout takes for each person and item, as likelihood_cost counts it. */
static const double LAYOUT_COST = 130;

struct takers {
    struct arena arena;
    const struct model_item *item;
    struct layout *layout;
    struct likelihood *likelihood;
    const double *cells;
    double *gradient; /* theirs, at those cells */
    /* By their own pattern, with DETAIL_LIKELIHOODS; else NULL. */
    double *loglik, *moved_loglik;
    uint32_t *whole_pattern;
};

bool takers_pay(const struct layout *layout, size_t item, size_t passes, double pass_cost)
{
    const struct model *model = layout->model;
    const struct dataset *data = layout->data;
    if (model->regression || model->multilevel)
        return false;
    double people = 0;
    for (size_t n = 0; n < data->persons; n++)
        people += data->item[item].score[n] != SCORE_MISSING && dataset_members(data, n) > 0;
    /* An item's tables cost about as much as a pattern, in each known group, however few the people are. */
    double tables = (double)(model->items * (model->group ? model->classes : 1)),
           share = people / (double)data->persons + tables / (double)(layout->patterns + 1);
    double cost = LAYOUT_COST * people * (double)model->items + (double)(passes + 1) * share * pass_cost;
    return people > 0 && cost < 0.8 * (double)passes * pass_cost;
}

static void match_patterns(struct takers *takers, const struct layout *whole, const double *count)
{
    const struct layout *own = takers->layout;
    takers->loglik = ARENA_NEW(&takers->arena, double, own->patterns);
    takers->moved_loglik = ARENA_NEW(&takers->arena, double, own->patterns);
    takers->whole_pattern = ARENA_NEW(&takers->arena, uint32_t, own->patterns);
    for (size_t n = 0, row = 0; n < whole->persons; n++)
        if (count[n] > 0)
            takers->whole_pattern[own->pattern_of[row++]] = whole->pattern_of[n];
}

struct takers *takers_new(const struct layout *layout, size_t item, const struct quadrature *grid,
                          enum precision precision, const double *cells)
{
    struct takers *takers = g_new(struct takers, 1);
    *takers = (struct takers){.item = &layout->model->item[item], .cells = cells};
    /* The weights become counts, which a layout does not scale again. */
    struct dataset data = *layout->data;
    double *count = dataset_weights(&data, &takers->arena);
    data.weight = NULL;
    for (size_t n = 0; n < data.persons; n++)
        count[n] *= data.item[item].score[n] != SCORE_MISSING;
    takers->layout = layout_of_counts(layout->model, &data, count, layout->detail, &takers->arena);
    if (layout->detail == DETAIL_LIKELIHOODS)
        match_patterns(takers, layout, count);
    takers->likelihood = likelihood_new(takers->layout, grid, precision);
    takers->gradient = ARENA_NEW(&takers->arena, double, layout->model->cells);
    likelihood_pass(takers->likelihood, cells,
                    &(struct findings){takers->gradient, .loglik = takers->loglik});
    return takers;
}

void takers_free(struct takers *takers)
{
    if (!takers)
        return;
    likelihood_free(takers->likelihood);
    layout_free(takers->layout);
    arena_clear(&takers->arena);
    g_free(takers);
}

bool takers_add_change(const struct takers *takers, const double *cells, double *gradient, double *loglik)
{
    const struct model *model = takers->layout->model;
    const struct model_item *item = takers->item;
    for (size_t first = 0; first < model->cells; first += model->slots)
        for (size_t slot = 0; slot < model->slots; slot++)
            if (cells[first + slot] != takers->cells[first + slot] &&
                (slot < item->slot || slot >= item->slot + item->slots))
                return false;
    vector_add(gradient, -1, takers->gradient, model->cells);
    likelihood_pass(takers->likelihood, cells, &(struct findings){gradient, .loglik = takers->moved_loglik});
    for (size_t p = 0; takers->loglik && p < takers->layout->patterns; p++)
        loglik[takers->whole_pattern[p]] += takers->moved_loglik[p] - takers->loglik[p];
    return true;
}
