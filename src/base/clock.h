/* Time, used only to cut work into slices. No result depends on it. */
#pragma once

#include <glib.h>

static inline double clock_seconds(void)
{
    return (double)g_get_monotonic_time() / 1e6;
}
