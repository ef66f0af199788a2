#include "estimate/scoring/sample.h"

#include "base/pool.h"
#include "estimate/scoring/joint.h"
#include "estimate/scoring/linked.h"
#include "estimate/scoring/mode.h"
#include "estimate/scoring/moment_matching.h"
#include "estimate/scoring/posterior.h"

#include <string.h>

enum { BLOCK = 256 };

struct answers sample_answers(const struct sample *sample, struct attempt attempt, struct answer *room)
{
    size_t count = 0;
    for (const struct response_column *column = sample->column; column < sample->column + sample->columns;
         column++)
        if (column->occasion == attempt.occasion && column->score[attempt.person] != SCORE_MISSING)
            room[count++] = (struct answer){&sample->bank[attempt.class].item[column->item],
                                            column->score[attempt.person]};
    return (struct answers){room, count};
}

/* `ml` is by occasion for the weighted methods, and otherwise NULL. */
static void make_equations(const struct sample *sample, size_t person, enum method method,
                           const struct ability *ml, struct answer *room, struct equation *equation)
{
    struct information_by_kind information = {0};
    struct answers answers[MAX_OCCASIONS];
    for (size_t o = 0; o < sample->occasions; room += answers[o++].count) {
        answers[o] = sample_answers(sample, sample_attempt(sample, person, o), room);
        if (ml && ml[o].absence)
            answers[o].count = 0;
        if (ml && method == METHOD_TWLE)
            information_by_kind_add(&information, answers[o], ml[o].theta);
    }
    for (size_t o = 0; o < sample->occasions; o++)
        equation[o] =
            equation_for(method, answers[o], sample_prior(sample, sample_attempt(sample, person, o).class),
                         ml ? ml[o].theta : NAN, information);
}

void sample_equations(const struct sample *sample, size_t person, enum method method, struct answer *room,
                      struct equation *equation)
{
    struct ability ml[MAX_OCCASIONS];
    for (size_t o = 0; o < sample->occasions; o++)
        ml[o] = ability_estimate(METHOD_ML, sample_answers(sample, sample_attempt(sample, person, o), room),
                                 NULL);
    make_equations(sample, person, method, method_is_weighted(method) ? ml : NULL, room, equation);
}

/* What a point on this column adds to a person's key. Points add up across items of equal slope wherever the
 * curve is of the exponential family, since then their sum is all that matters. Otherwise 0. */
static uint64_t key_of_point(const struct sample *sample, const struct response_column *column,
                             enum method method)
{
    const struct bank *bank = sample->bank;
    const struct bank_item *item = &bank->item[column->item];
    if (method == METHOD_IWLE || !item_type_adds_up(item->type))
        return 0;
    uint64_t key = 2 * column->occasion + (method == METHOD_TWLE && item->shape.categories > 2);
    for (size_t g = 0; g < bank->classes; g++)
        for (size_t t = 0; t < bank->traits; t++) {
            uint64_t slope;
            memcpy(&slope, &bank[g].item[column->item].slope[t], sizeof slope);
            struct random random = random_stream(key, slope);
            key = random_bits(&random);
        }
    return key | 1;
}

/* Sets like[person] to the first person of the same kind, and returns those who are first. */
static GArray *find_kinds(const struct sample *sample, enum method method, uint32_t *like)
{
    size_t persons = sample->persons, mask = ((size_t)2 << g_bit_storage(persons)) - 1;
    g_autofree uint64_t *key = g_new0(uint64_t, persons);
    for (size_t c = 0; c < sample->columns; c++) {
        const struct response_column *column = &sample->column[c];
        struct random random = random_stream(2, c);
        uint64_t number[SCORE_MISSING + 1] = {0}, answered = random_bits(&random);
        uint64_t point = key_of_point(sample, column, method);
        for (int k = 0; k < sample->bank->item[column->item].shape.categories; k++)
            number[k] = point ? answered + k * point : random_bits(&random);
        for (size_t n = 0; n < persons; n++)
            key[n] += number[column->score[n]];
    }
    GArray *first = g_array_new(false, false, sizeof(uint32_t));
    g_autofree uint32_t *place = g_new0(uint32_t, mask + 1);
    for (uint32_t n = 0; n < persons; n++) {
        key[n] += sample_attempt(sample, n, 0).class;
        size_t at = key[n] * 0x9E3779B97F4A7C15U >> 32 & mask;
        while (place[at] && key[place[at] - 1] != key[n])
            at = (at + 1) & mask;
        if (!place[at]) {
            place[at] = n + 1;
            g_array_append_val(first, n);
        }
        like[n] = place[at] - 1;
    }
    return first;
}

struct scorer {
    const struct sample *sample;
    struct scores scores, ml;
    const GArray *people;
    struct posterior_grid **grid; /* by class */
    struct linked *linked;
};

/* One block's working space. */
struct scoring_space {
    struct arena arena;
    struct answer *room;
    struct mode mode;
    struct posterior *posterior; /* by class */
};

static void solve_equations(const struct scorer *scorer, struct scoring_space *space, size_t person)
{
    size_t at = person * scorer->scores.width;
    const struct ability *ml = scorer->ml.ability ? scorer->ml.ability + at : NULL;
    struct equation equation[MAX_OCCASIONS];
    make_equations(scorer->sample, person, scorer->scores.method, ml, space->room, equation);
    for (size_t o = 0; o < scorer->sample->occasions; o++)
        scorer->scores.ability[at + o] = ml && ml[o].absence ? ml[o] : equation_solve(&equation[o]);
}

static struct ability *abilities_of(const struct scorer *scorer, struct attempt attempt)
{
    const struct scores *scores = &scorer->scores;
    return scores->ability + attempt.person * scores->width + attempt.occasion * scores->traits;
}

static void summarize_posterior(const struct scorer *scorer, struct scoring_space *space,
                                struct attempt attempt)
{
    size_t traits = scorer->sample->bank->traits;
    struct answers answers = sample_answers(scorer->sample, attempt, space->room);
    const struct population *prior = sample_prior(scorer->sample, attempt.class);
    struct posterior *posterior = &space->posterior[attempt.class];
    bool on_grid = scorer->grid[attempt.class];
    if (on_grid && !posterior->grid)
        *posterior = posterior_new(scorer->grid[attempt.class], &space->arena);
    if (on_grid)
        posterior_find(posterior, answers);
    else if (scorer->scores.method == METHOD_EAP)
        match_posterior_moments(prior, answers, space->mode.theta, space->mode.covariance);
    else
        mode_find(&space->mode, prior, answers);
    const double *theta = on_grid ? posterior->mean : space->mode.theta;
    const double *covariance = on_grid ? posterior->covariance : space->mode.covariance;
    for (size_t t = 0; t < traits; t++)
        abilities_of(scorer, attempt)[t] =
            answers.count ? (struct ability){theta[t], sqrt(covariance[t * traits + t]), ABSENCE_NONE}
                          : ability_absent(ABSENCE_NO_ANSWERS);
}

static void score_attempt(const struct scorer *scorer, struct scoring_space *space, struct attempt attempt)
{
    if (method_is_bayesian(scorer->scores.method))
        summarize_posterior(scorer, space, attempt);
    else
        joint_estimate(scorer->scores.method, sample_answers(scorer->sample, attempt, space->room),
                       scorer->scores.traits, abilities_of(scorer, attempt), NULL);
}

static void score_block(void *context, size_t block)
{
    const struct scorer *scorer = context;
    const struct sample *sample = scorer->sample;
    const struct scores *scores = &scorer->scores;
    struct scoring_space space = {0};
    space.posterior = ARENA_NEW(&space.arena, struct posterior, sample->bank->classes);
    space.room = ARENA_NEW(&space.arena, struct answer, sample->columns);
    space.mode = mode_new(scorer->linked ? scores->width : scores->traits, &space.arena);
    for (size_t p = block * BLOCK; p < MIN((block + 1) * BLOCK, scorer->people->len); p++) {
        size_t person = g_array_index(scorer->people, uint32_t, p);
        if (scorer->linked)
            linked_score(scorer->linked, person, scores, space.room, &space.mode);
        else if (scores->method != METHOD_EAP && sample->bank->traits == 1)
            solve_equations(scorer, &space, person);
        else
            for (size_t o = 0; o < sample->occasions; o++)
                score_attempt(scorer, &space, sample_attempt(sample, person, o));
    }
    arena_clear(&space.arena);
}

static void score_kinds(struct scorer *scorer, struct arena *arena)
{
    const struct sample *sample = scorer->sample;
    struct scores *scores = &scorer->scores;
    size_t width = scores->width;
    g_autofree uint32_t *like = g_new(uint32_t, sample->persons);
    g_autoptr(GArray) first = find_kinds(sample, scores->method, like);
    scorer->people = first;
    scores->ability = ARENA_NEW(arena, struct ability, sample->persons * width);
    scores->covariance = scorer->linked ? ARENA_NEW(arena, double, (sample->persons * width)) : NULL;
    parallel_for((first->len + BLOCK - 1) / BLOCK, score_block, scorer);
    for (size_t n = 0; n < sample->persons; n++)
        for (size_t w = 0; w < width; w++) {
            scores->ability[n * width + w] = scores->ability[like[n] * width + w];
            if (scores->covariance)
                scores->covariance[n * width + w] = scores->covariance[like[n] * width + w];
        }
}

struct scores sample_score(const struct sample *sample, enum method method, struct arena *arena)
{
    SCRATCH(scratch);
    const struct bank *bank = sample->bank;
    struct scorer scorer = {sample,
                            .scores = {method, sample->occasions * bank->traits, .traits = bank->traits}};
    scorer.grid = ARENA_NEW(&scratch, struct posterior_grid *, bank->classes);
    if (method_is_weighted(method) && bank->traits == 1)
        scorer.ml = sample_score(sample, METHOD_ML, &scratch);
    if (sample->correlated && method_is_bayesian(method))
        scorer.linked = linked_new(sample, method, &scratch);
    for (size_t g = 0; method == METHOD_EAP && !scorer.linked && g < bank->classes; g++)
        scorer.grid[g] = posterior_grid_new(&bank[g], sample_prior(sample, g), sample->columns);
    if (method != METHOD_EAP || !sample_prior(sample, 0)->curved)
        score_kinds(&scorer, arena);
    for (size_t g = 0; g < bank->classes; g++)
        posterior_grid_free(scorer.grid[g]);
    linked_free(scorer.linked);
    return scorer.scores;
}
