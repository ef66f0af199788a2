/* The few things that the Lua files of lua/ need from C. Scripts do not see them. */
#pragma once

#include "script/state.h"

/* Runs lua/prelude.lua, and pushes the table of functions that it returns. */
void core_open(lua_State *lua);
