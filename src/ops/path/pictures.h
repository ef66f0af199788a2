/* The plots of a path, for its result and for the Path pane. */
#pragma once

#include "ops/path/selection.h"

struct path_focus {
    size_t stop;
    size_t item;       /* which stands out from the faint others, or SIZE_MAX */
    bool alone;        /* and the others are left out */
    int columns, rows; /* about how much text the plot has room for, so that labels keep apart */
};

/* These two share their axis of lambda. */
void path_plot_effects(struct plot *plot, const struct path *path, struct path_focus focus);
void path_plot_criteria(struct plot *plot, const struct path *path, struct path_focus focus);

void path_plot_profiles(struct plot *plot, const struct path *path, struct path_focus focus);
