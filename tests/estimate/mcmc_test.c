#include "model/models.h"

#include "data/formats/formats.h"

#include "estimate/mcmc/draws.h"
#include "estimate/mcmc/mcmc.h"
#include "estimate/mcmc/monitor.h"

#include <gsl/gsl_linalg.h>

static struct sheet *reference(const char *name)
{
    g_autofree char *path = g_strdup_printf("tests/fixtures/reference/%s.csv", name);
    struct error error;
    struct sheet *sheet = sheet_open(path, &(struct file_options){0}, &error);
    CHECK(sheet);
    return sheet;
}

static double number_at(const struct sheet *sheet, size_t column, size_t row)
{
    return sheet_value(&sheet->column[column], row)->number;
}

TEST(diagnostics_equal_those_of_the_posterior_package)
{
    struct sheet *chains = reference("diagnostics_draws"), *expected = reference("diagnostics_expected");
    struct diagnoser *diagnoser = diagnoser_new(4, chains->rows / 4);
    g_autofree double *draws = g_new(double, chains->rows);
    CHECK(expected->rows == 7);
    for (size_t kind = 0; kind < expected->rows; kind++) {
        for (size_t row = 0; row < chains->rows; row++)
            draws[row] = number_at(chains, 2 + kind, row);
        struct diagnostics found = diagnose(diagnoser, draws);
        CHECK_NEAR(found.rhat, number_at(expected, 1, kind), 1e-5);
        CHECK_NEAR(found.ess_bulk, number_at(expected, 2, kind), 1e-5);
        CHECK_NEAR(found.ess_tail, number_at(expected, 3, kind), 1e-5);
        CHECK_NEAR(found.mcse, number_at(expected, 4, kind), 1e-5);
    }
    diagnoser_free(diagnoser);
    sheet_release(chains);
    sheet_release(expected);
}

TEST(the_interval_is_the_shortest)
{
    enum { COUNT = 20000 };
    static double exponential[COUNT];
    for (int i = 0; i < COUNT; i++)
        exponential[i] = -log((i + 0.5) / COUNT);
    struct diagnostics found = draws_summarize(exponential, COUNT);
    CHECK_NEAR(found.lower, 0, 1e-3);
    CHECK_NEAR(found.upper, -log(0.05), 2e-3);
}

/* The logs of three gamma variables, whose means and variances are known: skewed, with unequal scales. */
static const double SHAPES[] = {1, 3, 20};

static double log_gamma_density(G_GNUC_UNUSED void *context, const double *y, double *gradient)
{
    double sum = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(SHAPES); i++) {
        sum += SHAPES[i] * y[i] - exp(y[i]);
        if (gradient)
            gradient[i] = SHAPES[i] - exp(y[i]);
    }
    return sum;
}

static void check_sampler(const struct sampler *sampler, struct pace pace, size_t length)
{
    SCRATCH(arena);
    double y[] = {0, 1, 3}, gradient[3], *draws = ARENA_NEW(&arena, double, 6 * length);
    struct position position = {y, gradient, log_gamma_density(NULL, y, gradient)};
    struct random random = random_stream(1, 0);
    void *workspace = sampler->prepare(3, &arena);
    for (size_t n = 0; n < length; n++) {
        sampler->move(workspace, &(struct density){3, log_gamma_density, NULL}, pace, &random, &position);
        for (size_t i = 0; i < 3; i++) {
            draws[2 * i * length + n] = exp(y[i]);
            draws[(2 * i + 1) * length + n] = pow(exp(y[i]) - SHAPES[i], 2);
        }
    }
    struct diagnoser *diagnoser = diagnoser_new(1, length);
    for (size_t moment = 0; moment < 6; moment++) {
        struct diagnostics found = diagnose(diagnoser, draws + moment * length);
        CHECK(found.mcse < 0.05 * SHAPES[moment / 2]);
        CHECK_NEAR(found.mean, SHAPES[moment / 2], 3.5 * found.mcse);
    }
    diagnoser_free(diagnoser);
}

TEST(both_samplers_reach_a_known_distribution)
{
    check_sampler(&sampler_nuts, (struct pace){0.45, LENGTH_BY_TREE}, 30000);
    check_sampler(&sampler_nuts, (struct pace){0.45, LENGTH_QUARTER_PERIOD}, 30000);
    check_sampler(&sampler_nuts, (struct pace){0.45, LENGTH_AT_RANDOM}, 30000);
    check_sampler(&sampler_metropolis, (struct pace){.step_size = 0.5}, 150000);
}

static double log_determinant(double *matrix, size_t size)
{
    gsl_matrix_view view = gsl_matrix_view_array(matrix, size, size);
    gsl_permutation *order = gsl_permutation_alloc(size);
    gsl_linalg_LU_decomp(&view.matrix, order, &(int){0});
    gsl_permutation_free(order);
    return gsl_linalg_LU_lndet(&view.matrix);
}

/* Returns the log determinant that the warp claims at a point near the mode, less the one found by
 * differences. On the way it checks the chain rule. */
static double excess_volume(const struct reparameterization *reparam, double distance, struct random *random)
{
    SCRATCH(scratch);
    size_t size = reparam->size;
    double *straight = ARENA_COPY(&scratch, reparam->origin, size),
           *unbent = ARENA_NEW(&scratch, double, size), *x = ARENA_NEW(&scratch, double, size),
           *pull = ARENA_NEW(&scratch, double, size), *jacobian = ARENA_NEW(&scratch, double, (size * size));
    for (size_t i = 0; i < size; i++) {
        straight[i] += distance * random_normal(random);
        pull[i] = random_normal(random);
    }
    double *gradient = ARENA_COPY(&scratch, pull, size), volume = reparam_apply(reparam, straight, unbent, x);
    reparam_pull_back(reparam, straight, unbent, gradient);
    for (size_t i = 0; i < size; i++) {
        double slope = 0, *column = jacobian + i * size;
        for (int side = -1; side <= 1; side += 2) {
            straight[i] += side * 1e-6;
            slope += side * reparam_apply(reparam, straight, unbent, x) / 2e-6;
            straight[i] -= side * 1e-6;
            for (size_t j = 0; j < size; j++) {
                column[j] += side * x[j] / 2e-6;
                slope += side * pull[j] * x[j] / 2e-6;
            }
        }
        CHECK_NEAR(gradient[i], slope, 1e-6);
        for (size_t j = 0; distance == 0 && j < size; j++)
            CHECK_NEAR(column[j], i == j, 1e-4);
    }
    return volume - log_determinant(jacobian, size);
}

/* A wrong log determinant would bias every posterior without any other sign. */
TEST(the_warp_reports_its_true_volume_and_is_the_identity_at_the_mode)
{
    static const char *const designs[] = {
        "model=3pl types=d3=graded structure=higher-order degree=2 classes=2", "model=3pl classes=3",
        "model=3pl classes=2 equal=slopes", "model=gpcm classes=2"};
    struct random random = random_stream(2, 0);
    for (size_t d = 0; d < G_N_ELEMENTS(designs); d++) {
        struct specimen *specimen = specimen_new("mcmc", made_up_file(90, 3, 0.1), designs[d]);
        size_t size = specimen->model->coordinates;
        double *factor = ARENA_NEW(&specimen->arena, double, (size * size));
        for (size_t i = 0; i < size; i++)
            factor[i * size + i] = 1;
        struct reparameterization reparam =
            reparam_new(specimen->model, specimen->x, factor, true, &specimen->arena);
        size_t ridges = 0;
        for (size_t b = 0; b < reparam.item_reparams; b++)
            ridges += reparam.item_reparam[b].at[ITEM_REPARAM_GUESSING] != SIZE_MAX;
        CHECK(reparam.sets > 0 && reparam.item_reparams > 0 && reparam.shifts > 0 &&
              reparam.by_means == (d > 0) && (ridges > 0) == (d == 1));
        CHECK_NEAR(excess_volume(&reparam, 0.2, &random), excess_volume(&reparam, 0, &random), 1e-6);
        specimen_free(specimen);
    }
}

TEST(the_maps_report_their_true_volumes)
{
    const double x[] = {0.4, -1.1, 0.7};
    const struct map *maps[] = {
        &map_positive, &map_unit, &map_rising, &map_shares, &map_variance_to_sample, &map_loadings_to_sample};
    for (size_t m = 0; m < G_N_ELEMENTS(maps); m++) {
        size_t count = maps[m]->extra || maps[m] == &map_rising ? 3 : 1;
        double value[4], own[12] = {0}, slope[3] = {0}, back[3];
        double volume = maps[m]->apply(x, count, value, own, slope);
        CHECK_NEAR(volume, log_determinant(own, count), 1e-9);
        maps[m]->invert(value, count, back);
        CHECK_NEAR(back[count - 1], x[count - 1], 1e-9);
    }
}

TEST(the_two_class_higher_order_posterior_equals_stans)
{
    struct result *run = operate_on("mcmc", "tests/fixtures/reference/homix_rasch_1k.csv",
                                    "structure=higher-order classes=2 priors=paper seed=1");
    const struct chains *chains = result_component(run, "chains");
    struct sheet *stan = reference("homix_rasch_1k_posterior");
    CHECK(chains->converged && chains->rhat_max <= 1.01 && chains->ess_min >= 400 && stan->rows == 218);
    for (size_t row = 0; row < stan->rows; row++) {
        size_t p = 0;
        while (p < chains->parameters && strcmp(chains->names[p], sheet_value(stan->column, row)->text) != 0)
            p++;
        CHECK(p < chains->parameters);
        double sd = number_at(stan, 2, row);
        CHECK_NEAR(chains->diagnostics[p].mean, number_at(stan, 1, row), 0.25 * sd);
        CHECK_NEAR(chains->diagnostics[p].sd, sd, 0.2 * sd);
    }
    sheet_release(stan);
}

static void check_same_draws(const struct result *a, const struct result *b)
{
    const struct chains *first = result_component(a, "chains"), *second = result_component(b, "chains");
    CHECK(first->iterations == second->iterations);
    for (size_t p = 0; p < first->parameters; p++)
        CHECK(first->diagnostics[p].mean == second->diagnostics[p].mean);
}

THREADED_TEST(threads_never_change_a_run)
{
    check_same_draws(
        operate_on("mcmc", "math_exam", "classes=2 starts=3 warmup=60 draws=20 seed=4 threads=1"),
        operate_on("mcmc", "math_exam", "classes=2 starts=3 warmup=60 draws=20 seed=4 threads=3"));
}

TEST(an_extended_run_equals_one_that_never_stopped)
{
    struct result *short_run = operate_on("mcmc", "lsat7", "model=2pl draws=30 seed=4");
    CHECK(summary_of(short_run, "draws") == 30 && summary_of(short_run, "converged") == 0);
    CHECK_CONTAINS(short_run->caution, "before you trust");
    check_same_draws(operate("extend", NULL, short_run, NULL, "draws=45"),
                     operate_on("mcmc", "lsat7", "model=2pl draws=75 seed=4"));
}

TEST(a_run_names_the_slopes_of_an_item_given_twice)
{
    struct outcome outcome =
        test_shell("cd %s; ogive simulate 2pl --items 6 --persons 500 --seed 1 --format csv | "
                   "awk -F, -v OFS=, 'NR > 1 { $4 = $3 } 1' >twice.csv; "
                   "ogive mcmc twice.csv --model 2pl --chains 2 --warmup 40 --draws 40 --seed 1",
                   test_folder());
    CHECK_CONTAINS(outcome.err, "a step: a[q03] and a[q04].");
}

TEST(a_run_without_draws_gives_up_at_its_cap_and_says_so)
{
    struct result *run = operate_on("mcmc", "mental_rotation", "sampler=metropolis max_draws=300 seed=1");
    CHECK(summary_of(run, "draws") == 300 && summary_of(run, "rhat_max") > 1.1 && run->caution);
}

/* The verdict on made-up draws: white noise around 0.5, with the last chain and the last share moved. */
static enum verdict verdict_on(double raw_shift, double shift, double share)
{
    enum { CHAINS = 4, LENGTH = 1000 };
    struct specimen *specimen = specimen_new("mcmc", "lsat7", "classes=2");
    size_t parameters = specimen->model->parameters;
    struct draws *draws = draws_new(CHAINS, parameters, LENGTH);
    struct random random = random_stream(5, 0);
    double *values = ARENA_NEW(&specimen->arena, double, parameters);
    for (size_t c = 0; c < CHAINS; c++)
        for (size_t i = 0; i < LENGTH; i++) {
            for (size_t p = 0; p < parameters; p++)
                values[p] = (p + 1 == parameters ? share : 0.5) * (1 + 0.1 * random_normal(&random));
            values[0] += c == 3 ? shift : 0;
            draws_put(draws, c, i, false, values);
            values[0] += c == 3 ? raw_shift : 0;
            draws_put(draws, c, i, true, values);
        }
    struct monitor *monitor = monitor_new(specimen->model, NULL);
    struct chains *chains = monitor_look(monitor, (struct progress_so_far){draws, CHAINS, 0, LENGTH}, true);
    chains_judge(chains, specimen->layout, true);
    enum verdict verdict = chains->verdict;
    chains_free(chains);
    monitor_free(monitor);
    draws_release(draws);
    specimen_free(specimen);
    return verdict;
}

TEST(the_verdict_tells_a_swap_a_second_mode_and_an_empty_class_apart)
{
    CHECK(verdict_on(0, 0, 0.5) == VERDICT_CONVERGED);
    CHECK(verdict_on(1, 0, 0.5) == VERDICT_LABEL_SWAP);
    CHECK(verdict_on(0, 1, 0.5) == VERDICT_SECOND_MODE);
    CHECK(verdict_on(0, 0.03, 0.5) == VERDICT_NOT_YET);
    CHECK(verdict_on(0, 0, 0.002) == VERDICT_EMPTY_CLASS);
}
