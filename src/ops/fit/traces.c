#include "ops/fit/traces.h"

#include "estimate/mcmc/draws.h"
#include "estimate/mcmc/looks.h"
#include "ops/fit/pairs.h"

#include <math.h>
#include <string.h>

enum {
    MAX_LAGS = 40,
    MAX_RANK_BINS = 30,
    MAX_STRIPS = 8,
    MAX_TRACED = 2000,
    SHORTEST_AXIS = 12,
    FEWEST_DRAWS = 4,
    WIDE_TITLE = 36,
    FEWEST_CHECKS = 12,
    DRAWS_TO_RECALL = 400000
};

struct sketch {
    struct chains_focus focus;
    struct plot *plot;
};

/* One parameter's values, chain after chain. */
struct series_set {
    size_t first, length; /* the iterations that each chain gives */
    double *values;
};

static struct series_set gather(const struct sketch *sketch, const struct chains *chains, size_t first,
                                struct arena *arena)
{
    struct series_set set = {first, .length = chains->iterations - first};
    set.values = ARENA_NEW(arena, double, (chains->count * set.length));
    double *trace = ARENA_NEW(arena, double, chains->iterations);
    for (size_t c = 0; c < chains->count; c++) {
        chains_trace(chains, c, sketch->focus.parameter, sketch->focus.raw, trace);
        memcpy(set.values + c * set.length, trace + first, set.length * sizeof(double));
    }
    return set;
}

/* The draws that count: those kept, or until there are a few, the later half of the warm-up so far. */
static size_t first_counted(const struct chains *chains)
{
    return chains->iterations >= chains->warmup + FEWEST_DRAWS ? chains->warmup : chains->iterations / 2;
}

static bool has_strips(const struct sketch *sketch, const struct chains *chains)
{
    return !sketch->focus.overlaid && (int)chains->count <= sketch->focus.rows;
}

static const char *chain_label(const struct sketch *sketch, size_t chain)
{
    return arena_printf(&sketch->plot->arena, "%s%zu", sketch->focus.rows ? "" : "chain ", chain + 1);
}

size_t chains_find(const struct chains *chains, const char *name)
{
    for (size_t p = 0; name && p < chains->parameters; p++)
        if (strcmp(chains->names[p], name) == 0)
            return p;
    return SIZE_MAX;
}

/* While a run goes on, the axis grows by quarters: it is always nearly full, and mostly still. */
static struct stretch_shown iterations_so_far(const struct chains *chains, size_t first)
{
    size_t length = SHORTEST_AXIS;
    while (first + length < chains->iterations)
        length += length / 4;
    return (struct stretch_shown){first, MIN(first + length, MAX(chains->planned, chains->iterations))};
}

static void lay_out_iterations(struct plot *plot, const struct chains *chains, struct stretch_shown shown)
{
    plot->axis[ALONG_X] = (struct axis){"iteration", .range = {shown.first, shown.end}};
    if (shown.first < chains->warmup && chains->warmup <= shown.end)
        plot_mark(plot, (struct mark){ALONG_X, chains->warmup, "warm-up", .after = "kept"});
}

static const char *add_traces(struct sketch *sketch, const struct chains *chains, struct arena *scratch)
{
    struct plot *plot = sketch->plot;
    bool cut = sketch->focus.without_warmup && chains->iterations > chains->warmup;
    struct stretch_shown shown =
        sketch->focus.zoom.end ? sketch->focus.zoom : iterations_so_far(chains, cut ? chains->warmup : 0);
    struct series_set set = gather(sketch, chains, MIN(shown.first, chains->iterations), scratch);
    lay_out_iterations(plot, chains, shown);
    plot->strips = has_strips(sketch, chains);
    plot->noisy = true;
    size_t stride = 1 + (shown.end - shown.first) / MAX_TRACED,
           length = MIN(set.length, shown.end - shown.first);
    for (size_t c = 0; c < chains->count; c++) {
        struct series line =
            plot_add(plot, SERIES_LINE, chain_label(sketch, c), (length + stride - 1) / stride);
        for (size_t i = 0; i < line.count; i++) {
            line.x[i] = set.first + i * stride;
            line.y[i] = set.values[c * set.length + i * stride];
        }
    }
    return "chains overlaid";
}

typedef const char *sketcher(struct sketch *sketch, const struct chains *chains, struct arena *scratch);

/* Sketches, and widens one axis to take in the same sketch of the run beside this one. */
static const char *on_shared_axis(sketcher *add, enum direction along, struct sketch *sketch,
                                  const struct chains *chains, struct arena *scratch)
{
    const char *words = add(sketch, chains, scratch);
    const struct chains *beside = sketch->focus.beside;
    struct sketch other = {.focus = sketch->focus};
    other.focus.parameter = beside ? chains_find(beside, chains->names[sketch->focus.parameter]) : SIZE_MAX;
    if (other.focus.parameter == SIZE_MAX || beside->iterations < 2 * FEWEST_DRAWS)
        return words;
    other.plot = plot_new();
    add(&other, beside, scratch);
    struct range own = plot_range(sketch->plot, along), its = plot_range(other.plot, along);
    sketch->plot->axis[along].range = (struct range){fmin(own.low, its.low), fmax(own.high, its.high)};
    plot_free(other.plot);
    return words;
}

static const char *sketch_trace(struct sketch *sketch, const struct chains *chains, struct arena *scratch)
{
    const char *words = on_shared_axis(add_traces, ALONG_Y, sketch, chains, scratch);
    struct range range = plot_range(sketch->plot, ALONG_Y);
    return sketch->plot->strips ? arena_printf(scratch, "trace, %.2f to %.2f", range.low, range.high) : words;
}

static const char *add_densities(struct sketch *sketch, const struct chains *chains, struct arena *scratch)
{
    struct series_set set = gather(sketch, chains, first_counted(chains), scratch);
    sketch->plot->strips = has_strips(sketch, chains);
    sketch->plot->axis[ALONG_Y].range.low = 0;
    for (size_t c = 0; c < chains->count; c++)
        plot_add_density(sketch->plot, chain_label(sketch, c),
                         (struct observations){set.values + c * set.length, .count = set.length});
    return "density";
}

static const char *sketch_density(struct sketch *sketch, const struct chains *chains, struct arena *scratch)
{
    return on_shared_axis(add_densities, ALONG_X, sketch, chains, scratch);
}

static const char *sketch_rank(struct sketch *sketch, const struct chains *chains, struct arena *scratch)
{
    struct plot *plot = sketch->plot;
    struct series_set set = gather(sketch, chains, first_counted(chains), scratch);
    size_t total = chains->count * set.length,
           bins = sketch->focus.rows ? CLAMP(sketch->focus.columns - 2, 1, MAX_RANK_BINS) : MAX_RANK_BINS;
    double *ranks = ARENA_NEW(scratch, double, total);
    draws_rank(set.values, total, ranks);
    /* Bars would hide one another, so only the chains that can have a strip are shown. */
    size_t shown = MIN(chains->count, sketch->focus.rows ? (size_t)sketch->focus.rows : MAX_STRIPS);
    for (size_t c = 0; c < shown; c++)
        plot_add_histogram(plot, chain_label(sketch, c),
                           (struct observations){ranks + c * set.length, .count = set.length},
                           (struct range){0.5, total + 0.5}, bins);
    plot->strips = true;
    plot->axis[ALONG_X].low_end = "low";
    plot->axis[ALONG_X].high_end = "high";
    /* Even ranks fill half of a strip. */
    plot->axis[ALONG_Y].range.high = fmax(plot_range(plot, ALONG_Y).high, 2.0 * set.length / bins);
    return shown < chains->count ? arena_printf(scratch, "ranks in %zu of %zu", shown, chains->count)
                                 : "flat ranks are good";
}

static const char *sketch_autocorrelation(struct sketch *sketch, const struct chains *chains,
                                          struct arena *scratch)
{
    struct plot *plot = sketch->plot;
    struct series_set set = gather(sketch, chains, first_counted(chains), scratch);
    size_t lags = MIN(set.length / 2, MAX_LAGS);
    plot->strips = has_strips(sketch, chains);
    plot->axis[ALONG_X].label = "lag";
    for (size_t c = 0; c < chains->count; c++) {
        struct series series = plot_add(plot, SERIES_LINE, chain_label(sketch, c), lags);
        draws_autocorrelation(set.values + c * set.length, set.length, lags, series.y);
        for (size_t lag = 0; lag < lags; lag++)
            series.x[lag] = lag;
    }
    plot->axis[ALONG_Y].range = (struct range){fmin(plot_range(plot, ALONG_Y).low, 0), 1};
    plot_mark(plot, (struct mark){ALONG_Y, .at = 0});
    return "autocorrelation";
}

/* Its height is the logarithm of its excess over 1, so that 1.1 is well clear of the target beside a start
 * at 3. */
static double height_of_rhat(double rhat)
{
    return 1 + log10(fmax((rhat - 1) / (RHAT_TARGET - 1), 0.35));
}

/* A quick run, or one that nobody watched, was checked too seldom for a curve. The gaps are filled from the
 * draws, earliest first, for as long as that is cheap. Returns how many checks there then are. */
static size_t gather_checks(const struct chains *chains, double *iteration, double *rhat)
{
    size_t count = 0, spent = 0, at = 0, gap = MAX(chains->iterations / FEWEST_CHECKS + 1, 4 * FEWEST_DRAWS);
    for (size_t i = 0; i < chains->checks; i++) {
        double next = fmin(chains->check_iteration[i], chains->iterations);
        while (at + gap < next && spent < DRAWS_TO_RECALL) {
            at += gap;
            spent += at * chains->count * chains->parameters;
            if (spent < DRAWS_TO_RECALL) {
                iteration[count] = at;
                rhat[count++] = chains_rhat_as_of(chains, at);
            }
        }
        at = next > at ? (size_t)next : at;
        iteration[count] = chains->check_iteration[i];
        rhat[count++] = chains->check_rhat[i];
    }
    return count;
}

static const char *sketch_rhat(struct sketch *sketch, const struct chains *chains, struct arena *scratch)
{
    static const char *heights[] = {"1.01", "1.1", "2", NULL};
    const double top = 3.45;
    struct plot *plot = sketch->plot;
    double *iteration = ARENA_NEW(scratch, double, chains->checks + FEWEST_CHECKS),
           *rhat = ARENA_NEW(scratch, double, chains->checks + FEWEST_CHECKS);
    size_t checks = gather_checks(chains, iteration, rhat);
    struct series line = plot_add(plot, checks > 1 ? SERIES_LINE : SERIES_MARKERS, NULL, checks);
    for (size_t i = 0; i < checks; i++) {
        line.x[i] = iteration[i];
        line.y[i] = isnan(rhat[i]) ? NAN : fmin(height_of_rhat(rhat[i]), top);
    }
    lay_out_iterations(plot, chains, iterations_so_far(chains, 0));
    plot->axis[ALONG_Y] = (struct axis){.range = {height_of_rhat(1), top}, .names = heights};
    plot_mark(plot, (struct mark){ALONG_Y, .at = height_of_rhat(RHAT_TARGET)});
    return isnan(chains->rhat_max) ? "Worst R-hat"
                                   : arena_printf(scratch, "Worst R-hat: %.3f", chains->rhat_max);
}

static const char *sketch_pairs(struct sketch *sketch, const struct chains *chains,
                                struct arena *scratch G_GNUC_UNUSED)
{
    return pairs_plot(sketch->plot, chains, sketch->focus.parameter,
                      chains_find(chains, sketch->focus.partner), sketch->focus.raw, first_counted(chains));
}

/* Each fills the plot and returns a few words for its title. */
static sketcher *const sketchers[VIEW_COUNT] = {
    [VIEW_TRACE] = sketch_trace, [VIEW_DENSITY] = sketch_density,
    [VIEW_RANK] = sketch_rank,   [VIEW_AUTOCORRELATION] = sketch_autocorrelation,
    [VIEW_RHAT] = sketch_rhat,   [VIEW_PAIRS] = sketch_pairs,
};

/* A derived parameter may have no values during warm-up. */
static bool lacks_draws(const struct chains *chains, struct chains_focus focus)
{
    if (focus.view == VIEW_TRACE)
        return chains->iterations < 2;
    size_t first = first_counted(chains);
    double value = NAN;
    if (chains->iterations >= 2 * FEWEST_DRAWS)
        draws_trace(chains->draws, 0, focus.parameter, focus.raw, first, first + 1, &value);
    return isnan(value);
}

const char *chains_plot(struct plot *plot, const struct chains *chains, struct chains_focus focus)
{
    SCRATCH(scratch);
    const char *words = lacks_draws(chains, focus)
                            ? "too few draws"
                            : sketchers[focus.view](&(struct sketch){focus, plot}, chains, &scratch);
    const char *name =
        arena_printf(&scratch, "%s%s", chains->names[focus.parameter], focus.raw ? ", raw" : "");
    if (focus.view == VIEW_RHAT)
        plot_title(plot, "%s", words);
    else
        plot_title(plot, "%s: %s", name, chains_pictures[focus.view].name);
    return focus.view == VIEW_RHAT || focus.columns < WIDE_TITLE
               ? arena_printf(&plot->arena, "%c%s", g_ascii_toupper(words[0]), words + 1)
               : arena_printf(&plot->arena, "%s: %s", name, words);
}

#define DRAWER(name, view)                                                                                   \
    static void name(struct plot *plot, const void *component, struct chosen_row chosen)                     \
    {                                                                                                        \
        chains_plot(plot, component, (struct chains_focus){view, chosen.row, .without_warmup = true});       \
    }

DRAWER(draw_trace, VIEW_TRACE)
DRAWER(draw_density, VIEW_DENSITY)
DRAWER(draw_rank, VIEW_RANK)
DRAWER(draw_autocorrelation, VIEW_AUTOCORRELATION)
DRAWER(draw_rhat, VIEW_RHAT)
DRAWER(draw_pairs, VIEW_PAIRS)

static void draw_raw_trace(struct plot *plot, const void *component, struct chosen_row chosen)
{
    chains_plot(plot, component,
                (struct chains_focus){VIEW_TRACE, chosen.row, .raw = true, .without_warmup = true});
}

static bool has_classes(const void *chains)
{
    return ((const struct chains *)chains)->classes > 1;
}

const struct picture_maker chains_pictures[] = {
    {"trace", "a parameter's kept draws, chain by chain", "parameters", draw_trace, .by_row = true},
    {"density", "a parameter's posterior in each chain", "parameters", draw_density, .by_row = true},
    {"rank", "the ranks of a parameter's draws in each chain", "parameters", draw_rank, .by_row = true},
    {"autocorrelation", "how a parameter's draws follow one another", "parameters", draw_autocorrelation,
     .by_row = true},
    {"rhat", "the worst R-hat as the run went on", "chains", .draw = draw_rhat},
    {"pairs", "a parameter against the one most correlated with it, and the divergences", "parameters",
     draw_pairs, .by_row = true},
    {"raw_trace", "the trace before classes are relabelled", "parameters", draw_raw_trace, true, has_classes},
    {0},
};
