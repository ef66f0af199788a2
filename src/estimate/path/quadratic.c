#include "estimate/path/quadratic.h"

#include "base/vector.h"
#include "estimate/cholesky.h"

#include <math.h>
#include <string.h>

struct quadratic quadratic_new(const struct scheme *scheme, struct arena *arena)
{
    size_t size = scheme->size, square = size * size;
    struct quadratic quadratic = {scheme, .hessian = ARENA_NEW(arena, double, square),
                                  .weight = ARENA_NEW(arena, double, scheme->effects),
                                  .reduced = ARENA_NEW(arena, double, square),
                                  .value_of = ARENA_NEW(arena, size_t, size)};
    double **vectors[] = {&quadratic.x,     &quadratic.gradient, &quadratic.y,
                          &quadratic.slope, &quadratic.move,     &quadratic.newton};
    for (size_t v = 0; v < G_N_ELEMENTS(vectors); v++)
        *vectors[v] = ARENA_NEW(arena, double, size);
    return quadratic;
}

double quadratic_penalty(const struct quadratic *quadratic, const double *point)
{
    double sum = 0;
    for (size_t e = 0; e < quadratic->scheme->effects; e++)
        sum += quadratic->weight[e] * fabs(scheme_effect(quadratic->scheme, point, e));
    return sum;
}

/* Sets `slope` to the gradient at y, without the effects that are zero. Returns the quadratic's value. */
static double find_slope(struct quadratic *quadratic)
{
    const struct scheme *scheme = quadratic->scheme;
    size_t size = scheme->size;
    double value = 0;
    for (size_t i = 0; i < size; i++)
        quadratic->move[i] = quadratic->y[i] - quadratic->x[i];
    for (size_t i = 0; i < size; i++) {
        quadratic->slope[i] = quadratic->gradient[i] + quadratic->damping * quadratic->move[i] +
                              vector_dot(quadratic->hessian + i * size, quadratic->move, size);
        value += (quadratic->gradient[i] + quadratic->slope[i]) / 2 * quadratic->move[i];
    }
    for (size_t e = 0; e < scheme->effects; e++) {
        const size_t *at = scheme->threshold[e / scheme->pairs].at;
        double effect = scheme_effect(scheme, quadratic->y, e);
        double pull = effect == 0 ? 0 : copysign(quadratic->weight[e], effect);
        quadratic->slope[at[scheme->pair[e % scheme->pairs].node]] += pull;
        quadratic->slope[at[scheme->pair[e % scheme->pairs].versus]] -= pull;
    }
    return value;
}

/* Goes up to `length` along `move`, but no further than where two nodes with a weight between them meet.
 * Those are then fused, and it returns false. */
static bool advance(struct quadratic *quadratic, double length)
{
    const struct scheme *scheme = quadratic->scheme;
    double *y = quadratic->y;
    size_t met = SIZE_MAX;
    for (size_t e = 0; e < scheme->effects; e++) {
        double effect = scheme_effect(scheme, y, e), rate = scheme_effect(scheme, quadratic->move, e);
        if (quadratic->weight[e] > 0 && effect * rate < 0 && -effect / rate <= length) {
            length = -effect / rate;
            met = e;
        }
    }
    for (size_t i = 0; i < scheme->size; i++)
        y[i] += length * quadratic->move[i];
    if (met == SIZE_MAX)
        return true;
    const size_t *at = scheme->threshold[met / scheme->pairs].at;
    struct node_pair pair = scheme->pair[met % scheme->pairs];
    double from = y[at[pair.node]], to = y[at[pair.versus]];
    for (size_t node = 0; node < scheme->nodes; node++)
        y[at[node]] = y[at[node]] == from ? to : y[at[node]];
    return false;
}

static size_t number_values(struct quadratic *quadratic)
{
    const struct scheme *scheme = quadratic->scheme;
    size_t *value_of = quadratic->value_of, count = 0;
    for (size_t i = 0; i < scheme->size; i++)
        value_of[i] = i;
    for (const struct threshold *own = scheme->threshold; own < scheme->threshold + scheme->thresholds; own++)
        for (size_t node = 1; node < scheme->nodes; node++)
            value_of[own->at[node]] = own->at[threshold_first_alike(own, quadratic->y, node)];
    /* A threshold's nodes come in order, so the first of equals has its number by now. */
    for (size_t i = 0; i < scheme->size; i++)
        value_of[i] = value_of[i] == i ? count++ : value_of[value_of[i]];
    return count;
}

/* Solves L L' z = b in place. */
static void solve_factored(const double *factor, size_t size, double *b)
{
    for (size_t i = 0; i < size; i++)
        b[i] = (b[i] - vector_dot(factor + i * size, b, i)) / factor[i * size + i];
    for (size_t i = size; i-- > 0;) {
        b[i] /= factor[i * size + i];
        vector_add(b, -b[i], factor + i * size, i);
    }
}

/* Sets `move` to the Newton step that keeps fused nodes together. */
static void aim(struct quadratic *quadratic)
{
    size_t size = quadratic->scheme->size, count = number_values(quadratic);
    const size_t *value_of = quadratic->value_of;
    find_slope(quadratic);
    memset(quadratic->reduced, 0, count * count * sizeof(double));
    memset(quadratic->newton, 0, count * sizeof(double));
    for (size_t i = 0; i < size; i++) {
        double *row = quadratic->reduced + value_of[i] * count;
        for (size_t j = 0; j < size; j++)
            row[value_of[j]] += quadratic->hessian[i * size + j];
        row[value_of[i]] += quadratic->damping;
        quadratic->newton[value_of[i]] -= quadratic->slope[i];
    }
    cholesky_factor(quadratic->reduced, count, 1e-12, 1e-6);
    solve_factored(quadratic->reduced, count, quadratic->newton);
    for (size_t i = 0; i < size; i++)
        quadratic->move[i] = quadratic->newton[value_of[i]];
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
    /* Every round lowers the sum, so only rounding could make it reach the limit. */
    bool changed = true;
    for (size_t round = 0; changed && round < 20 + 4 * scheme->effects; round++) {
        aim(quadratic);
        if (!advance(quadratic, 1))
            continue;
        find_slope(quadratic);
        changed = false;
        for (size_t t = 0; t < scheme->thresholds; t++)
            changed |= part_nodes(quadratic, t);
    }
    return quadratic_penalty(quadratic, quadratic->x) - quadratic_penalty(quadratic, quadratic->y) -
           find_slope(quadratic);
}
