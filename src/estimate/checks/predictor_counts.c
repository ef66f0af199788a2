#include "estimate/checks/predictor_counts.h"

#include "base/pool.h"
#include "base/vector.h"
#include "estimate/scoring/moment_matching.h"

enum { NODES = 48, SHARDS = 8 };
static const struct nodes AXIS = {NODES, -4.7, 0.2};
static const double NEGLIGIBLE = 1e-4;

struct counting {
    const struct fit *fit;
    const struct persons *persons;
    const struct bank *bank;
    const double *weight;
    size_t latent, size;
    size_t *start;                /* by group and item: where it lies in a block of them all */
    struct predictor_law *spread; /* by class, then item: over the population */
    double *p, *block[SHARDS];
};

static size_t entry_of(const struct counting *counting, size_t class, size_t item, int score)
{
    size_t group = class / counting->latent, own = class % counting->latent;
    return counting->start[group * counting->bank->items + item] + (score * counting->latent + own) * NODES;
}

static void tabulate_item(const struct counting *counting, size_t class, size_t i)
{
    const struct population *population = &counting->bank[class].population;
    const struct bank_item *item = &counting->bank[class].item[i];
    struct predictor_law *spread = &counting->spread[class * counting->bank->items + i];
    spread->mean = bank_predictor(item, population->traits, population->mean);
    for (size_t t = 0; t < population->traits; t++)
        spread->variance += item->slope[t] * bank_predictor(item, population->traits,
                                                            population->covariance + t * population->traits);
    for (size_t q = 0; q < NODES; q++) {
        struct curve_terms terms;
        bank_terms(item, spread->mean + sqrt(spread->variance) * node_at(&AXIS, q), &terms);
        for (int k = 0; k < item->shape.categories; k++)
            counting->p[entry_of(counting, class, i, k) + q] = terms.p[k];
    }
}

/* `others` is the predictor's law given the person's other answers. */
static void count_answer(const struct counting *counting, size_t class, struct answer answer,
                         struct predictor_law others, double weight, double *block)
{
    size_t i = answer.item - counting->bank[class].item, entry = entry_of(counting, class, i, answer.score);
    struct predictor_law spread = counting->spread[class * counting->bank->items + i];
    double unit = sqrt(spread.variance + 1e-12), centre = (others.mean - spread.mean) / unit,
           variance = fmax(others.variance / (unit * unit), AXIS.step * AXIS.step / 4), mass[NODES],
           total = 1e-300;
    for (size_t q = 0; q < NODES; q++) {
        double distance = node_at(&AXIS, q) - centre;
        total += mass[q] = counting->p[entry + q] * exp(-distance * distance / (2 * variance));
    }
    vector_add(block + entry, weight / total, mass, NODES);
}

static void count_shard(void *context, size_t shard)
{
    struct counting *counting = context;
    const struct dataset *data = counting->fit->data;
    const int32_t *group = dataset_groups(data, counting->fit->model);
    size_t traits = counting->bank->traits;
    SCRATCH(scratch);
    struct answer *room = ARENA_NEW(&scratch, struct answer, data->items);
    struct predictor_law *others = ARENA_NEW(&scratch, struct predictor_law, data->items);
    double *mean = ARENA_NEW(&scratch, double, (traits * (traits + 1)));
    counting->block[shard] = g_new0(double, counting->size);
    for (size_t n = shard; n < data->persons && !pool_called_off(); n += SHARDS)
        for (size_t own = 0; own < counting->latent; own++) {
            size_t class = group ? (size_t)group[n] : own, count = 0;
            double share =
                counting->latent > 1 ? counting->persons->membership[n * counting->latent + own] : 1;
            for (size_t i = 0; share > NEGLIGIBLE && i < data->items; i++)
                if (data->item[i].score[n] != SCORE_MISSING)
                    room[count++] = (struct answer){&counting->bank[class].item[i], data->item[i].score[n]};
            match_each_answer(&counting->bank[class].population, (struct answers){room, count}, mean,
                              mean + traits, others);
            for (size_t j = 0; j < count; j++)
                count_answer(counting, class, room[j], others[j], share * counting->weight[n],
                             counting->block[shard]);
        }
}

struct item_counts *predictor_counts_new(const struct fit *fit, const struct persons *persons,
                                         struct arena *arena)
{
    const struct model *model = fit->model;
    size_t entries = lattices_count(model) * model->items;
    SCRATCH(scratch);
    struct bank *bank = bank_from_model("", model, fit->cell);
    struct counting counting = {fit,
                                persons,
                                bank,
                                dataset_weights(fit->data, &scratch),
                                model->classes / lattices_count(model),
                                .start = ARENA_NEW(&scratch, size_t, entries),
                                .spread =
                                    ARENA_NEW(&scratch, struct predictor_law, model->classes * model->items)};
    for (size_t e = 0; e < entries; e++) {
        counting.start[e] = counting.size;
        counting.size += model->item[e % model->items].categories * counting.latent * NODES;
    }
    counting.p = ARENA_NEW(arena, double, counting.size);
    for (size_t e = 0; e < model->classes * model->items; e++)
        tabulate_item(&counting, e / model->items, e % model->items);
    parallel_for(SHARDS, count_shard, &counting);
    double *total = ARENA_NEW(arena, double, counting.size);
    for (size_t shard = 0; shard < SHARDS; shard++) {
        vector_add(total, 1, counting.block[shard], counting.size);
        g_free(counting.block[shard]);
    }
    struct item_counts *counts = ARENA_NEW(arena, struct item_counts, entries);
    for (size_t e = 0; e < entries; e++)
        counts[e] = (struct item_counts){counting.latent * NODES, counting.p + counting.start[e],
                                         total + counting.start[e]};
    bank_free(bank);
    return counts;
}
