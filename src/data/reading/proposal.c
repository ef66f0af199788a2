/* A role for each column that the user left open, from its name and its values, with the reason. */
#include "data/formats/date.h"
#include "data/reading/steps.h"

#include <math.h>
#include <string.h>

enum {
    FAMILY = 3,       /* columns with one stem, such as q1, q2 and q3 */
    MAX_CODES = 12,   /* in an item outside any family */
    ENOUGH_ROWS = 20, /* for all values being different to mean something */
    ROWS_TO_SUM = 500,
    ROWS_TO_A_SLIP = 50, /* one cell in so many may be mistyped */
    MAX_PATTERNS = 1 << 16,
};

struct candidate {
    struct coding *coding;
    struct profile profile;
    double usual_top;
    bool open, in_family;
};

struct proposal {
    const struct sheet *sheet;
    struct candidate *candidate, *end;
    const bool *allowed;
    bool by_evidence;
};

static void propose(struct candidate *candidate, enum column_role role, const char *why)
{
    candidate->coding->role = role;
    candidate->coding->why = why;
    candidate->open = false;
}

static bool named(const struct candidate *candidate, enum column_role role)
{
    const struct sheet_column *column = candidate->coding->column;
    return (role == AS_ID && column->origin == COLUMN_OF_IDS) ||
           (!candidate->in_family && name_suggests(column->name, role));
}

static bool is_numeric(const struct candidate *candidate)
{
    return 2 * candidate->profile.numbers >= candidate->profile.filled;
}

static void find_families(struct proposal *proposal)
{
    g_autoptr(GHashTable) sizes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int pass = 0; pass < 2; pass++)
        for (struct candidate *each = proposal->candidate; each < proposal->end; each++) {
            const char *name = each->coding->column->name;
            size_t length = strcspn(name, G_CSET_DIGITS);
            if (!name[length] || each->coding->column->unnamed)
                continue;
            char *stem = g_ascii_strdown(name, (gssize)length);
            size_t size = GPOINTER_TO_SIZE(g_hash_table_lookup(sizes, stem));
            each->in_family = size >= FAMILY;
            g_hash_table_replace(sizes, stem, GSIZE_TO_POINTER(size + (pass == 0)));
        }
}

static bool looks_like_id(const struct proposal *proposal, const struct candidate *candidate)
{
    const struct profile *profile = &candidate->profile;
    size_t rows = proposal->sheet->rows;
    if (named(candidate, AS_ID))
        return 4 * profile->distinct > profile->filled;
    bool whole = profile->integers == profile->numbers && !date_kind_in(candidate->coding->column);
    bool no_code = !is_numeric(candidate) || profile->most > MAX_CODES ||
                   candidate->coding->column->origin == COLUMN_ABOUT_PEOPLE;
    bool telling =
        rows >= ENOUGH_ROWS || (candidate == proposal->candidate && !candidate->in_family && no_code);
    return whole && telling && 10 * profile->distinct >= 9 * rows && !named(candidate, AS_TOTAL) &&
           !named(candidate, AS_COVARIATE) && !named(candidate, AS_COUNT);
}

static void propose_id(struct proposal *proposal)
{
    struct candidate *best = NULL;
    for (struct candidate *each = proposal->candidate; each < proposal->end; each++) {
        if (!each->open || !looks_like_id(proposal, each))
            continue;
        bool by_name = named(each, AS_ID);
        if (!best || (by_name && (!named(best, AS_ID) || each->profile.distinct > best->profile.distinct)))
            best = each;
        propose(each, AS_COVARIATE, by_name ? "by its name" : "nearly every row differs");
    }
    if (best && proposal->allowed[AS_ID])
        best->coding->role = AS_ID;
}

static bool is_plain_item(const struct candidate *candidate)
{
    return (candidate->open || candidate->coding->role == AS_ITEM) &&
           2 * candidate->profile.integers > candidate->profile.filled;
}

/* The code that most cells of the column stay at or under, which a stray 99 does not move; nor does any one
 * cell, if `sturdy`. */
static double usual_top(const struct sheet_column *column, bool sturdy)
{
    double top = -INFINITY;
    for (const struct value *value = column->value; value < column->value + column->values; value++)
        if (value->count > sturdy && !value_is_absent(value) && value->number < 9)
            top = fmax(top, value->number);
    return top;
}

static bool is_sum_of_items(const struct proposal *proposal, const struct candidate *total)
{
    size_t rows = MIN(proposal->sheet->rows, ROWS_TO_SUM), telling = 0, wrong = 0;
    size_t slips = proposal->by_evidence && rows >= ENOUGH_ROWS ? MAX(rows / ROWS_TO_A_SLIP, 1) : 0;
    for (size_t row = 0; row < rows; row++) {
        double sum = 0, stated = sheet_value(total->coding->column, row)->number;
        size_t parts = 0;
        for (const struct candidate *each = proposal->candidate; each < proposal->end; each++) {
            double number = sheet_value(each->coding->column, row)->number;
            if (each != total && is_plain_item(each) && number > 0 &&
                each->profile.distinct < total->profile.distinct) {
                sum += number;
                parts++;
            }
        }
        if (!isnan(stated) && sum != stated && ++wrong > slips)
            return false;
        telling += sum == stated && parts > 1;
    }
    return telling >= 3 + 3 * wrong;
}

static void propose_totals(struct proposal *proposal)
{
    struct candidate *widest = NULL;
    for (struct candidate *each = proposal->candidate; each < proposal->end; each++)
        if (each->open && named(each, AS_TOTAL))
            propose(each, AS_TOTAL, is_sum_of_items(proposal, each) ? "the sum of the items" : "by its name");
        else if (each->open && is_plain_item(each) &&
                 (!widest || each->profile.distinct > widest->profile.distinct))
            widest = each;
    if (widest && is_sum_of_items(proposal, widest))
        propose(widest, AS_TOTAL, "the sum of the items");
}

static const char *why_not_an_item(const struct candidate *candidate)
{
    const struct profile *profile = &candidate->profile;
    if (named(candidate, AS_COVARIATE) || named(candidate, AS_ID))
        return "by its name";
    if (candidate->coding->column->origin == COLUMN_ABOUT_PEOPLE)
        return "by the file's layout";
    if (date_kind_in(candidate->coding->column))
        return "dates or times";
    if (profile->distinct > (candidate->in_family ? MAX_CATEGORIES : MAX_CODES))
        return "too many different values for an item";
    if (2 * profile->integers < profile->numbers && profile->distinct > 5)
        return "not whole numbers";
    return NULL;
}

struct consensus {
    size_t numeric, keyed, in_family, items;
    double least, most; /* the medians of the items' lowest and highest codes */
};

static struct consensus find_consensus(const struct proposal *proposal)
{
    struct consensus consensus = {0};
    g_autofree double *least = g_new(double, proposal->sheet->columns),
                      *most = g_new(double, proposal->sheet->columns);
    for (const struct candidate *each = proposal->candidate; each < proposal->end; each++) {
        if (!each->open && each->coding->role != AS_ITEM)
            continue;
        consensus.items += each->profile.distinct > 1;
        consensus.keyed += each->coding->key != NULL;
        consensus.in_family += each->in_family;
        if (is_plain_item(each)) {
            least[consensus.numeric] = each->profile.least;
            most[consensus.numeric++] = each->usual_top;
        }
    }
    consensus.least = median_of(least, consensus.numeric);
    consensus.most = median_of(most, consensus.numeric);
    return consensus;
}

/* On a questionnaire whose items are named by words, "weight" and "frequency" may be two of them. */
static bool is_coded_as_the_items(const struct candidate *candidate, const struct consensus *consensus)
{
    const struct profile *profile = &candidate->profile;
    return consensus->numeric > FAMILY && 2 * consensus->in_family < consensus->items &&
           profile->integers == profile->filled && profile->least == consensus->least &&
           profile->most == consensus->most;
}

static void propose_multiplier(struct proposal *proposal, enum column_role role)
{
    bool allowed = proposal->allowed[role];
    for (const struct candidate *each = proposal->candidate; each < proposal->end; each++)
        allowed &= each->coding->role != role;
    struct consensus consensus = find_consensus(proposal);
    for (struct candidate *each = proposal->candidate; each < proposal->end; each++) {
        if (!each->open || !named(each, role) || is_coded_as_the_items(each, &consensus))
            continue;
        const struct profile *profile = &each->profile;
        size_t usable = role == AS_COUNT ? profile->integers : profile->numbers;
        bool matters = profile->distinct > 1 || (role == AS_COUNT && profile->most > 1);
        if (proposal->by_evidence) {
            each->coding->could_be[role] = allowed && matters && is_numeric(each);
            bool sum = role == AS_COUNT && is_sum_of_items(proposal, each);
            propose(each, sum ? AS_TOTAL : AS_COVARIATE, sum ? "the sum of the items" : "by its name");
            continue;
        }
        bool fits = allowed && usable == profile->filled && profile->least >= 0 && matters;
        propose(each, fits ? role : AS_COVARIATE, "by its name");
        allowed &= !fits;
    }
}

static const char *why_unlike_the_rest(const struct candidate *candidate, const struct consensus *consensus)
{
    const struct profile *profile = &candidate->profile;
    if (candidate->in_family || !profile->filled)
        return NULL;
    bool families = 3 * consensus->in_family >= 2 * consensus->items;
    if (!is_numeric(candidate))
        return families || consensus->keyed || 2 * consensus->numeric > consensus->items ? "text" : NULL;
    if (consensus->keyed && families)
        return "it has no key";
    bool higher = profile->least > consensus->least && profile->most > consensus->most;
    bool wider = families && profile->distinct > 2 && candidate->usual_top > consensus->most + 1;
    return (higher && (profile->least >= consensus->most || families)) || wider ? "coded unlike the items"
                                                                                : NULL;
}

/* Scores are not negative, start low, and go by quarter points at the finest. */
static bool could_be_scores(const struct candidate *candidate)
{
    const struct sheet_column *column = candidate->coding->column;
    const struct profile *profile = &candidate->profile;
    size_t scores = 0;
    for (const struct value *value = column->value; value < column->value + column->values; value++)
        if (value->number >= 0 && value->number <= 100 && fmod(value->number, 0.25) == 0 && !value->missing)
            scores += value->count;
    return column->origin == COLUMN_OF_FILE && profile->distinct > 1 && profile->distinct <= MAX_CATEGORIES &&
           10 * scores >= 9 * profile->filled && 3 * profile->least <= 2 * profile->most;
}

static void propose_covariate(const struct proposal *proposal, struct candidate *candidate, const char *why)
{
    propose(candidate, AS_COVARIATE, why);
    candidate->coding->could_be[AS_ITEM] =
        proposal->allowed[AS_ITEM] && !named(candidate, AS_ID) && could_be_scores(candidate);
}

static void propose_items(struct proposal *proposal)
{
    struct consensus consensus = find_consensus(proposal);
    for (struct candidate *each = proposal->candidate; each < proposal->end; each++) {
        const char *why =
            proposal->allowed[AS_ITEM] ? why_unlike_the_rest(each, &consensus) : "not among the items given";
        if (each->open && why)
            propose_covariate(proposal, each, why);
        else if (each->open)
            propose(each, AS_ITEM, "it holds answer codes");
        each->coding->oddly_named = !each->in_family && 5 * consensus.in_family >= 4 * consensus.items;
    }
}

/* What the file itself declares. */
static void propose_by_origin(struct proposal *proposal, struct candidate *candidate)
{
    const struct coding *coding = candidate->coding;
    enum column_origin origin = coding->column->origin;
    const struct profile *profile = &candidate->profile;
    if (origin == COLUMN_OF_WEIGHTS && proposal->allowed[AS_WEIGHT] && proposal->allowed[AS_COUNT])
        propose(candidate, profile->integers == profile->numbers ? AS_COUNT : AS_WEIGHT,
                "the file is weighted by it");
    else if (coding->key && proposal->allowed[AS_ITEM])
        propose(candidate, AS_ITEM, "it has a key");
    else if ((origin == COLUMN_OF_ANSWERS || origin == COLUMN_OF_MARKS) && proposal->allowed[AS_ITEM])
        propose(candidate, AS_ITEM, "by the file's layout");
    else if (origin == COLUMN_OF_TOTALS)
        propose(candidate, AS_TOTAL, "by the file's layout");
    else if (origin == COLUMN_OF_RECORDS || origin == COLUMN_OF_WEIGHTS)
        propose(candidate, AS_COVARIATE, "by the file's layout");
}

/* Whether each row is another pattern of answers, and at least half of all that there could be are listed. */
static bool lists_patterns(const struct proposal *proposal)
{
    size_t rows = proposal->sheet->rows;
    double patterns = 1;
    for (const struct candidate *each = proposal->candidate; each < proposal->end; each++) {
        if (each->coding->role == AS_ID)
            return false;
        patterns *= each->coding->role == AS_ITEM ? (double)MAX(each->profile.distinct, 1) : 1;
    }
    if (rows < ENOUGH_ROWS / 2 || rows > MAX_PATTERNS || patterns > 2.0 * (double)rows)
        return false;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (size_t row = 0; row < rows; row++) {
        size_t pattern = 0;
        for (const struct candidate *each = proposal->candidate; each < proposal->end; each++)
            if (each->coding->role == AS_ITEM)
                pattern = pattern * each->coding->column->values + sheet_cell(each->coding->column, row);
        if (!g_hash_table_add(seen, GSIZE_TO_POINTER(pattern)))
            return false;
    }
    return true;
}

static void propose_count_of_patterns(struct proposal *proposal)
{
    for (struct candidate *each = proposal->candidate; each < proposal->end; each++)
        if (each->coding->could_be[AS_COUNT] && each->coding->role == AS_COVARIATE) {
            if (lists_patterns(proposal))
                propose(each, AS_COUNT, "the rows list each pattern once");
            return;
        }
}

void roles_propose(struct reading *reading, const bool *settled, const bool *allowed)
{
    const struct sheet *sheet = reading->sheet;
    g_autofree struct candidate *candidates = g_new(struct candidate, sheet->columns);
    struct proposal proposal = {sheet, candidates, candidates + sheet->columns, allowed,
                                reading_asks(reading)};
    bool sturdy = proposal.by_evidence && sheet->rows >= ENOUGH_ROWS;
    for (size_t c = 0; c < sheet->columns; c++) {
        candidates[c] = (struct candidate){&reading->coding[c], sheet_profile(&sheet->column[c]),
                                           usual_top(&sheet->column[c], sturdy), .open = !settled[c]};
        if (!settled[c])
            propose_by_origin(&proposal, &candidates[c]);
    }
    find_families(&proposal);
    propose_multiplier(&proposal, AS_WEIGHT);
    propose_multiplier(&proposal, AS_COUNT);
    propose_id(&proposal);
    for (struct candidate *each = candidates; each < proposal.end; each++)
        if (each->open && (named(each, AS_COVARIATE) ||
                           (proposal.by_evidence && name_suggests_version(each->coding->column->name))))
            propose(each, AS_COVARIATE, "by its name");
    propose_totals(&proposal);
    for (struct candidate *each = candidates; each < proposal.end; each++)
        if (each->open && why_not_an_item(each))
            propose_covariate(&proposal, each, why_not_an_item(each));
    propose_items(&proposal);
    propose_count_of_patterns(&proposal);
}
