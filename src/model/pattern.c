#include "model/pattern.h"

#include "base/random.h"
#include "base/text.h"
#include "base/vector.h"
#include "model/basis.h"
#include "model/moments.h"

size_t pattern_count_items(const struct model *model, size_t trait)
{
    size_t count = 0;
    for (const struct model_item *item = model->item; item < model->item + model->items; item++)
        for (size_t s = 0; s < item->slopes; s++)
            count += item->loads_on[s] == trait;
    return count;
}

bool pattern_check_count(const struct trait *trait, size_t count, size_t needed, struct error *error)
{
    return count >= needed ||
           fail(error,
                "Subtest %s has %zu item%s, and its trait needs at least %zu. Join it to another subtest.",
                trait->name, count, text_plural(count), needed);
}

bool pattern_check_counts(const struct model *model, struct error *error)
{
    for (size_t t = 0; t < model->traits; t++) {
        size_t count = pattern_count_items(model, t), needed = model->trait[t].specific ? 3 : 2;
        if (!pattern_check_count(&model->trait[t], count, needed, error))
            return false;
    }
    return true;
}

/* By root, then item: the slopes, with arbitrary numbers for the free ones. A rank that those lack, all do.
 */
static double *arbitrary_slopes(const struct model *model, bool *free, struct arena *arena)
{
    double *slope = ARENA_NEW(arena, double, (model->roots * model->items));
    struct random random = random_stream(1, 0);
    for (size_t i = 0; i < model->items; i++)
        for (size_t s = 0; s < model->item[i].slopes; s++) {
            size_t t = model->item[i].loads_on[s];
            double fixed = model->constant[slope_slot(&model->item[i], s)];
            if (t >= model->roots)
                continue;
            slope[t * model->items + i] = isnan(fixed) ? 0.2 + random_uniform(&random) : fixed;
            free[t * model->items + i] = isnan(fixed);
        }
    return slope;
}

/* Looks for a weighted sum of other roots' slopes that can be added to this one's, since it is 0 wherever
 * those are fixed. With fixed slopes that set its unit, its own count too. Returns their names, or NULL. */
static GPtrArray *find_mixture(const struct model *model, size_t root, const double *slope, const bool *free)
{
    size_t items = model->items, kept[MAX_ROOTS];
    SCRATCH(scratch);
    struct basis basis = basis_new(model->roots, &scratch);
    double *held = ARENA_NEW(&scratch, double, (model->roots * items)), product[MAX_ROOTS];
    for (size_t t = 0; t < model->roots; t++) {
        double *own = held + t * items;
        for (size_t i = 0; i < items; i++)
            own[i] = free[root * items + i] ? 0 : slope[t * items + i];
        if (t == root && vector_dot(own, own, items) == 0)
            continue;
        kept[basis.count] = t;
        for (size_t k = 0; k <= basis.count; k++)
            product[k] = vector_dot(own, held + kept[k] * items, items);
        if (basis_add(&basis, product))
            continue;
        GPtrArray *names = g_ptr_array_new();
        for (size_t k = 0; k <= basis.count; k++)
            if (kept[k] != root && (k == basis.count || fabs(product[k]) > 1e-8))
                g_ptr_array_add(names, (void *)model->trait[kept[k]].name);
        return names;
    }
    return NULL;
}

static bool check_rotation(const struct model *model, struct error *error)
{
    /* Fixed correlations may make up for missing zeros. If they do not, the information will be singular. */
    bool open = model->cross_loads && model->roots > 1;
    for (size_t pair = 0; open && pair < pair_index(model->roots, 0); pair++)
        open = isnan(model->constant[trait_slot(model->traits) + pair]);
    if (!open)
        return true;
    SCRATCH(scratch);
    bool *free = ARENA_NEW(&scratch, bool, (model->roots * model->items));
    const double *slope = arbitrary_slopes(model, free, &scratch);
    for (size_t t = 0; t < model->roots; t++) {
        g_autoptr(GPtrArray) names = find_mixture(model, t, slope, free);
        if (!names)
            continue;
        g_autoptr(GString) list = g_string_new("");
        text_append_list(list, (const char *const *)names->pdata, names->len, SIZE_MAX);
        return fail(
            error,
            "This pattern of loadings is not identified: %s can be mixed with %s and fit as well. Give %s an "
            "item that loads on no other trait, or fix their correlations, as in --fix 'cor[%s,%s]=0'.",
            model->trait[t].name, list->str, names->len > 1 ? "each of those" : list->str,
            model->trait[t].name, names->len ? (const char *)names->pdata[0] : "");
    }
    return true;
}

/* The covariances of the traits that have items, by pair; those of other pairs are 0. */
static double *measured_covariances(const struct model *model, const double *cells, struct arena *arena)
{
    size_t traits = model->traits;
    g_autofree double *mean = g_new(double, (traits * (traits + 1)));
    double *covariance = mean + traits, *measured = ARENA_NEW(arena, double, pair_index(traits, 0));
    model_moments(model, cells, mean, covariance);
    for (size_t t = 0; t < traits; t++)
        for (size_t u = 0; u < t; u++)
            if (model->trait[t].items && model->trait[u].items)
                measured[pair_index(t, u)] = covariance[t * traits + u];
    return measured;
}

static bool refuse_links(const struct model *model, const size_t *slot, const double *weight, size_t last,
                         struct error *error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (size_t k = 0; k <= last; k++)
        if (k == last || fabs(weight[k]) > 1e-4) {
            GString *name = g_string_new("");
            model_append_name(name, model_slot(model, slot[k]), -1);
            g_ptr_array_add(names, g_string_free(name, false));
        }
    g_autoptr(GString) list = g_string_new("");
    text_append_list(list, (const char *const *)names->pdata, names->len, 6);
    return fail(error,
                "This pattern of traits is not identified: the subtests' correlations cannot determine %s. "
                "Give each general trait two subtests that lie under no other, or fix one of those.",
                list->str);
}

/* Each free loading and correlation must move those covariances as no others together can. */
static bool check_links(const struct model *model, struct error *error)
{
    SCRATCH(scratch);
    size_t slots = population_slots(model), pairs = pair_index(model->traits, 0), count = 0;
    size_t *slot = ARENA_NEW(&scratch, size_t, slots);
    double *cells = ARENA_COPY(&scratch, model->constant, slots);
    struct random random = random_stream(1, 0);
    for (size_t s = 0; s < slots; s++) {
        enum parameter_kind kind = model_slot(model, s).kind;
        /* An interaction shows in the higher moments instead. */
        if (kind == KIND_LOADING && model->trait[model_slot(model, s).trait].interacts &&
            (s - 1) % TRAIT_SLOTS == SLOT_INTERACTION)
            cells[s] = 0;
        slot[count] = s;
        count += isnan(cells[s]) && (kind == KIND_LOADING || kind == KIND_CORRELATION);
        cells[s] = isnan(cells[s]) ? 0.3 + 0.4 * random_uniform(&random) : cells[s];
    }
    struct basis basis = basis_new(count, &scratch);
    const double *here = measured_covariances(model, cells, &scratch), step = 1e-7;
    double **move = ARENA_NEW(&scratch, double *, count), *product = ARENA_NEW(&scratch, double, count);
    for (size_t k = 0; k < count; k++) {
        cells[slot[k]] += step;
        move[k] = measured_covariances(model, cells, &scratch);
        cells[slot[k]] -= step;
        vector_add(move[k], -1, here, pairs);
        for (size_t j = 0; j <= k; j++)
            product[j] = vector_dot(move[k], move[j], pairs);
        if (!basis_add(&basis, product))
            return refuse_links(model, slot, product, k, error);
    }
    return true;
}

bool pattern_check_identified(const struct model *model, struct error *error)
{
    return model->roots > 1 && model->structure == STRUCTURE_HIGHER_ORDER ? check_links(model, error)
                                                                          : check_rotation(model, error);
}
