#include "model/subsample.h"

struct layout *layout_of_counts(const struct model *model, const struct dataset *data, const double *count,
                                enum detail detail, struct arena *arena)
{
    const int32_t *group = dataset_groups(data, model);
    size_t *row = ARENA_NEW(arena, size_t, data->persons), rows = 0;
    for (size_t n = 0; n < data->persons; n++)
        if (count[n] > 0)
            row[rows++] = n;
    double *counts = ARENA_NEW(arena, double, rows), *weights = ARENA_NEW(arena, double, rows);
    int32_t *groups = ARENA_NEW(arena, int32_t, rows);
    for (size_t r = 0; r < rows; r++) {
        counts[r] = count[row[r]];
        weights[r] = data->weight ? data->weight[row[r]] : 1;
        groups[r] = group ? group[row[r]] : 0;
    }
    struct covariate covariate = {model->group, model->classes, model->group_labels, .level = groups};
    struct dataset sample = {.name = data->name,
                             .persons = rows,
                             .items = data->items,
                             .covariates = group != NULL,
                             .item = ARENA_COPY(arena, data->item, data->items),
                             .covariate = ARENA_COPY(arena, &covariate, 1),
                             .weight = weights,
                             .count = counts};
    for (size_t i = 0; i < data->items; i++) {
        uint8_t *score = ARENA_NEW(arena, uint8_t, rows);
        for (size_t r = 0; r < rows; r++)
            score[r] = data->item[i].score[row[r]];
        sample.item[i].score = score;
    }
    return rows ? layout_new(model, ARENA_COPY(arena, &sample, 1), detail) : NULL;
}
