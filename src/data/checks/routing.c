/* Multistage and adaptive tests. There a right answer leads to harder items, so rest scores say little of
 * ability and can run against a sound item. Items are judged against Rasch abilities instead. */
#include "data/checks/routing.h"

#include "data/reading/steps.h"

#include <math.h>

enum { ITEMS_TO_TRY = 5, PEOPLE_TO_TRY = 4000, MAX_ANSWERS = 60000, ROUNDS = 60 };
/* Of the cells: below this share of blanks, there is no routing. */
static const double SPARSE = 0.15;
/* A correlation between an answer and getting another item, and in standard errors. */
static const double STRONG = 0.25, CLEARLY = 6;

static bool decides_other_items(const struct dataset *dataset, size_t item)
{
    const uint8_t *score = dataset->item[item].score;
    size_t persons = MIN(dataset->persons, PEOPLE_TO_TRY);
    g_autofree uint32_t *taker = g_new(uint32_t, persons);
    size_t takers = 0;
    for (size_t person = 0; person < persons; person++)
        if (score[person] != SCORE_MISSING)
            taker[takers++] = person;
    /* Some items must go to those who got it wrong. That the able answer more is no routing. */
    for (size_t other = 0; other < dataset->items; other++) {
        struct moments sums = {0};
        for (size_t t = 0; t < takers; t++)
            moments_add(&sums, 1, score[taker[t]], dataset->item[other].score[taker[t]] != SCORE_MISSING);
        if (-moments_correlation(&sums) > fmax(STRONG, CLEARLY / sqrt(sums.n)))
            return true;
    }
    return false;
}

static int compare_answered(const void *a, const void *b, void *context)
{
    const size_t *answered = context;
    size_t first = answered[*(const size_t *)a], second = answered[*(const size_t *)b];
    return (first < second) - (first > second);
}

bool dataset_is_routed(const struct dataset *dataset)
{
    size_t persons = MIN(dataset->persons, PEOPLE_TO_TRY), answers = 0;
    g_autofree size_t *order = g_new(size_t, dataset->items), *answered = g_new0(size_t, dataset->items);
    for (size_t i = 0; i < dataset->items; i++) {
        order[i] = i;
        for (size_t person = 0; person < persons; person++)
            answered[i] += dataset->item[i].score[person] != SCORE_MISSING;
        answers += answered[i];
    }
    if ((double)answers >= (1 - SPARSE) * (double)(persons * dataset->items))
        return false;
    g_qsort_with_data(order, (int)dataset->items, sizeof *order, compare_answered, answered);
    for (size_t o = 0; o < MIN(dataset->items, ITEMS_TO_TRY); o++)
        if (decides_other_items(dataset, order[o]))
            return true;
    return false;
}

void routing_detect(struct reading *reading)
{
    reading->routed = reading_asks(reading) && dataset_is_routed(reading->dataset);
}

/* A score out of `most`, taken as that many right-or-wrong answers. */
struct answer {
    uint32_t person, item;
    double score, most;
};

/* An ability or an easiness, with the slope and curvature of its log posterior. */
struct effect {
    double value, gradient, information;
};

struct rasch {
    GArray *answers;
    struct effect *person, *item;
    size_t persons, items;
};

static double chance(double logit)
{
    return 1 / (1 + exp(-logit));
}

static void improve(const struct rasch *rasch, bool items)
{
    static const double PERSON_PRECISION = 0.5, ITEM_PRECISION = 0.1;
    struct effect *effects = items ? rasch->item : rasch->person,
                  *end = effects + (items ? rasch->items : rasch->persons);
    double precision = items ? ITEM_PRECISION : PERSON_PRECISION;
    for (struct effect *effect = effects; effect < end; effect++)
        *effect = (struct effect){effect->value, -precision * effect->value, precision};
    for (size_t a = 0; a < rasch->answers->len; a++) {
        const struct answer *answer = &g_array_index(rasch->answers, struct answer, a);
        double p = chance(rasch->person[answer->person].value + rasch->item[answer->item].value);
        struct effect *effect = &effects[items ? answer->item : answer->person];
        effect->gradient += answer->score - answer->most * p;
        effect->information += answer->most * p * (1 - p);
    }
    for (struct effect *effect = effects; effect < end; effect++)
        effect->value += CLAMP(effect->gradient / effect->information, -1, 1);
}

static struct rasch fit_rasch(const struct dataset *dataset, GArray *answers, struct arena *arena)
{
    size_t persons = 0;
    for (; persons < dataset->persons && answers->len < MAX_ANSWERS; persons++)
        for (size_t i = 0; i < dataset->items; i++)
            if (dataset->item[i].score[persons] != SCORE_MISSING)
                g_array_append_vals(answers,
                                    &(struct answer){persons, i, dataset->item[i].score[persons],
                                                     dataset->item[i].categories - 1},
                                    1);
    struct rasch rasch = {answers, ARENA_NEW(arena, struct effect, persons),
                          ARENA_NEW(arena, struct effect, dataset->items), persons, dataset->items};
    for (int round = 0; round < ROUNDS; round++) {
        improve(&rasch, true);
        improve(&rasch, false);
    }
    return rasch;
}

struct ability_correlation *routing_correlations(const struct dataset *dataset, struct arena *arena)
{
    g_autoptr(GArray) answers = g_array_new(false, false, sizeof(struct answer));
    struct rasch rasch = fit_rasch(dataset, answers, arena);
    struct moments *sums = ARENA_NEW(arena, struct moments, dataset->items);
    for (size_t a = 0; a < answers->len; a++) {
        const struct answer *answer = &g_array_index(answers, struct answer, a);
        const struct effect *person = &rasch.person[answer->person];
        /* The ability without this answer, by one Newton step. */
        double p = chance(person->value + rasch.item[answer->item].value);
        double others = fmax(person->information - answer->most * p * (1 - p), 0.5);
        moments_add(&sums[answer->item], 1, answer->score,
                    person->value - (answer->score - answer->most * p) / others);
    }
    struct ability_correlation *found = ARENA_NEW(arena, struct ability_correlation, dataset->items);
    for (size_t i = 0; i < dataset->items; i++)
        found[i] = (struct ability_correlation){moments_correlation(&sums[i]), sums[i].n};
    return found;
}
