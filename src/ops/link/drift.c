/* The table and the picture `drift`, of a link or an anchored fit. */
#include "ops/link/link.h"

#include <string.h>

void anchors_add_rows(struct table *table, const struct anchors *anchors, const char *form)
{
    for (size_t a = 0; a < anchors->count; a++) {
        const struct item_drift *drift = &anchors->drift[a];
        table_add_row(table);
        table_put_text(table, "item", drift->old->name);
        if (form)
            table_put_text(table, "form", form);
        table_put_number(table, "shift", drift->shift);
        table_put_flag(table, "drifts", drift->drifts);
        table_put_flag(table, "anchor", anchors->used[a]);
        table_put_number(table, "se", drift->se);
        table_put_number(table, "p", drift->p);
        table_put_number(table, "difficulty", item_location(drift->old));
    }
}

enum anchor_state { STEADY, SET_ASIDE, KEPT_DRIFTING, STATES };

static enum anchor_state state_of(const struct table *table, size_t row)
{
    return table_number(table, "anchor", row) == 0   ? SET_ASIDE
           : table_number(table, "drifts", row) != 0 ? KEPT_DRIFTING
                                                     : STEADY;
}

static void add_points(struct plot *plot, struct chosen_row chosen, enum anchor_state state)
{
    static const char *const labels[] = {"anchors", "set aside", "kept"};
    const struct table *table = chosen.table;
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(size_t));
    for (size_t row = 0; row < table->rows; row++)
        if (state_of(table, row) == state &&
            g_strcmp0(table_text(table, "form", row), table_text(table, "form", chosen.row)) == 0)
            g_array_append_val(rows, row);
    if (!rows->len)
        return;
    struct series points = plot_add(plot, SERIES_MARKERS, labels[state], rows->len);
    plot_use_pen(plot, state);
    struct series whiskers = plot_add_companion(plot, SERIES_WHISKERS, 2 * (size_t)rows->len);
    for (size_t p = 0; p < rows->len; p++) {
        size_t row = g_array_index(rows, size_t, p);
        whiskers.x[2 * p] = whiskers.x[2 * p + 1] = points.x[p] = table_number(table, "difficulty", row);
        points.y[p] = table_number(table, "shift", row);
        whiskers.y[2 * p] = points.y[p] - 1.96 * table_number(table, "se", row);
        whiskers.y[2 * p + 1] = points.y[p] + 1.96 * table_number(table, "se", row);
        if (state != STEADY && !isnan(points.y[p]))
            plot_callout(plot,
                         (struct callout){points.x[p], points.y[p],
                                          arena_printf(&plot->arena, "%s", table_text(table, "item", row))});
    }
}

void drift_draw(struct plot *plot, G_GNUC_UNUSED const void *component, struct chosen_row chosen)
{
    const char *form = table_text(chosen.table, "form", chosen.row);
    plot_title(plot, "Drift of the common items%s%s", form ? " in " : "", form ?: "");
    plot->axis[ALONG_X].label = "old difficulty";
    plot->axis[ALONG_Y].label = "shift";
    struct range range = range_of(table_find(chosen.table, "difficulty")->numbers, chosen.table->rows);
    double margin = 0.1 * (range.high - range.low) + 0.1; /* for the names */
    plot->axis[ALONG_X].range = (struct range){range.low - margin / 2, range.high + margin};
    plot->pinned = true;
    plot_mark(plot, (struct mark){ALONG_Y, .at = 0});
    plot_mark(plot,
              (struct mark){ALONG_X, table_number(chosen.table, "difficulty", chosen.row), .cursor = true});
    for (enum anchor_state state = 0; state < STATES; state++)
        add_points(plot, chosen, state);
}

struct anchored_fit {
    const struct bank *fitted;
    const struct dataset *data;
    struct result *anchor;
};

static bool has_same_curve(const struct bank_item *a, const struct bank_item *b)
{
    return fabs(*a->slope - *b->slope) + fabs(item_location(a) - item_location(b)) < 1e-9;
}

/* Known groups as one population, with the mean and variance of them all. */
static struct bank pool_groups(const struct bank *bank, struct arena *arena)
{
    double mean = 0, variance = 0;
    for (const struct bank *group = bank; group < bank + bank->classes; group++)
        mean += group->share * *group->population.mean;
    for (const struct bank *group = bank; group < bank + bank->classes; group++)
        variance += group->share * (*group->population.covariance + pow(*group->population.mean - mean, 2));
    struct bank pooled = *bank;
    pooled.classes = 1;
    if (bank->classes > 1)
        pooled.population = population_of_one(arena, mean, sqrt(variance));
    return pooled;
}

static struct table *make_anchored_drift(const void *component)
{
    SCRATCH(arena);
    const struct anchored_fit *fit = component;
    const struct bank *bank = result_component(fit->anchor, "bank");
    struct table *rows = rows_of_bank(fit->anchor), *table = table_new(0);
    struct anchors anchors = {0, ARENA_NEW(&arena, struct item_drift, fit->data->items),
                              ARENA_NEW(&arena, bool, fit->data->items)};
    bool shift_only = true;
    for (const struct bank_item *item = fit->fitted->item; item < fit->fitted->item + fit->fitted->items;
         item++) {
        const struct bank_item *old = bank_find(bank, item->name);
        if (!old || old->shape.categories != item->shape.categories)
            continue;
        bool used = anchors.used[anchors.count] = has_same_curve(old, item);
        shift_only &= !old->type->slope;
        anchors.drift[anchors.count++] =
            (struct item_drift){old, .old_count = rows_number(rows, "n", old - bank->item), .dropped = !used};
    }
    struct bank everyone = pool_groups(fit->fitted, &arena);
    drift_measure_answers(anchors.drift, anchors.count, &everyone, fit->data);
    drift_judge(anchors.drift, anchors.count, shift_only, USUAL_LEAST_SHIFT);
    anchors_add_rows(table, &anchors, NULL);
    table_free(rows);
    return table;
}

const struct table_maker anchored_tables[] = {
    {"drift", "how far each anchor has moved against the others", .make = make_anchored_drift},
    {0},
};

static void free_anchored(void *component)
{
    result_release(((struct anchored_fit *)component)->anchor);
    g_free(component);
}

static void note_drift(struct result *result)
{
    const struct table *table = result_table(result, "drift", &(struct error){0});
    g_autoptr(GString) names = g_string_new("");
    for (size_t row = 0; row < table->rows; row++)
        if (state_of(table, row) == KEPT_DRIFTING) {
            g_string_append(names, names->len ? "," : "");
            request_append_word(names, table_text(table, "item", row));
        }
    if (names->len)
        result_note(result,
                    "Anchors that have drifted bias this scale. To set them aside, give free_items %s; link "
                    "does so by itself.",
                    names->str);
}

const struct picture_maker anchored_pictures[] = {
    {"drift", "each anchor's shift, against its difficulty", "drift", drift_draw, .by_row = true},
    {0},
};

void result_add_drift(struct result *result, struct result *anchor)
{
    struct anchored_fit fit = {result_component(result, "bank"), result_component(result, "dataset"), anchor};
    const struct bank *bank = anchor ? result_component(anchor, "bank") : NULL;
    if (!bank || !fit.fitted || !bank_is_simple(bank) || !bank_is_simple(fit.fitted))
        return;
    result_hold(anchor);
    result_attach(result, "anchors", g_memdup2(&fit, sizeof fit), free_anchored, anchored_tables);
    result_add_pictures(result, NULL, anchored_pictures);
    note_drift(result);
}
