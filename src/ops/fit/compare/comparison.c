#include "ops/fit/compare/comparison.h"

#include "base/text.h"
#include "ops/fit/checks/diagnostics.h"
#include "ops/fit/plan.h"

#include <string.h>

static bool same_numbers(const double *a, const double *b, size_t count)
{
    return a && b ? memcmp(a, b, count * sizeof *a) == 0 : a == b;
}

/* Appends how two datasets differ, if they do. */
static bool append_difference(GString *out, const struct dataset *a, const struct dataset *b)
{
    if (a->persons != b->persons || a->items != b->items)
        g_string_printf(out, "%zu people by %zu items, and %zu by %zu", a->persons, a->items, b->persons,
                        b->items);
    for (size_t i = 0; out->len == 0 && i < a->items; i++)
        if (strcmp(a->item[i].name, b->item[i].name) != 0)
            g_string_printf(out, "item %zu is %s in one and %s in the other", i + 1, a->item[i].name,
                            b->item[i].name);
        else if (a->item[i].keyed != b->item[i].keyed)
            g_string_printf(out, "only one tells the distractors of %s apart", a->item[i].name);
        else if (memcmp(a->item[i].score, b->item[i].score, a->persons) != 0)
            g_string_printf(out, "the answers to %s differ", a->item[i].name);
    if (out->len == 0 &&
        !(same_numbers(a->weight, b->weight, a->persons) && same_numbers(a->count, b->count, a->persons)))
        g_string_assign(out, "the weights or counts differ");
    return out->len > 0;
}

static bool check_candidates(const struct candidate *candidates, size_t count, struct error *error)
{
    g_autoptr(GString) difference = g_string_new("");
    for (const struct candidate *candidate = candidates; candidate < candidates + count; candidate++) {
        const struct fit *fit = result_component(candidate->result, "fit"),
                         *first = result_component(candidates->result, "fit");
        if (!fit || !result_component(candidate->result, "diagnostics"))
            return fail_usage(
                error, "compare takes the results of fit or mcmc, and %s has no estimates from either.",
                candidate->name);
        if (append_difference(difference, first->data, fit->data))
            return fail(
                error,
                "%s and %s were fitted to different data (%s), so their likelihoods cannot be compared. "
                "Fit both to the same people and items.",
                candidates->name, candidate->name, difference->str);
    }
    return true;
}

double candidate_figure(const struct candidate *candidate, const char *name)
{
    return table_number(candidate->result->summary, name, 0);
}

static void release(void *component)
{
    struct comparison *comparison = component;
    for (struct candidate *candidate = comparison->candidate;
         candidate < comparison->candidate + comparison->count; candidate++) {
        criteria_free(candidate->criteria);
        result_release(candidate->result);
    }
    arena_clear(&comparison->arena);
    g_free(comparison);
}

static void enrol(struct comparison *comparison, struct candidate *candidate)
{
    g_autoptr(GString) title = g_string_new("");
    /* An earlier comparison or a survey stands for its fit. A path has a caution of its own. */
    const struct fit_diagnostics *diagnostics = result_component(candidate->result, "diagnostics");
    bool stands_for_fit =
        result_component(candidate->result, "comparison") || !table_find(candidate->result->summary, "bic");
    candidate->result = result_hold(stands_for_fit ? diagnostics->result : candidate->result);
    candidate->fit = diagnostics->fit;
    model_append_title(title, candidate->fit->model);
    if (candidate->fit->search->solution.weak_priors)
        g_string_append(title, " (weak priors)");
    candidate->name = arena_printf(&comparison->arena, "%s", candidate->name);
    candidate->title = arena_printf(&comparison->arena, "%s", title->str);
    candidate->criteria = candidate->fit->chains ? criteria_new(candidate->fit) : NULL;
}

/* A fit that has not converged wins only among its like. */
static const struct candidate *best_by_bic(const struct comparison *comparison, bool with_companions)
{
    const struct candidate *best = comparison->candidate;
    for (const struct candidate *candidate = best; candidate < comparison->candidate + comparison->count;
         candidate++) {
        int sounder = !candidate->result->caution - !best->result->caution;
        if ((with_companions || !candidate->companion) &&
            (sounder ? sounder > 0 : candidate_figure(candidate, "bic") < candidate_figure(best, "bic")))
            best = candidate;
    }
    return best;
}

static const struct candidate *best_by_loo(const struct comparison *comparison)
{
    const struct candidate *best = NULL;
    size_t sampled = 0;
    for (const struct candidate *candidate = comparison->candidate;
         candidate < comparison->candidate + comparison->count; candidate++)
        if (candidate->criteria && (sampled++ == 0 || candidate->criteria->loo < best->criteria->loo))
            best = candidate;
    return sampled > 1 ? best : NULL;
}

static void pass_on_cautions(const struct comparison *comparison)
{
    struct result *result = comparison->result;
    for (const struct candidate *candidate = comparison->candidate;
         candidate < comparison->candidate + comparison->count; candidate++)
        if (candidate->result->caution)
            result_caution(result, "%s (%s): %s", candidate->name, candidate->title,
                           candidate->result->caution);
    table_put_flag(result->summary, "converged", !result->caution);
}

static void adopt_candidate(struct result *result, const struct candidate *candidate)
{
    const struct table *summary = candidate->result->summary;
    result_note(result, "The estimates and the other figures are those of %s (%s).", candidate->name,
                candidate->title);
    result_inherit(result, candidate->result);
    result_borrow(result, candidate->result);
    for (struct column **column = summary->column; column < summary->column + summary->columns; column++)
        if ((*column)->numbers && !table_find(result->summary, (*column)->name))
            table_column(result->summary, (*column)->name, (*column)->kind)->numbers[0] =
                (*column)->numbers[0];
}

struct result *comparison_new(const struct candidate *candidates, size_t count, bool adopt,
                              struct error *error)
{
    if (!check_candidates(candidates, count, error))
        return NULL;
    struct comparison *comparison = g_new0(struct comparison, 1);
    comparison->count = count;
    comparison->candidate = ARENA_COPY(&comparison->arena, candidates, count);
    for (size_t r = 0; r < count; r++)
        enrol(comparison, &comparison->candidate[r]);
    comparison->best = best_by_bic(comparison, true);
    comparison->best_loo = best_by_loo(comparison);

    struct result *result = comparison->result =
        result_new("compare", "%s: %zu model%s compared", comparison->candidate->fit->data->name, count,
                   text_plural(count));
    result_attach(result, "comparison", comparison, release, criteria_tables);
    result_attach(result, "comparison", comparison, NULL, people_tables);
    result_attach(result, "comparison", comparison, NULL, choice_tables);
    result_add_pictures(result, comparison, comparison_pictures);
    table_put_integer(result->summary, "models", (double)count);
    table_put_text(result->summary, "best", comparison->best->name);
    table_put_text(result->summary, "best_model", comparison->best->title);
    pass_on_cautions(comparison);
    if (adopt)
        adopt_candidate(result, best_by_bic(comparison, false));
    return result;
}
