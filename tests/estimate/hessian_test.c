/* The quick ways to the information give the standard errors that differences in double precision give. */
#include "base/vector.h"
#include "estimate/blas.h"
#include "estimate/cholesky.h"
#include "estimate/fit.h"
#include "estimate/path/intercept_block.h"
#include "model/standard.h"
#include "ops/path/selection.h"
#include "support/operate.h"

struct at_maximum {
    struct arena arena;
    const struct search *search;
    struct model *standard;
    double *x;
};

static void clear_maximum(struct at_maximum *at)
{
    model_free(at->standard);
    arena_clear(&at->arena);
}

#define AT_MAXIMUM(name, search)                                                                             \
    __attribute__((cleanup(clear_maximum))) struct at_maximum name = maximum_of(search)

static struct at_maximum maximum_of(const struct search *search)
{
    struct at_maximum at = {.search = search, model_standard(search->model)};
    at.x = ARENA_NEW(&at.arena, double, at.standard->coordinates);
    model_coordinates(at.standard, search->solution.cell, at.x);
    return at;
}

static struct hessian *by_differences(const struct at_maximum *at, const struct layout *layout,
                                      enum precision precision)
{
    struct hessian *hessian = hessian_new((struct objective_spec){at->standard, .layout = layout},
                                          &at->search->solution.grid, precision, at->x);
    if (at->search->data->sampling)
        hessian_use_design(hessian, at->search->data);
    return hessian;
}

/* Uses up the Hessian. */
static double *variances_from(struct hessian *hessian, bool sandwich)
{
    size_t size = hessian->size;
    while (!hessian_advance(hessian, 0))
        ;
    CHECK(hessian_is_accurate(hessian));
    g_autofree double *covariance = g_new(double, (size * size));
    CHECK(cholesky_factor(hessian->information, size, 1e-8, 1).flat == 0);
    cholesky_invert(hessian->information, size);
    cholesky_expand(hessian->information, size, covariance);
    g_autofree double *bread = g_memdup2(covariance, size * size * sizeof *bread);
    if (sandwich)
        sandwich_rows(bread, hessian->meat, size, 0, size, covariance);
    double *variance = g_new0(double, size);
    for (size_t i = 0; i < size; i++)
        variance[i] = covariance[i * size + i];
    hessian_free(hessian);
    return variance;
}

static void check_errors(const struct at_maximum *at, struct hessian *quick, double tolerance)
{
    const struct search *search = at->search;
    /* At this detail the pass interpolates nothing. */
    struct layout *layout = layout_new(search->model, search->data, DETAIL_LIKELIHOODS);
    bool sandwich = dataset_is_complex(search->data);
    g_autofree double *got = variances_from(quick, sandwich),
                      *exact = variances_from(by_differences(at, layout, DOUBLE_PRECISION), sandwich);
    double worst = 0;
    for (size_t i = 0; i < search->model->coordinates; i++)
        worst = fmax(worst, fabs(sqrt(got[i] / exact[i]) - 1));
    CHECK_NEAR(worst, 0, tolerance);
    layout_free(layout);
}

static struct hessian *by_louis(const struct at_maximum *at)
{
    const struct search *search = at->search;
    return hessian_by_louis((struct objective_spec){at->standard, .layout = search->layout}, search->data,
                            &search->solution.grid, at->x);
}

static const struct search *fitted(const char *type, const char *design, const char *options)
{
    g_autofree char *seeded = g_strconcat("seed=1 persons=700 difficulties=-1:1 ", design, NULL),
                    *all = g_strchomp(g_strdup_printf("model=%s %s", type, options));
    return result_component(operate("fit", NULL, operate("simulate", type, NULL, NULL, seeded), NULL, all),
                            "search");
}

#define LOUIS_HOLDS(name, search_)                                                                           \
    TEST(louis_information_holds_##name)                                                                     \
    {                                                                                                        \
        AT_MAXIMUM(at, search_);                                                                             \
        check_errors(&at, by_louis(&at), 0.002);                                                             \
    }

LOUIS_HOLDS(for_rasch_with_gaps, fitted("rasch", "missing=0.4", ""))
LOUIS_HOLDS(for_a_short_test, fitted("2pl", "items=6 slopes=1:1.5", ""))
LOUIS_HOLDS(for_3pl, fitted("3pl", "slopes=1.2:2", ""))
LOUIS_HOLDS(for_graded_items, fitted("graded", "items=8 categories=5", ""))
LOUIS_HOLDS(for_mixed_items, fitted("2pl", "items=12 categories=2,3,4", ""))
LOUIS_HOLDS(for_groups, fitted("2pl", "groups=3 items=12", "group=group free_items=q03"))
LOUIS_HOLDS(with_fixed_values, fitted("2pl", "items=12", "fix=b[q01]=-1,a[q02]=1"))
/* Over a thousand complete rows go by their weighted sums. */
LOUIS_HOLDS(for_complete_rows_among_others,
            fitted("2pl", "persons=1500 items=10 categories=2,4 missing=0.02", ""))
LOUIS_HOLDS(for_complete_rows_with_fixed_values,
            fitted("2pl", "persons=1100 items=12", "fix=b[q01]=-1,a[q02]=1"))
LOUIS_HOLDS(with_counts, result_component(operate_on("fit", "lsat7", "model=2pl"), "search"))
LOUIS_HOLDS(with_weights_and_booklets,
            result_component(operate_on("fit", "timss2011_math", "model=rasch"), "search"))

#define CORRELATED(type, design, options)                                                                    \
    fitted(type, "structure=correlated slopes=1:2 " design, "structure=correlated " options)

LOUIS_HOLDS(for_correlated_traits, CORRELATED("2pl", "subtests=5 items=7 missing=0.1", ""))
LOUIS_HOLDS(for_correlated_traits_with_guessing,
            CORRELATED("3pl", "subtests=2 items=16 persons=1500 slopes=1:1.5", ""))
LOUIS_HOLDS(for_correlated_groups, CORRELATED("graded", "subtests=3 items=3 groups=2", "group=group"))
LOUIS_HOLDS(for_several_general_traits,
            CORRELATED("2pl", "subtests=4 items=5 correlations=0.6,0.3,0.3,0.3,0.3,0.6",
                       "subtests=x/a=a*,x/b=b*,y/c=c*,y/d=d*"))

static const struct search *of_schools(const char *options)
{
    return result_component(operate_on("fit", "tests/fixtures/cases/pisa_schools.csv", options), "search");
}

LOUIS_HOLDS(with_predictors, of_schools("model=2pl predictors=female,hisei,migra"))
LOUIS_HOLDS(with_predictors_and_clusters, of_schools("predictors=hisei,migra cluster=idschool"))
LOUIS_HOLDS(with_predictors_in_groups_and_strata,
            of_schools("model=2pl predictors=hisei,migra group=female free_items=M192Q01 strata=migra"))
LOUIS_HOLDS(with_predictors_and_equal_variances,
            of_schools("predictors=hisei,migra group=female equal=difficulties,variances cluster=idschool"))
LOUIS_HOLDS(
    for_correlated_traits_with_predictors,
    of_schools("structure=correlated subtests=x=M192Q01:M496Q02,y=M564Q01:M603Q02 predictors=hisei,migra"))

TEST(louis_information_knows_when_curves_are_too_steep_for_it)
{
    AT_MAXIMUM(at, fitted("2pl", "items=4 slopes=6,0.5,0.5,0.5", "fix=a[q01]=9,var=1 priors=none"));
    struct hessian *hessian = by_louis(&at);
    while (!hessian_advance(hessian, 0))
        ;
    CHECK(!louis_is_accurate(hessian->louis));
    hessian_free(hessian);
}

TEST(single_precision_information_holds_on_a_large_sample)
{
    AT_MAXIMUM(at, fitted("2pl", "persons=12000 groups=6", "group=group"));
    check_errors(&at, by_differences(&at, at.search->layout, SINGLE_PRECISION), 0.003);
}

/* Column 200 repeats column 3, and the matrix spans several panels. */
static double *made_up_information(size_t size, bool singular)
{
    struct random random = random_stream(1, 0);
    double *matrix = g_new0(double, (size * size)), *row = g_new(double, size);
    for (size_t r = 0; r < size + 20; r++) {
        for (size_t i = 0; i < size; i++)
            row[i] = singular && i == 200 ? row[3] : random_normal(&random);
        for (size_t i = 0; i < size; i++)
            vector_add(matrix + i * size, row[i], row, size);
    }
    g_free(row);
    return matrix;
}

TEST(a_large_matrix_is_inverted_in_slices_by_either_blas)
{
    const size_t size = SMALL_MATRIX + 77;
    CHECK(fastest_blas()->gemm != reference_blas.gemm);
    for (int trial = 0; trial < 3; trial++) {
        g_autofree double *matrix = made_up_information(size, trial == 2),
                          *inverse = g_new0(double, (size * size));
        g_autofree double *original = g_memdup2(matrix, size * size * sizeof *matrix);
        struct inversion inversion = {matrix, size,    1e-9,
                                      1e-9,   inverse, .blas = trial ? NULL : &reference_blas};
        size_t slices = 1;
        while (!inversion_advance(&inversion, 0))
            slices++;
        CHECK(slices >= 9);
        CHECK(inversion.weakness.flat == (trial == 2));
        for (size_t e = 0; trial < 2 && e < size * size; e += 7)
            CHECK_NEAR(vector_dot(original + e / size * size, inverse + e % size * size, size),
                       e / size == e % size, 1e-9);
    }
}

static void check_takers(const struct search *search)
{
    AT_MAXIMUM(at, search);
    bool sandwich = dataset_is_complex(search->data);
    struct layout *layout =
        layout_new(search->model, search->data, sandwich ? DETAIL_LIKELIHOODS : DETAIL_TOTAL);
    struct hessian *quick = by_differences(&at, layout, DOUBLE_PRECISION),
                   *whole = by_differences(&at, layout, DOUBLE_PRECISION);
    CHECK(quick->run->item >= 0);
    for (size_t r = 0; r < whole->runs; r++)
        whole->run[r].item = -1;
    g_autofree double *got = variances_from(quick, sandwich), *exact = variances_from(whole, sandwich);
    for (size_t i = 0; i < search->model->coordinates; i++)
        CHECK_NEAR(sqrt(got[i] / exact[i]), 1, 1e-5);
    layout_free(layout);
}

TEST(information_from_each_items_takers_holds_for_groups)
{
    check_takers(fitted("graded",
                        "persons=3000 structure=higher-order subtests=3 items=6 groups=2 missing=0.7",
                        "structure=higher-order group=group"));
}

/* The first item's thresholds move every item's steps. */
TEST(information_from_each_items_takers_holds_with_shared_steps)
{
    check_takers(fitted("grsm", "persons=3000 structure=higher-order subtests=3 items=6 missing=0.7",
                        "structure=higher-order"));
}

TEST(information_from_each_items_takers_holds_for_weighted_booklets)
{
    struct result *fit =
        operate_on("fit", "timss2011_math", "model=2pl structure=higher-order items=data*,geometry*");
    check_takers(result_component(fit, "search"));
}

static void check_bifactor(const struct search *search)
{
    AT_MAXIMUM(at, search);
    struct hessian *hessian = by_differences(&at, search->layout, DOUBLE_PRECISION);
    CHECK(hessian->bifactor);
    check_errors(&at, hessian, 1e-4);
}

TEST(bifactor_information_holds_for_many_groups)
{
    check_bifactor(fitted(
        "2pl",
        "persons=1500 structure=bifactor subtests=12 items=5 slopes=1:2 group_slopes=1:1.5 missing=0.05",
        "structure=bifactor"));
}

TEST(bifactor_information_holds_for_unequal_groups_and_items_in_none)
{
    check_bifactor(fitted(
        "graded",
        "persons=1500 structure=bifactor subtests=9 items=4 categories=3,4 slopes=1:2 group_slopes=1:1.5",
        "structure=bifactor subtests=a=a*,b=b*,c=c*,d=d*,e=e*,f=f*,g=g*,h=h_01:h_03"));
}

static void check_intercept_block(const char *design, const char *options)
{
    struct result *result = operate("path", NULL, operate_on("simulate", "rasch", design), NULL, options);
    const struct path *path = ((const struct selection *)result_component(result, "path"))->path;
    const struct quadrature *grid = &path->search->solution.grid;
    const double *x = path->stop[0].x;
    struct intercept_block *block = intercept_block_new(path->space, path->search->data, grid, x);
    CHECK(!block == (fastest_blas() == &reference_blas));
    if (!block)
        return;
    struct layout *layout = layout_new(path->space->model, path->search->data, DETAIL_TOTAL);
    struct hessian *whole = hessian_new(target_of(layout), grid, DOUBLE_PRECISION, x),
                   *rest = hessian_new(target_of(layout), grid, DOUBLE_PRECISION, x);
    const bool *listed = intercept_block_coordinates(block);
    hessian_leave_out(rest, listed);
    while (!intercept_block_advance(block, 0))
        ;
    CHECK(hessian_advance(whole, INFINITY) && hessian_advance(rest, INFINITY));
    intercept_block_fill(block, rest->information);
    for (size_t i = 0, size = whole->size; i < size; i++) {
        double sum = 0;
        for (size_t j = 0; j < size; j++) {
            double error = rest->information[i * size + j] - whole->information[i * size + j];
            CHECK_NEAR(error, 0, listed[i] && listed[j] ? 0.3 : 1e-3);
            sum += listed[j] ? error : 0;
        }
        CHECK_NEAR(sum, 0, 1e-3);
    }
    hessian_free(whole);
    hessian_free(rest);
    layout_free(layout);
    intercept_block_free(block);
}

/* Its diagonal is in the tens and hundreds. */
TEST(the_intercepts_of_a_path_have_the_information_that_differences_give)
{
    check_intercept_block("items=30 persons=1000 classes=2 dif=1,-1 seed=1", "seed=1");
    check_intercept_block("items=30 persons=1000 classes=2 dif=1,-1 missing=0.1 seed=2", "model=2pl seed=1");
}
