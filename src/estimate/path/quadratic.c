#include "estimate/path/quadratic.h"

#include "base/vector.h"

#include <math.h>
#include <string.h>

struct quadratic quadratic_new(const struct scheme *scheme, struct arena *arena)
{
    size_t size = scheme->size;
    struct quadratic quadratic = {scheme, .hessian = ARENA_NEW(arena, double, (size * size)),
                                  .weight = ARENA_NEW(arena, double, scheme->effects)};
    quadratic.inverse = inverse_new(scheme, quadratic.hessian, arena);
    double **vectors[] = {&quadratic.x,         &quadratic.gradient,     &quadratic.y,
                          &quadratic.sloped_at, &quadratic.smooth_slope, &quadratic.slope,
                          &quadratic.move};
    for (size_t v = 0; v < G_N_ELEMENTS(vectors); v++)
        *vectors[v] = ARENA_NEW(arena, double, size);
    return quadratic;
}

void quadratic_learn(struct quadratic *quadratic, const double *vector, double divisor)
{
    size_t size = quadratic->scheme->size, count = quadratic->scheme->model->coordinates;
    for (size_t i = 0; i < count; i++)
        vector_add(quadratic->hessian + i * size, vector[i] / divisor, vector, count);
    inverse_learn(&quadratic->inverse, vector, divisor);
}

double quadratic_penalty(const struct quadratic *quadratic, const double *point)
{
    double sum = 0;
    for (size_t e = 0; e < quadratic->scheme->effects; e++)
        sum += quadratic->weight[e] * fabs(scheme_effect(quadratic->scheme, point, e));
    return sum;
}

/* Brings `smooth_slope` up to date with y, which has often moved in few places. */
static void catch_up(struct quadratic *quadratic)
{
    size_t size = quadratic->scheme->size, count = quadratic->scheme->model->coordinates;
    for (size_t i = 0; i < size; i++) {
        double moved = quadratic->y[i] - quadratic->sloped_at[i];
        quadratic->smooth_slope[i] += quadratic->damping * moved;
        if (moved != 0 && i < count)
            vector_add(quadratic->smooth_slope, moved, quadratic->hessian + i * size, count);
    }
    memcpy(quadratic->sloped_at, quadratic->y, size * sizeof(double));
}

/* Sets `slope` to the gradient at y, without the effects that are zero. */
static void find_slope(struct quadratic *quadratic)
{
    const struct scheme *scheme = quadratic->scheme;
    catch_up(quadratic);
    memcpy(quadratic->slope, quadratic->smooth_slope, scheme->size * sizeof(double));
    for (size_t e = 0; e < scheme->effects; e++) {
        const size_t *at = scheme->threshold[e / scheme->pairs].at;
        double effect = scheme_effect(scheme, quadratic->y, e);
        double pull = effect == 0 ? 0 : copysign(quadratic->weight[e], effect);
        quadratic->slope[at[scheme->pair[e % scheme->pairs].node]] += pull;
        quadratic->slope[at[scheme->pair[e % scheme->pairs].versus]] -= pull;
    }
}

/* Goes up to `length` along `move`, but no further than where two nodes with a weight between them meet.
 * Those are then fused. Returns how far it went. */
static double advance(struct quadratic *quadratic, double length)
{
    const struct scheme *scheme = quadratic->scheme;
    double *y = quadratic->y;
    size_t met = SIZE_MAX;
    for (size_t e = 0; e < scheme->effects; e++) {
        double effect = scheme_effect(scheme, y, e), rate = scheme_effect(scheme, quadratic->move, e);
        if (quadratic->weight[e] > 0 && effect * rate < 0 && -effect / rate < length) {
            length = -effect / rate;
            met = e;
        }
    }
    for (size_t i = 0; i < scheme->size; i++)
        y[i] += length * quadratic->move[i];
    if (met == SIZE_MAX)
        return length;
    const size_t *at = scheme->threshold[met / scheme->pairs].at;
    struct node_pair pair = scheme->pair[met % scheme->pairs];
    double from = y[at[pair.node]], to = y[at[pair.versus]];
    for (size_t node = 0; node < scheme->nodes; node++)
        y[at[node]] = y[at[node]] == from ? to : y[at[node]];
    return length;
}

/* How hard some fused nodes, given as bits, pull upward beyond what holds them to the rest of `fused`. */
static double excess_force(const struct quadratic *quadratic, size_t t, unsigned fused, unsigned part)
{
    const struct scheme *scheme = quadratic->scheme;
    double force = 0;
    for (size_t node = 0; node < scheme->nodes; node++)
        force -= part >> node & 1 ? quadratic->slope[scheme->threshold[t].at[node]] : 0;
    for (size_t p = 0; force > 0 && p < scheme->pairs; p++) {
        unsigned ends = 1U << scheme->pair[p].node | 1U << scheme->pair[p].versus;
        if ((ends & part) && (ends & fused & ~part))
            force -= quadratic->weight[t * scheme->pairs + p];
    }
    return force;
}

/* Moves away the part of a threshold's fused nodes that pulls hardest, if any can get free. */
static bool part_nodes(struct quadratic *quadratic, size_t t)
{
    const struct scheme *scheme = quadratic->scheme;
    const size_t *at = scheme->threshold[t].at;
    unsigned fused[MOST_NODES_IN_THRESHOLD] = {0}, leaving = 0;
    double strongest = quadratic->slack;
    for (size_t node = 0; node < scheme->nodes; node++)
        fused[threshold_first_alike(&scheme->threshold[t], quadratic->y, node)] |= 1U << node;
    for (const unsigned *all = fused; all < fused + scheme->nodes; all++)
        for (unsigned part = (*all - 1) & *all; part; part = (part - 1) & *all) {
            double force = excess_force(quadratic, t, *all, part);
            leaving = force > strongest ? part : leaving;
            strongest = fmax(strongest, force);
        }
    if (!leaving)
        return false;
    memset(quadratic->move, 0, scheme->size * sizeof(double));
    for (size_t node = 0; node < scheme->nodes; node++)
        quadratic->move[at[node]] = leaving >> node & 1;
    double curvature = 0;
    for (size_t node = 0; node < scheme->nodes; node++)
        if (leaving >> node & 1)
            curvature += quadratic->damping + vector_dot(quadratic->hessian + at[node] * scheme->size,
                                                         quadratic->move, scheme->size);
    advance(quadratic, strongest / curvature);
    find_slope(quadratic);
    return true;
}

double quadratic_minimize(struct quadratic *quadratic)
{
    const struct scheme *scheme = quadratic->scheme;
    memcpy(quadratic->sloped_at, quadratic->x, scheme->size * sizeof(double));
    memcpy(quadratic->smooth_slope, quadratic->gradient, scheme->size * sizeof(double));
    find_slope(quadratic);
    /* Every round lowers the sum, so only rounding could make it reach the limit. */
    bool changed = true;
    for (size_t round = 0; changed && round < 20 + 4 * scheme->effects; round++) {
        inverse_match(&quadratic->inverse, quadratic->y, quadratic->damping);
        inverse_aim(&quadratic->inverse, quadratic->slope, quadratic->move);
        double gone = advance(quadratic, 1);
        if (gone < 1) {
            /* The next aim needs only the total slope of each value, and a Newton step shrinks those evenly.
             */
            vector_add(quadratic->slope, -gone, quadratic->slope, scheme->size);
            continue;
        }
        find_slope(quadratic);
        changed = false;
        for (size_t t = 0; t < scheme->thresholds; t++)
            changed |= part_nodes(quadratic, t);
    }
    catch_up(quadratic);
    double gain = quadratic_penalty(quadratic, quadratic->x) - quadratic_penalty(quadratic, quadratic->y);
    for (size_t i = 0; i < scheme->size; i++)
        gain -=
            (quadratic->gradient[i] + quadratic->smooth_slope[i]) / 2 * (quadratic->y[i] - quadratic->x[i]);
    return gain;
}
