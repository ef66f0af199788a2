#include "equating/link.h"

#include <gsl/gsl_linalg.h>
#include <stdlib.h>

struct design {
    const struct calibration *calibration; /* in order of identity */
    size_t count, forms;
    bool shift_only;
};

/* Fits value = an item's effect + a form's effect, where that of form 0 is 0. With the items' effects taken
 * out, the normal equations have a row for each form. All are NAN if some form is cut off from the rest. */
static void fit_form_effects(const struct design *design, const double *value, double *effect)
{
    const struct calibration *at = design->calibration;
    size_t forms = design->forms;
    g_autofree double *matrix = g_new0(double, (forms * forms));
    for (size_t f = 0; f < forms; f++)
        effect[f] = 0;
    for (size_t from = 0, to = 0; from < design->count; from = to) {
        while (to < design->count && at[to].identity == at[from].identity)
            to++;
        double share = 1 / (double)(to - from);
        for (size_t j = from; j < to; j++)
            for (size_t k = from; k < to; k++) {
                matrix[at[j].form * (forms + 1)] += share;
                matrix[at[j].form * forms + at[k].form] -= share;
                effect[at[j].form] += share * (value[j] - value[k]);
            }
    }
    gsl_matrix_view free = gsl_matrix_view_array_with_tda(matrix + forms + 1, forms - 1, forms - 1, forms);
    gsl_vector_view solution = gsl_vector_view_array(effect + 1, forms - 1);
    bool solved = gsl_linalg_cholesky_decomp1(&free.matrix) == 0;
    for (size_t f = 1; f < forms; f++)
        solved &= matrix[f * (forms + 1)] > 1e-5;
    if (solved)
        gsl_linalg_cholesky_svx(&free.matrix, &solution.vector);
    else
        gsl_vector_set_all(&solution.vector, NAN);
    effect[0] = 0;
}

static void fit_lines(const struct design *design, struct scale_line *line)
{
    g_autofree double *value = g_new0(double, design->count + 1), *effect = g_new(double, design->forms);
    for (size_t j = 0; j < design->count; j++)
        value[j] = design->shift_only ? 0 : log(fabs(*design->calibration[j].item->slope));
    fit_form_effects(design, value, effect);
    for (size_t f = 0; f < design->forms; f++)
        line[f].slope = exp(effect[f]);
    for (size_t j = 0; j < design->count; j++)
        value[j] = -line[design->calibration[j].form].slope * item_location(design->calibration[j].item);
    fit_form_effects(design, value, effect);
    for (size_t f = 0; f < design->forms; f++)
        line[f].intercept = effect[f];
}

static int by_identity(const void *first, const void *second)
{
    const struct calibration *a = first, *b = second;
    return a->identity != b->identity ? (a->identity > b->identity ? 1 : -1)
                                      : (a->form > b->form) - (a->form < b->form);
}

void link_jointly(const struct calibration *calibration, size_t count, size_t forms, bool shift_only,
                  struct scale_line *line, struct link_error *error)
{
    SCRATCH(arena);
    struct calibration *sorted = ARENA_COPY(&arena, calibration, count),
                       *rest = ARENA_NEW(&arena, struct calibration, count);
    qsort(sorted, count, sizeof *sorted, by_identity);
    fit_lines(&(struct design){sorted, count, forms, shift_only}, line);
    /* Items that are in one form alone have no say, and take no number. */
    size_t *number = ARENA_NEW(&arena, size_t, count), common = 0;
    for (size_t j = 1; j < count; j++)
        if (sorted[j].identity == sorted[j - 1].identity)
            number[j] = number[j - 1] = number[j - 1] ?: ++common;
    size_t groups = MIN(common, MAX_JACKKNIFE_GROUPS);
    struct scale_line *without = ARENA_NEW(&arena, struct scale_line, (forms * groups)),
                      *lines = ARENA_NEW(&arena, struct scale_line, forms);
    for (size_t g = 0; g < groups; g++) {
        size_t kept = 0;
        for (size_t j = 0; j < count; j++)
            if (number[j] && number[j] % groups != g)
                rest[kept++] = sorted[j];
        fit_lines(&(struct design){rest, kept, forms, shift_only}, lines);
        for (size_t f = 0; f < forms; f++)
            without[f * groups + g] = lines[f];
    }
    for (size_t f = 0; f < forms; f++)
        error[f] = link_error_of(without + f * groups, groups);
}
