#include "estimate/growth.h"

#include "base/pool.h"
#include "base/vector.h"
#include "model/moments.h"

#include <string.h>

static const struct model_item *find_item(const struct model *model, const char *name)
{
    const struct model_item *item = model->item;
    while (strcmp(item->name, name) != 0)
        item++;
    return item;
}

static bool loads_on(const struct model_item *item, size_t trait)
{
    for (size_t s = 0; s < item->slopes; s++)
        if (item->loads_on[s] == trait)
            return true;
    return false;
}

static bool check_links(const struct growth_design *design, const struct model *model, size_t trait,
                        struct error *error)
{
    size_t traits = design->once->traits;
    unsigned linked = 1;
    for (size_t round = 0; round < design->occasions; round++)
        for (size_t i = 0; i < model->items; i++) {
            const struct model_item *item = &model->item[i];
            if (!item->repeats || !loads_on(item, design->occasion_of[i] * traits + trait))
                continue;
            unsigned both =
                1U << design->occasion_of[i] | 1U << design->occasion_of[item->repeats - model->item];
            linked |= both & linked ? both : 0;
        }
    int apart = g_bit_nth_lsf(~linked, -1);
    return (size_t)apart >= design->occasions ||
           fail(error,
                "No common item%s%s links occasion %s to %s, so a gain cannot be told from an easier test. "
                "Repeat some items under the same names, or give a bank that has them all on one scale.",
                traits > 1 ? " of " : "", traits > 1 ? design->once->trait[trait].name : "",
                design->label[apart], *design->label);
}

static void add_traits(const struct growth_design *design, struct model *model)
{
    const struct model *once = design->once;
    model_drop_traits(model);
    for (size_t o = 0; o < design->occasions; o++)
        for (size_t t = 0; t < once->traits; t++) {
            g_autofree char *name = g_strconcat(once->trait[t].name, "_", design->label[o], NULL);
            model_add_trait(model, once->traits > 1 ? name : design->label[o],
                            design->chain ? (int)o - 1 : -1);
        }
}

static void add_items(const struct growth_design *design, struct model *model)
{
    g_autoptr(GHashTable) first = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < model->items; i++) {
        struct model_item *item = &model->item[i];
        const struct model_item *like = find_item(design->once, item->name);
        item->type = like->type;
        for (size_t s = 0; s < like->slopes; s++)
            model_load_item(model, item, design->occasion_of[i] * design->once->traits + like->loads_on[s]);
        if (!(item->repeats = g_hash_table_lookup(first, item->name)))
            g_hash_table_insert(first, (void *)item->name, item);
    }
}

struct model *growth_model(const struct growth_design *design, struct error *error)
{
    const struct model *once = design->once;
    if (design->occasions * once->traits > MAX_ROOTS) {
        fail(error,
             "%zu traits at %zu occasions make %zu, and the limit is %d. Take fewer subtests at a time.",
             once->traits, design->occasions, design->occasions * once->traits, MAX_ROOTS);
        return NULL;
    }
    struct model *model = model_new(design->data->item, design->data->items);
    model->structure = design->chain ? STRUCTURE_HIGHER_ORDER : STRUCTURE_CORRELATED;
    model->longitudinal = true;
    model->occasions = design->occasions;
    model->group = once->group;
    model->group_labels = once->group_labels;
    model->upper_classes = once->upper_classes;
    model->equal = EQUAL_DIFFICULTIES | EQUAL_SLOPES | EQUAL_GUESSING;
    add_traits(design, model);
    add_items(design, model);
    bool sound = true;
    for (size_t t = 0; sound && t < once->traits; t++)
        sound = check_links(design, model, t, error);
    if (!sound)
        g_clear_pointer(&model, model_free);
    return model;
}

/* The first occasion's traits, and their pairs, come first in the whole model's. */
static void take_first_occasion(const struct model *whole, const double *from, const struct model *once,
                                double *cells)
{
    memcpy(cells, from, trait_slot(once->traits) * sizeof *cells);
    memcpy(cells + trait_slot(once->traits), from + trait_slot(whole->traits), once->pairs * sizeof *cells);
    for (const struct model_item *item = once->item; item < once->item + once->items; item++)
        memcpy(cells + item->slot, from + find_item(whole, item->name)->slot, item->slots * sizeof *cells);
}

static void take_links(struct bank *bank, const struct fit *fit)
{
    struct occasion_link *link = ARENA_NEW(&bank->arena, struct occasion_link, fit->model->occasions);
    for (size_t o = 0; o < fit->model->occasions; o++) {
        const double *trait = fit->cell + trait_slot(o);
        link[o] = (struct occasion_link){trait[SLOT_MEAN], trait[SLOT_LOADING], trait[SLOT_VARIANCE]};
    }
    bank_set_links(bank, link, fit->model->occasions);
}

struct bank *growth_bank(const struct fit *fit, const struct model *once, const char *name)
{
    const struct model *whole = fit->model;
    g_autofree double *cells = g_new0(double, once->cells);
    for (size_t g = 0; g < once->classes; g++) {
        take_first_occasion(whole, fit->cell + model_cell(whole, g, 0), once, cells + model_cell(once, g, 0));
        cells[model_cell(once, g, SHARE_SLOT)] = once->group ? group_share(fit->search->layout, g) : 1;
    }
    struct bank *bank = bank_from_model(name, once, cells);
    bank->occasions = whole->occasions;
    if (model_is_tree(whole))
        take_links(bank, fit);
    for (size_t g = 0; !bank->link && g < once->classes; g++)
        bank[g].over_time = population_of_model(&bank->arena, whole, fit->cell + model_cell(whole, g, 0));
    return bank;
}

static double figure_at(const struct model *model, const double *cells, struct growth_subject subject,
                        enum growth_figure figure)
{
    if (figure == FIGURE_GAIN_DIFFERENCE)
        return figure_at(model, cells, subject, FIGURE_GAIN) -
               figure_at(model, cells, (struct growth_subject){0, subject.trait, subject.earlier},
                         FIGURE_GAIN);
    double mean[MAX_ROOTS], matrix[MAX_ROOTS * MAX_ROOTS];
    model_moments(model, cells + model_cell(model, subject.group, 0), mean, matrix);
    size_t now = subject.trait, then = subject.earlier, traits = model->traits;
    double variance = matrix[now * (traits + 1)], before = matrix[then * (traits + 1)],
           covariance = matrix[now * traits + then];
    const double figures[] = {mean[now], sqrt(variance), mean[now] - mean[then],
                              sqrt(fmax(variance + before - 2 * covariance, 0)),
                              covariance / sqrt(variance * before)};
    return figures[figure];
}

/* In a chain, every link bears on a figure. Otherwise only the two traits' own cells do. */
static bool bears_on(const struct model *model, size_t slot, struct growth_subject subject)
{
    size_t trait = (slot - trait_slot(0)) / TRAIT_SLOTS;
    if (slot >= trait_slot(model->traits))
        return subject.trait != subject.earlier && slot == pair_slot(model, subject.trait, subject.earlier);
    return model_is_tree(model) || trait == subject.trait || trait == subject.earlier;
}

struct estimate growth_figure(const struct fit *fit, struct growth_subject subject, enum growth_figure figure)
{
    const double step = 1e-6;
    const struct model *model = fit->model;
    const struct solution *solution = &fit->search->solution;
    g_autofree double *cells = g_memdup2(fit->cell, model->cells * sizeof *cells),
                      *gradient = g_new0(double, model->cells);
    double value = figure_at(model, cells, subject, figure);
    for (size_t g = 0; g <= subject.group; g += MAX(subject.group, 1))
        for (size_t slot = trait_slot(0); slot < population_slots(model); slot++) {
            size_t cell = model_cell(model, g, slot);
            if (!bears_on(model, slot, subject))
                continue;
            cells[cell] += step;
            gradient[cell] = (figure_at(model, cells, subject, figure) - value) / step;
            cells[cell] = fit->cell[cell];
        }
    double variance = solution->covariance ? solution_variance(solution, solution->covariance, gradient) : 0;
    return fit_wald_estimate(fit, value, variance > 0 ? sqrt(variance) : NAN, FLAG_NONE);
}

struct drifting {
    const struct fit *fit;
    double *gradient; /* by cell, at the fit */
    GArray *drifts;
};

static void find_gradient(const struct fit *fit, const double *cells, double *gradient)
{
    struct likelihood *likelihood = likelihood_new(fit->search->layout, &fit->grid, DOUBLE_PRECISION);
    likelihood_pass(likelihood, cells, &(struct findings){.gradient = gradient});
    likelihood_free(likelihood);
}

static void test_item(void *context, size_t index)
{
    const double step = 1e-5;
    const struct drifting *drifting = context;
    const struct fit *fit = drifting->fit;
    const struct model *model = fit->model;
    struct drift *drift = &g_array_index(drifting->drifts, struct drift, index);
    const struct model_item *item = &model->item[drift->item];
    SCRATCH(scratch);
    double *cells = ARENA_COPY(&scratch, fit->cell, model->cells),
           *direction = ARENA_NEW(&scratch, double, model->cells);
    for (size_t g = 0; g < model->classes; g++)
        for (int k = 0; k < item->categories - 1; k++)
            direction[model_cell(model, g, intercept_slot(item, k))] = -cells[slope_slot(item, 0)];
    vector_add(cells, step, direction, model->cells);
    double *cross = ARENA_NEW(&scratch, double, model->cells);
    find_gradient(fit, cells, cross);
    vector_add(cross, -1, drifting->gradient, model->cells);
    double score = vector_dot(direction, drifting->gradient, model->cells),
           own = -vector_dot(direction, cross, model->cells) / step;
    /* What the other parameters could absorb is no evidence. */
    const struct solution *solution = &fit->search->solution;
    double information =
        own - solution_variance(solution, solution->inverse_information, cross) / (step * step);
    if (information > 0.01 * own) {
        drift->shift = score / information;
        drift->se = 1 / sqrt(information);
    }
}

GArray *growth_drift(const struct fit *fit)
{
    g_autofree double *gradient = g_new0(double, fit->model->cells);
    struct drifting drifting = {fit, gradient, g_array_new(false, false, sizeof(struct drift))};
    for (size_t i = 0; i < fit->model->items; i++)
        if (fit->model->item[i].repeats)
            g_array_append_vals(drifting.drifts, &(struct drift){i, NAN, NAN}, 1);
    find_gradient(fit, fit->cell, gradient);
    parallel_for(fit->search->solution.covariance ? drifting.drifts->len : 0, test_item, &drifting);
    return drifting.drifts;
}
