/* What has become of each replication: the counts, and the tables that list them. */
#pragma once

#include "study/kept.h"

struct count {
    size_t wanted, found[VERDICTS];
};

struct roll {
    struct kept *kept;
    struct count all, *of_condition;
    char *first[VERDICTS]; /* the first unconverged and failed replications, with their reasons; or NULL */
    size_t parts;
    bool *lacking; /* whether each of so many parts, from 1, lacks a replication */
    struct table_maker counts[2], listings[3];
};

/* Takes over `kept`. `parts` may be 0. */
struct roll *roll_take(struct kept *kept, size_t parts);
void roll_free(struct roll *roll);

size_t count_missing(const struct count *count);

/* Appends the lacking parts as Slurm takes them, "2,5-7", and returns how many there are. */
size_t roll_append_lacking(GString *out, const struct roll *roll);

/* Gives the result its summary, caution and table of conditions. It takes over the roll. */
void roll_report(struct roll *roll, struct result *result);

/* After that: the tables problems and replications, which are read from disk when they are asked for. */
void roll_add_listings(struct roll *roll, struct result *result);
