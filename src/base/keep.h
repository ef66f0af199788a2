/* Moves values between an object and a record, in either direction, so that one function both saves and
 * restores the object. Restoring checks every type, length and range; after a fault it changes nothing more.
 */
#pragma once

#include "base/error.h"
#include "base/record.h"

#include <stdint.h>

struct keep {
    struct record *record;
    struct error *fault; /* NULL when saving */
    bool ended;          /* the work will not go on, so a state that could not be resumed is worth having */
};

static inline bool keep_restores(struct keep keep)
{
    return keep.fault;
}

static inline bool keep_is_sound(struct keep keep)
{
    return !keep.fault || !*keep.fault->message;
}

/* When restoring, a fault in `name` unless the condition holds. Returns whether all is sound. */
bool keep_require(struct keep keep, bool condition, const char *name);

__attribute__((format(printf, 2, 3))) struct keep keep_part(struct keep keep, const char *format, ...);
/* For what may be absent: when saving, `present`; when restoring, whether there is such a field or part. */
bool keep_has(struct keep keep, const char *name, bool present);
/* When restoring: whether there are `count` values, which is to be known before making room for them. */
bool keep_expect(struct keep keep, const char *name, enum field_type type, size_t count);

/* Each returns whether all is sound. */
bool keep_array(struct keep keep, const char *name, enum field_type type, void *values, size_t count);
bool keep_numbers(struct keep keep, const char *name, double *numbers, size_t count);
bool keep_finite(struct keep keep, const char *name, double *numbers, size_t count);
bool keep_count(struct keep keep, const char *name, size_t *count, size_t most);
bool keep_flag(struct keep keep, const char *name, bool *flag);
/* An array of doubles that may have any length. */
bool keep_series(struct keep keep, const char *name, GArray *numbers);
/* Restored texts are valid UTF-8 and belong to `store`. Any may be NULL if they are `optional`. */
bool keep_texts(struct keep keep, const char *name, const char **texts, size_t count, bool optional,
                GStringChunk *store);

/* One member, of a type that fits a field, from each element of an array of structs. */
bool keep_strided(struct keep keep, const char *name, enum field_type type, void *first, size_t stride,
                  size_t count);
#define KEEP_EACH(keep, name, type, array, member, count)                                                    \
    keep_strided(keep, name, type, &(array)->member, sizeof *(array), count)
/* The same for a member that is a bool. */
bool keep_strided_flags(struct keep keep, const char *name, bool *first, size_t stride, size_t count);
#define KEEP_EACH_FLAG(keep, name, array, member, count)                                                     \
    keep_strided_flags(keep, name, &(array)->member, sizeof *(array), count)
