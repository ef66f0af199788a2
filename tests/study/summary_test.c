/* The statistics and their errors, against textbook formulas and a jackknife done the long way. */
#include "ops/picture.h"
#include "study/studies.h"

#include <gsl/gsl_statistics_double.h>

enum { REPLICATIONS = 30, ITEMS = 4 };

static const double *raw(struct result *result, const char *column)
{
    return table_find(table_in(result, "replications"), column)->numbers;
}

TEST(simple_statistics_have_their_textbook_errors)
{
    write_study("replications = 30, replicate = function(_, r)\n"
                "  local x = 1e6 + r.normal()\n"
                "  return { estimate = x, truth = 1e6, lower = x - 1, upper = x + 1, big = x > 1e6 } end,\n"
                "tables = { { name = 't', columns = { 'mean', 'sd', 'bias', 'rmse', 'coverage', "
                "'percent(big)' } } }");
    struct result *result = run_study("");
    double error[REPLICATIONS], squares[REPLICATIONS], covered = 0, big = 0, n = REPLICATIONS;
    for (size_t i = 0; i < REPLICATIONS; i++) {
        error[i] = raw(result, "estimate")[i] - 1e6;
        squares[i] = error[i] * error[i];
        covered += (fabs(error[i]) <= 1) / n;
        big += (error[i] > 0) / n;
    }
    double sd = gsl_stats_sd(error, 1, REPLICATIONS), rmse = sqrt(gsl_stats_mean(squares, 1, REPLICATIONS));
    CHECK_NEAR(number_in(result, "t", "bias", 0), gsl_stats_mean(error, 1, REPLICATIONS), 1e-12);
    CHECK_NEAR(number_in(result, "t", "bias_mcse", 0), sd / sqrt(n), 1e-12);
    CHECK_NEAR(number_in(result, "t", "mean_mcse", 0), sd / sqrt(n), 1e-8);
    CHECK_NEAR(number_in(result, "t", "sd", 0), sd, 1e-12);
    CHECK_NEAR(number_in(result, "t", "rmse", 0), rmse, 1e-12);
    CHECK_NEAR(number_in(result, "t", "coverage", 0), covered, 1e-12);
    CHECK_NEAR(number_in(result, "t", "coverage_mcse", 0), sqrt(covered * (1 - covered) / (n - 1)), 1e-12);
    CHECK_NEAR(number_in(result, "t", "percent_big", 0), 100 * big, 1e-10);
}

TEST(the_error_of_an_rmse_is_its_spread_from_study_to_study)
{
    write_study(
        "conditions = { k = (function(k) for i = 1, 400 do k[i] = i end return k end) {} },\n"
        "replications = 30, replicate = function(_, r) return { estimate = r.normal(), truth = 0 } end,\n"
        "tables = { { name = 't', columns = 'rmse' } }");
    const struct table *table = table_in(run_study(""), "t");
    double claimed = gsl_stats_mean(table_find(table, "rmse_mcse")->numbers, 1, table->rows);
    CHECK_NEAR(claimed / gsl_stats_sd(table_find(table, "rmse")->numbers, 1, table->rows), 1, 0.1);
}

/* The mean or the standard deviation over items of their RMSEs, without one replication. */
static double over_items(const double *estimate, size_t without, bool spread)
{
    double rmse[ITEMS] = {0};
    for (size_t i = 0; i < ITEMS; i++) {
        for (size_t r = 0; r < REPLICATIONS; r++)
            rmse[i] += r == without ? 0 : pow(estimate[r * ITEMS + i], 2);
        rmse[i] = sqrt(rmse[i] / (REPLICATIONS - (without < REPLICATIONS)));
    }
    return (spread ? gsl_stats_sd : gsl_stats_mean)(rmse, 1, ITEMS);
}

TEST(an_average_over_items_takes_its_error_across_replications)
{
    write_study("replications = 30, replicate = function(_, r)\n"
                "  local shared, x = r.normal(), {}\n"
                "  for i = 1, 4 do x[i] = shared + i * r.normal() end\n"
                "  return { item = { 'a', 'b', 'c', 'd' }, estimate = x, truth = 0 } end,\n"
                "tables = { { name = 't', over = 'item', columns = { 'rmse', 'sd of rmse' } } }");
    struct result *result = run_study("");
    static const char *const names[][2] = {{"rmse", "rmse_mcse"}, {"sd_rmse", "sd_rmse_mcse"}};
    for (int spread = 0; spread <= 1; spread++) {
        double left_out[REPLICATIONS];
        for (size_t r = 0; r < REPLICATIONS; r++)
            left_out[r] = over_items(raw(result, "estimate"), r, spread);
        CHECK_NEAR(number_in(result, "t", names[spread][0], 0),
                   over_items(raw(result, "estimate"), REPLICATIONS, spread), 1e-12);
        CHECK_NEAR(number_in(result, "t", names[spread][1], 0),
                   sqrt(gsl_stats_tss(left_out, 1, REPLICATIONS) * (REPLICATIONS - 1) / REPLICATIONS), 1e-10);
    }
}

TEST(one_batch_of_observations_gives_an_error_and_counts_the_absent)
{
    write_study("replications = 1, replicate = function(_, r)\n"
                "  local x, y = {}, {}\n"
                "  for i = 1, 2003 do y[i] = r.normal(); x[i] = 0.6 * y[i] + r.normal(0, 0.8) end\n"
                "  x[2001], x[2002], x[2003] = 0 / 0, math.huge, nil\n"
                "  return { estimate = x, truth = y } end,\n"
                "tables = { { name = 't', unit = 'observation', columns = { 'correlation', 'error_sd' } },\n"
                "           { name = 'whole', columns = 'bias' } }");
    struct result *result = run_study("");
    double r = gsl_stats_correlation(raw(result, "estimate"), 1, raw(result, "truth"), 1, 2000);
    CHECK_NEAR(number_in(result, "t", "correlation", 0), r, 1e-12);
    CHECK_NEAR(r, 0.6, 0.05);
    CHECK_NEAR(number_in(result, "t", "correlation_mcse", 0) / ((1 - r * r) / sqrt(2000)), 1, 0.1);
    CHECK_NEAR(number_in(result, "t", "error_sd", 0), sqrt(0.8), 0.05);
    CHECK(number_in(result, "t", "units", 0) == 2000 && number_in(result, "t", "absent", 0) == 3);
    CHECK(!table_find(table_in(result, "whole"), "bias_mcse"));
}

TEST(pooled_conditions_add_nothing_to_the_error_by_differing)
{
    write_study("conditions = { shift = { 0, 100 } }, replications = 10,\n"
                "replicate = function(c, r) return { estimate = c.shift + r.number } end,\n"
                "tables = { { name = 't', by = {}, columns = 'mean' } }");
    struct result *result = run_study("");
    CHECK_NEAR(number_in(result, "t", "mean", 0), 55.5, 1e-12);
    CHECK_NEAR(number_in(result, "t", "mean_mcse", 0), sqrt(55.0 / 6 / 10), 1e-12);
}

static const char LABELLED[] =
    "conditions = { size = { 'small', 'large' }, n = { 20, 10 } }, replications = 100,\n"
    "replicate = function(c, r)\n"
    "  for _, choice in ipairs { 0.1, 'BIC', 'AIC' } do\n"
    "    r.add { choice = choice, estimate = c.n + r.number % 2 } end end,\n"
    "tables = { { name = 't', by = { 'size', 'choice' }, where = { n = 10 }, columns = 'mean', paper = [[\n"
    "    size  choice  mean\n"
    "    small BIC     10.68\n"
    "    small AIC     10.70\n"
    "    small 0.10    −1.00\n"
    "    large BIC     - ]] },\n"
    "  { name = 'all', by = { 'size', 'choice', 'n' }, columns = 'mean' } },\n"
    "figures = { { name = 'f', table = 'all', x = 'n', y = 'mean', panel = 'size', where = { choice = 'AIC' "
    "} } }";

TEST(the_paper_is_marked_where_it_differs_by_more_than_both_errors)
{
    write_study(LABELLED);
    struct result *result = run_study("");
    CHECK(table_in(result, "t")->rows == 6);
    CHECK_TEXT(text_in(result, "t", "size", 0), "small");
    CHECK_TEXT(text_in(result, "t", "choice", 0), "BIC");
    CHECK_TEXT(text_in(result, "t", "choice", 2), "0.1");
    /* Ours is 10.5 with an error of 0.0503, so 2.626 x 0.0503 x sqrt 2 + 0.005 = 0.192 is allowed. */
    CHECK_TEXT(text_in(result, "t", "mean_differs", 0), NULL);
    CHECK_TEXT(text_in(result, "t", "mean_differs", 1), "*");
    CHECK(number_in(result, "t", "mean_paper", 2) == -1);
    CHECK(isnan(number_in(result, "t", "mean_paper", 3)));
    CHECK_CONTAINS(result->notes->pdata[0], "Of 3 figures set beside the paper's, 2 differ");
}

TEST(a_rate_of_all_allows_for_chance_and_a_thinner_column_says_so)
{
    write_study("conditions = { k = { 1, 2 } }, replicate = function(_, r)\n"
                "  return { found = true, se = r.number <= 60 and r.number or nil } end,\n"
                "tables = { { name = 't', columns = { 'power = percent(found)', 'se = mean(se)' },\n"
                "             paper = { { k = 1, power = 99.1 }, { k = 2, power = 70.5 } } } }");
    struct result *result = run_study("");
    CHECK_TEXT(text_in(result, "t", "power_differs", 0), NULL);
    CHECK_TEXT(text_in(result, "t", "power_differs", 1), "*");
    CHECK(number_in(result, "t", "units", 0) == 100 && number_in(result, "t", "se_units", 0) == 60);
}

TEST(a_figure_shows_the_panel_of_the_chosen_row_and_is_written_whole)
{
    write_study(LABELLED);
    struct result *result = run_study("figures=*.svg");
    struct plot *plot = result_picture(result, "f", "all", 11, &(struct error){0});
    CHECK_TEXT(plot->title, "f: large");
    CHECK(plot_series(plot, 0)->count == 2 && plot_series(plot, 0)->x[1] == 20);
    CHECK_NEAR(plot_series(plot, 0)->y[1], 20.5, 1e-12);
    plot_free(plot);
    CHECK(g_file_test("f.svg", G_FILE_TEST_EXISTS));
}

TEST(a_misspelt_field_is_named)
{
    write_study("replications = 2, replicate = function() return { power = 1 } end,\n"
                "tables = { { name = 't', columns = 'rate(pwoer)' } }");
    CHECK_CONTAINS(run_study("")->notes->pdata[0], "no row that it keeps has all of pwoer");
}
