#include "plot/heat_map.h"

#include "plot/chart.h"

#include <math.h>

static const double ROW_HEIGHT = 12, CELL_WIDTH = 40, NAME_WIDTH = 80, GAP = 4, PANEL_GAP = 14;
static const double DARK = 0.75; /* from here, a number is written in the paper's colour */

/* A longer list goes on in another panel. */
enum { MAX_ROWS = 50, MAX_PANELS_ACROSS = 4 };

static size_t count_panels(const struct plot *plot)
{
    return MIN((plot_series(plot, 0)->count + MAX_ROWS - 1) / MAX_ROWS, MAX_PANELS_ACROSS);
}

static size_t rows_in_panel(const struct plot *plot)
{
    return (plot_series(plot, 0)->count + count_panels(plot) - 1) / count_panels(plot);
}

struct spot heat_map_size(const struct plot *plot)
{
    return (struct spot){(double)count_panels(plot) *
                             (NAME_WIDTH + PANEL_GAP + CELL_WIDTH * plot->series->len),
                         ROW_HEIGHT * (double)(rows_in_panel(plot) + 1)};
}

static void draw_cell(struct paper *paper, struct frame cell, double value, double size)
{
    double strength = fmin(fabs(value), 1);
    paper_rectangle(paper,
                    (struct frame){cell.left + 0.4, cell.top + 0.4, cell.right - 0.4, cell.bottom - 0.4},
                    (struct ink){INK_SERIES + (value < 0), .transparency = 1 - strength});
    g_autofree char *text = g_strdup_printf("%s%.2f", value <= -0.005 ? "−" : "", fabs(value));
    struct lettering lettering = {size,
                                  strength > DARK  ? INK_PAPER
                                  : strength < 0.2 ? INK_FAINT
                                                   : INK_TEXT,
                                  .anchor = {0.5, 0.5}};
    if (paper_measure(paper, text, lettering).x < cell.right - cell.left)
        paper_write(paper, (struct spot){(cell.left + cell.right) / 2, (cell.top + cell.bottom) / 2}, text,
                    lettering);
}

static void draw_panel(struct paper *paper, const struct plot *plot, struct frame frame, size_t first)
{
    size_t rows = rows_in_panel(plot), end = MIN(first + rows, plot_series(plot, 0)->count);
    double height = (frame.bottom - frame.top) / (double)(rows + 1), names = 0;
    struct lettering name = {
        fmin(SMALL_TYPE, 0.85 * height), INK_TEXT, {1, 0.5}, .room = (frame.right - frame.left) / 2};
    for (size_t row = first; row < end; row++)
        names = fmax(names, paper_measure(paper, plot->axis[ALONG_Y].names[row], name).x);
    double left = frame.left + names + GAP, width = (frame.right - left) / plot->series->len;
    for (size_t row = first; row < end; row++)
        paper_write(paper, (struct spot){left - GAP, frame.top + ((double)(row - first) + 1.5) * height},
                    plot->axis[ALONG_Y].names[row], name);
    for (size_t s = 0; s < plot->series->len; s++) {
        const struct series *series = plot_series(plot, s);
        double x = left + (double)s * width;
        paper_write(paper, (struct spot){x + width / 2, frame.top + height / 2}, series->label,
                    (struct lettering){name.size, INK_TEXT, {0.5, 0.5}, width, .bold = true});
        for (size_t row = first; row < end; row++) {
            double y = frame.top + (double)(row - first + 1) * height;
            if (isfinite(series->y[row]))
                draw_cell(paper, (struct frame){x, y, x + width, y + height}, series->y[row], name.size);
        }
    }
}

void heat_map_draw(struct paper *paper, const struct plot *plot, struct frame frame)
{
    double pitch = (frame.right - frame.left + PANEL_GAP) / (double)count_panels(plot);
    for (size_t p = 0; p < count_panels(plot); p++) {
        double left = frame.left + (double)p * pitch;
        draw_panel(paper, plot, (struct frame){left, frame.top, left + pitch - PANEL_GAP, frame.bottom},
                   p * rows_in_panel(plot));
    }
}
