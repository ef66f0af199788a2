/* The penalized path, against a likelihood and penalties that are written out afresh here. */
#include "estimate/judging.h"

#include "base/text.h"
#include "ops/path/selection.h"

#define MIXRASCH "tests/fixtures/reference/mixrasch_5k.csv"

enum { MAX_ITEMS = 20 };

__attribute__((format(printf, 1, 2))) static struct result *ran(const char *format, ...)
{
    g_autofree char *line = TEXT_FORMATTED(format);
    return judged(line);
}

static const struct path *path_in(struct result *result)
{
    return ((const struct selection *)result_component(result, "path"))->path;
}

static double figure(const struct result *result, const char *name)
{
    return table_number(result->summary, name, 0);
}

/* The true difficulties in Table 5 of the paper on the regularized mixture Rasch model. */
static const double TABLE_5[][3] = {
    {-0.7, 1.4, -0.7}, {-0.7, 1.4, -0.7}, {-2.5, 1.1, -2.5}, {-1.3, 1.3, -1.3},  {-1.3, 1.0, -1.3},
    {1.1, 1.1, -0.6},  {1.0, -1.1, -0.6}, {0.0, -1.8, -1.2}, {0.4, -1.2, -1.2},  {1.5, 0.3, 0.3},
    {2.3, 3.7, 3.7},   {-0.9, -1.5, 1.0}, {-0.9, -1.5, 1.0}, {-1.2, -1.2, -1.2}, {-1.8, 0.0, 3.3},
    {0.0, 0.0, 3.3},   {1.0, 1.0, 3.4},   {0.0, -1.2, -1.2}, {1.4, -0.4, -0.4},
};

static const char *simulate_table_5(size_t people, uint64_t seed)
{
    const double mean[] = {0, 0.8, -0.5}, sd[] = {1, 0.7, 1.2};
    struct random random = random_stream(seed, 0);
    g_autoptr(GString) text = g_string_new("");
    for (size_t i = 0; i < G_N_ELEMENTS(TABLE_5); i++)
        g_string_append_printf(text, "%si%02zu", i ? "," : "", i + 1);
    for (size_t n = 0; n < people; n++) {
        double draw = random_uniform(&random);
        size_t class = (draw > 0.45) + (draw > 0.8);
        double theta = mean[class] + sd[class] * random_normal(&random);
        for (size_t i = 0; i < G_N_ELEMENTS(TABLE_5); i++)
            g_string_append_printf(text, "%c%d", i ? ',' : '\n',
                                   random_uniform(&random) < 1 / (1 + exp(TABLE_5[i][class] - theta)));
    }
    return test_file("table5.csv", g_string_append_c(text, '\n')->str);
}

/* Given one class and one sum score: the likelihood without exp(-sum of the b's passed), and posterior means.
 */
struct by_score {
    double likelihood, right[MAX_ITEMS], square;
};

static void integrate_class(const struct model *model, const double *cells, struct by_score *by_score)
{
    double sd = sqrt(cells[trait_slot(0) + SLOT_VARIANCE]), step = 0.25 / fmax(sd, 1);
    for (int q = (int)(-7 / step); q * step <= 7; q++) {
        /* In logs, since a class can be wide enough for the product over items to underflow. */
        double z = q * step, log_weight = -z * z / 2 + log(step / sqrt(2 * M_PI)), right[MAX_ITEMS];
        double theta = cells[trait_slot(0) + SLOT_MEAN] + z * sd;
        for (size_t i = 0; i < model->items; i++) {
            double odds = exp(theta + cells[intercept_slot(&model->item[i], 0)]);
            right[i] = odds / (1 + odds);
            log_weight -= log1p(odds);
        }
        for (size_t score = 0; score <= model->items; score++) {
            double weight = exp(log_weight + (double)score * theta);
            by_score[score].likelihood += weight;
            by_score[score].square += weight * (z * z - 1);
            for (size_t i = 0; i < model->items; i++)
                by_score[score].right[i] += weight * right[i];
        }
    }
}

/* The log-likelihood of complete binary answers, and its slopes. */
struct slopes {
    double loglik, b[MAX_PATH_CLASSES][MAX_ITEMS], log_sd[MAX_PATH_CLASSES], logit[MAX_PATH_CLASSES];
};

static struct slopes slopes_at(const struct model *model, const struct dataset *data, const double *cells)
{
    struct by_score by_score[MAX_PATH_CLASSES][MAX_ITEMS + 1] = {0};
    struct slopes slopes = {0};
    for (size_t g = 0; g < model->classes; g++)
        integrate_class(model, cells + g * model->slots, by_score[g]);
    for (size_t n = 0; n < data->persons; n++) {
        double joint[MAX_PATH_CLASSES] = {0}, total = 0;
        size_t score = 0;
        for (size_t i = 0; i < model->items; i++) {
            score += data->item[i].score[n];
            for (size_t g = 0; data->item[i].score[n] && g < model->classes; g++)
                joint[g] += cells[model_cell(model, g, intercept_slot(&model->item[i], 0))];
        }
        for (size_t g = 0; g < model->classes; g++)
            total += joint[g] = cells[g * model->slots] * exp(joint[g]) * by_score[g][score].likelihood;
        slopes.loglik += log(total);
        for (size_t g = 0; g < model->classes; g++) {
            const struct by_score *own = &by_score[g][score];
            double member = joint[g] / total;
            slopes.logit[g] += member - cells[g * model->slots];
            slopes.log_sd[g] += member * own->square / own->likelihood;
            for (size_t i = 0; i < model->items; i++)
                slopes.b[g][i] += member * (own->right[i] / own->likelihood - data->item[i].score[n]);
        }
    }
    return slopes;
}

static double penalty_value(const char *name, double effect, double lambda)
{
    double x = fabs(effect), a = 3.7;
    if (g_str_equal(name, "mcp"))
        return x < 3 * lambda ? lambda * x - x * x / 6 : 1.5 * lambda * lambda;
    if (g_str_equal(name, "lasso") || x <= lambda)
        return lambda * x;
    return x <= a * lambda ? (2 * a * lambda * x - x * x - lambda * lambda) / (2 * (a - 1))
                           : (a + 1) * lambda * lambda / 2;
}

/* Equations 8, 11 and 14. For `effects`, the common difficulty follows the classes' own. */
static double item_penalty(const char *penalty, const char *form, const double *b, size_t classes,
                           double lambda)
{
    double sum = 0;
    for (size_t g = 0; g < classes; g++)
        if (g_str_equal(form, "effects") && classes > 2)
            sum += penalty_value(penalty, b[g] - b[classes], lambda);
        else
            for (size_t other = 0; other < (g_str_equal(form, "fused") ? g : 1); other++)
                sum += penalty_value(penalty, b[g] - b[other], lambda);
    return sum;
}

/* Moving any set of an item's difficulties up or down together does not lead downhill. */
static void check_item(const struct path *path, const struct stop *stop, size_t i,
                       const struct slopes *slopes, const char *penalty, const char *form, double tolerance)
{
    const struct path_space *space = path->space;
    const double step = 1e-8;
    size_t classes = space->model->classes;
    for (unsigned moves = 2; moves < 2U << space->nodes; moves++) {
        double b[MAX_NODES_IN_THRESHOLD] = {0}, moved[MAX_NODES_IN_THRESHOLD] = {0}, slope = 0;
        for (size_t node = 0; node < space->nodes; node++) {
            double direction = (moves >> (node + 1) & 1) * (moves & 1 ? -1.0 : 1.0);
            b[node] = stop->x[space->threshold[i].at[node]];
            moved[node] = b[node] + step * direction;
            slope -= node < classes ? direction * slopes->b[node][i] : 0;
        }
        slope += path->people / step *
                 (item_penalty(penalty, form, moved, classes, stop->lambda) -
                  item_penalty(penalty, form, b, classes, stop->lambda));
        if (!(slope > -tolerance))
            FAIL("%s, %s: at lambda %g, item %zu goes downhill at %g", penalty, form, stop->lambda, i + 1,
                 slope);
    }
}

static void check_optimality(const char *file, size_t classes, const char *penalty, const char *form)
{
    const double tolerance = 0.05; /* beside slopes of N lambda, which are in the tens and hundreds */
    const struct path *path =
        path_in(ran("path %s classes=%zu penalty=%s form=%s starts=3 share_prior=none seed=1", file, classes,
                    penalty, form));
    const struct model *model = path->space->model;
    g_autofree double *cells = g_new(double, model->cells);
    if (path->stops < 15 || path->stop[0].lambda != 0 || path->stop[path->stops - 1].nonzero)
        FAIL("%s, %s: %zu stops, ending with %zu effects", penalty, form, path->stops,
             path->stop[path->stops - 1].nonzero);
    for (const struct stop *stop = path->stop; stop < path->stop + path->stops; stop++) {
        path_space_cells(path->space, stop->x, cells);
        struct slopes slopes = slopes_at(model, path->search->data, cells);
        CHECK(stop->converged);
        CHECK_NEAR(stop->loglik, slopes.loglik, 0.01);
        for (size_t g = 0; g < classes; g++)
            if (!(fabs(slopes.logit[g]) < tolerance && fabs(slopes.log_sd[g]) < tolerance))
                FAIL("%s, %s: at lambda %g, class %zu has slopes %g in its logit and %g in its log SD",
                     penalty, form, stop->lambda, g + 1, slopes.logit[g], slopes.log_sd[g]);
        for (size_t i = 0; i < model->items; i++)
            check_item(path, stop, i, &slopes, penalty, form, tolerance);
    }
}

TEST(path_optimality_conditions_hold_at_every_lambda_with_two_classes)
{
    check_optimality(MIXRASCH, 2, "scad", "effects");
}

TEST(path_optimality_conditions_hold_for_every_penalty_and_form)
{
    const char *file = simulate_table_5(800, 3);
    for (const char *const *penalty = penalty_names; *penalty; penalty++)
        for (const char *const *form = penalty_form_names; *form; form++)
            check_optimality(file, 3, *penalty, *form);
}

TEST(path_optimality_conditions_hold_with_five_classes)
{
    check_optimality(simulate_table_5(800, 3), 5, "lasso", "fused");
}

static const char *items_of(const struct table *table, double lambda)
{
    static char text[512];
    *text = 0;
    for (size_t row = 0; row < table->rows; row++)
        if (table_number(table, "lambda", row) == lambda && table_number(table, "effect", row) != 0)
            g_snprintf(text + strlen(text), sizeof text - strlen(text), "%s ",
                       table_text(table, "item", row));
    return text;
}

/* sirt's xxirt has these four from 0.14 to 0.22. */
TEST(path_passes_through_the_four_true_items_and_runs_from_the_fit_to_no_dif)
{
    struct result *result =
        judged("path " MIXRASCH " lambdas=0.21,0,0.14,50 criterion=bic share_prior=none seed=1");
    const struct table *effects = table_in(result, "effects"), *path = table_in(result, "path");
    CHECK(path->rows == 4);
    CHECK_TEXT(items_of(effects, 0.14), "i06 i08 i11 i17 ");
    CHECK_TEXT(items_of(effects, 0.21), "i06 i08 i11 i17 ");
    CHECK_TEXT(items_of(effects, 50), "");
    CHECK_TEXT(items_of(table_in(result, "dif"), figure(result, "lambda")), "i06 i08 i11 i17 ");
    CHECK(figure(result, "parameters") == 20 + 4 + 4 && table_number(path, "df", 1) == 28);
    CHECK_CONTAINS(table_text(table_in(result, "verdict"), "text", 1), "barely separated");

    struct result *fit = judged("fit " MIXRASCH " classes=2 seed=1");
    CHECK_NEAR(table_number(path, "loglik", 0), figure(fit, "loglik"), 1e-3);
    CHECK(table_number(path, "df", 0) == figure(fit, "parameters"));
    const struct table *items = table_in(fit, "items");
    for (size_t i = 1; i < 20; i++)
        CHECK_NEAR(table_number(effects, "effect", i) - table_number(effects, "effect", 0),
                   table_number(items, "b", 2 * i + 1) - table_number(items, "b", 2 * i) -
                       table_number(items, "b", 1) + table_number(items, "b", 0),
                   2e-3);
}

/* The paper's one sample has one item with a false difference under `fused`, and two under `effects`. */
TEST(path_finds_every_true_difference_of_table_5)
{
    const char *file = simulate_table_5(5000, 1);
    for (const char *const *form = (const char *[]){"fused", "effects", NULL}; *form; form++) {
        const struct table *items =
            table_in(ran("path %s classes=3 form=%s starts=4 seed=1", file, *form), "items");
        size_t false_items = 0;
        for (size_t i = 0; i < G_N_ELEMENTS(TABLE_5); i++) {
            bool wrong = false;
            for (size_t g = 0; g < 3; g++) {
                size_t other = (g + 1) % 3;
                bool found = table_number(items, "b", 3 * i + g) != table_number(items, "b", 3 * i + other);
                CHECK(found || TABLE_5[i][g] == TABLE_5[i][other]);
                wrong |= found && TABLE_5[i][g] == TABLE_5[i][other];
            }
            false_items += wrong;
        }
        CHECK(false_items <= 4);
    }
}

static void check_same_items(struct result *got, struct result *wanted, const char *column, double tolerance)
{
    const struct table *first = table_in(got, "items"), *second = table_in(wanted, "items");
    CHECK(first->rows == second->rows);
    for (size_t row = 0; row < first->rows; row++)
        CHECK_NEAR(table_number(first, column, row), table_number(second, column, row), tolerance);
}

TEST(path_with_known_groups_finds_the_reworded_items_and_refits_as_fit_would)
{
    struct result *path = judged("path math_exam group=group seed=1");
    CHECK_TEXT(items_of(table_in(path, "dif"), figure(path, "lambda")), "quad payflow planning hesse ");
    struct result *refit = judged("path math_exam group=group penalty=lasso lambda=0.02 refit=true");
    struct result *shrunk = judged("path math_exam group=group penalty=lasso lambda=0.02");
    g_autofree char *free =
        g_strdelimit(g_strchomp(g_strdup(items_of(table_in(refit, "dif"), 0.02))), " ", ',');
    struct result *fit = ran("fit math_exam group=group free_items=%s", free);
    CHECK(figure(refit, "parameters") == figure(fit, "parameters"));
    CHECK_NEAR(figure(refit, "loglik"), figure(fit, "loglik"), 1e-3);
    CHECK(figure(shrunk, "loglik") < figure(fit, "loglik") - 1);
    check_same_items(refit, fit, "b", 1e-3);
    check_same_items(refit, fit, "se_b", 1e-3);
}

TEST(path_ends_are_those_of_fit_for_partial_credit_slopes_anchors_and_missing_answers)
{
    const char *const cases[] = {"verbal_aggression group=gender", "math_exam group=group model=2pl",
                                 "bfi items=N* group=gender model=gpcm",
                                 "math_exam group=group equal_items=deriv,integral"};
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        const struct table *path = table_in(ran("path %s", cases[c]), "path");
        struct result *ends[] = {ran("fit %s equal=slopes", cases[c]), ran("fit %s", cases[c])};
        for (size_t end = 0; end < 2; end++) {
            CHECK_NEAR(table_number(path, "loglik", end * (path->rows - 1)), figure(ends[end], "loglik"),
                       0.01);
            CHECK(table_number(path, "df", end * (path->rows - 1)) == figure(ends[end], "parameters"));
        }
    }
}

/* SCAD leaves large effects alone, so their bootstrap errors should be near the refit's Wald ones. */
THREADED_TEST(path_bootstrap_agrees_with_the_curvature_on_any_number_of_threads)
{
    struct result *result = judged("path math_exam group=group lambda=0.25 bootstrap=150 seed=4 threads=3");
    struct result *alone = judged("path math_exam group=group lambda=0.25 bootstrap=150 seed=4 threads=1");
    check_same_items(result, alone, "se_b", 0);
    const struct table *all = table_in(result, "bootstrap"), *items = table_in(result, "items");
    CHECK(table_number(all, "p_boot", row_with(all, "item", "quad")) == 0);
    CHECK(table_number(all, "p_boot", row_with(all, "item", "matrix")) > 0.95);
    const struct table *wald = table_in(judged("path math_exam group=group lambda=0.25 refit=true"), "items");
    double ratio = 0;
    for (size_t row = 0; row < items->rows; row++)
        ratio += table_number(items, "se_b", row) / table_number(wald, "se_b", row) / (double)items->rows;
    CHECK_NEAR(ratio, 1, 0.12);
    const struct table *again =
        table_in(judged("path math_exam group=group bootstrap=30 reselect=true seed=4"), "bootstrap");
    CHECK(table_number(again, "p_boot", row_with(again, "item", "quad")) == 0);
    CHECK(table_number(again, "p_boot", row_with(again, "item", "matrix")) < 0.95);
}

/* A model that is not chosen by the data loses about one unit of log-likelihood for each free value. */
THREADED_TEST(path_cross_validation_costs_what_aic_says)
{
    struct result *result =
        judged("path math_exam group=group criterion=cv lambdas=0,0.15,50 folds=20 seed=2");
    const struct table *path = table_in(result, "path");
    for (size_t row = 0; row < path->rows; row += path->rows - 1)
        CHECK_NEAR(table_number(path, "loglik", row) - table_number(path, "cv_loglik", row),
                   table_number(path, "df", row), 0.3 * table_number(path, "df", row));
    const char *found = items_of(table_in(result, "dif"), figure(result, "lambda"));
    CHECK(strstr(found, "quad") && strstr(found, "payflow") && strstr(found, "planning"));
}

TEST(path_share_prior_pulls_the_classes_logit)
{
    struct result *result = judged("path mental_rotation share_prior=-2,0.01 lambdas=0 starts=2 seed=1");
    CHECK_NEAR(table_number(table_in(result, "classes"), "share", 1), 1 / (1 + exp(2)), 0.005);
}

/* These data have one class, so the best fit with no prior sets a few odd people apart. */
TEST(path_share_prior_ranks_the_random_starts)
{
    struct result *data = operate_on("simulate", "rasch", "persons=500 items=10 seed=1");
    struct result *path = operate("path", NULL, data, NULL, "share_prior=-0.7,0.2 lambdas=0 starts=6 seed=1");
    double z =
        (log(number_in(path, "populations", "share", 1) / number_in(path, "populations", "share", 0)) + 0.7) /
        0.2;
    CHECK_NEAR(z, 0, 1);
    CHECK_NEAR(path_in(path)->search->maximum->value, figure(path, "loglik") - z * z / 2, 0.01);
}

TEST(path_climbs_from_a_given_start_and_tables_each_lambda_as_its_fit_does)
{
    struct outcome outcome = test_shell(
        "ogive -e 'fit = ogive.fit(\"mental_rotation\", { classes = 2, model = \"rasch\", seed = 1 }); "
        "p = ogive.path(\"mental_rotation\", { start = fit, share_prior = \"none\", lambdas = { 0, 0.2 }, "
        "lambda = 0.2 }); "
        "function near(a, b) return math.abs(a - b) < 1e-3 end; b = p:columns(\"difficulties\").b; "
        "class = p:table(\"populations\")[4]; "
        "print(#p:table(\"starts\"), near(p:table(\"path\")[1].loglik, fit.loglik), "
        "near(b[#b], p:columns(\"items\").b[#b // 2]), near(class.sd ^ 2, p:table(\"classes\")[2].var), "
        "near(class.mean, p:table(\"classes\")[2].mean))'");
    CHECK_TEXT(outcome.out, "1\ttrue\ttrue\ttrue\ttrue\n");
}

TEST(path_results_serve_as_fits_and_the_example_runs)
{
    struct outcome outcome = test_shell("ogive -e 'p = ogive.path(\"math_exam\", { seed = 1, starts = 3 }); "
                                        "q = p:pick{ criterion = \"bic\" }; "
                                        "r = q:refit(); print(q.nonzero, r.parameters, "
                                        "#q:table(\"persons\"), q:table(\"persons\")[1].p_2 > 0, "
                                        "#ogive.compare(p, q, r).tables > 0, #q:table(\"item_fit\"))'");
    CHECK_TEXT(outcome.out, "4\t21\t729\ttrue\ttrue\t13\n");
    CHECK_CONTAINS(test_shell("ogive run lua/examples/dif_path.lua").out, "4 of 13 items differ by group");
}

TEST(path_refuses_what_it_cannot_do_and_says_why)
{
    static const char *const cases[][2] = {
        {"path lsat7 --lambdas 0.1,-1", "lambdas cannot hold \"-1\""},
        {"path lsat7 --reselect", "Add bootstrap"},
        {"path lsat7 --bootstrap 9 --reselect --criterion cv", "cannot be cross-validated"},
        {"path lsat7 --share-prior 1", "a mean and an SD"},
        {"path lsat7 --equal-items '*'", "no effect to penalize"},
        {"path math_exam --group group --classes 3", "not both"},
        {"path lsat7 --start bank_teaching", "the data's 5 items"},
        {"path lsat7 --start bank_teaching --starts 2", "Leave out start or starts"},
        {"refit lsat7", "takes the result of path"},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        struct outcome outcome = test_shell("ogive %s", cases[c][0]);
        CHECK(outcome.status == 1 || outcome.status == 2);
        CHECK_CONTAINS(outcome.err, cases[c][1]);
    }
}

/* A path may be stopped after any step, in any of its stages. */
TEST(path_stopped_early_keeps_what_it_has_and_says_so)
{
    struct error error;
    struct request *request = request_new(&path_operation);
    request_set_input(request, "math_exam", NULL);
    request_set(request, "group", "group", &error);
    request_set(request, "criterion", "cv", &error);
    request_set(request, "bootstrap", "10000", &error);
    const struct task *task = path_operation.task;
    for (const char *const *sign = (const char *[]){"lambda 0.0", "cross-validation", "bootstrap", NULL};
         *sign; sign++) {
        void *state = task->start(request, &error);
        for (struct progress progress = {0}; !strstr(progress.text, *sign);)
            CHECK(task->step(state, &progress, &error) == STEP_MORE);
        struct result *snapshot = task->snapshot(state), *result = task->finish(state, &error);
        task->free(state);
        CHECK(path_in(snapshot)->stops == path_in(result)->stops);
        CHECK_CONTAINS(result->caution, "stopped");
        CHECK(table_in(result, "items")->rows == 26);
        result_release(snapshot);
        result_release(result);
    }
    request_free(request);
}

/* Its long steps are taken in single precision, whose log-likelihood is off by hundredths. */
TEST(a_large_path_stops_at_exact_minima)
{
    struct result *answers =
        operate_on("simulate", "rasch", "items=170 persons=1500 classes=2 dif=1,0,0,-1,0 seed=1");
    const struct path *path = path_in(operate("path", NULL, answers, NULL, "seed=1"));
    const struct path_space *space = path->space;
    CHECK(space->model->coordinates > 320 && path->stops > 20);
    struct layout *layout = layout_new(space->model, path->search->data, DETAIL_TOTAL);
    struct objective *objective =
        objective_new(target_of(layout), &path->search->solution.grid, DOUBLE_PRECISION);
    g_autofree double *gradient = g_new(double, space->size);
    for (const struct stop *stop = path->stop; stop < path->stop + path->stops / 2; stop++) {
        objective_at(objective, stop->x, gradient);
        CHECK(stop->converged);
        CHECK_NEAR(stop->loglik, objective->loglik, 1e-5);
        /* The penalty pulls equally and oppositely on a threshold's two values. */
        for (const struct threshold *own = space->threshold; own < space->threshold + space->thresholds;
             own++)
            CHECK_NEAR(gradient[own->at[0]] + gradient[own->at[1]], 0, 0.05);
    }
    objective_free(objective);
    layout_free(layout);
}
