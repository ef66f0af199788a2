#include "estimate/checks/residuals.h"

#include "base/pool.h"
#include "base/vector.h"
#include "estimate/checks/testing.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { BLOCK = 512 };

/* One person's chances on one item, and the slopes of their logs along the predictor. */
struct chances {
    const double *item_slope;
    struct curve_terms curve;
    double log_p[MAX_CATEGORIES];
    double mean;
};

/* An item's terms where a person is placed. Returns their class's cells. */
static const double *find_terms(const struct expected_counts *expected_counts, size_t person,
                                const struct model_item *item, struct curve_terms *terms)
{
    const struct model *model = expected_counts->fit->model;
    const double *cells = expected_counts->fit->cell + model_cell(model, expected_counts->class[person], 0);
    struct curve_shape shape = item_shape(item, cells);
    item->type->terms(&shape, item_predictor(item, cells, expected_counts->place + person * model->traits),
                      terms);
    return cells;
}

static void find_chances(const struct expected_counts *expected_counts, size_t person, size_t i,
                         struct chances *chances)
{
    const struct model_item *item = &expected_counts->fit->model->item[i];
    chances->item_slope = find_terms(expected_counts, person, item, &chances->curve) + slope_slot(item, 0);
    chances->mean = 0;
    for (int k = 0; k < item->categories; k++) {
        chances->log_p[k] = log(chances->curve.p[k] + DBL_MIN);
        chances->mean += k * chances->curve.p[k];
    }
}

/* For each set of items: the centred log-likelihood and its slopes along the traits, as observed, and their
 * covariances under the model. In a tree, a set is one trait's items, which have two slopes at most. Where
 * items load on several correlated traits, there is one set, with a slope for every trait. */
enum { LOGLIK };
struct terms {
    bool crossed;
    size_t sets, size;
    double *observed, *covariance; /* by set, then term; and then term again */
};

static void add_terms(const struct terms *terms, const struct model_item *item, const struct chances *chances,
                      int score)
{
    double expected = 0, variance = 0, covariance = 0, information = 0;
    for (int k = 0; k < item->categories; k++)
        expected += chances->curve.p[k] * chances->log_p[k];
    for (int k = 0; k < item->categories; k++) {
        double centred = chances->log_p[k] - expected;
        variance += chances->curve.p[k] * centred * centred;
        covariance += chances->curve.p[k] * centred * chances->curve.slope[k];
        information += chances->curve.p[k] * chances->curve.slope[k] * chances->curve.slope[k];
    }
    size_t size = terms->size, first = terms->crossed ? 0 : (size_t)item->trait * size;
    double *observed = terms->observed + first, *matrix = terms->covariance + first * size;
    observed[LOGLIK] += chances->log_p[score] - expected;
    matrix[LOGLIK] += variance;
    for (size_t s = 0; s < item->slopes; s++) {
        size_t a = 1 + (terms->crossed ? item->loads_on[s] : s);
        double slope = chances->item_slope[s];
        observed[a] += slope * chances->curve.slope[score];
        matrix[a] = matrix[a * size] += slope * covariance;
        for (size_t r = 0; r < item->slopes; r++)
            matrix[a * size + 1 + (terms->crossed ? item->loads_on[r] : r)] +=
                slope * chances->item_slope[r] * information;
    }
}

/* Snijders's correction is a regression: it takes out of the log-likelihood whatever its slopes predict,
 * since that is the part which estimating the traits uses up. */
static void regress_out_slopes(const struct terms *terms, size_t set)
{
    size_t size = terms->size;
    double *observed = terms->observed + set * size, *matrix = terms->covariance + set * size * size;
    for (size_t s = size - 1; s > LOGLIK; s--)
        for (size_t a = 0; matrix[s * size + s] > 1e-7 && a < s; a++) {
            double share = matrix[a * size + s] / matrix[s * size + s];
            observed[a] -= share * observed[s];
            vector_add(matrix + a * size, -share, matrix + s * size, s);
        }
}

static double standardize(const struct terms *terms)
{
    double sum = 0, variance = 0;
    for (size_t set = 0; set < terms->sets; set++) {
        sum += terms->observed[set * terms->size];
        variance += terms->covariance[set * terms->size * terms->size];
    }
    return variance > 1e-6 ? sum / sqrt(variance) : NAN;
}

static struct person_fit fit_person(const struct expected_counts *expected_counts, size_t person,
                                    const struct terms *terms)
{
    const struct model *model = expected_counts->fit->model;
    struct person_fit fit = {0};
    double squares = 0, variances = 0, ratios = 0;
    memset(terms->observed, 0, terms->sets * terms->size * (terms->size + 1) * sizeof(double));
    for (size_t i = 0; i < model->items; i++) {
        int score = expected_counts->fit->data->item[i].score[person], categories = model->item[i].categories;
        if (score == SCORE_MISSING)
            continue;
        struct chances chances;
        find_chances(expected_counts, person, i, &chances);
        add_terms(terms, &model->item[i], &chances, score);
        double square = (score - chances.mean) * (score - chances.mean), variance = 1e-300;
        for (int k = 0; k < categories; k++)
            variance += chances.curve.p[k] * (k - chances.mean) * (k - chances.mean);
        fit.answers++;
        squares += square;
        variances += variance;
        ratios += square / variance;
    }
    fit.squares = (struct mean_squares){squares / variances, ratios / (double)fit.answers, .infit_sd = NAN};
    fit.lz = standardize(terms);
    for (size_t set = 0; set < terms->sets; set++)
        regress_out_slopes(terms, set);
    fit.lz_star = standardize(terms);
    return fit;
}

struct fitting {
    const struct expected_counts *expected_counts;
    struct person_fit *fits;
};

static void fit_block(void *context, size_t block)
{
    const struct fitting *fitting = context;
    const struct fit *fit = fitting->expected_counts->fit;
    bool crossed = model_is_crossed(fit->model);
    size_t sets = crossed ? 1 : fit->model->traits, size = 1 + (crossed ? fit->model->traits : 2);
    g_autofree double *room = g_new(double, (sets * size * (size + 1)));
    struct terms terms = {crossed, sets, size, room, room + sets * size};
    for (size_t n = block * BLOCK; n < MIN((block + 1) * BLOCK, fit->data->persons) && !pool_called_off();
         n++)
        fitting->fits[n] = fit_person(fitting->expected_counts, n, &terms);
}

void residuals_fit_persons(const struct expected_counts *expected_counts, struct person_fit *fits)
{
    parallel_for((expected_counts->fit->data->persons + BLOCK - 1) / BLOCK, fit_block,
                 &(struct fitting){expected_counts, fits});
}

struct pair_sums {
    struct moments moments;
    double squares; /* of the residuals' products */
};

/* The residuals of a block of people, by item and then person. Both arrays are 0 where there is no answer. */
struct pairing {
    const struct expected_counts *expected_counts;
    size_t first, count;
    double weight[BLOCK], *answered, *residual;
    struct pair_sums *sums; /* by pair_index */
};

static void find_residuals(void *context, size_t i)
{
    const struct pairing *block = context;
    const struct expected_counts *counts = block->expected_counts;
    const struct model_item *item = &counts->fit->model->item[i];
    for (size_t r = 0, n = block->first; r < BLOCK; r++, n++) {
        int score = r < block->count ? counts->fit->data->item[i].score[n] : SCORE_MISSING;
        double *residual = &block->residual[i * BLOCK + r];
        block->answered[i * BLOCK + r] = score != SCORE_MISSING;
        *residual = 0;
        if (score == SCORE_MISSING)
            continue;
        struct curve_terms terms;
        find_terms(counts, n, item, &terms);
        for (int k = 0; k < item->categories; k++)
            *residual += (score - k) * terms.p[k];
    }
}

/* Pairs item i with each earlier one, four people at a time. */
WITH_VECTOR_CLONES static void pair_with_earlier(void *context, size_t i)
{
    const struct pairing *block = context;
    const quad *weight = (const quad *)block->weight, *has_x = (const quad *)(block->answered + i * BLOCK),
               *x = (const quad *)(block->residual + i * BLOCK);
    for (size_t j = 0; j < i; j++) {
        const quad *has_y = (const quad *)(block->answered + j * BLOCK),
                   *y = (const quad *)(block->residual + j * BLOCK);
        quad n = {0}, sum_x = {0}, sum_y = {0}, xx = {0}, yy = {0}, xy = {0}, squares = {0};
        for (size_t q = 0; q * QUAD < block->count; q++) {
            quad both = weight[q] * has_x[q] * has_y[q], wx = both * x[q], wy = both * y[q], wxy = wx * y[q];
            n += both;
            sum_x += wx;
            sum_y += wy;
            xx += wx * x[q];
            yy += wy * y[q];
            xy += wxy;
            squares += wxy * (x[q] * y[q]);
        }
        struct pair_sums *sums = &block->sums[pair_index(i, j)];
        moments_join(&sums->moments, (struct moments){QUAD_SUM(n), QUAD_SUM(sum_x), QUAD_SUM(sum_y),
                                                      QUAD_SUM(xx), QUAD_SUM(yy), QUAD_SUM(xy)});
        sums->squares += QUAD_SUM(squares);
    }
}

/* Where most cells are blank, it is quicker to visit only the pairs that each person answered. */
static void pair_by_person(const struct pairing *block, size_t items)
{
    g_autofree size_t *answered = g_new(size_t, items);
    g_autofree double *residual = g_new(double, items);
    for (size_t r = 0; r < block->count; r++)
        for (size_t i = 0, count = 0; i < items; i++) {
            if (block->answered[i * BLOCK + r] == 0)
                continue;
            residual[count] = block->residual[i * BLOCK + r];
            for (size_t j = 0; j < count; j++) {
                struct pair_sums *sums = &block->sums[pair_index(i, answered[j])];
                double product = residual[count] * residual[j];
                moments_add(&sums->moments, block->weight[r], residual[count], residual[j]);
                sums->squares += block->weight[r] * product * product;
            }
            answered[count++] = i;
        }
}

GArray *residuals_pair_items(const struct expected_counts *expected_counts)
{
    const struct dataset *data = expected_counts->fit->data;
    SCRATCH(scratch);
    const double *weight = testing_weights(data, &scratch);
    size_t cells = data->items * BLOCK;
    struct pairing block = {expected_counts, .answered = ARENA_NEW(&scratch, double, cells),
                            .residual = ARENA_NEW(&scratch, double, cells),
                            .sums = ARENA_NEW(&scratch, struct pair_sums, pair_index(data->items, 0))};
    for (; block.first < data->persons && !pool_called_off(); block.first += BLOCK) {
        block.count = MIN(BLOCK, data->persons - block.first);
        memcpy(block.weight, weight + block.first, block.count * sizeof *weight);
        parallel_for(data->items, find_residuals, &block);
        if (2 * vector_dot(block.answered, block.answered, cells) > (double)(data->items * block.count))
            parallel_for(data->items, pair_with_earlier, &block);
        else
            pair_by_person(&block, data->items);
    }
    GArray *pairs = g_array_new(false, false, sizeof(struct item_pair));
    for (size_t i = 0; i < data->items; i++)
        for (size_t j = i + 1; j < data->items; j++) {
            const struct pair_sums *own = &block.sums[pair_index(j, i)];
            struct item_pair pair = {i, j, own->moments.n, moments_correlation(&own->moments),
                                     own->moments.xy / sqrt(own->squares)};
            if (pair.people >= FEWEST_FOR_PAIR && isfinite(pair.q3))
                g_array_append_val(pairs, pair);
        }
    return pairs;
}
