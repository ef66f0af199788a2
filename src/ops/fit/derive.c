/* The `derive` operation: a run, with functions of its draws as further parameters. */
#include "ops/fit/every_table.h"
#include "ops/fit/outcome.h"

#include "base/memory.h"
#include "estimate/mcmc/looks.h"
#include "ops/bank/rows.h"
#include "ops/fit/mcmc_result.h"
#include "ops/fit/tables.h"
#include "ops/fit/traces.h"

#include <float.h>
#include <math.h>

static const struct option options[] = {
    {"values", OPTION_SOURCE,
     .help =
         "A file or table with a column for each new parameter, and a row for each row of the run's draws. "
         "In Lua, give NAME = function(p) in its place."},
    {"warmup_values", OPTION_SOURCE, .advanced = true,
     .help =
         "The same for the rows of the table warmup. Without it, their traces start with the kept draws."},
    {0},
};

static bool check_names(const struct sheet *sheet, const struct chains *chains, struct error *error)
{
    for (const struct sheet_column *column = sheet->column; column < sheet->column + sheet->columns;
         column++) {
        if (chains_find(chains, column->name) != SIZE_MAX)
            return fail(error, "The run already has a parameter %s. Choose another name.", column->name);
        if (column->name[0] == '.' || g_str_has_suffix(column->name, "__"))
            return fail(
                error,
                "%s is named like a column that the draws table keeps for itself. Rename or remove it.",
                column->name);
    }
    return true;
}

/* Copies a sheet's rows to the iterations from `first` up to `end` of each chain. */
static bool read_values(const struct sheet *sheet, const struct chains *chains, size_t first, size_t end,
                        double *values, struct error *error)
{
    size_t length = end - first;
    if (sheet->rows != chains->count * length)
        return fail(error, "%s has %zu rows, but needs one for each of %zu draws in %zu chains.", sheet->name,
                    sheet->rows, length, chains->count);
    for (size_t d = 0; d < sheet->columns; d++)
        for (size_t row = 0; row < sheet->rows; row++) {
            const struct value *value = sheet_value(&sheet->column[d], row);
            if (!(fabs(value->number) <= FLT_MAX))
                return sheet_fail(sheet, row, &sheet->column[d], error,
                                  "\"%s\" is not a finite number. Give one for every draw.", value->text);
            values[(d * chains->count + row / length) * chains->iterations + first + row % length] =
                value->number;
        }
    return true;
}

static bool read_warmup(const struct request *request, const char *const *names, const struct chains *chains,
                        double *values, struct error *error)
{
    if (!request_given(request, "warmup_values"))
        return true;
    struct sheet *sheet = request_sheet(request, "warmup_values", NULL, error);
    if (!sheet)
        return false;
    g_autofree const char **own = sheet_names(sheet);
    bool sound = g_strv_equal(own, names)
                     ? read_values(sheet, chains, 0, chains->warmup, values, error)
                     : fail(error, "warmup_values needs the columns of values, in their order.");
    sheet_release(sheet);
    return sound;
}

static struct chains *add_parameters(const struct request *request, const struct sheet *sheet,
                                     const struct mcmc *run, struct error *error)
{
    const struct chains *chains = result_component(request->input.result, "chains");
    size_t draws = chains->count * chains->iterations;
    double bytes = (double)draws * (double)((chains->parameters + 2 * sheet->columns) * 2 * sizeof(float));
    if (!check_names(sheet, chains, error) ||
        !memory_allows(bytes, "These draws", "Derive fewer parameters.", error))
        return NULL;
    g_autofree const char **names = sheet_names(sheet);
    g_autofree double *values = g_new(double, (sheet->columns * draws));
    for (size_t v = 0; v < sheet->columns * draws; v++)
        values[v] = NAN;
    if (!read_values(sheet, chains, chains->warmup, chains->iterations, values, error) ||
        !read_warmup(request, names, chains, values, error))
        return NULL;
    return chains_derive(chains, names, values, sheet->columns, run->layout);
}

static struct result *derive(const struct request *request, struct error *error)
{
    struct result *source = request->input.result;
    const struct mcmc *run = source ? result_component(source, "run") : NULL;
    if (!run || !chains_kept(result_component(source, "chains")) || !request_given(request, "values")) {
        fail_usage(error, "derive takes a run of mcmc that has kept draws, and values for them, as in %s",
                   derive_operation.example);
        return NULL;
    }
    struct sheet *sheet = request_sheet(request, "values", NULL, error);
    struct chains *chains = sheet ? add_parameters(request, sheet, run, error) : NULL;
    sheet_release(sheet);
    if (!chains)
        return NULL;
    struct result *result = chains_outcome((struct result *)result_component(source, "plan"), run, chains);
    result_keep(result, "derived from", source);
    result_attach(result, "run", (void *)run, NULL, NULL);
    return result;
}

const struct operation derive_operation = {
    "derive",
    "add functions of the draws to a run, as parameters",
    "RUN",
    "ogive.mcmc(\"lsat7\"):derive{ gap = function(p) return p[\"b[item2]\"] - p[\"b[item1]\"] end }",
    {options},
    .run = derive,
    .tables = {chains_tables, EVERY_TABLE_OF_A_FIT},
    .made_again = true,
};
