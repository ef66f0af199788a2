#include "model/layout.h"

#include "base/random.h"
#include "base/vector.h"
#include "model/clusters/members.h"
#include "model/multilevel.h"
#include "model/regression.h"

#include <string.h>

/* Past this many rows, a shared table no longer stays in cache. */
enum { MAX_SHARED_ROWS = 8192 };

/* About as many as the quadrature will ask for. */
enum { KNOTS_FOR_EACH_POINT = 5 };

/* Rows, each standing for all the people who are like one of them. */
struct rows {
    size_t count;
    uint32_t *person;
};

struct layout_builder {
    struct layout *layout;
    const struct dataset *data;
    uint64_t **key;       /* by trait, then person */
    const double *weight; /* by person */
    uint16_t *answers;    /* by person */
    struct rows everyone; /* who goes into a pattern, sorted by group */
    size_t *group_start;
    struct arena scratch;
};

double dataset_members(const struct dataset *data, size_t row)
{
    return data->weight && data->weight[row] == 0 ? 0 : dataset_count(data, row);
}

bool dataset_has_answers(const struct dataset *data, size_t row)
{
    for (size_t i = 0; i < data->items; i++)
        if (data->item[i].score[row] != SCORE_MISSING)
            return true;
    return false;
}

double *dataset_weights(const struct dataset *data, struct arena *arena)
{
    double *weight = ARENA_NEW(arena, double, data->persons), total = 0, people = 0;
    for (size_t n = 0; n < data->persons; n++) {
        double count = dataset_members(data, n);
        weight[n] = count * (data->weight ? data->weight[n] : 1);
        if (data->weight && dataset_has_answers(data, n)) {
            total += weight[n];
            people += count;
        }
    }
    for (size_t n = 0; total > 0 && n < data->persons; n++)
        weight[n] *= people / total;
    return weight;
}

void item_tally(const struct item *item, size_t persons, const double *weight, const int32_t *group,
                size_t groups, double *tally)
{
    /* Without groups, four rows take turns, so that one addition need not wait for the last. */
    size_t rows = group ? groups : 4;
    g_autofree double *sums = g_new0(double, (rows * (SCORE_MISSING + 1)));
    for (size_t n = 0; n < persons; n++)
        sums[(group ? (size_t)group[n] : n % 4) * (SCORE_MISSING + 1) + item->score[n]] += weight[n];
    memset(tally, 0, groups * item->categories * sizeof *tally);
    for (size_t row = 0; row < rows; row++)
        vector_add(tally + row % groups * item->categories, 1, sums + row * (SCORE_MISSING + 1),
                   item->categories);
}

const int32_t *dataset_groups(const struct dataset *data, const struct model *model)
{
    return model->group ? dataset_covariate(data, model->group)->level : NULL;
}

/* People are compared by a key: the sum of a random 64-bit number for each thing that matters about them.
 * Among a million people, two unlike ones share a key once in thirty million datasets. */
static void add_to_keys(const struct layout_builder *builder, size_t i, uint64_t for_each_point,
                        uint64_t *key)
{
    const struct item *item = &builder->data->item[i];
    struct random random = random_stream(0, i);
    uint64_t number[SCORE_MISSING + 1] = {0}, answered = random_bits(&random);
    for (int k = 0; k < item->categories; k++)
        number[k] = for_each_point ? answered + k * for_each_point : random_bits(&random);
    for (const uint32_t *n = builder->everyone.person, *end = n + builder->everyone.count; n < end; n++)
        key[*n] += number[item->score[*n]];
}

/* Keeps one of each kind among `from`, and notes in `row_of` where each of them went. */
static struct rows distinct(struct layout_builder *builder, struct rows from, const uint64_t *key,
                            uint32_t *row_of)
{
    struct rows kept = {0, ARENA_NEW(&builder->scratch, uint32_t, from.count)};
    size_t mask = ((size_t)2 << g_bit_storage(from.count)) - 1;
    g_autofree uint32_t *place = g_new0(uint32_t, mask + 1);
    for (size_t r = 0; r < from.count; r++) {
        uint64_t own = key[from.person[r]];
        size_t at = own * 0x9E3779B97F4A7C15U >> 32 & mask;
        while (place[at] && key[kept.person[place[at] - 1]] != own)
            at = (at + 1) & mask;
        if (!place[at]) {
            kept.person[kept.count++] = from.person[r];
            place[at] = kept.count;
        }
        row_of[r] = place[at] - 1;
    }
    return kept;
}

static bool scores_suffice(const struct model *model, size_t trait)
{
    for (const struct model_item *item = model->item; item < model->item + model->items; item++)
        for (size_t g = 0; (size_t)item->trait == trait && g < model->classes; g++)
            if (!item->type->by_score || model->constant[model_cell(model, g, slope_slot(item, 0))] != 1)
                return false;
    return model->trait[trait].items > 0 && model_is_tree(model);
}

static struct item_sums items_on(struct layout *layout, size_t trait)
{
    const struct model *model = layout->model;
    size_t count = model->trait[trait].items;
    struct item_sums own = {.item = ARENA_NEW(&layout->arena, size_t, count),
                            .first = ARENA_NEW(&layout->arena, size_t, count + 2)};
    for (size_t i = 0; i < model->items; i++)
        if ((size_t)model->item[i].trait == trait) {
            own.first[own.items + 1] = own.first[own.items] + model->item[i].categories;
            own.item[own.items++] = i;
        }
    return own;
}

static bool goes_by_score(const struct layout *layout, size_t item)
{
    return layout->weighted.persons || layout->node[layout->model->item[item].trait].by_score;
}

struct reading {
    const struct dataset *data;
    const struct item_sums *own;
    struct rows rows;
    uint16_t *sum_score; /* by row, for a by-score node, in which it is the last column */
};

static void read_column(const void *context, size_t column, uint16_t *choice)
{
    const struct reading *reading = context;
    struct rows rows = reading->rows;
    if (column == reading->own->items) {
        memcpy(choice, reading->sum_score, rows.count * sizeof *choice);
        return;
    }
    const uint8_t *score = reading->data->item[reading->own->item[column]].score;
    for (size_t r = 0; r < rows.count; r++)
        choice[r] = score[rows.person[r]] == SCORE_MISSING ? SUMS_ABSENT : score[rows.person[r]];
    for (size_t r = 0; reading->sum_score && r < rows.count; r++)
        if (choice[r] != SUMS_ABSENT) {
            reading->sum_score[r] += choice[r];
            choice[r] = 0;
        }
}

static void plan_sums(struct layout_builder *builder, struct item_sums *own, struct rows rows, size_t scores)
{
    struct reading reading = {builder->data, own, rows,
                              scores ? ARENA_NEW(&builder->scratch, uint16_t, rows.count) : NULL};
    own->first[own->items + 1] = own->first[own->items] + scores;
    struct sums_source source = {rows.count,
                                 own->items + (scores > 0),
                                 own->first,
                                 read_column,
                                 &reading,
                                 .tables =
                                     builder->layout->class_start && rows.count == builder->layout->patterns
                                         ? builder->layout->model->classes
                                         : 1};
    own->sums = sums_plan(&source, &builder->layout->arena);
}

static const uint8_t *who_passed(struct layout *layout, const struct item *item, int step, struct rows rows)
{
    uint8_t *passed = ARENA_NEW(&layout->arena, uint8_t, rows.count + BATCH);
    for (size_t r = 0; r < rows.count; r++)
        passed[r] = item->score[rows.person[r]] >= step && item->score[rows.person[r]] != SCORE_MISSING;
    return passed;
}

/* Only a sampler, and the search for its start, can afford the error. */
static bool may_interpolate(const struct layout *layout, size_t trait, struct rows rows)
{
    const struct model *model = layout->model;
    const struct node *node = &layout->node[trait];
    if (!model->bayesian || layout->detail != DETAIL_TOTAL || node->shared || node->by_score ||
        layout->weighted.persons || model->trait[trait].children || model->trait[trait].specific ||
        model->interactions || model_is_multilevel(model) || (trait == 0 && model_predicts_trait(model)))
        return false;
    for (const size_t *i = node->own.item; i < node->own.item + node->own.items; i++) {
        bool complete = item_type_adds_up(model->item[*i].type);
        for (size_t r = 0; complete && r < rows.count; r++)
            complete = layout->data->item[*i].score[rows.person[r]] != SCORE_MISSING;
        if (!complete)
            return false;
    }
    return true;
}

static void list_columns(struct layout *layout, struct node *node, struct rows rows)
{
    struct columns *columns = &node->columns;
    columns->slope_slot = ARENA_NEW(&layout->arena, size_t, node->top_score);
    columns->intercept_slot = ARENA_NEW(&layout->arena, size_t, node->top_score);
    columns->passed = ARENA_NEW(&layout->arena, const uint8_t *, node->top_score);
    for (const size_t *i = node->own.item; i < node->own.item + node->own.items; i++) {
        const struct model_item *item = &layout->model->item[*i];
        for (int k = 1; k < item->categories; k++, columns->count++) {
            columns->slope_slot[columns->count] = slope_slot(item, 0);
            columns->intercept_slot[columns->count] = intercept_slot(item, k - 1);
            columns->passed[columns->count] = who_passed(layout, &layout->data->item[*i], k, rows);
        }
    }
}

static void build_node(struct layout_builder *builder, size_t trait, struct rows rows, bool parent_shared)
{
    struct layout *layout = builder->layout;
    const struct model *model = layout->model;
    struct node *node = &layout->node[trait];
    /* The patterns are already the general trait's distinct rows, unless offsets, groups or covariates split
     * them. */
    bool may_repeat = trait > 0 || (builder->key[model->traits] && !model_predicts_trait(model) &&
                                    !model_has_intercept(model));
    if (layout->detail != DETAIL_TRAITS && may_repeat) {
        uint32_t *row_of = ARENA_NEW(&builder->scratch, uint32_t, rows.count);
        struct rows fewer = distinct(builder, rows, builder->key[trait], row_of);
        size_t reworked = layout->class_start ? model->classes : 1;
        node->shared =
            parent_shared || (3 * fewer.count * reworked <= 2 * rows.count && fewer.count <= MAX_SHARED_ROWS);
        if (node->shared) {
            node->row_of = ARENA_COPY(&layout->arena, row_of, rows.count);
            rows = fewer;
        }
    }
    node->rows = rows.count;
    plan_sums(builder, &node->own, rows, node->by_score ? node->top_score + 1 : 0);
    if (may_interpolate(layout, trait, rows))
        list_columns(layout, node, rows);
    node->child = ARENA_NEW(&layout->arena, size_t, model->trait[trait].children);
    for (size_t t = trait + 1; t < model->traits; t++)
        if ((size_t)model->trait[t].parent == trait) {
            node->child[node->children++] = t;
            build_node(builder, t, rows, node->shared);
        }
}

static void make_keys(struct layout_builder *builder)
{
    struct layout *layout = builder->layout;
    const struct model *model = layout->model;
    size_t persons = layout->persons;
    for (size_t t = 0; t < model->traits; t++)
        builder->key[t] = ARENA_NEW(&builder->scratch, uint64_t, persons);
    for (size_t t = model->traits; t-- > 0;) {
        struct node *node = &layout->node[t];
        node->own = items_on(layout, t);
        node->top_score = node->own.first[node->own.items] - node->own.items;
        node->by_score = scores_suffice(model, t);
        struct random random = random_stream(1, t);
        uint64_t for_each_point = node->by_score ? random_bits(&random) | 1 : 0;
        for (size_t j = 0; j < node->own.items; j++)
            add_to_keys(builder, node->own.item[j], for_each_point, builder->key[t]);
        for (size_t n = 0; t > 0 && model_is_tree(model) && n < persons; n++)
            builder->key[model->trait[t].parent][n] += builder->key[t][n];
    }
}

static struct rows find_patterns(struct layout_builder *builder, bool own_offsets)
{
    struct layout *layout = builder->layout;
    const struct model *model = layout->model;
    const int32_t *group = dataset_groups(builder->data, model);
    uint64_t *key = builder->key[0];
    const uint32_t *covariates = model_is_conditional(model) ? model->regression->row_of : NULL;
    bool by_cluster = model_is_multilevel(model) && layout->detail != DETAIL_TOTAL;
    if (own_offsets || group || covariates || by_cluster || !model_is_tree(model))
        key = builder->key[model->traits] = ARENA_COPY(&builder->scratch, key, layout->persons);
    for (size_t t = 1; !model_is_tree(model) && t < model->traits; t++)
        for (size_t n = 0; n < layout->persons; n++)
            key[n] += builder->key[t][n];
    for (size_t i = 0; own_offsets && i < model->items; i++)
        if (goes_by_score(layout, i))
            add_to_keys(builder, i, 0, key);

    /* A row of covariates is within one group. */
    for (size_t n = 0; (group || covariates) && n < layout->persons; n++)
        key[n] += covariates ? covariates[n] : (uint32_t)group[n];
    for (size_t n = 0; by_cluster && n < layout->persons; n++)
        key[n] += (uint64_t)model->multilevel->cluster_of[n] << 32;

    struct rows everyone = builder->everyone;
    size_t groups = group ? model->classes : 1,
           *start = ARENA_COPY(&layout->arena, builder->group_start, groups + 1);
    uint32_t *row_of = ARENA_NEW(&builder->scratch, uint32_t, layout->persons);
    struct rows patterns = distinct(builder, everyone, key, row_of);
    layout->pattern_of = ARENA_NEW(&layout->arena, uint32_t, layout->persons);
    for (size_t r = 0; r < everyone.count; r++)
        layout->pattern_of[everyone.person[r]] = row_of[r];
    for (size_t g = groups + 1; g-- > 0;)
        start[g] = g == groups || start[g] == everyone.count ? patterns.count : row_of[start[g]];
    layout->class_start = group ? start : NULL;
    layout->patterns = patterns.count;
    layout->person_of = ARENA_COPY(&layout->arena, patterns.person, patterns.count);
    layout->covariates_of = covariates ? ARENA_NEW(&layout->arena, uint32_t, patterns.count) : NULL;
    for (size_t p = 0; covariates && p < patterns.count; p++)
        layout->covariates_of[p] = covariates[patterns.person[p]];
    return patterns;
}

static void list_steps(struct layout_builder *builder, struct rows patterns, bool for_each_pattern)
{
    struct layout *layout = builder->layout;
    const struct model *model = layout->model;
    const int32_t *group = dataset_groups(builder->data, model);
    const double *weight = layout->weighted.persons ? layout->weighted.weight : builder->weight;
    struct steps *steps = &layout->steps;
    steps->slot = ARENA_NEW(&layout->arena, size_t, steps->count);
    steps->total = ARENA_NEW(&layout->arena, double, model->classes * steps->count);
    steps->passed = for_each_pattern ? ARENA_NEW(&layout->arena, const uint8_t *, steps->count) : NULL;
    for (size_t i = 0, first = 0; i < model->items; i++) {
        if (!goes_by_score(layout, i))
            continue;
        const struct item *item = &builder->data->item[i];
        g_autofree double *tally = g_new(double, model->classes * item->categories);
        item_tally(item, layout->persons, weight, group, group ? model->classes : 1, tally);
        for (int k = 1; k < item->categories; k++, first++) {
            steps->slot[first] = intercept_slot(&model->item[i], k - 1);
            for (size_t g = 0; g < (group ? model->classes : 1); g++)
                for (int score = k; score < item->categories; score++)
                    steps->total[g * steps->count + first] += tally[g * item->categories + score];
            if (for_each_pattern)
                steps->passed[first] = who_passed(layout, item, k, patterns);
        }
    }
}

WITH_VECTOR_CLONES static void add_answers(const uint8_t *score, size_t persons, uint16_t *answers)
{
#pragma omp simd
    for (size_t n = 0; n < persons; n++)
        answers[n] += score[n] != SCORE_MISSING;
}

static void count_answers(struct layout_builder *builder)
{
    struct layout *layout = builder->layout;
    const struct model *model = layout->model;
    size_t persons = layout->persons;
    uint16_t *own = ARENA_NEW(&builder->scratch, uint16_t, persons);
    builder->answers = ARENA_NEW(&builder->scratch, uint16_t, persons);
    layout->max_answers = ARENA_NEW(&layout->arena, size_t, model->traits);
    for (size_t t = 0; t < model->traits; t++) {
        memset(own, 0, persons * sizeof *own);
        for (size_t i = 0; i < model->items; i++)
            if ((size_t)model->item[i].trait == t)
                add_answers(builder->data->item[i].score, persons, own);
        for (size_t n = 0; n < persons; n++) {
            layout->max_answers[t] = MAX(layout->max_answers[t], own[n]);
            builder->answers[n] += own[n];
        }
    }
}

/* The short cut pays where complete rows far outnumber the knots, and seldom repeat. */
static void choose_weighted_scores(struct layout_builder *builder)
{
    struct layout *layout = builder->layout;
    const struct model *model = layout->model;
    struct weighted_scores scores = {.persons = layout->persons / BATCH * BATCH};
    size_t knots = 0;
    double possible = 1;
    if (layout->detail != DETAIL_TOTAL || model->classes > 1 || model->traits > 1 ||
        scores_suffice(model, 0) || model_is_conditional(model) || model_is_multilevel(model))
        return;
    for (const struct model_item *item = model->item; item < model->item + model->items; item++) {
        if (!item_type_adds_up(item->type))
            return;
        knots += KNOTS_FOR_EACH_POINT * (item->categories - 1);
        possible *= item->categories;
    }
    size_t complete = 0;
    for (size_t n = 0; n < scores.persons; n++)
        complete += builder->answers[n] == model->items;
    if (complete < MAX(2 * knots, scores.persons / 4) || possible < (double)complete)
        return;
    scores.weight = ARENA_NEW(&layout->arena, double, layout->persons);
    for (size_t n = 0; n < scores.persons; n++)
        scores.weight[n] = builder->answers[n] == model->items ? builder->weight[n] : 0;
    scores.score = ARENA_NEW(&layout->arena, const uint8_t *, model->items);
    uint8_t *tiles = ARENA_NEW(&layout->arena, uint8_t, (scores.persons * model->items));
    for (size_t i = 0; i < model->items; i++) {
        scores.score[i] = tiles + i * BATCH;
        for (size_t n = 0; n < scores.persons; n += BATCH)
            memcpy(tiles + n * model->items + i * BATCH, builder->data->item[i].score + n, BATCH);
    }
    layout->weighted = scores;
}

static void list_everyone(struct layout_builder *builder)
{
    const struct layout *layout = builder->layout;
    const int32_t *group = dataset_groups(builder->data, layout->model);
    struct rows *everyone = &builder->everyone;
    everyone->person = ARENA_NEW(&builder->scratch, uint32_t, layout->persons);
    size_t *start = builder->group_start = ARENA_NEW(&builder->scratch, size_t, layout->model->classes + 1);
    if (!group) {
        for (size_t n = 0; n < layout->persons; n++)
            if (n >= layout->weighted.persons || layout->weighted.weight[n] == 0)
                everyone->person[everyone->count++] = n;
        return;
    }
    for (size_t n = 0; n < layout->persons; n++)
        start[group[n]]++;
    for (size_t g = 0; g < layout->model->classes; g++)
        start[g + 1] += start[g];
    for (size_t n = everyone->count = layout->persons; n-- > 0;)
        everyone->person[--start[group[n]]] = n;
}

static void weigh_patterns(struct layout_builder *builder)
{
    struct layout *layout = builder->layout;
    const double *count = builder->data->count, *weight = builder->weight;
    layout->answered = ARENA_NEW(&layout->arena, bool, layout->persons);
    for (size_t n = 0; n < layout->persons; n++)
        if ((layout->answered[n] = builder->answers[n] > 0))
            layout->people += dataset_members(builder->data, n);
    layout->weight = ARENA_NEW(&layout->arena, double, layout->patterns);
    layout->weight_square = ARENA_NEW(&layout->arena, double, layout->patterns);
    for (size_t r = 0; r < builder->everyone.count; r++) {
        size_t n = builder->everyone.person[r];
        if (!layout->answered[n] || weight[n] == 0)
            continue;
        layout->weight[layout->pattern_of[n]] += weight[n];
        layout->weight_square[layout->pattern_of[n]] += weight[n] * weight[n] / (count ? count[n] : 1);
    }
}

struct layout *layout_new(const struct model *model, const struct dataset *data, enum detail detail)
{
    g_assert(!model_is_conditional(model) || model->regression->persons == data->persons);
    struct layout *layout = g_new(struct layout, 1);
    *layout = (struct layout){.model = model, .data = data, .detail = detail, .persons = data->persons};
    layout->node = ARENA_NEW(&layout->arena, struct node, model->traits);
    struct layout_builder builder = {layout, .data = data};
    builder.weight = dataset_weights(data, &builder.scratch);
    count_answers(&builder);
    choose_weighted_scores(&builder);
    list_everyone(&builder);
    /* The last is for the patterns, where they differ from the general trait's rows. */
    builder.key = ARENA_NEW(&builder.scratch, uint64_t *, model->traits + 1);
    make_keys(&builder);
    for (size_t i = 0; i < model->items; i++)
        layout->steps.count += goes_by_score(layout, i) ? model->item[i].categories - 1 : 0;
    bool own_offsets = layout->steps.count && (model_is_mixture(model) || detail == DETAIL_LIKELIHOODS);
    struct rows patterns = find_patterns(&builder, own_offsets);
    if (model_is_tree(model))
        build_node(&builder, 0, patterns, false);
    for (size_t t = 0; !model_is_tree(model) && t < model->traits; t++) {
        layout->node[t].rows = patterns.count;
        plan_sums(&builder, &layout->node[t].own, patterns, 0);
    }
    list_steps(&builder, patterns, own_offsets);
    weigh_patterns(&builder);
    if (model_is_multilevel(model))
        layout->members = members_new(layout, data, builder.weight, &layout->arena);
    arena_clear(&builder.scratch);
    return layout;
}

void layout_free(struct layout *layout)
{
    if (!layout)
        return;
    arena_clear(&layout->arena);
    g_free(layout);
}

double group_share(const struct layout *layout, size_t group)
{
    double members = 0;
    for (size_t pattern = layout->class_start[group]; pattern < layout->class_start[group + 1]; pattern++)
        members += layout->weight[pattern];
    return members / layout->people;
}
