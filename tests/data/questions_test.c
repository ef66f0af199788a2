/* Files with two plausible readings ask, and each answer gives the figure that mirt does for that reading. */
#include "reading.h"

#include "base/random.h"

static const double BINARY = -938.327, LIKERT = -2125.169;

static double loglik(const char *file, const char *options)
{
    return summary_of(operate_on("fit", file, options), "loglik");
}

static void check_asks(const char *file, const char *first, const char *second)
{
    const char *question = REFUSAL(file);
    CHECK_CONTAINS(question, first);
    CHECK_CONTAINS(question, second);
}

TEST(a_name_alone_makes_no_weight)
{
    check_asks(CASE("weight_in_kg"), "--weight weight", "--covariates weight");
    CHECK_NEAR(loglik(CASE("weight_in_kg"), "covariates=weight"), LIKERT, 0.002);
    CHECK_NEAR(loglik(CASE("weight_in_kg"), "weight=none"), LIKERT, 0.002);
    CHECK(dataset_in(READ(CASE("weight_in_kg"), "weight", "weight"))->weight[0] == 73);
}

TEST(a_count_needs_evidence)
{
    struct result *fit = operate_on("fit", CASE("count_is_total"), "");
    CHECK(summary_of(fit, "persons") == 200);
    CHECK_NEAR(summary_of(fit, "loglik"), BINARY, 0.002);
    check_asks(test_file("a.csv", "q1,q2,frequency\n0,1,5\n1,0,7\n0,1,2\n"), "--count frequency",
               "--covariates");
    g_autoptr(GString) patterns = g_string_new("a,b,c,d,freq\n");
    for (int p = 0; p < 16; p++)
        g_string_append_printf(patterns, "%d,%d,%d,%d,%d\n", p & 1, p >> 1 & 1, p >> 2 & 1, p >> 3,
                               3 + p % 5);
    CHECK_TEXT(roles_in(READ_TEXT(patterns->str)), "IIIIn");
}

TEST(a_bad_weight_is_named)
{
    CHECK_CONTAINS(REFUSAL(CASE("negative_weight")), "line 5 first: \"-9\" is no weight");
    CHECK_CONTAINS(REFUSAL(CASE("negative_weight"), "weight", "weight"), "line 5, column weight");
}

TEST(a_column_that_may_be_an_item_is_asked_about)
{
    check_asks(CASE("essay"), "--roles essay=item", "--covariates essay");
    CHECK(dataset_in(READ(CASE("essay"), "roles", "essay=item"))->items == 9);
    CHECK(!strstr(notes_in(READ(CASE("essay"), "roles", "essay=item")), "check the role"));
    CHECK_NEAR(loglik(CASE("essay"), "covariates=essay"), BINARY, 0.002);
    const char *smokers = test_file("a.csv", "q1,q2,q3,q4,smoker\n0,1,0,1,1\n1,0,1,1,0\n1,1,0,0,0\n");
    check_asks(smokers, "--covariates smoker", "--roles smoker=item");
    CHECK(summary_of(operate_on("describe", smokers, "group=smoker"), "items") == 4);
}

TEST(an_spss_file_is_weighted_as_it_says)
{
    struct result *fit = operate_on("fit", "tests/fixtures/cases/spss_weight_by.sav", "model=2pl");
    CHECK(summary_of(fit, "persons") == 1000);
    CHECK_NEAR(summary_of(fit, "loglik"), loglik("lsat7", "model=2pl"), 0.002);
    CHECK(!dataset_in(READ("tests/fixtures/cases/spss_weight_by.sav", "count", "none"))->count);
}

TEST(a_missing_code_beside_the_scale_is_no_category)
{
    check_asks(CASE("minus_one"), "--missing -1", "--valid -1");
    check_asks(CASE("rare_two"), "--missing 2", "--valid 2");
    check_asks(CASE("likert_seven"), "--missing 7", "--valid 7");
    CHECK_NEAR(loglik(CASE("minus_one"), "missing=-1"), -900.532, 0.002);
    CHECK_NEAR(loglik(CASE("rare_two"), "missing=2"), -928.956, 0.002);
    CHECK_NEAR(loglik(CASE("likert_seven"), "missing=7"), -2033.980, 0.002);
    CHECK_TEXT(REFUSAL(CASE("likert_seven"), "valid", "7"), "");
}

TEST(a_common_2_among_zeros_and_ones_is_asked_about_though_few_people_have_them_all)
{
    /* A quarter of the people have it in two fifths of their cells. */
    test_shell(
        "awk -F, -v OFS=, 'NR %% 4 == 3 {for (i = 2; i <= NF; i++) if ((NR + i) %% 5 < 2) $i = 2} 1' " CASE(
            "binary") " >%s/two.csv",
        test_folder());
    g_autofree char *file = g_strconcat(test_folder(), "/two.csv", NULL);
    check_asks(file, "--missing 2", "--valid 2");
    /* Here many shun the middle of three real categories. */
    CHECK_TEXT(REFUSAL("verbal_aggression"), "");
}

TEST(the_ends_of_a_scale_are_judged_by_who_is_in_them)
{
    CHECK_CONTAINS(REFUSAL(CASE("likert_seven"), "recode", "*=7:6"), "--missing 6");
    CHECK_CONTAINS(REFUSAL(CASE("likert_seven"), "recode", "*=7:0"), "--missing 0");
    CHECK_TEXT(REFUSAL(CASE("likert"), "recode", "*=1:-2|2:-1|3:0|4:1|5:2"), "");
    CHECK_TEXT(REFUSAL(CASE("likert"), "recode", "*=1..2:-1|3:0|4..5:1"), "");
    CHECK_TEXT(REFUSAL(CASE("likert"), "reverse", "q1,q4", "recode", "q2=1:5|2:4|4:2|5:1"), "");
}

TEST(a_code_that_holds_the_right_answers_is_never_called_missing)
{
    const char *question = REFUSAL(CASE("binary"), "recode", "q3=1:8");
    CHECK_CONTAINS(question, "--valid 8");
    CHECK(!strstr(question, "--missing"));
    CHECK_NEAR(loglik(CASE("binary"), "recode=q1:q4=1:2.5"), BINARY, 0.002);
}

TEST(where_only_right_answers_are_marked_a_blank_row_scored_nothing)
{
    struct result *fit = operate_on("fit", CASE("blank_is_wrong"), "omitted=wrong not_reached=wrong");
    CHECK(summary_of(fit, "persons") == 200);
    CHECK_NEAR(summary_of(fit, "loglik"), BINARY, 0.002);
    CHECK_CONTAINS(REFUSAL(CASE("blank_is_wrong")), "--recode '*=NA:0'");
    CHECK_NEAR(loglik(CASE("blank_is_wrong"), "recode=*=NA:0"), BINARY, 0.002);
}

TEST(numbered_options_are_not_fitted_as_scores)
{
    check_asks("datasets/sat12_raw.csv", "--key FILE", "--key none");
    CHECK_TEXT(REFUSAL("datasets/sat12_raw.csv", "key", "none"), "");
    const char *data = test_file("a.csv", "q1,q2,q3,q4\n1,2,3,0\n2,3,1,1\n3,1,2,1\n1,2,2,0\n"),
               *key = test_file("key.csv", "item,key\nq1,1\nq2,2\n");
    const char *question = REFUSAL(data, "key", key);
    CHECK_CONTAINS(question, "--exclude q3\n");
    CHECK_CONTAINS(question, "--rekey q3=");
    CHECK_TEXT(REFUSAL(data, "key", key, "rekey", "q3="), "");
}

TEST(recode_takes_ranges_and_covariates)
{
    const char *file = test_file("a.csv", "id,age,q1,q2\na,9,0,1\nb,18,4,7\nc,40,9,3\nd,99,2,5\n");
    struct result *data = READ(file, "recode", "*=..2:0|3-5:1|6..:2,age=0..17:child|18..98:adult|99:NA");
    CHECK_TEXT(scores_in(data), "00 12 21 01");
    const struct covariate *age = dataset_covariate(dataset_in(data), "age");
    CHECK(age->levels == 2 && age->level[0] == 1 && age->level[2] == 0 && age->level[3] == -1);
    CHECK_TEXT(text_in(data, "raw", "age", 0), "9");
    CHECK_TEXT(text_in(data, "responses", "age", 0), "child");
    CHECK_CONTAINS(REFUSAL(file, "recode", "id=a:b"), "holds the ids");
    CHECK_CONTAINS(REFUSAL(file, "recode", "q1=5..3:1"), "is empty");
}

TEST(recoding_a_group_chooses_the_reference)
{
    struct result *fit =
        operate_on("fit", CASE("reference_group"), "group=grp model=graded recode=grp=ref:1|foc:2");
    CHECK_NEAR(number_in(fit, "classes", "mean", 1), -0.77, 0.01);
    CHECK_NEAR(number_in(fit, "classes", "var", 1), 0.77, 0.01);
}

TEST(repeated_ids_are_asked_about_unless_a_covariate_explains_them)
{
    check_asks(test_file("a.csv", "id,q1,q2\na,0,1\nb,1,0\na,1,1\nc,0,0\n"), "--duplicates first",
               "--duplicates report");
    CHECK_TEXT(REFUSAL_OF_TEXT(
                   "id,wave,q1,q2\na,1,0,1\nb,1,1,0\nc,1,1,1\nd,1,0,0\na,2,1,1\nb,2,0,0\nc,2,1,0\nd,2,0,1\n"),
               "");
}

TEST(a_transposed_file_is_asked_about)
{
    check_asks(CASE("transposed"), "--rows items", "--rows people");
    CHECK_NEAR(loglik(CASE("transposed"), "rows=items"), BINARY, 0.002);
    struct result *data = READ_TEXT("item,1001,1002,1003\nq1,1,0,1\nq2,0,1,1\n", "rows", "items");
    CHECK_TEXT(scores_in(data), "10 01 11");
    CHECK_TEXT(dataset_in(data)->id[2], "1003");
    CHECK_TEXT(scores_in(READ_TEXT("1,0,1,0\n0,1,1,0\n", "rows", "items")), "10 01 11 00");
}

/* A file of the cases, passed through awk. */
static const char *edited(const char *file, const char *program)
{
    return test_file("edited.csv", test_shell("awk -F, -v OFS=, '%s' %s", program, file).out);
}

TEST(a_transposed_file_may_name_its_items_in_the_last_column)
{
    const char *file = edited(CASE("transposed"), "{name = $1; sub(/^[^,]*,/, \"\"); print $0, name}");
    check_asks(file, "--rows items", "--rows people");
    CHECK_NEAR(loglik(file, "rows=items"), BINARY, 0.002);
    const struct dataset *data = dataset_in(READ(file, "rows", "items"));
    CHECK_TEXT(data->item[7].name, "q8");
    CHECK_TEXT(data->id[0], "S001");
    CHECK_TEXT(scores_in(READ_TEXT("1,0,1,q1\n0,1,1,q2\n", "rows", "items")), "10 01 11");
}

TEST(full_marks_under_no_id_or_an_odd_one_are_asked_about)
{
    const char *const programs[] = {"NR == 2 {$1 = \"\"} 1", "NR == 2 {$1 = \"Höchstwert\"} 1"};
    for (size_t p = 0; p < G_N_ELEMENTS(programs); p++) {
        const char *file = edited(CASE("points_row"), programs[p]);
        check_asks(file, "--points-row first", "--points-row none");
        CHECK_NEAR(loglik(file, "points_row=first"), BINARY, 0.002);
        CHECK_CONTAINS(notes_in(fixed(READ(file), 0)), "Skipped as the points possible: line 2.");
        CHECK(summary_of(operate_on("fit", file, "points_row=none"), "persons") == 201);
        CHECK_TEXT(REFUSAL(file, "where", "q1=0"), "");
    }
    const char *file = edited(CASE("binary"), "1; END {print \",1,1,1,1,1,1,1,1\"}");
    check_asks(file, "line 202", "--points-row last");
    CHECK_NEAR(loglik(file, "points_row=last"), BINARY, 0.002);
}

TEST(without_ids_only_scores_that_no_one_reaches_suggest_a_points_row)
{
    check_asks(edited(CASE("likert"), "{sub(/^[^,]*,/, \"\")} NR == 2 {gsub(/[0-9]/, 6)} 1"),
               "--points-row first", "no one else");
    CHECK_TEXT(REFUSAL(edited(CASE("points_row"), "{sub(/^[^,]*,/, \"\")} 1")), "");
}

TEST(a_perfect_score_under_a_usual_id_and_a_lower_one_under_none_are_people)
{
    CHECK_TEXT(REFUSAL(edited(CASE("points_row"), "NR == 2 {$1 = \"S999\"} 1")), "");
    CHECK_TEXT(REFUSAL(edited(CASE("points_row"), "NR == 2 {$1 = \"\"; $5 = 0} 1")), "");
}

/* Rasch answers to 12 of 60 items, each harder or easier as the last answer was right or wrong. */
static const char *adaptive_answers(void)
{
    enum { ITEMS = 60, LENGTH = 12, PEOPLE = 1500 };
    struct random random = random_stream(5, 0);
    g_autoptr(GString) text = g_string_new("id");
    for (int i = 0; i < ITEMS; i++)
        g_string_append_printf(text, ",q%d", i);
    for (int person = 0; person < PEOPLE; person++) {
        const char *answer[ITEMS] = {0};
        double theta = random_normal(&random);
        for (int step = 0, at = ITEMS / 2; step < LENGTH; step++) {
            bool right = random_uniform(&random) < 1 / (1 + exp((at - ITEMS / 2.0) / 10 - theta));
            answer[at] = right ? "1" : "0";
            at = CLAMP(at + (right ? 1 : -1) * (1 + 10 / (step + 1)), 0, ITEMS - 1);
            while (answer[at])
                at = (at + (right ? 1 : ITEMS - 1)) % ITEMS;
        }
        g_string_append_printf(text, "\np%d", person);
        for (int i = 0; i < ITEMS; i++)
            g_string_append_printf(text, ",%s", answer[i] ?: "");
    }
    return test_file("adaptive.csv", text->str);
}

TEST(routing_makes_no_item_look_reversed)
{
    CHECK_TEXT(problems_in(READ(CASE("multistage"))), "");
    CHECK_TEXT(problems_in(READ(CASE("multistage"), "recode", "q12=0:1|1:0")), "reversed?@q12");
    const char *problems = problems_in(READ(adaptive_answers()));
    CHECK(!strstr(problems, "reversed") && !strstr(problems, "weak"));
}

TEST(bundled_covariates_hold_no_missing_codes_and_booklets_are_not_amounts)
{
    const struct dataset *pisa = dataset_in(READ("pisa2000_reading"));
    const struct covariate *age = dataset_covariate(pisa, "AGE"), *status = dataset_covariate(pisa, "HISEI");
    CHECK_TEXT(age->labels[age->levels - 1], "194");
    CHECK_TEXT(status->labels[status->levels - 1], "90");
    CHECK(!age->nominal && dataset_covariate(dataset_in(READ("timss2011_math")), "booklet")->nominal);
}

TEST(planned_blanks_are_not_scored_wrong_unasked)
{
    CHECK_CONTAINS(REFUSAL(CASE("multistage"), "omitted", "wrong"), "--booklet none");
    CHECK_TEXT(REFUSAL(CASE("multistage"), "omitted", "wrong", "booklet", "module"), "");
    CHECK_TEXT(REFUSAL(CASE("multistage"), "omitted", "wrong", "booklet", "none"), "");
    CHECK_TEXT(REFUSAL("icar16", "omitted", "wrong", "not_reached", "wrong"), "");
}

TEST(letters_that_a_key_omits_are_blamed_on_the_key)
{
    const char *data = test_file("a.csv", "q1,q2,q3\nA,B,A\nB,C,B\nA,C,C\n");
    const char *question = REFUSAL(data, "key", test_file("key.csv", "item,key\nq1,A\nq2,C\nq33,B\n"));
    CHECK_CONTAINS(question, "in q3. The key has no entry");
    CHECK(!strstr(question, "--key first"));
}
