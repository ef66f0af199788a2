#include "ops/fit/checks/appraisal.h"

#include "base/pool.h"
#include "estimate/checks/agreement.h"
#include "estimate/checks/testing.h"
#include "estimate/mcmc/multivariate.h"

struct shelf {
    pthread_mutex_t for_persons, for_census;
    struct persons *persons;
    struct census *census;
};

const struct persons *appraisal_persons(const struct appraisal *appraisal)
{
    struct shelf *shelf = appraisal->shelf;
    pthread_mutex_lock(&shelf->for_persons);
    if (!shelf->persons)
        shelf->persons = persons_new(appraisal->fit, appraisal->fit->data);
    pthread_mutex_unlock(&shelf->for_persons);
    return shelf->persons;
}

const struct census *appraisal_census(const struct appraisal *appraisal)
{
    struct shelf *shelf = appraisal->shelf;
    pthread_mutex_lock(&shelf->for_census);
    if (!shelf->census) {
        shelf->census = census_new(appraisal->fit);
        if (pool_called_off())
            g_clear_pointer(&shelf->census, census_free);
    }
    const struct census *census = shelf->census;
    pthread_mutex_unlock(&shelf->for_census);
    return census;
}

const struct table *appraisal_table(const struct appraisal *appraisal, const char *name)
{
    return result_table(appraisal->result, name, &(struct error){0});
}

bool appraisal_has_classes(const void *facet)
{
    return ((const struct appraisal *)facet)->fit->model->classes > 1;
}

bool appraisal_is_mixture(const void *facet)
{
    return model_is_mixture(((const struct appraisal *)facet)->fit->model);
}

void table_adjust_p(struct table *table)
{
    testing_adjust(table_column(table, "p", COLUMN_NUMBER)->numbers, table->rows,
                   table_column(table, "p_adjusted", COLUMN_NUMBER)->numbers);
}

static void release(void *facet)
{
    struct appraisal *appraisal = facet;
    persons_free(appraisal->shelf->persons);
    census_free(appraisal->shelf->census);
    pthread_mutex_destroy(&appraisal->shelf->for_persons);
    pthread_mutex_destroy(&appraisal->shelf->for_census);
    g_free(appraisal->shelf);
    g_free(appraisal);
}

void result_add_appraisal(struct result *result, const struct fit *fit)
{
    static const struct table_maker *const tables[] = {dif_tables, class_tables, residual_tables,
                                                       precision_tables, verdict_tables};
    struct appraisal *appraisal = g_new(struct appraisal, 1);
    *appraisal = (struct appraisal){fit, result, g_new(struct shelf, 1)};
    *appraisal->shelf = (struct shelf){PTHREAD_MUTEX_INITIALIZER, .for_census = PTHREAD_MUTEX_INITIALIZER};
    for (size_t t = 0; t < G_N_ELEMENTS(tables); t++)
        result_attach(result, "appraisal", appraisal, t ? NULL : release, tables[t]);
    result_add_pictures(result, appraisal, item_pictures);
    result_add_pictures(result, appraisal, test_pictures);
    if (model_is_mixture(fit->model))
        table_put_number(result->summary, "entropy", membership_entropy(fit, appraisal_persons(appraisal)));
    if (fit->chains)
        table_put_number(result->summary, "rhat_multivariate", chains_multivariate_rhat(fit->chains));
}
