/* The Results pane: the summary, notes and tables of any result. */
#include "panes/panes.h"

#include "base/text.h"
#include "panes/entries.h"
#include "panes/results/saving.h"

enum { TABLE, SUMMARY };

struct results {
    struct workbench *workbench;
    struct result *result; /* the subject's, once it has ended */
    size_t chosen;         /* among its tables */
    const char *wanted;    /* the name of the table last asked for */
    struct table_view view;
    struct saving saving;
};

static void *open_results(struct workbench *workbench)
{
    struct results *results = g_new0(struct results, 1);
    results->workbench = results->saving.workbench = workbench;
    return results;
}

static void close_results(void *state)
{
    struct results *results = state;
    saving_clear(&results->saving);
    table_view_clear(&results->view);
    result_release(results->result);
    g_free(results);
}

static size_t table_count(const struct results *results)
{
    return results->result ? result_table_count(results->result) : 0;
}

static const char *table_name(const struct results *results, size_t index)
{
    return index < table_count(results) ? result_table_at(results->result, index)->name : NULL;
}

static void show_lua(const struct results *results)
{
    if (table_count(results) > 0)
        workbench_show_lua(results->workbench, "%s:table(\"%s\")",
                           workbench_subject(results->workbench)->name, table_name(results, results->chosen));
}

/* A new result opens at the table of the same name, so that two can be compared.
 * Returns whether there is one. */
static bool follow_subject(struct results *results)
{
    struct entry *subject = workbench_subject(results->workbench);
    HELD_RESULT(result) = entry_is_working(subject) ? NULL : entry_result(subject);
    if (result == results->result)
        return false;
    result_release(results->result);
    results->result = g_steal_pointer(&result);
    results->chosen = 0;
    for (size_t t = 0; t < table_count(results); t++)
        if (g_strcmp0(table_name(results, t), results->wanted) == 0)
            results->chosen = t;
    return true;
}

static void update(void *state, bool showing)
{
    struct results *results = state;
    saving_update(&results->saving);
    if (follow_subject(results) && showing)
        show_lua(results);
    const char *name = showing ? table_name(results, results->chosen) : NULL;
    if (!name && results->view.owner == results->result)
        return;
    const struct table *table =
        name ? session_table(workbench_session(results->workbench), results->result, name) : NULL;
    table_view_show(&results->view, table, table ? results->result : NULL);
}

static void write_summary(void *state, struct prose *prose)
{
    const struct results *results = state;
    const struct entry *subject = workbench_subject(results->workbench);
    if (!subject) {
        prose_add(prose, ROLE_TEXT,
                  "There are no results yet. Set up a model in 2 Model and press R to run it.");
    } else if (!results->result) {
        entry_write_progress(subject, prose);
    } else {
        prose_title(prose, ROLE_HEADING, "%s, from %s", subject->name, subject->origin);
        result_write(results->result, prose);
    }
}

static void arrange(void *state, struct area area, struct area *places)
{
    if (table_count(state) == 0) {
        places[SUMMARY] = area;
        return;
    }
    places[SUMMARY] =
        area_take_top(&area, MIN(box_height(write_summary, state, area.width), area.height / 3));
    places[TABLE] = area;
}

/* The tables' names in a row, scrolled so that the chosen one shows. */
static void draw_names(const struct results *results, struct area line)
{
    int end = 0;
    for (size_t t = 0; t <= MIN(results->chosen + 1, table_count(results) - 1); t++)
        end += (int)text_width(table_name(results, t)) + 2;
    int x = MIN(line.width - end, 0);
    for (size_t t = 0; t < table_count(results); t++)
        x = t == results->chosen ? area_printf(line, x, 0, ROLE_KEY, "[%s]", table_name(results, t))
                                 : area_printf(line, x, 0, ROLE_FAINT, " %s ", table_name(results, t));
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
        area_print(inside, CURSOR_MARGIN, 1, ROLE_FAINT, "Working it out…");
}

static struct table_view *table_of(void *state)
{
    return &((struct results *)state)->view;
}

static bool has_tables(void *state)
{
    return table_count(state) > 1;
}

static void step_table(struct results *results, size_t step)
{
    results->chosen = (results->chosen + step) % MAX(table_count(results), 1);
    results->wanted = g_intern_string(table_name(results, results->chosen));
    show_lua(results);
}

static void next_table(void *state)
{
    step_table(state, 1);
}

static void previous_table(void *state)
{
    step_table(state, table_count(state) - 1);
}

static bool has_table(void *state)
{
    return table_count(state) > 0;
}

static void write_table(void *state)
{
    struct results *results = state;
    saving_begin(&results->saving, workbench_subject(results->workbench),
                 table_name(results, results->chosen));
}

static bool is_result(const struct entry *entry)
{
    return !entry_is_data(entry);
}

static bool has_subject(void *state)
{
    return workbench_subject(((struct results *)state)->workbench);
}

static void choose_result(void *state)
{
    workbench_offer_entries(((struct results *)state)->workbench, "Results", is_result);
}

static const struct action actions[] = {
    {"previous table", "[", "table", "Show the table before this one", previous_table, has_tables},
    {"next table", "] t", "table", "Show the next table", next_table, has_tables},
    {"write table", "w", "write", "Write this table to a file", write_table, has_table},
    {"choose result", "r", "result", "Look at another result", choose_result, has_subject},
    {0},
};

const struct pane results_pane = {
    PANE_RESULTS,
    "Results",
    "Read the estimates of any result",
    open_results,
    close_results,
    update,
    arrange,
    .boxes =
        {
            [TABLE] = {"Table", draw_table, .table = table_of},
            [SUMMARY] = {"Results", .write = write_summary},
        },
    .actions = actions,
};
