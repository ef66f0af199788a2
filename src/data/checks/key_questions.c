/* Numbers that may be the options that people chose, rather than scores. */
#include "base/pool.h"
#include "data/reading/steps.h"

#include <math.h>

enum {
    FEWEST_ITEMS = 4,
    ITEMS_TO_COMPARE = 30,
    PEOPLE_TO_COMPARE = 2000,
    FEWEST_PAIRED = 20,
    MAX_OPTIONS = 9
};

static bool is_option_of_a_keyed_item(const struct reading *reading, double number)
{
    for (size_t i = 0; i < reading->items; i++) {
        const struct coding *item = reading->item[i];
        for (const struct code *code = item->code; item->key && code < item->code + item->column->values;
             code++)
            if (code->meaning == MEANS_ANSWER && code->as.count && code->as.number == number)
                return true;
    }
    return false;
}

static bool holds_options(const struct reading *reading, const struct coding *item)
{
    g_autoptr(GArray) points = coding_points(item);
    bool right_or_wrong = points->len == 2 && g_array_index(points, double, 0) == 0;
    return points->len > 1 && !right_or_wrong &&
           is_option_of_a_keyed_item(reading, g_array_index(points, double, 0)) &&
           is_option_of_a_keyed_item(reading, g_array_index(points, double, 1));
}

static bool ask_about_omitted(struct reading *reading)
{
    bool *columns = reading_flags(reading, NULL);
    g_autoptr(GString) as_scores = g_string_new("");
    for (size_t i = 0; i < reading->items; i++) {
        const struct coding *item = reading->item[i];
        if (item->key || item->in_key || item->rekeyed || item->left_out || item->known.name ||
            !holds_options(reading, item))
            continue;
        columns[item - reading->coding] = true;
        g_string_append_printf(as_scores, "%s%s=", as_scores->len ? "," : "",
                               reading_word(reading, item->column->name));
    }
    if (as_scores->len)
        reading_ask(reading,
                    (struct problem){"no key", .columns = columns,
                                     .fix = {"leave them out", "exclude", reading_words(reading, columns)},
                                     .or_else = {{"take the numbers as scores", "rekey",
                                                  arena_printf(&reading->arena, "%s", as_scores->str)}}},
                    "The key omits %s of %s, whose codes are the options of the other items. Complete the "
                    "key, or use --rekey ITEM=OPTION.",
                    reading_list(reading, columns), reading->sheet->name);
    return as_scores->len;
}

struct sampled_item {
    const struct item *item;
    int mode;
};

static int mode_of(const struct item *item, size_t persons)
{
    size_t count[SCORE_MISSING + 1] = {0};
    for (size_t person = 0; person < persons; person++)
        count[item->score[person]]++;
    int mode = 0;
    for (int score = 1; score < item->categories; score++)
        mode = count[score] > count[mode] ? score : mode;
    return mode;
}

/* Sums over pairs of items. Chance adds about 1 to each n r^2. */
struct agreement {
    double pairs, evidence, as_numbers, by_mode;
};

static void add_pair(struct agreement *agreement, const struct sampled_item *a, const struct sampled_item *b,
                     size_t persons)
{
    /* The last row and column are for no answer. */
    uint32_t count[MAX_OPTIONS + 1][MAX_OPTIONS + 1] = {{0}};
    for (size_t person = 0; person < persons; person++)
        count[MIN(a->item->score[person], MAX_OPTIONS)][MIN(b->item->score[person], MAX_OPTIONS)]++;
    struct moments numbers = {0}, modes = {0};
    for (int first = 0; first < a->item->categories; first++)
        for (int second = 0; second < b->item->categories; second++) {
            moments_add(&numbers, count[first][second], first, second);
            moments_add(&modes, count[first][second], first == a->mode, second == b->mode);
        }
    double raw = moments_correlation(&numbers), modal = moments_correlation(&modes);
    if (numbers.n < FEWEST_PAIRED || isnan(raw + modal))
        return;
    agreement->pairs++;
    agreement->evidence += modal * sqrt(modes.n);
    agreement->as_numbers += raw * raw * numbers.n - 1;
    agreement->by_mode += modal * modal * modes.n - 1;
}

struct comparison {
    const struct sampled_item *sample;
    size_t persons;
    struct agreement with_earlier[ITEMS_TO_COMPARE];
};

static void compare_with_earlier(void *context, size_t a)
{
    struct comparison *comparison = context;
    for (size_t b = 0; b < a; b++)
        add_pair(&comparison->with_earlier[a], &comparison->sample[a], &comparison->sample[b],
                 comparison->persons);
}

/* Ratings agree best as numbers. Choices agree better once the commonest option of each, usually the right
 * one, is set against the rest; and that option varies from item to item. */
static bool look_like_choices(const struct dataset *dataset)
{
    static const double CLEARLY = 4, MARGIN = 1.5, SAME_MODE = 0.75;
    size_t persons = MIN(dataset->persons, PEOPLE_TO_COMPARE), count = 0, with_mode[MAX_OPTIONS] = {0},
           commonest = 0;
    struct sampled_item sample[ITEMS_TO_COMPARE];
    for (const struct item *item = dataset->item;
         item < dataset->item + dataset->items && count < ITEMS_TO_COMPARE; item++)
        if (item->categories > 2 && item->categories <= MAX_OPTIONS) {
            sample[count] = (struct sampled_item){item, mode_of(item, persons)};
            size_t alike = ++with_mode[sample[count++].mode];
            commonest = MAX(commonest, alike);
        }
    if (count < FEWEST_ITEMS || (double)commonest > SAME_MODE * (double)count)
        return false;
    struct comparison comparison = {sample, persons, .with_earlier = {{0}}};
    parallel_for(count, compare_with_earlier, &comparison);
    struct agreement agreement = {0};
    for (const struct agreement *own = comparison.with_earlier; own < comparison.with_earlier + count; own++)
        agreement =
            (struct agreement){agreement.pairs + own->pairs, agreement.evidence + own->evidence,
                               agreement.as_numbers + own->as_numbers, agreement.by_mode + own->by_mode};
    return agreement.evidence > CLEARLY * sqrt(agreement.pairs) &&
           agreement.by_mode > MARGIN * agreement.as_numbers;
}

bool keys_ask(struct reading *reading, const struct recipe *recipe)
{
    if (reading_keyed(reading))
        return ask_about_omitted(reading);
    if (recipe->key_text || recipe->known || !look_like_choices(reading->dataset))
        return false;
    reading_ask(
        reading,
        (struct problem){"choices?", "the whole file", .fix = {"score them by a key", "key", "FILE"},
                         .or_else = {{"take them as scores", "key", "none"}}},
        "The numbers in %s look like the options that people chose: the items agree when one option of "
        "each counts as right, and much less when the numbers count as scores.",
        reading->sheet->name);
    return true;
}
