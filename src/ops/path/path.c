/* The operations `path`, `pick` and `refit`. The last two join the work of the first where its walk ends. */
#include "ops/path/selection.h"

#include "base/text.h"
#include "estimate/keeping.h"
#include "estimate/path/keeping.h"
#include "ops/fit/outcome.h"
#include "ops/path/plan.h"
#include "ops/read.h"

#include <math.h>
#include <stdio.h>

enum stage { STAGE_SEARCH, STAGE_WALK, STAGE_FOLDS, STAGE_BOOTSTRAP, STAGE_REFIT, STAGE_DONE };

struct wishes {
    enum criterion criterion;
    double lambda; /* NAN leaves it to the criterion */
    size_t samples, folds;
    bool refit, reselect;
    uint64_t seed;
};

struct tracing {
    struct arena arena;
    struct wishes wishes;
    enum stage stage;
    struct result *plan; /* it owns the search and the walk */
    struct search *search;
    struct itinerary itinerary;
    struct walk *walk;
    struct path *path; /* once the walk is over */
    struct resampling *folds, *bootstrap;
    struct result *point; /* a plan of the model at the chosen stop, which owns `at_point` */
    struct search *at_point;
};

static void release(void *state)
{
    struct tracing *tracing = state;
    resampling_free(tracing->folds);
    resampling_free(tracing->bootstrap);
    result_release(tracing->point);
    result_release(tracing->plan);
    arena_clear(&tracing->arena);
    g_free(tracing->path);
    g_free(tracing);
}

static struct wishes wishes_of(const struct request *request)
{
    return (struct wishes){request_choice(request, "criterion"),
                           request_number(request, "lambda"),
                           (size_t)request_number(request, "bootstrap"),
                           (size_t)request_number(request, "folds"),
                           request_flag(request, "refit"),
                           .reselect = request_flag(request, "reselect")};
}

static void *start(const struct request *request, struct error *error)
{
    struct tracing *tracing = g_new0(struct tracing, 1);
    if (!request_itinerary(request, &tracing->itinerary, &tracing->arena, error) ||
        !(tracing->plan = plan_path(request, &tracing->search, error))) {
        release(tracing);
        return NULL;
    }
    tracing->wishes = wishes_of(request);
    tracing->wishes.seed = tracing->search->seed;
    result_attach(tracing->plan, "plan", tracing->plan, NULL, NULL);
    return tracing;
}

static struct path *path_copy(const struct path *path)
{
    return g_memdup2(path, sizeof *path + path->stops * sizeof *path->stop);
}

/* With neither a lambda nor a criterion, the earlier choice stands. */
static void *resume(const struct request *request, struct wishes wishes, bool has_criterion,
                    struct error *error)
{
    const struct result *earlier = request->input.result;
    const struct selection *selection = earlier ? result_facet(earlier, "path") : NULL;
    if (!selection || !result_facet(earlier, "fit")) {
        fail_usage(
            error,
            "%s takes the result of path, in Lua or the workbench. In the shell, run path again with the "
            "same seed and --lambda or --refit.",
            request->operation->name);
        return NULL;
    }
    if (!has_criterion && selection->criterion < CRITERIA)
        wishes.criterion = selection->criterion;
    else if (!has_criterion && isnan(wishes.lambda))
        wishes.lambda = selection->path->stop[selection->stop].lambda;
    wishes.seed = request_given(request, "seed") ? request_seed(request) : selection->path->search->seed;
    struct tracing tracing = {.wishes = wishes,
                              .stage = STAGE_FOLDS,
                              .plan = result_hold((struct result *)result_facet(earlier, "plan")),
                              .walk = (struct walk *)result_facet(earlier, "walk"),
                              .path = path_copy(selection->path)};
    return g_memdup2(&tracing, sizeof tracing);
}

static void *start_picking(const struct request *request, struct error *error)
{
    bool has_criterion = request_given(request, "criterion") || request_flag(request, "reselect");
    return check_selection(request, error) ? resume(request, wishes_of(request), has_criterion, error) : NULL;
}

static void *start_refitting(const struct request *request, struct error *error)
{
    return resume(request, (struct wishes){.lambda = request_number(request, "lambda"), .refit = true}, false,
                  error);
}

/* From what there is so far: until cross-validation is done, AIC stands in for it. */
static struct selection select_stop(const struct tracing *tracing, struct path *path)
{
    const struct wishes *wishes = &tracing->wishes;
    if (!isnan(wishes->lambda))
        return (struct selection){path, path_nearest(path, wishes->lambda), CRITERIA, .entropy = NAN};
    enum criterion criterion =
        path_best(path, wishes->criterion) == SIZE_MAX ? CRITERION_AIC : wishes->criterion;
    return (struct selection){path, path_best(path, criterion), criterion, .entropy = NAN};
}

static void release_walk(void *walk)
{
    walk_free(walk);
}

static void release_model(void *model)
{
    model_free(model);
}

static void release_search(void *search)
{
    search_free(search);
}

static bool plan_point(struct tracing *tracing, struct error *error)
{
    const struct path *path = tracing->path;
    size_t stop = select_stop(tracing, tracing->path).stop;
    struct model *model = scheme_model_at(path->scheme, path->stop[stop].x, error);
    if (!model)
        return false;
    tracing->point = result_new("model", "%s, with the effects of %s at lambda %g", tracing->plan->title,
                                path->scheme->penalty->label, path->stop[stop].lambda);
    result_inherit(tracing->point, tracing->plan);
    result_attach(tracing->point, "model", model, release_model, NULL);
    tracing->at_point = path_search_at(path, stop, model);
    result_attach(tracing->point, "search", tracing->at_point, release_search, NULL);
    return true;
}

static void begin_walk(struct tracing *tracing)
{
    tracing->walk = walk_new(result_facet(tracing->plan, "scheme"), tracing->search, tracing->itinerary);
    result_attach(tracing->plan, "walk", tracing->walk, release_walk, NULL);
}

static enum step step_search(struct tracing *tracing, struct progress *progress, struct error *error)
{
    if (search_step_reporting(tracing->search, progress))
        return STEP_MORE;
    if (!isfinite(tracing->search->summit->value)) {
        fail(error, "The unpenalized model has no likelihood on these data, so the path has no start.");
        return STEP_FAILED;
    }
    begin_walk(tracing);
    return STEP_DONE;
}

static enum step step_walk(struct tracing *tracing, struct progress *progress,
                           G_GNUC_UNUSED struct error *error)
{
    const struct walk *walk = tracing->walk;
    if (!walk_step(tracing->walk)) {
        tracing->path = path_of(walk);
        return STEP_DONE;
    }
    if (walk->trail->len == 0)
        return STEP_MORE;
    size_t left = scheme_nonzero(walk->scheme, walk->descent->near.x);
    progress->fraction = 1 - (double)left / (double)walk->scheme->effects;
    snprintf(progress->text, sizeof progress->text, "lambda %g: %zu effect%s left",
             g_array_index(walk->trail, double, walk->trail->len - 1), left, text_plural(left));
    return STEP_MORE;
}

static enum step step_samples(struct resampling *resampling, const char *what, struct progress *progress)
{
    size_t ahead = progress->last_mark > progress->mark ? progress->last_mark - progress->mark : UINT32_MAX;
    bool more = resampling_step(resampling, resampling->done + ahead);
    progress->fraction = (double)resampling->done / (double)resampling->planned;
    snprintf(progress->text, sizeof progress->text, "%s: %zu of %zu", what, resampling->done,
             resampling->planned);
    return more ? STEP_MORE : STEP_DONE;
}

static enum step step_folds(struct tracing *tracing, struct progress *progress,
                            G_GNUC_UNUSED struct error *error)
{
    const struct wishes *wishes = &tracing->wishes;
    if (wishes->criterion != CRITERION_CV || path_best(tracing->path, CRITERION_CV) != SIZE_MAX)
        return STEP_DONE;
    if (!tracing->folds)
        tracing->folds = folds_new(tracing->walk, wishes->folds, wishes->seed);
    if (step_samples(tracing->folds, "cross-validation folds", progress) == STEP_MORE)
        return STEP_MORE;
    folds_report(tracing->folds, tracing->path);
    return STEP_DONE;
}

static void begin_bootstrap(struct tracing *tracing)
{
    const struct wishes *wishes = &tracing->wishes;
    double lambda = tracing->path->stop[select_stop(tracing, tracing->path).stop].lambda;
    if (!tracing->bootstrap)
        tracing->bootstrap = bootstrap_new(tracing->walk, wishes->samples, wishes->reselect ? NAN : lambda,
                                           wishes->criterion, wishes->seed);
}

static enum step step_bootstrap(struct tracing *tracing, struct progress *progress,
                                G_GNUC_UNUSED struct error *error)
{
    if (tracing->wishes.samples == 0)
        return STEP_DONE;
    begin_bootstrap(tracing);
    return step_samples(tracing->bootstrap, "bootstrap samples", progress);
}

static enum step step_refit(struct tracing *tracing, struct progress *progress, struct error *error)
{
    if (!tracing->point && !plan_point(tracing, error))
        return STEP_FAILED;
    return tracing->wishes.refit && search_step_reporting(tracing->at_point, progress) ? STEP_MORE
                                                                                       : STEP_DONE;
}

/* The stage, and the lambdas, folds or samples done in it. A search is cut by the clock, and has no marks. */
static size_t mark_of(const struct tracing *tracing)
{
    const size_t marks_in_stage = 100000;
    if (!tracing->walk || tracing->point)
        return 0;
    const struct resampling *samples = tracing->stage == STAGE_FOLDS ? tracing->folds : tracing->bootstrap;
    size_t done = tracing->stage == STAGE_WALK ? tracing->walk->trail->len : samples ? samples->done : 0;
    return tracing->stage * marks_in_stage + done;
}

static enum step step(void *state, struct progress *progress, struct error *error)
{
    static enum step (*const stages[STAGE_DONE])(struct tracing *, struct progress *, struct error *) = {
        step_search, step_walk, step_folds, step_bootstrap, step_refit};
    struct tracing *tracing = state;
    progress->mark = mark_of(tracing);
    enum step outcome = stages[tracing->stage](tracing, progress, error);
    if (outcome == STEP_DONE && ++tracing->stage < STAGE_DONE)
        outcome = STEP_MORE;
    progress->mark = mark_of(tracing);
    return outcome;
}

static void release_selection(void *facet)
{
    struct selection *selection = facet;
    resampling_free(selection->bootstrap);
    g_free(selection->path);
    g_free(selection);
}

/* Takes over the selection's path and samples. */
static struct result *report(struct result *source, const char *title, struct selection selection)
{
    const struct path *path = selection.path;
    struct result *result = result_new("path", "%s, %s path", title, path->scheme->penalty->label);
    struct selection *facet = g_memdup2(&selection, sizeof selection);
    result_inherit(result, source);
    result_attach(result, "path", facet, release_selection, path_tables);
    result_add_pictures(result, facet, path_pictures);
    put_lambda(result->summary, path->stop[selection.stop].lambda);
    table_put_text(result->summary, "criterion", criterion_names[selection.criterion]);
    table_put_integer(result->summary, "nonzero", (double)path->stop[selection.stop].nonzero);
    return result;
}

static bool has_stops(const struct tracing *tracing)
{
    return tracing->walk && tracing->walk->stops->len > 0;
}

static struct result *glimpse(void *state)
{
    const struct tracing *tracing = state;
    if (!has_stops(tracing))
        return NULL;
    struct path *path = tracing->path ? path_copy(tracing->path) : path_of(tracing->walk);
    return report(tracing->plan, tracing->plan->title, select_stop(tracing, path));
}

static struct result *penalized_fit(const struct tracing *tracing, const struct stop *stop)
{
    struct result *result = result_new("fit", "%s", tracing->point->title);
    search_cut_short(tracing->at_point);
    struct fit *fit = fit_from_search(tracing->at_point);
    fit->loglik = stop->loglik;
    if (tracing->bootstrap)
        bootstrap_give_errors(tracing->bootstrap, fit);
    result_inherit(result, tracing->point);
    result_add_fit(result, fit);
    if (!tracing->bootstrap)
        result_note(result,
                    "Penalized estimates have no standard errors of their own. Add bootstrap = 500, or "
                    "refit.");
    return result;
}

static struct result *finish_refitting(void *state, struct error *error)
{
    struct tracing *tracing = state;
    if (!tracing->point && !plan_point(tracing, error))
        return NULL;
    struct result *fit = search_outcome(tracing->point, tracing->at_point, error);
    if (fit)
        result_note(fit,
                    "The effects were chosen on these same data, so the refit's standard errors and tests "
                    "make them look surer than they are.");
    return fit;
}

static char *find_caution(const struct tracing *tracing, const struct stop *stop, const struct result *fit)
{
    if (!tracing->path->complete)
        return g_strdup("The path was stopped before its end, so a better lambda may lie beyond it.");
    if (tracing->stage == STAGE_FOLDS)
        return g_strdup("The work was stopped before any cross-validation or bootstrap was done.");
    if (tracing->stage == STAGE_BOOTSTRAP && tracing->wishes.samples)
        return g_strdup_printf("The bootstrap was stopped after %zu of %zu samples.",
                               tracing->bootstrap ? tracing->bootstrap->done : 0, tracing->wishes.samples);
    if (!stop->converged)
        return g_strdup_printf("The fit at lambda %g did not converge. Try fewer classes.", stop->lambda);
    return g_strdup(fit->caution);
}

static void add_figures(struct result *result, const struct result *fit, const struct tracing *tracing)
{
    const struct selection *selection = result_facet(result, "path");
    const struct resampling *bootstrap = selection->bootstrap;
    for (size_t c = 0; c < fit->summary->columns; c++) {
        const struct column *column = fit->summary->column[c];
        table_column(result->summary, column->name, column->kind)->numbers[0] = column->numbers[0];
    }
    result_add_starts(result, selection->path->search);
    if (bootstrap)
        table_put_integer(result->summary, "bootstrap", (double)bootstrap->done);
    if (bootstrap && bootstrap->unconverged)
        result_note(result, "%zu of the bootstrap samples did not converge, and count as they ended.",
                    bootstrap->unconverged);
    table_put_flag(result->summary, "converged", !result->caution);
    table_put_integer(result->summary, "seed", (double)tracing->wishes.seed);
}

static void note_nearest(struct result *result, const struct tracing *tracing)
{
    double lambda = tracing->path->stop[select_stop(tracing, tracing->path).stop].lambda;
    if (result && !isnan(tracing->wishes.lambda) && lambda != tracing->wishes.lambda)
        result_note(result, "The path has no stop at lambda %g; the nearest is %g.", tracing->wishes.lambda,
                    lambda);
}

static struct result *finish(void *state, struct error *error)
{
    struct tracing *tracing = state;
    if (!has_stops(tracing)) {
        fail(error, "The path was stopped before its first lambda, so there is nothing to keep.");
        return NULL;
    }
    if (!tracing->path)
        tracing->path = path_of(tracing->walk);
    if (!tracing->point && !plan_point(tracing, error))
        return NULL;
    struct selection selection = select_stop(tracing, tracing->path);
    const struct stop *stop = &tracing->path->stop[selection.stop];
    struct result *fit =
        tracing->wishes.refit ? finish_refitting(state, error) : penalized_fit(tracing, stop);
    if (!fit)
        return NULL;
    char *caution = find_caution(tracing, stop, fit);
    selection.path = path_copy(tracing->path);
    selection.bootstrap = g_steal_pointer(&tracing->bootstrap);
    selection.entropy = table_number(fit->summary, "entropy", 0);
    struct result *result = report(fit, tracing->plan->title, selection);
    result->caution = caution;
    result_borrow(result, fit);
    add_figures(result, fit, tracing);
    note_nearest(result, tracing);
    result_release(fit);
    return result;
}

static struct result *finish_refit_alone(void *state, struct error *error)
{
    struct result *fit = finish_refitting(state, error);
    note_nearest(fit, state);
    return fit;
}

/* A walk that is under way is left out unless the work has ended: begun again, it takes the same steps. */
static bool keep_own_walk(struct keep keep, struct tracing *tracing)
{
    if (!keep_has(keep, "walk", tracing->path || (keep.ended && has_stops(tracing))))
        return false;
    if (!search_keep(keep, tracing->search) ||
        !keep_require(keep, tracing->search->stage == SEARCH_DONE, "search"))
        return false;
    if (keep_restores(keep))
        begin_walk(tracing);
    return walk_keep(keep, tracing->walk);
}

static void keep_work(struct keep keep, void *state)
{
    struct tracing *tracing = state;
    size_t stage = tracing->stage;
    if (tracing->search && !keep_own_walk(keep, tracing))
        return;
    keep_count(keep, "stage", &stage, keep.ended ? STAGE_DONE : STAGE_REFIT);
    if (!keep_require(keep, stage > STAGE_WALK || keep.ended, "stage"))
        return;
    tracing->stage = stage;
    if (!tracing->path)
        tracing->path = path_of(tracing->walk);
    KEEP_EACH(keep, "cv loglik", FIELD_F64, tracing->path->stop, cv_loglik, tracing->path->stops);
    if (keep_has(keep, "bootstrap", tracing->bootstrap)) {
        begin_bootstrap(tracing);
        bootstrap_keep(keep, tracing->bootstrap);
    }
    if (keep_has(keep, "refit", tracing->point && tracing->wishes.refit && keep.ended) &&
        (tracing->point || plan_point(tracing, keep.fault)))
        search_keep(keep_part(keep, "refit"), tracing->at_point);
}

static struct result *plan(const struct request *request, struct error *error)
{
    struct tracing *tracing = start(request, error);
    struct result *planned = tracing ? g_steal_pointer(&tracing->plan) : NULL;
    g_clear_pointer(&tracing, release);
    return planned;
}

const struct operation path_operation = {
    "path",
    "find the few items that differ between classes or groups, along a penalized path",
    "DATA",
    "ogive.path(\"math_exam\", { group = \"group\" })",
    {path_options, selection_options, lambda_option, reading_options, stopping_options},
    .task = &(const struct task){start, step, finish, glimpse, release, keep_work},
    .plan = plan,
};

const struct operation pick_operation = {
    "pick",
    "take another lambda from a path, cross-validate it or bootstrap it",
    "PATH",
    "ogive.pick(ogive.path(\"math_exam\", { group = \"group\" }), { criterion = \"bic\", bootstrap = 200 })",
    {lambda_option, selection_options, stopping_options},
    .task = &(const struct task){start_picking, step, finish, glimpse, release, keep_work},
};

const struct operation refit_operation = {
    "refit",
    "fit the effects that a path chose, with no penalty",
    "PATH",
    "ogive.refit(ogive.path(\"math_exam\", { group = \"group\" }))",
    {lambda_option},
    .task = &(const struct task){start_refitting, step, finish_refit_alone, .free = release, keep_work},
};
