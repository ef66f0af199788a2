#include "ops/picture.h"
#include "study/summary.h"

#include <math.h>
#include <string.h>

struct figure {
    const struct summary *summary;
    const struct row *about, *where;
    struct picture_maker makers[2];
};

/* The labels that tell one line of the figure from another: all but x, and those that `where` fixes. */
static char *name_series(const struct figure *figure, const struct row *labels, const char *column)
{
    GString *name = g_string_new(row_find(figure->about, "y")->count > 1 ? column : "");
    for (const struct row_field *label = labels->field; label < labels->field + labels->fields; label++) {
        const struct row_field *fixed = row_find(figure->where, label->name);
        if (strcmp(label->name, row_text(figure->about, "x")) == 0 || (fixed && fixed->count == 1))
            continue;
        g_string_append(name, name->len ? ", " : "");
        if (label->value->kind != COLUMN_TEXT)
            g_string_append_printf(name, "%s ", label->name);
        g_string_append(name, datum_text(*label->value, (char[CELL_SIZE]){0}));
    }
    return g_string_free(name, false);
}

static size_t column_named(const struct exhibit *table, const char *name)
{
    size_t c = 0;
    while (strcmp(row_text(&table->columns.row[c], "name"), name) != 0)
        c++;
    return c;
}

static enum series_kind kind_of(const struct figure *figure, size_t points)
{
    const char *kind = row_text(figure->about, "kind");
    if (strcmp(kind, "bars") == 0)
        return SERIES_BARS;
    return strcmp(kind, "points") == 0 || points == 1 ? SERIES_MARKERS : SERIES_LINE;
}

static void draw_column(struct plot *plot, const struct figure *figure, const char *column)
{
    const struct summary *summary = figure->summary;
    size_t c = column_named(summary->table, column);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) drawn = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    SCRATCH(scratch);
    for (size_t k = 0; k < summary->lines->len; k++) {
        const struct line *line = summary->lines->pdata[k];
        struct row labels = summary_labels(&scratch, summary, line);
        double point[] = {row_number(&labels, row_text(figure->about, "x")), line->estimate[c].value};
        if (isnan(point[0]) || !row_agrees(&labels, figure->where))
            continue;
        g_autofree char *name = name_series(figure, &labels, column);
        guint s = names->len;
        if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, &s)) {
            g_ptr_array_add(names, g_steal_pointer(&name));
            g_ptr_array_add(drawn, g_array_new(false, false, sizeof(double)));
        }
        g_array_append_vals(drawn->pdata[s], point, G_N_ELEMENTS(point));
    }
    for (size_t s = 0; s < names->len; s++) {
        const GArray *points = drawn->pdata[s];
        const char *name = names->pdata[s];
        struct series series =
            plot_add(plot, kind_of(figure, points->len / 2),
                     *name ? arena_printf(&plot->arena, "%s", name) : NULL, points->len / 2);
        for (size_t i = 0; i < series.count; i++) {
            series.x[i] = g_array_index(points, double, 2 * i);
            series.y[i] = g_array_index(points, double, 2 * i + 1);
        }
    }
}

static void draw(struct plot *plot, const void *facet, G_GNUC_UNUSED struct chosen_row chosen)
{
    const struct figure *figure = facet;
    const struct row_field *columns = row_find(figure->about, "y");
    plot_title(plot, "%s", row_text(figure->about, "title"));
    plot->axis[ALONG_X].label = arena_printf(&plot->arena, "%s", row_text(figure->about, "x"));
    if (columns->count == 1)
        plot->axis[ALONG_Y].label = arena_printf(&plot->arena, "%s", columns->value->text);
    for (size_t i = 0; i < columns->count; i++)
        draw_column(plot, figure, columns->value[i].text);
}

void figure_add(struct result *result, const struct summary *summary, const struct exhibit *exhibit)
{
    const struct row *about = exhibit->about;
    struct figure *figure = g_new(struct figure, 1);
    *figure = (struct figure){
        summary,
        about,
        exhibit->where,
        {{row_text(about, "name"), row_text(about, "title"), row_text(about, "table"), .draw = draw}}};
    result_attach(result, "figure", figure, g_free, NULL);
    result_add_pictures(result, figure, figure->makers);
}
