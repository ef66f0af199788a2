/* The list at the left of the Data pane: open data, results and the bundled examples. */
#pragma once

#include "data/catalog.h"
#include "panes/pane.h"

/* Exactly one member is set. */
struct workspace_row {
    const char *heading;
    struct entry *entry;
    const struct catalog_entry *example;
};

struct workspace {
    GArray *rows;
    struct cursor cursor;
    size_t settled;     /* where the cursor was after the last update */
    size_t newest;      /* the number of the latest data that the cursor has gone to */
    GPtrArray *entries; /* holds those in `rows` */
};

/* Lists the session afresh. The cursor stays on its row, but goes to any data that are new. */
void workspace_update(struct workspace *workspace, struct session *session);
void workspace_clear(struct workspace *workspace);

struct workspace_row workspace_chosen(const struct workspace *workspace);
void workspace_choose(struct workspace *workspace, const struct entry *entry);
void workspace_draw(struct workspace *workspace, const struct entry *data_in_use, struct area inside);
