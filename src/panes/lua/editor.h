/* The console's line editor. It is readline, which belongs with the terminal, so src/term supplies these.
 * There is one editor, and only the thread that draws may use it. */
#pragma once

#include "screen/key.h"
#include "script/script.h"

void editor_open(struct script *script);
void editor_close(void);

/* Returns the code if the key entered it, else NULL. The caller frees it. */
char *editor_press(const struct key *key);

/* Empties the line and ends any search. */
void editor_clear(void);

/* It lasts until the next key. */
struct editor_view {
    const char *prompt, *text;
    size_t point;
    bool searching, inserting; /* in the history, and in vi mode: both end with Esc */
};

struct editor_view editor_view(void);
