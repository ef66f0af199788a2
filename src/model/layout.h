/* A dataset arranged for a model's likelihood, so that no piece of work is done twice.
 *
 * People whom the model cannot tell apart form one pattern. Within each trait, people who agree on
 * everything at or below it form one row. Built once, it is then only read, by any number of threads. */
#pragma once

#include "model/model.h"
#include "model/sums.h"

enum detail {
    DETAIL_TOTAL,       /* the log-likelihood of everyone together, and its gradient */
    DETAIL_LIKELIHOODS, /* also each pattern's, and its class probabilities */
    DETAIL_TRAITS,      /* also each pattern's posterior for every trait */
};

/* Items in a table of sums: item[j] has the entries from first[j]. */
struct item_sums {
    size_t items;
    size_t *item, *first;
    struct sums sums;
};

struct node {
    size_t rows;
    /* A shared node has few rows, worked out ahead of the patterns; row_of gives one for each row of its
     * parent. Any other has a row for each pattern, and is worked out along with them. */
    bool shared;
    uint32_t *row_of;
    /* Where the sum score says everything, a row adds up each answered item's category 0 and one of the
     * entries after the items', score * trait. The rest of its likelihood is in the layout's offsets. */
    bool by_score;
    size_t top_score;
    struct item_sums own;
    size_t children, *child;
};

struct layout {
    struct arena arena;
    const struct model *model;
    enum detail detail;
    size_t persons, patterns;
    uint32_t *pattern_of;           /* by person */
    bool *answered;                 /* by person: anything at all */
    double *weight, *weight_square; /* by pattern: the sums of its people's weights, and of their squares */
    double people;                  /* how many answered anything, counts included */
    size_t *class_start;            /* known groups: patterns are sorted by group; else NULL */
    struct node *node;              /* by trait */

    /* Intercept terms of the by-score items. If no pattern needs its own, `offset_totals` has the weight of
     * each entry in each class, and there are no sums. */
    struct item_sums offsets;
    double *offset_totals;

    size_t *most_answers; /* by trait: the most of its items that anyone answered */
};

/* The dataset's items are the model's, in the same order. */
struct layout *layout_new(const struct model *model, const struct dataset *data, enum detail detail);
void layout_free(struct layout *layout);

/* Each person's weight in the likelihood: sampling weights scaled to average 1, times counts. */
double *dataset_weights(const struct dataset *data, struct arena *arena);

/* Each person's known group, or NULL if the model has none. */
const int32_t *dataset_groups(const struct dataset *data, const struct model *model);
