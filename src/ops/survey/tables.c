#include "ops/survey/survey.h"

#include "model/bank/bank.h"
#include "ops/fit/tables.h"

#include <gsl/gsl_cdf.h>

const char *survey_trait_name(const struct survey *survey, size_t trait)
{
    return survey->plan.traits > 1 ? survey->bank->trait[trait] : NULL;
}

const char *survey_group_name(const struct survey *survey, size_t group)
{
    return group < survey->plan.groups ? survey->by->labels[group] : "(all)";
}

static void add_row(struct table *table, const struct survey *survey, size_t trait, size_t group)
{
    table_add_row(table);
    if (survey_trait_name(survey, trait))
        table_put_text(table, "trait", survey_trait_name(survey, trait));
    table_put_text(table, "group", survey_group_name(survey, group));
}

/* Adds the rows of one trait and group. */
typedef void (*row_maker)(struct table *table, const struct survey *survey, size_t trait, size_t group);

static struct table *for_each_group(const struct survey *survey, row_maker add)
{
    struct table *table = table_new(0);
    for (size_t t = 0; t < survey->plan.traits; t++)
        for (size_t g = 0; g <= survey->plan.groups; g++)
            add(table, survey, t, g);
    return table;
}

static void add_group(struct table *table, const struct survey *survey, size_t trait, size_t group)
{
    const struct pooled_figure *figure = survey_figures_of(&survey->figures, &survey->plan, trait, group);
    add_row(table, survey, trait, group);
    table_put_integer(table, "n", survey->figures.people[group]);
    put_with_interval(table, "mean", figure[FIGURE_MEAN].estimate);
    table_put_number(table, "sd", figure[FIGURE_SD].estimate.value);
    table_put_number(table, "se_sd", figure[FIGURE_SD].estimate.se);
    if (isnan(figure[FIGURE_MEAN].estimate.se))
        table_put_text(table, "note",
                       survey->figures.people[group] > 1 ? "one cluster: no error" : "too few");
}

static void add_difference(struct table *table, const struct survey *survey, size_t trait, size_t group)
{
    struct pooled_figure figure =
        survey_figures_of(&survey->figures, &survey->plan, trait, group)[FIGURE_DIFFERENCE];
    if (group == 0 || group == survey->plan.groups)
        return;
    add_row(table, survey, trait, group);
    table_put_text(table, "versus", survey_group_name(survey, 0));
    put_with_interval(table, "difference", figure.estimate);
    double t = fabs(figure.estimate.value / figure.estimate.se);
    table_put_number(table, "df", isfinite(t) ? figure.df : NAN);
    table_put_number(table, "p", isfinite(t) ? 2 * gsl_cdf_tdist_Q(t, figure.df) : NAN);
}

static void add_percentiles(struct table *table, const struct survey *survey, size_t trait, size_t group)
{
    const struct pooled_figure *figure = survey_figures_of(&survey->figures, &survey->plan, trait, group);
    for (size_t p = 0; p < survey->plan.percentiles; p++) {
        add_row(table, survey, trait, group);
        g_autofree char *percent = g_strdup_printf("%g", 100 * survey->plan.share_below[p]);
        table_put_text(table, "percentile", percent);
        put_with_interval(table, "estimate", figure[FIRST_PERCENTILE + p].estimate);
    }
}

/* The interval is taken in log odds, so that it stays between 0 and 1. */
static struct estimate as_share(struct estimate share)
{
    double odds = share.value / (1 - share.value),
           factor = exp((share.upper - share.value) / (share.value * (1 - share.value)));
    share.lower = 1 / (1 + factor / odds);
    share.upper = 1 / (1 + 1 / (factor * odds));
    return share;
}

static void add_shares(struct table *table, const struct survey *survey, size_t trait, size_t group)
{
    const struct pooled_figure *figure = survey_figures_of(&survey->figures, &survey->plan, trait, group);
    for (size_t c = 0; c < survey->plan.cuts; c++) {
        add_row(table, survey, trait, group);
        table_put_number(table, "cut", survey->plan.cut[c]);
        table_put_text(table, "level", survey->scale.level[c + 1]);
        put_with_interval(table, "share",
                          as_share(figure[FIRST_PERCENTILE + survey->plan.percentiles + c].estimate));
    }
}

static struct table *make_groups(const void *survey)
{
    return for_each_group(survey, add_group);
}

static struct table *make_differences(const void *survey)
{
    return for_each_group(survey, add_difference);
}

static struct table *make_percentiles(const void *survey)
{
    return for_each_group(survey, add_percentiles);
}

static struct table *make_shares(const void *survey)
{
    return for_each_group(survey, add_shares);
}

static struct table *make_persons(const void *component)
{
    const struct survey *survey = component;
    const struct survey_plan *plan = &survey->plan;
    struct table *table = table_of_persons(plan->data);
    const char **group = survey->by ? table_column(table, "group", COLUMN_TEXT)->texts : NULL;
    for (size_t n = 0; group && n < table->rows; n++)
        group[n] = plan->group[n] < 0 ? NULL : survey_group_name(survey, plan->group[n]);
    size_t width = plan->draws * plan->traits;
    for (size_t v = 0; v < width; v++) {
        g_autofree char *ending = survey->bank ? bank_column_ending(survey->bank, 1, v % plan->traits) : NULL,
                        *name = g_strdup_printf("pv%zu%s", v / plan->traits + 1, ending ?: "");
        double *column = table_column(table, name, COLUMN_NUMBER)->numbers;
        for (size_t n = 0; n < table->rows; n++)
            column[n] = plan->value[n * width + v];
    }
    return table;
}

static bool has_differences(const void *survey)
{
    return ((const struct survey *)survey)->plan.groups > 1;
}

bool survey_has_cuts(const void *survey)
{
    return ((const struct survey *)survey)->plan.cuts;
}

bool survey_has_percentiles(const void *survey)
{
    return ((const struct survey *)survey)->plan.percentiles;
}

const struct table_maker survey_tables[] = {
    {"groups", "each group's mean and standard deviation", .make = make_groups},
    {"differences", "each group's mean less the first's", make_differences, false, has_differences},
    {"shares", "the share of each group at or above each cut", make_shares, false, survey_has_cuts},
    {"percentiles", "the values below which so much of each group lies", make_percentiles, false,
     survey_has_percentiles},
    {"persons", "each person's plausible values, on the reporting scale", make_persons, .on_request = true},
    {0},
};
