#include "model/class_priors.h"

#include <math.h>

/* Of the difference between two classes, beyond the difference that all the items share. */
static const double DIFFICULTY_SD = 2, LOG_SLOPE_SD = 0.4;

/* Whether `first` is the first class's value of something that has the kind's own prior and differs in every
 * class. If so, `version` has those parameters. */
static bool find_versions(const struct model *model, size_t first, enum parameter_kind kind, int *version)
{
    const struct parameter *own = &model->parameter[first];
    if (own->kind != kind || own->class > 0 || !(model->class_priors & kind_bit(kind)))
        return false;
    for (size_t g = 0; g < model->classes; g++) {
        size_t cell = model_cell(model, g, own->cell);
        if ((version[g] = model->parameter_of[cell]) < 0)
            return false;
        const struct parameter *other = &model->parameter[version[g]];
        if (other->cell != cell || other->implied || other->named || other->pooled)
            return false;
    }
    return true;
}

static double pooled(enum parameter_kind kind, double value)
{
    return kind == KIND_SLOPE ? log(value) : value;
}

static void find_deviations(const struct model *model, enum parameter_kind kind, const int *version,
                            const double *value, double *deviation)
{
    double centre = 0;
    for (size_t g = 0; g < model->classes; g++)
        centre += deviation[g] = pooled(kind, value[version[g]]);
    for (size_t g = 0; g < model->classes; g++)
        deviation[g] -= centre / (double)model->classes;
}

/* What all the items share is the class's own location or spread, which this leaves free. */
static double likeness(const struct model *model, enum parameter_kind kind, double sd, const double *value,
                       double *gradient)
{
    size_t classes = model->classes, count = 0;
    g_autofree int *version = g_new(int, model->parameters + classes);
    g_autofree double *deviation = g_new(double, model->parameters);
    double shared[MAX_CLASSES] = {0}, sum = 0;
    for (size_t p = 0; p < model->parameters; p++)
        if (model->parameter[p].kind == kind && find_versions(model, p, kind, version + count * classes)) {
            find_deviations(model, kind, version + count * classes, value, deviation + count * classes);
            for (size_t g = 0; g < classes; g++)
                shared[g] += deviation[count * classes + g];
            count++;
        }
    for (size_t g = 0; count > 0 && g < classes; g++) {
        double mean = shared[g] / (double)count;
        for (size_t at = g; at < count * classes; at += classes) {
            double z = (deviation[at] - mean) / sd;
            sum -= z * z;
            if (gradient)
                gradient[version[at]] -= 2 * z / sd / (kind == KIND_SLOPE ? value[version[at]] : 1);
        }
    }
    return sum;
}

/* Moves the difficulties' prior. With several traits, their means do not follow one trait's. */
static double from_the_middle(const struct model *model, const double *value, double *gradient)
{
    int mean[MAX_CLASSES];
    double middle = 0, by_middle = 0, sum = 0;
    if (model->traits > 1 || model->labelled || !(model->class_priors & kind_bit(KIND_MEAN)))
        return 0;
    for (size_t g = 1; g < model->classes; g++) {
        if ((mean[g] = model->parameter_of[model_cell(model, g, trait_slot(0) + SLOT_MEAN)]) < 0)
            return 0;
        middle += value[mean[g]] / (double)model->classes;
    }
    const struct prior *prior = &model->prior[KIND_DIFFICULTY];
    for (size_t p = 0; p < model->parameters; p++) {
        const struct parameter *own = &model->parameter[p];
        if (own->kind != KIND_DIFFICULTY || own->implied || own->named)
            continue;
        double moved, unmoved;
        sum += prior_log_density(prior, value[p] - middle, &moved) -
               prior_log_density(prior, value[p], &unmoved);
        by_middle -= moved;
        if (gradient)
            gradient[p] += moved - unmoved;
    }
    for (size_t g = 1; gradient && g < model->classes; g++)
        gradient[mean[g]] += by_middle / (double)model->classes;
    return sum;
}

double class_priors_log_density(const struct model *model, const double *value, double *gradient)
{
    if (!model->class_priors)
        return 0;
    return likeness(model, KIND_DIFFICULTY, DIFFICULTY_SD, value, gradient) +
           likeness(model, KIND_SLOPE, LOG_SLOPE_SD, value, gradient) +
           from_the_middle(model, value, gradient);
}

static bool applies(const struct model *model, enum parameter_kind kind)
{
    int version[MAX_CLASSES];
    for (size_t p = 0; p < model->parameters; p++)
        if (find_versions(model, p, kind, version))
            return true;
    return false;
}

void class_priors_append(GString *out, const struct model *model)
{
    const char *joint = "; between classes, ";
    if (applies(model, KIND_DIFFICULTY)) {
        g_string_append_printf(out, "%sdifficulties differ with SD %g", joint, DIFFICULTY_SD);
        joint = " and ";
    }
    if (applies(model, KIND_SLOPE))
        g_string_append_printf(out, "%slog slopes differ with SD %g", joint, LOG_SLOPE_SD);
}
