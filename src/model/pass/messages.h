/* One batch of a trait's rows: their likelihoods passed up to the parent, and their posteriors passed down.
 */
#pragma once

#include "model/pass/clusters.h"
#include "model/pass/interpolation.h"

/* A shared vertex keeps every row, and any other only the batch in hand. */
INLINE size_t kept_at(const struct vertex *vertex, struct batch batch)
{
    return vertex->node->shared ? batch.first : 0;
}

static void pass_up(const struct pass *pass, const struct vertex *vertex, struct batch batch)
{
    if (is_interpolated(vertex)) {
        interpolate_up(vertex, batch);
        return;
    }
    const struct node *node = vertex->node;
    const struct shard_rows *work = &vertex->work[batch.shard];
    size_t at = kept_at(vertex, batch);
    real *value = work->value + at * vertex->width, *shift = work->shift + at;
    for (size_t c = 0; c < node->children; c++) {
        const struct vertex *child = vertex_of(pass, vertex->class, node->child[c]);
        bool shared = child->node->shared;
        if (!shared)
            pass_up(pass, child, batch);
        const struct shard_rows *from = &child->work[shared ? 0 : batch.shard];
        work->factor[c] = (struct factor){from->message, from->shift,
                                          shared ? child->node->row_of + batch.first : pass->in_order};
    }
    if (node->own.items) {
        gather(&node->own.sums, batch.first, batch.count, vertex->table, vertex->width, value);
        exponentiate(value, batch.count, vertex->width, shift);
    }
    for (size_t c = 0; c < node->children; c += FACTORS_AT_ONCE) {
        if (c > 0)
            rescale(value, batch.count, vertex->width, shift);
        multiply_factors(work->factor + c, MIN(FACTORS_AT_ONCE, node->children - c), batch.count,
                         vertex->width, c == 0 && !node->own.items, value, shift);
    }
    if (work->weight)
        weigh_by_covariates(pass, vertex, batch);
    send_message(vertex, work, batch.count, value, work->message + at * vertex->parent_width);
}

/* Shares out each row's mass over the trait's own nodes. */
static void find_posterior(const struct pass *pass, const struct vertex *vertex, struct batch batch,
                           const real *mass)
{
    const struct shard_rows *work = &vertex->work[batch.shard];
    size_t out = vertex->parent_width, at = kept_at(vertex, batch);
    const real *message = work->message + at * out;
    real *ratio = work->ratio;
    VECTORIZED_ACROSS_ROWS
    for (size_t i = 0; i < batch.count * out; i++)
        ratio[i] = mass[i] / message[i];
    return_message(pass, vertex, work, batch.count, work->value + at * vertex->width, ratio);
}

static void record_moments(const struct pass *pass, const struct vertex *vertex, struct batch batch)
{
    const real *theta = vertex->junction == JUNCTION_SPECIFIC ? vertex->specific : vertex->theta;
    for (size_t r = 0; r < batch.count; r++) {
        real *posterior = vertex->work[batch.shard].posterior + r * vertex->width;
        size_t at = (batch.first + r) * pass->model->traits + vertex->trait;
        vector mean = {0}, square = {0};
        for (size_t v = 0; v < vertex->width / LANES; v++) {
            vector term = ((const vector *)posterior)[v] * ((const vector *)theta)[v];
            mean += term;
            square += term * ((const vector *)theta)[v];
        }
        pass->findings->mean[at] += lane_sum(mean);
        pass->findings->square[at] += lane_sum(square);
    }
}

/* Sends down the mass times the parent's trait, in the room of the posterior. */
static void record_cross_moments(const struct pass *pass, const struct vertex *vertex, struct batch batch,
                                 const real *mass)
{
    const real *above = vertex_of(pass, vertex->class, pass->model->trait[vertex->trait].parent)->theta;
    const struct shard_rows *work = &vertex->work[batch.shard];
    size_t out = vertex->parent_width;
    for (size_t r = 0; r < batch.count; r++)
        VECTORIZED
    for (size_t q = 0; q < out; q++)
        work->ratio[r * out + q] = mass[r * out + q] * above[q];
    find_posterior(pass, vertex, batch, work->ratio);
    for (size_t r = 0; r < batch.count; r++)
        pass->findings->cross[(batch.first + r) * pass->model->traits + vertex->trait] +=
            dot(work->posterior + r * vertex->width, vertex->theta, vertex->width);
}

static void visit_posteriors(const struct pass *pass, const struct vertex *vertex, struct batch batch)
{
    g_autofree double *mass = g_new(double, vertex->width);
    for (size_t r = 0; r < batch.count; r++) {
        const real *posterior = vertex->work[batch.shard].posterior + r * vertex->width;
        VECTORIZED
        for (size_t q = 0; q < vertex->width; q++)
            mass[q] = posterior[q];
        pass->findings->visit(pass->findings->context,
                              &(struct grid_posterior){batch.shard, batch.first + r, vertex->class,
                                                       vertex->trait, vertex->width, mass});
    }
}

static void use_posterior(const struct pass *pass, const struct vertex *vertex, struct batch batch)
{
    const struct item_sums *own = &vertex->node->own;
    const struct shard_rows *work = &vertex->work[batch.shard];
    if (pass->findings->visit)
        visit_posteriors(pass, vertex, batch);
    if (pass->findings->mean)
        record_moments(pass, vertex, batch);
    else if (own->items)
        scatter(&own->sums, batch.first, batch.count, work->posterior, vertex->width, work->counts);
}

static void pass_down(const struct pass *pass, const struct vertex *vertex, struct batch batch,
                      const real *mass)
{
    if (is_interpolated(vertex)) {
        interpolate_down(pass, vertex, batch, mass);
        return;
    }
    const struct node *node = vertex->node;
    const struct shard_rows *work = &vertex->work[batch.shard];
    if (pass->findings->cross && vertex->junction == JUNCTION_KERNEL)
        record_cross_moments(pass, vertex, batch, mass);
    if (vertex->junction == JUNCTION_TOP && pass->findings->given_general)
        take_general(pass, vertex, batch);
    else
        find_posterior(pass, vertex, batch, mass);
    if (work->weight && pass->findings->gradient)
        pull_back_weights(pass, vertex, batch, mass);
    use_posterior(pass, vertex, batch);
    size_t shared = 0;
    for (size_t c = 0; c < node->children; c++) {
        const struct vertex *child = vertex_of(pass, vertex->class, node->child[c]);
        if (child->node->shared)
            work->factor[shared++] =
                (struct factor){child->work[batch.shard].mass, NULL, child->node->row_of + batch.first};
        else
            pass_down(pass, child, batch, work->posterior);
    }
    if (shared)
        distribute(work->factor, shared, batch.count, vertex->width, work->posterior);
}
