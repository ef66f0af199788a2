/* The sum score's generating function is a product over the items, so the lattice can average it like any
 * other evidence. Its values at the roots of unity then give the distribution by a Fourier transform. */
#include "estimate/checks/sum_scores.h"

#include "base/pool.h"
#include "base/vector.h"
#include "estimate/checks/lattice.h"
#include "estimate/checks/testing.h"

#include <math.h>
#include <string.h>

enum { PARTS = 4, MAX_BINS = 200, FEWEST_ITEMS = 3 };

/* The commonest forms are taken until this many multiplications are spent: a few seconds. */
static const double MAX_WORK = 2e9;
/* Below this, the chance of a score is lost in rounding. */
static const double RAREST_SCORE = 1e-11;
static const double MIN_EXPECTED = 1;

struct form {
    const struct test_taker *taker;
    size_t people, items, top;
};

/* By item, bin and category. Scores on unequal forms share a bin when they are the same share of the top. */
struct cells {
    double *observed, *expected;
};

struct sum_score_tables {
    const struct fit *fit;
    const struct lattice *lattices;
    const int32_t *group;
    const double *weight;
    const struct dataset *data; /* with no answers to the items that the score leaves out */
    size_t top;                 /* as for lattice_sum */
    GArray *forms;
    size_t bins, *first; /* each item's first category among all of them */
    struct cells part[PARTS];
};

/* One form being worked on. */
struct form_work {
    const struct lattice *lattice;
    struct flow *flows;
    size_t items, *item;
    double complex **factor, **before; /* for each of its items, by point */
    double complex *joint;             /* by category of all items */
};

/* Outside a tree, each item is tested against the score on its own subtest. */
static size_t count_scores(const struct model *model)
{
    return model_is_tree(model) ? 1 : model->traits;
}

static size_t categories_of(const struct sum_score_tables *tables, size_t item)
{
    return tables->first[item + 1] - tables->first[item];
}

static struct form_work form_work_new(const struct sum_score_tables *tables, size_t person,
                                      struct arena *arena)
{
    size_t items = tables->fit->model->items;
    struct form_work work = {
        &tables->lattices[tables->group ? tables->group[person] : 0], .item = ARENA_NEW(arena, size_t, items),
        ARENA_NEW(arena, double complex *, items), ARENA_NEW(arena, double complex *, items),
        ARENA_NEW(arena, double complex, tables->first[items])};
    work.flows = flows_new(work.lattice, arena);
    for (size_t i = 0; i < items; i++)
        if (tables->data->item[i].score[person] != SCORE_MISSING) {
            size_t points = lattice_layer(work.lattice, i)->points;
            work.factor[work.items] = ARENA_NEW(arena, double complex, 2 * points);
            work.before[work.items] = work.factor[work.items] + points;
            work.item[work.items++] = i;
        }
    return work;
}

/* Returns the mean of root^score, and sets `joint` to the part of it from each answer to each item. */
static double complex transform(const struct sum_score_tables *tables, const struct form_work *work,
                                double complex root)
{
    const struct lattice *lattice = work->lattice;
    const struct model *model = lattice->model;
    double complex power[MAX_CATEGORIES] = {1};
    for (int k = 1; k < MAX_CATEGORIES; k++)
        power[k] = power[k - 1] * root;
    for (size_t t = 0; t < model->traits; t++)
        for (size_t q = 0; q < lattice->layer[t].points; q++)
            work->flows[t].own[q] = 1;
    for (size_t j = 0; j < work->items; j++) {
        size_t i = work->item[j], points = lattice_layer(lattice, i)->points;
        double complex *own = work->flows[model->item[i].trait].own;
        for (size_t q = 0; q < points; q++) {
            double complex factor = 0;
            for (int k = 0; k < model->item[i].categories; k++)
                factor += lattice->p[i][k * points + q] * power[k];
            work->before[j][q] = own[q];
            own[q] *= work->factor[j][q] = factor;
        }
    }
    double complex total = lattice_sum(lattice, work->flows, tables->top);
    for (size_t j = work->items; j-- > 0;) {
        size_t i = work->item[j], points = lattice_layer(lattice, i)->points;
        double complex *after = work->flows[model->item[i].trait].outside, *rest = work->before[j];
        for (size_t q = 0; q < points; q++) {
            rest[q] *= after[q];
            after[q] *= work->factor[j][q];
        }
        for (int k = 0; k < model->item[i].categories; k++) {
            double complex sum = 0;
            for (size_t q = 0; q < points; q++)
                sum += lattice->p[i][k * points + q] * rest[q];
            work->joint[tables->first[i] + k] = sum * power[k];
        }
    }
    return total;
}

/* For each score that someone had: its chance together with each answer, and then by itself. */
static double **chances_by_score(const struct sum_score_tables *tables, const struct form_work *work,
                                 struct form form, struct arena *arena)
{
    size_t entries = tables->first[tables->fit->model->items], scores = form.top + 1;
    double **chance = ARENA_NEW(arena, double *, scores);
    for (const struct test_taker *one = form.taker; one < form.taker + form.people; one++)
        if (!chance[one->score])
            chance[one->score] = ARENA_NEW(arena, double, entries + 1);
    for (size_t j = 0; 2 * j <= scores; j++) {
        double angle = 2 * M_PI * (double)j / (double)scores;
        double twins = j == 0 || 2 * j == scores ? 1 : 2; /* the other roots give the conjugates */
        double complex total = transform(tables, work, cexp(I * angle));
        for (size_t s = 0; s < scores; s++) {
            if (!chance[s])
                continue;
            double complex back = twins * cexp(-I * angle * (double)s) / (double)scores;
            for (size_t e = 0; e < entries; e++)
                chance[s][e] += creal(back * work->joint[e]);
            chance[s][entries] += creal(back * total);
        }
    }
    return chance;
}

static void count_form(const struct sum_score_tables *tables, struct form form, struct cells cells)
{
    SCRATCH(scratch);
    struct form_work work = form_work_new(tables, form.taker->person, &scratch);
    double **chance = chances_by_score(tables, &work, form, &scratch);
    for (const struct test_taker *one = form.taker; one < form.taker + form.people; one++) {
        double weight = tables->weight[one->person];
        double total = chance[one->score][tables->first[tables->fit->model->items]];
        if (one->score == 0 || one->score == form.top || !(total > RAREST_SCORE))
            continue;
        size_t bin = (one->score * (tables->bins - 1) + form.top / 2) / form.top;
        for (size_t j = 0; j < work.items; j++) {
            size_t i = work.item[j], categories = categories_of(tables, i);
            size_t at = tables->first[i] * tables->bins + bin * categories;
            cells.observed[at + tables->data->item[i].score[one->person]] += weight;
            for (size_t k = 0; k < categories; k++)
                cells.expected[at + k] += weight * chance[one->score][tables->first[i] + k] / total;
        }
    }
}

static void count_part(void *context, size_t part)
{
    const struct sum_score_tables *tables = context;
    for (size_t f = part; f < tables->forms->len && !pool_called_off(); f += PARTS)
        count_form(tables, g_array_index(tables->forms, struct form, f), tables->part[part]);
}

static int by_falling_size(const void *first, const void *second)
{
    const struct form *a = first, *b = second;
    return (a->people < b->people) - (a->people > b->people);
}

/* Sets its length and top score, and returns the work that it will take. */
static double measure_form(const struct sum_score_tables *tables, struct form *form)
{
    double work = lattice_cost(tables->lattices);
    for (size_t i = 0; i < tables->fit->model->items; i++)
        if (tables->data->item[i].score[form->taker->person] != SCORE_MISSING) {
            form->items++;
            form->top += categories_of(tables, i) - 1;
            work += (double)(lattice_layer(tables->lattices, i)->points * (2 * categories_of(tables, i) + 3));
        }
    return work * (double)(form->top + 2) / 2;
}

/* Returns how many people there was no time for. */
static size_t choose_forms(struct sum_score_tables *tables, struct arena *arena)
{
    const struct dataset *data = tables->data;
    const struct test_taker *taker = testing_takers(data, tables->group, arena);
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(struct form));
    for (size_t n = 0; n < data->persons; n++) {
        if (n == 0 || taker[n].form != taker[n - 1].form)
            g_array_append_vals(all, &(struct form){.taker = &taker[n]}, 1);
        g_array_index(all, struct form, all->len - 1).people++;
    }
    g_array_sort(all, by_falling_size);
    size_t left_out = 0;
    double work = 0;
    for (struct form *form = (void *)all->data; form < (struct form *)all->data + all->len; form++) {
        if (work * (double)count_scores(tables->fit->model) > MAX_WORK) {
            left_out += form->people;
            continue;
        }
        work += measure_form(tables, form);
        if (form->items >= FEWEST_ITEMS)
            g_array_append_vals(tables->forms, form, 1);
        tables->bins = MAX(tables->bins, MIN(form->top + 1, MAX_BINS));
    }
    return left_out;
}

/* Pools neighbouring categories of one score group until each is expected often enough. Adds Pearson's terms
 * to `chi_square`, and returns how many cells that leaves. */
static size_t pool_categories(struct cells group, size_t categories, double *chi_square)
{
    double observed[MAX_CATEGORIES] = {0}, expected[MAX_CATEGORIES] = {0}, left = 0;
    size_t cell = 0;
    for (size_t k = 0; k < categories; k++)
        left += group.expected[k];
    for (size_t k = 0; k < categories; k++) {
        cell += expected[cell] >= MIN_EXPECTED && left >= MIN_EXPECTED;
        observed[cell] += group.observed[k];
        expected[cell] += group.expected[k];
        left -= group.expected[k];
    }
    for (size_t c = 0; cell > 0 && c <= cell; c++)
        *chi_square += pow(observed[c] - expected[c], 2) / expected[c];
    return cell + 1;
}

static double size_of(struct cells group, size_t categories)
{
    double size = 0;
    for (size_t k = 0; k < categories; k++)
        size += group.observed[k];
    return size;
}

/* Joins each score group that cannot fill two cells to its smaller neighbour. Returns how many are left. */
static size_t pool_groups(struct cells *group, size_t groups, size_t categories)
{
    for (size_t g = 0; g < groups && groups > 1;) {
        if (pool_categories(group[g], categories, &(double){0}) > 1) {
            g++;
            continue;
        }
        if (g + 1 >= groups ||
            (g > 0 && size_of(group[g - 1], categories) < size_of(group[g + 1], categories)))
            g--;
        vector_add(group[g].observed, 1, group[g + 1].observed, categories);
        vector_add(group[g].expected, 1, group[g + 1].expected, categories);
        groups--;
        for (size_t h = g + 1; h < groups; h++)
            group[h] = group[h + 1];
    }
    return groups;
}

static struct item_test test_item(const struct sum_score_tables *tables, size_t i)
{
    const struct model *model = tables->fit->model;
    size_t categories = categories_of(tables, i), groups = 0;
    struct cells group[MAX_BINS] = {{0}};
    struct item_test test = {0};
    for (size_t bin = 0; bin < tables->bins; bin++) {
        size_t at = tables->first[i] * tables->bins + bin * categories;
        group[groups] = (struct cells){tables->part->observed + at, tables->part->expected + at};
        double size = size_of(group[groups], categories);
        test.people += size;
        groups += size > 0;
    }
    groups = pool_groups(group, groups, categories);
    for (size_t g = 0; g < groups; g++)
        test.df += (double)pool_categories(group[g], categories, &test.chi_square) - 1;
    for (size_t slot = 0; slot < model->item[i].slots; slot++)
        test.df -= model->parameter_of[model->item[i].slot + slot] >= 0;
    if (test.df < 1)
        test.chi_square = test.df = NAN;
    test.p = testing_chi_square_p(test.chi_square, test.df);
    return test;
}

static bool counts_in(const struct model *model, size_t item, size_t top)
{
    return model_is_tree(model) || (size_t)model->item[item].trait == top;
}

static const struct dataset *answers_under(const struct fit *fit, size_t top, struct arena *arena)
{
    struct dataset *data = ARENA_COPY(arena, fit->data, 1);
    uint8_t *none = memset(ARENA_NEW(arena, uint8_t, data->persons), SCORE_MISSING, data->persons);
    data->item = ARENA_COPY(arena, data->item, data->items);
    for (size_t i = 0; i < data->items; i++)
        if (!counts_in(fit->model, i, top))
            data->item[i].score = none;
    return data;
}

static size_t test_under(const struct fit *fit, const struct lattice *lattices, size_t top,
                         struct item_test *tests)
{
    const struct model *model = fit->model;
    SCRATCH(scratch);
    g_autoptr(GArray) forms = g_array_new(false, false, sizeof(struct form));
    struct sum_score_tables tables = {fit,
                                      lattices,
                                      dataset_groups(fit->data, model),
                                      testing_weights(fit->data, &scratch),
                                      answers_under(fit, top, &scratch),
                                      top,
                                      forms,
                                      .first = ARENA_NEW(&scratch, size_t, model->items + 1)};
    for (size_t i = 0; i < model->items; i++)
        tables.first[i + 1] = tables.first[i] + model->item[i].categories;
    size_t left_out = choose_forms(&tables, &scratch), size = tables.first[model->items] * tables.bins;
    for (size_t part = 0; part < PARTS; part++)
        tables.part[part] =
            (struct cells){ARENA_NEW(&scratch, double, size), ARENA_NEW(&scratch, double, size)};
    parallel_for(PARTS, count_part, &tables);
    for (size_t part = 1; part < PARTS; part++) {
        vector_add(tables.part->observed, 1, tables.part[part].observed, size);
        vector_add(tables.part->expected, 1, tables.part[part].expected, size);
    }
    for (size_t i = 0; i < model->items; i++)
        if (counts_in(model, i, top))
            tests[i] = test_item(&tables, i);
    return left_out;
}

size_t sum_scores_test(const struct fit *fit, struct item_test *tests)
{
    SCRATCH(scratch);
    const struct lattice *lattices = lattices_new(fit, &scratch);
    size_t left_out = 0;
    for (size_t top = 0; top < count_scores(fit->model); top++)
        left_out += test_under(fit, lattices, top, tests);
    return left_out;
}
