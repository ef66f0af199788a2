#include "panes/chains/figures.h"

#include "estimate/mcmc/chains.h"
#include "screen/plot_view.h"

#include <math.h>
#include <string.h>

enum { MOST_LAGS = 40, MOST_RANK_BINS = 30, FEWEST_DRAWS = 4, WIDE_TITLE = 36 };

struct sketch {
    struct figure_choice choice;
    int width, height;
    struct plot *plot;
    const char *title; /* in the plot's arena */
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
        chains_trace(chains, c, sketch->choice.parameter, sketch->choice.raw, trace);
        memcpy(set.values + c * set.length, trace + first, set.length * sizeof(double));
    }
    return set;
}

/* The draws that count: those kept, or until there are a few, the later half of the warm-up so far. */
static size_t first_counted(const struct chains *chains)
{
    return chains->iterations >= chains->warmup + FEWEST_DRAWS ? chains->warmup : chains->iterations / 2;
}

static bool has_lanes(const struct sketch *sketch, const struct chains *chains)
{
    return !sketch->choice.overlaid && (int)chains->count <= sketch->height;
}

static const char *chain_label(struct plot *plot, size_t chain)
{
    return arena_printf(&plot->arena, "%zu", chain + 1);
}

static void lay_out_iterations(struct plot *plot, const struct chains *chains, size_t first)
{
    plot->axis[ALONG_X] =
        (struct axis){"iteration", .range = {first, MAX(chains->planned, chains->iterations)}};
    if (first < chains->warmup)
        plot_mark(plot, (struct mark){ALONG_X, chains->warmup, "warm-up", "kept"});
}

/* A line through every draw would be a solid band, so it goes through about one for each dot across. */
static const char *sketch_trace(struct sketch *sketch, const struct chains *chains, struct arena *scratch)
{
    struct plot *plot = sketch->plot;
    bool cut = sketch->choice.without_warmup && chains->iterations > chains->warmup;
    struct series_set set = gather(sketch, chains, cut ? chains->warmup : 0, scratch);
    lay_out_iterations(plot, chains, set.first);
    plot->lanes = has_lanes(sketch, chains);
    size_t points = (size_t)MAX(sketch->width, 1) * (plot->lanes ? 2 : 1);
    size_t stride = 1 + (MAX(chains->planned, chains->iterations) - set.first) / points;
    for (size_t c = 0; c < chains->count; c++) {
        struct series line =
            plot_add(plot, SERIES_LINE, chain_label(plot, c), (set.length + stride - 1) / stride);
        for (size_t i = 0; i < line.count; i++) {
            line.x[i] = set.first + i * stride;
            line.y[i] = set.values[c * set.length + i * stride];
        }
    }
    struct range range = plot_range(plot, ALONG_Y);
    return plot->lanes ? arena_printf(scratch, "lanes %.2f to %.2f", range.low, range.high)
                       : "chains overlaid";
}

static const char *sketch_density(struct sketch *sketch, const struct chains *chains, struct arena *scratch)
{
    struct series_set set = gather(sketch, chains, first_counted(chains), scratch);
    sketch->plot->lanes = has_lanes(sketch, chains);
    sketch->plot->axis[ALONG_Y].range.low = 0;
    for (size_t c = 0; c < chains->count; c++)
        plot_add_density(sketch->plot, chain_label(sketch->plot, c), set.values + c * set.length, set.length);
    return "density";
}

static const char *sketch_rank(struct sketch *sketch, const struct chains *chains, struct arena *scratch)
{
    struct plot *plot = sketch->plot;
    struct series_set set = gather(sketch, chains, first_counted(chains), scratch);
    size_t total = chains->count * set.length, bins = CLAMP(sketch->width - 2, 1, MOST_RANK_BINS);
    double *ranks = ARENA_NEW(scratch, double, total);
    draws_rank(set.values, total, ranks);
    /* Bars would hide one another, so only the chains that can have a lane are shown. */
    size_t shown = MIN(chains->count, (size_t)sketch->height);
    for (size_t c = 0; c < shown; c++)
        plot_add_histogram(plot, chain_label(plot, c), ranks + c * set.length, set.length,
                           (struct range){0.5, total + 0.5}, bins);
    plot->lanes = true;
    plot->axis[ALONG_X].low_end = "low";
    plot->axis[ALONG_X].high_end = "high";
    /* Even ranks fill half of a lane. */
    plot->axis[ALONG_Y].range.high = fmax(plot_range(plot, ALONG_Y).high, 2.0 * set.length / bins);
    return shown < chains->count ? arena_printf(scratch, "ranks in %zu of %zu", shown, chains->count)
                                 : "flat ranks are good";
}

static const char *sketch_autocorrelation(struct sketch *sketch, const struct chains *chains,
                                          struct arena *scratch)
{
    struct plot *plot = sketch->plot;
    struct series_set set = gather(sketch, chains, first_counted(chains), scratch);
    size_t lags = MIN(set.length / 2, MOST_LAGS);
    plot->lanes = has_lanes(sketch, chains);
    plot->axis[ALONG_X].label = "lag";
    for (size_t c = 0; c < chains->count; c++) {
        struct series series = plot_add(plot, SERIES_LINE, chain_label(plot, c), lags);
        draws_autocorrelation(set.values + c * set.length, set.length, lags, series.y);
        for (size_t lag = 0; lag < lags; lag++)
            series.x[lag] = lag;
    }
    plot->axis[ALONG_Y].range = (struct range){fmin(plot_range(plot, ALONG_Y).low, 0), 1};
    plot_mark(plot, (struct mark){ALONG_Y, .at = 0});
    return "autocorrelation";
}

/* The scale stops short of the first wild values, or the last steps down to the target would not show. */
static const char *sketch_rhat(struct sketch *sketch, const struct chains *chains, struct arena *scratch)
{
    struct plot *plot = sketch->plot;
    struct series line = plot_add(plot, SERIES_LINE, NULL, chains->checks);
    size_t early = chains->checks / 4;
    double top =
        fmax(1 + 5 * (RHAT_TARGET - 1), range_of(chains->check_rhat + early, chains->checks - early).high);
    for (size_t i = 0; i < chains->checks; i++) {
        line.x[i] = chains->check_iteration[i];
        line.y[i] = chains->check_rhat[i];
    }
    lay_out_iterations(plot, chains, 0);
    plot->axis[ALONG_Y].range = (struct range){1, top};
    plot_mark(plot, (struct mark){ALONG_Y, .at = RHAT_TARGET});
    return isnan(chains->rhat_max) ? "Worst R-hat"
                                   : arena_printf(scratch, "Worst R-hat: %.3f", chains->rhat_max);
}

/* Each fills the plot and returns a few words for its title. */
static const char *(*const sketchers[VIEW_COUNT])(struct sketch *, const struct chains *, struct arena *) = {
    [VIEW_TRACE] = sketch_trace, [VIEW_DENSITY] = sketch_density,
    [VIEW_RANK] = sketch_rank,   [VIEW_AUTOCORRELATION] = sketch_autocorrelation,
    [VIEW_RHAT] = sketch_rhat,
};

static void make_sketch(void *parcel)
{
    struct sketch *sketch = parcel;
    const struct figure_choice *choice = &sketch->choice;
    const struct chains *chains = result_facet(choice->result, "chains");
    SCRATCH(scratch);
    sketch->plot = plot_new();
    const char *words = chains->iterations < 2 * FEWEST_DRAWS
                            ? "too few draws"
                            : sketchers[choice->view](sketch, chains, &scratch);
    if (choice->view == VIEW_RHAT || sketch->width < WIDE_TITLE)
        sketch->title = arena_printf(&sketch->plot->arena, "%c%s", g_ascii_toupper(words[0]), words + 1);
    else
        sketch->title = arena_printf(&sketch->plot->arena, "%s%s: %s", chains->names[choice->parameter],
                                     choice->raw ? ", raw" : "", words);
}

static void free_sketch(void *parcel)
{
    struct sketch *sketch = parcel;
    plot_free(sketch->plot);
    result_release(sketch->choice.result);
    g_free(sketch);
}

static bool is_current(const struct sketch *sketch, struct figure_choice choice, struct area area)
{
    const struct figure_choice *made = &sketch->choice;
    return sketch->width == area.width && sketch->height == area.height && made->result == choice.result &&
           made->view == choice.view && made->parameter == choice.parameter && made->raw == choice.raw &&
           made->overlaid == choice.overlaid && made->without_warmup == choice.without_warmup;
}

void figure_draw(struct figure *figure, struct figure_choice choice, struct area inside)
{
    static const struct chore_kind kind = {make_sketch, free_sketch};
    struct sketch *made = chore_collect(&figure->chore);
    if (made) {
        g_clear_pointer(&figure->sketch, free_sketch);
        figure->sketch = made;
    }
    if (!chore_is_pending(&figure->chore) &&
        !(figure->sketch && is_current(figure->sketch, choice, inside))) {
        result_hold(choice.result);
        struct sketch wanted = {choice, inside.width, .height = inside.height};
        chore_send(&figure->chore, &kind, g_memdup2(&wanted, sizeof wanted));
    }
    if (figure->sketch) {
        frame_title(inside, ROLE_HEADING, "%s", figure->sketch->title);
        plot_view_draw(figure->sketch->plot, inside);
    }
}

void figure_clear(struct figure *figure)
{
    chore_cancel(&figure->chore);
    g_clear_pointer(&figure->sketch, free_sketch);
}
