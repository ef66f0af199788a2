/* The statistics of one of a study's tables, from its kept replications. */
#pragma once

#include "study/kept.h"

struct finding {
    double value, error;
    size_t units;
};

/* A row of the table. */
struct line {
    struct datum *label;      /* for each `by` field */
    struct finding *estimate; /* for each column */
    size_t absent, unconverged;
};

/* The lines, as they first appeared. They and the array's elements are in `arena`. */
GPtrArray *tally_lines(struct arena *arena, const struct kept *kept, const struct exhibit *table);

/* Whether each of the row's fields that `where` names has one of the values given there. */
bool row_agrees(const struct row *row, const struct row *where);
