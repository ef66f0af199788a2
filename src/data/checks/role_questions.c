/* Columns, and whole files, whose part the file leaves open. */
#include "base/text.h"
#include "data/formats/reshape.h"
#include "data/reading/steps.h"

#include <math.h>
#include <string.h>

enum { MAX_ITEM_CODES = 12, ROWS_TO_SAMPLE = 20 };
/* A correlation with the items that an item would have, and the standard errors that make it clear. */
static const double LIKE_AN_ITEM = 0.3, CLEARLY = 3;

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_CASELESS, 0);
}

bool transposition_ask(struct reading *reading, const struct recipe *recipe)
{
    static const char ITEM[] = "^(item|question|it|q|i|v|frage|aufgabe)[ _.]?\\d+[a-z]?$",
                      PERSON[] =
                          "^((student|person|subject|subj|participant|respondent|id)[ _.]?\\d+|\\d{4,})$";
    const struct sheet *sheet = reading->sheet;
    int found = transposed_names_column(sheet, reading->rules);
    const struct sheet_column *names = &sheet->column[MAX(found, 0)];
    if (recipe->rows_given || sheet->from_long || reading->items < 3 ||
        reading->coding[MAX(found, 0)].role == AS_ITEM || sheet_profile(names).distinct < sheet->rows)
        return false;
    size_t sampled = MIN(sheet->rows, ROWS_TO_SAMPLE), item_names = 0;
    for (size_t row = 0; row < sampled; row++)
        item_names += matches(ITEM, sheet_value(names, row)->text);
    const char *name = reading->item[reading->items / 2]->column->name;
    bool headed =
        name_matches(names->name, "item items item_id itemid item_name question questions variable");
    bool wide = reading->items > sheet->rows,
         by_person = !names->unnamed && name_suggests(names->name, AS_ID) && !headed;
    bool items_down = 2 * item_names > sampled && (wide || !by_person) && !(matches(ITEM, name) && by_person);
    if (!headed && !items_down && !(wide && !by_person && matches(PERSON, name)))
        return false;
    reading_ask(reading,
                (struct problem){"transposed?", "the whole file",
                                 .fix = {"read each row as an item", "rows", "items"},
                                 .or_else = {{"read each row as a person", "rows", "people"}}},
                "%s may be transposed: its %zu rows are named like %s, and its %zu columns like %s.",
                sheet->name, sheet->rows, sheet_value(names, 0)->text, reading->items, name);
    return true;
}

/* A sentence on the first cell that a weight or count could not be; or nothing. */
static const char *cite_bad_cell(struct reading *reading, const struct sheet_column *column,
                                 enum column_role role)
{
    const struct sheet *sheet = reading->sheet;
    for (size_t row = 0; row < sheet->rows; row++) {
        const struct value *value = sheet_value(column, row);
        bool sound = !value->missing && value->number >= 0 &&
                     (role != AS_COUNT || value->number == floor(value->number));
        if (!sound && !sheet_row_is_empty(sheet, row))
            return arena_printf(&reading->arena, " If so, mend %s %u first: \"%.40s\" is no %s.",
                                sheet->row_word, sheet->line[row], value->text, role_names[role]);
    }
    return "";
}

static void ask_about_multiplier(struct reading *reading, const struct coding *coding, enum column_role role)
{
    struct profile profile = sheet_profile(coding->column);
    struct problem problem = {
        role == AS_WEIGHT ? "weight?" : "count?", .columns = reading_flags(reading, coding),
        .fix = reading_role_remedy(
            reading, role == AS_WEIGHT ? "weight people by it" : "count each row that many times", coding,
            role),
        .or_else = {reading_role_remedy(reading, "keep it as a covariate", coding, AS_COVARIATE)}};
    if (profile.integers == profile.filled && profile.distinct <= MAX_ITEM_CODES && reading->classical)
        problem.or_else[1] = reading_role_remedy(reading, "make it an item", coding, AS_ITEM);
    reading_ask(reading, problem, "%s, column %s (%g to %g): %s?%s", reading->sheet->name,
                coding->column->name, profile.least, profile.most,
                role == AS_WEIGHT ? "is this a sampling weight"
                                  : "does this say how many people each row stands for",
                cite_bad_cell(reading, coding->column, role));
}

static bool goes_with_the_items(const struct reading *reading, const struct sheet_column *column)
{
    struct moments sums = {0};
    for (size_t person = 0; person < reading->sheet->rows; person++) {
        const struct value *value = sheet_value(column, person);
        if (!value->missing && value->number >= 0 && !(value->number > 90 && value->count == 1) &&
            reading->classical->answers[person])
            moments_add(&sums, 1, value->number, reading->classical->total[person]);
    }
    return moments_correlation(&sums) > fmax(LIKE_AN_ITEM, CLEARLY / sqrt(sums.n));
}

static bool shares_stem_with_an_item(const struct reading *reading, const char *name)
{
    size_t stem = strcspn(name, G_CSET_DIGITS);
    for (size_t i = 0; name[stem] && stem && i < reading->items; i++) {
        const char *other = reading->item[i]->column->name;
        if (g_ascii_strncasecmp(name, other, stem) == 0 && g_ascii_isdigit(other[stem]))
            return true;
    }
    return false;
}

static bool may_be_an_item(const struct reading *reading, const struct coding *coding)
{
    const char *name = coding->column->name;
    if (!coding->could_be[AS_ITEM] || !reading->dataset->items)
        return false;
    if (name_matches(name, "*essay* writing* item* task* question* open_* cr cr_* frq*") ||
        shares_stem_with_an_item(reading, name))
        return true;
    return !name_matches(name, "*score* *total* *percent* pct *correct gpa w") &&
           goes_with_the_items(reading, coding->column);
}

static bool is_export(const struct sheet *sheet)
{
    for (size_t c = 0; c < sheet->columns; c++)
        if (sheet->column[c].origin == COLUMN_OF_RECORDS)
            return true;
    return false;
}

/* Why a proposed item may be none, or NULL. A survey numbers its background questions along with the rest. */
static const char *doubt_about_item(const struct reading *reading, const struct coding *coding,
                                    const struct item *usual)
{
    if (coding->left_out || coding->key || coding->column->origin != COLUMN_OF_FILE)
        return NULL;
    const struct item *item = &reading->dataset->item[coding->item];
    const struct item_statistics *statistics = &reading->classical->item[coding->item];
    bool apart = !(fabs(statistics->item_rest) > fmin(LIKE_AN_ITEM, CLEARLY / sqrt(statistics->n)));
    if (coding->oddly_named && (apart || !strpbrk(item->name, G_CSET_DIGITS)))
        return "is named unlike the items";
    if (apart && !items_coded_alike(item, usual) && is_export(reading->sheet))
        return "is coded unlike the items, and has little to do with them";
    return NULL;
}

static void ask_about_item(struct reading *reading, const struct coding *coding, const char *doubt)
{
    struct profile profile = sheet_profile(coding->column);
    struct remedy item = reading_role_remedy(reading, "make it an item", coding, AS_ITEM),
                  covariate = reading_role_remedy(reading, "make it a covariate", coding, AS_COVARIATE);
    bool is_item = coding->role == AS_ITEM;
    reading_ask(reading,
                (struct problem){"item?", .columns = reading_flags(reading, coding),
                                 .fix = is_item ? covariate : item, .or_else = {is_item ? item : covariate}},
                "%s, column %s (%g to %g) %s. Is it an item?", reading->sheet->name, coding->column->name,
                profile.least, profile.most, doubt);
}

void weights_ask(struct reading *reading)
{
    for (const struct coding *coding = reading->coding; coding < reading->coding + reading->sheet->columns;
         coding++)
        if (coding->role == AS_COVARIATE && (coding->could_be[AS_WEIGHT] || coding->could_be[AS_COUNT]))
            ask_about_multiplier(reading, coding, coding->could_be[AS_WEIGHT] ? AS_WEIGHT : AS_COUNT);
}

void items_ask(struct reading *reading)
{
    const struct item *usual = reading_usual_item(reading);
    for (const struct coding *coding = reading->coding; coding < reading->coding + reading->sheet->columns;
         coding++) {
        const char *doubt = coding->role_given        ? NULL
                            : coding->role == AS_ITEM ? doubt_about_item(reading, coding, usual)
                            : may_be_an_item(reading, coding)
                                ? "is coded unlike the items, but may hold scores"
                                : NULL;
        if (doubt)
            ask_about_item(reading, coding, doubt);
    }
}
