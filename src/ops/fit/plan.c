#include "ops/fit/plan.h"

#include "model/pattern.h"
#include "ops/bank/source.h"
#include "ops/fit/anchor.h"
#include "ops/fit/checks/diagnostics.h"
#include "ops/fit/exploratory.h"
#include "ops/fit/options.h"
#include "ops/fit/tables.h"

static struct table *make_items(const void *component)
{
    const struct model *model = component;
    struct table *table = table_new(0);
    for (const struct model_item *item = model->item; item < model->item + model->items; item++) {
        table_add_row(table);
        table_put_text(table, "item", item->name);
        table_put_text(table, "type", item->type->name);
        g_autoptr(GString) traits = g_string_new("");
        for (size_t s = 0; model_is_crossed(model) && s < item->slopes; s++)
            g_string_append_printf(traits, "%s%s", s ? " + " : "", model->trait[item->loads_on[s]].name);
        table_put_text(table, "trait", traits->len ? traits->str : model->trait[item->trait].name);
    }
    return table;
}

static struct table *make_traits(const void *component)
{
    const struct model *model = component;
    struct table *table = table_new(0);
    for (const struct trait *trait = model->trait; trait < model->trait + model->traits; trait++) {
        table_add_row(table);
        table_put_text(table, "trait", trait->name);
        put_parents(table, model, trait - model->trait);
        table_put_integer(table, "items",
                          (double)(model_is_crossed(model) ? pattern_count_items(model, trait - model->trait)
                                                           : trait->items));
    }
    return table;
}

static struct table *make_equation(const void *model)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    model_add_equations(lines, model, true);
    struct table *table = table_new(0);
    for (size_t i = 0; i < lines->len; i++) {
        table_add_row(table);
        table_put_text(table, "line", lines->pdata[i]);
    }
    return table;
}

static struct table *make_checks(const void *component)
{
    const struct model *model = component;
    struct table *table = table_new(0);
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    model_add_identification(lines, model);
    for (size_t i = 0; i < lines->len; i++)
        verdict_append(table, true, "%s", (const char *)lines->pdata[i]);
    g_autoptr(GString) priors = g_string_new("");
    model_append_priors(priors, model);
    if (priors->len)
        verdict_append(table, true, "Priors: %s.", priors->str);
    return table;
}

static const struct table_maker tables[] = {
    {"items", "each item's type and trait", .make = make_items},
    {"traits", "the tree of traits", .make = make_traits},
    {"equation", "the model's equations", .make = make_equation},
    {"checks", "what fixes the scale, and the priors", .make = make_checks},
    {0},
};

static void release_model(void *model)
{
    model_free(model);
}

static struct result *plan_anchored(const struct request *request, bool bayesian, struct error *error)
{
    struct result *read = request_anchored_data(request, error), *plan = NULL;
    struct result *options = read ? request_distractors(request, read, error) : NULL;
    struct result *data = options ? request_reference(request, options, error) : NULL;
    result_release(options);
    result_release(read);
    if (!data)
        return NULL;
    const struct dataset *dataset = result_component(data, "dataset");
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    struct model *model = request_model(request, dataset, bayesian, notes, error);
    if (model) {
        g_autoptr(GString) title = g_string_new("");
        model_append_title(title, model);
        plan = result_new("model", "%s: %s", dataset->name, title->str);
        result_inherit(plan, data);
        result_attach(plan, "model", model, release_model, tables);
        g_ptr_array_extend_and_steal(plan->notes, g_steal_pointer(&notes));
        if (request_given(request, "anchor"))
            result_use_bank(plan, request_source(request, "anchor").result);
        table_put_integer(plan->summary, "parameters", (double)model->coordinates);
        if (!plan_rotation(request, plan, error))
            g_clear_pointer(&plan, result_release);
    }
    result_release(data);
    return plan;
}

struct result *plan_model(const struct request *request, bool bayesian, struct error *error)
{
    struct request *opened = request_copy(request);
    struct result *plan = request_open_anchor(opened, error) ? plan_anchored(opened, bayesian, error) : NULL;
    request_free(opened);
    return plan;
}
