/* Operations that run in the background, as Lua values. */
#pragma once

#include "script/state.h"

/* Adds `start`, `job` and `jobs` to the `ogive` table, which is on top of the stack. */
void jobs_open(lua_State *lua);

/* For Lua: the result that the workbench has under a name, once its job has ended, or nil. */
int jobs_find_result(lua_State *lua);
