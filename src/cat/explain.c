#include "cat/explain.h"

#include <stdio.h>

/* The trait that an item's slopes lean to, leaving aside a general one that it shares with the rest. */
static size_t aim_of(const struct bank_item *item, size_t traits)
{
    size_t aim = 0;
    for (size_t t = 1; t < traits; t++)
        if (fabs(item->slope[t]) > (aim || traits == 2 ? fabs(item->slope[aim]) : 0))
            aim = t;
    return aim;
}

/* An item's gain is the product of these, so the one that falls furthest short of the winner's is the cause.
 */
enum factor_of_gain { BY_SLOPE, BY_PLACE, BY_SHAPE, BY_AIM, FACTORS };

struct gain_factors {
    const struct bank_item *item;
    double factor[FACTORS];
    double chance;
    bool hard; /* it would tell most about someone abler */
};

static struct gain_factors factor_gain(struct cat_test *test, size_t i)
{
    const struct bank *bank = test->design->bank;
    const struct bank_item *item = &bank->item[i];
    double weight = cat_test_weights(test)[i], peak = 0, peak_at = 0;
    for (int k = 0; k < item->shape.categories - 1; k++)
        for (int q = -4; q <= 4; q++) {
            double at = q / 4.0 - item->shape.intercept[k], height = bank_information(item, at);
            peak_at = height > peak ? at : peak_at;
            peak = fmax(peak, height);
        }
    double slope = pow(cat_item_steepness(item, bank->traits), 2);
    return (struct gain_factors){item,
                                 {slope, weight / peak, peak, test->gain[i] / (slope * weight)},
                                 cat_item_chance(item, test->predictor[i]),
                                 test->predictor[i] < peak_at};
}

static void explain_aim(const struct cat_test *test, const struct bank_item *item,
                        const struct bank_item *best, char *why)
{
    const struct bank *bank = test->design->bank;
    size_t aim = aim_of(item, bank->traits);
    if (bank->traits == 1)
        snprintf(why, WHY_SIZE, "fits less of the posterior");
    else if (test->rule == &ds_rule && !test->design->chosen[aim])
        snprintf(why, WHY_SIZE, "spends itself on %s", bank->trait[aim]);
    else if (aim != aim_of(best, bank->traits))
        snprintf(why, WHY_SIZE, "less to gain on %s", bank->trait[aim]);
    else
        snprintf(why, WHY_SIZE, "aims less where the doubt is");
}

static void explain_place(const struct cat_test *test, const struct gain_factors *own, char *why)
{
    const char *side = own->hard ? "hard" : "easy";
    double gap = cat_item_difficulty(own->item, 1) - *test->theta;
    bool binary = own->item->shape.categories == 2;
    if (test->design->bank->traits == 1 && binary && (gap > 0) == own->hard)
        snprintf(why, WHY_SIZE, "too %s: b is %.2f %s", side, fabs(gap), gap > 0 ? "above" : "below");
    else
        snprintf(why, WHY_SIZE, "too %s: %.0f%% %s", side, 100 * own->chance,
                 binary ? "right" : "of the score");
}

static void explain_loss(struct cat_test *test, size_t item, const struct gain_factors *best, char *why)
{
    struct gain_factors own = factor_gain(test, item);
    enum factor_of_gain worst = BY_SLOPE;
    for (enum factor_of_gain f = BY_PLACE; f < FACTORS; f++)
        if (own.factor[f] / best->factor[f] < own.factor[worst] / best->factor[worst])
            worst = f;
    if (worst == BY_SLOPE)
        snprintf(why, WHY_SIZE, "flatter: a %.2f vs %.2f", sqrt(own.factor[BY_SLOPE]),
                 sqrt(best->factor[BY_SLOPE]));
    else if (worst == BY_PLACE)
        explain_place(test, &own, why);
    else if (worst == BY_AIM)
        explain_aim(test, own.item, best->item, why);
    else if (own.item->shape.lower > best->item->shape.lower)
        snprintf(why, WHY_SIZE, "easier to guess: c %.2f", own.item->shape.lower);
    else
        snprintf(why, WHY_SIZE, "its categories tell less");
}

static bool are_tied(const double *gain, size_t a, size_t b)
{
    return fabs(gain[a] - gain[b]) <= CAT_TIE * fabs(gain[b]);
}

static void give_reasons(struct cat_test *test, struct cat_choice *choice)
{
    const struct cat_rule *rule = test->rule, *breaker = rule->tie_breaker;
    size_t winner = choice->candidate->item;
    struct gain_factors best = factor_gain(test, winner);
    for (size_t place = 0; place < choice->count; place++) {
        size_t item = choice->candidate[place].item,
               rival = place ? item : choice->candidate[choice->count > 1].item;
        char *why = choice->candidate[place].why;
        bool broken = breaker && !are_tied(test->second_gain, rival, winner);
        if (test->standing[item] != STANDING_OPEN)
            snprintf(why, WHY_SIZE, "%s",
                     test->standing[item] == STANDING_RESTING ? "resting, to limit its exposure"
                     : test->shadow                           ? "not next in the shadow test"
                     : test->route.stages                     ? "not next in the module"
                                                              : "another group has the turn");
        else if (test->route.stages)
            snprintf(why, WHY_SIZE, "comes next in module %s",
                     test->design->panel.module[test->route.module[test->route.stages - 1]].name);
        else if (place == 0 && choice->ties > 1)
            snprintf(why, WHY_SIZE, "%zu-way tie; %s%s", choice->ties,
                     broken ? "best by " : "first in the file", broken ? breaker->name : "");
        else if (place == 0)
            snprintf(why, WHY_SIZE, "%s%s", rule->virtue, test->shadow ? ", in the shadow test" : "");
        else if (are_tied(test->gain, item, winner))
            snprintf(why, WHY_SIZE, "tie; %s%s", broken ? "worse by " : "later in the file",
                     broken ? breaker->name : "");
        else if (rule->fault)
            snprintf(why, WHY_SIZE, "%s", rule->fault);
        else
            explain_loss(test, item, &best, why);
    }
}

static void rank_under(struct cat_test *test, size_t r, const struct cat_rule *rule,
                       struct cat_choice *choice)
{
    size_t items = test->design->bank->items, *favourite = &choice->favourite[r];
    double *gain = test->second_gain;
    rule->rate(test, gain, false);
    *favourite = choice->candidate->item;
    /* Open items move to the front, so that counting the better ones is a plain loop. */
    double *open = test->spare[0];
    size_t count = 0;
    for (size_t i = 0; i < items; i++)
        if (test->standing[i] == STANDING_OPEN) {
            open[count++] = gain[i];
            *favourite = gain[i] > gain[*favourite] && !are_tied(gain, i, *favourite) ? i : *favourite;
        }
    for (struct cat_candidate *candidate = choice->candidate; candidate < choice->candidate + choice->count;
         candidate++) {
        double to_beat = gain[candidate->item] + CAT_TIE * fabs(gain[candidate->item]), better = 0;
#pragma omp simd reduction(+ : better)
        for (size_t i = 0; i < count; i++)
            better += open[i] > to_beat ? 1.0 : 0.0;
        candidate->rank[r] = (size_t)better + 1;
    }
}

static void describe(struct cat_test *test, const size_t *items, struct cat_choice *choice)
{
    const struct bank *bank = test->design->bank;
    double offset = 0, scale = 1, best = test->gain[*items];
    if (test->rule->express)
        test->rule->express(test, &offset, &scale);
    cat_test_weights(test);
    choice->candidate = g_new0(struct cat_candidate, choice->count);
    for (size_t place = 0; place < choice->count; place++) {
        size_t i = items[place];
        double gain = test->gain[i], merit = best > 0 ? gain / best : 1 / (1 + best - gain);
        choice->candidate[place] = (struct cat_candidate){
            i, offset + scale * gain, merit, .chance = cat_item_chance(&bank->item[i], test->predictor[i])};
    }
    for (size_t i = 0; i < bank->items; i++)
        choice->ties += test->standing[i] == STANDING_OPEN && are_tied(test->gain, i, *items);
}

struct cat_choice cat_explain(struct cat_test *test, size_t most, size_t wanted)
{
    most = MAX(MAX(most, 2), test->design->randomesque);
    g_autofree size_t *items = g_new(size_t, most + 1);
    struct cat_choice choice = {.count = cat_test_stop(test) ? 0 : cat_rank(test, most, items)};
    if (!choice.count)
        return choice;
    choice.asked = wanted == NO_ITEM ? cat_draw_place(test, choice.count) : 0;
    while (wanted != NO_ITEM && choice.asked < choice.count && items[choice.asked] != wanted)
        choice.asked++;
    if (choice.asked == choice.count)
        items[choice.count++] = wanted;
    describe(test, items, &choice);
    give_reasons(test, &choice);
    const struct cat_rule *const *rules = cat_rules_to_compare(test->design->bank);
    for (size_t r = 0; rules[r]; r++)
        rank_under(test, r, rules[r], &choice);
    return choice;
}

void cat_choice_clear(struct cat_choice *choice)
{
    g_free(choice->candidate);
    *choice = (struct cat_choice){0};
}

struct cat_outcome cat_suppose(const struct cat_test *test, size_t item, int score, struct cat_test *after)
{
    const struct bank *bank = test->design->bank;
    struct curve_terms terms;
    bank_terms(&bank->item[item], bank_predictor(&bank->item[item], bank->traits, test->theta), &terms);
    cat_test_copy(after, test);
    cat_test_answer(after, item, score);
    return (struct cat_outcome){terms.p[score], cat_choose(after), after->stand_in};
}
