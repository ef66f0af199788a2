#include "store/workspace_tables.h"

#include "ops/plot/drawing.h"
#include "plot/serialize.h"

#include <string.h>

enum { MAX_TABLES = 1000, MAX_NOTES = 100000, MAX_TABLE_COLUMNS = 100000, MAX_DECIMALS = 12 };

const struct operation tables_operation = {"open", "tables that were saved in a workspace", "WORKSPACE",
                                           .example = ""};

static bool serialize_column(struct serializer io, struct table *table, size_t index)
{
    struct column *column = serializer_is_reading(io) ? &(struct column){0} : table->column[index];
    size_t kind = column->kind, decimals = (size_t)MAX(column->more_decimals, 0);
    serialize_texts(io, "name", &column->name, 1, false, table->strings);
    serialize_count(io, "kind", &kind, COLUMN_FLAG);
    if (!serialize_count(io, "more decimals", &decimals, MAX_DECIMALS))
        return false;
    if (serializer_is_reading(io)) {
        if (!serializer_require(io, !table_find(table, column->name), "name"))
            return false;
        column = table_column(table, column->name, kind);
        column->more_decimals = (int)decimals;
    }
    return kind == COLUMN_TEXT
               ? serialize_texts(io, "cells", column->texts, table->rows, true, table->strings)
               : serialize_numbers(io, "cells", column->numbers, table->rows);
}

/* When restoring there is no table yet, and it makes one. */
static bool serialize_table(struct serializer io, struct table **table)
{
    bool fresh = !*table;
    size_t rows = fresh ? 0 : (*table)->rows, columns = fresh ? 0 : (*table)->columns;
    serialize_count(io, "columns", &columns, MAX_TABLE_COLUMNS);
    const struct record_field *first = record_field(record_part(io.record, "column 1"), "cells");
    if (!serialize_count(io, "rows", &rows, columns == 0 ? UINT16_MAX : first ? first->size : 0))
        return false;
    if (fresh)
        *table = table_new(rows);
    bool sound = serialize_count(io, "preview", &(*table)->preview, SIZE_MAX);
    for (size_t c = 0; sound && c < columns; c++)
        sound = serialize_column(serializer_part(io, "column %zu", c + 1), *table, c);
    return sound;
}

enum { TITLE, CAUTION, PRINCIPAL, WORDS };

/* The component of a restored result, and the go-between when one is saved. */
struct saved_result {
    GStringChunk *strings;
    const char *word[WORDS], **note;
    size_t notes, tables;
    struct table *summary, *input;
    struct saved_table {
        struct table_maker maker[2];
        struct table *table; /* until the result takes it */
    } * kept;
};

static bool serialize_saved_table(struct serializer io, struct saved_table *kept, GStringChunk *strings)
{
    serialize_texts(io, "name", &kept->maker->name, 1, false, strings);
    serialize_texts(io, "help", &kept->maker->help, 1, false, strings);
    serialize_flag(io, "on request", &kept->maker->on_request);
    return serialize_table(io, &kept->table);
}

static bool serialize_saved_result(struct serializer io, struct saved_result *saved)
{
    serialize_texts(io, "title", &saved->word[TITLE], 1, false, saved->strings);
    serialize_texts(io, "caution", &saved->word[CAUTION], 1, true, saved->strings);
    serialize_texts(io, "principal", &saved->word[PRINCIPAL], 1, true, saved->strings);
    serialize_count(io, "note count", &saved->notes, MAX_NOTES);
    serialize_count(io, "tables", &saved->tables, MAX_TABLES);
    if (serializer_is_reading(io)) {
        saved->note = g_new0(const char *, saved->notes);
        saved->kept = g_new0(struct saved_table, saved->tables);
    }
    serialize_texts(io, "notes", saved->note, saved->notes, false, saved->strings);
    bool sound = serialize_table(serializer_part(io, "summary"), &saved->summary) &&
                 serializer_require(io, saved->summary->rows == 1, "summary");
    if (serializer_has(io, "input", saved->input))
        sound = serialize_table(serializer_part(io, "input"), &saved->input);
    for (size_t t = 0; sound && t < saved->tables; t++)
        sound =
            serialize_saved_table(serializer_part(io, "table %zu", t + 1), &saved->kept[t], saved->strings);
    return sound;
}

struct record *tables_save(struct result *result)
{
    g_autofree struct saved_table *kept = g_new0(struct saved_table, result_table_count(result));
    struct saved_result saved = {.word = {result->title, result->caution, result->principal},
                                 (const char **)result->notes->pdata,
                                 result->notes->len,
                                 .summary = result->summary,
                                 .kept = kept};
    if (strcmp(result->kind, "table") == 0)
        saved.input = (struct table *)result_component(result, "table");
    for (size_t t = 0; t < result_table_count(result); t++) {
        const struct table_maker *maker = result_table_at(result, t);
        /* A study's raw rows stay in its folder: they may be more than the memory holds. */
        if (maker->on_request && strcmp(result->kind, "study") == 0 &&
            strcmp(maker->name, "replications") == 0)
            continue;
        kept[saved.tables++] = (struct saved_table){
            {*maker}, (struct table *)result_table(result, maker->name, &(struct error){0})};
    }
    struct record *record = record_new();
    serialize_saved_result((struct serializer){.record = record}, &saved);
    struct figure *figure = (struct figure *)result_component(result, "figure");
    if (figure)
        serialize_figure(serializer_part((struct serializer){.record = record}, "figure"), figure);
    return record;
}

static void free_saved_result(void *component)
{
    struct saved_result *saved = component;
    for (size_t t = 0; t < saved->tables; t++)
        table_free(saved->kept[t].table);
    table_free(saved->summary);
    table_free(saved->input);
    g_string_chunk_free(saved->strings);
    g_free(saved->kept);
    g_free(saved->note);
    g_free(saved);
}

static struct table *hand_over(const void *kept)
{
    return g_steal_pointer(&((struct saved_table *)kept)->table);
}

/* It makes its tables again. */
static struct result *restore_figure(struct serializer io, const struct saved_result *saved)
{
    struct figure *figure = figure_new(NULL);
    if (!serialize_figure(serializer_part(io, "figure"), figure)) {
        figure_free(figure);
        return NULL;
    }
    struct result *result = figure_result(figure);
    for (size_t n = 0; n < saved->notes; n++)
        result_note(result, "%s", saved->note[n]);
    return result;
}

struct result *tables_restore(struct record *record, struct error *error)
{
    struct saved_result *saved = g_new0(struct saved_result, 1);
    saved->strings = g_string_chunk_new(1024);
    *error = (struct error){0};
    struct serializer io = {record, .fault = error};
    bool sound = serialize_saved_result(io, saved);
    if (!sound || record_part(record, "figure")) {
        struct result *figure = sound ? restore_figure(io, saved) : NULL;
        free_saved_result(saved);
        return figure;
    }
    struct result *result = result_new(saved->input ? "table" : "tables", "%s", saved->word[TITLE]);
    result->caution = g_strdup(saved->word[CAUTION]);
    result->principal = saved->word[PRINCIPAL];
    table_free(result->summary);
    result->summary = g_steal_pointer(&saved->summary);
    for (size_t n = 0; n < saved->notes; n++)
        result_note(result, "%s", saved->note[n]);
    result_attach(result, "saved result", saved, free_saved_result, NULL);
    if (saved->input)
        result_attach(result, "table", saved->input, NULL, NULL);
    for (struct saved_table *kept = saved->kept; kept < saved->kept + saved->tables; kept++) {
        kept->maker->make = hand_over;
        result_attach(result, "saved table", kept, NULL, kept->maker);
    }
    return result;
}
