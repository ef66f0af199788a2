/* The Data pane: what is open, what can be opened, and the items of whichever is under the cursor. */
#include "panes/panes.h"

#include "panes/data/browser.h"
#include "panes/data/workspace.h"
#include "panes/entries.h"
#include "panes/inquiry.h"

enum { WORKSPACE, ITEMS, ABOUT };

struct data {
    struct workbench *workbench;
    struct workspace workspace;
    struct browser browser;
    /* What `description` is of. */
    const struct catalog_entry *example;
    struct result *source;
    struct inquiry description;
    struct table_view items;
};

static void *open_data(struct workbench *workbench)
{
    struct data *data = g_new0(struct data, 1);
    data->workbench = data->browser.workbench = workbench;
    return data;
}

static void close_data(void *state)
{
    struct data *data = state;
    workspace_clear(&data->workspace);
    browser_clear(&data->browser);
    inquiry_clear(&data->description);
    table_view_clear(&data->items);
    result_release(data->source);
    g_free(data);
}

static void describe_chosen(struct data *data)
{
    struct workspace_row row = workspace_chosen(&data->workspace);
    HELD_RESULT(source) = row.entry && entry_is_data(row.entry) ? entry_result(row.entry) : NULL;
    if (row.example == data->example && source == data->source)
        return;
    data->example = row.example;
    result_release(data->source);
    data->source = result_hold(source);
    inquiry_clear(&data->description);
    if (!row.example && !source)
        return;
    struct request *request = request_new(operation_find("describe"));
    request_set_input(request, row.example ? row.example->name : row.entry->name, source);
    inquiry_send(&data->description, request_run, request);
    request_free(request);
}

static void update(void *state, bool showing)
{
    struct data *data = state;
    browser_update(&data->browser);
    workspace_update(&data->workspace, workbench_session(data->workbench));
    if (showing)
        describe_chosen(data);
    inquiry_update(&data->description);
    struct result *description = data->description.result;
    table_view_show(&data->items, description ? result_table_if_ready(description, "items") : NULL,
                    description);
}

static void write_about(void *state, struct prose *prose)
{
    const struct data *data = state;
    struct workspace_row row = workspace_chosen(&data->workspace);
    HELD_RESULT(result) = entry_result(row.entry);
    const struct catalog_entry *example = row.example ? row.example : catalog_find(entry_label(row.entry));
    if (example) {
        prose_title(prose, ROLE_HEADING, "%s", example->title);
        prose_add(prose, ROLE_FAINT, "%s", example->credit);
    }
    if (*data->description.error.message)
        prose_add(prose, ROLE_ERROR, "%s", data->description.error.message);
    else if (data->description.result)
        result_write(data->description.result, prose);
    else if (result && !entry_is_working(row.entry))
        result_write(result, prose);
    else if (row.entry)
        entry_write_progress(row.entry, prose);
}

static void arrange(void *state, struct area area, struct area *places)
{
    const struct data *data = state;
    places[WORKSPACE] = area_take_left(&area, 26);
    if (data->example || data->source) {
        places[ABOUT] = area_take_bottom(&area, MAX(area.height / 3, 8));
        places[ITEMS] = area;
    } else {
        places[ABOUT] = area;
    }
}

static void draw_workspace(void *state, struct area inside)
{
    struct data *data = state;
    workspace_draw(&data->workspace, workbench_data(data->workbench), inside);
}

static struct cursor *workspace_cursor(void *state)
{
    return &((struct data *)state)->workspace.cursor;
}

static void draw_items(void *state, struct area inside)
{
    table_view_draw(&((struct data *)state)->items, inside);
}

static struct table_view *items_table(void *state)
{
    return &((struct data *)state)->items;
}

static bool is_on_data(void *state)
{
    struct workspace_row row = workspace_chosen(&((struct data *)state)->workspace);
    return row.example || (entry_is_data(row.entry) && job_status(row.entry->job).state != JOB_FAILED);
}

static bool is_on_entry(void *state)
{
    return workspace_chosen(&((struct data *)state)->workspace).entry;
}

static void use_chosen(struct data *data)
{
    struct workspace_row row = workspace_chosen(&data->workspace);
    if (row.example)
        workbench_read(data->workbench, row.example->name);
    else
        workbench_set_data(data->workbench, row.entry);
}

static void open_chosen(void *state)
{
    struct data *data = state;
    struct entry *entry = workspace_chosen(&data->workspace).entry;
    if (is_on_data(data)) {
        use_chosen(data);
    } else {
        workbench_set_subject(data->workbench, entry);
        workbench_go(data->workbench,
                     entry_has_chains(entry) && entry_is_working(entry) ? PANE_CHAINS : PANE_RESULTS);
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

static void remove_chosen(void *state)
{
    struct data *data = state;
    if (is_on_entry(data))
        session_remove(workbench_session(data->workbench), workspace_chosen(&data->workspace).entry);
}

static void ask_to_remove(void *state)
{
    struct data *data = state;
    g_autofree char *question =
        g_strdup_printf("Remove %s from the workspace?", workspace_chosen(&data->workspace).entry->name);
    workbench_confirm(data->workbench, question, remove_chosen, data);
}

static const struct action workspace_actions[] = {
    {"open", "Enter", "open", "Work with these data, or look at this result", .run = open_chosen},
    {"remove", "D Delete", NULL, "Take this off the workspace; no file is touched", ask_to_remove,
     is_on_entry},
    {0},
};

static const struct action actions[] = {
    {"model these data", "m", "model it", "Set up a model for these data", model_chosen, is_on_data},
    {"open file", "o", "open a file", "Browse for a file of responses", .run = open_file},
    {0},
};

const struct pane data_pane = {
    PANE_DATA,
    "Data",
    "Open data and look at its items",
    open_data,
    close_data,
    update,
    arrange,
    .boxes =
        {
            [WORKSPACE] = {"Workspace", draw_workspace, .cursor = workspace_cursor,
                           .actions = workspace_actions},
            [ITEMS] = {"Items", draw_items, .table = items_table},
            [ABOUT] = {"About", .write = write_about},
        },
    .actions = actions,
};
