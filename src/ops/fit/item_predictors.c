/* What explains the items' locations: a table of their properties, as in the linear logistic test model
 * (Fischer 1973), and the facets of ratings (Linacre 1989). */
#include "ops/fit/options.h"

#include "data/cell.h"
#include "data/formats/formats.h"
#include "data/ratings.h"
#include "model/regression.h"
#include "ops/bank/rows.h"
#include "ops/fit/locations.h"
#include "ops/fit/terms.h"

static const char OPTION[] = "item_predictors";

/* The column called item, or else the first. */
static const struct sheet_column *names_column(const struct sheet *sheet)
{
    for (size_t c = 0; c < sheet->columns; c++)
        if (g_ascii_strcasecmp(sheet->column[c].name, "item") == 0)
            return &sheet->column[c];
    return sheet->column;
}

/* As the file of answers has it. */
static const char *name_of(const struct model *model, size_t item)
{
    return model->ratings ? model->ratings->rated[model->ratings->rated_of[item]].name
                          : model->item[item].name;
}

static bool find_rows(const struct sheet *sheet, const struct model *model, size_t *row_of,
                      struct error *error)
{
    const struct sheet_column *names = names_column(sheet);
    for (size_t i = 0; i < model->items; i++) {
        struct value name = cell_parse(name_of(model, i));
        row_of[i] = SIZE_MAX;
        for (size_t row = 0; row < sheet->rows; row++) {
            if (!cell_same(sheet_value(names, row), &name))
                continue;
            if (row_of[i] != SIZE_MAX)
                return sheet_fail(sheet, row, names, error, "%s is here twice. Keep one row.", name.text);
            row_of[i] = row;
        }
        if (row_of[i] == SIZE_MAX)
            return fail(error, "%s: %s has no row for %s in its column %s. Add one, or exclude the item.",
                        OPTION, sheet->name, name.text, names->name);
    }
    return true;
}

/* Its levels are in the order of the items, so that the first item's is the reference. */
static bool read_property(const struct sheet *sheet, const struct sheet_column *column, const size_t *row_of,
                          size_t items, struct covariate *property, struct arena *arena, struct error *error)
{
    int32_t *level = ARENA_NEW(arena, int32_t, items);
    struct value *seen = ARENA_NEW(arena, struct value, items);
    *property = (struct covariate){column->name, 0, ARENA_NEW(arena, const char *, items), level, false};
    for (size_t i = 0; i < items; i++) {
        const struct value *value = sheet_value(column, row_of[i]);
        if (value_is_absent(value))
            return sheet_fail(sheet, row_of[i], column, error,
                              "every item needs a value here. Fill it in, or take the column out.");
        seen[property->levels] = *value;
        while (!cell_same(&seen[level[i]], value))
            level[i]++;
        if ((size_t)level[i] == property->levels)
            property->labels[property->levels++] = value->text;
    }
    return true;
}

static bool list_terms(const struct sheet *sheet, const struct model *model, GArray *terms,
                       struct arena *arena, struct error *error)
{
    static const double one = 1;
    size_t *row_of = ARENA_NEW(arena, size_t, model->items);
    struct term intercept = {"(intercept)", ARENA_NEW(arena, int32_t, model->items), &one, .optional = false};
    g_array_append_val(terms, intercept);
    if (!find_rows(sheet, model, row_of, error))
        return false;
    for (const struct sheet_column *column = sheet->column; column < sheet->column + sheet->columns;
         column++) {
        struct covariate property;
        if (column == names_column(sheet))
            continue;
        if (!read_property(sheet, column, row_of, model->items, &property, arena, error))
            return false;
        if (!terms_add(terms, &property, NULL, model->items, MIN(model->items, MAX_TERMS), arena))
            return fail(error,
                        "%s: with %s there are more terms than items, or than the limit of %d. Take "
                        "some columns out of %s.",
                        OPTION, column->name, MAX_TERMS, sheet->name);
    }
    return true;
}

/* Without properties, each of the file's items has a location of its own. */
static void list_rated_items(const struct model *model, GArray *terms, struct arena *arena)
{
    const struct ratings *ratings = model->ratings;
    int32_t *level = ARENA_NEW(arena, int32_t, model->items);
    for (size_t i = 0; i < model->items; i++)
        level[i] = (int32_t)ratings->rated_of[i];
    for (size_t r = 0; r < ratings->rated_items; r++) {
        double *value = ARENA_NEW(arena, double, ratings->rated_items);
        value[r] = 1;
        g_array_append_vals(terms, &(struct term){ratings->rated[r].name, level, value, .optional = false},
                            ratings->rated[r].count > 0);
    }
}

/* A term for each level but the last, whose severity brings their sum to 0. */
static bool list_levels(const struct model *model, size_t f, GArray *terms, struct arena *arena,
                        struct error *error)
{
    const struct facet *facet = &model->ratings->facet[f];
    if (facet->levels < 2)
        return fail(error, "facets: every rating has the same %s, so it has no severity. Leave it out.",
                    facet->name);
    if (terms->len + facet->levels > MAX_TERMS)
        return fail(error,
                    "facets: with the %zu levels of %s, the items and levels pass the limit of %d. Fit the "
                    "ratings in parts, each with an earlier fit as its anchor.",
                    facet->levels, facet->name, MAX_TERMS);
    int32_t *level = ARENA_NEW(arena, int32_t, model->items);
    for (size_t i = 0; i < model->items; i++)
        level[i] = (int32_t)ratings_level(model->ratings, i, f);
    for (size_t l = 0; l + 1 < facet->levels; l++) {
        double *value = ARENA_NEW(arena, double, facet->levels);
        value[l] = 1;
        value[facet->levels - 1] = -1;
        g_array_append_vals(terms,
                            &(struct term){arena_printf(arena, "%s=%s", facet->name, facet->labels[l]), level,
                                           value, .optional = false},
                            1);
    }
    return true;
}

/* `effect` is by term, from the first facet's. */
static struct combination *severities_from(struct model *model, const struct combination *effect)
{
    const struct ratings *ratings = model->ratings;
    struct combination *severity = ARENA_NEW(&model->arena, struct combination, ratings->levels),
                       *next = severity;
    for (const struct facet *facet = ratings->facet; facet < ratings->facet + ratings->facets; facet++) {
        g_autofree double *last = g_new0(double, model->slots);
        for (size_t l = 0; l + 1 < facet->levels; l++)
            combination_add(last, *next++ = *effect++, -1);
        *next++ = combination_of(last, model->slots, &model->arena);
    }
    return severity;
}

static bool check_item(const struct model *model, const struct model_item *item, const char *option,
                       struct error *error)
{
    if (model->classes > 1 && !item_is_shared(model, item, EQUAL_DIFFICULTIES))
        return fail(error,
                    "%s gives each item one location, so that of %s cannot differ by class or group. Add "
                    "--equal difficulties, and leave it out of free_items.",
                    option, name_of(model, item - model->item));
    for (size_t g = 1; g < model->classes; g++) {
        double first = model->constant[intercept_slot(item, 0)],
               own = model->constant[model_cell(model, g, intercept_slot(item, 0))];
        if (own != first && !(isnan(own) && isnan(first)))
            return fail(error, "%s gives each item one location, so fix that of %s alike in every class.",
                        option, item->name);
    }
    if (option == OPTION && item->type->ordered)
        return fail(error,
                    "%s cannot keep the thresholds of a graded item such as %s in order. Use gpcm or grsm.",
                    option, name_of(model, item - model->item));
    const struct model_item *first =
        model->ratings
            ? &model->item[model->ratings->rated[model->ratings->rated_of[item - model->item]].first]
            : item;
    return item->type == first->type || fail(error,
                                             "facets: %s would be of the type %s, and %s of the type %s. "
                                             "Give model the type that the anchor has.",
                                             item->name, item->type->name, first->name, first->type->name);
}

/* The covariance has a row for every threshold, implied or not. */
static bool check_items(const struct model *model, const char *option, struct error *error)
{
    size_t thresholds = 0;
    for (const struct model_item *item = model->item; item < model->item + model->items; item++) {
        if (!check_item(model, item, option, error))
            return false;
        thresholds += item->categories - 1;
    }
    return thresholds <= MAX_PARAMETERS ||
           fail(error,
                "%s: the items have %zu thresholds in all, counting each under every rater, and the limit is "
                "%d. Fit them in parts, each with an earlier fit as its anchor.",
                option, thresholds, MAX_PARAMETERS);
}

static bool explain_locations(struct model *model, const struct sheet *properties, const char *option,
                              struct error *error)
{
    SCRATCH(scratch);
    struct arena *arena = &model->arena;
    g_autoptr(GArray) terms = g_array_new(false, false, sizeof(struct term));
    if (!properties)
        list_rated_items(model, terms, &scratch);
    else if (!list_terms(properties, model, terms, &scratch, error))
        return false;
    size_t of_items = terms->len;
    struct item_predictors predictors = {properties ? of_items : 0, ARENA_NEW(arena, const char *, of_items),
                                         .location = ARENA_NEW(arena, struct combination, model->items)};
    for (size_t k = 0; k < of_items; k++)
        predictors.name[k] = arena_printf(arena, "%s", g_array_index(terms, struct term, k).name);
    for (size_t f = 0; model->ratings && f < model->ratings->facets; f++)
        if (!list_levels(model, f, terms, &scratch, error))
            return false;
    if (!(predictors.effect = locations_relate(model, terms, predictors.location, option, error)))
        return false;
    predictors.severity = model->ratings ? severities_from(model, predictors.effect + of_items) : NULL;
    model->item_predictors = ARENA_COPY(arena, &predictors, 1);
    return true;
}

bool request_item_predictors(const struct request *request, struct model *model, struct error *error)
{
    if (!request_given(request, OPTION))
        return !model->ratings ||
               (check_items(model, "facets", error) && explain_locations(model, NULL, "facets", error));
    struct sheet *sheet = request_sheet(request, OPTION, NULL, error);
    bool sound = sheet && check_items(model, OPTION, error) && explain_locations(model, sheet, OPTION, error);
    sheet_release(sheet);
    return sound;
}
