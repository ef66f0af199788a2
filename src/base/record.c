#include "base/record.h"

#include "base/shared.h"

#include <string.h>

enum { DEEPEST = 8 };

const struct field_layout field_layouts[FIELD_TYPES] = {
    {"f64", 8}, {"f32", 4}, {"u64", 8}, {"u32", 4}, {"u8", 1}, {"text", 1},
};

struct record {
    GHashTable *fields, *parts;
    void *object;
    void (*fill)(struct record *record, void *object);
    void (*release)(void *object);
};

static void clear_field(void *field)
{
    g_free((void *)((struct record_field *)field)->bytes);
}

static void release_field(void *field)
{
    shared_release(field, clear_field);
}

static void release_part(void *part)
{
    record_release(part);
}

struct record *record_deferred(void *object, void (*fill)(struct record *record, void *object),
                               void (*release)(void *object))
{
    struct record record = {g_hash_table_new_full(g_str_hash, g_str_equal, g_free, release_field),
                            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, release_part), object,
                            fill, release};
    return shared_new(&record, sizeof record);
}

struct record *record_new(void)
{
    return record_deferred(NULL, NULL, NULL);
}

static void share(void *name, void *box, void *table)
{
    g_hash_table_insert(table, g_strdup(name), shared_hold(box));
}

struct record *record_copy(const struct record *record)
{
    struct record *copy = record_new();
    g_hash_table_foreach(record->fields, share, copy->fields);
    g_hash_table_foreach(record->parts, share, copy->parts);
    return copy;
}

struct record *record_hold(struct record *record)
{
    return shared_hold(record);
}

static void clear(void *box)
{
    struct record *record = box;
    g_hash_table_unref(record->fields);
    g_hash_table_unref(record->parts);
    if (record->release)
        record->release(record->object);
}

void record_release(struct record *record)
{
    shared_release(record, clear);
}

void record_put(struct record *record, const char *name, struct record_field field)
{
    field.bytes = field.size ? g_memdup2(field.bytes, field.size) : g_malloc0(1);
    g_hash_table_insert(record->fields, g_strdup(name), shared_new(&field, sizeof field));
}

void record_put_part(struct record *record, const char *name, struct record *part)
{
    g_hash_table_insert(record->parts, g_strdup(name), part);
}

const struct record_field *record_field(const struct record *record, const char *name)
{
    return record ? g_hash_table_lookup(record->fields, name) : NULL;
}

struct record *record_part(const struct record *record, const char *name)
{
    return record ? g_hash_table_lookup(record->parts, name) : NULL;
}

bool record_put_at(struct record *record, const char *path, struct record_field field)
{
    g_auto(GStrv) names = g_strsplit(path, "/", DEEPEST + 1);
    if (!*names || g_strv_length(names) > DEEPEST)
        return false;
    char **name = names;
    for (; name[1]; record = record_part(record, *name++))
        if (!record_part(record, *name))
            record_put_part(record, *name, record_new());
    record_put(record, *name, field);
    return true;
}

static bool visit_under(const struct record *record, const char *prefix, record_visitor *visit, void *context)
{
    bool going = true;
    if (record->fill) {
        struct record *filled = record_new();
        record->fill(filled, record->object);
        going = visit_under(filled, prefix, visit, context);
        record_release(filled);
    }
    GHashTableIter at;
    void *name, *member;
    for (g_hash_table_iter_init(&at, record->fields); going && g_hash_table_iter_next(&at, &name, &member);) {
        g_autofree char *path = g_strconcat(prefix, name, NULL);
        going = visit(context, path, member);
    }
    for (g_hash_table_iter_init(&at, record->parts); going && g_hash_table_iter_next(&at, &name, &member);) {
        g_autofree char *path = g_strconcat(prefix, name, "/", NULL);
        going = visit_under(member, path, visit, context);
    }
    return going;
}

bool record_visit(const struct record *record, record_visitor *visit, void *context)
{
    return visit_under(record, "", visit, context);
}
