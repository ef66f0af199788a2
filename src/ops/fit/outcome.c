#include "ops/fit/outcome.h"

#include "base/memory.h"
#include "model/regression.h"
#include "ops/bank/source.h"
#include "ops/fit/checks/diagnostics.h"
#include "ops/fit/loadings.h"
#include "ops/fit/multilevel.h"
#include "ops/fit/plan.h"
#include "ops/fit/tables.h"

#include <math.h>

static void release_search(void *search)
{
    search_free(search);
}

static void release_fit(void *fit)
{
    fit_free(fit);
}

/* Beyond one trait and class, a sandwich keeps everyone's score on every coordinate. */
static bool scores_fit_in_memory(const struct model *model, const struct dataset *data, struct error *error)
{
    if (!model_needs_sandwich(model, data))
        return true;
    bool visited = model->traits == 1 && !model_is_mixture(model) && !model->multilevel;
    double scores = visited ? 0 : (double)(data->persons * model->coordinates * sizeof(float));
    return memory_allows(scores + 2.0 * (double)(meat_shard_size(data, model->coordinates) * sizeof(double)),
                         data->sampling ? "Standard errors under this design"
                                        : "Standard errors under these weights",
                         data->sampling ? "Fit fewer people or items, or use fewer and larger clusters."
                                        : "Fit fewer people or items, or add --weight none.",
                         error);
}

void result_note_sampling(struct result *result, const struct search *search, const char *treatment)
{
    const struct dataset *data = search->data;
    if (data->sampling && model_needs_sandwich(search->model, data))
        result_note(result, "Design: %s%s. So %s, on %.0f degrees of freedom.", data->sampling->description,
                    data->weight ? ", with weights scaled to sum to the number of people" : "", treatment,
                    data->sampling->df);
    else if (data->weight)
        result_note(result, "The weights are scaled to sum to the number of people, and %s.", treatment);
}

struct result *plan_search(const struct request *request, bool bayesian, struct search **search,
                           struct error *error)
{
    struct result *plan = plan_model(request, bayesian, error);
    if (!plan ||
        !scores_fit_in_memory(result_component(plan, "model"), result_component(plan, "dataset"), error)) {
        result_release(plan);
        return NULL;
    }
    size_t starts = request_given(request, "starts") ? (size_t)request_number(request, "starts") : 0;
    *search = search_new(result_component(plan, "model"), result_component(plan, "dataset"), starts,
                         request_seed(request));
    result_attach(plan, "search", *search, release_search, NULL);
    return plan;
}

static bool has_same_cells(const struct model *model, const struct model *other)
{
    bool same = other && other->classes == model->classes && other->items == model->items &&
                other->traits == model->traits && other->slots == model->slots;
    for (size_t t = 0; same && t < model->traits; t++)
        same = other->trait[t].parent == model->trait[t].parent;
    for (size_t i = 0; same && i < model->items; i++) {
        const struct model_item *own = &model->item[i], *given = &other->item[i];
        same = given->type == own->type && given->slots == own->slots && given->trait == own->trait &&
               g_str_equal(given->name, own->name);
    }
    return same;
}

bool request_start(const struct request *request, const struct model *model, struct search *search,
                   struct error *error)
{
    if (!request_given(request, "start"))
        return true;
    struct result *source = source_bank(request_source(request, "start"), error);
    if (!source)
        return false;
    const struct bank *bank = result_component(source, "bank");
    bool sound = has_same_cells(model, bank->model);
    if (!sound)
        fail(error,
             "start: %s is of another model. Give a fit with the data's %zu items in their order, and the "
             "same "
             "model, structure and classes or groups.",
             bank->name, model->items);
    else if (search)
        search_start_from(search, bank->cells);
    result_release(source);
    return sound;
}

bool search_step_reporting(struct search *search, struct progress *progress)
{
    bool more = search_step(search);
    progress->fraction = search_describe(search, progress->text, sizeof progress->text);
    return more;
}

static void note_lines(struct result *result, const char *heading, GPtrArray *lines, const char *joint)
{
    g_ptr_array_add(lines, NULL);
    g_autofree char *text = g_strjoinv(joint, (char **)lines->pdata);
    result_note(result, "%s: %s", heading, text);
    g_ptr_array_set_size(lines, 0);
}

static void note_model(struct result *result, const struct model *model)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    model_add_equations(lines, model, true);
    note_lines(result, "Model", lines, "; ");
    model_add_identification(lines, model);
    note_lines(result, "Scale", lines, " ");
    g_autoptr(GString) priors = g_string_new("");
    model_append_priors(priors, model);
    if (priors->len)
        result_note(result, "Priors: %s.", priors->str);
}

static void note_regression(struct result *result, const struct fit *fit)
{
    const struct model *model = fit->model;
    for (size_t g = 0; model_predicts_trait(model) && g < model->classes; g++)
        for (size_t t = 0; t < model->roots; t++)
            if (regression_reach(model, g, t, fit->cell + model_cell(model, g, 0)).residual < 0.15) {
                result_note(result,
                            "The predictors explain all but a trace of the trait's variance%s, and the limit "
                            "is %g%%. "
                            "Leave out any that was computed from the answers.",
                            model->classes == 1 ? ""
                            : model->group      ? " in some group"
                                                : " in some class",
                            100 * MAX_EXPLAINED);
                return;
            }
}

static struct bank *bank_of_fit(const struct fit *fit)
{
    const struct model *model = fit->model;
    g_autofree char *name = g_strconcat("the fit of ", fit->data->name, NULL);
    g_autofree double *cells = g_memdup2(fit->cell, model->cells * sizeof *cells);
    for (size_t g = 0; model->group && g < model->classes; g++)
        cells[model_cell(model, g, SHARE_SLOT)] = group_share(fit->search->layout, g);
    if (!model->regression && !model->multilevel)
        return bank_from_model(name, model, cells);
    struct model *marginal = model_marginal(model);
    struct bank *bank = bank_from_model(name, marginal, cells);
    bank->own_model = marginal;
    const char *note =
        "The bank's population is that of everyone together, so its scores are not "
        "conditioned on the fit's predictors or clusters. Those in the fit's table persons are.";
    g_ptr_array_add(bank->notes, (char *)note);
    return bank;
}

void result_put_likelihood(struct result *result, const struct fit *fit)
{
    double parameters = (double)fit->model->coordinates;
    table_put_number(result->summary, "loglik", fit->loglik);
    if (model_is_jointly_normal(fit->model))
        table_put_number(result->summary, "se_loglik",
                         fit->search->loglik_error > 0 ? fit->search->loglik_error : NAN);
    table_put_integer(result->summary, "parameters", parameters);
    table_put_number(result->summary, "aic", 2 * parameters - 2 * fit->loglik);
    table_put_number(result->summary, "bic",
                     criterion_bic(fit->loglik, fit->model->coordinates, fit->people));
}

void result_add_fit(struct result *result, struct fit *fit)
{
    result_put_likelihood(result, fit);
    table_put_integer(result->summary, "persons", fit->people);
    result_attach(result, "fit", fit, NULL, pattern_tables);
    result_attach(result, "fit", fit, release_fit, fit_tables);
    result_attach(result, "fit", fit, NULL, correlation_tables);
    result_attach(result, "fit", fit, NULL, loading_tables);
    result_attach(result, "fit", fit, NULL, effect_tables);
    result_attach(result, "fit", fit, NULL, regression_tables);
    result_attach(result, "fit", fit, NULL, category_tables);
    result_add_multilevel(result, fit);
    result_add_pictures(result, fit, loading_pictures);
    result_add_diagnostics(result, fit);
    result_add_bank(result, bank_of_fit(fit));
    note_model(result, fit->model);
    note_regression(result, fit);
    result_report_separation(result, fit);
    result_add_starts(result, fit->search);
}
