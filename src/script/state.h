/* What the files of this folder share. A Lua error skips C clean-up, so a function that Lua calls gives
 * whatever it allocates to `state_own` before it does anything that may raise one. */
#pragma once

#include "script/script.h"

#include <lauxlib.h>
#include <locale.h>
#include <lua.h>

/* The names of chunks, as Lua marks them, and of the place that typed code runs from. */
#define CONSOLE_CHUNK "=console#" /* and a number */
#define PRELUDE_CHUNK "=ogive"
#define CONSOLE_ORIGIN "the console"

/* In seconds, for RESCUE_AT_INTERVALS. */
enum { RESCUE_INTERVAL = 1 };

struct script {
    struct script_host host;
    lua_State *lua;
    _Atomic bool interrupted;
    size_t bytes;     /* that Lua holds, counted in the workbench */
    GPtrArray *notes; /* waiting to be reported */
    GHashTable *shown_notes;
    size_t tests;               /* that have a name in the journal */
    double publish_after;       /* on the clock: when its variables are next worth looking through */
    bool published_interrupted; /* that was last done after an interrupt */
    /* In another program's Lua, which may write 1.5 as 1,5, `own` is in force while anything is owned. */
    struct {
        locale_t own, outer;
        size_t holders;
    } locale;

    pthread_mutex_t lock; /* guards all below */
    struct job *job;
    char *names;    /* a line each */
    GArray *rescue; /* of struct variable */
};

/* Makes the script that `state_script` finds in this state from now on. */
struct script *state_attach(lua_State *lua, const struct script_host *host);
struct script *state_script(lua_State *lua);

/* Calls `body` with `argument` as light userdata, and reports what goes wrong. */
enum script_end script_protect(struct script *script, lua_CFunction body, void *argument);

/* Pushes a value that calls `release` when the calling function returns or fails.
 * Store the object through the pointer that this returns. */
void **state_own(lua_State *lua, void (*release)(void *object));
void **state_own_request(lua_State *lua);
void **state_own_result(lua_State *lua);

/* Pushes the owner of a new, empty string. */
GString *state_text(lua_State *lua);

/* If the value is a string, makes a leading ~/ the home folder, since no shell will. */
void state_expand_home(lua_State *lua, int index);

/* In the table on top of the stack. NULL is nil. */
void state_set_text(lua_State *lua, const char *key, const char *text);

/* Files the table of methods on top of the stack under its class's name, where help finds it. */
#define METHODS_KEY "ogive.methods"
void state_list_methods(lua_State *lua, const char *class);

/* Raises a Lua error at the caller's line. */
__attribute__((noreturn)) void state_raise(lua_State *lua, const char *message);

/* Sets the hook that looks for an interrupt. It stays set, since coroutines take it from their maker. */
void state_watch_interrupt(lua_State *lua);
/* Raises an error if there has been one. */
void state_check_interrupt(lua_State *lua);

/* A result's notes are reported when the code ends, but for those that have been shown, read or reported. */
void notes_collect(struct script *script, const struct result *result);
void notes_mark_shown(struct script *script, const struct result *result);
void notes_report(struct script *script);
