#include "estimate/mcmc/monitor.h"

#include "base/clock.h"
#include "base/pool.h"

#include <math.h>
#include <string.h>

enum { FEWEST_TO_JUDGE = 8 };

/* Live diagnostics take at most about one part in this many of the time. */
static const double THRIFT = 8;

struct monitor {
    const struct model *model;
    struct diagnostics *diagnostics; /* by parameter, as of `judged_at` */
    double *raw_rhat;
    size_t judged_at;
    double next_due;
    size_t laggard; /* the parameter that last failed the rule, and so is tried first */
    GArray *iteration, *rhat;
};

struct monitor *monitor_new(const struct model *model, const struct monitor *earlier)
{
    struct monitor *monitor = g_new(struct monitor, 1);
    *monitor = (struct monitor){model, g_new0(struct diagnostics, model->parameters),
                                g_new0(double, model->parameters), .judged_at = SIZE_MAX};
    monitor->iteration =
        earlier ? g_array_copy(earlier->iteration) : g_array_new(false, false, sizeof(double));
    monitor->rhat = earlier ? g_array_copy(earlier->rhat) : g_array_new(false, false, sizeof(double));
    return monitor;
}

void monitor_free(struct monitor *monitor)
{
    g_free(monitor->diagnostics);
    g_free(monitor->raw_rhat);
    g_array_free(monitor->iteration, true);
    g_array_free(monitor->rhat, true);
    g_free(monitor);
}

void monitor_serialize(struct serializer io, struct monitor *monitor)
{
    serialize_series(io, "checked at", monitor->iteration);
    serialize_series(io, "worst rhat", monitor->rhat);
    serializer_require(io, monitor->iteration->len == monitor->rhat->len, "worst rhat");
}

/* The kept draws, once they outnumber the later half of warm-up; until then, the later half of everything. */
static size_t first_judged(struct progress_so_far run, bool exact)
{
    return run.iterations > run.warmup && exact ? run.warmup : MIN(run.iterations / 2, run.warmup);
}

struct judge {
    struct progress_so_far run;
    size_t first, length;
    struct diagnoser *diagnoser;
    double *draws;
};

static struct judge judge_new(struct progress_so_far run, bool exact)
{
    size_t first = first_judged(run, exact), length = run.iterations - first;
    return (struct judge){run, first, length, diagnoser_new(run.chains, length),
                          g_new0(double, 2 * run.chains * length + 1)};
}

static void judge_free(struct judge *judge)
{
    diagnoser_free(judge->diagnoser);
    g_free(judge->draws);
}

static double *collect(const struct judge *judge, size_t parameter, bool raw)
{
    double *draws = judge->draws + raw * judge->run.chains * judge->length;
    for (size_t c = 0; c < judge->run.chains; c++)
        draws_trace(judge->run.draws, c, parameter, raw, judge->first, judge->run.iterations,
                    draws + c * judge->length);
    return draws;
}

bool monitor_converged(struct monitor *monitor, struct progress_so_far run)
{
    struct judge judge = judge_new(run, true);
    size_t parameters = monitor->model->parameters, passed = 0;
    for (; passed < parameters; passed++, monitor->laggard = (monitor->laggard + 1) % parameters)
        if (!diagnostics_pass(diagnose(judge.diagnoser, collect(&judge, monitor->laggard, false))))
            break;
    judge_free(&judge);
    return passed == parameters;
}

double monitor_efficiency(const struct monitor *monitor, struct progress_so_far run)
{
    struct judge judge = judge_new(run, true);
    double least = INFINITY;
    for (size_t p = 0; p < monitor->model->parameters; p++)
        least = fmin(least, diagnose(judge.diagnoser, collect(&judge, p, false)).ess_bulk);
    judge_free(&judge);
    return least / (double)(run.chains * judge.length);
}

struct review {
    struct progress_so_far run;
    bool exact;
    size_t first, end; /* parameters */
    struct diagnostics *diagnostics;
    double *raw_rhat;
    size_t parts;
};

static void review_part(void *context, size_t part)
{
    const struct review *review = context;
    struct judge judge = judge_new(review->run, review->exact);
    for (size_t p = review->first + part; p < review->end; p += review->parts) {
        const double *draws = collect(&judge, p, false), *raw = collect(&judge, p, true);
        struct diagnostics *own = &review->diagnostics[p];
        /* A derived parameter may lack its warm-up. */
        *own = isnan(*draws) ? (struct diagnostics){NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN}
                             : diagnose(judge.diagnoser, draws);
        if (judge.length < FEWEST_TO_JUDGE && !review->exact)
            own->rhat = own->ess_bulk = own->ess_tail = NAN;
        bool same = memcmp((const char *)draws, (const char *)raw,
                           review->run.chains * judge.length * sizeof *raw) == 0;
        review->raw_rhat[p] = same || isnan(own->rhat) ? own->rhat : diagnose(judge.diagnoser, raw).rhat;
    }
    judge_free(&judge);
}

static void find_worst(const struct diagnostics *diagnostics, size_t parameters, double *rhat, double *ess)
{
    *rhat = *ess = NAN;
    for (size_t p = 0; p < parameters; p++) {
        *rhat = fmax(*rhat, diagnostics[p].rhat);
        *ess = fmin(*ess, diagnostics[p].ess_bulk);
    }
}

size_t monitor_forecast(const struct monitor *monitor, struct progress_so_far run)
{
    double rhat, ess, kept = (double)monitor->judged_at - (double)run.warmup;
    find_worst(monitor->diagnostics, monitor->model->parameters, &rhat, &ess);
    /* R-hat's excess over 1 falls as one over the draws, and ESS rises with them. */
    double needed = monitor->judged_at < 2 * run.warmup || monitor->judged_at == SIZE_MAX
                        ? 500
                        : kept * fmax((rhat - 1) / (RHAT_TARGET - 1), ESS_TARGET / ess);
    return MAX(run.warmup + (size_t)fmin(needed, 1e9), run.iterations + 25);
}

struct chains *monitor_look(struct monitor *monitor, struct progress_so_far run, bool exact)
{
    const struct model *model = monitor->model;
    double began = clock_seconds();
    bool fresh = exact || (began >= monitor->next_due && monitor->judged_at != run.iterations);
    if (fresh) {
        struct review review = {
            run, exact, 0, model->parameters, monitor->diagnostics, monitor->raw_rhat, pool_threads()};
        parallel_for(review.parts, review_part, &review);
        monitor->judged_at = run.iterations;
        monitor->next_due = began + THRIFT * (clock_seconds() - began);
    }
    struct chains *chains = g_new0(struct chains, 1);
    struct arena *arena = &chains->arena;
    find_worst(monitor->diagnostics, model->parameters, &chains->rhat_max, &chains->ess_min);
    if (fresh && isfinite(chains->rhat_max)) {
        g_array_append_vals(monitor->iteration, &(double){(double)run.iterations}, 1);
        g_array_append_val(monitor->rhat, chains->rhat_max);
    }
    chains->count = run.chains;
    chains->parameters = model->parameters;
    chains->classes = model_is_mixture(model) ? model->classes : 1;
    chains->warmup = run.warmup;
    chains->iterations = run.iterations;
    chains->draws = draws_hold(run.draws);
    chains->status = ARENA_NEW(arena, struct chain_status, run.chains);
    chains->names = ARENA_NEW(arena, const char *, model->parameters);
    for (size_t p = 0; p < model->parameters; p++)
        chains->names[p] = ARENA_COPY(arena, model->parameter[p].name, strlen(model->parameter[p].name) + 1);
    chains->diagnostics = ARENA_COPY(arena, monitor->diagnostics, model->parameters);
    chains->raw_rhat = ARENA_COPY(arena, monitor->raw_rhat, model->parameters);
    chains->checks = monitor->rhat->len;
    chains->check_iteration = arena_copy(arena, monitor->iteration->data, chains->checks, sizeof(double));
    chains->check_rhat = arena_copy(arena, monitor->rhat->data, chains->checks, sizeof(double));
    return chains;
}

void monitor_diagnose(struct chains *chains, size_t first_parameter, bool exact)
{
    struct progress_so_far run = {chains->draws, chains->count, chains->warmup, chains->iterations};
    struct review review = {
        run,           exact, first_parameter, chains->parameters, chains->diagnostics, chains->raw_rhat,
        pool_threads()};
    parallel_for(review.parts, review_part, &review);
    find_worst(chains->diagnostics, chains->parameters, &chains->rhat_max, &chains->ess_min);
}
