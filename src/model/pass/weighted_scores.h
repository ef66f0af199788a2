/* A short cut for one trait and 2PL or generalized partial credit items. Someone who answered them all has
 * the log-likelihood (sum of intercepts passed) + f(s), where s is the sum of slope * score and f is smooth.
 * So f is integrated at a few hundred even knots, and each person costs one cubic interpolation rather than a
 * grid. */
#pragma once

#include "model/pass/interpolation.h"

#include <string.h>

static double knot_score(const struct knots *knots, size_t k)
{
    return knots->low + knots->step * ((double)k - 1);
}

static void place_knots(const struct pass *pass, struct knots *knots)
{
    const struct model *model = pass->model;
    double low = -1e-3, high = 1e-3;
    for (size_t i = 0; i < model->items; i++) {
        double slope = knots->slopes[i] = (real)pass->cells[slope_slot(&model->item[i], 0)];
        low += fmin(slope, 0) * (model->item[i].categories - 1);
        high += fmax(slope, 0) * (model->item[i].categories - 1);
    }
    knots->low = low;
    knots->step = (high - low) / (double)(knots->count - 3);
}

static void build_knots(const struct pass *pass, struct knots *knots)
{
    const struct vertex *vertex = pass->vertex;
    size_t width = vertex->width, count = knots->count;
    place_knots(pass, knots);
    memset(knots->all_wrong, 0, width * sizeof(double));
    for (size_t i = 0; i < pass->model->items; i++)
        for (size_t q = 0; q < width; q++)
            knots->all_wrong[q] += vertex->table[vertex->node->own.first[i] * width + q];
    /* The logs are large and neighbouring knots get subtracted, so this much is always in double precision.
     */
    for (size_t k = 0, peak = 0; k < count; k++) {
        double score = knot_score(knots, k), *wrong = knots->all_wrong;
        while (peak + 1 < width &&
               score * vertex->theta[peak + 1] + wrong[peak + 1] >= score * vertex->theta[peak] + wrong[peak])
            peak++;
        double top = knots->f[k] = score * vertex->theta[peak] + wrong[peak];
        VECTORIZED
        for (size_t q = 0; q < width; q++)
            knots->value[k * width + q] = (real)(score * vertex->theta[q] + wrong[q] - top);
    }
    VECTORIZED_ACROSS_ROWS
    for (size_t i = 0; i < count * width; i++)
        knots->value[i] = real_exp(knots->value[i]);
    real *weighted_theta = vertex->predictor;
    for (size_t q = 0; q < width; q++)
        weighted_theta[q] = vertex->weight[q] * vertex->theta[q];
    for (size_t k = 0; k < count; k++) {
        knots->f[k] += log(knots->sum[k] = dot(knots->value + k * width, vertex->weight, width));
        knots->mean[k] = dot(knots->value + k * width, weighted_theta, width) / knots->sum[k];
    }
    for (size_t k = 0; k + 3 < count; k++)
        for (int power = 0; power < 4; power++)
            knots->cubic[k][power] = LAGRANGE[0][power] * knots->f[k] + LAGRANGE[1][power] * knots->f[k + 1] +
                                     LAGRANGE[2][power] * knots->f[k + 2] +
                                     LAGRANGE[3][power] * knots->f[k + 3];
}

/* Adds this shard's share of the people to its totals. */
static void interpolate_people(const struct pass *pass, size_t index)
{
    const struct weighted_scores *scores = &pass->layout->weighted;
    const struct knots *knots = pass->knots;
    struct shard *shard = &pass->shard[index];
    size_t items = pass->model->items, batches = scores->persons / BATCH, intervals = knots->count - 3;
    memset(shard->powers, 0, intervals * sizeof *shard->powers);
    memset(shard->by_slope, 0, items * sizeof(vector));
    double per_step = 1 / knots->step, low = knots->low, last = (double)intervals - 1;
    for (size_t b = batches * index / pass->shards; b < batches * (index + 1) / pass->shards; b++) {
        _Alignas(vector) real score[BATCH] = {0};
        const double *weight = scores->weight + b * BATCH;
        add_columns(scores->score, items, knots->slopes, b * BATCH * items, score);
        int interval[BATCH];
        double along[BATCH];
        VECTORIZED
        for (size_t r = 0; r < BATCH; r++) {
            /* Those with a missing answer have no weight, and a score that may lie anywhere. */
            double at = weight[r] > 0 ? (score[r] - low) * per_step : 0;
            interval[r] = (int)(at < last ? at : last);
            along[r] = at - interval[r];
        }
        for (size_t r = 0; r < BATCH; r++) {
            double t = along[r], wt = weight[r] * t, *powers = shard->powers[interval[r]];
            const double *c = knots->cubic[interval[r]];
            score[r] = (real)(weight[r] * per_step * (c[1] + t * (2 * c[2] + t * 3 * c[3])));
            powers[0] += weight[r];
            powers[1] += wt;
            powers[2] += wt * t;
            powers[3] += wt * t * t;
        }
        if (pass->findings->gradient)
            tally_columns(scores->score, items, score, b * BATCH * items, shard->by_slope);
    }
    for (size_t k = 0; k < intervals; k++)
        for (int power = 0; power < 4; power++)
            shard->loglik += shard->powers[k][power] * knots->cubic[k][power];
}

/* How the log-likelihood changes as the lowest knot moves, and as the step grows. It would not change at all
 * if the interpolation were exact, but an optimizer needs the gradient of the function that it is given. */
struct knot_motion {
    double by_low, by_step;
};

/* The part that comes from people sliding between the knots. */
static struct knot_motion slide_people(const struct pass *pass, const struct knots *knots)
{
    struct knot_motion motion = {0};
    for (const struct shard *shard = pass->shard; shard < pass->shard + pass->shards; shard++)
        for (size_t k = 0; k + 3 < knots->count; k++)
            for (int power = 1; power < 4; power++) {
                double rate = power * knots->cubic[k][power] / knots->step, *sums = shard->powers[k];
                motion.by_low -= rate * sums[power - 1];
                motion.by_step -= rate * ((double)k * sums[power - 1] + sums[power]);
            }
    return motion;
}

static double pull_back_motion(const struct knots *knots, struct knot_motion motion, double slope)
{
    double by_range = motion.by_step / (double)(knots->count - 3);
    return slope < 0 ? motion.by_low - by_range : by_range;
}

/* Adds to the counts of each item's lowest category and to the slopes' gradient; returns the rest of the
 * extent's gradient. */
static struct extent pull_back_knots(const struct pass *pass, const struct knots *knots, real *counts)
{
    const struct vertex *vertex = pass->vertex;
    size_t width = vertex->width;
    real *people = vertex->predictor, *scored = vertex->predictor_gradient;
    memset(people, 0, width * sizeof(real));
    memset(scored, 0, width * sizeof(real));
    struct knot_motion motion = slide_people(pass, knots);
    for (size_t k = 0; k < knots->count; k++) {
        double mass = 0;
        for (size_t l = 0; l < pass->shards; l++)
            for (size_t j = k + 4 > knots->count ? k + 4 - knots->count : 0; j < 4 && j <= k; j++)
                for (int power = 0; power < 4; power++)
                    mass += LAGRANGE[j][power] * pass->shard[l].powers[k - j][power];
        add_scaled(people, (real)(mass / knots->sum[k]), knots->value + k * width, width);
        add_scaled(scored, (real)(mass / knots->sum[k] * knot_score(knots, k)), knots->value + k * width,
                   width);
        motion.by_low += mass * knots->mean[k];
        motion.by_step += mass * knots->mean[k] * ((double)k - 1);
    }
    for (size_t q = 0; q < width; q++) {
        people[q] *= vertex->weight[q];
        scored[q] *= vertex->weight[q];
    }
    for (size_t i = 0; i < pass->model->items; i++) {
        add_scaled(counts + vertex->node->own.first[i] * width, 1, people, width);
        const struct model_item *item = &pass->model->item[i];
        double *gradient = pass->findings->gradient + slope_slot(item, 0);
        *gradient += (item->categories - 1) * pull_back_motion(knots, motion, knots->slopes[i]);
        for (size_t l = 0; l < pass->shards; l++)
            *gradient += lane_sum(((const vector *)pass->shard[l].by_slope)[i]);
    }
    return (struct extent){sum_of(scored, width), dot(scored, vertex->standard, width)};
}
