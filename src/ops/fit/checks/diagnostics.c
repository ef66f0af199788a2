#include "ops/fit/checks/diagnostics.h"

#include "base/outside.h"
#include "base/pool.h"
#include "estimate/checks/agreement.h"
#include "estimate/checks/testing.h"
#include "estimate/mcmc/multivariate.h"

struct diagnostics_cache {
    pthread_mutex_t for_persons, for_expected_counts;
    struct persons *persons;
    struct expected_counts *expected_counts;
};

const struct persons *diagnostics_persons(const struct fit_diagnostics *diagnostics)
{
    struct diagnostics_cache *cache = diagnostics->cache;
    pthread_mutex_lock(&cache->for_persons);
    if (!cache->persons)
        cache->persons = persons_new(diagnostics->fit, diagnostics->fit->data);
    pthread_mutex_unlock(&cache->for_persons);
    return cache->persons;
}

const struct expected_counts *diagnostics_expected_counts(const struct fit_diagnostics *diagnostics)
{
    struct diagnostics_cache *cache = diagnostics->cache;
    pthread_mutex_lock(&cache->for_expected_counts);
    if (!cache->expected_counts) {
        cache->expected_counts = expected_counts_new(diagnostics->fit);
        if (pool_called_off())
            g_clear_pointer(&cache->expected_counts, expected_counts_free);
    }
    const struct expected_counts *expected_counts = cache->expected_counts;
    pthread_mutex_unlock(&cache->for_expected_counts);
    return expected_counts;
}

const struct table *diagnostics_table(const struct fit_diagnostics *diagnostics, const char *name)
{
    return result_table(diagnostics->result, name, &(struct error){0});
}

bool diagnostics_has_classes(const void *component)
{
    return ((const struct fit_diagnostics *)component)->fit->model->classes > 1;
}

bool diagnostics_is_mixture(const void *component)
{
    return model_is_mixture(((const struct fit_diagnostics *)component)->fit->model);
}

bool diagnostics_has_grids(const void *component)
{
    return !model_is_crossed(((const struct fit_diagnostics *)component)->fit->model);
}

bool diagnostics_has_groups(const void *component)
{
    return ((const struct fit_diagnostics *)component)->fit->model->group;
}

bool diagnostics_has_draws(const void *component)
{
    return ((const struct fit_diagnostics *)component)->fit->chains;
}

void table_adjust_p(struct table *table)
{
    testing_adjust(table_column(table, "p", COLUMN_NUMBER)->numbers, table->rows,
                   table_column(table, "p_adjusted", COLUMN_NUMBER)->numbers);
}

static void release(void *component)
{
    struct fit_diagnostics *diagnostics = component;
    persons_free(diagnostics->cache->persons);
    expected_counts_free(diagnostics->cache->expected_counts);
    pthread_mutex_destroy(&diagnostics->cache->for_persons);
    pthread_mutex_destroy(&diagnostics->cache->for_expected_counts);
    g_free(diagnostics->cache);
    g_free(diagnostics);
}

void result_add_diagnostics(struct result *result, const struct fit *fit)
{
    static const struct table_maker *const tables[] = {dif_tables,     group_tables,    class_tables,
                                                       overall_tables, residual_tables, precision_tables,
                                                       prior_tables,   verdict_tables};
    struct fit_diagnostics *diagnostics = g_new(struct fit_diagnostics, 1);
    *diagnostics = (struct fit_diagnostics){fit, result, g_new(struct diagnostics_cache, 1),
                                            outside_rules() == RULES_BY_NAME};
    *diagnostics->cache = (struct diagnostics_cache){PTHREAD_MUTEX_INITIALIZER,
                                                     .for_expected_counts = PTHREAD_MUTEX_INITIALIZER};
    for (size_t t = 0; t < G_N_ELEMENTS(tables); t++)
        result_attach(result, "diagnostics", diagnostics, t ? NULL : release, tables[t]);
    result_attach(result, "diagnostics", diagnostics, NULL, facet_tables);
    result_add_pictures(result, diagnostics, item_pictures);
    result_add_pictures(result, diagnostics, test_pictures);
    result_add_pictures(result, diagnostics, facet_pictures);
    result_add_pictures(result, diagnostics, prior_pictures);
    result_add_pictures(result, diagnostics, group_pictures);
    if (model_is_mixture(fit->model))
        table_put_number(result->summary, "entropy",
                         membership_entropy(fit, diagnostics_persons(diagnostics)));
    if (fit->chains)
        table_put_number(result->summary, "rhat_multivariate", chains_multivariate_rhat(fit->chains));
}
