#include "estimate/path/resample.h"

#include "base/clock.h"
#include "base/pool.h"
#include "data/sampling.h"
#include "model/relabel.h"

#include "model/subsample.h"
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

static const double SLICE = 0.1;

/* The search's starts use the streams from 0. */
static const uint64_t FOLD_STREAM = UINT64_C(1) << 32, FIRST_SAMPLE_STREAM = FOLD_STREAM + 1;

/* Numbers the classes as the original fit does. */
static void match_classes(const struct walk *walk, struct descent *descent)
{
    SCRATCH(scratch);
    const struct model *model = walk->space->model;
    double *cells = ARENA_NEW(&scratch, double, model->cells), distance;
    double *original = ARENA_NEW(&scratch, double, profile_size(model));
    double *profile = ARENA_NEW(&scratch, double, profile_size(model));
    path_space_cells(walk->space, walk->origin, cells);
    profile_classes(model, cells, original);
    path_space_cells(walk->space, descent->near.x, cells);
    profile_classes(model, cells, profile);
    if (!relabel(model, labels_by_profile(model, profile, original, &distance), cells))
        return;
    model_coordinates(model, cells, descent->near.x);
    descent_evaluate(descent, NULL);
    descent_solve(descent, 0);
}

typedef void stop_visitor(void *context, size_t index, const struct stop *stop);

/* Follows the original's trail with these counts as far as `last`, and shows `visit` each stop. */
static void retrace(struct resampling *resampling, const double *count, double last, stop_visitor *visit,
                    void *context)
{
    const struct walk *walk = resampling->walk;
    SCRATCH(scratch);
    struct layout *layout =
        layout_of_counts(walk->space->model, walk->search->data, count, DETAIL_TOTAL, &scratch);
    if (!layout)
        return;
    struct descent *descent = descent_new(walk->space, layout, SINGLE_PRECISION, walk->information);
    double *x = memcpy(descent->near.x, walk->origin, walk->space->size * sizeof *x);
    descent_evaluate(descent, &walk->grid);
    bool converged = true;
    for (size_t t = 0, s = 0; t < walk->trail->len && g_array_index(walk->trail, double, t) <= last; t++) {
        double lambda = g_array_index(walk->trail, double, t);
        converged = descent_solve(descent, lambda);
        if (t == 0 && !walk->space->of_loadings)
            match_classes(walk, descent);
        if (s < walk->stops->len && lambda == g_array_index(walk->stops, struct stop, s).lambda)
            visit(context, s++,
                  &(struct stop){lambda, descent->loglik, .df = path_space_freedom(walk->space, x), .x = x});
    }
    resampling->unconverged += !converged;
    descent_free(descent);
    layout_free(layout);
}

/* One cluster fewer than each stratum has, scaled up to its size (Rao and Wu 1988). */
static double *draw_clusters(const struct dataset *data, struct random random)
{
    const struct sampling_design *sampling = data->sampling;
    const struct covariate *cluster = sampling->cluster;
    SCRATCH(scratch);
    double *times = ARENA_NEW(&scratch, double, cluster->levels), *count = g_new(double, data->persons);
    const int32_t *stratum_of = dataset_cluster_strata(data, &scratch);
    size_t *member = ARENA_NEW(&scratch, size_t, cluster->levels);
    for (size_t h = 0; h < sampling->strata; h++) {
        size_t members = 0;
        for (size_t c = 0; c < cluster->levels; c++)
            if ((size_t)stratum_of[c] == h)
                member[members++] = c;
        size_t draws = members > 1 ? members - 1 : members;
        for (size_t drawn = 0; drawn < draws; drawn++)
            times[member[random_bits(&random) % members]] += (double)members / (double)draws;
    }
    for (size_t n = 0; n < data->persons; n++)
        count[n] = times[cluster->level[n]] * dataset_count(data, n);
    return count;
}

/* As many people as the data have, drawn with replacement. The caller frees the counts. */
static double *draw_counts(const struct dataset *data, struct random random)
{
    if (dataset_clusters(data))
        return draw_clusters(data, random);
    double *count = g_new0(double, data->persons), people = 0;
    g_autofree double *before = g_new0(double, data->persons);
    for (size_t n = 0; n < data->persons; people += dataset_count(data, n++))
        before[n] = people;
    for (size_t drawn = 0; drawn < (size_t)llround(people); drawn++) {
        double person = random_uniform(&random) * people;
        size_t low = data->count ? 0 : MIN((size_t)person, data->persons - 1);
        for (size_t high = data->count ? data->persons : 0; low + 1 < high;) {
            size_t middle = (low + high) / 2;
            if (before[middle] <= person)
                low = middle;
            else
                high = middle;
        }
        count[low]++;
    }
    return count;
}

struct choice {
    const struct resampling *bootstrap;
    double *x, lowest;
};

static void keep_if_chosen(void *context, G_GNUC_UNUSED size_t index, const struct stop *stop)
{
    struct choice *choice = context;
    const struct resampling *bootstrap = choice->bootstrap;
    double value = isnan(bootstrap->lambda)
                       ? criterion_at(bootstrap->criterion, stop, bootstrap->walk->layout->people)
                       : bootstrap->lambda - stop->lambda;
    if (value < choice->lowest) {
        choice->lowest = value;
        memcpy(choice->x, stop->x, bootstrap->walk->space->size * sizeof(double));
    }
}

static void run_sample(struct resampling *bootstrap, size_t sample)
{
    const struct walk *walk = bootstrap->walk;
    g_autofree double *count =
        draw_counts(walk->search->data, random_stream(bootstrap->seed, FIRST_SAMPLE_STREAM + sample));
    retrace(bootstrap, count, isnan(bootstrap->lambda) ? INFINITY : bootstrap->lambda, keep_if_chosen,
            &(struct choice){bootstrap, bootstrap->found + sample * walk->space->size, INFINITY});
}

struct validation {
    struct objective *held_out;
    double *loglik;
};

static void score_held_out(void *context, size_t index, const struct stop *stop)
{
    const struct validation *validation = context;
    objective_at(validation->held_out, stop->x, NULL);
    validation->loglik[index] = validation->held_out->loglik;
}

static void run_fold(struct resampling *folds, size_t fold)
{
    const struct walk *walk = folds->walk;
    const struct dataset *data = walk->search->data;
    g_autofree double *out = g_new0(double, data->persons), *in = g_new0(double, data->persons);
    /* Every fold replays the same stream, so each person is held out exactly once. */
    struct random random = random_stream(folds->seed, FOLD_STREAM);
    const struct covariate *cluster = dataset_clusters(data);
    for (size_t n = 0; n < data->persons; n++)
        for (size_t person = 0; (double)person < dataset_count(data, n); person++) {
            /* A cluster's people draw the same number, and so are held out together. */
            if (cluster)
                random = random_stream(folds->seed ^ FOLD_STREAM, (uint64_t)cluster->level[n]);
            (random_bits(&random) % folds->planned == fold ? out : in)[n] +=
                fmin(dataset_count(data, n) - (double)person, 1);
        }
    SCRATCH(scratch);
    struct layout *layout =
        layout_of_counts(walk->space->model, walk->search->data, out, DETAIL_TOTAL, &scratch);
    if (!layout)
        return;
    struct validation validation = {objective_new(target_of(layout), &walk->grid, DOUBLE_PRECISION),
                                    folds->found + fold * walk->stops->len};
    retrace(folds, in, INFINITY, score_held_out, &validation);
    objective_free(validation.held_out);
    layout_free(layout);
}

static struct resampling *resampling_new(const struct walk *walk, size_t samples, size_t width, uint64_t seed)
{
    struct resampling *resampling = g_new(struct resampling, 1);
    *resampling = (struct resampling){.walk = walk, .seed = seed, .planned = samples};
    resampling->found = ARENA_NEW(&resampling->arena, double, (samples * width));
    return resampling;
}

struct resampling *bootstrap_new(const struct walk *walk, size_t samples, double lambda,
                                 enum criterion criterion, uint64_t seed)
{
    struct resampling *bootstrap = resampling_new(walk, samples, walk->space->size, seed);
    bootstrap->run = run_sample;
    bootstrap->lambda = lambda;
    bootstrap->criterion = criterion;
    return bootstrap;
}

struct resampling *folds_new(const struct walk *walk, size_t folds, uint64_t seed)
{
    struct resampling *resampling = resampling_new(walk, folds, walk->stops->len, seed);
    resampling->run = run_fold;
    return resampling;
}

void resampling_free(struct resampling *resampling)
{
    if (!resampling)
        return;
    arena_clear(&resampling->arena);
    g_free(resampling);
}

static void take_samples(void *context, G_GNUC_UNUSED size_t member)
{
    struct resampling *resampling = context;
    do {
        size_t sample = resampling->begun++;
        if (sample >= resampling->allowed)
            return;
        resampling->run(resampling, sample);
    } while (clock_seconds() < resampling->deadline);
}

bool resampling_step(struct resampling *resampling, size_t most)
{
    resampling->allowed = MIN(most, resampling->planned);
    resampling->deadline = clock_seconds() + SLICE;
    parallel_for(pool_threads(), take_samples, resampling);
    resampling->begun = resampling->done = MIN(resampling->begun, resampling->allowed);
    return resampling->done < resampling->planned;
}

void folds_report(const struct resampling *folds, struct path *path)
{
    for (size_t s = 0; s < path->stops; s++) {
        path->stop[s].cv_loglik = 0;
        for (size_t fold = 0; fold < folds->done; fold++)
            path->stop[s].cv_loglik += folds->found[fold * path->stops + s];
    }
}

struct bootstrapped bootstrap_effect(const struct resampling *bootstrap, size_t effect)
{
    const struct path_space *space = bootstrap->walk->space;
    size_t samples = bootstrap->done, zeros = 0;
    if (samples < 2)
        return (struct bootstrapped){NAN, NAN};
    g_autofree double *value = g_new(double, 2 * samples);
    for (size_t s = 0; s < samples; s++) {
        value[s] = path_space_effect(space, bootstrap->found + s * space->size, effect);
        zeros += value[s] == 0;
    }
    return (struct bootstrapped){gsl_stats_mad(value, 1, samples, value + samples),
                                 (double)zeros / (double)samples};
}

void bootstrap_give_errors(const struct resampling *bootstrap, struct fit *fit)
{
    const struct path_space *space = bootstrap->walk->space;
    size_t cells = space->model->cells;
    fit->replicates = bootstrap->done;
    fit->replicate = ARENA_NEW(&fit->arena, double, (fit->replicates * cells));
    for (size_t s = 0; s < fit->replicates; s++)
        path_space_cells(space, bootstrap->found + s * space->size, fit->replicate + s * cells);
}
