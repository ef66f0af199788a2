/* The checks that need no correlations. */
#include "data/reading/steps.h"

static void ask_about_words(struct reading *reading, const bool *columns)
{
    struct word_orders orders = words_order(reading, columns);
    struct remedy remedies[MAX_ALTERNATIVES] = {0}, *next = remedies;
    if (orders.recode[0])
        *next++ = (struct remedy){"score the words in this order", "recode", orders.recode[0]};
    if (orders.recode[1])
        *next++ = (struct remedy){"score them the other way round", "recode", orders.recode[1]};
    size_t count = 0;
    for (size_t c = 0; c < reading->sheet->columns; c++)
        count += columns[c];
    struct remedy key = {"score them as choices, by a key", "key", "FILE"},
                  leave = {"leave them out", "exclude", reading_words(reading, columns)};
    bool few = 2 * count < reading->items;
    *next++ = few ? leave : key;
    if (count < reading->items)
        *next = few ? key : leave;
    const char *advice =
        " If the first row is the key, add --key first. Ratings take --recode '*=no:0|yes:1'.";
    if (reading_keyed(reading))
        advice = " The key has no entry by that name. Complete it, or use --rekey ITEM=OPTION.";
    else if (orders.recode[0])
        advice = "";
    reading_ask(reading,
                (struct problem){"no key", .columns = columns, .fix = remedies[0],
                                 .or_else = {remedies[1], remedies[2], remedies[3]}},
                "%s has text, not scores, in %s.%s", reading->sheet->name, reading_list(reading, columns),
                advice);
}

static void check_left_out(struct reading *reading)
{
    bool *unkeyed = NULL, constant = false;
    for (size_t i = 0; i < reading->items; i++) {
        const struct coding *item = reading->item[i];
        if (!item->left_out || item->excluded)
            continue;
        if (coding_lacks_key(item)) {
            unkeyed = unkeyed ? unkeyed : reading_flags(reading, NULL);
            unkeyed[item - reading->coding] = true;
            continue;
        }
        struct remedy fix = {"leave it out for good", "exclude", reading_word(reading, item->column->name)};
        bool crowded = sheet_profile(item->column).distinct > MAX_CATEGORIES && !item->key;
        constant |= !crowded && item->cells[MEANS_ANSWER];
        const char *flag = crowded ? "too many codes" : item->cells[MEANS_ANSWER] ? "constant" : "empty";
        reading_report(
            reading,
            (struct problem){flag, .columns = reading_flags(reading, item), .blocks = crowded, .fix = fix},
            "%s %s: %s.%s", item->column->name, crowded ? "cannot be an item" : "is left out", item->left_out,
            crowded ? " Name the items with --items." : "");
    }
    if (unkeyed)
        ask_about_words(reading, unkeyed);
    else if (!reading->dataset->items && constant && reading->item[0]->reached &&
             reading_marks_only_ones(reading))
        reading_ask(
            reading,
            (struct problem){"no items", "the whole file",
                             .fix = {"score every blank 0", "recode", "*=NA:0"}},
            "%s holds only ones and blanks, so no item's answers differ. A blank may be a wrong answer.",
            reading->sheet->name);
    else if (!reading->dataset->items && constant)
        reading_report(
            reading, (struct problem){"no items", "the whole file", .blocks = true},
            "%s has no item whose answers differ between people, so nothing can be estimated from it. "
            "To score people on known items, use score with --bank.",
            reading->sheet->name);
    else if (!reading->dataset->items)
        reading_report(
            reading, (struct problem){"no items", "the whole file", .blocks = true},
            "%s has no column that can be used as an item (it was read as: %s). Name the items with --items; "
            "for a row per answer use --long, and for strings of answers --answers.",
            reading->sheet->name, reading->sheet->format);
}

static void check_empty_rows(struct reading *reading)
{
    size_t empty = 0, first = 0;
    for (size_t person = reading->dataset->persons; reading->dataset->items && person-- > 0;)
        if (!reading->classical->answers[person]) {
            empty++;
            first = person;
        }
    if (!empty)
        return;
    const char *where =
        arena_printf(&reading->arena, "%s %u", reading->sheet->row_word, reading->sheet->line[first]);
    reading_report(reading, (struct problem){"empty rows", where, .fix = {"drop them", "min_answers", "1"}},
                   "%zu row%s no answers (%s%s). %s kept but unscored; --min-answers 1 drops %s.", empty,
                   empty == 1 ? " has" : "s have", empty == 1 ? "" : "the first on ", where,
                   empty == 1 ? "It is" : "They are", empty == 1 ? "it" : "them");
}

/* Whether most ids repeat, but none within a level of some covariate, such as a wave or a country. */
static bool repeat_by_design(const struct reading *reading, const struct sheet_column *id)
{
    const struct dataset *dataset = reading->dataset;
    size_t people = sheet_profile(id).distinct;
    for (size_t c = 0; 4 * people <= 3 * dataset->persons && c < dataset->covariates; c++) {
        const struct covariate *covariate = &dataset->covariate[c];
        g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
        bool apart = 4 * covariate->levels <= dataset->persons && !name_matches(covariate->name, "attempt*");
        for (size_t person = 0; apart && person < dataset->persons; person++)
            apart =
                g_hash_table_add(seen, GSIZE_TO_POINTER((size_t)(covariate->level[person] + 1) * id->values +
                                                        sheet_cell(id, person)));
        if (apart)
            return true;
    }
    return false;
}

static void check_ids(struct reading *reading, const struct recipe *recipe)
{
    const struct coding *id = reading_role(reading, AS_ID);
    size_t repeated = 0;
    uint32_t example = 0;
    for (uint32_t v = id ? id->column->values : 0; v-- > 0;)
        if (id->column->value[v].count > 1 && !id->column->value[v].blank) {
            repeated++;
            example = v;
        }
    if (!repeated || reading->facets || (reading_asks(reading) && raters_ask(reading, recipe, id->column)))
        return;
    const struct sheet *sheet = reading->sheet;
    size_t first = sheet_first_row(sheet, id->column, example), second = first + 1;
    while (sheet_cell(id->column, second) != example)
        second++;
    const char *found =
        arena_printf(&reading->arena, "%zu id%s repeated in %s, such as %s on %ss %u and %u.", repeated,
                     repeated == 1 ? " is" : "s are", id->column->name, id->column->value[example].text,
                     sheet->row_word, sheet->line[first], sheet->line[second]);
    struct problem problem = {"repeated ids", .columns = reading_flags(reading, id),
                              .fix = {"keep the first of each", "duplicates", "first"},
                              .or_else = {{"keep the last", "duplicates", "last"},
                                          {"count each row as a person", "duplicates", "report"}}};
    if (!reading_asks(reading) || recipe->duplicates_given || recipe->facets_given ||
        known_occasion(recipe->known, sheet) >= 0 || repeat_by_design(reading, id->column))
        reading_report(reading, problem,
                       "%s Each row counts as a person, unless you add --duplicates first or last.", found);
    else
        reading_ask(reading, problem, "%s: %s", sheet->name, found);
}

static void check_links(struct reading *reading)
{
    g_autofree size_t *set = g_new(size_t, reading->dataset->items + 1);
    size_t sets = dataset_linked_sets(reading->dataset, set);
    if (sets < 2)
        return;
    bool *first = reading_flags(reading, NULL), *others = reading_flags(reading, NULL);
    for (size_t i = 0; i < reading->items; i++)
        if (!reading->item[i]->left_out)
            (set[reading->item[i]->item] ? others : first)[reading->item[i] - reading->coding] = true;
    reading_report(
        reading,
        (struct problem){"unlinked", .columns = others,
                         .fix = {"keep only the first form", "exclude", reading_words(reading, others)}},
        "The items fall into %zu unlinked forms: those who answered %s answered no other item. "
        "Comparing the forms assumes that their groups are equal in ability.",
        sets, reading_list(reading, first));
}

/* Whether many people have just the same blanks before an answer, as they would in booklets. */
static bool blanks_come_in_sets(const struct reading *reading)
{
    enum { FEWEST_BLANKS = 4, FEWEST_ALIKE = 10, PEOPLE_TO_TRY = 2000 };
    size_t people = MIN(reading->sheet->rows, PEOPLE_TO_TRY), in_sets = 0;
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    for (size_t person = 0; person < people; person++) {
        size_t hash = 0, omitted = 0;
        for (size_t i = 0; i < reading->items; i++) {
            enum meaning meaning = reading_meaning(reading, reading->item[i], person);
            hash = 31 * hash + (meaning <= MEANS_NOT_REACHED);
            omitted += meaning == MEANS_OMITTED;
        }
        if (omitted < FEWEST_BLANKS)
            continue;
        size_t alike = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, GSIZE_TO_POINTER(hash))) + 1;
        g_hash_table_insert(counts, GSIZE_TO_POINTER(hash), GSIZE_TO_POINTER(alike));
        in_sets += alike == FEWEST_ALIKE ? alike : alike > FEWEST_ALIKE;
    }
    return 4 * in_sets > people;
}

/* Scoring blanks wrong would ruin a booklet design that we cannot see. */
static void check_blanks_scored_wrong(struct reading *reading, const struct recipe *recipe)
{
    size_t scored = 0;
    for (size_t i = 0; i < reading->items; i++)
        for (enum meaning meaning = MEANS_OMITTED; meaning <= MEANS_NOT_REACHED; meaning++)
            scored += reading->wrong_when[meaning] ? reading->item[i]->cells[meaning] : 0;
    if (!scored || reading->booklet || reading->blank_rows_answered)
        return;
    double share = (double)scored / (double)(reading->items * reading->sheet->rows);
    struct problem problem = {"blanks", "the whole file",
                              .fix = {"treat omitted answers as missing", "omitted", "missing"},
                              .or_else = {{"take every item as given to everyone", "booklet", "none"}}};
    if (!recipe->omitted_is_wrong)
        problem.fix = (struct remedy){"treat the last blanks as missing", "not_reached", "missing"};
    const char *found =
        arena_printf(&reading->arena,
                     "%.0f%% of all cells are blanks scored wrong. If people were given different items, "
                     "name the column that tells which with --booklet.",
                     100 * share);
    if (reading_asks(reading) && !recipe->booklet && (reading->routed || blanks_come_in_sets(reading))) {
        problem.flag = "booklets?";
        reading_ask(reading, problem, "%s has blanks that look planned. %s", reading->sheet->name, found);
    } else if (share > 0.25) {
        reading_report(reading, problem, "%s", found);
    }
}

void checks_run(struct reading *reading, const struct recipe *recipe)
{
    check_left_out(reading);
    check_links(reading);
    raters_check_links(reading);
    check_ids(reading, recipe);
    check_empty_rows(reading);
    check_blanks_scored_wrong(reading, recipe);
}
