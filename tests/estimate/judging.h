/* Fits for the tests that judge them. */
#pragma once

#include "support/operate.h"

/* Runs "fit lsat7 model=2pl", with seed 1 unless it gives another. */
static inline struct result *judged(const char *line)
{
    g_auto(GStrv) words = g_strsplit(line, " ", 3);
    g_autofree char *options = g_strjoin(" ", "seed=1", words[2], NULL);
    return operate_on(words[0], words[1], options);
}
