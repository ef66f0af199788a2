/* The Totals view: the histogram of total scores, with the figures of subtests and groups. */
#include "panes/data/parts.h"

#include "plot/plot.h"

#include <math.h>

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

/* Scores are pooled so that each bar has a column of its own. Groups are drawn as shares, to be comparable.
 */
static struct plot *plot_scores(const struct data *data, const struct table *scores, int width)
{
    const struct covariate *split = data_split(data);
    struct plot *plot = plot_new();
    const struct column *score = table_find(scores, "score");
    size_t count = score ? (size_t)range_of(score->numbers, scores->rows).high + 1 : 0;
    size_t pooled = 1 + count / MAX(width - 10, 1);
    for (size_t level = 0; count && level < (split ? split->levels : 1); level++) {
        struct series bars =
            plot_add(plot, SERIES_BARS, split ? split->labels[level] : NULL, (count + pooled - 1) / pooled);
        double people = 0;
        for (size_t row = 0; row < scores->rows; row++)
            if (data_row_in_level(data, scores, row, level)) {
                bars.y[(size_t)score->numbers[row] / pooled] += table_number(scores, "n", row);
                people += table_number(scores, "n", row);
            }
        for (size_t bar = 0; bar < bars.count; bar++) {
            bars.x[bar] = (double)(bar * pooled) + (double)(pooled - 1) / 2;
            bars.y[bar] /= split ? fmax(people, 1) : 1;
        }
    }
    plot->lanes = split;
    return plot;
}

static void draw_plot(struct data *data, struct area inside)
{
    const struct table *scores = data_table(data, "scores");
    frame_title(inside, ROLE_HEADING, "Total scores");
    data_draw_plot(scores ? plot_scores(data, scores, inside.width) : NULL, inside);
}

const struct view totals_view = {
    "Totals", MAIN, "scores", update, arrange, .draw_plot = draw_plot, .write = data_write_summary};
