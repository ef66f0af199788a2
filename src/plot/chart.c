#include "plot/chart.h"

#include "plot/heat_map.h"
#include "plot/pens.h"
#include "plot/ticks.h"

#include <math.h>
#include <stdlib.h>

static const double TICK_LENGTH = 3, GAP = 3, LINE_HEIGHT = 10, STRIP_GAP = 9, LONGEST_NAME = 70;
static const double POINTS_PER_X_TICK = 38, POINTS_PER_Y_TICK = 25;

static const struct ink AXIS_INK = {INK_FAINT, .width = 0.6}, GRID_INK = {INK_GRID, .width = 0.5};
static const struct ink MARK_INK = {INK_FAINT, 0.6, .dashes = {2, 2.5}};

struct chart {
    struct paper *paper;
    const struct plot *plot;
    struct arena *arena;
    struct scale scale[DIRECTIONS];
    bool upright_names; /* along x, where they would not fit side by side */
    bool screen;
    struct frame outer;
};

static struct lettering small_type(double x, double y)
{
    return (struct lettering){SMALL_TYPE, INK_FAINT, {x, y}, .room = LONGEST_NAME};
}

static void rule(const struct chart *chart, double x, double y, double across, double down, struct ink ink)
{
    paper_line(chart->paper, (struct spot[]){{x, y}, {x + across, y + down}}, 2, ink);
}

struct range chart_range(const struct plot *plot, enum direction along)
{
    struct range range = plot_range(plot, along), given = plot->axis[along].range;
    double air = (along == ALONG_X ? 0.025 : 0.05) * (range.high - range.low);
    bool standing = along == ALONG_Y && plot->series->len && series_rises_from_zero(plot_series(plot, 0));
    return (struct range){range.low - (isnan(given.low) && !(standing && range.low == 0) ? air : 0),
                          range.high + (isnan(given.high) ? air : 0)};
}

/* Numbers get a true minus sign. Returns the width of the widest label. */
static double set_scale(struct chart *chart, enum direction along, int most)
{
    struct scale *scale = &chart->scale[along];
    /* On a screen x runs as it does in glyphs, so that text and the mouse line up with it. */
    struct range range = (chart->screen && along == ALONG_X ? plot_range : chart_range)(chart->plot, along);
    *scale = plot_scale(chart->plot, along, range, most, chart->arena);
    double widest = 0;
    for (struct tick *tick = scale->tick; tick < scale->tick + scale->count; tick++) {
        if (*tick->label == '-' && !chart->plot->axis[along].names)
            tick->label = arena_printf(chart->arena, "−%s", tick->label + 1);
        widest = fmax(widest, paper_measure(chart->paper, tick->label, small_type(0, 0)).x);
    }
    return widest;
}

/* Numbers are thinned until they stand well apart. Returns the height that the ticks and their labels need.
 */
static double set_x_scale(struct chart *chart, double width)
{
    bool named = chart->plot->axis[ALONG_X].names;
    int most = named ? (int)(width / LINE_HEIGHT) : MAX(6, (int)(width / POINTS_PER_X_TICK));
    double widest = set_scale(chart, ALONG_X, most);
    while ((!named || chart->screen) && most > 2 && (widest + 2 * GAP) * chart->scale[ALONG_X].count > width)
        widest = set_scale(chart, ALONG_X, --most);
    /* One number alone gives no scale. */
    while (!named && most < MAX_TICKS && chart->scale[ALONG_X].count < 2)
        widest = set_scale(chart, ALONG_X, ++most);
    chart->upright_names = named && !chart->screen && (widest + GAP) * chart->scale[ALONG_X].count > width;
    return TICK_LENGTH + GAP + (chart->upright_names ? widest : LINE_HEIGHT);
}

static struct window window_of(const struct chart *chart, struct frame frame, enum direction up)
{
    return (struct window){frame, chart->scale[ALONG_X].range, chart->scale[up].range};
}

static void draw_y_axis(const struct chart *chart, struct frame frame, enum direction along)
{
    const struct scale *scale = &chart->scale[along];
    struct window window = window_of(chart, frame, along);
    bool left = along == ALONG_Y, worded = chart->plot->axis[along].low_end;
    double x = left ? frame.left : frame.right, outward = left ? -1 : 1;
    for (int t = 0; t < scale->count; t++) {
        double y = window_spot(&window, 0, scale->tick[t].at).y;
        if (left && !worded)
            rule(chart, x, y, frame.right - x, 0, GRID_INK);
        if (!worded)
            rule(chart, x, y, outward * TICK_LENGTH, 0, AXIS_INK);
        paper_write(chart->paper, (struct spot){x + outward * (TICK_LENGTH + GAP), y}, scale->tick[t].label,
                    small_type(left, worded ? 1 - t : 0.5));
    }
    rule(chart, x, frame.top, 0, frame.bottom - frame.top, AXIS_INK);
}

static void draw_x_ticks(const struct chart *chart, struct frame frame)
{
    const struct scale *scale = &chart->scale[ALONG_X];
    struct window window = window_of(chart, frame, ALONG_Y);
    for (int t = 0; t < scale->count; t++) {
        double x = window_spot(&window, scale->tick[t].at, 0).x;
        struct lettering lettering = chart->upright_names
                                         ? small_type(1, 0.5)
                                         : small_type(chart->plot->axis[ALONG_X].low_end ? t : 0.5, 0);
        lettering.upright = chart->upright_names;
        double half = chart->screen ? paper_measure(chart->paper, scale->tick[t].label, lettering).x / 2 : 0;
        if (x - half < chart->outer.left || x + half > chart->outer.right)
            lettering.anchor.x = x + half > chart->outer.right;
        rule(chart, x, frame.bottom, 0, TICK_LENGTH, AXIS_INK);
        paper_write(chart->paper, (struct spot){x, frame.bottom + TICK_LENGTH + GAP - 1},
                    scale->tick[t].label, lettering);
    }
}

/* Writes over whatever is there, unless the text would leave the window or cover words already `taken`. */
static bool write_clear(const struct chart *chart, const struct window *window, struct spot at,
                        const char *text, struct spot anchor, GArray *taken)
{
    struct lettering lettering = {chart->plot->bare ? LABEL_TYPE : SMALL_TYPE, INK_TEXT, .anchor = anchor};
    struct spot size = paper_measure(chart->paper, text, lettering);
    struct frame box = {at.x - anchor.x * size.x, at.y - anchor.y * size.y, at.x + (1 - anchor.x) * size.x,
                        at.y + (1 - anchor.y) * size.y};
    bool clear = text && (chart->plot->bare ||
                          (box.left >= window->frame.left && box.right <= window->frame.right + 1e-6));
    for (size_t t = 0; clear && !chart->plot->bare && t < taken->len; t++) {
        struct frame other = g_array_index(taken, struct frame, t);
        clear = box.right < other.left || box.left > other.right || box.bottom - 1 < other.top ||
                box.top + 1 > other.bottom;
    }
    if (clear) {
        paper_rectangle(chart->paper, box,
                        (struct ink){INK_PAPER, .transparency = chart->plot->bare ? 0 : 0.3});
        paper_write(chart->paper, at, text, lettering);
        g_array_append_val(taken, box);
    }
    return clear;
}

static void draw_mark(const struct chart *chart, const struct window *window, const struct mark *mark,
                      GArray *taken)
{
    struct frame frame = window->frame;
    bool upright = mark->along == ALONG_X;
    struct spot at =
        window_spot(window, upright ? mark->at : window->x.high, upright ? window->y.high : mark->at);
    if (!window_holds(window, at))
        return;
    rule(chart, at.x, at.y, upright ? 0 : frame.left - at.x, upright ? frame.bottom - at.y : 0, MARK_INK);
    if (!taken)
        return;
    double side = upright ? GAP : 0;
    write_clear(chart, window, (struct spot){at.x - side, at.y + 1}, mark->before, (struct spot){1, 0},
                taken);
    write_clear(chart, window, (struct spot){at.x + side, at.y + 1}, mark->after,
                (struct spot){!upright, !upright}, taken);
}

/* Each takes the first place around its point that is free of other words and their markers. */
static void draw_callouts(const struct chart *chart, const struct window *window, GArray *taken)
{
    static const struct spot anchors[] = {{0, 0.5}, {1, 0.5}, {0.5, 1}, {0.5, 0}};
    bool marked = chart->plot->pinned;
    double away = marked ? 8 : 0;
    for (size_t c = 0; marked && c < chart->plot->callouts->len; c++) {
        const struct callout *callout = &g_array_index(chart->plot->callouts, struct callout, c);
        struct spot at = window_spot(window, callout->x, callout->y);
        if (window_holds(window, at) && plot_series(chart->plot, 0)->kind == SERIES_LINE)
            paper_circle(chart->paper, at, 1.3, (struct ink){.colour = INK_TEXT});
        g_array_append_vals(taken, &(struct frame){at.x - 2, at.y - 2, at.x + 2, at.y + 2}, 1);
    }
    for (size_t c = 0; c < chart->plot->callouts->len; c++) {
        const struct callout *callout = &g_array_index(chart->plot->callouts, struct callout, c);
        struct spot at = window_spot(window, callout->x, callout->y);
        for (size_t a = 0; window_holds(window, at) && a < G_N_ELEMENTS(anchors); a++)
            if (write_clear(
                    chart, window,
                    (struct spot){at.x + away * (0.5 - anchors[a].x), at.y + away * (0.5 - anchors[a].y)},
                    callout->text, anchors[a], taken))
                break;
    }
}

/* The series from `first` up to `end`. Only the first strip has words. */
static void draw_strip(const struct chart *chart, struct frame frame, size_t first, size_t end)
{
    const struct plot *plot = chart->plot;
    if (!plot->bare) {
        if (!chart->screen || !(plot->axis[ALONG_Y].hidden || end - first < plot->series->len))
            draw_y_axis(chart, frame, ALONG_Y);
        if (plot->axis[ALONG_RIGHT].label)
            draw_y_axis(chart, frame, ALONG_RIGHT);
        rule(chart, frame.left, frame.bottom, frame.right - frame.left, 0, AXIS_INK);
    }
    for (const struct series *series = plot_series(plot, first); series < plot_series(plot, end); series++) {
        struct window window = window_of(chart, frame, series->on_right ? ALONG_RIGHT : ALONG_Y);
        pens_draw_series(chart->paper, plot, series, &window);
    }
    struct window window = window_of(chart, frame, ALONG_Y);
    g_autoptr(GArray) taken = first == 0 ? g_array_new(false, false, sizeof(struct frame)) : NULL;
    for (size_t m = 0; m < plot->marks->len; m++)
        if (chart->screen || !g_array_index(plot->marks, struct mark, m).cursor)
            draw_mark(chart, &window, &g_array_index(plot->marks, struct mark, m), taken);
    if (taken)
        draw_callouts(chart, &window, taken);
}

static void draw_strips(const struct chart *chart, struct frame frame)
{
    size_t strips = chart->plot->series->len;
    double gap = chart->screen ? GAP : STRIP_GAP, pitch = (frame.bottom - frame.top + gap) / (double)strips;
    for (size_t s = 0; s < strips; s++) {
        double top = frame.top + (double)s * pitch, bottom = top + fmax(pitch - gap, pitch / 2);
        draw_strip(chart, (struct frame){frame.left, top, frame.right, bottom}, s, s + 1);
        struct lettering lettering = small_type(0, 0.5);
        lettering.colour = chart->screen ? INK_SERIES + plot_series(chart->plot, s)->pen : INK_FAINT;
        paper_write(
            chart->paper,
            (struct spot){chart->screen ? chart->outer.left : frame.right + 2 * GAP, (top + bottom) / 2},
            plot_series(chart->plot, s)->label, lettering);
    }
}

/* Along the edges of `outer`, and centred on `inner`. */
static void draw_labels(const struct chart *chart, struct frame outer, struct frame inner)
{
    const struct axis *axis = chart->plot->axis;
    double middle = (inner.top + inner.bottom) / 2;
    struct lettering lettering = {LABEL_TYPE, INK_TEXT, {0.5, 1}, .room = outer.right - outer.left};
    paper_write(chart->paper, (struct spot){(inner.left + inner.right) / 2, outer.bottom},
                axis[ALONG_X].label, lettering);
    lettering.upright = true;
    lettering.room = outer.bottom - outer.top;
    paper_write(chart->paper, (struct spot){outer.right, middle}, axis[ALONG_RIGHT].label, lettering);
    lettering.anchor.y = 0;
    paper_write(chart->paper, (struct spot){outer.left, middle}, axis[ALONG_Y].label, lettering);
}

static double label_room(const struct chart *chart, enum direction along)
{
    return chart->plot->axis[along].label ? LINE_HEIGHT + 1.5 * GAP : 0;
}

/* Sets the scales, and returns what their labels leave of `frame`. */
static struct frame lay_out(struct chart *chart, struct frame frame, size_t strips)
{
    frame.top += LINE_HEIGHT / 2;
    double height = (frame.bottom - frame.top - 2 * LINE_HEIGHT) / (double)MAX(strips, 1), beside = 2 * GAP;
    int most = CLAMP((int)(height / POINTS_PER_Y_TICK),
                     height < 3 * LINE_HEIGHT   ? 1
                     : height < 7 * LINE_HEIGHT ? 3
                                                : 5,
                     8);
    frame.left += label_room(chart, ALONG_Y) + set_scale(chart, ALONG_Y, most) + TICK_LENGTH + GAP;
    if (chart->plot->axis[ALONG_RIGHT].label)
        beside += label_room(chart, ALONG_RIGHT) + set_scale(chart, ALONG_RIGHT, most);
    for (size_t s = 0; s < strips; s++)
        beside = fmax(
            beside,
            2 * GAP + paper_measure(chart->paper, plot_series(chart->plot, s)->label, small_type(0, 0)).x);
    frame.right -= beside;
    frame.bottom -= label_room(chart, ALONG_X) + set_x_scale(chart, frame.right - frame.left);
    return frame;
}

void chart_draw(struct paper *paper, const struct plot *plot, struct frame frame)
{
    if (plot->heat) {
        heat_map_draw(paper, plot, frame);
        return;
    }
    SCRATCH(scratch);
    struct chart chart = {paper, plot, .arena = &scratch, .outer = frame};
    size_t strips = plot->strips ? plot->series->len : 0;
    struct frame inner = lay_out(&chart, frame, strips);
    if (strips)
        draw_strips(&chart, inner);
    else
        draw_strip(&chart, plot->bare ? frame : inner, 0, plot->series->len);
    if (plot->bare)
        return;
    draw_x_ticks(&chart, inner);
    draw_labels(&chart, frame, inner);
}

/* As many ticks as the height allows and the margin has room to label. */
static void fit_y_scale(struct chart *chart, enum direction along, double height, double margin)
{
    int most = CLAMP((int)(height / (0.7 * POINTS_PER_Y_TICK)), 3, 8);
    while (set_scale(chart, along, most) + TICK_LENGTH + GAP > margin + 1 && most > 2)
        most--;
}

struct tag {
    double y;
    const struct series *series;
};

static int higher_first(const void *first, const void *second)
{
    double a = ((const struct tag *)first)->y, b = ((const struct tag *)second)->y;
    return (a > b) - (a < b);
}

/* Each label stands where its line ends, or as near as the others allow. */
static void draw_tags(const struct chart *chart, struct frame frame)
{
    struct window window = window_of(chart, frame, ALONG_Y);
    struct tag *tag = ARENA_NEW(chart->arena, struct tag, chart->plot->series->len);
    size_t count = 0;
    for (size_t s = 0; s < chart->plot->series->len; s++) {
        const struct series *series = plot_series(chart->plot, s);
        if (series->label && series->count)
            tag[count++] = (struct tag){
                fmax(window_spot(&window, 0, series->y[series->count - 1]).y, frame.top), series};
    }
    qsort(tag, count, sizeof *tag, higher_first);
    for (size_t t = 1; t < count; t++)
        tag[t].y = fmax(tag[t].y, tag[t - 1].y + SMALL_TYPE);
    for (size_t t = count; t-- > 0;) {
        tag[t].y = fmin(tag[t].y, t + 1 < count ? tag[t + 1].y - SMALL_TYPE : frame.bottom);
        struct lettering lettering = {SMALL_TYPE,
                                      INK_SERIES + tag[t].series->pen,
                                      {0, 0.5},
                                      .room = chart->outer.right - frame.right - GAP};
        paper_write(chart->paper, (struct spot){frame.right + GAP, tag[t].y}, tag[t].series->label,
                    lettering);
    }
}

void chart_draw_on_screen(struct paper *paper, const struct plot *plot, struct frame outer,
                          struct frame inner)
{
    SCRATCH(scratch);
    struct chart chart = {paper, plot, &scratch, .screen = true, .outer = outer};
    inner.top += plot->strips || plot->axis[ALONG_Y].hidden ? 1 : LINE_HEIGHT / 2;
    inner.right = fmin(inner.right, outer.right - 1);
    inner.bottom = fmin(inner.bottom, outer.bottom - TICK_LENGTH - LINE_HEIGHT - 1);
    fit_y_scale(&chart, ALONG_Y, inner.bottom - inner.top, inner.left - outer.left);
    fit_y_scale(&chart, ALONG_RIGHT, inner.bottom - inner.top, outer.right - inner.right);
    set_x_scale(&chart, inner.right - inner.left);
    if (plot->strips && plot->series->len)
        draw_strips(&chart, inner);
    else
        draw_strip(&chart, inner, 0, plot->series->len);
    if (plot->tagged && !plot->strips)
        draw_tags(&chart, inner);
    draw_x_ticks(&chart, inner);
}
