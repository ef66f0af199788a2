/* Between a pattern's posterior and the states of its cluster.
 *
 * Let x be the general trait in standard deviations of its residual, z the intercept and r the intraclass
 * correlation. The density of x given z, over that of x, is Mehler's kernel:
 *     exp((2 sqrt(r) x z - r x^2 - r z^2) / (2 (1 - r))) / sqrt(1 - r).
 * A predicted mean only scales its rows and columns, so one table serves everyone in a class. */
#include "model/clusters/state.h"

#include "base/vector.h"
#include "model/pass/elementary.h"

#include <math.h>
#include <string.h>

/* A pattern in one class. */
struct setting {
    size_t class, latent;
    double icc, root; /* and its square root */
    double mean, sd;  /* of the standardized general trait, given the predictors */
};

INLINE struct setting class_setting(const struct cluster_pass *pass, size_t class)
{
    double icc = MAX(pass->cells[model_cell(pass->model, class, icc_slot(pass->model))], 1e-14);
    double sd = model_predicts_trait(pass->model) ? sqrt(pass->conditional->class[class].residual) : 1;
    return (struct setting){class, pass->latent > 1 ? class : 0, icc, sqrt(icc), 0, sd};
}

static size_t first_class(const struct cluster_pass *pass, size_t pattern, size_t at_least)
{
    const size_t *start = pass->layout->class_start;
    while (start && pattern >= start[at_least + 1])
        at_least++;
    return at_least;
}

INLINE struct setting setting_of(const struct cluster_pass *pass, size_t pattern, size_t class)
{
    struct setting setting = class_setting(pass, class);
    if (model_predicts_trait(pass->model))
        setting.mean = conditional_mean(pass->conditional, pass->layout->covariates_of[pattern], class);
    return setting;
}

bool cluster_build_kernels(const struct cluster_pass *pass)
{
    double *kernel = pass->kernel;
    for (size_t g = 0; pass->knots > 1 && g < pass->model->classes; g++) {
        struct setting own = class_setting(pass, g);
        if (!(own.sd * sqrt(1 - own.icc) > 0.4 * pass->grid->axis->step))
            return false;
        for (size_t s = 0; s < pass->knots; s++)
            for (size_t q = 0; q < pass->nodes; q++) {
                double x = node_at(pass->grid->axis, q) / own.sd, z = node_at(&pass->grid->intercept, s);
                *kernel++ = exp((2 * own.root * x * z - own.icc * (x * x + z * z)) / (2 * (1 - own.icc))) /
                            sqrt(1 - own.icc);
            }
    }
    return true;
}

/* values[q] *= exp(offset + rate * node q) */
static void scale_along(const struct nodes *axis, double offset, double rate, double *values)
{
    double factor = exp(offset + rate * axis->low), growth = exp(rate * axis->step);
    for (size_t q = 0; q < axis->count; q++) {
        values[q] *= factor;
        factor *= growth;
    }
}

INLINE void scale_knots(const struct cluster_pass *pass, struct setting own, double *by_knot)
{
    double shift = own.mean / own.sd / (1 - own.icc);
    if (own.mean != 0)
        scale_along(&pass->grid->intercept, -own.icc * shift * own.mean / own.sd / 2, -own.root * shift,
                    by_knot);
}

/* Knots come in fours, and nodes in eights. */
WITH_VECTOR_CLONES static void multiply_kernel(const double *kernel, size_t knots, size_t nodes,
                                               const double *by_node, double *by_knot)
{
    for (size_t s = 0; s < knots; s += QUAD) {
        quad sum[QUAD] = {{0}};
        for (size_t q = 0; q < nodes; q += QUAD)
#pragma GCC unroll 4
            for (size_t k = 0; k < QUAD; k++)
                sum[k] += *(const quad *)(kernel + (s + k) * nodes + q) * *(const quad *)(by_node + q);
        for (size_t k = 0; k < QUAD; k++)
            by_knot[s + k] = (sum[k][0] + sum[k][1]) + (sum[k][2] + sum[k][3]);
    }
}

INLINE void find_evidence(const struct cluster_pass *pass, size_t pattern, struct setting own)
{
    size_t at = pattern * pass->latent + own.latent;
    double *posterior = pass->posterior + at * pass->nodes, *evidence = pass->evidence + at * pass->knots;
    if (own.mean != 0)
        scale_along(pass->grid->axis, 0, own.icc * own.mean / (own.sd * own.sd * (1 - own.icc)), posterior);
    multiply_kernel(pass->kernel + own.class * pass->knots * pass->nodes, pass->knots, pass->nodes, posterior,
                    evidence);
    scale_knots(pass, own, evidence);
}

/* How much likelier a class is in one class of clusters than in them all. */
static double share_ratio(const struct cluster_pass *pass, size_t pattern, size_t cluster_class, size_t class)
{
    const struct shares *shares = pass->shares;
    if (!shares)
        return 1;
    size_t row = shares->rows > 1 ? pass->layout->covariates_of[pattern] : 0;
    return shares->within[(row * pass->cluster_classes + cluster_class) * pass->latent + class] /
           shares->share[row * pass->latent + class];
}

INLINE void mix_evidence(const struct cluster_pass *pass, size_t pattern, double *restrict ratio)
{
    size_t knots = pass->knots;
    const double *evidence = pass->evidence + pattern * pass->latent * pass->knots;
    for (size_t k = 0; k < pass->cluster_classes; k++, ratio += pass->knots) {
#pragma omp simd
        for (size_t s = 0; s < knots; s++)
            ratio[s] = 1e-300;
        for (size_t g = 0; g < pass->latent; g++) {
            double share = share_ratio(pass, pattern, k, g);
#pragma omp simd
            for (size_t s = 0; s < knots; s++)
                ratio[s] += share * evidence[g * knots + s];
        }
    }
}

WITH_VECTOR_CLONES static void take_logs(const struct cluster_pass *pass, size_t pattern)
{
    size_t states = pass->states;
    double *ratio = pass->log_ratio + pattern * states;
    mix_evidence(pass, pattern, ratio);
#pragma omp simd
    for (size_t s = 0; s < states; s++)
        ratio[s] = real_log(ratio[s]);
}

void cluster_find_ratios(const struct cluster_pass *pass, size_t first, size_t end)
{
    for (size_t p = first, class = 0; p < end; p++) {
        class = first_class(pass, p, class);
        for (size_t g = class; pass->knots > 1 && g < class + pass->latent; g++)
            find_evidence(pass, p, setting_of(pass, p, g));
        take_logs(pass, p);
    }
}

/* Of a pattern's posterior in one class. */
struct joint_moments {
    double one, x, xx, z, zz, xz;
};

/* Multiplies the posterior by the kernel's sum over the knots, and finds the moments that involve x. */
WITH_VECTOR_CLONES static void reweigh_nodes(const struct cluster_pass *pass, struct setting own,
                                             const double *by_knot, double *posterior,
                                             struct joint_moments *moments)
{
    const double *kernel = pass->kernel + own.class * pass->knots * pass->nodes;
    double by_z[MAX_INTERCEPT_KNOTS], step = pass->grid->axis->step / own.sd;
    const struct nodes *axis = &pass->grid->intercept;
    quad z = axis->low + axis->step * (quad){0, 1, 2, 3};
    for (size_t s = 0; s < pass->knots; s += QUAD, z += QUAD * axis->step)
        *(quad *)(by_z + s) = *(const quad *)(by_knot + s) * z;
    quad x = (pass->grid->axis->low - own.mean) / own.sd + step * (quad){0, 1, 2, 3}, sums[3] = {{0}};
    for (size_t q = 0; q < pass->nodes; q += 2 * (size_t)QUAD) {
        quad plain[2] = {{0}}, times_z[2] = {{0}};
        for (size_t s = 0; s < pass->knots; s++) {
#pragma GCC unroll 2
            for (size_t h = 0; h < 2; h++) {
                quad entry = *(const quad *)(kernel + s * pass->nodes + q + h * QUAD);
                plain[h] += by_knot[s] * entry;
                times_z[h] += by_z[s] * entry;
            }
        }
#pragma GCC unroll 2
        for (size_t h = 0; h < 2; h++) {
            quad *mass = (quad *)(posterior + q + h * QUAD);
            sums[2] += *mass * times_z[h] * x;
            *mass *= plain[h];
            sums[0] += *mass * x;
            sums[1] += *mass * x * x;
            x += QUAD * step;
        }
    }
    for (size_t k = 0; k < QUAD; k++) {
        moments->x += sums[0][k];
        moments->xx += sums[1][k];
        moments->xz += sums[2][k];
    }
}

/* The expected derivatives of the kernel's log. */
INLINE void differentiate(const struct cluster_pass *pass, size_t pattern, struct setting own,
                          struct joint_moments moments)
{
    double left = 1 - own.icc, weight = pass->layout->weight[pattern] / left;
    pass->by_icc[pattern] +=
        weight / 2 * (moments.one + (moments.xz * (1 + own.icc) / own.root - moments.xx - moments.zz) / left);
    if (!model_predicts_trait(pass->model))
        return;
    struct conditional_gradient *by = conditional_gradient_of(pass->conditional, pattern, own.class);
    by->mean = weight * (own.icc * moments.x - own.root * moments.z) / own.sd;
    by->variance = weight * (own.icc * moments.xx - own.root * moments.xz) / (2 * own.sd * own.sd);
}

/* `pull` is by state: the posterior over the ratio. */
WITH_VECTOR_CLONES static void reweigh_class(const struct cluster_pass *pass, size_t pattern, size_t class,
                                             const double *pull)
{
    size_t latent = pass->latent > 1 ? class : 0, at = pattern * pass->latent + latent;
    const double *evidence = pass->evidence + at * pass->knots;
    double by_knot[MAX_INTERCEPT_KNOTS];
    struct joint_moments moments = {0};
    memset(by_knot, 0, pass->knots * sizeof *by_knot);
    for (size_t k = 0; k < pass->cluster_classes; k++, pull += pass->knots) {
        double share = share_ratio(pass, pattern, k, latent);
        vector_add(by_knot, share, pull, pass->knots);
        double mass = share * vector_dot(pull, evidence, pass->knots);
        moments.one += pass->mass[(pattern * pass->cluster_classes + k) * pass->latent + latent] = mass;
    }
    pass->membership[at] = moments.one;
    if (pass->knots == 1)
        return;
    const struct nodes *axis = &pass->grid->intercept;
    quad z = axis->low + axis->step * (quad){0, 1, 2, 3}, first = {0}, second = {0};
    for (size_t s = 0; s < pass->knots; s += QUAD, z += QUAD * axis->step) {
        quad moment = *(const quad *)(by_knot + s) * *(const quad *)(evidence + s) * z;
        first += moment;
        second += moment * z;
    }
    moments.z = QUAD_SUM(first);
    moments.zz = QUAD_SUM(second);
    struct setting own = setting_of(pass, pattern, class);
    scale_knots(pass, own, by_knot);
    reweigh_nodes(pass, own, by_knot, pass->posterior + at * pass->nodes, &moments);
    differentiate(pass, pattern, own, moments);
}

WITH_VECTOR_CLONES static void divide_pull(const struct cluster_pass *pass, size_t pattern,
                                           double *restrict ratio)
{
    size_t states = pass->states;
    double *pull = pass->pull + pattern * states;
    mix_evidence(pass, pattern, ratio);
#pragma omp simd
    for (size_t s = 0; s < states; s++)
        pull[s] /= ratio[s];
}

void cluster_reweigh(const struct cluster_pass *pass, size_t first, size_t end)
{
    double ratio[MAX_STATES] = {0};
    for (size_t p = first, class = 0; p < end; p++) {
        divide_pull(pass, p, ratio);
        pass->by_icc[p] = 0;
        class = first_class(pass, p, class);
        for (size_t g = class; g < class + pass->latent; g++)
            reweigh_class(pass, p, g, pass->pull + p * pass->states);
    }
}
