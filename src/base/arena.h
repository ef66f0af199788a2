/* Many allocations with one owner and one end. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>

struct arena {
    struct arena_block *last;
};

/* Zeroed, and aligned for any vector instruction. */
__attribute__((returns_nonnull)) void *arena_alloc(struct arena *arena, size_t count, size_t size);
__attribute__((returns_nonnull)) void *arena_copy(struct arena *arena, const void *from, size_t count,
                                                  size_t size);
__attribute__((format(printf, 2, 3))) char *arena_printf(struct arena *arena, const char *format, ...);
void arena_clear(struct arena *arena);

#define ARENA_NEW(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))
#define ARENA_COPY(arena, from, count) arena_copy(arena, from, count, sizeof *(from))

/* Declares an arena that is cleared when its scope ends. */
#define SCRATCH(name) __attribute__((cleanup(arena_clear))) struct arena name = {0}
