#include "plot/pens.h"

#include <math.h>
#include <string.h>

static const struct ink dashings[] = {
    {.dashes = {0}},      {.dashes = {4.5, 3}}, {.dashes = {0.3, 2.6}}, {.dashes = {6, 2.8, 0.3, 2.8}},
    {.dashes = {9, 3.5}}, {.dashes = {2, 3.2}},
};

/* A regular polygon, or with no corners a circle. */
static const struct shape {
    int corners;
    double turn, radius;
} shapes[] = {{0, 0, 2.3}, {3, 0, 3}, {4, M_PI / 4, 2.9}, {4, 0, 2.9}, {3, M_PI, 3}};

static const double TINT = 2 / 3.0; /* the transparency of a fill that lines are drawn over */

enum { MAX_CORNERS = 4, MANY_POINTS = 150 };

static size_t colour_of(size_t pen)
{
    return INK_SERIES + pen;
}

struct spot window_spot(const struct window *window, double x, double y)
{
    struct frame frame = window->frame;
    return (struct spot){frame.left + range_share(window->x, x) * (frame.right - frame.left),
                         frame.bottom - range_share(window->y, y) * (frame.bottom - frame.top)};
}

bool window_holds(const struct window *window, struct spot spot)
{
    const double slack = 1e-3;
    struct frame frame = window->frame;
    return spot.x > frame.left - slack && spot.x < frame.right + slack && spot.y > frame.top - slack &&
           spot.y < frame.bottom + slack;
}

static bool is_labelled(const struct plot *plot, size_t pen)
{
    for (size_t s = 0; s < plot->series->len; s++)
        if (plot_series(plot, s)->pen == pen && plot_series(plot, s)->label)
            return true;
    return false;
}

/* Dashes serve only to find a line in the legend, which on a screen has none. */
static struct ink line_ink(const struct paper *paper, const struct plot *plot, size_t pen)
{
    bool keyed = !plot->strips && !plot->noisy && is_labelled(plot, pen), screen = paper_is_screen(paper);
    struct ink ink = dashings[keyed && !screen ? pen % G_N_ELEMENTS(dashings) : 0];
    ink.colour = plot->bare ? INK_FAINT : colour_of(pen);
    size_t strong = 0;
    for (size_t s = 0; s < plot->series->len; s++)
        strong += !plot_series(plot, s)->faint;
    bool thin = plot->bare || (!keyed && strong > MAX_INKS - INK_SERIES);
    ink.width = plot->noisy ? (screen ? 0.7 : 0.45) : thin ? 0.8 : 1.4;
    ink.transparency = plot->noisy && !plot->strips ? 0.25 : 0;
    return ink;
}

static void draw_marker(struct paper *paper, size_t pen, struct spot at, double scale)
{
    const struct shape *shape = &shapes[pen % G_N_ELEMENTS(shapes)];
    struct ink ink = {.colour = colour_of(pen)};
    struct spot corners[MAX_CORNERS];
    for (int c = 0; c < shape->corners; c++) {
        double angle = shape->turn + 2 * M_PI * c / shape->corners, radius = scale * shape->radius;
        corners[c] = (struct spot){at.x + radius * sin(angle), at.y - radius * cos(angle)};
    }
    if (shape->corners)
        paper_polygon(paper, corners, (size_t)shape->corners, ink);
    else
        paper_circle(paper, at, scale * shape->radius, ink);
}

struct stroke {
    const struct plot *plot;
    const struct series *series;
    const struct window *window;
    const struct spot *spots;
};

/* Of neighbours within a hair's breadth along x, only the first, the extremes and the last can be seen. */
static GArray *visible_spots(const struct spot *spots, size_t count)
{
    const double hair = 0.25;
    GArray *kept = g_array_new(false, false, sizeof *spots);
    for (size_t first = 0, end; first < count; first = end) {
        size_t low = first, high = first;
        for (end = first + 1; end < count && fabs(spots[end].x - spots[first].x) < hair &&
                              isfinite(spots[end].y + spots[first].y);
             end++) {
            low = spots[end].y < spots[low].y ? end : low;
            high = spots[end].y > spots[high].y ? end : high;
        }
        const size_t order[] = {first, MIN(low, high), MAX(low, high), end - 1};
        for (size_t k = 0; k < G_N_ELEMENTS(order); k++)
            if (k == 0 || order[k] != order[k - 1])
                g_array_append_val(kept, spots[order[k]]);
    }
    return kept;
}

static void draw_line(struct paper *paper, struct stroke stroke)
{
    struct ink ink = stroke.series->faint ? (struct ink){INK_FAINT, .width = 0.5}
                                          : line_ink(paper, stroke.plot, stroke.series->pen);
    g_autoptr(GArray) visible = visible_spots(stroke.spots, stroke.series->count);
    paper_line(paper, (const void *)visible->data, visible->len, ink);
    /* A value between two gaps has no line to show it. */
    for (size_t i = 0; i < stroke.series->count; i++)
        if ((i == 0 || !isfinite(stroke.spots[i - 1].y)) && window_holds(stroke.window, stroke.spots[i]) &&
            (i + 1 == stroke.series->count || !isfinite(stroke.spots[i + 1].y)))
            paper_circle(paper, stroke.spots[i], ink.width, (struct ink){.colour = ink.colour});
}

static void draw_points(struct paper *paper, struct stroke stroke)
{
    struct ink ink = {colour_of(stroke.series->pen),
                      .transparency = stroke.series->count > MANY_POINTS ? 0.55 : 0.2};
    for (size_t i = 0; i < stroke.series->count; i++)
        if (window_holds(stroke.window, stroke.spots[i]))
            paper_circle(paper, stroke.spots[i], 1.1, ink);
}

/* A marker on the edge is drawn whole. */
static void draw_markers(struct paper *paper, struct stroke stroke)
{
    double width = stroke.window->frame.right - stroke.window->frame.left;
    double scale = CLAMP(width / 8 / (double)stroke.series->count, 0.6, width < 200 ? 0.8 : 1);
    paper_clip(paper, NULL);
    for (size_t i = 0; i < stroke.series->count; i++)
        if (window_holds(stroke.window, stroke.spots[i]))
            draw_marker(paper, stroke.series->pen, stroke.spots[i], scale);
}

static void draw_bars(struct paper *paper, struct stroke stroke)
{
    const struct window *window = stroke.window;
    struct spot base = window_spot(window, window->x.low + series_bar_width(stroke.series), 0);
    double width = base.x - window->frame.left, half = width > 3 ? width / 2 - 0.4 : width / 2 + 0.05;
    for (const struct spot *top = stroke.spots; top < stroke.spots + stroke.series->count; top++)
        if (isfinite(top->y) && top->y != base.y)
            paper_rectangle(paper, (struct frame){top->x - half, top->y, top->x + half, base.y},
                            (struct ink){colour_of(stroke.series->pen), .transparency = 0.15});
}

static void draw_whiskers(struct paper *paper, struct stroke stroke)
{
    const double cap = 2;
    for (size_t i = 1; i < stroke.series->count; i += 2) {
        struct spot low = stroke.spots[i - 1], high = stroke.spots[i], gap = {NAN, NAN};
        const struct spot spots[] = {{low.x - cap, low.y},   {low.x + cap, low.y},  gap, low, high, gap,
                                     {high.x - cap, high.y}, {high.x + cap, high.y}};
        bool on_bars = plot_series(stroke.plot, 0)->kind == SERIES_BARS;
        paper_line(paper, spots, G_N_ELEMENTS(spots),
                   (struct ink){on_bars ? INK_TEXT : colour_of(stroke.series->pen), .width = 0.7});
    }
}

static void draw_area(struct paper *paper, struct stroke stroke)
{
    size_t count = stroke.series->count;
    if (count == 0)
        return;
    g_autofree struct spot *corners = g_new(struct spot, count + 2);
    double base = window_spot(stroke.window, 0, 0).y;
    memcpy(corners, stroke.spots, count * sizeof *corners);
    corners[count] = (struct spot){stroke.spots[count - 1].x, base};
    corners[count + 1] = (struct spot){stroke.spots[0].x, base};
    paper_polygon(paper, corners, count + 2,
                  (struct ink){colour_of(stroke.series->pen), .transparency = TINT});
    draw_line(paper, stroke);
}

/* Out along the low points and back along the high ones. */
static void draw_band(struct paper *paper, struct stroke stroke)
{
    size_t pairs = stroke.series->count / 2;
    g_autofree struct spot *corners = g_new(struct spot, 2 * pairs + 1);
    for (size_t p = 0; p < pairs; p++) {
        corners[p] = stroke.spots[2 * p];
        corners[2 * pairs - 1 - p] = stroke.spots[2 * p + 1];
    }
    paper_polygon(paper, corners, 2 * pairs,
                  (struct ink){colour_of(stroke.series->pen), .transparency = TINT});
}

/* A screen has no dashes, so there the curve on the right is dotted. In print it is a line like any other. */
static enum series_kind kind_on_paper(const struct paper *paper, const struct series *series)
{
    return series->on_right && !paper_is_screen(paper) ? SERIES_LINE : series->kind;
}

void pens_draw_series(struct paper *paper, const struct plot *plot, const struct series *series,
                      const struct window *window)
{
    static void (*const drawers[])(struct paper *, struct stroke) = {
        [SERIES_LINE] = draw_line, [SERIES_POINTS] = draw_points,     [SERIES_MARKERS] = draw_markers,
        [SERIES_BARS] = draw_bars, [SERIES_WHISKERS] = draw_whiskers, [SERIES_AREA] = draw_area,
        [SERIES_BAND] = draw_band,
    };
    g_autofree struct spot *spots = g_new(struct spot, series->count + 1);
    for (size_t i = 0; i < series->count; i++)
        spots[i] = window_spot(window, series->x[i], series->y[i]);
    struct frame frame = window->frame;
    paper_clip(paper, &(struct frame){frame.left, frame.top - 1, frame.right, frame.bottom + 0.5});
    drawers[kind_on_paper(paper, series)](paper, (struct stroke){plot, series, window, spots});
    paper_clip(paper, NULL);
}

void pens_draw_key(struct paper *paper, const struct plot *plot, const struct series *series,
                   struct spot centre)
{
    size_t pen = series->pen;
    double x = centre.x, y = centre.y;
    struct ink line = line_ink(paper, plot, pen), fill = {colour_of(pen), .transparency = 0.15};
    line.width = 1.4;
    for (const struct series *part = series; plot_shares_key(plot, series, part); part++) {
        switch (kind_on_paper(paper, part)) {
        case SERIES_LINE:
            paper_line(paper, (struct spot[]){{x - KEY_WIDTH / 2.0, y}, {x + KEY_WIDTH / 2.0, y}}, 2, line);
            break;
        case SERIES_POINTS: paper_circle(paper, centre, 1.6, fill); break;
        case SERIES_MARKERS: draw_marker(paper, pen, centre, 1); break;
        case SERIES_BARS: paper_rectangle(paper, (struct frame){x - 6, y - 3.5, x + 6, y + 3.5}, fill); break;
        case SERIES_AREA:
        case SERIES_BAND:
            paper_rectangle(paper, (struct frame){x - 8, y - 3.5, x + 8, y + 3.5},
                            (struct ink){colour_of(pen), .transparency = TINT});
            break;
        case SERIES_WHISKERS: break;
        }
    }
}
