/* What the priors expect of the data, and how far the estimates rest on them. */
#include "ops/fit/checks/topic.h"

#include "base/pool.h"
#include "base/text.h"
#include "estimate/checks/power_scaling.h"
#include "estimate/checks/prior_draws.h"

/* A prior matters if it moves a mean by this many SDs or gives this share of the precision, and that is
 * beyond Monte Carlo error. */
static const double LARGE_SHIFT = 0.5, LARGE_SHARE = 0.5, ERRORS = 3;

enum { MAX_NAMED = 3 };

static struct table *make_prior_predictive(const void *component)
{
    const struct fit *fit = ((const struct fit_diagnostics *)component)->fit;
    const struct parameter *improper = model_improper_parameter(fit->model);
    if (!improper)
        return table_of_replicas(component, true);
    g_autofree char *note =
        g_strdup_printf("%s has a flat prior, which predicts nothing: give it another", improper->name);
    return table_of_note(note);
}

static bool is_large(double size, double error, double limit)
{
    return size > limit && size > ERRORS * error;
}

static struct table *make_sensitivity(const void *component)
{
    const struct fit *fit = ((const struct fit_diagnostics *)component)->fit;
    const struct chains *chains = fit->chains;
    g_autofree struct prior_influence *influence = g_new0(struct prior_influence, chains->parameters);
    power_scale(fit, influence);
    if (pool_called_off())
        return NULL;
    struct table *table = table_new(0);
    for (size_t p = 0; p < chains->parameters; p++) {
        struct prior_influence own = influence[p];
        bool moved = is_large(fabs(own.shift), own.shift_error, LARGE_SHIFT),
             held = is_large(own.share, own.share_error, LARGE_SHARE);
        table_add_row(table);
        table_put_text(table, "name", chains->names[p]);
        table_put_flag(table, "sensitive", moved || held);
        table_put_number(table, "shift", own.shift);
        table_put_number(table, "prior_share", own.share);
        table_put_number(table, "mean", chains->diagnostics[p].mean);
        table_put_number(table, "sd", chains->diagnostics[p].sd);
        table_put_number(table, "mcse_shift", own.shift_error);
        table_put_number(table, "mcse_share", own.share_error);
        table_put_text(table, "note",
                       moved  ? "the priors pull against the data"
                       : held ? "the priors say more than the data"
                              : NULL);
    }
    return table;
}

void judge_priors(struct table *verdict, const struct table *sensitivity)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t row = 0; row < sensitivity->rows; row++)
        if (table_number(sensitivity, "sensitive", row) == 1)
            g_ptr_array_add(names, (void *)table_text(sensitivity, "name", row));
    g_autoptr(GString) list = g_string_new("");
    text_append_list(list, (const char *const *)names->pdata, names->len, MAX_NAMED);
    if (names->len)
        verdict_add(verdict, false, "%u of %zu estimates lean%s on the priors: %s (sensitivity).", names->len,
                    sensitivity->rows, names->len == 1 ? "s" : "", list->str);
    else
        verdict_add(verdict, true, "No estimate leans much on the priors.");
}

const struct table_maker prior_tables[] = {
    {"sensitivity", "how far each estimate depends on the priors", make_sensitivity, true,
     diagnostics_has_draws},
    {"prior_predictive", "the data against copies simulated from the priors alone", make_prior_predictive,
     true, diagnostics_has_draws},
    {0},
};

static void draw_influence(struct plot *plot, const void *component G_GNUC_UNUSED, struct chosen_row chosen)
{
    const struct table *table = chosen.table;
    for (int sensitive = 0; sensitive < 2; sensitive++) {
        struct series points =
            plot_add(plot, SERIES_MARKERS, sensitive ? "sensitive" : "the rest", table->rows);
        for (size_t row = 0; row < table->rows; row++) {
            bool own = table_number(table, "sensitive", row) == sensitive;
            points.x[row] = own ? table_number(table, "prior_share", row) : NAN;
            points.y[row] = own ? table_number(table, "shift", row) : NAN;
        }
    }
    struct range across = plot_range(plot, ALONG_X), up = plot_range(plot, ALONG_Y);
    double reach = 1.1 * fmax(fmax(-up.low, up.high), 2 * LARGE_SHIFT);
    plot->axis[ALONG_X] =
        (struct axis){"prior_share", .range = {fmin(across.low, 0) - 0.05, fmax(across.high, 1) + 0.05}};
    plot->axis[ALONG_Y] = (struct axis){"shift, in SDs", .range = {-reach, reach}};
    plot->pinned = true;
    plot_callout(plot,
                 (struct callout){table_number(table, "prior_share", chosen.row),
                                  table_number(table, "shift", chosen.row),
                                  arena_printf(&plot->arena, "%s", table_text(table, "name", chosen.row))});
    plot_mark(plot, (struct mark){ALONG_Y, .at = 0});
    plot_title(plot, "The priors' influence");
}

const struct picture_maker prior_pictures[] = {
    {"sensitivity", "each estimate's shift, against the priors' share in it", "sensitivity", draw_influence,
     true, diagnostics_has_draws},
    {"prior_predictive", "each item against copies from the priors", "prior_predictive", draw_predictive,
     true, diagnostics_has_draws},
    {0},
};
