/* ^C outside the workbench. */
#pragma once

#include <stdbool.h>

/* From now on ^C calls `react` on another thread, and a second ^C ends the program. With NULL the first does.
 * Once this returns, the reaction before is no longer running. */
void interrupt_react(void (*react)(void *context), void *context);

/* From now on a ^C that ends the program first calls this, on another thread, with the reaction's context. */
void interrupt_before_ending(void (*last_act)(void *context));

/* Whether ^C has been pressed since `interrupt_react`. */
bool interrupt_seen(void);
