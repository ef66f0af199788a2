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

/* With guessing, a likelihood can have more than one peak. */
static inline bool answers_allow_guessing(struct answers answers)
{
    for (size_t j = 0; j < answers.count; j++)
        if (answers.answer[j].item->type->guessing)
            return true;
    return false;
}
