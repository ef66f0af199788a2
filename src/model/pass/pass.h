/* One pass, start to end: tables and shared rows from the bottom of the tree up; the patterns; then shared
 * rows and gradients from the top down. The including file names the variant and its precision. */
#pragma once

#include "base/pool.h"
#include "model/pass/link_kernel.h"
#include "model/pass/patterns.h"
#include "model/pass/prepare.h"
#include "model/pass/tables.h"

static struct vertex *vertex_in_hand(const struct pass *pass, size_t index)
{
    struct vertex *vertex = &pass->vertex[index];
    return pass->model->trait[vertex->trait].depth == pass->depth_in_hand ? vertex : NULL;
}

static void build_vertex(void *context, size_t index)
{
    const struct pass *pass = context;
    const struct vertex *vertex = vertex_in_hand(pass, index);
    if (!vertex)
        return;
    FLUSHING_SUBNORMALS;
    if (vertex->interpolant)
        place_interpolant(pass, vertex);
    build_table(pass, vertex);
    if (pass->knots)
        build_knots(pass, pass->knots);
    if (vertex->junction == JUNCTION_KERNEL)
        build_kernel(pass, vertex);
    if (is_interpolated(vertex))
        build_interpolant(vertex);
    for (size_t first = 0; vertex->node->shared && first < vertex->node->rows; first += BATCH)
        pass_up(pass, vertex, (struct batch){0, first, MIN(BATCH, vertex->node->rows - first)});
}

static void pull_back_vertex(void *context, size_t index)
{
    const struct pass *pass = context;
    struct vertex *vertex = vertex_in_hand(pass, index);
    if (!vertex)
        return;
    FLUSHING_SUBNORMALS;
    const struct node *node = vertex->node;
    const struct shard_rows *total = vertex->work + vertex->first_shard;
    for (const struct shard_rows *work = total + 1; work < vertex->work + pass->shards; work++) {
        if (work->mass)
            add_scaled(total->mass, 1, work->mass,
                       round_up(node->rows, GRID_MULTIPLE) * vertex->parent_width);
        if (work->counts)
            add_scaled(total->counts, 1, work->counts, entries_in_use(vertex) * vertex->width);
        if (work->placing)
            merge_interpolant(vertex, total, work);
        if (work->kernel_gradient)
            add_scaled(total->kernel_gradient, 1, work->kernel_gradient,
                       vertex->width * vertex->parent_width);
    }
    for (size_t first = 0; node->shared && first < node->rows; first += BATCH)
        pass_down(pass, vertex, (struct batch){0, first, MIN(BATCH, node->rows - first)},
                  total->mass + first * vertex->parent_width);
    vertex->derivative = pass->knots               ? pull_back_knots(pass, pass->knots, total->counts)
                         : is_interpolated(vertex) ? pull_back_interpolant(pass, vertex, total)
                                                   : (struct extent){0};
    pull_back_table(pass, vertex, total->counts);
    if (vertex->junction == JUNCTION_KERNEL)
        pull_back_kernel(vertex, total->kernel_gradient);
}

static void visit_depth(struct pass *pass, size_t depth, void (*visit)(void *context, size_t index))
{
    size_t vertices = pass->model->classes * pass->model->traits;
    pass->depth_in_hand = depth;
    if (pass->threaded)
        parallel_for(vertices, visit, pass);
    for (size_t s = 0; !pass->threaded && s < vertices; s++)
        visit(pass, s);
}

static void pull_back_class(const struct pass *pass, size_t class)
{
    const struct model *model = pass->model;
    double *gradient = pass->findings->gradient + class * model->slots;
    struct extent *derivative = pass->extent_gradient;
    memset(derivative, 0, model->traits * sizeof *derivative);
    for (size_t t = 0; t < model->traits; t++) {
        const struct vertex *vertex = vertex_of(pass, class, t);
        struct extent *own = &derivative[vertex->junction == JUNCTION_SPECIFIC ? 0 : t];
        own->centre += vertex->derivative.centre;
        own->spread += vertex->derivative.spread;
        if (vertex->junction == JUNCTION_KERNEL)
            pull_back_link(pass, vertex, derivative, gradient);
    }
    if (pass->joint)
        pull_back_prior(pass, class, derivative);
    link_pull_back_extents(model, cells_of(pass, class), pass->extent + class * model->traits, derivative,
                           gradient);
    for (size_t l = 0; l < pass->shards; l++)
        gradient[SHARE_SLOT] += pass->shard[l].members[class] / cells_of(pass, class)[SHARE_SLOT];
}

/* False if the cells lie outside the model. */
static bool place_population(struct pass *pass, const double *cells)
{
    const struct model *model = pass->model;
    pass->cells = cells;
    if ((pass->conditional && !conditional_update(pass->conditional, cells)) ||
        (pass->joint && !joint_prior_update(pass->joint, cells)))
        return false;
    for (size_t g = 0; g < model->classes; g++) {
        link_extents(model, cells_of(pass, g), pass->extent + g * model->traits);
        if (pass->joint)
            standardize_prior(pass, g);
    }
    return true;
}

static double pass_run(void *state, const double *cells, const struct findings *findings)
{
    struct pass *pass = state;
    const struct model *model = pass->model;
    pass->findings = findings;
    if (!place_population(pass, cells))
        return NAN;
    for (size_t depth = pass->depth + 1; depth-- > 0;)
        visit_depth(pass, depth, build_vertex);
    if (pass->vertex->node->shared)
        finish_shared_rows(pass);
    build_offsets(pass);

    parallel_for(pass->shards, run_shard, pass);
    double loglik = total_offset(pass);
    for (size_t l = 0; l < pass->shards; l++)
        loglik += pass->shard[l].loglik;
    if (!findings->gradient || !isfinite(loglik))
        return loglik;

    pull_back_offsets(pass);
    for (size_t depth = 0; depth <= pass->depth; depth++)
        visit_depth(pass, depth, pull_back_vertex);
    for (size_t g = 0; g < model->classes; g++)
        pull_back_class(pass, g);
    if (pass->conditional)
        conditional_pull_back(pass->conditional, pass->layout, cells, findings->gradient);
    if (pass->joint)
        joint_prior_pull_back(pass->joint, findings->gradient);
    return loglik;
}

static double pass_cost(const void *pass)
{
    return ((const struct pass *)pass)->cost;
}

static void pass_exponentiate(void *values, size_t count)
{
    real *value = values;
    VECTORIZED
    for (size_t i = 0; i < count; i++)
        value[i] = real_exp(value[i]);
}

const struct pass_variant PASS_VARIANT = {pass_prepare, pass_run,          pass_cost,
                                          pass_curve,   pass_exponentiate, pass_curve_pull_back};
