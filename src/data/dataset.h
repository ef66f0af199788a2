/* Scored responses, ready to model. Immutable once built. */
#pragma once

#include "base/arena.h"

#include <stdint.h>

enum {
    SCORE_MISSING = UINT8_MAX,
    MOST_CATEGORIES = 64,
};

struct item {
    const char *name;
    int categories;       /* 2 to MOST_CATEGORIES, each of them used */
    const char **codes;   /* the user's own code for each score */
    const uint8_t *score; /* by person: 0 to categories - 1, or SCORE_MISSING */
};

struct covariate {
    const char *name;
    size_t levels;
    const char **labels;  /* sorted, numerically where they are numbers */
    const int32_t *level; /* by person; -1 is missing */
};

struct dataset {
    struct arena arena;
    const char *name;
    size_t persons, items, covariates;
    struct item *item;
    struct covariate *covariate;
    const char **id;      /* by person; NULL where the row number serves */
    const double *weight; /* sampling weights as given, or NULL */
    const double *count;  /* how many people each row stands for, or NULL */
};

/* An empty dataset, whose parts the caller allocates from its arena. */
struct dataset *dataset_new(const char *name, size_t persons);
void dataset_free(struct dataset *dataset);
