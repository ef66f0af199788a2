/* ogive.save, ogive.open and ogive.journal. */
#pragma once

#include "script/state.h"

/* Adds them to the `ogive` table, which is on top of the stack. */
void workspaces_open(lua_State *lua);

/* Brings what `script_rescue` gives up to date. `latest` is the index of a new result, or 0. */
void workspaces_prepare_rescue(lua_State *lua, int latest);
