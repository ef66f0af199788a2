/* What the classes are like, how clearly people fall into them, and who those people are. */
#include "ops/fit/checks/diagnostics.h"

#include "base/vector.h"
#include "data/cell.h"
#include "data/sampling.h"
#include "estimate/checks/curves.h"
#include "estimate/checks/design_effect.h"
#include "estimate/checks/testing.h"
#include "estimate/checks/two_step.h"
#include "ops/fit/tables.h"

#include <math.h>

/* A covariate with more levels than the first is cut into quarters if it is a number. */
enum { MAX_NUMBERS = 12, MAX_LEVELS = 100, QUARTERS = 4, MIN_EXPECTED = 5 };

static void put_by_class(struct table *table, const char *prefix, size_t class, enum column_kind kind,
                         double number)
{
    g_autofree char *name = g_strdup_printf("%s_%zu", prefix, class + 1);
    (kind == COLUMN_INTEGER ? table_put_integer : table_put_number)(table, name, number);
}

static struct table *make_profiles(const void *component)
{
    const struct fit *fit = ((const struct fit_diagnostics *)component)->fit;
    const struct model *model = fit->model;
    const int32_t *group = dataset_groups(fit->data, model);
    const double *membership = group ? NULL : diagnostics_persons(component)->membership;
    SCRATCH(scratch);
    const double *weight = dataset_weights(fit->data, &scratch);
    struct table *table = table_new(0);
    for (size_t i = 0; i < model->items; i++) {
        g_autofree double *people = g_new0(double, model->classes), *points = g_new0(double, model->classes);
        const struct item *item = &fit->data->item[i];
        for (size_t n = 0; n < fit->data->persons; n++) {
            if (item->score[n] == SCORE_MISSING)
                continue;
            double earned = weight[n] * category_points(item->categories, item->keyed, item->score[n]);
            if (group) {
                people[group[n]] += weight[n];
                points[group[n]] += earned;
            } else {
                vector_add(people, weight[n], membership + n * model->classes, model->classes);
                vector_add(points, earned, membership + n * model->classes, model->classes);
            }
        }
        table_add_row(table);
        table_put_text(table, "item", model->item[i].name);
        for (size_t g = 0; g < model->classes; g++)
            put_by_class(table, "b", g, COLUMN_NUMBER,
                         item_difficulty(model, i, fit->cell + model_cell(model, g, model->item[i].slot)));
        for (size_t g = 0; g < model->classes; g++)
            put_by_class(table, "mean", g, COLUMN_NUMBER, points[g] / people[g]);
    }
    return table;
}

static struct table *make_membership(const void *component)
{
    const struct fit *fit = ((const struct fit_diagnostics *)component)->fit;
    const struct persons *persons = diagnostics_persons(component);
    size_t classes = fit->model->classes;
    SCRATCH(scratch);
    const double *weight = dataset_weights(fit->data, &scratch);
    double members[MAX_CLASSES] = {0}, sums[MAX_CLASSES][MAX_CLASSES] = {{0}};
    for (size_t n = 0; n < persons->count; n++)
        if (persons->answered[n]) {
            size_t g = persons_likeliest_class(persons, n, classes);
            members[g] += weight[n];
            vector_add(sums[g], weight[n], persons->membership + n * classes, classes);
        }
    struct table *table = table_new(0);
    for (size_t g = 0; g < classes; g++) {
        table_add_row(table);
        put_class(table, fit->model, g);
        table_put_number(table, "share", fit->cell[model_cell(fit->model, g, SHARE_SLOT)]);
        table_put_integer(table, "members", members[g]);
        for (size_t h = 0; h < classes; h++)
            put_by_class(table, "p", h, COLUMN_NUMBER, sums[g][h] / members[g]);
    }
    return table;
}

static bool is_numeric(const struct covariate *covariate)
{
    for (size_t l = 0; l < covariate->levels; l++)
        if (isnan(cell_parse(covariate->labels[l]).number))
            return false;
    return true;
}

/* The same covariate, with runs of its sorted levels joined into about equal quarters of the people. */
static struct covariate in_quarters(const struct dataset *data, const struct covariate *fine,
                                    struct arena *arena)
{
    double *people = ARENA_NEW(arena, double, fine->levels), left = 0, taken = 0;
    int32_t *joined = ARENA_NEW(arena, int32_t, fine->levels),
            *level = ARENA_NEW(arena, int32_t, data->persons);
    for (size_t n = 0; n < data->persons; n++)
        if (fine->level[n] >= 0) {
            people[fine->level[n]] += dataset_count(data, n);
            left += dataset_count(data, n);
        }
    struct covariate coarse = {fine->name, 0, ARENA_NEW(arena, const char *, QUARTERS), .level = level};
    for (size_t l = 0, first = 0; l < fine->levels; l++) {
        joined[l] = (int32_t)coarse.levels;
        taken += people[l];
        bool full = coarse.levels + 1 < QUARTERS && taken * (double)(QUARTERS - coarse.levels) >= left;
        if (full || l + 1 == fine->levels) {
            coarse.labels[coarse.levels++] =
                first == l ? fine->labels[l]
                           : arena_printf(arena, "%s to %s", fine->labels[first], fine->labels[l]);
            first = l + 1;
            left -= taken;
            taken = 0;
        }
    }
    for (size_t n = 0; n < data->persons; n++)
        level[n] = fine->level[n] < 0 ? -1 : joined[fine->level[n]];
    return coarse;
}

/* By level, then class. */
struct crossing {
    double *assigned, *members; /* the people whose likeliest class it is, and those who are in it */
    struct association test;
};

static struct crossing count_assigned(const struct fit_diagnostics *diagnostics,
                                      const struct covariate *covariate, const double *weight,
                                      struct arena *arena)
{
    const struct persons *persons = diagnostics_persons(diagnostics);
    size_t classes = diagnostics->fit->model->classes;
    double *counts = ARENA_NEW(arena, double, (covariate->levels * classes));
    for (size_t n = 0; n < persons->count; n++)
        if (persons->answered[n] && covariate->level[n] >= 0)
            counts[covariate->level[n] * classes + persons_likeliest_class(persons, n, classes)] += weight[n];
    return (struct crossing){counts, counts, testing_association(counts, covariate->levels, classes)};
}

/* Replaces the members and the test by those that allow for classification error. */
static void correct(struct crossing *crossing, const struct persons *persons,
                    const struct covariate *covariate, struct class_evidence evidence, struct arena *arena)
{
    size_t classes = evidence.classes, *person = ARENA_NEW(arena, size_t, persons->count), listed = 0;
    double share[MAX_CLASSES], loglik = 0, used = 0;
    crossing->members = ARENA_NEW(arena, double, (covariate->levels * classes));
    for (size_t l = 0; l < covariate->levels; l++) {
        double people = 0;
        evidence.person = person + listed;
        for (size_t n = 0; n < persons->count; n++)
            if (covariate->level[n] == (int32_t)l && persons->answered[n] && evidence.weight[n] > 0) {
                person[listed++] = n;
                people += evidence.weight[n];
            }
        if (!(evidence.count = person + listed - evidence.person))
            continue;
        loglik += two_step_shares(evidence, share);
        vector_add(crossing->members + l * classes, people, share, classes);
        used++;
    }
    evidence.person = person;
    evidence.count = listed;
    if (used < 2)
        return;
    crossing->test.chi_square = fmax(2 * (loglik - two_step_shares(evidence, share)), 0);
    crossing->test.df = (used - 1) * (double)(classes - 1);
    crossing->test.cramers_v = testing_association(crossing->members, covariate->levels, classes).cramers_v;
}

static void put_crossing(struct table *table, const struct fit_diagnostics *diagnostics,
                         const struct covariate *covariate, struct class_evidence evidence)
{
    size_t classes = evidence.classes;
    SCRATCH(scratch);
    struct crossing crossing = count_assigned(diagnostics, covariate, evidence.weight, &scratch);
    if (!diagnostics->by_name)
        correct(&crossing, diagnostics_persons(diagnostics), covariate, evidence, &scratch);
    struct association test = crossing.test;
    const struct dataset *data = diagnostics->fit->data;
    double efficiency =
        testing_efficiency(data) /
        crossing_design_effect(data, covariate, diagnostics_persons(diagnostics)->membership, classes);
    for (size_t l = 0; l < covariate->levels; l++) {
        double people = 0;
        for (size_t g = 0; g < classes; g++)
            people += crossing.assigned[l * classes + g];
        table_add_row(table);
        table_put_text(table, "covariate", covariate->name);
        table_put_text(table, "level", covariate->labels[l]);
        table_put_integer(table, "n", people);
        for (size_t g = 0; g < classes; g++)
            put_by_class(table, "share", g, COLUMN_NUMBER, crossing.members[l * classes + g] / people);
        table_put_number(table, "chi_square", test.chi_square * efficiency);
        table_put_integer(table, "df", test.df);
        table_put_number(table, "p", testing_chi_square_p(test.chi_square * efficiency, test.df));
        table_put_number(table, "cramers_v", test.cramers_v);
        for (size_t g = 0; g < classes; g++)
            put_by_class(table, "n", g, COLUMN_INTEGER, crossing.assigned[l * classes + g]);
        if (!(test.min_expected * efficiency >= MIN_EXPECTED))
            table_put_text(table, "note", isnan(test.df) ? "nothing to cross" : "small cells: p is rough");
    }
}

static bool is_crossed(const struct covariate *covariate)
{
    return covariate->levels <= MAX_LEVELS || is_numeric(covariate);
}

/* The clusters are what chance acts on, so the design leaves nothing to test them against. */
static bool is_cluster_column(const struct dataset *data, const struct covariate *covariate)
{
    return dataset_clusters(data) && g_str_equal(dataset_clusters(data)->name, covariate->name);
}

static struct table *make_covariates(const void *component)
{
    const struct fit *fit = ((const struct fit_diagnostics *)component)->fit;
    const struct dataset *data = fit->data;
    SCRATCH(shared);
    struct class_evidence evidence = {.classes = fit->model->classes,
                                      .likelihood =
                                          two_step_likelihoods(fit, diagnostics_persons(component), &shared),
                                      .weight = dataset_weights(data, &shared)};
    const struct covariate *covariate, *end = data->covariate + data->covariates;
    struct table *table = table_new(0);
    for (covariate = data->covariate; covariate < end; covariate++) {
        SCRATCH(scratch);
        bool fine = covariate->levels > MAX_NUMBERS && !covariate->nominal && is_numeric(covariate);
        struct covariate crossed = fine ? in_quarters(data, covariate, &scratch) : *covariate;
        if (is_crossed(covariate) && !is_cluster_column(data, covariate))
            put_crossing(table, component, &crossed, evidence);
    }
    for (covariate = data->covariate; covariate < end; covariate++)
        if (!is_crossed(covariate) || is_cluster_column(data, covariate)) {
            table_add_row(table);
            table_put_text(table, "covariate", covariate->name);
            table_put_text(table, "note",
                           is_cluster_column(data, covariate) ? "the clusters: see cluster_classes"
                                                              : "too many levels to cross");
        }
    return table;
}

const struct table_maker class_tables[] = {
    {"profiles", "each item's difficulty and mean score in each class", make_profiles, true,
     diagnostics_has_classes},
    {"membership", "the mean class probabilities of each class's members", make_membership, true,
     diagnostics_is_mixture},
    {"covariates", "the class shares at each level of each covariate, free of classification error",
     make_covariates, true, diagnostics_is_mixture},
    {0},
};
