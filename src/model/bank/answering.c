#include "model/bank/answering.h"

#include "model/pass/variant.h"
#include "system/target.h"

#include <math.h>
#include <string.h>

/* Single precision decides, unless the draw is this near to a boundary between two scores. */
static const float DOUBTFUL = 1e-3F;

enum { FEWEST_IN_VECTORS = 8 };

static double predictor_of(const struct bank_item *item, struct answering people, size_t member)
{
    return bank_predictor(item, people.traits, people.theta + people.place[member] * people.stride);
}

/* Sets `nearest` to each draw's distance from a boundary. */
WITH_VECTOR_CLONES static void draw_roughly(const struct bank_item *item, struct answering people,
                                            float *score, float *nearest)
{
    float predictor[MAX_ANSWERING], left[MAX_ANSWERING], p[MAX_CATEGORIES * MAX_ANSWERING];
    double sum[MAX_ANSWERING];
    memset(sum, 0, people.count * sizeof *sum);
    for (size_t t = 0; t < people.traits; t++)
        for (size_t m = 0; item->slope[t] != 0 && m < people.count; m++)
            sum[m] += item->slope[t] * people.theta[people.place[m] * people.stride + t];
    for (size_t m = 0; m < people.count; m++)
        left[m] = (float)people.uniform[people.place[m]];
#pragma omp simd
    for (size_t m = 0; m < people.count; m++) {
        predictor[m] = (float)sum[m];
        score[m] = 0;
        nearest[m] = 1;
    }
    const struct pass_variant *variant = pass_variant(SINGLE_PRECISION);
    size_t steps = item->shape.categories - 1;
    variant->curve(item->type, item->shape, predictor, people.count, p);
    variant->exponentiate(p, steps * people.count);
    for (const float *chance = p; chance < p + steps * people.count; chance += people.count) {
#pragma omp simd
        for (size_t m = 0; m < people.count; m++) {
            left[m] -= chance[m];
            score[m] += left[m] > 0 ? 1.0F : 0.0F;
            nearest[m] = nearest[m] < fabsf(left[m]) ? nearest[m] : fabsf(left[m]);
        }
    }
}

void answering_draw(const struct bank_item *item, struct answering people, uint8_t *score)
{
    float rough[MAX_ANSWERING], nearest[MAX_ANSWERING];
    bool in_vectors = people.count >= FEWEST_IN_VECTORS;
    if (in_vectors)
        draw_roughly(item, people, rough, nearest);
    for (size_t m = 0; m < people.count; m++)
        score[people.place[m]] =
            in_vectors && nearest[m] > DOUBTFUL
                ? (uint8_t)rough[m]
                : bank_draw_score(item, predictor_of(item, people, m), people.uniform[people.place[m]]);
}
