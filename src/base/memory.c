#include "base/memory.h"

static const double GIGABYTE = 1e9, MOST_GIGABYTES = 8;

bool memory_allows(double bytes, const char *what, const char *remedy, struct error *error)
{
    return bytes <= MOST_GIGABYTES * GIGABYTE ||
           fail(error, "%s could take %.1f GB, and the limit is %.0f GB. %s", what, bytes / GIGABYTE,
                MOST_GIGABYTES, remedy);
}
