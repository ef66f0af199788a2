/* Scores, banks, simulation and adaptive tests of correlated traits. */
#include "support/banks.h"
#include "support/saved.h"

#include "estimate/scoring/joint.h"
#include "estimate/scoring/moment_matching.h"
#include "estimate/scoring/posterior.h"

enum { ITEMS = 8 };

/* Two traits of four items each. With `mixed`, the same items on traits u and v, where x = u + 0.5 v and
 * y = v - 0.25 u. */
static const struct bank *two_traits(bool mixed, const char *population)
{
    static const char *const rest[ITEMS] = {"2pl,0.5,,",     "2pl,-1,,", "gpcm,1,-0.5,",  "graded,1.2,-1,",
                                            "gpcm,0.3,0.2,", "2pl,1,,",  "3pl,-0.5,,0.2", "graded,0.4,-1.5,"};
    g_autoptr(GString) text = g_string_new("item,a_x,a_y,model,d1,d2,c,trait_cor_x_y\n");
    for (int i = 0; i < ITEMS; i++) {
        double x = i < 4 ? 0.8 + 0.3 * i : 0, y = i < 4 ? 0 : 0.3 * i - 0.4;
        g_string_append_printf(text, "q%d,%g,%g,%s,%s\n", i, mixed ? x - 0.25 * y : x,
                               mixed ? 0.5 * x + y : y, rest[i], population);
    }
    return bank_in(bank_of_text(text->str));
}

static struct answers answers_to(const struct bank *bank, const char *scores, struct answer *room)
{
    size_t count = 0;
    for (size_t i = 0; scores[i]; i++)
        if (scores[i] != '.')
            room[count++] = (struct answer){&bank->item[i], scores[i] - '0'};
    return (struct answers){room, count};
}

TEST(estimates_without_a_prior_turn_with_the_traits)
{
    const struct bank *plain = two_traits(false, ""), *mixed = two_traits(true, "");
    const enum method methods[] = {METHOD_ML, METHOD_WLE, METHOD_IWLE, METHOD_WLE};
    for (size_t m = 0; m < G_N_ELEMENTS(methods); m++) {
        const char *scores = m < 3 ? "10121011" : "11220000";
        struct answer room[ITEMS];
        struct ability apart[2], together[2];
        double covariance[4];
        joint_estimate(methods[m], answers_to(plain, scores, room), 2, apart, NULL);
        joint_estimate(methods[m], answers_to(mixed, scores, room), 2, together, covariance);
        CHECK_NEAR(
            apart[0].theta,
            ability_estimate(methods[m], (struct answers){answers_to(plain, scores, room).answer, 4}, NULL)
                .theta,
            1e-9);
        CHECK_NEAR(together[0].theta + 0.5 * together[1].theta, apart[0].theta, 1e-5);
        CHECK_NEAR(together[1].theta - 0.25 * together[0].theta, apart[1].theta, 1e-5);
        CHECK_NEAR(sqrt(covariance[0] + covariance[1] + 0.25 * covariance[3]), apart[0].se, 1e-5);
    }
}

TEST(a_trait_without_a_finite_estimate_says_why)
{
    const struct bank *plain = two_traits(false, ""), *mixed = two_traits(true, "");
    struct answer room[ITEMS];
    struct ability found[2];
    joint_estimate(METHOD_ML, answers_to(plain, "11221011", room), 2, found, NULL);
    CHECK(found[0].absence == ABSENCE_TOP && found[1].absence == ABSENCE_NONE);
    joint_estimate(METHOD_WLE, answers_to(plain, "1012....", room), 2, found, NULL);
    CHECK(found[0].absence == ABSENCE_NONE && found[1].absence == ABSENCE_NO_ANSWERS);
    joint_estimate(METHOD_ML, answers_to(mixed, "11221011", room), 2, found, NULL);
    CHECK(found[0].absence == ABSENCE_UNBOUNDED);
    joint_estimate(METHOD_WLE, answers_to(mixed, "1012....", room), 2, found, NULL);
    CHECK(found[0].absence == ABSENCE_CONFOUNDED);
}

TEST(matched_moments_are_those_of_a_grid)
{
    const struct bank *bank = two_traits(true, "0.6");
    struct posterior_grid *grid = posterior_grid_new(bank, &bank->population, ITEMS);
    SCRATCH(scratch);
    struct posterior exact = posterior_new(grid, &scratch);
    const char *const patterns[] = {"10121011", "11222112", "00000010", "......1.", "1122000."};
    for (size_t p = 0; p < G_N_ELEMENTS(patterns); p++) {
        struct answer room[ITEMS];
        double mean[2], covariance[4];
        posterior_find(&exact, answers_to(bank, patterns[p], room));
        match_posterior_moments(&bank->population, answers_to(bank, patterns[p], room), mean, covariance);
        for (size_t t = 0; t < 2; t++) {
            CHECK_NEAR(mean[t], exact.mean[t], 0.005);
            /* The method leaves out some of the spread of a skewed posterior. */
            CHECK_NEAR(sqrt(covariance[3 * t] / exact.covariance[3 * t]), 1, 0.02);
        }
    }
    posterior_grid_free(grid);
}

TEST(correlated_traits_are_drawn_as_asked_and_survive_each_kind_of_file)
{
    const char *design =
        "simulate graded --structure correlated --subtests 3 --items 4 --correlations=0.6,-0.3,0.1 "
        "--cross-slopes 0,0,0,0.7 --means 0.5 --variances 2 --seed 1 --persons 4000";
    CHECK(test_shell(
              "cd %s && ogive %s --table bank --output bank.csv && ogive %s --table bank --output bank.json "
              "&& ogive %s --table persons --format csv >truth.csv",
              test_folder(), design, design, design)
              .status == 0);
    struct outcome product =
        test_shell("awk -F, 'NR>1{s+=($2-0.5)*($4-0.5)}END{print s/(NR-1)/2}' %s/truth.csv", test_folder());
    CHECK_NEAR(g_ascii_strtod(product.out, NULL), -0.3, 0.05);
    for (int json = 0; json < 2; json++) {
        g_autofree char *path = g_strconcat(test_folder(), json ? "/bank.json" : "/bank.csv", NULL);
        const struct bank *bank = bank_in(operate_on("bank", path, ""));
        CHECK_NEAR(bank->population.mean[2], 0.5, 1e-12);
        CHECK_NEAR(bank->population.covariance[1], 1.2, 1e-12);
        CHECK_NEAR(population_correlation(&bank->population, 1, 2), 0.1, 1e-12);
        CHECK_NEAR(bank->item[11].slope[0], 0.7, 1e-12);
        CHECK(bank->item[11].slope[1] == 0 && bank->item[11].slope[2] > 0);
    }
}

TEST(impossible_correlations_are_refused)
{
    CHECK_CONTAINS(
        objection("simulate", "2pl", NULL, "structure=correlated subtests=3 correlations=0.9,0.9,-0.9"),
        "No traits can have");
    CHECK_CONTAINS(
        objection("bank", test_file("a.csv", "item,a_x,a_y,d,trait_cor_y_x\nq,1,0,0,1.2\n"), NULL, ""),
        "no traits can have");
    CHECK_CONTAINS(
        objection("bank", test_file("b.csv", "item,a_x,a_y,d,trait_cor_x_z\nq,1,0,0,0.2\n"), NULL, ""),
        "trait_cor_x_z: it names no trait");
}

TEST(a_correlated_fit_scores_as_its_table_does)
{
    struct result *fit = operate_on("fit", "icar16", "model=2pl structure=correlated");
    g_autofree char *table = g_strconcat("method=eap,wle bank=", test_folder(), "/bank.csv", NULL);
    test_shell("ogive fit icar16 --model 2pl --structure correlated --table bank --output %s/bank.csv",
               test_folder());
    struct result *whole = operate("score", "icar16", NULL, fit, "method=eap,wle"),
                  *flat = operate_on("score", "icar16", table);
    for (size_t n = 0; n < 100; n += 9) {
        CHECK_NEAR(number_in(flat, "persons", "theta_rotate", n),
                   number_in(whole, "persons", "theta_rotate", n), 0.02);
        CHECK_NEAR(number_in(flat, "persons", "theta_letter_wle", n),
                   number_in(whole, "persons", "theta_letter_wle", n), 1e-9);
    }
    CHECK_NEAR(number_in(flat, "methods", "reliability", 3), number_in(fit, "reliability", "reliability", 3),
               0.01);
}

TEST(an_adaptive_test_balances_the_traits_and_has_honest_errors)
{
    struct result *truth =
        operate_on("simulate", "2pl",
                   "structure=correlated subtests=3 items=20 cross_slopes=0,0.3 slopes=1:2 persons=1 seed=1");
    struct result *run = operate("cat", NULL, truth, NULL,
                                 "simulees=300 max_items=12 content=traits method=eap rule=ds seed=1");
    double given[3] = {0};
    for (size_t i = 0; i < 60; i++)
        given[*text_in(run, "exposure", "item", i) - 'a'] += number_in(run, "exposure", "rate", i);
    for (size_t t = 0; t < 3; t++) {
        CHECK_NEAR(given[t], 4, 1e-9);
        CHECK_NEAR(number_in(run, "recovery", "rmse", t) / number_in(run, "recovery", "se", t), 1, 0.12);
    }
    run = operate("cat", NULL, truth, NULL, "simulees=100 max_items=24 method=wle seed=1");
    CHECK_NEAR(number_in(run, "recovery", "rmse", 1) / number_in(run, "recovery", "se", 1), 1, 0.25);
}

TEST(a_trait_under_two_parents_keeps_both_in_json_and_in_omega)
{
    CHECK(
        test_shell("cd %s && ogive fit bfi --where 'age>40' --model graded --structure correlated --subtests "
                   "'x=N*,x/C=C*,x+y/A=A*,y=E*,y/O=O*' --save w.ogive --output two.json && "
                   "sed 's/\"other_parents\": *\\[\"y\"/\"other_parents\":[\"C\"/' two.json >bad.json",
                   test_folder())
            .status == 0);
    g_autofree char *workspace = g_strconcat(test_folder(), "/w.ogive", NULL),
                    *json = g_strconcat(test_folder(), "/two.json", NULL),
                    *bad = g_strconcat(test_folder(), "/bad.json", NULL);
    struct result *fit = open_one(workspace, true), *again = operate_on("bank", json, "");
    const struct population *own = &bank_in(fit)->population, *read = &bank_in(again)->population;
    for (size_t e = 0; e < own->traits * own->traits; e++)
        CHECK_NEAR(read->covariance[e], own->covariance[e], 1e-12);
    CHECK_TEXT(text_in(again, "population", "parent", 3), "x+y");
    CHECK_CONTAINS(objection("bank", bad, NULL, ""), "the parents of trait A");

    CHECK(number_in(fit, "omega", "items", 2) == 15);
    /* The general traits leave the items of A only its residual. */
    double sum = 0, unique = 0, variance = own->covariance[3 * (own->traits + 1)];
    for (size_t i = 0; i < 5; i++) {
        double slope = bank_in(fit)->item[i].slope[3], whole = slope * slope * variance + 1.702 * 1.702;
        sum += slope / sqrt(whole);
        unique += 1.702 * 1.702 / whole;
    }
    CHECK_NEAR(number_in(fit, "omega", "omega_specific", 4),
               sum * sum * number_in(again, "population", "residual_var", 3) /
                   (sum * sum * variance + unique),
               1e-6);
}

TEST(a_questionnaire_is_told_which_trait_a_figure_is_of_and_what_a_table_needs)
{
    struct result *fit = operate_on("fit", "bfi", "items=A1:C5 model=graded structure=correlated");
    CHECK_TEXT(table_text(operate("score", NULL, fit, NULL, "")->summary, "reliability_of", 0), "A");
    struct error error;
    CHECK(!result_table(fit, "dif", &error));
    CHECK_CONTAINS(error.message, "which would show how the items differ between classes or groups");
    CHECK_CONTAINS(objection("fit", "bfi", NULL, "structure=correlated subtests=A=A*,C=C*"), "--exclude");
}
