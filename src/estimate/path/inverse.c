#include "estimate/path/inverse.h"

#include "base/vector.h"
#include "estimate/cholesky.h"

#include <math.h>
#include <string.h>

struct inverse inverse_new(const struct path_space *space, const double *hessian, struct arena *arena)
{
    size_t size = space->size;
    return (struct inverse){space,
                            hessian,
                            NAN,
                            .value_of = ARENA_NEW(arena, size_t, size),
                            .matrix = ARENA_NEW(arena, double, (size * size)),
                            .gathered = ARENA_NEW(arena, double, size),
                            .product = ARENA_NEW(arena, double, size),
                            .row = ARENA_NEW(arena, double, size)};
}

static double *inverse_row(const struct inverse *inverse, size_t value)
{
    return inverse->matrix + value * inverse->space->size;
}

static void symmetric_add_row(const double *matrix, size_t stride, size_t i, size_t count, double scale,
                              double *to)
{
    vector_add(to, scale, matrix + i * stride, i);
    for (size_t j = i; j < count; j++)
        to[j] += scale * matrix[j * stride + i];
}

static void number_values(struct inverse *inverse, const double *point)
{
    const struct path_space *space = inverse->space;
    size_t *value_of = inverse->value_of;
    for (size_t i = 0; i < space->size; i++)
        value_of[i] = i;
    for (const struct threshold *own = space->threshold; own < space->threshold + space->thresholds; own++)
        for (size_t node = 1; node < space->nodes; node++)
            value_of[own->at[node]] = own->at[threshold_first_alike(own, point, node)];
    g_autofree size_t *number = g_new0(size_t, space->size);
    inverse->values = 0;
    for (size_t i = 0; i < space->size; i++)
        if (value_of[i] == i)
            number[i] = inverse->values++;
    for (size_t i = 0; i < space->size; i++)
        value_of[i] = number[value_of[i]];
}

/* Adds a vector by place to one by value. */
static void gather(const struct inverse *inverse, const double *vector, double *gathered)
{
    for (size_t i = 0; i < inverse->space->size; i++)
        gathered[inverse->value_of[i]] += vector[i];
}

static void gather_hessian(const struct inverse *inverse, size_t place, double *gathered)
{
    size_t size = inverse->space->size;
    memset(inverse->row, 0, size * sizeof(double));
    symmetric_add_row(inverse->hessian, size, place, size, 1, inverse->row);
    gather(inverse, inverse->row, gathered);
    gathered[inverse->value_of[place]] += inverse->damping;
}

/* The whole damped Hessian by value, added to a matrix of zeros. */
static void gather_matrix(const struct inverse *inverse, double *matrix)
{
    size_t size = inverse->space->size, values = inverse->values;
    const size_t *value_of = inverse->value_of;
    for (size_t i = 0; i < size; i++) {
        const double *from = inverse->hessian + i * size;
        double *to = matrix + value_of[i] * values;
        for (size_t j = 0; j < i; j++)
            to[value_of[j]] += from[j];
        to[value_of[i]] += (from[i] + inverse->damping) / 2;
    }
    for (size_t v = 0; v < values; v++)
        for (size_t w = 0; w <= v; w++)
            matrix[v * values + w] = matrix[w * values + v] = matrix[v * values + w] + matrix[w * values + v];
}

static void invert_afresh(struct inverse *inverse, const double *point, double damping)
{
    number_values(inverse, point);
    inverse->damping = damping;
    inverse->changes = 0;
    size_t values = inverse->values;
    g_autofree double *factor = g_new0(double, (values * values));
    gather_matrix(inverse, factor);
    /* A value that stays at 0 has a row and column of zeros, which no change of rank one disturbs. It is the
     * last. */
    bool pinned = inverse->space->of_loadings;
    for (size_t v = 0; pinned && v < values; v++)
        factor[v * values + values - 1] = factor[(values - 1) * values + v] = v == values - 1;
    cholesky_inverse(factor, values, 1e-12, 1e-6, inverse->matrix);
    if (pinned)
        inverse->matrix[values * values - 1] = 0;
    for (size_t v = values; v-- > 0;)
        memmove(inverse_row(inverse, v), inverse->matrix + v * values, (v + 1) * sizeof(double));
}

/* What QUAD rows, from `first`, add left of their diagonal block, and as columns above it. */
WITH_VECTOR_CLONES static void add_band(const double *rows, size_t stride, const double *vector, size_t first,
                                        double *restrict product)
{
    quad sum[QUAD] = {0};
    for (size_t j = 0; j < first; j += QUAD) {
        quad along = *(const quad *)(vector + j), above = *(quad *)(product + j);
#pragma GCC unroll 4
        for (size_t r = 0; r < QUAD; r++) {
            quad entries = *(const quad *)(rows + r * stride + j);
            /* The next band, since rows are too short for the processor to learn to fetch ahead. */
            __builtin_prefetch(rows + (r + QUAD) * stride + j);
            sum[r] += entries * along;
            above += entries * vector[first + r];
        }
        *(quad *)(product + j) = above;
    }
    for (size_t r = 0; r < QUAD; r++) {
        double total = QUAD_SUM(sum[r]);
        for (size_t c = 0; c < QUAD; c++)
            total += symmetric_entry(rows + first, stride, r, c) * vector[first + c];
        product[first + r] += total;
    }
}

void symmetric_add_product(const double *matrix, size_t stride, const double *vector, size_t count,
                           double *product)
{
    size_t used = 0, i = 0;
    for (size_t j = 0; j < count; j++)
        used += vector[j] != 0;
    bool dense = 12 * used > count;
    for (; dense && i + QUAD <= count; i += QUAD)
        add_band(matrix + i * stride, stride, vector, i, product);
    for (; i < count; i++)
        if (dense) {
            product[i] += vector_dot(matrix + i * stride, vector, i + 1);
            vector_add(product, vector[i], matrix + i * stride, i);
        } else if (vector[i] != 0) {
            symmetric_add_row(matrix, stride, i, count, vector[i], product);
        }
}

/* Sets `product` to the matrix times `gathered`, and returns the dot product of the two. */
static double multiply(struct inverse *inverse)
{
    memset(inverse->product, 0, inverse->values * sizeof(double));
    symmetric_add_product(inverse->matrix, inverse->space->size, inverse->gathered, inverse->values,
                          inverse->product);
    return vector_dot(inverse->gathered, inverse->product, inverse->values);
}

static double multiply_by(struct inverse *inverse, const double *vector, double negligible)
{
    memset(inverse->gathered, 0, inverse->values * sizeof(double));
    gather(inverse, vector, inverse->gathered);
    for (size_t v = 0; v < inverse->values; v++)
        inverse->gathered[v] = fabs(inverse->gathered[v]) < negligible ? 0 : inverse->gathered[v];
    return multiply(inverse);
}

/* Adds sign product product' / divisor. Only rounding could bring the divisor down to `least`. */
static void add_square(struct inverse *inverse, double sign, double divisor, double least)
{
    if (!(divisor > least))
        inverse->damping = NAN;
    for (size_t v = 0; divisor > least && v < inverse->values; v++)
        vector_add(inverse_row(inverse, v), sign * inverse->product[v] / divisor, inverse->product, v + 1);
    inverse->changes++;
}

static void copy_value(struct inverse *inverse, size_t from, size_t to)
{
    double *row = memset(inverse->row, 0, inverse->values * sizeof(double));
    symmetric_add_row(inverse->matrix, inverse->space->size, from, inverse->values, 1, row);
    row[to] = row[from];
    for (size_t v = 0; v < inverse->values; v++)
        inverse_row(inverse, MAX(v, to))[MIN(v, to)] = row[v];
}

void inverse_add_difference(const struct inverse *inverse, size_t value, size_t versus, double *to)
{
    symmetric_add_row(inverse->matrix, inverse->space->size, value, inverse->values, 1, to);
    symmetric_add_row(inverse->matrix, inverse->space->size, versus, inverse->values, -1, to);
}

static void fuse(struct inverse *inverse, size_t kept, size_t gone)
{
    memset(inverse->product, 0, inverse->values * sizeof(double));
    inverse_add_difference(inverse, kept, gone, inverse->product);
    add_square(inverse, -1, inverse->product[kept] - inverse->product[gone], 0);
    size_t last = inverse->values - 1;
    copy_value(inverse, last, gone);
    inverse->values--;
    for (size_t *value = inverse->value_of; value < inverse->value_of + inverse->space->size; value++) {
        *value = *value == gone ? kept : *value;
        *value = *value == last ? gone : *value;
    }
}

/* Gives a value of their own to the nodes that share one with `first` and are still equal to it. */
static void part(struct inverse *inverse, const size_t *at, size_t first, const double *point)
{
    size_t *value_of = inverse->value_of, old = value_of[at[first]], fresh = inverse->values++;
    size_t nodes = inverse->space->nodes;
    copy_value(inverse, old, fresh);
    for (size_t node = first; node < nodes; node++)
        if (value_of[at[node]] == old && point[at[node]] == point[at[first]])
            value_of[at[node]] = fresh;
    memset(inverse->gathered, 0, inverse->values * sizeof(double));
    for (size_t node = first; node < nodes; node++)
        if (value_of[at[node]] == fresh)
            gather_hessian(inverse, at[node], inverse->gathered);
    double left = inverse->gathered[fresh] - multiply(inverse);
    inverse->product[fresh] -= 1;
    add_square(inverse, 1, left, inverse->damping / 4);
}

static void match_threshold(struct inverse *inverse, const struct threshold *threshold, const double *point)
{
    const size_t *at = threshold->at, *value_of = inverse->value_of;
    for (size_t node = 1; node < inverse->space->nodes; node++) {
        size_t first = 0;
        while (value_of[at[first]] != value_of[at[node]])
            first++;
        if (first < node && point[at[first]] != point[at[node]])
            part(inverse, at, node, point);
    }
    for (size_t node = 1; node < inverse->space->nodes; node++) {
        size_t wanted = value_of[at[threshold_first_alike(threshold, point, node)]];
        if (wanted != value_of[at[node]])
            fuse(inverse, wanted, value_of[at[node]]);
    }
}

void inverse_match(struct inverse *inverse, const double *point, double damping)
{
    const struct path_space *space = inverse->space;
    for (size_t t = 0; inverse->damping == damping && t < space->thresholds; t++)
        match_threshold(inverse, &space->threshold[t], point);
    /* Starting afresh this seldom keeps rounding errors from growing, and adds little to the cost. */
    if (inverse->damping != damping || inverse->changes > 4 * space->size)
        invert_afresh(inverse, point, damping);
}

void inverse_learn(struct inverse *inverse, const double *vector, double divisor)
{
    if (isnan(inverse->damping))
        return;
    double sign = copysign(1, divisor);
    add_square(inverse, -sign, sign * (divisor + multiply_by(inverse, vector, 0)), 1e-6 * fabs(divisor));
}

void inverse_aim(struct inverse *inverse, const double *slope, double *move)
{
    /* After a full step, all that is left of most slopes is rounding. */
    multiply_by(inverse, slope, 1e-8);
    for (size_t i = 0; i < inverse->space->size; i++)
        move[i] = -inverse->product[inverse->value_of[i]];
}
