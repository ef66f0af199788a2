#include "data/dataset.h"

#include "data/cell.h"
#include "data/columns.h"
#include "data/ratings.h"

#include <string.h>

double item_code(const struct item *item, int score)
{
    return cell_parse(item->codes[score]).number;
}

bool item_codes_fall(const struct item *item)
{
    return item_code(item, 0) > item_code(item, 1);
}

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

/* An item's name stands for it under every condition. */
static bool match_rated_items(const struct dataset *dataset, const char *option, const char *const *patterns,
                              bool *chosen, struct error *error)
{
    const struct ratings *ratings = dataset->ratings;
    g_autofree bool *rated = g_new0(bool, ratings->rated_items + 1);
    bool sound = dataset_match_items(ratings->rows, option, patterns, rated, error);
    for (size_t i = 0; i < dataset->items; i++)
        chosen[i] |= rated[ratings->rated_of[i]];
    return sound;
}

bool dataset_match_items(const struct dataset *dataset, const char *option, const char *const *patterns,
                         bool *chosen, struct error *error)
{
    if (dataset->ratings)
        return match_rated_items(dataset, option, patterns, chosen, error);
    g_autofree const char **own = g_new0(const char *, dataset->items + 1);
    for (size_t i = 0; i < dataset->items; i++)
        own[i] = dataset->item[i].name;
    const char **names = dataset->listed ? dataset->listed : own;
    g_autofree bool *marked = g_new0(bool, g_strv_length((char **)names) + 1);
    if (!columns_match(&(struct column_names){names, "item", dataset->name}, option, patterns, marked, error))
        return false;
    for (size_t n = 0, i = 0; i < dataset->items; n++)
        if (strcmp(names[n], own[i]) == 0)
            chosen[i++] |= marked[n];
    return true;
}

const struct covariate *dataset_covariate(const struct dataset *dataset, const char *name)
{
    const struct covariate *found = NULL;
    for (const struct covariate *covariate = dataset->covariate;
         covariate && covariate < dataset->covariate + dataset->covariates; covariate++) {
        g_autofree char *own = cell_fold(covariate->name), *wanted = cell_fold(name);
        if (strcmp(covariate->name, name) == 0 || (!found && strcmp(own, wanted) == 0))
            found = covariate;
    }
    return found;
}

static size_t root_of(size_t *parent, size_t item)
{
    while (parent[item] != item)
        item = parent[item] = parent[parent[item]];
    return item;
}

size_t dataset_linked_sets(const struct dataset *dataset, size_t *set)
{
    g_autofree size_t *parent = g_new(size_t, dataset->items + 1);
    for (size_t i = 0; i < dataset->items; i++)
        parent[i] = i;
    size_t sets = dataset->items;
    for (size_t person = 0; person < dataset->persons && sets > 1; person++)
        for (size_t i = 0, joined = SIZE_MAX; i < dataset->items; i++) {
            if (dataset->item[i].score[person] == SCORE_MISSING)
                continue;
            size_t root = root_of(parent, i);
            if (joined != SIZE_MAX && root != joined) {
                parent[MAX(root, joined)] = MIN(root, joined);
                sets--;
            }
            joined = MIN(root, joined);
        }
    /* A set's root is its first item, so it is numbered before the others. */
    for (size_t i = 0, next = 0; i < dataset->items; i++)
        set[i] = parent[i] == i ? next++ : set[root_of(parent, i)];
    return sets;
}
