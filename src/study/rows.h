/* Records of labels and numbers, as a study's Lua gives them: written as bytes, and read back in C. */
#pragma once

#include "base/arena.h"
#include "base/table.h"

#include <lua.h>

/* Text, a number or a flag. A missing value is the number NAN. */
struct datum {
    enum column_kind kind;
    union {
        double number;
        const char *text;
    };
};

struct row_field {
    const char *name;
    bool array;
    size_t count;
    struct datum *value;
};

struct row {
    size_t fields;
    size_t length; /* of its longest array, or 1 if it has none */
    struct row_field *field;
};

struct rows {
    size_t count;
    struct row *row;
};

/* Appends the record at `index`, or each of a list of records. Raises a Lua error for anything else. */
void rows_write(GString *out, lua_State *lua, int index);

/* The rows point into `bytes`. Bytes that `rows_write` did not write give no rows. */
struct rows rows_read(struct arena *arena, const char *bytes, size_t size);

const struct row_field *row_find(const struct row *row, const char *name);

/* A single value stands at every position. Missing past an array's end, and where `field` is NULL. */
struct datum row_field_at(const struct row_field *field, size_t position);

/* NULL or NAN where there is none. */
const char *row_text(const struct row *row, const char *name);
double row_number(const struct row *row, const char *name);

bool datum_is_missing(struct datum value);

/* NULL if it is missing. The text may be in `buffer`. */
const char *datum_text(struct datum value, char buffer[CELL_SIZE]);

/* Whether `value` is one of those in `field`, where "0.50" also stands for the number and "true" for the
 * flag. */
bool datum_is_among(struct datum value, const struct row_field *field);

/* Sets a cell of the last row. The column is of the narrowest kind that holds all its values so far. */
void datum_put(struct table *table, const char *name, struct datum value);
