#include "data/dataset.h"

struct dataset *dataset_new(const char *name, size_t persons)
{
    struct dataset *dataset = g_new0(struct dataset, 1);
    dataset->name = arena_printf(&dataset->arena, "%s", name);
    dataset->persons = persons;
    return dataset;
}

void dataset_free(struct dataset *dataset)
{
    if (!dataset)
        return;
    arena_clear(&dataset->arena);
    g_free(dataset);
}
