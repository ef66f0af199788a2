#include "estimate/scoring/joint.h"

#include "base/vector.h"
#include "estimate/cholesky.h"
#include "estimate/scoring/pack.h"

#include <string.h>

enum { MAX_STEPS = 500 };

/* In logits of the predictors. */
static const double LONGEST_STEP = 2, SETTLED = 1e-8;
static const double SINGULAR = 1e-9;

/* The equations of traits that items tie together. Matrices are square. */
struct system {
    struct pack *pack;
    double *theta, *step, *gradient;
    double *inverse, *factor;
    double *weight, *variance; /* by place: one for the moment, and the predictor's under `inverse` */
};

static const double *slopes_on(const struct pack *pack, size_t trait)
{
    return pack->slope + trait * pack->places;
}

/* The sum over places of `weight` times the outer product of the slopes. */
static void sum_outer_products(const struct system *system, double *sum)
{
    const struct pack *pack = system->pack;
    for (size_t t = 0; t < pack->traits; t++) {
        for (size_t j = 0; j < pack->places; j++)
            system->variance[j] = system->weight[j] * slopes_on(pack, t)[j];
        for (size_t u = 0; u <= t; u++)
            sum[t * pack->traits + u] = sum[u * pack->traits + t] =
                vector_dot(system->variance, slopes_on(pack, u), pack->places);
    }
}

/* Sets `inverse` to that of the sum, unless it is singular. */
static bool invert_outer_products(const struct system *system)
{
    size_t traits = system->pack->traits;
    sum_outer_products(system, system->factor);
    return !cholesky_inverse(system->factor, traits, SINGULAR, 1, system->inverse).flat;
}

/* Evaluates the items at `theta`, and sets `inverse` and `variance` from their weighted information. */
static bool measure(const struct system *system)
{
    struct pack *pack = system->pack;
    pack_predict(pack, system->theta);
    pack_evaluate(pack);
    for (size_t j = 0; j < pack->places; j++)
        system->weight[j] = pack->weight[j] * pack->information[j];
    if (!invert_outer_products(system))
        return false;
    memset(system->variance, 0, pack->places * sizeof *system->variance);
    for (size_t t = 0; t < pack->traits; t++) {
        memset(system->weight, 0, pack->places * sizeof *system->weight);
        for (size_t u = 0; u <= t; u++)
            vector_add(system->weight, system->factor[t * pack->traits + u], slopes_on(pack, u),
                       pack->places);
        for (size_t j = 0; j < pack->places; j++)
            system->variance[j] += system->weight[j] * system->weight[j];
    }
    return true;
}

/* Sets `gradient` to the sum of `weight` times the slopes. */
static void sum_slopes(const struct system *system)
{
    for (size_t t = 0; t < system->pack->traits; t++)
        system->gradient[t] = vector_dot(system->weight, slopes_on(system->pack, t), system->pack->places);
}

/* Sets `step` to `inverse` times `gradient`, and returns how far it moves the furthest predictor. */
static double find_step(const struct system *system)
{
    const struct pack *pack = system->pack;
    memset(system->weight, 0, pack->places * sizeof *system->weight);
    for (size_t t = 0; t < pack->traits; t++) {
        system->step[t] = vector_dot(system->inverse + t * pack->traits, system->gradient, pack->traits);
        vector_add(system->weight, system->step[t], slopes_on(pack, t), pack->places);
    }
    double furthest = 0;
    for (size_t j = 0; j < pack->places; j++)
        furthest = MAX(furthest, fabs(system->weight[j]));
    return furthest;
}

/* Warm's term for several traits (Wang 2015) gives each answer half its item's J times its predictor's
 * variance. It also adds curvature, by about the item's leverage. */
static bool solve(const struct system *system, bool warm)
{
    const struct pack *pack = system->pack;
    for (int steps = 0; steps < MAX_STEPS && measure(system); steps++) {
        for (size_t j = 0; j < pack->places; j++)
            system->weight[j] =
                pack->weight[j] * (pack->rise[j] + (warm ? pack->skew[j] * system->variance[j] / 2 : 0));
        sum_slopes(system);
        for (size_t j = 0; j < pack->places; j++)
            system->weight[j] = pack->weight[j] * MAX(-pack->curvature[j], pack->information[j]) *
                                (1 + (warm ? pack->information[j] * system->variance[j] : 0));
        if (!invert_outer_products(system))
            return false;
        double length = find_step(system);
        if (length < SETTLED)
            return measure(system);
        vector_add(system->theta, fmin(1, LONGEST_STEP / length), system->step, pack->traits);
    }
    return false;
}

/* Where the items are nearest their middles, by least squares. Fails if they cannot tell the traits apart. */
static bool start_at_centre(const struct system *system)
{
    const struct pack *pack = system->pack;
    memcpy(system->weight, pack->weight, pack->places * sizeof *system->weight);
    if (!invert_outer_products(system))
        return false;
    for (size_t j = 0; j < pack->places; j++) {
        const struct curve_shape *shape = pack->answer[j] ? &pack->answer[j]->item->shape : NULL;
        system->weight[j] = shape ? -(shape->intercept[0] + shape->intercept[shape->categories - 2]) / 2 : 0;
    }
    sum_slopes(system);
    find_step(system);
    memcpy(system->theta, system->step, pack->traits * sizeof *system->theta);
    return true;
}

/* At the ML estimate. An item's share of the information is its leverage, which no rotation changes. */
static void weigh_answers(const struct system *system, enum method method)
{
    const struct pack *pack = system->pack;
    struct information_by_kind information = {0};
    for (size_t j = 0; j < pack->places; j++)
        if (pack->answer[j])
            information.of[pack->answer[j]->item->shape.categories > 2] += pack->weight[j] =
                pack->information[j] * system->variance[j];
    struct equation equation = equation_for(method, (struct answers){0}, NULL, 0, information);
    for (size_t j = 0; method == METHOD_TWLE && j < pack->places; j++)
        if (pack->answer[j])
            pack->weight[j] = equation.kind_weight[pack->answer[j]->item->shape.categories > 2];
}

/* A sandwich, which is the inverse information where the weights are all 1. */
static void find_covariance(const struct system *system, double *covariance)
{
    const struct pack *pack = system->pack;
    size_t traits = pack->traits;
    for (size_t j = 0; j < pack->places; j++)
        system->weight[j] = pack->weight[j] * pack->weight[j] * pack->information[j];
    sum_outer_products(system, system->factor);
    for (size_t t = 0; t < traits; t++) {
        for (size_t u = 0; u < traits; u++)
            system->step[u] = vector_dot(system->inverse + t * traits, system->factor + u * traits, traits);
        for (size_t u = 0; u < traits; u++)
            covariance[t * traits + u] = vector_dot(system->step, system->inverse + u * traits, traits);
    }
}

static enum absence estimate_together(enum method method, struct answers answers, size_t traits,
                                      double *theta, double *covariance)
{
    g_autofree struct pack *pack = pack_new(answers, traits);
    g_autofree double *room = g_new0(double, 2 * (traits * (traits + 1) + pack->places));
    struct system system = {pack, .step = room, room + traits, room + 2 * traits};
    system.theta = theta;
    system.factor = system.inverse + traits * traits;
    system.weight = system.factor + traits * traits;
    system.variance = system.weight + pack->places;
    if (!start_at_centre(&system))
        return ABSENCE_CONFOUNDED;
    if (!solve(&system, method == METHOD_WLE))
        return ABSENCE_UNBOUNDED;
    if (method_is_weighted(method)) {
        weigh_answers(&system, method);
        if (!solve(&system, false))
            return ABSENCE_UNBOUNDED;
    }
    find_covariance(&system, covariance);
    return ABSENCE_NONE;
}

/* Sets each trait's `set` to the first trait that a chain of the answered items ties it to. */
static void find_sets(struct answers answers, size_t traits, size_t *set)
{
    for (size_t t = 0; t < traits; t++)
        set[t] = t;
    for (const struct answer *answer = answers.answer; answer < answers.answer + answers.count; answer++)
        for (size_t t = 0, before = SIZE_MAX; t < traits; t++) {
            if (answer->item->slope[t] == 0)
                continue;
            size_t other = before == SIZE_MAX ? set[t] : set[before];
            size_t low = MIN(other, set[t]), high = MAX(other, set[t]);
            for (size_t u = high; low < high && u < traits; u++)
                set[u] = set[u] == high ? low : set[u];
            before = t;
        }
}

/* The answers that bear on some traits, to copies of the items that have slopes on those alone. */
struct selection {
    struct answer *answer;
    struct bank_item *item;
    double *slope;
};

static struct answers select_answers(struct answers answers, const size_t *trait, size_t traits,
                                     struct selection room)
{
    size_t count = 0;
    for (const struct answer *answer = answers.answer; answer < answers.answer + answers.count; answer++) {
        double *slope = room.slope + count * traits;
        bool bears = false;
        for (size_t t = 0; t < traits; t++)
            bears |= (slope[t] = answer->item->slope[trait[t]]) != 0;
        if (!bears)
            continue;
        room.item[count] = *answer->item;
        room.item[count].slope = slope;
        room.answer[count] = (struct answer){&room.item[count], answer->score};
        count++;
    }
    return (struct answers){room.answer, count};
}

static enum absence estimate_set(enum method method, struct answers answers, size_t traits, double *theta,
                                 double *covariance)
{
    if (traits > 1)
        return estimate_together(method, answers, traits, theta, covariance);
    struct ability alone =
        answers.count ? ability_estimate(method, answers, NULL) : ability_absent(ABSENCE_NO_ANSWERS);
    *theta = alone.theta;
    *covariance = alone.se * alone.se;
    return alone.absence;
}

void joint_estimate(enum method method, struct answers answers, size_t traits, struct ability *ability,
                    double *covariance)
{
    size_t set[MAX_TRAITS];
    find_sets(answers, traits, set);
    SCRATCH(scratch);
    struct selection room = {ARENA_NEW(&scratch, struct answer, answers.count),
                             ARENA_NEW(&scratch, struct bank_item, answers.count),
                             ARENA_NEW(&scratch, double, (answers.count * traits))};
    double *theta = ARENA_NEW(&scratch, double, (traits * (traits + 1))), *own = theta + traits;
    if (covariance)
        memset(covariance, 0, traits * traits * sizeof *covariance);
    for (size_t first = 0; first < traits; first++) {
        size_t trait[MAX_TRAITS], count = 0;
        for (size_t t = first; t < traits; t++)
            if (set[t] == first)
                trait[count++] = t;
        if (count == 0)
            continue;
        enum absence absence =
            estimate_set(method, select_answers(answers, trait, count, room), count, theta, own);
        for (size_t t = 0; t < count; t++) {
            ability[trait[t]] = absence ? ability_absent(absence)
                                        : (struct ability){theta[t], sqrt(own[t * count + t]), ABSENCE_NONE};
            for (size_t u = 0; covariance && !absence && u < count; u++)
                covariance[trait[t] * traits + trait[u]] = own[t * count + u];
        }
    }
}
