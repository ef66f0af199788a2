#include "ops/picture.h"

#include <string.h>

struct picture {
    const struct picture_maker *maker;
    const void *facet;
};

void result_add_pictures(struct result *result, const void *facet, const struct picture_maker *makers)
{
    if (!result->pictures)
        result->pictures = g_array_new(false, false, sizeof(struct picture));
    for (; makers->name; makers++)
        if (!makers->applies || makers->applies(facet))
            g_array_append_vals(result->pictures, &(struct picture){makers, facet}, 1);
}

static bool goes_beside(const struct picture_maker *maker, const char *table)
{
    g_auto(GStrv) tables = g_strsplit(maker->tables, " ", -1);
    return !table || g_strv_contains((const char *const *)tables, table);
}

static const struct picture *picture_at(const struct result *result, const char *table, size_t index)
{
    for (size_t p = 0; result->pictures && p < result->pictures->len; p++) {
        const struct picture *picture = &g_array_index(result->pictures, struct picture, p);
        if (goes_beside(picture->maker, table) && index-- == 0)
            return picture;
    }
    return NULL;
}

const struct picture_maker *result_picture_at(const struct result *result, const char *table, size_t index)
{
    const struct picture *picture = picture_at(result, table, index);
    return picture ? picture->maker : NULL;
}

static const struct picture *find_picture(const struct result *result, const char *name, const char *table,
                                          struct error *error)
{
    g_autoptr(GString) names = g_string_new("");
    const struct picture *picture;
    for (size_t p = 0; (picture = picture_at(result, table, p)); p++) {
        if (strcmp(picture->maker->name, name) == 0)
            return picture;
        g_string_append_printf(names, "%s%s", p ? ", " : "", picture->maker->name);
    }
    fail_usage(error, "There is no picture \"%s\" of this %s. It has: %s.", name, table ? "table" : "result",
               names->len ? names->str : "none");
    return NULL;
}

struct plot *result_picture(struct result *result, const char *name, const char *table, size_t row,
                            struct error *error)
{
    const struct picture *picture = find_picture(result, name, table, error);
    if (!picture)
        return NULL;
    const struct picture_maker *maker = picture->maker;
    g_autofree char *first = g_strndup(maker->tables, strcspn(maker->tables, " "));
    struct chosen_row chosen = {result_table(result, table ? table : first, error), row};
    if (!chosen.table)
        return NULL;
    if (maker->by_row && row >= chosen.table->rows) {
        fail_usage(error, "The %s table has no row %zu.", table ? table : first, row + 1);
        return NULL;
    }
    struct plot *plot = plot_new();
    maker->draw(plot, picture->facet, chosen);
    return plot;
}
