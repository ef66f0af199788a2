#include "ops/fit/checks/topic.h"

#include <math.h>
#include <string.h>

struct topic topic_of(const struct model *model, struct chosen_row chosen)
{
    const char *item = table_text(chosen.table, "item", chosen.row);
    const char *trait = table_text(chosen.table, "trait", chosen.row);
    const char *group = table_text(chosen.table, "group", chosen.row);
    struct topic topic = {.class = (size_t)fmax(table_number(chosen.table, "class", chosen.row) - 1, 0)};
    for (size_t g = 0; group && g < model->classes; g++)
        topic.class = g_str_equal(group, model->group_labels[g]) ? g : topic.class;
    for (size_t t = 0; trait && t < model->traits; t++)
        topic.trait = g_str_equal(trait, model->trait[t].name) ? t : topic.trait;
    for (size_t i = 0; item && i < model->items; i++)
        if (g_str_equal(item, model->item[i].name))
            return (struct topic){i, topic.class, model_item_axis(model, i), true};
    return topic;
}

double *plot_add_along(struct plot *plot, const struct span *span, const char *label)
{
    struct series line = plot_add(plot, SERIES_LINE, label, span->count);
    memcpy(line.x, span->theta, span->count * sizeof *line.x);
    plot->axis[ALONG_X].range = range_of(span->theta, span->count);
    return line.y;
}

const char *trait_label(const struct model *model, size_t trait, struct arena *arena)
{
    return arena_printf(arena, "%s", model->traits > 1 ? model->trait[trait].name : "theta");
}

const char *class_label(const struct model *model, size_t class, struct arena *arena)
{
    return model->group ? arena_printf(arena, "%s", model->group_labels[class])
                        : arena_printf(arena, "class %zu", class + 1);
}

void plot_name_class(struct plot *plot, const struct model *model, size_t class)
{
    if (model->classes > 1)
        plot_title(plot, "%s, %s", plot->title, class_label(model, class, &plot->arena));
}
