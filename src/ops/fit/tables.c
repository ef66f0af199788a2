#include "ops/fit/tables.h"

#include <math.h>

void put_class(struct table *table, const struct model *model, size_t class)
{
    table_put_integer(table, "class", (double)class + 1);
    if (model->group)
        table_put_text(table, "group", model->group_labels[class]);
}

void put_parents(struct table *table, const struct model *model, size_t trait)
{
    g_autoptr(GString) names = g_string_new("");
    for (size_t r = 0; r < trait_parents(&model->trait[trait]); r++)
        g_string_append_printf(names, "%s%s",
                               !r                              ? ""
                               : model->trait[trait].interacts ? "*"
                                                               : "+",
                               model->trait[trait_parent(&model->trait[trait], r)].name);
    table_put_text(table, "parent", names->len ? names->str : NULL);
}

void put_with_interval(struct table *table, const char *name, struct estimate estimate)
{
    table_put_number(table, name, estimate.value);
    table_put_number(table, "se", estimate.se);
    table_put_number(table, "lower", estimate.lower);
    table_put_number(table, "upper", estimate.upper);
}

void put_with_error(struct table *table, const char *name, int step, struct estimate estimate)
{
    g_autofree char *se = step ? g_strdup_printf("se_%s%d", name, step) : g_strconcat("se_", name, NULL);
    table_put_number(table, se + strlen("se_"), estimate.value);
    table_put_number(table, se, estimate.se);
}

static const char *note_on(const struct fit *fit, size_t cell, struct estimate estimate)
{
    const enum flag *without_priors = fit->search->without_priors;
    int parameter = fit->model->parameter_of[cell];
    return !estimate.flag && without_priors && parameter >= 0 && without_priors[parameter]
               ? "held by weak priors"
               : flag_words[estimate.flag];
}

const char *note_on_cell(const struct fit *fit, size_t cell)
{
    return note_on(fit, cell, fit_estimate(fit, (struct quantity){cell, false}));
}

/* Sets NAME and se_NAME in the last row, and passes on any note. */
static void put_estimate(struct table *table, const char *symbol, int step, const struct fit *fit,
                         struct quantity quantity, GString *flags)
{
    g_autofree char *name = step ? g_strdup_printf("%s%d", symbol, step) : g_strdup(symbol);
    struct estimate estimate = fit_estimate(fit, quantity);
    put_with_error(table, name, 0, estimate);
    const char *note = note_on(fit, quantity.cell, estimate);
    if (note)
        g_string_append_printf(flags, "%s%s: %s", flags->len ? "; " : "", name, note);
}

static void put_cell(struct table *table, const struct fit *fit, size_t cell, GString *flags)
{
    struct slot_meaning meaning = model_slot(fit->model, cell % fit->model->slots);
    put_estimate(table, kind_symbol(meaning.kind), meaning.step, fit, (struct quantity){cell, false}, flags);
}

/* The note is made the last column, and left out if no row has one. */
struct flags {
    GString *row;
    GPtrArray *rows;
};

static struct flags flags_new(void)
{
    return (struct flags){g_string_new(""), g_ptr_array_new_with_free_func(g_free)};
}

static void flags_end_row(struct flags *flags)
{
    g_ptr_array_add(flags->rows, flags->row->len ? g_strdup(flags->row->str) : NULL);
    g_string_truncate(flags->row, 0);
}

static struct table *flags_finish(struct flags *flags, struct table *table)
{
    for (size_t row = 0; row < flags->rows->len; row++)
        if (flags->rows->pdata[row])
            table_column(table, "note", COLUMN_TEXT)->texts[row] =
                table_copy_text(table, flags->rows->pdata[row]);
    g_string_free(flags->row, true);
    g_ptr_array_free(flags->rows, true);
    return table;
}

/* Thresholds are labelled by the user's codes, where those are not simply the scores. */
static void put_codes(struct table *table, const struct model_item *item)
{
    g_autoptr(GString) codes = g_string_new(""), scores = g_string_new("");
    for (int k = 0; k < item->categories; k++) {
        g_string_append_printf(codes, "%s%s", k ? "|" : "", item->codes[k]);
        g_string_append_printf(scores, "%s%d", k ? "|" : "", k);
    }
    if (item->categories > 2 && !g_string_equal(codes, scores))
        table_put_text(table, "codes", codes->str);
}

static void put_slope(struct table *table, const char *name, const struct fit *fit,
                      const struct model_item *item, size_t class, size_t trait, GString *flags)
{
    for (size_t s = 0; s < item->slopes; s++)
        if (item->loads_on[s] == trait) {
            put_estimate(table, name, 0, fit,
                         (struct quantity){model_cell(fit->model, class, slope_slot(item, s)), false}, flags);
            return;
        }
    put_with_error(table, name, 0, (struct estimate){.value = 0, .se = NAN});
}

/* With cross-loadings, each root has a column. The specific traits share one. */
static void put_slopes(struct table *table, const struct fit *fit, const struct model_item *item,
                       size_t class, GString *flags)
{
    const struct model *model = fit->model;
    for (size_t t = 0; model_is_crossed(model) && t < model->roots; t++) {
        g_autofree char *name = g_strconcat("a_", model->trait[t].name, NULL);
        put_slope(table, name, fit, item, class, t, flags);
    }
    if (!model_is_crossed(model))
        put_slope(table, "a", fit, item, class, *item->loads_on, flags);
    if (model->trait[model->traits - 1].specific)
        put_slope(table, "a_group", fit, item, class,
                  model->trait[item->trait].specific ? (size_t)item->trait : SIZE_MAX, flags);
}

static struct table *item_table(const struct fit *fit, bool by_difficulty)
{
    const struct model *model = fit->model;
    struct table *table = table_new(0);
    struct flags flags = flags_new();
    for (const struct model_item *item = model->item; item < model->item + model->items; item++)
        for (size_t g = 0; g < model->classes; g++) {
            size_t first = model_cell(model, g, 0);
            table_add_row(table);
            table_put_text(table, "item", item->name);
            put_class(table, model, g);
            if (model->traits > 1 && (model->traits > model->roots || !model->cross_loads))
                table_put_text(table, "trait", model->trait[item->trait].name);
            put_codes(table, item);
            put_slopes(table, fit, item, g, flags.row);
            for (int k = 1; k < item->categories; k++)
                put_estimate(table, by_difficulty ? "b" : "d", item->categories > 2 ? k : 0, fit,
                             (struct quantity){first + intercept_slot(item, k - 1), by_difficulty},
                             flags.row);
            for (size_t e = 0; e < item_type_extras(item->type, item->categories); e++)
                put_cell(table, fit, first + extra_slot(item, e), flags.row);
            flags_end_row(&flags);
        }
    return flags_finish(&flags, table);
}

static struct table *make_items(const void *fit)
{
    return item_table(fit, !((const struct fit *)fit)->model->cross_loads);
}

static struct table *make_intercepts(const void *fit)
{
    return item_table(fit, false);
}

static struct table *make_traits(const void *component)
{
    const struct fit *fit = component;
    const struct model *model = fit->model;
    struct table *table = table_new(0);
    struct flags flags = flags_new();
    for (size_t t = 0; t < model->traits; t++)
        for (size_t g = 0; g < model->classes; g++) {
            size_t first = model_cell(model, g, trait_slot(t));
            table_add_row(table);
            table_put_text(table, "trait", model->trait[t].name);
            put_class(table, model, g);
            if (model->trait[model->traits - 1].depth > 1 || model->trait[t].depth > 1 ||
                (model->roots > 1 && model->structure == STRUCTURE_HIGHER_ORDER) ||
                table_find(table, "parent"))
                put_parents(table, model, t);
            if (t < model->roots || model->trait[t].specific) {
                put_cell(table, fit, first + SLOT_MEAN, flags.row);
                put_estimate(table, "var", 0, fit, (struct quantity){first + SLOT_VARIANCE, false},
                             flags.row);
            } else {
                for (size_t r = 0; r < model_link_terms(model, t); r++)
                    put_estimate(table, "loading", r ? (int)r + 1 : 0, fit,
                                 (struct quantity){first + SLOT_LOADING + r, false}, flags.row);
                put_cell(table, fit, first + SLOT_VARIANCE, flags.row);
            }
            flags_end_row(&flags);
        }
    return flags_finish(&flags, table);
}

static struct table *make_classes(const void *component)
{
    const struct fit *fit = component;
    const struct model *model = fit->model;
    struct table *table = table_new(0);
    struct flags flags = flags_new();
    for (size_t g = 0; g < model->classes; g++) {
        table_add_row(table);
        put_class(table, model, g);
        if (model->lower_classes) {
            table_put_integer(table, "upper", (double)model_upper_class(model, g) + 1);
            table_put_integer(table, "lower", (double)model_lower_class(model, g) + 1);
        }
        if (model->group)
            table_put_number(table, "share", group_share(fit->search->layout, g));
        else
            put_cell(table, fit, model_cell(model, g, SHARE_SLOT), flags.row);
        /* Those of several roots are in the table of traits. */
        for (size_t slot = SLOT_MEAN; model->roots == 1 && slot <= SLOT_VARIANCE; slot++)
            put_cell(table, fit, model_cell(model, g, trait_slot(0) + slot), flags.row);
        flags_end_row(&flags);
    }
    return flags_finish(&flags, table);
}

struct table *starts_table(const struct search *search)
{
    struct table *table = table_new(0);
    for (const struct local_maximum *maximum = search->maximum; maximum < search->maximum + search->starts;
         maximum++) {
        table_add_row(table);
        table_put_integer(table, "start", (double)maximum->start);
        table_put_number(table, "loglik", maximum->loglik);
        table_put_number(table, "below_best", search->maximum->value - maximum->value);
        table_put_integer(table, "iterations", (double)maximum->iterations);
        table_put_flag(table, "converged", maximum->converged);
        table_put_flag(table, "best", maximum->same_as_best);
    }
    return table;
}

static struct table *make_starts(const void *fit)
{
    return starts_table(((const struct fit *)fit)->search);
}

static struct table *make_class_counts(const void *component)
{
    const struct fit *fit = component;
    const struct search *search = fit->search;
    struct smaller_fit own = {fit->model->coordinates, fit->loglik, search->solution.weak_priors};
    struct table *table = table_new(0);
    for (size_t s = 0; s <= search->smaller_fits; s++) {
        struct smaller_fit row = s < search->smaller_fits ? search->smaller_fit[s] : own;
        table_add_row(table);
        table_put_integer(table, "classes", (double)s + 1);
        table_put_number(table, "loglik", row.loglik);
        table_put_integer(table, "parameters", (double)row.parameters);
        table_put_number(table, "aic", 2 * (double)row.parameters - 2 * row.loglik);
        table_put_number(table, "bic", criterion_bic(row.loglik, row.parameters, fit->people));
        table_put_flag(table, "weak_priors", row.weak_priors);
    }
    return table;
}

static struct table *make_parameters(const void *component)
{
    const struct fit *fit = component;
    struct table *table = table_new(0);
    for (size_t p = 0; p < fit->model->parameters; p++) {
        struct estimate estimate = fit_parameter(fit, p);
        table_add_row(table);
        table_put_text(table, "name", fit->model->parameter[p].name);
        table_put_number(table, "estimate", estimate.value);
        table_put_number(table, "se", estimate.se);
        table_put_number(table, "lower", estimate.lower);
        table_put_number(table, "upper", estimate.upper);
        table_put_text(table, "note", note_on(fit, fit->model->parameter[p].cell, estimate));
    }
    return table;
}

static double *trait_column(struct table *table, const struct model *model, const char *what, size_t trait)
{
    g_autofree char *name =
        model->traits > 1 ? g_strdup_printf("%s_%s", what, model->trait[trait].name) : g_strdup(what);
    return table_column(table, name, COLUMN_NUMBER)->numbers;
}

void table_add_memberships(struct table *table, const struct persons *persons, size_t classes)
{
    double *likeliest = table_column(table, "class", COLUMN_INTEGER)->numbers;
    for (size_t g = 0; g < classes; g++) {
        g_autofree char *name = g_strdup_printf("p_%zu", g + 1);
        double *probability = table_column(table, name, COLUMN_NUMBER)->numbers;
        for (size_t n = 0; n < persons->count; n++)
            if (persons->answered[n]) {
                probability[n] = persons->membership[n * classes + g];
                likeliest[n] = g ? likeliest[n] : (double)persons_likeliest_class(persons, n, classes) + 1;
            }
    }
}

struct table *table_of_persons(const struct dataset *data)
{
    struct table *table = table_new(data->persons);
    struct column *id = table_column(table, "id", data->id ? COLUMN_TEXT : COLUMN_INTEGER);
    for (size_t n = 0; n < data->persons; n++)
        if (data->id)
            id->texts[n] = table_copy_text(table, data->id[n]);
        else
            id->numbers[n] = (double)n + 1;
    return table;
}

static struct table *make_persons(const void *component)
{
    const struct fit *fit = component;
    const struct dataset *data = fit->data;
    const struct model *model = fit->model;
    struct persons *persons = persons_new(fit, data);
    struct table *table = table_of_persons(data);
    for (size_t t = 0; t < model->traits; t++) {
        double *theta = trait_column(table, model, "theta", t), *se = trait_column(table, model, "se", t);
        for (size_t n = 0; n < data->persons; n++)
            if (persons->answered[n]) {
                theta[n] = persons->mean[n * model->traits + t];
                se[n] = persons->sd[n * model->traits + t];
            }
    }
    if (model_is_mixture(model))
        table_add_memberships(table, persons, model->classes);
    for (size_t n = 0; n < data->persons; n++)
        if (!persons->answered[n])
            table_column(table, "note", COLUMN_TEXT)->texts[n] = "no answers";
    persons_free(persons);
    return table;
}

static bool has_classes(const void *fit)
{
    return ((const struct fit *)fit)->model->classes > 1;
}

static bool has_facets(const void *fit)
{
    return ((const struct fit *)fit)->model->ratings;
}

static bool has_one_class(const void *fit)
{
    return !has_classes(fit);
}

static bool is_maximum(const void *fit)
{
    return !((const struct fit *)fit)->chains;
}

static bool has_smaller_fits(const void *fit)
{
    return is_maximum(fit) && ((const struct fit *)fit)->search->smaller_fits > 0;
}

const struct table_maker fit_tables[] = {
    {"items", "each item's parameters under each rater", make_items, true, has_facets},
    {"items", "each item's parameters", .make = make_items},
    {"traits", "means, variances and loadings", .make = make_traits},
    {"classes", "each class's share, mean and variance", make_classes, .applies = has_classes},
    {"classes", "the one class's mean and variance", make_classes, true, has_one_class},
    {"persons", "each person's posterior mean and SD, and class probabilities", make_persons,
     .on_request = true},
    {"intercepts", "the items in slope-intercept form", make_intercepts, .on_request = true},
    {"parameters", "every estimated parameter, with its 95% interval", make_parameters, true, is_maximum},
    {"class_counts", "the same model with each smaller number of classes", make_class_counts, true,
     has_smaller_fits},
    {"starts", "where each starting point led", make_starts, .on_request = true},
    {0},
};
