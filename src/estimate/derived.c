#include "estimate/derived.h"

#include "estimate/mcmc/diagnostics.h"
#include "model/regression.h"

enum { DRAWS = 4000 };

static void over_draws(const struct fit *fit, struct derivation derivation, struct estimate *estimate)
{
    size_t draws = fit_sample_count(fit, DRAWS);
    g_autofree double *cells = g_new(double, fit->model->cells), *value = g_new(double, derivation.values),
                      *trace = g_new(double, (derivation.values * draws));
    for (size_t d = 0; d < draws; d++) {
        fit_sample(fit, d, draws, cells);
        derivation.evaluate(derivation.context, cells, value);
        for (size_t v = 0; v < derivation.values; v++)
            trace[v * draws + d] = value[v];
    }
    for (size_t v = 0; v < derivation.values; v++) {
        struct diagnostics summary = draws_summarize(trace + v * draws, draws);
        estimate[v] = (struct estimate){summary.mean, summary.sd, summary.lower, summary.upper, FLAG_NONE};
    }
}

static double step_for(const struct fit *fit, size_t cell)
{
    const double step = 1e-5;
    enum parameter_kind kind = model_slot(fit->model, cell % fit->model->slots).kind;
    if (kind_is_effect(kind))
        return step / regression_term_sd(fit->model, cell);
    return kind == KIND_SHARE || kind == KIND_VARIANCE ? step * fit->cell[cell] + 1e-300 : step;
}

static void by_delta_method(const struct fit *fit, struct derivation derivation, struct estimate *estimate)
{
    const struct solution *solution = &fit->search->solution;
    const size_t *cell = (const void *)derivation.cells->data, count = derivation.cells->len;
    size_t values = derivation.values;
    SCRATCH(scratch);
    double *cells = ARENA_COPY(&scratch, fit->cell, fit->model->cells);
    double *above = ARENA_NEW(&scratch, double, (count * values)),
           *below = ARENA_NEW(&scratch, double, (count * values));
    for (size_t c = 0; c < count; c++) {
        cells[cell[c]] = fit->cell[cell[c]] + step_for(fit, cell[c]);
        derivation.evaluate(derivation.context, cells, above + c * values);
        cells[cell[c]] = fit->cell[cell[c]] - step_for(fit, cell[c]);
        derivation.evaluate(derivation.context, cells, below + c * values);
        cells[cell[c]] = fit->cell[cell[c]];
    }
    double *value = ARENA_NEW(&scratch, double, values),
           *gradient = ARENA_NEW(&scratch, double, fit->model->cells);
    derivation.evaluate(derivation.context, cells, value);
    for (size_t v = 0; v < values; v++) {
        for (size_t c = 0; c < count; c++)
            gradient[cell[c]] =
                (above[c * values + v] - below[c * values + v]) / (2 * step_for(fit, cell[c]));
        double variance =
            solution->covariance ? solution_variance(solution, solution->covariance, gradient) : 0;
        estimate[v] = fit_wald_estimate(fit, value[v], variance > 0 ? sqrt(variance) : NAN, FLAG_NONE);
    }
}

void fit_derive(const struct fit *fit, struct derivation derivation, struct estimate *estimate)
{
    (fit->chains ? over_draws : by_delta_method)(fit, derivation, estimate);
}
