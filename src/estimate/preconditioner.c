#include "estimate/preconditioner.h"

#include "base/vector.h"
#include "estimate/cholesky.h"
#include "model/multilevel.h"

#include <math.h>
#include <string.h>

enum { NODES = 8, MAX_SIDED = 2, MAX_ITEM_SLOTS = MAX_CATEGORIES + MAX_EXTRAS + 32 };
static const double REACH = 2.8, STEP = 1e-5;

/* Added to each coordinate's information, so that a flat one is not sent far away. */
static const double RIDGE = 0.3;
/* The share of that information which is left once the traits are not seen, for the population. */
static const double SEEN = 0.3;
/* Of a short subtest's score, over its trait's. */
static const double ERROR_VARIANCE = 0.7;

/* The coordinates of the parameters that an item in one class is the first to use. */
struct item_block {
    size_t count, *coordinate;
    double *matrix;
};

/* Moving or stretching all of a trait's items together is the same as moving its people. Only the
 * population's distribution resists that, so on a long test it has far less information than the blocks
 * suppose. */
enum { SHIFT, STRETCH, SCALE_MOVES };

struct preconditioner {
    struct model model; /* without the constraints and the hierarchy, which would join all the items */
    const struct item_summary *items;
    struct point here, moved;
    size_t widest;
    int *coordinate_of; /* by parameter, or -1 */
    struct place {
        struct item_block *block;      /* NULL for the population */
        size_t owner;                  /* class, then trait */
        size_t index, offset;          /* in that block, and in the item's slots */
    } * place;                         /* by coordinate */
    struct item_block *block;          /* by class, then item */
    double *diagonal;                  /* by coordinate, for the population */
    double (*along)[SCALE_MOVES];      /* by coordinate: its part in its own class and trait's moves */
    double (*projection)[SCALE_MOVES]; /* working space, by class and trait */
    double *x, *jacobian;              /* by offset, then cell */
};

static void place_coordinates(struct preconditioner *self, struct arena *arena)
{
    const struct model *model = &self->model;
    for (size_t p = 0; p < model->parameters; p++)
        self->coordinate_of[p] = -1;
    for (const struct block *block = model->block; block < model->block + model->blocks; block++)
        for (size_t k = block->pinned; k < block->count; k++) {
            const struct parameter *parameter = &model->parameter[block->parameter + k];
            size_t c = block->coordinate + k - block->pinned;
            self->coordinate_of[block->parameter + k] = (int)c;
            if (parameter->item < 0)
                continue;
            const struct model_item *item = &model->item[parameter->item];
            struct item_block *own = &self->block[parameter->class * model->items + parameter->item];
            if (!own->count) {
                own->coordinate = ARENA_NEW(arena, size_t, item->slots);
                own->matrix = ARENA_NEW(arena, double, (item->slots * item->slots));
            }
            self->place[c] = (struct place){own, parameter->class * model->traits + item->trait, own->count,
                                            parameter->cell % model->slots - item->slot};
            own->coordinate[own->count++] = c;
        }
}

static bool scale_is_free(const struct model *model)
{
    return model->standard && !model_is_crossed(model) && !model->constraints && !model->longitudinal &&
           !model->same_as && !model_items_tie(model, 0, -1, EQUAL_DIFFICULTIES) &&
           (model->classes == 1 || model->unlinked || model->group);
}

struct preconditioner *preconditioner_new(const struct model *model, const struct item_summary *items,
                                          struct arena *arena)
{
    struct preconditioner *self = ARENA_NEW(arena, struct preconditioner, 1);
    *self =
        (struct preconditioner){*model,
                                items,
                                .coordinate_of = ARENA_NEW(arena, int, model->parameters),
                                .place = ARENA_NEW(arena, struct place, model->coordinates),
                                .block = ARENA_NEW(arena, struct item_block, model->classes * model->items),
                                .diagonal = ARENA_NEW(arena, double, model->coordinates),
                                .x = ARENA_NEW(arena, double, model->coordinates)};
    self->model.constraints = 0;
    self->model.hierarchy = NULL;
    self->here = point_new(&self->model, arena);
    self->moved = point_new(&self->model, arena);
    for (size_t i = 0; i < model->items; i++)
        self->widest = MAX(self->widest, model->item[i].slots);
    self->jacobian = ARENA_NEW(arena, double, self->widest * model->cells);
    place_coordinates(self, arena);
    if (scale_is_free(model)) {
        self->along = arena_alloc(arena, model->coordinates, sizeof *self->along);
        self->projection = arena_alloc(arena, model->classes * model->traits, sizeof *self->projection);
    }
    return self;
}

/* An item's cells follow from its own coordinates, so one difference serves the same slot of every item. */
static void differentiate_cells(struct preconditioner *self, const double *x)
{
    const struct model *model = &self->model;
    point_move(&self->here, x);
    for (size_t offset = 0; offset < self->widest; offset++) {
        for (size_t c = 0; c < model->coordinates; c++)
            self->x[c] = x[c] + (self->place[c].block && self->place[c].offset == offset ? STEP : 0);
        point_move(&self->moved, self->x);
        for (size_t cell = 0; cell < model->cells; cell++)
            self->jacobian[offset * model->cells + cell] =
                (self->moved.cell[cell] - self->here.cell[cell]) / STEP;
    }
}

/* The traits at a few values of the predictor. Each that the predictor leaves open is put one SD to
 * either side in turn, unless there are too many for that: then it is at its mean, and `share` has its
 * correlation with the predictor. */
static void place_nodes(const struct model_item *item, const double *slope, const struct extent *extent,
                        double *share, double theta[][NODES], double *weight)
{
    double variance = 1e-12, total = 0;
    for (size_t s = 0; s < item->slopes; s++)
        variance += pow(slope[s] * extent[item->loads_on[s]].spread, 2);
    for (int q = 0; q < NODES; q++) {
        double z = REACH * (2.0 * q / (NODES - 1) - 1);
        total += weight[q] = exp(-z * z / 2);
        for (size_t s = 0; s < item->slopes; s++) {
            struct extent own = extent[item->loads_on[s]];
            double r = slope[s] * own.spread / sqrt(variance), side = (q >> s / 2 & 1) == (int)s % 2 ? 1 : -1;
            double open = item->slopes > MAX_SIDED ? 0 : copysign(sqrt(1 - r * r), side * (s ? r : 1));
            theta[s][q] = own.centre + own.spread * (r * z + open);
            share[s] = r;
        }
    }
    for (int q = 0; q < NODES; q++)
        weight[q] /= total;
}

static void tabulate(const struct model_item *item, const double *values, double theta[][NODES],
                     double *log_p)
{
    double predictor[NODES] = {0};
    for (size_t s = 0; s < item->slopes; s++)
        vector_add(predictor, values[s], theta[s], NODES);
    item_log_probabilities(item->type, item_type_shape(item->type, item->categories, values + item->slopes),
                           predictor, NODES, log_p);
}

static double members_of(const struct preconditioner *self, size_t class)
{
    const struct model *model = &self->model;
    return model_is_mixture(model) ? self->here.cell[model_cell(model, class, SHARE_SLOT)]
                                   : 1 / (double)model->classes;
}

static double mean_information(const struct model_item *item, const double *cells, double theta[][NODES],
                               const double *weight)
{
    double predictor[NODES] = {0}, information[NODES];
    for (size_t s = 0; s < item->slopes; s++)
        vector_add(predictor, cells[slope_slot(item, s)], theta[s], NODES);
    item_information(item->type, item_shape(item, cells), predictor, NODES, information);
    return vector_dot(information, weight, NODES);
}

/* What the traits' scatter about their means at the nodes adds, for slopes on the standard scale. */
static void add_open_traits(const struct model_item *item, const struct place *const *place,
                            const double *share, double information)
{
    for (size_t a = 0; a < item->slopes; a++)
        for (size_t b = 0; place[a] && b <= a; b++)
            if (place[b] && place[b]->block == place[a]->block)
                place[a]->block->matrix[place[a]->index * place[a]->block->count + place[b]->index] +=
                    information * ((a == b) - share[a] * share[b]);
}

/* `score` has room for each slot's derivatives, by category and node. */
static void add_item(struct preconditioner *self, size_t class, size_t i, const struct extent *extent,
                     double *score)
{
    const struct model *model = &self->model;
    const struct model_item *item = &model->item[i];
    size_t first = model_cell(model, class, item->slot), size = (size_t)item->categories * NODES;
    double theta[MAX_ITEM_SLOTS][NODES], share[MAX_ITEM_SLOTS], weight[NODES], root[MAX_CATEGORIES * NODES],
        log_p[MAX_CATEGORIES * NODES];
    place_nodes(item, self->here.cell + first, extent, share, theta, weight);
    tabulate(item, self->here.cell + first, theta, log_p);
    double people = 0;
    for (int k = 0; k < item->categories; k++)
        people += self->items->tally[i][k] * members_of(self, class);
    for (size_t e = 0; e < size; e++)
        root[e] = sqrt(people * weight[e % NODES] * exp(log_p[e])) / STEP;
    const struct place *place[MAX_ITEM_SLOTS];
    for (size_t a = 0; a < item->slots; a++) {
        int parameter = model->parameter_of[first + a],
            c = parameter < 0 ? -1 : self->coordinate_of[parameter];
        if (!(place[a] = c < 0 ? NULL : &self->place[c]))
            continue;
        double values[MAX_ITEM_SLOTS], *own = score + a * size;
        memcpy(values, self->here.cell + first, item->slots * sizeof *values);
        vector_add(values, STEP, self->jacobian + place[a]->offset * model->cells + first, item->slots);
        tabulate(item, values, theta, own);
        for (size_t e = 0; e < size; e++)
            own[e] = (own[e] - log_p[e]) * root[e];
        struct item_block *block = place[a]->block;
        for (size_t b = 0; b <= a; b++)
            if (place[b] && place[b]->block == block)
                block->matrix[MAX(place[a]->index, place[b]->index) * block->count +
                              MIN(place[a]->index, place[b]->index)] +=
                    vector_dot(own, score + b * size, size);
    }
    if (item->slopes > MAX_SIDED)
        add_open_traits(item, place, share,
                        people *
                            mean_information(item, self->here.cell + class * model->slots, theta, weight));
}

/* Each person's part of what a cluster says. */
static double cluster_information(const struct model *model, enum parameter_kind kind, double value)
{
    double size = (double)model->multilevel->persons / (double)model->multilevel->clusters;
    return kind == KIND_ICC             ? 0.5 / (SEEN * size * pow((value + 1.5 / size) * (1 - value), 2))
           : kind == KIND_CLUSTER_SHARE ? 1 / (SEEN * size * value)
                                        : 0.2;
}

/* What one member of a class says about a cell of the population. */
static double population_information(const struct model *model, const double *cells, size_t slot)
{
    struct slot_meaning meaning = model_slot(model, slot);
    if (meaning.kind == KIND_SHARE)
        return 1 / (cells[slot] * cells[slot]);
    if (meaning.kind == KIND_CLASS_EFFECT)
        return 1 - cells[SHARE_SLOT];
    if (meaning.kind == KIND_CORRELATION)
        return 1 / (1.3 - cells[slot] * cells[slot]);
    if (slot >= model->first_level)
        return cluster_information(model, meaning.kind, cells[slot]);
    double unit = model->unit[meaning.trait], variance = cells[trait_slot(meaning.trait) + SLOT_VARIANCE];
    double blurred = variance + 0.3 * unit * unit;
    return meaning.kind == KIND_MEAN || meaning.kind == KIND_EFFECT ? 1 / (SEEN * blurred)
           : meaning.kind == KIND_LOADING ? pow(model->unit[model->trait[meaning.trait].parent], 2) / blurred
                                          : 0.5 / (SEEN * blurred * blurred);
}

/* A free correlation matrix, as if each trait were seen with a normal error. Each coordinate moves one row.
 */
static void update_correlations(struct preconditioner *self, const struct block *block,
                                const double *jacobian)
{
    const struct parameter *first = &self->model.parameter[block->parameter];
    const double *correlation = self->here.value + block->parameter;
    size_t roots = self->model.roots;
    double factor[MAX_ROOTS * MAX_ROOTS], precision[MAX_ROOTS * MAX_ROOTS], move[MAX_ROOTS];
    for (size_t t = 0; t < roots; t++)
        for (size_t u = 0; u < roots; u++)
            factor[t * roots + u] = t == u ? 1 + ERROR_VARIANCE : correlation[pair_index(t, u)];
    cholesky_inverse(factor, roots, 1e-9, 1, precision);
    for (size_t t = 1; t < roots; t++)
        for (size_t k = pair_index(t, 0); k < pair_index(t + 1, 0); k++) {
            for (size_t u = 0; u < roots; u++)
                move[u] = u == t ? 0 : jacobian[pair_index(t, u) * block->count + k];
            /* The floor is as in update_population. */
            double sum = 0.002 + pow(vector_dot(precision + t * roots, move, roots), 2);
            for (size_t u = 0; u < roots; u++)
                sum += precision[t * (roots + 1)] * move[u] * vector_dot(precision + u * roots, move, roots);
            self->diagonal[block->coordinate + k] =
                1 / (1 + sum * self->items->people * members_of(self, first->class));
        }
}

static void update_population(struct preconditioner *self)
{
    const struct model *model = &self->model;
    double *information = memset(self->moved.value, 0, model->parameters * sizeof *information);
    for (size_t g = 0; g < model->classes; g++)
        for (size_t slot = 0; slot < model->slots; slot++)
            if ((slot < population_slots(model) || slot >= model->first_effect) &&
                model->parameter_of[model_cell(model, g, slot)] >= 0)
                information[model->parameter_of[model_cell(model, g, slot)]] +=
                    SEEN * self->items->people * members_of(self, g) *
                    population_information(model, self->here.cell + g * model->slots, slot);
    for (size_t p = model->parameters - model->hyperparameters; p < model->parameters; p++)
        information[p] = (double)model->items /
                         (model->parameter[p].kind == KIND_PRIOR_SD ? pow(self->here.value[p], 2) : SEEN);
    const double *jacobian = self->here.jacobian;
    for (const struct block *block = model->block; block < model->block + model->blocks; block++) {
        size_t outputs = block->count + block->map->extra;
        for (size_t k = block->pinned; model->parameter[block->parameter].item < 0 && k < block->count; k++) {
            double sum = 0;
            for (size_t v = 0; v < outputs; v++)
                /* The floor is for a map that is flat where it touches a bound. */
                sum += information[block->parameter + v] *
                       (block->map->apply ? pow(jacobian[v * block->count + k], 2) + 0.002 : v == k);
            self->diagonal[block->coordinate + k - block->pinned] = 1 / (1 + sum * block->unit * block->unit);
        }
        if (model->parameter[block->parameter].kind == KIND_CORRELATION && block->count == model->pairs &&
            block->map->apply && model->roots > 2)
            update_correlations(self, block, jacobian);
        jacobian += block->map->apply ? outputs * block->count : 0;
    }
}

static void find_scale_moves(struct preconditioner *self, const double *x)
{
    const struct model *model = &self->model;
    bool stretches = !model_items_tie(model, 0, -1, EQUAL_SLOPES);
    for (size_t p = 0; p < model->parameters; p++) {
        const struct parameter *parameter = &model->parameter[p];
        int c = self->coordinate_of[p];
        if (c < 0 || parameter->item < 0)
            continue;
        const struct model_item *item = &model->item[parameter->item];
        size_t own = item->slopes - 1, first = model_cell(model, parameter->class, 0);
        double root =
            sqrt(self->items->people * (model->unlinked ? members_of(self, parameter->class) : 1) + 1);
        double spread = self->here.extent[parameter->class * model->traits + item->trait].spread;
        if (parameter->kind == KIND_INTERCEPT &&
            (!item->type->ordered || self->place[c].offset == item->slopes))
            self->along[c][SHIFT] = self->here.cell[first + slope_slot(item, own)] * spread / root;
        if (stretches && self->place[c].offset == own && !model_prior_of(model, parameter)->family)
            self->along[c][STRETCH] = x[c] / (M_SQRT2 * root);
    }
}

static void invert_block(const struct item_block *block, double *room)
{
    memcpy(room, block->matrix, block->count * block->count * sizeof *room);
    for (size_t a = 0; a < block->count; a++)
        room[a * (block->count + 1)] += RIDGE;
    cholesky_inverse(room, block->count, 1e-9, 1, block->matrix);
}

void preconditioner_update(struct preconditioner *self, const double *x)
{
    const struct model *model = &self->model;
    struct item_block *end = self->block + model->classes * model->items;
    g_autofree double *room = g_new(double, self->widest * self->widest * NODES + 1);
    differentiate_cells(self, x);
    for (struct item_block *block = self->block; block < end; block++)
        if (block->count)
            memset(block->matrix, 0, block->count * block->count * sizeof(double));
    for (size_t g = 0; g < model->classes; g++) {
        struct extent extent[MAX_TRAITS];
        link_extents(model, self->here.cell + g * model->slots, extent);
        for (size_t i = 0; i < model->items; i++)
            add_item(self, g, i, extent, room);
    }
    for (struct item_block *block = self->block; block < end; block++)
        if (block->count)
            invert_block(block, room);
    update_population(self);
    if (self->along)
        find_scale_moves(self, x);
}

static void apply_blocks(const struct preconditioner *self, double *vector)
{
    const struct model *model = &self->model;
    for (size_t c = 0; c < model->coordinates; c++)
        vector[c] *= self->place[c].block ? 1 : self->diagonal[c];
    for (const struct item_block *block = self->block; block < self->block + model->classes * model->items;
         block++) {
        double own[MAX_ITEM_SLOTS];
        for (size_t a = 0; a < block->count; a++)
            own[a] = vector[block->coordinate[a]];
        for (size_t a = 0; a < block->count; a++) {
            double sum = 0;
            for (size_t b = 0; b < block->count; b++)
                sum += block->matrix[a * block->count + b] * own[b];
            vector[block->coordinate[a]] = sum;
        }
    }
}

void preconditioner_apply(const struct preconditioner *self, double *vector)
{
    size_t size = self->along ? self->model.coordinates : 0;
    if (size)
        memset(self->projection, 0, self->model.classes * self->model.traits * sizeof *self->projection);
    for (size_t c = 0; c < size; c++)
        for (int move = 0; move < SCALE_MOVES; move++)
            self->projection[self->place[c].owner][move] += self->along[c][move] * vector[c];
    apply_blocks(self, vector);
    for (size_t c = 0; c < size; c++)
        for (int move = 0; move < SCALE_MOVES; move++)
            vector[c] += self->along[c][move] * self->projection[self->place[c].owner][move];
}
