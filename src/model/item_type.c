#include "model/item_type.h"

#include "model/pass/variant.h"

const struct item_type item_types[] = {
    {"rasch", "Rasch", CURVE_LOGISTIC, "rasch", "pcm", "P(x = 1) = logistic(theta - b)",
     "P(x = 1) = logistic(theta + d)", logistic_terms, .by_score = true},
    {"2pl", "2PL", CURVE_LOGISTIC, "2pl", "gpcm", "P(x = 1) = logistic(a (theta - b))",
     "P(x = 1) = logistic(a theta + d)", logistic_terms, .slope = true},
    {"3pl", "3PL", CURVE_GUESSING, "3pl", "gpcm", "P(x = 1) = c + (1 - c) logistic(a (theta - b))",
     "P(x = 1) = c + (1 - c) logistic(a theta + d)", guessing_terms, .slope = true, .guessing = true},
    {"pcm", "partial credit", CURVE_PARTIAL_CREDIT, "rasch", "pcm", "log P(k) / P(k - 1) = theta - bk",
     "log P(k) / P(k - 1) = theta + dk", partial_credit_terms, .by_score = true},
    {"gpcm", "generalized partial credit", CURVE_PARTIAL_CREDIT, "2pl", "gpcm",
     "log P(k) / P(k - 1) = a (theta - bk)", "log P(k) / P(k - 1) = a theta + dk", partial_credit_terms,
     .slope = true},
    {"graded", "graded", CURVE_GRADED, "2pl", "graded", "P(x >= k) = logistic(a (theta - bk))",
     "P(x >= k) = logistic(a theta + dk)", graded_terms, .slope = true, .ordered = true},
    {0},
};

const char *const item_type_names[] = {"rasch", "2pl", "3pl", "pcm", "gpcm", "graded", NULL};
G_STATIC_ASSERT(G_N_ELEMENTS(item_type_names) == G_N_ELEMENTS(item_types));

static const struct item_type *find(const char *name)
{
    for (const struct item_type *type = item_types; type->name; type++)
        if (g_ascii_strcasecmp(type->name, name) == 0)
            return type;
    return NULL;
}

const struct item_type *item_type_for(const char *name, int categories)
{
    const struct item_type *type = find(name);
    return type ? find(categories == 2 ? type->binary : type->polytomous) : NULL;
}

void item_log_probabilities(const struct item_type *type, int categories, const double *values,
                            const double *predictor, size_t count, double *log_p)
{
    pass_variant(DOUBLE_PRECISION)->curve(type->curve, categories, values, predictor, count, log_p);
}

void item_information(const struct item_type *type, int categories, const double *values,
                      const double *predictor, size_t count, double *information)
{
    struct curve_shape shape = {categories, values + SLOT_INTERCEPT, values[SLOT_GUESSING], 1};
    struct curve_terms terms;
    for (size_t i = 0; i < count; i++) {
        type->terms(&shape, predictor[i], &terms);
        information[i] = terms_information(&terms, categories);
    }
}
