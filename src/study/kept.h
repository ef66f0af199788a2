/* Finished replications on disk. Each worker of each run appends to a log of its own, so nothing is locked
 * and a shared file system is safe. A log is in the order of `study_next`, so reading is a merge that holds
 * one replication at a time. One that a crash cut short fails its checksum, and is run again. */
#pragma once

#include "study/study.h"

enum verdict { SOUND, UNCONVERGED, FAILED, VERDICTS };

struct replication {
    enum verdict verdict;
    const char *reason;
    const char *rows; /* as `rows_write` wrote them */
    size_t size;
};

/* A row's fields are its own, then its condition's, and then these: `replication` and `converged`. */
enum { SCOPES = 3 };

struct context {
    struct row row;
    struct row_field field[2];
    struct datum value[2];
};

void context_fill(struct context *context, struct place place, const struct replication *record);

struct log {
    char *path; /* NULL until the first record */
    int descriptor;
};

bool kept_make_folder(const struct study *study, struct error *error);
bool log_append(struct log *log, const struct study *study, struct place place,
                const struct replication *record, struct error *error);
void log_close(struct log *log);

/* The logs that serve the study, as long as they were at one moment. */
struct kept {
    struct study *study;
    GArray *logs;
    size_t stale; /* logs of other versions, which serve only under `reuse` */
};

struct kept *kept_list(const struct study *study);
void kept_free(struct kept *kept);

/* Deletes the logs of every version. */
bool kept_delete(const struct study *study, struct error *error);

/* How many parts the study was last split into, or 0. */
size_t kept_parts(const struct study *study);
bool kept_set_parts(const struct study *study, size_t parts, struct error *error);

struct merge *merge_new(const struct kept *kept);
void merge_free(struct merge *merge);

/* Places must be asked for in order. The record lasts until the next call. */
bool merge_find(struct merge *merge, struct place place, struct replication *record);
