#include "estimate/checks/omega.h"

#include "base/vector.h"
#include "estimate/factors/loadings.h"

static bool descends_from(const struct model *model, size_t trait, size_t ancestor)
{
    bool descends = trait == ancestor;
    for (size_t r = 0; r < trait_parents(&model->trait[trait]); r++)
        descends |= descends_from(model, trait_parent(&model->trait[trait], r), ancestor);
    return descends;
}

static bool is_in_subtest(const struct model *model, const struct model_item *item, int subtest)
{
    bool inside = subtest < 0 || descends_from(model, item->trait, subtest);
    for (size_t s = 0; s < item->slopes; s++)
        inside |= (int)item->loads_on[s] == subtest;
    return inside;
}

/* Loadings are taken on the population's independent variables, of which the general traits span the first.
 */
struct omega omega_of(const struct model *model, const double *cells, int subtest)
{
    SCRATCH(scratch);
    size_t traits = model->traits, generals = model->roots, items = 0;
    const double *factor = population_of_model(&scratch, model, cells).factor;
    double *sum = ARENA_NEW(&scratch, double, traits), unique = 0, general_squares = 0;
    for (const struct model_item *item = model->item; item < model->item + model->items; item++) {
        if (!is_in_subtest(model, item, subtest))
            continue;
        double slope[MAX_TRAITS] = {0};
        for (size_t s = 0; s < item->slopes; s++)
            vector_add(slope, cells[slope_slot(item, s)], factor + item->loads_on[s] * traits, traits);
        double variance = vector_dot(slope, slope, traits) + LOGISTIC_SD * LOGISTIC_SD;
        vector_add(sum, 1 / sqrt(variance), slope, traits);
        unique += LOGISTIC_SD * LOGISTIC_SD / variance;
        general_squares += vector_dot(slope, slope, generals) / variance;
        items++;
    }
    double common = vector_dot(sum, sum, traits), general = vector_dot(sum, sum, generals),
           whole = common + unique;
    if (generals == traits)
        return (struct omega){items, common / whole, NAN, NAN, NAN};
    return (struct omega){items, common / whole, general / whole, (common - general) / whole,
                          general_squares / ((double)items - unique)};
}
