/* Which fit is better: by information criteria, by tests, and in words. */
#include "ops/fit/compare/comparison.h"

#include "estimate/checks/nesting.h"
#include "estimate/checks/testing.h"
#include "ops/fit/checks/diagnostics.h"

#include <math.h>

/* Differences in BIC that are weak, and strong, evidence (Kass and Raftery 1995). */
static const double WEAK = 2, STRONG = 6;

static const struct candidate *end_of(const struct comparison *comparison)
{
    return comparison->candidate + comparison->count;
}

static double loo_error(const struct candidate *first, const struct candidate *second)
{
    return criteria_se(first->fit->data, first->criteria, second->criteria);
}

static struct table *make_models(const void *component)
{
    const struct comparison *comparison = component;
    struct table *table = table_new(0);
    for (const struct candidate *candidate = comparison->candidate; candidate < end_of(comparison);
         candidate++) {
        table_add_row(table);
        table_put_text(table, "fit", candidate->name);
        table_put_text(table, "model", candidate->title);
        table_put_number(table, "delta_bic",
                         candidate_figure(candidate, "bic") - candidate_figure(comparison->best, "bic"));
        table_put_number(table, "loglik", candidate->fit->loglik);
        table_put_integer(table, "parameters", candidate_figure(candidate, "parameters"));
        table_put_number(table, "aic", candidate_figure(candidate, "aic"));
        table_put_number(table, "bic", candidate_figure(candidate, "bic"));
        table_put_integer(table, "classes",
                          model_is_mixture(candidate->fit->model) ? (double)candidate->fit->model->classes
                                                                  : 1);
        if (model_is_mixture(candidate->fit->model))
            table_put_number(table, "entropy", candidate_figure(candidate, "entropy"));
        table_put_flag(table, "converged", !candidate->result->caution);
        if (candidate->criteria && comparison->best_loo) {
            table_put_number(table, "delta_loo",
                             candidate->criteria->loo - comparison->best_loo->criteria->loo);
            table_put_number(table, "se_delta_loo", loo_error(candidate, comparison->best_loo));
        }
        if (candidate->criteria)
            put_criteria(table, candidate->criteria);
    }
    return table;
}

static void put_test(struct table *table, const struct candidate *smaller, const struct candidate *larger)
{
    const char *obstacle = nesting_obstacle(smaller->fit, larger->fit);
    if (!obstacle && (smaller->result->caution || larger->result->caution))
        obstacle = "one of them has not converged";
    double chi_square = obstacle ? NAN : fmax(2 * (larger->fit->loglik - smaller->fit->loglik), 0);
    double df =
        obstacle ? NAN : candidate_figure(larger, "parameters") - candidate_figure(smaller, "parameters");
    table_add_row(table);
    table_put_text(table, "smaller", smaller->name);
    table_put_text(table, "larger", larger->name);
    table_put_number(table, "chi_square", chi_square);
    table_put_integer(table, "df", df);
    table_put_number(table, "p", testing_chi_square_p(chi_square, df));
    table_put_text(table, "note", obstacle);
}

static struct table *make_tests(const void *component)
{
    const struct comparison *comparison = component;
    struct table *table = table_new(0);
    for (const struct candidate *a = comparison->candidate; a < end_of(comparison); a++)
        for (const struct candidate *b = a + 1; b < end_of(comparison); b++) {
            bool in_order = a->fit->model->coordinates <= b->fit->model->coordinates;
            put_test(table, in_order ? a : b, in_order ? b : a);
        }
    return table;
}

const struct table_maker criteria_tables[] = {
    {"models", "each fit's criteria; lower is better", .make = make_models},
    {"tests", "likelihood-ratio tests, or why there is none", .make = make_tests},
    {0},
};

/* The lowest by a figure, among the others that are as sound as the best. */
static const struct candidate *best_other(const struct comparison *comparison, const char *figure)
{
    const struct candidate *other = NULL;
    for (const struct candidate *candidate = comparison->candidate; candidate < end_of(comparison);
         candidate++)
        if (candidate != comparison->best &&
            !candidate->result->caution == !comparison->best->result->caution &&
            (!other || candidate_figure(candidate, figure) < candidate_figure(other, figure)))
            other = candidate;
    return other;
}

/* Such a fit may not win, but its BIC could only fall with more iterations, so the choice stays open. */
static bool judge_passed_over(struct table *verdict, const struct comparison *comparison)
{
    const struct candidate *best = comparison->best, *lowest = best;
    for (const struct candidate *candidate = comparison->candidate; candidate < end_of(comparison);
         candidate++)
        if (candidate_figure(candidate, "bic") < candidate_figure(lowest, "bic"))
            lowest = candidate;
    if (lowest != best)
        verdict_add(verdict, false,
                    "%s (%s) has the lowest BIC, by %.1f, but did not converge. Of the rest:", lowest->name,
                    lowest->title, candidate_figure(best, "bic") - candidate_figure(lowest, "bic"));
    return lowest != best;
}

static void judge_criteria(struct table *verdict, const struct comparison *comparison)
{
    const struct candidate *best = comparison->best, *second = best_other(comparison, "bic");
    bool open = judge_passed_over(verdict, comparison);
    if (!second) {
        verdict_add(verdict, false, "%s (%s) has no sound rival to be judged against.", best->name,
                    best->title);
        return;
    }
    double lead = candidate_figure(second, "bic") - candidate_figure(best, "bic");
    verdict_add(verdict, lead > WEAK && !open, "BIC %s %s (%s), by %.1f over %s (%s).",
                lead > STRONG ? "clearly prefers"
                : lead > WEAK ? "prefers"
                              : "barely prefers",
                best->name, best->title, lead, second->name, second->title);
    const struct candidate *by_aic = best_other(comparison, "aic");
    if (!comparison->best_loo && candidate_figure(by_aic, "aic") < candidate_figure(best, "aic"))
        verdict_add(verdict, true, "AIC, which asks less of a parameter, prefers %s (%s).", by_aic->name,
                    by_aic->title);
}

static void judge_prediction(struct table *verdict, const struct comparison *comparison)
{
    const struct candidate *best = comparison->best_loo, *second = NULL;
    for (const struct candidate *candidate = comparison->candidate; candidate < end_of(comparison);
         candidate++) {
        if (!candidate->criteria)
            continue;
        if (candidate != best && (!second || candidate->criteria->loo < second->criteria->loo))
            second = candidate;
        if (candidate->criteria->unreliable > 0)
            verdict_add(verdict, false, "LOO is unsure for %s: Pareto k is over %g for %.0f of the people.",
                        candidate->name, PARETO_LIMIT, candidate->criteria->unreliable);
    }
    if (!best || !second)
        return;
    double lead = second->criteria->loo - best->criteria->loo, error = loo_error(second, best);
    verdict_add(verdict, true, "LOO prefers %s, by %.1f (SE %.1f) over %s%s.", best->name, lead, error,
                second->name, lead > 2 * error ? "" : ", which is within chance");
}

static void judge_ranks(struct table *verdict, const struct comparison *comparison)
{
    const struct candidate *second = best_other(comparison, "bic");
    const struct table *ranks = result_table(comparison->result, "ranks", &(struct error){0});
    for (size_t row = 0; second && row < ranks->rows; row++)
        if (g_str_equal(table_text(ranks, "fit", row), second->name)) {
            bool several = comparison->best->fit->model->roots > 1;
            verdict_add(verdict, true,
                        "Under %s, people move %.0f places of %.0f on average%s%s, and at most %.0f (ranks).",
                        second->name, table_number(ranks, "mean_change", row), second->fit->people,
                        several ? " on " : "", several ? table_text(ranks, "trait", row) : "",
                        table_number(ranks, "max_change", row));
            return;
        }
}

static struct table *make_verdict(const void *component)
{
    const struct comparison *comparison = component;
    struct table *verdict = table_new(0);
    judge_criteria(verdict, comparison);
    judge_prediction(verdict, comparison);
    if (comparison->best->companion)
        verdict_add(verdict, false,
                    "One class with unequal slopes beats the mixtures, so their classes may not be real.");
    judge_ranks(verdict, comparison);
    return verdict;
}

const struct table_maker choice_tables[] = {
    {"verdict", "which to choose, in words", .make = make_verdict},
    {0},
};
