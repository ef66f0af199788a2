#include "estimate/checks/census.h"

#include "base/pool.h"
#include "base/vector.h"
#include "model/link.h"

#include <math.h>
#include <string.h>

enum { PARTS = 4, FEWEST_IN_STRETCH = 5 };

struct counting {
    struct census *census;
    const double *weight;
    const int32_t *group;
    double **answers[PARTS];
};

/* One thread's room for one lattice. */
struct desk {
    const struct lattice *lattice;
    struct flow *flows;
    double **posterior; /* by trait, then point */
};

static struct desk desk_new(const struct lattice *lattice, struct arena *arena)
{
    struct desk desk = {lattice, flows_new(lattice, arena),
                        ARENA_NEW(arena, double *, lattice->model->traits)};
    for (size_t t = 0; t < lattice->model->traits; t++)
        desk.posterior[t] = ARENA_NEW(arena, double, lattice->layer[t].points);
    return desk;
}

static void weigh_evidence(const struct desk *desk, const struct dataset *data, size_t person)
{
    const struct lattice *lattice = desk->lattice;
    const struct model *model = lattice->model;
    for (size_t t = 0; t < model->traits; t++)
        memset(desk->posterior[t], 0, lattice->layer[t].points * sizeof(double));
    for (size_t i = 0; i < model->items; i++) {
        size_t score = data->item[i].score[person], points = lattice_layer(lattice, i)->points;
        if (score != SCORE_MISSING)
            vector_add(desk->posterior[model->item[i].trait], 1, lattice->log_p[i] + score * points, points);
    }
    for (size_t t = 0; t < model->traits; t++) {
        double *loglik = desk->posterior[t], top = -INFINITY;
        for (size_t q = 0; q < lattice->layer[t].points; q++)
            top = MAX(top, loglik[q]);
        for (size_t q = 0; q < lattice->layer[t].points; q++)
            desk->flows[t].own[q] = exp(loglik[q] - top);
    }
}

static void find_posterior(const struct desk *desk, const struct dataset *data, size_t person)
{
    weigh_evidence(desk, data, person);
    double total = fmax(creal(lattice_sum(desk->lattice, desk->flows)), 1e-300);
    for (size_t t = 0; t < desk->lattice->model->traits; t++)
        for (size_t q = 0; q < desk->lattice->layer[t].points; q++)
            desk->posterior[t][q] = creal(desk->flows[t].own[q]) * creal(desk->flows[t].outside[q]) / total;
}

static void place_person(const struct desk *desk, struct census *census, size_t person)
{
    const struct lattice *lattice = desk->lattice;
    double membership[MOST_CLASSES] = {0};
    size_t best = 0, traits = lattice->model->traits, count = lattice->layer->per_class;
    for (size_t g = 0; g * count < lattice->layer->points; g++) {
        for (size_t q = g * count; q < (g + 1) * count; q++)
            membership[g] += desk->posterior[0][q];
        best = membership[g] > membership[best] ? g : best;
    }
    census->class[person] = lattice->first_class + best;
    for (size_t t = 0; t < traits; t++) {
        const struct layer *layer = &lattice->layer[t];
        size_t first = best * layer->per_class;
        census->place[person * traits + t] =
            vector_dot(desk->posterior[t] + first, layer->value + first, layer->per_class) /
            fmax(membership[best], 1e-300);
    }
}

static void count_part(void *context, size_t part)
{
    const struct counting *counting = context;
    struct census *census = counting->census;
    const struct dataset *data = census->fit->data;
    const struct model *model = census->fit->model;
    SCRATCH(scratch);
    struct desk *desks = ARENA_NEW(&scratch, struct desk, lattices_count(model));
    for (size_t l = 0; l < lattices_count(model); l++)
        desks[l] = desk_new(&census->lattices[l], &scratch);
    for (size_t n = part * data->persons / PARTS;
         n < (part + 1) * data->persons / PARTS && !pool_called_off(); n++) {
        size_t l = counting->group ? counting->group[n] : 0;
        find_posterior(&desks[l], data, n);
        place_person(&desks[l], census, n);
        for (size_t i = 0; i < model->items; i++) {
            size_t score = data->item[i].score[n], points = lattice_layer(&census->lattices[l], i)->points;
            if (score != SCORE_MISSING)
                vector_add(counting->answers[part][l * model->items + i] + score * points,
                           counting->weight[n], desks[l].posterior[model->item[i].trait], points);
        }
    }
}

/* Of one entry of `answers`. */
static size_t size_of(const struct census *census, size_t entry)
{
    const struct model *model = census->fit->model;
    size_t item = entry % model->items;
    return model->item[item].categories *
           lattice_layer(&census->lattices[entry / model->items], item)->points;
}

struct census *census_new(const struct fit *fit)
{
    const struct model *model = fit->model;
    struct census *census = g_new0(struct census, 1);
    census->fit = fit;
    census->lattices = lattices_new(fit, &census->arena);
    census->class = ARENA_NEW(&census->arena, uint8_t, fit->data->persons);
    census->place = ARENA_NEW(&census->arena, double, model->traits * fit->data->persons);
    SCRATCH(scratch);
    struct counting counting = {census, dataset_weights(fit->data, &scratch),
                                .group = dataset_groups(fit->data, model)};
    size_t entries = lattices_count(model) * model->items;
    for (size_t part = 0; part < PARTS; part++) {
        struct arena *arena = part ? &scratch : &census->arena;
        counting.answers[part] = ARENA_NEW(arena, double *, entries);
        for (size_t e = 0; e < entries; e++)
            counting.answers[part][e] = ARENA_NEW(arena, double, size_of(census, e));
    }
    parallel_for(PARTS, count_part, &counting);
    census->answers = counting.answers[0];
    for (size_t part = 1; part < PARTS; part++)
        for (size_t e = 0; e < entries; e++)
            vector_add(census->answers[e], 1, counting.answers[part][e], size_of(census, e));
    return census;
}

void census_free(struct census *census)
{
    if (!census)
        return;
    arena_clear(&census->arena);
    g_free(census);
}

struct mean_squares census_mean_squares(const struct census *census, size_t item)
{
    const struct model *model = census->fit->model;
    int categories = model->item[item].categories;
    double people = 0, squares = 0, variances = 0, ratios = 0;
    for (size_t l = 0; l < lattices_count(model); l++) {
        const double *p = census->lattices[l].p[item], *answers = census->answers[l * model->items + item];
        size_t points = lattice_layer(&census->lattices[l], item)->points;
        for (size_t q = 0; q < points; q++) {
            double mean = 0, variance = 0, square = 0, here = 0;
            for (int k = 0; k < categories; k++)
                mean += k * p[k * points + q];
            for (int k = 0; k < categories; k++) {
                variance += p[k * points + q] * (k - mean) * (k - mean);
                square += answers[k * points + q] * (k - mean) * (k - mean);
                here += answers[k * points + q];
            }
            people += here;
            squares += square;
            variances += here * variance;
            ratios += square / variance;
        }
    }
    return (struct mean_squares){squares / variances, ratios / people};
}

size_t census_stretches(const struct census *census, size_t item, size_t class,
                        struct stretch stretch[MOST_STRETCHES])
{
    const struct model *model = census->fit->model;
    const struct lattice *lattice = &census->lattices[model->group ? class : 0];
    const struct layer *layer = lattice_layer(lattice, item);
    const double *answers = census->answers[lattice->first_class * model->items + item];
    struct extent extents[MOST_TRAITS];
    link_extents(model, census->fit->cell + model_cell(model, class, 0), extents);
    struct extent extent = extents[model_item_axis(model, item)];
    int categories = model->item[item].categories;
    memset(stretch, 0, MOST_STRETCHES * sizeof *stretch);
    size_t first = (class - lattice->first_class) * layer->per_class, kept = 0;
    for (size_t q = first; q < first + layer->per_class; q++) {
        double at = floor(2 * (layer->along[q] - extent.centre) / extent.spread + MOST_STRETCHES / 2.0);
        for (int k = 0; at >= 0 && at < MOST_STRETCHES && k < categories; k++) {
            double people = answers[k * layer->points + q];
            stretch[(int)at].trait += people * layer->along[q];
            stretch[(int)at].people += people;
            stretch[(int)at].share[k] += people;
        }
    }
    for (struct stretch *own = stretch; own < stretch + MOST_STRETCHES; own++) {
        if (own->people < FEWEST_IN_STRETCH)
            continue;
        own->trait /= own->people;
        for (int k = 0; k < categories; k++)
            own->share[k] /= own->people;
        stretch[kept++] = *own;
    }
    return kept;
}
