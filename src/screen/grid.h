/* The screen as a grid of cells, and the rectangles of it that things are drawn in.
 * Drawing is clipped to its area and text is made safe, so no size or name can disturb the screen. */
#pragma once

#include "screen/glyphs.h"
#include "screen/theme.h"

struct cell {
    gunichar glyph;  /* 0 in the right half of a wide character */
    gunichar accent; /* a combining mark, or 0 */
    enum role role;
    bool plotted; /* it is as a plot left it */
};

struct plot;

/* Positions given with an area count from its own top left corner. */
struct area {
    struct grid *grid;
    int x, y, width, height;
    bool focused; /* it is in the box that has the keys */
};

/* A plot that a terminal may show in pixels, in place of the glyphs that were drawn for it. */
struct placed_plot {
    struct plot *plot;
    struct area area; /* with the axes and their numbers */
    struct area data; /* the series alone */
};

/* A part of the screen that answers a click: by calling `click`, or else as the key of that name would. */
struct target {
    struct area area;
    const char *key;                                         /* outlasts the frame */
    void (*click)(void *state, size_t index, double across); /* that runs from 0 to 1 over the area */
    void *state;
    size_t index;
};

struct grid {
    int width, height;
    struct cell *cells;
    enum glyphs glyphs;
    bool pixels;   /* the terminal can show plots in them */
    GArray *plots; /* if so, the placed plots, which it owns */
    GArray *targets;
    int caret_x, caret_y; /* where typing goes; negative when nothing is being typed */
    /* Optional: told of each plot that is drawn, and whether its box has the keys. */
    void (*take_plot)(void *state, const struct plot *plot, bool focused);
    void *take_plot_state;
};

/* Blanks the grid at a new size and returns all of it. A grid starts as {0}. */
struct area grid_reset(struct grid *grid, int width, int height);
void grid_clear(struct grid *grid);
struct cell *grid_cell(const struct grid *grid, int x, int y);

/* Copies the plot. */
void grid_place_plot(const struct plot *plot, struct area area, struct area data);
/* Whether anything has been drawn over it since. */
bool grid_covers(const struct placed_plot *placed);

void grid_add_target(struct target target);
/* The last that was added over that cell, or NULL. */
const struct target *grid_target_at(const struct grid *grid, int x, int y);
void grid_drop_targets(struct grid *grid);

/* One line for each row, without trailing spaces. The caller frees it. */
char *grid_text(const struct grid *grid);

struct area area_part(struct area area, int x, int y, int width, int height);
bool area_is_empty(struct area area);
/* Whether it holds that cell of the grid. */
bool area_holds(struct area area, int x, int y);

/* Each cuts a strip off one side of `area` and returns it. */
struct area area_take_top(struct area *area, int height);
struct area area_take_bottom(struct area *area, int height);
struct area area_take_left(struct area *area, int width);
struct area area_take_right(struct area *area, int width);

void area_put(struct area area, int x, int y, enum role role, gunichar glyph);
void area_fill(struct area area, enum role role, gunichar glyph);
/* Marks what is already there as selected. */
void area_select(struct area area);
void area_place_caret(struct area area, int x, int y);

/* Each returns the column after the text. Text that is cut short ends in an ellipsis. */
int area_print(struct area area, int x, int y, enum role role, const char *text);
__attribute__((format(printf, 5, 6))) int area_printf(struct area area, int x, int y, enum role role,
                                                      const char *format, ...);
/* Against the right edge. Returns the column where the text starts. */
int area_print_right(struct area area, int y, enum role role, const char *text);

enum { FRAME_COLUMNS = 4, FRAME_ROWS = 2 };

/* Blanks the area, draws a frame (a heavy one if it is focused) and returns what is inside the margins. */
struct area area_frame(struct area area);
/* The bottom edge of the frame around `inside`. */
struct area frame_foot(struct area inside);
/* These write on the frame around `inside`: at the top left, and at the bottom right. */
__attribute__((format(printf, 3, 4))) void frame_title(struct area inside, enum role role, const char *format,
                                                       ...);
__attribute__((format(printf, 2, 3))) void frame_footer(struct area inside, const char *format, ...);
