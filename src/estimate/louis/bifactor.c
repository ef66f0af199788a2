#include "estimate/louis/bifactor.h"

#include "base/clock.h"
#include "base/pool.h"
#include "base/vector.h"
#include "estimate/blas.h"
#include "model/link.h"

#include "system/target.h"
#include <math.h>
#include <string.h>

enum { PATTERNS_AT_A_TIME = 32, BAND = 64, MAX_TABULATED = 1 << 24 };
/* Below this many patterns times slots squared, differences are quicker than OpenBLAS is loaded. */
static const double LEAST_WORK = 3e7;
static const double STEP = 1e-7;
/* General nodes this far below the top of a log posterior are left out. */
static const double FAINTEST = 25;

/* A trait's items, on the general trait's nodes and then its own; the general trait has one of its own. */
struct item_group {
    const struct item_sums *own;
    size_t nodes, points;
    double *weight;      /* by own node */
    size_t slots, *slot; /* its items', counted from the first item's */
};

struct item_table {
    double *p;     /* by category, then point */
    double *score; /* by slot, category and point */
};

struct bifactor_information {
    struct arena arena;
    const struct layout *layout;
    const struct quadrature *grid;
    const double *cells, *gradient;
    size_t first, size; /* the items' slots */
    size_t general, widest;
    struct item_group *group; /* by trait */
    struct item_table *table; /* by item */
    double *matrix;

    size_t visited, differenced;
    double *vectors; /* by pattern in hand, general node and slot; their squares sum to the covariance */
    size_t kept[PATTERNS_AT_A_TIME], gathered;
    struct likelihood *likelihood;
};

static size_t own_nodes(const struct quadrature *grid, size_t trait)
{
    return trait ? grid->axis[trait].count : 1;
}

bool bifactor_information_pays(const struct layout *layout, const struct quadrature *grid)
{
    const struct model *model = layout->model;
    bool suits = model->structure == STRUCTURE_BIFACTOR && model->classes == 1 && !model->regression &&
                 !model->multilevel && layout->detail == DETAIL_TOTAL;
    for (size_t slot = 0; suits && slot < population_slots(model); slot++)
        suits = model->parameter_of[slot] < 0;
    size_t slots[MAX_TRAITS] = {0}, widest = 0, tabulated = 0;
    for (const struct model_item *item = model->item; suits && item < model->item + model->items; item++) {
        /* A step up from an upper asymptote of 1 would leave the model. */
        suits = !item->type->slipping;
        slots[item->trait] += item->slots;
        widest = MAX(widest, slots[item->trait]);
        tabulated += (item->slots + 1) * item->categories * grid->axis->count * own_nodes(grid, item->trait);
    }
    return suits && 6 * widest <= model->coordinates && tabulated <= MAX_TABULATED &&
           (double)(layout->patterns * model->slots * model->slots) > LEAST_WORK;
}

static void tabulate(const struct bifactor_information *self, const struct model_item *item,
                     const double *cells, const struct extent *extent, double *log_p)
{
    const struct item_group *group = &self->group[item->trait];
    g_autofree double *predictor = g_new(double, group->points);
    double theta[MAX_TRAITS];
    for (size_t e = 0; e < group->points; e++) {
        size_t t = item->trait;
        theta[t] = extent[t].centre + extent[t].spread * node_at(&self->grid->axis[t], e % group->nodes);
        theta[0] = extent->centre + extent->spread * node_at(self->grid->axis, e / group->nodes);
        predictor[e] = item_predictor(item, cells, theta);
    }
    item_log_probabilities(item->type, item_shape(item, cells), predictor, group->points, log_p);
}

static void tabulate_item(void *context, size_t i)
{
    const struct bifactor_information *self = context;
    const struct model *model = self->layout->model;
    const struct model_item *item = &model->item[i];
    struct item_table table = self->table[i];
    size_t size = item->categories * self->group[item->trait].points;
    struct extent extent[MAX_TRAITS];
    link_extents(model, self->cells, extent);
    g_autofree double *cells = g_memdup2(self->cells, model->cells * sizeof *cells);
    tabulate(self, item, cells, extent, table.p);
    for (size_t s = 0; s < item->slots; s++) {
        double *score = table.score + s * size;
        cells[item->slot + s] += STEP;
        tabulate(self, item, cells, extent, score);
        cells[item->slot + s] = self->cells[item->slot + s];
        for (size_t e = 0; e < size; e++)
            score[e] = (score[e] - table.p[e]) / STEP;
    }
    for (size_t e = 0; e < size; e++)
        table.p[e] = exp(table.p[e]);
}

static void list_group(struct bifactor_information *self, size_t trait)
{
    struct arena *arena = &self->arena;
    struct item_group *group = &self->group[trait];
    size_t nodes = own_nodes(self->grid, trait);
    *group =
        (struct item_group){&self->layout->node[trait].own, nodes, nodes * self->general,
                            ARENA_NEW(arena, double, nodes), .slot = ARENA_NEW(arena, size_t, self->size)};
    for (size_t z = 0; z < nodes; z++)
        group->weight[z] = trait ? node_weight(&self->grid->axis[trait], z) : 1;
    for (const size_t *i = group->own->item; i < group->own->item + group->own->items; i++) {
        const struct model_item *item = &self->layout->model->item[*i];
        size_t size = item->categories * group->points;
        self->table[*i] = (struct item_table){ARENA_NEW(arena, double, size),
                                              ARENA_NEW(arena, double, (item->slots * size))};
        for (size_t s = 0; s < item->slots; s++)
            group->slot[group->slots++] = item->slot + s - self->first;
    }
    self->widest = MAX(self->widest, group->slots);
}

struct bifactor_information *bifactor_information_new(const struct layout *layout,
                                                      const struct quadrature *grid, const double *cells,
                                                      const double *gradient)
{
    const struct model *model = layout->model;
    struct bifactor_information *self = g_new(struct bifactor_information, 1);
    size_t first = population_slots(model), size = model->slots - first;
    *self = (struct bifactor_information){
        .layout = layout, grid, cells, gradient, first, size, .general = grid->axis->count};
    self->group = ARENA_NEW(&self->arena, struct item_group, model->traits);
    self->table = ARENA_NEW(&self->arena, struct item_table, model->items);
    self->matrix = ARENA_NEW(&self->arena, double, (size * size));
    self->vectors = ARENA_NEW(&self->arena, double, (PATTERNS_AT_A_TIME * self->general * size));
    self->likelihood = likelihood_new(layout, grid, DOUBLE_PRECISION);
    for (size_t t = 0; t < model->traits; t++)
        list_group(self, t);
    parallel_for(model->items, tabulate_item, self);
    return self;
}

void bifactor_information_free(struct bifactor_information *self)
{
    if (!self)
        return;
    likelihood_free(self->likelihood);
    arena_clear(&self->arena);
    g_free(self);
}

/* Sets `mass`, by point, to the posterior of a group's own trait given each general node. Adds the log of its
 * answers' likelihood at that node to `height`. */
WITH_VECTOR_CLONES static void weigh_group(const struct bifactor_information *self,
                                           const struct item_group *group, size_t person, double *mass,
                                           double *height)
{
    for (size_t q = 0; q < self->general; q++)
        memcpy(mass + q * group->nodes, group->weight, group->nodes * sizeof *mass);
    for (const size_t *i = group->own->item; i < group->own->item + group->own->items; i++) {
        size_t score = self->layout->data->item[*i].score[person];
        if (score == SCORE_MISSING)
            continue;
        const double *p = self->table[*i].p + score * group->points;
#pragma omp simd
        for (size_t e = 0; e < group->points; e++)
            mass[e] *= p[e];
    }
    for (size_t q = 0; q < self->general; q++, mass += group->nodes) {
        double total = 1e-300;
        for (size_t z = 0; z < group->nodes; z++)
            total += mass[z];
        double per_total = 1 / total;
        for (size_t z = 0; z < group->nodes; z++)
            mass[z] *= per_total;
        height[q] += log(total);
    }
}

/* Sets `mean`, by slot, to the score's mean given one general node. `mass` is by group, then point. */
static void find_mean_score(const struct bifactor_information *self, size_t person, size_t q,
                            double *const *mass, double *mean)
{
    const struct model *model = self->layout->model;
    memset(mean, 0, self->size * sizeof *mean);
    for (size_t i = 0; i < model->items; i++) {
        const struct model_item *item = &model->item[i];
        const struct item_group *group = &self->group[item->trait];
        size_t score = self->layout->data->item[i].score[person], at = q * group->nodes;
        for (size_t s = 0; score != SCORE_MISSING && s < item->slots; s++)
            mean[item->slot + s - self->first] =
                vector_dot(self->table[i].score + (s * item->categories + score) * group->points + at,
                           mass[item->trait] + at, group->nodes);
    }
}

static void visit_pattern(void *context, size_t index)
{
    struct bifactor_information *self = context;
    size_t pattern = self->visited + index, person = self->layout->person_of[pattern], size = self->size,
           kept = 0;
    SCRATCH(scratch);
    double *mass[MAX_TRAITS], *height = ARENA_NEW(&scratch, double, self->general), top = -INFINITY,
                              total = 0;
    for (size_t t = 0; t < self->layout->model->traits; t++) {
        mass[t] = ARENA_NEW(&scratch, double, self->group[t].points);
        weigh_group(self, &self->group[t], person, mass[t], height);
    }
    for (size_t q = 0; q < self->general; q++) {
        height[q] -= pow(node_at(self->grid->axis, q), 2) / 2;
        top = MAX(top, height[q]);
    }
    double *vectors = self->vectors + index * self->general * size,
           *centre = ARENA_NEW(&scratch, double, size),
           *posterior = ARENA_NEW(&scratch, double, self->general);
    for (size_t q = 0; q < self->general; q++)
        if (height[q] > top - FAINTEST) {
            total += posterior[kept] = exp(height[q] - top);
            find_mean_score(self, person, q, mass, vectors + kept * size);
            vector_add(centre, posterior[kept], vectors + kept * size, size);
            kept++;
        }
    for (size_t k = 0; k < kept; k++, vectors += size) {
        double root = sqrt(self->layout->weight[pattern] * posterior[k] / total), per_total = 1 / total;
        for (size_t a = 0; a < size; a++)
            vectors[a] = root * (vectors[a] - per_total * centre[a]);
    }
    self->kept[index] = kept;
}

static void subtract_band(void *context, size_t band)
{
    const struct bifactor_information *self = context;
    int size = (int)self->size, top = (int)band * BAND, rows = MIN(BAND, size - top);
    fastest_blas()->gemm(CblasRowMajor, CblasTrans, CblasNoTrans, rows, top + rows, (int)self->gathered, -1,
                         self->vectors + top, size, self->vectors, size, 1,
                         self->matrix + band * BAND * self->size, size);
}

/* Takes their covariances from the lower triangle. */
static void visit_patterns(struct bifactor_information *self)
{
    size_t count = MIN(PATTERNS_AT_A_TIME, self->layout->patterns - self->visited), size = self->size;
    parallel_for(count, visit_pattern, self);
    self->gathered = 0;
    for (size_t p = 0; p < count; self->gathered += self->kept[p++])
        memmove(self->vectors + self->gathered * size, self->vectors + p * self->general * size,
                self->kept[p] * size * sizeof(double));
    parallel_for((size + BAND - 1) / BAND, subtract_band, self);
    self->visited += count;
    for (size_t a = 0; self->visited == self->layout->patterns && a < size; a++)
        for (size_t b = 0; b < a; b++)
            self->matrix[b * size + a] = self->matrix[a * size + b];
}

/* Moves slot j of every group. What the covariances leave of the gradient's change is within each group. */
static void take_difference(struct bifactor_information *self, size_t j)
{
    const struct model *model = self->layout->model;
    const struct item_group *end = self->group + model->traits;
    size_t size = self->size;
    g_autofree double *cells = g_memdup2(self->cells, model->cells * sizeof *cells),
                      *moved = g_new0(double, size), *gradient = g_new0(double, model->cells);
    for (const struct item_group *group = self->group; group < end; group++)
        if (j < group->slots)
            moved[group->slot[j]] = 1;
    vector_add(cells + self->first, STEP, moved, size);
    likelihood_pass(self->likelihood, cells, &(struct findings){.gradient = gradient});
    for (const struct item_group *group = self->group; group < end; group++)
        for (size_t k = 0; j < group->slots && k < group->slots; k++) {
            size_t a = group->slot[k];
            double *row = self->matrix + a * size,
                   fall = self->gradient[self->first + a] - gradient[self->first + a];
            row[group->slot[j]] += fall / STEP - vector_dot(row, moved, size);
        }
}

double bifactor_information_advance(struct bifactor_information *self, double deadline)
{
    size_t patterns = self->layout->patterns;
    do {
        if (self->visited < patterns)
            visit_patterns(self);
        else
            take_difference(self, self->differenced++);
    } while (self->differenced < self->widest && clock_seconds() < deadline);
    return ((double)self->visited / (double)patterns + (double)self->differenced / (double)self->widest) / 2;
}

void bifactor_information_multiply(const struct bifactor_information *self, const double *change,
                                   double *product)
{
    for (size_t a = 0; a < self->size; a++)
        if (change[self->first + a] != 0)
            vector_add(product + self->first, change[self->first + a], self->matrix + a * self->size,
                       self->size);
}
