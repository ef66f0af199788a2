#include "model/bank/json.h"

#include "base/outside.h"
#include "base/text.h"

#include <jansson.h>
#include <string.h>

/* Version 2 adds scoring rules, and 3 correlated traits or occasions. A model is written as the first that
 * holds it. */
enum { FORMAT_VERSION = 3, LARGEST_JSON = 64 << 20, MAX_VALUES = 3000000 };
static const char FORMAT[] = "ogive-model";

static json_t *numbers_json(const double *numbers, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_real(numbers[i]));
    return array;
}

static json_t *over_time_json(const struct bank *class)
{
    const struct population *population = &class->over_time;
    return json_pack("{so so}", "mean", numbers_json(population->mean, population->traits), "covariance",
                     numbers_json(population->covariance, population->traits * population->traits));
}

static json_t *loads_on_json(const struct model *model, const struct model_item *item)
{
    json_t *names = json_array();
    for (size_t s = 0; s < item->slopes; s++)
        json_array_append_new(names, json_string(model->trait[item->loads_on[s]].name));
    return names;
}

static json_t *trait_json(const struct model *model, const struct trait *trait)
{
    json_t *others = trait->others ? json_array() : NULL;
    for (size_t r = 0; r < trait->others; r++)
        json_array_append_new(others, json_string(model->trait[trait->other[r]].name));
    return json_pack("{ss ss* so* so*}", "name", trait->name, "parent",
                     trait->parent < 0 ? NULL : model->trait[trait->parent].name, "other_parents", others,
                     "interacts", trait->interacts ? json_true() : NULL);
}

static json_t *slopes_json(const struct model *model, const struct model_item *item, const double *cells)
{
    if (!model_is_tree(model))
        return json_pack("{so}", "slopes", numbers_json(cells + slope_slot(item, 0), item->slopes));
    return json_pack("{sf sf}", "a", cells[slope_slot(item, 0)], "a_group", item_specific_slope(item, cells));
}

static json_t *class_json(const struct bank *bank, size_t class)
{
    const struct model *model = bank->model;
    const double *cells = bank->cells + class * model->slots;
    json_t *traits = json_array(), *items = json_array();
    for (size_t t = 0; t < model->traits; t++) {
        const double *trait = cells + trait_slot(t);
        json_array_append_new(
            traits,
            json_pack("{sf sf so}", "mean", trait[SLOT_MEAN], "variance", trait[SLOT_VARIANCE], "loadings",
                      numbers_json(trait + SLOT_LOADING, t < model->roots ? 0 : model_link_terms(model, t))));
    }
    for (const struct model_item *item = model->item; item < model->item + model->items; item++) {
        struct curve_shape shape = item_shape(item, cells);
        json_t *values = slopes_json(model, item, cells);
        json_array_append_new(items, values);
        json_object_update_new(
            values,
            json_pack("{sf so* so so*}", "c", shape.lower, "u",
                      item->type->slipping ? json_real(shape.upper) : NULL, "d",
                      numbers_json(shape.intercept, item->categories - 1), "s",
                      shape.score_shift ? numbers_json(shape.score_shift, item->categories - 2) : NULL));
    }
    return json_pack("{ss* sf so so* so* so}", "label", model->group ? model->group_labels[class] : NULL,
                     "share", bank[class].share, "traits", traits, "pairs",
                     model->pairs ? numbers_json(cells + trait_slot(model->traits), model->pairs) : NULL,
                     "over_time", bank->occasions && !bank->link ? over_time_json(&bank[class]) : NULL,
                     "items", items);
}

static json_t *rule_json(const struct scoring_rule *rule)
{
    json_t *object = rule ? json_object() : NULL;
    for (enum rule_part part = 0; rule && part < RULE_PARTS; part++)
        if (rule->part[part])
            json_object_set_new(object, rule_part_names[part], json_string(rule->part[part]));
    return object;
}

void bank_append_json(GString *out, const struct bank *bank)
{
    const struct model *model = bank->model;
    json_t *traits = json_array(), *items = json_array(), *classes = json_array(), *links = json_array();
    for (const struct trait *trait = model->trait; trait < model->trait + model->traits; trait++)
        json_array_append_new(traits, trait_json(model, trait));
    int version = !model_is_tree(model) || (bank->occasions && !bank->link) ? 3 : 1;
    for (const struct model_item *item = model->item; item < model->item + model->items; item++) {
        const struct scoring_rule *rule = bank->item[item - model->item].rule;
        version = rule ? MAX(version, 2) : version;
        json_t *codes = json_array();
        for (int k = 0; k < item->categories; k++)
            json_array_append_new(codes, json_string(item->codes[k]));
        json_array_append_new(items,
                              json_pack("{ss ss ss so* so so*}", "name", item->name, "type", item->type->name,
                                        "trait", model->trait[item->trait].name, "loads_on",
                                        model_is_tree(model) ? NULL : loads_on_json(model, item), "codes",
                                        codes, "scoring", rule_json(rule)));
    }
    for (size_t g = 0; g < model->classes; g++)
        json_array_append_new(classes, class_json(bank, g));
    for (const struct occasion_link *link = bank->link; link && link < bank->link + bank->occasions; link++)
        json_array_append_new(links, json_pack("{sf sf sf}", "intercept", link->intercept, "slope",
                                               link->slope, "variance", link->variance));
    json_t *whole = json_pack("{ss si ss ss* so so so so}", "format", FORMAT, "version", version, "structure",
                              structure_names[model->structure], "group", model->group, "traits", traits,
                              "items", items, "classes", classes, "occasions", links);
    char *text = json_dumps(whole, JSON_ENSURE_ASCII);
    g_string_append(out, text ? text : "null");
    free(text);
    json_decref(whole);
}

struct loading {
    const char *path;
    json_t *traits, *items, *classes, *links;
    struct model *model;
    struct error *error;
};

__attribute__((format(printf, 2, 3))) static bool refuse(const struct loading *from, const char *format, ...)
{
    g_autofree char *why = TEXT_FORMATTED(format);
    return fail(from->error, "%s: %s. Export the model again, or see ogive-banks(5).", from->path, why);
}

/* Unpacks the element `index` of an array. */
static bool unpack(const struct loading *from, json_t *array, size_t index, const char *noun,
                   const char *format, ...)
{
    json_error_t fault;
    va_list arguments;
    va_start(arguments, format);
    json_t *element = json_array_get(array, index);
    bool sound = element && json_vunpack_ex(element, &fault, 0, format, arguments) == 0;
    va_end(arguments);
    return sound || refuse(from, "%s %zu: %s", noun, index + 1, element ? fault.text : "it is missing");
}

static bool read_numbers(json_t *array, size_t least, size_t most, double *numbers)
{
    size_t count = json_array_size(array);
    for (size_t i = 0; i < count && i < most; i++) {
        if (!json_is_number(json_array_get(array, i)))
            return false;
        numbers[i] = json_number_value(json_array_get(array, i));
    }
    return count >= least && count <= most;
}

static int find_trait(const struct model *model, const char *name)
{
    int t = (int)model->traits - 1;
    while (t >= 0 && g_strcmp0(model->trait[t].name, name) != 0)
        t--;
    return t;
}

static bool read_other_parents(const struct loading *from, size_t t)
{
    struct model *model = from->model;
    const struct trait *trait = &model->trait[t];
    json_t *names = json_object_get(json_array_get(from->traits, t), "other_parents");
    for (size_t r = 0; r < json_array_size(names); r++) {
        int other = find_trait(model, json_string_value(json_array_get(names, r)));
        bool sound = model->structure == STRUCTURE_HIGHER_ORDER && trait->depth == 1 && r + 1 < MAX_PARENTS &&
                     other >= 0 && (size_t)other < model->roots;
        for (size_t earlier = 0; sound && earlier <= r; earlier++)
            sound = trait_parent(trait, earlier) != (size_t)other;
        if (!sound)
            return refuse(from,
                          "the parents of trait %s must be up to %d general traits of a higher-order model",
                          trait->name, MAX_PARENTS);
        model_add_parent(model, t, other);
    }
    return true;
}

static bool read_traits(const struct loading *from)
{
    struct model *model = from->model;
    if (json_array_size(from->traits) > MAX_TRAITS)
        return refuse(from, "it has more than the limit of %d traits", MAX_TRAITS);
    for (size_t t = 0; t < MAX(json_array_size(from->traits), 1); t++) {
        const char *name, *parent = NULL;
        if (!unpack(from, from->traits, t, "trait", "{ss s?s}", "name", &name, "parent", &parent))
            return false;
        if (t == 0)
            model->trait->name = arena_printf(&model->arena, "%s", name);
        else if (!parent && (t > model->roots || t == MAX_ROOTS || model->structure == STRUCTURE_SINGLE))
            return refuse(from, "trait %s needs a parent. Up to %d may have none, and they come first", name,
                          MAX_ROOTS);
        else if ((parent && find_trait(model, parent) < 0) || find_trait(model, name) >= 0)
            return refuse(from, "trait %s needs a name of its own, and any parent listed before it", name);
        else
            model_add_trait(model, name, find_trait(model, parent));
        if (!read_other_parents(from, t))
            return false;
        model->trait[t].interacts =
            json_is_true(json_object_get(json_array_get(from->traits, t), "interacts"));
        if (model->trait[t].interacts && model->trait[t].others != 1)
            return refuse(from, "trait %s needs just two parents, to interact", name);
    }
    return true;
}

static bool read_loads_on(const struct loading *from, size_t i)
{
    struct model_item *item = &from->model->item[i];
    json_t *names = json_object_get(json_array_get(from->items, i), "loads_on");
    bool listed[MAX_TRAITS] = {0};
    int own = item->trait;
    for (size_t s = 0; s < MAX(json_array_size(names), 1); s++) {
        int trait = find_trait(from->model, json_string_value(json_array_get(names, s)));
        if (trait < 0 || listed[trait])
            return refuse(from, "item %s needs loads_on, which names listed traits once each", item->name);
        listed[trait] = true;
        model_load_item(from->model, item, trait);
    }
    item->trait = own;
    return listed[own] || refuse(from, "item %s must load on its own trait", item->name);
}

static bool read_item(const struct loading *from, size_t i)
{
    struct model *model = from->model;
    const char *name, *type, *trait;
    json_t *codes;
    if (!unpack(from, from->items, i, "item", "{ss ss ss so}", "name", &name, "type", &type, "trait", &trait,
                "codes", &codes))
        return false;
    int categories = (int)MIN(json_array_size(codes), MAX_CATEGORIES + 1);
    struct model_item *item = &model->item[i];
    *item = (struct model_item){arena_printf(&model->arena, "%s", name), item_type_for(type, categories),
                                categories, ARENA_NEW(&model->arena, const char *, categories),
                                .trait = find_trait(model, trait)};
    if (!item->type || item->trait < 0 || categories < 2 || categories > MAX_CATEGORIES)
        return refuse(from, "item %s needs a known type, a listed trait and 2 to %d codes", name,
                      MAX_CATEGORIES);
    for (int k = 0; k < categories; k++) {
        const char *code;
        if (!unpack(from, codes, k, "code", "s", &code))
            return false;
        item->codes[k] = arena_printf(&model->arena, "%s", code);
    }
    return model->roots == 1 || read_loads_on(from, i);
}

static bool read_trait_values(const struct loading *from, json_t *traits, size_t t, double *trait)
{
    json_t *loadings;
    if (!unpack(from, traits, t, "trait", "{sF sF so}", "mean", trait + SLOT_MEAN, "variance",
                trait + SLOT_VARIANCE, "loadings", &loadings))
        return false;
    size_t parents = trait_parents(&from->model->trait[t]) + from->model->trait[t].interacts;
    bool may_curve = parents && from->model->roots == 1;
    if (may_curve)
        from->model->degree = MAX(from->model->degree, json_array_size(loadings));
    bool sound = read_numbers(loadings, parents, may_curve ? MAX_DEGREE : parents, trait + SLOT_LOADING);
    for (int slot = 0; slot < TRAIT_SLOTS; slot++)
        sound &= fabs(trait[slot]) < 1e6;
    return (sound && trait[SLOT_VARIANCE] >= 0) ||
           refuse(from, "trait %s needs a variance of 0 or more and %s", from->model->trait[t].name,
                  may_curve ? "1 to 3 loadings" : "a loading for each parent and any interaction");
}

static bool read_extras(const struct loading *from, json_t *items, size_t i, double *cells)
{
    const struct model_item *item = &from->model->item[i];
    double *extra = cells + extra_slot(item, 0);
    if (item->type->slipping)
        return unpack(from, items, i, "item", "{sF}", "u", extra + 1);
    json_t *shifts;
    return !item->type->nominal ||
           (unpack(from, items, i, "item", "{so}", "s", &shifts) &&
            (read_numbers(shifts, item->categories - 2, item->categories - 2, extra) ||
             refuse(from, "item %s needs two score shifts fewer than it has codes", item->name)));
}

static bool read_slopes(const struct loading *from, json_t *items, size_t i, double *cells)
{
    const struct model_item *item = &from->model->item[i];
    double *slope = cells + slope_slot(item, 0), unused;
    if (model_is_tree(from->model))
        return unpack(from, items, i, "item", "{sF s?F}", "a", slope, "a_group",
                      item->slopes > 1 ? slope + 1 : &unused);
    return read_numbers(json_object_get(json_array_get(items, i), "slopes"), item->slopes, item->slopes,
                        slope) ||
           refuse(from, "item %s needs as many slopes as it loads on traits", item->name);
}

static bool read_pairs(const struct loading *from, size_t class, double *cells)
{
    const struct model *model = from->model;
    SCRATCH(scratch);
    json_t *pairs = json_object_get(json_array_get(from->classes, class), "pairs");
    return model_is_tree(model) ||
           (read_numbers(pairs, model->pairs, model->pairs, cells + trait_slot(model->traits)) &&
            population_from_moments(&(struct population){0}, &scratch, model, cells)) ||
           refuse(from, "class %zu needs %zu pairs, with correlations that traits can have", class + 1,
                  model->pairs);
}

static bool read_class(const struct loading *from, size_t class, double *cells)
{
    struct model *model = from->model;
    const char *label = "";
    json_t *traits, *items, *intercepts;
    if (!unpack(from, from->classes, class, "class", "{s?s sF so so}", "label", &label, "share",
                cells + SHARE_SLOT, "traits", &traits, "items", &items))
        return false;
    if (!(cells[SHARE_SLOT] >= 0 && cells[SHARE_SLOT] <= 1))
        return refuse(from, "the share of class %zu must lie from 0 to 1", class + 1);
    model->group_labels[class] = arena_printf(&model->arena, "%s", label);
    for (size_t t = 0; t < model->traits; t++)
        if (!read_trait_values(from, traits, t, cells + trait_slot(t)))
            return false;
    for (size_t i = 0; i < model->items; i++) {
        const struct model_item *item = &model->item[i];
        double unused;
        if (!read_slopes(from, items, i, cells) ||
            !unpack(from, items, i, "item", "{s?F so}", "c",
                    item->type->guessing ? cells + extra_slot(item, 0) : &unused, "d", &intercepts))
            return false;
        if (!read_numbers(intercepts, item->categories - 1, item->categories - 1,
                          cells + intercept_slot(item, 0)))
            return refuse(from, "item %s needs one intercept fewer than it has codes", item->name);
        if (!read_extras(from, items, i, cells))
            return false;
    }
    return read_pairs(from, class, cells);
}

/* The model's constants then hold every value. */
static bool read_model(struct loading *from, json_t *whole)
{
    struct model *model = from->model;
    const char *format = "", *structure, *group = NULL;
    int version = 0;
    json_error_t fault;
    if (json_unpack(whole, "{ss si}", "format", &format, "version", &version) != 0 ||
        strcmp(format, FORMAT) != 0)
        return fail(from->error,
                    "%s holds no model. Export a fit as JSON, whole or with --table bank, to get one.",
                    from->path);
    if (version < 1 || version > FORMAT_VERSION)
        return fail(from->error,
                    "%s has model format %d, and this Ogive reads formats up to %d. Update Ogive.",
                    from->path, version, FORMAT_VERSION);
    if (json_unpack_ex(whole, &fault, 0, "{ss s?s so so so s?o}", "structure", &structure, "group", &group,
                       "traits", &from->traits, "items", &from->items, "classes", &from->classes, "occasions",
                       &from->links) != 0)
        return refuse(from, "%s", fault.text);
    while (structure_names[model->structure] && strcmp(structure_names[model->structure], structure) != 0)
        model->structure++;
    model->group = group ? arena_printf(&model->arena, "%s", group) : NULL;
    model->upper_classes = json_array_size(from->classes);
    model->group_labels = ARENA_NEW(&model->arena, const char *, model->upper_classes);
    model->items = json_array_size(from->items);
    model->item = ARENA_NEW(&model->arena, struct model_item, model->items);
    if (!structure_names[model->structure] || !model->items || !model->upper_classes)
        return refuse(from, "it needs a known structure, items and at least one class");
    bool sound = read_traits(from);
    for (size_t i = 0; sound && i < model->items; i++)
        sound = read_item(from, i);
    if (!sound || !model_lay_out(model, from->error))
        return false;
    memset(model->constant, 0, model->cells * sizeof *model->constant);
    for (size_t g = 0; sound && g < model->classes; g++)
        sound = read_class(from, g, model->constant + g * model->slots);
    return sound;
}

static bool read_rule(const struct loading *from, struct bank *bank, size_t i)
{
    json_t *object = json_object_get(json_array_get(from->items, i), "scoring");
    struct scoring_rule rule;
    size_t parts = 0;
    for (enum rule_part part = 0; part < RULE_PARTS; part++)
        parts +=
            (rule.part[part] = json_string_value(json_object_get(object, rule_part_names[part]))) != NULL;
    bank_set_rule(bank, i, scoring_rule_keep(&rule, &bank->arena));
    return !object || (json_is_object(object) && parts == json_object_size(object)) ||
           refuse(from, "the scoring of item %s may hold only texts with known names", bank->item[i].name);
}

static bool read_links(const struct loading *from, struct bank *bank)
{
    size_t occasions = json_array_size(from->links);
    if (occasions > MAX_OCCASIONS || bank->traits * bank->classes > 1)
        return refuse(from, "occasions are for one trait and class, and the limit is %d", MAX_OCCASIONS);
    struct occasion_link *link = ARENA_NEW(&bank->arena, struct occasion_link, occasions);
    for (size_t o = 0; o < occasions; o++) {
        if (!unpack(from, from->links, o, "occasion", "{sF sF sF}", "intercept", &link[o].intercept, "slope",
                    &link[o].slope, "variance", &link[o].variance))
            return false;
        if (link[o].variance < 0)
            return refuse(from, "occasion %zu needs a variance of 0 or more", o + 1);
    }
    bank_set_links(bank, link, occasions);
    return true;
}

static bool read_over_time(const struct loading *from, struct bank *bank, size_t class)
{
    json_t *means, *covariances;
    if (!unpack(from, from->classes, class, "class", "{s{so so}}", "over_time", "mean", &means, "covariance",
                &covariances))
        return false;
    bank->occasions = class ? bank->occasions : MIN(json_array_size(means), MAX_ROOTS) / bank->traits;
    size_t size = bank->occasions * bank->traits;
    double *mean = ARENA_NEW(&bank->arena, double, (size * (size + 1))), *covariance = mean + size;
    return (size && read_numbers(means, size, size, mean) &&
            read_numbers(covariances, size * size, size * size, covariance) &&
            population_from_covariance(&bank[class].over_time, &bank->arena, size, mean, covariance)) ||
           refuse(
               from,
               "over_time of class %zu needs a mean for each occasion and trait, and their covariance matrix",
               class + 1);
}

static bool finish_bank(const struct loading *from, struct bank *bank)
{
    for (size_t i = 0; i < bank->items; i++)
        if (!read_rule(from, bank, i))
            return false;
    double shares = 0;
    for (size_t g = 0; g < bank->classes; g++) {
        shares += bank[g].share;
        for (size_t i = 0; i < bank->items; i++) {
            const char *fault = bank_find(bank, bank->item[i].name) != &bank->item[i]
                                    ? "its name is repeated"
                                    : bank_item_fault(&bank[g].item[i], bank->traits);
            if (fault)
                return refuse(from, "item %s cannot be used: %s", bank->item[i].name, fault);
        }
    }
    if (fabs(shares - 1) > 0.01)
        return refuse(from, "the shares add up to %g, not 1", shares);
    if (json_array_size(from->links))
        return read_links(from, bank);
    bool sound = true, over_time = json_object_get(json_array_get(from->classes, 0), "over_time");
    for (size_t g = 0; sound && over_time && g < bank->classes; g++)
        sound = read_over_time(from, bank, g);
    return sound;
}

/* Without the byte order mark that some editors add. */
static GBytes *read_text(const char *path, size_t most)
{
    g_autoptr(GBytes) bytes = outside_read(path, most);
    if (!bytes)
        return NULL;
    size_t size = g_bytes_get_size(bytes);
    size_t mark = size >= 3 && memcmp(g_bytes_get_data(bytes, NULL), "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    return g_bytes_new_from_bytes(bytes, mark, size - mark);
}

bool file_is_json(const char *path)
{
    g_autoptr(GBytes) start = read_text(path, 4096);
    g_autofree char *text = start ? g_strndup(g_bytes_get_data(start, NULL), g_bytes_get_size(start)) : NULL;
    return text && *g_strchug(text) == '{';
}

/* Parsed, three bytes such as "{}," can take hundreds. */
static bool is_too_large(GBytes *bytes)
{
    size_t size, values = 0;
    const char *text = g_bytes_get_data(bytes, &size);
    for (size_t at = 0; at < size; at++)
        values += text[at] == ',' || text[at] == '{' || text[at] == '[';
    return size > LARGEST_JSON || values > MAX_VALUES;
}

struct bank *bank_from_json(const char *path, struct error *error)
{
    g_autoptr(GBytes) bytes = read_text(path, LARGEST_JSON + 4);
    if (!bytes) {
        fail(error, "%s cannot be read.", path);
        return NULL;
    }
    json_error_t fault = {.line = 1, .text = "the file is over the limit of 64 MB or 3 million values"};
    json_t *document = is_too_large(bytes)
                           ? NULL
                           : json_loadb(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), 0, &fault);
    if (!document) {
        fail(error, "%s, line %d: %s.", path, fault.line, fault.text);
        return NULL;
    }
    json_t *member = json_object_get(document, "model");
    const char *caution = json_string_value(json_object_get(document, "caution"));
    struct loading from = {path, .model = model_new(NULL, 0), .error = error};
    struct bank *bank = NULL;
    if (read_model(&from, member ? member : document)) {
        g_autofree char *name = g_path_get_basename(path);
        bank = bank_from_model(name, from.model, from.model->constant);
        bank->own_model = g_steal_pointer(&from.model);
        bank->caution = caution ? arena_printf(&bank->arena, "%s", caution) : NULL;
    }
    if (bank && !finish_bank(&from, bank))
        g_clear_pointer(&bank, bank_free);
    model_free(from.model);
    json_decref(document);
    return bank;
}
