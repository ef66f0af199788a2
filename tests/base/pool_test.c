#include "base/pool.h"
#include "support/test.h"

enum { SIDE = 40 };

static void visit_cell(void *row, size_t i)
{
    ((int *)row)[i]++;
}

static void visit_row(void *cells, size_t i)
{
    parallel_for(SIDE, visit_cell, (int *)cells + i * SIDE);
}

THREADED_TEST(nested_loops_visit_every_index_once)
{
    for (size_t threads = 1; threads <= 8; threads++) {
        pool_limit(threads);
        int cells[SIDE * SIDE] = {0};
        parallel_for(3, visit_row, cells);
        parallel_for(SIDE - 3, visit_row, cells + 3 * SIDE);
        for (int i = 0; i < SIDE * SIDE; i++)
            CHECK(cells[i] == 1);
    }
}
