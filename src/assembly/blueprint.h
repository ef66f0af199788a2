/* What a form must be like: constraints on a bank's attributes, as linear inequalities. Immutable once read.
 */
#pragma once

#include "assembly/program.h"
#include "base/arena.h"
#include "data/sheet.h"

enum { MAX_CONSTRAINTS = 2000, MAX_BLUEPRINT_TERMS = 5000000 };

enum constraint_type {
    CONSTRAINT_COUNT,
    CONSTRAINT_SUM,
    CONSTRAINT_MEAN,
    CONSTRAINT_INCLUDE,
    CONSTRAINT_EXCLUDE,
    CONSTRAINT_ENEMIES,
    CONSTRAINT_TOGETHER,
    CONSTRAINT_SETS,
    CONSTRAINT_SET_SIZE,
    CONSTRAINT_ORDER,
    CONSTRAINT_OVERLAP,
    CONSTRAINT_UNSHARED, /* never written: items that nothing else lets forms share are in one form at most */
    CONSTRAINT_TYPES,
};
extern const char *const constraint_type_names[CONSTRAINT_TYPES];

/* A row of the blueprint. */
struct form_constraint {
    enum constraint_type type;
    const char *name, *words; /* "line 3", and "LEVEL=3: 10 items" */
    double low, high;         /* infinite where not given */
    bool conditional;
    const bool *covers;                      /* by item: whether it meets the condition */
    const struct sheet_column *column, *per; /* of the attributes; each may be NULL */
};

static inline bool constraint_is_length(const struct form_constraint *constraint)
{
    return constraint->type == CONSTRAINT_COUNT && !constraint->per && !constraint->conditional;
}

#define NO_SET SIZE_MAX

struct blueprint {
    struct arena arena;
    const char *name;
    struct sheet *attributes; /* a row for each item, with its name first */
    size_t items, constraints;
    struct form_constraint *constraint; /* the first is CONSTRAINT_UNSHARED */
    size_t written;                     /* those before any that blueprint_fix_length adds */
    size_t shortest, longest;           /* as the rows without a condition have it */

    GPtrArray *unmatched; /* what conditions name and no item has, such as "item=q77" */

    const struct sheet_column *set_column; /* or NULL */
    size_t sets, *set_of;                  /* by item */
    size_t *turn;  /* by item: forms give lower turns first. The items of a set have the same. */
    size_t *place; /* by item: its rank in a form that has every item */

    /* One form. Its variables say whether it has each item, and then each set. */
    struct program program;
};

/* Ends with NULL. */
extern const char *const blueprint_column_names[];

/* Holds `attributes`. */
struct blueprint *blueprint_read(const struct sheet *rows, struct sheet *attributes, struct error *error);
void blueprint_free(struct blueprint *blueprint);

/* Adds the constraint that a form has just so many items, before the blueprint is shared. */
void blueprint_fix_length(struct blueprint *blueprint, size_t length);

/* For blueprint_read: writes the program, the sets and the order. Fails past the limit of terms. */
bool blueprint_compile(struct blueprint *blueprint, struct error *error);

/* A form is a number for each variable. Given the items' 0 or 1, this sets those of the sets. */
void blueprint_complete(const struct blueprint *blueprint, double *form);

/* How many constraints a form breaks. */
size_t blueprint_violations(const struct blueprint *blueprint, const double *form);

/* How many constraints the items break as a test given in this order, with one each for the order and the
 * sets. A length that blueprint_fix_length chose does not count. */
size_t blueprint_check_sequence(const struct blueprint *blueprint, const size_t *items, size_t count);

/* Lists a form's items in their order, and returns how many. */
size_t blueprint_list(const struct blueprint *blueprint, const double *form, size_t *items);

/* Appends "line 3 (LEVEL=3: 10 items); line 5 (...)". */
void blueprint_append_constraints(GString *out, const struct blueprint *blueprint, const bool *chosen);
