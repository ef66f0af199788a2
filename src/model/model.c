#include "model/model.h"

#include "base/text.h"
#include "model/multilevel.h"
#include "model/pattern.h"
#include "model/regression.h"

#include <math.h>
#include <string.h>

const char *const structure_names[] = {"single",     "higher-order", "bifactor",    "testlet",
                                       "correlated", "two-tier",     "exploratory", NULL};

struct model *model_new(const struct item *items, size_t count)
{
    struct model *model = g_new0(struct model, 1);
    struct arena *arena = &model->arena;
    model->degree = model->upper_classes = 1;
    model->trait = ARENA_NEW(arena, struct trait, MAX_TRAITS);
    model_add_trait(model, "general", -1);
    model->items = count;
    model->item = ARENA_NEW(arena, struct model_item, count);
    for (size_t i = 0; i < count; i++) {
        int categories = items[i].categories;
        const char **codes = ARENA_NEW(arena, const char *, categories);
        for (int k = 0; k < categories; k++)
            codes[k] =
                items[i].codes ? arena_printf(arena, "%s", items[i].codes[k]) : arena_printf(arena, "%d", k);
        model->item[i] =
            (struct model_item){arena_printf(arena, "%s", items[i].name), item_type_for("rasch", categories),
                                categories, .codes = codes, .keyed = items[i].keyed};
    }
    priors_choose(model->prior, PRIORS_DEFAULT, false);
    model->weak_priors = true;
    return model;
}

void model_free(struct model *model)
{
    if (!model)
        return;
    arena_clear(&model->arena);
    g_free(model);
}

int model_add_trait(struct model *model, const char *name, int parent)
{
    g_assert(model->traits < MAX_TRAITS);
    struct trait *trait = &model->trait[model->traits];
    *trait = (struct trait){arena_printf(&model->arena, "%s", name), .parent = parent};
    if (parent >= 0) {
        trait->depth = model->trait[parent].depth + 1;
        model->trait[parent].children++;
    }
    model->roots += parent < 0;
    model->pairs = MAX(model->pairs, pair_index(model->roots, 0));
    return (int)model->traits++;
}

void model_add_parent(struct model *model, size_t trait, size_t parent)
{
    model->trait[trait].other[model->trait[trait].others++] = parent;
    model->trait[parent].children++;
}

void model_drop_traits(struct model *model)
{
    model->traits = model->roots = 0;
}

void model_load_item(struct model *model, struct model_item *item, size_t trait)
{
    size_t *loads_on = ARENA_NEW(&model->arena, size_t, item->slopes + 1);
    for (size_t s = 0; s < item->slopes; s++)
        loads_on[s] = item->loads_on[s];
    loads_on[item->slopes++] = trait;
    item->loads_on = loads_on;
    item->trait = (int)*loads_on;
}

static bool check_subtest(const struct model *model, const struct trait *trait, struct error *error)
{
    size_t needed = model->structure == STRUCTURE_BIFACTOR ? 3 : 2;
    if (model->longitudinal)
        return true;
    if (trait->depth >= MAX_ORDERS)
        return fail(error, "Trait %s lies more than %d orders deep, which is the limit.", trait->name,
                    MAX_ORDERS);
    if (trait->children > 0 && model->structure != STRUCTURE_HIGHER_ORDER)
        return fail(error, "Subtest %s holds other subtests, which only a higher-order model allows.",
                    trait->name);
    if (trait->children == 1 && trait->items == 0)
        return fail(error,
                    "Trait %s has one trait below it, so the two cannot be told apart. Give it two or more, "
                    "or drop it.",
                    trait->name);
    return trait->children > 0 || pattern_check_count(trait, trait->items, needed, error);
}

static bool check_tree(const struct model *model, struct error *error)
{
    const struct trait *general = model->trait;
    if (model->structure != STRUCTURE_SINGLE && model->roots == 1 &&
        general->children + (general->items > 0) < 2)
        return fail(error,
                    "This structure needs at least two subtests, and there %s. Name them, as in "
                    "--subtests 'verbal=v*,number=n*'.",
                    general->children ? "is one" : "are none");
    for (size_t t = model->roots == 1; t < model->traits; t++)
        if (!check_subtest(model, &model->trait[t], error))
            return false;
    return true;
}

static bool check_interactions(const struct model *model, struct error *error)
{
    for (const struct trait *trait = model->trait + model->roots; trait < model->trait + model->traits;
         trait++)
        if (model->roots != 2 || trait->children)
            return fail(error,
                        "A model with an interaction has just two general traits, and every other trait lies "
                        "directly under them. Fit the subtests of those two alone, or write + for *.");
    return true;
}

static bool check_structure(const struct model *model, struct error *error)
{
    if (!(model->structure >= STRUCTURE_CORRELATED ? pattern_check_counts(model, error)
                                                   : check_tree(model, error)))
        return false;
    if ((model->structure != STRUCTURE_HIGHER_ORDER || model->roots > 1) &&
        (model->degree > 1 || model->lower_classes || model->scale_by_loading))
        return fail(error, "Curved links, lower classes and a fixed first loading belong to a higher-order "
                           "model with one general trait. "
                           "Set structure to higher-order.");
    if (model->interactions && !check_interactions(model, error))
        return false;
    int limit = model->group ? MAX_GROUPS : MAX_CLASSES;
    if (model->classes > (size_t)limit)
        return fail(error, "That makes %zu %s, and the limit is %d.", model->classes,
                    model->group ? "groups" : "classes", limit);
    for (size_t i = 0; model->trait[model->traits - 1].specific && i < model->items; i++)
        if (!model->item[i].type->slope)
            return fail(
                error,
                "A bifactor model frees both slopes, and a %s item has none. Choose 2pl, or the testlet "
                "structure, which is the Rasch counterpart.",
                model->item[i].type->label);
    return true;
}

/* All that a named structure does to the items. */
static void choose_loadings(struct model *model)
{
    for (size_t t = model->roots; t < model->traits; t++)
        model->trait[t].specific =
            model->structure == STRUCTURE_BIFACTOR || model->structure == STRUCTURE_TWO_TIER;
    model->cross_loads = model->structure == STRUCTURE_BIFACTOR;
    for (struct model_item *item = model->item; item < model->item + model->items; item++) {
        int own = item->trait;
        if (!item->slopes) {
            if (model->trait[own].specific)
                model_load_item(model, item, model->trait[own].parent);
            model_load_item(model, item, own);
        }
        item->trait = own;
        model->cross_loads |= item->slopes > 1;
    }
    model->by_difficulty = !model->cross_loads;
    for (size_t i = 0; i < model->items; i++)
        model->item[i].by_difficulty = model->by_difficulty;
}

bool model_lay_out(struct model *model, struct error *error)
{
    for (size_t t = 0; t < model->traits; t++)
        model->interactions |= model->trait[t].interacts;
    choose_loadings(model);
    model->classes = model->upper_classes * MAX(model->lower_classes, 1);
    model->slots = population_slots(model);
    for (struct model_item *item = model->item; item < model->item + model->items; item++) {
        model->trait[item->trait].items++;
        item->slot = model->slots;
        item->slots = item->slopes + item->categories - 1 + item_type_extras(item->type, item->categories);
        model->slots += item->slots;
    }
    model->first_effect = model->slots;
    if (model->regression)
        model->slots += model->roots * model->regression->trait.terms + model->regression->class.terms;
    model->first_level = model->slots;
    if (model->multilevel)
        model->slots = cluster_effect_slot(model, model->multilevel->classes);
    if (!check_structure(model, error))
        return false;
    model->cells = model->classes * model->slots;
    model->constant = ARENA_NEW(&model->arena, double, model->cells);
    for (size_t cell = 0; cell < model->cells; cell++)
        model->constant[cell] = NAN;
    return true;
}

enum parameter_kind model_slope_kind(const struct model *model, const struct model_item *item, size_t slope)
{
    if (model->trait[item->loads_on[slope]].specific)
        return KIND_SPECIFIC_SLOPE;
    return item->slopes > 1 && !model->trait[item->loads_on[1]].specific ? KIND_CROSS_SLOPE : KIND_SLOPE;
}

static struct slot_meaning item_meaning(const struct model *model, size_t slot)
{
    size_t low = 0, high = model->items;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (model->item[middle].slot <= slot)
            low = middle;
        else
            high = middle;
    }
    const struct model_item *item = &model->item[low];
    struct slot_meaning meaning = {.owner = item->name, (int)low, item->trait};
    if (slot < intercept_slot(item, 0)) {
        meaning.kind = model_slope_kind(model, item, slot - item->slot);
        if (meaning.kind == KIND_CROSS_SLOPE)
            meaning.other = model->trait[item->loads_on[slot - item->slot]].name;
    } else if (slot < extra_slot(item, 0)) {
        meaning.kind = item->by_difficulty ? KIND_DIFFICULTY : KIND_INTERCEPT;
        meaning.step = item->categories > 2 ? (int)(slot - intercept_slot(item, 0)) + 1 : 0;
    } else {
        meaning.kind = item_type_extra_kind(item->type, slot - extra_slot(item, 0));
        meaning.step = item->type->nominal ? (int)(slot - extra_slot(item, 0)) + 1 : 0;
    }
    return meaning;
}

/* The general trait goes without saying. */
static const char *trait_label(const struct model *model, size_t trait)
{
    return trait || model->roots > 1 ? model->trait[trait].name : NULL;
}

static struct slot_meaning effect_meaning(const struct model *model, size_t term)
{
    const struct regression *regression = model->regression;
    size_t terms = regression->trait.terms;
    if (term < model->roots * terms)
        return (struct slot_meaning){KIND_EFFECT, regression->trait.name[term % terms], -1,
                                     (int)(term / terms), .other = trait_label(model, term / terms)};
    return (struct slot_meaning){KIND_CLASS_EFFECT, regression->class.name[term - model->roots * terms], -1,
                                 .trait = -1};
}

static struct slot_meaning pair_meaning(const struct model *model, size_t pair)
{
    size_t later = 1;
    while (pair_index(later + 1, 0) <= pair)
        later++;
    return (struct slot_meaning){KIND_CORRELATION, model->trait[pair - pair_index(later, 0)].name, -1,
                                 (int)later, .other = model->trait[later].name};
}

struct slot_meaning model_slot(const struct model *model, size_t slot)
{
    if (slot >= model->first_level)
        return multilevel_meaning(model, slot);
    if (slot >= model->first_effect)
        return effect_meaning(model, slot - model->first_effect);
    if (slot == SHARE_SLOT)
        return (struct slot_meaning){KIND_SHARE, NULL, -1, .trait = -1};
    if (slot >= population_slots(model))
        return item_meaning(model, slot);
    if (slot >= trait_slot(model->traits))
        return pair_meaning(model, slot - trait_slot(model->traits));
    int trait = (int)(slot - 1) / TRAIT_SLOTS, offset = (int)(slot - 1) % TRAIT_SLOTS;
    enum parameter_kind kind = offset == SLOT_MEAN               ? KIND_MEAN
                               : offset >= SLOT_LOADING          ? KIND_LOADING
                               : model->trait[trait].parent >= 0 ? KIND_RESIDUAL_VARIANCE
                                                                 : KIND_VARIANCE;
    const struct trait *own = &model->trait[trait];
    if (offset == SLOT_INTERACTION && own->interacts)
        return (struct slot_meaning){kind, own->name, -1, trait, .other = "product"};
    if (kind == KIND_LOADING && own->others && (size_t)offset < SLOT_LOADING + trait_parents(own))
        return (struct slot_meaning){kind, own->name, -1, trait,
                                     .other = model->trait[trait_parent(own, offset - SLOT_LOADING)].name};
    return (struct slot_meaning){kind, trait_label(model, trait), -1, trait,
                                 .step = offset > SLOT_LOADING ? offset - SLOT_LOADING + 1 : 0};
}

size_t model_find_slot(const struct model *model, struct slot_meaning meaning)
{
    for (size_t slot = model->first_effect; meaning.item < 0 && slot < model->slots; slot++) {
        struct slot_meaning own = model_slot(model, slot);
        if (own.kind == meaning.kind && own.trait == meaning.trait &&
            g_strcmp0(own.owner, meaning.owner) == 0)
            return slot;
    }
    if (meaning.item >= 0 && kind_is_threshold(meaning.kind))
        return intercept_slot(&model->item[meaning.item], MAX(meaning.step, 1) - 1);
    size_t first = meaning.item >= 0 ? model->item[meaning.item].slot : 0;
    size_t end = meaning.item >= 0 ? first + model->item[meaning.item].slots : population_slots(model);
    for (size_t slot = first; slot < end; slot++) {
        struct slot_meaning own = model_slot(model, slot);
        if (own.kind == meaning.kind && own.step == meaning.step &&
            g_strcmp0(own.other, meaning.other) == 0 &&
            (!own.other || strcmp(own.owner, meaning.owner) == 0) &&
            (own.item >= 0 || own.trait == meaning.trait))
            return slot;
    }
    return SIZE_MAX;
}

void model_append_name(GString *out, struct slot_meaning meaning, int class)
{
    g_string_append(out, kind_symbol(meaning.kind));
    if (meaning.step)
        g_string_append_printf(out, "%d", meaning.step);
    if (meaning.owner)
        g_string_append_printf(out, "[%s%s%s", meaning.owner, meaning.other ? "," : "",
                               meaning.other ? meaning.other : "");
    if (class >= 0)
        g_string_append_printf(out, "%c%d", meaning.owner ? ',' : '[', class + 1);
    if (meaning.owner || class >= 0)
        g_string_append_c(out, ']');
}

static bool can_be_fixed(const struct model *model, struct slot_meaning meaning)
{
    switch (meaning.kind) {

    case KIND_LOADING:
        return model->structure == STRUCTURE_HIGHER_ORDER && (size_t)meaning.trait >= model->roots &&
               (size_t)meaning.step <= model->degree;
    case KIND_RESIDUAL_VARIANCE: return !model->trait[meaning.trait].specific;
    case KIND_MEAN: return (size_t)meaning.trait < model->roots;
    case KIND_ICC:
    case KIND_CLUSTER_SHARE:
    case KIND_CLUSTER_EFFECT: return false;
    default: return meaning.kind != KIND_SHARE && !kind_is_effect(meaning.kind);
    }
}

static bool is_named(const char *name, struct slot_meaning meaning, int class)
{
    g_autoptr(GString) own = g_string_new("");
    model_append_name(own, meaning, class);
    if (meaning.kind == KIND_CORRELATION && g_ascii_strcasecmp(own->str, name) != 0)
        model_append_name(g_string_truncate(own, 0),
                          (struct slot_meaning){meaning.kind, meaning.other, .other = meaning.owner}, class);
    return g_ascii_strcasecmp(own->str, name) == 0;
}

bool model_fix(struct model *model, const char *name, double value, struct error *error)
{
    bool found = false;
    for (size_t slot = 0; slot < model->slots; slot++) {
        struct slot_meaning meaning = model_slot(model, slot);
        for (size_t g = 0; can_be_fixed(model, meaning) && g < model->classes; g++) {
            size_t index = meaning.item >= 0 ? g
                           : meaning.trait   ? model_lower_class(model, g)
                                             : model_upper_class(model, g);
            if (!is_named(name, meaning, -1) && !is_named(name, meaning, (int)index))
                continue;
            if (meaning.kind == KIND_CORRELATION && fabs(value) > 1)
                return fail_usage(error, "fix: %s cannot be %g. A correlation lies from -1 to 1.", name,
                                  value);
            if ((meaning.kind == KIND_GUESSING && (value < 0 || value >= 1)) ||
                (meaning.kind == KIND_UPPER && (value <= 0 || value > 1)) ||
                (meaning.kind == KIND_VARIANCE && value <= 0) ||
                (meaning.kind == KIND_RESIDUAL_VARIANCE && value < 0))
                return fail_usage(error,
                                  "fix: %s cannot be %g. Guessing lies from 0 to below 1, an upper asymptote "
                                  "above 0 and at most 1, and a variance is positive.",
                                  name, value);
            model->constant[model_cell(model, g, slot)] = value;
            model->labelled |= model->classes > 1 && !is_named(name, meaning, -1);
            found = true;
        }
    }
    return found ||
           fail_usage(
               error,
               "fix: this model has no parameter %s that can be fixed. Names read like %s[%s] and var[1].",
               name, model->by_difficulty ? "b" : "d", model->item[0].name);
}
