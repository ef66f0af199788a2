#include "ops/bank/blueprint.h"

#include "base/text.h"

#include "assembly/glpk.h"
#include "data/formats/formats.h"

#include <string.h>

static const char COMPONENT[] = "blueprint files";

struct blueprint_files {
    struct request *request; /* that named them */
    struct result *bank;
    struct sheet *blueprint, *attributes;
    struct table *rows;
};

static void free_files(void *component)
{
    struct blueprint_files *files = component;
    request_free(files->request);
    sheet_release(files->blueprint);
    sheet_release(files->attributes);
    table_free(files->rows);
    g_free(files);
}

/* Conditions may name the columns of the bank's table, and those of its file, which come first. */
static bool read_attributes(struct blueprint_files *files, GPtrArray *notes, struct error *error)
{
    const struct bank *bank = result_component(files->bank, "bank");
    struct table *both = rows_of_bank(files->bank);
    files->rows = rows_of_bank(files->bank);
    for (size_t c = 0; bank->sheet && c < bank->sheet->columns; c++)
        for (size_t i = 0; i < bank->items; i++)
            rows_set_text(both, bank->sheet->column[c].name, i,
                          bank_cell_text(sheet_value(&bank->sheet->column[c], i)->text));
    struct sheet *more = request_given(files->request, "attributes")
                             ? request_sheet(files->request, "attributes", NULL, error)
                             : NULL;
    if (!request_given(files->request, "attributes") ||
        (more && rows_lay_over(both, bank, more, notes, error) &&
         rows_lay_over(files->rows, bank, more, NULL, error)))
        files->attributes = sheet_from_table(both, bank->name, error);
    sheet_release(more);
    table_free(both);
    return files->attributes;
}

static bool check_blueprint(struct result *result, struct error *error)
{
    struct blueprint *blueprint = source_blueprint(result, error);
    for (size_t c = 1; blueprint && c < blueprint->constraints; c++)
        if (!memchr(blueprint->constraint[c].covers, true, blueprint->items))
            result_note(result, "No item meets the condition of %s, %s (%s).", blueprint->name,
                        blueprint->constraint[c].name, blueprint->constraint[c].words);
    bool sound = blueprint;
    blueprint_free(blueprint);
    return sound;
}

static bool names_same(const struct request *first, const struct request *second, const char *option)
{
    struct source a = request_source(first, option), b = request_source(second, option);
    return a.result == b.result && (a.result || g_strcmp0(a.name, b.name) == 0);
}

struct result *source_with_blueprint(const struct request *request, struct result *source,
                                     struct error *error)
{
    const struct blueprint_files *earlier = result_component(source, COMPONENT);
    if (!request_given(request, "blueprint") ||
        (earlier && names_same(earlier->request, request, "blueprint") &&
         names_same(earlier->request, request, "attributes")))
        return result_hold(source);
    struct blueprint_files *files = g_new0(struct blueprint_files, 1);
    files->request = request_copy(request);
    files->bank = earlier ? earlier->bank : source;
    struct result *result = result_new("blueprint", "%s", source->title);
    result_inherit(result, files->bank);
    result->caution = g_strdup(source->caution);
    result_attach(result, COMPONENT, files, free_files, NULL);
    g_ptr_array_set_size(result->notes, 0);
    if (!glpk_open(error) ||
        !(files->blueprint = request_sheet(request, "blueprint", blueprint_column_names, error)) ||
        !read_attributes(files, result->notes, error) || !check_blueprint(result, error))
        g_clear_pointer(&result, result_release);
    return result;
}

struct result *request_bank_with_blueprint(const struct request *request, struct error *error)
{
    struct result *bank = request_bank(request, request->input, error);
    struct result *source = bank ? source_with_blueprint(request, bank, error) : NULL;
    result_release(bank);
    return source;
}

struct blueprint *source_blueprint(const struct result *source, struct error *error)
{
    const struct blueprint_files *files = result_component(source, COMPONENT);
    return blueprint_read(files->blueprint, files->attributes, error);
}

const struct table *source_rows(const struct result *source)
{
    return ((const struct blueprint_files *)result_component(source, COMPONENT))->rows;
}

void result_note_unmatched(struct result *result, const struct blueprint *blueprint)
{
    enum { MAX_NAMED = 8 };
    g_autoptr(GString) list = g_string_new("");
    text_append_list(list, (const char *const *)blueprint->unmatched->pdata, blueprint->unmatched->len,
                     MAX_NAMED);
    if (blueprint->unmatched->len)
        result_note(result, "No item of the bank has %s, so check the spelling in %s.", list->str,
                    blueprint->name);
}
