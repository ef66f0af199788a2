/* The No-U-Turn sampler (Hoffman and Gelman 2014), with multinomial sampling and the turning criterion of
 * Betancourt (2017), checked across each join as well as over the whole. */
#include "estimate/mcmc/sampler.h"

#include "base/vector.h"

#include <math.h>
#include <string.h>

static const double DIVERGENT_ENERGY = 1000;

/* A little over pi / 2, since a proposal that is refused leaves the draws correlated. */
static const double QUARTER_PERIOD = 1.8;

enum { RANDOM_TRIPS = 2 };

/* The integrators of Blanes, Casas and Sanz-Serna (2014). A stage costs the same as a leapfrog step, but on a
 * near-normal density the error in energy is a tenth as large, so with hundreds of coordinates they go half
 * as far again for each gradient. A step ends with its first kick again. */
static const struct splitting {
    int stages;
    double kick[3], drift[3];
} TWO_STAGE = {2, {0.21178, 0.57644}, {0.5, 0.5}},
  THREE_STAGE = {3, {0.11888, 0.38112, 0.38112}, {0.296195, 0.40761, 0.296195}};

/* One end of the trajectory. */
struct end {
    struct position position;
    double *momentum;
};

/* A run of states, in the order that they were made. */
struct stretch {
    double *first, *last, *sum; /* momenta */
    struct position chosen;
    double log_weight, chosen_energy;
};

struct nuts {
    size_t size;
    struct end end[2];
    struct stretch whole, added, spare[DEEPEST_TREE];

    const struct density *density;
    struct random *random;
    const struct splitting *splitting;
    double step, energy;
    int steps, states; /* from one state to the next; and those made so far */
    struct transition transition;
};

static double first_step_size(size_t size)
{
    return fmin(5 * pow((double)size, -0.25), 1.3);
}

static struct position new_position(size_t size, struct arena *arena)
{
    return (struct position){ARENA_NEW(arena, double, size), ARENA_NEW(arena, double, size), 0};
}

static struct stretch new_stretch(size_t size, struct arena *arena)
{
    return (struct stretch){ARENA_NEW(arena, double, size), ARENA_NEW(arena, double, size),
                            ARENA_NEW(arena, double, size), .chosen = new_position(size, arena)};
}

static void *prepare(size_t size, struct arena *arena)
{
    struct nuts *nuts = ARENA_NEW(arena, struct nuts, 1);
    nuts->size = size;
    for (int side = 0; side < 2; side++)
        nuts->end[side] = (struct end){new_position(size, arena), ARENA_NEW(arena, double, size)};
    nuts->whole = new_stretch(size, arena);
    nuts->added = new_stretch(size, arena);
    for (int depth = 0; depth < DEEPEST_TREE; depth++)
        nuts->spare[depth] = new_stretch(size, arena);
    return nuts;
}

static void copy(const struct nuts *nuts, double *to, const double *from)
{
    memcpy(to, from, nuts->size * sizeof *to);
}

static double energy_of(const struct nuts *nuts, const struct end *end)
{
    return vector_dot(end->momentum, end->momentum, nuts->size) / 2 - end->position.log_density;
}

static void begin_stretch(const struct nuts *nuts, struct stretch *stretch, const struct end *end)
{
    copy(nuts, stretch->first, end->momentum);
    copy(nuts, stretch->last, end->momentum);
    copy(nuts, stretch->sum, end->momentum);
    position_copy(&stretch->chosen, &end->position, nuts->size);
    stretch->chosen_energy = energy_of(nuts, end);
    stretch->log_weight = nuts->energy - stretch->chosen_energy;
}

/* From one state of the tree to the next, forward or back in time. */
static void take_steps(struct nuts *nuts, struct end *end, double direction)
{
    const struct splitting *splitting = nuts->splitting;
    struct position *position = &end->position;
    double step = direction * nuts->step;
    for (int taken = 0; taken < nuts->steps; taken++) {
        for (int stage = 0; stage < splitting->stages; stage++) {
            vector_add(end->momentum, step * splitting->kick[stage], position->gradient, nuts->size);
            vector_add(position->y, step * splitting->drift[stage], end->momentum, nuts->size);
            position->log_density =
                nuts->density->at(nuts->density->context, position->y, position->gradient);
            nuts->transition.evaluations++;
            if (!isfinite(position->log_density))
                return;
        }
        vector_add(end->momentum, step * *splitting->kick, position->gradient, nuts->size);
    }
}

/* Whether both ends still move along the sum of `a` and `b`. */
static bool heads_on(const struct nuts *nuts, const double *first, const double *last, const double *a,
                     const double *b)
{
    size_t size = nuts->size;
    return vector_dot(first, a, size) + vector_dot(first, b, size) > 0 &&
           vector_dot(last, a, size) + vector_dot(last, b, size) > 0;
}

/* Appends `next` to `stretch`, and returns whether the two have yet to turn back. At the top level the choice
 * favours the newer half, which moves the chain further. */
static bool join(struct nuts *nuts, struct stretch *stretch, const struct stretch *next, bool top)
{
    double high = fmax(stretch->log_weight, next->log_weight);
    double log_weight = high + log1p(exp(-fabs(stretch->log_weight - next->log_weight)));
    if (log(random_uniform(nuts->random)) < next->log_weight - (top ? stretch->log_weight : log_weight)) {
        position_copy(&stretch->chosen, &next->chosen, nuts->size);
        stretch->chosen_energy = next->chosen_energy;
    }
    stretch->log_weight = log_weight;
    bool onward = heads_on(nuts, stretch->first, next->last, stretch->sum, next->sum) &&
                  heads_on(nuts, stretch->first, next->first, stretch->sum, next->first) &&
                  heads_on(nuts, stretch->last, next->last, next->sum, stretch->last);
    vector_add(stretch->sum, 1, next->sum, nuts->size);
    copy(nuts, stretch->last, next->last);
    return onward;
}

/* Makes 2^depth states. False if they diverge or turn back, and then none of them may be chosen. */
static bool grow(struct nuts *nuts, struct end *end, double direction, int depth, struct stretch *stretch)
{
    if (depth > 0) {
        struct stretch *next = &nuts->spare[depth - 1];
        return grow(nuts, end, direction, depth - 1, stretch) &&
               grow(nuts, end, direction, depth - 1, next) && join(nuts, stretch, next, false);
    }
    take_steps(nuts, end, direction);
    nuts->states++;
    begin_stretch(nuts, stretch, end);
    bool diverged = !(stretch->log_weight > -DIVERGENT_ENERGY);
    nuts->transition.diverged |= diverged;
    nuts->transition.acceptance += diverged ? 0 : fmin(exp(stretch->log_weight), 1);
    return !diverged;
}

/* Draws a momentum, follows it until it turns or has doubled `deepest` times, and moves to a point on the
 * way. Returns the doublings that it could choose from. */
static int travel(struct nuts *nuts, int deepest, struct position *position)
{
    struct random *random = nuts->random;
    for (size_t i = 0; i < nuts->size; i++)
        nuts->end[0].momentum[i] = nuts->end[1].momentum[i] = random_normal(random);
    for (int side = 0; side < 2; side++)
        position_copy(&nuts->end[side].position, position, nuts->size);
    nuts->energy = energy_of(nuts, nuts->end);
    begin_stretch(nuts, &nuts->whole, nuts->end);

    int depth = 0;
    for (bool onward = true; onward && depth < deepest;) {
        int side = random_uniform(random) < 0.5;
        copy(nuts, nuts->whole.first, nuts->end[!side].momentum);
        copy(nuts, nuts->whole.last, nuts->end[side].momentum);
        if (!grow(nuts, &nuts->end[side], side ? 1 : -1, depth, &nuts->added))
            break;
        onward = join(nuts, &nuts->whole, &nuts->added, true);
        depth++;
    }
    position_copy(position, &nuts->whole.chosen, nuts->size);
    return depth;
}

/* NUTS tends to land on the far side, about as far out as it began, so variances and tails mix slowly. One
 * more step with a fresh momentum more than doubles their effective draws. Either may come first, which keeps
 * the move reversible. */
static int search_for_length(struct nuts *nuts, double step_size, struct position *position)
{
    nuts->splitting = &TWO_STAGE;
    nuts->step = step_size;
    nuts->steps = 1;
    bool step_first = random_uniform(nuts->random) < 0.5;
    if (step_first)
        travel(nuts, 1, position);
    int depth = travel(nuts, DEEPEST_TREE, position);
    if (!step_first)
        travel(nuts, 1, position);
    return depth;
}

/* With the same cost for each unit of time as the tree's steps. */
static double three_stage_step(double step_size)
{
    return step_size * THREE_STAGE.stages / TWO_STAGE.stages;
}

/* A standard normal's orbit forgets where it began after a quarter of its period, so the tree needs only that
 * one further state. */
static int go_quarter_period(struct nuts *nuts, double step_size, struct position *position)
{
    double longest = three_stage_step(step_size);
    nuts->splitting = &THREE_STAGE;
    nuts->steps = (int)fmax(ceil(QUARTER_PERIOD / longest - 0.25), 1);
    nuts->step = fmin(QUARTER_PERIOD / nuts->steps, longest) * (0.9 + 0.2 * random_uniform(nuts->random));
    return travel(nuts, 1, position);
}

/* The shorter steps free a chain from a narrow place, and the longer trajectories cross a wide one. */
static int go_at_random(struct nuts *nuts, double step_size, struct position *position)
{
    nuts->splitting = &THREE_STAGE;
    for (int trip = 0; trip < RANDOM_TRIPS; trip++) {
        nuts->step = three_stage_step(step_size) * (0.7 + 0.4 * random_uniform(nuts->random));
        double time = 1.5 + 3 * random_uniform(nuts->random);
        nuts->steps = (int)fmax(time / nuts->step + random_uniform(nuts->random), 1);
        travel(nuts, 1, position);
    }
    return 1;
}

static struct transition move(void *workspace, const struct density *density, struct pace pace,
                              struct random *random, struct position *position)
{
    struct nuts *nuts = workspace;
    nuts->density = density;
    nuts->random = random;
    nuts->transition = (struct transition){0};
    nuts->states = 0;
    /* A step that tuning has cut to a third shows that the scale is wrong, at least where this chain is. */
    if (pace.length == LENGTH_BY_TREE || pace.step_size < first_step_size(nuts->size) / 3)
        nuts->transition.depth = search_for_length(nuts, pace.step_size, position);
    else if (pace.length == LENGTH_QUARTER_PERIOD)
        nuts->transition.depth = go_quarter_period(nuts, pace.step_size, position);
    else
        nuts->transition.depth = go_at_random(nuts, pace.step_size, position);
    nuts->transition.energy = nuts->whole.chosen_energy;
    nuts->transition.acceptance /= nuts->states;
    return nuts->transition;
}

const struct sampler sampler_nuts = {"nuts", 0.75, true, first_step_size, prepare, move};
