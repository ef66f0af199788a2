/* One line of text being typed. */
#pragma once

#include "screen/grid.h"
#include "screen/key.h"

struct field {
    GString *text;
    size_t point; /* in bytes */
    bool fresh;   /* the text is as it was offered, so typing replaces it */
};

struct field field_new(const char *text);
void field_clear(struct field *field);

/* Returns false for a key that is not for editing. */
bool field_press(struct field *field, const struct key *key);

void field_draw(const struct field *field, struct area area);
