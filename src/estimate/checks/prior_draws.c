#include "estimate/checks/prior_draws.h"

#include "base/pool.h"
#include "estimate/mcmc/sampler.h"
#include "estimate/objective.h"

#include <string.h>

enum { STREAMS = 4, WARMUP = 60, THINNING = 3 };

const struct parameter *model_improper_parameter(const struct model *model)
{
    for (const struct block *block = model->block; block < model->block + model->blocks; block++) {
        const struct parameter *own = &model->parameter[block->parameter];
        bool bounded = block->map == &map_unit || block->map->extra || own->kind == KIND_CORRELATION;
        for (size_t k = 0; !bounded && k < block->count; k++)
            if (!model_prior_of(model, own + k)->family)
                return own + k;
    }
    return NULL;
}

struct drawing {
    const struct fit *fit;
    const struct model *model;
    size_t count;
    double *value;
};

static double log_density(void *context, const double *x, double *gradient)
{
    struct objective *objective = context;
    point_move(&objective->point, x);
    return objective_complete(objective, x, gradient);
}

static void draw_stream(void *context, size_t stream)
{
    const struct drawing *drawing = context;
    const struct model *model = drawing->model;
    SCRATCH(scratch);
    struct objective *objective =
        objective_new((struct objective_spec){model, .layout = drawing->fit->search->layout},
                      &drawing->fit->grid, SINGLE_PRECISION);
    struct density density = {model->coordinates, log_density, objective};
    struct position position = {ARENA_NEW(&scratch, double, density.size),
                                ARENA_NEW(&scratch, double, density.size), 0};
    model_coordinates(model, drawing->fit->cell, position.y);
    position.log_density = log_density(objective, position.y, position.gradient);
    void *workspace = sampler_nuts.prepare(density.size, &scratch);
    struct random random = random_stream(1, stream);
    double step_size = 0.1;
    for (int i = 0; i < WARMUP && !pool_called_off(); i++) {
        struct transition move =
            sampler_nuts.move(workspace, &density, (struct pace){.step_size = step_size}, &random, &position);
        step_size *= exp(3 * (move.acceptance - 0.9) / sqrt(i + 1));
    }
    for (size_t d = stream; d < drawing->count && !pool_called_off(); d += STREAMS) {
        for (int i = 0; i < THINNING; i++)
            sampler_nuts.move(workspace, &density, (struct pace){.step_size = step_size}, &random, &position);
        point_move(&objective->point, position.y);
        memcpy(drawing->value + d * model->parameters, objective->point.value,
               model->parameters * sizeof(double));
    }
    objective_free(objective);
}

double *prior_draws(const struct fit *fit, size_t count)
{
    struct model *model = model_copy(fit->model);
    /* Without answers, shared priors are wholly non-centred. */
    if (model->answers) {
        model->answers = ARENA_NEW(&model->arena, double, model->items);
        model_assign_parameters(model);
    }
    struct drawing drawing = {fit, model, count, g_new0(double, count * model->parameters + 1)};
    parallel_for(STREAMS, draw_stream, &drawing);
    model_free(model);
    return drawing.value;
}
