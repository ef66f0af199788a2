#include "ops/plot/drawing.h"
#include "plot/ticks.h"
#include "store/export.h"
#include "support/drive.h"
#include "support/operate.h"

static const char ERRORS[] = "method,test,n,rmse,se\n"
                             "wle,short,10,0.4,0.1\nwle,short,1000,0.2,0.1\neap,short,10,0.3,0.1\n"
                             "eap,long,10,0.9,0.1\neap,long,1000,,0.1\n";

static const struct plot *panel_of(const struct result *result, size_t panel)
{
    const struct figure *figure = result_component(result, "figure");
    CHECK(panel < figure->plots->len);
    return figure->plots->pdata[panel];
}

TEST(columns_become_series_that_keep_their_pens_and_scales_across_panels)
{
    struct result *result =
        operate_on("plot", test_file("errors.csv", ERRORS), "x=n y=rmse by=method panel=test error=se log=x");
    const struct plot *first = panel_of(result, 0), *second = panel_of(result, 1);
    CHECK_TEXT(second->title, "long");
    const struct series *line = plot_series(second, 0), *whiskers = plot_series(second, 2);
    CHECK_TEXT(line->label, "eap");
    CHECK(line->pen == 1 && line->kind == SERIES_LINE && line->x[1] == 3 && isnan(line->y[1]));
    CHECK(whiskers->kind == SERIES_WHISKERS);
    CHECK_NEAR(whiskers->y[0], 0.8, 1e-12);
    CHECK_NEAR(whiskers->y[1], 1, 1e-12);
    struct range range = plot_range(first, ALONG_Y);
    CHECK(range.low < 0.1 && range.high > 1 && range.low == plot_range(second, ALONG_Y).low);
    SCRATCH(scratch);
    struct scale scale = plot_scale(first, ALONG_X, plot_range(first, ALONG_X), 4, &scratch);
    CHECK(scale.count == 3 && scale.tick[1].at == 2);
    CHECK_TEXT(scale.tick[1].label, "100");
    CHECK_NEAR(number_in(result, "points", "x", 1), 1000, 1e-9);
}

TEST(bars_stand_side_by_side_and_a_histogram_counts_every_value)
{
    const char *file = test_file("errors.csv", ERRORS);
    const struct plot *plot =
        panel_of(operate_on("plot", file, "x=n y=rmse by=method panel=test kind=bars"), 0);
    CHECK_TEXT(plot->axis[ALONG_X].names[1], "1000");
    const struct series *wle = plot_series(plot, 0), *eap = plot_series(plot, 1);
    CHECK(wle->y[0] == 0.4 && isnan(wle->y[1]) && eap->y[1] == 0.3 && wle->y[3] == 0.2);
    CHECK_NEAR((wle->x[0] + eap->x[1]) / 2, 1, 1e-12);
    for (int whole = 0; whole <= 1; whole++) {
        const struct series *bins = plot_series(
            panel_of(operate_on("plot", file, whole ? "x=n kind=histogram" : "x=rmse kind=histogram"), 0), 0);
        double counted = 0;
        for (size_t b = 0; b < bins->count; b++)
            counted += bins->y[b];
        CHECK(counted == 4 + whole);
    }
}

TEST(what_cannot_be_drawn_is_refused_with_the_cause)
{
    static const char *const cases[][2] = {
        {"y=rsme", "The table has method, test, n, rmse and se"},
        {"y=method", "method holds text"},
        {"x=method y=rmse kind=bars", "share the bar of \"wle\""},
        {"x=n y=rmse lower=se", "both lower and upper"},
        {"x=n y=rmse y_range=1,0", "a low and a high end"},
        {"x=method y=rmse log=x", "no logarithmic axis"},
        {"x=n picture=curve", "one sort or the other"},
        {"x=n model=2pl", "model has no effect"},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++)
        CHECK_CONTAINS(objection("plot", test_file("errors.csv", ERRORS), NULL, cases[c][0]), cases[c][1]);
    CHECK_CONTAINS(objection("plot", test_file("zero.csv", "x,y\n1,0\n2,1\n"), NULL, "x=x log=y"),
                   "0 or less");
    CHECK_CONTAINS(objection("plot", "lsat7", NULL, "picture=curves"), "They have: curve,");
    CHECK_CONTAINS(objection("plot", "lsat7", NULL, "picture=curve chains=2"), "pictures of chains");
    CHECK_CONTAINS(objection("plot", "lsat7", NULL, "row=item9"), "no row \"item9\"");
}

TEST(a_files_numbers_are_read_as_written_or_refused_with_their_line)
{
    struct result *result =
        operate_on("plot", test_file("a.csv", "N;B\n1;0,5\n2;-Inf\n3;1,250\n"), "x=n y=b");
    CHECK(number_in(result, "points", "y", 1) == -INFINITY && number_in(result, "points", "y", 2) == 1.25);
    CHECK_CONTAINS(objection("plot", test_file("b.csv", "n,b\n250,1\n\"1,000\",2\n"), NULL, "x=n"), "line 3");
    CHECK_CONTAINS(objection("plot", test_file("c.csv", "n,b\n250,1\n1 000,2\n"), NULL, "x=n"),
                   "\"1 000\" is no number");
}

TEST(a_file_of_responses_is_fitted_with_the_options_given)
{
    struct result *result = operate_on("plot", "lsat7", "model=2pl row=item3,#1");
    struct result *fit = operate_on("fit", "lsat7", "model=2pl");
    CHECK_CONTAINS(panel_of(result, 1)->title, "item1");
    const struct series *curve = plot_series(panel_of(result, 0), 0);
    double a = number_in(fit, "items", "a", 2), b = number_in(fit, "items", "b", 2);
    CHECK_NEAR(curve->y[10], 1 / (1 + exp(-a * (curve->x[10] - b))), 1e-9);
}

static void draw_every_picture(struct result *result)
{
    const struct picture_maker *maker;
    CHECK(result_picture_at(result, NULL, 0));
    for (size_t p = 0; (maker = result_picture_at(result, NULL, p)); p++) {
        g_autoptr(GString) svg = g_string_new("");
        struct error error;
        if (!export_result(&(struct sink){svg, NULL}, result, export_format("svg", NULL, &error), maker->name,
                           &error))
            FAIL("%s: %s", maker->name, error.message);
        CHECK_CONTAINS(svg->str, "width=\"432pt\" height=\"288pt\"");
    }
}

/* A table that its operation did not list could never be asked for from the shell. */
TEST(every_picture_can_be_drawn_and_every_table_foreseen)
{
    static const char *const runs[][3] = {
        {"describe", "lsat7", ""},
        {"fit", "lsat7", "classes=1,2 starts=1 seed=1"},
        {"mcmc", "lsat7", "chains=2 warmup=10 draws=10 seed=1"},
        {"path", "lsat7", "lambdas=0,0.1 starts=1 seed=1"},
        {"assemble", "bank_teaching",
         "blueprint=tests/fixtures/cases/teaching.blueprint.csv forms=2 target=2"},
        {"link", "tests/fixtures/reference/form_drifted.csv", "to=tests/fixtures/reference/form_old.csv"},
        {"fit", "tests/fixtures/cases/binary.csv", "anchor=tests/fixtures/cases/binary.bank.csv"},
        {"cat", "bank_teaching", "simulees=5 max_items=3 seed=1"},
        {"cat_compare", "bank_teaching", "simulees=5 max_items=3 seed=1"},
    };
    for (size_t r = 0; r < G_N_ELEMENTS(runs); r++) {
        struct result *result = operate_on(runs[r][0], runs[r][1], runs[r][2]);
        draw_every_picture(result);
        struct error error;
        for (size_t t = 0; t < result_table_count(result); t++)
            if (!operation_check_table(operation_find(runs[r][0]), result_table_at(result, t)->name, &error))
                FAIL("%s", error.message);
    }
    struct outcome outcome = test_shell("ogive mcmc absent.csv --table drawz");
    CHECK(outcome.status == 2);
    CHECK_CONTAINS(outcome.err, "did you mean \"draws\"");
}

TEST(a_pdf_holds_its_labels_as_text_and_the_caution)
{
    struct outcome outcome =
        test_shell("cd %s; ogive plot lsat7 --picture trace --chains 2 --warmup 5 --draws 8 --seed 1 "
                   "--title '<b>\377&é' --output trace.pdf; echo $?; pdftotext trace.pdf -",
                   test_folder());
    CHECK_CONTAINS(outcome.out, "3\n<b>\uFFFD&é");
    CHECK_CONTAINS(outcome.out, "chain 2");
    CHECK_CONTAINS(outcome.out, "iteration");
    CHECK_CONTAINS(outcome.out, "Caution: ");
}

TEST(lua_plots_series_in_the_shapes_that_people_write)
{
    static const char *const sources[] = {
        "{ 1, 2, 3 }, { 5, 6, 7 }",
        "{ 5, 6, 7 }",
        "{ x = { 1, 2, 3 }, y = { 5, 6, 7 }, title = \"t\", x_range = { 0, 4 } }",
        "{ x = { 1, 2, 3 }, y = { a = { 5, 6, 7 }, b = { 1, 1, 1 } } }",
        "{ { x = { 1, 2, 3 }, y = { 5, 6, 7 } }, { y = { 0 }, label = \"b\" } }",
        "{ { n = 1, v = 5 }, { n = 2, v = 6 } }, { x = \"n\" }",
        "function(x) return x + 4 end, { x_range = { 1, 201 } }",
    };
    g_autoptr(GString) code = g_string_new("");
    for (size_t s = 0; s < G_N_ELEMENTS(sources); s++)
        g_string_append_printf(
            code, "p = ogive.plot(%s):table(\"points\")[2]; assert(p.x == 2 and p.y == 6, %zu)\n", sources[s],
            s);
    struct outcome outcome = test_shell("cd %s; LC_ALL=C ogive -e '%s print(ogive.plot({ 1, 9 }, { title = "
                                        "\"a\\27[2J\", width = 2, output = \"a.png\" }))' && "
                                        "od -An -tu1 -j16 -N8 a.png | tr -s ' '",
                                        test_folder(), code->str);
    CHECK_TEXT(outcome.err, "");
    CHECK_CONTAINS(outcome.out, "1------");
    CHECK_LACKS(outcome.out, "\033");
    /* 600 by 400 pixels. */
    CHECK_CONTAINS(outcome.out, " 0 0 2 88 0 0 1 144");
}

TEST(an_input_is_never_written_over)
{
    const char *file = test_file("errors.svg", ERRORS);
    CHECK(test_shell("ogive plot %s --x n --output %s", file, file).status == 2);
    CHECK(test_shell("ogive report %s --output %s", file, file).status == 2);
    CHECK_CONTAINS(
        test_shell("ogive -e 'ogive.plot(\"%s\", { x = \"n\", output = \"%s\" })'", file, file).err,
        "is an input");
    CHECK_TEXT(test_shell("cat %s", file).out, ERRORS);
}

TEST(a_table_brings_its_caution_and_an_error_names_the_users_line)
{
    struct outcome outcome =
        test_shell("ogive -e 'm = ogive.mcmc(\"lsat7\", { chains = 2, warmup = 5, draws = 8, seed = 1 })\n"
                   "for _, t in ipairs{ m:table(\"items\"), m:columns(\"items\") } do assert(m.caution and "
                   "ogive.plot(t, { y = \"b\" }).caution == m.caution) end\n"
                   "ogive.plot({ 1 }, { titel = 1 })'");
    CHECK_CONTAINS(outcome.err, "-e:3: plot has no option \"titel\"");
}

TEST(a_file_of_responses_is_fitted_for_the_pictures_of_special_models)
{
    static const char *const plots[] = {
        "icar16 --model 2pl --structure correlated --picture loadings",
        "writing_ratings --picture severities",
        "pisa2009_math --cluster idschool --random-intercept --picture clusters",
        "math_exam --group group --picture group_fit", "lsat7 --seed 1 --picture sensitivity"};
    for (size_t p = 0; p < G_N_ELEMENTS(plots); p++) {
        struct outcome outcome = test_shell("ogive plot %s", plots[p]);
        if (outcome.status != 0 || !*outcome.out)
            FAIL("%s: %s", plots[p], outcome.err);
    }
    struct outcome drift = test_shell("ogive plot lsat7 --picture drift --anchor %s",
                                      test_file("old.csv", "item,b\nitem1,-2\nitem2,-1\nitem3,-1.5\n"));
    CHECK_CONTAINS(drift.out, "Drift of the common items");
}
