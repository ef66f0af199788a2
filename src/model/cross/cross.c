#include "model/cross/cross.h"

#include "base/vector.h"
#include "model/cross/problem.h"
#include "model/moments.h"
#include "system/machine.h"
#include "system/target.h"

#include <gsl/gsl_blas.h>
#include <math.h>
#include <string.h>

enum { FEW_TRAITS = 3, LEVELS = 7, MAX_POINTS = 20000 };

/* Added to each variance, as a share of it, so that a correlation of 1 still has a Cholesky factor. */
static const double RIDGE = 2e-7;

/* In the SD of an item's predictor. */
static const double STEEP = 4.5, VERY_STEEP = 7;

struct cross {
    struct factor_problem problem;
    enum precision precision;
    struct arena *arena;
    void *pass[2]; /* by precision, made when first needed */
};

static const struct cross_variant *cross_variant(enum precision precision)
{
#ifdef ON_X86
    if (machine_instructions() >= INSTRUCTIONS_AVX2)
        return precision == SINGLE_PRECISION ? &cross_single_avx2 : &cross_double_avx2;
#endif
    return precision == SINGLE_PRECISION ? &cross_single : &cross_double;
}

static void *cross_new(const struct layout *layout, const struct quadrature *grid, enum precision precision,
                       struct arena *arena)
{
    const struct model *model = layout->model;
    size_t traits = model->traits, items = model->items;
    struct factor_problem problem = {layout,
                                     joint_prior_new(layout, arena),
                                     traits,
                                     cubature_product(1, SITE_NODES, arena),
                                     .first = ARENA_NEW(arena, size_t, items + 1),
                                     ARENA_NEW(arena, struct factor_class, model->classes)};
    if (grid->points)
        problem.rule = cubature_of_size(traits, grid->points, arena);
    for (size_t i = 0; i < items; i++)
        problem.first[i + 1] = problem.first[i] + traits + 1 + model->item[i].slots;
    problem.gradient = ARENA_NEW(arena, double, (model->classes * problem.first[items]));
    for (size_t g = 0; g < model->classes; g++)
        problem.class[g] = (struct factor_class){.root = ARENA_NEW(arena, double, (traits * traits)),
                                                 ARENA_NEW(arena, double, (items * traits))};
    return ARENA_COPY(arena, (&(struct cross){problem, precision, .arena = arena}), 1);
}

/* Returns false if no traits could have that covariance. */
static bool find_root(const double *covariance, size_t traits, double *root)
{
    for (size_t r = 0; r < traits; r++)
        for (size_t c = 0; c <= r; c++) {
            double rest = covariance[r * traits + c] - vector_dot(root + r * traits, root + c * traits, c);
            if (c == r && !((rest += RIDGE * (covariance[r * traits + r] + RIDGE)) > 0))
                return false;
            root[r * traits + c] = c < r ? rest / root[c * traits + c] : sqrt(rest);
        }
    return true;
}

static bool restate_class(struct cross *cross, size_t class, const double *cells)
{
    const struct model *model = cross->problem.layout->model;
    struct factor_class *own = &cross->problem.class[class];
    size_t traits = model->traits;
    own->cells = cells;
    if (!find_root(cross->problem.prior->class[class].covariance, traits, own->root))
        return false;
    memset(own->loading, 0, model->items * traits * sizeof(double));
    for (size_t i = 0; i < model->items; i++) {
        const struct model_item *item = &model->item[i];
        for (size_t s = 0; s < item->slopes; s++)
            vector_add(own->loading + i * traits, cells[slope_slot(item, s)],
                       own->root + item->loads_on[s] * traits, traits);
    }
    return true;
}

/* In place, from the derivatives by the factor to those by the covariance (Murray 2016). */
static void pull_back_root(const double *root, size_t traits, double *derivative)
{
    gsl_matrix_const_view factor = gsl_matrix_const_view_array(root, traits, traits);
    gsl_matrix_view matrix = gsl_matrix_view_array(derivative, traits, traits);
    gsl_blas_dtrmm(CblasLeft, CblasLower, CblasTrans, CblasNonUnit, 0.5, &factor.matrix, &matrix.matrix);
    for (size_t r = 0; r < traits; r++)
        for (size_t c = 0; c < r; c++)
            derivative[c * traits + r] = derivative[r * traits + c];
    gsl_blas_dtrsm(CblasLeft, CblasLower, CblasTrans, CblasNonUnit, 1, &factor.matrix, &matrix.matrix);
    gsl_blas_dtrsm(CblasRight, CblasLower, CblasNoTrans, CblasNonUnit, 1, &factor.matrix, &matrix.matrix);
}

static void pull_back_class(const struct cross *cross, size_t class, double *gradient)
{
    const struct factor_problem *problem = &cross->problem;
    const struct model *model = problem->layout->model;
    const struct factor_class *own = &problem->class[class];
    size_t traits = model->traits, count = problem->first[model->items];
    double *by_root = memset(problem->prior->by[class].covariance, 0, traits * traits * sizeof *by_root);
    for (size_t i = 0; i < model->items; i++) {
        const struct model_item *item = &model->item[i];
        const double *by_loading = problem->gradient + class * count + problem->first[i];
        for (size_t s = 0; s < item->slopes; s++) {
            size_t t = item->loads_on[s], slot = slope_slot(item, s);
            gradient[slot] += vector_dot(by_loading, own->root + t * traits, traits);
            vector_add(by_root + t * traits, own->cells[slot], by_loading, t + 1);
        }
        vector_add(gradient + item->slot, 1, by_loading + traits + 1, item->slots);
    }
    pull_back_root(own->root, traits, by_root);
}

static double cross_pass(void *state, const double *cells, const struct findings *findings)
{
    struct cross *cross = state;
    const struct layout *layout = cross->problem.layout;
    const struct model *model = layout->model;
    if (!joint_prior_update(cross->problem.prior, cells))
        return NAN;
    for (size_t g = 0; g < model->classes; g++)
        if (!restate_class(cross, g, cells + g * model->slots))
            return NAN;
    double loglik = NAN;
    for (int precision = cross->precision; precision <= DOUBLE_PRECISION && !isfinite(loglik); precision++) {
        const struct cross_variant *variant = cross_variant(precision);
        if (!cross->pass[precision])
            cross->pass[precision] = variant->prepare(&cross->problem, cross->arena);
        findings_clear_moments(findings, layout);
        loglik = variant->run(cross->pass[precision], findings);
    }
    if (!findings->gradient || !isfinite(loglik))
        return loglik;
    for (size_t g = 0; g < model->classes; g++)
        pull_back_class(cross, g, findings->gradient + g * model->slots);
    joint_prior_pull_back(cross->problem.prior, findings->gradient);
    return loglik;
}

static double cross_cost(const void *state)
{
    const struct factor_problem *problem = &((const struct cross *)state)->problem;
    const struct model *model = problem->layout->model;
    size_t answers = problem->layout->patterns * model->items * (model->group ? 1 : model->classes);
    return 40 * (double)answers * (double)(8 * problem->site.count + problem->rule.count);
}

static size_t cross_points(const struct model *model, int level)
{
    static const size_t two[LEVELS] = {49, 81, 144, 225, 400, 784, 1600},
                        three[LEVELS] = {125, 216, 343, 729, 1728, 4096, 8000},
                        more[LEVELS] = {0, 256, 625, 1296, 2401, 6561, 14641};
    if (level < 0)
        return 0;
    return (model->traits > FEW_TRAITS ? more : model->traits == 2 ? two : three)[MIN(level, LEVELS - 1)];
}

static double steepest_item(const struct model *model, const double *cells)
{
    double mean[MAX_TRAITS], steepest = 0;
    g_autofree double *covariance = g_new(double, (model->traits * model->traits));
    model_moments(model, cells, mean, covariance);
    for (const struct model_item *item = model->item; item < model->item + model->items; item++)
        steepest = fmax(steepest, predictor_variance(item, cells, covariance, model->traits));
    return sqrt(steepest);
}

/* A steep item cuts a posterior off, and a coarse rule then leads its slope on for ever. */
size_t cross_plan(const struct model *model, const double *cells, int level)
{
    double steepest = level >= 0 && model->traits <= FEW_TRAITS ? steepest_item(model, cells) : 0;
    return cross_points(model, MAX(level, steepest > VERY_STEEP ? 3 : steepest > STEEP ? 2 : level));
}

bool cross_points_are_possible(size_t points)
{
    return points == 0 || (points >= 16 && points <= MAX_POINTS);
}

double cross_tolerance(const struct layout *layout, bool sampling)
{
    return (layout->model->traits > FEW_TRAITS ? 0.15 : sampling ? 0 : 0.05) * sqrt(layout->people);
}

/* Several times the grid's points, and as many more as a tenth of a second allows. */
static struct quadrature finest_affordable(const struct layout *layout, const struct quadrature *grid)
{
    const struct model *model = layout->model;
    double answers = (double)(layout->patterns * model->items * (model->group ? 1 : model->classes));
    int level = 2;
    while (level + 1 < LEVELS && (cross_points(model, level) < 4 * grid->points ||
                                  answers * (double)cross_points(model, level + 1) < 6e7))
        level++;
    return (struct quadrature){.points = cross_points(model, level)};
}

/* Two sets of rotations, whose differences give the error. */
static struct checked_loglik cross_check(const struct layout *layout, const struct quadrature *grid,
                                         const double *cells)
{
    SCRATCH(scratch);
    struct quadrature finer = finest_affordable(layout, grid);
    struct cross *cross = cross_new(layout, &finer, SINGLE_PRECISION, &scratch);
    double *loglik[2], value = 0, variance = 0;
    for (size_t turn = 0; turn < 2; turn++) {
        cross->problem.seed = turn + 1;
        loglik[turn] = ARENA_NEW(&scratch, double, layout->patterns);
        value += cross_pass(cross, cells, &(struct findings){.loglik = loglik[turn]}) / 2;
    }
    for (size_t p = 0; p < layout->patterns; p++)
        variance += pow(layout->weight[p] * (loglik[0][p] - loglik[1][p]) / 2, 2);
    return (struct checked_loglik){value, sqrt(variance)};
}

static double pass_once(const struct layout *layout, struct quadrature grid, const double *cells,
                        double *gradient)
{
    SCRATCH(scratch);
    return cross_pass(cross_new(layout, &grid, SINGLE_PRECISION, &scratch), cells,
                      &(struct findings){gradient, .loglik = NULL});
}

/* An error of e in the log-likelihood of N people moves an estimate by up to 1.7 e / sqrt N standard errors.
 * In many dimensions a finer rule's own noise is not far below a tenth. */
static bool cross_shortfall(const struct layout *layout, const struct quadrature *grid, const double *cells,
                            double *gradient)
{
    const struct model *model = layout->model;
    g_autofree double *own = g_new0(double, model->cells);
    double loglik = pass_once(layout, *grid, cells, own);
    if (model->traits > FEW_TRAITS && !grid->points &&
        fabs(pass_once(layout, (struct quadrature){.points = cross_points(model, 1)}, cells, NULL) - loglik) <
            0.07 * sqrt(layout->people))
        return false;
    memset(gradient, 0, model->cells * sizeof *gradient);
    loglik += pass_once(layout, finest_affordable(layout, grid), cells, gradient);
    vector_add(gradient, -1, own, model->cells);
    return isfinite(loglik);
}

const struct integrator cross_integrator = {model_is_crossed, cross_new,   cross_pass,
                                            cross_cost,       cross_check, cross_shortfall};
