#include "estimate/mcmc/jumps.h"

#include "base/pool.h"
#include "base/vector.h"
#include "estimate/cholesky.h"
#include "estimate/lbfgs.h"
#include "model/relabel.h"

#include <math.h>
#include <string.h>

enum { AT_ONCE = 2, MAX_ITERATIONS = 200, STAGES = 6 };

/* Of NUTS's own step. A jump has one try, so its error in energy must be smaller. */
static const double STEP_FRACTION = 0.65;

/* In log weight: how far below the heaviest a mode is still proposed. */
static const double NEGLIGIBLE = 8;

/* In posterior standard deviations. NUTS passes between modes that are nearer than this. */
static const double APART = 6;

/* One mode under one labelling of its classes. Jumps keep the labelling. */
struct component {
    struct arena arena;
    struct metric normal;
    double log_volume, log_weight;
    double chance; /* of being proposed, among those of its labelling */
};

struct jumps {
    const struct markov_chain *source;
    const struct quadrature *grid;
    struct modes modes;
    size_t count, ready;
    struct component component[2 * MAX_MODES]; /* by labelling, then mode */
};

struct jumps *jumps_new(const struct markov_chain *markov, struct modes modes, const struct quadrature *grid)
{
    const struct model *model = markov->objective->target.model;
    struct jumps *jumps = g_new0(struct jumps, 1);
    /* With more classes there are too many labellings, and a chain that has swapped labels seldom jumps. */
    bool swaps = model_is_mixture(model) && model->classes == 2 && !model->labelled;
    *jumps = (struct jumps){markov, grid, modes, .count = modes.count * (1 + swaps)};
    return jumps;
}

void jumps_free(struct jumps *jumps)
{
    for (size_t k = 0; jumps && k < jumps->count; k++)
        arena_clear(&jumps->component[k].arena);
    g_free(jumps);
}

static void find_peak(struct markov_chain *markov)
{
    struct density density = markov_chain_density(markov);
    struct lbfgs *lbfgs =
        lbfgs_new(density.size, (struct lbfgs_problem){density.context, density.at, .noise = 1e-6});
    memcpy(lbfgs->x, markov->position.y, density.size * sizeof(double));
    lbfgs_evaluate(lbfgs);
    do
        lbfgs_step(lbfgs);
    while (!lbfgs->stuck && lbfgs->gain > 0.01 && lbfgs->iterations < MAX_ITERATIONS);
    memcpy(markov->position.y, lbfgs->x, density.size * sizeof(double));
    memcpy(markov->position.gradient, lbfgs->gradient, density.size * sizeof(double));
    markov->position.log_density = lbfgs->value;
    lbfgs_free(lbfgs);
}

/* The Hessian is taken by differences, over a step long enough to smooth away single precision. */
static void fit_normal(struct markov_chain *markov, struct component *component)
{
    const double step = 0.1;
    struct density density = markov_chain_density(markov);
    size_t size = density.size;
    double *y = markov->position.y;
    g_autofree double *factor = g_new0(double, (size * size)), *gradient = g_new0(double, size);
    for (size_t i = 0; i < size; i++) {
        y[i] += step;
        density.at(density.context, y, gradient);
        y[i] -= step;
        for (size_t j = 0; j < size; j++)
            factor[MAX(i, j) * size + MIN(i, j)] +=
                (markov->position.gradient[j] - gradient[j]) / step * (i == j ? 1 : 0.5);
    }
    cholesky_factor(factor, size, 0.01, 0.1);
    cholesky_invert(factor, size);
    component->normal = metric_new(size, 0, y, factor, &component->arena);
    for (size_t i = 0; i < size; i++)
        component->log_volume += log(factor[i * size + i]);
    component->log_weight = markov->position.log_density + component->log_volume;
}

static void approximate(void *context, size_t index)
{
    struct jumps *jumps = context;
    const struct markov_chain *source = jumps->source;
    const struct model *model = source->objective->target.model;
    size_t k = jumps->ready + index;
    g_autofree double *cells =
        g_memdup2(jumps->modes.cells + k % jumps->modes.count * model->cells, model->cells * sizeof *cells);
    struct labels swapped = labels_unchanged();
    swapped.from[0] = 1;
    swapped.from[1] = 0;
    if (k >= jumps->modes.count)
        relabel(model, swapped, cells);
    struct markov_chain *markov = markov_chain_new(source->sampler, source->metric, source->skew,
                                                   source->reparam, (struct random){{0}});
    markov_chain_use_grid(markov, source->objective->target.layout, jumps->grid);
    markov_chain_go_to(markov, cells);
    find_peak(markov);
    fit_normal(markov, &jumps->component[k]);
    markov_chain_free(markov);
}

static double squared_distance(const struct component *component, const double *y)
{
    double sum = 0;
    for (size_t i = 0; i < component->normal.size; i++)
        sum += (y[i] - component->normal.origin[i]) * (y[i] - component->normal.origin[i]);
    return sum;
}

/* The weights are only Laplace's, so the chances go by their square roots. */
static void set_chances(struct jumps *jumps)
{
    double heaviest = -INFINITY;
    for (size_t k = 0; k < jumps->count; k++)
        heaviest = fmax(heaviest, jumps->component[k].log_weight);
    for (size_t first = 0; first < jumps->count; first += jumps->modes.count) {
        struct component *own = jumps->component + first;
        double total = 0;
        for (size_t m = 0; m < jumps->modes.count; m++) {
            bool wanted = own[m].log_weight > heaviest - NEGLIGIBLE;
            for (const struct component *other = jumps->component; other < own + m; other++)
                wanted &= !other->chance || squared_distance(other, own[m].normal.origin) > APART * APART;
            total += own[m].chance = wanted ? exp((own[m].log_weight - heaviest) / 2) : 0;
        }
        for (size_t m = 0; total > 0 && m < jumps->modes.count; m++)
            own[m].chance /= total;
    }
}

bool jumps_prepare(struct jumps *jumps)
{
    size_t more = MIN(AT_ONCE, jumps->count - jumps->ready);
    if (more == 0)
        return true;
    parallel_for(more, approximate, jumps);
    jumps->ready += more;
    if (jumps->ready == jumps->count)
        set_chances(jumps);
    return false;
}

/* Each point belongs to the nearest mode. */
static const struct component *owner_of(const struct jumps *jumps, const double *y)
{
    const struct component *owner = NULL;
    double least = INFINITY;
    for (const struct component *own = jumps->component; own < jumps->component + jumps->count; own++) {
        double distance = own->chance > 0 ? squared_distance(own, y) : INFINITY;
        if (distance < least) {
            least = distance;
            owner = own;
        }
    }
    return owner;
}

static const struct component *propose(const struct jumps *jumps, const struct component *from,
                                       struct random *random)
{
    size_t modes = jumps->modes.count;
    const struct component *own = jumps->component + (size_t)(from - jumps->component) / modes * modes;
    double left = random_uniform(random);
    for (size_t m = 0; m < modes; m++)
        if ((left -= own[m].chance) < 0)
            return &own[m];
    return from;
}

struct bridge {
    struct markov_chain *markov;
    double *z, *momentum, *force;
    struct position position;
};

/* Adds an impulse from one mode's density, and leaves the position under that mode. */
static bool kick(struct bridge *bridge, const struct component *component, double impulse)
{
    struct density density = markov_chain_density(bridge->markov);
    struct position *position = &bridge->position;
    metric_to_model(&component->normal, bridge->z, position->y, bridge->markov->spare);
    position->log_density = density.at(density.context, position->y, position->gradient);
    metric_pull_back(&component->normal, position->gradient, bridge->force, bridge->markov->spare);
    vector_add(bridge->momentum, impulse, bridge->force, density.size);
    bridge->markov->walk.totals.evaluations++;
    return isfinite(position->log_density);
}

/* Leapfrog steps, while the one density fades into the other. Run backwards it is the jump back. */
static bool cross(struct bridge *bridge, const struct component *from, const struct component *to)
{
    size_t size = from->normal.size;
    double step = STEP_FRACTION * fmin(bridge->markov->walk.pace.step_size, 1);
    metric_pull_back(&from->normal, bridge->markov->position.gradient, bridge->force, bridge->markov->spare);
    vector_add(bridge->momentum, step / 2, bridge->force, size);
    for (int stage = 1; stage < STAGES; stage++) {
        double share = pow(sin(M_PI / 2 * stage / STAGES), 2);
        vector_add(bridge->z, step, bridge->momentum, size);
        if (!kick(bridge, from, step * (1 - share)) || !kick(bridge, to, step * share))
            return false;
    }
    vector_add(bridge->z, step, bridge->momentum, size);
    return kick(bridge, to, step / 2);
}

void jumps_attempt(const struct jumps *jumps, struct markov_chain *markov)
{
    struct position *position = &markov->position;
    struct random *random = &markov->walk.random;
    const struct component *from = owner_of(jumps, position->y),
                           *to = from ? propose(jumps, from, random) : NULL;
    if (to == from)
        return;
    size_t size = from->normal.size;
    g_autofree double *room = g_new0(double, 5 * size);
    struct bridge bridge = {
        markov, room, room + size, room + 2 * size, {room + 3 * size, room + 4 * size, 0}};
    metric_from_model(&from->normal, position->y, bridge.z);
    for (size_t i = 0; i < size; i++)
        bridge.momentum[i] = random_normal(random);
    double before = position->log_density + from->log_volume - log(from->chance) -
                    vector_dot(bridge.momentum, bridge.momentum, size) / 2;
    bool crossed = cross(&bridge, from, to);
    double after = bridge.position.log_density + to->log_volume - log(to->chance) -
                   vector_dot(bridge.momentum, bridge.momentum, size) / 2;
    if (!crossed || owner_of(jumps, bridge.position.y) != to ||
        !(log(random_uniform(random)) < after - before))
        return;
    markov_chain_begin_move(markov);
    position_copy(position, &bridge.position, size);
    markov_chain_end_move(markov);
    markov->walk.totals.jumps += *position->y == *bridge.position.y;
}
