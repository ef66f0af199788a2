#include "model/bank/simulation.h"

#include "base/pool.h"
#include "model/bank/answering.h"

#include <string.h>

enum { BLOCK = MAX_ANSWERING };

static size_t draw_class(const struct bank *bank, double uniform)
{
    size_t class = 0;
    while (class + 1 < bank->classes && (uniform -= bank[class].share) > 0)
        class ++;
    return class;
}

/* Their streams lie beyond any person's. */
static void simulate_clusters(struct simulation *simulation)
{
    const struct clustering *clustering = &simulation->plan.clustering;
    simulation->cluster = ARENA_NEW(&simulation->arena, struct simulated_cluster, clustering->count);
    for (size_t j = 0; j < clustering->count; j++) {
        struct random random = random_stream(simulation->plan.seed, (UINT64_C(1) << 40) + j);
        struct simulated_cluster *cluster = &simulation->cluster[j];
        cluster->intercept = random_normal(&random);
        cluster->class = random_choice(clustering->share, clustering->classes, random_uniform(&random));
        cluster->group = draw_class(simulation->bank, random_uniform(&random));
    }
}

/* The least row whose cumulative weight is above `uniform`. */
static size_t draw_row(const double *cumulative, size_t rows, double uniform)
{
    size_t low = 0;
    for (size_t high = rows - 1; low < high;) {
        size_t middle = (low + high) / 2;
        if (cumulative[middle] > uniform)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static size_t choose_class(const struct simulation *simulation, size_t n, double uniform)
{
    const struct bank *bank = simulation->bank;
    const struct clustering *clustering = &simulation->plan.clustering;
    const struct simulated_cluster *cluster =
        clustering->count ? &simulation->cluster[n % clustering->count] : NULL;
    if (cluster && clustering->classes > 1)
        return random_choice(clustering->mix + cluster->class * bank->classes, bank->classes, uniform);
    return cluster && clustering->nested ? cluster->group : draw_class(bank, uniform);
}

/* Gives everyone a row of covariates, of their own group if the rows have groups, and a class. */
static void draw_rows(struct simulation *simulation)
{
    enum { MAX_TRIES = 100000 };
    const struct simulation_plan *plan = &simulation->plan;
    const struct drawn_covariates *covariates = &plan->covariates;
    g_autofree double *cumulative = g_memdup2(covariates->weight, covariates->rows * sizeof(double));
    for (size_t r = 1; r < covariates->rows; r++)
        cumulative[r] += cumulative[r - 1];
    simulation->row = ARENA_NEW(&simulation->arena, uint32_t, plan->persons);
    struct random random = random_stream(plan->seed, UINT64_C(1) << 42);
    for (size_t n = 0; n < plan->persons; n++) {
        size_t class = simulation->class[n] = choose_class(simulation, n, random_uniform(&random)), tries = 0;
        do
            simulation->row[n] = draw_row(cumulative, covariates->rows, random_uniform(&random));
        while (covariates->group && covariates->group[simulation->row[n]] != class && ++tries < MAX_TRIES);
    }
}

/* Draws everyone's class again, by their row and their cluster's class. */
static void predict_classes(struct simulation *simulation)
{
    const struct simulation_plan *plan = &simulation->plan;
    size_t classes = simulation->bank->classes;
    SCRATCH(scratch);
    double share[MAX_CLASSES];
    for (size_t g = 0; g < classes; g++)
        share[g] = simulation->bank[g].share;
    const double *overall = covariates_class_chances(&plan->covariates, share, classes, &scratch),
                 *chance[MAX_CLUSTER_CLASSES] = {overall};
    simulation->centre = covariates_class_centres(&plan->covariates, overall, classes, &simulation->arena);
    bool kinds = plan->clustering.classes > 1;
    for (size_t k = 0; kinds && k < plan->clustering.classes; k++)
        chance[k] = covariates_class_chances(&plan->covariates, plan->clustering.mix + k * classes, classes,
                                             &scratch);
    struct random random = random_stream(plan->seed, UINT64_C(1) << 43);
    for (size_t n = 0; n < plan->persons; n++) {
        size_t kind = kinds ? simulation->cluster[n % plan->clustering.count].class : 0;
        simulation->class[n] =
            random_choice(chance[kind] + simulation->row[n] * classes, classes, random_uniform(&random));
    }
}

static void draw_person(struct simulation *simulation, size_t n, struct random *random, double *theta)
{
    const struct bank *bank = simulation->bank;
    const struct clustering *clustering = &simulation->plan.clustering;
    const struct drawn_covariates *covariates = &simulation->plan.covariates;
    double uniform = random_uniform(random);
    if (!simulation->row)
        simulation->class[n] = choose_class(simulation, n, uniform);
    size_t class = simulation->class[n], terms = simulation->row ? covariates->trait.count : 0;
    double icc = clustering->icc[class], z[MAX_TRAITS] = {0};
    if (icc == 0 && terms == 0) {
        population_draw(&bank[class].population, random, theta);
        return;
    }
    for (size_t t = 0; t < bank->traits; t++)
        z[t] = random_normal(random);
    if (clustering->count && icc != 0)
        *z = sqrt(icc) * simulation->cluster[n % clustering->count].intercept + sqrt(1 - icc) * *z;
    if (terms)
        covariates_move_roots(
            covariates, bank,
            (struct drawn_person){simulation->row[n], class,
                                  simulation->centre ? simulation->centre + class * terms : NULL},
            z);
    population_place(&bank[class].population, z, theta);
}

/* The people who are simulated together. */
struct person_block {
    struct simulation *simulation;
    size_t first, count;
    struct random_lanes random;
    uint16_t order[BLOCK];        /* by class */
    uint16_t end[MAX_GROUPS + 1]; /* by class: of its people in that order */
};

static double *traits_of(const struct person_block *block, size_t place, size_t occasion)
{
    const struct simulation *simulation = block->simulation;
    return simulation->theta +
           ((block->first + place) * simulation->plan.occasions + occasion) * simulation->bank->traits;
}

static void order_by_class(struct person_block *block)
{
    const uint8_t *class = block->simulation->class + block->first;
    uint16_t *start = block->end;
    for (size_t r = 0; r < block->count; r++)
        start[class[r] + 1]++;
    for (size_t g = 0; g < block->simulation->bank->classes; g++)
        start[g + 1] += start[g];
    for (size_t r = 0; r < block->count; r++)
        block->order[start[class[r]]++] = r;
}

/* Lists those who answer among some people of the block, and returns how many they are. */
static size_t list_answering(const uint16_t *among, size_t people, const uint8_t *gaps, const double *blank,
                             double missing, uint16_t *place)
{
    size_t count = 0;
    for (size_t m = 0; m < people; m++) {
        size_t r = place[count] = among[m];
        count += (blank[r] >= missing) & (!gaps || gaps[r] != SCORE_MISSING);
    }
    return count;
}

static void answer_item(struct person_block *block, size_t occasion, size_t i)
{
    const struct simulation *simulation = block->simulation;
    const struct simulation_plan *plan = &simulation->plan;
    size_t traits = simulation->bank->traits,
           at = (occasion * simulation->bank->items + i) * plan->persons + block->first;
    double luck[BLOCK], blank[BLOCK];
    random_uniform_pairs(&block->random, block->count, luck, blank);
    memset(simulation->score + at, SCORE_MISSING, block->count);
    const uint8_t *gaps = plan->gaps ? plan->gaps + at : NULL;
    bool everyone = plan->missing <= 0 && !(gaps && memchr(gaps, SCORE_MISSING, block->count));
    for (size_t next = 0; next < block->count;) {
        size_t g = simulation->class[block->first + block->order[next]];
        uint16_t place[BLOCK];
        struct answering people = {block->end[g] - next,     block->order + next,           traits,
                                   plan->occasions * traits, traits_of(block, 0, occasion), luck};
        if (!everyone) {
            people.count = list_answering(people.place, people.count, gaps, blank, plan->missing, place);
            people.place = place;
        }
        answering_draw(&simulation->bank[g].item[i], people, simulation->score + at);
        next = block->end[g];
    }
}

static void add_gains(struct person_block *block, size_t occasion)
{
    const struct simulation_plan *plan = &block->simulation->plan;
    for (size_t r = 0; r < block->count; r++) {
        struct random random = random_lanes_get(&block->random, r);
        for (size_t t = 0; t < block->simulation->bank->traits; t++)
            traits_of(block, r, occasion)[t] = traits_of(block, r, occasion - 1)[t] +
                                               plan->gain[occasion - 1] +
                                               plan->gain_sd * random_normal(&random);
        random_lanes_set(&block->random, r, random);
    }
}

static void simulate_block(void *context, size_t index)
{
    struct simulation *simulation = context;
    const struct simulation_plan *plan = &simulation->plan;
    struct person_block block = {simulation, index * BLOCK,
                                 .count = MIN(BLOCK, plan->persons - index * BLOCK)};
    for (size_t r = 0, n = block.first; r < block.count; r++, n++) {
        struct random random = random_stream(plan->seed, n);
        draw_person(simulation, n, &random, traits_of(&block, r, 0));
        random_lanes_set(&block.random, r, random);
        if (plan->abilities)
            *traits_of(&block, r, 0) = plan->ability[n % plan->abilities];
    }
    order_by_class(&block);
    for (size_t o = 0; o < plan->occasions; o++) {
        if (o > 0)
            add_gains(&block, o);
        for (size_t i = 0; i < simulation->bank->items; i++)
            answer_item(&block, o, i);
    }
}

struct simulation *simulation_new(const struct bank *bank, struct simulation_plan plan)
{
    struct simulation *simulation = g_new(struct simulation, 1);
    *simulation = (struct simulation){.bank = bank, .plan = plan};
    simulation->class = ARENA_NEW(&simulation->arena, uint8_t, plan.persons);
    simulation->theta = ARENA_NEW(&simulation->arena, double, (plan.persons * plan.occasions * bank->traits));
    simulation->score = ARENA_NEW(&simulation->arena, uint8_t, plan.persons * plan.occasions * bank->items);
    simulate_clusters(simulation);
    if (plan.covariates.rows)
        draw_rows(simulation);
    if (plan.covariates.class.count)
        predict_classes(simulation);
    parallel_for((plan.persons + BLOCK - 1) / BLOCK, simulate_block, simulation);
    simulation->plan.ability = simulation->plan.gain = NULL;
    return simulation;
}

void simulation_free(struct simulation *simulation)
{
    if (!simulation)
        return;
    arena_clear(&simulation->arena);
    g_free(simulation);
}
