/* Fits of the nominal, 4PL and generalized rating scale models, and of ratings. */
#include "estimate/judging.h"

#include "support/saved.h"

#define SCIENCE "tests/fixtures/reference/science.csv"

static bool verdict_says(struct result *fit, const char *part)
{
    for (size_t row = 0; row < table_in(fit, "verdict")->rows; row++)
        if (strstr(text_in(fit, "verdict", "text", row), part))
            return true;
    return false;
}

/* The figures are mirt's; reference/item_types.R has the last two. */
TEST(nominal_4pl_and_generalized_rating_scale_agree_with_an_outside_reference)
{
    struct result *nominal = judged("fit " SCIENCE " model=nominal");
    CHECK_NEAR(summary_of(nominal, "loglik"), -1608.452, 0.005);
    CHECK(summary_of(nominal, "parameters") == 24);

    struct result *scale = judged("fit verbal_aggression model=grsm");
    CHECK_NEAR(summary_of(scale, "loglik"), -6322.464, 0.01);
    CHECK_NEAR(number_in(scale, "items", "a", 1), 1.1381, 0.002);
    CHECK_NEAR(number_in(scale, "items", "b2", 1), -0.0079 + 0.1644 / 1.1381, 0.002);

    struct result *slips =
        judged("fit math_exam model=4pl priors=none items=quad:interest,annuity fix=c[deriv]=.1,c[quad]=.1,"
               "c[elasticity]=.1,c[integral]=.1,c[interest]=.1,c[annuity]=.1,u[quad]=.95,u[elasticity]=.95,"
               "u[integral]=.95,u[interest]=.95,u[annuity]=.95");
    CHECK_NEAR(summary_of(slips, "loglik"), -2641.4105, 0.005);
    CHECK_NEAR(number_in(slips, "items", "u", 1), 0.9257, 0.001);
}

TEST(generalized_rating_scale_is_no_worse_than_the_rating_scale_with_reversed_items)
{
    CHECK(summary_of(judged("fit bfi items=A1:E5 reverse=none model=grsm"), "loglik") >
          summary_of(judged("fit bfi items=A1:E5 reverse=none model=rsm"), "loglik"));
}

TEST(a_generalized_rating_scale_slope_passes_through_zero)
{
    struct result *fit = judged("fit bfi model=grsm priors=none");
    CHECK(summary_of(fit, "converged") == 1);
    /* The most that the likelihood reaches while every slope stays positive. */
    CHECK(summary_of(fit, "loglik") > -109396);
}

TEST(nominal_distractors_inform_scores_and_leave_raw_scores_alone)
{
    struct result *fit = judged("fit sat12_raw model=nominal items=item1:item10");
    CHECK(table_in(fit, "categories")->rows == 50);
    CHECK(number_in(fit, "categories", "key", 4) == 1 && number_in(fit, "categories", "n", 4) == 170);
    struct result *plain = judged("fit sat12_raw model=2pl items=item1:item10");
    struct result *by_option = operate("score", "sat12_raw", NULL, fit, "method=eap"),
                  *by_key = operate("score", "sat12_raw", NULL, plain, "method=eap");
    double gain = 0;
    for (size_t n = 0; n < 600; n++) {
        CHECK(number_in(by_option, "persons", "raw_score", n) ==
              number_in(by_key, "persons", "raw_score", n));
        CHECK_NEAR(number_in(by_option, "persons", "theta", n), number_in(fit, "persons", "theta", n), 0.002);
        gain += number_in(by_key, "persons", "se", n) - number_in(by_option, "persons", "se", n);
    }
    CHECK(gain / 600 > 0.01);
}

TEST(nominal_4pl_and_rated_fits_survive_a_workspace_and_a_bank_file)
{
    static const char *const cases[][2] = {
        {SCIENCE, "model=nominal"}, {"lsat7", "model=4pl"}, {"writing_ratings", "model=grsm"}};
    g_autofree char *workspace = g_build_filename(test_folder(), "fit.ogive", NULL);
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        struct outcome run = test_shell("ogive fit %s --%s --save %s --table bank --output %s/bank.csv",
                                        cases[c][0], cases[c][1], workspace, test_folder());
        CHECK(run.status == 0);
        struct result *fit = operate_on("fit", cases[c][0], cases[c][1]),
                      *opened = open_one(workspace, false);
        CHECK_NEAR(number_in(opened, "items", "se_a", 1), number_in(fit, "items", "se_a", 1), 1e-9);
        g_autofree char *options = g_strdup_printf("method=eap bank=%s/bank.csv", test_folder());
        struct result *scores = operate_on("score", cases[c][0], options);
        for (size_t n = 0; n < 100; n++)
            CHECK_NEAR(number_in(scores, "persons", "theta", n), number_in(fit, "persons", "theta", n),
                       0.002);
    }
}

/* The figures are TAM's, on a grid that cuts the tails of so wide a trait. */
TEST(ratings_agree_with_an_outside_reference)
{
    static const double severity[] = {1.022, 0.516, 0.417, -0.762, -0.090, -0.779, -0.325};
    struct result *fit = operate_on("fit", "datasets/writing_ratings.csv", "facets=rater");
    CHECK_NEAR(summary_of(fit, "loglik"), -1263.115, 0.02);
    CHECK(summary_of(fit, "parameters") == 22 && summary_of(fit, "persons") == 135);
    CHECK_NEAR(number_in(fit, "traits", "var", 0), 4.059, 0.01);
    for (size_t r = 0; r < G_N_ELEMENTS(severity); r++)
        CHECK_NEAR(number_in(fit, "facets", "estimate", r), severity[r], 0.002);
    CHECK(verdict_says(fit, "db08 is erratic") && verdict_says(fit, "k5 is erratic"));
}

TEST(ratings_recover_simulated_severities_and_flag_no_sound_rater)
{
    enum { RATERS = 21 };
    struct result *simulation = operate_on("simulate", "rsm", "raters=21 items=4 persons=1000 seed=3");
    struct result *fit = operate("fit", NULL, simulation, NULL, "model=rsm");
    double squares = 0;
    for (size_t r = 0; r < RATERS; r++) {
        double truth = -1 + (double)r / 10;
        squares +=
            pow((number_in(fit, "facets", "estimate", r) - truth) / number_in(fit, "facets", "se", r), 2);
    }
    /* The middle 99% of chi-square on 20 degrees of freedom. */
    CHECK(squares > 7.4 && squares < 40);
    CHECK(verdict_says(fit, "No rater misfits") && verdict_says(fit, "No item misfits"));
}

TEST(severity_intervals_use_the_degrees_of_freedom_of_the_design)
{
    g_autofree char *text = NULL;
    CHECK(g_file_get_contents("datasets/writing_ratings.csv", &text, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
    g_autoptr(GString) clustered = g_string_new("");
    g_string_append_printf(clustered, "%s,school\n", lines[0]);
    for (char **line = lines + 1; *line; line++)
        g_string_append_printf(clustered, "%s,s%d\n", *line, (int)(g_ascii_strtoll(*line, NULL, 10) % 7));
    const char *file = test_file("schools.csv", clustered->str);
    /* The 97.5th percentiles of the normal, and of Student's t on 6 degrees of freedom. */
    const struct {
        const char *options;
        double quantile;
    } cases[] = {{"facets=rater exclude=school", 1.959964}, {"facets=rater cluster=school", 2.446912}};
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        struct result *fit = operate_on("fit", file, cases[c].options);
        for (size_t r = 0; r < 7; r++) {
            double severity = number_in(fit, "facets", "estimate", r), se = number_in(fit, "facets", "se", r);
            CHECK_NEAR((number_in(fit, "facets", "upper", r) - severity) / se, cases[c].quantile, 1e-5);
            CHECK_NEAR((severity - number_in(fit, "facets", "lower", r)) / se, cases[c].quantile, 1e-5);
        }
    }
}

TEST(ratings_are_recognized_and_a_rater_who_shares_nobody_is_named)
{
    CHECK_CONTAINS(objection("fit", "datasets/writing_ratings.csv", NULL, ""), "a row for each rating");
    CHECK_CONTAINS(objection("path", "writing_ratings", NULL, ""), "facets rule out");
    g_autofree char *text = NULL;
    CHECK(g_file_get_contents("datasets/writing_ratings.csv", &text, NULL, NULL));
    g_autofree char *more = g_strconcat(text, "1,new,1,2,2,1,0\n2,new,0,1,1,1,2\n", NULL);
    const char *file = test_file("apart.csv", more);
    const char *problem = text_in(operate_on("describe", file, "facets=rater"), "problems", "message", 0);
    CHECK_CONTAINS(problem, "rater new shares nobody");
    CHECK_CONTAINS(problem, "--where 'rater!=new'");
    CHECK(verdict_says(operate_on("fit", file, "facets=rater"), "2 sets that share nobody"));
}
