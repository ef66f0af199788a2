/* Signals. Those that can wait are noted for the event loop; a crash restores the terminal on the spot. */
#pragma once

#include "ops/session.h"

/* Call before curses starts, so that it leaves these signals to us. */
void signals_catch(struct session *session);
/* Call once curses has started. `sequence` is what puts the terminal's screen back. */
void signals_set_restore_sequence(const char *sequence);
void signals_release(void);
/* For a sudden end. Does nothing unless the workbench has the terminal. */
void signals_restore_terminal(void);

/* Whether that signal has come since the last call. */
bool signals_take(int number);
/* The signal that has asked the program to end, or 0. */
int signals_ending(void);

/* Stops the process until the shell continues it. */
void signals_suspend(void);
