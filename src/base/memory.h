/* Sizes that are each within their limits can multiply to more than any machine holds. */
#pragma once

#include "base/error.h"

/* Fails if `what`, such as "These draws", would pass the limit on memory. `remedy` is a sentence. */
bool memory_allows(double bytes, const char *what, const char *remedy, struct error *error);
