/* The Totals view: the histogram of total scores, with the figures of subtests and groups. */
#include "panes/data/parts.h"

#include "ops/describe.h"

static void update(struct data *data, bool stale)
{
    if (stale)
        table_view_show(&data->tables[VIEW_TOTALS], NULL, NULL);
    data_show_table(data, data_table(data, "subtests") ? "subtests" : "scores");
    const struct table *groups = data_table(data, "groups");
    table_view_show(&data->side, groups, groups ? data->description.result : NULL);
}

static void arrange(const struct data *data, struct area area, struct area *places)
{
    const struct table *subtests = data_table(data, "subtests");
    struct area side = area_take_right(&area, subtests ? 0 : 30);
    places[MAIN] =
        subtests ? area_take_bottom(&area, MIN((int)subtests->rows + 1 + FRAME_ROWS, area.height * 2 / 5))
                 : side;
    struct area words = subtests ? area_take_right(&area, 41) : area_take_bottom(&area, 7);
    places[data_split(data) ? SIDE : ABOUT] = words;
    places[PLOT] = area;
}

static void draw_plot(struct data *data, struct area inside)
{
    const struct table *scores = data_table(data, "scores");
    struct plot *plot = scores ? data_plot(data, "scores", NULL) : NULL;
    if (plot)
        description_plot_scores(plot, data_description(data), scores, (size_t)MAX(inside.width - 10, 1));
    data_draw_plot(plot, inside);
}

const struct view totals_view = {
    "Totals", MAIN, "scores", update, arrange, .draw_plot = draw_plot, .write = data_write_summary};
