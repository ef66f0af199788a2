/* The cells of a file as text, before any of them has a meaning. Every format is read into this.
 * A column lists its distinct values once, and each cell is a position in that list: one byte, as a rule. */
#pragma once

#include "base/error.h"

#include <glib.h>
#include <stdint.h>

enum {
    MAX_COLUMNS = 16384,
    MAX_ROWS = 20000000,
    MAX_CELLS = 1000000000,
    LONGEST_CELL = 65536,
};

struct value {
    const char *text;  /* as written, less the space around it */
    const char *label; /* from a statistics package, or NULL */
    double number;     /* NAN where the text is no number */
    uint32_t count;    /* the cells that hold it; it may be none */
    bool blank;        /* empty, NA, a full stop and the like */
    bool missing;      /* the file itself declares it a missing value */
};

/* What the file's layout has shown about a column. Workspaces store these numbers. */
enum column_origin {
    COLUMN_OF_FILE,
    COLUMN_OF_IDS,
    COLUMN_ABOUT_PEOPLE, /* one of these may yet be the id */
    COLUMN_OF_ANSWERS,
    COLUMN_OF_MARKS,   /* points earned, so any number is a score */
    COLUMN_OF_RECORDS, /* kept by the system that made the file: times, addresses, states */
    COLUMN_OF_TOTALS,
    COLUMN_OF_WEIGHTS, /* as the file itself declares */
    COLUMN_ORIGINS,
};

struct sheet_column {
    const char *name, *label;
    bool unnamed; /* the name is ours */
    enum column_origin origin;
    uint32_t values;
    struct value *value; /* the first is the empty text */
    uint8_t *narrow;     /* the cells, while there are at most 256 values */
    uint32_t *wide;      /* the cells otherwise */
};

/* Shared by count, and not changed once it is shared. */
struct sheet {
    const char *name;
    const char *format;   /* in words: "commas" */
    const char *row_word; /* what `line` counts: "line" or "row" */
    bool fixed_width;     /* the last column is a string of answers, whose final blanks may be cut off */
    bool from_long;       /* an empty cell had no row in the file, and the columns have no order */
    size_t rows, columns;
    struct sheet_column *column;
    uint32_t *line;     /* by row: its place in the file */
    GPtrArray *remarks; /* sentences on what was skipped or merged */
    GStringChunk *strings;
    struct sheet *parent; /* owns the texts that this one borrows */
};

/* The limit that a sheet of this shape would pass, as a clause; or NULL. `given` cells are in the file. */
const char *sheet_size_fault(size_t rows, size_t columns, size_t given);

struct sheet *sheet_new(const char *name, const char *format, const char *row_word);
struct sheet *sheet_hold(struct sheet *sheet);
void sheet_release(struct sheet *sheet);

/* A sheet of `rows` rows and no columns yet, which may borrow the texts of `parent`. */
struct sheet *sheet_derive(struct sheet *parent, size_t rows);

/* Adds a column in which row r holds value cells[r] of `like`. */
struct sheet_column *sheet_add_column(struct sheet *sheet, const struct sheet_column *like,
                                      const uint32_t *cells);

/* A new sheet of the rows for which `keep` is true. */
struct sheet *sheet_select(struct sheet *sheet, const bool *keep);

/* These change a sheet that is not yet shared. */
void sheet_count_values(struct sheet_column *column, size_t rows);
/* From a byte a cell to four, with `room` for that many rows. */
void sheet_widen(struct sheet_column *column, size_t rows, size_t room);
void sheet_keep_rows(struct sheet *sheet, const bool *keep);
void sheet_drop_column(struct sheet *sheet, size_t column);
__attribute__((format(printf, 2, 3))) void sheet_remark(struct sheet *sheet, const char *format, ...);
__attribute__((format(printf, 2, 3))) const char *sheet_printf(struct sheet *sheet, const char *format, ...);

static inline uint32_t sheet_cell(const struct sheet_column *column, size_t row)
{
    return column->narrow ? column->narrow[row] : column->wide[row];
}

static inline const struct value *sheet_value(const struct sheet_column *column, size_t row)
{
    return &column->value[sheet_cell(column, row)];
}

static inline bool value_is_absent(const struct value *value)
{
    return value->blank || value->missing;
}

/* The first row that holds a value. */
size_t sheet_first_row(const struct sheet *sheet, const struct sheet_column *column, uint32_t value);

bool sheet_row_is_empty(const struct sheet *sheet, size_t row);

/* The names of the columns, ending with NULL. The caller frees the array alone. */
const char **sheet_names(const struct sheet *sheet);

/* Fails with the file, line and column before the message. `column` may be NULL. */
__attribute__((format(printf, 5, 6))) bool sheet_fail(const struct sheet *sheet, size_t row,
                                                      const struct sheet_column *column, struct error *error,
                                                      const char *format, ...);

/* What a column holds, leaving aside blanks and the file's missing values. */
struct profile {
    size_t filled, numbers, integers; /* cells */
    size_t distinct;
    double least, most;
};

struct profile sheet_profile(const struct sheet_column *column);
