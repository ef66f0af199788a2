/* Workspaces in the shell: FILE:NAME as an input, --save, and the commands `show` and `journal`. */
#pragma once

#include "cli/report.h"

/* The workspaces that a command has opened, by path. */
GHashTable *workspaces_new(void);

/* Puts the result in place of each input or option that is written FILE:NAME. */
bool workspaces_resolve(GHashTable *opened, struct request *request, struct error *error);

/* Before the work, so that a workspace that cannot take the result is found then. */
bool workspaces_prepare(GHashTable *opened, const char *path, struct error *error);
/* Adds the job's result to it, under the next free name. */
bool workspaces_add(GHashTable *opened, const char *path, struct job *job, struct error *error);

enum status workspaces_show(char **arguments);
enum status workspaces_print_journal(char **arguments);
