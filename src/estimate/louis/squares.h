/* A sum of outer products of many vectors. They are gathered a few hundred at a time, and only the places
 * that some of those use are multiplied, so a test in booklets costs no more than one booklet. */
#pragma once

#include "base/arena.h"

enum { SQUARES_ROOM = 512, SQUARES_SPARE = 8 };

struct squares {
    size_t size, gathered;
    bool *used;                                  /* by place; the others hold only zeros */
    float (*held)[SQUARES_ROOM + SQUARES_SPARE]; /* by place, then vector; zero from `gathered` on */
    size_t *list;
};

struct squares squares_new(size_t size, struct arena *arena);

/* Adds what has been gathered to the lower triangle of `matrix`, and forgets it. */
void squares_empty(struct squares *squares, double *matrix);
