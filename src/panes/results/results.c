/* The Results pane: the verdict, summary, tables and pictures of any result. */
#include "panes/panes.h"

#include "base/text.h"
#include "ops/spell.h"
#include "panes/entries.h"
#include "panes/results/parts.h"

enum { TABLE, PICTURE, SUMMARY };
enum { NARROWEST_PAIR = 72, TABLE_TRIM = FRAME_ROWS + 2 };

static const char VERDICT[] = "verdict";

static void *open_results(struct workbench *workbench)
{
    struct results *results = g_new0(struct results, 1);
    results->workbench = workbench;
    results->pictures = g_hash_table_new(g_str_hash, g_str_equal);
    results->marked = g_hash_table_new(NULL, NULL);
    return results;
}

static void close_results(void *state)
{
    struct results *results = state;
    g_hash_table_unref(results->pictures);
    g_hash_table_unref(results->marked);
    picture_box_clear(&results->picture);
    table_view_clear(&results->view);
    result_release(results->result);
    g_free(results);
}

size_t results_table_count(const struct results *results)
{
    return results->result ? result_table_count(results->result) : 0;
}

const char *results_table_name(const struct results *results, size_t index)
{
    return index < results_table_count(results) ? result_table_at(results->result, index)->name : NULL;
}

const struct picture_maker *results_picture_at(const struct results *results, size_t index)
{
    const char *table = results_table_name(results, results->chosen);
    return table ? result_picture_at(results->result, table, index) : NULL;
}

size_t results_picture_count(const struct results *results)
{
    size_t count = 0;
    while (results_picture_at(results, count))
        count++;
    return count;
}

size_t results_picture_chosen(const struct results *results)
{
    const struct picture_maker *maker;
    for (size_t p = 0; (maker = results_picture_at(results, p)); p++)
        if (maker->name ==
            g_hash_table_lookup(results->pictures, results_table_name(results, results->chosen)))
            return p;
    return 0;
}

bool results_is_marked(const struct results *results, const struct entry *entry)
{
    return g_hash_table_contains(results->marked, GSIZE_TO_POINTER(entry->number));
}

void results_show_lua(const struct results *results)
{
    if (results_table_count(results) == 0)
        return;
    g_autofree char *table = spell_lua_quoted(results_table_name(results, results->chosen));
    workbench_show_lua(results->workbench, "%s:table(%s)", workbench_subject(results->workbench)->name,
                       table);
}

/* A new result opens at the table of the same name, so that two can be compared.
 * Returns whether there is one. */
static bool follow_subject(struct results *results)
{
    struct entry *subject = workbench_subject(results->workbench);
    HELD_RESULT(result) = entry_result(subject);
    /* Other work in progress has panes of its own. */
    if (result && entry_is_working(subject) && !g_str_equal(result->kind, "study"))
        g_clear_pointer(&result, result_release);
    if (result == results->result)
        return false;
    result_release(results->result);
    results->result = g_steal_pointer(&result);
    results->chosen = 0;
    /* In a fit of ratings, the raters matter more than each item under each of them. */
    const char *wanted = results->wanted ?: "facets";
    for (size_t t = 0; t < results_table_count(results); t++)
        if (g_str_equal(results_table_name(results, t), wanted))
            results->chosen = t;
    return true;
}

static bool has_verdict(const struct results *results)
{
    return results->result && result_has_table(results->result, VERDICT);
}

static void update(void *state, bool showing)
{
    struct results *results = state;
    if (follow_subject(results) && showing && !entry_is_working(workbench_subject(results->workbench)))
        results_show_lua(results);
    if (showing && has_verdict(results))
        session_table(workbench_session(results->workbench), results->result, VERDICT);
    const char *name = showing ? results_table_name(results, results->chosen) : NULL;
    if (name && name != results->shown)
        session_allow_table(workbench_session(results->workbench), results->result, name);
    results->shown = name;
    if (!name && results->view.owner == results->result)
        return;
    const struct table *table =
        name ? session_table(workbench_session(results->workbench), results->result, name) : NULL;
    table_view_show(&results->view, table, table ? results->result : NULL);
    if (table && results->wanted_row && results->wanted_row <= table->rows)
        table_view_choose(&results->view, results->wanted_row - 1);
    results->wanted_row = table ? 0 : results->wanted_row;
}

static bool is_stopped(const struct results *results, const char *table)
{
    return session_table_is_stopped(workbench_session(results->workbench), results->result, table);
}

static void write_verdict(const struct results *results, struct prose *prose)
{
    const struct table *verdict = result_table_if_ready(results->result, VERDICT);
    if (!verdict)
        prose_add(prose, ROLE_FAINT,
                  is_stopped(results, VERDICT)
                      ? "The checks were stopped. Go to the verdict table to finish them."
                      : "Checking the fit…");
    for (size_t row = 0; verdict && row < verdict->rows; row++) {
        bool sound = g_str_equal(table_text(verdict, "status", row), "ok");
        prose_add_labelled(prose, sound ? ROLE_GOOD : ROLE_WARNING, sound ? "ok " : "!  ", ROLE_TEXT,
                           table_text(verdict, "text", row));
    }
}

static void write_summary(void *state, struct prose *prose)
{
    const struct results *results = state;
    const struct entry *subject = workbench_subject(results->workbench);
    if (!subject) {
        prose_add(prose, ROLE_TEXT,
                  "There are no results yet. Set up a model in 2 Model and press %s to run it.",
                  workbench_key(results->workbench, "Model: run"));
    } else if (!results->result || entry_is_working(subject)) {
        entry_write_progress(subject, prose);
    } else {
        prose_title(prose, ROLE_HEADING, "%s, from %s%s", subject->name, subject->origin,
                    results_is_marked(results, subject) ? ", marked" : "");
        result_write_heading(results->result, prose);
        if (has_verdict(results))
            write_verdict(results, prose);
        result_write_figures(results->result, prose);
    }
}

/* Beside the table; or below one that is short, which can then show more of its columns. */
static void place_picture(const struct results *results, struct area *table, struct area *picture)
{
    size_t rows = results->view.table ? results->view.table->rows : (size_t)table->height;
    int needed = (int)MIN(rows, (size_t)table->height) + TABLE_TRIM;
    if (2 * needed <= table->height)
        *picture = area_take_bottom(table, table->height - needed);
    else if (table->width >= NARROWEST_PAIR)
        *picture = area_take_right(table, table->width * 9 / 20);
    else
        *picture = area_take_bottom(table, table->height / 2);
}

static void arrange(void *state, struct area area, struct area *places)
{
    if (results_table_count(state) == 0) {
        places[SUMMARY] = area;
        return;
    }
    places[SUMMARY] =
        area_take_top(&area, MIN(box_height(write_summary, state, area.width), area.height / 3));
    places[TABLE] = area;
    if (results_picture_count(state) > 0)
        place_picture(state, &places[TABLE], &places[PICTURE]);
}

static int name_width(const struct results *results, size_t table)
{
    return table < results_table_count(results) ? (int)text_width(results_table_name(results, table)) + 2 : 0;
}

static void click_name(void *state, size_t table, G_GNUC_UNUSED double across)
{
    results_choose(state, table);
}

/* The tables' names in a row, from as far back as lets the chosen one and the next show. */
static void draw_names(struct results *results, struct area line)
{
    size_t first = results->chosen;
    for (int room = line.width - 1 - name_width(results, first) - name_width(results, first + 1);
         first > 0 && (room -= name_width(results, first - 1)) >= 0;)
        first--;
    int x = area_print(line, 0, 0, ROLE_FAINT, first > 0 ? "‹" : "");
    for (size_t t = first; t < results_table_count(results); t++) {
        grid_add_target((struct target){area_part(line, x, 0, name_width(results, t), 1), .click = click_name,
                                        results, t});
        x = t == results->chosen
                ? area_printf(line, x, 0, ROLE_KEY, "[%s]", results_table_name(results, t))
                : area_printf(line, x, 0, ROLE_FAINT, " %s ", results_table_name(results, t));
    }
}

static void draw_table(void *state, struct area inside)
{
    struct results *results = state;
    if (results->result->caution)
        frame_title(inside, ROLE_WARNING, "! %s", results->result->caution);
    else
        frame_title(inside, ROLE_HEADING, "%s", result_table_at(results->result, results->chosen)->help);
    draw_names(results, area_take_top(&inside, 1));
    if (results->view.table)
        table_view_draw(&results->view, inside);
    else
        area_print(inside, CURSOR_MARGIN, 1, ROLE_FAINT,
                   is_stopped(results, results_table_name(results, results->chosen))
                       ? "Stopped. Leave this table and come back to finish it."
                       : "Working it out…");
}

static struct table_view *table_of(void *state)
{
    return &((struct results *)state)->view;
}

/* A picture of one row waits for the table, and has nothing to show if the filter leaves no row. */
static void draw_picture(void *state, struct area inside)
{
    struct results *results = state;
    size_t index = results_picture_chosen(results), count = results_picture_count(results);
    struct picture_choice choice = {results->result, results_picture_at(results, index),
                                    .table = results_table_name(results, results->chosen)};
    if (!choice.maker)
        return;
    if (choice.maker->by_row && !(results->view.table && table_view_chosen(&results->view, &choice.row)))
        frame_title(inside, ROLE_HEADING, "%s", choice.maker->help);
    else
        picture_box_draw(&results->picture, choice, inside);
    if (count < 2)
        return;
    frame_footer(inside, "%s, %zu of %zu", choice.maker->name, index + 1, count);
    grid_add_target((struct target){frame_foot(inside),
                                    .key = workbench_key(results->workbench, "Results: next picture")});
}

const struct pane results_pane = {
    PANE_RESULTS,
    "Results",
    "Read and judge any result",
    open_results,
    close_results,
    update,
    arrange,
    .boxes =
        {
            [TABLE] = {"Table", draw_table, .table = table_of},
            [PICTURE] = {"Picture", .draw = draw_picture},
            [SUMMARY] = {"Results", .write = write_summary},
        },
    .actions = results_actions,
};
