/* What the help and the manual, which are written in Lua, need to know from C. */
#pragma once

#include "script/state.h"

/* Adds to the core's table, which is on top of the stack. */
void guide_open(lua_State *lua);
