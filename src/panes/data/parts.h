/* What the files of the Data pane share. */
#pragma once

#include "data/reading/reading.h"
#include "panes/data/answers.h"
#include "panes/data/browser.h"
#include "panes/data/inventory.h"
#include "panes/entries.h"
#include "panes/inquiry.h"
#include "plot/plot.h"

enum data_box { WORKSPACE, MAIN, ANSWERS, CORRELATIONS, MAP, PLOT, SIDE, ABOUT };

enum view_number {
    VIEW_ITEMS,
    VIEW_PROBLEMS,
    VIEW_COLUMNS,
    VIEW_ANSWERS,
    VIEW_TOTALS,
    VIEW_DIMENSIONS,
    VIEW_BLANKS,
    VIEWS
};

/* Where the map of correlations stands. */
struct correlations {
    struct cursor cursor;
    size_t column, left;
    bool switched; /* between numbers and shades, from whichever suits the size */
};

struct data {
    struct workbench *workbench;
    struct inventory inventory;
    struct browser browser;
    size_t entered; /* the number of the latest data that the focus has gone into */

    /* What `description` is of. The last description stays on show while an edit is being read. */
    const struct catalog_entry *example;
    struct result *source;
    char *group; /* the covariate that splits it, or NULL */
    struct inquiry description;
    size_t level; /* of the group that the maps show */

    enum view_number view;
    bool stale; /* the view has yet to catch up with the description */
    struct table_view tables[VIEWS], side;
    const struct coding *side_item; /* whose answers `side` lists */
    struct plot *values;            /* of that column, in the Columns view; or NULL */
    struct answers answers;
    struct correlations correlations;

    struct entry *to_remove;    /* whose removal was last asked about */
    struct entry *edit;         /* being read */
    const struct option *asked; /* whose value a question is asking for */
    char *asked_about;          /* the column that an answer is for unless it names others */
};

/* One way of looking at the data. Parts that it lacks are NULL. */
struct view {
    const char *name;    /* its key is its first letter */
    enum data_box first; /* where the focus goes */
    const char *lua;     /* the table that holds the same figures */
    void (*update)(struct data *data, bool stale);
    void (*arrange)(const struct data *data, struct area area, struct area *places);
    void (*draw_map)(struct data *data, struct area inside);
    void (*draw_plot)(struct data *data, struct area inside);
    void (*write)(struct data *data, struct prose *prose);
    /* The column that edits apply to. */
    const struct coding *(*chosen)(const struct data *data);
};

extern const struct view items_view, problems_view, columns_view, answers_view, totals_view, dimensions_view,
    blanks_view;

extern const struct action workspace_actions[], data_actions[], correlation_actions[];

void correlations_draw(void *state, struct area inside);
const struct coding *correlations_chosen(const struct data *data);
/* Goes to the Columns view, with the chosen column's frequencies. */
void data_show_values(void *state);
bool data_problem_is_reviewed(const struct data *data);

void data_show_view(struct data *data, enum view_number view);
/* `group` is a covariate, or NULL for no split. */
void data_split_by(struct data *data, const char *group);
/* Shows the Lua for one of the description's tables. */
void data_show_lua(struct data *data, const char *table);

/* Of the description on show; NULL without one. */
const struct reading *data_reading(const struct data *data);
const struct coding *data_coding_named(const struct data *data, const char *name);
/* NULL until the table has been made. */
const struct table *data_table(const struct data *data, const char *name);
/* Puts one of the description's tables in the main box. */
void data_show_table(struct data *data, const char *name);

const struct coding *data_chosen_column(const struct data *data);
/* For a view whose main table starts with the names of columns. */
const struct coding *data_column_of_row(const struct data *data);
/* The problem under the cursor, or else the chosen column's first. */
const struct problem *data_chosen_problem(const struct data *data);

/* Asks where to write the table behind the view. */
void data_write_table(void *state);

/* The covariate that splits the description on show, or NULL. */
const struct covariate *data_split(const struct data *data);
const struct description *data_description(const struct data *data);
/* An empty plot, which is to be that picture of the description. `row` may be NULL. */
struct plot *data_plot(const struct data *data, const char *picture, const char *row);

void data_write_summary(struct data *data, struct prose *prose);
void data_write_problem(const struct data *data, const struct problem *problem, struct prose *prose);

/* Draws and frees a plot, or says that its table is still being made. */
void data_draw_plot(struct plot *plot, struct area inside);

/* Catches up with the edit being read. */
void edits_update(struct data *data);
void edit_exclude(void *state), edit_reverse(void *state), edit_rekey(void *state), edit_recode(void *state);
void edit_role(void *state), edit_filter(void *state), edit_fix(void *state), edit_option(void *state),
    edit_undo(void *state);
void edit_review(void *state);
bool edit_can_review(void *state);
bool edit_applies(void *state), edit_applies_to_item(void *state), edit_can_fix(void *state);
bool edit_applies_to_column(void *state), edit_can_set_option(void *state), edit_can_undo(void *state);
