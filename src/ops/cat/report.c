#include "base/text.h"
#include "ops/bank/blueprint.h"
#include "ops/bank/source.h"
#include "ops/cat/constraints.h"

/* Bands of true ability, in the prior's standard deviations: half a unit wide, with open ends. */
enum { BANDS = 11 };

/* Sums over people, for one trait. */
struct recovery {
    double count, length, theta, truth, theta_square, truth_square, product, se, naive_se;
};

static void recovery_add(struct recovery *sum, const struct cat_run *run, size_t n, size_t trait)
{
    size_t traits = run->design->bank->traits;
    const struct cat_record *record = &run->record[n];
    double theta = record->theta[trait],
           truth = run->people.truth ? run->people.truth[n * traits + trait] : NAN;
    sum->count++;
    sum->length += (double)record->length;
    sum->theta += theta;
    sum->truth += truth;
    sum->theta_square += theta * theta;
    sum->truth_square += truth * truth;
    sum->product += theta * truth;
    sum->se += record->theta[traits + trait];
    sum->naive_se += record->theta[2 * traits + trait];
}

static void put_errors(struct table *table, const struct recovery *sum)
{
    table_put_number(table, "rmse",
                     sqrt((sum->theta_square - 2 * sum->product + sum->truth_square) / sum->count));
    table_put_number(table, "bias", (sum->theta - sum->truth) / sum->count);
    table_put_number(table, "se", sum->se / sum->count);
}

static double correlation(const struct recovery *sum)
{
    double n = sum->count, truth_spread = sum->truth_square - sum->truth * sum->truth / n;
    double spreads = (sum->theta_square - sum->theta * sum->theta / n) * truth_spread;
    bool varies = spreads > 0 && truth_spread > 1e-9 * sum->truth_square;
    return varies ? (sum->product - sum->theta * sum->truth / n) / sqrt(spreads) : NAN;
}

/* Where rules are compared, every row starts with its rule. */
static void add_row(struct table *table, const struct cat_trial *trial, const struct cat_run *run)
{
    table_add_row(table);
    if (trial->arms > 1)
        table_put_text(table, "rule", run->design->rule->name);
}

typedef void row_maker(struct table *table, const struct cat_trial *trial, const struct cat_run *run);

static struct table *for_each_rule(const struct cat_trial *trial, row_maker *add_rows)
{
    struct table *table = table_new(0);
    for (size_t a = 0; a < trial->arms; a++)
        add_rows(table, trial, trial->arm[a].run);
    return table;
}

static void add_recovery(struct table *table, const struct cat_trial *trial, const struct cat_run *run)
{
    for (size_t t = 0; t < run->design->bank->traits; t++) {
        struct recovery sum = {0};
        for (size_t n = 0; n < run->done; n++)
            recovery_add(&sum, run, n, t);
        add_row(table, trial, run);
        table_put_text(table, "trait", run->design->bank->trait[t]);
        table_put_number(table, "r", correlation(&sum));
        put_errors(table, &sum);
        if (run->design->bank->traits > 1)
            table_put_number(table, "ose", sum.naive_se / sum.count);
    }
}

static void add_abilities(struct table *table, const struct cat_trial *trial, const struct cat_run *run)
{
    const struct population *prior = &run->design->prior;
    for (size_t t = 0; t < prior->traits; t++) {
        struct recovery band[BANDS] = {0};
        for (size_t n = 0; n < run->done; n++) {
            double theta =
                run->people.truth ? run->people.truth[n * prior->traits + t] : run->record[n].theta[t];
            double at = round(2 * (theta - prior->mean[t]) / population_sd(prior, t)) + (BANDS - 1) / 2.0;
            recovery_add(&band[(size_t)CLAMP(at, 0, BANDS - 1)], run, n, t);
        }
        for (const struct recovery *sum = band; sum < band + BANDS; sum++) {
            if (sum->count == 0)
                continue;
            add_row(table, trial, run);
            table_put_text(table, "trait", run->design->bank->trait[t]);
            table_put_number(table, "theta", (run->people.truth ? sum->truth : sum->theta) / sum->count);
            table_put_integer(table, "n", sum->count);
            put_errors(table, sum);
            table_put_number(table, "length", sum->length / sum->count);
        }
    }
}

static void add_lengths(struct table *table, const struct cat_trial *trial, const struct cat_run *run)
{
    for (size_t length = 1, longest = cat_run_longest(run); length <= longest; length++)
        for (size_t t = 0; t < run->design->bank->traits; t++) {
            add_row(table, trial, run);
            table_put_integer(table, "length", (double)length);
            table_put_text(table, "trait", run->design->bank->trait[t]);
            table_put_number(table, "rmse", cat_run_rmse(run, length, t));
            table_put_number(table, "se", cat_run_se(run, length, t));
        }
}

static void add_exposure(struct table *table, const struct cat_trial *trial, const struct cat_run *run)
{
    const struct cat_design *design = run->design;
    for (size_t i = 0; i < design->bank->items; i++) {
        add_row(table, trial, run);
        table_put_text(table, "item", design->bank->item[i].name);
        if (design->bank->item[i].group)
            table_put_text(table, "group", design->bank->item[i].group);
        table_put_integer(table, "n", (double)run->given[i]);
        table_put_number(table, "rate", (double)run->given[i] / (double)run->done);
        if (design->acceptance)
            table_put_number(table, "acceptance", design->acceptance[i]);
        if (run->eligible)
            table_put_number(table, "eligible", (double)run->eligible[i] / (double)run->done);
    }
}

static void put_id(struct table *table, const struct cat_trial *trial, size_t n)
{
    const struct dataset *dataset = trial->data ? result_component(trial->data, "dataset") : NULL;
    size_t row = cat_people_row(&trial->people, n);
    if (dataset && dataset->id)
        table_put_text(table, "id", dataset->id[row]);
    else
        table_put_integer(table, "id", (double)row + 1);
}

static void add_persons(struct table *table, const struct cat_trial *trial, const struct cat_run *run)
{
    const struct cat_design *design = run->design;
    g_autoptr(GString) items = g_string_new("");
    for (size_t n = 0; n < run->done; n++) {
        const struct cat_record *record = &run->record[n];
        g_string_truncate(items, 0);
        for (size_t step = 0; step < record->length; step++)
            g_string_append(g_string_append(items, step ? " " : ""),
                            design->bank->item[record->response[step].item].name);
        add_row(table, trial, run);
        put_id(table, trial, n);
        cat_put_estimates(table, design->bank, record->theta);
        if (design->bank->traits > 1)
            cat_put_traits(table, design->bank, "ose", record->theta + 2 * design->bank->traits);
        if (run->people.truth)
            cat_put_traits(table, design->bank, "true", run->people.truth + n * design->bank->traits);
        table_put_integer(table, "length", (double)record->length);
        table_put_text(table, "stop", cat_stop_names[record->stop]);
        if (isfinite(design->cut))
            table_put_text(table, "decision",
                           record->theta[design->main_trait] >= design->cut ? "above" : "below");
        table_put_text(table, "note",
                       record->length == 0 ? "no answers: the prior"
                       : record->stand_in  ? "no finite estimate: MAP stands in"
                                           : NULL);
        table_put_text(table, "items", items->str);
    }
}

/* Only the answers were kept, and the estimates follow from them. */
static void add_steps(struct table *table, const struct cat_trial *trial, const struct cat_run *run)
{
    struct cat_test *test = cat_test_new(run->design);
    for (size_t n = 0; n < run->done; n++) {
        cat_run_seat(run, n, test);
        for (const struct cat_response *response = run->record[n].response;
             test->count < run->record[n].length; response++) {
            cat_test_answer(test, response->item, response->score);
            add_row(table, trial, run);
            put_id(table, trial, n);
            cat_put_step(table, test, test->count);
        }
    }
    cat_test_free(test);
}

static void put_accuracy(struct table *table, const struct cat_run *run)
{
    const struct cat_design *design = run->design;
    size_t trait = design->main_trait, right = 0;
    for (size_t n = 0; n < run->done; n++)
        right += (run->record[n].theta[trait] >= design->cut) ==
                 (run->people.truth[n * design->bank->traits + trait] >= design->cut);
    table_put_number(table, "accuracy", (double)right / (double)run->done);
}

/* Overlap is the share of one person's items that another, taken at random, also had. */
static void put_figures(struct table *table, const struct cat_run *run)
{
    const struct cat_design *design = run->design;
    double given = 0, pairs = 0, most = 0, unused = 0, people = (double)run->done;
    for (size_t i = 0; i < design->bank->items; i++) {
        double count = (double)run->given[i];
        given += count;
        pairs += count * (count - 1);
        most = fmax(most, count);
        unused += count == 0;
    }
    table_put_number(table, "mean_length", given / people);
    table_put_number(table, "rmse", cat_run_rmse(run, cat_design_length(design), design->main_trait));
    table_put_number(table, "max_exposure", most / people);
    table_put_number(table, "overlap", pairs / (given * (people - 1)));
    table_put_integer(table, "unused", unused);
    if (design->blueprint)
        table_put_integer(table, "violations", (double)cat_run_violations(run));
    if (isfinite(design->cut) && run->people.truth)
        put_accuracy(table, run);
}

static void add_rule(struct table *table, G_GNUC_UNUSED const struct cat_trial *trial,
                     const struct cat_run *run)
{
    table_add_row(table);
    table_put_text(table, "rule", run->design->rule->name);
    put_figures(table, run);
}

#define TABLE_FOR_EACH_RULE(name)                                                                            \
    static struct table *make_##name(const void *trial)                                                      \
    {                                                                                                        \
        return for_each_rule(trial, add_##name);                                                             \
    }

TABLE_FOR_EACH_RULE(rule)
TABLE_FOR_EACH_RULE(recovery)
TABLE_FOR_EACH_RULE(abilities)
TABLE_FOR_EACH_RULE(lengths)
TABLE_FOR_EACH_RULE(exposure)
TABLE_FOR_EACH_RULE(persons)
TABLE_FOR_EACH_RULE(steps)

static bool has_several_rules(const void *trial)
{
    return ((const struct cat_trial *)trial)->arms > 1;
}

const struct table_maker cat_trial_tables[] = {
    {"rules", "each rule's length, error on the main trait, exposure and overlap", make_rule,
     .applies = has_several_rules},
    {"recovery", "how well each trait was recovered", .make = make_recovery},
    {"abilities", "error and length in bands of true ability, or of the estimate", make_abilities,
     .on_request = true},
    {"lengths", "error against the number of items", make_lengths, .on_request = true},
    {"exposure", "how often each item was given", make_exposure, .on_request = true},
    {"persons", "each person's estimates, items and reason for stopping", make_persons, .on_request = true},
    {"steps", "every answer, and the estimates after it", make_steps, .on_request = true},
    {0},
};

static void add_notes(struct result *result, const struct cat_run *run)
{
    const struct cat_design *design = run->design;
    size_t stops[CAT_STOPS] = {0}, stand_ins = 0, overexposed = 0;
    for (size_t i = 0; i < design->bank->items; i++)
        overexposed += run->given[i] > run->ceiling;
    for (size_t n = 0; n < run->done; n++) {
        stops[run->record[n].stop]++;
        stand_ins += run->record[n].stand_in;
    }
    const char *rule = design->rule->name;
    if (stops[CAT_STOP_POOL])
        result_note(result, "With %s, the pool ran out in %zu of %zu tests.", rule, stops[CAT_STOP_POOL],
                    run->done);
    if (stops[CAT_STOP_LENGTH] && (design->target_se || isfinite(design->cut)))
        result_note(result, "With %s, %zu of %zu tests reached max_items (%zu) before their target.", rule,
                    stops[CAT_STOP_LENGTH], run->done, design->max_items);
    if (overexposed)
        result_note(result, "With %s, %zu item%s passed max_exposure, because some tests had no others left.",
                    rule, overexposed, text_plural(overexposed));
    if (design->blueprint && cat_run_violations(run))
        result_note(result,
                    "With %s, some tests break the blueprint, which the items that those people answered "
                    "cannot meet.",
                    rule);
    if (stand_ins)
        result_note(result, "With %s, %zu of %zu people have no finite %s estimate, so MAP stands in.", rule,
                    stand_ins, run->done, method_names[design->method]);
}

struct result *cat_trial_report(struct cat_trial *trial)
{
    const struct cat_run *run = trial->arm->run;
    struct result *result =
        result_new("cat", "%zu adaptive test%s from %s, %s %s", run->done, text_plural(run->done),
                   run->design->bank->name, trial->arms > 1 ? "under each" : "by",
                   trial->arms > 1             ? "rule"
                   : run->design->panel.stages ? "modules"
                                               : run->design->rule->name);
    result_use_bank(result, trial->arm->setup.source);
    if (run->design->blueprint) {
        result_add_notes(result, trial->arm->setup.source->notes);
        result_note_unmatched(result, run->design->blueprint);
    }
    if (trial->data)
        result_add_notes(result, trial->data->notes);
    table_put_integer(result->summary, "persons", (double)run->done);
    if (trial->arms == 1) {
        put_figures(result->summary, run);
        table_put_text(result->summary, "rule",
                       run->design->panel.stages ? "multistage" : run->design->rule->name);
    }
    table_put_text(result->summary, "method", method_names[run->design->method]);
    table_put_integer(result->summary, "seed", (double)run->design->seed);
    for (size_t a = 0; a < trial->arms; a++)
        add_notes(result, trial->arm[a].run);
    if (run->done < trial->people.count)
        result_caution(result, "Stopped after %zu of %zu people.", run->done, trial->people.count);
    result->principal = trial->data && trial->arms == 1 ? "persons" : NULL;
    result_attach(result, "trial", trial, cat_trial_free, cat_trial_tables);
    result_attach(result, "panel", trial, NULL, cat_panel_tables);
    cat_trial_add_pictures(result, trial);
    return result;
}
