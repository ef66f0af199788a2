/* Running studies in tests, in the test's own folder. */
#pragma once

#include "support/operate.h"

#include <unistd.h>

/* Writes s.lua, which returns these fields, and goes to its folder. */
static inline void write_study(const char *fields)
{
    g_autofree char *text = g_strdup_printf("return {\n%s\n}\n", fields);
    test_file("s.lua", text);
    CHECK(chdir(test_folder()) == 0);
}

static inline struct result *run_study(const char *options)
{
    return operate_on("study", "s.lua", options);
}
