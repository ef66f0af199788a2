#include "ops/score/conditioning.h"

#include "base/text.h"
#include "data/crossing.h"
#include "data/sampling.h"
#include "model/regression.h"

#include <string.h>

enum { MAX_LISTED = 8 };

static GPtrArray *conditioning_columns(const struct model *model)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) groups = model && model->group ? crossing_names(model->group) : NULL;
    for (char **name = groups; name && *name; name++)
        g_ptr_array_add(names, g_strdup(*name));
    if (model && model_is_conditional(model))
        for (const char **name = model->regression->columns; *name; name++)
            g_ptr_array_add(names, g_strdup(*name));
    for (size_t t = 0; model && model_predicts_trait(model) && t < model->regression->trait.terms; t++)
        if (g_str_has_prefix(model->regression->trait.source[t], "peers("))
            g_ptr_array_add(names, g_strdup(model->regression->trait.source[t]));
    if (model && model_is_multilevel(model))
        g_ptr_array_add(names, g_strdup(model->multilevel->name));
    return names;
}

void result_note_unused_clusters(struct result *result, const struct dataset *data, const struct model *model)
{
    const struct covariate *clusters = dataset_clusters(data);
    g_autoptr(GPtrArray) used = conditioning_columns(model);
    g_autofree char *peers = clusters ? g_strdup_printf("peers(%s)", clusters->name) : NULL;
    if (clusters && !g_ptr_array_find_with_equal_func(used, peers, g_str_equal, NULL) &&
        !g_ptr_array_find_with_equal_func(used, clusters->name, g_str_equal, NULL))
        result_note(
            result,
            "The values vary too little between clusters, so their errors are too small. Add %s to the "
            "fit's predictors.",
            peers);
}

bool fit_has_people(const struct fit *fit, const struct dataset *data)
{
    const struct dataset *own = fit->data;
    bool same = data->persons == own->persons && data->items == own->items;
    for (size_t i = 0; same && i < data->items; i++)
        same = memcmp(data->item[i].score, own->item[i].score, data->persons) == 0;
    return same;
}

bool result_note_conditioning(struct result *result, const struct model *model, const char *const *columns,
                              const char *remedy)
{
    g_autoptr(GPtrArray) used = conditioning_columns(model), others = g_ptr_array_new();
    for (; *columns; columns++)
        if (!g_ptr_array_find_with_equal_func(used, *columns, g_str_equal, NULL))
            g_ptr_array_add(others, (char *)*columns);
    g_autoptr(GString) note = g_string_new("The plausible values are ");
    if (used->len) {
        text_append_list(g_string_append(note, "conditioned on "), (const char *const *)used->pdata,
                         used->len, MAX_LISTED);
        g_string_append(note, others->len ? ". They are " : ".");
    }
    if (others->len) {
        text_append_list(g_string_append(note, "not conditioned on "), (const char *const *)others->pdata,
                         others->len, MAX_LISTED);
        g_string_append_printf(note, ", so they understate differences by %s. %s",
                               others->len > 1 ? "those" : "that", remedy);
    }
    if (used->len || others->len)
        result_note(result, "%s", note->str);
    return others->len == 0;
}
