/* The tables of a fit's linear models: for the trait, for the classes and for the items. */
#include "ops/fit/tables.h"

#include "base/vector.h"
#include "estimate/combinations.h"
#include "estimate/derived.h"
#include "model/conditional.h"
#include "model/relation.h"

enum { INTERCEPT, RESIDUAL_VARIANCE, R_SQUARED, TRAIT_FIGURES };

/* Figures that follow from the cells, for one class. */
struct figures {
    const struct model *model;
    size_t class, root;
    struct conditional *conditional; /* with predictors of class */
};

void put_term(struct table *table, const struct fit *fit, const char *term, struct estimate estimate,
              bool tested)
{
    table_put_text(table, "term", term);
    put_with_interval(table, "estimate", estimate);
    if (tested && !fit->chains)
        table_put_number(table, "p", fit_wald_p(fit, pow(estimate.value / estimate.se, 2), 1));
}

static void put_effect(struct table *table, const struct fit *fit, size_t cell)
{
    put_term(table, fit, model_slot(fit->model, cell % fit->model->slots).owner,
             fit_estimate(fit, (struct quantity){cell, false}), true);
    if (note_on_cell(fit, cell))
        table_put_text(table, "note", note_on_cell(fit, cell));
}

static void list_cells(GArray *cells, size_t first, size_t count)
{
    for (size_t cell = first; cell < first + count; cell++)
        g_array_append_val(cells, cell);
}

static void derive_figures(const struct fit *fit, size_t class, size_t root, struct derivation derivation,
                           struct estimate *estimate)
{
    const struct model *model = fit->model;
    SCRATCH(scratch);
    struct figures figures = {model, class, root,
                              model_predicts_class(model) ? conditional_new(model, 0, &scratch) : NULL};
    g_autoptr(GArray) cells = g_array_new(false, false, sizeof(size_t));
    list_cells(cells, model_cell(model, class, trait_slot(root)), SLOT_LOADING);
    list_cells(cells, root_effect_slot(model, root, 0), model->regression->trait.terms);
    for (size_t g = 1; figures.conditional && g < model->classes; g++) {
        list_cells(cells, model_cell(model, g, SHARE_SLOT), 1);
        list_cells(cells, model_cell(model, g, class_effect_slot(model, 0)), model->regression->class.terms);
    }
    derivation.context = &figures;
    derivation.cells = cells;
    fit_derive(fit, derivation, estimate);
}

/* Among the members of a latent class that has predictors of its own. */
static double mean_prediction(const struct figures *figures, const double *cells, const double *effect)
{
    const struct model *model = figures->model;
    const struct regression *regression = model->regression;
    double sum = conditional_update(figures->conditional, cells) ? 0 : NAN;
    for (size_t r = 0, terms = regression->trait.terms; r < regression->rows; r++)
        sum += regression->weight[r] *
               figures->conditional->shares->share[r * model->classes + figures->class] *
               vector_dot(regression->trait.value + r * terms, effect, terms);
    return sum / cells[model_cell(model, figures->class, SHARE_SLOT)];
}

static void evaluate_trait(void *context, const double *cells, double *value)
{
    const struct figures *figures = context;
    const struct model *model = figures->model;
    const struct predictors *predictors = &model->regression->trait;
    const double *general = cells + model_cell(model, figures->class, trait_slot(figures->root)),
                 *effect = cells + root_effect_slot(model, figures->root, 0),
                 *mean = predictors->mean + (model->group ? figures->class * predictors->terms : 0);
    double explained = regression_explained(model, figures->class, effect, 0, NULL);
    value[INTERCEPT] = general[SLOT_MEAN] - vector_dot(mean, effect, predictors->terms);
    if (figures->conditional)
        value[INTERCEPT] -= mean_prediction(figures, cells, effect);
    value[RESIDUAL_VARIANCE] = general[SLOT_VARIANCE] - explained;
    value[R_SQUARED] = explained / general[SLOT_VARIANCE];
}

static void add_trait_row(struct table *table, const struct model *model, size_t root, size_t class)
{
    table_add_row(table);
    table_put_text(table, "trait", model->trait[root].name);
    if (class != SIZE_MAX && model->classes > 1)
        put_class(table, model, class);
}

static void add_regression(struct table *table, const struct fit *fit, size_t root)
{
    static const char *const names[] = {"(intercept)", "(residual variance)", "(R squared)"};
    const struct model *model = fit->model;
    for (size_t k = 0; k < model->regression->trait.terms; k++) {
        add_trait_row(table, model, root, SIZE_MAX);
        put_effect(table, fit, root_effect_slot(model, root, k));
    }
    for (size_t g = 0; g < model->classes; g++) {
        struct estimate estimate[TRAIT_FIGURES];
        derive_figures(fit, g, root, (struct derivation){TRAIT_FIGURES, .evaluate = evaluate_trait},
                       estimate);
        bool at_limit = estimate[R_SQUARED].value > MAX_EXPLAINED - 1e-4;
        for (int f = 0; f < TRAIT_FIGURES; f++) {
            bool flagged = at_limit && f != INTERCEPT;
            add_trait_row(table, model, root, g);
            put_term(table, fit, names[f],
                     flagged ? wald_estimate(estimate[f].value, NAN, FLAG_BOUNDARY) : estimate[f], false);
            if (flagged)
                table_put_text(table, "note", flag_words[FLAG_BOUNDARY]);
        }
    }
}

static struct table *make_regression(const void *component)
{
    const struct fit *fit = component;
    struct table *table = table_new(0);
    for (size_t t = 0; t < fit->model->roots; t++)
        add_regression(table, fit, t);
    return table;
}

static void evaluate_intercepts(void *context, const double *cells, double *value)
{
    const struct figures *figures = context;
    const struct model *model = figures->model;
    const struct predictors *predictors = &model->regression->class;
    bool found = conditional_update(figures->conditional, cells);
    for (size_t g = 0; g < model->classes; g++) {
        const double *effect = cells + model_cell(model, g, class_effect_slot(model, 0));
        value[g] = found ? figures->conditional->shares->intercept[g] -
                               vector_dot(predictors->mean, effect, predictors->terms)
                         : NAN;
    }
}

static struct table *make_class_regression(const void *component)
{
    const struct fit *fit = component;
    const struct model *model = fit->model;
    struct table *table = table_new(0);
    struct estimate intercept[MAX_CLASSES];
    derive_figures(fit, 0, 0, (struct derivation){model->classes, .evaluate = evaluate_intercepts},
                   intercept);
    for (size_t g = 1; g < model->classes; g++) {
        table_add_row(table);
        put_class(table, model, g);
        put_term(table, fit, "(intercept)", intercept[g], true);
        for (size_t k = 0; k < model->regression->class.terms; k++) {
            table_add_row(table);
            put_class(table, model, g);
            put_effect(table, fit, model_cell(model, g, class_effect_slot(model, k)));
        }
    }
    return table;
}

static struct table *make_item_effects(const void *component)
{
    const struct fit *fit = component;
    const struct item_predictors *predictors = fit->model->item_predictors;
    g_autofree struct estimate *estimate = fit_combinations(fit, 0, predictors->effect, predictors->terms);
    struct table *table = table_new(0);
    for (size_t k = 0; k < predictors->terms; k++) {
        table_add_row(table);
        put_term(table, fit, predictors->name[k], estimate[k], true);
    }
    return table;
}

/* The item's mean threshold; or from step 1 on, how far that threshold lies above it. */
static struct combination rating_term(const struct model_item *item, size_t step, struct arena *arena)
{
    size_t steps = item->categories - 1;
    struct combination sum = {steps, ARENA_NEW(arena, size_t, steps), ARENA_NEW(arena, double, steps)};
    for (size_t k = 0; k < steps; k++) {
        sum.slot[k] = intercept_slot(item, k);
        sum.weight[k] = (k + 1 == step) + (step ? -1.0 : 1.0) / (double)steps;
    }
    return sum;
}

static void add_rating_scales(struct table *table, const struct fit *fit, size_t class, bool by_class)
{
    const struct model *model = fit->model;
    SCRATCH(scratch);
    struct combination *sum = ARENA_NEW(&scratch, struct combination, model->slots);
    const char **name = ARENA_NEW(&scratch, const char *, model->slots);
    size_t count = 0;
    for (const struct model_item *item = model->item; item < model->item + model->items; item++)
        for (int k = 1;
             item->type->shared_steps && model_first_of_scale(model, item) == item && k < item->categories;
             k++) {
            name[count] = arena_printf(&scratch, "step %d of %d", k, item->categories - 1);
            sum[count++] = rating_term(item, k, &scratch);
        }
    for (const struct model_item *item = model->item; item < model->item + model->items; item++)
        if (item->type->shared_steps && !model->ratings) {
            name[count] = item->name;
            sum[count++] = rating_term(item, 0, &scratch);
        }
    g_autofree struct estimate *estimate = fit_combinations(fit, class, sum, count);
    for (size_t s = 0; s < count; s++) {
        table_add_row(table);
        if (by_class)
            put_class(table, model, class);
        put_term(table, fit, name[s], estimate[s], false);
    }
}

static struct table *make_rating_scale(const void *component)
{
    const struct fit *fit = component;
    const struct model *model = fit->model;
    bool by_class = false;
    for (size_t g = 1; g < model->classes; g++)
        for (const struct model_item *item = model->item; item < model->item + model->items; item++)
            by_class |= !model_cells_agree(model, intercept_slot(item, 0),
                                           model_cell(model, g, intercept_slot(item, 0)));
    struct table *table = table_new(0);
    for (size_t g = 0; g < (by_class ? model->classes : 1); g++)
        add_rating_scales(table, fit, g, by_class);
    return table;
}

static bool predicts_trait(const void *fit)
{
    return model_predicts_trait(((const struct fit *)fit)->model);
}

static bool predicts_class(const void *fit)
{
    return model_predicts_class(((const struct fit *)fit)->model);
}

static bool predicts_items(const void *fit)
{
    const struct item_predictors *predictors = ((const struct fit *)fit)->model->item_predictors;
    return predictors && predictors->terms;
}

static bool has_rating_scale(const void *component)
{
    const struct model *model = ((const struct fit *)component)->model;
    for (size_t i = 0; i < model->items; i++)
        if (model->item[i].type->shared_steps)
            return true;
    return false;
}

const struct table_maker effect_tables[] = {
    {"regression", "the effects of the predictors on the general trait, or on each correlated one",
     make_regression, false, predicts_trait},
    {"class_regression", "the effects of the class predictors, as log odds against class 1",
     make_class_regression, false, predicts_class},
    {"item_effects", "the effects of the item predictors on difficulty", make_item_effects, false,
     predicts_items},
    {"rating_scale", "the steps that the items share, and each item's location", make_rating_scale, false,
     has_rating_scale},
    {0},
};
