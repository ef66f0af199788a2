/* What is penalized, and how. A new penalty or form is a row and its name. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The solver needs only a penalty's slope, which must not rise with the size of the effect. */
struct penalty {
    const char *label;
    double (*slope)(double size, double lambda);
};

/* Which differences between an item's difficulties are penalized. */
struct penalty_form {
    bool centred;    /* each class's from a common difficulty; for two classes, simply their difference */
    bool every_pair; /* or else each class's from the first */
};

extern const struct penalty penalties[];
extern const struct penalty_form penalty_forms[];

/* In the same order; each ends with NULL. */
extern const char *const penalty_names[], *const penalty_form_names[];
