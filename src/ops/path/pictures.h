/* The plots of a path, for its result and for the Path pane. */
#pragma once

#include "ops/path/selection.h"

struct path_focus {
    size_t stop;
    size_t item;          /* which is marked out, or SIZE_MAX */
    bool alone;           /* and the others are left out */
    int columns, rows;    /* about how much text the plot has room for, so that labels keep apart */
    const size_t *effect; /* the ones to draw, or NULL for all */
    size_t effects;
};

/* These two share their axis of lambda. */
void path_plot_effects(struct plot *plot, const struct path *path, struct path_focus focus);
void path_plot_criteria(struct plot *plot, const struct path *path, struct path_focus focus);

void path_plot_profiles(struct plot *plot, const struct path *path, struct path_focus focus);
