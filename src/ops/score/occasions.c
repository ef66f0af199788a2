#include "ops/score/occasions.h"

#include "base/text.h"

#include "data/cell.h"
#include "data/reading/steps.h"
#include "model/bank/bank.h"
#include "ops/request.h"

#include <string.h>

enum { MAX_NUMBERS = 8 };

/* The ways to read a date. Winter begins a year under the first, and ends it under the others. */
enum convention { DAY_FIRST, MONTH_FIRST, YEAR_FIRST, CONVENTIONS };
static const char *const convention_words[] = {"The day comes first", "The month comes first",
                                               "The year comes first"};

enum stage { SCREENING = -2, BEFORE, DURING, MIDWAY, AFTER, FOLLOW_UP };

struct meaning_of_word {
    const char *words;
    double value;
};

static const struct meaning_of_word stages[] = {
    {"screen*", SCREENING},
    {"pre pretest pretreatment base baseline bl before intake admission initial start", BEFORE},
    {"mid midline midterm midpoint midtest interim", MIDWAY},
    {"post posttest posttreatment after discharge exit end endline final", AFTER},
    {"follow* fu delay* retention", FOLLOW_UP},
    {0},
};

/* In days. */
static const struct meaning_of_word units[] = {
    {"min mins minute*", 1.0 / 1440},
    {"h hr hrs hour*", 1.0 / 24},
    {"d day days", 1},
    {"w wk wks week*", 7},
    {"m mo mos mth mths month*", 365.25 / 12},
    {"y yr yrs year*", 365.25},
    {0},
};

static const struct meaning_of_word months[] = {
    {"jan january", 1},
    {"feb february", 2},
    {"mar march", 3},
    {"apr april", 4},
    {"may", 5},
    {"jun june", 6},
    {"jul july", 7},
    {"aug august", 8},
    {"sep sept september", 9},
    {"oct october", 10},
    {"nov november", 11},
    {"dec december", 12},
    {0},
};
static const struct meaning_of_word seasons[] = {
    {"winter", 1}, {"spring", 4}, {"summer", 7}, {"fall autumn", 10}, {0},
};
static const struct meaning_of_word ordinals[] = {
    {"first one", 1},  {"second two", 2}, {"third three", 3}, {"fourth four", 4},
    {"fifth five", 5}, {"sixth six", 6},  {"twelve", 12},     {0},
};

static double look_up(const struct meaning_of_word *table, const char *word)
{
    while (table->words && !name_matches(word, table->words))
        table++;
    return table->words ? table->value : NAN;
}

/* A label taken apart. */
struct parts {
    enum stage stage;
    size_t numbers, units;
    double number[MAX_NUMBERS], unit[MAX_NUMBERS];
    double month; /* by name, or a season's first; else 0 */
    bool season, numeric_date, afternoon, morning;
    char rest[64]; /* the other words */
};

static void take_word(struct parts *parts, const char *word)
{
    double value;
    if (!isnan(value = look_up(stages, word)))
        parts->stage = parts->stage == DURING ? (enum stage)value : MAX(parts->stage, (enum stage)value);
    else if (!isnan(value = look_up(units, word)) && parts->units < MAX_NUMBERS)
        parts->unit[parts->units++] = value;
    else if (!isnan(value = look_up(months, word)))
        parts->month = value;
    else if (!isnan(value = look_up(seasons, word)))
        parts->season = (parts->month = value) > 0;
    else if (!isnan(value = look_up(ordinals, word)) && parts->numbers < MAX_NUMBERS)
        parts->number[parts->numbers++] = value;
    else if (name_matches(word, "am"))
        parts->morning = true;
    else if (name_matches(word, "pm"))
        parts->afternoon = true;
    else if (!name_matches(word, "st nd rd th up test arm"))
        g_strlcat(parts->rest, word, sizeof parts->rest);
}

static struct parts take_apart(const char *label)
{
    struct parts parts = {DURING};
    parts.numeric_date =
        g_regex_match_simple("^\\d{1,4}([-/.])\\d{1,2}\\1\\d{1,4}(?!\\d)|^\\d{1,2}[-/.]\\d{4}$", label, 0,
                             0) ||
        g_regex_match_simple("^\\d\\d?/\\d\\d?$", label, 0, 0);
    g_autofree char *folded = cell_fold(label);
    g_autoptr(GRegex) token = g_regex_new(
        parts.numeric_date ? "\\d+|[^\\W\\d_]+" : "((?<![^ (])-)?\\d+([.,]\\d+)?|[^\\W\\d_]+", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *valid = g_utf8_make_valid(folded, -1);
    for (g_regex_match(token, valid, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *word = g_match_info_fetch(match, 0);
        double number = g_ascii_isalpha(*word) ? NAN : cell_parse(word).number;
        if (isnan(number))
            take_word(&parts, word);
        else if (parts.numbers < MAX_NUMBERS)
            parts.number[parts.numbers++] = number;
    }
    return parts;
}

/* A label's place in time. Those of one stage can be compared if they are of one kind. */
struct moment {
    const char *label;
    enum stage stage;
    char kind[64]; /* empty if the label says nothing but its stage, or cannot be read */
    double key[MAX_NUMBERS + 1];
};

static bool is_year(double number)
{
    return number >= 1900 && number < 2200;
}

static void set_date(struct moment *moment, double year, double month, double day, const struct parts *parts,
                     size_t clock)
{
    year += year >= 100 ? 0 : year < 70 ? 2000 : 1900;
    if (!is_year(year) || month < 1 || month > 12 || day < 1 || day > 31)
        return;
    double hour = parts->number[clock];
    hour = parts->afternoon || parts->morning ? fmod(hour, 12) + 12 * parts->afternoon : hour;
    memcpy(moment->key,
           (double[]){year, month, day, hour, parts->number[clock + 1], parts->number[clock + 2]},
           6 * sizeof(double));
    strcpy(moment->kind, "(date)");
}

static void read_numeric_date(struct moment *moment, const struct parts *parts, enum convention convention)
{
    const double *n = parts->number;
    if (parts->numbers == 2 && is_year(n[1]))
        set_date(moment, n[1], n[0], 1, parts, 2);
    else if (parts->numbers == 2)
        return; /* 11/15 may come before 01/10 or after it */
    else if (is_year(n[0]) || convention == YEAR_FIRST)
        set_date(moment, is_year(n[2]) ? 1000 : n[0], n[1], n[2], parts, 3);
    else
        set_date(moment, n[2], n[convention == DAY_FIRST], n[convention != DAY_FIRST], parts, 3);
}

/* Without a year, a month or a season tells nothing: school years begin in the autumn. */
static void read_named_date(struct moment *moment, const struct parts *parts, enum convention convention)
{
    const double *n = parts->number;
    double month = parts->season && parts->month == 1 && convention != DAY_FIRST ? 12 : parts->month;
    if (parts->numbers == 1 && (is_year(n[0]) || parts->season))
        set_date(moment, n[0], month, 1, parts, 1);
    else if (parts->numbers >= 2 && !parts->season)
        set_date(moment, n[!is_year(n[0])], month, n[is_year(n[0])], parts, 2);
}

static void read_count(struct moment *moment, const struct parts *parts)
{
    g_snprintf(moment->kind, sizeof moment->kind, "%zu %zu %.50s", parts->numbers, parts->units, parts->rest);
    memcpy(moment->key + 1, parts->number, sizeof parts->number);
    /* In "Q4 2023" the year counts for most. */
    for (size_t n = parts->numbers; n-- > 0;)
        moment->key[0] = is_year(parts->number[n]) ? parts->number[n] : moment->key[0];
}

static struct moment moment_of(const char *label, enum convention convention)
{
    struct parts parts = take_apart(label);
    struct moment moment = {label, .stage = parts.stage};
    /* REDCap ends an event's name with its arm. */
    parts.numbers -= parts.numbers && name_matches(label, "*_arm_*");
    if (parts.numeric_date) {
        read_numeric_date(&moment, &parts, convention);
    } else if (parts.month) {
        read_named_date(&moment, &parts, convention);
    } else if (parts.units && parts.units == parts.numbers) {
        strcpy(moment.kind, "(span)");
        for (size_t u = 0; u < parts.units; u++)
            moment.key[0] += parts.number[u] * parts.unit[u];
        moment.key[0] = parts.stage == BEFORE ? -fabs(moment.key[0]) : moment.key[0];
    } else if (parts.numbers) {
        read_count(&moment, &parts);
    }
    return moment;
}

/* Negative if `a` is the earlier, positive if `b` is, and 0 if the labels do not tell. */
static int compare_moments(const struct moment *a, const struct moment *b)
{
    bool alike = *a->kind && strcmp(a->kind, b->kind) == 0;
    /* "Week 4" and "6 month follow-up" count from one start, but "1 month post" from another. */
    bool by_time = alike && (strcmp(a->kind, "(date)") == 0 ||
                             (strcmp(a->kind, "(span)") == 0 && a->stage != AFTER && b->stage != AFTER &&
                              a->stage >= DURING && b->stage >= DURING));
    if (a->stage != b->stage && !by_time) {
        /* "6 months" comes after the baseline, but may lie on either side of "post". */
        const struct moment *plain = a->stage == DURING ? a : b->stage == DURING ? b : NULL;
        if (plain &&
            (MIN(a->stage, b->stage) == DURING || !*plain->kind || plain->key[0] < 0 || plain->key[1] < 0))
            return 0;
        return a->stage < b->stage ? -1 : 1;
    }
    for (size_t k = 0; alike && k < G_N_ELEMENTS(a->key); k++)
        if (a->key[k] != b->key[k])
            return a->key[k] < b->key[k] ? -1 : 1;
    return 0;
}

struct order {
    const char *label[MAX_OCCASIONS];
    enum convention convention;
};

/* Fails if some pair is in doubt, and sets `doubt` to it. The order is then only the likeliest. */
static bool find_order(const char *const *label, size_t count, struct order *order, const char **doubt)
{
    struct moment moment[MAX_OCCASIONS];
    for (size_t o = 0; o < count; o++) {
        struct moment next = moment_of(label[o], order->convention);
        size_t place = o;
        for (size_t before = o; before-- > 0;)
            place = compare_moments(&next, &moment[before]) < 0 ? before : place;
        memmove(moment + place + 1, moment + place, (o - place) * sizeof *moment);
        moment[place] = next;
    }
    bool sure = true;
    for (size_t o = count; o-- > 0;) {
        order->label[o] = moment[o].label;
        if (o > 0 && compare_moments(&moment[o - 1], &moment[o]) >= 0) {
            doubt[0] = moment[o - 1].label;
            doubt[1] = moment[o].label;
            sure = false;
        }
    }
    return sure;
}

bool occasions_offer(const char *const *label, size_t count, const char *words, struct error *error)
{
    g_autoptr(GString) list = g_string_new(""), order = g_string_new("First ");
    for (size_t o = 0; o < count; o++) {
        request_append_word(g_string_append(list, o ? "," : ""), label[o]);
        g_string_append_printf(order, "%s%s", o ? ", then " : "", label[o]);
    }
    return error_offer(error, "occasions", list->str, "%s", words ?: order->str);
}

static bool ask_without_order(struct order *order, size_t count, const char *file, const char *const *doubt,
                              struct error *error)
{
    fail(error,
         "%s does not show which of the occasions %s and %s came first. List them all in order with "
         "--occasions.",
         file, doubt[0], doubt[1]);
    occasions_offer(order->label, count, NULL, error);
    for (size_t o = 0; o < count; o++)
        order->label[o] = order->label[o] == doubt[0]   ? doubt[1]
                          : order->label[o] == doubt[1] ? doubt[0]
                                                        : order->label[o];
    return occasions_offer(order->label, count, NULL, error);
}

static const char *words_for(const struct order *order, size_t count)
{
    for (size_t o = 0; o < count; o++)
        if (take_apart(order->label[o]).season)
            return order->convention == DAY_FIRST ? "Winter begins its year" : "Winter ends its year";
    return convention_words[order->convention];
}

bool occasions_sort(const char **label, size_t count, const char *file, struct error *error)
{
    struct order order[CONVENTIONS];
    const char *doubt[2] = {0};
    size_t orders = 0;
    for (enum convention convention = CONVENTIONS; convention-- > 0;) {
        order[orders].convention = convention;
        if (!find_order(label, count, &order[orders], doubt))
            continue;
        size_t same = 0;
        while (memcmp(order[same].label, order[orders].label, count * sizeof *label) != 0)
            same++;
        order[same].convention = convention;
        orders += same == orders;
    }
    if (orders == 0)
        return ask_without_order(order, count, file, doubt, error);
    memcpy(label, order->label, count * sizeof *label);
    if (orders > 1)
        fail(error, "The dates of the occasions in %s can be read in ways that change their order.", file);
    for (size_t o = orders; orders > 1 && o-- > 0;)
        occasions_offer(order[o].label, count, words_for(&order[o], count), error);
    return orders == 1;
}

static int rank_of(const char *label)
{
    return name_matches(label, "pre* base* before") ? -1
           : name_matches(label, "post* after")     ? 1
           : name_matches(label, "follow* delay*")  ? 2
                                                    : 0;
}

static int compare_names(const void *first, const void *second)
{
    struct value a = cell_parse(*(const char *const *)first), b = cell_parse(*(const char *const *)second);
    g_autofree char *a_folded = cell_fold(a.text), *b_folded = cell_fold(b.text);
    return rank_of(a.text) != rank_of(b.text)     ? rank_of(a.text) - rank_of(b.text)
           : !isnan(a.number) && !isnan(b.number) ? cell_compare(&a, &b)
                                                  : text_natural_order(a_folded, b_folded);
}

void occasions_sort_by_name(const char **label, size_t count)
{
    qsort(label, count, sizeof *label, compare_names);
}
