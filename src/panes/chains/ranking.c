#include "panes/chains/ranking.h"

#include <math.h>

enum {
    RANKING_PAUSE = G_USEC_PER_SEC, /* long enough to read one trace before the next worst replaces it */
    FIGURES_WIDTH = 18,             /* the margin, R-hat, ESS and the flag */
};

static int compare_badness(const void *a, const void *b, void *rhats)
{
    double first = ((const double *)rhats)[*(const size_t *)a],
           second = ((const double *)rhats)[*(const size_t *)b];
    if (isnan(first) || isnan(second))
        return isnan(first) - isnan(second);
    return (first < second) - (first > second);
}

static void rank(struct ranking *ranking, double *rhats, size_t count)
{
    g_clear_pointer(&ranking->order, g_array_unref);
    ranking->order = g_array_new(false, false, sizeof(size_t));
    for (size_t p = 0; p < count; p++)
        g_array_append_val(ranking->order, p);
    g_array_sort_with_data(ranking->order, compare_badness, rhats);
    bool judged = count > 0 && !isnan(rhats[g_array_index(ranking->order, size_t, 0)]);
    ranking->ranked_at = judged ? g_get_monotonic_time() : 0;
}

static enum role role_of_row(const struct table *table, const struct column *column G_GNUC_UNUSED, size_t row)
{
    return table_text(table, " ", row) ? ROLE_WARNING : ROLE_TEXT;
}

/* Only R-hat is known for the raw draws. */
static struct table *tabulate(const GArray *order, const struct chains *chains, const double *rhats, bool raw)
{
    struct table *table = table_new(0);
    for (size_t row = 0; row < order->len; row++) {
        size_t p = g_array_index(order, size_t, row);
        const struct diagnostics *figures = &chains->diagnostics[p];
        bool short_of_target = raw ? rhats[p] > RHAT_TARGET : !diagnostics_pass(*figures);
        table_add_row(table);
        table_put_text(table, "parameter", chains->names[p]);
        table_put_number(table, "rhat", rhats[p]);
        table_put_integer(table, "ess", raw ? NAN : figures->ess_bulk);
        table_put_text(table, " ", short_of_target ? "!" : NULL);
        table_put_number(table, "mean", raw ? NAN : figures->mean);
        table_put_number(table, "sd", raw ? NAN : figures->sd);
    }
    return table;
}

void ranking_show(struct ranking *ranking, const struct chains *chains, bool raw, bool settled)
{
    SCRATCH(scratch);
    double *rhats = ARENA_NEW(&scratch, double, chains->parameters);
    for (size_t p = 0; p < chains->parameters; p++)
        rhats[p] = raw ? chains->raw_rhat[p] : chains->diagnostics[p].rhat;
    size_t chosen = ranking_parameter(ranking);
    ranking->picked |= ranking->view.cursor.at > 0;
    bool due = !ranking->picked && g_get_monotonic_time() - ranking->ranked_at > RANKING_PAUSE;
    if (settled || due || !ranking->order || ranking->order->len != chains->parameters)
        rank(ranking, rhats, chains->parameters);
    ranking->view.role = role_of_row;
    table_view_take(&ranking->view, tabulate(ranking->order, chains, rhats, raw));
    for (size_t row = 0; ranking->picked && row < ranking->order->len; row++)
        if (g_array_index(ranking->order, size_t, row) == chosen)
            table_view_choose(&ranking->view, row);
}

void ranking_follow_worst(struct ranking *ranking)
{
    ranking->picked = false;
    ranking->view.cursor.at = 0;
    ranking->view.order.direction = 0;
}

size_t ranking_parameter(const struct ranking *ranking)
{
    size_t row;
    return table_view_chosen(&ranking->view, &row) ? g_array_index(ranking->order, size_t, row) : 0;
}

void ranking_draw(struct ranking *ranking, struct area inside)
{
    ranking->view.widest = inside.width - FIGURES_WIDTH;
    table_view_draw(&ranking->view, inside);
}

void ranking_clear(struct ranking *ranking)
{
    table_view_clear(&ranking->view);
    g_clear_pointer(&ranking->order, g_array_unref);
    *ranking = (struct ranking){0};
}
