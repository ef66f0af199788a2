#include "estimate/mcmc/warp.h"

#include <string.h>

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

struct warp warp_new(const struct model *model, const double *origin, struct arena *arena)
{
    struct warp warp = {model->classes, .size = model->coordinates};
    warp.coordinate = ARENA_NEW(arena, size_t, model->cells);
    if (!model_is_mixture(model))
        return warp;
    warp.origin = ARENA_COPY(arena, origin, model->coordinates);
    const size_t *own = own_coordinates(model, arena);
    warp.share_coordinate = own[model->parameter_of[SHARE_SLOT]];
    double jacobian[MOST_CLASSES * MOST_CLASSES];
    find_shares(&warp, origin, warp.share, jacobian);
    for (size_t slot = SHARE_SLOT + 1; slot < model->slots; slot++) {
        size_t *set = warp.coordinate + warp.sets * model->classes, g = 0;
        for (; g < model->classes; g++) {
            int parameter = model->parameter_of[model_cell(model, g, slot)];
            if (parameter < 0 || model->parameter[parameter].cell != model_cell(model, g, slot) ||
                (set[g] = own[parameter]) == SIZE_MAX)
                break;
        }
        warp.sets += g == model->classes;
    }
    return warp;
}

void warp_apply(const struct warp *warp, const double *straight, double *x)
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

void warp_pull_back(const struct warp *warp, const double *straight, double *gradient)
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
