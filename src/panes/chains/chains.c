/* The Chains pane: a verdict in words first, then the evidence. */
#include "panes/panes.h"

#include "panes/chains/parts.h"
#include "panes/entries.h"
#include "script/lesson.h"

#include <math.h>

enum { PARAMETERS, PLOT, OTHER_PLOT, BY_CHAIN, RANKS, RHAT, VERDICT };

enum { MAX_CHAIN_ROWS = 6, ROOM_FOR_FOOT = 15, ROOM_FOR_RANKS = 96 };

static void *open_watch(struct workbench *workbench)
{
    struct watch *watch = g_new0(struct watch, 1);
    watch->workbench = workbench;
    return watch;
}

static void close_watch(void *state)
{
    struct watch *watch = state;
    watch_forget(watch);
    watch_set_other(watch, NULL);
    entry_release(watch->run.entry);
    entry_release(watch->extended);
    request_free(watch->extension);
    g_free(watch);
}

static void update(void *state, bool showing)
{
    watch_steer(state);
    watch_update(state, showing);
}

static enum role verdict_role(const struct chains *chains)
{
    static const enum role roles[] = {
        [VERDICT_WARMING_UP] = ROLE_HEADING, [VERDICT_NOT_YET] = ROLE_WARNING,
        [VERDICT_SECOND_MODE] = ROLE_ERROR,  [VERDICT_EMPTY_CLASS] = ROLE_ERROR,
        [VERDICT_LABEL_SWAP] = ROLE_GOOD,    [VERDICT_CONVERGED] = ROLE_GOOD,
    };
    return roles[chains->verdict];
}

/* Empty outside a replay. */
static const char *place_in_replay(const struct watch *watch, struct arena *arena)
{
    const struct replay *replay = &watch->replay;
    if (!replay->frame[MAIN_RUN])
        return "";
    size_t iteration =
        MAX(watch->run.chains->iterations, watch->other.chains ? watch->other.chains->iterations : 0);
    return arena_printf(arena, " replayed, %zu of %zu, %s %g a second", iteration, replay->length,
                        !replay->playing   ? "held at"
                        : replay->backward ? "back at"
                                           : "at",
                        replay_speed(replay));
}

static void write_verdict(void *state, struct prose *prose)
{
    const struct watch *watch = state;
    SCRATCH(scratch);
    if (watch->run.chains) {
        prose_title(prose, verdict_role(watch->run.chains), "%s%s: %s", watch->run.entry->name,
                    place_in_replay(watch, &scratch), watch->run.chains->headline);
        prose_add(prose, ROLE_TEXT, "%s", watch->run.chains->explanation);
        return;
    }
    if (watch->run.entry)
        entry_write_progress(watch->run.entry, prose);
    else
        prose_add(prose, ROLE_TEXT,
                  "No chains have run yet. In 2 Model, choose the method mcmc and press %s.",
                  workbench_key(watch->workbench, "Model: run"));
    if (watch_pace(watch) > 0)
        prose_add(prose, ROLE_WARNING, "Runs are slowed to %g steps a second. %s speeds them up.",
                  watch_pace(watch), workbench_key(watch->workbench, "Chains: faster"));
}

/* Each plot's frame has its verdict, so the words give way. */
static void arrange_side_by_side(struct area area, struct area *places)
{
    places[PARAMETERS] = area_take_bottom(&area, MAX(area.height / 3, FRAME_ROWS + 3));
    places[PLOT] = area_take_left(&area, area.width / 2);
    places[OTHER_PLOT] = area;
}

static void arrange(void *state, struct area area, struct area *places)
{
    const struct watch *watch = state;
    if (!watch->run.chains) {
        places[VERDICT] = area;
        return;
    }
    if (watch->other.chains) {
        arrange_side_by_side(area, places);
        return;
    }
    /* A replay's words change at every frame, and must not move the plots. */
    int verdict = watch->replay.length ? FRAME_ROWS + 2 : box_height(write_verdict, state, area.width),
        strips = (int)watch->run.chains->count;
    places[VERDICT] = area_take_top(&area, CLAMP(verdict, FRAME_ROWS + 2, FRAME_ROWS + 4));
    /* Under a lesson there may be room only for the main things. */
    if (area.height < ROOM_FOR_FOOT) {
        places[PARAMETERS] = area_take_left(&area, 32);
        places[PLOT] = area;
        return;
    }
    bool wide = area.width >= ROOM_FOR_RANKS;
    int foot = MAX(CLAMP(strips, 4, MAX_CHAIN_ROWS) + 1 + FRAME_ROWS, area.height / 4);
    struct area left = area_take_left(&area, CLAMP(area.width * 43 / 100, 37, 60));
    places[BY_CHAIN] = area_take_bottom(&left, foot);
    places[PARAMETERS] = left;
    /* On a short screen the small plots give way, to leave two rows for each strip. */
    int spare = area.height - (2 * strips + 1 + FRAME_ROWS);
    struct area small = area_take_bottom(&area, spare >= foot - 3 ? MIN(spare, foot) : foot);
    places[PLOT] = area;
    if (wide && small.height == foot)
        places[RANKS] = area_take_left(&small, small.width * 45 / 100);
    places[RHAT] = small;
}

static void draw_parameters(void *state, struct area inside)
{
    struct watch *watch = state;
    SCRATCH(scratch);
    const char *order = watch->ranking.held ? "Order held" : "Worst first",
               *raw = watch->focus.raw ? ", raw" : "";
    if (watch->other.chains)
        frame_title(inside, ROLE_HEADING, "%s%s, in %s%s", order, raw, watch->run.entry->name,
                    place_in_replay(watch, &scratch));
    else
        frame_title(inside, verdict_role(watch->run.chains), "%s%s: %s", order, raw,
                    watch->run.chains->headline);
    ranking_draw(&watch->ranking, inside);
}

/* `beside` has no chains where one run is shown alone. */
static void draw_run(const struct watch *watch, struct shown_run *run, const struct shown_run *beside,
                     struct area inside)
{
    const char *name = watch->run.chains->names[watch->focus.parameter];
    struct plot_choice choice = {run->result, beside->result, watch->focus};
    choice.focus.parameter = chains_find(run->chains, name);
    choice.focus.zoom = zoom_stretch(watch->zoom, run->chains);
    if (choice.focus.parameter == SIZE_MAX) {
        frame_title(inside, ROLE_HEADING, "%s has no %s", run->entry->name, name);
        return;
    }
    plot_box_draw(&run->plot, choice, beside->chains ? run->entry->name : NULL, inside);
    const struct diagnostics *figures = &run->chains->diagnostics[choice.focus.parameter];
    if (beside->chains)
        frame_footer(inside, "%s: %s", run->chains->sampler, run->chains->headline);
    else if (watch->focus.view != VIEW_RHAT && !watch->focus.raw && isfinite(figures->mean))
        frame_footer(inside, "mean %.2f, 95%% in %.2f to %.2f", figures->mean, figures->lower,
                     figures->upper);
}

static void draw_plot(void *state, struct area inside)
{
    struct watch *watch = state;
    draw_run(watch, &watch->run, &watch->other, inside);
}

static void draw_other_plot(void *state, struct area inside)
{
    struct watch *watch = state;
    draw_run(watch, &watch->other, &watch->run, inside);
}

static void draw_by_chain(void *state, struct area inside)
{
    struct watch *watch = state;
    const struct chains *chains = watch->run.chains;
    g_autofree char *place = chains->open_ended
                                 ? g_strdup_printf("iteration %zu", chains->iterations)
                                 : g_strdup_printf("%zu of %zu", chains->iterations, chains->planned);
    if (watch_pace(watch) > 0 && !watch->replay.length)
        frame_title(inside, ROLE_WARNING, "%s, at %g steps/s", place, watch_pace(watch));
    else
        frame_title(inside, ROLE_HEADING, "%s: %s", chains->sampler, place);
    table_view_draw(&watch->by_chain, inside);
}

static void draw_ranks(void *state, struct area inside)
{
    struct watch *watch = state;
    struct chains_focus focus = {VIEW_RANK, watch->focus.parameter, .raw = watch->focus.raw};
    plot_box_draw(&watch->ranks, (struct plot_choice){watch->run.result, .focus = focus}, NULL, inside);
}

static void draw_rhat(void *state, struct area inside)
{
    struct watch *watch = state;
    plot_box_draw(&watch->rhat, (struct plot_choice){watch->run.result, .focus.view = VIEW_RHAT}, NULL,
                  inside);
}

static struct table_view *parameters_table(void *state)
{
    return &((struct watch *)state)->ranking.view;
}

static struct table_view *by_chain_table(void *state)
{
    return &((struct watch *)state)->by_chain;
}

/* Counts it in `known` too. */
static bool has_word(char **words, const char *word, size_t *known)
{
    bool found = g_strv_contains((const char *const *)words, word);
    *known += found;
    return found;
}

static struct entry *run_before(const struct watch *watch)
{
    const GPtrArray *entries = workbench_entries(watch->workbench);
    struct entry *before = NULL;
    for (size_t i = 0; i < entries->len && entries->pdata[i] != watch->run.entry; i++)
        before = entry_has_chains(entries->pdata[i]) ? entries->pdata[i] : before;
    return before;
}

/* The view is any of a picture's name, "overlaid", "raw", "replay" and "beside", with spaces between. */
static bool open_page(void *state, const struct lesson_page *page)
{
    struct watch *watch = state;
    watch_update(watch, false); /* the page may have just changed the run */
    g_auto(GStrv) words = g_strsplit(page->view ? page->view : "trace", " ", -1);
    size_t known = 0;
    watch->focus.overlaid = has_word(words, "overlaid", &known);
    watch->focus.raw = has_word(words, "raw", &known) && watch->run.chains && watch->run.chains->classes > 1;
    watch->focus.view = VIEW_TRACE;
    for (enum view view = 0; view < VIEW_COUNT; view++)
        if (has_word(words, chains_pictures[view].name, &known))
            watch->focus.view = view;
    watch->zoom = (struct zoom){0};
    watch_set_other(watch, has_word(words, "beside", &known) ? run_before(watch) : NULL);
    watch->wants_replay = has_word(words, "replay", &known) && !page->still;
    if (watch->wants_replay && watch->run.entry)
        job_set_pace(watch->run.entry->job, 0); /* so that it need not wait */
    ranking_follow_worst(&watch->ranking);
    if (watch->run.chains)
        watch_tabulate(watch, true);
    watch->ranking.picked = page->row;
    return known == g_strv_length(words);
}

const struct pane chains_pane = {
    PANE_CHAINS,
    "Chains",
    "Watch chains converge, and steer them",
    open_watch,
    close_watch,
    update,
    arrange,
    .boxes =
        {
            [PARAMETERS] = {"Worst first", draw_parameters, .table = parameters_table},
            [PLOT] = {"Trace", draw_plot},
            [OTHER_PLOT] = {"Other run", draw_other_plot},
            [BY_CHAIN] = {"Chains", draw_by_chain, .table = by_chain_table},
            [RANKS] = {"Ranks", draw_ranks},
            [RHAT] = {"Worst R-hat", draw_rhat},
            [VERDICT] = {"Chains", .write = write_verdict},
        },
    .actions = watch_actions,
    .open_page = open_page,
};
