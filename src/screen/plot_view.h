/* A plot, drawn in glyphs. */
#pragma once

#include "plot/plot.h"
#include "screen/grid.h"

void plot_view_draw(const struct plot *plot, struct area area);
