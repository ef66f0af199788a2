/* The shell's door: `ogive OPERATION FILE --option VALUE ...`. */
#pragma once

#include "cli/report.h"

/* `arguments` are those after the operation's name, and end with NULL. */
enum status command_run(const struct operation *operation, char **arguments);
