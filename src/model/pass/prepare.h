/* Sets out the memory for a pass, once for a layout and a grid. */
#pragma once

#include "model/pass/propagation.h"

#define REALS(count) ARENA_NEW(arena, real, count)

enum { MAX_INTERPOLANT_KNOTS = 4096 };

static void prepare_nodes(struct vertex *vertex, const struct quadrature *grid, struct arena *arena)
{
    const struct nodes *axis = vertex->axis,
                       *sloped = vertex->junction == JUNCTION_SPECIFIC ? &grid->axis[0] : axis;
    vertex->standard = REALS(vertex->width);
    vertex->specific = REALS(vertex->width);
    for (size_t q = 0; q < vertex->width; q++) {
        vertex->standard[q] = (real)node_at(sloped, q % sloped->count);
        vertex->specific[q] =
            vertex->junction == JUNCTION_SPECIFIC ? (real)node_at(axis, q / sloped->count) : 0;
    }
    vertex->weight = REALS(axis->count);
    for (size_t q = 0; q < axis->count; q++)
        vertex->weight[q] = (real)node_weight(axis, q);
}

/* Its error is too great for double precision. A knot costs as much as a row, so it must have fewer. */
static void prepare_interpolant(const struct pass *pass, struct vertex *vertex, struct arena *arena)
{
    size_t columns = vertex->node->columns.count;
    if (!columns || sizeof(real) == sizeof(double))
        return;
    size_t groups = pass->layout->class_start ? pass->model->classes : 1;
    size_t knots = MIN(vertex->node->rows / groups / 2, MAX_INTERPOLANT_KNOTS), rows = knots + GRID_MULTIPLE;
    struct interpolant own = {.room = knots,
                              .slope = REALS(columns),
                              REALS(columns),
                              REALS(rows * vertex->width),
                              REALS(rows),
                              REALS(rows * vertex->parent_width)};
    vertex->interpolant = ARENA_COPY(arena, &own, 1);
}

static void prepare_vertex(const struct pass *pass, struct vertex *vertex, const struct quadrature *grid,
                           struct arena *arena)
{
    const struct trait *trait = &pass->model->trait[vertex->trait];
    int parent = pass->joint ? -1 : vertex->trait == 1 ? 0 : trait->parent;
    vertex->node = &pass->layout->node[vertex->trait];
    vertex->axis = &grid->axis[vertex->trait];
    vertex->junction = parent < 0 ? JUNCTION_TOP : trait->specific ? JUNCTION_SPECIFIC : JUNCTION_KERNEL;
    vertex->parent_width = parent < 0 ? 1 : grid->axis[parent].count;
    if (parent >= 0 && trait->others)
        vertex->parent_width *= grid->axis[*trait->other].count;
    vertex->width = vertex->axis->count * (vertex->junction == JUNCTION_SPECIFIC ? vertex->parent_width : 1);
    prepare_nodes(vertex, grid, arena);
    vertex->theta = REALS(vertex->width);
    vertex->predictor = REALS(vertex->width);
    vertex->predictor_gradient = REALS(vertex->width);
    vertex->table = REALS(vertex->node->own.sums.entries * vertex->width);
    prepare_interpolant(pass, vertex, arena);
    if (vertex->junction != JUNCTION_KERNEL)
        return;
    size_t size = vertex->width * vertex->parent_width;
    vertex->kernel = REALS(size);
    vertex->kernel_by_parent = REALS(size);
    vertex->kernel_by_mean = REALS(size);
    vertex->kernel_by_variance = REALS(size);
    vertex->mean_gradient = ARENA_NEW(arena, double, vertex->parent_width);
}

static size_t shard_start(const struct pass *pass, size_t shard)
{
    return pass->layout->patterns * shard / pass->shards;
}

/* A known group's patterns lie in a few of the shards, and the others need no room for it. */
static bool shard_meets(const struct pass *pass, size_t shard, size_t class)
{
    const size_t *start = pass->layout->class_start;
    return !start ||
           (start[class] < shard_start(pass, shard + 1) && start[class + 1] > shard_start(pass, shard));
}

static void prepare_work(const struct pass *pass, const struct vertex *vertex, size_t shard,
                         struct arena *arena)
{
    const struct node *node = vertex->node;
    struct shard_rows *work = &vertex->work[shard];
    size_t rows = node->shared ? round_up(node->rows, GRID_MULTIPLE) : BATCH, batch = MIN(rows, BATCH);
    if (node->shared)
        work->mass = REALS(rows * vertex->parent_width);
    if (node->shared && shard > 0)
        return;
    work->value = REALS(rows * vertex->width);
    work->shift = REALS(rows);
    work->message = REALS(rows * vertex->parent_width);
    work->ratio = REALS(batch * vertex->parent_width);
    work->posterior = REALS(batch * vertex->width);
    if (vertex->junction == JUNCTION_TOP && model_predicts_trait(pass->model) && !pass->joint)
        work->weight = REALS(batch * vertex->width);
    if (pass->model->interactions && vertex->trait == 1)
        work->plane = REALS(batch * vertex->width * vertex->parent_width);
    work->counts = REALS(node->own.sums.entries * vertex->width);
    work->kernel_gradient =
        vertex->junction == JUNCTION_KERNEL ? REALS(vertex->width * vertex->parent_width) : NULL;
    work->factor = ARENA_NEW(arena, struct factor, node->children);
    if (!vertex->interpolant)
        return;
    work->placing = ARENA_NEW(arena, struct placing, 1);
    work->knot_ratio = REALS((vertex->interpolant->room + GRID_MULTIPLE) * vertex->parent_width);
    work->by_column = REALS(2 * node->columns.count * LANES);
}

/* Rough counts of arithmetic decide whether threads pay, and how many shards do. */
static void choose_shards(struct pass *pass, const struct quadrature *grid)
{
    const double worth_a_thread = 3e6;
    const struct layout *layout = pass->layout;
    double by_patterns = 200.0 * (double)layout->patterns +
                         (300 + 8.0 * (double)pass->model->items) * (double)layout->weighted.persons,
           ahead = 0, for_each_shard = 1 + (layout->weighted.persons ? 100 * (double)grid->knots : 0);
    for (const struct vertex *vertex = pass->vertex; vertex < vertex_of(pass, pass->model->classes, 0);
         vertex++) {
        const struct node *node = vertex->node;
        double width = (double)vertex->width, rows = (double)node->rows;
        double linked = vertex->junction == JUNCTION_KERNEL ? 1.5 * (double)vertex->parent_width : 0;
        linked += pass->joint ? 150 : 0;
        double cost = width * (4.0 * (double)node->own.sums.start[node->rows] +
                               rows * (20 + linked + 3.0 * (double)node->children));
        if (vertex->interpolant)
            cost = rows * (2.0 * (double)node->columns.count + 20.0 * (double)vertex->parent_width + 100) +
                   100 * width * (20 + linked);
        *(node->shared ? &ahead : &by_patterns) += cost;
        ahead += 10 * width * (double)node->own.sums.entries;
        for_each_shard +=
            3 * (node->shared ? rows * (double)vertex->parent_width : width * (double)node->own.sums.entries);
    }
    if (layout->class_start) {
        by_patterns /= (double)pass->model->classes;
        by_patterns += 200.0 * (double)layout->patterns;
        for_each_shard /= (double)pass->model->classes;
    }
    pass->cost = ahead + by_patterns;
    pass->threaded = ahead > 2 * worth_a_thread;
    pass->shards = 1;
    while (pass->shards < MAX_SHARDS &&
           by_patterns / (double)(2 * pass->shards) > fmax(worth_a_thread, 20 * for_each_shard))
        pass->shards *= 2;
}

static void prepare_knots(struct pass *pass, size_t count, struct arena *arena)
{
    size_t width = pass->vertex->width, items = pass->model->items;
    struct knots knots = {count,
                          .slopes = REALS(items),
                          .value = REALS(count * width),
                          .sum = REALS(count),
                          .all_wrong = ARENA_NEW(arena, double, width),
                          .f = ARENA_NEW(arena, double, count),
                          .cubic = arena_alloc(arena, count, sizeof *knots.cubic),
                          .mean = ARENA_NEW(arena, double, count)};
    pass->knots = ARENA_COPY(arena, &knots, 1);
    for (struct shard *shard = pass->shard; shard < pass->shard + pass->shards; shard++) {
        shard->powers = arena_alloc(arena, count, sizeof *shard->powers);
        shard->by_slope = REALS(items * LANES);
    }
}

static void prepare_blocks(struct pass *pass, struct arena *arena)
{
    size_t classes = pass->model->classes, traits = pass->model->traits, entries = entry_index(traits, 0);
    size_t blocks = pass->joint->latent * (BATCH / LANES);
    pass->prior_covariance = REALS(classes * entries);
    for (struct shard *shard = pass->shard; shard < pass->shard + pass->shards; shard++) {
        shard->by_covariance = ARENA_NEW(arena, vector, classes * entries);
        shard->by_extent = ARENA_NEW(arena, struct extent_sums, classes * traits);
        shard->block = ARENA_NEW(arena, struct normal_block, blocks);
        for (size_t b = 0; b < blocks; b++)
            shard->block[b] =
                (struct normal_block){ARENA_NEW(arena, struct site, traits), ARENA_NEW(arena, vector, traits),
                                      ARENA_NEW(arena, vector, entries), ARENA_NEW(arena, vector, traits),
                                      ARENA_NEW(arena, vector, entries)};
    }
}

static void *pass_prepare(const struct layout *layout, const struct quadrature *grid, struct arena *arena)
{
    const struct model *model = layout->model;
    size_t vertices = model->classes * model->traits;
    struct pass *pass = ARENA_NEW(arena, struct pass, 1);
    *pass = (struct pass){layout, model, ARENA_NEW(arena, struct vertex, vertices),
                          .extent = ARENA_NEW(arena, struct extent, vertices),
                          .extent_gradient = ARENA_NEW(arena, struct extent, vertices)};
    pass->joint = model_is_jointly_normal(model) ? joint_prior_new(layout, arena) : NULL;
    for (size_t s = 0; s < vertices; s++) {
        pass->vertex[s] = (struct vertex){.class = s / model->traits, .trait = s % model->traits};
        prepare_vertex(pass, &pass->vertex[s], grid, arena);
        pass->depth = MAX(pass->depth, model->trait[s % model->traits].depth);
    }
    choose_shards(pass, grid);
    for (size_t s = 0; s < vertices; s++) {
        struct vertex *vertex = &pass->vertex[s];
        vertex->work = ARENA_NEW(arena, struct shard_rows, pass->shards);
        while (!vertex->node->shared && vertex->first_shard + 1 < pass->shards &&
               !shard_meets(pass, vertex->first_shard, vertex->class))
            vertex->first_shard++;
        for (size_t l = vertex->first_shard; l < pass->shards; l++)
            if (l == vertex->first_shard || shard_meets(pass, l, vertex->class))
                prepare_work(pass, vertex, l, arena);
    }
    pass->intercepts = REALS(model->classes * layout->steps.count);
    pass->shard = ARENA_NEW(arena, struct shard, pass->shards);
    for (size_t l = 0; l < pass->shards; l++)
        pass->shard[l] = (struct shard){shard_start(pass, l), shard_start(pass, l + 1),
                                        .members = ARENA_NEW(arena, double, model->classes),
                                        .passes = REALS(model->classes * layout->steps.count * LANES),
                                        .by_class = REALS(BATCH * model->classes)};
    if (pass->joint)
        prepare_blocks(pass, arena);
    else if (model_is_conditional(model))
        pass->conditional = conditional_new(model, layout->patterns, arena);
    if (layout->weighted.persons)
        prepare_knots(pass, grid->knots, arena);
    for (uint32_t r = 0; r < BATCH; r++)
        pass->in_order[r] = r;
    return pass;
}
