#include "support/banks.h"

#include "estimate/fit.h"
#include "model/coordinates.h"
#include "model/relabel.h"

struct result *bank_of_text(const char *text)
{
    return operate("bank", test_file("bank.csv", text), NULL, NULL, "");
}

const struct bank *bank_in(const struct result *result)
{
    return result_component(result, "bank");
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
    const struct fit *fit = result_component(fit_result, "fit");
    const struct bank *truth = bank_in(simulation);
    CHECK(truth->model->cells == fit->model->cells);
    g_autofree double *value = g_new(double, fit->model->parameters);
    g_autofree double *cells = matched_truth(fit, truth);
    model_values_from_cells(fit->model, cells, value);
    struct recovery recovery = {0};
    /* A simulation has no true values for the means and SDs of priors. */
    for (size_t p = 0; p < fit->model->parameters - fit->model->hyperparameters; p++) {
        struct estimate estimate = fit_parameter(fit, p);
        double z = fabs(estimate.value - value[p]) / estimate.se;
        recovery.doubtful += isnan(z);
        if (isnan(z))
            continue;
        recovery.parameters++;
        bool covered = estimate.lower <= value[p] && value[p] <= estimate.upper;
        struct kind_recovery *own = &recovery.kind[fit->model->parameter[p].kind];
        own->count++;
        own->covered += covered;
        own->squares += pow(estimate.value - value[p], 2);
        recovery.covered += covered;
        recovery.squares += z * z;
        if (z > recovery.worst) {
            recovery.worst = z;
            recovery.worst_name = fit->model->parameter[p].name;
        }
    }
    return recovery;
}
