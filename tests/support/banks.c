#include "support/banks.h"

#include "estimate/fit.h"
#include "model/coordinates.h"
#include "model/relabel.h"
#include "ops/job.h"

static GPtrArray *kept;

static void *keep(void *object)
{
    kept = kept ? kept : g_ptr_array_new();
    g_ptr_array_add(kept, object);
    return object;
}

struct result *operate_or_fail(const char *operation, const char *file, struct result *input,
                               struct result *bank, const char *options, struct error *error)
{
    struct request *request = request_new(operation_find(operation));
    request_set_input(request, file, input);
    bool fits = strcmp(operation, "fit") == 0 || strcmp(operation, "mcmc") == 0;
    bool sound = !bank || request_set_source(request, fits ? "anchor" : "bank", NULL, bank, error);
    g_auto(GStrv) settings = g_strsplit(options, " ", -1);
    for (char **setting = settings; sound && *setting; setting++) {
        g_auto(GStrv) parts = g_strsplit(*setting, "=", 2);
        sound = request_set(request, parts[0], parts[1], error);
    }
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
    return keep(result);
}

const char *objection(const char *operation, const char *file, struct result *bank, const char *options)
{
    struct error *error = keep(g_new0(struct error, 1));
    if (operate_or_fail(operation, file, NULL, bank, options, error))
        FAIL("%s %s was not refused", operation, options);
    return error->message;
}

struct result *bank_of_text(const char *text)
{
    return operate("bank", test_file("bank.csv", text), NULL, NULL, "");
}

const struct bank *bank_in(const struct result *result)
{
    return result_facet(result, "bank");
}

static const struct table *table_with(struct result *result, const char *name, const char *column, size_t row)
{
    struct error error = {0};
    const struct table *table = result_table(result, name, &error);
    if (!table || !table_find(table, column) || row >= table->rows)
        FAIL("no %s in row %zu of %s. %s", column, row, name, error.message);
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

/* Classes are numbered by their estimated shares, so the truth is renumbered to match. */
static double *matched_truth(const struct fit *fit, const struct bank *truth)
{
    const struct model *model = fit->model;
    double *cells = g_memdup2(truth->cells, model->cells * sizeof *cells), distance;
    g_autofree double *own = g_new(double, profile_size(model)), *fitted = g_new(double, profile_size(model));
    profile_classes(model, cells, own);
    profile_classes(model, fit->cell, fitted);
    relabel(model, labels_by_profile(model, own, fitted, &distance), cells);
    return cells;
}

struct recovery recovery_of(const struct result *fit_result, const struct result *simulation)
{
    const struct fit *fit = result_facet(fit_result, "fit");
    const struct bank *truth = bank_in(simulation);
    CHECK(truth->model->cells == fit->model->cells);
    g_autofree double *value = g_new(double, fit->model->parameters);
    g_autofree double *cells = matched_truth(fit, truth);
    model_values_from_cells(fit->model, cells, value);
    struct recovery recovery = {0};
    for (size_t p = 0; p < fit->model->parameters; p++) {
        struct estimate estimate = fit_parameter(fit, p);
        double z = fabs(estimate.value - value[p]) / estimate.se;
        recovery.doubtful += isnan(z);
        if (isnan(z))
            continue;
        recovery.parameters++;
        recovery.covered += estimate.lower <= value[p] && value[p] <= estimate.upper;
        recovery.squares += z * z;
        if (z > recovery.worst) {
            recovery.worst = z;
            recovery.worst_name = fit->model->parameter[p].name;
        }
    }
    return recovery;
}
