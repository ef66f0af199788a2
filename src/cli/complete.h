/* Completion for shells, from the operation table. The scripts in .make/completion only pass words to this.
 */
#pragma once

#include <glib.h>

/* A first word that is not an operation. */
struct first_word {
    const char *word, *help;
};

/* `words` are those after the program's name, up to the one being typed, and end with NULL; `others` end with
 * an empty row. Appends a line "CANDIDATE<tab>HELP" for each way to finish the last word, and the line
 * ":files" where a file's name would do. */
void complete_words(GString *out, char **words, const struct first_word *others);
