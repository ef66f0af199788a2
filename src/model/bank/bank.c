#include "model/bank/bank.h"

#include "base/vector.h"
#include "data/cell.h"

#include <string.h>

/* Far beyond any real item, and short of where a probability would underflow. */
static const double LARGEST_VALUE = 250;

struct bank *bank_new(const char *name, size_t items, size_t traits, size_t classes)
{
    struct bank *bank = g_new0(struct bank, classes);
    struct arena *arena = &bank->arena;
    const char **trait = ARENA_NEW(arena, const char *, traits);
    bank->notes = g_ptr_array_new();
    bank->by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t g = 0; g < classes; g++) {
        bank[g].name = arena_printf(arena, "%s", name);
        bank[g].items = items;
        bank[g].traits = traits;
        bank[g].item = ARENA_NEW(arena, struct bank_item, items);
        bank[g].trait = trait;
        bank[g].classes = classes;
        bank[g].share = 1;
    }
    return bank;
}

void bank_free(struct bank *bank)
{
    if (!bank)
        return;
    g_ptr_array_free(bank->notes, true);
    g_hash_table_destroy(bank->by_name);
    sheet_release(bank->sheet);
    model_free(bank->own_model);
    arena_clear(&bank->arena);
    g_free(bank);
}

static bool is_in_subtest(const struct model *model, const struct model_item *item)
{
    return (size_t)item->trait >= model->roots || (model->roots > 1 && item->slopes == 1);
}

static struct bank_item item_of_model(struct arena *arena, const struct model *model,
                                      const struct model_item *item, const double *cells)
{

    double *slope = ARENA_NEW(arena, double, model->traits);
    for (size_t s = 0; s < item->slopes; s++)
        slope[item->loads_on[s]] = cells[slope_slot(item, s)];
    return (struct bank_item){item->name,
                              is_in_subtest(model, item) ? model->trait[item->trait].name : NULL,
                              NULL,
                              item->type,
                              item_shape(item, cells),
                              slope,
                              .codes = item->codes};
}

struct bank *bank_from_model(const char *name, const struct model *model, const double *cells)
{
    struct bank *bank = bank_new(name, model->items, model->traits, model->classes);
    const double *kept = ARENA_COPY(&bank->arena, cells, model->cells);
    for (size_t t = 0; t < model->traits; t++)
        bank->trait[t] = model->trait[t].name;
    for (size_t g = 0; g < model->classes; g++) {
        const double *own = kept + g * model->slots;
        for (size_t i = 0; i < model->items; i++)
            bank[g].item[i] = item_of_model(&bank->arena, model, &model->item[i], own);
        bank[g].population = population_of_model(&bank->arena, model, own);
        bank[g].own_population = true;
        bank[g].model = model;
        bank[g].cells = kept;
        bank[g].share = own[SHARE_SLOT];
    }
    for (size_t i = 0; i < model->items; i++)
        bank_enter(bank, &bank->item[i]);
    return bank;
}

void bank_set_links(struct bank *bank, const struct occasion_link *link, size_t occasions)
{
    double *mean = ARENA_NEW(&bank->arena, double, occasions),
           *factor = ARENA_NEW(&bank->arena, double, (occasions * occasions));
    for (size_t o = 0; o < occasions; o++) {
        mean[o] = link[o].intercept + (o ? link[o].slope * mean[o - 1] : 0);
        if (o > 0)
            vector_add(factor + o * occasions, link[o].slope, factor + (o - 1) * occasions, o);
        factor[o * occasions + o] = sqrt(occasion_variance(&link[o]));
    }
    bank->occasions = occasions;
    bank->link = link;
    bank->over_time = population_normal(&bank->arena, occasions, mean, factor);
}

static size_t items_loading_on(const struct bank *bank, size_t trait)
{
    size_t count = 0;
    for (size_t i = 0; i < bank->items; i++)
        count += bank->item[i].slope[trait] != 0;
    return count;
}

size_t bank_bare_trait(const struct bank *bank)
{
    size_t trait = 0;
    while (trait < bank->traits && items_loading_on(bank, trait))
        trait++;
    return trait;
}

size_t *bank_main_traits(const struct bank *bank)
{
    size_t *main = g_new0(size_t, bank->items), loaded[MAX_TRAITS] = {0};
    for (size_t t = 0; t < bank->traits; t++)
        loaded[t] = items_loading_on(bank, t);
    for (size_t i = 0; i < bank->items; i++) {
        double most = 0;
        for (size_t t = 0; t < bank->traits; t++) {
            double weight = fabs(bank->item[i].slope[t]) * population_sd(&bank->population, t);
            weight *= loaded[t] == bank->items ? 1e-9 : 1;
            main[i] = weight > most ? t : main[i];
            most = fmax(most, weight);
        }
    }
    return main;
}

char *bank_column_ending(const struct bank *bank, size_t occasions, size_t index)
{
    GString *ending = g_string_new("");
    if (occasions > 1)
        g_string_append_printf(ending, "%zu", index / bank->traits + 1);
    if (bank->traits > 1)
        g_string_append_printf(ending, "_%s", bank->trait[index % bank->traits]);
    return g_string_free(ending, false);
}

const struct sheet_column *bank_column(const struct bank *bank, const char *name)
{
    for (size_t c = 0; bank->sheet && c < bank->sheet->columns; c++)
        if (bank->carried[c] && g_ascii_strcasecmp(bank->sheet->column[c].name, name) == 0)
            return &bank->sheet->column[c];
    return NULL;
}

const char *bank_cell_text(const char *text)
{
    return text + (text[0] == '\'' && text[1] && strchr("=+-@", text[1]));
}

void bank_set_rule(struct bank *bank, size_t item, const struct scoring_rule *rule)
{
    for (size_t g = 0; g < bank->classes; g++)
        bank[g].item[item].rule = rule;
}

/* Folded names are kept behind a character that no name starts with. */
static char *folded_key(const char *name)
{
    g_autofree char *folded = cell_fold(name);
    return g_strconcat("\n", folded, NULL);
}

const struct bank_item *bank_enter(struct bank *bank, const struct bank_item *item)
{
    const struct bank_item *earlier = g_hash_table_lookup(bank->by_name, item->name);
    g_autofree char *folded = folded_key(item->name);
    g_hash_table_insert(bank->by_name, (void *)item->name, (void *)item);
    if (!g_hash_table_contains(bank->by_name, folded))
        g_hash_table_insert(bank->by_name, arena_printf(&bank->arena, "%s", folded), (void *)item);
    return earlier;
}

const struct bank_item *bank_find(const struct bank *bank, const char *name)
{
    const struct bank_item *exact = g_hash_table_lookup(bank->by_name, name);
    g_autofree char *folded = exact ? NULL : folded_key(name);
    return exact ? exact : g_hash_table_lookup(bank->by_name, folded);
}

size_t bank_find_group(const struct bank *bank, const char *label)
{
    struct value value = cell_parse(label);
    size_t g = 0;
    while (g < bank->classes && !cell_among(&value, (const char *[]){bank->model->group_labels[g], NULL}))
        g++;
    return g;
}

bool bank_item_differs(const struct bank *bank, size_t item)
{
    for (size_t g = 1; g < bank->classes; g++) {
        const double *first = bank->cells + bank->model->item[item].slot,
                     *own = first + g * bank->model->slots;
        for (size_t s = 0; s < bank->model->item[item].slots; s++)
            if (own[s] != first[s])
                return true;
    }
    return false;
}

bool bank_is_simple(const struct bank *bank)
{
    bool simple = bank->traits == 1 && (bank->classes == 1 || bank->model->group);
    for (size_t i = 0; simple && i < bank->items; i++)
        simple = !bank_item_differs(bank, i);
    return simple;
}

const char *bank_item_fault(const struct bank_item *item, size_t traits)
{
    const struct curve_shape *shape = &item->shape;
    if (!(shape->lower >= 0 && shape->lower < 1))
        return "its guessing value c must lie from 0 to below 1";
    if (!(shape->upper > shape->lower && shape->upper <= 1))
        return "its upper asymptote u must lie above c, and be at most 1";
    for (size_t t = 0; t < traits; t++)
        if (!(fabs(item->slope[t]) <= LARGEST_VALUE))
            return "its slope is over the limit of 250";
    for (int k = 0; k < shape->categories - 1; k++) {
        if (!(fabs(shape->intercept[k]) <= LARGEST_VALUE))
            return "its intercept, slope times difficulty, is over the limit of 250 logits";
        if (!(fabs(category_score(shape, k)) <= LARGEST_VALUE))
            return "the score of one of its categories is over the limit of 250";
        if (item->type->ordered && k > 0 && shape->intercept[k] >= shape->intercept[k - 1])
            return "it is graded, so its thresholds b must rise and its intercepts d must fall";
    }
    for (int k = 0; k < shape->categories; k++)
        for (int j = 0; j < k; j++) {
            struct value first = cell_parse(item->codes[j]), second = cell_parse(item->codes[k]);
            if (cell_same(&first, &second))
                return "two of its codes are the same";
        }
    return item->rule ? scoring_rule_fault(item->rule) : NULL;
}

const struct bank_item *bank_item_ordered_as(const struct bank_item *item, const struct bank_item *other,
                                             struct arena *arena)
{
    int categories = item->shape.categories;
    if (!bank_item_is_keyed(item))
        return item;
    if (other->shape.categories != categories)
        return NULL;
    double own[MAX_CATEGORIES], score[MAX_CATEGORIES], intercept[MAX_CATEGORIES];
    nominal_intercepts(&item->shape, own);
    for (int k = 0; k < categories; k++) {
        struct value code = cell_parse(other->codes[k]);
        int from = 0;
        while (from < categories && !cell_among(&code, (const char *[]){item->codes[from], NULL}))
            from++;
        if (from == categories || bank_points(item, from) != bank_points(item, k))
            return NULL;
        score[k] = category_score(&item->shape, from);
        intercept[k] = own[from];
    }
    double *step = ARENA_NEW(arena, double, 2 * categories), *shift = step + categories;
    double slope = *item->slope * nominal_restate(categories, score, intercept, step, shift);
    struct bank_item ordered = *item;
    ordered.shape = (struct curve_shape){categories, step, 0, 1, shift};
    ordered.slope = ARENA_COPY(arena, &slope, 1);
    ordered.codes = other->codes;
    return slope != 0 ? ARENA_COPY(arena, &ordered, 1) : NULL;
}

double bank_information(const struct bank_item *item, double predictor)
{
    struct curve_terms terms;
    bank_terms(item, predictor, &terms);
    return terms_information(&terms, item->shape.categories);
}

int bank_draw_score(const struct bank_item *item, double predictor, double uniform)
{
    struct curve_terms terms;
    bank_terms(item, predictor, &terms);
    return (int)random_choice(terms.p, item->shape.categories, uniform);
}
