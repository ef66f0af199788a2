/* What the shell gets beside results: progress, notes and errors on standard error, and an exit status. */
#pragma once

#include "ops/job.h"

enum status {
    STATUS_DONE = 0,
    STATUS_FAILED = 1,
    STATUS_USAGE = 2,
    STATUS_CAUTION = 3,
    STATUS_INTERRUPTED = 130,
};

/* "ogive: LABEL: TEXT", where `label` may be NULL. */
void report(const char *label, const char *text);

enum status report_error(const struct error *error);

/* A job listener that keeps one line up to date, if standard error is a terminal. */
void report_progress(struct job *job, void *context);

/* Flushes standard output. Returns `status`, unless the output was lost. */
enum status report_flush(enum status status);
