#include "estimate/mcmc/mcmc.h"

#include "base/clock.h"
#include "base/pool.h"
#include "estimate/mcmc/monitor.h"
#include "estimate/mcmc/warmup.h"
#include "model/hierarchy.h"
#include "model/relabel.h"

#include <math.h>
#include <string.h>

enum { LONGEST_SLICE = 5, FEWEST_DRAWS = 100, MAX_FRESH_WARMUPS = 2, FEWEST_DIVERGENCES = 8 };
/* With at least this much warm-up in which to mend them, the grid starts coarser than the search's, and the
 * trajectories start short. */
enum { SPARING_WARMUP = 40 };
static const double SLICE_SECONDS = 0.05;

/* In effective draws for each one kept. Below this, longer trajectories pay for themselves. */
static const double LEAST_EFFICIENCY = 0.1;

static size_t max_iterations(struct mcmc_settings settings)
{
    /* Room for every fresh warm-up, and the draws dropped before each. */
    size_t runs = settings.may_warm_again ? 1 + MAX_FRESH_WARMUPS : 1;
    return (settings.warmup << runs) + runs * settings.draws;
}

static struct mcmc *allocate(const struct search *search, struct mcmc_settings settings)
{
    struct mcmc *run = g_new(struct mcmc, 1);
    *run =
        (struct mcmc){.model = search->model,
                      .search = search,
                      .layout = search->layout,
                      .settings = settings,
                      .acceptance = settings.acceptance ? settings.acceptance : settings.sampler->acceptance,
                      .seconds_each = 1};
    run->markov = ARENA_NEW(&run->arena, struct markov_chain *, settings.chains);
    run->draws = draws_new(settings.chains, run->model->parameters, max_iterations(settings));
    run->reference = ARENA_NEW(&run->arena, double, profile_size(run->model));
    run->reparam = reparam_new(run->model, search->mode, search->inverse_factor, !settings.first_coordinates,
                               &run->arena);
    run->skew = ARENA_NEW(&run->arena, struct skew, run->reparam.size);
    run->design_effect = design_effect_new(search, &run->arena);
    run->next_check = settings.warmup + FEWEST_DRAWS;
    return run;
}

struct mcmc *mcmc_new(const struct search *search, struct mcmc_settings settings)
{
    const uint64_t first_stream = 1U << 20; /* beyond those of the starts */
    struct mcmc *run = allocate(search, settings);
    run->monitor = monitor_new(run->model, NULL);
    run->grid_level = search->solution.level;
    quadrature_plan(&run->grid, run->layout, search->solution.cell,
                    run->grid_level - (settings.warmup >= SPARING_WARMUP));
    run->exact_grid = run->grid;
    run->metric = metric_new(run->reparam.size, run->reparam.spares, run->reparam.origin,
                             search->inverse_factor, &run->arena);

    run->modes = modes_of(search, &run->arena);
    profile_classes(run->model, search->solution.cell, run->reference);
    for (size_t c = 0; c < settings.chains; c++) {
        run->markov[c] = markov_chain_new(settings.sampler, &run->metric, run->skew, &run->reparam,
                                          random_stream(settings.seed, first_stream + c));
        if (settings.sampler->uses_gradient && settings.warmup >= SPARING_WARMUP)
            run->markov[c]->walk.pace.length = LENGTH_QUARTER_PERIOD;
        markov_chain_use_grid(run->markov[c], run->layout, &run->grid);
        markov_chain_scatter(run->markov[c], NULL, settings.scatter);
    }
    return run;
}

/* A mixture's draw is widened under the labels of the mode, which need not be the reference's. */
static void widen(const struct mcmc *run, double *profile, double *value, double *cell)
{
    g_autofree double *at_mode = g_new(double, profile_size(run->model));
    double distance;
    profile_classes(run->model, run->search->solution.cell, at_mode);
    relabel(run->model, labels_by_profile(run->model, profile, at_mode, &distance), cell);
    design_effect_apply(run->design_effect, cell, value);
    profile_classes(run->model, cell, profile);
}

/* Stores a draw as it was sampled, and with its classes matched to the reference. Returns whether they moved.
 */
static bool record(const struct mcmc *run, struct draws *draws, size_t chain, size_t iteration, double *value,
                   double *cell)
{
    const struct model *model = run->model;
    bool changed;
    draws_put(draws, chain, iteration, true, value);
    if (model_is_mixture(model)) {
        g_autofree double *profile = g_new(double, profile_size(model));
        double distance;
        profile_classes(model, cell, profile);
        if (run->design_effect)
            widen(run, profile, value, cell);
        changed = relabel(model, labels_by_profile(model, profile, run->reference, &distance), cell);
    } else {
        changed = relabel_like(model, run->search->solution.cell, cell);
        if (run->design_effect)
            design_effect_apply(run->design_effect, cell, value);
    }
    if (changed)
        hierarchy_follow(model, cell, value);
    draws_put(draws, chain, iteration, false, value);
    return changed;
}

/* Fills a fresh store from the raw draws of `source`. Readers of the old one keep what they have. */
static void record_again(struct mcmc *run, const struct draws *source)
{
    const struct model *model = run->model;
    struct draws *draws =
        draws_new(run->settings.chains, model->parameters, run->iterations + max_iterations(run->settings));
    g_autofree double *value = g_new(double, model->parameters), *cell = g_new(double, model->cells);
    for (size_t c = 0; c < run->settings.chains; c++) {
        size_t *relabelled = &run->markov[c]->walk.totals.relabelled;
        *relabelled = 0;
        for (size_t i = 0; i < run->iterations; i++) {
            draws_get(source, c, i, true, value);
            model_cells_from_values(model, value, cell);
            *relabelled += record(run, draws, c, i, value, cell) && i >= run->settings.warmup;
            draws_put_sampler(draws, c, i, draws_sampler(source, c, i));
        }
    }
    draws_release(run->draws);
    run->draws = draws;
}

struct mcmc *mcmc_extend(const struct mcmc *run, size_t draws)
{
    struct mcmc_settings settings = run->settings;
    settings.draws = MAX(run->iterations, settings.warmup) - settings.warmup + draws;
    settings.until_converged = settings.may_warm_again = false;
    struct mcmc *more = allocate(run->search, settings);
    more->monitor = monitor_new(run->model, run->monitor);
    more->modes = run->modes;
    more->modes.cells = ARENA_COPY(&more->arena, run->modes.cells, MAX_MODES * run->model->cells);
    more->grid = run->grid;
    more->exact_grid = run->exact_grid;
    more->grid_level = run->grid_level;
    more->metric = metric_copy(&run->metric, &more->arena);
    memcpy(more->skew, run->skew, run->metric.size * sizeof *run->skew);

    more->iterations = more->inherited = run->iterations;
    more->warmup_start = run->warmup_start;
    more->acceptance = run->acceptance;
    memcpy(more->reference, run->reference, profile_size(run->model) * sizeof(double));
    for (size_t c = 0; c < settings.chains; c++) {
        const struct markov_chain *old = run->markov[c];
        struct markov_chain *markov = more->markov[c] =
            markov_chain_new(settings.sampler, &more->metric, more->skew, &more->reparam, old->walk.random);
        markov->walk = old->walk;
        memcpy(markov->position.y, old->position.y, run->metric.size * sizeof(double));
        window_copy(&markov->window, &old->window);
        markov_chain_use_grid(markov, more->layout, &more->grid);
    }
    record_again(more, run->draws);
    return more;
}

void mcmc_free(struct mcmc *run)
{
    if (!run)
        return;
    for (size_t c = 0; c < run->settings.chains; c++)
        markov_chain_free(run->markov[c]);
    jumps_free(run->jumps);
    monitor_free(run->monitor);
    draws_release(run->draws);
    arena_clear(&run->arena);
    g_free(run);
}

static void advance_chain(void *context, size_t chain)
{
    const struct mcmc *run = context;
    struct markov_chain *markov = run->markov[chain];
    for (size_t i = run->iterations; i < run->iterations + run->slice; i++) {
        bool warming = i < run->settings.warmup;
        for (int attempt = 0; run->jumps && attempt <= (markov->walk.pace.length == LENGTH_AT_RANDOM);
             attempt++)
            jumps_attempt(run->jumps, markov);
        struct transition move = markov_chain_move(markov, warming ? run->acceptance : 0);
        const double columns[] = {[SAMPLER_LP] = markov->exact ? markov->exact_log_density
                                                               : markov->position.log_density,
                                  [SAMPLER_DIVERGENT] = move.diverged,
                                  [SAMPLER_TREEDEPTH] = move.depth,
                                  [SAMPLER_ENERGY] = move.energy};
        struct point *point = markov_chain_point(markov);
        markov->walk.totals.relabelled +=
            record(run, run->draws, chain, i, point->value, point->cell) && !warming;
        draws_put_sampler(run->draws, chain, i, columns);
    }
}

/* Classes are numbered by their share at the mode, until the draws say that the order is otherwise. */
static void order_by_mean_share(struct mcmc *run)
{
    const struct model *model = run->model;
    size_t kept = run->iterations - MIN(run->iterations, run->settings.warmup),
           size = profile_size(model) / model->classes;
    if (!model_is_mixture(model) || kept == 0)
        return;
    g_autofree double *cells = g_new0(double, model->cells), *trace = g_new(double, kept);
    for (size_t g = 0; g < model->classes; g++)
        for (size_t c = 0; c < run->settings.chains; c++) {
            size_t share = model_cell(model, g, SHARE_SLOT);
            draws_trace(run->draws, c, model->parameter_of[share], false, run->settings.warmup,
                        run->iterations, trace);
            for (size_t i = 0; i < kept; i++)
                cells[share] += trace[i];
        }
    struct labels labels = labels_by_share(model, cells), unchanged = labels_unchanged();
    if (memcmp(&labels, &unchanged, sizeof labels) == 0)
        return;
    g_autofree double *old = g_memdup2(run->reference, profile_size(model) * sizeof *old);
    for (size_t g = 0; g < model->classes; g++)
        memcpy(run->reference + g * size, old + labels.from[g] * size, size * sizeof *old);
    record_again(run, run->draws);
}

static struct progress_so_far so_far(const struct mcmc *run)
{
    return (struct progress_so_far){run->draws, run->settings.chains, run->settings.warmup, run->iterations};
}

static size_t check_interval(const struct mcmc *run)
{
    return MAX(25, (run->iterations - run->settings.warmup) / 20);
}

/* More draws cannot cure divergences, but shorter steps may. */
static bool needs_fresh_warmup(const struct mcmc *run)
{
    size_t divergences = 0, draws = run->settings.chains * (run->iterations - run->settings.warmup);
    for (size_t c = 0; c < run->settings.chains; c++)
        divergences += run->markov[c]->walk.totals.divergences;
    return run->settings.may_warm_again && run->fresh_warmups < MAX_FRESH_WARMUPS &&
           divergences >= FEWEST_DIVERGENCES && (double)divergences > DIVERGENCE_LIMIT * (double)draws;
}

/* Warm-up may have missed what is not normal. This is asked each time that the draws have doubled. */
static bool moves_are_too_short(const struct mcmc *run)
{
    size_t kept = run->iterations - run->settings.warmup;
    return (*run->markov)->walk.pace.length == LENGTH_QUARTER_PERIOD &&
           g_bit_storage(kept) < g_bit_storage(kept + check_interval(run)) &&
           monitor_efficiency(run->monitor, so_far(run)) < LEAST_EFFICIENCY;
}

/* The iteration at which it is expected to end. */
static size_t planned_end(const struct mcmc *run)
{
    size_t end = run->settings.warmup + run->settings.draws;
    return run->settings.until_converged ? MIN(end, monitor_forecast(run->monitor, so_far(run))) : end;
}

/* The step at hand takes its part of what is left. */
static void count_progress(struct mcmc *run)
{
    double before = (double)run->iterations, after = before + (double)run->slice;
    double planned = fmax((double)planned_end(run), fmax(after, 1));
    run->done = run->done > 0 && planned > before
                    ? 1 - (1 - run->done) * (planned - after) / (planned - before)
                    : after / planned;
}

/* Returns false while they are still being made. */
static bool prepare_jumps(struct mcmc *run)
{
    if (!run->modes.count || !run->settings.sampler->uses_gradient || !warmup_has_settled(run)) {
        g_clear_pointer(&run->jumps, jumps_free);
        return true;
    }
    if (!run->jumps)
        run->jumps = jumps_new(*run->markov, run->modes, &run->grid);
    return jumps_prepare(run->jumps);
}

bool mcmc_step(struct mcmc *run, size_t last)
{
    const struct mcmc_settings *settings = &run->settings;
    if (!prepare_jumps(run))
        return true;
    bool warming = run->iterations < settings->warmup;
    if (!warming && !quadrature_is_same(&run->grid, &run->exact_grid, run->model))
        for (size_t c = 0; c < settings->chains; c++)
            if (!run->markov[c]->exact)
                markov_chain_correct_to(run->markov[c], &run->exact_grid);
    size_t end = settings->warmup + settings->draws;
    size_t pause = warming                     ? warmup_next_pause(run)
                   : settings->until_converged ? MIN(run->next_check, end)
                                               : end;
    if (last > run->iterations)
        pause = MIN(pause, last);
    run->slice =
        MIN((size_t)CLAMP(SLICE_SECONDS / run->seconds_each, 1, LONGEST_SLICE), pause - run->iterations);
    double began = clock_seconds();
    parallel_for(settings->chains, advance_chain, run);
    run->seconds_each = (clock_seconds() - began + 1e-6) / (double)run->slice;
    count_progress(run);
    run->iterations += run->slice;
    if (warming)
        warmup_pause(run);
    if (!settings->until_converged || run->iterations != run->next_check || run->iterations == end)
        return run->iterations < end;
    if (needs_fresh_warmup(run)) {
        warmup_again(run);
        run->fresh_warmups++;
        run->next_check = settings->warmup + FEWEST_DRAWS;
        return true;
    }
    if (moves_are_too_short(run))
        warmup_set_length(run, LENGTH_AT_RANDOM);
    run->next_check += check_interval(run);
    order_by_mean_share(run);
    return !monitor_converged(run->monitor, so_far(run));
}

bool mcmc_is_on_schedule(const struct mcmc *run)
{
    const struct mcmc_settings *settings = &run->settings;
    size_t end = settings->warmup + settings->draws, furthest = end;
    size_t length = settings->warmup - run->warmup_start;
    for (size_t fresh = run->fresh_warmups; settings->may_warm_again && fresh < MAX_FRESH_WARMUPS; fresh++)
        furthest += (length *= 2) + settings->draws;
    return run->iterations >= MAX(run->inherited, run->warmup_start) && run->iterations <= end &&
           furthest <= draws_capacity(run->draws) &&
           (!settings->until_converged || run->next_check >= MAX(run->iterations, settings->warmup));
}

struct chains *mcmc_look(struct mcmc *run, bool final)
{
    if (final)
        order_by_mean_share(run);
    struct chains *chains = monitor_look(run->monitor, so_far(run), final);
    chains->sampler = run->settings.sampler->name;
    chains->planned = final ? run->iterations : planned_end(run);
    chains->open_ended = !final && run->settings.until_converged;
    chains->done = final ? 1 : run->done;
    for (size_t c = 0; c < chains->count; c++) {
        const struct chain_state *walk = &run->markov[c]->walk;
        double iterations = fmax((double)walk->totals.iterations, 1);
        chains->status[c] = (struct chain_status){walk->pace.step_size,
                                                  walk->totals.acceptance / iterations,
                                                  (double)walk->totals.evaluations / iterations,
                                                  walk->totals.divergences,
                                                  walk->totals.relabelled,
                                                  NAN,
                                                  NAN,
                                                  walk->totals.jumps};
        if (final)
            chains_review_sampler(chains, c);
    }
    chains_judge(chains, run->layout, final);
    return chains;
}
