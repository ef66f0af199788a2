#include "ops/bank/source.h"

#include "base/outside.h"
#include "base/text.h"
#include "data/catalog.h"
#include "data/formats/formats.h"
#include "data/ratings.h"
#include "data/reading/reading.h"
#include "model/bank/foreign.h"
#include "model/bank/json.h"
#include "ops/bank/scale.h"

#include <string.h>
#include <sys/stat.h>

/* Larger files are not opened merely to see what they are. */
enum { LARGEST_GLANCE = 4 << 20 };

static const char BANK_HELP[] = "the items as a bank file; with the whole model when written as JSON",
                  POPULATION_HELP[] = "each trait's distribution, in each class";

static void release_bank(void *bank)
{
    bank_free(bank);
}

static struct table *make_population(const void *result)
{
    return population_table(result_component(result, "bank"));
}

/* These are made from the result itself, which may have more than its bank to say of the items. */
const struct table_maker bank_tables[] = {
    {"bank", BANK_HELP, result_bank_table, .on_request = true},
    {"population", POPULATION_HELP, make_population, .on_request = true},
    {0},
};

static void attach_bank(struct result *result, struct bank *bank, const struct table_maker *tables)
{
    result_attach(result, "bank", bank, release_bank, NULL);
    result_attach(result, "bank tables", result, NULL, tables);
    result_add_conversion(result, bank);
}

/* In growth an item has a column at each occasion, and keeps a key or recode only if they all agree. */
static void take_rules(struct bank *bank, const struct reading *reading)
{
    g_autofree const struct coding **first = g_new0(const struct coding *, bank->items);
    for (struct coding **each = reading->item; each < reading->item + reading->items; each++) {
        const struct coding *coding = *each;
        if (reading->by_person && !coding->left_out) {
            struct rated_item rated = reading->by_person->ratings->rated[coding->item];
            for (size_t i = rated.first; i < rated.first + rated.count; i++)
                bank_set_rule(bank, i, scoring_rule_of(reading, coding, &bank->arena));
        }
        const struct bank_item *item = bank_find(bank, coding->known.name ?: coding->column->name);
        if (!item || coding->left_out)
            continue;
        size_t i = item - bank->item;
        if (!first[i])
            bank_set_rule(bank, i, scoring_rule_of(reading, first[i] = coding, &bank->arena));
        else if (g_strcmp0(first[i]->key, coding->key) != 0 ||
                 g_strcmp0(first[i]->recode, coding->recode) != 0)
            bank_set_rule(bank, i, scoring_rule_keep(&reading->rule, &bank->arena));
    }
}

void result_add_bank(struct result *result, struct bank *bank)
{
    if (result_component(result, "reading"))
        take_rules(bank, result_component(result, "reading"));
    attach_bank(result, bank, bank_tables);
}

struct result *bank_result(struct bank *bank, struct error *error)
{
    static const struct table_maker tables[] = {
        {"bank", BANK_HELP, .make = result_bank_table},
        {"population", POPULATION_HELP, .make = make_population},
        {0},
    };
    SCRATCH(arena);
    if (!bank || !bank_scale(bank, &(struct reporting_scale){0}, &arena, error)) {
        bank_free(bank);
        return NULL;
    }
    struct result *result =
        result_new("bank", "%s: a bank of %zu item%s", bank->name, bank->items, text_plural(bank->items));
    table_put_integer(result->summary, "items", (double)bank->items);
    table_put_integer(result->summary, "traits", (double)bank->traits);
    table_put_integer(result->summary, "classes", (double)bank->classes);
    result->caution = g_strdup(bank->caution);
    result_add_notes(result, bank->notes);
    attach_bank(result, bank, tables);
    return result;
}

static struct sheet *open_file(const char *path, struct error *error)
{
    if (outside_rules() == RULES_BY_NAME || !file_is_foreign_bank(path))
        return sheet_open(path, &(struct file_options){.answers = "none"}, error);
    struct table *table = foreign_bank_table(path, error);
    struct sheet *sheet = table ? sheet_from_table(table, path, error) : NULL;
    if (sheet)
        sheet->row_word = "line";
    if (table)
        table_free(table);
    return sheet;
}

static struct result *open_bank(struct source source, const char *const *renames, struct error *error)
{
    const struct table *table = source.result ? result_component(source.result, "table") : NULL;
    bool is_json = !source.result && source.name && file_is_json(source.name);
    if (renames && *renames &&
        (is_json || (source.result && !table && strcmp(source.result->kind, "bank") != 0))) {
        fail_usage(error, "bank_columns is for a bank that is read from a table. Leave it out.");
        return NULL;
    }
    if (source.result && result_component(source.result, "bank"))
        return result_hold(source.result);
    if (source.result ? !table : !source.name) {
        fail_usage(error, "A bank is needed: a bank file, a JSON model or a fit%s%s.",
                   source.result ? ", not " : ". To make one: ogive fit FILE --table bank --output bank.csv",
                   source.result ? source.result->kind : "");
        return NULL;
    }
    if (is_json)
        return bank_result(bank_from_json(source.name, error), error);
    struct sheet *sheet = table ? sheet_from_table(table, source.name ? source.name : "the table", error)
                                : open_file(source.name, error);
    struct bank *bank = sheet ? bank_from_sheet(sheet, renames, error) : NULL;
    sheet_release(sheet);
    if (bank && table && source.result->caution)
        bank->caution = arena_printf(&bank->arena, "%s", source.result->caution);
    return bank_result(bank, error);
}

struct result *source_bank(struct source source, struct error *error)
{
    return open_bank(source, NULL, error);
}

struct result *request_bank(const struct request *request, struct source source, struct error *error)
{
    return open_bank(source, request_words(request, "bank_columns"), error);
}

bool file_is_bank(const char *name)
{
    struct stat status;
    if (file_is_json(name) || file_is_foreign_bank(name) ||
        (g_str_has_prefix(name, "bank_") && catalog_file(name)))
        return true;
    if (stat(name, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > LARGEST_GLANCE)
        return false;
    struct sheet *sheet = sheet_open(name, &(struct file_options){0}, &(struct error){0});
    bool is_bank = sheet && sheet_is_bank(sheet);
    sheet_release(sheet);
    return is_bank;
}

void result_use_bank(struct result *result, struct result *source)
{
    static const char DOUBT[] = "The bank comes from a doubtful fit";
    result_keep(result, "bank source", source);
    result_add_notes(result, ((const struct bank *)result_component(source, "bank"))->notes);
    if (source->caution && !result->caution)
        result->caution = g_str_has_prefix(source->caution, DOUBT)
                              ? g_strdup(source->caution)
                              : g_strdup_printf("%s. %s", DOUBT, source->caution);
}
