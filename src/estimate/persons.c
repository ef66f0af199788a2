#include "estimate/persons.h"

#include "base/pool.h"
#include "base/vector.h"

#include <math.h>

/* The draws add little to a person's own uncertainty, so a few score of them are plenty. */
enum { DRAWS = 120, PARTS = 4 };

struct averaging {
    const struct fit *fit;
    const struct layout *layout;
    size_t draws, parts;
    struct findings sums[PARTS];
};

static void average_part(void *context, size_t part)
{
    struct averaging *averaging = context;
    const struct fit *fit = averaging->fit;
    size_t memberships = averaging->layout->patterns * fit->model->classes;
    struct likelihood *likelihood =
        likelihood_new(averaging->layout, &fit->grid, fit->chains ? SINGLE_PRECISION : DOUBLE_PRECISION);
    g_autofree double *cells = g_new(double, fit->model->cells), *membership = g_new0(double, memberships);
    struct findings findings = averaging->sums[part];
    findings.membership = membership;
    for (size_t draw = part; draw < averaging->draws; draw += averaging->parts) {
        fit_sample(fit, draw, averaging->draws, cells);
        likelihood_pass(likelihood, cells, &findings);
        vector_add(averaging->sums[part].membership, 1, membership, memberships);
    }
    likelihood_free(likelihood);
}

static struct findings sum_over_draws(struct averaging *averaging, struct arena *arena)
{
    const struct model *model = averaging->fit->model;
    size_t moments = averaging->layout->patterns * model->traits,
           memberships = averaging->layout->patterns * model->classes;
    struct findings *sums = averaging->sums;
    for (size_t part = 0; part < averaging->parts; part++)
        sums[part] = (struct findings){.membership = ARENA_NEW(arena, double, memberships),
                                       .mean = ARENA_NEW(arena, double, moments),
                                       .square = ARENA_NEW(arena, double, moments)};
    parallel_for(averaging->parts, average_part, averaging);
    for (size_t part = 1; part < averaging->parts; part++) {
        vector_add(sums->membership, 1, sums[part].membership, memberships);
        vector_add(sums->mean, 1, sums[part].mean, moments);
        vector_add(sums->square, 1, sums[part].square, moments);
    }
    return *sums;
}

struct persons *persons_new(const struct fit *fit, const struct dataset *data)
{
    size_t traits = fit->model->traits, classes = fit->model->classes, draws = fit_sample_count(fit, DRAWS);
    struct layout *layout = layout_new(fit->model, data, DETAIL_TRAITS);
    SCRATCH(scratch);
    struct findings sums =
        sum_over_draws(&(struct averaging){fit, layout, draws, .parts = MIN(draws, PARTS)}, &scratch);

    struct persons *persons = g_new0(struct persons, 1);
    persons->count = data->persons;
    persons->mean = ARENA_NEW(&persons->arena, double, (data->persons * traits));
    persons->sd = ARENA_NEW(&persons->arena, double, (data->persons * traits));
    persons->membership = ARENA_NEW(&persons->arena, double, (data->persons * classes));
    persons->answered = ARENA_COPY(&persons->arena, layout->answered, data->persons);
    for (size_t n = 0; n < data->persons; n++) {
        size_t pattern = layout->pattern_of[n];
        for (size_t t = 0; t < traits; t++) {
            double mean = persons->mean[n * traits + t] = sums.mean[pattern * traits + t] / (double)draws;
            persons->sd[n * traits + t] =
                sqrt(fmax(sums.square[pattern * traits + t] / (double)draws - mean * mean, 0));
        }
        for (size_t g = 0; g < classes; g++)
            persons->membership[n * classes + g] = sums.membership[pattern * classes + g] / (double)draws;
    }
    layout_free(layout);
    return persons;
}

void persons_free(struct persons *persons)
{
    if (!persons)
        return;
    arena_clear(&persons->arena);
    g_free(persons);
}

size_t persons_likeliest_class(const struct persons *persons, size_t person, size_t classes)
{
    const double *membership = persons->membership + person * classes;
    size_t best = 0;
    for (size_t g = 1; g < classes; g++)
        best = membership[g] > membership[best] ? g : best;
    return best;
}
