/* How series look on paper. Colour, dashes and markers each tell them apart, so that none is needed. */
#pragma once

#include "plot/paper.h"
#include "plot/plot.h"

enum {
    INK_TEXT = 0x1F2328,
    INK_FAINT = 0x59616B,
    INK_GRID = 0xE6E8EB,
    INK_CAUTION = 0xB3261E,
    INK_PAPER = 0xFFFFFF
};

/* A frame on the page, and the values at its edges. */
struct window {
    struct frame frame;
    struct range x, y;
};

struct spot window_spot(const struct window *window, double x, double y);
bool window_holds(const struct window *window, struct spot spot);

void pens_draw_series(struct paper *paper, const struct plot *plot, const struct series *series,
                      const struct window *window);

enum { KEY_WIDTH = 20 };

/* For a legend: a sample of a series, with those of its companions that have no label. */
void pens_draw_key(struct paper *paper, const struct plot *plot, const struct series *series,
                   struct spot centre);
