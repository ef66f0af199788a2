/* Items whose categories a bank fixes. Their answers are taken as they are, whoever else is in the file. */
#include "base/text.h"
#include "data/cell.h"
#include "data/reading/distractors.h"
#include "data/reading/steps.h"

#include <math.h>
#include <string.h>

static int category_of(const struct item *known, const struct value *answer)
{
    for (int score = 0; score < known->categories; score++)
        if (cell_among(answer, (const char *[]){known->codes[score], NULL}))
            return score;
    return -1;
}

/* An option that no one chose in the calibration counts as the weakest, if another item shows it to be one.
 */
static int option_of(const struct reading *reading, const struct coding *coding, const struct code *code)
{
    int last = coding->known.categories - 1, score = category_of(&coding->known, &code->as);
    if (coding->key && (code->points == 1 || score == last))
        return code->points == 1 ? last : 0;
    for (size_t i = 0; score < 0 && i < reading->items; i++)
        if (reading->item[i]->known.keyed && category_of(&reading->item[i]->known, &code->as) >= 0)
            score = 0;
    return score;
}

static int score_of(const struct reading *reading, const struct coding *coding, const struct code *code)
{
    if (coding->known.keyed)
        return option_of(reading, coding, code);
    const struct item *known = &coding->known;
    char points[CELL_NUMBER_SIZE];
    cell_spell(code->points, points);
    struct value answer = coding->key ? cell_parse(points) : code->as;
    /* Codes that fall come from a fit that reversed the item already. */
    bool turned = coding->reversed && !item_codes_fall(known);
    int score = category_of(known, &answer);
    return turned && score >= 0 ? known->categories - 1 - score : score;
}

static bool refuse(const struct reading *reading, const struct coding *coding, uint32_t value,
                   struct error *error)
{
    g_autoptr(GString) codes = g_string_new("");
    for (int k = 0; k < coding->known.categories; k++)
        g_string_append_printf(codes, "%s%s", k ? "|" : "", coding->known.codes[k]);
    const char *text = coding->column->value[value].text;
    g_autofree char *typed = text_for_shell(text);
    return sheet_fail(reading->sheet, sheet_first_row(reading->sheet, coding->column, value), coding->column,
                      error,
                      "\"%s\" is not among the categories of item %s (%s). If it means no answer, add "
                      "--missing %s; otherwise give a --key, or list the item's codes in the bank.",
                      text, coding->known.name, codes->str, typed);
}

static bool assumes_codes(const struct known_items *known, const struct coding *item)
{
    return known && known->codes_assumed && item->known.name && !item->key && !item->excluded &&
           known->codes_assumed(known->context, item->column->name);
}

/* What the answers show about where the codes start, over the items whose codes a bank does not list. */
struct start {
    size_t items;
    bool zero, above_top,
        longer_scale; /* the last: some item that was answered has more than two categories */
    bool above_top_of_longer;
};

static struct start find_start(const struct reading *reading, const struct known_items *known)
{
    struct start start = {0};
    for (struct coding **each = reading->item; each < reading->item + reading->items; each++) {
        const struct coding *item = *each;
        if (!assumes_codes(known, item))
            continue;
        start.items++;
        for (const struct code *code = item->code; code < item->code + item->column->values; code++) {
            if (code->meaning != MEANS_ANSWER || !code->as.count || isnan(code->as.number))
                continue;
            bool longer = item->known.categories > 2, above = code->as.number == item->known.categories;
            start.zero |= code->as.number == 0;
            start.above_top |= above;
            start.above_top_of_longer |= above && longer;
            start.longer_scale |= longer;
        }
    }
    return start;
}

static void count_from_one(struct reading *reading, const struct known_items *known)
{
    const char **codes = ARENA_NEW(&reading->arena, const char *, MAX_CATEGORIES);
    for (int k = 0; k < MAX_CATEGORIES; k++)
        codes[k] = arena_printf(&reading->arena, "%d", k + 1);
    for (size_t i = 0; i < reading->items; i++)
        if (assumes_codes(known, reading->item[i]))
            reading->item[i]->known.codes = codes;
    g_ptr_array_add(
        reading->notes,
        arena_printf(&reading->arena, "%s lists no codes, and the answers count from 1.", known->name));
}

/* Answers 1 to 4 suit both 0 to 4 and 1 to 5. Taking the first would make a score depend on whether anyone
 * else in the file chose 5. With two categories, 1 and 2 may well be yes and no. */
static bool settle_first_code(struct reading *reading, const struct known_items *known, struct error *error)
{
    struct start start = find_start(reading, known);
    const char *given = known ? known->first_code : NULL;
    if (given && !start.items)
        return fail_usage(error, "first_code has no effect, since %s lists its codes. Leave it out.",
                          known->name);
    if (!given && (start.zero || !(start.longer_scale || start.above_top)))
        return true;
    if (!given && !start.above_top_of_longer) {
        fail(error, "%s does not list its items' codes, and no answer in %s is 0. Where do the codes start?",
             known->name, reading->sheet->name);
        error_offer(error, "first_code", "1", "The lowest answer is 1");
        return start.above_top ? error_offer(error, "missing", "2", "A 2 means no answer")
                               : error_offer(error, "first_code", "0", "The lowest answer is 0");
    }
    if (!given || cell_parse(given).number == 1)
        count_from_one(reading, known);
    return true;
}

bool known_answers_match(struct reading *reading, const struct recipe *recipe, struct error *error)
{
    if (!settle_first_code(reading, recipe->known, error))
        return false;
    for (size_t i = 0; i < reading->items; i++) {
        struct coding *coding = reading->item[i];
        struct value no_option = cell_parse(NO_OPTION);
        coding->wrong_score = coding->known.keyed ? MAX(category_of(&coding->known, &no_option), 0) : 0;
        for (uint32_t v = 0; coding->known.name && !coding->excluded && v < coding->column->values; v++) {
            struct code *code = &coding->code[v];
            int score = code->meaning == MEANS_WRONG ? coding->wrong_score : SCORE_MISSING;
            if (code->meaning == MEANS_ANSWER && code->as.count &&
                (score = score_of(reading, coding, code)) < 0)
                return refuse(reading, coding, v, error);
            code->score = score;
        }
    }
    return true;
}

void known_name_items(struct reading *reading, const struct known_items *known)
{
    for (size_t i = 0; known && !known->occasion && i < reading->items; i++) {
        const struct coding *coding = reading->item[i];
        if (!coding->known.name || coding->left_out)
            continue;
        g_autofree char *own = cell_fold(coding->column->name), *banks = cell_fold(coding->known.name);
        if (strcmp(own, banks) != 0)
            reading->dataset->listed[i] = reading->dataset->item[coding->item].name = coding->known.name;
    }
}

int known_occasion(const struct known_items *known, const struct sheet *sheet)
{
    size_t waved = 0;
    for (size_t c = 0; known && known->wave && c < sheet->columns; c++)
        waved += known->wave(known->context, sheet->column[c].name) != NULL;
    if (!known || 2 * waved > sheet->columns)
        return -1;
    for (const char *const *name = known->occasion; name && *name; name++)
        for (size_t c = 0; c < sheet->columns; c++)
            if (g_ascii_strcasecmp(sheet->column[c].name, *name) == 0)
                return (int)c;
    return -1;
}

void known_drop_others(struct reading *reading, const struct known_items *known)
{
    size_t kept = 0;
    for (size_t i = 0; i < reading->items; i++) {
        struct coding *item = reading->item[i];
        if (item->known.name || !known || !known->only)
            reading->item[kept++] = item;
        else
            *item = (struct coding){item->column, AS_COVARIATE, .why = "not in the bank"};
    }
    reading->items = kept;
}
