#include "estimate/mcmc/serialize.h"

#include "estimate/mcmc/monitor.h"
#include "estimate/serialize.h"
#include "model/relabel.h"

#include <math.h>
#include <string.h>

/* Iterations to a field. */
enum { STRETCH = 1024 };

struct stock {
    struct draws *draws;
    size_t chains, parameters, first, end;
};

/* By iteration, then parameter. The relabelled draws are stored only where they differ. */
static bool serialize_stretch(struct serializer io, const struct stock *stock, size_t chain, size_t first)
{
    size_t width = stock->parameters, length = MIN(STRETCH, stock->end - first), count = length * width;
    if (!serializer_expect(io, "as sampled", FIELD_F32, count))
        return false;
    g_autofree float *raw = g_new0(float, count + 1), *relabelled = g_new0(float, count + 1);
    for (size_t i = 0; !serializer_is_reading(io) && i < length; i++) {
        draws_export(stock->draws, chain, first + i, true, raw + i * width);
        draws_export(stock->draws, chain, first + i, false, relabelled + i * width);
    }
    bool differ =
        serializer_has(io, "relabelled", memcmp((char *)raw, (char *)relabelled, count * sizeof *raw));
    serialize_array(io, "as sampled", FIELD_F32, raw, count);
    if (differ)
        serialize_array(io, "relabelled", FIELD_F32, relabelled, count);
    for (size_t v = 0; v < count; v++)
        if (isnan(raw[v]) || isnan(relabelled[v]))
            serializer_require(io, false, "draws");
    for (size_t i = 0; serializer_is_reading(io) && i < length; i++) {
        draws_import(stock->draws, chain, first + i, true, raw + i * width);
        draws_import(stock->draws, chain, first + i, false, (differ ? relabelled : raw) + i * width);
    }
    return serializer_ok(io);
}

/* By iteration, then column. Runs saved by 0.1 have none. */
static bool serialize_sampler_columns(struct serializer io, const struct stock *stock, size_t chain,
                                      size_t first)
{
    if (!serializer_has(io, "sampler", true))
        return true;
    size_t length = MIN(STRETCH, stock->end - first);
    g_autofree double *columns = g_new0(double, (length * SAMPLER_COLUMNS));
    for (size_t i = 0; !serializer_is_reading(io) && i < length; i++)
        memcpy(columns + i * SAMPLER_COLUMNS, draws_sampler(stock->draws, chain, first + i),
               SAMPLER_COLUMNS * sizeof *columns);
    if (!serialize_numbers(io, "sampler", columns, length * SAMPLER_COLUMNS))
        return false;
    for (size_t i = 0; serializer_is_reading(io) && i < length; i++)
        draws_put_sampler(stock->draws, chain, first + i, columns + i * SAMPLER_COLUMNS);
    return true;
}

static void serialize_stock(struct serializer io, const struct stock *stock)
{
    for (size_t c = 0; c < stock->chains; c++)
        for (size_t first = stock->first; first < stock->end; first += STRETCH) {
            struct serializer part = serializer_part(io, "chain %zu from %zu", c + 1, first + 1);
            if (!serialize_stretch(part, stock, c, first) ||
                !serialize_sampler_columns(part, stock, c, first))
                return;
        }
}

static void fill_stock(struct record *record, void *stock)
{
    serialize_stock((struct serializer){.record = record}, stock);
}

static void release_stock(void *stock)
{
    draws_release(((struct stock *)stock)->draws);
    g_free(stock);
}

/* Draws that are made never change, so the chains need not wait while they are copied. */
static void serialize_draws(struct serializer io, const struct mcmc *run)
{
    struct stock stock = {run->draws, run->settings.chains, run->model->parameters, run->inherited,
                          run->iterations};
    if (serializer_is_reading(io)) {
        serialize_stock(serializer_part(io, "draws"), &stock);
        return;
    }
    draws_hold(stock.draws);
    record_put_part(io.record, "draws",
                    record_deferred(g_memdup2(&stock, sizeof stock), fill_stock, release_stock));
}

/* 0.1 kept only sums, so a warm-up that it began gathers its window anew. */
static void serialize_window(struct serializer io, struct window *window)
{
    if (!serializer_has(io, "window draws", window->count > 0)) {
        window->count = 0;
        return;
    }
    if (serialize_count(io, "window count", &window->count, UINT32_MAX))
        serialize_array(io, "window draws", FIELD_F32, window->draws, window_numbers(window));
}

static void serialize_skews(struct serializer io, struct skew *skew, size_t size)
{
    if (!serializer_has(io, "skews", true) ||
        !serialize_finite(io, "skews", (double *)skew, size * sizeof *skew / sizeof(double)))
        return;
    for (const struct skew *own = skew; own < skew + size; own++)
        serializer_require(io, fabs(own->lean) < 1 && own->scale >= 0, "skews");
}

static void serialize_walk(struct serializer io, struct chain_state *walk)
{
    const uint64_t *state = walk->random.state;
    serialize_array(io, "random", FIELD_U64, walk->random.state, G_N_ELEMENTS(walk->random.state));
    serializer_require(io, state[0] | state[1] | state[2] | state[3], "random");
    serialize_numbers(io, "step size", &walk->pace.step_size, 1);
    size_t length = serializer_is_reading(io) ? LENGTH_BY_TREE : walk->pace.length;
    if (serializer_has(io, "length", true))
        serialize_count(io, "length", &length, LENGTHS - 1);
    walk->pace.length = (enum length)length;
    serialize_numbers(io, "tuning iterations", &walk->tuning.iterations, 1);
    serialize_numbers(io, "tuning centre", &walk->tuning.centre, 1);
    serialize_numbers(io, "tuning shortfall", &walk->tuning.mean_shortfall, 1);
    serialize_numbers(io, "tuning log average", &walk->tuning.log_average, 1);
    serialize_count(io, "iterations", &walk->totals.iterations, UINT32_MAX);
    serialize_count(io, "evaluations", &walk->totals.evaluations, SIZE_MAX);
    serialize_count(io, "divergences", &walk->totals.divergences, UINT32_MAX);
    serialize_count(io, "relabelled", &walk->totals.relabelled, UINT32_MAX);
    if (serializer_has(io, "jumps", walk->totals.jumps > 0))
        serialize_count(io, "jumps", &walk->totals.jumps, UINT32_MAX);
    serialize_numbers(io, "acceptance", &walk->totals.acceptance, 1);
}

static void serialize_markov(struct serializer io, const struct mcmc *run, struct markov_chain *markov)
{
    if (serializer_is_reading(io))
        markov_chain_use_grid(markov, run->layout, &run->grid);
    serialize_walk(io, &markov->walk);
    serialize_finite(io, "position", markov->position.y, run->metric.size);
    serialize_numbers(io, "gradient", markov->position.gradient, run->metric.size);
    serialize_numbers(io, "log density", &markov->position.log_density, 1);
    serialize_window(io, &markov->window);
}

/* The lower triangle, by rows. */
static void serialize_metric(struct serializer io, struct metric *metric)
{
    size_t count = metric->size * (metric->size + 1) / 2;
    g_autofree float *triangle = g_new(float, count + 1);
    for (size_t i = 0; i < metric->size; i++)
        memcpy(triangle + i * (i + 1) / 2, metric->rows + i * metric->padded, (i + 1) * sizeof *triangle);
    serialize_array(io, "metric", FIELD_F32, triangle, count);
    for (size_t i = 0; i < metric->size; i++)
        memcpy(metric->rows + i * metric->padded, triangle + i * (i + 1) / 2, (i + 1) * sizeof *triangle);
}

static bool serialize_schedule(struct serializer io, struct mcmc *run)
{
    serialize_count(io, "iterations", &run->iterations, UINT32_MAX);
    serialize_count(io, "warmup", &run->settings.warmup, UINT32_MAX);
    serialize_count(io, "warmup start", &run->warmup_start, run->settings.warmup);
    serialize_count(io, "fresh warmups", &run->fresh_warmups, UINT32_MAX);
    serialize_count(io, "next check", &run->next_check, UINT32_MAX);
    serialize_finite(io, "acceptance", &run->acceptance, 1);
    return serializer_require(io, mcmc_is_on_schedule(run), "iterations");
}

static void serialize_modes(struct serializer io, struct mcmc *run)
{
    if (serializer_has(io, "modes", run->modes.count > 0) &&
        serialize_count(io, "modes", &run->modes.count, MAX_MODES))
        serialize_finite(io, "mode cells", run->modes.cells, run->modes.count * run->model->cells);
}

bool mcmc_serialize(struct serializer io, struct mcmc *run)
{
    io = serializer_part(io, "run");
    if (!serialize_schedule(io, run) || !quadrature_serialize(io, &run->grid, &run->grid_level, run->model))
        return false;
    if (!serializer_has(io, "exact", !quadrature_is_same(&run->grid, &run->exact_grid, run->model)))
        run->exact_grid = run->grid;
    else if (!quadrature_serialize(serializer_part(io, "exact"), &run->exact_grid, &run->grid_level,
                                   run->model))
        return false;
    serialize_metric(io, &run->metric);
    serialize_skews(io, run->skew, run->metric.size);
    serialize_modes(io, run);
    serialize_numbers(io, "class profiles", run->reference, profile_size(run->model));
    for (size_t c = 0; c < run->settings.chains && serializer_ok(io); c++)
        serialize_markov(serializer_part(io, "chain %zu", c + 1), run, run->markov[c]);
    for (size_t c = 1; c < run->settings.chains; c++)
        serializer_require(io, run->markov[c]->window.count == (*run->markov)->window.count, "window count");
    monitor_serialize(io, run->monitor);
    serialize_draws(io, run);
    return serializer_ok(io);
}
