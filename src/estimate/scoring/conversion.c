#include "estimate/scoring/conversion.h"

#include "base/vector.h"
#include "estimate/scoring/posterior.h"
#include "estimate/scoring/sum_score.h"

#include <float.h>

/* The abilities between which a peak is interpolated. */
enum { STEPS = 601 };

static const struct bank_item *item_of(const struct sample *sample, size_t column)
{
    return &sample->bank->item[sample->column[column].item];
}

/* Scores one made-up person for each sum. */
static struct ability *score_each_sum(const struct sample *sample, enum method method, size_t sums,
                                      struct arena *arena)
{
    SCRATCH(scratch);
    struct response_column *column = ARENA_COPY(&scratch, sample->column, sample->columns);
    for (size_t c = 0, before = 0; c < sample->columns; c++) {
        size_t top = bank_top_points(item_of(sample, c)), last = item_of(sample, c)->shape.categories - 1;
        uint8_t *score = ARENA_NEW(&scratch, uint8_t, sums);
        for (size_t sum = before; sum < sums; sum++)
            score[sum] = sum - before < top ? sum - before : last;
        column[c].score = score;
        before += top;
    }
    struct sample made_up = {sample->bank, sums, 1, sample->columns, column, .prior = sample->prior};
    return sample_score(&made_up, method, arena).ability;
}

static struct item_list items_of(const struct sample *sample, struct arena *arena)
{
    struct item_list items = {ARENA_NEW(arena, const struct bank_item *, sample->columns), sample->columns};
    for (size_t c = 0; c < sample->columns; c++)
        items.item[c] = item_of(sample, c);
    return items;
}

static struct ability *expect_from_sums(const struct sample *sample, size_t sums, struct arena *arena)
{
    SCRATCH(scratch);
    const struct population *prior = sample_prior(sample, 0);
    struct posterior_grid *grid = posterior_grid_new(sample->bank, prior, sample->columns);
    const double *log_prior = posterior_new(grid, &scratch).state;
    double *chance = ARENA_NEW(&scratch, double, sums), *moment = ARENA_NEW(&scratch, double, 3 * sums);
    struct item_list items = items_of(sample, &scratch);
    for (size_t q = 0; q < grid->axis->count; q++) {
        double theta = *prior->mean + *prior->factor * node_at(grid->axis, q), weight = exp(log_prior[q]);
        items_chances(items, theta, chance);
        for (size_t sum = 0; sum < sums; sum++) {
            moment[3 * sum] += weight * chance[sum];
            moment[3 * sum + 1] += weight * chance[sum] * theta;
            moment[3 * sum + 2] += weight * chance[sum] * theta * theta;
        }
    }
    posterior_grid_free(grid);
    struct ability *ability = ARENA_NEW(arena, struct ability, sums);
    for (size_t sum = 0; sum < sums; sum++, moment += 3) {
        double mean = moment[1] / moment[0];
        ability[sum] = (struct ability){mean, sqrt(moment[2] / moment[0] - mean * mean), ABSENCE_NONE};
    }
    return ability;
}

/* The log of what the method multiplies a likelihood by, at each of the abilities. */
static double *trace_weight(const struct sample *sample, enum method method, const double *theta,
                            struct arena *arena)
{
    struct answer *answer = ARENA_NEW(arena, struct answer, sample->columns);
    for (size_t c = 0; c < sample->columns; c++)
        answer[c].item = item_of(sample, c);
    struct answers answers = {answer, sample->columns};
    struct equation plain = {.answers = answers},
                    weighted = equation_for(method, answers, sample_prior(sample, 0), 0,
                                            (struct information_by_kind){0});
    double *weight = ARENA_NEW(arena, double, STEPS), *height = ARENA_NEW(arena, double, STEPS);
    equation_trace(&weighted, theta, STEPS, weight);
    equation_trace(&plain, theta, STEPS, height);
    vector_add(weight, -1, height, STEPS);
    return weight;
}

/* Far enough to hold every peak: a little beyond Warm's estimates for the lowest and the highest sum. */
static double *span_scale(const struct sample *sample, enum method method, size_t sums, struct arena *arena)
{
    const struct population *prior = sample_prior(sample, 0);
    const struct ability *warm = score_each_sum(sample, METHOD_WLE, sums, arena);
    double low = *prior->mean, high = low;
    for (size_t sum = 0; sum < sums; sum++) {
        low = fmin(low, warm[sum].theta);
        high = fmax(high, warm[sum].theta);
    }
    bool bounded = method == METHOD_MAP && prior->reach > 0;
    double reach = bounded ? prior->reach : (high - low) * 0.75 + 1,
           centre = bounded ? *prior->mean : (low + high) / 2;
    double *theta = ARENA_NEW(arena, double, STEPS);
    for (size_t q = 0; q < STEPS; q++)
        theta[q] = centre + reach * (2.0 * (double)q / (STEPS - 1) - 1);
    return theta;
}

/* The information that the sum holds at the ability `q`. `chance` is by ability, then sum. */
static double information_of_sum(const double *chance, size_t sums, size_t q, double step)
{
    const double *at = chance + CLAMP(q, 1, STEPS - 2) * sums;
    double information = 0;
    for (size_t sum = 0; sum < sums; sum++)
        if (at[sum] > 0)
            information += pow((at[sum + sums] - (at - sums)[sum]) / (2 * step), 2) / at[sum];
    return information;
}

/* Replaces each sum that several patterns give: all but the highest and, without distractors, the lowest. */
static void find_peaks(const struct sample *sample, enum method method, size_t sums, struct ability *ability)
{
    SCRATCH(scratch);
    const double *theta = span_scale(sample, method, sums, &scratch),
                 *weight = trace_weight(sample, method, theta, &scratch);
    double *chance = ARENA_NEW(&scratch, double, (STEPS * sums)), step = theta[1] - theta[0], height[STEPS];
    double precision = method == METHOD_MAP ? *sample_prior(sample, 0)->precision : 0;
    struct item_list items = items_of(sample, &scratch);
    for (size_t q = 0; q < STEPS; q++)
        items_chances(items, theta[q], chance + q * sums);
    bool distractors = false;
    for (size_t i = 0; i < items.count; i++)
        distractors |= bank_item_is_keyed(items.item[i]);
    for (size_t sum = !distractors; sum + 1 < sums; sum++) {
        size_t top = 0;
        for (size_t q = 0; q < STEPS; q++) {
            height[q] = log(chance[q * sums + sum] + DBL_MIN) + weight[q];
            top = height[q] > height[top] ? q : top;
        }
        bool inside = top > 0 && top < STEPS - 1;
        double shift = inside ? (height[top + 1] - height[top - 1]) /
                                    (2 * (2 * height[top] - height[top - 1] - height[top + 1]))
                              : 0;
        double information =
            (1 - fabs(shift)) * information_of_sum(chance, sums, top, step) +
            fabs(shift) * information_of_sum(chance, sums, shift < 0 ? top - 1 : top + 1, step);
        ability[sum] =
            inside || method != METHOD_ML
                ? (struct ability){theta[top] + shift * step, 1 / sqrt(information + precision), ABSENCE_NONE}
                : ability_absent(ABSENCE_CHANCE);
    }
}

bool conversion_is_exact(const struct sample *sample, enum method method)
{
    bool exact = !method_is_weighted(method);
    for (size_t c = 0; c < sample->columns; c++)
        exact &= item_type_adds_up(item_of(sample, c)->type) &&
                 *item_of(sample, c)->slope == *item_of(sample, 0)->slope;
    return exact;
}

struct conversion conversion_of(const struct sample *sample, enum method method, struct arena *arena)
{
    struct conversion conversion = {method_is_weighted(method) ? METHOD_ML : method,
                                    conversion_is_exact(sample, method), .sums = 1};
    for (size_t c = 0; c < sample->columns; c++)
        conversion.sums += bank_top_points(item_of(sample, c));
    bool expects = method == METHOD_EAP && !conversion.exact;
    conversion.ability = expects ? expect_from_sums(sample, conversion.sums, arena)
                                 : score_each_sum(sample, conversion.method, conversion.sums, arena);
    if (!expects && !conversion.exact)
        find_peaks(sample, conversion.method, conversion.sums, conversion.ability);
    return conversion;
}
