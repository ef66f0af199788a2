/* Turns what curses reads into keys. */
#pragma once

#include "screen/key.h"

#include <glib.h>

void input_start(void);

/* Returns false when nothing is waiting. The key's texts last until `buffer` changes. */
bool input_read(struct key *key, GString *buffer);
