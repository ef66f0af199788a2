#include "model/item_type.h"

#include "base/arena.h"
#include "model/pass/variant.h"

#include <math.h>

const struct item_type item_types[] = {
    {"rasch", "Rasch", CURVE_LOGISTIC, "rasch", "pcm", "P(x = 1) = logistic(theta - b)",
     "P(x = 1) = logistic(theta + d)", .by_score = true},
    {"2pl", "2PL", CURVE_LOGISTIC, "2pl", "gpcm", "P(x = 1) = logistic(a (theta - b))",
     "P(x = 1) = logistic(a theta + d)", .slope = true},
    {"3pl", "3PL", CURVE_GUESSING, "3pl", "gpcm", "P(x = 1) = c + (1 - c) logistic(a (theta - b))",
     "P(x = 1) = c + (1 - c) logistic(a theta + d)", .slope = true, .guessing = true},
    {"pcm", "partial credit", CURVE_PARTIAL_CREDIT, "rasch", "pcm", "log P(k) / P(k - 1) = theta - bk",
     "log P(k) / P(k - 1) = theta + dk", .by_score = true},
    {"gpcm", "generalized partial credit", CURVE_PARTIAL_CREDIT, "2pl", "gpcm",
     "log P(k) / P(k - 1) = a (theta - bk)", "log P(k) / P(k - 1) = a theta + dk", .slope = true},
    {"graded", "graded", CURVE_GRADED, "2pl", "graded", "P(x >= k) = logistic(a (theta - bk))",
     "P(x >= k) = logistic(a theta + dk)", .slope = true, .ordered = true},
    {0},
};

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
    /* The sum of p (d log p)^2. A central difference is exact to 1e-9 and serves every curve. */
    const double step = 1e-4;
    SCRATCH(scratch);
    double *around = ARENA_NEW(&scratch, double, 2 * count);
    double *log_p = ARENA_NEW(&scratch, double, 2 * count * categories);
    for (size_t i = 0; i < 2 * count; i++)
        around[i] = predictor[i / 2] + (i % 2 ? step : -step);
    item_log_probabilities(type, categories, values, around, 2 * count, log_p);
    for (size_t i = 0; i < count; i++) {
        information[i] = 0;
        for (int k = 0; k < categories; k++) {
            const double *pair = log_p + 2 * (k * count + i);
            double slope = (pair[1] - pair[0]) / (2 * step);
            information[i] += exp((pair[0] + pair[1]) / 2) * slope * slope;
        }
    }
}
