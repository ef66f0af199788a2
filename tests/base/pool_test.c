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

struct growing {
    _Atomic size_t threads, met;
    int visits[3];
};

/* The last two turns end only once both have begun, which takes two threads. */
static void raise_cap_then_meet(void *context, size_t i)
{
    struct growing *growing = context;
    growing->visits[i]++;
    growing->threads = 2;
    growing->met += i > 0;
    while (i > 0 && growing->met < 2)
        g_usleep(100);
}

THREADED_TEST(a_loop_under_way_takes_up_threads_that_come_free)
{
    struct growing growing = {.threads = 1};
    pool_follow(&growing.threads);
    parallel_for(3, raise_cap_then_meet, &growing);
    CHECK(growing.visits[0] == 1 && growing.visits[1] == 1 && growing.visits[2] == 1);
    growing.threads = 5;
    CHECK(pool_threads() == 5);
    pool_limit(1);
    CHECK(pool_threads() == 1);
}
