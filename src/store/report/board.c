#include "store/report/board.h"

#include "base/text.h"
#include "ops/link/link.h"
#include "ops/score/scoring.h"
#include "store/report/html.h"

/* The usual marks for review. */
static const double HARD = 0.2, EASY = 0.95, LOW_CORRELATION = 0.15, LURING_CORRELATION = 0.05,
                    LURING_SHARE = 0.05;
enum { MAX_OPTIONS = 10, MAX_FLAGGED = 1000 };

/* The last chapter of each kind, or NULL. */
struct board {
    struct result *scores, *link, *description, *fit;
};

static struct board board_of(const struct source *chapters, size_t count)
{
    struct board board = {0};
    for (const struct source *chapter = chapters; chapter < chapters + count; chapter++) {
        const char *kind = chapter->result->kind;
        const struct scoring *scoring =
            g_str_equal(kind, "score") ? result_component(chapter->result, "scoring") : NULL;
        if (scoring && (scoring->scale.cuts || scoring->scale.set))
            board.scores = chapter->result;
        else if (g_str_equal(kind, "link") && result_component(chapter->result, "linkage"))
            board.link = chapter->result;
        else if (g_str_equal(kind, "description"))
            board.description = chapter->result;
        else if (g_str_equal(kind, "fit"))
            board.fit = chapter->result;
    }
    return board;
}

bool board_is_wanted(const struct source *chapters, size_t count)
{
    struct board board = board_of(chapters, count);
    return board.scores || board.link;
}

static const struct table *table_of(struct result *result, const char *name)
{
    static const struct table none = {0};
    return (result ? result_table(result, name, &(struct error){0}) : NULL) ?: &none;
}

__attribute__((format(printf, 3, 4))) static void append_figure(GString *out, const char *label,
                                                                const char *format, ...)
{
    g_autofree char *value = TEXT_FORMATTED(format);
    html_append(out, "<div><dt>%s</dt><dd>%s</dd></div>", label, value);
}

__attribute__((format(printf, 2, 3))) static void append_sentence(GString *out, const char *format, ...)
{
    g_autofree char *text = TEXT_FORMATTED(format);
    html_append(out, "<p>%s</p>\n", text);
}

/* Enough to show a tenth of a logit. */
static int decimals_of(const struct reporting_scale *scale)
{
    return fabs(scale->slope) >= 50 ? 0 : fabs(scale->slope) >= 5 ? 1 : 2;
}

static void append_results(GString *out, struct result *scores)
{
    const struct scoring *scoring = result_component(scores, "scoring");
    const struct reporting_scale *scale = &scoring->scale;
    struct score_summary summary = scoring_summarize(scoring, scoring->scores, 0, false);
    const struct table *cuts = table_of(scores, "classification");
    int decimals = decimals_of(scale);
    g_string_append(out, "<dl>");
    append_figure(out, "candidates", "%.0f", table_number(scores->summary, "persons", 0));
    size_t unscored = 0;
    for (size_t n = 0; n < scoring->sample.persons; n++)
        unscored += scoring->scores->ability[n].absence == ABSENCE_NO_ANSWERS;
    if (unscored)
        append_figure(out, "with no answers, and in no rate", "%zu", unscored);
    append_figure(out, "items", "%zu", scoring->sample.columns);
    append_figure(out, "mean score", "%.*f", decimals, scale->intercept + scale->slope * summary.mean);
    append_figure(out, "SD", "%.*f", decimals, fabs(scale->slope) * summary.sd);
    append_figure(out, "standard error", "%.*f", decimals, fabs(scale->slope) * summary.rms_se);
    append_figure(out, "reliability", "%.2f", summary.reliability);
    for (size_t c = 0; c < cuts->rows; c++) {
        g_autofree char *label =
            g_strconcat(scale->level[c + 1], c + 1 < cuts->rows ? " or better" : "", NULL);
        append_figure(out, label, "%.1f%%", 100 * table_number(cuts, "pass_rate", c));
    }
    g_string_append(out, "</dl>\n");
    for (size_t c = 0; c < cuts->rows; c++)
        append_sentence(out,
                        "%.0f candidates reached %g (%s): %.1f%%, with a standard error of %.1f. That "
                        "decision is right for an estimated %.0f%% of "
                        "candidates, and %.0f%% would get the same one on a second sitting.",
                        table_number(cuts, "passed", c), scale->cut[c], scale->level[c + 1],
                        100 * table_number(cuts, "pass_rate", c), 100 * table_number(cuts, "se", c),
                        100 * table_number(cuts, "accuracy", c), 100 * table_number(cuts, "consistency", c));
    if (cuts->rows > 1)
        append_sentence(out, "The level as a whole is right for %.0f%%, and would repeat for %.0f%%.",
                        100 * table_number(cuts, "accuracy_all", 0),
                        100 * table_number(cuts, "consistency_all", 0));
}

static void append_link(GString *out, struct result *link)
{
    SCRATCH(arena);
    const struct linkage *linkage = result_component(link, "linkage");
    const struct bank *old = linkage->form->bank;
    struct reporting_scale scale;
    bank_scale(old, &scale, &arena, &(struct error){0});
    struct linked_people people = linked_people_of(linkage->first);
    double change = scale.slope * (people.mean - *old->population.mean);
    g_autofree char *error = isnan(people.se)
                                 ? g_strdup("")
                                 : g_strdup_printf(", with a linking error of %.*f", decimals_of(&scale),
                                                   fabs(scale.slope) * people.se);
    append_sentence(out,
                    "%s is linked to %s by %.0f common items, less %.0f set aside. Its candidates' mean "
                    "ability is %.*f %s %s that of the bank's population%s.",
                    linkage->first->label, linkage->form->label, table_number(link->summary, "common", 0),
                    table_number(link->summary, "set_aside", 0), decimals_of(&scale), fabs(change),
                    scale.set ? "points" : "logits", change < 0 ? "below" : "above", error);
}

/* Reasons gather by item, in the order in which items first have one. */
struct flags {
    struct table *table;
    GHashTable *row_of;
};

__attribute__((format(printf, 3, 4))) static void flag(struct flags *flags, const char *item,
                                                       const char *format, ...)
{
    g_autofree char *reason = TEXT_FORMATTED(format);
    size_t row = GPOINTER_TO_SIZE(g_hash_table_lookup(flags->row_of, item));
    if (!row) {
        table_add_row(flags->table);
        table_put_text(flags->table, "item", item);
        g_hash_table_insert(flags->row_of, (void *)item, GSIZE_TO_POINTER(row = flags->table->rows));
    }
    const char **cell = &table_column(flags->table, "why", COLUMN_TEXT)->texts[row - 1];
    g_autofree char *both = *cell ? g_strconcat(*cell, "; ", reason, NULL) : NULL;
    *cell = table_copy_text(flags->table, both ?: reason);
}

static void flag_statistics(struct flags *flags, struct result *description)
{
    const struct table *items = table_of(description, "items"),
                       *options = table_of(description, "categories");
    for (size_t row = 0, at = 0; row < items->rows; row++) {
        const char *item = table_text(items, "item", row), *own = table_text(items, "flag", row);
        double top = 0, correlation = table_number(items, "item_rest", row);
        size_t first = at;
        for (; at < options->rows && g_str_equal(table_text(options, "item", at), item); at++)
            top = fmax(top, table_number(options, "score", at));
        double facility = table_number(items, "mean", row) / top;
        if (own)
            flag(flags, item, "%s", own);
        if (facility < HARD || facility > EASY)
            flag(flags, item, "very %s (%.0f%% of the marks)", facility < HARD ? "hard" : "easy",
                 100 * facility);
        if (correlation < LOW_CORRELATION)
            flag(flags, item, "correlates %.2f with the rest", correlation);
        for (size_t o = first; table_text(items, "key", row) && o < at; o++)
            if (table_number(options, "score", o) == 0 && table_number(options, "share", o) >= LURING_SHARE &&
                table_number(options, "correlation", o) >= LURING_CORRELATION)
                flag(flags, item, "option %s draws abler candidates", table_text(options, "code", o));
    }
}

static void append_flagged(GString *out, struct board board)
{
    g_autoptr(GHashTable) row_of = g_hash_table_new(g_str_hash, g_str_equal);
    struct flags flags = {table_new(0), row_of};
    const struct table *drift = table_of(board.link, "drift"), *fit = table_of(board.fit, "item_fit");
    for (size_t row = 0; row < drift->rows; row++)
        if (table_number(drift, "drifts", row) > 0)
            flag(&flags, table_text(drift, "item", row), "%.2f logits %s than before, and %s",
                 fabs(table_number(drift, "shift", row)),
                 table_number(drift, "shift", row) < 0 ? "easier" : "harder",
                 table_number(drift, "anchor", row) > 0 ? "still an anchor" : "set aside as an anchor");
    flag_statistics(&flags, board.description);
    for (size_t row = 0; row < fit->rows; row++)
        if (table_number(fit, "misfit", row) > 0)
            flag(&flags, table_text(fit, "item", row), "does not fit the model");
    html_append(out, "<h3>Flagged items</h3>\n<p class=aside>%s</p>\n",
                "These deserve a look. A flag takes no item out of the scores.");
    html_append_table(out, flags.table, MAX_FLAGGED);
    table_free(flags.table);
}

void board_append_summary(GString *out, const struct source *chapters, size_t count)
{
    struct board board = board_of(chapters, count);
    g_string_append(out, "<section>\n<h2>Summary</h2>\n");
    if (board.scores)
        append_results(out, board.scores);
    if (board.link)
        append_link(out, board.link);
    if (board.link || board.description)
        append_flagged(out, board);
    g_string_append(out, "</section>\n");
}

static int by_name(const void *first, const void *second)
{
    return g_strcmp0((*(struct column *const *)first)->name, (*(struct column *const *)second)->name);
}

struct table *distractor_table(struct result *description)
{
    const struct table *items = table_of(description, "items"),
                       *options = table_of(description, "categories");
    struct table *table = table_new(0);
    for (size_t row = 0, at = 0; row < items->rows; row++) {
        const char *item = table_text(items, "item", row), *key = table_text(items, "key", row);
        if (key) {
            table_add_row(table);
            table_put_text(table, "item", item);
            table_put_text(table, "key", key);
        }
        for (; at < options->rows && g_str_equal(table_text(options, "item", at), item); at++) {
            double correlation = table_number(options, "correlation", at);
            if (!key || !table_text(options, "code", at) || isnan(correlation) ||
                table->columns > 2 + MAX_OPTIONS)
                continue;
            g_autofree char *name = g_strconcat("option ", table_text(options, "code", at), NULL);
            g_autofree char *cell = g_strdup_printf(
                "%.0f%% (%s%.2f)%s", 100 * table_number(options, "share", at), correlation < 0 ? "−" : "+",
                fabs(correlation), table_number(options, "score", at) > 0 ? " ✓" : "");
            table_put_text(table, name, cell);
        }
    }
    if (table->rows && table->columns <= 2 + MAX_OPTIONS) {
        qsort(table->column + 2, table->columns - 2, sizeof *table->column, by_name);
        return table;
    }
    table_free(table);
    return NULL;
}
