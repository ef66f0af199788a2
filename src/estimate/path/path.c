#include "estimate/path/path.h"

#include "estimate/checks/design_effect.h"
#include "estimate/checks/testing.h"
#include "model/slopes.h"

#include <gsl/gsl_sf_gamma.h>
#include <math.h>
#include <string.h>

const char *const criterion_names[] = {"aic", "bic", "cv", NULL};
const char *const criterion_labels[] = {"AIC", "BIC", "CV"};

struct path *path_of(const struct walk *walk)
{
    size_t stops = walk->stops->len;
    struct path *path = g_malloc(sizeof *path + stops * sizeof *path->stop);
    *path = (struct path){walk->space,      walk->search,   walk->layout->people,
                          walk->slopes_aic, walk->complete, stops};
    for (size_t s = 0; s < stops; s++)
        path->stop[s] = g_array_index(walk->stops, struct stop, s);
    return path;
}

struct path *path_copy(const struct path *path)
{
    return g_memdup2(path, sizeof *path + path->stops * sizeof *path->stop);
}

double criterion_at(enum criterion criterion, const struct stop *stop, double people)
{
    if (criterion == CRITERION_CV)
        return -2 * stop->cv_loglik;
    return -2 * stop->loglik + (criterion == CRITERION_AIC ? 2 : log(people)) * (double)stop->df;
}

size_t path_best(const struct path *path, enum criterion criterion)
{
    const double alike = 1e-3;
    size_t first = SIZE_MAX, last = SIZE_MAX;
    double lowest = INFINITY;
    for (size_t s = 0; s < path->stops; s++) {
        double value = criterion_at(criterion, &path->stop[s], path->people);
        if (value < lowest - alike) {
            lowest = value;
            first = last = s;
        } else if (value < lowest + alike && last + 1 == s) {
            last = s;
        }
    }
    return first + (last - first) / 2;
}

double path_excess(const struct path *path, enum criterion criterion, size_t stop)
{
    double lowest = criterion_at(criterion, &path->stop[path_best(path, criterion)], path->people);
    return fmax(criterion_at(criterion, &path->stop[stop], path->people) - lowest, 0);
}

size_t path_without_dif(const struct path *path)
{
    for (size_t s = 0; s < path->stops; s++)
        if (path->stop[s].nonzero == 0)
            return s;
    return SIZE_MAX;
}

/* Each stop's likelihood ratio, with Bonferroni's correction for the sets of as many effects. Latent classes
 * are free to form around any k effects: their gain from noise is that of the largest eigenvalue among the k
 * items' residual correlations, about 2k - 1 rather than k. */
double path_test_any_dif(const struct path *path)
{
    size_t end = path_without_dif(path);
    if (end == SIZE_MAX)
        return NAN;
    const struct search *search = path->search;
    const struct model *model = path->space->model;
    /* Classes that differ only in ability fit a skewed trait, which is no DIF either. */
    double null =
        fmax(path->stop[end].loglik, search->smaller_fits ? search->smaller_fit->loglik : -INFINITY);
    double efficiency =
        testing_contrast_efficiency(search->data, dataset_groups(search->data, model), model->classes) /
        (model->group ? dif_design_effect(search) : pair_design_effect(search));
    unsigned possible = path->space->thresholds * (model->classes - 1);
    double log_p = 0;
    for (const struct stop *stop = path->stop; stop < path->stop + end; stop++) {
        unsigned k = stop->df - path->stop[end].df;
        double p =
            testing_chi_square_p(2 * (stop->loglik - null) * efficiency, model->group ? k : 2.0 * k - 1);
        log_p = fmin(log_p, log(p) + gsl_sf_lnchoose(possible, MIN(k, possible)));
    }
    return exp(log_p);
}

struct model *path_rival_model(const struct path_space *space)
{
    struct model *rasch = model_copy(space->unpenalized);
    rasch->equal |= EQUAL_DIFFICULTIES;
    if (!rasch->group) {
        rasch->classes = rasch->upper_classes = 1;
        rasch->cells = rasch->slots;
    }
    struct model *rival = model_with_slopes(rasch);
    model_free(rasch);
    return rival;
}

bool path_loses_to_slopes(const struct path *path)
{
    return path->slopes_aic <
           criterion_at(CRITERION_AIC, &path->stop[path_best(path, CRITERION_AIC)], path->people);
}

size_t path_nearest(const struct path *path, double lambda)
{
    size_t nearest = 0;
    for (size_t s = 1; s < path->stops; s++)
        if (fabs(path->stop[s].lambda - lambda) < fabs(path->stop[nearest].lambda - lambda))
            nearest = s;
    return nearest;
}

struct search *path_search_at(const struct path *path, size_t stop, const struct model *model)
{
    struct search *search = search_new(model, path->search->data, 1, path->search->seed);
    g_autofree double *cells = g_new(double, model->cells);
    path_space_cells(path->space, path->stop[stop].x, cells);
    search_start_from(search, cells);
    return search;
}
