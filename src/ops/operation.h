/* An operation is described once. Its Lua function, subcommand, form and help all come from this. */
#pragma once

#include "base/serializer.h"
#include "ops/result.h"

enum option_kind {
    OPTION_FLAG,
    OPTION_INTEGER,
    OPTION_NUMBER,
    OPTION_CHOICE,
    OPTION_TEXT,
    OPTION_LIST,   /* a Lua table, or words with commas between; `{ k = v }` is the word "k=v" */
    OPTION_SOURCE, /* a result, or the name of a file or bundled dataset */
};

struct suggestion {
    const char *name, *help;
};

/* Arrays of options end with an empty row. */
struct option {
    const char *name; /* as in Lua: max_items */
    enum option_kind kind;
    const char *fallback; /* the default, as a user would type it; NULL means none */
    const char *help;
    const char *const *choices; /* ends with NULL */
    double least, most;         /* for numbers */
    bool advanced;              /* folded away in forms */
    bool several; /* a choice or number that may also be a list, each value to be tried in turn */
    bool joins;   /* text that may be given as a list, which is joined by commas */
    /* Optional: when it has an effect, as conditions with spaces between, of which one must hold: NAME (is
     * given), !NAME, NAME=VALUE|VALUE or NAME!=VALUE. Otherwise it is refused. */
    const char *needs;
    /* Optional: the names that a source or a list knows besides files. Past the last there is no name. */
    struct suggestion (*suggest)(size_t index);
};

struct progress {
    double fraction; /* NAN when there is no telling */
    char text[96];
    /* Where the work stands, in units that do not depend on the clock; 0 where there are none. A step should
     * not go beyond `last_mark`, unless that is 0. */
    size_t mark, last_mark;
};

enum step { STEP_MORE, STEP_DONE, STEP_FAILED };

struct request;

/* Long work, in slices. The caller owns the loop, so pausing and stopping need no code in the work itself. */
struct task {
    void *(*start)(const struct request *request, struct error *error);
    enum step (*step)(void *state, struct progress *progress, struct error *error);
    /* After the last step, or after any step if the user stops the work. */
    struct result *(*finish)(void *state, struct error *error);
    /* Optional: the work so far, for a pane that is watching. It may return NULL. */
    struct result *(*snapshot)(void *state);
    void (*free)(void *state);
    /* Optional: saves the state between steps, or restores it to one fresh from `start`. */
    void (*serialize)(struct serializer io, void *state);
};

enum { MAX_OPTION_GROUPS = 8, MAX_TABLE_GROUPS = 32 };

struct operation {
    const char *name, *summary;
    const char *input;   /* what the first argument is, such as "DATA" */
    const char *example; /* one line of Lua */
    const struct option *options[MAX_OPTION_GROUPS];
    /* Either `run`, for work done in one go, or `task`. */
    struct result *(*run)(const struct request *request, struct error *error);
    const struct task *task;
    /* Optional: checks the request and describes what it would do, without doing it. */
    struct result *(*plan)(const struct request *request, struct error *error);
    /* Optional, for long work: all the tables that its results can have. */
    const struct table_maker *tables[MAX_TABLE_GROUPS];
    bool several_inputs;
    /* Opening a workspace runs it again, so it takes files only through base/outside.h and has `serialize`
     * for any slow work. Other results are saved as their tables. */
    bool made_again;
};

/* For tasks that set `mark`. */
extern const struct option stopping_options[];

/* Ends with NULL. */
extern const struct operation *const operations[];

const struct operation *operation_find(const char *name);

/* The operation, or one of the `others` (which end with NULL), that `word` most likely misspells; or NULL. */
const char *operation_nearest(const char *word, const char *const *others);

/* The options of all its groups, then those common to every operation; NULL past the last. */
const struct option *operation_option_at(const struct operation *operation, size_t index);

/* Takes max_items or max-items. The error suggests the nearest name. */
const struct option *operation_option(const struct operation *operation, const char *name,
                                      struct error *error);

/* By its name as in Lua. */
bool operation_has_option(const struct operation *operation, const char *name);

/* Finds a mistyped table before the work is done. An operation that lists no tables passes any name. */
bool operation_check_table(const struct operation *operation, const char *name, struct error *error);

/* The choices of an option, or its suggestions. Past the last there is no name. */
struct suggestion option_word_at(const struct option *option, size_t index);

/* What the option accepts, in words: "whole number, 1 to 64". */
void option_append_kind(GString *out, const struct option *option);
