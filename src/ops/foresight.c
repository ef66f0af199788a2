#include "ops/foresight.h"

#include "base/text.h"
#include "ops/bank/source.h"
#include "ops/cat/trial.h"
#include "ops/fit/checks/appraisal.h"
#include "ops/fit/compare/comparison.h"
#include "ops/fit/tables.h"
#include "ops/path/selection.h"

#define FITTING "fit mcmc compare path"

static const struct {
    const char *operations;
    const struct table_maker *makers;
} offers[] = {
    {"path", path_tables},
    {"mcmc compare", chains_tables},
    {FITTING, fit_tables},
    {FITTING, dif_tables},
    {FITTING, class_tables},
    {FITTING, residual_tables},
    {FITTING, precision_tables},
    {FITTING, verdict_tables},
    {FITTING, bank_tables},
    {FITTING, criteria_tables},
    {FITTING, people_tables},
    {FITTING, choice_tables},
    {"cat cat_compare", cat_trial_tables},
};

bool foresight_check_table(const struct operation *operation, const char *name, struct error *error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_ptr_array_add(names, (void *)"summary");
    for (size_t o = 0; o < G_N_ELEMENTS(offers); o++) {
        g_auto(GStrv) offering = g_strsplit(offers[o].operations, " ", -1);
        for (const struct table_maker *maker = offers[o].makers; maker->name; maker++)
            if (g_strv_contains((const char *const *)offering, operation->name) &&
                !g_ptr_array_find_with_equal_func(names, maker->name, g_str_equal, NULL))
                g_ptr_array_add(names, (void *)maker->name);
    }
    if (names->len == 1 || g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
        return true;
    g_autofree char *offer = text_offer(name, "It can give", names);
    return fail_usage(error, "%s gives no table \"%s\"%s", operation->name, name, offer);
}
