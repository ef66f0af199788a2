#include "ops/score/scoring.h"

#include "base/memory.h"
#include "base/outside.h"
#include "base/text.h"
#include "data/crossing.h"
#include "ops/score/levels.h"

#include <string.h>

const struct option scoring_options[] = {
    {"bank", OPTION_SOURCE, .help = "The items' parameters: a bank file, a JSON model or a fit."},
    {"method", OPTION_LIST, .choices = method_names,
     .help = "One or several of wle, ml, map, eap, twle and iwle. Unless given, wle; for several traits or "
             "latent classes, eap."},
    {"prior", OPTION_TEXT, .advanced = true,
     .help = "For map and eap on one trait, in place of the bank's population: normal(MEAN,SD) or "
             "uniform(LOW,HIGH)."},
    {0},
};

static void release_scoring(void *component)
{
    struct scoring *scoring = component;
    persons_free(scoring->persons);
    arena_clear(&scoring->arena);
    g_free(scoring);
}

struct scoring *result_add_scoring(struct result *result)
{
    struct scoring *scoring = g_new0(struct scoring, 1);
    scoring->by_name = outside_rules() == RULES_BY_NAME;
    result_attach(result, "scoring", scoring, release_scoring, NULL);
    return scoring;
}

static bool choose_methods(struct scoring *scoring, const struct request *request, struct error *error)
{
    bool plain = scoring->sample.bank->traits == 1 && !scoring_is_mixture(scoring);
    unsigned seen = 0;
    for (const char *const *word = request_words(request, "method"); *word; word++) {
        enum method method = 0;
        while (method < METHODS && g_ascii_strcasecmp(method_names[method], *word) != 0)
            method++;
        if (method == METHODS)
            return fail_usage(error, "method cannot be \"%s\" (it takes: wle, ml, map, eap, twle or iwle).",
                              *word);
        if (scoring_is_mixture(scoring) && !method_is_bayesian(method))
            return fail(error, "%s is for one class, and %s has latent classes. Use map or eap.", *word,
                        scoring->sample.bank->name);
        if (!(seen & 1U << method))
            scoring->scores[scoring->methods++].method = method;
        seen |= 1U << method;
    }
    if (!scoring->methods)
        scoring->scores[scoring->methods++].method = plain ? METHOD_WLE : METHOD_EAP;
    return true;
}

static bool choose_prior(struct scoring *scoring, const char *text, struct error *error)
{
    g_auto(GStrv) part = g_strsplit_set(text, "(,)", -1);
    double first, second;
    bool formed = g_strv_length(part) == 4 && text_to_number(g_strstrip(part[1]), &first) &&
                  text_to_number(g_strstrip(part[2]), &second) && fabs(first) + fabs(second) < 1e6;
    bool normal = formed && g_ascii_strcasecmp(g_strstrip(part[0]), "normal") == 0 && second > 1e-6;
    if (!normal && !(formed && g_ascii_strcasecmp(part[0], "uniform") == 0 && second > first + 1e-6))
        return fail_usage(error, "prior cannot be \"%s\". Write normal(MEAN,SD), or uniform(LOW,HIGH).",
                          text);
    if (scoring->sample.bank->traits > 1 || scoring_is_mixture(scoring))
        return fail(error, "prior is for one trait and one class. %s brings its own population.",
                    scoring->sample.bank->name);
    struct population prior = normal ? population_of_one(&scoring->arena, first, second)
                                     : population_uniform(&scoring->arena, first, second);
    scoring->sample.prior = ARENA_COPY(&scoring->arena, &prior, 1);
    scoring->sample.correlated = false;
    return true;
}

static void note_prior(const struct scoring *scoring, struct result *result)
{
    const struct sample *sample = &scoring->sample;
    const struct population *prior = sample_prior(sample, 0);
    const char *each = sample->occasions > 1 ? " at each occasion, independently" : "";
    const char *whose = sample->prior                  ? "as given"
                        : sample->bank->own_population ? "the bank's population"
                                                       : "since the bank states no population";
    if (sample->correlated)
        result_note(result, "Prior: the calibrated population, in which the occasions are correlated.");
    else if (prior->reach > 0)
        result_note(result, "Prior: uniform from %g to %g%s. A mode may lie at either end.",
                    *prior->mean - prior->reach, *prior->mean + prior->reach, each);
    else if (sample->bank->traits == 1 && (sample->bank->classes == 1 || sample->prior))
        result_note(result, "Prior: normal with mean %.4g and SD %.4g%s, %s.", *prior->mean,
                    population_sd(prior, 0), each, whose);
    else
        result_note(result, "Prior: %s.",
                    sample->bank->own_population ? "the model's population"
                                                 : "independent standard normal traits");
}

static bool check_memory(const struct scoring *scoring, struct error *error)
{
    const struct sample *sample = &scoring->sample;
    /* Each number is held once as found, and once more in its table. */
    size_t each = 2 * (scoring->methods * sizeof(struct ability) + scoring->plausible * sizeof(double));
    return memory_allows((double)(sample->persons * sample->occasions * sample->bank->traits * each),
                         "These scores",
                         "Ask for fewer plausible values or methods, or score the file in parts.", error);
}

static bool items_differ(const struct bank *bank)
{
    for (size_t i = 0; i < bank->items; i++)
        if (bank_item_differs(bank, i))
            return true;
    return false;
}

static bool assign_groups(struct scoring *scoring, struct error *error)
{
    const struct dataset *data = scoring->data;
    const struct model *model = scoring->sample.bank->model;
    bool needed = scoring->plausible && !scoring->sample.prior;
    for (size_t m = 0; m < scoring->methods; m++)
        needed |= method_is_bayesian(scoring->scores[m].method) && !scoring->sample.prior;
    if (!model || !model->group || !(needed || items_differ(scoring->sample.bank)))
        return true;
    const struct covariate *group = dataset_crossed(data, model->group, &scoring->arena);
    uint8_t *class_of = ARENA_NEW(&scoring->arena, uint8_t, data->persons);
    scoring->sample.class_of = class_of;
    for (size_t n = 0; n < data->persons; n++) {
        const char *own = group && group->level[n] >= 0 ? group->labels[group->level[n]] : "";
        class_of[n] = bank_find_group(scoring->sample.bank, own);
        if (class_of[n] == model->classes)
            return fail(error,
                        "%s differs by %s, and person %zu of %s has \"%s\" there. Give everyone one of its "
                        "groups, such as %s, in a column of that name.",
                        scoring->sample.bank->name, model->group, n + 1, data->name, own,
                        *model->group_labels);
    }
    return true;
}

bool scoring_configure(struct scoring *scoring, const struct request *request, struct result *result,
                       struct error *error)
{
    const struct bank *bank = scoring->sample.bank;
    const char *prior = request_text(request, "prior");
    if (!choose_methods(scoring, request, error) || (prior && !choose_prior(scoring, prior, error)) ||
        !request_scale(request, bank, &scoring->scale, &scoring->arena, error) ||
        !check_memory(scoring, error) || !assign_groups(scoring, error))
        return false;
    if (scoring->scale.cuts && bank->traits * bank->classes > 1)
        return fail_usage(error, "Cut scores are for one trait and one class, and %s has several.",
                          bank->name);
    if (!request_given(request, "scale"))
        result_note_scale(result, &scoring->scale);
    bool bayesian = scoring->plausible > 0;
    for (size_t m = 0; m < scoring->methods; m++)
        bayesian |= method_is_bayesian(scoring->scores[m].method);
    if (bayesian)
        note_prior(scoring, result);
    return bayesian || !prior ||
           fail_usage(error, "Only map and eap use a prior. Set method to one of them.");
}

struct ability scores_at(const struct scores *scores, size_t person, size_t index, bool gain)
{
    size_t at = person * scores->width + index;
    struct ability now = scores->ability[at];
    if (!gain || now.absence)
        return now;
    struct ability before = scores->ability[at - scores->traits];
    double variance =
        now.se * now.se + before.se * before.se - (scores->covariance ? 2 * scores->covariance[at] : 0);
    return before.absence ? before
                          : (struct ability){now.theta - before.theta, sqrt(fmax(variance, 0)), ABSENCE_NONE};
}

struct score_summary scoring_summarize(const struct scoring *scoring, const struct scores *scores,
                                       size_t index, bool gain)
{
    struct score_summary summary = {0};
    const struct dataset *data = scoring->data;
    double total = 0, squares = 0, errors = 0;
    for (size_t n = 0; n < scoring->sample.persons; n++) {
        struct ability ability = scores_at(scores, n, index, gain);
        if (ability.absence)
            continue;
        double count = dataset_count(data, n), weight = count * (data->weight ? data->weight[n] : 1);
        double distance = ability.theta - summary.mean;
        summary.scored += count;
        summary.up += count * (gain_is_reliable(ability) && ability.theta > 0);
        summary.down += count * (gain_is_reliable(ability) && ability.theta < 0);
        summary.mean += weight > 0 ? distance * weight / (total += weight) : 0;
        squares += weight * distance * (ability.theta - summary.mean);
        errors += weight * ability.se * ability.se;
    }
    double variance = summary.scored > 1 ? squares / total * summary.scored / (summary.scored - 1) : NAN;
    double error = errors / total;
    summary.mean = total > 0 ? summary.mean : NAN;
    summary.sd = sqrt(variance);
    summary.rms_se = sqrt(error);
    /* Shrunken estimates vary less than the truth by their error, and the others more. A uniform prior
     * shrinks nothing. */
    bool shrunken = method_is_bayesian(scores->method) && !(sample_prior(&scoring->sample, 0)->reach > 0);
    summary.reliability = !(variance > 0) ? NAN
                          : shrunken      ? variance / (variance + error)
                                          : fmax(1 - error / variance, 0);
    return summary;
}

static void note_absences(const struct scoring *scoring, struct result *result)
{
    const struct scores *scores = scoring->scores;
    size_t infinite = 0;
    for (size_t n = 0; n < scoring->sample.persons; n++) {
        bool lacks = false;
        for (size_t w = 0; w < scores->width; w++)
            lacks |= scores_at(scores, n, w, false).absence > ABSENCE_NO_ANSWERS;
        infinite += lacks;
    }
    if (infinite)
        result_note(result,
                    "%zu row%s no finite %s estimate, and the note says why. wle, map and eap give one.",
                    infinite, infinite == 1 ? " has" : "s have", method_names[scores->method]);
}

/* Without a prior, nothing places a trait that has no items of its own. */
static void note_bare_traits(const struct scoring *scoring, struct result *result)
{
    const struct bank *bank = scoring->sample.bank;
    size_t m = 0, bare = bank_bare_trait(bank);
    while (m < scoring->methods && method_is_bayesian(scoring->scores[m].method))
        m++;
    if (m < scoring->methods && bare < bank->traits)
        result_note(result, "No item loads on %s itself, so %s cannot estimate it. map and eap can.",
                    bank->trait[bare], method_names[scoring->scores[m].method]);
}

void scoring_report(const struct scoring *scoring, struct result *result)
{
    struct score_summary first = scoring_summarize(scoring, scoring->scores, 0, false);
    double people = 0;
    for (size_t n = 0; n < scoring->sample.persons; n++)
        people += dataset_count(scoring->data, n);
    table_put_text(result->summary, "method", method_names[scoring->scores->method]);
    table_put_integer(result->summary, "persons", people);
    table_put_number(result->summary, "reliability", first.reliability);
    if (scoring->scores->traits > 1 && !scoring->by_name)
        table_put_text(result->summary, "reliability_of", *scoring->sample.bank->trait);
    note_absences(scoring, result);
    note_bare_traits(scoring, result);
    for (size_t m = 0; m < scoring->methods; m++)
        if (scoring->scores[m].method == METHOD_IWLE)
            result_note(result,
                        "iwle weighs each answer by its item's information, so equal totals from different "
                        "patterns get different scores%s.",
                        scoring->sample.occasions > 1 ? ", and can show a gain" : "");
    result->principal = "persons";
    result_attach(result, "scores", (void *)scoring, NULL, scoring_tables);
    result_attach(result, "levels", (void *)scoring, NULL, level_tables);
    result_add_pictures(result, scoring, scoring_pictures);
    result_add_pictures(result, scoring, level_pictures);
}
