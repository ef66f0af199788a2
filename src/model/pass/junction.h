/* Between a trait's own nodes and its parent's, in both directions, for each sort of junction. */
#pragma once

#include "model/pass/covariates.h"

static void send_message(const struct vertex *vertex, const struct shard_rows *work, size_t count,
                         const real *value, real *message)
{
    size_t width = vertex->width, out = vertex->parent_width;
    switch (vertex->junction) {
    case JUNCTION_TOP:
        for (size_t r = 0; r < count; r++)
            message[r] = dot(value + r * width, top_weights(vertex, work, r), width);
        return;
    case JUNCTION_KERNEL:
        matrix_product((struct strided){value, width, 1}, count, width, vertex->kernel, out, false, message);
        break;
    case JUNCTION_SPECIFIC:
        for (size_t r = 0; r < count; r++)
            for (size_t v = 0; v < out / LANES; v++) {
                vector sum = {0};
                for (size_t s = 0; s < vertex->axis->count; s++)
                    sum += vertex->weight[s] * ((const vector *)(value + r * width + s * out))[v];
                ((vector *)(message + r * out))[v] = sum;
            }
        break;
    }
    /* The way down divides by it. */
    VECTORIZED_ACROSS_ROWS
    for (size_t i = 0; i < count * out; i++)
        message[i] += TINY;
}

/* Sets the posterior in `work`, from the ratio of each row's mass to its message. */
static void return_message(const struct pass *pass, const struct vertex *vertex,
                           const struct shard_rows *work, size_t count, const real *value, const real *ratio)
{
    size_t width = vertex->width, out = vertex->parent_width;
    real *posterior = work->posterior;
    switch (vertex->junction) {
    case JUNCTION_TOP:
        for (size_t r = 0; r < count; r++)
            for (size_t v = 0, i = r * width / LANES; v < width / LANES; v++, i++)
                ((vector *)posterior)[i] =
                    ratio[r] * ((const vector *)top_weights(vertex, work, r))[v] * ((const vector *)value)[i];
        break;
    case JUNCTION_KERNEL:
        if (pass->findings->gradient)
            matrix_product((struct strided){ratio, 1, out}, out, count, value, width, true,
                           work->kernel_gradient);
        matrix_product((struct strided){ratio, out, 1}, count, out, vertex->kernel_by_parent, width, false,
                       posterior);
        VECTORIZED_ACROSS_ROWS
        for (size_t i = 0; i < count * width; i++)
            posterior[i] *= value[i];
        break;
    case JUNCTION_SPECIFIC:
        for (size_t r = 0, i = 0; r < count; r++)
            for (size_t s = 0; s < vertex->axis->count; s++)
                for (size_t v = 0; v < out / LANES; v++, i++)
                    ((vector *)posterior)[i] = vertex->weight[s] * ((const vector *)(ratio + r * out))[v] *
                                               ((const vector *)value)[i];
        break;
    }
}
