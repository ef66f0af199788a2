/* The Lua interface as annotations for the Lua language server (LuaLS). */
#pragma once

#include <glib.h>

/* lua/definitions.lua, followed by the operations. */
void definitions_append(GString *out);
