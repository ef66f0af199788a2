/* Puts a grid on the curses screen, which sends the terminal only what has changed. */
#pragma once

#include "screen/grid.h"

/* False if the terminal has no colours or NO_COLOR is set. */
bool output_has_colour(void);

void output_use_theme(const struct theme *theme);
void output_show(const struct grid *grid);
