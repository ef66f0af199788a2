#include "estimate/objective.h"

#include "base/vector.h"
#include "estimate/weak_priors.h"
#include "model/class_priors.h"
#include "model/hierarchy.h"
#include "model/regression.h"

#include <math.h>

static bool has_wall(const struct model *model, const struct block *block)
{
    enum parameter_kind kind = model->parameter[block->parameter].kind;
    return !model_prior_of(model, &model->parameter[block->parameter])->family &&
           (kind_is_slope(kind) || kind == KIND_SCORE_SHIFT ||
            (model_is_mixture(model) && block->map == &map_variance_to_maximize));
}

static double wall_at(const struct model *model, const struct parameter *parameter)
{
    return parameter->kind == KIND_SCORE_SHIFT ? furthest_score_shift(&model->item[parameter->item])
                                               : STEEPEST_SLOPE;
}

struct objective *objective_new(struct objective_spec target, const struct quadrature *grid,
                                enum precision precision)
{
    const struct model *model = target.model;
    struct objective *objective = g_new0(struct objective, 1);
    objective->target = target;
    objective->likelihood = likelihood_new(target.layout, grid, precision);
    objective->point = point_new(model, &objective->arena);
    objective->noise = precision == SINGLE_PRECISION ? 1e-6 : 1e-12;
    /* A rule that follows the posterior approximates the value and the gradient each by itself. */
    if (model_is_crossed(model))
        objective->noise = 1e-6 + 1 / (target.layout->people * (double)model->items);
    objective->wall = ARENA_NEW(&objective->arena, struct wall, model->blocks);
    for (const struct block *block = model->block; block < model->block + model->blocks; block++)
        if (has_wall(model, block))
            objective->wall[objective->walls++] =
                (struct wall){block->coordinate, wall_at(model, &model->parameter[block->parameter])};
    return objective;
}

void objective_free(struct objective *objective)
{
    if (!objective)
        return;
    likelihood_free(objective->likelihood);
    arena_clear(&objective->arena);
    g_free(objective);
}

static double log_walls(struct objective *objective, const double *x, double *gradient)
{
    double sum = 0;
    for (const struct wall *wall = objective->wall; wall < objective->wall + objective->walls; wall++) {
        double excess = fabs(x[wall->coordinate]) - wall->at;
        if (excess > 0)
            sum -= excess * excess;
        if (excess > 0 && gradient)
            gradient[wall->coordinate] -= 2 * copysign(excess, x[wall->coordinate]);
    }
    objective->at_wall = sum < 0;
    return sum;
}

static double log_prior(struct point *point, bool with_gradient)
{
    const struct model *model = point->model;
    double *gradient = with_gradient ? point->value_gradient : NULL, derivative;
    double sum = hierarchy_log_density(model, point->value, gradient) +
                 class_priors_log_density(model, point->value, gradient);
    for (size_t p = 0; p < model->parameters; p++) {
        const struct parameter *parameter = &model->parameter[p];
        const struct prior *prior = model_prior_of(model, parameter);
        if (parameter->implied || parameter->pooled || !prior->family)
            continue;
        double scale = kind_is_effect(parameter->kind) ? regression_term_sd(model, parameter->cell) : 1;
        sum += prior_log_density(prior, scale * point->value[p], &derivative);
        point->value_gradient[p] += with_gradient ? scale * derivative : 0;
    }
    return sum;
}

/* Classes that can trade places have it on every pair, weighted so that each pair's SD is as stated. */
static double log_odds_prior(struct point *point, bool with_gradient)
{
    const struct model *model = point->model;
    struct odds_prior prior = model->odds_prior;
    double sum = 0, weight = model->labelled ? 1 : 2 / (double)model->classes;
    for (size_t g = 1; prior.sd > 0 && g < model->classes; g++)
        for (size_t versus = 0; versus < (model->labelled ? 1 : g); versus++) {
            size_t own = model_cell(model, g, SHARE_SLOT), other = model_cell(model, versus, SHARE_SLOT);
            double z = (log(point->cell[own] / point->cell[other]) - prior.mean) / prior.sd,
                   pull = with_gradient ? weight * z / prior.sd : 0;
            sum -= weight * z * z / 2;
            point->cell_gradient[own] -= pull / point->cell[own];
            point->cell_gradient[other] += pull / point->cell[other];
        }
    return sum;
}

double objective_at(struct objective *objective, const double *x, double *gradient)
{
    struct point *point = &objective->point;
    point_move(point, x);
    objective->loglik =
        likelihood_pass(objective->likelihood, point->cell,
                        &(struct findings){gradient ? point->cell_gradient : NULL,
                                           .loglik = objective->by_pattern, .rough = objective->rough});
    return objective_complete(objective, x, gradient);
}

double objective_complete(struct objective *objective, const double *x, double *gradient)
{
    struct point *point = &objective->point;
    const struct model *model = point->model;
    double value = objective->loglik + log_prior(point, gradient) + log_odds_prior(point, gradient) +
                   (model->bayesian ? point->log_volume : 0);
    if (objective->target.shortfall) {
        value += vector_dot(objective->target.shortfall, point->cell, model->cells);
        if (gradient)
            vector_add(point->cell_gradient, 1, objective->target.shortfall, model->cells);
    }
    if (objective->target.weak_priors)
        value += weak_log_prior(model, objective->target.items->item_sign, point->cell,
                                gradient ? point->cell_gradient : NULL);
    if (gradient)
        point_pull_back(point, gradient);
    value += log_walls(objective, x, gradient);
    if (gradient) {
        if (model->bayesian)
            vector_add(gradient, 1, point->volume_gradient, model->coordinates);
        if (!isfinite(vector_dot(gradient, gradient, model->coordinates)))
            return -INFINITY;
    }
    return isfinite(value) ? value : -INFINITY;
}
