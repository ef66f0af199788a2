#include "estimate/path/forecast.h"

#include "base/vector.h"

#include <math.h>
#include <string.h>

/* In log-likelihood for each logit. */
static const double NEGLIGIBLE_SLOPE = 1e-3;

/* Vectors are by the inverse's values, which are those of x. */
struct forecast {
    struct arena arena;
    struct quadratic *quadratic;
    size_t *fused_to;   /* by value: the one that it now moves with */
    double *pull;       /* by effect: its signed weight, as far as `slope` has it */
    double *slope;      /* what is left of it at y */
    double *aim;        /* the Newton step from y */
    double *change;     /* in the slope, which the aim does not yet allow for */
    GPtrArray *fusions; /* each a vector v, by which the inverse has lost v v' */
    double rise;        /* of the quadratic alone, from x to y */
};

struct forecast *forecast_new(struct quadratic *quadratic)
{
    struct inverse *inverse = &quadratic->inverse;
    inverse_match(inverse, quadratic->x, quadratic->damping);
    struct forecast *forecast = g_new0(struct forecast, 1);
    struct arena *arena = &forecast->arena;
    forecast->quadratic = quadratic;
    forecast->fused_to = ARENA_NEW(arena, size_t, inverse->values);
    forecast->pull = ARENA_NEW(arena, double, quadratic->space->effects);
    forecast->slope = ARENA_NEW(arena, double, inverse->values);
    forecast->aim = ARENA_NEW(arena, double, inverse->values);
    forecast->change = ARENA_NEW(arena, double, inverse->values);
    forecast->fusions = g_ptr_array_new();
    for (size_t v = 0; v < inverse->values; v++)
        forecast->fused_to[v] = v;
    for (size_t i = 0; i < quadratic->space->size; i++)
        forecast->change[inverse->value_of[i]] += quadratic->gradient[i];
    return forecast;
}

void forecast_free(struct forecast *forecast)
{
    g_ptr_array_free(forecast->fusions, true);
    arena_clear(&forecast->arena);
    g_free(forecast);
}

/* The values that an effect lies between. */
static struct node_pair values_of(const struct quadratic *quadratic, size_t effect)
{
    struct node_pair at = quadratic->space->places[effect];
    return (struct node_pair){quadratic->inverse.value_of[at.node], quadratic->inverse.value_of[at.versus]};
}

static void take_weights(struct forecast *forecast)
{
    const struct quadratic *quadratic = forecast->quadratic;
    for (size_t e = 0; e < quadratic->space->effects; e++) {
        double effect = path_space_effect(quadratic->space, quadratic->y, e);
        if (effect == 0)
            continue;
        double pull = copysign(quadratic->weight[e], effect);
        forecast->change[values_of(quadratic, e).node] += pull - forecast->pull[e];
        forecast->change[values_of(quadratic, e).versus] -= pull - forecast->pull[e];
        forecast->pull[e] = pull;
    }
}

/* Most of the changes are only what the last descent left, and are passed over. */
static void take_aim(struct forecast *forecast)
{
    const struct inverse *inverse = &forecast->quadratic->inverse;
    size_t values = inverse->values;
    double *change = forecast->change;
    for (size_t v = 0; v < values; v++)
        change[v] = fabs(change[v]) > NEGLIGIBLE_SLOPE ? change[v] : 0;
    g_autofree double *product = g_new0(double, values);
    symmetric_add_product(inverse->matrix, inverse->space->size, change, values, product);
    vector_add(forecast->aim, -1, product, values);
    for (size_t f = 0; f < forecast->fusions->len; f++)
        vector_add(forecast->aim, vector_dot(forecast->fusions->pdata[f], change, values),
                   forecast->fusions->pdata[f], values);
    vector_add(forecast->slope, 1, change, values);
    memset(change, 0, values * sizeof *change);
}

static void fuse(struct forecast *forecast, struct node_pair pair)
{
    const struct inverse *inverse = &forecast->quadratic->inverse;
    size_t values = inverse->values, gone = forecast->fused_to[pair.node],
           kept = forecast->fused_to[pair.versus];
    for (size_t v = 0; v < values; v++)
        forecast->fused_to[v] = forecast->fused_to[v] == gone ? kept : forecast->fused_to[v];
    double *fusion = ARENA_NEW(&forecast->arena, double, values);
    inverse_add_difference(inverse, kept, gone, fusion);
    for (size_t f = 0; f < forecast->fusions->len; f++) {
        const double *earlier = forecast->fusions->pdata[f];
        vector_add(fusion, earlier[gone] - earlier[kept], earlier, values);
    }
    double variance = fusion[kept] - fusion[gone];
    if (!(variance > 0))
        return;
    vector_add(forecast->aim, (forecast->aim[gone] - forecast->aim[kept]) / variance, fusion, values);
    vector_add(fusion, 1 / sqrt(variance) - 1, fusion, values);
    g_ptr_array_add(forecast->fusions, fusion);
}

/* Returns whether it stopped at a fusion. */
static bool go_on(struct forecast *forecast)
{
    struct quadratic *quadratic = forecast->quadratic;
    size_t values = quadratic->inverse.values, met;
    for (size_t i = 0; i < quadratic->space->size; i++)
        quadratic->move[i] = forecast->aim[forecast->fused_to[quadratic->inverse.value_of[i]]];
    double before = quadratic_penalty(quadratic, quadratic->y), gone = quadratic_advance(quadratic, 1, &met);
    forecast->rise += vector_dot(forecast->slope, forecast->aim, values) * gone * (1 - gone / 2) + before -
                      quadratic_penalty(quadratic, quadratic->y);
    vector_add(forecast->slope, -gone, forecast->slope, values);
    vector_add(forecast->aim, -gone, forecast->aim, values);
    if (met != SIZE_MAX)
        fuse(forecast, values_of(quadratic, met));
    return met != SIZE_MAX;
}

double forecast_minimize(struct forecast *forecast)
{
    const struct quadratic *quadratic = forecast->quadratic;
    take_weights(forecast);
    take_aim(forecast);
    while (go_on(forecast))
        ;
    return quadratic_penalty(quadratic, quadratic->x) - quadratic_penalty(quadratic, quadratic->y) -
           forecast->rise;
}
