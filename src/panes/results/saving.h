/* Writing a table to a file: asking where, asking before replacing, and saying how it went. */
#pragma once

#include "panes/pane.h"

struct saving {
    struct workbench *workbench;
    struct order *order; /* while the user is being asked */
    struct chore writing;
};

/* `table` is the name of one of the tables of the entry's result. */
void saving_begin(struct saving *saving, struct entry *entry, const char *table);
void saving_update(struct saving *saving);
/* Waits for a file that is being written. */
void saving_clear(struct saving *saving);
