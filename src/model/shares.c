#include "model/shares.h"

#include "base/vector.h"
#include "model/multilevel.h"
#include "model/regression.h"

#include <math.h>
#include <string.h>

enum { MAX_NEWTON_STEPS = 100 };

struct shares *shares_new(const struct model *model, struct arena *arena)
{
    size_t rows = model_predicts_class(model) ? model->regression->rows : 1;
    size_t cluster_classes = model_cluster_classes(model), size = rows * model->classes;
    struct shares shares = {model,
                            rows,
                            cluster_classes,
                            .intercept = ARENA_NEW(arena, double, model->classes),
                            .within = ARENA_NEW(arena, double, (size * cluster_classes)),
                            .share = ARENA_NEW(arena, double, size),
                            .log_ratio = ARENA_NEW(arena, double, size),
                            .by_log_within = ARENA_NEW(arena, double, (size * cluster_classes)),
                            .by_log_share = ARENA_NEW(arena, double, size),
                            .odds = ARENA_NEW(arena, double, (size * cluster_classes)),
                            .jacobian = basis_new(model->classes - 1, arena)};
    return ARENA_COPY(arena, &shares, 1);
}

static double row_weight(const struct shares *self, size_t row)
{
    return model_predicts_class(self->model) ? self->model->regression->weight[row] : 1;
}

static double cluster_share(const struct shares *self, const double *cells, size_t cluster_class)
{
    return self->cluster_classes > 1 ? cells[cluster_share_slot(self->model, cluster_class)] : 1;
}

/* Where a row's classes begin in `within`. */
static size_t place_of(const struct shares *self, size_t row, size_t cluster_class)
{
    return (row * self->cluster_classes + cluster_class) * self->model->classes;
}

/* Without the intercepts, and against the likeliest class. */
static void find_odds(const struct shares *self, const double *cells, size_t row, size_t cluster_class)
{
    const struct model *model = self->model;
    const struct predictors *predictors = model_predicts_class(model) ? &model->regression->class : NULL;
    double *odds = self->odds + place_of(self, row, cluster_class), top = -INFINITY;
    for (size_t g = 0; g < model->classes; g++, cells += model->slots) {
        odds[g] = self->cluster_classes > 1 ? cells[cluster_effect_slot(model, cluster_class)] : 0;
        for (size_t t = 0; predictors && t < predictors->terms; t++)
            odds[g] += predictors->value[row * predictors->terms + t] * cells[class_effect_slot(model, t)];
        top = MAX(top, odds[g]);
    }
    for (size_t g = 0; g < model->classes; g++)
        odds[g] = odds[g] < top ? exp(odds[g] - top) : 1;
}

static bool factor_jacobian(struct shares *self, double together[MAX_CLASSES][MAX_CLASSES])
{
    self->jacobian.count = 0;
    for (size_t g = 1; g < self->model->classes; g++) {
        double row[MAX_CLASSES] = {0};
        for (size_t h = 0; h < self->model->classes; h++)
            row[g - 1] += together[MAX(g, h)][MIN(g, h)];
        for (size_t h = 1; h < g; h++)
            row[h - 1] = -together[g][h];
        if (!basis_add(&self->jacobian, row))
            return false;
    }
    return true;
}

/* Sets `within` at the present intercepts, and the Jacobian of its means, which go in `mean`. */
static bool find_within(struct shares *self, const double *cells, double *mean)
{
    size_t classes = self->model->classes;
    double base[MAX_CLASSES], together[MAX_CLASSES][MAX_CLASSES] = {{0}};
    for (size_t g = 0; g < classes; g++) {
        base[g] = exp(self->intercept[g]);
        mean[g] = 0;
    }
    for (size_t r = 0, at = 0; r < self->rows; r++)
        for (size_t k = 0; k < self->cluster_classes; k++, at += classes) {
            double *share = self->within + at, total = 0;
            for (size_t g = 0; g < classes; g++)
                total += share[g] = base[g] * self->odds[at + g];
            double per_total = 1 / total, weight = row_weight(self, r) * cluster_share(self, cells, k);
            for (size_t g = 0; g < classes; g++) {
                double members = weight * (share[g] *= per_total);
                mean[g] += members;
                for (size_t h = 0; h < g; h++)
                    together[g][h] += members * share[h];
            }
        }
    return factor_jacobian(self, together);
}

/* The intercepts that give each class its share of everyone, by Newton's method. Shortening a step of length
 * s to log(1 + s) makes it converge from anywhere on a logistic model. */
static bool find_intercepts(struct shares *self, const double *cells)
{
    const struct model *model = self->model;
    for (size_t g = 0; g < model->classes; g++)
        self->intercept[g] = log(class_share(model, cells, g) / class_share(model, cells, 0));
    double step[MAX_CLASSES] = {0}, length = INFINITY;
    for (int iteration = 0; find_within(self, cells, step); iteration++) {
        if (length < 1e-7 || iteration == MAX_NEWTON_STEPS)
            return length < 1e-4;
        for (size_t g = 1; g < model->classes; g++)
            step[g] = class_share(model, cells, g) - step[g];
        basis_solve(&self->jacobian, step + 1);
        double low = 0, high = 1e-300;
        for (size_t g = 1; g < model->classes; g++) {
            low = fmin(low, step[g]);
            high = fmax(high, step[g]);
        }
        length = high - low;
        vector_add(self->intercept + 1, log1p(length) / length, step + 1, model->classes - 1);
    }
    return false;
}

bool shares_update(struct shares *shares, const double *cells)
{
    size_t classes = shares->model->classes;
    for (size_t r = 0; r < shares->rows; r++)
        for (size_t k = 0; k < shares->cluster_classes; k++)
            find_odds(shares, cells, r, k);
    if (!find_intercepts(shares, cells))
        return false;
    for (size_t r = 0; r < shares->rows; r++)
        for (size_t g = 0; g < classes; g++) {
            double share = 1e-300;
            for (size_t k = 0; k < shares->cluster_classes; k++)
                share += cluster_share(shares, cells, k) * shares->within[place_of(shares, r, k) + g];
            shares->share[r * classes + g] = share;
            shares->log_ratio[r * classes + g] = log(share / class_share(shares->model, cells, g));
        }
    return true;
}

/* Turns the derivatives of one row in one cluster class into those by its log odds. Returns the derivative by
 * that cluster class's share. */
static double pull_back_within(const struct shares *self, const double *cells, size_t row,
                               size_t cluster_class)
{
    size_t classes = self->model->classes;
    const double *within = self->within + place_of(self, row, cluster_class);
    double *by = self->by_log_within + place_of(self, row, cluster_class), total = 0, by_cluster_share = 0;
    for (size_t g = 0; g < classes; g++) {
        double part = self->by_log_share[row * classes + g] * within[g] / self->share[row * classes + g];
        by_cluster_share += part;
        total += by[g] += cluster_share(self, cells, cluster_class) * part;
    }
    for (size_t g = 0; g < classes; g++)
        by[g] -= total * within[g];
    return by_cluster_share;
}

/* The intercepts give way to any change in the effects, so that the shares of everyone stay. */
static void pull_back_effects(const struct shares *self, const double *cells, size_t row,
                              size_t cluster_class, const double *by_share, double *gradient)
{
    const struct model *model = self->model;
    const struct predictors *predictors = model_predicts_class(model) ? &model->regression->class : NULL;
    size_t at = place_of(self, row, cluster_class);
    double mean = vector_dot(self->within + at, by_share, model->classes),
           weight = row_weight(self, row) * cluster_share(self, cells, cluster_class);
    if (self->cluster_classes > 1)
        gradient[cluster_share_slot(model, cluster_class)] -= row_weight(self, row) * mean;
    for (size_t g = 1; g < model->classes; g++) {
        double pull = self->by_log_within[at + g] - weight * self->within[at + g] * (by_share[g] - mean);
        if (self->cluster_classes > 1)
            gradient[model_cell(model, g, cluster_effect_slot(model, cluster_class))] += pull;
        if (predictors)
            vector_add(gradient + model_cell(model, g, class_effect_slot(model, 0)), pull,
                       predictors->value + row * predictors->terms, predictors->terms);
    }
}

void shares_pull_back(const struct shares *shares, const double *cells, double *gradient)
{
    const struct model *model = shares->model;
    double by_share[MAX_CLASSES] = {0};
    for (size_t r = 0; r < shares->rows; r++)
        for (size_t k = 0; k < shares->cluster_classes; k++) {
            double by_cluster_share = pull_back_within(shares, cells, r, k);
            if (shares->cluster_classes > 1)
                gradient[cluster_share_slot(model, k)] += by_cluster_share;
            for (size_t g = 1; g < model->classes; g++)
                by_share[g] += shares->by_log_within[place_of(shares, r, k) + g];
        }
    basis_solve(&shares->jacobian, by_share + 1);
    for (size_t g = 1; g < model->classes; g++)
        gradient[model_cell(model, g, SHARE_SLOT)] += by_share[g];
    for (size_t r = 0; r < shares->rows; r++)
        for (size_t k = 0; k < shares->cluster_classes; k++)
            pull_back_effects(shares, cells, r, k, by_share, gradient);
    memset(shares->by_log_within, 0, place_of(shares, shares->rows, 0) * sizeof(double));
    memset(shares->by_log_share, 0, shares->rows * model->classes * sizeof(double));
}

double shares_in_cluster_class(const struct shares *shares, size_t cluster_class, size_t class)
{
    double sum = 0;
    for (size_t r = 0; r < shares->rows; r++)
        sum += row_weight(shares, r) * shares->within[place_of(shares, r, cluster_class) + class];
    return sum;
}
