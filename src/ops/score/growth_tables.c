#include "ops/score/growth_tables.h"

#include "ops/fit/checks/diagnostics.h"
#include "ops/fit/tables.h"

static void add_row(struct table *table, const struct growth_calibration *growth, size_t group)
{
    table_add_row(table);
    if (growth->design.once->group)
        table_put_text(table, "group", growth->design.once->group_labels[group]);
}

static void add_occasion(struct table *table, const struct growth_calibration *growth, size_t group,
                         size_t trait, size_t occasion)
{
    static const char *const names[GROWTH_FIGURES] = {"mean",    "sd",          "gain",
                                                      "gain_sd", "correlation", "gain_difference"};
    const struct model *once = growth->design.once;
    size_t now = occasion * once->traits + trait;
    add_row(table, growth, group);
    if (once->traits > 1)
        table_put_text(table, "trait", once->trait[trait].name);
    table_put_text(table, "occasion", growth->design.label[occasion]);
    struct growth_subject subject = {group, now, occasion ? now - once->traits : now};
    enum growth_figure end = !occasion ? FIGURE_GAIN : group ? GROWTH_FIGURES : FIGURE_GAIN_DIFFERENCE;
    for (enum growth_figure figure = 0; figure < end; figure++)
        put_with_error(table, names[figure], 0, growth_figure(growth->fit, subject, figure));
}

static struct table *make_occasions(const void *component)
{
    const struct growth_calibration *growth = component;
    struct table *table = table_new(0);
    for (size_t g = 0; g < growth->design.once->classes; g++)
        for (size_t t = 0; t < growth->design.once->traits; t++)
            for (size_t o = 0; o < growth->design.occasions; o++)
                add_occasion(table, growth, g, t, o);
    return table;
}

static struct table *make_correlations(const void *component)
{
    const struct growth_calibration *growth = component;
    const struct model *model = growth->fit->model;
    struct table *table = table_new(0);
    for (size_t g = 0; g < model->classes; g++)
        for (size_t t = 0; t < model->traits; t++)
            for (size_t u = t + 1; u < model->traits; u++) {
                struct estimate r =
                    growth_figure(growth->fit, (struct growth_subject){g, u, t}, FIGURE_CORRELATION);
                add_row(table, growth, g);
                table_put_text(table, "trait", model->trait[t].name);
                table_put_text(table, "other", model->trait[u].name);
                table_put_number(table, "r", r.value);
                table_put_number(table, "se", r.se);
            }
    return table;
}

static struct table *make_drift(const void *component)
{
    const struct growth_calibration *growth = component;
    const struct model *model = growth->fit->model;
    g_autoptr(GArray) drifts = growth_drift(growth->fit);
    struct table *table = table_new(0);
    for (size_t d = 0; d < drifts->len; d++) {
        const struct drift *drift = &g_array_index(drifts, struct drift, d);
        table_add_row(table);
        table_put_text(table, "item", model->item[drift->item].name);
        table_put_text(table, "occasion", growth->design.label[growth->design.occasion_of[drift->item]]);
        table_put_number(table, "shift", drift->shift);
        table_put_number(table, "se", drift->se);
        table_put_number(table, "p", erfc(fabs(drift->shift / drift->se) * M_SQRT1_2));
    }
    table_adjust_p(table);
    double *flag = table_column(table, "drifts", COLUMN_FLAG)->numbers;
    for (size_t row = 0; row < table->rows; row++) {
        double adjusted = table_number(table, "p_adjusted", row);
        flag[row] = isnan(adjusted) ? NAN : adjusted < DISCOVERY_RATE;
    }
    return table;
}

static struct table *make_model_fit(const void *component)
{
    struct expected_counts *counts = expected_counts_new(((const struct growth_calibration *)component)->fit);
    struct table *table = table_of_overall_fit(counts);
    expected_counts_free(counts);
    return table;
}

const struct table_maker growth_tables[] = {
    {"occasions", "the population's mean, spread and gain, free of measurement error",
     .make = make_occasions},
    {"correlations", "between every two occasions and traits", make_correlations, .on_request = true},
    {"drift", "how much harder each repeated item is than equal items would have it", .make = make_drift},
    {"model_fit", "overall fit, over all occasions", make_model_fit, .on_request = true},
    {0},
};
