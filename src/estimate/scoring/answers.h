/* One person's answers, which every estimator starts from. An adaptive test adds to the list as it goes. */
#pragma once

#include "model/bank/bank.h"

struct answer {
    const struct bank_item *item;
    int score;
};

struct answers {
    const struct answer *answer;
    size_t count;
};

/* The log of a running product, with one logarithm for hundreds of factors. */
struct log_product {
    double log, product;
};

static inline void log_product_add(struct log_product *total, double factor)
{
    if (total->product < 1e-40) {
        total->log += log(total->product);
        total->product = 1;
    }
    total->product *= factor;
}

static inline double log_product_value(struct log_product total)
{
    return total.log + log(total.product);
}

/* With guessing, a likelihood can have more than one peak. */
static inline bool answers_allow_guessing(struct answers answers)
{
    for (size_t j = 0; j < answers.count; j++)
        if (answers.answer[j].item->type->guessing)
            return true;
    return false;
}
