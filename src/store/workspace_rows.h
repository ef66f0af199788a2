/* What saving and opening agree on. */
#pragma once

#include "store/workspace.h"
#include "store/workspace_file.h"

/* In the order of enum work_state. */
extern const char *const work_states[3];

/* In the table of options, the name that a request's inputs go under. */
#define INPUT_OPTION "(input)"

/* The operation of that name, if a workspace may run it: it writes no file and runs no code. */
const struct operation *workspace_operation(const char *name);
