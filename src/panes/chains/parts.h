/* What the files of the Chains pane share. */
#pragma once

#include "panes/chains/figures.h"
#include "panes/chains/ranking.h"
#include "panes/pane.h"

struct watch {
    struct workbench *workbench;
    struct entry *run;           /* or NULL */
    const struct chains *chains; /* of `choice.result`; NULL while there are none yet */
    bool ended;                  /* the run had ended when they were taken */
    struct figure_choice choice;
    struct ranking ranking;
    struct table_view by_chain;
    struct easel main, ranks, rhat;

    size_t pace;               /* among those on offer; 0 is full speed */
    size_t paced;              /* the number of the latest run that has been given the pace */
    struct request *extension; /* waits for `extended` to end */
    struct entry *extended;
};

/* Fills the tables from `chains`. */
void watch_tabulate(struct watch *watch, bool settled);

extern const struct action watch_actions[];

/* Gives new runs the pace, and starts an extension once its run has stopped. */
void watch_steer(struct watch *watch);

/* Steps a second, or 0. */
double watch_pace(const struct watch *watch);
