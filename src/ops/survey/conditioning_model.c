/* The model behind a survey's plausible values. It has everything by which they are to be compared. */
#include "ops/survey/survey.h"

#include "data/crossing.h"
#include "data/formula.h"
#include "model/regression.h"
#include "ops/fit/anchor.h"
#include "ops/fit/outcome.h"
#include "ops/subjob.h"

/* A group of fewer people has too uncertain a variance of its own. */
enum { FEWEST_FOR_A_VARIANCE = 100 };

const struct option survey_model_options[] = {
    {"model", OPTION_CHOICE, "rasch", .choices = item_type_names,
     .help = "The item type. For any option of fit that is not here, give a fit as the input."},
    {"structure", OPTION_CHOICE, "single", .choices = structure_names,
     .help = "How the traits hang together; correlated gives one for each subtest."},
    {"subtests", OPTION_LIST, .advanced = true, .help = "Which items measure which trait, as for fit."},
    {"group", OPTION_TEXT, .advanced = true,
     .help = "Known groups, which get variances of their own. Unless given, the first column of by, if its "
             "groups are large enough."},
    {"predictors", OPTION_LIST, .advanced = true,
     .help = "More columns to condition on, as for fit. Those of by and the clusters always are."},
    {"components", OPTION_NUMBER, .least = 0.01, .most = MAX_TERMS, .advanced = true, .needs = "predictors",
     .help = "Reduces those to their principal components, as for fit."},
    {"anchor", OPTION_SOURCE, .advanced = true,
     .help = "A bank or fit whose items keep their parameters, which puts the survey on its scale."},
    {"free_items", OPTION_LIST, .advanced = true, .needs = "anchor",
     .help = "Items not to anchor, such as those that have drifted."},
    ANCHOR_BANK_OPTIONS,
    {0},
};

const char **survey_columns(const struct request *request, const struct dataset *data, struct error *error)
{
    g_autofree const char **names = g_new0(const char *, data->covariates + 1);
    for (size_t c = 0; c < data->covariates; c++)
        names[c] = data->covariate[c].name;
    g_autofree const char **by = g_new0(const char *, MAX_INTERACTING + 1);
    size_t count = 0;
    for (const char *const *word = request_words(request, "by"); *word; word++) {
        int column;
        if (!columns_find(&(struct column_names){names, "covariate", data->name}, "by", *word, &column,
                          error))
            return NULL;
        if (column < 0 || g_strv_contains(by, names[column]))
            continue;
        if (count == MAX_INTERACTING) {
            fail_usage(error, "by takes at most %d columns. Run the survey again for others.",
                       MAX_INTERACTING);
            return NULL;
        }
        by[count++] = names[column];
    }
    return g_steal_pointer(&by);
}

static bool makes_large_groups(const struct dataset *data, const struct covariate *column)
{
    g_autofree double *people = g_new0(double, column->levels + 1);
    for (size_t n = 0; n < data->persons; n++) {
        if (column->level[n] < 0)
            return false;
        people[column->level[n]] += dataset_has_answers(data, n) ? dataset_members(data, n) : 0;
    }
    for (size_t l = 0; l < column->levels; l++)
        if (people[l] < FEWEST_FOR_A_VARIANCE)
            return false;
    return column->levels > 1 && column->levels <= MAX_GROUPS;
}

/* `group` may be NULL. */
static bool varies_within(const struct dataset *data, const struct covariate *column,
                          const struct covariate *group)
{
    g_autofree int32_t *seen = g_new0(int32_t, (group ? group->levels : 0) + 1);
    for (size_t n = 0; n < data->persons; n++) {
        int32_t *own = &seen[group ? group->level[n] + 1 : 0];
        if (*own && *own != column->level[n] + 2)
            return true;
        *own = column->level[n] + 2;
    }
    return false;
}

/* All the columns' combinations, as a word of `predictors`; empty if the groups already tell them apart. */
static GString *crossed_factors(const struct dataset *data, const char *const *by, const char *group_name)
{
    SCRATCH(scratch);
    const struct covariate *group = group_name ? dataset_crossed(data, group_name, &scratch) : NULL;
    GString *word = g_string_new("");
    bool needed = false;
    for (; *by; by++) {
        const struct covariate *column = dataset_covariate(data, *by);
        bool varies = varies_within(data, column, group);
        if (varies || column == group)
            g_string_append_printf(word, "%sfactor(%s)", word->len ? "*" : "", *by);
        needed |= varies;
    }
    return needed ? word : g_string_truncate(word, 0);
}

struct request *survey_fit_request(const struct request *request, struct result *data, const char *const *by,
                                   GPtrArray *notes, struct error *error)
{
    const struct dataset *dataset = result_component(data, "dataset");
    struct request *fit = subjob_request(&fit_operation, (struct source){NULL, data}, request,
                                         (const struct option *const[]){survey_model_options, NULL});
    if (!request_given(request, "group") && *by &&
        makes_large_groups(dataset, dataset_covariate(dataset, *by)))
        request_set(fit, "group", *by, error);
    const char *option = request_given(request, "components") ? "direct_predictors" : "predictors";
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_addv(words, (const char **)request_words(fit, option));
    g_autoptr(GString) factors = crossed_factors(dataset, by, request_text(fit, "group"));
    if (factors->len)
        g_strv_builder_add(words, factors->str);
    const struct covariate *clusters = dataset_clusters(dataset);
    if (clusters && 2 * clusters->levels <= dataset->persons && !g_strv_contains(by, clusters->name)) {
        g_autofree char *peers = g_strdup_printf("peers(%s)", clusters->name);
        g_strv_builder_add(words, peers);
    } else if (!clusters && dataset->sampling && dataset->sampling->replicates.count) {
        g_ptr_array_add(notes,
                        g_strdup("If people were drawn by school, name that column with --cluster too. "
                                 "Values that are not conditioned on it give errors a little too small."));
    }
    g_auto(GStrv) all = g_strv_builder_end(words);
    if (*all)
        request_set_words(fit, option, (const char *const *)all, error);
    return fit;
}
