/* Named arrays in named parts: the shape in which work is saved. Shared by count, and unchanged once shared.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Texts lie end to end, each with its zero byte. */
enum field_type { FIELD_F64, FIELD_F32, FIELD_U64, FIELD_U32, FIELD_U8, FIELD_TEXT, FIELD_TYPES };

struct field_layout {
    const char *name;
    size_t width;
};
extern const struct field_layout field_layouts[FIELD_TYPES];

struct record_field {
    enum field_type type;
    const void *bytes;
    size_t size;
};

struct record;

struct record *record_new(void);
/* One that is filled only while it is visited, from an object that no longer changes. So a large object costs
 * nothing until it is saved. It takes over the object. */
struct record *record_deferred(void *object, void (*fill)(struct record *record, void *object),
                               void (*release)(void *object));
/* Shares the fields and parts that there are so far. */
struct record *record_copy(const struct record *record);
struct record *record_hold(struct record *record);
void record_release(struct record *record);

/* Names hold no slash. A field is copied, and a part taken over. */
void record_put(struct record *record, const char *name, struct record_field field);
void record_put_part(struct record *record, const char *name, struct record *part);

/* NULL where there is none, as in a record that is NULL. */
const struct record_field *record_field(const struct record *record, const char *name);
struct record *record_part(const struct record *record, const char *name);

/* A path is the names of the parts and the field, with slashes between. Fails if it is too deep. */
bool record_put_at(struct record *record, const char *path, struct record_field field);
/* Shows every field, until `visit` returns false. */
typedef bool record_visitor(void *context, const char *path, const struct record_field *field);
bool record_visit(const struct record *record, record_visitor *visit, void *context);
