/* One C function serves as every operation in Lua. */
#pragma once

#include "script/state.h"

/* Pushes the `ogive` table. */
void binding_open(lua_State *lua);

/* From a table of options by name. Raises an error for a bad one, and leaves things on the stack. */
void binding_set_options(lua_State *lua, struct request *request, int index);

/* Pushes "study.lua:6": the nearest line of Lua, which under pcall is not the caller. */
const char *binding_push_place(lua_State *lua);

/* Runs a job on this thread, where an interrupt stops it. */
void binding_run(lua_State *lua, struct job *job);

/* Pushes the result of a job that has ended, or raises its error. */
void binding_push_outcome(lua_State *lua, struct job *job, const char *name);

/* The two below are for functions that have the `ogive` table as this upvalue. */
enum { BINDING_MODULE = 1 };

/* From all the arguments. Pushes the owner of the request. */
struct request *binding_read_request(lua_State *lua, const struct operation *operation);

/* Pushes the outcome, makes it ogive.last, and reports its caution as coming from `place`. */
void binding_deliver(lua_State *lua, struct job *job, const char *name, const char *place);
