#include "data/correlations.h"

#include "base/pool.h"
#include "base/random.h"
#include "data/classical.h"

#include <gsl/gsl_eigen.h>
#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <string.h>

enum { BLOCK = 256, LANES = 8, SHUFFLES = 40, SHUFFLED_PEOPLE = 2000 };

/* One item's answers for a block of people. Floats hold sums of this many small whole numbers exactly. */
struct strip {
    float score[BLOCK], answered[BLOCK];
    float weighted_score[BLOCK], weighted_answered[BLOCK];
    struct moments own;
    bool complete;
};

struct pass {
    const struct dataset *dataset;
    const double *weight;
    struct moments *sums[LANES]; /* each lane sums its own blocks, so threads never change the order */
};

static void fill_strip(struct strip *strip, const uint8_t *score, const double *weight, size_t count)
{
    *strip = (struct strip){.complete = !memchr(score, SCORE_MISSING, count)};
    for (size_t p = 0; p < count; p++) {
        float answered = score[p] != SCORE_MISSING, stands_for = weight ? (float)weight[p] : 1;
        strip->answered[p] = answered;
        strip->score[p] = answered * (float)score[p];
        strip->weighted_answered[p] = stands_for * answered;
        strip->weighted_score[p] = stands_for * strip->score[p];
        moments_add(&strip->own, strip->weighted_answered[p], strip->score[p], 0);
    }
}

static void add_pair(struct moments *sums, const struct strip *a, const struct strip *b)
{
    float n = 0, x = 0, y = 0, xx = 0, yy = 0, xy = 0;
    if (a->complete && b->complete) {
#pragma omp simd reduction(+ : xy) simdlen(16)
        for (size_t p = 0; p < BLOCK; p++)
            xy += a->weighted_score[p] * b->score[p];
        *sums = (struct moments){sums->n + a->own.n,   sums->x + a->own.x,   sums->y + b->own.x,
                                 sums->xx + a->own.xx, sums->yy + b->own.xx, sums->xy + xy};
        return;
    }
#pragma omp simd reduction(+ : n, x, y, xx, yy, xy)
    for (size_t p = 0; p < BLOCK; p++) {
        n += a->weighted_answered[p] * b->answered[p];
        x += a->weighted_score[p] * b->answered[p];
        y += a->weighted_answered[p] * b->score[p];
        xx += a->weighted_score[p] * a->score[p] * b->answered[p];
        yy += a->weighted_answered[p] * b->score[p] * b->score[p];
        xy += a->weighted_score[p] * b->score[p];
    }
    *sums =
        (struct moments){sums->n + n, sums->x + x, sums->y + y, sums->xx + xx, sums->yy + yy, sums->xy + xy};
}

static size_t pair_index(size_t i, size_t j)
{
    return i * (i + 1) / 2 + j;
}

static void sum_lane(void *context, size_t lane)
{
    struct pass *pass = context;
    size_t items = pass->dataset->items, persons = pass->dataset->persons;
    struct moments *sums = pass->sums[lane] = g_new0(struct moments, pair_index(items, 1));
    g_autofree struct strip *strip = g_new(struct strip, items);
    for (size_t first = lane * BLOCK; first < persons; first += (size_t)LANES * BLOCK)
        for (size_t i = 0; i < items; i++) {
            fill_strip(&strip[i], pass->dataset->item[i].score + first,
                       pass->weight ? pass->weight + first : NULL, MIN(BLOCK, persons - first));
            for (size_t j = 0; j <= i && strip[i].own.n > 0; j++)
                if (strip[j].own.n > 0)
                    add_pair(&sums[pair_index(i, j)], &strip[i], &strip[j]);
        }
}

double *correlations_of(const struct dataset *dataset, const double *weight)
{
    size_t items = dataset->items;
    struct pass pass = {dataset, weight, {0}};
    parallel_for(LANES, sum_lane, &pass);
    double *matrix = g_new0(double, (items * items + 1));
    for (size_t i = 0; i < items; i++)
        for (size_t j = 0; j <= i; j++) {
            struct moments all = {0};
            for (size_t lane = 0; lane < LANES; lane++) {
                const struct moments *part = &pass.sums[lane][pair_index(i, j)];
                all = (struct moments){all.n + part->n,   all.x + part->x,   all.y + part->y,
                                       all.xx + part->xx, all.yy + part->yy, all.xy + part->xy};
            }
            matrix[i * items + j] = matrix[j * items + i] = all.n > 2 ? moments_correlation(&all) : NAN;
        }
    for (size_t lane = 0; lane < LANES; lane++)
        g_free(pass.sums[lane]);
    return matrix;
}

/* Pairs that no one answered, as in rotated booklets, take the mean of the others. */
static void eigenvalues_of(const struct dataset *dataset, const double *weight, double *eigenvalues)
{
    size_t items = dataset->items;
    g_autofree double *matrix = correlations_of(dataset, weight);
    double sum = 0, known = 0;
    for (size_t e = 0; e < items * items; e++)
        if (e % (items + 1) && !isnan(matrix[e])) {
            sum += matrix[e];
            known++;
        }
    for (size_t e = 0; e < items * items; e++)
        matrix[e] = e % (items + 1) == 0 ? 1 : !isnan(matrix[e]) ? matrix[e] : sum / fmax(known, 1);
    gsl_matrix_view square = gsl_matrix_view_array(matrix, items, items);
    gsl_vector_view values = gsl_vector_view_array(eigenvalues, items);
    gsl_eigen_symm_workspace *workspace = gsl_eigen_symm_alloc(items);
    gsl_eigen_symm(&square.matrix, &values.vector, workspace);
    gsl_eigen_symm_free(workspace);
    gsl_sort(eigenvalues, 1, items);
    gsl_vector_reverse(&values.vector);
}

struct shuffling {
    const struct dataset *dataset;
    size_t people, row[SHUFFLED_PEOPLE];
    uint64_t seed;
    double *eigenvalues; /* by shuffle, then by rank */
};

static void shuffle_once(void *context, size_t shuffle)
{
    const struct shuffling *shuffling = context;
    struct random random = random_stream(shuffling->seed, shuffle);
    struct dataset *shuffled = dataset_new("", shuffling->people);
    shuffled->items = shuffling->dataset->items;
    shuffled->item = ARENA_COPY(&shuffled->arena, shuffling->dataset->item, shuffled->items);
    for (struct item *item = shuffled->item; item < shuffled->item + shuffled->items; item++) {
        uint8_t *score = ARENA_NEW(&shuffled->arena, uint8_t, shuffling->people);
        size_t answered[SHUFFLED_PEOPLE], count = 0;
        for (size_t p = 0; p < shuffling->people; p++) {
            uint8_t own = score[p] = item->score[shuffling->row[p]];
            if (own == SCORE_MISSING)
                continue;
            answered[count++] = p;
            size_t other = answered[random_bits(&random) % count];
            score[p] = score[other];
            score[other] = own;
        }
        item->score = score;
    }
    eigenvalues_of(shuffled, NULL, shuffling->eigenvalues + shuffle * shuffled->items);
    dataset_free(shuffled);
}

/* Takes people at even steps through the weights, and returns how many they stand for. */
static double sample_people(struct shuffling *shuffling, const double *weight)
{
    size_t rows = shuffling->dataset->persons;
    double people = weight ? 0 : (double)rows, passed = 0;
    for (size_t row = 0; weight && row < rows; row++)
        people += weight[row];
    double step = fmax(1, people / SHUFFLED_PEOPLE);
    for (size_t row = 0; row < rows; row++) {
        passed += weight ? weight[row] : 1;
        while (shuffling->people < SHUFFLED_PEOPLE && ((double)shuffling->people + 0.5) * step < passed)
            shuffling->row[shuffling->people++] = row;
    }
    return people;
}

void correlations_scree(const struct dataset *dataset, const double *weight, uint64_t seed, double *observed,
                        double *by_chance)
{
    size_t items = dataset->items;
    eigenvalues_of(dataset, weight, observed);
    g_autofree double *eigenvalues = g_new(double, (SHUFFLES * items));
    struct shuffling shuffling = {dataset, .seed = seed, .eigenvalues = eigenvalues};
    double people = sample_people(&shuffling, weight);
    parallel_for(SHUFFLES, shuffle_once, &shuffling);
    /* Chance correlations, and with them each eigenvalue's distance from 1, shrink with the root of the
     * sample. */
    double shrinkage = sqrt((double)shuffling.people / fmax(people, 1));
    for (size_t rank = 0; rank < items; rank++) {
        gsl_sort(eigenvalues + rank, items, SHUFFLES);
        by_chance[rank] = 1 + shrinkage * (eigenvalues[(SHUFFLES * 95 / 100 - 1) * items + rank] - 1);
    }
}
