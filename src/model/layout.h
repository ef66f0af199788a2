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
    DETAIL_TRAITS,      /* instead, class probabilities and the posterior of every trait */
};

/* Items in a table of sums: item[j] has the entries from first[j]. */
struct item_sums {
    size_t items;
    size_t *item, *first;
    struct sums sums;
};

/* The steps of a trait's items, for pass/interpolation.h. An item with scores 0 to 3 has three steps, and a
 * score of 2 passes two of them. */
struct columns {
    size_t count; /* 0 where that short cut does not apply */
    size_t *slope_slot, *intercept_slot;
    const uint8_t **passed; /* by step, then pattern, with a batch to spare */
};

struct node {
    size_t rows;
    /* A shared node has few rows, worked out ahead of the patterns; row_of gives one for each row of its
     * parent. Any other has a row for each pattern, and is worked out along with them. Outside a tree, none
     * is shared. */
    bool shared;
    uint32_t *row_of;
    /* Where the sum score says everything, a row adds up each answered item's category 0 and one of the
     * entries after the items', score * trait. The rest of its likelihood follows from the layout's steps. */
    bool by_score;
    size_t top_score;
    struct item_sums own;
    struct columns columns;
    size_t children, *child;
};

/* A pass takes people this many at a time, so that their rows stay in the nearest cache. */
enum { BATCH = 64 };

/* The steps of the items that go by a plain or weighted score. */
struct steps {
    size_t count;
    size_t *slot; /* of each one's intercept */
    double
        *total; /* by class, then step: the weight of those who passed it; in a mixture, all under class 0 */
    const uint8_t *
        *passed; /* by step, then pattern, with a batch to spare; NULL if no pattern needs its own */
};

/* The people who take the short cut of pass/weighted_scores.h, and so are in no pattern. */
struct weighted_scores {
    size_t persons; /* the first so many are looked at: a multiple of BATCH, or 0 */

    /* By item, for the first batch. Each later batch follows whole, so a pass reads one stream of memory. */
    const uint8_t **score;
    double *weight; /* by person; 0 for those with a missing answer, who are in the patterns instead */
};

struct layout {
    struct arena arena;
    const struct model *model;
    const struct dataset *data;
    enum detail detail;
    size_t persons, patterns;
    uint32_t *pattern_of;           /* by person */
    uint32_t *person_of;            /* by pattern: one of its people */
    bool *answered;                 /* by person: anything at all */
    double *weight, *weight_square; /* by pattern: the sums of its people's weights, and of their squares */
    double people;                  /* how many answered anything, counts included */
    size_t *class_start;            /* known groups: patterns are sorted by group; else NULL */
    uint32_t *covariates_of;        /* by pattern: its row of the model's regression; NULL without one */
    const struct members *members;  /* of a multilevel model's clusters; else NULL */
    struct node *node;              /* by trait */

    struct steps steps;
    struct weighted_scores weighted;
    size_t *max_answers; /* by trait: the most of its items that anyone answered */
};

/* The dataset's items are the model's, in the same order, and it outlives the layout. */
struct layout *layout_new(const struct model *model, const struct dataset *data, enum detail detail);
void layout_free(struct layout *layout);

/* A known group's share of everyone's weight. */
double group_share(const struct layout *layout, size_t group);

/* Each person's weight in the likelihood: sampling weights scaled to average 1 among those who answered
 * anything, times counts. */
double *dataset_weights(const struct dataset *data, struct arena *arena);

/* How many people a row adds to the sample: none if its weight is 0. */
double dataset_members(const struct dataset *data, size_t row);
bool dataset_has_answers(const struct dataset *data, size_t row);

/* The weight of those with each score, as tally[group * categories + score]. With one group, `group` is NULL.
 */
void item_tally(const struct item *item, size_t persons, const double *weight, const int32_t *group,
                size_t groups, double *tally);

/* Each person's known group, or NULL if the model has none. */
const int32_t *dataset_groups(const struct dataset *data, const struct model *model);
