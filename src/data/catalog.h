/* The datasets carried inside the program. */
#pragma once

#include "base/bundle.h"

struct catalog_entry {
    const char *name, *title, *credit;
    const char *options[9]; /* the reading options it brings: a name, its value, and so on until NULL */
};

/* Ends with an empty row. */
extern const struct catalog_entry catalog[];

/* Both give NULL for any other name, and where a file of that name exists, which comes first. */
const struct catalog_entry *catalog_find(const char *name);
const struct bundled *catalog_file(const char *name);
