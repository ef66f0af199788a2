/* What a session knows for the sake of saving: whether it has changed, the file that it belongs to, and the
 * adaptive tests and Lua's variables, which are not entries. Any thread may call this. */
#pragma once

#include "ops/provenance.h"

struct ledger;

struct ledger *ledger_new(void);
void ledger_free(struct ledger *ledger);

/* Every change makes a new revision. */
void ledger_change(struct ledger *ledger);
size_t ledger_revision(struct ledger *ledger);

/* For when all the session's work has given way to other: forgets the file, tests and variables. The CAT pane
 * hears of it once, through `ledger_was_cleared`. */
void ledger_clear(struct ledger *ledger);
bool ledger_was_cleared(struct ledger *ledger);

/* Before the jobs are stopped at the program's end. A save after that would show running work as stopped. */
void ledger_close(struct ledger *ledger);
bool ledger_is_closed(struct ledger *ledger);

void ledger_mark_saved(struct ledger *ledger, const char *path, size_t revision);
bool ledger_is_saved(struct ledger *ledger);
/* Where it was last saved, or NULL. The caller frees it. */
char *ledger_path(struct ledger *ledger);

/* From the CAT pane: the provenance of its tests that have answers. Takes over the array. */
void ledger_set_tests(struct ledger *ledger, GPtrArray *tests);
/* Those and any that are waiting, held until the caller's `g_ptr_array_unref`. */
GPtrArray *ledger_tests(struct ledger *ledger);

/* A result of `cat_start` from a workspace waits here for the pane. It counts among the tests until the pane
 * has set its own and dropped it. The caller releases the first, which may be NULL. */
void ledger_add_waiting(struct ledger *ledger, struct result *test);
struct result *ledger_first_waiting(struct ledger *ledger);
void ledger_drop_waiting(struct ledger *ledger, struct result *test);

/* A result or a test that Lua holds. */
struct variable {
    char *path;      /* fit, or fits[3] */
    char *listed_as; /* what the session called it, or NULL */
    char *origin;
    struct result *result; /* NULL for a test */
    struct provenance *provenance;
};

/* Of struct variable, all of which it owns. It is not changed once it is shared. */
GArray *variables_new(void);

/* The first shares the array by count. The second copies it, since TSan cannot follow GLib's counts between
 * threads. */
void ledger_set_variables(struct ledger *ledger, GArray *variables);
GArray *ledger_variables(struct ledger *ledger);
