/* A bank laid out by columns, so that a rule rates every item in a few vector loops. Arrays by item are
 * `padded` long. */
#pragma once

#include "estimate/scoring/pack.h"

/* Two traits on which some item loads at once, and the run of items that holds all such. */
struct trait_pair {
    size_t first, second, from, to;
};

struct cat_columns {
    const struct bank *bank;
    size_t padded, pairs;
    double *slope; /* by trait, then item */
    double *intercept, *lower, *upper;
    struct trait_pair *pair; /* a trait pairs with itself too */
    struct answers packed;   /* the items that are not logistic, with any score; each test packs them */
};

struct cat_columns cat_columns_new(const struct bank *bank, struct arena *arena);

/* slope' theta */
void cat_columns_predict(const struct cat_columns *columns, const double *theta, double *predictor);

/* Fisher information about the predictor. */
void cat_columns_weigh(const struct cat_columns *columns, struct pack *packed, const double *predictor,
                       double *weight);

/* slope' matrix slope, for a symmetric matrix. */
void cat_columns_form(const struct cat_columns *columns, const double *matrix, double *form);

/* The mean Kullback-Leibler divergence of the answer at predictor ± distance from that at the predictor. */
void cat_columns_diverge(const struct cat_columns *columns, struct pack *packed, const double *predictor,
                         const double *distance, double *divergence);

/* The ability, the same on every trait, that an item's steps centre on. */
double cat_item_difficulty(const struct bank_item *item, size_t traits);
/* The length of its vector of slopes. */
double cat_item_steepness(const struct bank_item *item, size_t traits);
/* Its expected score as a share of the top one: for a binary item, the chance of a right answer. */
double cat_item_chance(const struct bank_item *item, double predictor);
