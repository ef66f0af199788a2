#include "store/workspace_tables.h"

#include <string.h>

enum { MOST_TABLES = 1000, MOST_NOTES = 100000, MOST_TABLE_COLUMNS = 100000, MOST_DECIMALS = 12 };

const struct operation tables_operation = {"open", "tables that were saved in a workspace", "WORKSPACE",
                                           .example = ""};

static bool keep_column(struct keep keep, struct table *table, size_t index)
{
    struct column *column = keep_restores(keep) ? &(struct column){0} : table->column[index];
    size_t kind = column->kind, decimals = (size_t)MAX(column->more_decimals, 0);
    keep_texts(keep, "name", &column->name, 1, false, table->strings);
    keep_count(keep, "kind", &kind, COLUMN_FLAG);
    if (!keep_count(keep, "more decimals", &decimals, MOST_DECIMALS))
        return false;
    if (keep_restores(keep)) {
        if (!keep_require(keep, !table_find(table, column->name), "name"))
            return false;
        column = table_column(table, column->name, kind);
        column->more_decimals = (int)decimals;
    }
    return kind == COLUMN_TEXT ? keep_texts(keep, "cells", column->texts, table->rows, true, table->strings)
                               : keep_numbers(keep, "cells", column->numbers, table->rows);
}

/* When restoring there is no table yet, and it makes one. */
static bool keep_table(struct keep keep, struct table **table)
{
    bool fresh = !*table;
    size_t rows = fresh ? 0 : (*table)->rows, columns = fresh ? 0 : (*table)->columns;
    keep_count(keep, "columns", &columns, MOST_TABLE_COLUMNS);
    const struct record_field *first = record_field(record_part(keep.record, "column 1"), "cells");
    if (!keep_count(keep, "rows", &rows, columns == 0 ? UINT16_MAX : first ? first->size : 0))
        return false;
    if (fresh)
        *table = table_new(rows);
    bool sound = keep_count(keep, "preview", &(*table)->preview, SIZE_MAX);
    for (size_t c = 0; sound && c < columns; c++)
        sound = keep_column(keep_part(keep, "column %zu", c + 1), *table, c);
    return sound;
}

enum { TITLE, CAUTION, PRINCIPAL, WORDS };

/* The facet of a restored result, and the go-between when one is saved. */
struct shelf {
    GStringChunk *strings;
    const char *word[WORDS], **note;
    size_t notes, tables;
    struct table *summary, *input;
    struct shelved {
        struct table_maker maker[2];
        struct table *table; /* until the result takes it */
    } * shelved;
};

static bool keep_shelved(struct keep keep, struct shelved *shelved, GStringChunk *strings)
{
    keep_texts(keep, "name", &shelved->maker->name, 1, false, strings);
    keep_texts(keep, "help", &shelved->maker->help, 1, false, strings);
    keep_flag(keep, "on request", &shelved->maker->on_request);
    return keep_table(keep, &shelved->table);
}

static bool keep_shelf(struct keep keep, struct shelf *shelf)
{
    keep_texts(keep, "title", &shelf->word[TITLE], 1, false, shelf->strings);
    keep_texts(keep, "caution", &shelf->word[CAUTION], 1, true, shelf->strings);
    keep_texts(keep, "principal", &shelf->word[PRINCIPAL], 1, true, shelf->strings);
    keep_count(keep, "note count", &shelf->notes, MOST_NOTES);
    keep_count(keep, "tables", &shelf->tables, MOST_TABLES);
    if (keep_restores(keep)) {
        shelf->note = g_new0(const char *, shelf->notes);
        shelf->shelved = g_new0(struct shelved, shelf->tables);
    }
    keep_texts(keep, "notes", shelf->note, shelf->notes, false, shelf->strings);
    bool sound = keep_table(keep_part(keep, "summary"), &shelf->summary) &&
                 keep_require(keep, shelf->summary->rows == 1, "summary");
    if (keep_has(keep, "input", shelf->input))
        sound = keep_table(keep_part(keep, "input"), &shelf->input);
    for (size_t t = 0; sound && t < shelf->tables; t++)
        sound = keep_shelved(keep_part(keep, "table %zu", t + 1), &shelf->shelved[t], shelf->strings);
    return sound;
}

struct record *tables_save(struct result *result)
{
    g_autofree struct shelved *shelved = g_new0(struct shelved, result_table_count(result));
    struct shelf shelf = {.word = {result->title, result->caution, result->principal},
                          (const char **)result->notes->pdata,
                          result->notes->len,
                          .summary = result->summary,
                          .shelved = shelved};
    if (strcmp(result->kind, "table") == 0)
        shelf.input = (struct table *)result_facet(result, "table");
    for (size_t t = 0; t < result_table_count(result); t++) {
        const struct table_maker *maker = result_table_at(result, t);
        /* A study's raw rows stay in its folder: they may be more than the memory holds. */
        if (maker->on_request && strcmp(result->kind, "study") == 0 &&
            strcmp(maker->name, "replications") == 0)
            continue;
        shelved[shelf.tables++] =
            (struct shelved){{*maker}, (struct table *)result_table(result, maker->name, &(struct error){0})};
    }
    struct record *record = record_new();
    keep_shelf((struct keep){.record = record}, &shelf);
    return record;
}

static void free_shelf(void *facet)
{
    struct shelf *shelf = facet;
    for (size_t t = 0; t < shelf->tables; t++)
        table_free(shelf->shelved[t].table);
    table_free(shelf->summary);
    table_free(shelf->input);
    g_string_chunk_free(shelf->strings);
    g_free(shelf->shelved);
    g_free(shelf->note);
    g_free(shelf);
}

static struct table *hand_over(const void *shelved)
{
    return g_steal_pointer(&((struct shelved *)shelved)->table);
}

struct result *tables_restore(struct record *record, struct error *error)
{
    struct shelf *shelf = g_new0(struct shelf, 1);
    shelf->strings = g_string_chunk_new(1024);
    *error = (struct error){0};
    if (!keep_shelf((struct keep){record, .fault = error}, shelf)) {
        free_shelf(shelf);
        return NULL;
    }
    struct result *result = result_new(shelf->input ? "table" : "tables", "%s", shelf->word[TITLE]);
    result->caution = g_strdup(shelf->word[CAUTION]);
    result->principal = shelf->word[PRINCIPAL];
    table_free(result->summary);
    result->summary = g_steal_pointer(&shelf->summary);
    for (size_t n = 0; n < shelf->notes; n++)
        result_note(result, "%s", shelf->note[n]);
    result_attach(result, "shelf", shelf, free_shelf, NULL);
    if (shelf->input)
        result_attach(result, "table", shelf->input, NULL, NULL);
    for (struct shelved *shelved = shelf->shelved; shelved < shelf->shelved + shelf->tables; shelved++) {
        shelved->maker->make = hand_over;
        result_attach(result, "shelved", shelved, NULL, shelved->maker);
    }
    return result;
}
