#include "screen/plot_view.h"

#include "base/text.h"
#include "plot/ticks.h"
#include "screen/heat_view.h"
#include "screen/plot_series.h"

#include <math.h>
#include <string.h>

enum { COLUMNS_PER_TICK = 9, ROOMY_HEIGHT = 10, FEWEST_PIXEL_COLUMNS = 12, MAX_PIXEL_POINTS = 50000 };

/* A scale whose ticks are a whole number of rows apart, and the share of the rows that the data then use. */
struct fitted {
    struct scale scale;
    double use;
};

/* Ticks go in the middle of their rows, or at the foot where bars rise from one. */
static struct fitted fit_to_rows(struct scale scale, int height, bool standing)
{
    struct range range = scale.range;
    double origin = scale.tick[0].at, step = scale.tick[1].at - origin, offset = standing ? 1e-6 : 0.5;
    for (int rows = height; rows >= 1; rows--) {
        double row = step / rows, lowest = floor((range.low - origin) / row + offset);
        double needed = floor((range.high - origin) / row + offset) - lowest + 1;
        if (needed > height)
            continue;
        lowest -= standing ? 0 : floor((height - needed) / 2);
        scale.range.low = origin + (lowest - offset) * row;
        scale.range.high = scale.range.low + height * row;
        return (struct fitted){scale, (range.high - range.low) / (height * row)};
    }
    return (struct fitted){scale, 0};
}

/* Of the round steps, the finest that does not waste many more rows than another. */
static struct scale y_scale(const struct plot *plot, enum direction along, int height, struct arena *arena)
{
    const struct axis *axis = &plot->axis[along];
    struct range range = plot_range(plot, along);
    int most = MIN(height, 2 + height / 3);
    struct fitted best = {plot_scale(plot, along, range, most, arena), 0};
    bool standing = plot->series->len && series_rises_from_zero(plot_series(plot, 0)) && range.low == 0;
    for (; most >= 2 && !axis->logarithmic && !axis->low_end; most--) {
        struct scale scale = plot_scale(plot, along, range, most, arena);
        struct fitted fitted = scale.count >= 2 ? fit_to_rows(scale, height, standing) : (struct fitted){0};
        if (fitted.use > best.use + 0.15)
            best = fitted;
    }
    return best.scale;
}

/* Draws the numbers at one side, and leaves `area` with what is beside them. Returns what the rows span. */
static struct range draw_y_axis(const struct plot *plot, enum direction along, struct area *area)
{
    struct area (*take)(struct area *, int) = along == ALONG_Y ? area_take_left : area_take_right;
    SCRATCH(scratch);
    struct scale scale = y_scale(plot, along, area->height, &scratch);
    int width = plot->axis[along].columns;
    for (int i = 0; i < scale.count; i++)
        width = MAX(width, (int)text_width(scale.tick[i].label));
    struct area margin = take(area, width);
    take(area, 1);
    for (const struct tick *tick = scale.tick; tick < scale.tick + scale.count; tick++)
        area_print_right(margin, canvas_row(margin, range_share(scale.range, tick->at)), ROLE_FAINT,
                         tick->label);
    return scale.range;
}

static int widest_label(const struct plot *plot)
{
    size_t width = 0;
    for (size_t s = 0; s < plot->series->len; s++)
        if (plot_series(plot, s)->label)
            width = MAX(width, text_width(plot_series(plot, s)->label));
    return (int)width;
}

static int by_last_height(const void *first, const void *second)
{
    const struct series *a = first, *b = second;
    double difference = (a->count ? a->y[a->count - 1] : 0) - (b->count ? b->y[b->count - 1] : 0);
    return (difference > 0) - (difference < 0);
}

/* Each label takes the free row nearest to where its line ends. The lowest goes first, to keep their order.
 */
static void draw_tags(const struct scales *scales, struct area *area)
{
    struct area margin = area_take_right(area, MIN(widest_label(scales->plot), area->width / 4) + 1);
    g_autofree bool *taken = g_new0(bool, margin.height + 1);
    g_autoptr(GArray) rising = g_array_copy(scales->plot->series);
    g_array_sort(rising, by_last_height);
    for (size_t s = 0; s < rising->len; s++) {
        const struct series *series = &g_array_index(rising, struct series, s);
        int end = series->count ? canvas_row(margin, scales_point(scales, series, series->count - 1).y) : 0;
        for (int tried = 0; series->label && series->count && tried < 2 * margin.height; tried++) {
            int row = end + (tried % 2 ? -(tried + 1) / 2 : tried / 2);
            if (row >= 0 && row < margin.height && !taken[row]) {
                taken[row] = true;
                area_print(margin, 1, row, role_of_series(series->pen), series->label);
                break;
            }
        }
    }
}

static void draw_overlaid(struct scales *scales, struct area *area)
{
    const struct plot *plot = scales->plot;
    if (!plot->bare && !plot->axis[ALONG_Y].hidden)
        scales->y = draw_y_axis(plot, ALONG_Y, area);
    if (plot->tagged)
        draw_tags(scales, area);
    if (plot->axis[ALONG_RIGHT].label)
        scales->right = draw_y_axis(plot, ALONG_RIGHT, area);
    scales_draw_marks(scales, ALONG_Y, *area);
    scales_draw_series(scales, 0, scales->plot->series->len, *area);
    scales_draw_marks(scales, ALONG_X, *area);
    scales_draw_callouts(scales, *area);
}

static void draw_strips(const struct scales *scales, struct area *area)
{
    int strips = (int)scales->plot->series->len, height = area->height / strips,
        width = widest_label(scales->plot);
    area_take_top(area, area->height - strips * height);
    struct area margin = area_take_left(area, width + (width > 0));
    for (int s = 0; s < strips; s++) {
        struct area strip = area_part(*area, 0, s * height, area->width, height);
        if (plot_series(scales->plot, s)->label)
            area_print(margin, 0, s * height + height / 2, role_of_series(s),
                       plot_series(scales->plot, s)->label);
        scales_draw_marks(scales, ALONG_Y, strip);
        scales_draw_series(scales, s, s + 1, strip);
    }
    scales_draw_marks(scales, ALONG_X, *area);
}

static void draw_x_axis(const struct scales *scales, struct area line)
{
    SCRATCH(scratch);
    int most = scales->plot->axis[ALONG_X].names ? line.width : 1 + line.width / COLUMNS_PER_TICK;
    struct scale scale = plot_scale(scales->plot, ALONG_X, scales->x, most, &scratch);
    area_fill(line, ROLE_BORDER, U'─');
    for (int i = 0, free_from = 0; i < scale.count; i++) {
        int width = (int)text_width(scale.tick[i].label);
        int x = canvas_column(line, range_share(scales->x, scale.tick[i].at)) - width / 2;
        x = MIN(MAX(x, 0), line.width - width);
        if (x >= free_from)
            free_from = area_print(line, x, 0, ROLE_FAINT, scale.tick[i].label) + 1;
    }
    for (size_t m = 0; m < scales->plot->marks->len; m++) {
        const struct mark *mark = &g_array_index(scales->plot->marks, struct mark, m);
        if (mark->sign && isfinite(mark->at))
            area_put(line, canvas_column(line, range_share(scales->x, mark->at)), 0,
                     mark->after ? ROLE_KEY : ROLE_WARNING, mark->sign);
    }
}

/* Under the axis: its name, and the words on either side of a mark wherever they fit, unless pixels have
 * those. */
static void draw_caption(const struct scales *scales, bool pixels, struct area line)
{
    const struct plot *plot = scales->plot;
    int end = plot->axis[ALONG_X].label ? area_print_right(line, 0, ROLE_FAINT, plot->axis[ALONG_X].label) - 1
                                        : line.width;
    for (size_t m = 0; !pixels && m < plot->marks->len; m++) {
        const struct mark *mark = &g_array_index(plot->marks, struct mark, m);
        if (mark->along != ALONG_X || mark->sign ||
            !(mark->at >= scales->x.low && mark->at <= scales->x.high))
            continue;
        int x = canvas_column(line, range_share(scales->x, mark->at));
        int before = mark->before ? (int)text_width(mark->before) : 0;
        x = MAX(x, before + 1);
        if (mark->before && x <= end)
            area_print(line, x - 1 - before, 0, ROLE_FAINT, mark->before);
        if (mark->after && x + 2 + (int)text_width(mark->after) <= end)
            area_print(line, x + 2, 0, ROLE_FAINT, mark->after);
    }
}

/* How the series is told apart without colour: by its own markers, or by those of its companion. */
static const char *key_of(const struct plot *plot, const struct series *series, bool pixels)
{
    static const char *const shapes[] = {"●", "▲", "■", "◆", "▼"};
    if (series->kind == SERIES_AREA || series->kind == SERIES_BAND)
        return series->kind == SERIES_AREA ? "▆" : "░";
    for (const struct series *part = series; plot_shares_key(plot, series, part); part++)
        if (part->kind == SERIES_MARKERS || part->kind == SERIES_POINTS)
            return part->kind == SERIES_POINTS ? "┈"
                   : pixels                    ? shapes[series->pen % G_N_ELEMENTS(shapes)]
                                               : pen_marker(series->pen);
    return "━";
}

/* As many as fit whole, from column `x`. Returns the column after them. */
static int draw_keys(const struct plot *plot, bool pixels, struct area line, int x, const char *before)
{
    for (size_t s = 0; s < plot->series->len; s++) {
        const struct series *series = plot_series(plot, s);
        if (series->label && x + (int)(strlen(before) + 2 + text_width(series->label)) <= line.width)
            x = area_printf(line, x, 0, role_of_series(series->pen), "%s%s %s %s", before,
                            key_of(plot, series, pixels), series->label, *before ? "" : " ");
    }
    return x;
}

/* Above the plot: the name of the y axis, and which colour is which. */
static void draw_legend(const struct plot *plot, bool strips, bool pixels, struct area *area)
{
    struct area line = area_part(*area, 0, 0, area->width, 1);
    const struct axis *axis = plot->axis;
    int x = axis[ALONG_Y].label && !axis[ALONG_Y].hidden
                ? area_printf(line, 0, 0, ROLE_FAINT, "%s  ", axis[ALONG_Y].label)
                : 0;
    if (axis[ALONG_RIGHT].label)
        line.width = area_print_right(line, 0, ROLE_FAINT, axis[ALONG_RIGHT].label);
    if (!strips && !plot->tagged)
        x = draw_keys(plot, pixels, line, x, "");
    area_take_top(area, x > 0);
}

void plot_view_draw_keys(const struct plot *plot, struct area inside)
{
    draw_keys(plot, inside.grid->pixels, frame_foot(inside), 0, " ");
}

void plot_view_offer(const struct plot *plot, struct area area)
{
    if (area.grid->take_plot)
        area.grid->take_plot(area.grid->take_plot_state, plot, area.focused);
}

/* A vast cloud of points would take seconds. */
static bool suits_pixels(const struct plot *plot, struct area area)
{
    size_t points = 0;
    for (size_t s = 0; s < plot->series->len; s++)
        points += plot_series(plot, s)->count;
    return area.grid && area.grid->pixels && points <= MAX_PIXEL_POINTS &&
           area.width >= FEWEST_PIXEL_COLUMNS && area.height >= 2 &&
           (!plot->strips || area.height > (int)plot->series->len);
}

struct area plot_view_draw(const struct plot *plot, struct area area)
{
    plot_view_offer(plot, area);
    if (plot->heat) {
        heat_view_draw(plot, area);
        return area;
    }
    struct scales scales = {plot, plot_range(plot, ALONG_X), plot_range(plot, ALONG_Y),
                            plot_range(plot, ALONG_RIGHT)};
    if (plot->bare) {
        draw_overlaid(&scales, &area);
        return area;
    }
    bool roomy = area.height >= ROOMY_HEIGHT && !plot->terse, pixels = suits_pixels(plot, area);
    /* The caption, and even the axis, give way where that gains a row for every strip. */
    bool full = plot->strips && plot->series->len > 0 && (area.height - 1) % plot->series->len == 0;
    struct area caption = area_take_bottom(&area, roomy && !full && plot->axis[ALONG_X].label);
    struct area axis = area_take_bottom(&area, !plot->strips || area.height != (int)plot->series->len);
    bool strips = plot->strips && plot->series->len > 0 && (int)plot->series->len <= area.height;
    if (roomy)
        draw_legend(plot, strips, pixels, &area);
    struct area with_axes = area;
    with_axes.height += axis.height;
    if (strips)
        draw_strips(&scales, &area);
    else
        draw_overlaid(&scales, &area);
    draw_x_axis(&scales, area_part(axis, area.x - axis.x, 0, area.width, axis.height));
    draw_caption(&scales, pixels, area_part(caption, area.x - axis.x, 0, area.width, caption.height));
    if (pixels)
        grid_place_plot(plot, with_axes, area);
    return area;
}
