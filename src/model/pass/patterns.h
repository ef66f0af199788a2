/* The top of a pass: each pattern's likelihood under each class, mixed by the shares. */
#pragma once

#include "base/vector.h"
#include "model/pass/interaction.h"
#include "model/pass/offsets.h"
#include "model/pass/propagation.h"
#include "model/pass/weighted_scores.h"

#include <string.h>

/* The classes that a batch of patterns may belong to. */
struct classes {
    size_t first, end;
};

/* Turns the shifts of the general trait's rows into log(share * likelihood), or NAN for a row that
 * underflowed in every class. */
static void finish_rows(const struct pass *pass, struct batch batch, struct classes classes)
{
    real best[BATCH] = {0};
    size_t at = kept_at(pass->vertex, batch);
    for (size_t g = classes.first; g < classes.end; g++)
        for (size_t r = 0; r < batch.count; r++)
            best[r] = real_max(vertex_of(pass, g, 0)->work[batch.shard].message[at + r], best[r]);
    for (size_t g = classes.first; g < classes.end; g++) {
        const struct shard_rows *work = &vertex_of(pass, g, 0)->work[batch.shard];
        real *shift = work->shift + at, *message = work->message + at;
        real log_share = (real)log(cells_of(pass, g)[SHARE_SLOT]);
        VECTORIZED
        for (size_t r = 0; r < batch.count; r++)
            shift[r] += real_log(real_max(message[r], TINY)) + (best[r] < MIN_TRUSTED ? NAN : log_share);
    }
}

static void finish_shared_rows(const struct pass *pass)
{
    size_t rows = pass->vertex->node->rows, together = pass->layout->class_start ? 1 : pass->model->classes;
    for (size_t g = 0; g < pass->model->classes; g += together)
        for (size_t first = 0; first < rows; first += BATCH)
            finish_rows(pass, (struct batch){0, first, MIN(BATCH, rows - first)},
                        (struct classes){g, g + together});
}

/* Leaves log(share * likelihood) in the shard's by_class. */
static void weigh_classes(const struct pass *pass, struct batch batch, struct classes classes)
{
    const struct node *node = pass->vertex->node;
    const uint32_t *row_of = node->shared ? node->row_of + batch.first : pass->in_order;
    for (size_t g = classes.first; !node->shared && g < classes.end; g++)
        if (pass->model->interactions)
            pass_up_to_plane(pass, g, batch);
        else
            pass_up(pass, vertex_of(pass, g, 0), batch);
    if (!node->shared)
        finish_rows(pass, batch, classes);
    for (size_t g = classes.first; g < classes.end; g++) {
        const real *by_row = vertex_of(pass, g, 0)->work[node->shared ? 0 : batch.shard].shift;
        real *own = pass->shard[batch.shard].by_class + g * BATCH;
        for (size_t r = 0; r < batch.count; r++)
            own[r] = by_row[row_of[r]];
        if (g > classes.first)
            add_offsets(pass, g, batch.first, own);
        if (model_predicts_class(pass->model))
            add_log_ratios(pass, g, batch, own);
    }
}

/* Turns by_class into membership probabilities, and finds each pattern's log-likelihood. */
static void mix_classes(real *by_class, size_t count, struct classes classes, real loglik[BATCH])
{
    real total[BATCH] = {0};
    memcpy(loglik, by_class + classes.first * BATCH, BATCH * sizeof(real));
    if (classes.end - classes.first == 1) {
        for (size_t r = 0; r < BATCH; r++)
            by_class[classes.first * BATCH + r] = 1;
        return;
    }
    for (size_t g = classes.first + 1; g < classes.end; g++)
        VECTORIZED
    for (size_t r = 0; r < count; r++)
        loglik[r] = real_max(loglik[r], by_class[g * BATCH + r]);
    for (size_t g = classes.first; g < classes.end; g++)
        VECTORIZED
    for (size_t r = 0; r < count; r++)
        total[r] += by_class[g * BATCH + r] = real_exp(by_class[g * BATCH + r] - loglik[r]);
    for (size_t g = classes.first; g < classes.end; g++)
        VECTORIZED
    for (size_t r = 0; r < count; r++)
        by_class[g * BATCH + r] /= total[r];
    VECTORIZED
    for (size_t r = 0; r < count; r++)
        loglik[r] += real_log(total[r]);
}

static void report_patterns(const struct pass *pass, struct batch batch, struct classes classes, real *loglik)
{
    const struct findings *findings = pass->findings;
    if (findings->given_membership)
        take_memberships(pass, batch);
    for (size_t g = classes.first; findings->general && g < classes.end; g++)
        report_general(pass, vertex_of(pass, g, 0), batch);
    if (findings->loglik)
        add_offsets(pass, classes.first, batch.first, loglik);
    for (size_t r = 0; findings->loglik && r < batch.count; r++)
        findings->loglik[batch.first + r] = loglik[r];
    for (size_t g = 0; findings->membership && g < pass->model->classes; g++)
        for (size_t r = 0; r < batch.count; r++)
            findings->membership[(batch.first + r) * pass->model->classes + g] =
                g >= classes.first && g < classes.end ? pass->shard[batch.shard].by_class[g * BATCH + r] : 0;
}

static void send_mass_down(const struct pass *pass, struct batch batch, struct classes classes)
{
    const struct layout *layout = pass->layout;
    struct shard *shard = &pass->shard[batch.shard];
    const double *weight = layout->weight + batch.first;
    for (size_t g = classes.first; g < classes.end; g++) {
        const struct vertex *vertex = vertex_of(pass, g, 0);
        real *mass = shard->by_class + g * BATCH;
        if (pass->findings->gradient)
            VECTORIZED
        for (size_t r = 0; r < batch.count; r++)
            mass[r] *= (real)weight[r];
        memset(mass + batch.count, 0, (BATCH - batch.count) * sizeof(real));
        if (pass->joint) {
            spread_mass(pass, g, batch, mass);
            continue;
        }
        shard->members[g] += sum_of(mass, BATCH);
        if (model_predicts_class(pass->model))
            pull_back_log_ratios(pass, g, batch, mass);
        if (g > classes.first && pass->findings->gradient)
            tally_columns(layout->steps.passed, layout->steps.count, mass, batch.first,
                          shard->passes + g * layout->steps.count * LANES);
        if (vertex->node->shared)
            for (size_t r = 0; r < batch.count; r++)
                vertex->work[batch.shard].mass[vertex->node->row_of[batch.first + r]] += mass[r];
        else if (pass->model->interactions)
            pass_down_from_plane(pass, g, batch, mass);
        else
            pass_down(pass, vertex, batch, mass);
    }
}

static void clear_totals(const struct pass *pass, size_t shard)
{
    for (const struct vertex *vertex = pass->vertex; vertex < vertex_of(pass, pass->model->classes, 0);
         vertex++) {
        const struct shard_rows *work = &vertex->work[shard];
        if (work->mass)
            memset(work->mass, 0, vertex->node->rows * vertex->parent_width * sizeof(real));
        if (work->counts)
            memset(work->counts, 0, entries_in_use(vertex) * vertex->width * sizeof(real));
        if (work->placing)
            clear_interpolant(vertex, work);
        if (work->kernel_gradient)
            memset(work->kernel_gradient, 0, vertex->width * vertex->parent_width * sizeof(real));
    }
    memset(pass->shard[shard].passes, 0, pass->model->classes * pass->layout->steps.count * sizeof(vector));
    memset(pass->shard[shard].members, 0, pass->model->classes * sizeof(double));
    if (!pass->joint)
        return;
    size_t traits = pass->model->traits;
    memset(pass->shard[shard].by_covariance, 0,
           pass->model->classes * entry_index(traits, 0) * sizeof(vector));
    memset(pass->shard[shard].by_extent, 0, pass->model->classes * traits * sizeof(struct extent_sums));
}

/* In an order that is the same for every width of vector. */
static double weighted_sum(const double *weight, const real *value, size_t count)
{
    double sum[QUAD] = {0};
    size_t r = 0;
    for (; r + QUAD <= count; r += QUAD)
        EACH (i, QUAD)
            sum[i] += weight[r + i] * value[r + i];
    for (; r < count; r++)
        sum[0] += weight[r] * value[r];
    return (sum[0] + sum[1]) + (sum[2] + sum[3]);
}

static void run_shard(void *context, size_t index)
{
    FLUSHING_SUBNORMALS;
    const struct pass *pass = context;
    const size_t *class_start = pass->layout->class_start;
    struct shard *shard = &pass->shard[index];
    if (pass->findings->gradient)
        clear_totals(pass, index);
    shard->loglik = 0;
    if (pass->knots)
        interpolate_people(pass, index);
    struct classes classes = {0, class_start ? 1 : pass->model->classes};
    for (struct batch batch = {index, shard->first, 0}; batch.first < shard->last;
         batch.first += batch.count) {
        while (class_start && batch.first >= class_start[classes.end])
            classes.first = classes.end++;
        batch.count =
            MIN(MIN(shard->last, class_start ? class_start[classes.end] : SIZE_MAX) - batch.first, BATCH);
        for (size_t g = classes.first; pass->joint && g < classes.end; g++)
            propagate(pass, g, batch);
        if (!pass->joint)
            weigh_classes(pass, batch, classes);
        _Alignas(vector) real loglik[BATCH];
        mix_classes(shard->by_class, batch.count, classes, loglik);
        double sum = weighted_sum(pass->layout->weight + batch.first, loglik, batch.count);
        shard->loglik += sum;
        /* One person's underflow must not cost the others their posteriors. */
        if (isnan(sum) && !pass->findings->mean)
            return;
        report_patterns(pass, batch, classes, loglik);
        if (pass->findings->gradient || pass->findings->mean)
            send_mass_down(pass, batch, classes);
    }
}
