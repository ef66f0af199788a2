/* A plot, drawn in glyphs. */
#pragma once

#include "plot/plot.h"
#include "screen/grid.h"

void plot_view_draw(const struct plot *plot, struct area area);

/* For a box that draws its plot in a way of its own: lets it be written as a figure all the same. */
void plot_view_offer(const struct plot *plot, struct area area);
