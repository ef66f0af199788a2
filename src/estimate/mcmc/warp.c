#include "estimate/mcmc/warp.h"

#include <math.h>
#include <string.h>

/* A difficulty that follows a log slope. */
struct bend {
    size_t difficulty, slope; /* coordinates */
    double offset;            /* of the difficulty from the pivot, at the origin */
};

/* Under a balance, one item would take up the bends of all the others. They are spread evenly instead:
 * the class's bent difficulties all move by minus the weighted sum of the bends. */
struct levelling {
    size_t terms;
    size_t *bend;
    double *weight; /* positive for those that move */
};

static void find_shares(const struct warp *warp, const double *x, double *share, double *jacobian)
{
    double unused[MOST_CLASSES] = {0};
    map_shares.apply(x + warp->share_coordinate, warp->classes - 1, share, jacobian, unused);
}

/* By parameter: the coordinate that moves it alone, or SIZE_MAX. */
static size_t *own_coordinates(const struct model *model, struct arena *arena)
{
    size_t *own = ARENA_NEW(arena, size_t, model->parameters);
    for (const struct block *block = model->block; block < model->block + model->blocks; block++)
        for (size_t k = 0; k < block->count + block->map->extra; k++)
            own[block->parameter + k] = block->pinned || k >= block->count ? SIZE_MAX : block->coordinate + k;
    return own;
}

static void find_sets(struct warp *warp, const struct model *model, const size_t *own)
{
    warp->share_coordinate = own[model->parameter_of[SHARE_SLOT]];
    double jacobian[MOST_CLASSES * MOST_CLASSES];
    find_shares(warp, warp->origin, warp->share, jacobian);
    for (size_t slot = SHARE_SLOT + 1; slot < model->slots; slot++) {
        size_t *set = warp->coordinate + warp->sets * model->classes, g = 0;
        for (; g < model->classes; g++) {
            size_t cell = model_cell(model, g, slot);
            int parameter = model->parameter_of[cell];
            if (parameter < 0 || model->parameter[parameter].cell != cell ||
                (set[g] = own[parameter]) == SIZE_MAX)
                break;
        }
        warp->sets += g == model->classes;
    }
}

/* The item turns about the point where the data hold it most firmly, which the covariance at the mode shows.
 */
static double offset_from_pivot(const struct warp *warp, const double *inverse_factor, size_t difficulty,
                                size_t slope)
{
    double covariance = 0, variance = 0;
    for (const double *row = inverse_factor; row < inverse_factor + warp->size * warp->size;
         row += warp->size) {
        covariance += row[difficulty] * row[slope];
        variance += row[slope] * row[slope];
    }
    return -covariance / variance;
}

/* Returns each parameter's bend, counted from 1. Graded items, whose gaps already scale, are left alone. */
static size_t *find_bends(struct warp *warp, const struct model *model, const size_t *own,
                          const double *inverse_factor, struct arena *scratch)
{
    size_t *bend_of = ARENA_NEW(scratch, size_t, model->parameters);
    for (size_t p = 0; prior_is_positive(&model->prior[KIND_SLOPE]) && p < model->parameters; p++) {
        size_t slot = model->parameter[p].cell % model->slots, first = model->parameter[p].cell - slot;
        if (model->parameter[p].kind != KIND_DIFFICULTY || own[p] == SIZE_MAX)
            continue;
        const struct model_item *item = &model->item[model_slot(model, slot).item];
        int slope = model->parameter_of[first + item->slot + SLOT_SLOPE];
        if (slope < 0 || item->type->ordered)
            continue;
        warp->bend[warp->bends++] =
            (struct bend){own[p], own[slope], offset_from_pivot(warp, inverse_factor, own[p], own[slope])};
        bend_of[p] = warp->bends;
    }
    return bend_of;
}

static struct levelling level(const struct balance *balance, const size_t *bend_of, struct arena *arena)
{
    struct levelling levelling = {0, ARENA_NEW(arena, size_t, balance->terms),
                                  ARENA_NEW(arena, double, balance->terms)};
    double total = 1;
    for (size_t t = 0; t < balance->terms; t++)
        total += bend_of[balance->parameter[t]] ? fmax(balance->weight[t], 0) : 0;
    for (size_t t = 0; t < balance->terms; t++)
        if (bend_of[balance->parameter[t]]) {
            levelling.bend[levelling.terms] = bend_of[balance->parameter[t]] - 1;
            levelling.weight[levelling.terms++] = balance->weight[t] / total;
        }
    return levelling;
}

struct warp warp_new(const struct model *model, const double *origin, const double *inverse_factor,
                     struct arena *arena)
{
    SCRATCH(scratch);
    struct warp warp = {model->classes,
                        model->coordinates,
                        .origin = ARENA_COPY(arena, origin, model->coordinates),
                        .coordinate = ARENA_NEW(arena, size_t, model->cells),
                        .bend = ARENA_NEW(arena, struct bend, model->parameters),
                        .levellings = model->balances,
                        .levelling = ARENA_NEW(arena, struct levelling, model->balances)};
    const size_t *own = own_coordinates(model, &scratch);
    if (model_is_mixture(model))
        find_sets(&warp, model, own);
    const size_t *bend_of = find_bends(&warp, model, own, inverse_factor, &scratch);
    for (size_t b = 0; b < model->balances; b++)
        warp.levelling[b] = level(&model->balance[b], bend_of, arena);
    return warp;
}

static void shear(const struct warp *warp, const double *straight, double *x)
{
    memcpy(x, straight, warp->size * sizeof *x);
    double share[MOST_CLASSES], jacobian[MOST_CLASSES * MOST_CLASSES];
    if (warp->sets)
        find_shares(warp, straight, share, jacobian);
    for (const size_t *set = warp->coordinate; set < warp->coordinate + warp->sets * warp->classes;
         set += warp->classes) {
        double shift = 0;
        for (size_t g = 0; g < warp->classes; g++)
            shift += (warp->share[g] - share[g]) * (straight[set[g]] - warp->origin[set[g]]);
        for (size_t g = 0; g < warp->classes; g++)
            x[set[g]] += shift;
    }
}

static void pull_back_shear(const struct warp *warp, const double *straight, double *gradient)
{
    if (warp->sets == 0)
        return;
    size_t classes = warp->classes;
    double share[MOST_CLASSES], jacobian[MOST_CLASSES * MOST_CLASSES], share_slope[MOST_CLASSES] = {0};
    find_shares(warp, straight, share, jacobian);
    for (const size_t *set = warp->coordinate; set < warp->coordinate + warp->sets * classes;
         set += classes) {
        double shift_slope = 0;
        for (size_t g = 0; g < classes; g++)
            shift_slope += gradient[set[g]];
        for (size_t g = 0; g < classes; g++) {
            gradient[set[g]] += shift_slope * (warp->share[g] - share[g]);
            share_slope[g] -= shift_slope * (straight[set[g]] - warp->origin[set[g]]);
        }
    }
    for (size_t g = 0; g < classes; g++)
        for (size_t k = 0; k + 1 < classes; k++)
            gradient[warp->share_coordinate + k] += share_slope[g] * jacobian[g * (classes - 1) + k];
}

struct bent {
    double rise, shrink; /* the log slope's rise from the origin, and exp of minus that */
    double moved;        /* how far the bend moves the difficulty */
    double by_rise;      /* the derivative of that */
};

/* Chosen so that a (b - pivot) is linear in the coordinates. */
static struct bent bend_at(const struct warp *warp, const struct bend *bend, const double *sheared)
{
    double rise = sheared[bend->slope] - warp->origin[bend->slope], shrink = exp(-rise);
    double offset = bend->offset + sheared[bend->difficulty] - warp->origin[bend->difficulty];
    double bent = shrink * (offset + bend->offset * rise);
    return (struct bent){rise, shrink, bent - offset, shrink * bend->offset - bent};
}

/* The shift that a levelling makes, and the factor by which it changes the volume. */
static double level_at(const struct warp *warp, const struct levelling *levelling, const double *sheared,
                       double *volume)
{
    double shift = 0;
    *volume = 1;
    for (size_t t = 0; t < levelling->terms; t++) {
        struct bent bent = bend_at(warp, &warp->bend[levelling->bend[t]], sheared);
        shift -= levelling->weight[t] * bent.moved;
        *volume += fmax(levelling->weight[t], 0) * (1 / bent.shrink - 1);
    }
    return shift;
}

double warp_apply(const struct warp *warp, const double *straight, double *sheared, double *x)
{
    shear(warp, straight, sheared);
    memcpy(x, sheared, warp->size * sizeof *x);
    double log_volume = 0, volume;
    for (const struct bend *bend = warp->bend; bend < warp->bend + warp->bends; bend++) {
        struct bent bent = bend_at(warp, bend, sheared);
        x[bend->difficulty] += bent.moved;
        log_volume -= bent.rise;
    }
    for (const struct levelling *levelling = warp->levelling; levelling < warp->levelling + warp->levellings;
         levelling++) {
        double shift = level_at(warp, levelling, sheared, &volume);
        for (size_t t = 0; t < levelling->terms; t++)
            x[warp->bend[levelling->bend[t]].difficulty] += levelling->weight[t] > 0 ? shift : 0;
        log_volume += log(volume);
    }
    return log_volume;
}

void warp_pull_back(const struct warp *warp, const double *straight, const double *sheared, double *gradient)
{
    g_autofree double *by_move = g_new0(double, warp->bends + 1);
    for (const struct levelling *levelling = warp->levelling; levelling < warp->levelling + warp->levellings;
         levelling++) {
        double volume, by_shift = 0;
        level_at(warp, levelling, sheared, &volume);
        for (size_t t = 0; t < levelling->terms; t++)
            by_shift += levelling->weight[t] > 0 ? gradient[warp->bend[levelling->bend[t]].difficulty] : 0;
        for (size_t t = 0; t < levelling->terms; t++) {
            const struct bend *bend = &warp->bend[levelling->bend[t]];
            by_move[levelling->bend[t]] -= levelling->weight[t] * by_shift;
            gradient[bend->slope] +=
                fmax(levelling->weight[t], 0) / (bend_at(warp, bend, sheared).shrink * volume);
        }
    }
    for (size_t b = 0; b < warp->bends; b++) {
        const struct bend *bend = &warp->bend[b];
        struct bent bent = bend_at(warp, bend, sheared);
        double by_moved = by_move[b] + gradient[bend->difficulty];
        gradient[bend->slope] += by_moved * bent.by_rise - 1;
        gradient[bend->difficulty] += by_moved * (bent.shrink - 1);
    }
    pull_back_shear(warp, straight, gradient);
}
