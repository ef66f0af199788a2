#include "estimate/mcmc/keeping.h"

#include "estimate/keeping.h"
#include "estimate/mcmc/monitor.h"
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
static bool keep_stretch(struct keep keep, const struct stock *stock, size_t chain, size_t first)
{
    size_t width = stock->parameters, length = MIN(STRETCH, stock->end - first), count = length * width;
    if (!keep_expect(keep, "as sampled", FIELD_F32, count))
        return false;
    g_autofree float *raw = g_new0(float, count + 1), *relabelled = g_new0(float, count + 1);
    for (size_t i = 0; !keep_restores(keep) && i < length; i++) {
        draws_export(stock->draws, chain, first + i, true, raw + i * width);
        draws_export(stock->draws, chain, first + i, false, relabelled + i * width);
    }
    bool differ = keep_has(keep, "relabelled", memcmp((char *)raw, (char *)relabelled, count * sizeof *raw));
    keep_array(keep, "as sampled", FIELD_F32, raw, count);
    if (differ)
        keep_array(keep, "relabelled", FIELD_F32, relabelled, count);
    for (size_t v = 0; v < count; v++)
        if (isnan(raw[v]) || isnan(relabelled[v]))
            keep_require(keep, false, "draws");
    for (size_t i = 0; keep_restores(keep) && i < length; i++) {
        draws_import(stock->draws, chain, first + i, true, raw + i * width);
        draws_import(stock->draws, chain, first + i, false, (differ ? relabelled : raw) + i * width);
    }
    return keep_is_sound(keep);
}

static void keep_stock(struct keep keep, const struct stock *stock)
{
    for (size_t c = 0; c < stock->chains; c++)
        for (size_t first = stock->first; first < stock->end; first += STRETCH)
            if (!keep_stretch(keep_part(keep, "chain %zu from %zu", c + 1, first + 1), stock, c, first))
                return;
}

static void fill_stock(struct record *record, void *stock)
{
    keep_stock((struct keep){.record = record}, stock);
}

static void release_stock(void *stock)
{
    draws_release(((struct stock *)stock)->draws);
    g_free(stock);
}

/* Draws that are made never change, so the chains need not wait while they are copied. */
static void keep_draws(struct keep keep, const struct mcmc *run)
{
    struct stock stock = {run->draws, run->settings.chains, run->model->parameters, run->inherited,
                          run->iterations};
    if (keep_restores(keep)) {
        keep_stock(keep_part(keep, "draws"), &stock);
        return;
    }
    draws_hold(stock.draws);
    record_put_part(keep.record, "draws",
                    record_deferred(g_memdup2(&stock, sizeof stock), fill_stock, release_stock));
}

static void keep_window(struct keep keep, struct window *window)
{
    keep_count(keep, "count", &window->count, UINT32_MAX);
    keep_numbers(keep, "sum", window->sum, window->size);
    keep_numbers(keep, "square", window->square, window->size);
    keep_numbers(keep, "gradient square", window->gradient_square, window->size);
    keep_numbers(keep, "products", window->products, window->dense * window->dense);
    keep_numbers(keep, "gradient products", window->gradient_products, window->dense * window->dense);
}

static void keep_walk(struct keep keep, struct walk *walk)
{
    const uint64_t *state = walk->random.state;
    keep_array(keep, "random", FIELD_U64, walk->random.state, G_N_ELEMENTS(walk->random.state));
    keep_require(keep, state[0] | state[1] | state[2] | state[3], "random");
    keep_numbers(keep, "step size", &walk->step_size, 1);
    keep_numbers(keep, "tuning iterations", &walk->tuning.iterations, 1);
    keep_numbers(keep, "tuning centre", &walk->tuning.centre, 1);
    keep_numbers(keep, "tuning shortfall", &walk->tuning.mean_shortfall, 1);
    keep_numbers(keep, "tuning log average", &walk->tuning.log_average, 1);
    keep_count(keep, "iterations", &walk->totals.iterations, UINT32_MAX);
    keep_count(keep, "evaluations", &walk->totals.evaluations, SIZE_MAX);
    keep_count(keep, "divergences", &walk->totals.divergences, UINT32_MAX);
    keep_count(keep, "relabelled", &walk->totals.relabelled, UINT32_MAX);
    keep_numbers(keep, "acceptance", &walk->totals.acceptance, 1);
}

static void keep_walker(struct keep keep, const struct mcmc *run, struct walker *walker)
{
    if (keep_restores(keep)) {
        objective_free(walker->objective);
        walker->objective = objective_new(run->layout, &run->grid, SINGLE_PRECISION);
    }
    keep_walk(keep, &walker->walk);
    keep_finite(keep, "position", walker->position.y, run->metric.size);
    keep_numbers(keep, "gradient", walker->position.gradient, run->metric.size);
    keep_numbers(keep, "log density", &walker->position.log_density, 1);
    if (keep_has(keep, "window", walker->window.count > 0))
        keep_window(keep_part(keep, "window"), &walker->window);
    else if (keep_restores(keep))
        window_clear(&walker->window);
}

/* The lower triangle, by rows. */
static void keep_metric(struct keep keep, struct metric *metric)
{
    size_t count = metric->size * (metric->size + 1) / 2;
    g_autofree float *triangle = g_new(float, count + 1);
    for (size_t i = 0; i < metric->size; i++)
        memcpy(triangle + i * (i + 1) / 2, metric->rows + i * metric->padded, (i + 1) * sizeof *triangle);
    keep_array(keep, "metric", FIELD_F32, triangle, count);
    for (size_t i = 0; i < metric->size; i++)
        memcpy(metric->rows + i * metric->padded, triangle + i * (i + 1) / 2, (i + 1) * sizeof *triangle);
}

static bool keep_schedule(struct keep keep, struct mcmc *run)
{
    keep_count(keep, "iterations", &run->iterations, UINT32_MAX);
    keep_count(keep, "warmup", &run->settings.warmup, UINT32_MAX);
    keep_count(keep, "warmup start", &run->warmup_start, run->settings.warmup);
    keep_count(keep, "fresh warmups", &run->fresh_warmups, UINT32_MAX);
    keep_count(keep, "next check", &run->next_check, UINT32_MAX);
    keep_finite(keep, "acceptance", &run->acceptance, 1);
    return keep_require(keep, mcmc_is_on_schedule(run), "iterations");
}

bool mcmc_keep(struct keep keep, struct mcmc *run)
{
    keep = keep_part(keep, "run");
    if (!keep_schedule(keep, run) || !quadrature_keep(keep, &run->grid, &run->grid_level, run->model))
        return false;
    keep_metric(keep, &run->metric);
    keep_numbers(keep, "class profiles", run->reference, profile_size(run->model));
    for (size_t c = 0; c < run->settings.chains && keep_is_sound(keep); c++)
        keep_walker(keep_part(keep, "chain %zu", c + 1), run, run->walker[c]);
    monitor_keep(keep, run->monitor);
    keep_draws(keep, run);
    return keep_is_sound(keep);
}
