#include "estimate/path/quadratic.h"

#include "base/vector.h"

#include <math.h>
#include <string.h>

struct quadratic quadratic_new(const struct path_space *space, struct arena *arena)
{
    size_t size = space->size;
    struct quadratic quadratic = {space, .hessian = ARENA_NEW(arena, double, (size * size)),
                                  .weight = ARENA_NEW(arena, double, space->effects)};
    quadratic.inverse = inverse_new(space, quadratic.hessian, arena);
    double **vectors[] = {&quadratic.x,         &quadratic.gradient,        &quadratic.y,
                          &quadratic.sloped_at, &quadratic.smooth_gradient, &quadratic.slope,
                          &quadratic.move};
    for (size_t v = 0; v < G_N_ELEMENTS(vectors); v++)
        *vectors[v] = ARENA_NEW(arena, double, size);
    return quadratic;
}

void quadratic_learn(struct quadratic *quadratic, const struct rank_one *change, size_t changes)
{
    size_t size = quadratic->space->size, count = quadratic->space->model->coordinates;
    /* A row at a time, so that the matrix is read once. */
    for (size_t i = 0; i < count; i++)
        for (const struct rank_one *own = change; own < change + changes; own++)
            vector_add(quadratic->hessian + i * size, own->vector[i] / own->divisor, own->vector, i + 1);
    for (const struct rank_one *own = change; own < change + changes; own++)
        inverse_learn(&quadratic->inverse, own->vector, own->divisor);
}

double quadratic_penalty(const struct quadratic *quadratic, const double *point)
{
    double sum = 0;
    for (size_t e = 0; e < quadratic->space->effects; e++)
        sum += quadratic->weight[e] * fabs(path_space_effect(quadratic->space, point, e));
    return sum;
}

void quadratic_restart(struct quadratic *quadratic)
{
    memcpy(quadratic->sloped_at, quadratic->x, quadratic->space->size * sizeof(double));
    memcpy(quadratic->smooth_gradient, quadratic->gradient, quadratic->space->size * sizeof(double));
}

/* Brings `smooth_gradient` up to date with y, which has often moved in few places. */
static void catch_up(struct quadratic *quadratic)
{
    size_t size = quadratic->space->size, count = quadratic->space->model->coordinates;
    double *moved = quadratic->sloped_at;
    for (size_t i = 0; i < count; i++)
        moved[i] = quadratic->y[i] - moved[i];
    symmetric_add_product(quadratic->hessian, size, moved, count, quadratic->smooth_gradient);
    memcpy(quadratic->sloped_at, quadratic->y, size * sizeof(double));
}

/* Sets `slope` to the gradient at y, without the effects that are zero. */
static void find_slope(struct quadratic *quadratic)
{
    const struct path_space *space = quadratic->space;
    catch_up(quadratic);
    for (size_t i = 0; i < space->size; i++)
        quadratic->slope[i] =
            quadratic->smooth_gradient[i] + quadratic->damping * (quadratic->y[i] - quadratic->x[i]);
    for (size_t e = 0; e < space->effects; e++) {
        double effect = path_space_effect(space, quadratic->y, e);
        double pull = effect == 0 ? 0 : copysign(quadratic->weight[e], effect);
        quadratic->slope[space->places[e].node] += pull;
        quadratic->slope[space->places[e].versus] -= pull;
    }
}

double quadratic_advance(struct quadratic *quadratic, double length, size_t *met)
{
    const struct path_space *space = quadratic->space;
    double *y = quadratic->y;
    *met = SIZE_MAX;
    for (size_t e = 0; e < space->effects; e++) {
        double effect = path_space_effect(space, y, e), rate = path_space_effect(space, quadratic->move, e);
        if (quadratic->weight[e] > 0 && effect * rate < 0 && -effect / rate < length) {
            length = -effect / rate;
            *met = e;
        }
    }
    for (size_t i = 0; i < space->size; i++)
        y[i] += length * quadratic->move[i];
    if (*met == SIZE_MAX)
        return length;
    const size_t *at = space->threshold[*met / space->pairs].at;
    double from = y[space->places[*met].node], to = y[space->places[*met].versus];
    for (size_t node = 0; node < space->nodes; node++)
        y[at[node]] = y[at[node]] == from ? to : y[at[node]];
    return length;
}

/* How hard some fused nodes, given as bits, pull upward beyond what holds them to the rest of `fused`. */
static double excess_force(const struct quadratic *quadratic, size_t t, unsigned fused, unsigned part)
{
    const struct path_space *space = quadratic->space;
    double force = 0;
    for (size_t node = 0; node < space->nodes; node++)
        force -= part >> node & 1 ? quadratic->slope[space->threshold[t].at[node]] : 0;
    for (size_t p = 0; force > 0 && p < space->pairs; p++) {
        unsigned ends = 1U << space->pair[p].node | 1U << space->pair[p].versus;
        if ((ends & part) && (ends & fused & ~part))
            force -= quadratic->weight[t * space->pairs + p];
    }
    return force;
}

/* Moves a slope off 0, if it pulls hard enough either way. */
static bool free_slope(struct quadratic *quadratic, size_t effect)
{
    size_t at = quadratic->space->places[effect].node, size = quadratic->space->size;
    double force = fabs(quadratic->slope[at]) - quadratic->weight[effect];
    if (quadratic->y[at] != 0 || force <= quadratic->slack)
        return false;
    quadratic->y[at] =
        -copysign(force, quadratic->slope[at]) / (quadratic->damping + quadratic->hessian[at * (size + 1)]);
    find_slope(quadratic);
    return true;
}

/* Moves away the part of a threshold's fused nodes that pulls hardest, if any can get free. */
static bool part_nodes(struct quadratic *quadratic, size_t t)
{
    const struct path_space *space = quadratic->space;
    const size_t *at = space->threshold[t].at;
    unsigned fused[MAX_NODES_IN_THRESHOLD] = {0}, leaving = 0;
    double strongest = quadratic->slack;
    for (size_t node = 0; node < space->nodes; node++)
        fused[threshold_first_alike(&space->threshold[t], quadratic->y, node)] |= 1U << node;
    for (const unsigned *all = fused; all < fused + space->nodes; all++)
        for (unsigned part = (*all - 1) & *all; part; part = (part - 1) & *all) {
            double force = excess_force(quadratic, t, *all, part);
            leaving = force > strongest ? part : leaving;
            strongest = fmax(strongest, force);
        }
    if (!leaving)
        return false;
    memset(quadratic->move, 0, space->size * sizeof(double));
    for (size_t node = 0; node < space->nodes; node++)
        quadratic->move[at[node]] = leaving >> node & 1;
    double hessian = 0;
    for (size_t node = 0; node < space->nodes; node++)
        for (size_t other = 0; other < space->nodes; other++)
            if (leaving >> node & leaving >> other & 1)
                hessian += (node == other ? quadratic->damping : 0) +
                           symmetric_entry(quadratic->hessian, space->size, at[node], at[other]);
    quadratic_advance(quadratic, strongest / hessian, &(size_t){0});
    find_slope(quadratic);
    return true;
}

double quadratic_minimize(struct quadratic *quadratic)
{
    const struct path_space *space = quadratic->space;
    find_slope(quadratic);
    /* Every round lowers the sum, so only rounding could make it reach the limit. */
    bool changed = true;
    for (size_t round = 0; changed && round < 20 + 4 * space->effects; round++) {
        inverse_match(&quadratic->inverse, quadratic->y, quadratic->damping);
        inverse_aim(&quadratic->inverse, quadratic->slope, quadratic->move);
        double gone = quadratic_advance(quadratic, 1, &(size_t){0});
        if (gone < 1) {
            /* The next aim needs only the total slope of each value, and a Newton step shrinks those evenly.
             */
            vector_add(quadratic->slope, -gone, quadratic->slope, space->size);
            continue;
        }
        find_slope(quadratic);
        changed = false;
        for (size_t t = 0; t < space->thresholds; t++)
            changed |= (space->of_loadings ? free_slope : part_nodes)(quadratic, t);
    }
    catch_up(quadratic);
    double gain = quadratic_penalty(quadratic, quadratic->x) - quadratic_penalty(quadratic, quadratic->y);
    for (size_t i = 0; i < space->size; i++) {
        double step = quadratic->y[i] - quadratic->x[i];
        gain -=
            (quadratic->gradient[i] + quadratic->smooth_gradient[i] + quadratic->damping * step) / 2 * step;
    }
    return gain;
}
