/* A mixed integer linear program, to be maximized. */
#pragma once

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>

/* `low` is finite. */
struct program_variable {
    double gain, low, high;
    bool whole;
};

struct term {
    size_t variable;
    double factor;
};

#define NO_OWNER SIZE_MAX

/* low <= the sum of its terms <= high, where either may be infinite. No variable is in two of its terms. */
struct inequality {
    double low, high;
    size_t owner; /* the constraint that it states, or NO_OWNER if it only defines a variable */
    size_t first, end;
};

struct program {
    GArray *variables, *rows, *terms;
    const bool *waived; /* by owner: whose rows do not count; or NULL */
};

struct program program_new(void);
void program_clear(struct program *program);

/* Declares a program that is cleared when its scope ends. */
#define SCRATCH_PROGRAM __attribute__((cleanup(program_clear))) struct program

/* Returns its position. */
size_t program_add_variable(struct program *program, struct program_variable variable);
void program_add_row(struct program *program, size_t owner, double low, double high);
/* To the last row. */
void program_add_term(struct program *program, size_t variable, double factor);

static inline struct program_variable *program_variable(const struct program *program, size_t index)
{
    return &g_array_index(program->variables, struct program_variable, index);
}

static inline const struct inequality *program_row(const struct program *program, size_t index)
{
    return &g_array_index(program->rows, struct inequality, index);
}

static inline const struct term *program_term(const struct program *program, size_t index)
{
    return &g_array_index(program->terms, struct term, index);
}

static inline bool program_waives(const struct program *program, const struct inequality *row)
{
    return program->waived && row->owner != NO_OWNER && program->waived[row->owner];
}

bool program_row_holds(const struct program *program, const struct inequality *row, const double *value);
double program_objective(const struct program *program, const double *value);
