#include "estimate/scoring/plausible.h"

#include "base/pool.h"
#include "estimate/scoring/mode.h"
#include "estimate/scoring/own_priors.h"
#include "model/regression.h"

#include <string.h>

enum { BLOCK = 256 };

struct drawing {
    const struct sample *sample;
    const struct persons *persons;
    const struct own_priors *priors; /* or NULL, for the bank's */
    struct plausible_plan plan;
    double *value;
};

struct drawing_space {
    struct answer *room;
    struct mode mode;
    struct own_prior own;
};

static size_t draw_class(const struct drawing *drawing, size_t person, double uniform)
{
    size_t classes = drawing->sample->bank->classes;
    if (!drawing->persons)
        return sample_attempt(drawing->sample, person, 0).class;
    return random_choice(drawing->persons->membership + person * classes, classes, uniform);
}

static void draw_person(const struct drawing *drawing, struct drawing_space *work, size_t n)
{
    const struct sample *sample = drawing->sample;
    size_t traits = sample->bank->traits;
    struct random random = random_stream(drawing->plan.seed, n);
    double *theta = drawing->value + n * drawing->plan.count * traits;
    struct answers answers = {0};
    double last_mean[MAX_TRAITS];
    for (size_t d = 0, before = SIZE_MAX; d < drawing->plan.count; d++, theta += traits) {
        size_t class = draw_class(drawing, n, random_uniform(&random));
        if (class != before)
            answers = sample_answers(sample, (struct attempt){n, 0, class}, work->room);
        if (class != before && drawing->priors)
            own_prior_choose(&work->own, drawing->priors, n, class);
        const struct population *prior =
            drawing->priors ? own_prior_at(&work->own, drawing->priors, d) : sample_prior(sample, class);
        if (class != before)
            mode_find(&work->mode, prior, answers);
        memcpy(theta, class != before ? work->mode.theta : theta - traits, traits * sizeof *theta);
        if (class == before && drawing->priors)
            mode_follow_prior(&work->mode, prior, last_mean, theta);
        memcpy(last_mean, prior->mean, traits * sizeof *last_mean);
        /* From an earlier draw under a regression, with one peak, half the steps are enough. */
        bool easy = class == before && drawing->priors && !prior->curved && !answers_allow_guessing(answers);
        mode_draw(&work->mode, prior, answers, (easy ? 1 : 2) * (2 + traits), &random, theta);
        before = class;
    }
}

static void draw_block(void *context, size_t block)
{
    const struct drawing *drawing = context;
    const struct sample *sample = drawing->sample;
    SCRATCH(scratch);
    struct drawing_space work = {ARENA_NEW(&scratch, struct answer, sample->columns),
                                 .mode = mode_new(sample->bank->traits, &scratch)};
    if (drawing->priors)
        work.own = own_prior_new(drawing->priors, &scratch);
    for (size_t n = block * BLOCK; n < MIN((block + 1) * BLOCK, sample->persons); n++)
        draw_person(drawing, &work, n);
}

static double *draw_everyone(struct drawing drawing, struct arena *arena)
{
    const struct sample *sample = drawing.sample;
    drawing.value = ARENA_NEW(arena, double, (sample->persons * drawing.plan.count * sample->bank->traits));
    parallel_for((sample->persons + BLOCK - 1) / BLOCK, draw_block, &drawing);
    return drawing.value;
}

double *plausible_from_bank(const struct sample *sample, const struct persons *persons,
                            struct plausible_plan plan, struct arena *arena)
{
    return draw_everyone((struct drawing){sample, persons, .plan = plan}, arena);
}

static struct sample sample_of_fit(const struct fit *fit, const struct bank *bank, struct arena *arena)
{
    const struct dataset *data = fit->data;
    struct response_column *column = ARENA_NEW(arena, struct response_column, data->items);
    for (size_t i = 0; i < data->items; i++)
        column[i] = (struct response_column){i, 0, data->item[i].score};
    const int32_t *group = dataset_groups(data, fit->model);
    uint8_t *class_of = ARENA_NEW(arena, uint8_t, data->persons);
    for (size_t n = 0; group && n < data->persons; n++)
        class_of[n] = group[n];
    return (struct sample){bank, data->persons, 1, data->items, column, .class_of = class_of};
}

double *plausible_from_fit(const struct fit *fit, const struct bank *bank, struct plausible_plan plan,
                           struct arena *arena)
{
    SCRATCH(scratch);
    struct sample sample = sample_of_fit(fit, bank, &scratch);
    struct persons *persons = model_is_mixture(fit->model) ? persons_new(fit, fit->data) : NULL;
    bool conditioned = model_predicts_trait(fit->model) || model_has_intercept(fit->model);
    const struct own_priors *priors =
        conditioned ? own_priors_new(fit, plan.count, plan.seed, &scratch) : NULL;
    double *value = draw_everyone((struct drawing){&sample, persons, priors, .plan = plan}, arena);
    persons_free(persons);
    return value;
}
