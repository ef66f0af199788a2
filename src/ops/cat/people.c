#include "base/outside.h"
#include "base/text.h"
#include "data/formats/formats.h"
#include "ops/bank/answers.h"
#include "ops/bank/rows.h"
#include "ops/cat/trial.h"
#include "ops/read.h"

enum { USUAL_SIMULEES = 1000, MAX_SIMULEES = 1000000, MAX_RESPONSES = 50000000, MAX_ABILITIES = 3000 };

/* A row with a count is tested that many times, since chance and exposure control treat its people
 * differently. */
static bool list_rows(struct cat_trial *trial, const struct dataset *dataset, struct error *error)
{
    double people = 0;
    for (size_t row = 0; row < dataset->persons; row++)
        people += dataset->count[row];
    if (people < 1 || people > MAX_SIMULEES)
        return fail(error, "The counts of %s come to %.0f people, and a run takes from 1 to %d.",
                    dataset->name, people, MAX_SIMULEES);
    size_t *rows = ARENA_NEW(&trial->arena, size_t, (size_t)people);
    trial->people.count = 0;
    for (size_t row = 0; row < dataset->persons; row++)
        for (size_t n = 0; n < (size_t)dataset->count[row]; n++)
            rows[trial->people.count++] = row;
    trial->people.row = rows;
    return true;
}

static bool read_responses(struct cat_trial *trial, const struct request *request, struct error *error)
{
    const struct cat_setup *setup = &trial->arm->setup;
    struct source responses = request_source(request, "responses");
    struct request *reading = request_copy(request);
    request_set_input(reading, responses.name, responses.result);
    trial->data = request_answers(reading, result_component(setup->source, "bank"), true, error);
    request_free(reading);
    if (!trial->data)
        return false;
    const struct dataset *dataset = result_component(trial->data, "dataset");
    const uint8_t **score = ARENA_NEW(&trial->arena, const uint8_t *, setup->design->bank->items);
    for (size_t j = 0; j < dataset->items; j++) {
        size_t i = cat_setup_find(setup, dataset->item[j].name, error);
        if (i == NO_ITEM)
            return false;
        if (score[i])
            return fail(error, "%s: %s is the second column to match item %s. Rename or exclude one.",
                        dataset->name, dataset->item[j].name, setup->design->bank->item[i].name);
        score[i] = dataset->item[j].score;
    }
    trial->people = (struct cat_people){dataset->persons, .score = score};
    return !dataset->count || list_rows(trial, dataset, error);
}

/* The column named for the trait, or failing that the one in its place. */
static const struct sheet_column *column_of_trait(const struct sheet *sheet, const struct bank *bank,
                                                  size_t trait)
{
    g_autofree char *long_name =
        bank->traits > 1 ? g_strconcat("theta_", bank->trait[trait], NULL) : g_strdup("theta");
    for (const struct sheet_column *column = sheet->column; column < sheet->column + sheet->columns; column++)
        if (g_ascii_strcasecmp(column->name, long_name) == 0 ||
            g_ascii_strcasecmp(column->name, bank->trait[trait]) == 0)
            return column;
    return sheet->columns == bank->traits ? &sheet->column[trait] : NULL;
}

static bool take_abilities(struct cat_trial *trial, const struct sheet *sheet, struct error *error)
{
    const struct bank *bank = trial->arm->setup.design->bank;
    double *truth = ARENA_NEW(&trial->arena, double, sheet->rows * bank->traits);
    if (trial->data && sheet->rows != trial->people.count)
        return fail(error, "%s has %zu simulees, but the responses are of %zu people.", sheet->name,
                    sheet->rows, trial->people.count);
    for (size_t t = 0; t < bank->traits; t++) {
        const struct sheet_column *column = column_of_trait(sheet, bank, t);
        if (!column)
            return fail(error, "%s has no column for the trait %s. Give it one column for each trait.",
                        sheet->name, bank->trait[t]);
        for (size_t n = 0; n < sheet->rows; n++)
            if (!(fabs(truth[n * bank->traits + t] = sheet_value(column, n)->number) < 1e6))
                return sheet_fail(sheet, n, column, error, "a true ability must be a number.");
    }
    trial->people.count = sheet->rows;
    trial->people.truth = truth;
    return true;
}

static bool read_abilities(struct cat_trial *trial, const struct request *request, struct error *error)
{
    struct sheet *sheet = request_sheet(request, "simulees", NULL, error);
    bool taken = sheet && take_abilities(trial, sheet, error);
    sheet_release(sheet);
    return taken;
}

static bool repeat_abilities(struct cat_trial *trial, const struct request *request, struct error *error)
{
    size_t traits = trial->arm->setup.design->bank->traits, count;
    double listed[MAX_ABILITIES];
    if (!request_numbers(request, "theta", MAX_ABILITIES, listed, &count, error))
        return false;
    if (count == 0 || count % traits)
        return fail_usage(error, "theta needs %zu number%s for each person.", traits, text_plural(traits));
    double *truth = ARENA_NEW(&trial->arena, double, (trial->people.count * traits));
    for (size_t cell = 0; cell < trial->people.count * traits; cell++)
        truth[cell] = listed[cell % count];
    trial->people.truth = truth;
    return true;
}

bool cat_trial_find_people(struct cat_trial *trial, const struct request *request, struct error *error)
{
    const struct cat_design *design = trial->arm->setup.design;
    struct source simulees = request_source(request, "simulees");
    double count;
    bool counted = !simulees.result && simulees.name && text_to_number(simulees.name, &count);
    if (!counted)
        count = USUAL_SIMULEES;
    bool listed = !counted && request_given(request, "simulees"),
         recorded = request_given(request, "responses");
    if (recorded ? counted || request_given(request, "theta") : listed && request_given(request, "theta"))
        return fail_usage(error,
                          "Give only one of responses, a count of simulees (with or without theta), and "
                          "a file of simulees. That file may also go with responses, as their truth.");
    const struct option *reading = recorded ? NULL : request_first_given(request, reading_options);
    if (reading && outside_rules() != RULES_BY_NAME)
        return fail_usage(error, "%s has no effect unless responses is given. Leave it out.", reading->name);
    if (count < 1 || count > MAX_SIMULEES || count != floor(count))
        return fail_usage(error, "simulees must be a whole number from 1 to %d.", MAX_SIMULEES);
    trial->people.count = (size_t)count;
    if ((recorded && !read_responses(trial, request, error)) ||
        (listed && !read_abilities(trial, request, error)))
        return false;
    if (trial->people.count * trial->arms * (cat_design_length(design) + 3 * design->bank->traits) >
        MAX_RESPONSES)
        return fail_usage(error,
                          "%zu tests of up to %zu items are over the limit of %d answers. Test fewer "
                          "people, or lower max_items.",
                          trial->people.count * trial->arms, cat_design_length(design), MAX_RESPONSES);
    return !request_given(request, "theta") || repeat_abilities(trial, request, error);
}
