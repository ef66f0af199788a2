#include "data/reading.h"
#include "support/banks.h"

#define FORMS "tests/fixtures/reference/form_"
#define CASES "tests/fixtures/cases/"

static struct result *link_of(struct result *new, struct result *old, const char *options)
{
    struct request *request = request_with("link", NULL, new, options);
    CHECK(request_set_source(request, "to", NULL, old, &(struct error){0}));
    return fulfil(request);
}

static const char *flagged(struct result *result, const char *column, bool value)
{
    g_autoptr(GString) names = g_string_new("");
    for (size_t row = 0; row < table_in(result, "drift")->rows; row++)
        if (number_in(result, "drift", column, row) == value)
            g_string_append_printf(names, "%s ", text_in(result, "drift", "item", row));
    return g_intern_string(names->str);
}

/* The figures are those of plink 1.5. */
TEST(link_constants_and_true_scores_agree_with_plink)
{
    static const struct {
        const char *options;
        double slope, intercept;
    } cases[] = {{"to=" FORMS "old.csv method=mean-mean", 1.1447, 0.3602},
                 {"to=" FORMS "old.csv method=mean-sigma", 1.1890, 0.3728},
                 {"to=" FORMS "old.csv method=haebara", 1.1558, 0.3677},
                 {"to=" FORMS "old.csv", 1.1452, 0.3688}};
    struct result *result = NULL;
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        result = operate_on("link", FORMS "new.csv", cases[c].options);
        CHECK_NEAR(summary_of(result, "slope"), cases[c].slope, 1e-4);
        CHECK_NEAR(summary_of(result, "intercept"), cases[c].intercept, 1e-4);
    }
    for (size_t s = 0; s < 5; s++)
        CHECK_NEAR(number_in(result, "equating", "true_score", 15 + 5 * s),
                   ((double[]){15.085, 20.198, 25.341, 30.385, 35.359})[s], 1e-3);
}

/* Everyone has the ability 0, so the new sums 0 to 2 have chances 1/4, 1/2, 1/4, and the old 1/8, 3/8, 3/8,
 * 1/8. */
TEST(link_equates_observed_scores_by_percentile_ranks)
{
    struct result *result = link_of(bank_of_text("item,b,trait_sd\nq1,0,0.0001\nq2,0,\n"),
                                    bank_of_text("item,b\nq1,0\nq2,0\nq3,0\n"), "");
    for (size_t sum = 0; sum < 3; sum++)
        CHECK_NEAR(number_in(result, "equating", "observed_score", sum), 0.5 + (double)sum, 1e-4);
    CHECK(summary_of(result, "slope") == 1);
}

/* Items `from` to `to` of a mixed bank, on a scale from which this line leads back. */
static struct result *mixed_form(int from, int to, double slope, double intercept)
{
    g_autoptr(GString) text = g_string_new("item,model,a,b,b1,b2,c\n");
    for (int i = from; i < to; i++) {
        double a = (0.6 + 0.1 * (i % 7)) * slope, b = (sin(i * 1.7) * 1.5 - intercept) / slope;
        if (i % 4 < 2)
            g_string_append_printf(text, "q%d,%s,%.15g,%.15g,,,%s\n", i, i % 4 ? "3pl" : "2pl", a, b,
                                   i % 4 ? "0.2" : "");
        else
            g_string_append_printf(text, "q%d,%s,%.15g,,%.15g,%.15g,\n", i, i % 4 == 2 ? "graded" : "gpcm", a,
                                   b, b + 1 / slope);
    }
    return bank_of_text(text->str);
}

TEST(link_recovers_exact_lines_for_every_type_through_a_chain)
{
    static const char *const methods[] = {"method=stocking-lord", "method=haebara", "method=mean-mean",
                                          "method=mean-sigma", "method=haberman"};
    const struct bank *whole = bank_in(mixed_form(0, 28, 1, 0));
    for (size_t m = 0; m < G_N_ELEMENTS(methods); m++) {
        /* The first shares nothing with the old bank, so it has to wait for the second. */
        struct request *request = request_with("link", NULL, mixed_form(12, 28, 0.7, -1.2), methods[m]);
        request_add_input(request, NULL, mixed_form(4, 20, 1.3, 0.5));
        CHECK(request_set_source(request, "to", NULL, mixed_form(0, 12, 1, 0), &(struct error){0}));
        struct result *result = fulfil(request);
        CHECK_NEAR(summary_of(result, "slope"), 0.7, 1e-6);
        CHECK_NEAR(summary_of(result, "intercept"), -1.2, 1e-6);
        CHECK(bank_in(result)->items == 28);
        for (const struct bank_item *item = whole->item; item < whole->item + 28; item++) {
            const struct bank_item *merged = bank_find(bank_in(result), item->name);
            CHECK(merged->type == item->type);
            CHECK_NEAR(*merged->slope, *item->slope, 1e-5);
            CHECK_NEAR(merged->shape.intercept[item->shape.categories - 2],
                       item->shape.intercept[item->shape.categories - 2], 1e-5);
        }
    }
}

/* Around a loop of three forms the links miss by 0.3, and least squares shares that out equally. */
TEST(link_by_haberman_fits_all_forms_at_once)
{
    struct request *request =
        request_with("link", NULL, bank_of_text("item,b\nx,0\ny,0\n"), "method=haberman");
    request_add_input(request, NULL, bank_of_text("item,b\ny,0\nz,0\n"));
    CHECK(request_set_source(request, "to", NULL, bank_of_text("item,b\nx,0\nz,0.3\n"), &(struct error){0}));
    struct result *result = fulfil(request);
    CHECK_NEAR(number_in(result, "constants", "intercept", 1), 0.1, 1e-9);
    CHECK_NEAR(number_in(result, "constants", "intercept", 2), 0.2, 1e-9);
}

/* For a shift alone, the jackknife gives the standard error of the mean difference. */
TEST(link_error_is_that_of_the_choice_of_items)
{
    struct result *result =
        link_of(bank_of_text("item,b\nq1,0\nq2,1\nq3,-1\nq4,2\n"),
                bank_of_text("item,b\nq1,0.1\nq2,1.3\nq3,-0.9\nq4,2.3\n"), "method=mean-mean");
    CHECK_NEAR(summary_of(result, "se_intercept"), sqrt(0.04 / 3 / 4), 1e-9);
}

TEST(link_sets_aside_just_the_drifted_items)
{
    CHECK_TEXT(flagged(operate_on("link", FORMS "drifted.csv", "to=" FORMS "old.csv"), "anchor", false),
               "c03 c09 ");
    struct result *chosen = operate_on("link", FORMS "drifted.csv", "to=" FORMS "old.csv keep=c03 drop=c01");
    CHECK_TEXT(flagged(chosen, "anchor", false), "c01 c09 ");
    CHECK_TEXT(flagged(chosen, "drifts", true), "c03 c09 ");
    struct result *first = operate_on("fit", CASES "year1.csv", "model=2pl");
    CHECK_TEXT(
        flagged(link_of(operate_on("fit", CASES "year2.csv", "model=2pl"), first, ""), "anchor", false),
        "it20 it25 ");
    CHECK_TEXT(flagged(operate("fit", CASES "year2.csv", NULL, first, "model=2pl"), "drifts", true),
               "it20 it25 ");
    struct result *freed = operate("fit", CASES "year2.csv", NULL, first, "model=2pl free_items=it20,it25");
    CHECK_TEXT(flagged(freed, "drifts", true), "it20 it25 ");
    CHECK_TEXT(flagged(freed, "anchor", false), "it20 it25 ");
}

TEST(link_seldom_sets_aside_an_item_that_has_not_drifted)
{
    struct result *truth = operate_on("simulate", "rasch", "items=12 persons=1 seed=1");
    int alarms = 0;
    for (int sample = 0; sample < 60; sample++) {
        struct result *fit[2];
        for (int year = 0; year < 2; year++) {
            g_autofree char *options = g_strdup_printf("persons=200 seed=%d", 2 * sample + year);
            fit[year] = operate("fit", NULL, operate("simulate", NULL, truth, NULL, options), NULL, "");
        }
        alarms += summary_of(link_of(fit[1], fit[0], "method=mean-mean"), "set_aside") > 0;
    }
    CHECK(alarms <= 6);
}

TEST(link_keeps_all_that_the_banks_knew)
{
    struct result *old = bank_of_text(
        "item,model,a,b,se_a,se_b,n,key,text,code,type,scale_intercept,scale_slope,cut_scores,D\n"
        "q1,2pl,1,0,0.1,0.2,500,A,=1+1?,007,MC,500,100,450,1\nq2,2pl,2,1,0.1,0.2,500,B,Two,1.10,CR,,,,\nq3,"
        "2pl,1,2,0.3,0.4,400,C,Three,,MC,,,,\n");
    struct result *new = bank_of_text("item,a,b,se_a,se_b,n,key,author,D\nQ1,1,-0.5,,,900,D,Ann,2\nq2,2,0,,,"
                                      "900,,,\nq4,1.5,1,0.25,0.1,800,A,Bo,\n");
    struct result *result = link_of(new, old, "labels=2027");
    static const char *const texts[][5] = {{"key", "D", "B", "C", "A"},
                                           {"text", "=1+1?", "Two", "Three", NULL},
                                           {"code", "007", "1.10", NULL, NULL},
                                           {"type", "MC", "CR", "MC", NULL},
                                           {"author", "Ann", NULL, NULL, "Bo"}};
    for (size_t c = 0; c < G_N_ELEMENTS(texts); c++)
        for (size_t row = 0; row < 4; row++)
            CHECK_TEXT(text_in(result, "bank", texts[c][0], row), texts[c][row + 1]);
    static const struct {
        const char *column;
        double first, last;
    } numbers[] = {{"a", 1, 1.5},      {"b", 0, 3},     {"se_a", 0.1, 0.25},
                   {"se_b", 0.2, 0.2}, {"n", 500, 800}, {"scale_slope", 100, 100}};
    for (size_t c = 0; c < G_N_ELEMENTS(numbers); c++) {
        CHECK_NEAR(number_in(result, "bank", numbers[c].column, 0), numbers[c].first, 1e-6);
        CHECK_NEAR(number_in(result, "bank", numbers[c].column, 3), numbers[c].last, 1e-6);
    }
    CHECK_CONTAINS(text_in(result, "bank", "history", 0), "calibrated, n 500|2027: anchor, n 900");
    struct result *third =
        link_of(bank_of_text("item,a,b\nq2,2,1\nq4,1.5,3\nq5,1,0\n"), result, "labels=2028");
    CHECK_TEXT(text_in(third, "bank", "forms", 3), "2027|2028");
    CHECK(number_in(third, "equating", "true_score", 3) == 3);
}

TEST(link_survives_a_trip_through_files)
{
    struct outcome outcome = test_shell(
        "f=$PWD/" CASES
        "; cd %s; for y in 1 2; do ogive fit ${f}year$y.csv --model 2pl --table bank --output y$y.csv; done;"
        "ogive link y2.csv --to y1.csv --output both.csv; ogive bank both.csv --output again.csv; cmp "
        "both.csv again.csv && head -1 both.csv",
        test_folder());
    CHECK_TEXT(outcome.out, "item,model,a,b,D,trait_mean,trait_sd,se_a,se_b,n,forms,history\n");
}

TEST(link_refuses_banks_that_cannot_be_linked)
{
    static const char *const cases[][2] = {
        {"item,a,b\nx1,1,0\n", "have no common items"},
        {"item,a,b\nc01,1,0\n", "c01 is of the type 2pl in new.csv and 3pl in form_old.csv"},
        {"item,a,step1,step2\nc01,1,0,1\n", "c01 has 3 categories in new.csv and 2 in form_old.csv"},
        {"item,a,b,c\nc01,-1,0,0.2\n", "opposite signs"},
        {"item,a1,a2,d\nc01,1,1,0\n", "on one trait"},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++)
        CHECK_CONTAINS(objection("link", test_file("new.csv", cases[c][0]), NULL, "to=" FORMS "old.csv"),
                       cases[c][1]);
    CHECK_CONTAINS(objection("link", FORMS "new.csv", NULL, "to=" FORMS "old.csv drop=c*"), "leaves no item");
}

TEST(link_in_lua_tells_its_options_from_its_forms)
{
    struct outcome outcome =
        test_shell("ogive -e 'local f = \"" FORMS
                   "\"; local old, new = ogive.bank(f .. \"old.csv\"), ogive.bank(f .. \"new.csv\");"
                   "print(ogive.link(new, { to = old }).common, #ogive.link(f .. \"new.csv\", f .. "
                   "\"drifted.csv\", { to = old }):table(\"constants\"))'");
    CHECK_TEXT(outcome.out, "15\t3\n");
}

TEST(link_warns_when_only_one_year_scores_blanks_wrong)
{
    struct result *old = operate_on("fit", "sat12_raw", "omitted=wrong");
    struct result *link = link_of(operate_on("fit", "sat12_year2", ""), old, "");
    CHECK_CONTAINS(notes_in(link), "with --omitted wrong.");
    CHECK(!strstr(notes_in(link), "Not-reached"));
    CHECK(!strstr(notes_in(link_of(operate_on("fit", "sat12_year2", "omitted=wrong"), old, "")), "biases"));
}
