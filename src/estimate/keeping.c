#include "estimate/keeping.h"

#include "estimate/linking.h"

#include <math.h>
#include <string.h>

enum { MOST_LEVEL = 16 };

bool quadrature_keep(struct keep keep, struct quadrature *grid, int *level, const struct model *model)
{
    size_t fineness = level ? (size_t)*level : 0;
    keep = keep_part(keep, "grid");
    KEEP_EACH(keep, "nodes", FIELD_U64, grid->axis, count, model->traits);
    KEEP_EACH(keep, "low", FIELD_F64, grid->axis, low, model->traits);
    KEEP_EACH(keep, "step", FIELD_F64, grid->axis, step, model->traits);
    keep_count(keep, "knots", &grid->knots, SIZE_MAX);
    if (level && keep_count(keep, "level", &fineness, MOST_LEVEL))
        *level = (int)fineness;
    return keep_require(keep, quadrature_is_possible(grid, model), "grid");
}

/* The estimates by name. They follow from the coordinates, and so show that those still mean what they did.
 */
static bool keep_estimates(struct keep keep, const struct model *model, const double *x)
{
    SCRATCH(scratch);
    g_autoptr(GStringChunk) store = g_string_chunk_new(1024);
    struct point point = point_new(model, &scratch);
    point_move(&point, x);
    double *value = ARENA_COPY(&scratch, point.value, model->parameters);
    const char **name = ARENA_NEW(&scratch, const char *, model->parameters);
    for (size_t p = 0; p < model->parameters; p++)
        name[p] = model->parameter[p].name;
    keep_texts(keep, "parameters", name, model->parameters, false, store);
    keep_numbers(keep, "estimates", value, model->parameters);
    for (size_t p = 0; p < model->parameters; p++) {
        keep_require(keep, strcmp(name[p], model->parameter[p].name) == 0, "parameters");
        keep_require(keep,
                     value[p] == point.value[p] ||
                         fabs(value[p] - point.value[p]) <= 1e-6 * (1 + fabs(value[p])),
                     "estimates");
    }
    return keep_is_sound(keep);
}

static void keep_best(struct keep keep, struct search *search)
{
    const struct model *model = search->model;
    if (keep_restores(keep)) {
        ascent_free(search->best);
        struct ascent fresh = {search->layout, search->tallies, climb_new(model->coordinates), .ended = true};
        search->best = g_memdup2(&fresh, sizeof fresh);
    }
    struct ascent *best = search->best;
    keep_flag(keep, "exact", &best->exact);
    keep_flag(keep, "too coarse", &best->too_coarse);
    keep_flag(keep, "at top", &best->converged);
    keep_count(keep, "iterations", &best->climb->iterations, SIZE_MAX);
    keep_numbers(keep, "objective", &best->climb->value, 1);
    if (keep_finite(keep, "coordinates", best->climb->x, model->coordinates) &&
        keep_estimates(keep, model, best->climb->x) &&
        quadrature_keep(keep, &best->grid, &best->level, model) && keep_restores(keep))
        best->objective =
            objective_new(search->layout, &best->grid, best->exact ? DOUBLE_PRECISION : SINGLE_PRECISION);
}

static void keep_summits(struct keep keep, struct search *search)
{
    size_t reached = search->reached, size = search->model->coordinates;
    keep_count(keep, "count", &reached, search->most_starts);
    keep_require(keep, reached > 0, "count");
    search->begun = search->reached = reached;
    search->starts = MAX(search->starts, reached);
    KEEP_EACH(keep, "start", FIELD_U64, search->summit, start, reached);
    KEEP_EACH(keep, "objective", FIELD_F64, search->summit, value, reached);
    KEEP_EACH(keep, "loglik", FIELD_F64, search->summit, loglik, reached);
    KEEP_EACH(keep, "iterations", FIELD_U64, search->summit, iterations, reached);
    KEEP_EACH_FLAG(keep, "converged", search->summit, converged, reached);
    KEEP_EACH_FLAG(keep, "same as best", search->summit, same_as_best, reached);
    for (size_t s = 0; s < reached; s++)
        (s ? keep_numbers : keep_finite)(keep_part(keep, "%zu", s + 1), "coordinates", search->summit[s].x,
                                         size);
}

/* The coordinates mean nothing without these. */
static void keep_links(struct keep keep, struct search *search)
{
    struct model *model = search->model;
    bool some = model->links_through_slopes, each_trait_linked = true;
    for (size_t i = 0; i < model->items; i++)
        some |= model->unlinked[i];
    if (!keep_has(keep, "unlinked", some && model->balances) ||
        !keep_strided_flags(keep, "unlinked", model->unlinked, sizeof(bool), model->items) ||
        !keep_restores(keep))
        return;
    model->links_through_slopes = linking_waits(model);
    for (size_t i = 0; i < model->items; i++)
        each_trait_linked &= model_linked_items(model, model->item[i].trait) > 0;
    if (keep_require(keep, each_trait_linked, "unlinked"))
        model_link_classes(model);
}

static void keep_matrix(struct keep keep, const char *name, struct search *search, double **matrix)
{
    size_t cells = search->model->coordinates * search->model->coordinates;
    if (keep_restores(keep) && keep_expect(keep, name, FIELD_F64, cells))
        *matrix = ARENA_NEW(&search->arena, double, cells);
    keep_numbers(keep, name, *matrix, cells);
}

bool search_keep(struct keep keep, struct search *search)
{
    bool done = search->stage == SEARCH_DONE;
    if (!keep_has(keep, "search", done || keep.ended))
        return keep_require(keep, !keep.ended, "search");
    if (!keep_restores(keep))
        search_end_starts(search);
    keep = keep_part(keep, "search");
    keep_flag(keep, "done", &done);
    keep_require(keep, done || keep.ended, "done");
    keep_links(keep, search);
    keep_summits(keep_part(keep, "starts"), search);
    keep_best(keep, search);
    if (done) {
        keep_flag(keep, "singular", &search->singular);
        keep_flag(keep, "converged", &search->converged);
        keep_matrix(keep, "inverse factor", search, &search->inverse_factor);
        if (!search->model->bayesian)
            keep_matrix(keep, "covariance", search, &search->covariance);
    }
    if (keep_restores(keep))
        search->stage = done ? SEARCH_DONE : SEARCH_REFINING;
    return keep_is_sound(keep);
}
