/* Blocks that threads share by count. GLib has these, but ThreadSanitizer cannot see it count, and so takes
 * every last release for a race. */
#pragma once

#include <stddef.h>

/* A copy of `from`, with one holder. */
__attribute__((returns_nonnull)) void *shared_new(const void *from, size_t size);

/* Each does nothing with NULL. The last release calls `clear` and frees the block. */
void *shared_hold(void *block);
void shared_release(void *block, void (*clear)(void *block));
