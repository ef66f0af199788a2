/* Simulated people answer an item together, so that its curve is worked out in vectors. */
#pragma once

#include "base/random.h"
#include "model/bank/bank.h"

enum { MAX_ANSWERING = RANDOM_LANES };

/* Some of a block of people. The arrays are by place in the block. */
struct answering {
    size_t count;
    const uint16_t *place; /* by member */
    size_t traits, stride;
    const double *theta; /* each person's traits lie `stride` after the last one's */
    const double *uniform;
};

/* Sets each member's score to what bank_draw_score gives. */
void answering_draw(const struct bank_item *item, struct answering people, uint8_t *score);
