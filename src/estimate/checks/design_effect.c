#include "estimate/checks/design_effect.h"

#include "data/statistics/classical.h"
#include "estimate/design_variance.h"
#include "model/layout.h"

#include <math.h>

/* More would cost time and hardly steady the mean. Up to ten times as many are tried, since in booklets most
 * pairs of items never meet. */
enum { CONTRASTS = 60, TRIES = 10 * CONTRASTS };

struct sample {
    const struct dataset *data;
    const int32_t *group; /* by person; negative for none */
    size_t groups, classes;
    const double *membership, *weight;
    bool given_ability;
    double *ability; /* by person: how far their answers lie above the items' means, on average */
};

static void estimate_abilities(const struct sample *sample)
{
    const struct dataset *data = sample->data;
    g_autofree double *answers = g_new0(double, data->persons);
    for (const struct item *item = data->item; item < data->item + data->items; item++) {
        double sum = 0, people = 1e-300;
        for (size_t n = 0; n < data->persons; n++)
            if (item->score[n] != SCORE_MISSING) {
                sum += sample->weight[n] * item->score[n];
                people += sample->weight[n];
            }
        for (size_t n = 0; n < data->persons; n++)
            if (item->score[n] != SCORE_MISSING)
                sample->ability[n] += (item->score[n] - sum / people - sample->ability[n]) / ++answers[n];
    }
}

/* A contrast is the slope of x on y, given a third value. Where x or y is NAN, the person has no part.
 */
struct terms {
    double x, y, given;
};

typedef struct terms terms_of_person(const struct sample *sample, size_t contrast, size_t person);

/* Steps of an irrational share of the test spread over it however many are taken. */
static double score_on(const struct sample *sample, double share, size_t person)
{
    uint8_t score =
        sample->data->item[(size_t)((share - floor(share)) * (double)sample->data->items)].score[person];
    return score == SCORE_MISSING ? NAN : (double)score;
}

static double first_score(const struct sample *sample, size_t contrast, size_t person)
{
    return score_on(sample, (double)contrast * M_SQRT2, person);
}

static double in_group(const struct sample *sample, size_t contrast, size_t person)
{
    return sample->group[person] < 0 ? NAN
                                     : (double)((size_t)sample->group[person] == contrast % sample->groups);
}

static struct terms dif_terms(const struct sample *sample, size_t contrast, size_t person)
{
    return (struct terms){first_score(sample, contrast, person), in_group(sample, contrast, person),
                          sample->ability[person]};
}

static struct terms pair_terms(const struct sample *sample, size_t contrast, size_t person)
{
    double apart = fmod((double)contrast * M_E, 1), least = 1 / (double)sample->data->items;
    double share = (double)contrast * M_SQRT2 + least + apart * (1 - 2 * least);
    return (struct terms){first_score(sample, contrast, person), score_on(sample, share, person),
                          sample->ability[person]};
}

static struct terms crossing_terms(const struct sample *sample, size_t contrast, size_t person)
{
    size_t class = contrast / sample->groups % sample->classes;
    return (struct terms){sample->membership[person * sample->classes + class],
                          in_group(sample, contrast, person), 0};
}

/* What is left of y after its regression on x. */
static double residual(const struct moments *sums, double x, double y)
{
    double spread = sums->xx - sums->x * sums->x / sums->n;
    double slope = spread > 1e-12 * sums->n ? (sums->xy - sums->x * sums->y / sums->n) / spread : 0;
    return y - sums->y / sums->n - slope * (x - sums->x / sums->n);
}

static bool takes_part(struct terms terms, double weight)
{
    return weight > 0 && !isnan(terms.x + terms.y);
}

/* Sets each person's part in the contrast's error, and returns its variance if they were drawn one by one.
 * Uses up the terms. */
static double find_parts(const struct sample *sample, struct terms *terms, double *part)
{
    const double *weight = sample->weight;
    struct moments x = {0}, y = {0};
    for (size_t n = 0; n < sample->data->persons; n++)
        if (takes_part(terms[n], weight[n])) {
            moments_add(&x, weight[n], terms[n].given, terms[n].x);
            moments_add(&y, weight[n], terms[n].given, terms[n].y);
        }
    struct moments left = {0};
    for (size_t n = 0; n < sample->data->persons; n++)
        if (takes_part(terms[n], weight[n])) {
            terms[n].x = residual(&x, terms[n].given, terms[n].x);
            terms[n].y = residual(&y, terms[n].given, terms[n].y);
            moments_add(&left, weight[n], terms[n].y, terms[n].x);
        }
    double variance = 0;
    for (size_t n = 0; n < sample->data->persons; n++) {
        part[n] = 0;
        if (takes_part(terms[n], weight[n])) {
            part[n] = terms[n].y * residual(&left, terms[n].y, terms[n].x);
            variance += pow(weight[n] * part[n], 2) / dataset_count(sample->data, n);
        }
    }
    return variance > 1e-12 * x.n ? variance : 0;
}

static double mean_design_effect(struct sample sample, terms_of_person *terms_of, size_t tries)
{
    const struct dataset *data = sample.data;
    if (!data->sampling)
        return 1;
    SCRATCH(scratch);
    sample.weight = dataset_weights(data, &scratch);
    struct design_variance design = design_variance_new(data, sample.weight, &scratch);
    if (design.units == 0 || design.by_person)
        return 1;
    if (sample.given_ability) {
        sample.ability = ARENA_NEW(&scratch, double, data->persons);
        estimate_abilities(&sample);
    }
    struct terms *terms = ARENA_NEW(&scratch, struct terms, data->persons);
    double *part = ARENA_NEW(&scratch, double, data->persons), sum = 0, count = 0;
    for (size_t c = 0; c < tries && count < CONTRASTS; c++) {
        for (size_t n = 0; n < data->persons; n++)
            terms[n] = terms_of(&sample, c, n);
        double independent = find_parts(&sample, terms, part);
        if (independent > 0) {
            sum += design_variance_of(&design, part) / independent;
            count++;
        }
    }
    return sum > count ? sum / count : 1;
}

/* Two threads may both work it out, and then store the same number. */
static double kept_design_effect(_Atomic double *kept, struct sample sample, terms_of_person *terms_of)
{
    sample.given_ability = true;
    if (*kept == 0)
        *kept = mean_design_effect(sample, terms_of, TRIES);
    return *kept;
}

double dif_design_effect(const struct search *search)
{
    const struct model *model = search->model;
    struct sample sample = {search->data, dataset_groups(search->data, model), .groups = model->classes};
    return kept_design_effect(&search->design_effects->dif, sample, dif_terms);
}

double pair_design_effect(const struct search *search)
{
    return kept_design_effect(&search->design_effects->pair, (struct sample){.data = search->data},
                              pair_terms);
}

double crossing_design_effect(const struct dataset *data, const struct covariate *covariate,
                              const double *membership, size_t classes)
{
    return mean_design_effect(
        (struct sample){data, covariate->level, covariate->levels, classes, .membership = membership},
        crossing_terms, MIN(covariate->levels * classes, TRIES));
}
