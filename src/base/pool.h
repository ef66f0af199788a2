/* The worker threads, shared by every job. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Calls work(context, i) for each i below `count`, on the caller and any idle workers, and returns when all
 * are done. It may be nested. The order is not fixed, so each call must write to a place of its own. */
void parallel_for(size_t count, void (*work)(void *context, size_t i), void *context);

/* Caps the threads that the calling thread's loops use; 0 means one for each processor. */
void pool_limit(size_t threads);

/* The same with a cap that another thread may raise, which even a loop under way takes up. It holds until the
 * next `pool_limit`. */
void pool_follow(const _Atomic size_t *threads);

/* The threads that a loop started here may use. */
size_t pool_threads(void);

/* Lets another thread call off the work of this one and of its loops, by setting `flag`. NULL ends that. */
void pool_heed(const _Atomic bool *flag);

/* Long loops ask this. Once it is true they may stop short, and their caller must discard what they made. */
bool pool_called_off(void);
