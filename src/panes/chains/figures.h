/* The plots of a run of chains. They are worked out by a chore, since a run may hold millions of draws. */
#pragma once

#include "ops/result.h"
#include "plot/plot.h"
#include "screen/chore.h"
#include "screen/grid.h"

enum view { VIEW_TRACE, VIEW_DENSITY, VIEW_RANK, VIEW_AUTOCORRELATION, VIEW_RHAT, VIEW_COUNT };

struct figure_choice {
    struct result *result; /* has the facet "chains" */
    enum view view;
    size_t parameter;
    bool raw, overlaid, without_warmup;
};

/* It starts as {0}. */
struct figure {
    struct sketch *sketch; /* the latest that is ready */
    struct chore chore;
};

/* Draws the latest sketch in a frame, and asks for another if that is not the one chosen. */
void figure_draw(struct figure *figure, struct figure_choice choice, struct area inside);
void figure_clear(struct figure *figure);
