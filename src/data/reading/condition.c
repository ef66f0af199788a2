#include "data/reading/condition.h"

#include "base/outside.h"
#include "data/cell.h"
#include "data/columns.h"
#include "data/formats/date.h"

#include <math.h>
#include <string.h>

enum { BELOW = 1, EQUAL = 2, ABOVE = 4 };

/* Longer signs come before those that they start with. */
static const struct comparison {
    const char *sign;
    int accepts;
} comparisons[] = {
    {"!=", BELOW | ABOVE}, {"~=", BELOW | ABOVE}, {"<=", BELOW | EQUAL}, {">=", ABOVE | EQUAL},
    {"==", EQUAL},         {"=", EQUAL},          {"<", BELOW},          {">", ABOVE},
};

static const struct comparison *find_comparison(const char *condition, const char **at)
{
    for (*at = condition; **at; ++*at)
        for (size_t c = 0; c < G_N_ELEMENTS(comparisons); c++)
            if (g_str_has_prefix(*at, comparisons[c].sign))
                return &comparisons[c];
    return NULL;
}

/* = or !=, which take a list of values. */
static bool is_equality(int accepts)
{
    return accepts == EQUAL || accepts == (BELOW | ABOVE);
}

static bool satisfies(const struct value *value, int accepts, const char *const *wanted)
{
    struct value bound = cell_parse(wanted[0] ? wanted[0] : "");
    if (is_equality(accepts))
        return (value_is_absent(value) ? bound.blank : cell_among(value, wanted)) == (accepts == EQUAL);
    if (value_is_absent(value) || isnan(value->number) != isnan(bound.number))
        return false;
    int order = cell_compare(value, &bound);
    return accepts & (order < 0 ? BELOW : order > 0 ? ABOVE : EQUAL);
}

/* A year alone is a date only beside dates. */
static struct date_span read_bound(const char *text)
{
    int year =
        strlen(text) == 4 && strspn(text, G_CSET_DIGITS) == 4 ? (int)g_ascii_strtoll(text, NULL, 10) : 0;
    double start = date_seconds(year, 1, 1), length = date_seconds(year, 12, 31) + SECONDS_IN_DAY - start;
    return year ? (struct date_span){DATE_DAY, start, length} : date_read(text);
}

static bool is_comparable(enum date_kind a, enum date_kind b)
{
    return a && b && (a == DATE_TIME) == (b == DATE_TIME);
}

static bool holds_text(const struct sheet_column *column, const char *text)
{
    for (const struct value *value = column->value; value < column->value + column->values; value++)
        if (value->count && g_ascii_strcasecmp(value->text, text) == 0)
            return true;
    return false;
}

static bool check_bounds(const struct sheet_column *column, enum date_kind kind, const char *const *wanted,
                         struct error *error)
{
    for (; *wanted; wanted++)
        if (!cell_parse(*wanted).blank && !is_comparable(kind, read_bound(*wanted).kind) &&
            !holds_text(column, *wanted))
            return fail_usage(error, "where: %s holds %s, and \"%s\" is none. Write it like %s.",
                              column->name, kind == DATE_TIME ? "times" : "dates", *wanted,
                              kind == DATE_TIME ? "09:30:00" : "2024-01-15, 2024-01 or 2024-01-15 09:30");
    return true;
}

/* A date is equal to the day, month or year in which it falls. */
static bool date_satisfies(const struct value *value, int accepts, const char *const *wanted)
{
    struct date_span date = date_read(value->text);
    bool listed = is_equality(accepts);
    if (value_is_absent(value) || !date.kind)
        return listed && satisfies(value, accepts, wanted);
    int order = listed ? BELOW | ABOVE : 0;
    for (; *wanted && order != EQUAL && (listed || !order); wanted++) {
        struct date_span bound = read_bound(*wanted);
        if (is_comparable(date.kind, bound.kind))
            order = date.start < bound.start                   ? BELOW
                    : date.start >= bound.start + bound.length ? ABOVE
                                                               : EQUAL;
    }
    return accepts & order;
}

/* A date would match no count of days, and no date in another spelling. */
static bool check_no_date_wanted(const struct sheet_column *column, const char *const *wanted,
                                 struct error *error)
{
    for (; *wanted; wanted++) {
        struct date_span bound = date_read(*wanted);
        if (is_comparable(bound.kind, DATE_DAY) && bound.length <= SECONDS_IN_DAY &&
            !holds_text(column, *wanted))
            return fail_usage(error,
                              "where: %s does not hold dates written as %s is. Save them so, or write the "
                              "value as the file has it.",
                              column->name, *wanted);
    }
    return true;
}

/* As text, 15/01/2024 would come after 02/03/2024. */
static bool check_has_order(const struct sheet_column *column, int accepts, struct error *error)
{
    if (is_equality(accepts))
        return true;
    g_autoptr(GRegex) date = g_regex_new(
        "^(\\d\\d?([-./ ])(\\d\\d?|[A-Za-z]{3,9})\\2|[A-Za-z]{3,9} \\d\\d?, )\\d\\d", G_REGEX_RAW, 0, NULL);
    for (const struct value *value = column->value; value < column->value + column->values; value++)
        if (value->count && isnan(value->number) && g_regex_match(date, value->text, 0, NULL))
            return fail_usage(error,
                              "where: %s holds dates such as %s, which cannot be put in order. Save them as "
                              "2024-01-15, or list those wanted with = and |.",
                              column->name, value->text);
    return true;
}

static bool check_dates(const struct sheet_column *column, enum date_kind kind, int accepts,
                        const char *const *wanted, struct error *error)
{
    if (kind)
        return check_bounds(column, kind, wanted, error);
    return outside_rules() < RULES_BY_EVIDENCE ||
           (check_has_order(column, accepts, error) && check_no_date_wanted(column, wanted, error));
}

/* Whether the value, or one of the words between its bars, is among `wanted`. */
static bool lists_any(const struct value *value, const char *const *wanted)
{
    g_auto(GStrv) words = cell_alternatives(value->text);
    bool found = satisfies(value, EQUAL, wanted);
    for (char **word = words; !found && strchr(value->text, '|') && *word; word++) {
        struct value part = cell_parse(*word);
        found = cell_among(&part, wanted);
    }
    return found;
}

static void add_unmatched(const struct sheet_column *column, const char *const *wanted, GPtrArray *unmatched)
{
    for (; *wanted; wanted++) {
        bool found = cell_parse(*wanted).blank;
        for (const struct value *value = column->value; !found && value < column->value + column->values;
             value++)
            found = value->count && lists_any(value, (const char *[]){*wanted, NULL});
        if (!found)
            g_ptr_array_add(unmatched, g_strconcat(column->name, "=", *wanted, NULL));
    }
}

/* With `unmatched`, cells may be lists. */
static bool apply(const struct sheet *sheet, const char *condition, bool *keep, GPtrArray *unmatched,
                  struct error *error)
{
    const char *at;
    const struct comparison *comparison = find_comparison(condition, &at);
    if (!comparison)
        return fail_usage(error, "where cannot be \"%s\". Write it like age>=18, sex=f, form=A|B or id!=17.",
                          condition);
    g_autofree char *name = g_strndup(condition, at - condition);
    g_autofree const char **names = sheet_names(sheet);
    int c;
    if (!columns_find(&(struct column_names){names, "column", sheet->name}, "where", name, &c, error))
        return false;
    if (c < 0)
        return fail_usage(error, "where: \"%s\" names no column.", condition);
    const struct sheet_column *column = &sheet->column[c];
    g_auto(GStrv) wanted = cell_alternatives(at + strlen(comparison->sign));
    enum date_kind dates = date_kind_in(column);
    if (!check_dates(column, dates, comparison->accepts, (const char *const *)wanted, error))
        return false;
    g_autofree bool *passes = g_new(bool, column->values);
    bool in_lists = unmatched && !dates && is_equality(comparison->accepts);
    for (uint32_t v = 0; v < column->values; v++)
        passes[v] = in_lists ? lists_any(&column->value[v], (const char *const *)wanted) ==
                                   (comparison->accepts == EQUAL)
                             : (dates ? date_satisfies : satisfies)(&column->value[v], comparison->accepts,
                                                                    (const char *const *)wanted);
    if (in_lists)
        add_unmatched(column, (const char *const *)wanted, unmatched);
    for (size_t row = 0; row < sheet->rows; row++)
        keep[row] &= passes[sheet_cell(column, row)];
    return true;
}

bool condition_apply(const struct sheet *sheet, const char *condition, bool *keep, struct error *error)
{
    return apply(sheet, condition, keep, NULL, error);
}

bool condition_apply_to_lists(const struct sheet *sheet, const char *condition, bool *keep,
                              GPtrArray *unmatched, struct error *error)
{
    return apply(sheet, condition, keep, unmatched, error);
}
