/* Expectation propagation (Minka 2001) for a block of people in one class. Each answer has a site,
 * exp(linear * eta - precision * eta^2 / 2), that stands for its probability as a function of eta, the item's
 * predictor less its offset. The sweeps are fixed in number, so the result is smooth in the parameters. */
#pragma once

#include "model/cross/answers.h"
#include "model/cross/problem.h"

/* Added to a cavity's variance, so that an item with no slopes divides nothing by 0. */
static const real LEAST_VARIANCE = 1e-6F;

/* Each update of a site waits on the last, and mostly on its own divisions. So this many blocks take each
 * step in turn, and the processor overlaps them. */
enum { INTERLEAVED = 4 };

/* A class in this precision. */
struct class_items {
    real *loading;
    struct item_curve *curve;
};

struct site {
    struct answers answers;
    vector precision, linear;
    vector evidence; /* the answer's probability, given the others */
};

struct block_posterior {
    const struct factor_problem *problem;
    const struct class_items *class;
    size_t items, factors;
    struct site *site;
    vector *mean, *covariance, *root;
    vector *prior_mean; /* by trait */
    vector *along;      /* the covariance of the factors with the eta in hand */
    real node[SITE_NODES], node_weight[SITE_NODES];
    vector *logs;  /* room for one for each item and factor, and one more */
    vector *score; /* each person's derivatives, which are yet to be divided by `score_total` */
    vector score_total;
    double loglik[LANES]; /* with the log of the class's share */
};

/* Those by the parameters of an item's type. */
INLINE vector *own_scores(const struct block_posterior *posterior, size_t i)
{
    const struct factor_problem *problem = posterior->problem;
    return posterior->score + problem->first[i] + problem->factors + 1 +
           problem->layout->model->item[i].slopes;
}

/* One site's eta: under all the sites, and under the others. */
struct cavity {
    vector mean, variance;
    vector own_mean, own_variance, sd;
    vector kept; /* variance / own_variance */
};

INLINE struct cavity find_cavity(struct block_posterior *posterior, size_t i, int factors)
{
    const real *loading = posterior->class->loading + i * factors;
    const struct site *site = &posterior->site[i];
    const vector *mean = posterior->mean, *row = posterior->covariance;
    vector *restrict along = posterior->along;
    struct cavity cavity = {.mean = {0}};
    for (int r = 0; r < factors; r++, row += factors) {
        vector sum = {0};
        EACH (c, factors)
            sum += row[c] * loading[c];
        along[r] = sum;
        cavity.variance += sum * loading[r];
        cavity.mean += mean[r] * loading[r];
    }
    /* Sites of negative precision, as guessing gives, could leave a cavity improper. */
    cavity.kept = vector_max(1 - site->precision * cavity.variance, splat(0.01F));
    vector widening = 1 / cavity.kept;
    cavity.own_variance = cavity.variance * widening;
    cavity.own_mean = (cavity.mean - cavity.variance * site->linear) * widening;
    cavity.sd = vector_sqrt(vector_max(cavity.own_variance, splat(0)) + LEAST_VARIANCE);
    return cavity;
}

/* One site between the steps of its update. */
struct tilted {
    struct block_posterior *posterior;
    struct cavity cavity;
    vector x[SITE_NODES], mass[SITE_NODES];
    vector shrink, move; /* of the covariance and the mean, along the site's eta */
};

/* The cavity times the answer's probability, at the nodes. */
INLINE void tilt(struct tilted *own, size_t i)
{
    const struct block_posterior *posterior = own->posterior;
    const struct answers *answers = &posterior->site[i].answers;
    vector one = splat(1);
    EACH (q, SITE_NODES) {
        own->x[q] = own->cavity.own_mean + own->cavity.sd * posterior->node[q];
        own->mass[q] = splat(posterior->node_weight[q]);
    }
    answers->curve->kernel->weigh(answers, own->x, own->mass, SITE_NODES, &one);
}

/* Tilts site `i` in each block that has an answer to it, and returns how many do. */
INLINE size_t tilt_blocks(struct block_posterior *posterior, size_t blocks, size_t i, int factors,
                          struct tilted *tilted)
{
    size_t count = 0;
    for (size_t b = 0; b < blocks; b++)
        if (posterior[b].site[i].answers.any) {
            tilted[count].posterior = &posterior[b];
            tilted[count++].cavity = find_cavity(&posterior[b], i, factors);
        }
    for (size_t b = 0; b < count; b++)
        tilt(&tilted[b], i);
    return count;
}

INLINE void match_moments(struct tilted *own, size_t i)
{
    const real *node = own->posterior->node;
    const struct cavity *cavity = &own->cavity;
    struct site *site = &own->posterior->site[i];
    vector total = {0}, first = {0}, second = {0};
    EACH (q, SITE_NODES) {
        vector moment = own->mass[q] * node[q];
        total += own->mass[q];
        first += moment;
        second += moment * node[q];
    }
    site->evidence = total;
    vector share = 1 / total, per_sd = site->answers.given / cavity->sd, z = first * share;
    vector precision = (1 / clamped(second * share - z * z, 0.02F, 2) - 1) * per_sd * per_sd;
    vector linear = precision * (cavity->own_mean + cavity->sd * z) + z * per_sd;

    vector rise = precision - site->precision, gain = 1 / (1 + rise * cavity->variance);
    own->move = gain * (linear - site->linear - rise * cavity->mean);
    own->shrink = rise * gain;
    site->precision = precision;
    site->linear = linear;
}

INLINE void move_posterior(const struct tilted *own, int factors)
{
    const vector *restrict along = own->posterior->along;
    vector *restrict mean = own->posterior->mean, *restrict row = own->posterior->covariance;
    vector shrink = own->shrink, move = own->move;
    for (int r = 0; r < factors; r++, row += factors) {
        vector fall = along[r] * shrink;
        mean[r] += along[r] * move;
        EACH (c, factors)
            row[c] -= fall * along[c];
    }
}

INLINE void sweep_factors(struct block_posterior *posterior, size_t blocks, int factors)
{
    struct tilted tilted[INTERLEAVED];
    for (size_t i = 0; i < posterior->items; i++) {
        size_t count = tilt_blocks(posterior, blocks, i, factors, tilted);
        for (size_t b = 0; b < count; b++)
            match_moments(&tilted[b], i);
        for (size_t b = 0; b < count; b++)
            move_posterior(&tilted[b], factors);
    }
}

/* A constant number of factors unrolls the loops over them. */
static void sweep(struct block_posterior *posterior, size_t blocks)
{
    switch (posterior->factors) {
    case 2: sweep_factors(posterior, blocks, 2); break;
    case 3: sweep_factors(posterior, blocks, 3); break;
    case 4: sweep_factors(posterior, blocks, 4); break;
    case 5: sweep_factors(posterior, blocks, 5); break;
    case 6: sweep_factors(posterior, blocks, 6); break;
    case 7: sweep_factors(posterior, blocks, 7); break;
    case 8: sweep_factors(posterior, blocks, 8); break;
    default: sweep_factors(posterior, blocks, (int)posterior->factors);
    }
}

static void factor_covariance(struct block_posterior *posterior)
{
    size_t factors = posterior->factors;
    vector *root = posterior->root;
    memset(root, 0, factors * factors * sizeof *root);
    for (size_t r = 0; r < factors; r++)
        for (size_t c = 0; c <= r; c++) {
            vector rest = posterior->covariance[r * factors + c];
            for (size_t k = 0; k < c; k++)
                rest -= root[r * factors + k] * root[c * factors + k];
            root[r * factors + c] = c < r ? rest / root[c * factors + c] : vector_sqrt(rest);
        }
}

static void clear_sites(struct block_posterior *posterior)
{
    size_t factors = posterior->factors;
    for (size_t r = 0; r < factors; r++) {
        posterior->mean[r] = splat(0);
        for (size_t c = 0; c < factors; c++)
            posterior->covariance[r * factors + c] = splat(r == c);
    }
    for (struct site *site = posterior->site; site < posterior->site + posterior->items; site++) {
        site->precision = site->linear = splat(0);
        site->evidence = splat(1);
    }
}

/* For at most INTERLEAVED blocks, as is `conclude_sites`. */
static void propagate(struct block_posterior *posterior, size_t blocks, int sweeps)
{
    for (size_t b = 0; b < blocks; b++)
        clear_sites(&posterior[b]);
    for (int s = 0; s < sweeps; s++)
        sweep(posterior, blocks);
    for (size_t b = 0; b < blocks; b++)
        factor_covariance(&posterior[b]);
}

/* Adds to the log-likelihood `exponent`, and the logs of each site's evidence and of the
 * determinant of `root`, which is still triangular. */
static void add_up_logs(struct block_posterior *posterior, const vector *exponent)
{
    size_t count = 0;
    for (size_t i = 0; i < posterior->items; i++)
        if (posterior->site[i].answers.any)
            posterior->logs[count++] = posterior->site[i].evidence;
    for (size_t r = 0; r < posterior->factors; r++)
        posterior->logs[count++] = posterior->root[r * (posterior->factors + 1)];
    real *value = (real *)posterior->logs;
    VECTORIZED
    for (size_t e = 0; e < count * LANES; e++)
        value[e] = real_log(value[e]);
    vector sum = *exponent;
    for (size_t e = 0; e < count; e++)
        sum += posterior->logs[e];
    EACH (lane, LANES)
        posterior->loglik[lane] += sum[lane];
}

/* At the fixed point the sites may be held still, so an item's derivatives are those of its own evidence. */
static void score_site(struct block_posterior *posterior, size_t i, vector *x, vector *mass, vector total)
{
    const struct site *site = &posterior->site[i];
    size_t factors = posterior->factors, count = SITE_NODES;
    vector *score = posterior->score + posterior->problem->first[i], share = site->answers.given / total;
    for (size_t q = 0; q < count; q++)
        mass[q] *= share;
    site->answers.curve->kernel->pull_back(&site->answers, x, mass, count, own_scores(posterior, i));
    for (size_t q = 0; q < count; q++)
        score[factors] += x[q] * site->answers.given;
    for (size_t r = 0; r < factors; r++)
        score[r] = score[factors] * posterior->mean[r] - site->precision * posterior->along[r];
}

/* The approximation's own log-likelihood and derivatives. */
static void conclude_sites(struct block_posterior *posterior, size_t blocks, bool with_scores)
{
    struct tilted tilted[INTERLEAVED];
    vector exponent[INTERLEAVED] = {{0}};
    for (size_t i = 0; i < posterior->items; i++) {
        size_t count = tilt_blocks(posterior, blocks, i, (int)posterior->factors, tilted);
        for (struct tilted *own = tilted; own < tilted + count; own++) {
            struct site *site = &own->posterior->site[i];
            vector total = {0};
            EACH (q, SITE_NODES)
                total += own->mass[q];
            site->evidence = total / vector_sqrt(own->cavity.kept);
            exponent[own->posterior - posterior] +=
                own->cavity.own_mean * (site->precision * own->cavity.mean - site->linear) / 2;
            if (with_scores)
                score_site(own->posterior, i, own->x, own->mass, total);
        }
    }
    for (size_t b = 0; b < blocks; b++) {
        add_up_logs(&posterior[b], &exponent[b]);
        posterior[b].score_total = splat(1);
    }
}
