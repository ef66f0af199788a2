/* Scored responses, ready to model. Immutable once built. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

#include <stdint.h>

enum {
    SCORE_MISSING = UINT8_MAX,
    MAX_CATEGORIES = 64,
    LARGEST_COUNT = 1000000000,
};

struct item {
    const char *name;
    int categories;       /* 2 to MAX_CATEGORIES, each of them used */
    const char **codes;   /* the user's own code for each score */
    const uint8_t *score; /* by person: 0 to categories - 1, or SCORE_MISSING */
    bool keyed;           /* its categories are options, of which the last alone is right */
};

/* A code as a number; NAN where it is a word. */
double item_code(const struct item *item, int score);

/* Whether its codes run from the highest to the lowest, as those of a reversed item do. */
bool item_codes_fall(const struct item *item);

/* What a category adds to a raw score. */
static inline int category_points(int categories, bool keyed, int score)
{
    return keyed ? score == categories - 1 : score;
}

struct covariate {
    const char *name;
    size_t levels;
    const char **labels;  /* sorted, numerically where they are numbers */
    const int32_t *level; /* by person; -1 is missing */
    bool nominal;         /* any numbers only name the levels, as those of booklets and schools do */
};

struct dataset {
    struct arena arena;
    const char *name;
    size_t persons, items, covariates;
    struct item *item;
    struct covariate *covariate;
    const char **id;                        /* by person; NULL where the row number serves */
    const double *weight;                   /* sampling weights as given, or NULL */
    const struct sampling_design *sampling; /* clusters, strata or replicate weights (sampling.h); or NULL */
    const struct ratings *ratings; /* which items are one item under several raters (ratings.h); or NULL */
    const double *count;           /* how many people each row stands for, or NULL */
    const char *
        *listed; /* every item in order, those left out too, ending with NULL; or NULL for none such */
};

static inline double dataset_count(const struct dataset *dataset, size_t row)
{
    return dataset->count ? dataset->count[row] : 1;
}

/* An empty dataset, whose parts the caller allocates from its arena. */
struct dataset *dataset_new(const char *name, size_t persons);
void dataset_free(struct dataset *dataset);

/* Sets chosen[item] for the items in a column list (see columns.h). Naming one that was left out is no error.
 * `option` is cited in the message. */
bool dataset_match_items(const struct dataset *dataset, const char *option, const char *const *patterns,
                         bool *chosen, struct error *error);

/* The covariate of that name in any letter case, or NULL. */
const struct covariate *dataset_covariate(const struct dataset *dataset, const char *name);

/* Items are linked when someone answered both, or through a chain of such items. Numbers the linked sets from
 * 0 in set[item], and returns how many there are. More than one means forms with no link. */
size_t dataset_linked_sets(const struct dataset *dataset, size_t *set);
