#include "model/bank/simulation.h"

#include "base/pool.h"

enum { BLOCK = 256 };

static size_t draw_class(const struct bank *bank, double uniform)
{
    size_t class = 0;
    while (class + 1 < bank->classes && (uniform -= bank[class].share) > 0)
        class ++;
    return class;
}

static void simulate_person(struct simulation *simulation, size_t n)
{
    const struct simulation_plan *plan = &simulation->plan;
    struct random random = random_stream(plan->seed, n);
    simulation->class[n] = draw_class(simulation->bank, random_uniform(&random));
    const struct bank *bank = &simulation->bank[simulation->class[n]];
    double *theta = simulation->theta + n * plan->occasions * bank->traits;
    uint8_t *score = simulation->score + n;
    population_draw(&bank->population, &random, theta);
    if (plan->abilities)
        *theta = plan->ability[n % plan->abilities];
    for (size_t o = 0; o < plan->occasions; o++, theta += bank->traits) {
        if (o > 0)
            *theta = theta[-1] + plan->gain[o - 1] + plan->gain_sd * random_normal(&random);
        for (const struct bank_item *item = bank->item; item < bank->item + bank->items; item++) {
            double luck = random_uniform(&random);
            *score = random_uniform(&random) < plan->missing
                         ? SCORE_MISSING
                         : bank_draw_score(item, bank_predictor(item, bank->traits, theta), luck);
            score += plan->persons;
        }
    }
}

static void simulate_block(void *context, size_t block)
{
    struct simulation *simulation = context;
    for (size_t n = block * BLOCK; n < MIN((block + 1) * BLOCK, simulation->plan.persons); n++)
        simulate_person(simulation, n);
}

struct simulation *simulation_new(const struct bank *bank, struct simulation_plan plan)
{
    struct simulation *simulation = g_new(struct simulation, 1);
    *simulation = (struct simulation){.bank = bank, .plan = plan};
    simulation->class = ARENA_NEW(&simulation->arena, uint8_t, plan.persons);
    simulation->theta = ARENA_NEW(&simulation->arena, double, (plan.persons * plan.occasions * bank->traits));
    simulation->score = ARENA_NEW(&simulation->arena, uint8_t, plan.persons * plan.occasions * bank->items);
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
