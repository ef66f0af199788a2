/* The keys of the Data pane. */
#include "panes/data/parts.h"

static bool is_on_data(void *state)
{
    struct inventory_row row = inventory_chosen(&((struct data *)state)->inventory);
    return row.example || (entry_is_data(row.entry) && !entry_has_failed(row.entry));
}

static bool is_on_entry(void *state)
{
    return inventory_chosen(&((struct data *)state)->inventory).entry;
}

static void use_chosen(struct data *data)
{
    struct inventory_row row = inventory_chosen(&data->inventory);
    if (row.example)
        workbench_read(data->workbench, row.example->name);
    else
        workbench_set_data(data->workbench, row.entry);
}

static void open_chosen(void *state)
{
    struct data *data = state;
    struct entry *entry = inventory_chosen(&data->inventory).entry;
    if (is_on_data(data)) {
        use_chosen(data);
        if (entry)
            data_show_view(data, data->view);
    } else if (entry_is_working(entry)) {
        workbench_show_entry(data->workbench, entry);
    } else {
        workbench_set_subject(data->workbench, entry);
        workbench_go(data->workbench, PANE_RESULTS);
    }
}

static void model_chosen(void *state)
{
    use_chosen(state);
    workbench_go(((struct data *)state)->workbench, PANE_MODEL);
}

static void open_file(void *state)
{
    browser_open(&((struct data *)state)->browser);
}

/* The cursor goes to any data that arrive while the question is open, so it cannot say which is meant. */
static void remove_confirmed(void *state)
{
    struct data *data = state;
    session_remove(workbench_session(data->workbench), data->to_remove);
    entry_replace(&data->to_remove, NULL);
}

static void ask_to_remove(void *state)
{
    struct data *data = state;
    entry_replace(&data->to_remove, inventory_chosen(&data->inventory).entry);
    g_autofree char *question = g_strdup_printf("Remove %s from the workspace?", data->to_remove->name);
    workbench_confirm(data->workbench, question, remove_confirmed, data);
}

const struct action workspace_actions[] = {
    {"open", "Enter", "open", "Work with these data, or look at this result", .run = open_chosen},
    {"remove", "D Delete", NULL, "Take this off the workspace; no file is touched", ask_to_remove,
     is_on_entry},
    {0},
};

static bool is_away_from_workspace(void *state)
{
    return workbench_wanted_box(((struct data *)state)->workbench) != WORKSPACE;
}

#define SHOW(name, view)                                                                                     \
    static void name(void *state)                                                                            \
    {                                                                                                        \
        data_show_view(state, view);                                                                         \
    }

SHOW(show_items, VIEW_ITEMS)
SHOW(show_problems, VIEW_PROBLEMS)
SHOW(show_columns, VIEW_COLUMNS)
SHOW(show_answers, VIEW_ANSWERS)
SHOW(show_totals, VIEW_TOTALS)
SHOW(show_dimensions, VIEW_DIMENSIONS)
SHOW(show_blanks, VIEW_BLANKS)
SHOW(show_next, (((struct data *)state)->view + 1) % VIEWS)

static void pick_split(void *state, const struct table *table, size_t row)
{
    data_split_by(state, row > 0 ? table_text(table, "covariate", row) : NULL);
}

static void offer_splits(void *state)
{
    const struct dataset *dataset = data_reading(state)->dataset;
    struct table *table = table_new(0);
    for (size_t c = 0; c <= dataset->covariates; c++) {
        table_add_row(table);
        table_put_text(table, "covariate", c ? dataset->covariate[c - 1].name : "(no split)");
        table_put_integer(table, "groups", c ? (double)dataset->covariate[c - 1].levels : 1);
    }
    workbench_offer(((struct data *)state)->workbench,
                    (struct menu){"Split by", table, .pick = pick_split, .state = state});
}

static bool can_split(void *state)
{
    return edit_applies(state) && data_reading(state)->dataset->covariates > 0;
}

static void next_level(void *state)
{
    struct data *data = state;
    data->level = (data->level + 1) % data_split(data)->levels;
}

static bool shows_one_level(void *state)
{
    const struct data *data = state;
    return data_split(data) && (data->view == VIEW_DIMENSIONS || data->view == VIEW_BLANKS);
}

static bool has_column(void *state)
{
    return is_away_from_workspace(state) && ((struct data *)state)->source && data_chosen_column(state);
}

const struct action data_actions[] = {
    {"fix", "f", "fix", "Apply the remedy offered for this problem", edit_fix, edit_can_fix},
    {"mark as reviewed", "y", "reviewed", "Accept this problem and hear no more of it, or bring it back",
     edit_review, edit_can_review},
    {"frequencies", "Enter", "values", "The frequencies and histogram of this column", data_show_values,
     has_column},
    {"next group", "n", "next group", "Show the next group of the split", next_level, shows_one_level},
    {"model these data", "m", "model it", "Set up a model for these data", model_chosen, is_on_data},
    {"next view", "v", "view", "Go to the next of the views below", show_next, is_on_data},
    {"items", "i", NULL, "Item statistics, with the answers and curves of each", show_items, is_on_data},
    {"problems", "p", NULL, "What the checks found, each with its fix", show_problems, is_on_data},
    {"columns", "c", NULL, "The role of each column", show_columns, is_on_data},
    {"answers", "a", NULL, "Every person's answers, raw or scored", show_answers, is_on_data},
    {"totals", "t", NULL, "The histogram of total scores, and subtests", show_totals, is_on_data},
    {"dimensions", "d", NULL, "Correlations, and the scree plot with parallel analysis", show_dimensions,
     is_on_data},
    {"blanks", "b", NULL, "The map of missing answers", show_blanks, is_on_data},
    {"undo", "u", "undo", "Go back to the data as they were before the last edit", edit_undo, edit_can_undo},
    {"leave out", "x", "leave out", "Leave this item out, or bring it back", edit_exclude,
     edit_applies_to_item},
    {"reverse", "r", "reverse", "Score this item the other way round", edit_reverse, edit_applies_to_item},
    {"rekey", "K", NULL, "Change this item's right option", edit_rekey, edit_applies_to_item},
    {"recode", "C", NULL, "Change or merge codes, in this column or many", edit_recode,
     edit_applies_to_column},
    {"change roles", "R", NULL, "Change the role of this column, or of many by a pattern", edit_role,
     edit_applies},
    {"filter people", "w", NULL, "Keep only the people who meet a condition", edit_filter, edit_applies},
    {"write table", "W", NULL, "Write the table behind this view to a file", data_write_table, edit_applies},
    {"split by", "S", "split", "Split the views by a covariate", offer_splits, can_split},
    {"reading option", "e", NULL, "Read again with any option: a key, missing codes, an encoding, a sheet",
     edit_option, edit_can_set_option},
    {"workspace", "Esc", "workspace", "Go back to the list of data and results", NULL,
     is_away_from_workspace},
    {"open file", "o", "open a file", "Browse for a file of responses", .run = open_file},
    {0},
};
