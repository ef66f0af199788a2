/* The bundled studies item-weighted-growth and bifactor-cat, on a few of their conditions. */
#include "support/operate.h"

static struct result *run_part(const char *study, const char *only)
{
    g_autofree char *options = g_strdup_printf("quick=true only=%s folder=%s/kept", only, test_folder());
    struct result *result = operate_on("study", study, options);
    CHECK(summary_of(result, "failed") == 0);
    return result;
}

static double by_method(struct result *result, const char *table, const char *method, const char *column)
{
    return number_in(result, table, column, row_with(table_in(result, table), "method", method));
}

THREADED_TEST(the_growth_study_recovers_ability_and_gain_and_removes_extremes_under_every_method)
{
    struct result *middle = run_part("item-weighted-growth", "test=20d+10p,theta=0");
    static const char *const tables[] = {"initial", "gain", "ability"};
    for (size_t t = 0; t < G_N_ELEMENTS(tables); t++) {
        double bias = by_method(middle, tables[t], "ml", "bias"),
               rmsd = by_method(middle, tables[t], "ml", "rmsd");
        CHECK_NEAR(bias, 0, 4 * by_method(middle, tables[t], "ml", "bias_mcse"));
        /* The test's information is about 13 at each occasion. */
        CHECK_NEAR(rmsd, sqrt((t == 1 ? 2 : 1) / 13.0), 4 * by_method(middle, tables[t], "ml", "rmsd_mcse"));
        CHECK_NEAR(by_method(middle, tables[t], "ml", "rmse"), hypot(bias, rmsd), 0.005);
    }
    struct result *end = run_part("item-weighted-growth", "test=7d+3p,theta=4,simulation=1");
    CHECK(by_method(end, "initial", "ml", "absent") > 50);
    CHECK(by_method(end, "initial", "wle", "absent") == by_method(end, "initial", "ml", "absent"));
}

THREADED_TEST(the_bifactor_study_sets_both_errors_beside_the_paper_s_figures)
{
    struct result *result = run_part("bifactor-cat", "design=high,model=2pl,rule=d,method=map");
    CHECK(number_in(result, "table2", "g1_g2_paper", 0) == -0.321);
    CHECK(number_in(result, "table3", "g2_paper", 0) == 0.927);
    CHECK(number_in(result, "table4", "G_paper", 0) == 0.247);
    /* Both as mirtCAT and the paper have them, within the draw of the bank. */
    CHECK_NEAR(number_in(result, "se", "G", 0), 0.415, 0.01);
    CHECK_NEAR(number_in(result, "table5", "G", 0), number_in(result, "table5", "G_paper", 0), 0.012);
    CHECK_NEAR(number_in(result, "table4", "G", 0), 0.415, 4 * number_in(result, "table4", "G_mcse", 0));
}
