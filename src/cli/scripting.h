/* Lua from the shell. Each takes the arguments after its own word, which end with NULL. */
#pragma once

#include "cli/report.h"

enum status scripting_run_file(char **arguments);
enum status scripting_run_code(char **arguments);
enum status scripting_print_reference(char **arguments);
enum status scripting_repl(char **arguments);
