/* Priors that item parameters share, and posteriors with slopes and guessing against Stan's. */
#include "estimate/mcmc/mcmc.h"
#include "model/models.h"

#include "data/formats/formats.h"
#include "model/noncentring.h"

#include <gsl/gsl_linalg.h>

static const char SIX_ITEMS[] = "items=quad:annuity seed=1";

/* The share of our draws below each of Stan's quantiles is within four Monte Carlo errors of its level. */
static void check_against_stan(const char *name, const char *options, size_t parameters)
{
    g_autofree char *path = g_strdup_printf("tests/fixtures/reference/%s_posterior.csv", name),
                    *all = g_strjoin(" ", SIX_ITEMS, options, NULL);
    struct sheet *stan = sheet_open(path, &(struct file_options){0}, &(struct error){0});
    struct result *run = operate_on("mcmc", "math_exam", all);
    const struct table *draws = table_in(run, "draws"), *summary = table_in(run, "parameters");
    CHECK(stan && stan->rows == parameters && summary->rows == parameters &&
          summary_of(run, "converged") == 1);
    for (size_t row = 0; row < parameters; row++) {
        const char *own = sheet_value(stan->column, row)->text;
        size_t p = row_with(summary, "name", own);
        double ess = fmin(table_number(summary, "ess_bulk", p), table_number(summary, "ess_tail", p));
        for (size_t q = 0; q < 3; q++) {
            double level = 0.1 + 0.4 * (double)q, below = 0, *value = table_find(draws, own)->numbers;
            for (size_t d = 0; d < draws->rows; d++)
                below += value[d] < sheet_value(&stan->column[1 + q], row)->number;
            CHECK_NEAR(
                below / (double)draws->rows, level,
                4 * sqrt(level * (1 - level) * (1 / ess + 1 / sheet_value(&stan->column[4], row)->number)));
        }
    }
    sheet_release(stan);
}

TEST(posterior_with_slopes_and_guessing_equals_stans)
{
    check_against_stan("guessing", "model=3pl priors=paper", 18);
}

TEST(hierarchy_posterior_equals_stans)
{
    check_against_stan(
        "hierarchical",
        "model=2pl group=group priors=slope=hierarchical,difficulty=hierarchical,difference=sparse,"
        "slope_difference=hierarchical,prior_mean=normal(0,1),prior_sd=half_normal(1),"
        "mean=normal(0,1),sd=lognormal(0,0.5)",
        32);
}

static double log_determinant_at(const struct model *model, const double *x)
{
    size_t size = model->coordinates;
    gsl_matrix *jacobian = gsl_matrix_calloc(size, size);
    g_autofree double *moved = g_new(double, size);
    for (size_t i = 0; i < size; i++)
        for (int side = -1; side <= 1; side += 2) {
            memcpy(moved, x, size * sizeof *x);
            moved[i] += side * 1e-6;
            noncentring_apply(model, moved);
            for (size_t j = 0; j < size; j++)
                *gsl_matrix_ptr(jacobian, i, j) += side * moved[j] / 2e-6;
        }
    gsl_permutation *order = gsl_permutation_alloc(size);
    gsl_linalg_LU_decomp(jacobian, order, &(int){0});
    double volume = gsl_linalg_LU_lndet(jacobian);
    gsl_permutation_free(order);
    gsl_matrix_free(jacobian);
    return volume;
}

static double log_prior_at(struct objective *objective, const double *x, double *gradient)
{
    point_move(&objective->point, x);
    return objective_complete(objective, x, gradient);
}

TEST(hierarchy_has_true_gradients_volumes_and_inverses)
{
    static const char *const designs[] = {
        "model=3pl classes=2 priors=slope=hierarchical,guessing=hierarchical,b[a*]=hierarchical",
        "model=graded classes=3 "
        "priors=difference=sparse,slope_difference=student_t(4,0,0.1),difficulty=hierarchical",
        "model=2pl group=sex priors=difference=hierarchical,slope_difference=sparse,slope=normal(1,1)"};
    for (size_t d = 0; d < G_N_ELEMENTS(designs); d++) {
        struct specimen *specimen = specimen_new("mcmc", made_up_file(90, 3, 0.1), designs[d]);
        const struct model *model = specimen->model;
        size_t size = model->coordinates;
        double *x = specimen->x, *there = ARENA_COPY(&specimen->arena, x, size),
               *gradient = ARENA_NEW(&specimen->arena, double, size);
        CHECK_NEAR(noncentring_apply(model, there), log_determinant_at(model, x), 1e-5);
        noncentring_invert(model, there);
        struct objective *objective =
            objective_new(target_of(specimen->layout), &specimen->grid, DOUBLE_PRECISION);
        log_prior_at(objective, x, gradient);
        for (size_t i = 0; i < size; i++) {
            CHECK_NEAR(there[i], x[i], 1e-8);
            x[i] += 1e-6;
            double above = log_prior_at(objective, x, NULL);
            x[i] -= 2e-6;
            CHECK_NEAR(gradient[i], (above - log_prior_at(objective, x, NULL)) / 2e-6, 1e-5);
            x[i] += 1e-6;
        }
        objective_free(objective);
        specimen_free(specimen);
    }
}

/* With equal difficulties the SD's posterior reaches 0, where centred coordinates would diverge. */
static bool is_pooled(const char *design, const char *options)
{
    struct result *data = operate("simulate", "3pl", NULL, NULL, design);
    g_autofree char *all = g_strconcat("model=3pl warmup=0 draws=4 chains=1 seed=1 ", options, NULL);
    const struct mcmc *run = result_component(operate("mcmc", NULL, data, NULL, all), "run");
    return prior_is_estimated(&run->model->prior[KIND_SLOPE]);
}

TEST(hierarchy_is_the_default_where_many_items_share_their_guessing)
{
    const char *many = "structure=higher-order subtests=3 items=10 persons=200 seed=1";
    CHECK(is_pooled(many, "structure=higher-order"));
    CHECK(!is_pooled(many, "structure=higher-order guessing=item"));
    CHECK(!is_pooled(many, "structure=higher-order priors=paper"));
    CHECK(!is_pooled(many, "structure=higher-order priors=slope=lognormal(0,1)"));
    CHECK(
        !is_pooled("structure=higher-order subtests=3 items=5 persons=200 seed=1", "structure=higher-order"));
}

TEST(hierarchy_has_no_funnel_and_is_saved_whole)
{
    struct result *data =
        operate("simulate", "rasch", NULL, NULL, "persons=300 items=12 difficulties=0.5:0.5 seed=1");
    struct result *run = operate("mcmc", NULL, data, NULL, "priors=difficulty=hierarchical seed=1");
    size_t sd = row_with(table_in(run, "parameters"), "name", "prior_sd[b]");
    CHECK(summary_of(run, "converged") == 1 && summary_of(run, "divergences") == 0);
    CHECK(number_in(run, "parameters", "lower", sd) < 0.005 &&
          number_in(run, "parameters", "upper", sd) < 0.25);
    const char *folder = test_folder();
    struct outcome made = test_shell("ogive mcmc lsat7 --priors difficulty=hierarchical --draws 20 --seed 1 "
                                     "--table parameters --format csv --save %s/run.ogive",
                                     folder);
    CHECK_CONTAINS(made.out, "prior_mean[b]");
    CHECK_TEXT(test_shell("ogive show %s/run.ogive:m1 --table parameters --format csv", folder).out,
               made.out);
}

/* The groups truly differ by 1, and one-sided DIF would add 0.25 to that under equal mean difficulties. */
TEST(hierarchy_of_sparse_differences_links_groups_by_the_items_that_agree)
{
    struct result *data =
        operate("simulate", "rasch", NULL, NULL,
                "persons=6000 items=12 groups=2 means=0,-1 dif=0,1,0,0,0,1,0,0,1,0,0,0 seed=1");
    struct result *run =
        operate("mcmc", NULL, data, NULL, "group=group priors=difference=sparse draws=100 seed=1");
    CHECK_NEAR(number_in(run, "parameters", "mean", row_with(table_in(run, "parameters"), "name", "mean[2]")),
               -1, 0.12);
    for (size_t i = 0; i < 12; i++)
        CHECK(number_in(run, "dif", "dif", i) == (i == 1 || i == 5 || i == 8));
}

TEST(hierarchy_is_refused_where_it_means_nothing)
{
    CHECK_CONTAINS(objection("fit", "lsat7", NULL, "priors=difficulty=hierarchical"), "needs mcmc");
    CHECK_CONTAINS(objection("mcmc", "lsat7", NULL, "priors=difference=sparse"), "Give classes or group");
    CHECK_CONTAINS(objection("mcmc", "math_exam", NULL, "classes=2 priors=difference=normal(1,1)"),
                   "centred on 0");
    CHECK_CONTAINS(objection("mcmc", "lsat7", NULL, "priors=sd=hierarchical"), "sd cannot be");
}
