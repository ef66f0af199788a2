/* Lua's door: one function that serves as every operation. */
#pragma once

#include "script/state.h"

/* Pushes the `ogive` table. */
void binding_open(lua_State *lua);

/* From a table of options by name. Raises an error for a bad one, and leaves things on the stack. */
void binding_set_options(lua_State *lua, struct request *request, int index);

/* For Lua: the result that the session has under a name, once its job has ended, or nil. */
int binding_find_entry(lua_State *lua);
