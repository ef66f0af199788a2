/* One key, paste or mouse event. */
#pragma once

#include <stdbool.h>

struct key {
    /* As bindings spell it: "q", "G", "Space", "Enter", "Esc", "Tab", "Shift+Tab", "Backspace", "Delete",
     * "Up", "Home", "PgDn", "^C", "Ctrl+Left", "Alt+1", "F1"; or "Paste", "Click", "WheelUp", "WheelDown". */
    const char *name;
    const char *text; /* what was typed or pasted, else the bytes that an xterm sends for the key */
    int x, y;         /* where the mouse is */
};

/* `name` is not copied. */
struct key key_named(const char *name);
/* The key that sends `text`, which is one character and is not copied. */
struct key key_typed(const char *text);

/* Whether the key is one of `names`, which have spaces between. */
bool key_is(const struct key *key, const char *names);

/* Whether a terminal can send a key of that name. It cannot tell ^I from Tab, for one. */
bool key_exists(const char *name);
/* F1 to F12. */
bool key_is_function(const char *name);

/* "x" for Alt+x, and NULL for a key without Alt. */
const char *key_without_alt(const struct key *key);

/* Whether its text belongs in a text field. */
bool key_is_text(const struct key *key);
