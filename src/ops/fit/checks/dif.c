/* Differential item functioning, between latent classes and between known groups. */
#include "ops/fit/checks/diagnostics.h"

#include "estimate/checks/design_effect.h"
#include "estimate/checks/group_dif.h"
#include "estimate/checks/mantel.h"

#include <math.h>

/* Differences that matter: in difficulty (Wang 2008), and in expected score as a share of the item's range
 * (Dorans and Holland 1993). */
static const double LARGE_DIFFICULTY = 0.5, LARGE_SCORE = 0.1, NEGLIGIBLE_SCORE = 0.05;

struct contrast {
    size_t item;
    const char *parameter, *test, *note;
    size_t class, versus;
    bool of_difficulty;
    struct estimate effect;
    double slope_effect, chi_square, df;
    struct score_difference score;
};

/* Latent classes go by difficulty, as their literature does, unless the item is too flat for that to matter.
 */
static const char *size_of(const struct fit_diagnostics *diagnostics, const struct contrast *contrast)
{
    const struct model *model = diagnostics->fit->model;
    double share = contrast->score.distance /
                   item_points(&model->item[contrast->item], model->item[contrast->item].categories - 1);
    if (model->group && !diagnostics->by_name)
        return isnan(share) ? NULL : share > LARGE_SCORE ? "large" : "small";
    if (!contrast->of_difficulty || isnan(contrast->effect.value))
        return NULL;
    bool matters = diagnostics->by_name || share > NEGLIGIBLE_SCORE;
    return matters && fabs(contrast->effect.value) > LARGE_DIFFICULTY ? "large" : "small";
}

static void put_side(struct table *table, const struct model *model, const char *name, size_t class)
{
    if (model->group)
        table_put_text(table, name, model->group_labels[class]);
    else
        table_put_integer(table, name, (double)class + 1);
}

static void put_sides(struct table *table, const struct model *model, const struct contrast *contrast)
{
    put_side(table, model, model->group ? "group" : "class", contrast->class);
    put_side(table, model, "versus", contrast->versus);
}

/* The verdicts are filled in once every p is known. Columns that a table has no use for are left out. */
static void put_contrast(struct table *table, const struct fit_diagnostics *diagnostics,
                         struct contrast contrast)
{
    const struct model *model = diagnostics->fit->model;
    table_add_row(table);
    table_put_text(table, "item", model->item[contrast.item].name);
    table_put_text(table, "parameter", contrast.parameter);
    /* With several pairs an effect means nothing without its sides, so they come first on a narrow screen. */
    if (model->classes > 2)
        put_sides(table, model, &contrast);
    table_put_number(table, "effect", contrast.effect.value);
    table_column(table, "dif", COLUMN_FLAG);
    table_put_text(table, "size", size_of(diagnostics, &contrast));
    if (model->classes <= 2)
        put_sides(table, model, &contrast);
    const struct {
        const char *name;
        double number;
    } figures[] = {{"score_effect", diagnostics->by_name ? NAN : contrast.score.mean},
                   {"score_distance", diagnostics->by_name ? NAN : contrast.score.distance},
                   {"slope_effect", contrast.slope_effect},
                   {"se", contrast.effect.se},
                   {"lower", contrast.effect.lower},
                   {"upper", contrast.effect.upper},
                   {"chi_square", contrast.chi_square}};
    for (size_t f = 0; f < G_N_ELEMENTS(figures); f++)
        if (!isnan(figures[f].number))
            table_put_number(table, figures[f].name, figures[f].number);
    if (!isnan(contrast.chi_square)) {
        table_put_integer(table, "df", contrast.df);
        table_put_number(table, "p",
                         g_str_equal(contrast.test, "wald")
                             ? fit_wald_p(diagnostics->fit, contrast.chi_square, contrast.df)
                             : testing_chi_square_p(contrast.chi_square, contrast.df));
        table_put_number(table, "p_adjusted", NAN);
    }
    table_put_text(table, "test", contrast.test);
    if (contrast.note)
        table_put_text(table, "note", contrast.note);
}

static void put_difference(struct table *table, const struct fit_diagnostics *diagnostics, size_t i,
                           size_t slot, size_t class, size_t versus)
{
    const struct fit *fit = diagnostics->fit;
    const struct model *model = fit->model;
    size_t own = model_cell(model, class, slot), other = model_cell(model, versus, slot);
    struct slot_meaning meaning = model_slot(model, slot);
    /* Items are compared as they are reported, however they were estimated. */
    if (meaning.kind == KIND_INTERCEPT && !model->cross_loads)
        meaning.kind = KIND_DIFFICULTY;
    bool difficulty = meaning.kind == KIND_DIFFICULTY;
    if (model_cells_agree(model, own, other))
        return;
    struct estimate effect =
        fit_difference(fit, (struct quantity){own, difficulty}, (struct quantity){other, difficulty});
    g_autoptr(GString) parameter = g_string_new("");
    model_append_name(parameter, (struct slot_meaning){meaning.kind, meaning.other, .step = meaning.step},
                      -1);
    put_contrast(table, diagnostics,
                 (struct contrast){i, parameter->str, fit->chains ? "hpd" : "wald", flag_words[effect.flag],
                                   class, versus,
                                   !effect.flag && (difficulty || meaning.kind == KIND_INTERCEPT), effect,
                                   NAN, fit->chains ? NAN : pow(effect.value / effect.se, 2), 1,
                                   score_difference(model, fit->cell, i, class, versus)});
}

/* Classes are compared in every pair, and known groups with the first that took the item. */
static void put_differences(struct table *table, const struct fit_diagnostics *diagnostics, size_t i)
{
    const struct model *model = diagnostics->fit->model;
    const struct model_item *item = &model->item[i];
    size_t slots = item->slots, first = item_first_group(item);
    for (size_t s = 0; s < slots; s++)
        for (size_t versus = first; versus < (model->group ? first + 1 : model->classes); versus++)
            for (size_t class = versus + 1; class < model->classes; class ++)
                put_difference(table, diagnostics, i, item->slot + (s + item->slopes) % slots, class, versus);
}

static void put_tested(struct table *table, const struct fit_diagnostics *diagnostics, size_t i,
                       const struct group_dif *dif)
{
    const struct model *model = diagnostics->fit->model;
    const struct item_test *test = &dif->item[i];
    size_t first = item_first_group(&model->item[i]);
    for (size_t g = 0; g < model->classes; g++) {
        const struct group_effect *own = &test->effect[g];
        bool taken = item_was_taken(&model->item[i], g);
        if (g == first || !(taken || test->obstacle || diagnostics->by_name))
            continue;
        const char *note = test->obstacle ? test->obstacle
                           : taken        ? own->note
                                          : "some answer is never given in one group";
        put_contrast(table, diagnostics,
                     (struct contrast){i,
                                       "all",
                                       test->by_score ? "score" : "lr",
                                       note,
                                       g,
                                       first,
                                       true,
                                       {own->difficulty, NAN, NAN, NAN, FLAG_NONE},
                                       own->slope,
                                       test->chi_square,
                                       test->df,
                                       own->score});
        if (!diagnostics->by_name)
            table_put_flag(table, "anchor", test->anchor);
        if (dif->unequal_slopes)
            table_put_text(table, "slopes", "unequal");
    }
}

/* The test of a whole item is on each of its rows, and counts once. */
static bool repeats_test(const struct table *table, size_t row)
{
    return row > 0 && g_str_equal(table_text(table, "parameter", row), "all") &&
           g_str_equal(table_text(table, "item", row), table_text(table, "item", row - 1));
}

static void adjust_tests(struct table *table)
{
    double *p = table_find(table, "p")->numbers, *adjusted = table_find(table, "p_adjusted")->numbers;
    for (size_t row = 0; row < table->rows; row++)
        p[row] = repeats_test(table, row) ? NAN : p[row];
    table_adjust_p(table);
    for (size_t row = 1; row < table->rows; row++)
        if (repeats_test(table, row)) {
            p[row] = p[row - 1];
            adjusted[row] = adjusted[row - 1];
        }
}

static void judge_rows(struct table *table)
{
    if (table_find(table, "p"))
        adjust_tests(table);
    for (size_t row = 0; row < table->rows; row++) {
        double p = table_number(table, "p_adjusted", row), lower = table_number(table, "lower", row);
        double *dif = &table_find(table, "dif")->numbers[row];
        if (!isnan(p))
            *dif = p < DISCOVERY_RATE;
        else if (!isnan(lower))
            *dif = lower > 0 || table_number(table, "upper", row) < 0;
        if (*dif != 1)
            table_find(table, "size")->texts[row] = NULL;
    }
}

static struct table *make_dif(const void *component)
{
    SCRATCH(scratch);
    const struct fit_diagnostics *diagnostics = component;
    const struct model *model = diagnostics->fit->model;
    struct group_dif dif = {0};
    if (model->group && !(dif = group_dif_test(diagnostics->fit, diagnostics->by_name, &scratch)).item)
        return NULL;
    struct table *table = table_new(0);
    for (size_t i = 0; i < model->items; i++)
        if (dif.item && dif.item[i].effect)
            put_tested(table, diagnostics, i, &dif);
        else
            put_differences(table, diagnostics, i);
    judge_rows(table);
    return table;
}

static struct table *make_mantel_haenszel(const void *component)
{
    SCRATCH(scratch);
    const struct fit_diagnostics *diagnostics = component;
    const struct dataset *data = diagnostics->fit->data;
    const struct model *model = diagnostics->fit->model;
    const int32_t *group = dataset_groups(data, model);
    double *weight = diagnostics->by_name ? testing_weights(data, &scratch)
                                          : testing_weights_within(data, group, model->classes, &scratch);
    double design_effect = dif_design_effect(diagnostics->fit->search);
    for (size_t n = 0; n < data->persons; n++)
        weight[n] /= design_effect;
    size_t focals = model->classes - 1;
    g_autofree struct mantel *tests = g_new(struct mantel, focals * model->items);
    mantel_test(data, weight, group, model->classes, tests);
    struct table *table = table_new(0);
    for (size_t row = 0; row < focals * model->items; row++) {
        struct mantel test = tests[row];
        table_add_row(table);
        table_put_text(table, "item", model->item[row / focals].name);
        table_put_number(table, "delta", mantel_delta(test));
        table_put_text(table, "grade", NULL);
        table_put_number(table, "p_adjusted", NAN);
        put_side(table, model, "group", row % focals + 1);
        put_side(table, model, "versus", 0);
        table_put_number(table, "odds_ratio", test.odds_ratio);
        table_put_number(table, "se_log_odds", test.log_se);
        table_put_number(table, "chi_square", test.chi_square);
        table_put_number(table, "p", test.p);
        table_put_integer(table, "n", test.people);
        if (isnan(test.odds_ratio))
            table_put_text(table, "note",
                           test.people > 0 ? "too little variation" : "the groups share no score on a form");
    }
    table_adjust_p(table);
    for (size_t row = 0; row < table->rows; row++)
        table_find(table, "grade")->texts[row] =
            mantel_grade(tests[row], table_number(table, "p_adjusted", row) < DISCOVERY_RATE);
    return table;
}

/* For a sampled mixture this table is the finding, and costs little. */
static bool is_sampled_mixture(const void *component)
{
    return diagnostics_is_mixture(component) && diagnostics_has_draws(component);
}

static bool has_other_classes(const void *component)
{
    return diagnostics_has_classes(component) && !is_sampled_mixture(component);
}

const struct table_maker dif_tables[] = {
    {"dif", "how the items differ between classes", make_dif, false, is_sampled_mixture},
    {"dif", "how the items differ between classes or groups", make_dif, true, has_other_classes},
    {"mantel_haenszel", "DIF among people with the same sum score", make_mantel_haenszel, true,
     diagnostics_has_groups},
    {0},
};
