/* Where the answers depart from the model: by item, by pair of items, by person and in simulated copies. */
#include "ops/fit/checks/diagnostics.h"

#include "base/pool.h"
#include "estimate/checks/design_effect.h"
#include "estimate/checks/replicas.h"
#include "estimate/checks/residuals.h"
#include "estimate/checks/routed.h"
#include "estimate/checks/sum_scores.h"
#include "ops/fit/tables.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

/* Q3 is commonly let lie within 0.2 of its mean. */
static const double Q3_SLACK = 0.2, PERSON_LEVEL = 0.01;

/* Among fewer people, two surprising answers by one of them make a large correlation. */
enum { FEW_FOR_PAIR = 200 };

struct table *table_of_note(const char *note)
{
    struct table *table = table_new(1);
    table_put_text(table, "note", note);
    return table;
}

static struct table *table_past_limit(int limit, const char *things)
{
    g_autofree char *note = g_strdup_printf("this table is limited to %d %s", limit, things);
    return table_of_note(note);
}

/* Over all known groups. */
static double pooled_rmsd(const struct expected_counts *expected_counts, size_t item)
{
    double squares = 0, people = 0;
    for (size_t g = 0; g < lattices_count(expected_counts->fit->model); g++) {
        struct deviation own = expected_counts_deviation(expected_counts, item, g);
        squares += own.people > 0 ? own.people * own.rmsd * own.rmsd : 0;
        people += own.people;
    }
    return sqrt(squares / people);
}

static struct table *make_item_fit(const void *component)
{
    const struct fit_diagnostics *diagnostics = component;
    const struct model *model = diagnostics->fit->model;
    const struct expected_counts *expected_counts = diagnostics_expected_counts(diagnostics);
    if (!expected_counts)
        return NULL;
    g_autofree struct item_test *tests = g_new(struct item_test, model->items);
    /* S-X2 takes a person's form to say nothing of their answers. Mean squares need only the posteriors,
     * which routing leaves as they are; but an adaptive test gives some items to very few. */
    bool routed = fit_is_routed(expected_counts);
    double beyond_chance = routed ? gsl_cdf_ugaussian_Qinv(DISCOVERY_RATE / 2 / (double)model->items) : 0;
    const char *untested = routed ? "no S-X2: answers decided who got which items"
                           : !diagnostics_has_grids(component)
                               ? "no S-X2 where items load on several correlated traits"
                               : NULL;
    size_t left_out = untested ? 0 : sum_scores_test(diagnostics->fit, tests);
    for (size_t i = 0; untested && i < model->items; i++)
        tests[i] = (struct item_test){NAN, NAN, NAN, NAN};
    if (pool_called_off())
        return NULL;
    struct table *table = table_new(0);
    for (size_t i = 0; i < model->items; i++) {
        struct mean_squares squares = expected_counts_mean_squares(expected_counts, i);
        table_add_row(table);
        table_put_text(table, "item", model->item[i].name);
        table_put_flag(table, "misfit",
                       fabs(squares.infit - 1) > fmax(INFIT_SLACK, beyond_chance * squares.infit_sd));
        table_put_number(table, "p_adjusted", NAN);
        table_put_number(table, "rmsd", pooled_rmsd(expected_counts, i));
        table_put_number(table, "infit", squares.infit);
        table_put_number(table, "outfit", squares.outfit);
        table_put_number(table, "s_x2", tests[i].chi_square);
        table_put_integer(table, "df", tests[i].df);
        table_put_number(table, "p", tests[i].p);
        table_put_integer(table, "n", tests[i].people);
        if (untested)
            table_put_text(table, "note", untested);
        else if (isnan(tests[i].p))
            table_put_text(table, "note", "too few score groups for S-X2");
        else if (left_out)
            table_put_text(table, "note", "S-X2 leaves out rare patterns of missing answers");
    }
    table_adjust_p(table);
    for (size_t i = 0; i < model->items; i++)
        if (table_number(table, "p_adjusted", i) < DISCOVERY_RATE)
            table_find(table, "misfit")->numbers[i] = true;
    return table;
}

static struct table *make_person_fit(const void *component)
{
    const struct fit_diagnostics *diagnostics = component;
    const struct dataset *data = diagnostics->fit->data;
    g_autofree struct person_fit *fits = g_new(struct person_fit, data->persons);
    const struct expected_counts *expected_counts = diagnostics_expected_counts(diagnostics);
    if (expected_counts)
        residuals_fit_persons(expected_counts, fits);
    if (!expected_counts || pool_called_off())
        return NULL;
    struct table *table = table_of_persons(data);
    double *misfit = table_column(table, "misfit", COLUMN_FLAG)->numbers;
    double *lz_star = table_column(table, "lz_star", COLUMN_NUMBER)->numbers;
    double *p = table_column(table, "p", COLUMN_NUMBER)->numbers;
    double *lz = table_column(table, "lz", COLUMN_NUMBER)->numbers;
    double *infit = table_column(table, "infit", COLUMN_NUMBER)->numbers;
    double *outfit = table_column(table, "outfit", COLUMN_NUMBER)->numbers;
    double *answers = table_column(table, "answers", COLUMN_INTEGER)->numbers;
    for (size_t n = 0; n < data->persons; n++) {
        answers[n] = (double)fits[n].answers;
        lz[n] = fits[n].lz;
        infit[n] = fits[n].squares.infit;
        outfit[n] = fits[n].squares.outfit;
        if (isnan(fits[n].lz_star)) {
            table_column(table, "note", COLUMN_TEXT)->texts[n] =
                fits[n].answers ? "too few answers" : "no answers";
            continue;
        }
        lz_star[n] = fits[n].lz_star;
        p[n] = gsl_cdf_ugaussian_P(lz_star[n]);
        misfit[n] = p[n] < PERSON_LEVEL;
    }
    return table;
}

static int by_falling_q3(const void *first, const void *second)
{
    const struct item_pair *a = first, *b = second;
    return (a->q3 < b->q3) - (a->q3 > b->q3);
}

/* A pair is dependent when its Q3 is both large and well beyond chance. */
static struct table *make_q3(const void *component)
{
    const struct fit_diagnostics *diagnostics = component;
    const struct model *model = diagnostics->fit->model;
    if (model->items > MAX_PAIRED_ITEMS)
        return table_past_limit(MAX_PAIRED_ITEMS, "items");
    const struct expected_counts *expected_counts = diagnostics_expected_counts(diagnostics);
    g_autoptr(GArray) pairs = expected_counts ? residuals_pair_items(expected_counts) : NULL;
    if (!pairs || pool_called_off())
        return NULL;
    struct table *table = table_new(0);
    g_array_sort(pairs, by_falling_q3);
    const struct item_pair *first = (void *)pairs->data;
    double mean = 0, beyond_chance = gsl_cdf_ugaussian_Qinv(DISCOVERY_RATE / MAX(pairs->len, 1)) *
                                     sqrt(pair_design_effect(diagnostics->fit->search));
    for (size_t p = 0; p < pairs->len; p++)
        mean += first[p].q3 / pairs->len;
    for (size_t p = 0; p < pairs->len; p++) {
        double adjusted = first[p].q3 - mean;
        table_add_row(table);
        table_put_text(table, "item", model->item[first[p].first].name);
        table_put_text(table, "other", model->item[first[p].second].name);
        table_put_number(table, "q3", first[p].q3);
        table_put_number(table, "adjusted", adjusted);
        bool clear = adjusted * sqrt(first[p].people) > beyond_chance &&
                     (first[p].people >= FEW_FOR_PAIR || first[p].robust_z > beyond_chance);
        table_put_flag(table, "dependent", adjusted > Q3_SLACK && clear);
        table_put_integer(table, "n", first[p].people);
    }
    return table;
}

struct table *table_of_replicas(const struct fit_diagnostics *diagnostics, bool from_priors)
{
    const struct fit *fit = diagnostics->fit;
    const struct expected_counts *expected_counts = diagnostics_expected_counts(diagnostics);
    if (!expected_counts)
        return NULL;
    if (fit_is_routed(expected_counts))
        return table_of_note("answers decided who got which items, and copies cannot follow that");
    g_autoptr(GArray) checks = replicas_check(fit, from_priors);
    if (pool_called_off())
        return NULL;
    if (checks->len == 0)
        return table_past_limit(MAX_REPLICATED, "answers");
    struct table *table = table_new(0);
    for (size_t c = 0; c < checks->len; c++) {
        const struct replica_check *check = &g_array_index(checks, struct replica_check, c);
        table_add_row(table);
        table_put_text(table, "statistic", check->statistic);
        table_put_text(table, "item", check->item < 0 ? NULL : fit->model->item[check->item].name);
        table_put_flag(table, "misfit", fmin(check->p, 1 - check->p) < DISCOVERY_RATE / 2);
        table_put_number(table, "observed", check->observed);
        table_put_number(table, "expected", check->expected);
        table_put_number(table, "lower", check->lower);
        table_put_number(table, "upper", check->upper);
        table_put_number(table, "p", check->p);
    }
    return table;
}

static struct table *make_predictive(const void *component)
{
    return table_of_replicas(component, false);
}

static bool has_places(const void *component)
{
    return diagnostics_has_grids(component) || !diagnostics_is_mixture(component);
}

const struct table_maker residual_tables[] = {
    {"item_fit", "S-X2, RMSD, infit and outfit", make_item_fit, .on_request = true},
    {"person_fit", "how likely each person's answers are", make_person_fit, true, has_places},
    {"q3", "local dependence: pairs of items, worst first", make_q3, true, has_places},
    {"predictive", "the data against copies simulated from the fit", make_predictive, .on_request = true},
    {0},
};
