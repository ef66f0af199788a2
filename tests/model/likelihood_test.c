#include "model/models.h"

#include "base/pool.h"
#include "base/vector.h"
#include "model/pass/variant.h"
#include "model/regression.h"
#include "model/relabel.h"
#include "model/standard.h"
#include "system/machine.h"
#include "system/target.h"

static void check_gradients(const char *operation)
{
    const char *file = made_up_file(90, 3, 0.1);
    for (int joint = 0; joint < 2; joint++)
        for (const char *const *kind = joint ? joint_model_kinds : model_kinds; *kind; kind++) {
            struct specimen *specimen = specimen_new(operation, file, *kind);
            check_gradient(specimen, target_of(specimen->layout), specimen->x, *kind);
            specimen_free(specimen);
        }
}

TEST(likelihood_gradients_equal_finite_differences)
{
    check_gradients("fit");
}

static void check_standard_scale(const char *file, const char *options)
{
    struct specimen *specimen = specimen_new("fit", file, options);
    struct model *forms[] = {model_standard(specimen->model), model_relaxed(specimen->model)};
    for (size_t f = 0; f < G_N_ELEMENTS(forms) && forms[f]; f++) {
        double *x = ARENA_NEW(&specimen->arena, double, forms[f]->coordinates);
        model_coordinates(forms[f], specimen->point.cell, x);
        check_gradient(
            specimen,
            (struct objective_spec){forms[f], specimen->layout, &specimen->items, .weak_priors = true}, x,
            options);
        /* Only a link that restricts nothing may be dropped, and then the likelihood is the same. */
        struct point point = point_new(forms[f], &specimen->arena);
        point_move(&point, x);
        if (f == 0 && !forms[f]->unlinked && specimen->model->by_difficulty)
            CHECK_NEAR(likelihood_at(specimen->layout, &specimen->grid, point.cell),
                       likelihood_at(specimen->layout, &specimen->grid, specimen->point.cell), 1e-8);
        CHECK(f > 0 || forms[f]->coordinates == specimen->model->coordinates);
        model_free(forms[f]);
    }
    specimen_free(specimen);
}

TEST(gradients_on_the_standard_scale_and_of_the_weak_priors_equal_finite_differences)
{
    static const char *const rescaled[] = {
        "model=graded fix=mean=3,var=0.04",
        "model=graded classes=2 equal=difficulties fix=var=4",
        "model=2pl structure=higher-order fix=mean=-2",
        "model=graded structure=testlet group=sex fix=var=9",
        "model=2pl structure=bifactor fix=mean=1,var=2",
        "model=2pl structure=testlet classes=2",
        "model=2pl structure=correlated subtests=x=a*,x+y/b=b*,y/c=c*,y=d* classes=2",
        "model=2pl structure=correlated group=sex fix=mean[a]=1,var[b]=3",
        NULL};
    const char *file = made_up_file(90, 3, 0.1);
    for (int list = 0; list < 2; list++)
        for (const char *const *kind = list ? rescaled : model_kinds; *kind; kind++)
            check_standard_scale(file, *kind);
}

TEST(the_gradient_by_weighted_scores_is_that_of_their_interpolation)
{
    struct specimen *specimen = specimen_new("fit", made_up_file(900, 3, 0), "model=2pl");
    CHECK(specimen->layout->weighted.persons > 0);
    specimen->grid.knots = 14;
    specimen->x[specimen->model->coordinates - 1] = -1.5;
    check_gradient(specimen, target_of(specimen->layout), specimen->x, "few knots");
    specimen_free(specimen);
}

TEST(posterior_gradients_equal_finite_differences)
{
    check_gradients("mcmc");
}

TEST(a_curve_known_only_by_its_terms_gives_what_its_vector_loops_do)
{
    const char *file = made_up_file(90, 3, 0.1);
    for (const char *const *kind = model_kinds; *kind; kind++) {
        struct specimen *specimen = specimen_new("fit", file, *kind);
        const struct model *model = specimen->model;
        struct item_type *plain = ARENA_NEW(&specimen->arena, struct item_type, model->items);
        double value[2], *gradient[2];
        for (int by_terms = 0; by_terms < 2; by_terms++) {
            for (size_t i = 0; by_terms && i < model->items; i++) {
                plain[i] = *model->item[i].type;
                plain[i].curve = CURVE_OTHER;
                model->item[i].type = &plain[i];
            }
            struct objective *objective =
                objective_new(target_of(specimen->layout), &specimen->grid, DOUBLE_PRECISION);
            gradient[by_terms] = ARENA_NEW(&specimen->arena, double, model->coordinates);
            value[by_terms] = objective_at(objective, specimen->x, gradient[by_terms]);
            objective_free(objective);
        }
        CHECK_NEAR(value[1], value[0], 1e-9);
        for (size_t i = 0; i < model->coordinates; i++)
            CHECK_NEAR(gradient[1][i], gradient[0][i], 1e-7);
        specimen_free(specimen);
    }
}

/* Nested sums over each residual in turn, on a fine grid of its own: nothing is shared with the pass. */
struct brute {
    const struct model *model;
    const struct dataset *data;
    const double *cells;
    size_t person;
};

static double own_answers(const struct brute *brute, size_t trait, double theta, double group)
{
    double product = 1, log_p[MAX_CATEGORIES];
    for (size_t i = 0; i < brute->model->items; i++) {
        const struct model_item *item = &brute->model->item[i];
        int score = brute->data->item[i].score[brute->person];
        if ((size_t)item->trait != trait || score == SCORE_MISSING)
            continue;
        double predictor =
            brute->cells[slope_slot(item, 0)] * theta + item_specific_slope(item, brute->cells) * group;
        item_log_probabilities(item->type, item_shape(item, brute->cells), &predictor, 1, log_p);
        product *= exp(log_p[score]);
    }
    return product;
}

static double integrate(const struct brute *brute, size_t trait, double parent)
{
    const double *slots = brute->cells + trait_slot(trait), step = 0.4;
    const double *l = slots + SLOT_LOADING, t = parent;
    double mean = slots[SLOT_MEAN] + l[0] * t + l[1] * (t * t - 1) / sqrt(2) +
                  l[2] * (t * t * t - 3 * t) / sqrt(6),
           sum = 0;
    for (int node = -15; node <= 15; node++) {
        double z = node * step, theta = mean + sqrt(slots[SLOT_VARIANCE]) * z;
        bool group = trait > 0 && brute->model->structure == STRUCTURE_BIFACTOR;
        double value = own_answers(brute, trait, group ? parent : theta, theta);
        for (size_t child = trait + 1; child < brute->model->traits; child++)
            if ((size_t)brute->model->trait[child].parent == trait)
                value *= integrate(brute, child, theta);
        sum += value * step * exp(-z * z / 2) / sqrt(2 * M_PI);
    }
    return sum;
}

static double sum_of_effects(const struct model *model, const struct predictors *predictors,
                             const double *effect, size_t person)
{
    return vector_dot(predictors->value + model->regression->row_of[person] * predictors->terms, effect,
                      predictors->terms);
}

/* By person, then class: by proportional fitting, where the pass uses Newton's method. */
static double *shares_given_covariates(struct specimen *specimen)
{
    const struct model *model = specimen->model;
    size_t persons = specimen->data->persons, classes = model->classes;
    const double *cells = specimen->point.cell;
    double *share = ARENA_NEW(&specimen->arena, double, (persons * classes));
    for (size_t at = 0; at < persons * classes; at++)
        share[at] = exp(sum_of_effects(model, &model->regression->class,
                                       cells + model_cell(model, at % classes, class_effect_slot(model, 0)),
                                       at / classes));
    for (int round = 0; round < 200; round++) {
        double mean[MAX_CLASSES] = {0};
        for (double *own = share; own < share + persons * classes; own += classes) {
            double total = 0;
            for (size_t g = 0; g < classes; g++)
                total += own[g];
            vector_add(mean, 1 / (total * (double)persons), own, classes);
            for (size_t g = 0; g < classes; g++)
                own[g] /= total;
        }
        for (size_t at = 0; at < persons * classes; at++)
            share[at] *= cells[model_cell(model, at % classes, SHARE_SLOT)] / mean[at % classes];
    }
    return share;
}

/* One class's cells, as they are for someone with this person's covariates. */
static const double *cells_given_covariates(struct specimen *specimen, size_t class, size_t person)
{
    const struct model *model = specimen->model;
    double *cells = ARENA_COPY(&specimen->arena, specimen->point.cell + class * model->slots, model->slots);
    if (!model->regression)
        return cells;
    const double *share = shares_given_covariates(specimen), *effect = cells + effect_slot(model, 0);
    const int32_t *group = dataset_groups(specimen->data, model);
    double members = 0, centre = 0, people = 0, square = 0;
    for (size_t n = 0; n < specimen->data->persons; n++) {
        double own = sum_of_effects(model, &model->regression->trait, effect, n);
        if (group && (size_t)group[n] != class)
            continue;
        members += share[n * model->classes + class];
        centre += share[n * model->classes + class] * own;
        people++;
        square += own * own;
    }
    cells[SHARE_SLOT] = group ? 1 : share[person * model->classes + class];
    cells[trait_slot(0) + SLOT_MEAN] +=
        sum_of_effects(model, &model->regression->trait, effect, person) - centre / members;
    cells[trait_slot(0) + SLOT_VARIANCE] -= square / people;
    return cells;
}

static void check_against_brute_force(struct specimen *specimen, const char *what, size_t persons)
{
    const struct model *model = specimen->model;
    struct layout *layout = layout_new(model, specimen->data, DETAIL_LIKELIHOODS);
    const int32_t *group = dataset_groups(specimen->data, model);
    quadrature_plan(&specimen->grid, layout, specimen->point.cell, 1);
    struct likelihood *likelihood = likelihood_new(layout, &specimen->grid, DOUBLE_PRECISION);
    double *loglik = ARENA_NEW(&specimen->arena, double, layout->patterns), sum = 0;
    double total = likelihood_pass(likelihood, specimen->point.cell, &(struct findings){.loglik = loglik});
    for (size_t n = 0; n < persons; n++) {
        double mixed = 0;
        for (size_t g = 0; g < model->classes; g++) {
            struct brute brute = {model, specimen->data, cells_given_covariates(specimen, g, n), n};
            mixed += !group || (size_t)group[n] == g ? brute.cells[SHARE_SLOT] * integrate(&brute, 0, 0) : 0;
        }
        if (!(fabs(loglik[layout->pattern_of[n]] - log(mixed)) < 2e-5))
            FAIL("%s: person %zu has %.7f, and brute force gives %.7f", what, n,
                 loglik[layout->pattern_of[n]], log(mixed));
    }
    for (size_t n = 0; n < specimen->data->persons; n++)
        sum += loglik[layout->pattern_of[n]];
    CHECK_NEAR(total, sum, 1e-7);
    CHECK_NEAR(likelihood_at(specimen->layout, &specimen->grid, specimen->point.cell), total, 1e-7);
    likelihood_free(likelihood);
    layout_free(layout);
}

TEST(every_structure_agrees_with_brute_force_integration)
{
    const char *file = made_up_file(90, 3, 0.1);
    for (const char *const *kind = model_kinds; *kind; kind++) {
        struct specimen *specimen = specimen_new("fit", file, *kind);
        check_against_brute_force(specimen, *kind, strchr(*kind, '/') ? 2 : 6);
        specimen_free(specimen);
    }
}

TEST(a_link_narrower_than_the_grid_stays_accurate_and_smooth)
{
    const char *file = made_up_file(90, 3, 0.1);
    const double variances[] = {0, 1e-4, 0.009, 0.04, 0.15};
    for (size_t v = 0; v < G_N_ELEMENTS(variances); v++) {
        struct specimen *specimen = specimen_new("fit", file, "structure=higher-order");
        for (size_t t = 1; t < specimen->model->traits; t++)
            specimen->point.cell[trait_slot(t) + SLOT_VARIANCE] = variances[v];
        model_coordinates(specimen->model, specimen->point.cell, specimen->x);
        check_gradient(specimen, target_of(specimen->layout), specimen->x, "narrow link");
        check_against_brute_force(specimen, "narrow link", 6);
        specimen_free(specimen);
    }
}

static double pass_with(const struct pass_variant *variant, struct specimen *specimen,
                        const struct layout *layout, double **gradient)
{
    *gradient = ARENA_NEW(&specimen->arena, double, specimen->model->cells);
    return variant->run(variant->prepare(layout, &specimen->grid, &specimen->arena), specimen->point.cell,
                        &(struct findings){.gradient = *gradient, .rough = true});
}

static void check_same_gradient(const struct model *model, const double *a, const double *b, double tolerance)
{
    for (size_t cell = 0; cell < model->cells; cell++)
        if (model->parameter_of[cell] >= 0)
            CHECK_NEAR(a[cell], b[cell], tolerance);
}

TEST(the_compiled_passes_agree)
{
    const char *file = made_up_file(300, 4, 0.05);
    for (const char *const *kind = model_kinds; *kind; kind++) {
        struct specimen *specimen = specimen_new("fit", file, *kind);
        const struct pass_variant *others[] = {pass_variant(DOUBLE_PRECISION), &pass_single,
                                               pass_variant(SINGLE_PRECISION)};
        double *expected, *gradient, loglik = pass_with(&pass_double, specimen, specimen->layout, &expected);
        for (size_t v = 0; v < G_N_ELEMENTS(others); v++) {
            CHECK_NEAR(pass_with(others[v], specimen, specimen->layout, &gradient), loglik, v ? 2e-3 : 1e-9);
            check_same_gradient(specimen->model, gradient, expected, v ? 5e-3 : 1e-9);
        }
        specimen_free(specimen);
    }
}

#ifdef ON_X86
/* So a study's replications come out the same on the old and the new nodes of a cluster. */
TEST(the_pass_gives_the_same_bits_with_avx2_as_with_avx512)
{
    const char *file = made_up_file(300, 4, 0.05);
    const struct pass_variant *narrower[] = {
        [SINGLE_PRECISION] = &pass_single_avx2, [DOUBLE_PRECISION] = &pass_double_avx2};
    for (const char *const *kind = model_kinds; *kind && machine_instructions() >= INSTRUCTIONS_AVX2;
         kind++) {
        struct specimen *specimen = specimen_new("fit", file, *kind);
        for (size_t p = 0; p < G_N_ELEMENTS(narrower); p++) {
            double *expected, *gradient,
                loglik = pass_with(narrower[p], specimen, specimen->layout, &expected);
            CHECK_NEAR(pass_with(pass_variant(p), specimen, specimen->layout, &gradient), loglik, 0);
            check_same_gradient(specimen->model, gradient, expected, 0);
        }
        specimen_free(specimen);
    }
}
#endif

TEST(sum_scores_equal_the_general_path)
{
    const char *file = made_up_file(300, 4, 0.05);
    struct specimen *rasch = specimen_new("fit", file, "structure=testlet classes=2");
    struct specimen *general = specimen_new("fit", file, "structure=testlet classes=2 model=2pl");
    CHECK(rasch->layout->node[1].by_score && !general->layout->node[1].by_score);
    general->grid = rasch->grid;
    general->point.cell = rasch->point.cell;
    double *expected, *gradient, loglik = pass_with(&pass_double, general, general->layout, &expected);
    CHECK_NEAR(pass_with(&pass_double, rasch, rasch->layout, &gradient), loglik, 1e-9);
    check_same_gradient(rasch->model, gradient, expected, 1e-9);
    specimen_free(rasch);
    specimen_free(general);
}

TEST(weighted_scores_equal_the_general_path)
{
    /* The fixed item frees the mean and variance, and a negative slope tries the other end of the range. */
    struct specimen *specimen =
        specimen_new("fit", made_up_file(2000, 4, 0.01), "model=2pl fix=a[a1]=-0.8,b[a1]=0");
    struct layout *general = layout_new(specimen->model, specimen->data, DETAIL_LIKELIHOODS);
    CHECK(specimen->layout->weighted.persons > 0 && specimen->layout->patterns > 100 &&
          general->weighted.persons == 0);
    double *expected, *gradient, loglik = pass_with(&pass_double, specimen, general, &expected);
    CHECK_NEAR(pass_with(&pass_double, specimen, specimen->layout, &gradient), loglik, 1e-3);
    check_same_gradient(specimen->model, gradient, expected, 5e-3);
    check_gradient(specimen, target_of(specimen->layout), specimen->x, "weighted scores");
    layout_free(general);
    specimen_free(specimen);
}

TEST(interpolated_rows_equal_the_general_path)
{
    static const char *const kinds[] = {"classes=2", "group=sex", "classes=2 fix=a[a1]=-0.8",
                                        "structure=higher-order classes=2 subtests=x=a*|b*|c*,y=d*",
                                        "structure=testlet group=sex subtests=x=a*|b*|c*,y=d*"};
    const char *file = made_up_file(1500, 8, 0);
    for (size_t k = 0; k < G_N_ELEMENTS(kinds); k++) {
        g_autofree char *options = g_strconcat("model=2pl ", kinds[k], NULL);
        struct specimen *specimen = specimen_new("mcmc", file, options);
        const struct layout *layout = specimen->layout;
        CHECK(layout->node[specimen->model->traits > 1].columns.count > 0);
        double *expected, *gradient, loglik = pass_with(&pass_double, specimen, layout, &expected);
        double interpolated = pass_with(&pass_single, specimen, layout, &gradient);
        CHECK_NEAR(interpolated, loglik, 0.01);
        check_same_gradient(specimen->model, gradient, expected, 0.03);
#ifdef ON_X86
        if (machine_instructions() >= INSTRUCTIONS_AVX2) {
            loglik = pass_with(&pass_single_avx2, specimen, layout, &expected);
            CHECK_NEAR(loglik, interpolated, 0.01);
            CHECK_NEAR(pass_with(pass_variant(SINGLE_PRECISION), specimen, layout, &gradient), loglik, 0);
            check_same_gradient(specimen->model, gradient, expected, 0);
        }
#endif
        specimen->point.cell[slope_slot(&specimen->model->item[1], 0)] = NAN;
        loglik = pass_with(&pass_single, specimen, layout, &gradient);
        CHECK(!isfinite(loglik + vector_dot(gradient, gradient, specimen->model->cells)));
        specimen_free(specimen);
    }
}

THREADED_TEST(threads_never_change_a_pass)
{
    struct specimen *specimen =
        specimen_new("fit", made_up_file(20000, 7, 0.1), "model=graded structure=higher-order classes=2");
    double *expected, *gradient;
    pool_limit(1);
    double loglik = pass_with(pass_variant(SINGLE_PRECISION), specimen, specimen->layout, &expected);
    pool_limit(3);
    CHECK(pass_with(pass_variant(SINGLE_PRECISION), specimen, specimen->layout, &gradient) == loglik);
    check_same_gradient(specimen->model, gradient, expected, 0);
    specimen_free(specimen);
}

TEST(relabelling_keeps_the_likelihood_and_restores_the_scale)
{
    const char *file = made_up_file(90, 3, 0.1);
    for (const char *const *kind = model_kinds; *kind; kind++) {
        struct specimen *specimen = specimen_new("fit", file, *kind);
        const struct model *model = specimen->model;
        double *cells = specimen->point.cell;
        if (model_is_mixture(model)) {
            quadrature_plan(&specimen->grid, specimen->layout, cells, 2);
            double before = likelihood_at(specimen->layout, &specimen->grid, cells), distance;
            double *reference = ARENA_NEW(&specimen->arena, double, 2 * profile_size(model)),
                   *profile = reference + profile_size(model);
            profile_classes(model, cells, reference);
            struct labels swap = labels_unchanged();
            for (size_t g = 0; g < model->classes; g++)
                swap.from[g] = model_upper_class(model, g) < 2 ? g ^ 1 : g;
            CHECK(relabel(model, swap, cells));
            /* Through the parameters, so that anything fixed or shared must have come out so. */
            model_values_from_cells(model, cells, specimen->point.value);
            model_cells_from_values(model, specimen->point.value, cells);
            CHECK_NEAR(likelihood_at(specimen->layout, &specimen->grid, cells), before, 1e-4);
            profile_classes(model, cells, profile);
            CHECK(labels_by_profile(model, profile, reference, &distance).from[0] == 1);
            CHECK_NEAR(distance, 0, 1e-12);
        }
        specimen_free(specimen);
    }
}

TEST(a_reversed_trait_is_turned_back)
{
    struct specimen *specimen =
        specimen_new("fit", made_up_file(90, 3, 0.1), "model=2pl structure=higher-order");
    const struct model *model = specimen->model;
    double *cells = specimen->point.cell, *original = ARENA_COPY(&specimen->arena, cells, model->cells);
    for (size_t t = 2; t < model->traits; t++)
        cells[trait_slot(t) + SLOT_LOADING] *= -1;
    for (size_t i = 0; i < 3; i++)
        cells[slope_slot(&model->item[i], 0)] *= -1;
    CHECK(relabel(model, labels_unchanged(), cells));
    for (size_t cell = 0; cell < model->cells; cell++)
        CHECK_NEAR(cells[cell], original[cell], 1e-12);
    specimen_free(specimen);
}
