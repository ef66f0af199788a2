#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include "system/machine.h"

#include "system/target.h"

#include <sched.h>
#include <sys/mman.h>

size_t machine_processors(void)
{
#ifdef ON_LINUX
    /* GLib heeds the affinity only from 2.80. */
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return CPU_COUNT(&allowed);
#endif
    return g_get_num_processors();
}

enum instructions machine_instructions(void)
{
#ifdef ON_X86
    if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512bw"))
        return INSTRUCTIONS_AVX512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return INSTRUCTIONS_AVX2;
#endif
    return INSTRUCTIONS_BASELINE;
}

/* A matrix of thousands of parameters would otherwise spend a tenth of its time in page faults. */
void machine_prefer_huge_pages(G_GNUC_UNUSED char *block, G_GNUC_UNUSED size_t bytes)
{
#ifdef ON_LINUX
    const size_t page = 2 << 20;
    if (bytes >= 3 * page)
        madvise(block + page - (uintptr_t)block % page, bytes / page * page - page, MADV_HUGEPAGE);
#endif
}
