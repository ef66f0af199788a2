#include "estimate/checks/overall/points.h"

#include "base/pool.h"
#include "model/quasi_random.h"

#include <string.h>

enum { BLOCK_POINTS = 256, GRID_POINTS = 64, FEWEST_POINTS = 256, MAX_POINTS = 16384 };

/* A form with this many points repays a block of its own, which carries no items that it lacks. */
enum { OWN_BLOCK_POINTS = 24 };
static const struct nodes GRID = {GRID_POINTS, -6.3, 0.2};

/* Points times squared items that are worth spending. More points matter less in a long test, in which most
 * of the statistic comes from the exact part. */
static const double BUDGET = 2e7;

double points_rate(const struct margins *margins, size_t g)
{
    const struct margin_group *group = &margins->group[g];
    double people = 0, pairs = 0, rarest = INFINITY, used = 1;
    for (const struct margin_form *form = group->form; form < group->form + group->forms; form++) {
        people += form->people;
        pairs += form->people * (double)(form->items * form->items);
    }
    for (size_t margin = 0; margin < margins->count; margin++)
        if (group->weight[margin] > 0) {
            rarest = margin < margins->singles ? fmin(rarest, margin_people(group, margin)) : rarest;
            used += 2;
        }
    double wanted = CLAMP(BUDGET / used / (double)margins->groups, FEWEST_POINTS, MAX_POINTS);
    double for_pairs = wanted * fmin(used, (double)(margins->items * margins->items)) / pairs,
           for_items = FEWEST_POINTS / rarest;
    return fmin(fmax(for_pairs, for_items), fmax(wanted, 2 * (double)group->rows) / people);
}

/* A block while it fills. */
struct placing {
    const struct implied *implied;
    GArray *blocks;
    struct arena *arena;
    struct quasi_random *sequence;
    size_t points, forms, items;
    bool *has_item;
    const struct margin_form *form[BLOCK_POINTS];
    size_t form_of[BLOCK_POINTS], class[BLOCK_POINTS];
    double weight[BLOCK_POINTS], *theta;
};

static void list_items(const struct placing *placing, struct point_block *block)
{
    const struct margins *margins = placing->implied->margins;
    g_autofree size_t *item = g_new(size_t, margins->items), *single = g_new(size_t, margins->singles),
                      *contrast = g_new(size_t, margins->contrasts);
    for (size_t i = 0; i < margins->items; i++) {
        if (!placing->has_item[i])
            continue;
        item[block->items++] = i;
        for (size_t s = margins->first_single[i]; s < margins->first_single[i + 1]; s++)
            single[block->singles++] = s;
        for (size_t a = margins->first_contrast[i]; a < margins->first_contrast[i + 1]; a++)
            contrast[block->contrasts++] = a;
    }
    block->item = ARENA_COPY(placing->arena, item, block->items);
    block->single = ARENA_COPY(placing->arena, single, block->singles);
    block->contrast = ARENA_COPY(placing->arena, contrast, block->contrasts);
}

static void mark_present(const struct placing *placing, const struct point_block *block)
{
    const size_t *item_of = placing->implied->margins->item_of;
    for (size_t f = 0; f < placing->forms; f++) {
        const size_t *item = placing->form[f]->item, *end = item + placing->form[f]->items;
        for (size_t a = 0; a < block->contrasts; a++) {
            while (item < end && *item < item_of[block->contrast[a]])
                item++;
            block->present[f * block->contrasts + a] = item < end && *item == item_of[block->contrast[a]];
        }
    }
}

/* For the points of one class. The item's first single and contrast have these places in the block. */
static void tabulate_item(const struct placing *placing, const struct point_block *block, size_t class,
                          size_t i, size_t single, size_t contrast)
{
    const struct implied *implied = placing->implied;
    const struct margins *margins = implied->margins;
    const struct model *model = margins->fit->model;
    const struct model_item *item = &model->item[i];
    const double *cells = implied->cells + model_cell(model, implied->first_class + class, 0);
    double predictor[BLOCK_POINTS];
    size_t point[BLOCK_POINTS], count = 0;
    for (size_t q = 0; q < block->points; q++)
        if (placing->class[q] == class && block->present[block->form[q] * block->contrasts + contrast] > 0) {
            predictor[count] = item_predictor(item, cells, placing->theta + q * model->traits);
            point[count++] = q;
        }
    if (count == 0)
        return;
    g_autofree double *p = g_new(double, (item->categories * count));
    item_probabilities(item->type, item_shape(item, cells), predictor, count, p);
    double *const *f = margins->group[implied->group].contrast + margins->first_contrast[i];
    for (int k = 0; k < item->categories; k++)
        for (size_t q = 0; q < count; q++) {
            if (k > 0)
                block->p[point[q] * block->singles + single + k - 1] = p[k * count + q];
            for (size_t a = 0; a < margins_degree(margins, i); a++)
                block->mean[point[q] * block->contrasts + contrast + a] += f[a][k] * p[k * count + q];
        }
}

static void close_block(struct placing *placing)
{
    const struct margins *margins = placing->implied->margins;
    struct arena *arena = placing->arena;
    struct point_block block = {placing->implied->group, placing->points, placing->forms,
                                .form = ARENA_COPY(arena, placing->form_of, placing->points),
                                .weight = ARENA_COPY(arena, placing->weight, placing->points)};
    list_items(placing, &block);
    block.present = ARENA_NEW(arena, double, (block.forms * block.contrasts));
    block.p = ARENA_NEW(arena, double, (block.points * block.singles));
    block.mean = ARENA_NEW(arena, double, (block.points * block.contrasts));
    mark_present(placing, &block);
    for (size_t n = 0, single = 0, contrast = 0; n < block.items; n++) {
        size_t i = block.item[n];
        for (size_t class = 0; class < placing->implied->classes; class ++)
            tabulate_item(placing, &block, class, i, single, contrast);
        single += margins->first_single[i + 1] - margins->first_single[i];
        contrast += margins_degree(margins, i);
    }
    g_array_append_val(placing->blocks, block);
    memset(placing->has_item, 0, margins->items);
    placing->points = placing->forms = placing->items = 0;
}

static size_t items_with(const struct placing *placing, const struct margin_form *form)
{
    size_t items = placing->items;
    for (size_t n = 0; n < form->items; n++)
        items += !placing->has_item[form->item[n]];
    return items;
}

static void add_point(struct placing *placing, const struct margin_form *form, size_t class, const double *z,
                      double weight)
{
    if (placing->points == BLOCK_POINTS)
        close_block(placing);
    if (placing->forms == 0 || placing->form[placing->forms - 1] != form) {
        size_t items = items_with(placing, form), points = placing->points;
        bool repaid =
            points >= OWN_BLOCK_POINTS && placing->form_of[points - OWN_BLOCK_POINTS] == placing->forms - 1;
        if (items > 3 * form->items || (repaid && 4 * items > 5 * MIN(form->items, placing->items)))
            close_block(placing);
        placing->items = items_with(placing, form);
        for (size_t n = 0; n < form->items; n++)
            placing->has_item[form->item[n]] = true;
        placing->form[placing->forms++] = form;
    }
    const struct population *population = implied_population(placing->implied, class);
    size_t q = placing->points++;
    population_place(population, z, placing->theta + q * population->traits);
    placing->form_of[q] = placing->forms - 1;
    placing->class[q] = class;
    placing->weight[q] = weight;
}

static void add_grid(struct placing *placing, const struct margin_form *form)
{
    for (size_t class = 0; class < placing->implied->classes; class ++)
        for (size_t q = 0; q < GRID_POINTS; q++)
            add_point(placing, form, class, (double[]){node_at(&GRID, q)},
                      form->square_weight * implied_class_share(placing->implied, class) *
                          node_weight(&GRID, q));
}

/* The classes take turns, so that a small one is drawn as well as a large one. */
static void add_draw(struct placing *placing, const struct margin_form *form, size_t class, double weight)
{
    const struct implied *implied = placing->implied;
    double z[MAX_TRAITS];
    quasi_random_normals(&placing->sequence[class], z);
    add_point(placing, form, class, z,
              weight * (double)implied->classes * implied_class_share(implied, class));
}

void points_add_blocks(const struct implied *implied, GArray *blocks, struct arena *arena)
{
    const struct margins *margins = implied->margins;
    const struct margin_group *group = &margins->group[implied->group];
    size_t traits = margins->fit->model->traits, turn = 0;
    SCRATCH(scratch);
    struct quasi_random sequence[MAX_CLASSES];
    for (size_t class = 0; class < implied->classes; class ++)
        sequence[class] = quasi_random_new(traits, &scratch);
    struct placing placing = {implied,
                              blocks,
                              arena,
                              sequence,
                              .has_item = ARENA_NEW(&scratch, bool, margins->items),
                              .theta = ARENA_NEW(&scratch, double, (BLOCK_POINTS * traits))};
    double rate = points_rate(margins, implied->group), owed = 0.5;
    for (const struct margin_form *form = group->form;
         form < group->form + group->forms && !pool_called_off(); form++) {
        double due = rate * form->people;
        if (traits == 1 && due >= (double)(GRID_POINTS * implied->classes)) {
            add_grid(&placing, form);
            continue;
        }
        size_t draws = (size_t)(owed += due);
        owed -= (double)draws;
        for (size_t d = 0; d < draws; d++) {
            add_draw(&placing, form, turn, form->square_weight / (due < 1 ? due : (double)draws));
            turn = turn + 1 < implied->classes ? turn + 1 : 0;
        }
    }
    if (placing.points)
        close_block(&placing);
}
