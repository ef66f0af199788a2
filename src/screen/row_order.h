/* Which rows of a table to show, and in what order. */
#pragma once

#include "base/table.h"

struct row_order {
    /* Words that a row must all satisfy: text found in any cell, or a comparison such as rhat>1.01. */
    char *filter;
    int direction; /* 1 rising, -1 falling, 0 as the table has them */
    size_t column;
};

/* The rows, as an array of size_t. Equal cells keep their order, and missing ones come last. */
GArray *row_order_apply(const struct row_order *order, const struct table *table);
