#include "model/conditional.h"

#include "base/vector.h"

#include <math.h>
#include <string.h>

enum { VARIANCE_SLOT = 1 + SLOT_VARIANCE };

struct conditional *conditional_new(const struct model *model, size_t patterns, struct arena *arena)
{
    size_t rows = model->regression->rows, latent = model->group ? 1 : model->classes;
    struct conditional conditional = {
        model,
        latent,
        .predicted = ARENA_NEW(arena, double, rows),
        .class = ARENA_NEW(arena, struct conditional_class, model->classes),
        .shares = model_predicts_class(model) ? shares_new(model, arena) : NULL,
        .gradient = ARENA_NEW(arena, struct conditional_gradient, patterns * latent),
        .by_predicted = ARENA_NEW(arena, double, rows),
    };
    return ARENA_COPY(arena, &conditional, 1);
}

static bool predict_trait(const struct conditional *self, const double *cells)
{
    const struct model *model = self->model;
    const struct regression *regression = model->regression;
    const double *effect = cells + effect_slot(model, 0);
    size_t terms = regression->trait.terms;
    for (size_t r = 0; r < regression->rows; r++)
        self->predicted[r] = vector_dot(regression->trait.value + r * terms, effect, terms);
    for (size_t g = 0; g < model->classes; g++) {
        double variance = cells[model_cell(model, g, VARIANCE_SLOT)] + 1e-300, centre = 0;
        for (size_t r = 0; self->shares && r < regression->rows; r++)
            centre += regression->weight[r] * self->shares->share[r * self->latent + g] * self->predicted[r];
        self->class[g] = (struct conditional_class){
            model_predicts_class(model) ? centre / class_share(model, cells, g) : 0, sqrt(variance),
            1 - regression_explained(model, g, effect, 0, NULL) / variance};
        if (!(self->class[g].residual > (1 - MAX_EXPLAINED) / 2))
            return false;
    }
    return true;
}

bool conditional_update(struct conditional *conditional, const double *cells)
{
    if (conditional->shares && !shares_update(conditional->shares, cells))
        return false;
    return !model_predicts_trait(conditional->model) || predict_trait(conditional, cells);
}

/* A class's centre moves with the rows' predictions, and with their shares of it. */
static void pull_back_centre(const struct conditional *self, size_t class, double pull)
{
    const struct regression *regression = self->model->regression;
    for (size_t r = 0; r < regression->rows; r++) {
        double part = pull * regression->weight[r] * self->shares->share[r * self->latent + class];
        self->by_predicted[r] += part;
        self->shares->by_log_share[r * self->latent + class] +=
            part * (self->predicted[r] - self->class[class].centre);
    }
}

static void pull_back_class(const struct conditional *self, const struct layout *layout, size_t class,
                            const double *cells, double *gradient)
{
    const struct model *model = self->model;
    struct conditional_class own = self->class[class];
    const size_t *start = layout->class_start;
    double by_centre = 0, by_log_sd = 0, by_residual = 0, variance = own.sd * own.sd;
    for (size_t p = start ? start[class] : 0; p < (start ? start[class + 1] : layout->patterns); p++) {
        const struct conditional_gradient *by = conditional_gradient_of(self, p, class);
        self->by_predicted[layout->covariates_of[p]] += by->mean / own.sd;
        by_centre -= by->mean / own.sd;
        by_log_sd -= by->mean * conditional_mean(self, layout->covariates_of[p], class);
        by_residual += by->variance;
    }
    gradient[model_cell(model, class, VARIANCE_SLOT)] +=
        (by_log_sd / 2 + by_residual * (1 - own.residual)) / variance;
    regression_explained(model, class, cells + effect_slot(model, 0), -by_residual / variance,
                         gradient + effect_slot(model, 0));
    if (model_predicts_class(model))
        pull_back_centre(self, class, by_centre / class_share(model, cells, class));
}

static void pull_back_trait(const struct conditional *self, const struct layout *layout, const double *cells,
                            double *gradient)
{
    const struct model *model = self->model;
    const struct predictors *predictors = &model->regression->trait;
    memset(self->by_predicted, 0, model->regression->rows * sizeof(double));
    for (size_t g = 0; g < model->classes; g++)
        pull_back_class(self, layout, g, cells, gradient);
    for (size_t r = 0; r < model->regression->rows; r++)
        vector_add(gradient + effect_slot(model, 0), self->by_predicted[r],
                   predictors->value + r * predictors->terms, predictors->terms);
}

static void gather_log_shares(const struct conditional *self, const struct layout *layout,
                              const double *cells, double *gradient)
{
    for (size_t g = 0; g < self->latent; g++) {
        double members = 0;
        for (size_t p = 0; p < layout->patterns; p++) {
            double pull = conditional_gradient_of(self, p, g)->log_share;
            self->shares->by_log_share[layout->covariates_of[p] * self->latent + g] += pull;
            members += pull;
        }
        gradient[model_cell(self->model, g, SHARE_SLOT)] -= members / class_share(self->model, cells, g);
    }
}

void conditional_pull_back(const struct conditional *conditional, const struct layout *layout,
                           const double *cells, double *gradient)
{
    if (model_predicts_class(conditional->model))
        gather_log_shares(conditional, layout, cells, gradient);
    if (model_predicts_trait(conditional->model))
        pull_back_trait(conditional, layout, cells, gradient);
    if (model_predicts_class(conditional->model))
        shares_pull_back(conditional->shares, cells, gradient);
}
