/* The Data pane. With the focus in the workspace it previews the row under the cursor; once inside some data,
 * the whole screen goes to one of their views. */
#include "panes/panes.h"

#include "ops/describe.h"
#include "ops/job.h"
#include "ops/read.h"
#include "ops/spell.h"
#include "panes/data/parts.h"

#include <string.h>

enum { WORKSPACE_WIDTH = 26, ROOM_FOR_ALL = 130 };

static const struct view *const views[VIEWS] = {&items_view,  &problems_view,   &columns_view, &answers_view,
                                                &totals_view, &dimensions_view, &blanks_view};

static void *open_data(struct workbench *workbench)
{
    struct data *data = g_new0(struct data, 1);
    data->workbench = data->browser.workbench = workbench;
    return data;
}

static void forget_description(struct data *data)
{
    inquiry_clear(&data->description);
    for (enum view_number view = 0; view < VIEWS; view++)
        table_view_clear(&data->tables[view]);
    table_view_clear(&data->side);
    answers_clear(&data->answers);
    g_clear_pointer(&data->values, plot_free);
    data->correlations = (struct correlations){0};
    g_clear_pointer(&data->group, g_free);
}

static void close_data(void *state)
{
    struct data *data = state;
    forget_description(data);
    inventory_clear(&data->inventory);
    browser_clear(&data->browser);
    result_release(data->source);
    entry_release(data->edit);
    entry_release(data->to_remove);
    g_free(data->asked_about);
    g_free(data);
}

const struct coding *data_chosen_column(const struct data *data)
{
    return data_reading(data) && views[data->view]->chosen ? views[data->view]->chosen(data) : NULL;
}

static struct request *describing(const struct data *data)
{
    struct inventory_row row = inventory_chosen(&data->inventory);
    struct request *request = request_new(&describe_operation);
    request_set_input(request,
                      data->example ? data->example->name
                      : row.entry   ? row.entry->name
                                    : NULL,
                      data->source);
    if (data->group)
        request_set(request, "group", data->group, &(struct error){0});
    return request;
}

static void describe(struct data *data)
{
    struct request *request = describing(data);
    inquiry_send(&data->description, request_run, request);
    request_free(request);
}

void data_show_lua(struct data *data, const char *table)
{
    struct request *request = describing(data);
    g_autoptr(GString) call = g_string_new("");
    spell_lua(call, request, NULL);
    request_free(request);
    workbench_show_lua(data->workbench, "%s:table(\"%s\")", call->str, table);
}

static bool from_one_file(const struct result *a, const struct result *b)
{
    const struct request *first = a ? result_component(a, "request") : NULL,
                         *second = b ? result_component(b, "request") : NULL;
    return first && second && g_strcmp0(first->input.name, second->input.name) == 0;
}

static void follow_cursor(struct data *data)
{
    struct inventory_row row = inventory_chosen(&data->inventory);
    HELD_RESULT(source) = row.entry && entry_is_data(row.entry) ? entry_result(row.entry) : NULL;
    if ((row.example == data->example && source == data->source) ||
        (row.entry && row.entry == data->edit && !source))
        return;
    /* Among the edits of one file, every view keeps its place. */
    if (!from_one_file(source, data->source)) {
        forget_description(data);
        data->view = row.entry && entry_is_data(row.entry) ? data->view : VIEW_ITEMS;
    }
    if (source && data->group && !dataset_covariate(result_component(source, "dataset"), data->group))
        g_clear_pointer(&data->group, g_free);
    data->example = row.example;
    result_release(data->source);
    data->source = result_hold(source);
    if (row.example || source)
        describe(data);
}

static void take_description(struct data *data)
{
    if (!data->description.result && data->group) {
        workbench_say(data->workbench, ROLE_ERROR, "%s", data->description.error.message);
        g_clear_pointer(&data->group, g_free);
        describe(data);
    }
    const struct covariate *split = data_split(data);
    data->level = split ? MIN(data->level, split->levels - 1) : 0;
    data->stale = true;
}

static void update(void *state, bool showing)
{
    struct data *data = state;
    browser_update(&data->browser);
    inventory_update(&data->inventory, workbench_session(data->workbench));
    edits_update(data);
    if (!showing)
        return;
    follow_cursor(data);
    if (inquiry_update(&data->description))
        take_description(data);
    if (!data_reading(data))
        return;
    if (data->source && data->entered < data->inventory.newest) {
        data->entered = data->inventory.newest;
        if (workbench_wanted_box(data->workbench) == WORKSPACE)
            workbench_focus(data->workbench, views[data->view]->first);
    }
    if (views[data->view]->update)
        views[data->view]->update(data, data->stale);
    data->stale = false;
}

static bool is_inside(const struct data *data)
{
    return data->source && data_reading(data) && workbench_wanted_box(data->workbench) != WORKSPACE;
}

static void click_view(void *state, size_t view, G_GNUC_UNUSED double across)
{
    data_show_view(state, view);
}

static void draw_view_names(struct data *data, struct area line)
{
    int x = 1;
    for (enum view_number view = 0; view < VIEWS; view++) {
        const char *name = views[view]->name;
        size_t problems = view == VIEW_PROBLEMS ? data_reading(data)->problems->len : 0;
        grid_add_target((struct target){area_part(line, x, 0, (int)strlen(name) + 3, 1), .click = click_view,
                                        data, view});
        x = area_printf(line, x, 0, ROLE_KEY, "%c", g_ascii_tolower(*name));
        x = area_printf(line, x, 0, view == data->view ? ROLE_SELECTED : ROLE_FAINT,
                        view == data->view ? "[%s]" : " %s ", name);
        x = 1 + (problems ? area_printf(line, x, 0, ROLE_WARNING, "%zu ", problems) : x);
    }
}

static void arrange(void *state, struct area area, struct area *places)
{
    struct data *data = state;
    bool inside = is_inside(data), roomy = area.width >= ROOM_FOR_ALL;
    struct area names = area_take_top(&area, inside || (roomy && data->source && data_reading(data)));
    if (area.grid && !area_is_empty(names))
        draw_view_names(data, names);
    if (!inside || roomy)
        places[WORKSPACE] = area_take_left(&area, WORKSPACE_WIDTH);
    if (inside || (data_reading(data) && data->source && (roomy || data->view != VIEW_ITEMS))) {
        views[data->view]->arrange(data, area, places);
    } else if (data->example || data->source) {
        places[ABOUT] = area_take_bottom(&area, MAX(area.height / 3, 8));
        places[MAIN] = area;
    } else {
        places[ABOUT] = area;
    }
}

static void write_about(void *state, struct prose *prose)
{
    struct data *data = state;
    struct inventory_row row = inventory_chosen(&data->inventory);
    HELD_RESULT(result) = entry_result(row.entry);
    if (data->source && data_reading(data) && (is_inside(data) || data->view != VIEW_ITEMS)) {
        views[data->view]->write(data, prose);
        return;
    }
    if (row.example)
        prose_title(prose, ROLE_HEADING, "%s", row.example->title);
    if (workbench_entries(data->workbench)->len == 0)
        prose_add(prose, ROLE_KEY, "New here? %s has lessons on item curves, data, CAT, MCMC and DIF.",
                  workbench_key(data->workbench, "Lesson: lessons"));
    if (*data->description.error.message)
        prose_add(prose, ROLE_ERROR, "%s", data->description.error.message);
    else if (data_reading(data))
        data_write_summary(data, prose);
    else if (result && !entry_is_working(row.entry))
        result_write(result, prose);
    else if (row.entry)
        entry_write_progress(row.entry, prose);
    if (!result && edit_can_set_option(data))
        prose_add(prose, ROLE_KEY, "Press %s to read it again with an option.",
                  workbench_key(data->workbench, "Data: reading option"));
}

static void draw_workspace(void *state, struct area inside)
{
    struct data *data = state;
    inventory_draw(&data->inventory, workbench_data(data->workbench), inside);
}

static struct cursor *workspace_cursor(void *state)
{
    return &((struct data *)state)->inventory.cursor;
}

static struct table_view *main_table(void *state)
{
    struct data *data = state;
    return &data->tables[data->view];
}

static void draw_main(void *state, struct area inside)
{
    struct data *data = state;
    const struct covariate *split = data_split(data);
    const struct table *table = main_table(data)->table;
    const char *name =
        table && table_find(table, "subtest") && data->view == VIEW_TOTALS ? "Subtests"
        : data->view == VIEW_ITEMS && data->description.result && data_description(data)->within
            ? "Items, each against its subtest"
            : views[data->view]->name;
    frame_title(inside, ROLE_HEADING, "%s%s%s", name, split ? " by " : "", split ? split->name : "");
    table_view_draw(main_table(data), inside);
}

static struct table_view *side_table(void *state)
{
    return &((struct data *)state)->side;
}

static void draw_side(void *state, struct area inside)
{
    enum view_number view = ((struct data *)state)->view;
    frame_title(inside, ROLE_HEADING, "%s",
                view == VIEW_ITEMS     ? "Who gave each answer"
                : view == VIEW_COLUMNS ? "Frequencies"
                                       : "Groups");
    table_view_draw(side_table(state), inside);
}

static struct cursor *answers_cursor(void *state)
{
    return &((struct data *)state)->answers.cursor;
}

static struct cursor *correlations_cursor(void *state)
{
    return &((struct data *)state)->correlations.cursor;
}

static void draw_map(void *state, struct area inside)
{
    views[((struct data *)state)->view]->draw_map(state, inside);
}

static void draw_plot(void *state, struct area inside)
{
    views[((struct data *)state)->view]->draw_plot(state, inside);
}

void data_show_view(struct data *data, enum view_number view)
{
    data->view = view;
    data->stale = true;
    table_view_clear(&data->side);
    workbench_focus(data->workbench, views[view]->first);
    if (data->example)
        workbench_read(data->workbench, data->example->name);
    else if (data->source)
        data_show_lua(data, views[view]->lua);
}

void data_write_table(void *state)
{
    struct data *data = state;
    struct request *request = describing(data);
    g_autoptr(GString) lua = g_string_new("");
    spell_lua(lua, request, NULL);
    workbench_write_table(data->workbench, request->input.name ? request->input.name : "data",
                          data->description.result, lua->str, views[data->view]->lua);
    request_free(request);
}

void data_split_by(struct data *data, const char *group)
{
    g_free(data->group);
    data->group = g_strdup(group);
    describe(data);
    data_show_lua(data, views[data->view]->lua);
}

const struct pane data_pane = {
    PANE_DATA,
    "Data",
    "Open, check and edit data",
    open_data,
    close_data,
    update,
    arrange,
    .boxes =
        {
            [WORKSPACE] = {"Workspace", draw_workspace, .cursor = workspace_cursor,
                           .actions = workspace_actions},
            [MAIN] = {"", draw_main, .table = main_table},
            [ANSWERS] = {"", answers_draw, .cursor = answers_cursor, .actions = answers_actions},
            [CORRELATIONS] = {"", correlations_draw, .cursor = correlations_cursor,
                              .actions = correlation_actions},
            [MAP] = {"", .draw = draw_map},
            [PLOT] = {"", .draw = draw_plot},
            [SIDE] = {"", draw_side, .table = side_table},
            [ABOUT] = {"About", .write = write_about},
        },
    .actions = data_actions,
};
