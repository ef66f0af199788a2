#include "estimate/mcmc/warmup.h"

#include <math.h>
#include <string.h>

enum { PARTS = 20, SHORTEST_WINDOW = 15, MAX_REFINEMENTS = 6 };

/* In twentieths. */
enum { CAME_IN = 3, FIRST_LESSON = 8, SECOND_LESSON = 15, LAST_GRID_CHECK = 17 };

/* An error this small in the log-likelihood reweights a draw by 5%, and the posterior by far less. */
static const double GRID_TOLERANCE = 0.05;

/* Where the draws are corrected, an error costs only some refused moves. */
static const double UNCORRECTED_TOLERANCE = 0.5;

/* The most that the chains' own grid may cost, as a part of the exact one's, for the correction to pay. */
static const double WORTH_CORRECTING = 0.7;

/* The greatest product of SDs, of a coordinate and of its gradient, in a posterior that is near normal. */
static const double NEAR_NORMAL = 2;

static const double HIGHEST_ACCEPTANCE = 0.97;

static size_t end_of_part(const struct mcmc *run, size_t part)
{
    return run->warmup_start + (run->settings.warmup - run->warmup_start) * part / PARTS;
}

size_t warmup_next_pause(const struct mcmc *run)
{
    size_t part = 1;
    while (part < PARTS && end_of_part(run, part) <= run->iterations)
        part++;
    return end_of_part(run, part);
}

bool warmup_has_settled(const struct mcmc *run)
{
    return run->iterations >= end_of_part(run, LAST_GRID_CHECK);
}

/* Divergences call for shorter steps. */
static void be_more_careful(struct mcmc *run)
{
    run->acceptance =
        fmax(run->acceptance, fmin(run->acceptance + 0.45 * (1 - run->acceptance), HIGHEST_ACCEPTANCE));
}

void warmup_set_length(struct mcmc *run, enum length length)
{
    for (size_t c = 0; c < run->settings.chains; c++)
        run->markov[c]->walk.pace.length = length;
}

static void end_window(struct mcmc *run, bool learns)
{
    size_t chains = run->settings.chains, divergences = 0;
    g_autofree struct window **windows = g_new(struct window *, chains);
    for (size_t c = 0; c < chains; c++) {
        windows[c] = &run->markov[c]->window;
        divergences += run->markov[c]->walk.totals.divergences;
        markov_chain_point(run->markov[c]);
    }
    if (learns && divergences > 1)
        be_more_careful(run);
    learns =
        learns && run->markov[0]->window.count >= SHORTEST_WINDOW && run->settings.sampler->uses_gradient;
    if (learns) {
        bool near_normal =
            window_teach(windows, chains, &run->metric, run->skew) < NEAR_NORMAL && !run->fresh_warmups;
        warmup_set_length(run, near_normal ? LENGTH_QUARTER_PERIOD : LENGTH_AT_RANDOM);
    }
    for (size_t c = 0; c < chains; c++) {
        struct markov_chain *markov = run->markov[c];
        markov->window.count *= learns;
        markov_chain_end_tuning(markov);
        markov_chain_restart_tuning(markov);
        if (learns)
            markov_chain_follow_metric(markov);
    }
}

static bool refine(const struct mcmc *run, struct quadrature *grid, const double *cells,
                   struct grid_check check)
{
    int rounds = 0;
    while (rounds < MAX_REFINEMENTS && quadrature_refine(grid, run->layout, cells, check))
        rounds++;
    return rounds > 0;
}

static double cost_of(const struct mcmc *run, const struct quadrature *grid)
{
    struct likelihood *likelihood = likelihood_new(run->layout, grid, SINGLE_PRECISION);
    likelihood_pass(likelihood, run->search->solution.cell, &(struct findings){0});
    double cost = likelihood_cost(likelihood);
    likelihood_free(likelihood);
    return cost;
}

/* The grid was planned at the mode, and sparingly. Where the chains have gone, it may need to be finer: a
 * little at a time, since every later draw pays for it. An error that is the same everywhere leaves the
 * posterior as it is. */
static void check_grid(struct mcmc *run, bool last)
{
    SCRATCH(scratch);
    struct point mode = point_new(run->model, &scratch);
    point_move(&mode, run->search->mode);
    struct grid_check check = {run->grid_level + 1, GRID_TOLERANCE, .mode = mode.cell, .gradual = true};
    struct grid_check looser = check;
    looser.tolerance = UNCORRECTED_TOLERANCE;
    bool refined = false;
    for (size_t c = 0; c < run->settings.chains; c++) {
        const double *cells = markov_chain_point(run->markov[c])->cell;
        refine(run, &run->exact_grid, cells, check);
        if (!quadrature_is_same(&run->grid, &run->exact_grid, run->model))
            refined |= refine(run, &run->grid, cells, looser);
    }
    if (last && !quadrature_is_same(&run->grid, &run->exact_grid, run->model) &&
        cost_of(run, &run->grid) > WORTH_CORRECTING * cost_of(run, &run->exact_grid)) {
        run->grid = run->exact_grid;
        refined = true;
    }
    for (size_t c = 0; refined && c < run->settings.chains; c++)
        markov_chain_use_grid(run->markov[c], run->layout, &run->grid);
}

/* The plunge from a far start can empty a class, and an empty class never fills again. That says nothing
 * about the posterior, so such a chain starts afresh, nearer. One that loses a class later is reported. */
static void rescue(struct mcmc *run, struct markov_chain *markov)
{
    const struct model *model = run->model;
    const double *cells = markov_chain_point(markov)->cell;
    bool lost = false;
    for (size_t g = 0; model_is_mixture(model) && g < model->classes; g++)
        lost |= cells[model_cell(model, g, SHARE_SLOT)] < 0.1 * run->reparam.share[g];
    if (!lost)
        return;
    markov->walk.pace.step_size = run->settings.sampler->first_step_size(model->coordinates);
    markov_chain_restart_tuning(markov);
    markov_chain_scatter(markov, NULL, 1.25);
}

/* Chains on one posterior want one step size, and together they know it better than any does alone. */
static void end_warmup(struct mcmc *run)
{
    double log_sum = 0;
    for (size_t c = 0; c < run->settings.chains; c++) {
        markov_chain_end_tuning(run->markov[c]);
        log_sum += log(run->markov[c]->walk.pace.step_size);
    }
    for (size_t c = 0; c < run->settings.chains; c++) {
        struct markov_chain *markov = run->markov[c];
        markov->walk.pace.step_size =
            fmin(exp(log_sum / (double)run->settings.chains), 1.25 * markov->walk.pace.step_size);
        markov_chain_restart_tuning(markov);
        markov->window.count = 0;
    }
}

void warmup_pause(struct mcmc *run)
{
    for (size_t part = 1; part <= PARTS; part++) {
        if (end_of_part(run, part) != run->iterations)
            continue;
        for (size_t c = 0; part <= CAME_IN && run->warmup_start == 0 && c < run->settings.chains; c++)
            rescue(run, run->markov[c]);
        if (part == CAME_IN || part == FIRST_LESSON || part == SECOND_LESSON)
            end_window(run, part != CAME_IN);
        if (part >= FIRST_LESSON && part <= LAST_GRID_CHECK)
            check_grid(run, part == LAST_GRID_CHECK);
        if (part == PARTS)
            end_warmup(run);
    }
}

void warmup_again(struct mcmc *run)
{
    size_t length = 2 * (run->settings.warmup - run->warmup_start);
    run->warmup_start = run->iterations;
    run->settings.warmup = run->iterations + length;
    be_more_careful(run);
    warmup_set_length(run, LENGTH_AT_RANDOM);
    for (size_t c = 0; c < run->settings.chains; c++)
        g_clear_pointer(&run->markov[c]->exact, objective_free);
}
