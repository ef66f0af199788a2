#include "estimate/checks/overall/margin_covariance.h"

#include "base/pool.h"
#include "base/vector.h"
#include "estimate/blas.h"
#include "estimate/checks/overall/points.h"

#include <string.h>

enum { SHARDS = 4 };

/* Fewer multiplications than this in a product do not repay loading OpenBLAS. */
static const double SMALL_PRODUCT = 2e5;

struct margin_covariance {
    const struct margins *margins;
    const double *mean;
    size_t blocks;
    struct point_block *block;
    const struct blas *blas;
    double *room; /* by shard, then margin */

    /* The covariances of noise times noise, each between two margins of the same two items. */
    size_t noises;
    struct noise {
        uint32_t row, column;
        double value;
    } * noise;
};

double margin_covariance_cost(const struct margins *margins)
{
    double cost = 0;
    for (size_t g = 0; g < margins->groups; g++) {
        const struct margin_group *group = &margins->group[g];
        double rate = points_rate(margins, g);
        for (const struct margin_form *form = group->form; form < group->form + group->forms; form++)
            cost += 2 * rate * form->people * (double)(form->items * form->items);
    }
    return cost;
}

static void add_noises(const struct implied *implied, size_t a, size_t b, GArray *noises)
{
    const struct margins *margins = implied->margins;
    const double *square_weight = margins->group[implied->group].square_weight;
    size_t i = margins->item_of[a], j = margins->item_of[b], offset = implied->group * margins->count;
    size_t row = margin_of_pair(margins, a, b);
    for (size_t c = margins->first_contrast[i]; square_weight[row] > 0 && c < margins->first_contrast[i + 1];
         c++)
        for (size_t d = margins->first_contrast[j]; d < margins->first_contrast[j + 1]; d++) {
            double value = implied_noise(implied, a, c, b, d);
            struct noise noise = {offset + row, offset + margin_of_pair(margins, c, d),
                                  square_weight[row] * (a == c && b == d ? fmax(value, 1e-12) : value)};
            g_array_append_val(noises, noise);
        }
}

struct margin_covariance *margin_covariance_new(const struct implied *implied, const double *mean,
                                                struct arena *arena)
{
    const struct margins *margins = implied->margins;
    g_autoptr(GArray) blocks = g_array_new(false, false, sizeof(struct point_block));
    g_autoptr(GArray) noises = g_array_new(false, false, sizeof(struct noise));
    for (size_t g = 0; g < margins->groups; g++) {
        points_add_blocks(&implied[g], blocks, arena);
        for (size_t a = 0; a < margins->contrasts; a++)
            for (size_t b = 0; b < a; b++)
                add_noises(&implied[g], a, b, noises);
    }
    struct margin_covariance covariance = {
        margins,         mean,
        blocks->len,     ARENA_COPY(arena, (struct point_block *)blocks->data, blocks->len),
        &reference_blas, ARENA_NEW(arena, double, (SHARDS * margins->groups * margins->count)),
        noises->len,     ARENA_COPY(arena, (struct noise *)noises->data, noises->len)};
    double work = 0;
    for (const struct point_block *block = covariance.block; block < covariance.block + blocks->len; block++)
        work += (double)(2 * (block->points + block->forms) * block->contrasts * block->contrasts);
    if (work > SMALL_PRODUCT)
        covariance.blas = fastest_blas();
    return ARENA_COPY(arena, &covariance, 1);
}

void margin_covariance_metric(const struct margin_covariance *covariance, double *metric)
{
    const struct margins *margins = covariance->margins;
    for (size_t row = 0; row < margins->groups * margins->count; row++) {
        double square_weight = margins->group[row / margins->count].square_weight[row % margins->count];
        double share = covariance->mean[row];
        bool single = row % margins->count < margins->singles && square_weight > 0;
        metric[row] = single ? 1 / (square_weight * fmax(share * (1 - share), 1e-12)) : 0;
    }
    for (const struct noise *noise = covariance->noise; noise < covariance->noise + covariance->noises;
         noise++)
        if (noise->row == noise->column)
            metric[noise->row] = 1 / noise->value;
}

/* One block's part of a product. Vectors by margin are those of its group. */
struct block_product {
    const struct margin_covariance *covariance;
    const struct point_block *block;
    const double *vector, *mean;
    double *product;
    double *pairs, *centres; /* square, by contrast: the vector's pairs, and those times their means */
    double *by_point;        /* by point, then contrast */
    double *by_form;         /* by form, then contrast */
    double *centre, *total;  /* by form */
    double *singles;         /* of the vector, in the block's order */
};

static void gather_pairs(const struct block_product *work)
{
    const struct point_block *block = work->block;
    size_t width = block->contrasts;
    for (size_t a = 0; a < width; a++) {
        size_t row = margin_of_pair(work->covariance->margins, block->contrast[a], 0);
        work->pairs[a * width + a] = work->centres[a * width + a] = 0;
        for (size_t b = 0; b < a; b++) {
            size_t margin = row + block->contrast[b];
            work->pairs[a * width + b] = work->pairs[b * width + a] = work->vector[margin];
            work->centres[a * width + b] = work->centres[b * width + a] =
                work->vector[margin] * work->mean[margin];
        }
    }
}

static void scatter_pairs(const struct block_product *work)
{
    const struct point_block *block = work->block;
    size_t width = block->contrasts;
    for (size_t a = 0; a < width; a++) {
        size_t row = margin_of_pair(work->covariance->margins, block->contrast[a], 0);
        for (size_t b = 0; b < a; b++) {
            size_t margin = row + block->contrast[b];
            work->product[margin] += work->pairs[a * width + b] + work->pairs[b * width + a] -
                                     work->mean[margin] * work->centres[a * width + b];
        }
    }
}

/* At one point, the vector's sum of margins is a function of each item's own answer, to first order. This
 * takes that function's covariance with the item's singles, and with its contrasts in place of `pull`.
 * `surprise` is how far the sum's mean at the point lies from its mean overall. */
static void add_item(const struct block_product *work, size_t i, const double *p, double *pull,
                     double surprise, double weight)
{
    const struct margins *margins = work->covariance->margins;
    double *const *contrast = margins->group[work->block->group].contrast + margins->first_contrast[i];
    size_t first = margins->first_single[i], steps = margins->first_single[i + 1] - first,
           degree = margins_degree(margins, i);
    double effect[MAX_CATEGORIES], mean = 0;
    for (size_t k = 0; k < steps; k++) {
        effect[k] = work->vector[first + k];
        for (size_t a = 0; a < degree; a++)
            effect[k] += pull[a] * (contrast[a][k + 1] - contrast[a][0]);
        mean += p[k] * effect[k];
    }
    for (size_t k = 0; k < steps; k++) {
        effect[k] = p[k] * (effect[k] - mean);
        work->product[first + k] += weight * (effect[k] + surprise * (p[k] - work->mean[first + k]));
    }
    for (size_t a = 0; a < degree; a++) {
        double sum = 0;
        for (size_t k = 0; k < steps; k++)
            sum += effect[k] * (contrast[a][k + 1] - contrast[a][0]);
        pull[a] = weight * sum;
    }
}

/* The same for an item with one contrast, which is nearly every item, in fewer loops. */
static void add_linear_item(const struct block_product *work, size_t i, const double *p, double *pull,
                            double surprise, double weight)
{
    const struct margins *margins = work->covariance->margins;
    size_t first = margins->first_single[i], steps = margins->first_single[i + 1] - first;
    const double *contrast = margins->group[work->block->group].contrast[margins->first_contrast[i]],
                 *own = work->vector + first, *overall = work->mean + first;
    double *product = work->product + first, slope = *pull, lowest = contrast[0], mean = 0, sum = 0;
    for (size_t k = 0; k < steps; k++)
        mean += p[k] * (own[k] + slope * (contrast[k + 1] - lowest));
    for (size_t k = 0; k < steps; k++) {
        double rise = contrast[k + 1] - lowest, effect = p[k] * (own[k] + slope * rise - mean);
        product[k] += weight * (effect + surprise * (p[k] - overall[k]));
        sum += effect * rise;
    }
    *pull = weight * sum;
}

static void add_point(const struct block_product *work, size_t q)
{
    const struct margins *margins = work->covariance->margins;
    const struct point_block *block = work->block;
    size_t width = block->contrasts, form = block->form[q];
    const double *p = block->p + q * block->singles, *mean = block->mean + q * width,
                 *present = block->present + form * width;
    double *pull = work->by_point + q * width, weight = block->weight[q];
    double surprise =
        vector_dot(mean, pull, width) / 2 - work->centre[form] + vector_dot(work->singles, p, block->singles);
    for (size_t n = 0, a = 0; n < block->items; n++) {
        size_t i = block->item[n];
        if (present[a] > 0 && margins_degree(margins, i) == 1)
            add_linear_item(work, i, p, pull + a, surprise, weight);
        else if (present[a] > 0)
            add_item(work, i, p, pull + a, surprise, weight);
        else
            memset(pull + a, 0, margins_degree(margins, i) * sizeof *pull);
        p += margins->first_single[i + 1] - margins->first_single[i];
        a += margins_degree(margins, i);
    }
    vector_add(pull, weight * surprise / 2, mean, width);
    work->total[form] += weight * surprise;
}

/* The mean of the vector's sum of margins, over those that the form has. */
static double form_centre(const struct block_product *work, size_t form)
{
    const struct margins *margins = work->covariance->margins;
    const struct point_block *block = work->block;
    const double *present = block->present + form * block->contrasts;
    double centre = vector_dot(present, work->by_form + form * block->contrasts, block->contrasts) / 2;
    for (const size_t *i = block->item; i < block->item + block->items; i++) {
        for (size_t s = margins->first_single[*i]; s < margins->first_single[*i + 1]; s++)
            centre += *present * work->vector[s] * work->mean[s];
        present += margins_degree(margins, *i);
    }
    return centre;
}

static void multiply_block(const struct block_product *work)
{
    const struct point_block *block = work->block;
    const struct blas *blas = work->covariance->blas;
    int width = (int)block->contrasts, points = (int)block->points, forms = (int)block->forms;
    gather_pairs(work);
    for (size_t s = 0; s < block->singles; s++)
        work->singles[s] = work->vector[block->single[s]];
    blas->gemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, points, width, width, 1, block->mean, width,
               work->pairs, width, 0, work->by_point, width);
    blas->gemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, forms, width, width, 1, block->present, width,
               work->centres, width, 0, work->by_form, width);
    for (size_t f = 0; f < block->forms; f++) {
        work->centre[f] = form_centre(work, f);
        work->total[f] = 0;
    }
    for (size_t q = 0; q < block->points; q++)
        add_point(work, q);
    for (size_t f = 0; f < block->forms; f++)
        for (size_t e = f * block->contrasts; e < (f + 1) * block->contrasts; e++)
            work->by_form[e] = work->total[f] * block->present[e];
    blas->gemm(CblasRowMajor, CblasTrans, CblasNoTrans, width, width, points, 1, work->by_point, width,
               block->mean, width, 0, work->pairs, width);
    blas->gemm(CblasRowMajor, CblasTrans, CblasNoTrans, width, width, forms, 1, work->by_form, width,
               block->present, width, 0, work->centres, width);
    scatter_pairs(work);
}

struct multiplying {
    const struct margin_covariance *covariance;
    const double *vector;
};

static void multiply_shard(void *context, size_t shard)
{
    const struct multiplying *multiplying = context;
    const struct margin_covariance *covariance = multiplying->covariance;
    size_t count = covariance->margins->count, rows = covariance->margins->groups * count;
    double *product = memset(covariance->room + shard * rows, 0, rows * sizeof *product);
    for (size_t b = shard; b < covariance->blocks && !pool_called_off(); b += SHARDS) {
        const struct point_block *block = &covariance->block[b];
        size_t width = block->contrasts, offset = block->group * count;
        g_autofree double *room = g_new(double, (2 * width + block->points + block->forms) * width +
                                                    2 * block->forms + block->singles);
        struct block_product work = {
            covariance,       block,        multiplying->vector + offset, covariance->mean + offset,
            product + offset, .pairs = room};
        work.centres = work.pairs + width * width;
        work.by_point = work.centres + width * width;
        work.by_form = work.by_point + block->points * width;
        work.centre = work.by_form + block->forms * width;
        work.total = work.centre + block->forms;
        work.singles = work.total + block->forms;
        multiply_block(&work);
    }
}

void margin_covariance_multiply(const struct margin_covariance *covariance, const double *vector,
                                double *product)
{
    size_t rows = covariance->margins->groups * covariance->margins->count,
           shards = MIN(SHARDS, covariance->blocks);
    parallel_for(shards, multiply_shard, &(struct multiplying){covariance, vector});
    memset(product, 0, rows * sizeof *product);
    for (size_t shard = 0; shard < shards; shard++)
        vector_add(product, 1, covariance->room + shard * rows, rows);
    for (const struct noise *noise = covariance->noise; noise < covariance->noise + covariance->noises;
         noise++)
        product[noise->row] += noise->value * vector[noise->column];
}
