/* The list at the left of the Data pane: open data, results and the bundled examples. */
#pragma once

#include "data/catalog.h"
#include "panes/pane.h"

/* Exactly one member is set. */
struct inventory_row {
    const char *heading;
    struct entry *entry;
    const struct catalog_entry *example;
};

struct inventory {
    GArray *rows;
    struct cursor cursor;
    size_t settled;     /* where the cursor was after the last update */
    size_t newest;      /* the number of the latest data that the cursor has gone to */
    GPtrArray *entries; /* holds those in `rows` */
};

/* Lists the session afresh. The cursor stays on its row, but goes to any data that are new. */
void inventory_update(struct inventory *inventory, struct session *session);
void inventory_clear(struct inventory *inventory);

struct inventory_row inventory_chosen(const struct inventory *inventory);
void inventory_choose(struct inventory *inventory, const struct entry *entry);
void inventory_draw(struct inventory *inventory, const struct entry *data_in_use, struct area inside);
