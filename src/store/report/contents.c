#include "store/report/contents.h"

static const struct block data_blocks[] = {
    {"Data checks", BLOCK_TABLE, "problems",
     .explanation = "Codes, columns, items and people that look wrong, each with its remedy."},
    {"Scores", BLOCK_PICTURE, "scores",
     .explanation = "A pile at either end means that the test is too easy or too hard for some."},
    {"Scores", BLOCK_PICTURE, "scree",
     .explanation = "Each eigenvalue above the line of shuffled answers suggests a dimension."},
    {"Scores", BLOCK_TABLE, "groups", .heading = "By group"},
    {"Scores", BLOCK_TABLE, "subtests", .heading = "By subtest"},
    {"Items", BLOCK_TABLE, "items",
     .explanation = "mean is the average score, item_rest the correlation with the rest of the test, and "
                    "alpha_without the test's alpha if the item were dropped."},
    {"Items", BLOCK_FOLDED, "missing", .heading = "Missing answers"},
    {0},
};

static const struct block comparison_blocks[] = {
    {"Criteria", BLOCK_TABLE, "models",
     .explanation = "Each criterion weighs fit against complexity. Lower is better."},
    {"Criteria", BLOCK_TABLE, "tests", .heading = "Likelihood-ratio tests"},
    {"Criteria", BLOCK_FOLDED, "ranks", .heading = "How far the choice moves people in the rank order"},
    {0},
};

static const struct block model_blocks[] = {
    {"Selection", BLOCK_PICTURE, "path",
     .explanation = "A heavier penalty draws the differences between classes to zero."},
    {"Selection", BLOCK_PICTURE, "criteria",
     .explanation = "Each criterion is lowest at the penalty that it prefers."},
    {"Selection", BLOCK_FOLDED, "path", .heading = "Every penalty"},
    {"Estimates", BLOCK_TABLE, "items", .heading = "Items",
     .explanation =
         "a is how sharply an item tells people apart, b how hard it is (or each of its steps), and c the "
         "chance of guessing. Each se_ column is the standard error of the one before."},
    {"Estimates", BLOCK_TABLE, "traits", .heading = "Traits"},
    {"Estimates", BLOCK_PICTURE, "tree", .explanation = "How the traits hang together."},
    {"Estimates", BLOCK_PICTURE, "profiles",
     .explanation = "Where the lines part, an item works differently.", .table = "classes"},
    {"Estimates", BLOCK_FOLDED, "parameters", .heading = "Every parameter, with its 95% interval"},
    {"Classes and groups", BLOCK_TABLE, "membership", .heading = "Membership",
     .explanation = "The mean probability of each class, among the people assigned to each."},
    {"Classes and groups", BLOCK_TABLE, "dif", .heading = "Differential item functioning",
     .explanation = "How each item differs for people of the same ability."},
    {"Precision", BLOCK_PICTURE, "information",
     .explanation = "Scores are most precise where the information is highest."},
    {"Precision", BLOCK_PICTURE, "map",
     .explanation = "A well-aimed test has its items (below) where its people are (above)."},
    {"Precision", BLOCK_TABLE, "reliability", .heading = "Reliability"},
    {"Diagnostics", BLOCK_GALLERY, "trace", .heading = "Convergence", .most = 6, .worst = "rhat",
     .explanation =
         "The parameters with the highest R-hat. Chains that have converged overlap, with no drift."},
    {"Diagnostics", BLOCK_FOLDED, "chains", .heading = "The sampler, chain by chain"},
    {"Diagnostics", BLOCK_TABLE, "item_fit", .heading = "Item fit",
     .explanation =
         "S-X2 compares the answers with the model at each total score; p_adjusted allows for testing every "
         "item. Infit and outfit near 1 are as the model expects."},
    {"Diagnostics", BLOCK_TABLE, "q3", .heading = "Local dependence", .most = 8,
     .explanation = "The pairs of items that have most in common beyond the trait."},
    {"Item curves", BLOCK_GALLERY, "curve", .most = 60,
     .explanation = "Each line is what the model expects, and the points are what was observed."},
    {0},
};

static const struct block other_blocks[] = {
    {"Figures", BLOCK_PICTURE, .name = "distribution"},
    {"Figures", BLOCK_PICTURE, .name = "error"},
    {"Figures", BLOCK_PICTURE, .name = "exposure"},
    {0},
};

const struct comparison *result_comparison(const struct result *result)
{
    const struct comparison *comparison = result_facet(result, "comparison");
    return comparison && comparison->result == result ? comparison : NULL;
}

struct contents contents_of(const struct result *result)
{
    static const struct {
        const char *kind;
        struct contents contents;
    } kinds[] = {
        {"description", {"Data", data_blocks, false}},
        {"fit", {"Model", model_blocks, true}},
        {"mcmc", {"Model", model_blocks, true}},
        {"path", {"Penalized model", model_blocks, true}},
        {"plot", {"Figure", &other_blocks[G_N_ELEMENTS(other_blocks) - 1], false}},
    };
    if (result_comparison(result))
        return (struct contents){"Choice of model", comparison_blocks, false};
    for (size_t k = 0; k < G_N_ELEMENTS(kinds); k++)
        if (g_str_equal(kinds[k].kind, result->kind))
            return kinds[k].contents;
    return (struct contents){NULL, other_blocks, true};
}
