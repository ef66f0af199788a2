#include "ops/fit/options.h"

#include "base/text.h"
#include "estimate/checks/group_fit.h"
#include "estimate/checks/invariance.h"
#include "model/multilevel.h"
#include "model/regression.h"
#include "ops/fit/anchor.h"
#include "ops/fit/exploratory.h"
#include "ops/fit/multilevel.h"
#include "ops/fit/partial.h"

#include <string.h>

/* In the order of enum equality. */
static const char *const equalities[] = {"difficulties", "slopes",    "guessing",     "loadings", "residuals",
                                         "means",        "variances", "correlations", NULL};

const struct option model_options[] = {
    {"model", OPTION_CHOICE, "rasch", .choices = item_type_names, .several = true,
     .help = "The item type. On items with more than two categories, rasch means partial credit, and 2pl, "
             "3pl and 4pl "
             "mean generalized partial credit. rsm is the rating scale model, and grsm adds slopes. With a "
             "key, nominal models each option."},
    {"structure", OPTION_CHOICE, "single", .choices = structure_names, .several = true,
     .help = "One trait; a trait for each subtest under a general one (higher-order); a general and a group "
             "trait for "
             "each item (bifactor); a general trait plus an effect for each subtest (testlet); a freely "
             "correlated trait for each subtest (correlated); a bifactor model with correlated general "
             "traits (two-tier); or traits on all of which every item loads (exploratory)."},
    {"subtests", OPTION_LIST,
     .help = "Which items measure which trait: auto for name prefixes, which is the default; a list such as "
             "verbal=v*,number=n1:n9; or a file with columns item and subtest. math/algebra=a* puts algebra "
             "under math. With correlated traits an item may be in several, and math+reading/problems=p* has "
             "two parents; with * for +, they interact."},
    {"traits", OPTION_INTEGER, "2", .least = 1, .most = MAX_EXPLORED_TRAITS, .several = true,
     .needs = "structure=exploratory",
     .help = "How many traits an exploratory model has. Every item loads on each."},
    ROTATION_OPTION(.needs = "structure=exploratory"),
    {"classes", OPTION_INTEGER, "1", .least = 1, .most = MAX_CLASSES, .several = true,
     .help = "Latent classes: kinds of people, not known in advance, for whom the items work differently."},
    {"group", OPTION_TEXT, .advanced = true, .joins = true,
     .help = "A column of known groups, or several to cross. They get their own means and variances, with "
             "the items held equal."},
    REFERENCE_OPTION,
    {"invariance", OPTION_CHOICE, .choices = invariance_names, .several = true, .advanced = true,
     .needs = "group",
     .help = "What the groups' items share: nothing (configural), slopes (metric), all (scalar), or all but "
             "what misfits a group (partial)."},
    {"max_rmsd", OPTION_NUMBER, G_STRINGIFY(USUAL_MAX_RMSD), .most = 1, .advanced = true,
     .needs = "invariance=partial", .help = "The misfit to a group beyond which an item is freed in it."},
    {"predictors", OPTION_LIST, .advanced = true,
     .help = "Columns that the traits are regressed on. Text, or factor(COLUMN), gives a contrast with the "
             "first level; a*b adds an interaction; peers(school) is how well the others there did."},
    {"components", OPTION_NUMBER, .least = 0.01, .most = MAX_TERMS, .advanced = true, .needs = "predictors",
     .help = "Reduces the predictors to their principal components: so many, or if below 1, enough to hold "
             "that share of their variance."},
    {"direct_predictors", OPTION_LIST, .advanced = true, .needs = "components",
     .help = "Predictors that keep effects of their own, beside the components."},
    {"class_predictors", OPTION_LIST, .advanced = true, .needs = "classes!=1 lower_classes",
     .help = "Columns that predict latent class, written as for predictors."},
    {"random_intercept", OPTION_FLAG, .advanced = true,
     .help = "A multilevel model: each cluster has a mean of its own. Gives the intraclass correlation."},
    {"cluster_classes", OPTION_INTEGER, "1", .least = 1, .most = MAX_CLUSTER_CLASSES, .several = true,
     .advanced = true,
     .help = "Latent classes of clusters, which differ in their shares of the people's classes."},
    {"item_predictors", OPTION_SOURCE, .advanced = true,
     .help = "A file with a row for each item: its name, and properties that explain its difficulty (LLTM)."},
    {"degree", OPTION_INTEGER, "1", .least = 1, .most = MAX_DEGREE, .several = true, .advanced = true,
     .help = "The link from a trait to those below it: 1 is linear, 2 quadratic and 3 cubic."},
    {"types", OPTION_LIST, .advanced = true,
     .help = "Other item types for some items, as in essay*=graded,mc*=3pl."},
    {"equal", OPTION_LIST, .advanced = true,
     .help = "What classes or groups share: any of difficulties, slopes, guessing, loadings, residuals, "
             "means, variances and correlations, or none. Groups share the first four; Rasch classes share "
             "loadings; other classes, "
             "nothing.",
     .needs = "classes!=1 group lower_classes"},
    {"equal_items", OPTION_LIST, .advanced = true,
     .help = "Items held equal in every class or group, whatever equal says.",
     .needs = "classes!=1 group lower_classes"},
    {"free_items", OPTION_LIST, .advanced = true,
     .help = "Items that may differ by class or group, whatever equal says, and from an anchor. q07@FRA "
             "frees q07 in that group alone.",
     .needs = "classes!=1 group lower_classes anchor"},
    {"lower_classes", OPTION_INTEGER, .least = 1, .most = MAX_CLASSES, .advanced = true,
     .help = "Separate classes for loadings and residual variances. Then classes counts those of the general "
             "trait, "
             "and items differ by both."},
    {"scale", OPTION_CHOICE, "variance", .choices = (const char *const[]){"variance", "loading", NULL},
     .advanced = true,
     .help =
         "What sets the unit of a higher-order Rasch model: the first class's variance, or the first linear "
         "loading, and then the class means average 0."},
    {"guessing", OPTION_CHOICE, .choices = (const char *const[]){"item", "subtest", NULL}, .advanced = true,
     .help = "One guessing parameter for each item, or for each subtest, which is the default for the "
             "higher-order "
             "and testlet structures.",
     .needs = "model=3pl|4pl types anchor"},
    {"fix", OPTION_LIST, .advanced = true,
     .help = "Parameters to hold at given values, as in b[q01]=-0.5,var[2]=1."},
    {"anchor", OPTION_SOURCE, .advanced = true,
     .help = "A bank or fit. Items that it has keep its parameters, which puts this fit on its scale."},
    {"anchor_items", OPTION_LIST, "*", "Which of those items to anchor.", .advanced = true},
    ANCHOR_BANK_OPTIONS,
    {"priors", OPTION_LIST, .advanced = true,
     .help = "Changes to the priors, as in difficulty=normal(0,3),b[q0*]=normal(0,1),sd=half_normal(2). A "
             "normal takes its "
             "SD. They may "
             "follow paper, for the higher-order paper's priors, or none, for plain maximum likelihood even "
             "where it has no maximum."},
    {"starts", OPTION_INTEGER, .least = 1, .most = 10000, .advanced = true,
     .help = "Starting points for the search. Without it, one for one class, and for a mixture as many as it "
             "takes for several to reach the best."},
    {0},
};

static unsigned usual_equality(const struct model *model)
{
    if (model->group)
        return EQUAL_DIFFICULTIES | EQUAL_SLOPES | EQUAL_GUESSING | EQUAL_LOADINGS;
    if (model->structure == STRUCTURE_EXPLORATORY)
        return EQUAL_SLOPES;
    for (size_t i = 0; i < model->items; i++)
        if (model->item[i].type->slope)
            return 0;
    return model->lower_classes > 1 ? 0 : EQUAL_LOADINGS;
}

static bool choose_equality(const struct request *request, const struct dataset *data, struct model *model,
                            struct error *error)
{
    model->equal = request_given(request, "equal") ? 0 : usual_equality(model);
    for (const char *const *word = request_words(request, "equal"); *word; word++) {
        size_t e = 0;
        while (equalities[e] && g_ascii_strcasecmp(equalities[e], *word) != 0)
            e++;
        if (equalities[e])
            model->equal |= 1U << e;
        else if (g_ascii_strcasecmp(*word, "none") != 0)
            return fail_usage(
                error,
                "equal cannot be \"%s\". It takes none, or any of difficulties, slopes, guessing, "
                "loadings, residuals, means, variances and correlations.",
                *word);
    }
    g_autofree bool *equal = g_new0(bool, model->items), *free = g_new0(bool, model->items);
    if (!dataset_match_items(data, "equal_items", request_words(request, "equal_items"), equal, error) ||
        !request_free_items(request, data, model, free, error) || !request_invariance(request, model, error))
        return false;
    for (size_t i = 0; i < model->items; i++) {
        if (equal[i] && free[i])
            return fail_usage(error, "%s is in both equal_items and free_items. Take it out of one.",
                              model->item[i].name);
        model->item[i].equal = equal[i];
        model->item[i].free = free[i];
    }
    return true;
}

bool request_fixes(const struct request *request, struct model *model, struct error *error)
{
    for (const char *const *word = request_words(request, "fix"); *word; word++) {
        const char *equals = strrchr(*word, '=');
        double value;
        if (!equals || !text_to_number(equals + 1, &value))
            return fail_usage(error, "fix cannot be \"%s\". Write NAME=NUMBER, as in b[%s]=-0.5.", *word,
                              model->item->name);
        g_autofree char *name = g_strndup(*word, equals - *word);
        if (!model_fix(model, g_strstrip(name), value, error))
            return false;
    }
    return true;
}

struct model *request_model(const struct request *request, const struct dataset *data, bool bayesian,
                            GPtrArray *notes, struct error *error)
{
    struct model *model = model_new(data->item, data->items);
    model->bayesian = bayesian;
    model->ratings = data->ratings;
    model->structure = request_choice(request, "structure");
    model->degree = (size_t)request_number(request, "degree");
    model->upper_classes = (size_t)request_number(request, "classes");
    model->lower_classes =
        request_given(request, "lower_classes") ? (size_t)request_number(request, "lower_classes") : 0;
    model->scale_by_loading = request_choice(request, "scale") == 1;
    model->guessing_by_subtest =
        request_given(request, "guessing")
            ? request_choice(request, "guessing") == 1
            : model->structure == STRUCTURE_HIGHER_ORDER || model->structure == STRUCTURE_TESTLET;
    if (request_types(request, data, model, error) && request_subtests(request, data, model, notes, error) &&
        request_groups(request, data, model, error) && choose_equality(request, data, model, error) &&
        request_predictors(request, data, model, notes, error) &&
        request_multilevel(request, data, model, error) && request_priors(request, data, model, error) &&
        request_anchor_types(request, data, model, error) && model_lay_out(model, error) &&
        exploratory_identify(data, model, error) && request_anchor(request, data, model, notes, error) &&
        request_fixes(request, model, error) && request_item_predictors(request, model, error) &&
        model_parameterize(model, error) && priors_are_used(model, error) &&
        priors_make_sense(request, model, notes, error) && partial_is_possible(request, model, error) &&
        groups_are_linked(model, data, error))
        return model;
    model_free(model);
    return NULL;
}
