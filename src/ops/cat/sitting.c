#include "ops/cat/sitting.h"

#include "base/outside.h"
#include "base/text.h"
#include "ops/bank/source.h"

#include <inttypes.h>
#include <string.h>

static struct cat_response *response_at(const struct cat_sitting *sitting, size_t step)
{
    return &g_array_index(sitting->responses, struct cat_response, step);
}

static void look_ahead(struct cat_sitting *sitting, size_t wanted)
{
    cat_choice_clear(&sitting->choice);
    sitting->choice = cat_explain(sitting->test, LISTED_CANDIDATES, wanted);
    sitting->prospect.item = NO_ITEM;
}

bool cat_sitting_go(struct cat_sitting *sitting, size_t answers)
{
    struct cat_test *test = sitting->test;
    if (answers > MIN(sitting->responses->len, cat_design_length(test->design)))
        return false;
    if (answers < test->count)
        cat_test_reset(test, test->person);
    while (test->count < answers)
        cat_test_answer(test, response_at(sitting, test->count)->item,
                        response_at(sitting, test->count)->score);
    look_ahead(sitting, NO_ITEM);
    return true;
}

static bool check_score(const struct bank_item *item, double score, struct error *error)
{
    return (score >= 0 && score < item->shape.categories && score == floor(score)) ||
           fail_usage(error, "%s is scored from 0 to %d, in whole numbers.", item->name,
                      item->shape.categories - 1);
}

static bool read_replay(struct cat_sitting *sitting, const char *const *words, struct error *error)
{
    const struct cat_design *design = sitting->setup.design;
    g_autofree bool *seen = g_new0(bool, design->bank->items);
    for (; *words; words++) {
        const char *equals = strrchr(*words, '=');
        double score;
        if (!equals || !text_to_number(equals + 1, &score))
            return fail_usage(error, "replay cannot take \"%s\". Write ITEM=SCORE.", *words);
        g_autofree char *name = g_strndup(*words, equals - *words);
        size_t item = cat_setup_find(&sitting->setup, name, error);
        if (item == NO_ITEM || !check_score(&design->bank->item[item], score, error))
            return false;
        if (seen[item])
            return fail_usage(error, "replay has %s twice, and no item is asked again.", name);
        seen[item] = true;
        g_array_append_vals(sitting->responses, &(struct cat_response){item, (uint8_t)score}, 1);
    }
    return sitting->responses->len <= design->max_items ||
           fail_usage(error, "The test has %u answers, so max_items cannot be %zu.", sitting->responses->len,
                      design->max_items);
}

static bool read_truth(struct cat_sitting *sitting, struct error *error)
{
    size_t traits = sitting->setup.design->bank->traits, count;
    cat_draw_ability(sitting->setup.design, sitting->test->person, sitting->truth);
    return request_numbers(sitting->request, "theta", traits, sitting->truth, &count, error) &&
           (count % traits == 0 ||
            fail_usage(error, "theta needs a number for each of the %zu traits.", traits));
}

static bool set_up(struct cat_sitting *sitting, struct result *source, struct error *error)
{
    struct request *request = sitting->request;
    uint64_t seed = request_seed(request);
    g_autofree char *digits = g_strdup_printf("%" PRIu64, seed);
    request_set(request, "seed", digits, error);
    if (!cat_setup_open(&sitting->setup, request, source, request_source(request, "rule"), seed, error))
        return false;
    struct cat_design *design = sitting->setup.design;
    for (const struct cat_rule *const *rule = cat_rules; *rule; rule++)
        if (cat_rule_suits(*rule, design->bank))
            cat_rule_prepare(*rule, design);
    for (size_t round = 0; !sitting->hurried && round < cat_exposure_rounds(design); round++)
        if (!cat_exposure_tune(design, round, error))
            return false;
    sitting->test = cat_test_new(design);
    sitting->spare = cat_test_new(design);
    cat_test_reset(sitting->test, (uint64_t)request_number(request, "examinee") - 1);
    if (!read_truth(sitting, error) || !read_replay(sitting, request_words(request, "replay"), error))
        return false;
    request_unset(request, "replay");
    cat_sitting_go(sitting, sitting->responses->len);
    return !*sitting->test->failure.message || fail(error, "%s", sitting->test->failure.message);
}

static struct cat_sitting *open_sitting(const struct request *request, struct result *source, bool hurried,
                                        const struct record *taken, struct error *error)
{
    struct cat_sitting *sitting = g_new0(struct cat_sitting, 1);
    sitting->taken = record_copy(taken);
    sitting->hurried = hurried;
    sitting->request = request_copy(request);
    sitting->responses = g_array_new(false, false, sizeof(struct cat_response));
    if (!set_up(sitting, source, error))
        g_clear_pointer(&sitting, cat_sitting_free);
    return sitting;
}

static struct cat_sitting *open_with_bank(const struct request *request, bool hurried, struct error *error)
{
    struct outside own = {.taken = record_new()}, *outside = outside_current() ? outside_current() : &own;
    struct outside *outer = outside_enter(outside);
    struct result *source = source_bank(request->input, error);
    outside_enter(outer);
    struct cat_sitting *sitting =
        source ? open_sitting(request, source, hurried, outside->taken, error) : NULL;
    record_release(own.taken);
    result_release(source);
    return sitting;
}

struct cat_sitting *cat_sitting_new(const struct request *request, struct error *error)
{
    return open_with_bank(request, false, error);
}

struct cat_sitting *cat_sitting_new_hurried(const struct request *request, struct error *error)
{
    return open_with_bank(request, true, error);
}

struct cat_sitting *cat_sitting_again(const struct cat_sitting *sitting, const struct request *request,
                                      struct error *error)
{
    return open_sitting(request, sitting->setup.source, sitting->hurried, sitting->taken, error);
}

void cat_sitting_tune_like(struct cat_sitting *sitting, const struct cat_design *tuned)
{
    struct cat_design *design = sitting->setup.design;
    size_t answers = sitting->test->count;
    if (!tuned->acceptance)
        return;
    design->acceptance = ARENA_COPY(&design->arena, tuned->acceptance, design->bank->items);
    cat_test_reset(sitting->test, sitting->test->person);
    cat_sitting_go(sitting, answers);
}

void cat_sitting_free(void *object)
{
    struct cat_sitting *sitting = object;
    if (!sitting)
        return;
    arena_clear(&sitting->prospect.arena);
    cat_choice_clear(&sitting->choice);
    g_array_unref(sitting->responses);
    cat_test_free(sitting->test);
    cat_test_free(sitting->spare);
    cat_setup_clear(&sitting->setup);
    request_free(sitting->request);
    record_release(sitting->taken);
    g_free(sitting);
}

static struct request *with_answers(const struct request *settings, const struct cat_test *test)
{
    struct request *request = request_copy(settings);
    g_auto(GStrv) words = g_new0(char *, test->count + 1);
    for (size_t step = 0; step < test->count; step++)
        words[step] = g_strdup_printf("%s=%d", test->answer[step].item->name, test->answer[step].score);
    if (test->count)
        request_set_words(request, "replay", (const char *const *)words, &(struct error){0});
    return request;
}

struct request *cat_sitting_request(const struct cat_sitting *sitting)
{
    return with_answers(sitting->request, sitting->test);
}

struct making *cat_sitting_making(const struct cat_sitting *sitting)
{
    struct request *request = cat_sitting_request(sitting);
    if (sitting->test->rule->scripted)
        request_unset(request, "rule");
    return making_new((struct making){request, record_hold(sitting->taken), .state = MAKING_DONE});
}

bool cat_sitting_set(struct cat_sitting *sitting, const struct request *request, struct error *error)
{
    struct request *answered = with_answers(request, sitting->test);
    struct cat_sitting *changed = cat_sitting_again(sitting, answered, error), old = *sitting;
    request_free(answered);
    if (!changed)
        return false;
    *sitting = *changed;
    if (sitting->test->count == old.test->count) {
        sitting->responses = old.responses;
        old.responses = changed->responses;
    }
    *changed = old;
    cat_sitting_free(changed);
    return true;
}

size_t cat_sitting_item(const struct cat_sitting *sitting)
{
    return sitting->choice.count ? sitting->choice.candidate[sitting->choice.asked].item : NO_ITEM;
}

static bool can_ask(const struct cat_sitting *sitting, size_t item, struct error *error)
{
    const struct cat_test *test = sitting->test;
    if (cat_test_stop(test))
        return fail(error, "The test is over: %s.", cat_stop_words[cat_test_stop(test)]);
    if (!sitting->choice.count)
        return fail(error, "%s", test->failure.message);
    return test->standing[item] != STANDING_SPENT ||
           fail(error, "%s has been asked already.", test->design->bank->item[item].name);
}

bool cat_sitting_ask(struct cat_sitting *sitting, size_t item, struct error *error)
{
    if (!can_ask(sitting, item, error))
        return false;
    look_ahead(sitting, item);
    return true;
}

bool cat_sitting_answer(struct cat_sitting *sitting, double score, struct error *error)
{
    size_t item = cat_sitting_item(sitting), step = sitting->test->count;
    if (!can_ask(sitting, item, error) ||
        !check_score(&sitting->setup.design->bank->item[item], score, error))
        return false;
    struct cat_response response = {item, (uint8_t)score};
    /* Answering as before is a redo, and keeps what came after. */
    if (step == sitting->responses->len || response_at(sitting, step)->item != item ||
        response_at(sitting, step)->score != response.score)
        g_array_append_val(g_array_set_size(sitting->responses, step), response);
    return cat_sitting_go(sitting, step + 1);
}

int cat_sitting_simulate(const struct cat_sitting *sitting)
{
    size_t item = cat_sitting_item(sitting);
    return item == NO_ITEM
               ? 0
               : cat_draw_score(sitting->setup.design, sitting->test->person, sitting->truth, item);
}

const struct cat_prospect *cat_sitting_prospect(struct cat_sitting *sitting, size_t item, struct error *error)
{
    const struct bank *bank = sitting->setup.design->bank;
    struct cat_prospect *prospect = &sitting->prospect;
    if (!can_ask(sitting, item, error))
        return NULL;
    if (prospect->item == item)
        return prospect;
    arena_clear(&prospect->arena);
    prospect->item = item;
    prospect->scores = bank->item[item].shape.categories;
    for (int score = 0; score < prospect->scores; score++) {
        prospect->outcome[score] = cat_suppose(sitting->test, item, score, sitting->spare);
        prospect->theta[score] = ARENA_COPY(&prospect->arena, sitting->spare->theta, 2 * bank->traits);
    }
    prospect->covariance =
        ARENA_COPY(&prospect->arena, cat_test_covariance(sitting->spare), bank->traits * bank->traits);
    return prospect;
}
