/* A path in words. */
#include "ops/path/selection.h"

#include "base/text.h"
#include "ops/fit/checks/diagnostics.h"
#include "ops/fit/checks/topic.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum { MAX_NAMED = 5 };

/* Below this, a person's class is little surer than a guess from the shares. */
static const double BARELY_SEPARATED = 0.5;
/* Where classes overlap, the best fit often sets apart a few odd people instead. */
static const double MIN_SHARE = 0.05;

const char *effect_name(const struct path_space *space, size_t effect, struct arena *arena)
{
    const char *name = space->threshold[effect / space->pairs].name;
    struct node_pair pair = space->pair[effect % space->pairs];
    if (space->pairs == 1)
        return arena_printf(arena, "%s", name);
    return pair.versus < space->model->classes
               ? arena_printf(arena, "%s[%zu-%zu]", name, pair.node + 1, pair.versus + 1)
               : arena_printf(arena, "%s[%zu]", name, pair.node + 1);
}

const char *class_name(const struct model *model, size_t class, struct arena *arena)
{
    const char *label = class_label(model, class, arena);
    return model->group ? arena_printf(arena, "%s %s", model->group, label) : label;
}

/* The names of the items that have an effect, largest first. */
static GPtrArray *items_that_differ(const struct path *path, size_t stop)
{
    const struct path_space *space = path->space;
    g_autofree double *size = g_new0(double, space->model->items);
    for (size_t e = 0; e < space->effects; e++) {
        double *own = &size[space->threshold[e / space->pairs].item];
        *own = fmax(*own, fabs(path_space_effect(space, path->stop[stop].x, e)));
    }
    GPtrArray *names = g_ptr_array_new();
    for (size_t i; size[i = gsl_stats_max_index(size, 1, space->model->items)] > 0; size[i] = 0)
        g_ptr_array_add(names, (void *)space->model->item[i].name);
    return names;
}

static void append_finding(GString *out, const struct path *path, size_t stop)
{
    const struct model *model = path->space->model;
    const char *by = model->group ? model->group : "class";
    g_autoptr(GPtrArray) names = items_that_differ(path, stop);
    if (path->space->of_loadings)
        g_string_append_printf(out, "%u of %zu items cross-load%s%s", names->len, model->items,
                               names->len == 1 ? "s" : "", names->len ? ": " : "");
    else if (names->len == 0)
        g_string_append_printf(out, "no item differs by %s", by);
    else
        g_string_append_printf(out, "%u of %zu items differ%s by %s: ", names->len, model->items,
                               names->len == 1 ? "s" : "", by);
    text_append_list(out, (const char *const *)names->pdata, names->len, MAX_NAMED);
}

static const char *without_dif(const struct model *model)
{
    return model->group ? "equal items" : "one class";
}

static void add_no_finding(struct table *verdict, const struct selection *selection)
{
    const struct path *path = selection->path;
    const struct model *model = path->space->model;
    g_autoptr(GPtrArray) names = items_that_differ(path, path_best(path, CRITERION_AIC));
    verdict_append(verdict, true,
                   "No item clearly differs by %s: against %s, the effects gain no more than chance "
                   "would (p = %.2f). AIC alone keeps %u.",
                   model->group ? model->group : "class", without_dif(model), selection->p, names->len);
}

static void add_finding(struct table *verdict, const struct selection *selection)
{
    const struct path *path = selection->path;
    g_autoptr(GString) text = g_string_new("At");
    if (selection->criterion < CRITERIA)
        g_string_printf(text, "%s picks", criterion_labels[selection->criterion]);
    g_string_append_printf(text, " lambda %g, %s", path->stop[selection->stop].lambda,
                           selection->criterion < CRITERIA ? "where " : "");
    append_finding(text, path, selection->stop);
    g_string_append_c(text, '.');
    for (enum criterion other = 0; other < CRITERIA; other++) {
        size_t best = path_best(path, other);
        if (other == selection->criterion || best == SIZE_MAX)
            continue;
        g_autoptr(GPtrArray) names = items_that_differ(path, best);
        if (best == selection->stop)
            g_string_append_printf(text, " %s agrees.", criterion_labels[other]);
        else
            g_string_append_printf(text, " %s keeps %u.", criterion_labels[other], names->len);
    }
    verdict_append(verdict, true, "%s", text->str);
}

static void flag_starts(struct table *verdict, const struct search *search)
{
    /* A start that ends this near is at the same flat maximum. */
    const double alike = 0.25;
    size_t agree = 0;
    for (size_t s = 0; s < search->starts; s++)
        agree += search->maximum[s].same_as_best || search->maximum->value - search->maximum[s].value < alike;
    if (search->starts > 1 && (agree == 1 || 3 * agree < search->starts))
        verdict_append(verdict, false,
                       "The starts disagree: %zu of %zu reached the best fit. Try starts = %zu.", agree,
                       search->starts, 5 * search->starts);
}

static void flag_shares(struct table *verdict, const struct path_space *space, const struct stop *stop)
{
    g_autofree double *cells = g_new(double, space->model->cells);
    path_space_cells(space, stop->x, cells);
    for (size_t g = 0; !space->model->group && g < space->model->classes; g++)
        if (cells[model_cell(space->model, g, SHARE_SLOT)] < MIN_SHARE)
            verdict_append(verdict, false, "Class %zu holds under %g%% of the people. Try fewer classes.",
                           g + 1, 100 * MIN_SHARE);
}

static void flag_slopes(struct table *verdict, const struct path *path)
{
    const struct stop *best = &path->stop[path_best(path, CRITERION_AIC)];
    verdict_append(verdict, false,
                   "Unequal slopes fit better than any effects (AIC %.1f, against %.1f), and a Rasch "
                   "model mistakes them for DIF. Trace the path with model 2pl.",
                   path->slopes_aic, criterion_at(CRITERION_AIC, best, path->people));
}

struct table *selection_verdict(const struct selection *selection)
{
    const struct path *path = selection->path;
    const struct path_space *space = path->space;
    struct table *verdict = table_new(0);
    if (selection->tested && path_loses_to_slopes(path)) {
        flag_slopes(verdict, path);
        return verdict;
    }
    if (selection_is_overruled(selection)) {
        add_no_finding(verdict, selection);
        return verdict;
    }
    add_finding(verdict, selection);
    if (selection->p >= ANY_DIF_LEVEL && path->stop[selection->stop].nonzero)
        verdict_append(verdict, false, "These effects may all be noise: against %s, p is %.2f.",
                       without_dif(space->model), selection->p);
    if (path_loses_to_slopes(path))
        flag_slopes(verdict, path);
    if (selection->entropy < BARELY_SEPARATED)
        verdict_append(verdict, false, "The classes are barely separated: entropy is only %.2f.",
                       selection->entropy);
    flag_shares(verdict, space, &path->stop[selection->stop]);
    flag_starts(verdict, path->search);
    if (space->floats && 2 * path->stop[selection->stop].nonzero > space->effects)
        verdict_append(verdict, false, "Most effects are not zero, so the common scale rests on few items.");
    if (!space->of_loadings && path_space_endless(space, path->stop[selection->stop].x))
        verdict_append(verdict, false,
                       "An effect over %g is as good as infinite: a %s gives only one answer.",
                       ENDLESS_EFFECT, space->model->group ? "group" : "class");
    size_t unconverged = 0;
    for (size_t s = 0; s < path->stops; s++)
        unconverged += !path->stop[s].converged;
    if (unconverged)
        verdict_append(verdict, false, "%zu of the path's %zu fits did not converge.", unconverged,
                       path->stops);
    return verdict;
}
