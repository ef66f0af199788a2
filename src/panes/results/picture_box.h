/* The picture beside a table. It is made on another thread, and the last one stays until it arrives. */
#pragma once

#include "ops/picture.h"
#include "screen/background.h"
#include "screen/grid.h"

struct picture_choice {
    struct result *result;
    const struct picture_maker *maker;
    const char *table;
    size_t row;
};

/* It starts as {0}. */
struct picture_box {
    struct background_task background;
    struct chosen_picture *shown;
};

void picture_box_draw(struct picture_box *box, struct picture_choice choice, struct area inside);
void picture_box_clear(struct picture_box *box);
