/* A short cut for sampling, on a trait whose 2PL or generalized partial credit items everyone answered. Apart
 * from the intercepts passed, a row then depends on the answers only through s, the sum of slope * score. So
 * rows are worked out at even knots of s, and each pattern's message is a cubic through the nearest four.
 *
 * Each knot's row is divided by its likelihood under the trait's normal weights, which leaves a message that
 * changes slowly with s. The log of that divisor is interpolated beside it. */
#pragma once

#include "model/pass/junction.h"

/* The coefficients of 1, t, t^2 and t^3 that each of four knots gives, between the middle two. */
static const double LAGRANGE[4][4] = {
    {0, -1.0 / 3, 0.5, -1.0 / 6}, {1, -0.5, -1, 0.5}, {0, 1, 0.5, -0.5}, {0, -1.0 / 6, 0, 1.0 / 6}};

/* Leaves no knots if too many would be needed, or if the caller wants none. */
static void place_interpolant(const struct pass *pass, const struct vertex *vertex)
{
    const struct columns *columns = &vertex->node->columns;
    const double *cells = cells_of(pass, vertex->class);
    struct interpolant *own = vertex->interpolant;
    double low = 0, high = 0;
    for (size_t c = 0; c < columns->count; c++) {
        double slope = own->slope[c] = (real)cells[columns->slope_slot[c]];
        own->intercept[c] = (real)cells[columns->intercept_slot[c]];
        low += slope < 0 ? slope : 0;
        high += slope < 0 ? 0 : slope; /* unlike fmax, this keeps a NaN */
    }
    /* A cubic errs by the fourth power of the spacing, for each person. */
    double step = fmin(2.2 * pow(pass->layout->people, -0.25), 0.4) /
                  extent_of(pass, vertex->class, vertex->trait).spread;
    double first = floor(low / step) - 2, knots = ceil(high / step) + 3 - first;
    own->knots =
        knots <= (double)own->room && step > 1e-6 && step < 1e6 && pass->findings->rough ? (size_t)knots : 0;
    own->low = (real)(first * step);
    own->step = (real)step;
}

INLINE real score_at_knot(const struct interpolant *interpolant, size_t k)
{
    return interpolant->low + interpolant->step * (real)k;
}

/* After the items' table and the kernel. */
static void build_interpolant(const struct vertex *vertex)
{
    const struct item_sums *items = &vertex->node->own;
    const struct interpolant *own = vertex->interpolant;
    size_t width = vertex->width;
    real *all_wrong = memset(vertex->predictor, 0, width * sizeof(real));
    for (size_t j = 0; j < items->items; j++)
        add_scaled(all_wrong, 1, vertex->table + items->first[j] * width, width);
    for (size_t k = 0; k < own->knots; k++)
        add_scaled(memcpy(own->value + k * width, all_wrong, width * sizeof(real)), score_at_knot(own, k),
                   vertex->theta, width);
    exponentiate(own->value, own->knots, width, own->shift);
    for (size_t k = 0; k < own->knots; k++) {
        real divisor = own->message[k] = dot(own->value + k * width, vertex->weight, width);
        for (size_t v = 0; v < width / LANES; v++)
            ((vector *)(own->value + k * width))[v] *= 1 / divisor;
    }
    VECTORIZED_ACROSS_ROWS
    for (size_t k = 0; k < own->knots; k++)
        own->shift[k] += real_log(own->message[k]);
    if (vertex->junction == JUNCTION_KERNEL)
        send_message(vertex, vertex->work, own->knots, own->value, own->message);
}

/* Finds each pattern's first knot, and the weights of its four in the cubic and in its derivative. */
static void place_patterns(const struct interpolant *interpolant, const real *score, struct placing *placing)
{
    real per_step = 1 / interpolant->step, low = interpolant->low;
    VECTORIZED_ACROSS_ROWS
    for (size_t r = 0; r < BATCH; r++) {
        real at = (score[r] - low) * per_step - 1;
        placing->knot[r] = (int32_t)at;
        real t = at - (real)placing->knot[r];
        EACH (j, 4) {
            const double *c = LAGRANGE[j];
            placing->weight[j][r] = (real)c[0] + t * ((real)c[1] + t * ((real)c[2] + t * (real)c[3]));
            placing->rate[j][r] = per_step * ((real)c[1] + t * (2 * (real)c[2] + t * 3 * (real)c[3]));
        }
    }
}

INLINE void interpolate_tile(int size, size_t at, size_t stride, const struct placing *placing, size_t count,
                             const vector *knots, vector *out)
{
    for (size_t r = 0; r < count; r++)
        EACH_WIDE (w, size) {
            wide sum = {0};
            EACH (j, 4)
                sum +=
                    placing->weight[j][r] * load_wide(knots + (placing->knot[r] + j) * stride + at, size, w);
            store_wide(out + r * stride + at, size, w, sum);
        }
}

static void interpolate_up(const struct vertex *vertex, struct batch batch)
{
    const struct columns *columns = &vertex->node->columns;
    const struct interpolant *own = vertex->interpolant;
    const struct shard_rows *work = &vertex->work[batch.shard];
    struct placing *placing = work->placing;
    _Alignas(vector) real score[BATCH] = {0};
    add_columns(columns->passed, columns->count, own->slope, batch.first, score);
    add_columns(columns->passed, columns->count, own->intercept, batch.first,
                memset(work->shift, 0, sizeof score));
    place_patterns(own, score, placing);
    for (size_t r = 0; r < batch.count; r++) {
        const real *shift = own->shift + placing->knot[r];
        real sum = 0, rate = 0;
        /* The weights sum to 1, and the shifts are large beside their differences. */
        EACH (j, 3) {
            sum += placing->weight[j][r] * (shift[j] - shift[3]);
            rate += placing->rate[j][r] * (shift[j] - shift[3]);
        }
        work->shift[r] += shift[3] + sum;
        placing->shift_rate[r] = rate;
    }
    real *message = work->message;
    if (vertex->junction == JUNCTION_TOP) {
        for (size_t r = 0; r < BATCH; r++)
            message[r] = 1;
        return;
    }
    BY_TILES(vertex->parent_width, interpolate_tile, placing, batch.count, (const vector *)own->message,
             (vector *)message)
    /* A cubic may dip below 0 in a far tail. */
    VECTORIZED_ACROSS_ROWS
    for (size_t i = 0; i < batch.count * vertex->parent_width; i++)
        message[i] = real_max(message[i], TINY);
}

/* Adds each pattern's ratio of mass to message to its knots', and multiplies it by the message's rate. */
INLINE void return_tile(int size, size_t at, size_t stride, const struct placing *placing, size_t count,
                        const vector *knots, vector *knot_ratio, vector *ratio)
{
    for (size_t r = 0; r < count; r++)
        EACH_WIDE (w, size) {
            wide own = load_wide(ratio + r * stride + at, size, w), rate = {0};
            size_t first = placing->knot[r] * stride + at;
            EACH (j, 4) {
                rate += placing->rate[j][r] * load_wide(knots + first + j * stride, size, w);
                add_wide(knot_ratio + first + j * stride, size, w, placing->weight[j][r] * own);
            }
            store_wide(ratio + r * stride + at, size, w, own * rate);
        }
}

static void return_to_knots(const struct vertex *vertex, const struct shard_rows *work, size_t count,
                            const real *mass, real *by_score)
{
    size_t out = vertex->parent_width;
    real *ratio = work->ratio;
    const real *message = work->message;
    VECTORIZED_ACROSS_ROWS
    for (size_t i = 0; i < count * out; i++)
        ratio[i] = mass[i] / message[i];
    BY_TILES(out, return_tile, work->placing, count, (const vector *)vertex->interpolant->message,
             (vector *)work->knot_ratio, (vector *)ratio)
    for (size_t r = 0; r < count; r++)
        by_score[r] += sum_of(ratio + r * out, out);
}

static void interpolate_down(const struct pass *pass, const struct vertex *vertex, struct batch batch,
                             const real *mass)
{
    const struct columns *columns = &vertex->node->columns;
    const struct shard_rows *work = &vertex->work[batch.shard];
    const struct placing *placing = work->placing;
    /* At any trait, a pattern's mass sums to that of its class. It is 0 past the batch's end. */
    const real *total = pass->shard[batch.shard].by_class + vertex->class * BATCH;
    _Alignas(vector) real by_score[BATCH];
    VECTORIZED_ACROSS_ROWS
    for (size_t r = 0; r < BATCH; r++)
        by_score[r] = total[r] * placing->shift_rate[r];
    if (vertex->junction == JUNCTION_KERNEL)
        return_to_knots(vertex, work, batch.count, mass, by_score);
    for (size_t r = 0; vertex->junction == JUNCTION_TOP && r < batch.count; r++)
        EACH (j, 4)
            work->knot_ratio[placing->knot[r] + j] += placing->weight[j][r] * total[r];
    tally_columns(columns->passed, columns->count, by_score, batch.first, work->by_column);
    tally_columns(columns->passed, columns->count, total, batch.first,
                  work->by_column + columns->count * LANES);
}

static void clear_interpolant(const struct vertex *vertex, const struct shard_rows *work)
{
    memset(work->knot_ratio, 0,
           (vertex->interpolant->knots + GRID_MULTIPLE) * vertex->parent_width * sizeof(real));
    memset(work->by_column, 0, 2 * vertex->node->columns.count * sizeof(vector));
}

static void merge_interpolant(const struct vertex *vertex, const struct shard_rows *total,
                              const struct shard_rows *work)
{
    add_scaled(total->knot_ratio, 1, work->knot_ratio,
               round_up(vertex->interpolant->knots, GRID_MULTIPLE) * vertex->parent_width);
    add_scaled(total->by_column, 1, work->by_column, 2 * vertex->node->columns.count * LANES);
}

/* Adds to the counts of each item's lowest category, and to the gradients of the slopes, the intercepts and
 * the kernel. Returns the rest of the extent's gradient. */
static struct extent pull_back_interpolant(const struct pass *pass, const struct vertex *vertex,
                                           const struct shard_rows *total)
{
    const struct columns *columns = &vertex->node->columns;
    const struct item_sums *items = &vertex->node->own;
    const struct interpolant *own = vertex->interpolant;
    size_t width = vertex->width;
    real *people = memset(vertex->predictor, 0, width * sizeof(real)),
         *scored = memset(vertex->predictor_gradient, 0, width * sizeof(real));
    for (size_t first = 0; first < own->knots; first += BATCH) {
        size_t count = MIN(BATCH, own->knots - first);
        return_message(pass, vertex, total, count, own->value + first * width,
                       total->knot_ratio + first * vertex->parent_width);
        for (size_t k = 0; k < count; k++) {
            add_scaled(people, 1, total->posterior + k * width, width);
            add_scaled(scored, score_at_knot(own, first + k), total->posterior + k * width, width);
        }
    }
    for (size_t j = 0; j < items->items; j++)
        add_scaled(total->counts + items->first[j] * width, 1, people, width);
    double *gradient = pass->findings->gradient + model_cell(pass->model, vertex->class, 0);
    for (size_t c = 0; c < columns->count; c++) {
        gradient[columns->slope_slot[c]] += lane_sum(((const vector *)total->by_column)[c]);
        gradient[columns->intercept_slot[c]] +=
            lane_sum(((const vector *)total->by_column)[columns->count + c]);
    }
    return (struct extent){sum_of(scored, width), dot(scored, vertex->standard, width)};
}
