#include "ops/fit/anchor.h"

#include "base/outside.h"
#include "base/text.h"
#include "ops/read.h"

#include <string.h>

bool request_open_anchor(struct request *request, struct error *error)
{
    if (!request_given(request, "anchor"))
        return true;
    struct source given = request_source(request, "anchor");
    struct result *source = request_bank(request, given, error);
    bool opened = source && request_set_source(request, "anchor", given.name, source, error);
    result_release(source);
    return opened;
}

static const struct bank *bank_of(const struct request *request)
{
    const struct result *source = request_source(request, "anchor").result;
    return source ? result_component(source, "bank") : NULL;
}

struct result *request_anchored_data(const struct request *request, struct error *error)
{
    if (!request_given(request, "anchor"))
        return request_data(request, error);
    struct result *source = request_bank(request, request_source(request, "anchor"), error);
    struct result *data =
        source ? request_answers(request, result_component(source, "bank"), false, error) : NULL;
    /* The items' names and codes are the bank's own. */
    if (data)
        result_keep(data, "anchor", source);
    result_release(source);
    return data;
}

/* Moves the bank's slopes into one class's cells. Fails if the model has no place for one of them. */
static bool place_slopes(const struct model *model, const struct model_item *item, const struct bank *bank,
                         const double *slope, double *cells)
{
    if (bank->traits == 1) {
        cells[slope_slot(item, 0)] = *slope;
        return model->structure != STRUCTURE_BIFACTOR;
    }
    size_t unplaced = 0;
    for (size_t t = 0; t < bank->traits; t++)
        unplaced += slope[t] != 0;
    for (size_t s = 0; s < item->slopes; s++) {
        size_t trait = item->loads_on[s], t = trait > 0;
        while (t > 0 && t < bank->traits && g_ascii_strcasecmp(bank->trait[t], model->trait[trait].name) != 0)
            t++;
        cells[slope_slot(item, s)] = t < bank->traits ? slope[t] : 0;
        unplaced -= cells[slope_slot(item, s)] != 0;
    }
    return unplaced == 0;
}

/* The bank's class whose values go to this one, or NULL. Known groups go by their labels. */
static const struct bank *counterpart(const struct model *model, size_t class, const struct bank *bank)
{
    if (!model->group)
        return bank->classes == model->classes ? &bank[class] : NULL;
    if (!bank->model->group || g_ascii_strcasecmp(bank->model->group, model->group) != 0)
        return NULL;
    size_t g = bank_find_group(bank, model->group_labels[class]);
    return g < bank->classes ? &bank[g] : NULL;
}

static bool refuse_classes(const char *item, const struct bank *bank, struct error *error)
{
    const struct model *model = bank->model;
    g_autoptr(GString) need = g_string_new("");
    if (model->group) {
        g_string_printf(need, "the group %s, with no values but ", model->group);
        text_append_list(need, model->group_labels, bank->classes, MAX_CLASSES);
    } else {
        g_string_printf(need, "%zu latent classes", bank->classes);
    }
    return fail(error, "anchor: %s differs by %s in %s. Give the model %s; or leave %s out of anchor_items.",
                item, model->group ? model->group : "class", bank->name, need->str, item);
}

static bool fix_item(struct model *model, struct model_item *item, const struct bank *bank, size_t index,
                     struct error *error)
{

    bool differs = bank_item_differs(bank, index);
    model->labelled |= differs;
    for (size_t g = 0; g < model->classes; g++) {
        const struct bank *own = differs ? counterpart(model, g, bank) : bank;
        if (!own)
            return refuse_classes(item->name, bank, error);
        const struct bank_item *from = &own->item[index];
        double *values = model->constant + model_cell(model, g, 0);
        if (from->shape.categories != item->categories ||
            !place_slopes(model, item, bank, from->slope, values))
            return fail(error,
                        "anchor: %s measures other traits in %s than in this model. Give the model the "
                        "bank's structure and subtest names.",
                        item->name, bank->name);
        if (item->type->guessing)
            values[extra_slot(item, 0)] = from->shape.lower;
        if (item->type->slipping)
            values[extra_slot(item, 1)] = from->shape.upper;
        for (int k = 0; item->type->nominal && k < item->categories - 2; k++)
            values[extra_slot(item, k)] = from->shape.score_shift[k];
        for (int k = 0; k < item->categories - 1; k++)
            values[intercept_slot(item, k)] =
                from->shape.intercept[k] / (item->by_difficulty ? -values[slope_slot(item, 0)] : 1);
    }
    return true;
}

static bool is_answered(const struct dataset *data, size_t item, int score)
{
    return memchr(data->item[item].score, score, data->persons);
}

/* An item of the bank that is estimated afresh needs answers in every category, like any other. */
static bool check_free_item(const struct dataset *data, size_t i, struct error *error)
{
    for (int score = 0; score < data->item[i].categories; score++)
        if (!is_answered(data, i, score))
            return fail(error,
                        "anchor: no one answered %s to %s, so it cannot be estimated. Anchor or exclude it.",
                        data->item[i].codes[score], data->item[i].name);
    return true;
}

static bool choose_items(const struct request *request, const struct dataset *data, const struct model *model,
                         bool *chosen, struct error *error)
{
    if (!dataset_match_items(data, "anchor_items", request_words(request, "anchor_items"), chosen, error))
        return false;
    bool frees = outside_rules() != RULES_BY_NAME || model->upper_classes > 1 || model->lower_classes > 1;
    for (size_t i = 0; frees && i < model->items; i++)
        chosen[i] &= !model->item[i].free;
    return true;
}

bool request_anchor_types(const struct request *request, const struct dataset *data, struct model *model,
                          struct error *error)
{
    const struct bank *bank = bank_of(request);
    g_autofree bool *chosen = g_new0(bool, model->items);
    if (bank && !choose_items(request, data, model, chosen, error))
        return false;
    for (size_t i = 0; i < model->items; i++) {
        const struct bank_item *item = chosen[i] ? bank_find(bank, model->item[i].name) : NULL;
        if (item)
            model->item[i].type = item->type;
    }
    return true;
}

static bool fix_items(const struct request *request, const struct dataset *data, struct model *model,
                      const struct bank *bank, GPtrArray *names, struct error *error)
{
    g_autofree bool *chosen = g_new0(bool, model->items);
    if (!choose_items(request, data, model, chosen, error))
        return false;
    for (size_t i = 0; i < model->items; i++) {
        const struct bank_item *item = bank_find(bank, model->item[i].name);
        if (item && !(chosen[i] ? fix_item(model, &model->item[i], bank, item - bank->item, error)
                                : check_free_item(data, i, error)))
            return false;
        if (item && chosen[i])
            g_ptr_array_add(names, (void *)model->item[i].name);
    }
    return names->len || fail(error,
                              "anchor: %s has none of the items of %s that may be anchored. Items are "
                              "matched by name, such as %s.",
                              bank->name, data->name, bank->item->name);
}

bool request_anchor(const struct request *request, const struct dataset *data, struct model *model,
                    GPtrArray *notes, struct error *error)
{
    const struct bank *bank = bank_of(request);
    if (!bank)
        return !request_given(request, "anchor_items") ||
               fail_usage(error, "anchor_items needs a bank to take them from. Give one with anchor.");
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    if (!fix_items(request, data, model, bank, names, error))
        return false;
    g_autoptr(GString) list = g_string_new("");
    text_append_list(list, (const char *const *)names->pdata, names->len, 6);
    g_ptr_array_add(notes, g_strdup_printf("Anchored at their values in %s, which set the scale: %s.",
                                           bank->name, list->str));
    return true;
}
