/* The other tables' findings in words: doubts first, each naming the table to look at. */
#include "ops/fit/checks/diagnostics.h"

#include "base/pool.h"
#include "base/text.h"
#include "estimate/checks/testing.h"

#include <math.h>

enum { MAX_NAMED = 3 };
static const double MIN_RELIABILITY = 0.7, MIN_ENTROPY = 0.6;
/* The limits of close and of adequate fit follow Maydeu-Olivares and Joe (2014). */
static const double CLOSE_FIT = 0.05, ADEQUATE_FIT = 0.089, SMALL_RMSD = 0.05;

static void insert_sentence(struct table *verdict, size_t place, bool sound, const char *text)
{
    table_add_row(verdict);
    const char **statuses = table_column(verdict, "status", COLUMN_TEXT)->texts;
    const char **texts = table_column(verdict, "text", COLUMN_TEXT)->texts;
    for (size_t row = verdict->rows - 1; row > place; row--) {
        statuses[row] = statuses[row - 1];
        texts[row] = texts[row - 1];
    }
    statuses[place] = sound ? "ok" : "!";
    texts[place] = table_copy_text(verdict, text);
}

void verdict_add(struct table *verdict, bool sound, const char *format, ...)
{
    g_autofree char *text = TEXT_FORMATTED(format);
    size_t place = verdict->rows;
    while (!sound && place > 0 && g_str_equal(table_text(verdict, "status", place - 1), "ok"))
        place--;
    insert_sentence(verdict, place, sound, text);
}

void verdict_append(struct table *verdict, bool sound, const char *format, ...)
{
    g_autofree char *text = TEXT_FORMATTED(format);
    insert_sentence(verdict, verdict->rows, sound, text);
}

/* The different items, in table order, of the rows where a flag is set and any `size` is as given. */
static size_t append_flagged(GString *out, const struct table *table, const char *flag, const char *size)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t row = 0; row < table->rows; row++) {
        const char *item = table_text(table, "item", row);
        bool fresh = names->len == 0 || !g_str_equal(item, names->pdata[names->len - 1]);
        if (table_number(table, flag, row) == 1 && fresh &&
            (!size || !g_strcmp0(table_text(table, "size", row), size)))
            g_ptr_array_add(names, (void *)item);
    }
    text_append_list(out, (const char *const *)names->pdata, names->len, MAX_NAMED);
    return names->len;
}

static size_t count_known(const struct table *table, const char *column)
{
    size_t known = 0;
    for (size_t row = 0; row < table->rows; row++)
        known += !isnan(table_number(table, column, row));
    return known;
}

/* It goes first, since the size of the misfit says how much the other findings matter. */
static void judge_model(struct table *verdict, const struct fit_diagnostics *diagnostics)
{
    const struct table *table = diagnostics_table(diagnostics, "model_fit");
    double rmsea = table_number(table, "rmsea", 0), srmsr = table_number(table, "srmsr", 0);
    if (isnan(rmsea))
        return;
    /* Chance alone gives each correlation a variance of up to 1 / n. */
    double size = fmax(rmsea, sqrt(fmax(srmsr * srmsr - 1 / table_number(table, "n", 0), 0)));
    bool detected = table_number(table, "p", 0) < DISCOVERY_RATE;
    g_autofree char *text = g_strdup_printf("%s: RMSEA %.3f (%.3f to %.3f), SRMSR %.3f (model_fit).",
                                            !detected              ? "No misfit shows overall"
                                            : size <= CLOSE_FIT    ? "The misfit is small"
                                            : size <= ADEQUATE_FIT ? "The misfit is moderate"
                                                                   : "The misfit is large",
                                            rmsea, table_number(table, "rmsea_lower", 0),
                                            table_number(table, "rmsea_upper", 0), srmsr);
    insert_sentence(verdict, 0, !detected || size <= CLOSE_FIT, text);
}

static double largest_misfit(const struct table *table)
{
    double largest = 0;
    for (size_t row = 0; row < table->rows; row++)
        if (table_number(table, "misfit", row) == 1)
            largest = fmax(largest, table_number(table, "rmsd", row));
    return largest;
}

static void judge_items(struct table *verdict, const struct fit_diagnostics *diagnostics)
{
    const struct table *table = diagnostics_table(diagnostics, "item_fit");
    g_autoptr(GString) names = g_string_new("");
    size_t misfits = append_flagged(names, table, "misfit", NULL), tested = count_known(table, "p");
    double rmsd = largest_misfit(table);
    if (misfits)
        verdict_add(verdict, false, "%zu of %zu items misfit%s: %s; %sRMSD %s%.2f (item_fit).", misfits,
                    table->rows, misfits == 1 ? "s" : "", names->str,
                    rmsd < SMALL_RMSD ? "slightly, with " : "", misfits == 1 ? "" : "up to ", rmsd);
    else if (tested == 0)
        verdict_add(verdict, true, "No item misfits by infit, and RMSD is at most %.2f (item_fit).",
                    range_of(table_find(table, "rmsd")->numbers, table->rows).high);
    else if (tested < table->rows)
        verdict_add(verdict, true, "No item misfits, but S-X2 could test only %zu of %zu.", tested,
                    table->rows);
    else
        verdict_add(verdict, true, "No item misfits by S-X2 or infit.");
}

static void judge_pairs(struct table *verdict, const struct fit_diagnostics *diagnostics)
{
    const struct table *table = diagnostics_table(diagnostics, "q3");
    size_t dependent = 0, worst = 0;
    for (size_t row = 0; table && row < table->rows; row++)
        if (table_number(table, "dependent", row) == 1 && dependent++ == 0)
            worst = row;
    if (dependent)
        verdict_add(verdict, false, "%zu pair%s of items %s locally dependent, most of all %s and %s (q3).",
                    dependent, text_plural(dependent), dependent == 1 ? "is" : "are",
                    table_text(table, "item", worst), table_text(table, "other", worst));
    else if (table && count_known(table, "q3"))
        verdict_add(verdict, true, "No two items are locally dependent.");
}

static void judge_estimates(struct table *verdict, const struct fit *fit)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t p = 0; !fit->chains && p < fit->model->parameters; p++)
        if (fit_parameter(fit, p).flag)
            g_ptr_array_add(names, (void *)fit->model->parameter[p].name);
    g_autoptr(GString) text = g_string_new("");
    text_append_list(text, (const char *const *)names->pdata, names->len, MAX_NAMED);
    if (names->len)
        verdict_add(verdict, false, "Infinite or on a boundary: %s (parameters).", text->str);
}

static void judge_drift(struct table *verdict, const struct table *drift)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t row = 0; drift && row < drift->rows; row++)
        if (table_number(drift, "drifts", row) == 1 && table_number(drift, "anchor", row) == 1)
            g_ptr_array_add(names, (void *)table_text(drift, "item", row));
    g_autoptr(GString) text = g_string_new("");
    text_append_list(text, (const char *const *)names->pdata, names->len, MAX_NAMED);
    if (names->len)
        verdict_add(verdict, false,
                    "Anchors that have drifted bias the scale: %s (drift). Name them in free_items.",
                    text->str);
}

static void judge_reliabilities(struct table *verdict, const struct table *table, size_t roots)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t t = 0; t < roots; t++)
        if (table_number(table, "reliability", t) < MIN_RELIABILITY)
            g_ptr_array_add(names, (void *)table_text(table, "trait", t));
    g_autoptr(GString) text = g_string_new(names->len ? ": too low to judge individuals on " : "");
    text_append_list(text, (const char *const *)names->pdata, names->len, MAX_NAMED);
    struct range range = range_of(table_find(table, "reliability")->numbers, roots);
    verdict_add(verdict, !names->len, "Reliability is %.2f to %.2f%s.", range.low, range.high, text->str);
}

static void judge_reliability(struct table *verdict, const struct fit_diagnostics *diagnostics)
{
    const struct table *table = diagnostics_table(diagnostics, "reliability");
    size_t roots = diagnostics->fit->model->roots;
    if (roots > 1) {
        judge_reliabilities(verdict, table, roots);
        return;
    }
    double reliability = table_number(table, "reliability", 0);
    struct range lower = range_of(table_find(table, "reliability")->numbers + 1, table->rows - 1);
    g_autofree char *others =
        table->rows > 1 ? g_strdup_printf(" (%.2f to %.2f for the lower traits)", lower.low, lower.high)
                        : g_strdup("");
    bool enough = reliability >= MIN_RELIABILITY;
    verdict_add(verdict, enough, "Reliability is %.2f%s%s.", reliability, others,
                enough ? "" : ": too low to judge individuals");
}

static void judge_anchors(struct table *verdict, const struct table *dif)
{
    if (table_find(dif, "slopes"))
        verdict_add(verdict, false,
                    "The items' slopes are unequal, which a Rasch model mistakes for DIF, so the tests allow "
                    "for them. Try model 2pl.");
    size_t anchors = 0, differ = 0;
    for (size_t row = 0; row < dif->rows; row++) {
        anchors += table_number(dif, "anchor", row) == 1;
        differ += table_number(dif, "anchor", row) == 1 && table_number(dif, "dif", row) == 1;
    }
    if (2 * differ > anchors)
        verdict_add(verdict, false,
                    "Most of the anchors differ too, so no set of items puts the groups on one scale (dif).");
}

static void judge_dif(struct table *verdict, const struct fit_diagnostics *diagnostics)
{
    const struct model *model = diagnostics->fit->model;
    const struct table *table = diagnostics_table(diagnostics, "dif");
    g_autoptr(GString) names = g_string_new(""), large = g_string_new("");
    size_t count = append_flagged(names, table, "dif", NULL);
    bool matters = append_flagged(large, table, "dif", "large");
    const char *by = model->group ? model->group : "class";
    const char *much = model->group && !diagnostics->by_name ? "; by over a tenth of their score range:"
                                                             : "; by over 0.5 logits:";
    /* Items are meant to differ by latent class. */
    if (count)
        verdict_add(verdict, !model->group, "%zu of %zu items differ%s by %s%s %s (dif).", count,
                    model->items, count == 1 ? "s" : "", by, matters ? much : ":",
                    (matters ? large : names)->str);
    else if (count_known(table, "dif"))
        verdict_add(verdict, model->group, "No item clearly differs by %s.", by);
    judge_anchors(verdict, table);
}

/* Between two groups, the test of DIF has already said where the trouble is. An item that misfits without
 * differing has the wrong curve for everyone. */
static void judge_groups(struct table *verdict, const struct fit_diagnostics *diagnostics)
{
    const struct model *model = diagnostics->fit->model;
    if (!model->group || model->classes == 2 || diagnostics->by_name)
        return;
    const struct table *dif = diagnostics_table(diagnostics, "dif");
    g_autoptr(GHashTable) differs = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t row = 0; row < dif->rows; row++)
        if (table_number(dif, "dif", row) == 1)
            g_hash_table_add(differs, (void *)table_text(dif, "item", row));
    const struct table *table =
        g_hash_table_size(differs) ? diagnostics_table(diagnostics, "group_fit") : NULL;
    size_t misfits = 0, worst = 0;
    for (size_t row = 0; table && row < table->rows; row++)
        if (table_number(table, "misfit", row) == 1 &&
            g_hash_table_contains(differs, table_text(table, "item", row)) &&
            (misfits++ == 0 || table_number(table, "rmsd", row) > table_number(table, "rmsd", worst)))
            worst = row;
    if (misfits)
        verdict_add(
            verdict, false,
            "Items that differ misfit a group in %zu case%s, most of all %s in %s %s (group_fit). Try "
            "invariance partial.",
            misfits, text_plural(misfits), table_text(table, "item", worst), model->group,
            table_text(table, "group", worst));
}

static void judge_classes(struct table *verdict, const struct fit_diagnostics *diagnostics)
{
    double entropy = table_number(diagnostics->result->summary, "entropy", 0);
    verdict_add(verdict, entropy >= MIN_ENTROPY, "The classes %s: entropy is %.2f (membership).",
                entropy >= MIN_ENTROPY ? "stand apart" : "overlap, so few people are surely in one", entropy);
    const struct table *table = diagnostics_table(diagnostics, "covariates");
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autofree double *p = g_new0(double, 2 * table->rows + 1);
    for (size_t row = 0; row < table->rows; row++) {
        bool repeat =
            row && g_str_equal(table_text(table, "covariate", row), table_text(table, "covariate", row - 1));
        p[row] = repeat ? NAN : table_number(table, "p", row);
    }
    testing_adjust(p, table->rows, p + table->rows);
    for (size_t row = 0; row < table->rows; row++)
        if (p[table->rows + row] < DISCOVERY_RATE)
            g_ptr_array_add(names, (void *)table_text(table, "covariate", row));
    g_autoptr(GString) text = g_string_new("");
    text_append_list(text, (const char *const *)names->pdata, names->len, MAX_NAMED);
    if (names->len)
        verdict_add(verdict, true, "Class goes with %s (covariates).", text->str);
}

/* Makes those that can be called off. */
static bool has_slow_tables(const struct fit_diagnostics *diagnostics)
{
    static const char *const usual[] = {"dif", "model_fit", "item_fit", "q3", "sensitivity", NULL},
                             *const of_ratings[] = {"dif", "facets",      "rated_items",
                                                    "q3",  "sensitivity", NULL};
    for (const char *const *name = diagnostics_has_facets(diagnostics) ? of_ratings : usual; *name; name++)
        if (!diagnostics_table(diagnostics, *name) && pool_called_off())
            return false;
    return true;
}

static struct table *make_verdict(const void *component)
{
    const struct fit_diagnostics *diagnostics = component;
    if (!diagnostics->result->caution && !has_slow_tables(diagnostics))
        return NULL;
    struct table *verdict = table_new(0);
    if (diagnostics->result->caution) {
        verdict_add(verdict, false, "The fit has not converged, so it is not judged.");
        return verdict;
    }
    judge_estimates(verdict, diagnostics->fit);
    judge_drift(verdict, diagnostics_table(diagnostics, "drift"));
    if (diagnostics_has_classes(component))
        judge_dif(verdict, diagnostics);
    judge_groups(verdict, diagnostics);
    if (diagnostics_is_mixture(component))
        judge_classes(verdict, diagnostics);
    /* Any one item under one rater has too few ratings to be judged. */
    bool rated = diagnostics_has_facets(component);
    (rated ? verdict_add_facets : judge_items)(verdict, diagnostics);
    judge_pairs(verdict, diagnostics);
    judge_reliability(verdict, diagnostics);
    if (diagnostics->fit->chains)
        judge_priors(verdict, diagnostics_table(diagnostics, "sensitivity"));
    if (!rated)
        judge_model(verdict, diagnostics);
    return verdict;
}

const struct table_maker verdict_tables[] = {
    {"verdict", "what the checks found, in words", make_verdict, .on_request = true},
    {0},
};
