/* Tests on groups of schools, where each school finds other items hard and the groups are alike. */
#include "base/random.h"
#include "support/operate.h"

enum { SCHOOLS = 40, PUPILS = 25, ITEMS = 10, SAMPLES = 40 };

/* In half of the schools, at random, `reversed` of the pupils find the easy items hard. */
static const char *draw_schools_of(uint64_t seed, double spread, double reversed)
{
    struct random random = random_stream(seed, 0);
    g_autoptr(GString) text = g_string_new("school,region");
    for (size_t i = 0; i < ITEMS; i++)
        g_string_append_printf(text, ",q%zu", i + 1);
    for (size_t s = 0; s < SCHOOLS; s++) {
        double mean = 0.6 * random_normal(&random), difficulty[ITEMS];
        for (size_t i = 0; i < ITEMS; i++)
            difficulty[i] = ((double)i - 4.5) / 4 + spread * random_normal(&random);
        bool mixed = reversed > 0 && random_uniform(&random) < 0.5;
        for (size_t n = 0; n < PUPILS; n++) {
            double theta = mean + random_normal(&random);
            double sign = mixed && random_uniform(&random) < reversed ? -1 : 1;
            g_string_append_printf(text, "\n%zu,%s", s + 1, s % 2 ? "north" : "south");
            for (size_t i = 0; i < ITEMS; i++)
                g_string_append_printf(text, ",%d",
                                       random_uniform(&random) < 1 / (1 + exp(sign * difficulty[i] - theta)));
        }
    }
    return test_file("schools.csv", g_string_append_c(text, '\n')->str);
}

static const char *draw_schools(uint64_t seed)
{
    return draw_schools_of(seed, 0.6, 0);
}

/* The mean over samples and rows of a chi-square over its degrees of freedom. */
static double mean_ratio(const char *options, const char *table, const char *column, size_t rows)
{
    double mean = 0;
    for (uint64_t seed = 1; seed <= SAMPLES; seed++) {
        struct result *fit = operate_on("fit", draw_schools(seed), options);
        bool one_df = strcmp(table, "mantel_haenszel") == 0;
        for (size_t row = 0; row < rows; row++)
            mean += number_in(fit, table, column, row) / (one_df ? 1 : number_in(fit, table, "df", row));
    }
    return mean / (double)(SAMPLES * rows);
}

TEST(chi_squares_of_dif_have_their_mean_once_the_schools_are_named)
{
    static const char *const tables[] = {"dif", "mantel_haenszel", "group_fit"};
    static const size_t rows[] = {ITEMS, ITEMS, 2 * ITEMS};
    /* The mean of 400 has an SD of 0.07. The correction for continuity lowers that of Mantel and Haenszel. */
    for (size_t t = 0; t < G_N_ELEMENTS(tables); t++) {
        CHECK(mean_ratio("items=q* group=region", tables[t], "chi_square", rows[t]) > 1.8);
        CHECK_NEAR(mean_ratio("items=q* group=region cluster=school", tables[t], "chi_square", rows[t]), 1,
                   0.35);
    }
}

TEST(tests_of_fit_have_their_mean_once_the_schools_are_named)
{
    CHECK_NEAR(mean_ratio("items=q* model=2pl cluster=school", "model_fit", "m2", 1), 1, 0.1);
    CHECK_NEAR(mean_ratio("items=q* model=2pl cluster=school", "item_fit", "s_x2", ITEMS), 1, 0.1);
    CHECK(mean_ratio("items=q* model=2pl", "model_fit", "m2", 1) > 1.1);
}

TEST(a_path_finds_no_dif_in_the_schools_own_difficulties)
{
    size_t found[2] = {0};
    for (uint64_t seed = 1; seed <= SAMPLES; seed++) {
        const char *file = draw_schools(seed);
        found[0] += summary_of(operate_on("path", file, "items=q* group=region"), "p") < 0.05;
        found[1] += summary_of(operate_on("path", file, "items=q* group=region cluster=school"), "p") < 0.05;
    }
    CHECK(found[0] > SAMPLES / 4);
    CHECK(found[1] <= SAMPLES / 10);
}

/* The root mean square of a column of the bootstrap's table, over samples and items. */
static double bootstrapped(double spread, const char *design, const char *column)
{
    g_autofree char *options = g_strconcat("items=q* group=region lambda=0 bootstrap=20", design, NULL);
    double squares = 0;
    for (uint64_t seed = 1; seed <= SAMPLES; seed++) {
        struct result *path = operate_on("path", draw_schools_of(seed, spread, 0), options);
        for (size_t i = 0; i < ITEMS; i++)
            squares += pow(number_in(path, "bootstrap", column, i), 2);
    }
    return sqrt(squares / (SAMPLES * ITEMS));
}

TEST(a_bootstrap_of_schools_widens_errors_as_the_schools_widen_the_effects)
{
    double truth = bootstrapped(0.6, "", "effect") / bootstrapped(0, "", "effect");
    CHECK(truth > 1.4);
    CHECK_NEAR(bootstrapped(0.6, " cluster=school", "se") / bootstrapped(0.6, "", "se"), truth, 0.2);
}

TEST(replicate_weights_name_no_schools_to_draw)
{
    CHECK(summary_of(operate_on("path", "timss2011_survey", "group=female replicate_weights=JKZONE,JKREP"),
                     "p") <= 1);
    CHECK_CONTAINS(objection("path", "timss2011_survey", NULL,
                             "group=female replicate_weights=JKZONE,JKREP bootstrap=20"),
                   "Give cluster");
}

TEST(classes_that_go_by_schools_do_not_differ_by_region)
{
    double mean[2] = {0};
    for (uint64_t seed = 1; seed <= SAMPLES; seed++) {
        const char *file = draw_schools_of(seed, 0, 0.8);
        for (size_t named = 0; named < 2; named++) {
            struct result *fit =
                operate_on("fit", file, named ? "items=q* classes=2 cluster=school" : "items=q* classes=2");
            size_t row = row_with(table_in(fit, "covariates"), "covariate", "region");
            mean[named] += number_in(fit, "covariates", "chi_square", row) / SAMPLES;
        }
    }
    /* The mean of 40 has an SD of 0.22. */
    CHECK(mean[0] > 3);
    CHECK_NEAR(mean[1], 1, 0.6);
}

TEST(classes_are_not_crossed_with_the_clusters_or_with_a_blank_column)
{
    g_autofree char *text = NULL;
    CHECK(g_file_get_contents("datasets/pisa2009_math.csv", &text, NULL, NULL));
    g_autoptr(GString) rows = g_string_new(strchr(text, '\n'));
    g_string_replace(g_string_truncate(rows, rows->len - 1), "\n", "\n,", 0);
    g_string_prepend(g_string_prepend_len(rows, text, strchr(text, '\n') - text), "blank,");
    const struct table *table =
        table_in(operate_on("fit", test_file("blank.csv", rows->str),
                            "covariates=migra,blank cluster=idschool classes=2 seed=1"),
                 "covariates");
    size_t row = row_with(table, "covariate", "idschool");
    CHECK(row == table->rows - 1 && isnan(table_number(table, "p", row)));
    CHECK_CONTAINS(table_text(table, "note", row), "the clusters");
    CHECK(table_number(table, "p", row_with(table, "covariate", "migra")) < 0.01);
}
