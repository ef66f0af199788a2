/* Time, used only to cut work into slices. No result depends on it. */
#pragma once

#include <glib.h>
#include <pthread.h>
#include <stdbool.h>

static inline double clock_seconds(void)
{
    return (double)g_get_monotonic_time() / 1e6;
}

/* Waits on a condition. Returns false once `clock_seconds` has reached `due`. */
static inline bool clock_wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, double due)
{
    struct timespec time = {(time_t)due, (long)((due - (double)(time_t)due) * 1e9)};
    return pthread_cond_clockwait(condition, lock, CLOCK_MONOTONIC, &time) == 0;
}
