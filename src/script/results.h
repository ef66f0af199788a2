/* Results as Lua values. */
#pragma once

#include "script/state.h"

/* Registers their type. The `ogive` table, whose operations serve as methods, is on top of the stack. */
void results_open(lua_State *lua);

/* The result of a job that has one. `name` is what the session calls it, or NULL. */
void results_push(lua_State *lua, struct job *job, const char *name);

/* Both parts are NULL where the value is not a result. */
struct source results_at(lua_State *lua, int index);

/* What may follow a result's name, each after a line end, in the form of `script_names`. */
void results_append_members(GString *out, const char *name, const struct result *result);
