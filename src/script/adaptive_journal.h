/* The console's adaptive tests in the workbench's journal. Each function is about the test at `index`, whose
 * two user values are its name there and the journal's edition when it was last written whole. */
#pragma once

#include "script/state.h"

enum { TEST_USER_VALUES = 2 };

/* Writes the line that makes the test as it now stands. */
void adaptive_journal_whole(lua_State *lua, int index);

/* Writes its last answer. */
void adaptive_journal_answer(lua_State *lua, int index);
