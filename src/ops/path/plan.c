#include "ops/path/plan.h"

#include "base/outside.h"
#include "base/text.h"
#include "estimate/path/path.h"
#include "ops/fit/exploratory.h"
#include "ops/fit/options.h"
#include "ops/fit/outcome.h"
#include "ops/path/cross_loadings.h"
#include "ops/read.h"

enum { MAX_LAMBDAS = 1000, HIGHEST_LAMBDA = 1000, STARTS_FOR_EACH_EXTRA_CLASS = 12, MAX_NAMED = 5 };

/* Without a prior on the shares, the best unpenalized fit is often a tiny class of a few odd people. */
static const struct odds_prior NEUTRAL_SHARES = {0, 0.5};

/* Without priors a 3PL seldom has a maximum. */
static const char PRIORS_OF_3PL[] = "none,guessing=beta(5,17),slope=lognormal(0,1)";

#define OF_DIF .needs = "structure!=correlated|exploratory"

const struct option path_options[] = {
    {"model", OPTION_CHOICE, "rasch",
     .choices = (const char *const[]){"rasch", "2pl", "3pl", "pcm", "gpcm", "graded", NULL},
     .help = "The item type. Classes share any slopes and guessing. On items with more than two categories, "
             "rasch means partial credit, and each step has its own effect. graded serves only for "
             "cross-loadings, and is the default there."},
    {"structure", OPTION_CHOICE, "single",
     .choices = (const char *const[]){"single", "higher-order", "testlet", "correlated", "exploratory", NULL},
     .help = "One trait, or a trait for each subtest under a general one, as in fit. Classes share the "
             "loadings. With correlated or exploratory there is one class, and the effects are "
             "cross-loadings."},
    {"traits", OPTION_INTEGER, "2", .least = 2, .most = MAX_EXPLORED_TRAITS, .needs = "structure=exploratory",
     .help = "How many traits there are. Each item's largest loading is spared the penalty."},
    {"markers", OPTION_LIST, .advanced = true, .needs = "structure=correlated|exploratory",
     .help = "Items that have no cross-loadings, at most one for each trait. The others are chosen from the "
             "data."},
    {"subtests", OPTION_LIST, .needs = "structure=higher-order|testlet|correlated",
     .help = "Which items measure which trait, as in fit. Without it, they go by their names' prefixes."},
    {"classes", OPTION_INTEGER, "2", .least = 2, .most = MAX_PATH_CLASSES, OF_DIF,
     .help = "Latent classes: kinds of people, not known in advance, for whom some items work differently."},
    {"group", OPTION_TEXT, .joins = true, OF_DIF,
     .help = "A column of known groups, in place of latent classes. The path then finds DIF with no need to "
             "name anchor items."},
    REFERENCE_OPTION,
    {"penalty", OPTION_CHOICE, "scad", .choices = penalty_names,
     .help =
         "SCAD and MCP remove small effects and leave large ones as they are. The lasso shrinks them all."},
    {"form", OPTION_CHOICE, "effects", .choices = penalty_form_names, OF_DIF,
     .help =
         "What is penalized: each class's effect around a common difficulty, each class against the first "
         "(reference), or every pair of classes (fused). With two classes these are the same."},
    {"lambdas", OPTION_LIST, .advanced = true,
     .help = "The values of lambda to report. Without it, they are drawn from the data, closely enough to "
             "show each change."},
    {"equal_items", OPTION_LIST, .advanced = true, OF_DIF,
     .help = "Anchor items, held equal in every class or group at every lambda."},
    {"share_prior", OPTION_LIST, .advanced = true, OF_DIF,
     .help = "The mean and SD of a normal prior on each class's log odds against the first, as in -0.7,0.4; "
             "or none. Without it, 0,0.5 for every pair of classes."},
    {"starts", OPTION_INTEGER, .least = 1, .most = 10000, .advanced = true,
     .help = "Random starts for the unpenalized fit, where the path begins: 12 for each class after the "
             "first."},
    {"start", OPTION_SOURCE, .advanced = true, OF_DIF,
     .help = "A fit, simulation or JSON model of the same items and classes. The unpenalized fit begins at "
             "its values, with no random starts."},
    {0},
};

const struct option lambda_option[] = {
    {"lambda", OPTION_NUMBER, .least = 0, .most = HIGHEST_LAMBDA, .advanced = true,
     .help = "Take the fit at this lambda, rather than the one that the criterion picks."},
    {0},
};

const struct option selection_options[] = {
    {"criterion", OPTION_CHOICE, .choices = criterion_names,
     .help = "What picks lambda. AIC finds more true effects and more false ones; BIC is strict; cv is the "
             "cross-validated log-likelihood. Without it, AIC picks if a test finds that there is any DIF, "
             "and BIC picks cross-loadings."},
    {"bootstrap", OPTION_INTEGER, "0", .least = 0, .most = 10000,
     .help =
         "Bootstrap samples, for standard errors and p_boot, the share in which an effect is zero. 500 is "
         "usual."},
    {"refit", OPTION_FLAG, .advanced = true,
     .help = "Report the fit that has the chosen effects and no penalty."},
    {"reselect", OPTION_FLAG, .advanced = true,
     .help = "Let each bootstrap sample pick its own lambda, by AIC or BIC."},
    {"folds", OPTION_INTEGER, "10", .least = 2, .most = 100, .advanced = true, .needs = "criterion=cv",
     .help = "The parts into which cross-validation divides the people."},
    {0},
};

bool check_selection(const struct request *request, struct error *error)
{
    if (!request_flag(request, "reselect"))
        return true;
    if (request_number(request, "bootstrap") == 0)
        return fail_usage(error, "reselect applies to bootstrap samples. Add bootstrap = 500.");
    return request_choice(request, "criterion") != CRITERION_CV ||
           fail_usage(error,
                      "A bootstrap sample repeats people, so it cannot be cross-validated. Use reselect "
                      "with the criterion aic or bic.");
}

bool request_itinerary(const struct request *request, struct itinerary *itinerary, struct arena *arena,
                       struct error *error)
{
    const char *const *words = request_words(request, "lambdas");
    size_t count = g_strv_length((char **)words);
    if (count > MAX_LAMBDAS)
        return fail_usage(error, "lambdas has %zu values, and the limit is %d.", count, MAX_LAMBDAS);
    double *lambda = ARENA_NEW(arena, double, count + 1);
    for (size_t i = 0; i < count; i++)
        if (!text_to_number(words[i], &lambda[i]) || lambda[i] < 0 || lambda[i] > HIGHEST_LAMBDA)
            return fail_usage(error,
                              "lambdas cannot hold \"%s\". Give numbers from 0 to %d, as in 0.05,0.1,0.15.",
                              words[i], HIGHEST_LAMBDA);
    lambda[count] = request_number(request, "lambda");
    *itinerary = (struct itinerary){count + request_given(request, "lambda"), lambda, count == 0};
    return true;
}

static bool read_share_prior(const struct request *request, struct model *model, struct error *error)
{
    const char *const *words = request_words(request, "share_prior");
    struct odds_prior *prior = &model->odds_prior;
    if (!*words && !model->group && outside_rules() != RULES_BY_NAME)
        *prior = NEUTRAL_SHARES;
    if (!*words || (!words[1] && g_ascii_strcasecmp(*words, "none") == 0))
        return true;
    if (model->group)
        return fail_usage(error, "Known groups have known shares. Leave out share_prior.");
    model->labelled = true;
    return (g_strv_length((char **)words) == 2 && text_to_number(words[0], &prior->mean) &&
            text_to_number(words[1], &prior->sd) && prior->sd > 0) ||
           fail_usage(error, "share_prior takes a mean and an SD above 0, as in -0.7,0.4, or none.");
}

/* The `fit` of the same model with no penalty. */
static struct request *unpenalized_request(const struct request *request, struct result *data)
{
    static const char *const carried[] = {"model",  "classes", "group",     "reference", "equal_items",
                                          "starts", "seed",    "structure", "subtests"};
    struct error unused;
    struct request *fit = request_new(&fit_operation);
    request_set_input(fit, NULL, data);
    bool of_dif = !path_is_of_loadings(request);
    if (of_dif)
        request_set(fit, "equal", "slopes,guessing,loadings", &unused);
    request_set(fit, "priors", g_str_equal(request_text(request, "model"), "3pl") ? PRIORS_OF_3PL : "none",
                &unused);
    if (of_dif && !request_given(request, "group")) {
        g_autofree char *starts =
            g_strdup_printf("%g", STARTS_FOR_EACH_EXTRA_CLASS * (request_number(request, "classes") - 1));
        request_set_words(fit, "classes", request_words(request, "classes"), &unused);
        request_set(fit, "starts", starts, &unused);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(carried); i++)
        if (request_given(request, carried[i]))
            request_set_words(fit, carried[i], request_words(request, carried[i]), &unused);
    return fit;
}

/* The solver needs a difficulty from every group, so an item that some group never took has no effects. */
static void hold_absent_items_equal(struct model *model, struct result *plan)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (struct model_item *item = model->item; item < model->item + model->items; item++)
        if (item->stand_in && !item->equal) {
            item->pooled = true;
            g_ptr_array_add(names, (void *)item->name);
        }
    if (names->len == 0)
        return;
    model_assign_parameters(model);
    g_autoptr(GString) text = g_string_new("");
    text_append_list(text, (const char *const *)names->pdata, names->len, MAX_NAMED);
    result_note(plan, "Held equal, since some group never took them: %s. The dif table of fit tests them.",
                text->str);
}

static void release_space(void *space)
{
    path_space_free(space);
}

static struct path_space *plan_dif(const struct request *request, const struct request *fit,
                                   struct result **plan, struct search **search, struct error *error)
{
    static const char METRIC[] = " (metric)";
    if (g_str_equal(request_text(request, "model"), "graded")) {
        fail_usage(error,
                   "A graded item's thresholds must stay in order, so they cannot be fused one by one. "
                   "Choose the model gpcm.");
        return NULL;
    }
    if (request_given(request, "start") && request_given(request, "starts")) {
        fail_usage(error, "start takes the place of random starts. Leave out start or starts.");
        return NULL;
    }
    if (!(*plan = plan_search(fit, false, search, error)))
        return NULL;
    /* Only the unpenalized fit is at this level of invariance. */
    if (g_str_has_suffix((*plan)->title, METRIC))
        (*plan)->title[strlen((*plan)->title) - strlen(METRIC)] = 0;
    struct model *model = (*search)->model;
    hold_absent_items_equal(model, *plan);
    if (!read_share_prior(request, model, error) || !request_start(request, model, *search, error))
        return NULL;
    return path_space_new(model, &penalties[request_choice(request, "penalty")],
                          penalty_forms[request_choice(request, "form")], error);
}

static struct path_space *plan_loadings(const struct request *request, struct request *fit,
                                        struct result **plan, struct search **search, struct error *error)
{
    SCRATCH(scratch);
    struct marked_pattern pattern;
    if (!request_cross_loadings(request, result_component(fit->input.result, "dataset"), fit, &pattern,
                                &scratch, error) ||
        !(*plan = plan_search(fit, false, search, error)))
        return NULL;
    plan_cross_loadings(*plan, (*search)->model, &pattern);
    return path_space_of_loadings((*search)->model, &penalties[request_choice(request, "penalty")],
                                  pattern.main, error);
}

struct result *plan_path(const struct request *request, struct search **search, struct error *error)
{
    struct result *data = check_selection(request, error) ? request_data(request, error) : NULL;
    if (!data)
        return NULL;
    if (((const struct dataset *)result_component(data, "dataset"))->ratings) {
        fail_usage(error, "A path needs a difficulty for each item in each class, which facets rule out. For "
                          "DIF in ratings, give fit a group and read its table dif.");
        result_release(data);
        return NULL;
    }
    struct request *fit = unpenalized_request(request, data);
    struct result *plan = NULL;
    struct path_space *space = path_is_of_loadings(request)
                                   ? plan_loadings(request, fit, &plan, search, error)
                                   : plan_dif(request, fit, &plan, search, error);
    request_free(fit);
    result_release(data);
    if (space)
        result_attach(plan, "path space", space, release_space, NULL);
    else
        g_clear_pointer(&plan, result_release);
    return plan;
}
