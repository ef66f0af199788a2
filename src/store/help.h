/* Help, written from the operation table. */
#pragma once

#include "ops/operation.h"

enum door { DOOR_SHELL, DOOR_LUA };

/* A line for each operation, and then the names of the bundled datasets. */
void help_overview(GString *out);

/* How to call it, and every option. */
void help_operation(GString *out, const struct operation *operation, enum door door);

void help_option(GString *out, const struct option *option, enum door door);
