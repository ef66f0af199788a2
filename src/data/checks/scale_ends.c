/* Codes at either end of the scale that may mean no answer: -1 or 2 beside 0 and 1, or 7 above 1 to 5.
 * The people in a real end category are also the most extreme on the other items. */
#include "base/pool.h"
#include "base/text.h"
#include "data/cell.h"
#include "data/reading/steps.h"

#include <math.h>
#include <string.h>

/* In standard errors, and standard deviations of the rest score. */
static const double CLEARLY_BEYOND = 2, CLEARLY_SHORT = 3.5, FAR_SHORT = 0.15;
/* Of the answers in the next category. */
static const double RARE = 0.1;
enum { FEWEST_TO_TELL = 3 };

/* A weighted mean of differences, each weighted by the inverse of its variance. */
struct contrast {
    double sum, weight;
};

static void contrast_add(struct contrast *contrast, double difference, double weight)
{
    contrast->sum += weight * difference;
    contrast->weight += weight;
}

static void contrast_join(struct contrast *contrast, struct contrast more)
{
    *contrast = (struct contrast){contrast->sum + more.sum, contrast->weight + more.weight};
}

static double evidence(struct contrast contrast)
{
    return contrast.weight > 0 ? contrast.sum / sqrt(contrast.weight) : 0;
}

/* One end of one item's scale. Rest scores are standardized, and signed so that outwards is more. */
struct end {
    const struct coding *coding;
    double code, next, far_end, cells;
    bool rare;
    struct contrast over_all, over_inner; /* beside everyone, and beside the most extreme other category */
};

/* Answers with a key or known categories, and points, hold no such codes. */
static bool may_hold_missing_codes(const struct coding *coding)
{
    return !coding->left_out && !coding->key && !coding->known.name &&
           coding->column->origin != COLUMN_OF_MARKS;
}

/* One item's rest scores: by its category, and in all beside its score. */
struct rests {
    double n[MAX_CATEGORIES], sum[MAX_CATEGORIES];
    struct moments all;
};

struct summing {
    const struct reading *reading;
    struct rests *rests; /* like the reading's items */
};

static void sum_rests(void *context, size_t index)
{
    const struct reading *reading = ((struct summing *)context)->reading;
    struct rests *rests = ((struct summing *)context)->rests + index;
    if (!may_hold_missing_codes(reading->item[index]))
        return;
    size_t i = reading->item[index]->item;
    const struct item *item = &reading->dataset->item[i];
    if (item->categories <= 2)
        return;
    double square = 0;
    for (size_t person = 0; person < reading->dataset->persons; person++) {
        uint8_t score = item->score[person];
        if (score == SCORE_MISSING)
            continue;
        double rest = classical_rest(reading->classical, i, person),
               weight = classical_weight(reading->classical, person);
        rests->n[score] += weight;
        rests->sum[score] += weight * rest;
        square += weight * rest * rest;
    }
    for (int score = 0; score < item->categories; score++)
        if (rests->n[score] > 0)
            moments_add(&rests->all, rests->n[score], rests->sum[score] / rests->n[score], score);
    rests->all.xx = square;
}

static void compare_people(const struct reading *reading, const struct rests *rests, struct end *end, int own,
                           int inwards)
{
    const struct item *item = &reading->dataset->item[end->coding->item];
    const double *n = rests->n, *sum = rests->sum;
    struct moments all = rests->all;
    end->cells = n[own];
    end->rare = n[own] < RARE * n[own + inwards];
    double slope = moments_correlation(&all), mean[MAX_CATEGORIES];
    if (isnan(slope) || !(n[own] > 0))
        return;
    double outwards = (slope < 0 ? inwards : -inwards) / sqrt(moments_variance(&all));
    int inner = own + inwards;
    for (int score = 0; score < item->categories; score++)
        mean[score] = outwards * (sum[score] / n[score] - all.x / all.n);
    for (int score = 0; score < item->categories; score++)
        if (score != own && mean[score] - 1 / sqrt(n[score]) > mean[inner] - 1 / sqrt(n[inner]))
            inner = score;
    contrast_add(&end->over_all, mean[own], n[own]);
    if (n[inner] > 0 && !reading->routed)
        contrast_add(&end->over_inner, mean[own] - mean[inner], 1 / (1 / n[own] + 1 / n[inner]));
}

static struct end end_of(const struct reading *reading, const struct coding *coding,
                         const struct rests *rests, bool top)
{
    const struct item *item = &reading->dataset->item[coding->item];
    int last = item->categories - 1, own = top == coding->reversed ? 0 : last, inwards = own ? -1 : 1;
    struct end end = {coding, item_code(item, own), item_code(item, own + inwards),
                      .far_end = item_code(item, last - own)};
    if (item->categories > 2)
        compare_people(reading, rests, &end, own, inwards);
    return end;
}

static bool is_used(const struct reading *reading, double code)
{
    for (const struct item *item = reading->dataset->item;
         item < reading->dataset->item + reading->dataset->items; item++)
        for (int score = 0; score < item->categories; score++)
            if (item_code(item, score) == code)
                return true;
    return false;
}

/* The items that end in one code, all rarely or all commonly. */
struct pool {
    struct end sum;
    bool *columns;
    size_t items, others, without; /* these; the rest that have the code; those that stop at the next one */
};

static struct pool pool_like(struct reading *reading, const GArray *ends, const struct end *like,
                             bool rare_apart)
{
    struct pool pool = {{like->coding, like->code, like->next, like->far_end, .rare = like->rare},
                        .columns = reading_flags(reading, NULL)};
    for (const struct end *end = (const struct end *)ends->data;
         end < (const struct end *)ends->data + ends->len; end++) {
        bool alike = end->code == like->code && end->cells && (!rare_apart || end->rare == like->rare);
        pool.others +=
            !alike && (end->code == like->code || (end->code > like->code) == (like->code > like->next));
        pool.without += end->code == like->next;
        if (!alike)
            continue;
        pool.items++;
        pool.columns[end->coding - reading->coding] = true;
        pool.sum.cells += end->cells;
        pool.sum.rare &= end->rare;
        contrast_join(&pool.sum.over_all, end->over_all);
        contrast_join(&pool.sum.over_inner, end->over_inner);
    }
    return pool;
}

static bool skips_a_code(const struct reading *reading, const struct end *end)
{
    const struct item *item = &reading->dataset->item[end->coding->item];
    return fabs(end->code - end->next) == 2 && fabs(end->next - end->far_end) == item->categories - 2 &&
           !is_used(reading, (end->code + end->next) / 2);
}

/* Why the code may be no category, or NULL. */
static const char *doubt_about(const struct reading *reading, const struct pool *pool)
{
    const struct end *end = &pool->sum;
    bool telling = end->cells >= FEWEST_TO_TELL,
         beyond = telling && evidence(end->over_inner) > CLEARLY_BEYOND;
    if (pool->others >= pool->items + pool->without)
        return NULL;
    if (evidence(end->over_inner) < -(pool->items < FEWEST_TO_TELL ? CLEARLY_SHORT : CLEARLY_BEYOND) &&
        end->over_inner.sum < -FAR_SHORT * end->over_inner.weight)
        return "those who have it are less extreme on the other items than those with a code nearer the "
               "middle";
    bool lopsided = !is_used(reading, -end->code) || end->far_end > -end->code;
    if (end->code < 0 && end->far_end > 0 && (lopsided || (end->code == -1 && (!beyond || end->rare))))
        return "it is negative";
    if (!beyond && skips_a_code(reading, end))
        return "no one has the code between";
    if (end->rare && !(telling && evidence(end->over_all) > CLEARLY_BEYOND))
        return "it is rare, and those who have it do not stand out on the other items";
    if (end->code == 2 && end->far_end == 0 && !pool->others && !reading->routed &&
        third_code_falls_short(reading->dataset))
        return "those who have it do worse on their other items than those who have a 1";
    return NULL;
}

static void ask(struct reading *reading, const struct pool *pool, const char *doubt)
{
    const struct coding *first = pool->sum.coding;
    uint32_t v = 0;
    while (v + 1 < first->column->values &&
           !(first->code[v].as.count && first->code[v].points == pool->sum.code))
        v++;
    const char *code = arena_printf(&reading->arena, "%g", pool->sum.code);
    struct problem problem = {
        "missing code?", .columns = pool->columns,
        .fix = {arena_printf(&reading->arena, "treat %s as no answer", code), "missing", code},
        .or_else = {{"keep it as a category", "valid", code}, {"score it as wrong", "wrong", code}}};
    /* In the other items it is an answer, and must stay one. */
    if (pool->others) {
        g_autoptr(GString) changes = g_string_new("");
        for (size_t c = 0; c < reading->sheet->columns; c++)
            if (pool->columns[c])
                g_string_append_printf(changes, "%s%s=%s:NA", changes->len ? "," : "",
                                       reading_word(reading, reading->sheet->column[c].name), code);
        problem.fix =
            (struct remedy){problem.fix.words, "recode", arena_printf(&reading->arena, "%s", changes->str)};
        problem.or_else[1] = (struct remedy){0};
    }
    struct error place;
    sheet_fail(reading->sheet, sheet_first_row(reading->sheet, first->column, v), first->column, &place, "%s",
               code);
    reading_ask(reading, problem, "%s may mean no answer: %s. It is in %.0f cell%s of %s.", place.message,
                doubt, pool->sum.cells, text_plural((size_t)pool->sum.cells),
                reading_list(reading, pool->columns));
}

static bool ask_about_end(struct reading *reading, const struct recipe *recipe, const struct rests *rests,
                          bool top)
{
    g_autoptr(GArray) ends = g_array_new(false, false, sizeof(struct end));
    for (size_t i = 0; i < reading->items; i++)
        if (may_hold_missing_codes(reading->item[i]))
            g_array_append_vals(ends, (struct end[]){end_of(reading, reading->item[i], &rests[i], top)}, 1);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int rare_apart = 0; rare_apart < 2; rare_apart++)
        for (size_t e = 0; e < ends->len; e++) {
            const struct end *end = &g_array_index(ends, struct end, e);
            char text[CELL_NUMBER_SIZE];
            cell_spell(end->code, text);
            struct value code = cell_parse(text);
            if (!end->cells || (!top && end->code > 0) || end->code != floor(end->code) ||
                (rare_apart && !end->rare) || cell_among(&code, recipe->valid) ||
                !g_hash_table_add(seen, g_strdup_printf("%s %d", text, rare_apart)))
                continue;
            struct pool pool = pool_like(reading, ends, end, rare_apart);
            const char *doubt = doubt_about(reading, &pool);
            if (doubt) {
                ask(reading, &pool, doubt);
                return true;
            }
        }
    return false;
}

void scale_ends_ask(struct reading *reading, const struct recipe *recipe)
{
    if (reading->dataset->items < FEWEST_TO_TELL)
        return;
    g_autofree struct rests *rests = g_new0(struct rests, reading->items);
    parallel_for(reading->items, sum_rests, &(struct summing){reading, rests});
    /* A false category at one end distorts the evidence on the other. */
    if (!ask_about_end(reading, recipe, rests, false))
        ask_about_end(reading, recipe, rests, true);
}
