/* The few sentences that go with every result: what was read, how it was scored, and what looks wrong. */
#include "base/text.h"
#include "data/reading/steps.h"

#include <string.h>

enum { MAX_CODINGS = 6, MAX_TOLD_IN_FULL = 3 };

static void note(struct reading *reading, const GString *text)
{
    if (text->len)
        g_ptr_array_add(reading->notes, arena_printf(&reading->arena, "%s", text->str));
}

/* Starts another sentence, or another clause of one. */
static GString *next(GString *text, const char *between)
{
    return g_string_append(text, text->len ? between : "");
}

static void note_roles(struct reading *reading)
{
    const struct dataset *dataset = reading->dataset;
    g_autoptr(GString) text = g_string_new("");
    g_string_printf(text, "Columns: %zu item%s", dataset->items, text_plural(dataset->items));
    if (dataset->items)
        g_string_append_printf(text, dataset->items > 1 ? " (%s to %s)" : " (%s)", dataset->item[0].name,
                               dataset->item[dataset->items - 1].name);
    for (enum column_role role = AS_ID; role < COLUMN_ROLES; role++) {
        bool *columns = reading_flags(reading, NULL);
        size_t count = 0;
        for (size_t c = 0; c < reading->sheet->columns; c++)
            count += columns[c] = reading->coding[c].role == role && !(reading->facets && reading->facets[c]);
        if (count)
            g_string_append_printf(text, "; %s%s: %s", role_names[role],
                                   role == AS_IGNORED ? "" : text_plural(count),
                                   reading_list(reading, columns));
        if (count && (role == AS_WEIGHT || role == AS_COUNT))
            g_string_append_printf(text, " (--%s none sets it aside)", role_names[role]);
    }
    if (reading->facets)
        g_string_append_printf(text, "; facets: %s", reading_list(reading, reading->facets));
    note(reading, g_string_append_c(text, '.'));
}

static void add_marked(struct reading *reading, GString *text, const char *label,
                       bool (*marked)(const struct coding *item))
{
    bool *columns = reading_flags(reading, NULL), any = false;
    for (size_t i = 0; i < reading->items; i++)
        any |= columns[reading->item[i] - reading->coding] = marked(reading->item[i]);
    if (any)
        g_string_append_printf(next(text, " "), "%s: %s.", label, reading_list(reading, columns));
}

static bool is_reversed(const struct coding *item)
{
    return item->reversed && !item->left_out;
}

static bool is_rekeyed(const struct coding *item)
{
    return item->rekeyed && !item->left_out;
}

static bool is_excluded(const struct coding *item)
{
    return item->excluded;
}

static bool is_unkeyed(const struct coding *item)
{
    return !item->key && !item->left_out;
}

static bool is_odd(const struct coding *item)
{
    return item->oddly_named && !item->role_given && !item->left_out;
}

static void add_other_codings(struct reading *reading, GString *text, const struct item *usual)
{
    const struct dataset *dataset = reading->dataset;
    g_autofree bool *told = g_new0(bool, dataset->items);
    for (size_t i = 0, codings = 0; i < dataset->items; i++) {
        if (told[i] || items_coded_alike(&dataset->item[i], usual))
            continue;
        bool *columns = reading_flags(reading, NULL), the_rest = ++codings == MAX_CODINGS;
        for (size_t j = 0; j < reading->items; j++) {
            const struct coding *other = reading->item[j];
            if (other->left_out || told[other->item] || items_coded_alike(&dataset->item[other->item], usual))
                continue;
            told[other->item] = the_rest || items_coded_alike(&dataset->item[other->item], &dataset->item[i]);
            columns[other - reading->coding] = told[other->item];
        }
        g_string_append_printf(next(text, " "), "Coded %s, unlike the usual %s: %s.",
                               the_rest ? "in other ways" : reading_spell_codes(reading, &dataset->item[i]),
                               reading_spell_codes(reading, usual), reading_list(reading, columns));
    }
}

static void note_scoring(struct reading *reading)
{
    g_autoptr(GString) text = g_string_new("");
    const struct item *usual = reading_usual_item(reading);
    if (reading_keyed(reading)) {
        g_string_append(text, "Choices are scored 1 or 0 by the key.");
        add_marked(reading, text, "With no key, and taken as scores", is_unkeyed);
    }
    if (usual) {
        const char *codes = reading_spell_codes(reading, usual);
        const char *scores =
            arena_printf(&reading->arena, usual->categories > 2 ? "0..%d" : "0/%d", usual->categories - 1);
        if (strcmp(codes, scores) != 0)
            g_string_append_printf(next(text, " "), "Codes %s are scored %s.", codes, scores);
        add_other_codings(reading, text, usual);
    }
    add_marked(reading, text, "Rekeyed as asked", is_rekeyed);
    add_marked(reading, text, "Reversed", is_reversed);
    add_marked(reading, text, "Left out as asked", is_excluded);
    add_marked(reading, text, "Named unlike the other items, so check the role of", is_odd);
    note(reading, text);
}

/* The codes with that meaning, as " (9, 99)". */
static void add_codes(const struct reading *reading, GString *text, enum meaning meaning)
{
    g_autoptr(GPtrArray) codes = g_ptr_array_new();
    for (size_t i = 0; i < reading->items; i++) {
        const struct coding *item = reading->item[i];
        for (uint32_t v = 0; !item->left_out && v < item->column->values && codes->len < MAX_CODINGS; v++) {
            const struct value *value = &item->column->value[v];
            if (item->code[v].meaning == meaning && value->count &&
                !g_ptr_array_find_with_equal_func(codes, value->text, g_str_equal, NULL))
                g_ptr_array_add(codes, (void *)value->text);
        }
    }
    text_append_list(g_string_append_c(text, ' '), (const char *const *)codes->pdata, codes->len,
                     MAX_CODINGS);
}

static void note_policy(struct reading *reading)
{
    static const char *const words[] = {"omitted", "not reached", "not given",
                                        "coded",   "coded",       "with stray codes"};
    g_autoptr(GString) text = g_string_new("");
    for (int wrong = 0; wrong < 2; wrong++) {
        g_autoptr(GString) kinds = g_string_new("");
        for (enum meaning meaning = 0; meaning < MEANS_ANSWER; meaning++) {
            size_t cells = 0;
            for (size_t i = 0; i < reading->items; i++)
                cells += reading->item[i]->left_out ? 0 : reading->item[i]->cells[meaning];
            if (!cells || reading->wrong_when[meaning] != wrong)
                continue;
            g_string_append_printf(next(kinds, "; "), "%zu %s", cells, words[meaning]);
            if (meaning == MEANS_NOT_GIVEN && reading->booklet)
                g_string_append_printf(kinds, " (by %s)", reading->booklet->name);
            if (meaning == MEANS_MISSING || meaning == MEANS_WRONG)
                add_codes(reading, kinds, meaning);
        }
        if (kinds->len)
            g_string_append_printf(next(text, " "), "Answers %s: %s.",
                                   wrong ? "scored wrong" : "treated as missing", kinds->str);
    }
    note(reading, text);
}

/* A few problems of one kind are told in full, and more by their places alone. */
static void note_problems(struct reading *reading)
{
    size_t count = reading->problems->len;
    g_autofree bool *told = g_new0(bool, count + 1);
    for (size_t p = 0; p < count; p++) {
        const struct problem *problem = reading_problem(reading, p);
        if (told[p])
            continue;
        g_autoptr(GString) text = g_string_new("");
        bool *columns = reading_flags(reading, NULL);
        size_t same = 0, most = problem->mild ? 0 : problem->blocks ? count : MAX_TOLD_IN_FULL;
        for (size_t q = p; q < count; q++) {
            const struct problem *other = reading_problem(reading, q);
            if (strcmp(other->flag, problem->flag) != 0)
                continue;
            told[q] = true;
            if (++same <= most)
                g_string_append(next(text, " "), other->message);
            for (size_t c = 0; same > most && other->columns && c < reading->sheet->columns; c++)
                columns[c] |= other->columns[c];
        }
        if (same > most)
            g_string_append_printf(text, "%s \"%s\": %s.", most ? " Also flagged" : "Flagged by describe as",
                                   problem->flag, reading_list(reading, columns));
        note(reading, text);
    }
}

void notes_write(struct reading *reading)
{
    note_roles(reading);
    g_ptr_array_extend(reading->notes, reading->sheet->remarks, NULL, NULL);
    note_scoring(reading);
    note_policy(reading);
    if (reading->routed)
        g_ptr_array_add(reading->notes,
                        (void *)"Earlier answers decided which items people got, so alpha, total "
                                "scores and item-rest correlations mean little.");
    reading->plain_notes = reading->notes->len;
    note_problems(reading);
}
