/* Sampling designs, plausible values, and the figures of groups. */
#include "base/random.h"
#include "data/statistics/classical.h"
#include "support/saved.h"

static bool has_note(const struct result *result, const char *part)
{
    for (size_t n = 0; n < result->notes->len; n++)
        if (strstr(result->notes->pdata[n], part))
            return true;
    return false;
}

/* A bundled file with replicate weights R0, R1 and so on. `weight` takes the numbers that begin a row. */
static const char *with_replicates(const char *path, int count, double (*weight)(const double *row, int r))
{
    g_autofree char *text = NULL;
    CHECK(g_file_get_contents(path, &text, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
    g_autoptr(GString) out = g_string_new(*lines);
    for (int r = 0; r < count; r++)
        g_string_append_printf(out, ",R%d", r);
    for (char **line = lines + 1; *line; line++) {
        double row[6];
        char *rest = *line - 1;
        for (size_t c = 0; c < G_N_ELEMENTS(row); c++)
            row[c] = g_ascii_strtod(rest + 1, &rest);
        g_string_append_printf(out, "\n%s", *line);
        for (int r = 0; r < count; r++)
            g_string_append_printf(out, ",%.4f", weight(row, r));
    }
    return test_file("replicates.csv", out->str);
}

/* By a Hadamard matrix, from the weight, the zone and its half. */
static double fay_weight(const double *row, int r)
{
    return row[3] * (__builtin_parity((int)row[4] & r) == row[5] ? 1.5 : 0.5);
}

/* The errors are from R's survey package, pooled by Rubin's rules. */
TEST(survey_errors_equal_an_outside_reference_under_every_design)
{
    static const struct {
        const char *design;
        double mean, difference, share, sd, median;
    } cases[] = {
        {"replicate_weights=JKZONE,JKREP", 3.574916, 5.572412, 0.02558469, 2.740900, 4.959319},
        {"cluster=school", 3.779439, 5.286045, 0.02541296, 2.754556, 4.837085},
        {"cluster=school strata=booklet", 3.450029, 5.094933, 0.02564964, 2.705313, 4.469862},
        {"strata=booklet", 3.350217, 4.992989, 0.02525228, 2.715540, 4.408769},
        {"", 3.349496, 4.989869, 0.02526814, 2.715245, 4.408779},
        {"weight=weight replicate_weights=R*", 3.569783, 5.583040, 0.02559450, 2.733636, NAN},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        g_autofree char *options =
            g_strconcat("plausible_values=PV* by=female cuts=550 percentiles=50 ", cases[c].design, NULL);
        bool fay = isnan(cases[c].median);
        struct result *survey = operate_on(
            "survey",
            fay ? with_replicates("datasets/timss2011_survey.csv", 128, fay_weight) : "timss2011_survey",
            g_strchomp(options));
        CHECK(!has_note(survey, "weak"));
        CHECK_NEAR(number_in(survey, "groups", "mean", 1), 509.693286, 1e-6);
        CHECK_NEAR(number_in(survey, "groups", "sd", 1), 61.355816, 1e-6);
        CHECK_NEAR(number_in(survey, "differences", "difference", 0), -4.877123, 1e-6);
        CHECK_NEAR(number_in(survey, "shares", "share", 1), 0.26409294, 1e-8);
        CHECK_NEAR(number_in(survey, "percentiles", "estimate", 1), 512.8, 1e-6);
        CHECK_NEAR(number_in(survey, "groups", "se", 1), cases[c].mean, 1e-6);
        CHECK_NEAR(number_in(survey, "groups", "se_sd", 1), cases[c].sd, 1e-6);
        CHECK_NEAR(number_in(survey, "differences", "se", 0), cases[c].difference, 1e-6);
        CHECK_NEAR(number_in(survey, "shares", "se", 1), cases[c].share, 1e-8);
        if (!fay)
            CHECK_NEAR(number_in(survey, "percentiles", "se", 1), cases[c].median, 1e-6);
    }
}

/* The rows come school by school. */
static double jackknife_weight(const double *row, int r)
{
    static double last;
    static int school = -1;
    school += row[1] != last;
    last = row[1];
    return school == r ? 0 : 51.0 / 50;
}

/* The jackknife refitted the model in TAM without each school in turn. */
TEST(a_survey_regression_has_errors_near_those_of_a_jackknife)
{
    static const double jackknife[] = {0.152, 0.063, 0.183};
    const char *path = with_replicates("datasets/pisa2009_math.csv", 51, jackknife_weight);
    struct result *sandwich =
                      operate_on("fit", "pisa2009_math", "predictors=female,hisei,migra cluster=idschool"),
                  *replicated = operate_on("fit", path, "predictors=female,hisei,migra replicate_weights=R*");
    CHECK(has_note(replicated, "51 replicates of the delete-one jackknife"));
    for (size_t t = 0; t < G_N_ELEMENTS(jackknife); t++) {
        CHECK_NEAR(number_in(sandwich, "regression", "se", t) / jackknife[t], 1, 0.05);
        CHECK_NEAR(number_in(replicated, "regression", "se", t) / jackknife[t], 1, 0.05);
    }
}

TEST(a_survey_names_a_stratum_with_one_cluster)
{
    CHECK_CONTAINS(objection("fit", "timss2011_survey", NULL, "cluster=school strata=JKZONE"),
                   "strata 9, 12, 25,");
    const char *options = "plausible_values=PV* cluster=school strata=JKZONE lone_cluster=";
    g_autofree char *centre = g_strconcat(options, "centre", NULL),
                    *certain = g_strconcat(options, "certain", NULL);
    CHECK(number_in(operate_on("survey", "timss2011_survey", centre), "groups", "se", 0) >
          number_in(operate_on("survey", "timss2011_survey", certain), "groups", "se", 0));
}

/* Two subtests of five Rasch items. In 100 schools with a variance of 0.36, a fifth of the people are a logit
 * lower on the first trait and level on the second. The residuals have variance 0.64 and covariance 0.32. */
static const char *short_test(struct moments truth[2])
{
    struct random random = random_stream(5, 0);
    g_autoptr(GString) text = g_string_new("school,low,a_1,a_2,a_3,a_4,a_5,b_1,b_2,b_3,b_4,b_5");
    double school = 0;
    for (int n = 0; n < 3000; n++) {
        school = n % 30 ? school : 0.6 * random_normal(&random);
        int low = n % 5 == 0;
        double shared = school + sqrt(0.32) * random_normal(&random), theta[2];
        g_string_append_printf(text, "\n%d,%d", n / 30, low);
        for (int t = 0; t < 2; t++) {
            theta[t] = shared + sqrt(0.32) * random_normal(&random) - low * (t == 0);
            for (int i = 0; i < 5; i++)
                g_string_append(text, random_uniform(&random) < 1 / (1 + exp(i / 2.0 - 1 - theta[t])) ? ",1"
                                                                                                      : ",0");
        }
        moments_add(&truth[low], 1, theta[0], theta[1]);
    }
    return test_file("short.csv", text->str);
}

TEST(a_survey_conditions_on_its_groups_or_says_that_it_does_not)
{
    struct moments truth[2] = {0};
    const char *path = short_test(truth);
    double gap = truth[1].x / truth[1].n - truth[0].x / truth[0].n;
    struct result *survey = operate_on("survey", path, "items=a_* by=low cluster=school seed=1");
    CHECK(summary_of(survey, "conditioned") == 1 && has_note(survey, "on low and peers(school)."));
    CHECK_NEAR(number_in(survey, "differences", "difference", 0), gap, 0.12);
    CHECK_NEAR(number_in(survey, "groups", "sd", 0), sqrt(moments_variance(&truth[0])), 0.08);
    CHECK_NEAR(number_in(survey, "groups", "se", 0), sqrt(0.36 / 100 + 0.64 / 2400), 0.012);

    struct result *fit = operate_on("fit", path, "items=a_* covariates=low cluster=school");
    struct result *blind = operate("survey", NULL, fit, NULL, "by=low seed=1");
    CHECK(summary_of(blind, "conditioned") == 0 && has_note(blind, "not conditioned on low"));
    CHECK(has_note(blind, "Add peers(school)") && !has_note(survey, "Add peers"));
    CHECK(number_in(blind, "differences", "difference", 0) > 0.7 * gap);
}

TEST(a_survey_of_correlated_traits_recovers_each_ones_difference)
{
    struct moments truth[2] = {0};
    struct result *survey =
        operate_on("survey", short_test(truth), "structure=correlated by=low plausible=4 seed=1");
    CHECK_NEAR(number_in(survey, "differences", "difference", 0),
               truth[1].x / truth[1].n - truth[0].x / truth[0].n, 0.12);
    CHECK_NEAR(number_in(survey, "differences", "difference", 1),
               truth[1].y / truth[1].n - truth[0].y / truth[0].n, 0.12);
    struct moments drawn = {0};
    for (size_t n = 0; n < 3000; n++)
        moments_add(&drawn, n % 5 != 0, number_in(survey, "persons", "pv4_a", n),
                    number_in(survey, "persons", "pv4_b", n));
    CHECK_NEAR(moments_correlation(&drawn), moments_correlation(&truth[0]), 0.08);
}

/* Of each plausible value's distance from the fit's score, in standard errors, against that score. */
static struct moments errors_of_values(struct result *fit, struct result *scores, size_t values,
                                       const char *trait)
{
    g_autofree char *theta_column = g_strconcat("theta", trait, NULL),
                    *se_column = g_strconcat("se", trait, NULL);
    struct moments errors = {0};
    for (size_t d = 1; d <= values; d++) {
        g_autofree char *column = g_strdup_printf("pv%zu%s", d, trait);
        for (size_t n = 0; n < table_in(fit, "persons")->rows; n++) {
            double theta = number_in(fit, "persons", theta_column, n);
            moments_add(&errors, 1,
                        (number_in(scores, "persons", column, n) - theta) /
                            number_in(fit, "persons", se_column, n),
                        theta);
        }
    }
    return errors;
}

/* Over many values, each person's mean and variance are those of the posterior that the fit integrated. */
TEST(score_draws_a_surveys_values_from_each_persons_own_posterior)
{
    struct result *fit = operate_on("fit", "pisa2009_math", "predictors=female,hisei,migra");
    struct result *scores = operate("score", "pisa2009_math", NULL, fit, "plausible=40 seed=1");
    CHECK(has_note(scores, "conditioned on female, hisei and migra. They are not conditioned on idschool"));
    struct moments errors = errors_of_values(fit, scores, 40, "");
    CHECK_NEAR(errors.x / errors.n, 0, 0.02);
    CHECK_NEAR(moments_variance(&errors), 1, 0.03);
    CHECK_NEAR(moments_correlation(&errors), 0, 0.02);
}

THREADED_TEST(a_survey_on_a_reporting_scale_is_saved_and_reported)
{
    struct result *survey = operate_on("survey", "pisa2009_math",
                                       "by=migra,female cluster=idschool scale_mean_sd=500,100 cuts=420");
    CHECK_NEAR(number_in(survey, "groups", "mean", 4), 500, 1e-9);
    CHECK_NEAR(number_in(survey, "groups", "sd", 4), 100, 0.2);
    CHECK_TEXT(text_in(survey, "groups", "group", 2), "1/0");
    g_autofree char *path = g_build_filename(test_folder(), "w.ogive", NULL);
    save_one(path, survey, result_provenance(survey));
    check_same_result(open_one(path, false), survey);
    const char *page = test_shell("ogive report %s", path).out;
    CHECK_CONTAINS(page, "alt=\"Means, with 95% intervals\"");
    CHECK_CONTAINS(page, "Shares at or above each cut");
}

TEST(a_survey_refuses_what_it_cannot_use)
{
    CHECK_CONTAINS(objection("survey", "timss2011_survey", NULL, "plausible_values=PV* model=2pl"),
                   "model has no effect");
    CHECK_CONTAINS(objection("survey", "timss2011_survey", NULL, "plausible_values=PV1MATH,books"),
                   "all numbers or all blank");
    CHECK_CONTAINS(objection("survey", "timss2011_survey", NULL, "by=PV1MATH"), "makes 814 groups");
    CHECK_CONTAINS(objection("survey", "pisa2009_math", NULL, "percentiles=50,10"), "must rise");
}

/* Its domains are so alike that the residuals' correlations end on their boundary. */
TEST(a_surveys_correlated_traits_keep_their_errors_on_the_boundary)
{
    struct result *fit =
        operate_on("fit", "timss2011_survey", "structure=correlated predictors=female,books");
    CHECK(!fit->caution && has_note(fit, "weighted sum of data and geometry given the predictors"));
    CHECK_NEAR(number_in(fit, "regression", "se", 0), 0.15, 0.1);
}

TEST(a_survey_of_a_fit_says_that_its_own_clusters_are_not_in_the_model)
{
    struct result *fit = operate_on("fit", "pisa2009_math", "predictors=migra");
    CHECK(has_note(operate("survey", NULL, fit, NULL, "by=migra cluster=idschool"), "Add peers(idschool)"));
    CHECK(!has_note(operate("survey", NULL, fit, NULL, "by=migra"), "Add peers"));
}

TEST(an_anchored_survey_finds_drift_among_groups_and_sets_it_aside)
{
    struct result *old = operate_on("simulate", "2pl", "persons=10 slopes=1 seed=1");

    struct result *new =
        operate_on("simulate", "2pl", "persons=4000 slopes=1 groups=2 means=0.5,-1 fix=b[q07]=0.6 seed=1");
    struct result *kept = operate("survey", NULL, new, old, "by=group model=2pl seed=1");
    CHECK(has_note(kept, "give free_items q07;"));
    CHECK(number_in(kept, "groups", "mean", 0) < 0.45);
    struct result *freed = operate("survey", NULL, new, old, "by=group model=2pl free_items=q07 seed=1");
    CHECK(!has_note(freed, "drifted"));
    CHECK_NEAR(number_in(freed, "groups", "mean", 0), 0.5, 0.07);
    const struct table *verdict =
        table_in(operate("fit", NULL, new, old, "group=group model=2pl"), "verdict");
    row_with(verdict, "text",
             "Anchors that have drifted bias the scale: q07 (drift). Name them in free_items.");
}

TEST(a_survey_and_a_list_of_models_score_answers_by_the_key_of_their_anchor)
{
    struct result *bank = operate_on("fit", "sat12_raw", "model=2pl");
    g_autofree char *text = NULL;
    CHECK(g_file_get_contents("datasets/sat12_raw.csv", &text, NULL, NULL));
    const char *file = test_file("choices.csv", text);
    CHECK_NEAR(number_in(operate("survey", file, NULL, bank, "seed=1"), "groups", "sd", 0), 1, 0.05);
    CHECK_NEAR(summary_of(operate("fit", file, NULL, bank, "model=rasch,2pl"), "loglik"),
               summary_of(bank, "loglik"), 0.01);
}

TEST(a_survey_is_compared_as_its_fit_and_is_not_confirmed)
{
    struct request *request = request_with("compare", NULL, operate_on("survey", "lsat7", "seed=1"), "");
    request_add_input(request, NULL, operate_on("survey", "lsat7", "model=2pl seed=1"));
    CHECK_NEAR(number_in(fulfil(request), "models", "bic", 0),
               summary_of(operate_on("fit", "lsat7", ""), "bic"), 1e-6);
    struct error error;
    CHECK(!operate_or_fail("confirm", NULL, operate_on("survey", "icar16", "structure=exploratory"), NULL, "",
                           &error));
    CHECK_CONTAINS(error.message, "confirm takes an exploratory fit");
}

TEST(plausible_values_of_a_trait_with_two_parents_follow_both)
{
    struct result *data =
        operate("simulate", "2pl", NULL, NULL,
                "structure=correlated subtests=a,b,c items=6 persons=800 effects=0.6,0.6,0.6 seed=1");
    struct result *fit = operate("fit", NULL, data, NULL,
                                 "model=2pl structure=correlated subtests=a=a*,b=b*,a+b/c=c* predictors=x1");
    struct result *scores = operate("score", NULL, data, fit, "plausible=20 seed=1");
    struct moments errors = errors_of_values(fit, scores, 20, "_c");
    CHECK_NEAR(errors.x / errors.n, 0, 0.03);
    CHECK_NEAR(moments_correlation(&errors), 0, 0.03);
}
