#include "ops/score/levels.h"

#include "data/cell.h"
#include "equating/classify.h"
#include "ops/bank/scale.h"

#include <string.h>

/* A covariate with more values is no grouping. */
enum { MAX_GROUPING_LEVELS = 12 };

static double theta_of(const struct scoring *scoring, size_t person)
{
    return ability_value(scores_at(scoring->scores, person, 0, false));
}

static void add_raw_scores(struct table *table, const struct sample *sample)
{
    double *raw = table_column(table, "raw_score", COLUMN_INTEGER)->numbers;
    size_t rows = table->rows;
    g_autofree uint32_t *sum = g_new0(uint32_t, rows);
    g_autofree uint8_t *lowest = memset(g_malloc(rows + 1), SCORE_MISSING, rows);
    for (size_t c = 0; c < sample->columns; c++) {
        const uint8_t *score = sample->column[c].score;
        const struct bank_item *item = &sample->bank->item[sample->column[c].item];
        int categories = item->shape.categories;
        bool keyed = bank_item_is_keyed(item);
#pragma omp simd
        for (size_t n = 0; n < rows; n++) {
            sum[n] += score[n] == SCORE_MISSING ? 0 : category_points(categories, keyed, score[n]);
            lowest[n] = MIN(lowest[n], score[n]);
        }
    }
    for (size_t n = 0; n < rows; n++)
        raw[n] = lowest[n] == SCORE_MISSING ? NAN : (double)sum[n];
}

/* Numbers only where they spell themselves again, as the code 007 would not. */
static void add_covariate(struct table *table, const struct covariate *covariate)
{
    g_autofree double *number = g_new(double, covariate->levels + 1);
    enum column_kind kind = COLUMN_INTEGER;
    for (size_t l = 0; l < covariate->levels && kind != COLUMN_TEXT; l++) {
        char spelt[CELL_NUMBER_SIZE];
        cell_spell(number[l] = cell_parse(covariate->labels[l]).number, spelt);
        bool same = g_str_equal(spelt, covariate->labels[l]) || number[l] < 0;
        kind = !same ? COLUMN_TEXT : number[l] != floor(number[l]) ? COLUMN_NUMBER : kind;
    }
    g_autofree char *name =
        g_strconcat(table_find(table, covariate->name) ? "covariate_" : "", covariate->name, NULL);
    struct column *column = table_find(table, name) ? NULL : table_column(table, name, kind);
    for (size_t n = 0; column && n < table->rows; n++)
        if (covariate->level[n] >= 0 && column->texts)
            column->texts[n] =
                g_string_chunk_insert_const(table->strings, covariate->labels[covariate->level[n]]);
        else if (covariate->level[n] >= 0)
            column->numbers[n] = number[covariate->level[n]];
}

void persons_add_report_columns(struct table *table, const struct scoring *scoring)
{
    add_raw_scores(table, &scoring->sample);
    const char **level = scoring->scale.cuts ? table_column(table, "level", COLUMN_TEXT)->texts : NULL;
    for (size_t n = 0; level && n < table->rows; n++)
        if (!isnan(theta_of(scoring, n)))
            level[n] = g_string_chunk_insert_const(
                table->strings, scoring->scale.level[scale_level(&scoring->scale, theta_of(scoring, n))]);
    for (size_t c = 0; c < scoring->data->covariates; c++)
        add_covariate(table, &scoring->data->covariate[c]);
}

/* The people who have a score, by level. */
struct level_counts {
    double people[MAX_CUTS + 1], weight[MAX_CUTS + 1], squares[MAX_CUTS + 1];
};

static void count_person(struct level_counts *counts, const struct scoring *scoring, size_t person)
{
    double theta = theta_of(scoring, person), count = dataset_count(scoring->data, person);
    double weight = scoring->data->weight ? scoring->data->weight[person] : 1;
    if (isnan(theta))
        return;
    size_t level = scale_level(&scoring->scale, theta);
    counts->people[level] += count;
    counts->weight[level] += count * weight;
    counts->squares[level] += count * weight * weight;
}

static struct level_counts count_everyone(const struct scoring *scoring)
{
    struct level_counts counts = {0};
    for (size_t n = 0; n < scoring->sample.persons; n++)
        count_person(&counts, scoring, n);
    return counts;
}

static double sum_from(const double *by_level, size_t from)
{
    double sum = 0;
    for (size_t level = from; level <= MAX_CUTS; level++)
        sum += by_level[level];
    return sum;
}

static void put_pass_rate(struct table *table, const struct reporting_scale *scale,
                          const struct level_counts *counts, size_t cut)
{
    double total = sum_from(counts->weight, 0), rate = sum_from(counts->weight, cut + 1) / total;
    double passed = sum_from(counts->squares, cut + 1), failed = sum_from(counts->squares, 0) - passed;
    bool whole = scale->set;
    for (size_t c = 0; c < scale->cuts; c++)
        whole &= scale->cut[c] == floor(scale->cut[c]);
    (whole ? table_put_integer : table_put_number)(table, "cut", scale->cut[cut]);
    table_put_text(table, "level", scale->level[cut + 1]);
    table_put_integer(table, "passed", sum_from(counts->people, cut + 1));
    table_put_number(table, "pass_rate", rate);
    table_put_number(table, "se", sqrt(passed * (1 - rate) * (1 - rate) + failed * rate * rate) / total);
}

static struct table *make_classification(const void *component)
{
    const struct scoring *scoring = component;
    const struct dataset *data = scoring->data;
    struct level_counts counts = count_everyone(scoring);
    struct agreement_rates rates[MAX_CUTS + 1];
    g_autofree double *weight = g_new(double, data->persons);
    for (size_t n = 0; n < data->persons; n++)
        weight[n] =
            isnan(theta_of(scoring, n)) ? 0 : dataset_count(data, n) * (data->weight ? data->weight[n] : 1);
    classify(&scoring->sample, scoring->scores, weight, &scoring->scale, rates);
    struct table *table = table_new(0);
    for (size_t cut = 0; cut < scoring->scale.cuts; cut++) {
        table_add_row(table);
        put_pass_rate(table, &scoring->scale, &counts, cut);
        table_put_number(table, "accuracy", rates[cut].accuracy);
        table_put_number(table, "consistency", rates[cut].consistency);
        table_put_number(table, "false_pass", rates[cut].false_pass);
        table_put_number(table, "false_fail", rates[cut].false_fail);
        if (scoring->scale.cuts > 1) {
            table_put_number(table, "accuracy_all", rates[scoring->scale.cuts].accuracy);
            table_put_number(table, "consistency_all", rates[scoring->scale.cuts].consistency);
        }
    }
    return table;
}

static struct table *make_levels(const void *component)
{
    const struct scoring *scoring = component;
    struct level_counts counts = count_everyone(scoring);
    struct table *table = table_new(0);
    for (size_t level = 0; level <= scoring->scale.cuts; level++) {
        table_add_row(table);
        table_put_text(table, "level", scoring->scale.level[level]);
        table_put_number(table, "from_theta", level ? scale_cut_theta(&scoring->scale, level - 1) : NAN);
        table_put_integer(table, "persons", counts.people[level]);
        table_put_number(table, "share", counts.weight[level] / sum_from(counts.weight, 0));
    }
    return table;
}

static bool is_grouping(const struct covariate *covariate)
{
    return covariate->levels > 1 && covariate->levels <= MAX_GROUPING_LEVELS;
}

static struct table *make_pass_rates(const void *component)
{
    const struct scoring *scoring = component;
    struct table *table = table_new(0);
    for (const struct covariate *by = scoring->data->covariate;
         by < scoring->data->covariate + scoring->data->covariates; by++) {
        struct level_counts counts[MAX_GROUPING_LEVELS] = {0};
        for (size_t n = 0; is_grouping(by) && n < scoring->sample.persons; n++)
            if (by->level[n] >= 0)
                count_person(&counts[by->level[n]], scoring, n);
        for (size_t at = 0; is_grouping(by) && at < by->levels * scoring->scale.cuts; at++) {
            table_add_row(table);
            table_put_text(table, "by", by->name);
            table_put_text(table, "group", by->labels[at % by->levels]);
            table_put_integer(table, "persons", sum_from(counts[at % by->levels].people, 0));
            put_pass_rate(table, &scoring->scale, &counts[at % by->levels], at / by->levels);
        }
    }
    return table;
}

static bool has_cuts(const void *component)
{
    return ((const struct scoring *)component)->scale.cuts;
}

static bool has_groups(const void *component)
{
    const struct dataset *data = ((const struct scoring *)component)->data;
    for (size_t c = 0; has_cuts(component) && c < data->covariates; c++)
        if (is_grouping(&data->covariate[c]))
            return true;
    return false;
}

const struct table_maker level_tables[] = {
    {"classification", "each cut's pass rate, and how often its decision is right and repeats",
     make_classification, .applies = has_cuts},
    {"levels", "the people at each level", make_levels, .applies = has_cuts},
    {"pass_rates", "the pass rates in each group of each covariate", make_pass_rates, true, has_groups},
    {0},
};

static void draw_levels(struct plot *plot, const void *component, G_GNUC_UNUSED struct chosen_row chosen)
{
    const struct scoring *scoring = component;
    const struct reporting_scale *scale = &scoring->scale;
    size_t persons = scoring->sample.persons;
    double *score = ARENA_NEW(&plot->arena, double, 2 * persons), *count = score + persons;
    for (size_t n = 0; n < persons; n++) {
        score[n] = scale_report(scale, theta_of(scoring, n));
        count[n] = dataset_count(scoring->data, n);
    }
    struct range range = range_of(score, persons);
    plot_title(plot, "Scores and cuts");
    plot->axis[ALONG_X].label = scale->set ? "scaled score" : "theta";
    plot->axis[ALONG_Y].label = "people";
    if (!(range.high > range.low))
        return;
    /* Bars are whole steps wide, and one starts at the first cut. */
    double width = (range.high - range.low) / 24;
    width = scale->step > 0 ? ceil(width / scale->step) * scale->step : width;
    double edge = scale->intercept + scale->slope * scale_cut_theta(scale, 0);
    double low = edge + floor((range.low - edge) / width) * width,
           bins = floor((range.high - low) / width) + 1;
    plot_add_histogram(plot, NULL, (struct observations){score, persons, count},
                       (struct range){low, low + bins * width}, (size_t)CLAMP(bins, 1, 30));
    for (size_t c = 0; c < scale->cuts; c++)
        plot_mark(plot, (struct mark){ALONG_X, scale->intercept + scale->slope * scale_cut_theta(scale, c),
                                      c ? NULL : *scale->level, .after = scale->level[c + 1]});
}

const struct picture_maker level_pictures[] = {
    {"cuts", "the reported scores, with the cut scores", "classification levels pass_rates", draw_levels,
     .applies = has_cuts},
    {0},
};
