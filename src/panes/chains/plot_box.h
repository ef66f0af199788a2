/* The plots of a run of chains. They are worked out by a background task, since a run may hold millions of
 * draws. */
#pragma once

#include "ops/fit/traces.h"
#include "screen/background.h"
#include "screen/grid.h"

/* The results have the component "chains". */
struct plot_choice {
    struct result *result;
    struct result *beside;     /* the run that it is compared with, or NULL */
    struct chains_focus focus; /* but for its size and `beside`; `partner` is interned */
};

/* It starts as {0}. */
struct plot_box {
    struct chosen_plot *shown; /* the latest that is ready */
    struct background_task background;
};

/* Draws the latest plot in a frame, and asks for another if that is not the one chosen. The title starts
 * with `run`, unless that is NULL. */
void plot_box_draw(struct plot_box *box, struct plot_choice choice, const char *run, struct area inside);
void plot_box_clear(struct plot_box *box);
