/* The keys of the Chains pane: how a run is looked at, and how it is steered. */
#include "panes/chains/parts.h"

#include "panes/entries.h"

#include <math.h>

static const double paces[] = {0, 30, 10, 3, 1};

enum { FEWEST_MORE_DRAWS = 500, SKIPS = 20 };

double watch_pace(const struct watch *watch)
{
    return paces[watch->pace];
}

static bool has_chains(void *state)
{
    return ((struct watch *)state)->run.chains;
}

static bool has_classes(void *state)
{
    return has_chains(state) && ((struct watch *)state)->run.chains->classes > 1;
}

static bool has_run(void *state)
{
    return ((struct watch *)state)->run.entry;
}

static bool is_working(void *state)
{
    return entry_is_working(((struct watch *)state)->run.entry);
}

static bool is_paused(void *state)
{
    return has_run(state) && job_status(((struct watch *)state)->run.entry->job).state == JOB_PAUSED;
}

static bool is_running(void *state)
{
    return is_working(state) && !is_paused(state);
}

static bool is_replaying(void *state)
{
    return ((struct watch *)state)->replay.length;
}

static bool can_replay(void *state)
{
    return has_chains(state) && !is_working(state) && !is_replaying(state);
}

static bool is_playing(void *state)
{
    return ((struct watch *)state)->replay.playing;
}

static bool is_held(void *state)
{
    return is_replaying(state) && !is_playing(state);
}

static bool has_ended(void *state)
{
    return can_replay(state) || is_replaying(state);
}

static bool shows_trace(void *state)
{
    return has_chains(state) && ((struct watch *)state)->focus.view == VIEW_TRACE;
}

static bool is_zoomed(void *state)
{
    return shows_trace(state) && ((struct watch *)state)->zoom.span;
}

static bool shows_pairs(void *state)
{
    return has_chains(state) && ((struct watch *)state)->focus.view == VIEW_PAIRS;
}

static void start_replay(void *state)
{
    watch_start_replay(state);
}

static void end_replay(void *state)
{
    replay_clear(&((struct watch *)state)->replay);
}

/* One that is not under way is begun, and held at its end. */
static struct replay *replay_of(struct watch *watch)
{
    if (!is_replaying(watch)) {
        watch_start_replay(watch);
        replay_step(&watch->replay, (double)watch->replay.length);
    }
    return &watch->replay;
}

static void hold(void *state)
{
    replay_step(replay_of(state), 0);
}

static void play(void *state)
{
    replay_play(replay_of(state), false);
}

static void play_backward(void *state)
{
    replay_play(replay_of(state), true);
}

static void step_back(void *state)
{
    replay_step(replay_of(state), -1);
}

static void step_forward(void *state)
{
    replay_step(replay_of(state), 1);
}

static void skip_back(void *state)
{
    struct replay *replay = replay_of(state);
    replay_step(replay, -ceil((double)replay->length / SKIPS));
}

static void skip_forward(void *state)
{
    struct replay *replay = replay_of(state);
    replay_step(replay, ceil((double)replay->length / SKIPS));
}

static void narrow(void *state)
{
    struct watch *watch = state;
    const struct chains *chains = watch->run.chains;
    zoom_in(&watch->zoom, chains, watch->focus.without_warmup && chains_kept(chains) ? chains->warmup : 0);
}

static void widen(void *state)
{
    zoom_out(&((struct watch *)state)->zoom, ((struct watch *)state)->run.chains);
}

static void pan_earlier(void *state)
{
    zoom_pan(&((struct watch *)state)->zoom, ((struct watch *)state)->run.chains, false);
}

static void pan_later(void *state)
{
    zoom_pan(&((struct watch *)state)->zoom, ((struct watch *)state)->run.chains, true);
}

static void switch_partner(void *state)
{
    struct watch *watch = state;
    const char *name = g_intern_string(watch->run.chains->names[watch->focus.parameter]);
    watch->focus.partner = watch->focus.partner == name ? NULL : name;
    if (watch->focus.partner)
        workbench_say(watch->workbench, ROLE_TEXT, "Move to another parameter, to see it against %s.", name);
    else
        workbench_say(watch->workbench, ROLE_TEXT, "Each parameter is shown against its most correlated.");
}

static void pick_other(void *state, const struct table *table, size_t row)
{
    struct watch *watch = state;
    struct entry *entry = session_find(workbench_session(watch->workbench), table_text(table, "name", row));
    watch_set_other(watch, entry);
    entry_release(entry);
}

/* The latest run comes first, and if it is the only one there is nothing to ask. */
static void switch_other(void *state)
{
    struct watch *watch = state;
    if (watch->other.entry) {
        watch_set_other(watch, NULL);
        return;
    }
    const GPtrArray *entries = workbench_entries(watch->workbench);
    struct table *table = table_new(0);
    for (size_t i = entries->len; i-- > 0;) {
        const struct entry *entry = entries->pdata[i];
        HELD_RESULT(result) =
            entry != watch->run.entry && entry_has_chains(entry) ? entry_result(entry) : NULL;
        if (!result)
            continue;
        table_add_row(table);
        table_put_text(table, "name", entry->name);
        table_put_text(table, "what it is", result->title);
    }
    if (table->rows > 1) {
        workbench_offer(watch->workbench,
                        (struct menu){"Run to set beside", table, .pick = pick_other, .state = watch});
        return;
    }
    if (table->rows)
        pick_other(watch, table, 0);
    else
        workbench_say(watch->workbench, ROLE_WARNING, "There is no other run to set beside this one.");
    table_free(table);
}

static void next_view(void *state)
{
    struct watch *watch = state;
    watch->focus.view = (watch->focus.view + 1) % VIEW_COUNT;
}

static void previous_view(void *state)
{
    struct watch *watch = state;
    watch->focus.view = (watch->focus.view + VIEW_COUNT - 1) % VIEW_COUNT;
}

static void switch_strips(void *state)
{
    ((struct watch *)state)->focus.overlaid ^= true;
}

static void switch_warmup(void *state)
{
    ((struct watch *)state)->focus.without_warmup ^= true;
}

static void switch_raw(void *state)
{
    struct watch *watch = state;
    watch->focus.raw ^= true;
    watch_tabulate(watch, true);
    workbench_say(watch->workbench, ROLE_TEXT, "%s",
                  watch->focus.raw ? "Raw draws, as sampled: chains may number the same classes differently."
                                   : "Relabelled draws: classes are numbered alike in every chain.");
}

static void follow_worst(void *state)
{
    ranking_follow_worst(&((struct watch *)state)->ranking);
    watch_tabulate(state, true);
}

static void switch_pause(void *state)
{
    struct watch *watch = state;
    workbench_show_lua(watch->workbench, "ogive.job(\"%s\"):%s()", watch->run.entry->name,
                       is_paused(watch) ? "resume" : "pause");
    job_pause(watch->run.entry->job, !is_paused(watch));
}

static void stop(void *state)
{
    workbench_stop(((struct watch *)state)->workbench, ((struct watch *)state)->run.entry);
}

static void set_pace(struct watch *watch, size_t pace)
{
    watch->pace = MIN(pace, G_N_ELEMENTS(paces) - 1);
    session_pace_sampling(workbench_session(watch->workbench), watch_pace(watch));
    if (is_working(watch)) {
        job_set_pace(watch->run.entry->job, watch_pace(watch));
        workbench_show_lua(watch->workbench, "ogive.job(\"%s\"):pace(%g)", watch->run.entry->name,
                           watch_pace(watch));
    } else if (watch->pace == 0) {
        workbench_say(watch->workbench, ROLE_TEXT, "Full speed.");
    } else {
        workbench_say(watch->workbench, ROLE_TEXT, "Steps a second: %g, for the runs to come.",
                      watch_pace(watch));
    }
}

static void slower(void *state)
{
    struct watch *watch = state;
    if (is_replaying(watch))
        replay_change_speed(&watch->replay, -1);
    else
        set_pace(watch, watch->pace + 1);
}

static void faster(void *state)
{
    struct watch *watch = state;
    if (is_replaying(watch))
        replay_change_speed(&watch->replay, 1);
    else
        set_pace(watch, MAX(watch->pace, 1) - 1);
}

void watch_steer(struct watch *watch)
{
    if (watch->extension && !entry_is_working(watch->extended)) {
        HELD_RESULT(result) = entry_result(watch->extended);
        request_set_input(watch->extension, watch->extended->name, result);
        if (result)
            workbench_start(watch->workbench, g_steal_pointer(&watch->extension));
        g_clear_pointer(&watch->extension, request_free);
        entry_replace(&watch->extended, NULL);
    }
}

static bool extend_by(void *state, const char *draws, struct error *error)
{
    struct watch *watch = state;
    if (!watch->run.entry)
        return fail(error, "The run is no longer in the workspace.");
    struct request *request = request_new(operation_find("extend"));
    if (!request_set(request, "draws", draws, error)) {
        request_free(request);
        return false;
    }
    request_free(watch->extension);
    watch->extension = request;
    entry_replace(&watch->extended, watch->run.entry);
    job_stop(watch->run.entry->job);
    return true;
}

/* The offer doubles what has been kept. */
static void extend(void *state)
{
    struct watch *watch = state;
    g_autofree char *offer = g_strdup_printf("%zu", MAX(chains_kept(watch->run.chains), FEWEST_MORE_DRAWS));
    workbench_ask(watch->workbench,
                  (struct question){"More draws for each chain", offer, extend_by, .state = watch});
}

static void choose_run(void *state)
{
    workbench_offer_entries(((struct watch *)state)->workbench, "Runs", entry_has_chains);
}

const struct action watch_actions[] = {
    {"next view", "v", "view", "Show the trace, density, ranks, autocorrelation, R-hat or pairs", next_view,
     has_chains},
    {"previous view", "V", NULL, "Go back a view", previous_view, has_chains},
    {"pause", "Space", "pause", "Hold the run where it is", switch_pause, is_running},
    {"resume", "Space", "resume", "Let the run go on", switch_pause, is_paused},
    {"stop and keep", "^C", "stop", "End the run and keep its draws", stop, is_working},
    {"replay", "p", "replay", "Play the run again, with R-hat as it stood", start_replay, can_replay},
    {"hold replay", "Space", "hold", "Hold the replay where it is", hold, is_playing},
    {"play on", "Space", "play", "Play the replay forward", play, is_held},
    {"play backward", "b", NULL, "Play the run backward", play_backward, has_ended},
    {"step back", ",", NULL, "Go back one iteration", step_back, has_ended},
    {"step forward", ".", NULL, "Go on one iteration", step_forward, is_replaying},
    {"skip back", "<", "skip", "Go back a twentieth of the run", skip_back, is_replaying},
    {"skip forward", ">", "skip", "Go on a twentieth of the run", skip_forward, is_replaying},
    {"end replay", "p", "end replay", "Show the finished run again", end_replay, is_replaying},
    {"earlier iterations", "(", "pan", "Move the zoomed trace to earlier iterations", pan_earlier, is_zoomed},
    {"later iterations", ")", "pan", "Move it to later ones", pan_later, is_zoomed},
    {"pair with", "a", "against", "Show every parameter against this one, or stop", switch_partner,
     shows_pairs},
    {"extend", "e", "extend", "Add draws to each chain, as a new result", extend, has_chains},
    {"slower", "-", "pace", "Slow the run, so that a class can follow it", .run = slower},
    {"faster", "+ =", "pace", "Speed it up again", .run = faster},
    {"raw or relabelled", "x", "raw", "Switch between the draws as sampled and relabelled", switch_raw,
     has_classes},
    {"zoom in on iterations", "i", "in, out", "Show half as many iterations in the trace", narrow,
     shows_trace},
    {"zoom out of iterations", "I", "in, out", "Show twice as many", widen, shows_trace},
    {"side by side", "c", "beside", "Set another run beside this one, or take it away", switch_other,
     has_chains},
    {"lanes or overlaid", "o", "overlay", "Give each chain a strip, or lay them over one another",
     switch_strips, has_chains},
    {"warm-up", "w", "warm-up", "Show or hide the warm-up in the trace", switch_warmup, has_chains},
    {"follow the worst", "f", NULL, "Rank afresh, and stay on the worst parameter", follow_worst, has_chains},
    {"choose run", "r", NULL, "Look at another run", choose_run, has_run},
    {0},
};
