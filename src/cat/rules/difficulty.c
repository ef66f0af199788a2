/* Rules for one trait that match difficulty to the estimate. */
#include "cat/rule.h"

/* Further than any difficulty lies from any estimate. */
static const double FAR = 100;

static void find_difficulties(struct cat_design *design)
{
    if (design->difficulty)
        return;
    design->difficulty = ARENA_NEW(&design->arena, double, design->bank->items);
    for (size_t i = 0; i < design->bank->items; i++)
        design->difficulty[i] = cat_item_difficulty(&design->bank->item[i], 1);
}

static void rate_nearness(struct cat_test *test, double *gain, G_GNUC_UNUSED bool best_only)
{
    for (size_t i = 0; i < test->design->bank->items; i++) {
        double distance = fabs(test->design->difficulty[i] - *test->theta);
        gain[i] = distance < FAR ? -distance : -FAR;
    }
}

static int by_steepness(const void *first, const void *second, void *context)
{
    const struct bank *bank = context;
    double a = fabs(*bank->item[*(const size_t *)first].slope);
    double b = fabs(*bank->item[*(const size_t *)second].slope);
    return (a > b) - (a < b);
}

static void find_strata(struct cat_design *design)
{
    size_t items = design->bank->items;
    find_difficulties(design);
    if (design->stratum)
        return;
    g_autofree size_t *order = g_new(size_t, items);
    for (size_t i = 0; i < items; i++)
        order[i] = i;
    g_qsort_with_data(order, (int)items, sizeof *order, by_steepness, (void *)design->bank);
    design->stratum = ARENA_NEW(&design->arena, double, items);
    for (size_t rank = 0; rank < items; rank++)
        design->stratum[order[rank]] = floor((double)(rank * design->strata) / (double)items);
}

/* Chang and Ying (1999). A stratum that has run out borrows from its neighbours. */
static void rate_within_stratum(struct cat_test *test, double *gain, bool best_only)
{
    const struct cat_design *design = test->design;
    double stage = floor((double)(test->count * design->strata) / (double)cat_design_length(design));
    rate_nearness(test, gain, best_only);
    for (size_t i = 0; i < design->bank->items; i++)
        gain[i] -= FAR * fabs(design->stratum[i] - stage);
}

const struct cat_rule near_b_rule = {
    "near_b",          "the difficulty nearest to the estimate",
    "distance",        "its difficulty is nearest the estimate",
    rate_nearness,     cat_express_negated,
    find_difficulties, "b is further from the estimate",
    .one_trait = true,
};

const struct cat_rule stratified_rule = {
    "stratified",        "a-stratified: nearest difficulty, flat items first and steep ones last",
    "distance",          "nearest difficulty in this stratum",
    rate_within_stratum, cat_express_negated,
    find_strata,         "further away, or in another stratum",
    .one_trait = true,
};
