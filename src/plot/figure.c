#include "plot/figure.h"

#include "plot/chart.h"
#include "plot/heat_map.h"
#include "plot/pens.h"

#include <math.h>
#include <string.h>

static const double POINTS_PER_INCH = 72, MARGIN = 8, GAP = 5, LEGEND_LINE = 12, LONGEST_LABEL = 200;

enum { MAX_KEYS = 30 };

static void free_plot(void *plot)
{
    plot_free(plot);
}

struct figure *figure_new(struct plot *plot)
{
    struct figure *figure = g_new0(struct figure, 1);
    figure->plots = g_ptr_array_new_with_free_func(free_plot);
    if (plot)
        g_ptr_array_add(figure->plots, plot);
    return figure;
}

void figure_free(struct figure *figure)
{
    if (!figure)
        return;
    g_ptr_array_unref(figure->plots);
    g_free(figure->title);
    g_free(figure);
}

static const struct plot *plot_at(const struct figure *figure, size_t index)
{
    return figure->plots->pdata[index];
}

const char *figure_title(const struct figure *figure)
{
    return figure->title || figure->plots->len > 1 ? figure->title : plot_at(figure, 0)->title;
}

void figure_share_scales(struct figure *figure)
{
    for (enum direction along = ALONG_X; along <= ALONG_Y; along++) {
        struct range all = range_of(NULL, 0);
        for (size_t p = 0; p < figure->plots->len; p++) {
            struct range own = chart_range(plot_at(figure, p), along);
            all = (struct range){fmin(all.low, own.low), fmax(all.high, own.high)};
        }
        for (size_t p = 0; p < figure->plots->len; p++)
            ((struct plot *)figure->plots->pdata[p])->axis[along].range = all;
    }
}

const char *figure_caution(const struct figure *figure)
{
    for (size_t p = 0; p < figure->plots->len; p++)
        if (plot_at(figure, p)->caution)
            return plot_at(figure, p)->caution;
    return NULL;
}

static size_t count_columns(const struct figure *figure)
{
    size_t count = figure->plots->len;
    return figure->columns ? MIN(figure->columns, count) : count == 4 ? 2 : count > 9 ? 4 : MIN(count, 3);
}

static size_t count_rows(const struct figure *figure)
{
    return (figure->plots->len + count_columns(figure) - 1) / count_columns(figure);
}

/* One plot suits a page's text block, several its full width, and an outline needs little. */
static struct spot page_size(const struct figure *figure)
{
    bool free = figure->plots->len == 1 && figure->width <= 0 && figure->height <= 0;
    if (free && plot_at(figure, 0)->heat) {
        struct spot size = heat_map_size(plot_at(figure, 0));
        return (struct spot){fmax(size.x, 3 * POINTS_PER_INCH) + 2 * MARGIN, size.y + POINTS_PER_INCH};
    }
    if (free && plot_at(figure, 0)->bare)
        return (struct spot){4 * POINTS_PER_INCH,
                             POINTS_PER_INCH + 2 * LEGEND_LINE * plot_at(figure, 0)->callouts->len};
    double columns = (double)count_columns(figure), rows = (double)count_rows(figure);
    double width = figure->width > 0 ? figure->width : columns == 1 ? 6 : fmax(7.5, 1.6 * columns);
    double height =
        figure->plots->len == 1 ? width * 2 / 3 : 0.6 + rows * CLAMP(0.8 * width / columns, 1.7, 2.6);
    return (struct spot){POINTS_PER_INCH * width,
                         POINTS_PER_INCH * (figure->height > 0 ? figure->height : height)};
}

static void take_title(struct paper *paper, struct frame *frame, const char *title, double size)
{
    struct lettering lettering = {size, INK_TEXT, .room = frame->right - frame->left, .bold = true,
                                  .wraps = size == TITLE_TYPE};
    if (!title || !*title)
        return;
    /* One line takes the same height in any script, so that panels stay level. */
    double height = paper_write(paper, (struct spot){frame->left, frame->top}, title, lettering).y;
    frame->top += (lettering.wraps ? height : 1.15 * size) + size / 4;
}

static void take_caution(struct paper *paper, struct frame *frame, const char *caution)
{
    if (!caution)
        return;
    g_autofree char *text = g_strconcat("Caution: ", caution, NULL);
    struct lettering lettering = {SMALL_TYPE, INK_CAUTION, {0, 1}, frame->right - frame->left, .wraps = true};
    frame->bottom -= paper_write(paper, (struct spot){frame->left, frame->bottom}, text, lettering).y + GAP;
}

struct sample {
    const struct plot *plot;
    const struct series *series;
};

/* Each labelled series once, however many plots it is in. Strips bear their own labels. */
static GArray *gather_keys(const struct figure *figure)
{
    GArray *keys = g_array_new(false, false, sizeof(struct sample));
    for (size_t p = 0; p < figure->plots->len; p++) {
        const struct plot *plot = plot_at(figure, p);
        for (size_t s = 0; !plot->strips && s < plot->series->len && keys->len <= MAX_KEYS; s++) {
            struct sample key = {plot, plot_series(plot, s)};
            bool wanted = key.series->label;
            for (size_t k = 0; wanted && k < keys->len; k++) {
                const struct series *known = g_array_index(keys, struct sample, k).series;
                wanted = known->pen != key.series->pen || strcmp(known->label, key.series->label) != 0;
            }
            if (wanted)
                g_array_append_val(keys, key);
        }
    }
    return keys;
}

static void take_legend(struct paper *paper, struct frame *frame, const struct figure *figure)
{
    g_autoptr(GArray) keys = gather_keys(figure);
    struct lettering lettering = {LABEL_TYPE - 0.5, INK_TEXT, {0, 0.5}, .room = LONGEST_LABEL};
    struct spot at = {frame->left, frame->top + LEGEND_LINE / 2};
    for (size_t k = 0; k < keys->len; k++) {
        struct sample key = g_array_index(keys, struct sample, k);
        const char *label = k < MAX_KEYS ? key.series->label : "and more";
        double width = KEY_WIDTH + GAP + paper_measure(paper, label, lettering).x;
        if (k > 0 && at.x + width > frame->right)
            at = (struct spot){frame->left, at.y + LEGEND_LINE};
        if (k < MAX_KEYS)
            pens_draw_key(paper, key.plot, key.series, (struct spot){at.x + KEY_WIDTH / 2.0, at.y});
        paper_write(paper, (struct spot){at.x + KEY_WIDTH + GAP, at.y}, label, lettering);
        at.x += width + 2.5 * GAP;
        frame->top = at.y + LEGEND_LINE / 2 + GAP / 2;
    }
}

static void draw_panels(struct paper *paper, struct frame frame, const struct figure *figure)
{
    size_t columns = count_columns(figure);
    struct spot pitch = {(frame.right - frame.left + GAP) / (double)columns,
                         (frame.bottom - frame.top + GAP) / (double)count_rows(figure)};
    for (size_t p = 0; p < figure->plots->len; p++) {
        size_t row = p / columns;
        double left = frame.left + (double)(p % columns) * pitch.x, top = frame.top + (double)row * pitch.y;
        struct frame panel = {left, top, left + pitch.x - GAP, top + pitch.y - GAP};
        if (figure->plots->len > 1)
            take_title(paper, &panel, plot_at(figure, p)->title, LABEL_TYPE);
        chart_draw(paper, plot_at(figure, p), panel);
    }
}

bool figure_render(const struct figure *figure, enum medium medium, GString *out, struct error *error)
{
    struct spot size = page_size(figure);
    struct paper *paper = paper_open(medium, size, out, error);
    if (!paper)
        return false;
    struct frame frame = {MARGIN, MARGIN, size.x - MARGIN, size.y - MARGIN};
    take_title(paper, &frame, figure_title(figure), TITLE_TYPE);
    take_legend(paper, &frame, figure);
    take_caution(paper, &frame, figure_caution(figure));
    draw_panels(paper, frame, figure);
    return paper_close(paper, error);
}
