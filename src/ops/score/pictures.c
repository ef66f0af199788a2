/* The pictures of scores and gains. */
#include "model/layout.h"
#include "ops/score/scoring.h"

enum { POINTS = 161, BINS = 30, MAX_DOTS = 20000, MAX_CURVES = 12 };

static void spread_evenly(double *x, struct range range)
{
    for (size_t q = 0; q < POINTS; q++)
        x[q] = range.low + (range.high - range.low) * (double)q / (POINTS - 1);
}

static const char *name_person(struct plot *plot, const struct scoring *scoring, size_t person)
{
    return scoring->data->id ? scoring->data->id[person]
                             : arena_printf(&plot->arena, "person %zu", person + 1);
}

/* One person's answers, and what each method makes of them. */
struct person_estimates {
    struct equation equation[METHODS][MAX_OCCASIONS];
    struct ability ability[METHODS][MAX_OCCASIONS];
    struct range range;
};

static struct person_estimates *estimate_person(struct plot *plot, const struct scoring *scoring,
                                                size_t person)
{
    const struct sample *sample = &scoring->sample;
    struct person_estimates *estimates = ARENA_NEW(&plot->arena, struct person_estimates, 1);
    estimates->range = (struct range){INFINITY, -INFINITY};
    for (enum method method = 0; method < METHODS; method++) {
        sample_equations(sample, person, method, ARENA_NEW(&plot->arena, struct answer, sample->columns),
                         estimates->equation[method]);
        for (size_t o = 0; o < sample->occasions; o++) {
            struct ability ability = estimates->ability[method][o] =
                equation_solve(&estimates->equation[method][o]);
            double reach = 3 * fmin(ability.se, 1.2);
            estimates->range = (struct range){fmin(estimates->range.low, ability.theta - reach),
                                              fmax(estimates->range.high, ability.theta + reach)};
        }
    }
    return estimates;
}

/* The curve scaled to a top of 1, with a marker at the estimate, whose value joins the title. */
static void add_equation(struct plot *plot, const struct person_estimates *estimates, enum method method,
                         size_t occasion, const char *prefix)
{
    struct equation equation = estimates->equation[method][occasion];
    struct ability ability = estimates->ability[method][occasion];
    if (!equation.answers.count)
        return;
    const char *label = arena_printf(&plot->arena, "%s%s", prefix, method_names[method]);
    plot->title = ability.absence
                      ? arena_printf(&plot->arena, "%s  %s none", plot->title, label)
                      : arena_printf(&plot->arena, "%s  %s %.2f", plot->title, label, ability.theta);
    struct series curve = plot_add(plot, SERIES_LINE, label, POINTS);
    spread_evenly(curve.x, estimates->range);
    equation_trace(&equation, curve.x, POINTS, curve.y);
    /* Weights have no scale of their own, so they are drawn as if they averaged 1. */
    double top = range_of(curve.y, POINTS).high, weight = 0;
    for (size_t j = 0; j < equation.answers.count; j++)
        weight += equation_weight(&equation, j) / (double)equation.answers.count;
    for (size_t q = 0; q < POINTS; q++)
        curve.y[q] = exp((curve.y[q] - top) / weight);
    struct series marker = plot_add_companion(plot, SERIES_MARKERS, 1);
    marker.x[0] = ability.theta;
    marker.y[0] = ability.absence ? NAN : 1;
}

static void draw_likelihoods(struct plot *plot, const void *component, struct chosen_row chosen)
{
    static const enum method one[] = {METHOD_ML, METHOD_WLE, METHOD_TWLE, METHOD_IWLE, METHOD_MAP};
    const struct scoring *scoring = component;
    const struct person_estimates *estimates = estimate_person(plot, scoring, chosen.row);
    size_t occasions = scoring->sample.occasions;
    enum method main = scoring->scores->method;
    plot_title(plot, "%s:%s", name_person(plot, scoring, chosen.row),
               isfinite(estimates->range.low) ? "" : " no answers");
    plot->axis[ALONG_X].label = "ability";
    plot->axis[ALONG_Y].range = (struct range){0, 1};
    for (size_t m = 0; occasions == 1 && m < G_N_ELEMENTS(one); m++)
        add_equation(plot, estimates, one[m], 0, "");
    for (size_t o = 0; occasions > 1 && o < occasions; o++) {
        const char *prefix = arena_printf(&plot->arena, "%s ", scoring->label[o]);
        add_equation(plot, estimates, METHOD_ML, o, prefix);
        add_equation(plot, estimates, main == METHOD_ML || method_is_bayesian(main) ? METHOD_IWLE : main, o,
                     prefix);
    }
    for (size_t m = 0; m < scoring->methods; m++)
        for (size_t o = 0; o < occasions; o++) {
            const struct scores *scores = &scoring->scores[m];
            struct ability ability = scores_at(scores, chosen.row, o, false);
            if (!ability.absence &&
                (scores->method == METHOD_EAP || (scores->method == METHOD_MAP && occasions > 1)))
                plot_mark(plot, (struct mark){ALONG_X, ability.theta, .after = method_names[scores->method]});
        }
}

static double location_of(const struct bank_item *item)
{
    double sum = 0;
    for (int k = 0; k < item->shape.categories - 1; k++)
        sum -= item->shape.intercept[k];
    return sum / (item->shape.categories - 1) / *item->slope;
}

/* The title spells out the scores, with a full stop for a blank and a space between occasions. */
static void name_answers(struct plot *plot, const struct scoring *scoring, size_t person)
{
    g_autoptr(GString) text = g_string_new("");
    const struct sample *sample = &scoring->sample;
    for (const struct response_column *column = sample->column; column < sample->column + sample->columns;
         column++) {
        g_string_append(text, column == sample->column || column->occasion != column[-1].occasion ? " " : "");
        if (column->score[person] == SCORE_MISSING)
            g_string_append_c(text, '.');
        else
            g_string_append_printf(text, column->score[person] > 9 ? "(%d)" : "%d", column->score[person]);
    }
    plot_title(plot, "%s:%s", name_person(plot, scoring, person), text->str);
}

/* Each answer stands at its item's difficulty, as high as its share of the information. */
static void draw_answers(struct plot *plot, const void *component, struct chosen_row chosen)
{
    static const char *const kinds[] = {"wrong", "part", "right"};
    const struct scoring *scoring = component;
    const struct person_estimates *estimates = estimate_person(plot, scoring, chosen.row);
    size_t columns = scoring->sample.columns, place = 0;
    struct series marker[G_N_ELEMENTS(kinds)];
    for (size_t kind = 0; kind < G_N_ELEMENTS(kinds); kind++) {
        marker[kind] = plot_add(plot, SERIES_MARKERS, kinds[kind], columns);
        for (size_t c = 0; c < columns; c++)
            marker[kind].x[c] = marker[kind].y[c] = NAN;
    }
    name_answers(plot, scoring, chosen.row);
    plot->axis[ALONG_X].label = "difficulty";
    plot->axis[ALONG_Y] = (struct axis){"weight", .range = {0, NAN}};
    for (size_t o = 0; o < scoring->sample.occasions; o++) {
        struct ability at =
            estimates->ability[estimates->ability[METHOD_ML][o].absence ? METHOD_WLE : METHOD_ML][o];
        struct equation equation = equation_for(METHOD_IWLE, estimates->equation[METHOD_ML][o].answers, NULL,
                                                at.theta, (struct information_by_kind){0});
        double total = 0;
        for (size_t j = 0; j < equation.answers.count; j++)
            total += equation_weight(&equation, j);
        for (size_t j = 0; j < equation.answers.count; j++, place++) {
            const struct answer *answer = &equation.answers.answer[j];
            struct series *own = &marker[(bank_points(answer->item, answer->score) > 0) +
                                         (answer->score == answer->item->shape.categories - 1)];
            own->x[place] = location_of(answer->item);
            own->y[place] = equation_weight(&equation, j) / total;
            if (columns <= MAX_CURVES)
                plot_callout(plot, (struct callout){own->x[place], own->y[place],
                                                    arena_printf(&plot->arena, "%s=%s", answer->item->name,
                                                                 answer->item->codes[answer->score])});
        }
        if (!at.absence)
            plot_mark(plot, (struct mark){ALONG_X, at.theta,
                                          .after = scoring->label ? scoring->label[o] : "ability"});
    }
}

/* As in Figures 1 and 2 of Xue, Lu and Zhang (2021). A long test shows an even selection of its items. */
static void draw_weights(struct plot *plot, const void *component, G_GNUC_UNUSED struct chosen_row chosen)
{
    const struct sample *sample = &((const struct scoring *)component)->sample;
    const struct population *population = &sample->bank->population;
    size_t count = 0;
    while (count < sample->columns && sample->column[count].occasion == sample->column->occasion)
        count++;
    size_t stride = (count + MAX_CURVES - 1) / MAX_CURVES;
    double theta[POINTS], total[POINTS] = {0}, reach = 4 * population_sd(population, 0);
    spread_evenly(theta, (struct range){*population->mean - reach, *population->mean + reach});
    for (size_t pass = 0; pass < 2; pass++)
        for (size_t c = 0; c < count; c += pass ? stride : 1) {
            const struct bank_item *item = &sample->bank->item[sample->column[c].item];
            struct series curve = pass ? plot_add(plot, SERIES_LINE, item->name, POINTS) : (struct series){0};
            for (size_t q = 0; q < POINTS; q++) {
                double information =
                    *item->slope * *item->slope * bank_information(item, *item->slope * theta[q]);
                if (pass) {
                    curve.x[q] = theta[q];
                    curve.y[q] = information / total[q];
                } else {
                    total[q] += information;
                }
            }
        }
    plot_title(plot, "Weight against ability, %u of %zu items", plot->series->len, count);
    plot->tagged = true;
    plot->axis[ALONG_X].label = "ability";
    plot->axis[ALONG_Y] = (struct axis){"weight", .range = {0, NAN}};
}

static const char *name_score(struct plot *plot, const struct scoring *scoring, size_t index)
{
    const struct bank *bank = scoring->sample.bank;
    const char *trait = bank->traits > 1 ? bank->trait[index % bank->traits] : "";
    const char *occasion = scoring->label ? scoring->label[index / bank->traits] : "";
    return arena_printf(&plot->arena, "%s%s%s", trait, *trait && *occasion ? " " : "", occasion);
}

static void draw_distribution(struct plot *plot, const void *component,
                              G_GNUC_UNUSED struct chosen_row chosen)
{
    const struct scoring *scoring = component;
    const struct bank *bank = scoring->sample.bank;
    size_t traits = bank->traits, persons = scoring->sample.persons;
    bool gains = scoring->sample.occasions > 1;
    size_t first = gains ? traits : 0, count = MIN(scoring->scores->width - first, MAX_CURVES);
    plot_title(plot, "The distribution of %s, by %s", gains ? "gains" : "scores",
               method_names[scoring->scores->method]);
    plot->axis[ALONG_X].label = gains ? "gain" : "ability";
    SCRATCH(scratch);
    double *value = ARENA_NEW(&scratch, double, persons);
    struct observations sample = {value, persons, dataset_weights(scoring->data, &scratch)};
    for (size_t index = first; index < first + count; index++) {
        for (size_t n = 0; n < persons; n++)
            value[n] = scores_at(scoring->scores, n, index, gains).theta;
        struct range range = range_of(value, persons);
        if (count > 1 && range.high > range.low)
            plot_add_density(plot, name_score(plot, scoring, index), sample);
        else if (isfinite(range.low))
            plot_add_histogram(plot, NULL, sample, (struct range){range.low - 0.05, range.high + 0.05}, BINS);
    }
    if (gains)
        plot_mark(plot, (struct mark){ALONG_X, 0, "loss", .after = "gain"});
}

static void draw_gains(struct plot *plot, const void *component, struct chosen_row chosen)
{
    const struct scoring *scoring = component;
    size_t persons = scoring->sample.persons, stride = (persons + MAX_DOTS - 1) / MAX_DOTS;
    size_t dots = (persons + stride - 1) / stride, traits = scoring->scores->traits,
           links = scoring->scores->width - traits;
    struct series cloud[] = {plot_add(plot, SERIES_POINTS, "within error", dots * links),
                             plot_add(plot, SERIES_POINTS, "reliable", dots * links)};
    struct series own = plot_add(plot, SERIES_MARKERS, name_person(plot, scoring, chosen.row), links);
    for (size_t o = 0; o < links; o++) {
        for (size_t d = 0; d < dots; d++) {
            struct ability gain = scores_at(scoring->scores, d * stride, o + traits, true);
            for (int kind = 0; kind < 2; kind++) {
                cloud[kind].x[o * dots + d] = scores_at(scoring->scores, d * stride, o % traits, false).theta;
                cloud[kind].y[o * dots + d] = gain_is_reliable(gain) == kind ? gain.theta : NAN;
            }
        }
        own.x[o] = scores_at(scoring->scores, chosen.row, o % traits, false).theta;
        own.y[o] = scores_at(scoring->scores, chosen.row, o + traits, true).theta;
    }
    plot_title(plot, "Gain against initial ability");
    plot->axis[ALONG_X].label = "initial ability";
    plot->axis[ALONG_Y].label = "gain";
    plot_mark(plot, (struct mark){ALONG_Y, .at = 0});
}

static bool has_one_trait(const void *scoring)
{
    return ((const struct scoring *)scoring)->sample.bank->traits == 1;
}

static bool has_gains(const void *scoring)
{
    return ((const struct scoring *)scoring)->sample.occasions > 1;
}

const struct picture_maker scoring_pictures[] = {
    {"likelihoods", "one person's likelihood and weighted likelihoods, with each estimate marked", "persons",
     draw_likelihoods, true, has_one_trait},
    {"answers", "one person's answers, by difficulty and by their weight in iwle", "persons", draw_answers,
     true, has_one_trait},
    {"gains", "gain against initial ability; error in the first score tilts it downward", "persons",
     draw_gains, true, has_gains},
    {"distribution", "how the scores, or the gains, are spread", "persons methods occasions",
     .draw = draw_distribution},
    {"weights", "each item's share of the information, against ability", "persons methods conversion drift",
     draw_weights, false, has_one_trait},
    {0},
};
