/* One pass over the patterns, a vector's worth at a time. The including file names the variant and its
 * precision. */
#pragma once

#include "base/pool.h"
#include "base/vector.h"
#include "model/cross/points.h"

/* Sweeps of expectation propagation before its own conclusion, and before a rule takes over from it. */
enum { SWEEPS = 3, SWEEPS_BEFORE_RULE = 2 };

/* Patterns of one known group, or of all the latent classes. */
struct block {
    size_t first, count, first_class;
    uint8_t *score;      /* by item, then lane */
    uint64_t key[LANES]; /* of the answers, so that no result depends on the order of the people */
};

struct cross_shard {
    struct block_posterior *posterior; /* by block in hand, then its class */
    struct point_space space;
    double loglik, *gradient;
};

struct cross_pass {
    const struct factor_problem *problem;
    const struct model *model;
    const struct findings *findings;
    size_t blocks, shards, together; /* the classes of a block */
    size_t in_hand;                  /* the blocks that a shard propagates at once */
    struct block *block;
    struct class_items *class;
    struct cross_shard shard[MAX_SHARDS];
};

static void add_block(struct cross_pass *pass, struct block block, struct arena *arena)
{
    const struct layout *layout = pass->problem->layout;
    block.score = ARENA_NEW(arena, uint8_t, (pass->model->items * LANES));
    for (size_t i = 0; i < pass->model->items; i++)
        for (size_t lane = 0; lane < block.count; lane++) {
            uint8_t score = layout->data->item[i].score[layout->person_of[block.first + lane]];
            block.score[i * LANES + lane] = score;
            block.key[lane] = block.key[lane] * 0x9E3779B97F4A7C15U + score;
        }
    pass->block[pass->blocks++] = block;
}

static void cut_blocks(struct cross_pass *pass, struct arena *arena)
{
    const struct layout *layout = pass->problem->layout;
    size_t groups = layout->class_start ? pass->model->classes : 1;
    const size_t everyone[] = {0, layout->patterns},
                 *start = layout->class_start ? layout->class_start : everyone;
    pass->together = pass->model->classes / groups;
    pass->block = ARENA_NEW(arena, struct block, layout->patterns / LANES + groups);
    for (size_t g = 0; g < groups; g++)
        for (size_t first = start[g]; first < start[g + 1]; first += LANES)
            add_block(pass, (struct block){first, MIN(LANES, start[g + 1] - first), .first_class = g}, arena);
}

static struct block_posterior posterior_new(const struct factor_problem *problem, struct arena *arena)
{
    size_t items = problem->layout->model->items, factors = problem->factors;
    struct block_posterior posterior = {problem,
                                        .items = items,
                                        factors,
                                        ARENA_NEW(arena, struct site, items),
                                        .mean = ARENA_NEW(arena, vector, factors),
                                        .covariance = ARENA_NEW(arena, vector, (factors * factors)),
                                        .root = ARENA_NEW(arena, vector, (factors * factors)),
                                        .prior_mean = ARENA_NEW(arena, vector, factors),
                                        .along = ARENA_NEW(arena, vector, factors),
                                        .logs = ARENA_NEW(arena, vector, items + factors),
                                        .score = ARENA_NEW(arena, vector, problem->first[items])};
    EACH (q, SITE_NODES) {
        posterior.node[q] = (real)problem->site.point[q];
        posterior.node_weight[q] = (real)problem->site.weight[q];
    }
    return posterior;
}

static struct point_space space_new(const struct factor_problem *problem, struct arena *arena)
{
    size_t items = problem->layout->model->items, factors = problem->factors;
    return (struct point_space){.mirror = ARENA_NEW(arena, vector, (factors * factors)),
                                .factor = ARENA_NEW(arena, vector, (factors * RUN)),
                                .x = ARENA_NEW(arena, vector, (items * RUN)),
                                .scale = ARENA_NEW(arena, vector, items),
                                .first = ARENA_NEW(arena, vector, factors),
                                .second = ARENA_NEW(arena, vector, (factors * factors))};
}

static void prepare_points(struct cross_pass *pass, struct arena *arena)
{
    const struct cubature *rule = &pass->problem->rule;
    size_t factors = pass->problem->factors;
    real *point = ARENA_NEW(arena, real, (rule->count * factors)),
         *log_weight = ARENA_NEW(arena, real, rule->count);
    for (size_t q = 0; q < rule->count; q++) {
        double square = 0;
        for (size_t e = q * factors; e < (q + 1) * factors; e++) {
            point[e] = (real)rule->point[e];
            square += rule->point[e] * rule->point[e];
        }
        log_weight[q] = (real)(log(rule->weight[q]) + square / 2);
    }
    for (struct cross_shard *shard = pass->shard; shard < pass->shard + pass->shards; shard++) {
        shard->space = space_new(pass->problem, arena);
        shard->space.point = point;
        shard->space.log_weight = log_weight;
    }
}

static struct class_items class_items_new(const struct model *model, size_t factors, struct arena *arena)
{
    struct class_items class = {ARENA_NEW(arena, real, (model->items * factors)),
                                ARENA_NEW(arena, struct item_curve, model->items)};
    for (size_t i = 0; i < model->items; i++)
        class.curve[i] =
            (struct item_curve){model->item[i].type, kernel_for(model->item[i].type),
                                .category = ARENA_NEW(arena, struct category, model->item[i].categories + 1)};
    return class;
}

static void *cross_prepare(const struct factor_problem *problem, struct arena *arena)
{
    const struct model *model = problem->layout->model;
    struct cross_pass *pass = ARENA_NEW(arena, struct cross_pass, 1);
    *pass =
        (struct cross_pass){problem, model, .class = ARENA_NEW(arena, struct class_items, model->classes)};
    cut_blocks(pass, arena);
    pass->in_hand = MAX(INTERLEAVED / pass->together, 1);
    pass->shards = CLAMP(pass->blocks / 2, 1, MAX_SHARDS);
    for (size_t g = 0; g < model->classes; g++)
        pass->class[g] = class_items_new(model, problem->factors, arena);
    for (struct cross_shard *shard = pass->shard; shard < pass->shard + pass->shards; shard++) {
        shard->gradient = ARENA_NEW(arena, double, (model->classes * problem->first[model->items]));
        shard->posterior = ARENA_NEW(arena, struct block_posterior, (pass->in_hand * pass->together));
        for (size_t c = 0; c < pass->in_hand * pass->together; c++)
            shard->posterior[c] = posterior_new(problem, arena);
    }
    if (problem->rule.count)
        prepare_points(pass, arena);
    return pass;
}

static void restate_items(const struct cross_pass *pass, size_t class)
{
    const struct factor_class *given = &pass->problem->class[class];
    const struct class_items *own = &pass->class[class];
    for (size_t e = 0; e < pass->model->items * pass->problem->factors; e++)
        own->loading[e] = (real)given->loading[e];
    for (size_t i = 0; i < pass->model->items; i++) {
        own->curve[i].shape = item_shape(&pass->model->item[i], given->cells);
        own->curve[i].kernel->describe(&own->curve[i]);
    }
}

static void place_priors(const struct cross_pass *pass, struct block_posterior *posterior,
                         const struct block *block, size_t class)
{
    const double *cells = pass->problem->class[class].cells;
    for (size_t lane = 0; lane < LANES; lane++) {
        double mean[MAX_TRAITS];
        posterior->loglik[lane] =
            joint_prior_of(pass->problem->prior, block->first + MIN(lane, block->count - 1), class, mean);
        for (size_t t = 0; t < posterior->factors; t++)
            posterior->prior_mean[t][lane] = (real)mean[t];
    }
    for (size_t i = 0; i < posterior->items; i++) {
        const struct model_item *item = &pass->model->item[i];
        vector offset = {0};
        for (size_t s = 0; s < item->slopes; s++)
            offset += posterior->prior_mean[item->loads_on[s]] * (real)cells[slope_slot(item, s)];
        posterior->site[i].answers.offset = offset;
    }
}

static void begin_class(const struct cross_pass *pass, struct block_posterior *posterior,
                        const struct block *block, size_t c)
{
    posterior->class = &pass->class[block->first_class + c];
    for (size_t i = 0; i < posterior->items; i++)
        read_answers(&posterior->site[i].answers, &posterior->class->curve[i], block->score + i * LANES,
                     block->count);
    place_priors(pass, posterior, block, block->first_class + c);
    memset(posterior->score, 0, pass->problem->first[posterior->items] * sizeof(vector));
}

static void propagate_blocks(const struct cross_pass *pass, struct block_posterior *posterior,
                             const struct block *block, size_t blocks)
{
    size_t all = blocks * pass->together;
    bool has_rule = pass->problem->rule.count > 0;
    for (size_t p = 0; p < all; p++)
        begin_class(pass, &posterior[p], &block[p / pass->together], p % pass->together);
    for (size_t first = 0; first < all; first += INTERLEAVED) {
        size_t count = MIN(INTERLEAVED, all - first);
        propagate(posterior + first, count, has_rule ? SWEEPS_BEFORE_RULE : SWEEPS);
        if (!has_rule)
            conclude_sites(posterior + first, count, pass->findings->gradient);
    }
}

/* Returns one person's log-likelihood, and leaves their class probabilities in place of each class's. */
static double mix_lane(const struct cross_pass *pass, struct block_posterior *posterior, size_t lane)
{
    double best = -INFINITY, total = 0, sum = 0;
    for (size_t c = 0; c < pass->together; c++) {
        sum += posterior[c].loglik[lane];
        best = fmax(best, posterior[c].loglik[lane]);
    }
    for (size_t c = 0; c < pass->together; c++)
        total += posterior[c].loglik[lane] = exp(posterior[c].loglik[lane] - best);
    for (size_t c = 0; c < pass->together; c++)
        posterior[c].loglik[lane] /= total;
    return isfinite(sum) ? best + log(total) : NAN;
}

/* An item's offset is its slopes times the person's mean. */
static void pull_back_offsets(const struct cross_pass *pass, const struct block_posterior *posterior,
                              size_t class, vector *by_mean)
{
    const double *cells = pass->problem->class[class].cells;
    memset(by_mean, 0, posterior->factors * sizeof *by_mean);
    for (size_t i = 0; i < posterior->items; i++) {
        const struct model_item *item = &pass->model->item[i];
        vector *score = posterior->score + pass->problem->first[i] + posterior->factors;
        for (size_t s = 0; s < item->slopes; s++) {
            score[1 + s] = *score * posterior->prior_mean[item->loads_on[s]];
            by_mean[item->loads_on[s]] += *score * (real)cells[slope_slot(item, s)];
        }
    }
}

static void add_scores(const struct cross_pass *pass, struct cross_shard *shard, const struct block *block,
                       const struct block_posterior *posterior, size_t c)
{
    const struct joint_prior *prior = pass->problem->prior;
    size_t count = pass->problem->first[posterior->items], class = block->first_class + c;
    vector weight = {0}, *by_mean = posterior->along;
    pull_back_offsets(pass, posterior, class, by_mean);
    for (size_t lane = 0, pattern = block->first; lane < block->count; lane++, pattern++) {
        size_t at = joint_prior_index(prior, pattern, class);
        prior->by_log_share[at] = prior->layout->weight[pattern] * posterior->loglik[lane];
        weight[lane] = (real)prior->by_log_share[at] / posterior->score_total[lane];
        for (size_t t = 0; t < prior->traits; t++)
            prior->by_mean[at * prior->traits + t] = weight[lane] * by_mean[t][lane];
    }
    for (size_t d = 0; d < count; d++)
        shard->gradient[class * count + d] += lane_sum(weight * posterior->score[d]);
}

static void report_moments(const struct cross_pass *pass, const struct block_posterior *posterior,
                           const struct block *block, size_t class)
{
    const struct factor_class *own = &pass->problem->class[class];
    size_t factors = posterior->factors, traits = pass->model->traits;
    for (size_t t = 0; t < traits; t++) {
        const double *root = own->root + t * factors;
        vector away = {0}, variance = {0};
        for (size_t r = 0; r < factors; r++) {
            away += posterior->mean[r] * (real)root[r];
            for (size_t c = 0; c < factors; c++)
                variance += posterior->covariance[r * factors + c] * (real)(root[r] * root[c]);
        }
        for (size_t lane = 0; lane < block->count; lane++) {
            double mean = posterior->prior_mean[t][lane] + away[lane];
            size_t at = (block->first + lane) * traits + t;
            pass->findings->mean[at] += posterior->loglik[lane] * mean;
            if (pass->findings->square)
                pass->findings->square[at] += posterior->loglik[lane] * (mean * mean + variance[lane]);
        }
    }
}

static void finish_block(const struct cross_pass *pass, struct cross_shard *shard, const struct block *block,
                         struct block_posterior *posterior)
{
    const struct findings *findings = pass->findings;
    const struct factor_problem *problem = pass->problem;
    for (size_t lane = 0; problem->rule.count && lane < block->count; lane++)
        draw_mirrors(&shard->space, problem->factors, (int)lane, block->key[lane], problem->seed);
    for (size_t c = 0; problem->rule.count && c < pass->together; c++)
        integrate_points(&posterior[c], &shard->space, findings);
    for (size_t lane = 0, pattern = block->first; lane < block->count; lane++, pattern++) {
        double loglik = mix_lane(pass, posterior, lane);
        shard->loglik += problem->layout->weight[pattern] * loglik;
        if (findings->loglik)
            findings->loglik[pattern] = loglik;
        for (size_t g = 0; findings->membership && g < pass->model->classes; g++)
            findings->membership[pattern * pass->model->classes + g] =
                g - block->first_class < pass->together ? posterior[g - block->first_class].loglik[lane] : 0;
    }
    for (size_t c = 0; c < pass->together; c++)
        if (findings->gradient)
            add_scores(pass, shard, block, &posterior[c], c);
        else if (findings->mean)
            report_moments(pass, &posterior[c], block, block->first_class + c);
}

static size_t gradient_size(const struct cross_pass *pass)
{
    return pass->model->classes * pass->problem->first[pass->model->items];
}

static void run_cross_shard(void *context, size_t index)
{
    FLUSHING_SUBNORMALS;
    struct cross_pass *pass = context;
    struct cross_shard *shard = &pass->shard[index];
    shard->loglik = 0;
    memset(shard->gradient, 0, gradient_size(pass) * sizeof(double));
    size_t end = (index + 1) * pass->blocks / pass->shards;
    for (size_t first = index * pass->blocks / pass->shards; first < end; first += pass->in_hand) {
        size_t count = MIN(pass->in_hand, end - first);
        propagate_blocks(pass, shard->posterior, pass->block + first, count);
        for (size_t b = 0; b < count; b++)
            finish_block(pass, shard, &pass->block[first + b], shard->posterior + b * pass->together);
    }
}

static double cross_run(void *state, const struct findings *findings)
{
    struct cross_pass *pass = state;
    pass->findings = findings;
    for (size_t g = 0; g < pass->model->classes; g++)
        restate_items(pass, g);
    parallel_for(pass->shards, run_cross_shard, pass);
    double loglik = 0, *gradient = memset(pass->problem->gradient, 0, gradient_size(pass) * sizeof *gradient);
    for (const struct cross_shard *shard = pass->shard; shard < pass->shard + pass->shards; shard++) {
        loglik += shard->loglik;
        vector_add(gradient, 1, shard->gradient, gradient_size(pass));
    }
    return isfinite(vector_dot(gradient, gradient, gradient_size(pass))) ? loglik : NAN;
}

const struct cross_variant CROSS_VARIANT = {cross_prepare, cross_run};
