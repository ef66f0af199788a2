/* What a multilevel fit says about the clusters together, and about each one. */
#include "ops/fit/multilevel.h"

#include "base/vector.h"
#include "estimate/derived.h"
#include "model/clusters/members.h"
#include "model/likelihood.h"
#include "model/multilevel.h"
#include "model/regression.h"
#include "model/shares.h"
#include "ops/fit/tables.h"
#include "ops/picture.h"

#include <gsl/gsl_sort.h>

enum { DRAWS = 120, FEW_CLUSTERS = 20 };

/* Wald's interval on the scale of the log or the logit, where it covers better and stays in range. */
static struct estimate bounded(const struct fit *fit, struct estimate estimate, bool is_share)
{
    if (fit->chains)
        return estimate;
    double value = estimate.value, rest = is_share ? 1 - value : 1;
    double factor = exp(fmin((estimate.upper - value) / (value * rest), 100));
    if (isnan(estimate.se))
        return estimate;
    estimate.lower = is_share ? value / (value + rest * factor) : value / factor;
    estimate.upper = is_share ? value / (value + rest / factor) : value * factor;
    return estimate;
}

static void put_figure(struct table *table, const char *column, struct estimate estimate)
{
    put_with_interval(table, column, estimate);
    if (estimate.flag)
        table_put_text(table, "note", flag_words[estimate.flag]);
}

/* Every estimated cell of the population. */
static GArray *population_cells(const struct model *model)
{
    GArray *cells = g_array_new(false, false, sizeof(size_t));
    for (const struct parameter *own = model->parameter; own < model->parameter + model->parameters; own++)
        if (own->item < 0)
            g_array_append_val(cells, own->cell);
    return cells;
}

/* A parameter that the classes share has been moved in its first cell only. */
static double shared_value(const struct model *model, const double *cells, size_t class, size_t slot)
{
    size_t cell = model_cell(model, class, slot);
    return cells[model->parameter_of[cell] < 0 ? cell : model->parameter[model->parameter_of[cell]].cell];
}

static double between_variance(const struct model *model, const double *cells, size_t class, double *within)
{
    double variance = shared_value(model, cells, class, trait_slot(0) + SLOT_VARIANCE);
    if (model_predicts_trait(model))
        variance -= regression_explained(model, class, cells + effect_slot(model, 0), 0, NULL);
    double between = variance * shared_value(model, cells, class, icc_slot(model));
    *within = variance - between;
    return between;
}

static void evaluate_variances(void *context, const double *cells, double *value)
{
    const struct model *model = context;
    for (size_t g = 0; g < model->classes; g++)
        value[2 * g] = between_variance(model, cells, g, &value[2 * g + 1]);
}

static struct estimate icc_of(const struct fit *fit, size_t class)
{
    size_t cell = model_cell(fit->model, class, icc_slot(fit->model));
    return bounded(fit, fit_estimate(fit, (struct quantity){cell, false}), true);
}

static void put_component(struct table *table, const struct model *model, size_t class, const char *term,
                          struct estimate estimate)
{
    table_add_row(table);
    table_put_text(table, "term", term);
    if (class != SIZE_MAX && model->classes > 1)
        put_class(table, model, class);
    put_figure(table, "estimate", estimate);
}

static struct table *make_multilevel(const void *component)
{
    const struct fit *fit = component;
    const struct model *model = fit->model;
    g_autoptr(GArray) cells = population_cells(model);
    g_autofree struct estimate *variance = g_new(struct estimate, 2 * model->classes);
    fit_derive(fit, (struct derivation){2 * model->classes, evaluate_variances, (void *)model, cells},
               variance);
    struct table *table = table_new(0);
    bool by_group = model->multilevel->by_group;
    for (size_t g = 0; g < model->classes; g++) {
        struct estimate icc = icc_of(fit, g), between = variance[2 * g];
        if (g == 0 || by_group)
            put_component(table, model, by_group ? g : SIZE_MAX, "icc", icc);
        put_component(table, model, g, "between variance",
                      bounded(fit, icc.flag ? wald_estimate(between.value, NAN, icc.flag) : between, false));
        put_component(table, model, g, "within variance", bounded(fit, variance[2 * g + 1], false));
    }
    return table;
}

static void evaluate_mixes(void *context, const double *cells, double *value)
{
    struct shares *shares = context;
    bool found = shares_update(shares, cells);
    for (size_t k = 0; k < shares->cluster_classes; k++)
        for (size_t g = 0; g < shares->model->classes; g++)
            *value++ = found ? shares_in_cluster_class(shares, k, g) : NAN;
}

static void put_share(struct table *table, const struct fit *fit, size_t cluster_class, const char *term,
                      struct estimate estimate)
{
    table_add_row(table);
    table_put_integer(table, "cluster_class", (double)cluster_class + 1);
    table_put_text(table, "term", term);
    put_figure(table, "estimate", bounded(fit, estimate, true));
}

static struct table *make_cluster_classes(const void *component)
{
    const struct fit *fit = component;
    const struct model *model = fit->model;
    SCRATCH(scratch);
    g_autoptr(GArray) cells = population_cells(model);
    struct estimate mix[MAX_CLUSTER_CLASSES * MAX_CLASSES];
    fit_derive(fit,
               (struct derivation){model_cluster_classes(model) * model->classes, evaluate_mixes,
                                   shares_new(model, &scratch), cells},
               mix);
    struct table *table = table_new(0);
    for (size_t k = 0; k < model_cluster_classes(model); k++) {
        put_share(table, fit, k, "share of clusters",
                  fit_estimate(fit, (struct quantity){cluster_share_slot(model, k), false}));
        for (size_t g = 0; g < model->classes; g++)
            put_share(table, fit, k, arena_printf(&scratch, "share in class %zu", g + 1),
                      mix[k * model->classes + g]);
    }
    return table;
}

/* By cluster: the mean over its people of the intercept's standard deviation in their group or class. */
static void find_units(const struct fit *fit, const double *cells, double *unit)
{
    const struct model *model = fit->model;
    const struct multilevel *levels = model->multilevel;
    const int32_t *group = dataset_groups(fit->data, model);
    g_autofree double *sd = g_new0(double, model->classes), *people = g_new0(double, levels->clusters);
    for (size_t g = 0; g < model->classes; g++)
        sd[group ? g : 0] +=
            cells[model_cell(model, g, SHARE_SLOT)] * sqrt(between_variance(model, cells, g, &(double){0}));
    for (size_t n = 0; n < levels->persons; n++) {
        size_t j = levels->cluster_of[n];
        unit[j] += (sd[group ? group[n] : 0] - unit[j]) / ++people[j];
    }
}

/* As in struct findings, but on the trait's scale and averaged over the draws. The caller frees it. */
static double *cluster_posteriors(const struct fit *fit, size_t width)
{
    size_t clusters = fit->model->multilevel->clusters, draws = fit_sample_count(fit, DRAWS);
    double *mean = g_new0(double, (clusters * width));
    g_autofree double *cells = g_new(double, fit->model->cells), *own = g_new0(double, (clusters * width)),
                      *unit = g_new0(double, clusters);
    struct likelihood *likelihood = likelihood_new(fit->search->layout, &fit->grid, DOUBLE_PRECISION);
    for (size_t draw = 0; draw < draws; draw++) {
        fit_sample(fit, draw, draws, cells);
        likelihood_pass(likelihood, cells, &(struct findings){.clusters = own});
        find_units(fit, cells, unit);
        for (size_t j = 0; j < clusters; j++) {
            own[j * width + CLUSTER_MEAN] *= unit[j];
            own[j * width + CLUSTER_SQUARE] *= unit[j] * unit[j];
        }
        vector_add(mean, 1 / (double)draws, own, clusters * width);
    }
    likelihood_free(likelihood);
    return mean;
}

static void put_memberships(struct table *table, const double *membership, size_t count)
{
    size_t likeliest = 0;
    for (size_t k = 1; k < count; k++)
        likeliest = membership[k] > membership[likeliest] ? k : likeliest;
    table_put_integer(table, "cluster_class", (double)likeliest + 1);
    for (size_t k = 0; k < count; k++) {
        g_autofree char *name = g_strdup_printf("p_%zu", k + 1);
        table_put_number(table, name, membership[k]);
    }
}

static struct table *make_clusters(const void *component)
{
    const struct fit *fit = component;
    const struct model *model = fit->model;
    size_t count = model_cluster_classes(model), width = CLUSTER_MEMBERSHIP + count;
    g_autofree double *posteriors = cluster_posteriors(fit, width);
    struct table *table = table_new(0);
    for (size_t j = 0; j < model->multilevel->clusters; j++) {
        const double *own = posteriors + j * width;
        table_add_row(table);
        table_put_text(table, "cluster", model->multilevel->label[j]);
        table_put_integer(table, "n", fit->search->layout->members->size[j]);
        if (model_has_intercept(model)) {
            double se = sqrt(fmax(own[CLUSTER_SQUARE] - pow(own[CLUSTER_MEAN], 2), 0));
            put_figure(table, "intercept", wald_estimate(own[CLUSTER_MEAN], se, FLAG_NONE));
        }
        if (count > 1)
            put_memberships(table, own + CLUSTER_MEMBERSHIP, count);
    }
    return table;
}

static bool has_intercept(const void *fit)
{
    return model_has_intercept(((const struct fit *)fit)->model);
}

static bool has_cluster_classes(const void *fit)
{
    return model_cluster_classes(((const struct fit *)fit)->model) > 1;
}

const struct table_maker multilevel_tables[] = {
    {"multilevel", "the intraclass correlation, and the variances between and within clusters",
     make_multilevel, false, has_intercept},
    {"cluster_classes", "each class of clusters: its share, and the classes of its people",
     make_cluster_classes, false, has_cluster_classes},
    {"clusters", "each cluster's posterior intercept and class", make_clusters, .on_request = true},
    {0},
};

static void draw_intercepts(struct plot *plot, const void *component, struct chosen_row chosen)
{
    const struct table *table = result_table(chosen.result, "clusters", &(struct error){0});
    g_autofree size_t *order = g_new(size_t, table->rows);
    gsl_sort_index(order, table_find(table, "intercept")->numbers, 1, table->rows);
    struct series whiskers = plot_add(plot, SERIES_WHISKERS, NULL, 2 * table->rows);
    plot_fade(plot);
    struct series points = plot_add(plot, SERIES_MARKERS, NULL, table->rows);
    for (size_t rank = 0; rank < table->rows; rank++) {
        whiskers.x[2 * rank] = whiskers.x[2 * rank + 1] = points.x[rank] = (double)rank + 1;
        whiskers.y[2 * rank] = table_number(table, "lower", order[rank]);
        whiskers.y[2 * rank + 1] = table_number(table, "upper", order[rank]);
        points.y[rank] = table_number(table, "intercept", order[rank]);
        if (chosen.table == table && chosen.row == order[rank])
            plot_mark(plot, (struct mark){ALONG_X, points.x[rank], .cursor = true});
    }
    plot_mark(plot, (struct mark){ALONG_Y, .at = 0});
    plot->axis[ALONG_X] = (struct axis){"rank", .range = {0, (double)table->rows + 1}};
    plot->axis[ALONG_Y].label = "intercept";
    plot_title(plot, "Each %s, with its 95%% interval",
               ((const struct fit *)component)->model->multilevel->name);
}

static void draw_mixes(struct plot *plot, const void *component, struct chosen_row chosen)
{
    const struct model *model = ((const struct fit *)component)->model;
    const struct table *table = result_table(chosen.result, "cluster_classes", &(struct error){0});
    for (size_t k = 0, row = 0; k < model_cluster_classes(model); k++) {
        const char *label = arena_printf(&plot->arena, "cluster class %zu (%.0f%%)", k + 1,
                                         100 * table_number(table, "estimate", row++));
        struct series line = plot_add(plot, SERIES_LINE, label, model->classes);
        struct series whiskers = plot_add_companion(plot, SERIES_WHISKERS, 2 * model->classes);
        for (size_t g = 0; g < model->classes; g++, row++) {
            whiskers.x[2 * g] = whiskers.x[2 * g + 1] = line.x[g] = (double)g + 1;
            whiskers.y[2 * g] = table_number(table, "lower", row);
            whiskers.y[2 * g + 1] = table_number(table, "upper", row);
            line.y[g] = table_number(table, "estimate", row);
        }
    }
    const char **names = ARENA_NEW(&plot->arena, const char *, model->classes + 1);
    for (size_t g = 0; g < model->classes; g++)
        names[g] = arena_printf(&plot->arena, "%zu", g + 1);
    plot->axis[ALONG_X] = (struct axis){"class", {0.5, (double)model->classes + 0.5}, .names = names};
    plot->axis[ALONG_Y] = (struct axis){"share", .range = {0, 1}};
    plot_title(plot, "The people in each class of clusters");
}

const struct picture_maker multilevel_pictures[] = {
    {"clusters", "the clusters' intercepts, in order", "multilevel clusters", draw_intercepts, true,
     has_intercept},
    {"cluster_classes", "the classes of the people in each class of clusters", "cluster_classes clusters",
     draw_mixes, false, has_cluster_classes},
    {0},
};

void result_add_multilevel(struct result *result, const struct fit *fit)
{
    const struct multilevel *levels = fit->model->multilevel;
    if (!model_is_multilevel(fit->model))
        return;
    result_attach(result, "fit", (void *)fit, NULL, multilevel_tables);
    result_add_pictures(result, fit, multilevel_pictures);
    table_put_integer(result->summary, "clusters", (double)levels->clusters);
    if (levels->intercept && !levels->by_group)
        table_put_number(result->summary, "icc", fit->cell[icc_slot(fit->model)]);
    if (levels->clusters < FEW_CLUSTERS && !fit->chains)
        result_note(result,
                    "With only %zu clusters, maximum likelihood understates how they vary, and its intervals "
                    "are too short. Those of mcmc are not.",
                    levels->clusters);
}
