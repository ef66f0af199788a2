/* The `mcmc` and `extend` operations. */
#include "ops/fit/every_table.h"
#include "ops/fit/outcome.h"

#include "base/memory.h"
#include "base/outside.h"
#include "estimate/mcmc/serialize.h"
#include "estimate/serialize.h"
#include "ops/fit/compare/sweep.h"
#include "ops/fit/mcmc_result.h"
#include "ops/fit/options.h"
#include "ops/fit/plan.h"
#include "ops/fit/tables.h"
#include "ops/read.h"

#include <math.h>
#include <stdio.h>

enum { MAX_DRAWS = 1000000 };

static const struct sampler *const samplers[] = {&sampler_nuts, &sampler_metropolis};

const struct option mcmc_options[] = {
    {"sampler", OPTION_CHOICE, "nuts", .choices = (const char *const[]){"nuts", "metropolis", NULL},
     .help = "NUTS follows the gradient, with trees only where warm-up cannot tell how far to go. Metropolis "
             "is a random walk on the same posterior, to show what "
             "slow mixing looks like."},
    {"chains", OPTION_INTEGER, "4", .least = 1, .most = 64,
     .help = "Independent chains, each from its own far-flung start."},
    {"warmup", OPTION_INTEGER, "150", .least = 0, .most = MAX_DRAWS,
     .help = "Iterations that tune each chain and are then dropped. Raise it when chains still drift after "
             "the warm-up line."},
    {"draws", OPTION_INTEGER, .least = 4, .most = MAX_DRAWS,
     .help = "Draws kept from each chain. Without it, the run goes on until every R-hat is at most 1.01 and "
             "every ESS at least 400."},
    {"acceptance", OPTION_NUMBER, .least = 0.05, .most = 0.995, .advanced = true,
     .help = "What the step size is first tuned for: 0.75 for NUTS, which raises it on meeting divergences, "
             "and 0.234 for Metropolis."},
    {"max_draws", OPTION_INTEGER, "5000", .least = 4, .most = MAX_DRAWS, .advanced = true,
     .help = "Where a run without draws gives up, in draws for each chain.", .needs = "!draws"},
    {"scatter", OPTION_NUMBER, "2.5", .least = 0, .most = 100, .advanced = true,
     .help = "How far from the mode each chain starts, in posterior standard deviations. With 20, "
             "metropolis and the Rasch model, a class can watch the chains find each other."},
    {"start", OPTION_SOURCE, .advanced = true, .needs = "!starts",
     .help = "A fit, run or JSON model of the same items, traits and classes. The chains start around the "
             "mode that its values lead to, with no random starts."},
    {0},
};

static const struct option extend_options[] = {
    {"draws", OPTION_INTEGER, "500", .least = 1, .most = MAX_DRAWS, .help = "Draws to add to each chain."},
    {0},
};

struct sampling {
    struct result *plan;
    struct search *search; /* NULL when extending */
    struct mcmc_settings settings;
    struct mcmc *run;
    bool drops_derived; /* it extends a run that had derived parameters */
};

static bool fits_in_memory(const struct model *model, size_t chains, size_t iterations, struct error *error)
{
    if (model->coordinates == 0)
        return fail(error, "Every parameter is fixed, so there is nothing to sample. Use fit.");
    double stored = (double)model->parameters * (double)chains * (double)iterations;
    return memory_allows(stored * 2 * sizeof(float), "These draws", "Ask for fewer draws or chains.", error);
}

static struct mcmc_settings settings_of(const struct request *request)
{
    bool open_ended = !request_given(request, "draws");
    return (struct mcmc_settings){
        samplers[request_choice(request, "sampler")],
        (size_t)request_number(request, "chains"),
        (size_t)request_number(request, "warmup"),
        (size_t)request_number(request, open_ended ? "max_draws" : "draws"),
        .until_converged = open_ended,
        .may_warm_again = open_ended && !request_given(request, "warmup"),
        .acceptance = request_given(request, "acceptance") ? request_number(request, "acceptance") : 0,
        .scatter = request_number(request, "scatter"),
        .first_coordinates = outside_rules() == RULES_BY_NAME};
}

static void release(void *state)
{
    struct sampling *sampling = state;
    mcmc_free(sampling->run);
    result_release(sampling->plan);
    g_free(sampling);
}

static void *start(const struct request *request, struct error *error)
{
    struct sampling *sampling = g_new0(struct sampling, 1);
    struct mcmc_settings settings = sampling->settings = settings_of(request);
    sampling->plan = plan_search(request, true, &sampling->search, error);
    if (sampling->plan && request_start(request, sampling->search->model, sampling->search, error) &&
        fits_in_memory(sampling->search->model, settings.chains, settings.warmup + settings.draws, error)) {
        sampling->settings.seed = sampling->search->seed;
        result_attach(sampling->plan, "plan", sampling->plan, NULL, NULL);
        return sampling;
    }
    release(sampling);
    return NULL;
}

static void *start_extending(const struct request *request, struct error *error)
{
    const struct mcmc *run = request->input.result ? result_component(request->input.result, "run") : NULL;
    size_t draws = (size_t)request_number(request, "draws");
    if (!run) {
        fail_usage(error, "extend takes the result of mcmc. In the shell, give mcmc --save run.ogive, and "
                          "then extend run.ogive:m1.");
        return NULL;
    }
    if (!fits_in_memory(run->model, run->settings.chains, run->iterations + draws, error))
        return NULL;
    const struct chains *chains = result_component(request->input.result, "chains");
    struct sampling sampling = {result_hold((struct result *)result_component(request->input.result, "plan")),
                                .run = mcmc_extend(run, draws), .drops_derived = chains->derived};
    return g_memdup2(&sampling, sizeof sampling);
}

static enum step step(void *state, struct progress *progress, struct error *error)
{
    struct sampling *sampling = state;
    if (!sampling->run) {
        bool searching = search_step_reporting(sampling->search, progress);
        progress->fraction = NAN; /* or it would fall when the chains start */
        if (searching)
            return STEP_MORE;
        if (!isfinite(sampling->search->maximum->value)) {
            fail(error, "Some answers are impossible under this model, so it has no posterior. Check the "
                        "fixed values.");
            return STEP_FAILED;
        }
        sampling->run = mcmc_new(sampling->search, sampling->settings);
    }
    const struct mcmc *run = sampling->run;
    bool more = mcmc_step(sampling->run, progress->last_mark);
    progress->mark = run->iterations;
    size_t warmup = run->settings.warmup;
    if (run->iterations <= warmup)
        snprintf(progress->text, sizeof progress->text, "warming up: %zu of %zu", run->iterations, warmup);
    else
        snprintf(progress->text, sizeof progress->text, "sampling: %zu draws", run->iterations - warmup);
    progress->fraction = run->done;
    return more ? STEP_MORE : STEP_DONE;
}

static void serialize_work(struct serializer io, void *state)
{
    struct sampling *sampling = state;
    if (!serializer_has(io, "run", sampling->run))
        return;
    io.ended = false;
    if (sampling->search && !(search_serialize(io, sampling->search) &&
                              serializer_require(io, sampling->search->stage == SEARCH_DONE, "search")))
        return;
    if (!sampling->run)
        sampling->run = mcmc_new(sampling->search, sampling->settings);
    mcmc_serialize(io, sampling->run);
}

static void release_run(void *run)
{
    mcmc_free(run);
}

static struct result *snapshot(void *state)
{
    const struct sampling *sampling = state;
    return sampling->run ? chains_snapshot(sampling->plan, sampling->run, mcmc_look(sampling->run, false))
                         : NULL;
}

static struct result *finish(void *state, struct error *error)
{
    struct sampling *sampling = state;
    if (!sampling->run) {
        fail(error, "The run was stopped before its chains had started, so there is nothing to keep.");
        return NULL;
    }
    struct result *result = chains_outcome(sampling->plan, sampling->run, mcmc_look(sampling->run, true));
    if (sampling->drops_derived)
        result_note(result, "The derived parameters are left out. Derive them again from this run.");
    result_attach(result, "run", g_steal_pointer(&sampling->run), release_run, NULL);
    return result;
}

static struct result *plan(const struct request *request, struct error *error)
{
    if (sweep_size(request) > 1)
        return sweep_plan(request, error);
    struct result *planned = plan_model(request, true, error);
    struct mcmc_settings settings = settings_of(request);
    const struct model *model = planned ? result_component(planned, "model") : NULL;
    if (planned && !(request_start(request, model, NULL, error) &&
                     fits_in_memory(model, settings.chains, settings.warmup + settings.draws, error)))
        g_clear_pointer(&planned, result_release);
    return planned;
}

const struct task mcmc_task = {start, step, finish, snapshot, release, serialize_work};

const struct operation mcmc_operation = {
    "mcmc",
    "sample the posterior of an item response model",
    "DATA",
    "ogive.mcmc(\"icar16\", { structure = \"higher-order\", seed = 1 })",
    {model_options, mcmc_options, sampling_options, reading_options, stopping_options},
    .task = &sweep_task,
    .plan = plan,
    .tables = {chains_tables, mode_tables, EVERY_TABLE_OF_A_FIT},
    .made_again = true,
};

const struct operation extend_operation = {
    "extend",
    "add draws to a run, as if it had never stopped",
    "RUN",
    "ogive.extend(ogive.mcmc(\"lsat7\", { draws = 100 }), { draws = 400 })",
    {extend_options, stopping_options},
    .task = &(const struct task){start_extending, step, finish, snapshot, release, serialize_work},
    .made_again = true,
};
