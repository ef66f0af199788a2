/* The priors, the Jacobian and the mending of chains: parts of MCMC that a large sample would hide. */
#include "estimate/mcmc/mcmc.h"
#include "estimate/mcmc/warmup.h"
#include "support/operate.h"

#include <gsl/gsl_randist.h>

static void check_density(const char *setting, double (*pdf)(double))
{
    SCRATCH(scratch);
    struct named_prior named;
    struct error error;
    CHECK(prior_read(setting, &named, &scratch, &error));
    double derivative, first = prior_log_density(&named.prior, 0.5, &derivative);
    for (int step = 1; step < 10; step++) {
        double x = step / 10.0;
        CHECK_NEAR(prior_log_density(&named.prior, x, &derivative) - first, log(pdf(x) / pdf(0.5)), 1e-10);
        CHECK_NEAR(derivative, log(pdf(x + 1e-6) / pdf(x - 1e-6)) / 2e-6, 1e-4);
    }
}

static double normal_pdf(double x)
{
    return gsl_ran_gaussian_pdf(x - 1, 2);
}

static double lognormal_pdf(double x)
{
    return gsl_ran_lognormal_pdf(x, 0.3, 0.6);
}

static double beta_pdf(double x)
{
    return gsl_ran_beta_pdf(x, 5, 17);
}

static double inverse_gamma_pdf(double x)
{
    return gsl_ran_gamma_pdf(1 / x, 3, 1 / 2.0) / (x * x);
}

static double student_t_pdf(double x)
{
    return gsl_ran_tdist_pdf((x + 1) / 0.5, 4);
}

static double cauchy_sd_pdf(double variance)
{
    return gsl_ran_cauchy_pdf(sqrt(variance), 0.7) / sqrt(variance);
}

static double half_normal_pdf(double x)
{
    return gsl_ran_gaussian_pdf(x, 0.8);
}

static double exponential_pdf(double x)
{
    return gsl_ran_exponential_pdf(x, 1 / 3.0);
}

TEST(posterior_priors_are_the_densities_that_they_name)
{
    check_density("difficulty=normal(1,2)", normal_pdf);
    check_density("slope=lognormal(0.3,0.6)", lognormal_pdf);
    check_density("guessing=beta(5,17)", beta_pdf);
    check_density("precision=gamma(3,2)", inverse_gamma_pdf);
    check_density("b[q*]=student_t(4,-1,0.5)", student_t_pdf);
    check_density("sd=cauchy(0,0.7)", cauchy_sd_pdf);
    check_density("slope=half-normal(0.8)", half_normal_pdf);
    check_density("residual_var[a]=exponential(3)", exponential_pdf);
}

TEST(posterior_priors_go_to_the_parameters_that_they_name)
{
    struct result *fit =
        operate_on("fit", "lsat7", "model=2pl priors=b[item?]=normal(0,10),b[ITEM2]=normal(1,0.001)");
    CHECK_NEAR(number_in(fit, "items", "b", 1), 1, 0.001);
    CHECK(number_in(fit, "items", "b", 0) < -1);
    fit = operate_on("fit", "math_exam",
                     "classes=2 starts=3 seed=1 priors=share[2]=dirichlet(9000),share[1]=dirichlet(1000)");
    CHECK_NEAR(number_in(fit, "classes", "share", 1), 0.9, 0.02);
    CHECK_CONTAINS(objection("mcmc", "lsat7", NULL, "priors=b[q1]=normal(0,1)"), "names read like b[item1]");
    CHECK_CONTAINS(objection("mcmc", "lsat7", NULL, "priors=a[item1]=normal(0,1)"), "none of that kind");
    CHECK_CONTAINS(objection("mcmc", "lsat7", NULL, "priors=c[item1]=normal(0,1)"), "It takes beta(a,b)");
}

TEST(posterior_of_a_slope_under_a_normal_prior_can_be_negative)
{
    struct result *run = operate_on("mcmc", "tests/fixtures/cases/negative_slope.csv",
                                    "model=2pl priors=slope=normal(1,2) seed=1");
    CHECK(summary_of(run, "converged") == 1);
    CHECK_NEAR(number_in(run, "items", "a", 9), -1.04, 0.05);
}

static const char FEW_ANSWERS[] =
    "q1,q2,q3\n1,1,1\n1,1,0\n0,0,0\n1,0,1\n0,1,0\n1,1,1\n0,0,0\n1,0,0\n0,0,1\n1,1,1\n";

/* Of those answers, with every difficulty 0, and the first item's slope and guessing as given. */
static double likelihood_of(double slope, double guessing)
{
    double product = 1;
    for (const char *row = strchr(FEW_ANSWERS, '\n') + 1; *row; row += 6) {
        double sum = 0;
        for (int node = -25; node <= 25; node++) {
            double theta = node / 5.0, term = exp(-theta * theta / 2);
            for (size_t i = 0; i < 3; i++) {
                double p = i ? 1 / (1 + exp(-theta)) : guessing + (1 - guessing) / (1 + exp(-slope * theta));
                term *= row[2 * i] == '1' ? p : 1 - p;
            }
            sum += term;
        }
        product *= sum;
    }
    return product;
}

TEST(posterior_of_a_slope_and_guessing_from_ten_people_equals_direct_integration)
{
    double total = 0, mean[2] = {0};
    for (int i = 0; i < 150; i++)
        for (int j = 0; j < 40; j++) {
            double slope = (i + 0.5) / 10, guessing = (j + 0.5) / 40;
            double mass =
                likelihood_of(slope, guessing) * lognormal_pdf(slope) * gsl_ran_beta_pdf(guessing, 2, 6);
            total += mass;
            mean[0] += mass * slope;
            mean[1] += mass * guessing;
        }
    struct result *run = operate_on("mcmc", test_file("few.csv", FEW_ANSWERS),
                                    "types=q1=3pl fix=b[q1]=0,b[q2]=0,b[q3]=0,mean=0,var=1 seed=1 draws=2000 "
                                    "priors=slope=lognormal(0.3,0.6),guessing=beta(2,6)");
    for (size_t p = 0; p < 2; p++)
        CHECK_NEAR(number_in(run, "parameters", "mean", p), mean[p] / total,
                   4 * number_in(run, "parameters", "mcse", p));
}

static struct mcmc *fresh_run(struct result *finished)
{
    const struct mcmc *run = result_component(finished, "run");
    return mcmc_new(run->search,
                    (struct mcmc_settings){&sampler_nuts, 2, 40, 1000, true, 1, .may_warm_again = true});
}

static struct diagnostics steepest_slope_on(struct result *start, const struct nodes *axis, bool corrected)
{
    const struct mcmc *first = result_component(start, "run");
    struct mcmc *run = mcmc_new(first->search, (struct mcmc_settings){&sampler_nuts, 2, 0, 1500, .seed = 1});
    run->grid.axis[0] = axis ? *axis : run->grid.axis[0];
    if (!corrected)
        run->exact_grid = run->grid;
    for (size_t c = 0; c < 2; c++) {
        markov_chain_use_grid(run->markov[c], run->layout, &run->grid);
        run->markov[c]->walk.pace.step_size = 0.7;
    }
    while (mcmc_step(run, 0))
        ;
    struct chains *chains = mcmc_look(run, true);
    size_t p = 0;
    while (!g_str_equal(chains->names[p], "a[item3]"))
        p++;
    struct diagnostics found = chains->diagnostics[p];
    chains_free(chains);
    mcmc_free(run);
    return found;
}

TEST(posterior_draws_on_a_coarse_grid_are_corrected_to_the_fine_one)
{
    struct result *start = operate_on("mcmc", "lsat7", "model=2pl warmup=0 draws=4 seed=1");
    const struct nodes coarse = {8, -5.95, 1.7};
    struct diagnostics fine = steepest_slope_on(start, NULL, false),
                       wrong = steepest_slope_on(start, &coarse, false),
                       mended = steepest_slope_on(start, &coarse, true);
    CHECK(fabs(wrong.mean - fine.mean) > 6 * hypot(mended.mcse, fine.mcse));
    CHECK_NEAR(mended.mean, fine.mean, 3.5 * hypot(mended.mcse, fine.mcse));
}

TEST(posterior_chain_that_loses_a_class_early_starts_again)
{
    struct mcmc *run =
        fresh_run(operate_on("mcmc", "math_exam", "classes=2 starts=3 warmup=0 draws=4 seed=1"));
    g_autofree double *x = g_memdup2(run->search->mode, run->model->coordinates * sizeof *x);
    x[run->model->coordinates - 1] = -12;
    struct point *emptied = markov_chain_point(run->markov[1]);
    point_move(emptied, x);
    markov_chain_scatter(run->markov[1], emptied->cell, 0.01);
    size_t share = model_cell(run->model, 1, SHARE_SLOT);
    CHECK(markov_chain_point(run->markov[1])->cell[share] < 1e-4);
    run->iterations = warmup_next_pause(run);
    warmup_pause(run);
    CHECK(markov_chain_point(run->markov[1])->cell[share] > 0.02);
    mcmc_free(run);
}

TEST(posterior_draws_that_diverge_bring_a_second_warmup_with_shorter_steps)
{
    struct mcmc *run = fresh_run(operate_on("mcmc", "lsat7", "model=2pl warmup=0 draws=4 seed=1"));
    while (run->iterations < 40)
        mcmc_step(run, 0);
    double acceptance = run->acceptance;
    for (size_t c = 0; c < 2; c++)
        run->markov[c]->walk.pace = (struct pace){20, LENGTH_BY_TREE};
    while (mcmc_step(run, 0))
        ;
    struct chains *chains = mcmc_look(run, true);
    CHECK(run->fresh_warmups == 1 && chains->warmup == 40 + 100 + 80 && run->acceptance > acceptance);
    CHECK(chains->converged);
    chains_free(chains);
    mcmc_free(run);
}
