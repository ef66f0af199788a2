/* The inner loops. Each works on rows of `width` numbers, a tile of a few vectors at a time, with the tile's
 * size known to the compiler so that it stays in registers. */
#pragma once

#include "model/layout.h"
#include "model/pass/real.h"

enum { WIDEST_TILE = 8, PRODUCT_ROWS = 4 };

#define TILE_CASE(size, kernel, ...)                                                                         \
    case size: kernel(size, at_, stride_, __VA_ARGS__); break;

/* Calls kernel(tile size, first vector, vectors in a row, ...) for each tile of a row. */
#define BY_TILES(width, kernel, ...)                                                                         \
    for (size_t at_ = 0, stride_ = (width) / LANES; at_ < stride_; at_ += WIDEST_TILE)                       \
        switch (MIN(stride_ - at_, WIDEST_TILE)) {                                                           \
            TILE_CASE(1, kernel, __VA_ARGS__)                                                                \
            TILE_CASE(2, kernel, __VA_ARGS__)                                                                \
            TILE_CASE(3, kernel, __VA_ARGS__)                                                                \
            TILE_CASE(4, kernel, __VA_ARGS__)                                                                \
            TILE_CASE(5, kernel, __VA_ARGS__)                                                                \
            TILE_CASE(6, kernel, __VA_ARGS__)                                                                \
            TILE_CASE(7, kernel, __VA_ARGS__)                                                                \
            TILE_CASE(8, kernel, __VA_ARGS__)                                                                \
        }

/* Fills the joined entries of a table from the given ones. */
static void join_entries(const struct sums *sums, real *table, size_t width)
{
    size_t stride = width / LANES;
    vector *rows = (vector *)table;
    for (size_t e = sums->given; e < sums->entries; e++) {
        const uint32_t *parts = sums->joined[e - sums->given];
        const vector *left = rows + parts[0] * stride, *right = rows + parts[1] * stride;
        for (size_t v = 0; v < stride; v++)
            rows[e * stride + v] = left[v] + right[v];
    }
}

/* The reverse: hands the counts of the joined entries back to the given ones. */
static void split_counts(const struct sums *sums, real *counts, size_t width)
{
    size_t stride = width / LANES;
    vector *rows = (vector *)counts;
    for (size_t e = sums->entries; e-- > sums->given;) {
        const uint32_t *parts = sums->joined[e - sums->given];
        vector *left = rows + parts[0] * stride, *right = rows + parts[1] * stride;
        for (size_t v = 0; v < stride; v++) {
            vector count = rows[e * stride + v];
            left[v] += count;
            right[v] += count;
        }
    }
}

INLINE void gather_tile(int size, size_t at, size_t stride, const size_t *start, const uint32_t *entry,
                        size_t count, const vector *table, vector *out)
{
    for (size_t r = 0; r < count; r++) {
        vector sum[WIDEST_TILE];
        EACH (v, size)
            sum[v] = (vector){0};
        for (size_t e = start[r], end = start[r + 1]; e < end; e++)
            EACH (v, size)
                sum[v] += table[entry[e] * stride + at + v];
        EACH (v, size)
            out[r * stride + at + v] = sum[v];
    }
}

/* Adds up the table entries of `count` rows. */
static void gather(const struct sums *sums, size_t first, size_t count, const real *table, size_t width,
                   real *out)
{
    BY_TILES(width, gather_tile, sums->start + first, sums->entry, count, (const vector *)table,
             (vector *)out)
}

INLINE void scatter_tile(int size, size_t at, size_t stride, const size_t *start, const uint32_t *entry,
                         size_t count, const vector *rows, vector *counts)
{
    for (size_t r = 0; r < count; r++) {
        vector row[WIDEST_TILE];
        EACH (v, size)
            row[v] = rows[r * stride + at + v];
        for (size_t e = start[r], end = start[r + 1]; e < end; e++) {
            vector *to = counts + entry[e] * stride + at;
            EACH (v, size)
                to[v] += row[v];
        }
    }
}

/* Adds each row to the counts of its entries. */
static void scatter(const struct sums *sums, size_t first, size_t count, const real *rows, size_t width,
                    real *counts)
{
    BY_TILES(width, scatter_tile, sums->start + first, sums->entry, count, (const vector *)rows,
             (vector *)counts)
}

/* Turns rows of logs into rows with a largest value of 1, and notes the log of what was divided out. */
static void exponentiate(real *rows, size_t count, size_t width, real *shift)
{
    for (size_t r = 0; r < count; r++) {
        vector *row = (vector *)(rows + r * width), top = row[0];
        for (size_t v = 1; v < width / LANES; v++)
            top = vector_max(top, row[v]);
        top = lane_max(top);
        for (size_t v = 0; v < width / LANES; v++)
            row[v] -= top;
        shift[r] = top[0];
    }
    VECTORIZED
    for (size_t i = 0; i < count * width; i++)
        rows[i] = real_exp(rows[i]);
}

/* A child's messages, or the mass sent back to it, and which of its rows each of the parent's uses. */
struct factor {
    real *rows;
    const real *shift;
    const uint32_t *row_of;
};

INLINE void multiply_tile(int size, size_t at, size_t stride, const struct factor *factor, size_t factors,
                          size_t count, bool fresh, vector *out)
{
    for (size_t r = 0; r < count; r++) {
        vector product[WIDEST_TILE];
        EACH (v, size)
            product[v] = fresh ? (vector){0} + 1 : out[r * stride + at + v];
        for (size_t f = 0; f < factors; f++) {
            const vector *from = (const vector *)factor[f].rows + factor[f].row_of[r] * stride + at;
            EACH (v, size)
                product[v] *= from[v];
        }
        EACH (v, size)
            out[r * stride + at + v] = product[v];
    }
}

/* Multiplies rows by their factors, or if `fresh`, sets them to the product. */
static void multiply_factors(const struct factor *factor, size_t factors, size_t count, size_t width,
                             bool fresh, real *rows, real *shift)
{
    BY_TILES(width, multiply_tile, factor, factors, count, fresh, (vector *)rows)
    for (size_t r = 0; r < count; r++) {
        real sum = fresh ? 0 : shift[r];
        for (size_t f = 0; f < factors; f++)
            sum += factor[f].shift[factor[f].row_of[r]];
        shift[r] = sum;
    }
}

INLINE void distribute_tile(int size, size_t at, size_t stride, const struct factor *factor, size_t factors,
                            size_t count, const vector *rows)
{
    for (size_t r = 0; r < count; r++) {
        vector row[WIDEST_TILE];
        EACH (v, size)
            row[v] = rows[r * stride + at + v];
        for (size_t f = 0; f < factors; f++) {
            vector *to = (vector *)factor[f].rows + factor[f].row_of[r] * stride + at;
            EACH (v, size)
                to[v] += row[v];
        }
    }
}

/* Adds each row to its row of every factor. */
static void distribute(const struct factor *factor, size_t factors, size_t count, size_t width,
                       const real *rows)
{
    BY_TILES(width, distribute_tile, factor, factors, count, (const vector *)rows)
}

/* Adds weighted columns of bytes, from row `first`, to a whole batch of numbers. */
static void add_columns(const uint8_t *const *column, size_t columns, const real *weight, size_t first,
                        real *batch)
{
    for (size_t at = 0; at < BATCH; at += WIDEST_TILE * LANES) {
        vector sum[WIDEST_TILE];
        EACH (v, WIDEST_TILE)
            sum[v] = ((vector *)(batch + at))[v];
        for (size_t c = 0; c < columns; c++)
            EACH (v, WIDEST_TILE)
                sum[v] += weight[c] * widen(column[c] + first + at + v * LANES);
        EACH (v, WIDEST_TILE)
            ((vector *)(batch + at))[v] = sum[v];
    }
}

/* The reverse: adds to each column's vector, whose lanes then sum to its dot product with the batch. */
static void tally_columns(const uint8_t *const *column, size_t columns, const real *batch, size_t first,
                          real *tally)
{
    for (size_t c = 0; c < columns; c++) {
        vector sum[2] = {((vector *)tally)[c]};
        EACH (v, BATCH / LANES)
            sum[v % 2] += ((const vector *)batch)[v] * widen(column[c] + first + v * LANES);
        ((vector *)tally)[c] = sum[0] + sum[1];
    }
}

/* The left side of a matrix product, which its strides may transpose. */
struct strided {
    const real *at;
    size_t row_step, column_step;
};

INLINE void product_tile(int size, size_t at, size_t stride, struct strided a, size_t rows, size_t inner,
                         const vector *b, bool add, vector *c)
{
    for (size_t r = 0; r < rows; r += PRODUCT_ROWS) {
        vector sum[PRODUCT_ROWS][3];
        EACH (i, PRODUCT_ROWS)
            EACH (v, size)
                sum[i][v] = add ? c[(r + i) * stride + at + v] : (vector){0};
        const real *left = a.at + r * a.row_step;
        const vector *right = b + at;
        for (size_t k = 0; k < inner; k++, left += a.column_step, right += stride)
            EACH (i, PRODUCT_ROWS)
                EACH (v, size)
                    sum[i][v] += left[i * a.row_step] * right[v];
        EACH (i, PRODUCT_ROWS)
            EACH (v, size)
                c[(r + i) * stride + at + v] = sum[i][v];
    }
}

/* c = a b, or c += a b; both have room for a multiple of PRODUCT_ROWS rows. At these sizes, a few dozen
 * a side, BLAS spends as long packing its operands as multiplying them. */
static void matrix_product(struct strided a, size_t rows, size_t inner, const real *b, size_t width, bool add,
                           real *c)
{
    for (size_t at_ = 0, stride_ = width / LANES, size; at_ < stride_; at_ += size)
        switch (size = stride_ - at_ == 4 ? 2 : MIN(stride_ - at_, 3)) {
            TILE_CASE(1, product_tile, a, rows, inner, (const vector *)b, add, (vector *)c)
            TILE_CASE(2, product_tile, a, rows, inner, (const vector *)b, add, (vector *)c)
            TILE_CASE(3, product_tile, a, rows, inner, (const vector *)b, add, (vector *)c)
        }
}
