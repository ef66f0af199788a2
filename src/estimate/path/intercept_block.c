#include "estimate/path/intercept_block.h"

#include "base/clock.h"
#include "base/vector.h"
#include "estimate/blas.h"
#include "model/coordinates.h"
#include "model/likelihood.h"
#include "model/link.h"

#include <math.h>
#include <string.h>

enum { PATTERNS_AT_A_TIME = 128 };

/* As a posterior probability. */
static const double NEGLIGIBLE = 1e-10;

/* An intercept is numbered by class, then threshold. */
struct intercept_block {
    struct arena arena;
    const struct path_space *space;
    struct layout *layout;
    size_t classes, thresholds, nodes, done;
    bool *listed;
    double *rate;      /* by intercept: of its cell, along its coordinate */
    double *slope;     /* by intercept */
    double *p;         /* by class, node and threshold */
    double *posterior; /* by pattern, class and node */
    double *matrix;    /* by intercept, twice; only the blocks of a class with itself or an earlier one */

    /* Of the patterns in hand. */
    double *share;             /* by pattern, then class */
    double *residual, *spread; /* by pattern, then intercept */
    double *left, *right;      /* the rows of one product */
};

static bool suits(const struct path_space *space)
{
    const struct model *model = space->model;
    bool fits = !space->of_loadings && !model->group && model->traits == 1 && !model->regression &&
                !model->multilevel;
    for (size_t t = 0; fits && t < space->thresholds; t++)
        fits = model->item[space->threshold[t].item].type->curve == CURVE_LOGISTIC;
    return fits && fastest_blas() != &reference_blas;
}

/* Returns false if the thresholds move any cells but their own. */
static bool find_rates(struct intercept_block *block, const double *x, const double *cells)
{
    const struct path_space *space = block->space;
    const struct model *model = space->model;
    SCRATCH(scratch);
    struct point point = point_new(model, &scratch);
    double *moved = ARENA_COPY(&scratch, x, model->coordinates);
    for (size_t t = 0; t < block->thresholds; t++)
        for (size_t g = 0; g < block->classes; g++) {
            moved[space->threshold[t].at[g]] += 1;
            block->listed[space->threshold[t].at[g]] = true;
        }
    point_move(&point, moved);
    size_t changed = 0;
    for (size_t c = 0; c < model->cells; c++)
        changed += point.cell[c] != cells[c];
    for (size_t t = 0; t < block->thresholds; t++)
        for (size_t g = 0; g < block->classes; g++) {
            size_t cell = model_cell(model, g, space->threshold[t].slot);
            block->rate[g * block->thresholds + t] = point.cell[cell] - cells[cell];
        }
    return changed <= block->classes * block->thresholds;
}

static void tabulate_class(struct intercept_block *block, const struct nodes *axis, size_t class,
                           const double *cells)
{
    const struct model *model = block->space->model;
    size_t nodes = block->nodes;
    struct extent extent[MAX_TRAITS];
    link_extents(model, cells, extent);
    g_autofree double *predictor = g_new(double, nodes), *p = g_new(double, 2 * nodes);
    for (size_t t = 0; t < block->thresholds; t++) {
        const struct model_item *item = &model->item[block->space->threshold[t].item];
        double slope = block->slope[class * block->thresholds + t] = cells[slope_slot(item, 0)];
        for (size_t q = 0; q < nodes; q++)
            predictor[q] = slope * (extent->centre + extent->spread * node_at(axis, q));
        item_probabilities(item->type, item_shape(item, cells), predictor, nodes, p);
        for (size_t q = 0; q < nodes; q++)
            block->p[(class * nodes + q) * block->thresholds + t] = p[nodes + q];
    }
}

static void keep_posterior(void *context, const struct grid_posterior *own)
{
    const struct intercept_block *block = context;
    memcpy(block->posterior + (own->pattern * block->classes + own->class) * block->nodes, own->mass,
           block->nodes * sizeof(double));
}

static bool find_posteriors(struct intercept_block *block, const struct quadrature *grid, const double *cells)
{
    size_t patterns = block->layout->patterns;
    block->posterior = ARENA_NEW(&block->arena, double, (patterns * block->classes * block->nodes));
    g_autofree double *mean = g_new0(double, patterns), *square = g_new0(double, patterns),
                      *membership = g_new0(double, (patterns * block->classes));
    struct likelihood *likelihood = likelihood_new(block->layout, grid, DOUBLE_PRECISION);
    double loglik = likelihood_pass(
        likelihood, cells,
        &(struct findings){
            .membership = membership, mean, square, .visit = keep_posterior, .context = block});
    likelihood_free(likelihood);
    return isfinite(loglik);
}

struct intercept_block *intercept_block_new(const struct path_space *space, const struct dataset *data,
                                            const struct quadrature *grid, const double *x)
{
    if (!suits(space))
        return NULL;
    const struct model *model = space->model;
    size_t classes = model->classes, thresholds = space->thresholds, size = classes * thresholds;
    struct intercept_block *block = g_new(struct intercept_block, 1);
    *block = (struct intercept_block){
        .space = space, layout_new(model, data, DETAIL_TRAITS), classes, thresholds, grid->axis->count};
    struct arena *arena = &block->arena;
    struct point point = point_new(model, arena);
    point_move(&point, x);
    block->listed = ARENA_NEW(arena, bool, model->coordinates);
    block->rate = ARENA_NEW(arena, double, size);
    if (!find_rates(block, x, point.cell) || !find_posteriors(block, grid, point.cell)) {
        intercept_block_free(block);
        return NULL;
    }
    block->slope = ARENA_NEW(arena, double, size);
    block->p = ARENA_NEW(arena, double, (size * block->nodes));
    for (size_t g = 0; g < classes; g++)
        tabulate_class(block, grid->axis, g, point.cell + g * model->slots);
    block->matrix = ARENA_NEW(arena, double, (size * size));
    block->share = ARENA_NEW(arena, double, (PATTERNS_AT_A_TIME * classes));
    block->residual = ARENA_NEW(arena, double, (PATTERNS_AT_A_TIME * size));
    block->spread = ARENA_NEW(arena, double, (PATTERNS_AT_A_TIME * size));
    block->left = ARENA_NEW(arena, double, (PATTERNS_AT_A_TIME * thresholds));
    block->right = ARENA_NEW(arena, double, (PATTERNS_AT_A_TIME * thresholds));
    return block;
}

void intercept_block_free(struct intercept_block *block)
{
    if (!block)
        return;
    layout_free(block->layout);
    arena_clear(&block->arena);
    g_free(block);
}

const bool *intercept_block_coordinates(const struct intercept_block *block)
{
    return block->listed;
}

/* One pattern's answers, and its sums in one class; each by threshold. */
struct pattern_sums {
    double *given, *score;
    double *mean, *square, *with_total; /* of the probability; the last with their sum, weighted by slope */
};

WITH_VECTOR_CLONES static void add_node(const struct pattern_sums *sums, const double *p, size_t count,
                                        double mass, double away)
{
    double *restrict mean = sums->mean, *restrict square = sums->square, *restrict with = sums->with_total;
#pragma omp simd
    for (size_t t = 0; t < count; t++) {
        double part = mass * p[t];
        mean[t] += part;
        square[t] += part * p[t];
        with[t] += part * away;
    }
}

/* Fills in a pattern's row for one class, and adds the information that it would have at a known trait. */
static void take_class(struct intercept_block *block, const struct pattern_sums *sums, size_t row,
                       size_t class, double *diagonal)
{
    size_t pattern = block->done + row, count = block->thresholds, at = row * block->classes + class;
    const double *mass = block->posterior + (pattern * block->classes + class) * block->nodes,
                 *p = block->p + class * block->nodes * count;
    g_autofree double *total = g_new0(double, block->nodes), *slope = g_new(double, count);
    for (size_t t = 0; t < count; t++)
        slope[t] = sums->given[t] * block->slope[class * count + t];
    double share = 0, centre = 0, variance = 0;
    for (size_t q = 0; q < block->nodes; q++)
        if (mass[q] > NEGLIGIBLE) {
            total[q] = vector_dot(p + q * count, slope, count);
            share += mass[q];
            centre += mass[q] * total[q];
        }
    block->share[at] = share;
    if (share == 0)
        return;
    memset(sums->mean, 0, 3 * count * sizeof(double));
    for (size_t q = 0; q < block->nodes; q++)
        if (mass[q] > NEGLIGIBLE) {
            double away = total[q] - centre / share;
            add_node(sums, p + q * count, count, mass[q] / share, away);
            variance += mass[q] / share * away * away;
        }
    double weight = block->layout->weight[pattern] * share,
           per_sd = variance > 1e-20 ? 1 / sqrt(variance) : 0;
    for (size_t t = 0; t < count; t++) {
        diagonal[class * count + t] += weight * sums->given[t] * (sums->mean[t] - sums->square[t]);
        block->residual[at * count + t] = sums->given[t] * (sums->score[t] - sums->mean[t]);
        block->spread[at * count + t] = sums->given[t] * sums->with_total[t] * per_sd;
    }
}

static void take_patterns(struct intercept_block *block, size_t rows)
{
    const struct layout *layout = block->layout;
    size_t count = block->thresholds, size = block->classes * count;
    g_autofree double *room = g_new(double, 5 * count), *diagonal = g_new0(double, size);
    struct pattern_sums sums = {room, room + count, room + 2 * count, room + 3 * count, room + 4 * count};
    for (size_t row = 0; row < rows; row++) {
        size_t person = layout->person_of[block->done + row];
        for (size_t t = 0; t < count; t++) {
            sums.score[t] = layout->data->item[block->space->threshold[t].item].score[person];
            sums.given[t] = sums.score[t] != SCORE_MISSING;
        }
        for (size_t g = 0; g < block->classes; g++)
            take_class(block, &sums, row, g, diagonal);
    }
    for (size_t i = 0; i < size; i++)
        block->matrix[i * (size + 1)] += diagonal[i];
}

/* Takes from the block of classes g and h the variance of the scores, either `between` the classes or else
 * within one. */
static void subtract_products(struct intercept_block *block, size_t rows, size_t g, size_t h, bool between)
{
    size_t count = block->thresholds, size = block->classes * count, used = 0;
    const double *vectors = between ? block->residual : block->spread;
    for (size_t row = 0; row < rows; row++) {
        const double *share = block->share + row * block->classes, *own = vectors + row * size;
        double part = share[g] * (between ? (g == h) - share[h] : 1);
        /* Shares lack their negligible nodes, so a certain class falls a little short of 1. */
        if (fabs(part) < 100 * NEGLIGIBLE)
            continue;
        for (size_t t = 0; t < count; t++)
            block->left[used * count + t] =
                block->layout->weight[block->done + row] * part * own[g * count + t];
        memcpy(block->right + used++ * count, own + h * count, count * sizeof(double));
    }
    if (used)
        fastest_blas()->gemm(CblasRowMajor, CblasTrans, CblasNoTrans, (int)count, (int)count, (int)used, -1,
                             block->left, (int)count, block->right, (int)count, 1,
                             block->matrix + (g * size + h) * count, (int)size);
}

bool intercept_block_advance(struct intercept_block *block, double deadline)
{
    while (block->done < block->layout->patterns) {
        size_t rows = MIN(PATTERNS_AT_A_TIME, block->layout->patterns - block->done);
        take_patterns(block, rows);
        for (size_t g = 0; g < block->classes; g++) {
            subtract_products(block, rows, g, g, false);
            for (size_t h = 0; h <= g; h++)
                subtract_products(block, rows, g, h, true);
        }
        block->done += rows;
        if (clock_seconds() > deadline)
            break;
    }
    return block->done == block->layout->patterns;
}

void intercept_block_fill(const struct intercept_block *block, double *information)
{
    const struct threshold *threshold = block->space->threshold;
    size_t count = block->thresholds, size = block->classes * count,
           coordinates = block->space->model->coordinates;
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j <= i; j++) {
            size_t row = threshold[i % count].at[i / count], column = threshold[j % count].at[j / count];
            information[row * coordinates + column] = information[column * coordinates + row] =
                block->rate[i] * block->rate[j] * block->matrix[i * size + j];
        }
}
