#include "ops/fit/anchor.h"

#include "base/text.h"
#include "ops/bank/source.h"
#include "ops/read.h"

#include <string.h>

bool request_open_anchor(struct request *request, struct error *error)
{
    if (!request_given(request, "anchor"))
        return true;
    struct source given = request_source(request, "anchor");
    struct result *source = source_bank(given, error);
    bool opened = source && request_set_source(request, "anchor", given.name, source, error);
    result_release(source);
    return opened;
}

static const struct bank *bank_of(const struct request *request)
{
    const struct result *source = request_source(request, "anchor").result;
    return source ? result_facet(source, "bank") : NULL;
}

struct result *request_anchored_data(const struct request *request, struct error *error)
{
    if (!bank_of(request))
        return request_data(request, error);
    struct known_items known = bank_known_items(bank_of(request), false);
    return request_known_data(request, &known, error);
}

/* Moves the bank's slopes into the item's slots. Fails if the model has no place for one of them. */
static bool place_slopes(const struct model *model, const struct model_item *item, const struct bank *bank,
                         const double *slope, double *values)
{
    bool bifactor = model->structure == STRUCTURE_BIFACTOR;
    if (bank->traits == 1) {
        values[SLOT_SLOPE] = *slope;
        return !bifactor;
    }
    values[SLOT_SLOPE] = values[SLOT_SPECIFIC_SLOPE] = 0;
    for (size_t t = 0; t < bank->traits; t++) {
        bool own = item->trait ? g_ascii_strcasecmp(bank->trait[t], model->trait[item->trait].name) == 0 : !t;
        if (bifactor ? t == 0 : own)
            values[SLOT_SLOPE] = slope[t];
        else if (own)
            values[SLOT_SPECIFIC_SLOPE] = slope[t];
        else if (slope[t] != 0)
            return false;
    }
    return true;
}

static bool fix_item(struct model *model, struct model_item *item, const struct bank *bank, size_t index,
                     struct error *error)
{
    item->type = bank->item[index].type;
    for (size_t g = 0; g < model->classes; g++) {
        const struct bank_item *from = &bank[g % bank->classes].item[index];
        double *values = model->constant + model_cell(model, g, item->slot);
        if (from->shape.upper < 1)
            return fail(error, "anchor: %s has an upper asymptote, which fits do not model. Leave it out.",
                        item->name);
        if (from->shape.categories != item->categories ||
            !place_slopes(model, item, bank, from->slope, values))
            return fail(error,
                        "anchor: %s measures other traits in %s than in this model. Give the model the "
                        "bank's structure and subtest names.",
                        item->name, bank->name);
        values[SLOT_GUESSING] = from->shape.lower;
        for (int k = 0; k < item->categories - 1; k++)
            values[SLOT_INTERCEPT + k] =
                from->shape.intercept[k] / (model->by_difficulty ? -values[SLOT_SLOPE] : 1);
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

static bool fix_items(const struct request *request, const struct dataset *data, struct model *model,
                      const struct bank *bank, GPtrArray *names, struct error *error)
{
    g_autofree bool *chosen = g_new0(bool, model->items);
    if (!dataset_match_items(data, "anchor_items", request_words(request, "anchor_items"), chosen, error))
        return false;
    if (bank->classes > 1 && bank->classes != model->classes)
        return fail(error, "anchor: %s has %zu classes, so the model needs as many.", bank->name,
                    bank->classes);
    model->labelled |= bank->classes > 1;
    for (size_t i = 0; i < model->items; i++) {
        const struct bank_item *item = bank_find(bank, model->item[i].name);
        if (item && !(chosen[i] ? fix_item(model, &model->item[i], bank, item - bank->item, error)
                                : check_free_item(data, i, error)))
            return false;
        if (item && chosen[i])
            g_ptr_array_add(names, (void *)model->item[i].name);
    }
    return names->len ||
           fail(error, "anchor: %s has none of the items of %s. Items are matched by name, such as %s.",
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
