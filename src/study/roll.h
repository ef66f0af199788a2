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
};

/* Takes over `kept`. `parts` may be 0. */
struct roll *roll_take(struct kept *kept, size_t parts);
void roll_free(struct roll *roll);

size_t count_missing(const struct count *count);

/* Appends the lacking parts as Slurm takes them, "2,5-7", and returns how many there are. */
size_t roll_append_lacking(GString *out, const struct roll *roll);

/* Gives the result its summary, caution, and the tables conditions, problems and replications. It takes over
 * the roll. */
void roll_report(struct roll *roll, struct result *result);
