/* A Lua state with the `ogive` module. One thread uses it; any may interrupt it or list its names. */
#pragma once

#include "ops/session.h"

#include <stdio.h>

/* When the results that Lua holds are copied for `script_rescue`. A script may run thousands of quick
 * operations, so it is enough to do that at intervals and on an interrupt. */
enum rescue { RESCUE_NEVER, RESCUE_AT_INTERVALS, RESCUE_ALWAYS };

struct script_host {
    FILE *out;
    /* Takes errors, cautions and notes, under those labels. */
    void (*report)(void *context, const char *label, const char *text);
    void *context;
    /* With a session, operations run as its entries, its names are globals, and Lua is kept from the
     * terminal and from ending the program. Without one, `listener` follows the jobs. */
    struct session *session;
    job_listener *listener;
    /* Optional: takes over a call of ogive.ui, as its place, its name and its arguments. */
    void (*ui_request)(void *context, char **words);
    /* Optional: may change each request before it is carried out. */
    void (*amend)(void *context, struct request *request);
    enum rescue rescue;
};

enum script_end { SCRIPT_DONE, SCRIPT_FAILED, SCRIPT_INTERRUPTED };

struct script;

struct script *script_new(const struct script_host *host);
/* Ends the Lua state, which runs its finalizers. `script_free` does this if it has not been done. */
void script_close(struct script *script);
void script_free(struct script *script);

/* `arguments` ends with NULL. A `path` of "-" is standard input. */
enum script_end script_run_file(struct script *script, const char *path, char **arguments);
enum script_end script_run_code(struct script *script, const char *code, char **arguments);

/* As typed in a console: values are shown, and outermost locals become globals so that they last. */
enum script_end script_enter(struct script *script, const char *code);

/* Prints the manual page ogive-reference(3). */
enum script_end script_print_reference(struct script *script);

/* The code that runs the user's configuration file, or NULL if there is none. The caller frees it. */
char *script_configuration(void);

/* Whether more lines could complete the code. */
bool script_is_unfinished(const char *code);

/* Stops the running operation and then the Lua code, and any later code until `script_resume`. */
void script_interrupt(struct script *script);
void script_resume(struct script *script);

/* From any thread, even while Lua is stuck: the results that were in variables when the latest statement
 * or operation ended, and ogive.last as "last". The caller frees it. */
struct workspace *script_rescue(struct script *script);

/* Whether an operation is running. */
bool script_in_operation(struct script *script);

/* For a console, before its first `script_enter`. */
void script_list_names(struct script *script);

/* What could be typed, as of the last `script_enter` and with the session's names: "fit", "fit.loglik",
 * "fit:table", and for strings `fit"table"items`, `fit"picture"map`, `fit"column"q1` and `help"fit`.
 * Free it with `g_strfreev`. */
char **script_names(struct script *script);
