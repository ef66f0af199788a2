/* What the files of the Chains pane share. */
#pragma once

#include "panes/chains/plot_box.h"
#include "panes/chains/ranking.h"
#include "panes/chains/replay.h"
#include "panes/chains/zoom.h"
#include "panes/pane.h"

struct shown_run {
    struct entry *entry;         /* or NULL */
    struct result *result;       /* its latest snapshot, its result or a frame of its replay; or NULL */
    const struct chains *chains; /* of that */
    struct plot_box plot;
};

struct watch {
    struct workbench *workbench;
    struct shown_run run, other; /* the second is set beside the first */
    bool settled;                /* no more figures were on their way when these were taken */
    struct chains_focus focus;
    struct zoom zoom;
    struct replay replay;
    struct ranking ranking;
    struct table_view by_chain;
    struct plot_box ranks, rhat;

    size_t pace;               /* among those on offer; 0 is full speed */
    struct request *extension; /* waits for `extended` to end */
    struct entry *extended;
    bool wants_replay; /* as soon as the run has ended */
};

/* Fills the tables from `run.chains`. */
void watch_tabulate(struct watch *watch, bool settled);

/* Takes the latest of the runs or of their replay. */
void watch_update(struct watch *watch, bool showing);
/* Sets a run beside the one in view, or with NULL none. */
void watch_set_other(struct watch *watch, struct entry *entry);
void watch_forget(struct watch *watch);
void watch_start_replay(struct watch *watch);

extern const struct action watch_actions[];

/* Starts an extension once its run has stopped. */
void watch_steer(struct watch *watch);

/* Steps a second, or 0. */
double watch_pace(const struct watch *watch);
