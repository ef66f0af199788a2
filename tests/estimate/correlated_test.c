/* Correlated traits: against dense quadrature and the reference figures, and each fault that has a name. */
#include "base/vector.h"
#include "estimate/fit.h"
#include "model/models.h"
#include "model/population.h"

enum { NODES = 25, MOST_DENSE = 3 };
static const double REACH = 5.5;

/* One class on a product grid of uncorrelated normals, which shares nothing with the pass. */
struct dense {
    size_t points;
    double *theta, *log_weight;
    double **log_p; /* by item, then category and point */
};

static struct dense dense_new(const struct model *model, const double *cells, struct arena *arena)
{
    struct population population = population_of_model(arena, model, cells);
    size_t traits = model->traits, room = (size_t)pow(NODES, (double)traits);
    struct dense dense = {0, ARENA_NEW(arena, double, (room * traits)), ARENA_NEW(arena, double, room),
                          ARENA_NEW(arena, double *, model->items)};
    double step = 2 * REACH / (NODES - 1), *predictor = ARENA_NEW(arena, double, room);
    for (size_t point = 0; point < room; point++) {
        double z[MOST_DENSE], *theta = dense.theta + dense.points * traits;
        for (size_t t = 0, rest = point; t < traits; t++, rest /= NODES) {
            z[t] = step * (double)(rest % NODES) - REACH;
            theta[t] = population.mean[t] + vector_dot(population.factor + t * traits, z, t + 1);
        }
        double square = vector_dot(z, z, traits);
        dense.log_weight[dense.points] = (double)traits * log(step / sqrt(2 * M_PI)) - square / 2;
        dense.points += square <= REACH * REACH;
    }
    for (size_t i = 0; i < model->items; i++) {
        const struct model_item *item = &model->item[i];
        for (size_t q = 0; q < dense.points; q++)
            predictor[q] = item_predictor(item, cells, dense.theta + q * traits);
        dense.log_p[i] = ARENA_NEW(arena, double, item->categories *dense.points);
        item_log_probabilities(item->type, item_shape(item, cells), predictor, dense.points, dense.log_p[i]);
    }
    return dense;
}

/* Returns the person's likelihood, and leaves its parts in `mass`. */
static double dense_person(struct dense dense, const struct dataset *data, size_t person, double *mass)
{
    double total = 0;
    memcpy(mass, dense.log_weight, dense.points * sizeof *mass);
    for (size_t i = 0; i < data->items; i++)
        if (data->item[i].score[person] != SCORE_MISSING)
            vector_add(mass, 1, dense.log_p[i] + data->item[i].score[person] * dense.points, dense.points);
    for (size_t q = 0; q < dense.points; q++)
        total += mass[q] = exp(mass[q]);
    return total;
}

/* With the expected counts by item, category and point, and last those of everyone. */
static double dense_loglik(const struct fit *fit, struct dense dense, double **counts, struct arena *arena)
{
    const struct layout *layout = fit->search->layout;
    size_t items = fit->model->items;
    double *mass = ARENA_NEW(arena, double, dense.points), sum = 0;
    for (size_t i = 0; i <= items; i++)
        counts[i] = ARENA_NEW(arena, double, (i < items ? fit->model->item[i].categories : 1) * dense.points);
    for (size_t p = 0; p < layout->patterns; p++) {
        double total = dense_person(dense, fit->data, layout->person_of[p], mass);
        sum += layout->weight[p] * log(total);
        for (size_t i = 0; i < items; i++) {
            int score = fit->data->item[i].score[layout->person_of[p]];
            if (score != SCORE_MISSING)
                vector_add(counts[i] + score * dense.points, layout->weight[p] / total, mass, dense.points);
        }
    }
    return sum;
}

/* The complete-data log-likelihood has the same gradient as the marginal one (Fisher's identity). */
static double complete_loglik(const struct model *model, const double *value, double **counts)
{
    SCRATCH(scratch);
    double *cells = ARENA_NEW(&scratch, double, model->cells), sum = 0;
    model_cells_from_values(model, value, cells);
    struct dense dense = dense_new(model, cells, &scratch);
    for (size_t i = 0; i < model->items; i++)
        sum += vector_dot(counts[i], dense.log_p[i], model->item[i].categories * dense.points);
    return sum;
}

/* How far one Newton step on the dense likelihood moves any estimate, in its standard errors. */
static double distance_from_dense(const struct fit *fit, double *loglik)
{
    const struct model *model = fit->model;
    size_t size = model->parameters;
    SCRATCH(scratch);
    double **counts = ARENA_NEW(&scratch, double *, model->items + 1),
           *value = ARENA_NEW(&scratch, double, size);
    double *gradient = ARENA_NEW(&scratch, double, size), worst = 0;
    *loglik = dense_loglik(fit, dense_new(model, fit->cell, &scratch), counts, &scratch);
    model_values_from_cells(model, fit->cell, value);
    double here = complete_loglik(model, value, counts);
    for (size_t p = 0; p < size; p++) {
        value[p] += 1e-7;
        gradient[p] = (complete_loglik(model, value, counts) - here) / 1e-7;
        value[p] -= 1e-7;
    }
    for (size_t p = 0; p < size; p++) {
        const double *row = fit->search->solution.covariance + p * size;
        worst = fmax(worst, fabs(vector_dot(row, gradient, size)) / sqrt(row[p]));
    }
    return worst;
}

static void check_against_dense(struct result *result)
{
    const struct fit *fit = result_component(result, "fit");
    double loglik, distance = distance_from_dense(fit, &loglik);
    if (!(distance < 0.15 && fabs(fit->loglik - loglik) < 0.05))
        FAIL("%s: %.3f standard errors from the maximum; log-likelihood %.3f, and densely %.3f",
             result->title, distance, fit->loglik, loglik);
}

static struct result *fit_simulated(const char *type, const char *design, const char *options)
{
    g_autofree char *drawing = g_strdup_printf("seed=1 structure=correlated %s", design),
                    *fitting = g_strdup_printf("model=%s structure=correlated %s", type, options);
    return operate("fit", NULL, operate("simulate", type, NULL, NULL, drawing), NULL, g_strchomp(fitting));
}

TEST(two_correlated_traits_agree_with_dense_quadrature)
{
    check_against_dense(operate_on("fit", "icar16", "model=2pl structure=correlated items=reason*,rotate*"));
    check_against_dense(fit_simulated("graded", "subtests=2 items=3 persons=500 correlations=0.8", ""));
    check_against_dense(fit_simulated(
        "3pl", "subtests=2 items=4 persons=20000 slopes=1.5:2.5 difficulties=0:1", "priors=none"));
    check_against_dense(
        fit_simulated("2pl", "subtests=2 items=3 persons=20000 slopes=2:3 correlations=0.9", ""));
}

TEST(three_correlated_traits_agree_with_dense_quadrature)
{
    check_against_dense(
        fit_simulated("2pl", "subtests=3 items=3 persons=5000 slopes=1.5:2.5 correlations=0.7,0.5,0.6", ""));
}

TEST(cross_loadings_agree_with_dense_quadrature)
{
    check_against_dense(operate_on("fit", "icar16",
                                   "model=2pl structure=correlated items=reason*,rotate* "
                                   "subtests=a=reason*|rotate_4,b=rotate*|reason_17"));
    check_against_dense(fit_simulated("2pl",
                                      "subtests=a,b,c items=3 persons=5000 slopes=1.5:2.5 difficulties=-1:1",
                                      "subtests=a=a*|b*3,b=b*,c=c*|a*3"));
}

/* mirt on a fine grid for two traits; for more, importance sampling at its estimates, which is a lower bound.
 */
TEST(correlated_traits_reach_the_reference_figures)
{
    struct result *two = operate_on("fit", "bfi", "model=graded structure=correlated items=C*,N*");
    CHECK_NEAR(summary_of(two, "loglik"), -42654.142, 0.01);
    CHECK(summary_of(two, "parameters") == 61);
    CHECK_NEAR(number_in(two, "correlations", "r", 0), -0.281, 0.001);
    struct result *four = operate_on("fit", "icar16", "model=2pl structure=correlated");
    CHECK(summary_of(four, "loglik") > -12423.1 && summary_of(four, "loglik") < -12422);
    CHECK(summary_of(four, "se_loglik") > 0.01 && summary_of(four, "se_loglik") < 0.1);
}

/* One trait regressed on two others leaves all three correlations free. */
TEST(general_traits_that_restrict_nothing_give_the_correlated_fit)
{
    const char *design = "subtests=a,b,c items=6 persons=800 correlations=0.3,0.5,0.6";
    struct result *free = fit_simulated("2pl", design, ""),
                  *linked = fit_simulated("2pl", design, "subtests=a=a*,b=b*,a+b/c=c*");
    CHECK_NEAR(summary_of(linked, "loglik"), summary_of(free, "loglik"), 0.01);
    for (size_t pair = 0; pair < 3; pair++) {
        CHECK_NEAR(number_in(linked, "correlations", "r", pair), number_in(free, "correlations", "r", pair),
                   0.002);
        CHECK_NEAR(number_in(linked, "correlations", "se", pair), number_in(free, "correlations", "se", pair),
                   0.001);
    }
    CHECK_TEXT(text_in(linked, "traits", "parent", 2), "a+b");
}

/* A higher-order model is a two-tier one whose items' two slopes keep one ratio in each group. */
TEST(the_two_tier_structure_holds_the_model_that_made_the_answers)
{
    struct result *simulation = operate_on("simulate", "graded",
                                           "structure=higher-order subtests=a/a1,a/a2,a/a3,b/b1,b/b2,b/b3 "
                                           "items=5 categories=5 persons=600 slopes=1:2 seed=1");
    const char *subtests = "model=graded subtests=a/a1=a1*,a/a2=a2*,a/a3=a3*,b/b1=b1*,b/b2=b2*,b/b3=b3*";
    g_autofree char *tiers = g_strconcat("structure=two-tier ", subtests, NULL),
                    *orders = g_strconcat("structure=correlated ", subtests, NULL);
    struct result *fit = operate("fit", NULL, simulation, NULL, tiers),
                  *nested = operate("fit", NULL, simulation, NULL, orders);
    CHECK_CONTAINS(fit->title, "two-tier");
    /* Two slopes and four intercepts for each item, and the general traits' correlation. */
    CHECK(summary_of(fit, "parameters") == 181 && summary_of(nested, "parameters") == 157);
    /* The middle 99% of chi-square on 24 degrees of freedom. */
    double ratio = 2 * (summary_of(fit, "loglik") - summary_of(nested, "loglik"));
    CHECK(ratio > 9.9 && ratio < 45.6);
    CHECK_NEAR(number_in(fit, "correlations", "r", 0), number_in(nested, "correlations", "r", 0), 0.02);
    CHECK_CONTAINS(objection("fit", "icar16", NULL,
                             "structure=two-tier subtests=a=reason*,b=rotate* items=reason*,rotate*"),
                   "A two-tier model needs");
}

static const char *notes_of(const struct result *result)
{
    static char text[4000];
    *text = 0;
    for (size_t n = 0; n < result->notes->len; n++)
        g_strlcat(text, result->notes->pdata[n], sizeof text);
    return text;
}

TEST(a_correlation_at_one_is_named_with_its_remedy)
{
    struct result *fit = fit_simulated("rasch", "subtests=a,b items=6 persons=400 correlations=0.9999", "");
    CHECK_CONTAINS(notes_of(fit), "a and b correlate perfectly");
    CHECK_CONTAINS(notes_of(fit), "Join their subtests");
    CHECK(isnan(number_in(fit, "correlations", "se", 0)) && !fit->caution);
}

TEST(faulty_patterns_of_traits_are_refused_with_their_remedies)
{
    static const char *const cases[][2] = {
        {"a=reason_4,b=letter* items=reason_4,letter*", "a has 1 item, and its trait needs at least 2. Join"},
        {"a=reason*,b=letter*", "matrix_45 is in no subtest"},
        {"x/a=reason*,y/b=letter*,y/c=matrix*,y/d=rotate*", "x has one trait below it"},
        {"x/a=reason*,x/b=letter*,x+y/c=matrix*,x+y/d=rotate*", "loading[d,y]. Give each general trait two"},
        {"x/a=reason*,x+x/b=letter*,y=matrix*,z=rotate*", "each trait needs a name of its own"},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        g_autofree char *options = g_strdup_printf("model=2pl structure=correlated subtests=%s", cases[c][0]);
        CHECK_CONTAINS(objection("fit", "icar16", NULL, options), cases[c][1]);
    }
}
