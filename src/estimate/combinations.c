#include "estimate/combinations.h"

#include "estimate/derived.h"

struct weighted_sums {
    const struct model *model;
    size_t first, count; /* the class's first cell */
    const struct combination *sum;
    double *difficulty; /* by slot */
};

static void evaluate(void *context, const double *cells, double *value)
{
    const struct weighted_sums *sums = context;
    model_difficulties(sums->model, cells + sums->first, sums->difficulty);
    for (size_t s = 0; s < sums->count; s++)
        value[s] = combination_value(sums->sum[s], sums->difficulty);
}

/* The sums are often over most of the items, where differences would be slow. */
static double variance_of(const struct fit *fit, const struct weighted_sums *sums, struct combination sum)
{
    const struct model *model = fit->model;
    const struct solution *solution = &fit->search->solution;
    g_autofree double *gradient = g_new0(double, model->cells);
    for (size_t t = 0; t < sum.terms; t++) {
        const struct model_item *item = &model->item[model_slot(model, sum.slot[t]).item];
        size_t slope = sums->first + slope_slot(item, 0);
        double weight = sum.weight[t] / (model->cross_loads ? 1 : fit->cell[slope]);
        gradient[sums->first + sum.slot[t]] -= weight;
        gradient[slope] -= model->cross_loads ? 0 : weight * sums->difficulty[sum.slot[t]];
    }
    return solution->covariance ? solution_variance(solution, solution->covariance, gradient) : 0;
}

struct estimate *fit_combinations(const struct fit *fit, size_t class, const struct combination *sum,
                                  size_t count)
{
    g_autofree double *difficulty = g_new0(double, fit->model->slots), *value = g_new0(double, count);
    struct weighted_sums sums = {fit->model, model_cell(fit->model, class, 0), count, sum, difficulty};
    struct estimate *estimate = g_new0(struct estimate, count);
    if (fit->chains) {
        fit_derive(fit, (struct derivation){count, evaluate, &sums, NULL}, estimate);
        return estimate;
    }
    evaluate(&sums, fit->cell, value);
    for (size_t s = 0; s < count; s++) {
        double variance = variance_of(fit, &sums, sum[s]);
        estimate[s] = fit_wald_estimate(fit, value[s], variance > 1e-20 ? sqrt(variance) : NAN, FLAG_NONE);
    }
    return estimate;
}
