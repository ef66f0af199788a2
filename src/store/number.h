/* Numbers as text that reads back to the same bits. */
#pragma once

#include <glib.h>

/* With no more digits than that takes, of 15, 16 or 17. `number` must be finite. */
void number_append_exact(GString *out, double number);
