/* What the files of the Results pane share. */
#pragma once

#include "panes/pane.h"
#include "panes/results/picture_box.h"

struct results {
    struct workbench *workbench;
    struct result *result; /* the subject's, once it has ended */
    size_t chosen;         /* among its tables */
    const char *wanted;    /* the name of the table last asked for */
    size_t wanted_row;     /* from 1: where the cursor goes once that is shown; or 0 */
    const char *shown;     /* and of the one on the screen, or NULL */
    GHashTable *pictures;  /* for each table's name, that of the picture last asked for */
    GHashTable *marked;    /* the numbers of the entries to compare */
    struct table_view view;
    struct picture_box picture;
};

size_t results_table_count(const struct results *results);
/* NULL past the last. */
const char *results_table_name(const struct results *results, size_t index);

/* The pictures beside the chosen table: the one at `index` or NULL, how many, and which is showing. */
const struct picture_maker *results_picture_at(const struct results *results, size_t index);
size_t results_picture_count(const struct results *results);
size_t results_picture_chosen(const struct results *results);

bool results_is_marked(const struct results *results, const struct entry *entry);
void results_show_lua(const struct results *results);
/* Shows the table at `index`, going round. */
void results_choose(struct results *results, size_t index);

/* For the item under the cursor in the table `drift`. */
bool results_show_drift(void *state);
void results_toggle_anchor(void *state);

/* For an exploratory fit. */
bool results_are_exploratory(void *state);
void results_rotate(void *state);
void results_confirm(void *state);

extern const struct action results_actions[];
