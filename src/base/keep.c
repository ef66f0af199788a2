#include "base/keep.h"

#include "base/text.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN && sizeof(size_t) == sizeof(uint64_t));

/* Stands for a text that is NULL. No UTF-8 has this byte. */
static const char NO_TEXT[] = "\xFF";

bool keep_require(struct keep keep, bool condition, const char *name)
{
    if (keep.fault && !condition && keep_is_sound(keep))
        fail(keep.fault, "its field \"%s\" is missing or impossible", name);
    return keep_is_sound(keep);
}

struct keep keep_part(struct keep keep, const char *format, ...)
{
    g_autofree char *name = TEXT_FORMATTED(format);
    if (!keep_restores(keep) && !record_part(keep.record, name))
        record_put_part(keep.record, name, record_new());
    keep.record = record_part(keep.record, name);
    return keep;
}

bool keep_has(struct keep keep, const char *name, bool present)
{
    if (!keep_restores(keep))
        return present;
    return keep_is_sound(keep) && (record_field(keep.record, name) || record_part(keep.record, name));
}

bool keep_expect(struct keep keep, const char *name, enum field_type type, size_t count)
{
    const struct record_field *field = record_field(keep.record, name);
    return keep_require(
        keep, field && field->type == type && field->size == count * field_layouts[type].width, name);
}

bool keep_array(struct keep keep, const char *name, enum field_type type, void *values, size_t count)
{
    size_t size = count * field_layouts[type].width;
    if (!keep_restores(keep))
        record_put(keep.record, name, (struct record_field){type, values, size});
    else if (keep_expect(keep, name, type, count) && size)
        memcpy(values, record_field(keep.record, name)->bytes, size);
    return keep_is_sound(keep);
}

bool keep_numbers(struct keep keep, const char *name, double *numbers, size_t count)
{
    return keep_array(keep, name, FIELD_F64, numbers, count);
}

bool keep_finite(struct keep keep, const char *name, double *numbers, size_t count)
{
    bool sound = keep_numbers(keep, name, numbers, count);
    for (size_t i = 0; sound && i < count; i++)
        sound = keep_require(keep, isfinite(numbers[i]), name);
    return sound;
}

bool keep_count(struct keep keep, const char *name, size_t *count, size_t most)
{
    size_t value = *count;
    if (keep_array(keep, name, FIELD_U64, &value, 1) && keep_require(keep, value <= most, name) &&
        keep_restores(keep))
        *count = value;
    return keep_is_sound(keep);
}

bool keep_flag(struct keep keep, const char *name, bool *flag)
{
    return keep_strided_flags(keep, name, flag, sizeof *flag, 1);
}

bool keep_series(struct keep keep, const char *name, GArray *numbers)
{
    const struct record_field *field = record_field(keep.record, name);
    if (keep_restores(keep) && field)
        g_array_set_size(numbers, field->size / sizeof(double));
    return keep_finite(keep, name, (double *)numbers->data, numbers->len);
}

static bool restore_texts(struct keep keep, const char *name, const char **texts, size_t count, bool optional,
                          GStringChunk *store)
{
    const struct record_field *field = record_field(keep.record, name);
    if (!keep_require(keep, field && field->type == FIELD_TEXT, name) || !field)
        return false;
    const char *text = field->bytes, *end = text + field->size;
    for (size_t i = 0; i < count; i++, text += strlen(text) + 1) {
        if (!memchr(text, 0, end - text))
            return keep_require(keep, false, name);
        g_autofree char *mended = g_utf8_validate(text, -1, NULL) ? NULL : g_utf8_make_valid(text, -1);
        bool absent = optional && strcmp(text, NO_TEXT) == 0;
        texts[i] = absent ? NULL : g_string_chunk_insert(store, mended ? mended : text);
    }
    return keep_require(keep, text == end, name);
}

bool keep_texts(struct keep keep, const char *name, const char **texts, size_t count, bool optional,
                GStringChunk *store)
{
    if (keep_restores(keep))
        return restore_texts(keep, name, texts, count, optional, store);
    g_autoptr(GString) all = g_string_new("");
    for (size_t i = 0; i < count; i++)
        g_string_append_c(g_string_append(all, texts[i] ? texts[i] : NO_TEXT), 0);
    return keep_array(keep, name, FIELD_TEXT, all->str, all->len);
}

bool keep_strided(struct keep keep, const char *name, enum field_type type, void *first, size_t stride,
                  size_t count)
{
    size_t width = field_layouts[type].width;
    g_autofree char *packed = g_malloc(count * width + 1);
    for (size_t i = 0; !keep_restores(keep) && i < count; i++)
        memcpy(packed + i * width, (char *)first + i * stride, width);
    bool sound = keep_array(keep, name, type, packed, count);
    for (size_t i = 0; sound && keep_restores(keep) && i < count; i++)
        memcpy((char *)first + i * stride, packed + i * width, width);
    return sound;
}

bool keep_strided_flags(struct keep keep, const char *name, bool *first, size_t stride, size_t count)
{
    const struct record_field *field = keep_restores(keep) ? record_field(keep.record, name) : NULL;
    for (size_t i = 0; field && i < field->size; i++)
        if (((const uint8_t *)field->bytes)[i] > 1)
            return keep_require(keep, false, name);
    return keep_strided(keep, name, FIELD_U8, first, stride, count);
}
