#include "ops/result.h"

#include "base/pool.h"
#include "base/text.h"

#include <stdatomic.h>
#include <string.h>

struct component {
    const char *name;
    void *object;
    void (*release)(void *object);
};

struct lazy_table {
    const struct table_maker *maker;
    const void *component;
    const struct result *owner;
    pthread_mutex_t lock;
    _Atomic(struct table *) made;
};

static const char SOURCE[] = "source";

struct result *result_new(const char *kind, const char *title, ...)
{
    struct result *result = g_new0(struct result, 1);
    result->title = TEXT_FORMATTED(title);
    result->kind = kind;
    result->summary = table_new(1);
    result->notes = g_ptr_array_new_with_free_func(g_free);
    result->components = g_array_new(false, false, sizeof(struct component));
    result->tables = g_ptr_array_new();
    result->withheld = g_ptr_array_new();
    atomic_init(&result->holders, 1);
    return result;
}

struct result *result_hold(struct result *result)
{
    if (result)
        result->holders++;
    return result;
}

void result_release(struct result *result)
{
    if (!result || --result->holders > 0)
        return;
    for (size_t t = 0; t < result->tables->len; t++) {
        struct lazy_table *table = result->tables->pdata[t];
        if (table->owner != result)
            continue;
        table_free(table->made);
        pthread_mutex_destroy(&table->lock);
        g_free(table);
    }
    /* Latest first, since a component may refer to those attached before it. */
    for (size_t f = result->components->len; f-- > 0;) {
        const struct component *component = &g_array_index(result->components, struct component, f);
        if (component->release)
            component->release(component->object);
    }
    g_array_free(result->components, true);
    g_clear_pointer(&result->pictures, g_array_unref);
    g_ptr_array_free(result->tables, true);
    g_ptr_array_free(result->withheld, true);
    g_ptr_array_free(result->notes, true);
    table_free(result->summary);
    g_free(result->title);
    g_free(result->caution);
    g_free(result);
}

void result_note(struct result *result, const char *format, ...)
{
    g_ptr_array_add(result->notes, TEXT_FORMATTED(format));
}

void result_caution(struct result *result, const char *format, ...)
{
    char *text = TEXT_FORMATTED(format);
    if (result->caution)
        g_ptr_array_add(result->notes, text);
    else
        result->caution = text;
}

void result_add_notes(struct result *result, const GPtrArray *notes)
{
    for (size_t n = 0; n < notes->len; n++)
        g_ptr_array_add(result->notes, g_strdup(notes->pdata[n]));
}

static struct lazy_table *find_table(const struct result *result, const char *name)
{
    for (size_t t = 0; t < result->tables->len; t++)
        if (strcmp(result_table_at(result, t)->name, name) == 0)
            return result->tables->pdata[t];
    return NULL;
}

void result_attach(struct result *result, const char *name, void *component, void (*release)(void *component),
                   const struct table_maker *makers)
{
    g_array_append_vals(result->components, &(struct component){name, component, release}, 1);
    for (; makers && makers->name; makers++)
        if (makers->applies && !makers->applies(component)) {
            g_ptr_array_add(result->withheld, (void *)makers);
        } else if (!find_table(result, makers->name)) {
            struct lazy_table *table = g_new(struct lazy_table, 1);
            *table = (struct lazy_table){makers, component, result, .lock = PTHREAD_MUTEX_INITIALIZER};
            g_ptr_array_add(result->tables, table);
        }
}

const void *result_component(const struct result *result, const char *name)
{
    const void *inherited = NULL;
    for (size_t f = 0; f < result->components->len; f++) {
        const struct component *component = &g_array_index(result->components, struct component, f);
        if (strcmp(component->name, name) == 0)
            return component->object;
        if (component->name == SOURCE && !inherited)
            inherited = result_component(component->object, name);
    }
    return inherited;
}

static void release_source(void *source)
{
    result_release(source);
}

void result_keep(struct result *result, const char *name, struct result *source)
{
    result_attach(result, name, result_hold(source), release_source, NULL);
}

void result_inherit(struct result *result, struct result *source)
{
    result_keep(result, SOURCE, source);
    result_add_notes(result, source->notes);
}

bool result_has_table(const struct result *result, const char *name)
{
    return find_table(result, name);
}

size_t result_table_count(const struct result *result)
{
    return result->tables->len;
}

const struct table_maker *result_table_at(const struct result *result, size_t index)
{
    return ((const struct lazy_table *)result->tables->pdata[index])->maker;
}

void result_borrow(struct result *result, const struct result *source)
{
    for (size_t t = 0; t < source->tables->len; t++)
        if (!find_table(result, result_table_at(source, t)->name))
            g_ptr_array_add(result->tables, source->tables->pdata[t]);
    g_ptr_array_extend(result->withheld, source->withheld, NULL, NULL);
    if (result->pictures && source->pictures)
        g_array_append_vals(result->pictures, source->pictures->data, source->pictures->len);
    else if (source->pictures)
        result->pictures = g_array_copy(source->pictures);
}

/* What a table would hold shows what it needs, such as groups. */
static void refuse_table(const struct result *result, const char *name, struct error *error)
{
    const char *help = NULL;
    for (size_t t = 0; t < result->withheld->len; t++) {
        const struct table_maker *maker = result->withheld->pdata[t];
        help = g_str_equal(maker->name, name) ? maker->help : help;
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t t = 0; t < result->tables->len; t++)
        g_ptr_array_add(names, (void *)result_table_at(result, t)->name);
    g_autofree char *list = text_list(names);
    fail_usage(error, "This result has no table \"%s\"%s%s. It has: %s.", name,
               help ? ", which would show " : "", help ?: "", list);
}

const struct table *result_table(struct result *result, const char *name, struct error *error)
{
    struct lazy_table *table = find_table(result, name);
    if (!table) {
        refuse_table(result, name, error);
        return NULL;
    }
    if (!table->made) {
        pthread_mutex_lock(&table->lock);
        if (!table->made)
            table->made = table->maker->make(table->component);
        pthread_mutex_unlock(&table->lock);
    }
    return table->made;
}

void result_prepare_table(struct result *result, const char *name, const _Atomic bool *called_off)
{
    pool_heed(called_off);
    result_table(result, name, &(struct error){0});
    pool_heed(NULL);
}

const struct table *result_table_if_ready(const struct result *result, const char *name)
{
    const struct lazy_table *table = find_table(result, name);
    return table ? table->made : NULL;
}
