/* Each item's set of codes beside the usual one. */
#include "data/reading/steps.h"

#include <math.h>
#include <string.h>

bool items_coded_alike(const struct item *a, const struct item *b)
{
    bool along = a->categories == b->categories, against = along;
    for (int score = 0; (along || against) && score < a->categories; score++) {
        along &= strcmp(a->codes[score], b->codes[score]) == 0;
        against &= strcmp(a->codes[score], b->codes[a->categories - 1 - score]) == 0;
    }
    return along || against;
}

static char *spell_codes(const struct item *item)
{
    int last = item->categories - 1;
    double first = item_code(item, 0), final = item_code(item, last);
    bool rising = first < final;
    bool unbroken = last > 1 && fabs(final - first) == last;
    GString *text = g_string_new("");
    for (int score = 0; score <= last; score += unbroken ? last : 1)
        g_string_append_printf(text, "%s%s",
                               !score     ? ""
                               : unbroken ? ".."
                                          : "/",
                               item->codes[rising ? score : last - score]);
    return g_string_free(text, false);
}

const char *reading_spell_codes(struct reading *reading, const struct item *item)
{
    g_autofree char *codes = spell_codes(item);
    return arena_printf(&reading->arena, "%s", codes);
}

/* Settles a tie between two codings, which the order of the columns must not do. */
static bool is_plainer(const struct item *item, const struct item *other)
{
    g_autofree char *codes = spell_codes(item), *other_codes = spell_codes(other);
    return item->categories != other->categories ? item->categories < other->categories
                                                 : strcmp(codes, other_codes) < 0;
}

const struct item *reading_usual_item(const struct reading *reading)
{
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const struct item *usual = NULL;
    size_t most = 0;
    for (size_t i = 0; i < reading->dataset->items; i++) {
        char *codes = spell_codes(&reading->dataset->item[i]);
        size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, codes)) + 1;
        g_hash_table_replace(counts, codes, GSIZE_TO_POINTER(count));
        if (!usual || count > most || (count == most && is_plainer(&reading->dataset->item[i], usual))) {
            most = count;
            usual = &reading->dataset->item[i];
        }
    }
    return usual;
}

static bool has_code(const struct item *item, double code)
{
    for (int score = 0; score < item->categories; score++)
        if (item_code(item, score) == code)
            return true;
    return false;
}

/* A code that the item skips between two of its own, or that it lacks of the usual ones; else NAN. */
static double unused_code(const struct item *item, const struct item *usual)
{
    double step = INFINITY, low = fmin(item_code(item, 0), item_code(item, item->categories - 1));
    double high = fmax(item_code(item, 0), item_code(item, item->categories - 1));
    bool within = true;
    for (int score = 0; score < item->categories; score++) {
        within &= has_code(usual, item_code(item, score));
        step = score ? fmin(step, fabs(item_code(item, score) - item_code(item, score - 1))) : step;
    }
    for (int score = 0; within && score < usual->categories; score++) {
        double code = item_code(usual, score);
        if (!has_code(item, code) &&
            (item->categories > 2 || usual->categories > 3 || (code > low && code < high)))
            return code;
    }
    for (int n = 1; !within && step == floor(step) && n < item->categories; n++)
        if (!has_code(item, low + n * step))
            return low + n * step;
    return NAN;
}

void categories_check(struct reading *reading)
{
    const struct item *usual = reading_usual_item(reading);
    for (size_t i = 0; i < reading->items; i++) {
        const struct coding *coding = reading->item[i];
        if (coding->left_out || coding->key)
            continue;
        const struct item *item = &reading->dataset->item[coding->item];
        double unused = items_coded_alike(item, usual) ? NAN : unused_code(item, usual),
               nearest = item_code(item, 0);
        if (isnan(unused))
            continue;
        for (int score = 1; score < item->categories; score++)
            if (fabs(item_code(item, score) - unused) < fabs(nearest - unused))
                nearest = item_code(item, score);
        struct remedy fix = {arena_printf(&reading->arena, "merge %g into %g in every item", unused, nearest),
                             "recode", arena_printf(&reading->arena, "*=%g:%g", unused, nearest)};
        if (!has_code(usual, unused) || reading_keyed(reading))
            fix = (struct remedy){"leave it out", "exclude", reading_word(reading, item->name)};
        reading_report(reading,
                       (struct problem){"unused code", .columns = reading_flags(reading, coding), .fix = fix},
                       "%s has an unused category: no one answered %g, so its codes %s are scored 0 to %d.",
                       item->name, unused, reading_spell_codes(reading, item), item->categories - 1);
    }
}
