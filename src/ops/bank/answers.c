#include "ops/bank/answers.h"

#include "base/outside.h"
#include "base/text.h"
#include "data/cell.h"
#include "data/ratings.h"
#include "data/reading/steps.h"
#include "ops/read.h"

#include <string.h>

/* A slip of one letter counts as a near match only in names with this many. */
enum { LONG_NAME = 6, MAX_PAIRS_COMPARED = 1000000 };

static const struct bank_item *item_named(const struct bank_answers *answers, const char *name)
{
    return g_hash_table_lookup(answers->matched, name) ?: bank_find(answers->bank, name) ?: g_hash_table_lookup(answers->rated, name);
}

static const struct bank_item *item_in(const struct bank_answers *answers, const char *column)
{
    const struct bank_item *item = item_named(answers, column);
    g_autofree char *stem = item || !answers->stem ? NULL : answers->stem(answers->stem_context, column);
    return stem ? item_named(answers, stem) : item;
}

static struct item find(const void *context, const char *column)
{
    const struct bank_answers *answers = context;
    const struct bank_item *item = item_in(answers, column);
    if (!item)
        return (struct item){0};
    return (struct item){g_hash_table_lookup(answers->rated, column) == item ? column : item->name,
                         item->shape.categories, .codes = item->codes, .keyed = bank_item_is_keyed(item)};
}

static const struct scoring_rule *rule_of(const void *answers, const char *column)
{
    const struct bank_item *item = item_in(answers, column);
    return item ? item->rule : NULL;
}

static bool codes_are_assumed(const void *answers, const char *column)
{
    const struct bank_item *item = item_in(answers, column);
    return item && item->codes_assumed;
}

/* A name taken apart, so that q5, Q05 and "q 5" are alike. */
struct outline {
    const char *name;
    const struct bank_item *item; /* NULL for a column */
    char *letters, *numbers;
};

static void add_outline(GArray *outlines, const char *name, const struct bank_item *item, struct arena *arena)
{
    g_auto(GStrv) words = name_words(name);
    g_autoptr(GString) letters = g_string_new(""), numbers = g_string_new("");
    for (char **word = words; *word; word++)
        if (g_ascii_isdigit(**word))
            g_string_append_c(g_string_append(numbers, *word), ' ');
        else
            g_string_append(letters, *word);
    struct outline outline = {arena_printf(arena, "%s", name), item, arena_printf(arena, "%s", letters->str),
                              arena_printf(arena, "%s", numbers->str)};
    g_array_append_val(outlines, outline);
}

static bool extends(const char *longer, const char *shorter)
{
    return g_str_has_prefix(longer, shorter) || g_str_has_suffix(longer, shorter);
}

/* `loosely` allows for letters that were added, as in q5r, or mistyped. */
static bool are_near(const struct outline *column, const struct outline *item, bool loosely)
{
    const char *a = column->letters, *b = item->letters;
    if (strcmp(column->numbers, item->numbers) != 0)
        return false;
    if (!loosely)
        return strcmp(a, b) == 0;
    if (*item->numbers && (extends(a, b) || extends(b, a)))
        return true;
    return strlen(b) >= LONG_NAME && text_nearest(a, (const char *[]){b, NULL});
}

/* The columns that hold no item, and the items that no column holds. */
static void list_unmatched(const struct bank_answers *answers, const struct sheet *sheet, GArray *columns,
                           GArray *items, struct arena *arena)
{
    const struct bank *bank = answers->bank;
    g_autofree bool *taken = g_new0(bool, bank->items);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const struct sheet_column *column = sheet->column; column < sheet->column + sheet->columns;
         column++) {
        const struct bank_item *item = item_in(answers, column->name);
        g_autofree char *stem = answers->stem ? answers->stem(answers->stem_context, column->name) : NULL;
        if (item && !stem)
            taken[item - bank->item] = true;
        else if (!item && !column->unnamed && g_hash_table_add(seen, g_strdup(stem ?: column->name)))
            add_outline(columns, stem ?: column->name, NULL, arena);
    }
    for (size_t i = 0; columns->len && i < bank->items; i++)
        if (!taken[i])
            add_outline(items, bank->item[i].name, &bank->item[i], arena);
}

/* Gives each column the first free item that is near it. */
static void pair_off(GArray *columns, GArray *items, bool loosely)
{
    struct outline *column = (struct outline *)columns->data, *item = (struct outline *)items->data;
    for (size_t c = 0; c < columns->len; c++)
        for (size_t i = 0; !column[c].item && i < items->len; i++)
            if (item[i].item && are_near(&column[c], &item[i], loosely))
                column[c].item = g_steal_pointer(&item[i].item);
}

static bool match_near(struct bank_answers *answers, const struct sheet *sheet, bool agreed,
                       struct error *error)
{
    SCRATCH(scratch);
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(struct outline));
    g_autoptr(GArray) items = g_array_new(false, false, sizeof(struct outline));
    list_unmatched(answers, sheet, columns, items, &scratch);
    pair_off(columns, items, false);
    /* Beside anchors, new items are expected, and may well be named like the old. */
    if (answers->known.only && !answers->stem && (size_t)columns->len * items->len <= MAX_PAIRS_COMPARED)
        pair_off(columns, items, true);
    g_autoptr(GPtrArray) pairs = g_ptr_array_new();
    for (size_t c = 0; c < columns->len; c++) {
        const struct outline *column = &g_array_index(columns, struct outline, c);
        if (!column->item)
            continue;
        g_hash_table_insert(answers->matched, g_strdup(column->name), (void *)column->item);
        g_ptr_array_add(pairs, arena_printf(&scratch, "\"%s\" for %s", column->name, column->item->name));
    }
    if (agreed || !pairs->len)
        return true;
    g_autoptr(GString) list = g_string_new("");
    text_append_list(list, (const char *const *)pairs->pdata, pairs->len, 12);
    fail(error,
         "%s has columns named almost like items of %s: %s. To choose among them, give --match COLUMN=ITEM.",
         sheet->name, answers->bank->name, list->str);
    error_offer(error, "match", "near", "They are those items");
    return error_offer(error, "match", "exact", "They are not");
}

static bool match_pair(struct bank_answers *answers, const struct sheet *sheet, const char *word,
                       struct error *error)
{
    const char *equals = strrchr(word, '=');
    const struct bank_item *item = equals ? bank_find(answers->bank, equals + 1) : NULL;
    if (!item)
        return fail_usage(error,
                          "match cannot be \"%s\". It takes near, exact, or COLUMN=ITEM for an item of %s.",
                          word, answers->bank->name);
    g_autofree char *name = g_strndup(word, equals - word);
    g_hash_table_insert(answers->matched, g_strdup(name), (void *)item);
    for (const struct sheet_column *column = sheet->column; column < sheet->column + sheet->columns;
         column++) {
        g_autofree char *stem = answers->stem ? answers->stem(answers->stem_context, column->name) : NULL;
        if (strcmp(column->name, name) == 0 || g_strcmp0(stem, name) == 0)
            return true;
    }
    return fail_usage(error, "match: %s has no column \"%s\".", sheet->name, name);
}

/* By this request, or by the one that read its data. */
static bool user_gave(const struct request *request, const char *option)
{
    const struct result *input = request->input.result;
    const struct request *earlier = input ? result_component(input, "request") : NULL;
    return request_given(request, option) || (earlier && request_given(earlier, option));
}

/* A bank from ratings has items such as content:rater2, where the file has a column content. */
static bool find_rated_items(struct bank_answers *answers, const struct sheet *sheet, struct error *error)
{
    const struct bank *bank = answers->bank;
    g_hash_table_remove_all(answers->rated);
    for (const struct bank_item *item = bank->item; item < bank->item + bank->items; item++)
        if (strstr(item->name, CONDITION_MARK))
            g_hash_table_insert(answers->rated, g_strndup(item->name, strcspn(item->name, CONDITION_MARK)),
                                (void *)item);
    if (user_gave(answers->request, "facets") || request_has_facets(answers->request))
        return true;
    bool rated = false;
    for (size_t c = 0; c < sheet->columns; c++)
        rated |= g_hash_table_contains(answers->rated, sheet->column[c].name);
    g_hash_table_remove_all(answers->rated);
    if (!rated || raters_column(sheet) < 0)
        return true;
    fail(error, "%s has each item under each rater, as in %s.", bank->name, bank->item->name);
    return error_offer(error, "facets", sheet->column[raters_column(sheet)].name, "Join each person's rows");
}

static bool meet(void *context, const struct sheet *sheet, struct error *error)
{
    struct bank_answers *answers = context;
    const char *const *words = request_words(answers->request, "match");
    g_hash_table_remove_all(answers->matched);
    if (!find_rated_items(answers, sheet, error))
        return false;
    for (const char *const *word = words; *word; word++)
        if (strcmp(*word, "near") != 0 && strcmp(*word, "exact") != 0 &&
            !match_pair(answers, sheet, *word, error))
            return false;
    return g_strv_contains(words, "exact") ||
           match_near(answers, sheet, g_strv_contains(words, "near"), error);
}

static enum answer_state state_of(const struct request *request)
{
    if (request_given(request, "scored"))
        return request_flag(request, "scored") ? ANSWERS_SCORED : ANSWERS_RAW;
    return request->input.result && result_component(request->input.result, "simulation") ? ANSWERS_SCORED
                                                                                          : ANSWERS_UNKNOWN;
}

void bank_answers_init(struct bank_answers *answers, const struct request *request, const struct bank *bank,
                       bool only)
{
    *answers = (struct bank_answers){
        {find, answers, only, .name = bank->name, .meet = meet, .rule = rule_of,
         .codes_assumed = codes_are_assumed, .first_code = request_text(request, "first_code"),
         .answers = state_of(request), .omitted_given = user_gave(request, "omitted"),
         .not_reached_given = user_gave(request, "not_reached")},
        bank,
        request,
        .rated = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .matched = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    if (outside_rules() == RULES_BY_NAME)
        answers->known = (struct known_items){find, answers, .only = only};
}

void bank_answers_clear(struct bank_answers *answers)
{
    g_clear_pointer(&answers->rated, g_hash_table_destroy);
    g_clear_pointer(&answers->matched, g_hash_table_destroy);
}

struct result *request_answers(const struct request *request, const struct bank *bank, bool only,
                               struct error *error)
{
    struct bank_answers answers;
    bank_answers_init(&answers, request, bank, only);
    struct result *data = request_known_data(request, &answers.known, error);
    bank_answers_clear(&answers);
    return data;
}
