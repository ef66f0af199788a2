/* The files that a study's replications read: data, banks and other Lua. Each is noted in the study's folder
 * with a hash of its bytes, so that replications made from other bytes belong to another version. */
#pragma once

#include "study/study.h"

/* Moves the study's version on while a file noted for it has changed. */
void inputs_settle_version(struct study *study);

/* Notes the file, if it is one and is not yet in `seen`, a set of strings that frees its keys. */
void inputs_note(const struct study *study, GHashTable *seen, const char *path);
void inputs_note_request(const struct study *study, GHashTable *seen, const struct request *request);
