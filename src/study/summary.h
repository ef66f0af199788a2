/* A study's own tables and figures. */
#pragma once

#include "study/roll.h"
#include "study/tally.h"

/* A table, worked out. */
struct summary {
    struct arena arena;
    const struct roll *roll;
    const struct exhibit *table;
    GPtrArray *lines; /* in the order of their labels */
    struct table_maker makers[2];
};

/* Works out the tables and gives them to the result, and returns their summaries, which it owns. The roll
 * must last as long. */
GPtrArray *summaries_report(const struct roll *roll, struct result *result);

/* The line's labels as a row, in the arena. */
struct row summary_labels(struct arena *arena, const struct summary *summary, const struct line *line);
