/* What the panes say about the session's entries. */
#pragma once

#include "ops/session.h"
#include "screen/prose.h"

/* Declares a held result, which is released when its scope ends. */
#define HELD_RESULT(name) __attribute__((cleanup(result_drop))) struct result *name
void result_drop(struct result **result);

/* Makes `*held` hold `entry` in place of what it had. Either may be NULL. */
void entry_replace(struct entry **held, struct entry *entry);

/* Its result or latest snapshot, held; or NULL, as for no entry. */
struct result *entry_result(const struct entry *entry);
/* The same, but NULL until its job has ended. */
struct result *entry_final_result(const struct entry *entry);
bool entry_is_ready(const struct entry *entry);

bool entry_is_data(const struct entry *entry);
bool entry_has_chains(const struct entry *entry);
bool entry_has_path(const struct entry *entry);
bool entry_is_working(const struct entry *entry);
bool entry_has_failed(const struct entry *entry);

/* The name of its data file, or else of its operation. */
const char *entry_label(const struct entry *entry);
/* What an edit of data changed, which the caller frees; or NULL for any other entry. */
char *entry_edit(const struct entry *entry);

/* A word or two, such as "running" or "done", and its role. */
const char *entry_state(const struct entry *entry, enum role *role);

/* What there is to say of an entry that has no result: its progress, or why it failed. */
void entry_write_progress(const struct entry *entry, struct prose *prose);

/* A result's caution and title; its summary and notes; and all of these. */
void result_write_heading(const struct result *result, struct prose *prose);
void result_write_figures(const struct result *result, struct prose *prose);
void result_write(const struct result *result, struct prose *prose);
