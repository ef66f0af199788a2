/* Keeps what the Chains pane shows in step with the runs, or with their replay. */
#include "panes/chains/parts.h"

#include "panes/entries.h"

#include <math.h>

enum { BAR_WIDTH = 6 };

static struct table *tabulate_chains(const struct chains *chains)
{
    g_autoptr(GString) bar = g_string_new("");
    glyphs_append_bar(bar, chains->done, BAR_WIDTH, U'░');
    struct table *table = table_new(0);
    for (size_t c = 0; c < chains->count; c++) {
        const struct chain_status *status = &chains->status[c];
        bool recalled = isnan(status->step_size);
        table_add_row(table);
        table_put_integer(table, "#", c + 1);
        table_put_text(table, "done", bar->str);
        if (!recalled)
            table_put_number(table, "step", status->step_size);
        table_put_integer(table, "diverged", status->divergences);
        if (recalled)
            continue;
        table_put_number(table, "accept", status->acceptance);
        table_put_number(table, "passes", status->steps);
        if (chains->classes > 1)
            table_put_integer(table, "relabelled", status->relabelled_draws);
        if (!isnan(status->saturated)) {
            table_put_integer(table, "saturated", status->saturated);
            table_put_number(table, "ebfmi", status->ebfmi);
        }
    }
    return table;
}

void watch_tabulate(struct watch *watch, bool settled)
{
    struct other_run other = {watch->other.entry ? watch->other.entry->name : NULL, watch->other.chains};
    ranking_show(&watch->ranking, watch->run.chains, other, watch->focus.raw, settled);
    table_view_take(&watch->by_chain, tabulate_chains(watch->run.chains));
}

/* Returns whether that is a change. */
static bool show(struct shown_run *run, struct result *result)
{
    if (result == run->result)
        return false;
    result_release(run->result);
    run->result = result_hold(result);
    run->chains = result ? result_component(result, "chains") : NULL;
    if (!result)
        plot_box_clear(&run->plot);
    return true;
}

void watch_set_other(struct watch *watch, struct entry *entry)
{
    replay_clear(&watch->replay);
    show(&watch->other, NULL);
    entry_replace(&watch->other.entry, entry);
    if (watch->run.chains)
        watch_tabulate(watch, watch->settled);
}

void watch_forget(struct watch *watch)
{
    ranking_clear(&watch->ranking);
    table_view_clear(&watch->by_chain);
    replay_clear(&watch->replay);
    plot_box_clear(&watch->ranks);
    plot_box_clear(&watch->rhat);
    show(&watch->run, NULL);
    watch->zoom = (struct zoom){0};
    watch->focus.raw = false;
    watch->focus.partner = NULL;
}

/* Held; or NULL until it has chains. */
static struct result *latest_of(const struct entry *entry)
{
    HELD_RESULT(result) = entry_result(entry);
    return result && result_component(result, "chains") ? g_steal_pointer(&result) : NULL;
}

void watch_start_replay(struct watch *watch)
{
    size_t length = 0;
    for (size_t r = 0; r < RUNS_SHOWN; r++) {
        HELD_RESULT(result) = latest_of(r == MAIN_RUN ? watch->run.entry : watch->other.entry);
        if (result)
            length = MAX(length, ((const struct chains *)result_component(result, "chains"))->iterations);
    }
    replay_start(&watch->replay, length);
}

static void choose_runs(struct watch *watch)
{
    struct entry *entry = workbench_subject_or_latest(watch->workbench, entry_has_chains);
    if (entry != watch->run.entry) {
        watch_forget(watch);
        entry_replace(&watch->run.entry, entry);
        watch->wants_replay = false;
    }
    struct entry *other = watch->other.entry;
    if (other &&
        (other == entry || !g_ptr_array_find((GPtrArray *)workbench_entries(watch->workbench), other, NULL)))
        watch_set_other(watch, NULL);
}

static void show_runs(struct watch *watch, struct result *const runs[RUNS_SHOWN], bool settled)
{
    bool first_sight = !watch->run.chains, changed = show(&watch->run, runs[MAIN_RUN]);
    changed |= show(&watch->other, runs[OTHER_RUN]);
    if (changed || settled != watch->settled)
        watch_tabulate(watch, settled);
    watch->settled = settled;
    const struct chains *chains = watch->run.chains;
    if (first_sight && chains && chains->derived)
        ranking_pick(&watch->ranking, chains->parameters - 1);
}

void watch_update(struct watch *watch, bool showing)
{
    choose_runs(watch);
    struct replay *replay = &watch->replay;
    bool ended = !entry_is_working(watch->run.entry);
    HELD_RESULT(latest) = latest_of(watch->run.entry);
    HELD_RESULT(other) = latest_of(watch->other.entry);
    if (!latest) {
        watch_forget(watch);
        return;
    }
    if (watch->wants_replay && ended) {
        watch->wants_replay = false;
        watch_start_replay(watch);
    }
    struct result *const runs[RUNS_SHOWN] = {latest, other};
    if (replay->length && showing)
        replay_update(replay, runs);
    if (replay->playing && showing)
        session_wake(workbench_session(watch->workbench));
    show_runs(watch, replay->frame[MAIN_RUN] ? replay->frame : runs, ended && !replay->playing);
    bool moving = replay->playing || job_status(watch->run.entry->job).state == JOB_RUNNING;
    watch->focus.parameter = ranking_parameter(&watch->ranking, moving);
}
