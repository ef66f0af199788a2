#include "estimate/search.h"

#include "base/clock.h"
#include "base/pool.h"
#include "estimate/initial_values.h"
#include "model/standard.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LIFTED = 4, RUNNER_UP_ITERATIONS = 200 };
static const double SLICE = 0.04;

/* About a second and a half's arithmetic. A smaller model, or the mode at which chains start, gets less. */
static const double THOROUGH_WORK = 2.5e10;

/* In log density: how far below the best a mode may lie, and still be the higher without the priors. */
static const double WORTH_LIFTING = 5;

/* A mode, and the way from it to the plain likelihood's maximum. */
struct candidate_mode {
    struct mode_found *mode; /* NULL where there is one start */
    struct optimizer *optimizer;
    double value, loglik;
};

struct search_work {
    struct arena arena;
    struct item_summary items;
    struct model *standard, *relaxed, *smaller_model;
    const double *first_cells; /* where the only start begins */
    struct search *smaller;
    struct multistart *multistart;
    size_t candidates, tried;
    struct candidate_mode candidate[MAX_LIFTED]; /* highest first, once they are lifted */
    struct newton *newton;
    bool thorough;
    double deadline;
};

struct search *search_new(const struct model *model, const struct dataset *data, size_t starts, uint64_t seed)
{
    struct search *search = g_new(struct search, 1);
    *search = (struct search){.model = model_copy(model),
                              .data = data,
                              .seed = seed,
                              .asked_starts = starts,
                              .work = g_new0(struct search_work, 1)};
    search->work->thorough = !model->bayesian;
    search->design_effects = ARENA_NEW(&search->arena, struct design_effects, 1);
    search->layout = layout_new(search->model, data, DETAIL_TOTAL);
    return search;
}

static void free_exploration(struct search_work *work)
{
    for (size_t c = 0; c < work->candidates; c++)
        g_clear_pointer(&work->candidate[c].optimizer, optimizer_free);
    g_clear_pointer(&work->smaller, search_free);
    g_clear_pointer(&work->smaller_model, model_free);
}

void search_free(struct search *search)
{
    if (!search)
        return;
    struct search_work *work = search->work;
    free_exploration(work);
    newton_free(work->newton);
    multistart_free(work->multistart);
    model_free(work->standard);
    model_free(work->relaxed);
    arena_clear(&work->arena);
    g_free(work);
    layout_free(search->layout);
    model_free(search->model);
    arena_clear(&search->arena);
    g_free(search);
}

void search_start_from(struct search *search, const double *cells)
{
    search->work->first_cells = ARENA_COPY(&search->work->arena, cells, search->model->cells);
}

static struct objective_spec target_for(const struct search *search, bool weak_priors)
{
    const struct search_work *work = search->work;
    return (struct objective_spec){work->standard, search->layout, &work->items,
                                   .weak_priors = weak_priors && search->model->weak_priors};
}

static void add_candidate(struct search *search, struct mode_found *mode)
{
    struct search_work *work = search->work;
    struct optimizer *optimizer =
        optimizer_new(target_for(search, false), mode ? mode->cell : work->first_cells, 0);
    optimizer->stops_at_wall = search->model->weak_priors;
    if (work->candidates > 0)
        optimizer->limit = RUNNER_UP_ITERATIONS;
    work->candidate[work->candidates++] = (struct candidate_mode){mode, .optimizer = optimizer};
    search->stage = SEARCH_LIFTING;
}

static void begin_starts(struct search *search)
{
    struct search_work *work = search->work;
    const double *smaller = NULL;
    if (work->smaller) {
        const struct search_work *own = work->smaller->work;
        smaller = ARENA_COPY(&work->arena,
                             own->multistart ? multistart_mode(own->multistart, 0)->cell
                                             : work->smaller->solution.cell,
                             work->smaller->model->cells);
    }
    work->relaxed = model_relaxed(search->model);
    work->multistart = multistart_new((struct multistart_plan){
        target_for(search, true), search->data, work->relaxed, smaller, search->asked_starts,
        work->thorough ? THOROUGH_WORK : THOROUGH_WORK / 8, search->seed});
    search->stage = SEARCH_STARTS;
}

static void begin(struct search *search)
{
    struct search_work *work = search->work;
    work->items = item_summary_of(search->model, search->data, &work->arena);
    work->standard = model_standard(search->model);
    if (!work->first_cells && !model_is_mixture(search->model) && search->asked_starts <= 1) {
        double *cells = ARENA_NEW(&work->arena, double, search->model->cells);
        initial_cells(work->standard, &work->items, NULL, cells);
        work->first_cells = cells;
    }
    if (work->first_cells) {
        add_candidate(search, NULL);
    } else if ((work->smaller_model = model_smaller(search->model))) {
        work->smaller = search_new(work->smaller_model, search->data,
                                   work->smaller_model->classes > 1 ? search->asked_starts : 0, search->seed);
        work->smaller->work->thorough = false;
        work->smaller->point_only = search->point_only;
        search->stage = SEARCH_SMALLER;
    } else {
        begin_starts(search);
    }
}

static void end_smaller(struct search *search)
{
    const struct search *smaller = search->work->smaller;
    memcpy(search->smaller_fit, smaller->smaller_fit, sizeof search->smaller_fit);
    search->smaller_fits = smaller->smaller_fits;
    search->smaller_fit[search->smaller_fits++] = (struct smaller_fit){
        smaller->model->coordinates, smaller->solution.loglik, smaller->solution.weak_priors};
    begin_starts(search);
    free_exploration(search->work);
}

static void choose_candidates(struct search *search)
{
    const struct multistart *multistart = search->work->multistart;
    size_t most = search->model->bayesian ? 1 : MIN(multistart->modes->len, MAX_LIFTED);
    double lowest = multistart_mode(multistart, 0)->value - WORTH_LIFTING;
    for (size_t m = 0; m < most && (m == 0 || multistart_mode(multistart, m)->value > lowest); m++)
        add_candidate(search, multistart_mode(multistart, m));
}

static void lift_candidate(void *context, size_t index)
{
    struct search_work *work = context;
    struct optimizer *optimizer = work->candidate[index].optimizer;
    while (!optimizer->ended && clock_seconds() < work->deadline)
        optimizer_step(optimizer);
}

static int higher_first(const void *a, const void *b)
{
    const struct candidate_mode *first = a, *second = b;
    return (first->value < second->value) - (first->value > second->value);
}

static void begin_newton(struct search *search, struct optimizer *optimizer)
{
    struct search_work *work = search->work;
    newton_free(work->newton);
    work->newton = newton_new(optimizer, search->model, search->data);
    work->newton->point_only = search->point_only && search->model->coordinates > SMALL_MATRIX;
    search->stage = SEARCH_NEWTON;
}

static void try_next_candidate(struct search *search)
{
    begin_newton(search, g_steal_pointer(&search->work->candidate[search->work->tried++].optimizer));
}

static void lift(struct search *search)
{
    struct search_work *work = search->work;
    parallel_for(work->candidates, lift_candidate, work);
    for (struct candidate_mode *own = work->candidate; own < work->candidate + work->candidates; own++) {
        if (!own->optimizer->ended)
            return;
        own->value = own->optimizer->lbfgs->value;
        own->loglik = optimizer_loglik(own->optimizer);
    }
    qsort(work->candidate, work->candidates, sizeof *work->candidate, higher_first);
    try_next_candidate(search);
}

/* By parameter; NULL if it is a proper maximum. One that was given up at the wall has no standard errors. */
static enum flag *faults_of(const struct solution *solution, struct arena *arena)
{
    const struct model *model = solution->model;
    enum flag *flag = ARENA_NEW(arena, enum flag, model->parameters);
    bool proper = solution->converged && !solution->singular;
    for (size_t p = 0; p < model->parameters; p++) {
        struct quantity quantity = quantity_of(&model->parameter[p]);
        flag[p] = solution->covariance ? solution_estimate(solution, &quantity, 1).flag
                                       : solution_flag(solution, quantity.cell, INFINITY);
        bool emptied = flag[p] == FLAG_BOUNDARY && model->parameter[p].kind == KIND_SHARE;
        flag[p] = emptied ? FLAG_UNDETERMINED : flag[p] >= FLAG_INFINITE ? flag[p] : FLAG_NONE;
        proper &= !flag[p];
    }
    return proper ? NULL : flag;
}

static int best_start_first(const void *a, const void *b)
{
    const struct local_maximum *first = a, *second = b;
    if (first->same_as_best != second->same_as_best)
        return first->same_as_best ? -1 : 1;
    if (first->value != second->value)
        return first->value > second->value ? -1 : 1;
    return first->start < second->start ? -1 : 1;
}

/* Without the priors, a mode that was not lifted is taken to lie as far below the best as it did with them.
 */
static struct local_maximum outcome_of(const struct search *search, const struct mode_found *mode,
                                       const struct mode_found *chosen, double best)
{
    const struct search_work *work = search->work;
    struct local_maximum own = {.value = best - fabs(chosen->value - mode->value), .loglik = mode->loglik};
    for (size_t c = 0; !search->solution.weak_priors && c < work->candidates; c++)
        if (work->candidate[c].mode == mode && work->candidate[c].value < best + 0.01 && work->tried)
            own = (struct local_maximum){.value = work->candidate[c].value,
                                         .loglik = work->candidate[c].loglik};
    if (mode == chosen || (!search->solution.weak_priors && best - own.value < 0.01))
        own = (struct local_maximum){.value = best, search->solution.loglik, .same_as_best = true};
    own.cell = search->model->bayesian ? mode->cell : NULL;
    return own;
}

/* `chosen` is the mode from which the solution came, and `best` the objective there. */
static void list_starts(struct search *search, const struct mode_found *chosen, double best)
{
    const struct multistart *multistart = search->work->multistart;
    const struct solution *solution = &search->solution;
    search->starts = multistart ? multistart->starts->len : 1;
    search->maximum = ARENA_NEW(&search->arena, struct local_maximum, search->starts);
    *search->maximum = (struct local_maximum){
        1, best, solution->loglik, solution->iterations, solution->converged, true, solution->cell};
    for (size_t s = 0; multistart && s < search->starts; s++) {
        struct start_outcome outcome = g_array_index(multistart->starts, struct start_outcome, s);
        struct local_maximum *own = &search->maximum[s];
        *own = outcome_of(search, outcome.mode, chosen, best);
        own->start = s + 1;
        own->iterations = outcome.iterations;
        own->converged = outcome.converged;
    }
    qsort(search->maximum, search->starts, sizeof *search->maximum, best_start_first);
    search->solution.iterations += multistart ? search->maximum->iterations : 0;
}

static struct mode_found *best_mode(const struct search_work *work)
{
    return work->multistart ? multistart_mode(work->multistart, 0) : NULL;
}

static const struct mode_found *mode_in_hand(const struct search_work *work)
{
    return work->newton->optimizer->target.weak_priors ? best_mode(work)
                                                       : work->candidate[work->tried - 1].mode;
}

static void correct_loglik(struct search *search)
{
    struct solution *solution = &search->solution;
    if (!model_is_jointly_normal(search->model) || !isfinite(solution->loglik))
        return;
    struct checked_loglik checked = likelihood_check(search->layout, &solution->grid, solution->cell);
    solution->loglik = isfinite(checked.value) ? checked.value : solution->loglik;
    search->loglik_error = checked.error;
}

static void finish(struct search *search)
{
    struct search_work *work = search->work;
    struct newton *newton = work->newton;
    search->solution = newton->solution;
    search->inverse_factor = newton->inverse_factor;
    correct_loglik(search);
    if (search->model->bayesian) {
        search->mode = ARENA_COPY(&search->arena, newton->optimizer->lbfgs->x, search->model->coordinates);
        search->sandwich = newton->sandwich;
    }
    list_starts(search, mode_in_hand(work), newton->optimizer->lbfgs->value);
    g_clear_pointer(&newton->optimizer, optimizer_free);
    free_exploration(work);
    search->stage = SEARCH_DONE;
}

/* A higher point than the best mode's own is passed over unless it is proper, as is usual with mixtures,
 * whose likelihoods nearly always have some spike at infinity. */
static void judge_candidate(struct search *search)
{
    struct search_work *work = search->work;
    const struct solution *solution = &work->newton->solution;
    bool settled = !search->model->weak_priors || solution->weak_priors || !isfinite(solution->loglik);
    enum flag *faults = settled ? NULL : faults_of(solution, &search->arena);
    if (!faults) {
        finish(search);
    } else if (mode_in_hand(work) != best_mode(work)) {
        try_next_candidate(search);
    } else {
        const double *cells = work->multistart ? best_mode(work)->cell : work->first_cells;
        search->without_priors = faults;
        begin_newton(search, optimizer_new(target_for(search, true), cells, 0));
    }
}

static void take_slice(struct search *search, double deadline)
{
    struct search_work *work = search->work;
    work->deadline = deadline;
    switch (search->stage) {
    case SEARCH_NEW: begin(search); break;
    case SEARCH_SMALLER:
        take_slice(work->smaller, deadline);
        if (work->smaller->stage == SEARCH_DONE)
            end_smaller(search);
        break;
    case SEARCH_STARTS:
        if (multistart_advance(work->multistart, deadline))
            choose_candidates(search);
        break;
    case SEARCH_LIFTING: lift(search); break;
    case SEARCH_NEWTON:
        if (newton_advance(work->newton, deadline))
            judge_candidate(search);
        break;
    default: break;
    }
}

bool search_step(struct search *search)
{
    take_slice(search, clock_seconds() + SLICE);
    return search->stage < SEARCH_STOPPED;
}

void search_stop(struct search *search)
{
    struct search_work *work = search->work;
    if (search->stage >= SEARCH_STOPPED)
        return;
    if (search->stage == SEARCH_NEW)
        begin(search);
    if (search->stage == SEARCH_SMALLER) {
        free_exploration(work);
        begin_starts(search);
    }
    if (search->stage == SEARCH_STARTS) {
        multistart_cut_short(work->multistart);
        add_candidate(search, best_mode(work));
    }
    struct optimizer *optimizer = work->newton ? work->newton->optimizer : work->candidate->optimizer;
    search->solution = solution_at(optimizer, search->model, &search->arena);
    list_starts(search, work->newton ? mode_in_hand(work) : work->candidate->mode, optimizer->lbfgs->value);
    g_clear_pointer(&work->newton, newton_free);
    free_exploration(work);
    search->stage = SEARCH_STOPPED;
}

double search_describe(const struct search *search, char *text, size_t size)
{
    const struct search_work *work = search->work;
    const struct newton *newton = work->newton;
    if (search->stage == SEARCH_SMALLER) {
        snprintf(text, size, "fitting fewer classes first");
    } else if (search->stage == SEARCH_STARTS) {
        size_t done = work->multistart->starts->len;
        snprintf(text, size, "searching: %zu starts done, %u modes found", done,
                 work->multistart->modes->len);
        return search->asked_starts ? (double)done / (double)search->asked_starts : NAN;
    } else if (search->stage == SEARCH_NEWTON && newton->stage != NEWTON_STEPS) {
        snprintf(text, size,
                 search->model->bayesian ? "measuring the posterior's shape" : "finding standard errors");
        return newton->stage == NEWTON_HESSIAN ? hessian_progress(newton->hessian) : NAN;
    } else if (search->stage == SEARCH_LIFTING || search->stage == SEARCH_NEWTON) {
        const struct optimizer *optimizer = newton ? newton->optimizer : work->candidate->optimizer;
        snprintf(text, size, "iteration %zu, log-likelihood %.2f", optimizer->lbfgs->iterations,
                 optimizer->objective->loglik);
    }
    return NAN;
}
