/* libFuzzer's way in. OGIVE_FUZZ names the target. */
#include "fuzz/targets.h"

#include <glib.h>

int LLVMFuzzerTestOneInput(const char *bytes, size_t size);

int LLVMFuzzerTestOneInput(const char *bytes, size_t size)
{
    const char *name = g_getenv("OGIVE_FUZZ");
    const struct fuzz_target *target = fuzz_target_find(name ? name : "");
    if (!target)
        g_error("OGIVE_FUZZ must name one of the targets in tests/fuzz/targets.c");
    fuzz_feed(target, bytes, size);
    return 0;
}
