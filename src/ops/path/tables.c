/* The tables of a path. */
#include "ops/path/selection.h"

#include "ops/fit/tables.h"

#include <math.h>

enum { MOST_MORE_DECIMALS = 6, PREVIEW_ROWS = 5 };

void put_lambda(struct table *table, double lambda)
{
    table_put_number(table, "lambda", lambda);
    int *more = &table_find(table, "lambda")->more_decimals;
    while (*more < MOST_MORE_DECIMALS && fabs(remainder(lambda * pow(10, 3 + *more), 1)) > 1e-6)
        ++*more;
}

static struct table *make_path(const void *facet)
{
    const struct path *path = ((const struct selection *)facet)->path;
    struct table *table = table_new(0);
    for (const struct stop *stop = path->stop; stop < path->stop + path->stops; stop++) {
        table_add_row(table);
        put_lambda(table, stop->lambda);
        table_put_number(table, "loglik", stop->loglik);
        table_put_integer(table, "df", (double)stop->df);
        table_put_number(table, "aic", criterion_at(CRITERION_AIC, stop, path->people));
        table_put_number(table, "bic", criterion_at(CRITERION_BIC, stop, path->people));
        if (!isnan(stop->cv_loglik))
            table_put_number(table, "cv_loglik", stop->cv_loglik);
        table_put_integer(table, "nonzero", (double)stop->nonzero);
        table_put_flag(table, "converged", stop->converged);
    }
    return table;
}

static void add_threshold_row(struct table *table, const struct scheme *scheme, const struct stop *stop,
                              size_t t, size_t class)
{
    const struct threshold *threshold = &scheme->threshold[t];
    table_add_row(table);
    put_lambda(table, stop->lambda);
    table_put_text(table, "item", scheme->model->item[threshold->item].name);
    if (threshold->step)
        table_put_integer(table, "step", threshold->step);
    put_class(table, scheme->model, class);
}

static void put_effect(struct table *table, const struct scheme *scheme, const struct stop *stop,
                       size_t effect)
{
    struct node_pair pair = scheme->pair[effect % scheme->pairs];
    add_threshold_row(table, scheme, stop, effect / scheme->pairs, pair.node);
    if (pair.versus < scheme->model->classes)
        table_put_integer(table, "versus", (double)pair.versus + 1);
    table_put_number(table, "effect", scheme_effect(scheme, stop->x, effect));
}

static struct table *make_effects(const void *facet)
{
    const struct path *path = ((const struct selection *)facet)->path;
    struct table *table = table_new(0);
    table->preview = PREVIEW_ROWS;
    for (size_t s = 0; s < path->stops; s++)
        for (size_t e = 0; e < path->scheme->effects; e++)
            put_effect(table, path->scheme, &path->stop[s], e);
    return table;
}

static struct table *make_difficulties(const void *facet)
{
    const struct path *path = ((const struct selection *)facet)->path;
    const struct scheme *scheme = path->scheme;
    struct table *table = table_new(0);
    for (const struct stop *stop = path->stop; stop < path->stop + path->stops; stop++)
        for (size_t t = 0; t < scheme->thresholds; t++)
            for (size_t g = 0; g < scheme->model->classes; g++) {
                add_threshold_row(table, scheme, stop, t, g);
                table_put_number(table, "b", stop->x[scheme->threshold[t].at[g]]);
            }
    return table;
}

static struct table *make_populations(const void *facet)
{
    const struct path *path = ((const struct selection *)facet)->path;
    const struct model *model = path->scheme->model;
    g_autofree double *cells = g_new(double, model->cells);
    struct table *table = table_new(0);
    for (size_t s = 0; s < path->stops; s++) {
        scheme_cells(path->scheme, path->stop[s].x, cells);
        for (size_t g = 0; g < model->classes; g++) {
            const double *own = cells + g * model->slots;
            table_add_row(table);
            put_lambda(table, path->stop[s].lambda);
            put_class(table, model, g);
            table_put_number(table, "share",
                             model->group ? group_share(path->search->layout, g) : own[SHARE_SLOT]);
            table_put_number(table, "mean", own[trait_slot(0) + SLOT_MEAN]);
            table_put_number(table, "sd", sqrt(own[trait_slot(0) + SLOT_VARIANCE]));
        }
    }
    return table;
}

static struct table *chosen_effects(const struct selection *selection, bool zeros_too)
{
    const struct scheme *scheme = selection->path->scheme;
    const struct stop *stop = &selection->path->stop[selection->stop];
    struct table *table = table_new(0);
    for (size_t e = 0; e < scheme->effects; e++) {
        if (!zeros_too && scheme_effect(scheme, stop->x, e) == 0)
            continue;
        put_effect(table, scheme, stop, e);
        if (selection->bootstrap) {
            struct bootstrapped found = bootstrap_effect(selection->bootstrap, e);
            table_put_number(table, "se", found.se);
            table_put_number(table, "p_boot", found.p_boot);
        }
    }
    /* With no rows there are still the columns. */
    table_column(table, "lambda", COLUMN_NUMBER);
    table_column(table, "item", COLUMN_TEXT);
    table_column(table, "class", COLUMN_INTEGER);
    table_column(table, "effect", COLUMN_NUMBER);
    return table;
}

static struct table *make_dif(const void *selection)
{
    return chosen_effects(selection, false);
}

static struct table *make_bootstrap(const void *selection)
{
    return chosen_effects(selection, true);
}

static struct table *make_verdict(const void *selection)
{
    return selection_verdict(selection);
}

static struct table *make_starts(const void *facet)
{
    return starts_table(((const struct selection *)facet)->path->search);
}

static bool has_bootstrap(const void *facet)
{
    return ((const struct selection *)facet)->bootstrap;
}

const struct table_maker path_tables[] = {
    {"dif", "the effects that are not zero at the chosen lambda", .make = make_dif},
    {"verdict", "what was found, in words", .make = make_verdict},
    {"path", "the fit at each lambda", .make = make_path},
    {"effects", "every effect at every lambda", .make = make_effects},
    {"difficulties", "each class's difficulties at every lambda", make_difficulties, .on_request = true},
    {"populations", "each class's share, mean and SD at every lambda", make_populations, .on_request = true},
    {"bootstrap", "the standard error and p_boot of every effect, zeros too", make_bootstrap, true,
     has_bootstrap},
    {"starts", "where each start of the unpenalized fit led", make_starts, .on_request = true},
    {0},
};
