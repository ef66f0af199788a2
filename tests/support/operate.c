#include "support/operate.h"

#include "ops/job.h"

static GPtrArray *kept;

static void *io(void *object)
{
    kept = kept ? kept : g_ptr_array_new();
    g_ptr_array_add(kept, object);
    return object;
}

static bool set_options(struct request *request, const char *options, struct error *error)
{
    g_auto(GStrv) settings = g_strsplit(options, " ", -1);
    for (char **setting = settings; *setting; setting++) {
        g_auto(GStrv) parts = g_strsplit(*setting, "=", 2);
        if (!request_set(request, parts[0], parts[1], error))
            return false;
    }
    return true;
}

struct request *request_with(const char *operation, const char *file, struct result *input,
                             const char *options)
{
    struct request *request = request_new(operation_find(operation));
    struct error error;
    request_set_input(request, file, input);
    if (!set_options(request, options, &error))
        FAIL("%s %s: %s", operation, options, error.message);
    return request;
}

struct result *fulfil(struct request *request)
{
    struct error error;
    struct result *result = request_run(request, &error);
    if (!result)
        FAIL("%s: %s", request->operation->name, error.message);
    request_free(request);
    return io(result);
}

struct result *operate_or_fail(const char *operation, const char *file, struct result *input,
                               struct result *bank, const char *options, struct error *error)
{
    struct request *request = request_with(operation, file, input, "");
    bool fits =
        strcmp(operation, "fit") == 0 || strcmp(operation, "mcmc") == 0 || strcmp(operation, "survey") == 0;
    bool sound = (!bank || request_set_source(request, fits ? "anchor" : "bank", NULL, bank, error)) &&
                 set_options(request, options, error);
    struct result *result = sound ? request_run(request, error) : NULL;
    request_free(request);
    return result;
}

struct result *operate(const char *operation, const char *file, struct result *input, struct result *bank,
                       const char *options)
{
    struct error error = {0};
    struct result *result = operate_or_fail(operation, file, input, bank, options, &error);
    if (!result)
        FAIL("%s %s: %s", operation, options, error.message);
    return io(result);
}

const char *objection(const char *operation, const char *file, struct result *bank, const char *options)
{
    struct error *error = io(g_new0(struct error, 1));
    if (operate_or_fail(operation, file, NULL, bank, options, error))
        FAIL("%s %s was not refused", operation, options);
    return error->message;
}

double summary_of(const struct result *result, const char *name)
{
    return table_number(result->summary, name, 0);
}

const struct table *table_in(struct result *result, const char *name)
{
    struct error error;
    const struct table *table = result_table(result, name, &error);
    if (!table)
        FAIL("%s", error.message);
    return table;
}

static const struct table *table_with(struct result *result, const char *name, const char *column, size_t row)
{
    const struct table *table = table_in(result, name);
    if (!table_find(table, column) || row >= table->rows)
        FAIL("no %s in row %zu of %s", column, row, name);
    return table;
}

double number_in(struct result *result, const char *table, const char *column, size_t row)
{
    return table_number(table_with(result, table, column, row), column, row);
}

const char *text_in(struct result *result, const char *table, const char *column, size_t row)
{
    return table_text(table_with(result, table, column, row), column, row);
}

size_t row_with(const struct table *table, const char *column, const char *text)
{
    for (size_t row = 0; row < table->rows; row++)
        if (g_strcmp0(table_text(table, column, row), text) == 0)
            return row;
    FAIL("no row has %s %s", column, text);
}
