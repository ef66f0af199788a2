/* From subtests to traits that have no one general trait above them. A subtest's name is a path, as in
 * verbal/reading, whose first part names one root or several, as in verbal+number/problems, or two that
 * interact, as in verbal*number/problems. */
#include "ops/fit/options.h"

#include "data/subtests.h"

#include <string.h>

struct path {
    const char *text;
    size_t roots, root[MAX_ROOTS];
    const char *below; /* the rest of the text, or NULL */
    bool interacts;
};

static size_t trait_named(const struct model *model, const char *name)
{
    size_t t = 0;
    while (t < model->traits && strcmp(model->trait[t].name, name) != 0)
        t++;
    return t;
}

static bool refuse_path(const struct path *path, struct error *error)
{
    return fail_usage(error,
                      "subtests: in \"%s\", each trait needs a name of its own and one place. For a trait "
                      "under two others, write first+second/name.",
                      path->text);
}

static bool read_roots(struct model *model, const char *text, struct path *path, struct error *error)
{
    const char *slash = strchr(text, '/');
    g_autofree char *top = slash ? g_strndup(text, slash - text) : g_strdup(text);
    g_auto(GStrv) names = g_strsplit_set(top, "+*", slash ? -1 : 1);
    *path = (struct path){text, .below = slash ? slash + 1 : NULL, slash && strchr(top, '*')};
    for (char **name = names; *name; name++) {
        size_t t = trait_named(model, g_strstrip(*name));
        if (t == MAX_ROOTS)
            return fail(error, "subtests: the limit is %d correlated traits.", MAX_ROOTS);
        for (size_t r = 0; r < path->roots; r++)
            if (path->root[r] == t)
                return refuse_path(path, error);
        if (!**name)
            return refuse_path(path, error);
        path->root[path->roots++] = t < model->traits ? t : (size_t)model_add_trait(model, *name, -1);
    }
    return path->roots > 0 || refuse_path(path, error);
}

static bool has_parents(const struct trait *trait, const size_t *parent, size_t count)
{
    bool same = trait->parent >= 0 && trait_parents(trait) == count;
    for (size_t r = 0; same && r < count; r++)
        same = trait_parent(trait, r) == parent[r];
    return same;
}

/* Finds or adds the trait at the end of a path. A specific trait may lie under other roots in another. */
static bool follow_path(struct model *model, const struct path *path, size_t *found, struct error *error)
{
    bool specific = model->structure == STRUCTURE_TWO_TIER;
    g_auto(GStrv) names = g_strsplit(path->below, "/", -1);
    if (specific && g_strv_length(names) > 1)
        return fail_usage(error, "subtests: \"%s\" has more than two tiers. Write general/group.",
                          path->text);
    if (!specific && path->roots > MAX_PARENTS)
        return fail(error, "subtests: in \"%s\", the limit is %d parents.", path->text, MAX_PARENTS);
    if (path->interacts && (specific || path->roots != 2))
        return fail_usage(
            error, "subtests: in \"%s\", * must join just two general traits of the structure correlated.",
            path->text);
    const size_t *parent = path->root;
    size_t count = specific ? 1 : path->roots, above;
    for (char **name = names; *name; name++, parent = &above, count = 1) {
        *found = trait_named(model, g_strstrip(*name));
        if (!**name || *found < model->roots ||
            (*found < model->traits && !specific &&
             (!has_parents(&model->trait[*found], parent, count) ||
              model->trait[*found].interacts != (path->interacts && count == 2))))
            return refuse_path(path, error);
        if (*found == MAX_JOINT_TRAITS)
            return fail(error, "subtests: with correlated traits, the limit is %d in all.", MAX_JOINT_TRAITS);
        if (*found == model->traits) {
            model_add_trait(model, *name, (int)*parent);
            for (size_t r = 1; r < count; r++)
                model_add_parent(model, *found, parent[r]);
            model->trait[*found].interacts = path->interacts && count == 2;
        }
        above = *found;
    }
    return *names || refuse_path(path, error);
}

static void load_once(struct model *model, struct model_item *item, size_t trait)
{
    for (size_t s = 0; s < item->slopes; s++)
        if (item->loads_on[s] == trait)
            return;
    model_load_item(model, item, trait);
}

/* A two-tier item loads on the path's roots too, and its specific trait comes last. */
static bool load_item(struct model *model, struct model_item *item, const struct path *path,
                      const size_t *end, const bool *const *member, size_t subtests, struct error *error)
{
    size_t i = item - model->item, lower = 0;
    for (size_t s = 0; s < subtests; s++) {
        if (!member[s][i])
            continue;
        for (size_t r = 0;
             r < path[s].roots && (model->structure != STRUCTURE_HIGHER_ORDER || !path[s].below); r++)
            load_once(model, item, path[s].root[r]);
        if (path[s].below && lower && lower != end[s])
            return fail(error,
                        "subtests: %s is in both %s and %s. An item can be in only one subtest that lies "
                        "under another trait.",
                        item->name, model->trait[lower].name, model->trait[end[s]].name);
        lower = path[s].below ? end[s] : lower;
    }
    if (lower) {
        model_load_item(model, item, lower);
        item->trait = (int)lower;
    }
    if (model->structure == STRUCTURE_HIGHER_ORDER && item->slopes > 1)
        return fail(
            error,
            "subtests: %s is in several subtests, which a higher-order model does not allow. Keep it in one.",
            item->name);
    return item->slopes > 0 || fail(error,
                                    "%s is in no subtest, and correlated traits have no general one for it "
                                    "to load on. Add it to a subtest, or leave it out with --exclude.",
                                    item->name);
}

static bool check_tiers(const struct model *model, bool below, struct error *error)
{
    if (model->structure == STRUCTURE_TWO_TIER && (!below || model->roots < 2))
        return fail_usage(error, "A two-tier model needs at least two general traits, and groups under them, "
                                 "as in --subtests 'verbal/story=v1:v4,verbal=v5:v9,number/chart=n*'. With "
                                 "one general trait, it is the bifactor model.");
    return model->roots > 1 || fail(error, "Correlated traits need at least two subtests that lie under no "
                                           "other. Name them, as in --subtests 'verbal=v*,number=n*'.");
}

bool model_add_roots(struct model *model, const struct subtests *subtests, struct error *error)
{
    SCRATCH(scratch);
    struct path *path = ARENA_NEW(&scratch, struct path, subtests->count);
    size_t *end = ARENA_NEW(&scratch, size_t, subtests->count);
    const bool **member = ARENA_NEW(&scratch, const bool *, subtests->count);
    bool below = false;
    model_drop_traits(model);
    for (size_t s = 0; s < subtests->count; s++) {
        if (!read_roots(model, subtests->name[s], &path[s], error))
            return false;
        below |= path[s].below != NULL;
        member[s] = subtests_members(subtests, s, model->items, &scratch);
    }
    if (!check_tiers(model, below, error))
        return false;
    if (below && model->structure == STRUCTURE_CORRELATED)
        model->structure = STRUCTURE_HIGHER_ORDER;
    for (size_t s = 0; s < subtests->count; s++)
        if (path[s].below && !follow_path(model, &path[s], &end[s], error))
            return false;
    for (struct model_item *item = model->item; item < model->item + model->items; item++)
        if (!load_item(model, item, path, end, member, subtests->count, error))
            return false;
    return true;
}
