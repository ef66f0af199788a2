/* Readline set up for Lua, in a pane or at a plain prompt: Enter waits for a whole statement, Tab completes,
 * and the history lasts between runs. Readline's state is global, so there is one of these. */
#pragma once

#include "script/script.h"

/* Call this before readline's first line. With `list`, Tab prints the candidates when it can add nothing. */
void lua_line_open(struct script *script, bool list);

/* Adds code to the history and its file. A home that cannot be written to only costs the file. */
void lua_line_remember(const char *code);
