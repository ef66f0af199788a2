/* The tables of a many-facet model (Linacre 1989). */
#include "ops/fit/checks/diagnostics.h"

#include "base/text.h"
#include "data/ratings.h"
#include "estimate/combinations.h"
#include "ops/fit/tables.h"

#include <gsl/gsl_cdf.h>
#include <string.h>

enum { MAX_NAMED = 3 };

/* The mean squares of several items together. */
struct pooled {
    double squares, variance, ratios, answers, chance_variance;
};

static void pool(struct pooled *sum, struct mean_squares item)
{
    sum->squares += item.infit * item.variance;
    sum->variance += item.variance;
    sum->ratios += item.outfit * item.answers;
    sum->answers += item.answers;
    sum->chance_variance += pow(item.infit_sd * item.variance, 2);
}

/* Misfit is both large and beyond what chance gives any of `tests` such rows. */
static void put_fit(struct table *table, struct pooled sum, size_t tests)
{
    double infit = sum.squares / sum.variance, sd = sqrt(sum.chance_variance) / sum.variance;
    table_put_number(table, "infit", infit);
    table_put_number(table, "outfit", sum.ratios / sum.answers);
    table_put_flag(table, "misfit",
                   fabs(infit - 1) >
                       fmax(INFIT_SLACK, sd * gsl_cdf_ugaussian_Qinv(DISCOVERY_RATE / 2 / (double)tests)));
}

static struct table *make_facets(const void *component)
{
    const struct fit *fit = ((const struct fit_diagnostics *)component)->fit;
    const struct ratings *ratings = fit->model->ratings;
    const struct expected_counts *expected_counts = diagnostics_expected_counts(component);
    if (!expected_counts)
        return NULL;
    g_autofree struct pooled *squares = g_new0(struct pooled, ratings->levels);
    for (size_t i = 0; i < fit->model->items; i++)
        for (size_t f = 0; f < ratings->facets; f++)
            pool(&squares[ratings->facet[f].first + ratings_level(ratings, i, f)],
                 expected_counts_mean_squares(expected_counts, i));
    g_autofree struct estimate *severity =
        fit_combinations(fit, 0, fit->model->item_predictors->severity, ratings->levels);
    g_autofree struct level_use *use = ratings_tally(fit->data);
    struct table *table = table_new(0);
    for (const struct facet *facet = ratings->facet; facet < ratings->facet + ratings->facets; facet++)
        for (size_t l = facet->first; l < facet->first + facet->levels; l++) {
            table_add_row(table);
            table_put_text(table, "facet", facet->name);
            put_term(table, fit, facet->labels[l - facet->first], severity[l], false);
            put_fit(table, squares[l], facet->levels);
            table_put_integer(table, "n", use[l].people);
            table_put_number(table, "mean", use[l].points / use[l].answers);
            table_put_number(table, "agreement", use[l].agreements / use[l].pairs);
        }
    return table;
}

/* A threshold at the mean severity; or for step 0, the location. */
static struct combination at_mean_severity(const struct model *model, size_t i, int step, struct arena *arena)
{
    const struct ratings *ratings = model->ratings;
    g_autofree double *by_slot = g_new0(double, model->slots);
    if (step)
        by_slot[intercept_slot(&model->item[i], step - 1)] = 1;
    else
        location_add(by_slot, &model->item[i], 1);
    for (size_t f = 0; f < ratings->facets; f++)
        combination_add(
            by_slot, model->item_predictors->severity[ratings->facet[f].first + ratings_level(ratings, i, f)],
            -1);
    return combination_of(by_slot, model->slots, arena);
}

static void put_rated_item(struct table *table, const struct fit *fit, const struct rated_item *rated)
{
    const struct model *model = fit->model;
    const struct model_item *item = &model->item[rated->first];
    SCRATCH(scratch);
    struct combination sum[MAX_CATEGORIES];
    int figures = item->categories > 2 ? item->categories : 1;
    for (int k = 0; k < figures; k++)
        sum[k] = at_mean_severity(model, rated->first, k, &scratch);
    g_autofree struct estimate *estimate = fit_combinations(fit, 0, sum, figures);
    table_put_text(table, "rated_item", rated->name);
    if (item->type->slope)
        put_with_error(table, "a", 0, fit_estimate(fit, (struct quantity){slope_slot(item, 0), false}));
    for (int k = 0; k < figures; k++)
        put_with_error(table, k ? "b" : "location", k, estimate[k]);
}

static struct table *make_rated_items(const void *component)
{
    const struct fit *fit = ((const struct fit_diagnostics *)component)->fit;
    const struct ratings *ratings = fit->model->ratings;
    const struct expected_counts *expected_counts = diagnostics_expected_counts(component);
    struct table *table = expected_counts ? table_new(0) : NULL;
    for (const struct rated_item *rated = ratings->rated;
         table && rated < ratings->rated + ratings->rated_items; rated++) {
        if (!rated->count)
            continue;
        struct pooled squares = {0};
        for (size_t i = rated->first; i < rated->first + rated->count; i++)
            pool(&squares, expected_counts_mean_squares(expected_counts, i));
        table_add_row(table);
        put_rated_item(table, fit, rated);
        put_fit(table, squares, ratings->rated_items);
    }
    return table;
}

/* How far the levels differ beyond their errors (Wright and Masters 1982). */
static struct table *make_separation(const void *component)
{
    const struct ratings *ratings = ((const struct fit_diagnostics *)component)->fit->model->ratings;
    const struct table *levels = diagnostics_table(component, "facets");
    struct table *table = levels ? table_new(0) : NULL;
    for (const struct facet *facet = ratings->facet; table && facet < ratings->facet + ratings->facets;
         facet++) {
        double variance = 0, error = 0;
        for (size_t l = facet->first; l < facet->first + facet->levels; l++) {
            variance += pow(table_number(levels, "estimate", l), 2) / (double)facet->levels;
            error += pow(table_number(levels, "se", l), 2) / (double)facet->levels;
        }
        double beyond = variance < error ? 0 : variance - error;
        table_add_row(table);
        table_put_text(table, "facet", facet->name);
        table_put_integer(table, "levels", (double)facet->levels);
        table_put_number(table, "sd", sqrt(variance));
        table_put_number(table, "rmse", sqrt(error));
        table_put_number(table, "true_sd", sqrt(beyond));
        table_put_number(table, "separation", sqrt(beyond / error));
        table_put_number(table, "reliability", beyond / variance);
    }
    return table;
}

/* Some rows of a table, which are of one sort and have their names in `column`. */
struct judged_rows {
    const char *sort, *table, *column;
    size_t first, count;
};

static void judge_fit(struct table *verdict, const struct table *table, struct judged_rows rows)
{
    g_autoptr(GPtrArray) misfits = g_ptr_array_new_with_free_func(g_free);
    for (size_t row = rows.first; row < rows.first + rows.count; row++)
        if (table_number(table, "misfit", row) == 1)
            g_ptr_array_add(
                misfits,
                g_strdup_printf("%s is %s", table_text(table, rows.column, row),
                                table_number(table, "infit", row) > 1 ? "erratic" : "too predictable"));
    g_autoptr(GString) list = g_string_new("");
    text_append_list(list, (const char *const *)misfits->pdata, misfits->len, MAX_NAMED);
    if (misfits->len)
        verdict_add(verdict, false, "By %s, %u of %zu misfit%s: %s (%s).", rows.sort, misfits->len,
                    rows.count, misfits->len == 1 ? "s" : "", list->str, rows.table);
    else
        verdict_add(verdict, true, "No %s misfits.", rows.sort);
}

static void judge_facet(struct table *verdict, const struct table *levels, const struct facet *facet)
{
    judge_fit(verdict, levels,
              (struct judged_rows){facet->name, "facets", "term", facet->first, facet->levels});
    const double *severity = table_find(levels, "estimate")->numbers + facet->first;
    size_t least = 0, most = 0;
    for (size_t l = 0; l < facet->levels; l++) {
        least = severity[l] < severity[least] ? l : least;
        most = severity[l] > severity[most] ? l : most;
    }
    verdict_add(verdict, true,
                "Severity by %s runs from %+.2f for %s to %+.2f for %s, and the scores allow for it.",
                facet->name, severity[least], facet->labels[least], severity[most], facet->labels[most]);
}

void verdict_add_facets(struct table *verdict, const struct fit_diagnostics *diagnostics)
{
    const struct ratings *ratings = diagnostics->fit->model->ratings;
    const struct table *levels = diagnostics_table(diagnostics, "facets");
    for (size_t f = 0; levels && f < ratings->facets; f++) {
        g_autofree size_t *set = g_new0(size_t, ratings->facet[f].levels);
        size_t sets = ratings_linked_sets(diagnostics->fit->data, f, set);
        if (sets > 1)
            verdict_add(verdict, false,
                        "The levels of %s fall into %zu sets that share nobody, so their severities rest on "
                        "an assumption (see the notes).",
                        ratings->facet[f].name, sets);
        judge_facet(verdict, levels, &ratings->facet[f]);
    }
    const struct table *items = diagnostics_table(diagnostics, "rated_items");
    if (items)
        judge_fit(verdict, items, (struct judged_rows){"item", "rated_items", "rated_item", 0, items->rows});
}

bool diagnostics_has_facets(const void *component)
{
    return ((const struct fit_diagnostics *)component)->fit->model->ratings;
}

const struct table_maker facet_tables[] = {
    {"facets", "each rater's severity, and fit", make_facets, false, diagnostics_has_facets},
    {"rated_items", "each item's difficulty at the mean severity, and its fit", make_rated_items, false,
     diagnostics_has_facets},
    {"separation", "how far the raters differ, beyond their errors", make_separation, false,
     diagnostics_has_facets},
    {0},
};
