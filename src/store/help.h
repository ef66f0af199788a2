/* Help, written from the operation table. */
#pragma once

#include "ops/operation.h"

enum syntax { SYNTAX_SHELL, SYNTAX_LUA };

/* A line for each operation, and then the names of the bundled datasets. */
void help_overview(GString *out);

/* How to call it, and every option. */
void help_operation(GString *out, const struct operation *operation, enum syntax syntax);

void help_option(GString *out, const struct option *option, enum syntax syntax);
