#include "estimate/mcmc/chains.h"
#include "estimate/mcmc/draws.h"
#include "estimate/mcmc/sampler.h"
#include "ops/job.h"
#include "support/operate.h"

#include <gsl/gsl_statistics_double.h>

static const double *column_of(struct result *run, const char *name)
{
    const struct column *column = table_find(table_in(run, "draws"), name);
    CHECK(column);
    return column->numbers;
}

/* In d dimensions the kinetic energy has mean d / 2, and on a near-normal posterior lp__ has variance d / 2.
 */
TEST(the_samplers_columns_have_the_moments_that_theory_gives)
{
    enum { DRAWS = 1000, ALL = 2 * DRAWS };
    struct result *run = operate_on("mcmc", "lsat7", "chains=2 draws=1000 seed=1");
    const double *lp = column_of(run, "lp__"), *energy = column_of(run, "energy__");
    double half = summary_of(run, "parameters") / 2, jumps = 0;
    for (size_t i = 0; i < ALL; i++)
        CHECK(energy[i] + lp[i] >= 0);
    CHECK_NEAR(gsl_stats_mean(energy, 1, ALL) + gsl_stats_mean(lp, 1, ALL), half, 0.2);
    CHECK_NEAR(gsl_stats_variance(lp, 1, ALL), half, 0.6);
    for (size_t i = 1; i < DRAWS; i++)
        jumps += pow(energy[i] - energy[i - 1], 2);
    CHECK_NEAR(number_in(run, "chains", "ebfmi", 0), jumps / gsl_stats_tss(energy, 1, DRAWS), 1e-6);
    CHECK(summary_of(run, "saturated") == 0 && gsl_stats_min(column_of(run, "treedepth__"), 1, ALL) >= 1);
}

TEST(divergent_draws_are_marked_and_survive_an_extension)
{
    struct result *first = operate_on("mcmc", "lsat7", "classes=2 warmup=0 draws=30 seed=1");
    struct result *run = operate("extend", NULL, first, NULL, "draws=20");
    CHECK(summary_of(first, "divergences") > 0);
    CHECK_NEAR(200 * gsl_stats_mean(column_of(run, "divergent__"), 1, 200), summary_of(run, "divergences"),
               1e-6);
    CHECK(column_of(run, "energy__")[29] == column_of(first, "energy__")[29]);
}

TEST(a_random_walk_has_no_tree_and_no_energy)
{
    struct result *run = operate_on("mcmc", "lsat7", "sampler=metropolis draws=10 seed=1");
    CHECK(table_find(table_in(run, "draws"), "lp__") && !table_find(table_in(run, "draws"), "energy__"));
    CHECK(!table_find(run->summary, "ebfmi_min"));
}

TEST(the_samplers_columns_are_saved)
{
    struct outcome outcome = test_shell(
        "cd %s; ogive -e 'a = ogive.mcmc(\"lsat7\", { chains = 2, draws = 1000, seed = 1 })\n"
        "ogive.save(\"run.ogive\", { results = { m1 = a } }); a:write(\"a.csv\", { table = \"draws\" })\n"
        "ogive.open(\"run.ogive\").m1:write(\"b.csv\", { table = \"draws\" })' && cmp a.csv b.csv && head -1 "
        "b.csv",
        test_folder());
    CHECK_CONTAINS(outcome.out, "lp__,divergent__,treedepth__,energy__");
}

/* With a thousand people the priors hardly count, so all three criteria are near the maximum's AIC. */
TEST(aic_is_taken_at_the_mode_and_dic_counts_the_parameters)
{
    struct result *run = operate_on("mcmc", "lsat7", "draws=500 seed=1"),
                  *fit = operate_on("fit", "lsat7", "");
    CHECK(summary_of(run, "aic") == summary_of(operate_on("mcmc", "lsat7", "draws=4 seed=1"), "aic"));
    CHECK_NEAR(summary_of(run, "aic"), summary_of(fit, "aic"), 0.5);
    CHECK_NEAR(number_in(run, "criteria", "p_dic", 0), summary_of(fit, "parameters"), 0.5);
    CHECK_NEAR(number_in(run, "criteria", "dic", 0), summary_of(fit, "aic"), 1);
}

TEST(a_run_starts_from_a_fit_of_the_same_model_only)
{
    struct result *fit = operate_on("fit", "mental_rotation", "classes=2 seed=1");
    struct request *request =
        request_with("mcmc", "mental_rotation", NULL, "classes=2 warmup=10 draws=4 seed=1");
    struct error error;
    CHECK(request_set_source(request, "start", NULL, fit, &error));
    struct request *other = request_copy(request);
    struct result *run = fulfil(request);
    CHECK(table_in(run, "starts")->rows == 1);
    CHECK_NEAR(summary_of(run, "loglik"), summary_of(fit, "loglik"), 10);
    CHECK(request_set(other, "classes", "3", &error) && !request_run(other, &error));
    CHECK_CONTAINS(error.message, "is of another model");
    request_free(other);
}

static double first_spread(const char *options)
{
    const struct table *warmup = table_in(operate_on("mcmc", "lsat7", options), "warmup");
    return gsl_stats_sd(table_find(warmup, "b[item1]")->numbers, 1, warmup->rows);
}

TEST(scatter_sets_how_far_apart_the_chains_start)
{
    double ratio = first_spread("sampler=metropolis chains=32 warmup=1 draws=4 seed=1 scatter=20") /
                   first_spread("sampler=metropolis chains=32 warmup=1 draws=4 seed=1 scatter=5");
    CHECK_NEAR(ratio, 4, 1);
}

TEST(a_run_saved_without_the_samplers_columns_gains_them_when_extended)
{
    struct outcome outcome =
        test_shell("ogive -e 'old = ogive.open(\"tests/fixtures/workspaces/format1.ogive\").m2\n"
                   "lp = old:extend{ draws = 5 }:columns(\"draws\").lp__\n"
                   "print(old:columns(\"draws\").lp__, lp[30], lp[31] < 0)'");
    CHECK_CONTAINS(outcome.out, "nil\tnil\ttrue");
}

static double standard_normal(void *context G_GNUC_UNUSED, const double *y, double *gradient)
{
    *gradient = -*y;
    return -*y * *y / 2;
}

/* In one dimension a trajectory turns within a time of pi, which 255 steps of 1e-6 never near. */
TEST(trees_of_tiny_steps_are_counted_as_saturated)
{
    SCRATCH(scratch);
    void *workspace = sampler_nuts.prepare(1, &scratch);
    struct random random = random_stream(1, 0);
    double y = 0, gradient = 0;
    struct position position = {&y, &gradient, 0};
    struct chain_status status;
    struct chains chains = {.count = 1, .iterations = 10, .status = &status, .draws = draws_new(1, 1, 10)};
    for (size_t i = 0; i < chains.iterations; i++) {
        struct transition move =
            sampler_nuts.move(workspace, &(struct density){1, standard_normal, NULL},
                              (struct pace){i < 3 ? 1e-6 : 1, LENGTH_BY_TREE}, &random, &position);
        draws_put(chains.draws, 0, i, false, &y);
        draws_put_sampler(chains.draws, 0, i,
                          (double[]){position.log_density, move.diverged, move.depth, move.energy});
    }
    chains_review_sampler(&chains, 0);
    CHECK(status.saturated == 3);
    draws_release(chains.draws);
}
