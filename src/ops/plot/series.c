#include "ops/plot/mapping.h"

#include <math.h>

enum { BINS = 30 };

/* The rows of one series. */
struct series_rows {
    const struct column *y;
    const size_t *rows;
    size_t count, pen;
    const char *label;
};

static double scaled(const struct column_mapping *mapping, enum direction along, double value)
{
    return mapping->logarithmic[along] ? log10(value) : value;
}

/* Series stand side by side within a category, with one empty place between categories. */
static size_t places_in_category(const struct column_mapping *mapping)
{
    size_t series = mapping->ys * mapping->groups.count;
    return series + (series > 1);
}

static double place_across(const struct column_mapping *mapping, double category, size_t pen)
{
    double series = (double)(mapping->ys * mapping->groups.count);
    double width = mapping->style == STYLE_BARS ? 1 : mapping->style == STYLE_POINTS ? 0.6 : 0;
    return category + 1 + width * ((double)pen - (series - 1) / 2) / (double)places_in_category(mapping);
}

static double across(const struct column_mapping *mapping, struct series_rows own, size_t i)
{
    if (mapping_has_categories(mapping))
        return place_across(mapping, (double)mapping->categories.of_row[own.rows[i]], own.pen);
    if (mapping->style == STYLE_BARS)
        return place_across(mapping, (double)i, own.pen);
    return scaled(mapping, ALONG_X, mapping->x ? mapping->x->numbers[own.rows[i]] : (double)i + 1);
}

static void fill(struct series series, const struct column_mapping *mapping, struct series_rows own)
{
    for (size_t i = 0; i < own.count; i++) {
        series.x[i] = across(mapping, own, i);
        series.y[i] = scaled(mapping, ALONG_Y, own.y->numbers[own.rows[i]]);
    }
}

static bool add_bars(struct plot *plot, const struct column_mapping *mapping, struct series_rows own,
                     struct error *error)
{
    size_t places = places_in_category(mapping), count = mapping->x ? mapping->categories.count : own.count;
    struct series bars = plot_add(plot, SERIES_BARS, own.label, count * places - (places > 1));
    for (size_t b = 0; b < bars.count; b++) {
        bars.x[b] = place_across(mapping, 0, b);
        bars.y[b] = NAN;
    }
    for (size_t i = 0; i < own.count; i++) {
        size_t row = own.rows[i], category = mapping->x ? mapping->categories.of_row[row] : i;
        double *height = &bars.y[category * places + own.pen];
        if (!isnan(*height))
            return fail_usage(error,
                              "Two rows would share the bar of \"%s\". Set them apart with by or panel.",
                              mapping->categories.names[category]);
        *height = own.y->numbers[row];
    }
    return true;
}

static void add_distribution(struct plot *plot, const struct column_mapping *mapping, struct series_rows own)
{
    g_autofree double *values = g_new(double, own.count);
    size_t count = 0;
    for (size_t i = 0; i < own.count; i++)
        count += !!isfinite(values[count] = scaled(mapping, ALONG_X, own.y->numbers[own.rows[i]]));
    struct range range = range_of(own.y->numbers, mapping->table->rows);
    range = (struct range){scaled(mapping, ALONG_X, range.low), scaled(mapping, ALONG_X, range.high)};
    double span = range.high - range.low;
    bool whole = span == 0 || (own.y->kind != COLUMN_NUMBER && !mapping->logarithmic[ALONG_X]);
    /* Whole numbers need bins of a whole width, or some bins would hold more of them than others. */
    double width = whole ? ceil((span + 1) / (2 * BINS)) : span / BINS,
           bins = whole ? ceil((span + 1) / width) : BINS;
    if (whole)
        range = (struct range){range.low - 0.5, range.low - 0.5 + bins * width};
    if (mapping->style == STYLE_DENSITY)
        plot_add_density(plot, own.label, (struct observations){values, .count = count});
    else
        plot_add_histogram(plot, own.label, (struct observations){values, .count = count}, range,
                           count ? (size_t)bins : 0);
}

static void add_whiskers(struct plot *plot, const struct column_mapping *mapping, struct series_rows own)
{
    struct series whiskers = plot_add_companion(plot, SERIES_WHISKERS, 2 * own.count);
    for (size_t i = 0; i < whiskers.count; i++) {
        size_t row = own.rows[i / 2];
        double end = mapping->lower ? (i % 2 ? mapping->upper : mapping->lower)->numbers[row]
                                    : own.y->numbers[row] + (i % 2 ? 1 : -1) * mapping->error->numbers[row];
        whiskers.x[i] = across(mapping, own, i / 2);
        whiskers.y[i] = scaled(mapping, ALONG_Y, end);
    }
}

static void add_labels(struct plot *plot, const struct column_mapping *mapping, struct series_rows own)
{
    for (size_t i = 0; i < MIN(own.count, MAX_NAMES); i++) {
        char buffer[CELL_SIZE];
        size_t row = own.rows[i];
        plot_callout(plot, (struct callout){
                               across(mapping, own, i), scaled(mapping, ALONG_Y, own.y->numbers[row]),
                               arena_printf(&plot->arena, "%s", column_word(mapping->label, row, buffer))});
    }
}

static bool add_series(struct plot *plot, const struct column_mapping *mapping, struct series_rows own,
                       struct error *error)
{
    enum series_kind dots = own.count > 20 * (size_t)FEW_POINTS ? SERIES_POINTS : SERIES_MARKERS;
    if (mapping_is_distribution(mapping))
        add_distribution(plot, mapping, own);
    else if (mapping->style != STYLE_BARS)
        fill(plot_add(plot, mapping->style == STYLE_POINTS ? dots : SERIES_LINE, own.label, own.count),
             mapping, own);
    else if (!add_bars(plot, mapping, own, error))
        return false;
    plot_use_pen(plot, own.pen);
    if (mapping->style == STYLE_BOTH)
        fill(plot_add_companion(plot, SERIES_MARKERS, own.count), mapping, own);
    if ((mapping->lower || mapping->error) && !mapping_is_distribution(mapping))
        add_whiskers(plot, mapping, own);
    if (mapping->label && !mapping_is_distribution(mapping))
        add_labels(plot, mapping, own);
    return true;
}

/* A number says little without the name of its column. */
static const char *level_label(struct plot *plot, const struct column *column, const char *name)
{
    return column->texts ? arena_printf(&plot->arena, "%s", name)
                         : arena_printf(&plot->arena, "%s = %s", column->name, name);
}

static const char *series_label(struct plot *plot, const struct column_mapping *mapping, size_t y,
                                size_t group)
{
    const char *level = mapping->by ? level_label(plot, mapping->by, mapping->groups.names[group]) : NULL;
    return mapping->ys == 1 ? level
                            : arena_printf(&plot->arena, "%s%s%s", mapping->y[y]->name, level ? ", " : "",
                                           level ? level : "");
}

static void label_axes(struct plot *plot, const struct column_mapping *mapping)
{
    const char *height = mapping->ys == 1 ? mapping->y[0]->name : NULL;
    plot->axis[ALONG_X].label = mapping_is_distribution(mapping) ? height
                                : mapping->x                     ? mapping->x->name
                                                                 : NULL;
    plot->axis[ALONG_Y].label = mapping->style == STYLE_HISTOGRAM ? "count"
                                : mapping->style == STYLE_DENSITY ? "density"
                                                                  : height;
    plot->axis[ALONG_X].logarithmic = mapping->logarithmic[ALONG_X];
    plot->axis[ALONG_Y].logarithmic = mapping->logarithmic[ALONG_Y];
    plot->axis[ALONG_Y].range.low = mapping_is_distribution(mapping) ? 0 : NAN;
    if (mapping_has_categories(mapping)) {
        plot->axis[ALONG_X].names = mapping->categories.names;
        plot->axis[ALONG_X].range = (struct range){0.5, (double)mapping->categories.count + 0.5};
    }
    plot->pinned = true;
    plot->strips = mapping->style == STYLE_HISTOGRAM && plot->series->len > 1;
    plot->tagged =
        plot->series->len > 1 && (mapping->style == STYLE_LINES || mapping->style == STYLE_DENSITY);
}

/* `rows` has the rows of each of the panel's groups. */
static bool add_panel(struct figure *figure, const struct column_mapping *mapping, size_t panel,
                      GArray **rows, struct error *error)
{
    struct plot *plot = plot_new();
    bool sound = true;
    for (size_t pen = 0; sound && pen < mapping->ys * mapping->groups.count; pen++) {
        size_t y = pen / mapping->groups.count, group = pen % mapping->groups.count;
        struct series_rows own = {mapping->y[y], (void *)rows[group]->data, rows[group]->len, pen,
                                  series_label(plot, mapping, y, group)};
        sound = own.count == 0 || add_series(plot, mapping, own, error);
    }
    label_axes(plot, mapping);
    plot->title = mapping->panel ? level_label(plot, mapping->panel, mapping->panels.names[panel]) : NULL;
    g_ptr_array_add(figure->plots, plot_copy(plot));
    plot_free(plot);
    return sound;
}

static void free_rows(void *rows)
{
    g_array_unref(rows);
}

bool series_plot(struct figure *figure, const struct table *table, const struct request *request,
                 struct error *error)
{
    struct column_mapping mapping = {.table = table};
    bool sound = mapping_settle(&mapping, request, error);
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(free_rows);
    while (sound && rows->len < mapping.panels.count * mapping.groups.count)
        g_ptr_array_add(rows, g_array_new(false, false, sizeof(size_t)));
    for (size_t row = 0; sound && row < table->rows; row++)
        g_array_append_val(rows->pdata[mapping_cell(&mapping, row)], row);
    for (size_t p = 0; sound && p < mapping.panels.count; p++)
        sound = add_panel(figure, &mapping, p, (GArray **)rows->pdata + p * mapping.groups.count, error);
    if (sound && figure->plots->len > 1 && !request_flag(request, "free"))
        figure_share_scales(figure);
    arena_clear(&mapping.arena);
    return sound;
}
