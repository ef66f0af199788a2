/* How well a fit measures, and how well it would predict. */
#include "ops/fit/checks/diagnostics.h"

#include "estimate/checks/criteria.h"
#include "estimate/checks/curves.h"
#include "estimate/checks/testing.h"
#include "ops/fit/tables.h"

#include <math.h>

enum { INFORMATION_POINTS = 29 };

static struct table *make_reliability(const void *component)
{
    const struct fit *fit = ((const struct fit_diagnostics *)component)->fit;
    const struct persons *persons = diagnostics_persons(component);
    size_t traits = fit->model->traits;
    SCRATCH(scratch);
    const double *weight = dataset_weights(fit->data, &scratch);
    struct table *table = table_new(0);
    for (size_t t = 0; t < traits; t++) {
        struct moments sums = {0};
        for (size_t n = 0; n < persons->count; n++)
            if (persons->answered[n])
                moments_add(&sums, weight[n], persons->mean[n * traits + t], persons->sd[n * traits + t]);
        double spread = fmax(moments_variance(&sums), 0), error = sums.yy / sums.n;
        table_add_row(table);
        table_put_text(table, "trait", fit->model->trait[t].name);
        table_put_number(table, "reliability", spread / (spread + error));
        table_put_number(table, "se", sqrt(error));
        table_put_number(table, "sd", sqrt(spread));
    }
    return table;
}

static struct table *make_information(const void *component)
{
    const struct fit *fit = ((const struct fit_diagnostics *)component)->fit;
    struct table *table = table_new(0);
    SCRATCH(scratch);
    for (size_t t = 0; t < fit->model->traits; t++)
        for (size_t g = 0; g < fit->model->classes; g++) {
            struct span span = span_new(fit, t, g, INFORMATION_POINTS, &scratch);
            double information[INFORMATION_POINTS];
            span_test_information(span, t, information);
            for (size_t q = 0; q < span.count; q++) {
                table_add_row(table);
                table_put_text(table, "trait", fit->model->trait[t].name);
                put_class(table, fit->model, g);
                table_put_number(table, "theta", span.theta[q]);
                table_put_number(table, "information", information[q]);
                table_put_number(table, "se", information[q] > 0 ? 1 / sqrt(information[q]) : NAN);
            }
        }
    return table;
}

void put_criteria(struct table *table, const struct criteria *criteria)
{
    table_put_number(table, "loo", criteria->loo);
    table_put_number(table, "se_loo", criteria->se_loo);
    table_put_number(table, "p_loo", criteria->p_loo);
    table_put_number(table, "waic", criteria->waic);
    table_put_number(table, "p_waic", criteria->p_waic);
    table_put_number(table, "pareto_k_max", criteria->pareto_k_max);
    table_put_integer(table, "pareto_k_high", criteria->unreliable);
    table_put_number(table, "dic", criteria->dic);
    table_put_number(table, "p_dic", criteria->p_dic);
}

static struct table *make_criteria(const void *component)
{
    struct criteria *criteria = criteria_new(((const struct fit_diagnostics *)component)->fit);
    struct table *table = table_new(1);
    put_criteria(table, criteria);
    table_put_integer(table, "draws", (double)criteria->draws);
    criteria_free(criteria);
    return table;
}

const struct table_maker precision_tables[] = {
    {"reliability", "the reliability of each trait's scores", make_reliability, .on_request = true},
    {"information", "test information and standard error along each trait", make_information, true,
     diagnostics_has_grids},
    {"criteria", "WAIC, DIC and PSIS-LOO, with Pareto k", make_criteria, true, diagnostics_has_draws},
    {0},
};
