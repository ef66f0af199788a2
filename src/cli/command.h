/* An operation from the shell: `ogive OPERATION FILE --option VALUE ...`. */
#pragma once

#include "cli/report.h"

/* `arguments` are those after the operation's name, and end with NULL. */
enum status command_run(const struct operation *operation, char **arguments);

/* The shell's own options and then the operation's; NULL past the last. */
const struct option *command_option_at(const struct operation *operation, size_t index);

/* The one that a word such as --max-items names, or NULL. */
const struct option *command_option(const struct operation *operation, const char *flag);
