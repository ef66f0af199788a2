/* The rows of a blueprint file. */
#include "assembly/blueprint.h"

#include "base/text.h"
#include "data/cell.h"
#include "data/columns.h"
#include "data/reading/condition.h"
#include "data/reading/steps.h"

#include <string.h>

const char *const constraint_type_names[] = {"count",    "sum",     "mean",     "include",
                                             "exclude",  "enemies", "together", "sets",
                                             "set_size", "order",   "overlap",  "unshared"};

enum use { REFUSED, ALLOWED, NEEDED };

static const struct {
    enum use bounds, column, per;
    const char *noun; /* what its bounds count, or what it asks */
} types[CONSTRAINT_TYPES] = {
    [CONSTRAINT_COUNT] = {NEEDED, REFUSED, ALLOWED, "item"},
    [CONSTRAINT_SUM] = {NEEDED, NEEDED, ALLOWED, "sum"},
    [CONSTRAINT_MEAN] = {NEEDED, NEEDED, ALLOWED, "mean"},
    [CONSTRAINT_INCLUDE] = {REFUSED, REFUSED, REFUSED, "all included"},
    [CONSTRAINT_EXCLUDE] = {REFUSED, REFUSED, REFUSED, "excluded"},
    [CONSTRAINT_ENEMIES] = {REFUSED, ALLOWED, ALLOWED, "enemies"},
    [CONSTRAINT_TOGETHER] = {REFUSED, REFUSED, ALLOWED, "all or none"},
    [CONSTRAINT_SETS] = {ALLOWED, NEEDED, REFUSED, "set"},
    [CONSTRAINT_SET_SIZE] = {NEEDED, NEEDED, REFUSED, "item"},
    [CONSTRAINT_ORDER] = {REFUSED, NEEDED, REFUSED, "in order"},
    [CONSTRAINT_OVERLAP] = {NEEDED, REFUSED, REFUSED, "shared item"},
};

enum field { NAME, TYPE, CONDITION, COLUMN, PER, LEAST, MOST, NOTE, FIELDS };
const char *const blueprint_column_names[FIELDS + 1] = {"name", "type", "condition", "column",
                                                        "per",  "min",  "max",       "note"};

static const double LARGEST_NUMBER = 1e9;

struct reader {
    const struct sheet *sheet;
    const struct sheet_column *field[FIELDS];
    size_t row;
    struct blueprint *blueprint;
    struct error *error;
};

#define REFUSE(at, which, ...)                                                                               \
    sheet_fail((at)->sheet, (at)->row, (at)->field[which], (at)->error, __VA_ARGS__)

static const char *text_of(const struct reader *at, enum field field)
{
    const struct value *value = at->field[field] ? sheet_value(at->field[field], at->row) : NULL;
    return value && !value_is_absent(value) ? value->text : NULL;
}

/* The position of a word among the names, in any letter case; `count` if it is none of them. */
static size_t position_among(const char *word, const char *const *names, size_t count)
{
    size_t n = 0;
    while (n < count && g_ascii_strcasecmp(word, names[n]) != 0)
        n++;
    return n;
}

static bool read_header(struct reader *at)
{
    const struct sheet *sheet = at->sheet;
    for (const struct sheet_column *column = sheet->column; column < sheet->column + sheet->columns;
         column++) {
        size_t field = position_among(column->name, blueprint_column_names, FIELDS);
        if (field < FIELDS && !at->field[field])
            at->field[field] = column;
        else if (sheet_profile(column).filled &&
                 !name_matches(column->name, "note* remark* comment* description"))
            return fail(at->error,
                        "%s, header, column %s: a blueprint has the columns condition, min and max, and may "
                        "have name, type, column, per and note, once each.",
                        sheet->name, column->name);
    }
    return sheet->rows <= MAX_CONSTRAINTS || fail(at->error, "%s has %zu rows, and the limit is %d.",
                                                  sheet->name, sheet->rows, MAX_CONSTRAINTS);
}

static bool read_type(const struct reader *at, struct form_constraint *constraint)
{
    const char *word = text_of(at, TYPE);
    constraint->type = word ? position_among(word, constraint_type_names, CONSTRAINT_UNSHARED) : 0;
    if (constraint->type < CONSTRAINT_UNSHARED)
        return true;
    g_autoptr(GString) list = g_string_new("");
    text_append_list(list, constraint_type_names, CONSTRAINT_UNSHARED, CONSTRAINT_TYPES);
    return REFUSE(at, TYPE, "there is no type \"%s\". The types are %s.", word, list->str);
}

static bool check_use(const struct reader *at, enum field field, bool given, enum use use, const char *what)
{
    const char *type = text_of(at, TYPE) ?: "count";
    if (given && use == REFUSED)
        return REFUSE(at, field, "a row of type %s takes no %s. Empty the cell, or change the type.", type,
                      what);
    return given || use != NEEDED || REFUSE(at, field, "a row of type %s needs a %s.", type, what);
}

static bool read_bound(const struct reader *at, enum field field, bool whole, double *bound)
{
    if (!at->field[field] || !text_of(at, field))
        return true;
    *bound = sheet_value(at->field[field], at->row)->number;
    if (!(fabs(*bound) <= LARGEST_NUMBER))
        return REFUSE(at, field, "\"%s\" is not a number within a billion of 0.", text_of(at, field));
    return !whole || (*bound >= 0 && *bound == floor(*bound)) ||
           REFUSE(at, field, "%g is no count. Give a whole number, 0 or more.", *bound);
}

static bool read_bounds(const struct reader *at, struct form_constraint *constraint)
{
    bool whole = constraint->type != CONSTRAINT_SUM && constraint->type != CONSTRAINT_MEAN;
    return check_use(at, text_of(at, MOST) ? MOST : LEAST, text_of(at, LEAST) || text_of(at, MOST),
                     types[constraint->type].bounds, "min or max") &&
           read_bound(at, LEAST, whole, &constraint->low) && read_bound(at, MOST, whole, &constraint->high) &&
           (constraint->low <= constraint->high ||
            REFUSE(at, LEAST, "min (%g) is above max (%g).", constraint->low, constraint->high));
}

/* Puts the place in the blueprint before a message about the bank's columns. */
static bool relay(const struct reader *at, enum field field)
{
    static const char OPTION[] = "where";
    const char *message = at->error->message;
    if (g_str_has_prefix(message, OPTION))
        message += strlen(OPTION) + strspn(message + strlen(OPTION), ": ");
    return REFUSE(at, field, "%s", message);
}

static bool read_column(const struct reader *at, enum field field, enum use use,
                        const struct sheet_column **found)
{
    const struct sheet *attributes = at->blueprint->attributes;
    g_autofree const char **names = sheet_names(attributes);
    int c;
    if (!columns_find(&(struct column_names){names, "column", attributes->name}, "where", text_of(at, field),
                      &c, at->error))
        return relay(at, field);
    *found = c < 0 ? NULL : &attributes->column[c];
    return check_use(at, field, *found, use, field == PER ? "per" : "column of the bank");
}

/* A comma parts two conditions only where another follows, since a value may hold one. */
static bool read_condition(const struct reader *at, struct form_constraint *constraint)
{
    struct blueprint *blueprint = at->blueprint;
    bool *covers = memset(ARENA_NEW(&blueprint->arena, bool, blueprint->items), true, blueprint->items);
    g_auto(GStrv) parts =
        g_regex_split_simple("(?:,|&+)(?=[^,&]*[<>=])", text_of(at, CONDITION) ?: "", G_REGEX_RAW, 0);
    constraint->covers = covers;
    constraint->conditional = *parts;
    for (char **part = parts; *part; part++)
        if (!condition_apply_to_lists(blueprint->attributes, g_strstrip(*part), covers, blueprint->unmatched,
                                      at->error))
            return relay(at, CONDITION);
    /* A mistyped name would leave an item in, or out, with no sign of it. */
    bool names_items = types[constraint->type].bounds == REFUSED && constraint->type != CONSTRAINT_EXCLUDE;
    if (names_items && !memchr(covers, true, blueprint->items))
        return REFUSE(at, CONDITION, "no item of %s meets this condition.", blueprint->attributes->name);
    return constraint->type != CONSTRAINT_ORDER || !*parts ||
           REFUSE(at, CONDITION, "an order is for all items. Empty this cell.");
}

static bool check_numbers(const struct reader *at, const struct form_constraint *constraint)
{
    const struct sheet *attributes = at->blueprint->attributes;
    for (size_t i = 0;
         (constraint->type == CONSTRAINT_SUM || constraint->type == CONSTRAINT_MEAN) && i < attributes->rows;
         i++)
        if (constraint->covers[i] && !(fabs(sheet_value(constraint->column, i)->number) <= LARGEST_NUMBER))
            return REFUSE(at, COLUMN,
                          "item %s has \"%s\" for %s. Give it a number, or leave it out by a condition.",
                          sheet_value(attributes->column, i)->text, sheet_value(constraint->column, i)->text,
                          constraint->column->name);
    return true;
}

static bool take_set_column(const struct reader *at, const struct form_constraint *constraint)
{
    const struct sheet_column **sets = &at->blueprint->set_column;
    if (constraint->type != CONSTRAINT_SETS && constraint->type != CONSTRAINT_SET_SIZE)
        return true;
    if (*sets && *sets != constraint->column)
        return REFUSE(at, COLUMN, "the item sets are by %s already, and one column gives them.",
                      (*sets)->name);
    *sets = constraint->column;
    return true;
}

static void append_bounds(GString *out, const struct form_constraint *constraint)
{
    double low = constraint->low, high = constraint->high;
    if (low == high)
        g_string_append_printf(out, "%g", low);
    else if (isinf(low) && isinf(high))
        g_string_append(out, "any");
    else if (isinf(low) || isinf(high))
        g_string_append_printf(out, isinf(low) ? "at most %g" : "at least %g", isinf(low) ? high : low);
    else
        g_string_append_printf(out, "%g to %g", low, high);
}

static const char *describe(struct arena *arena, const struct form_constraint *constraint,
                            const char *condition)
{
    enum constraint_type type = constraint->type;
    g_autoptr(GString) words = g_string_new(condition);
    g_string_append(words, condition ? ": " : "");
    if (type == CONSTRAINT_SUM || type == CONSTRAINT_MEAN) {
        g_string_append_printf(words, "%s of %s ", types[type].noun, constraint->column->name);
        append_bounds(words, constraint);
    } else {
        if (types[type].bounds)
            append_bounds(words, constraint);
        bool plural =
            types[type].bounds && (isinf(constraint->high) ? constraint->low : constraint->high) != 1;
        g_string_append_printf(words, "%s%s%s", types[type].bounds ? " " : "", types[type].noun,
                               plural ? "s" : "");
        if (constraint->column)
            g_string_append_printf(words, type == CONSTRAINT_SET_SIZE ? " in each %s used" : " by %s",
                                   constraint->column->name);
    }
    if (constraint->per)
        g_string_append_printf(words, " for each %s", constraint->per->name);
    return arena_printf(arena, "%s", words->str);
}

static bool read_constraint(const struct reader *at)
{
    struct blueprint *blueprint = at->blueprint;
    struct form_constraint *constraint = &blueprint->constraint[blueprint->constraints++];
    *constraint = (struct form_constraint){.low = -INFINITY, .high = INFINITY};
    if (!read_type(at, constraint) || !read_bounds(at, constraint) ||
        !read_column(at, COLUMN, types[constraint->type].column, &constraint->column) ||
        !read_column(at, PER, types[constraint->type].per, &constraint->per) ||
        !read_condition(at, constraint) || !check_numbers(at, constraint) || !take_set_column(at, constraint))
        return false;
    constraint->name = text_of(at, NAME) ? arena_printf(&blueprint->arena, "%s", text_of(at, NAME))
                                         : arena_printf(&blueprint->arena, "%s %u", at->sheet->row_word,
                                                        at->sheet->line[at->row]);
    constraint->words = describe(&blueprint->arena, constraint, text_of(at, CONDITION));
    if (constraint_is_length(constraint)) {
        blueprint->shortest = (size_t)fmax((double)blueprint->shortest, constraint->low);
        blueprint->longest = (size_t)fmin((double)blueprint->longest, constraint->high);
    }
    return true;
}

static void add_unshared(struct blueprint *blueprint)
{
    bool *covers = memset(ARENA_NEW(&blueprint->arena, bool, blueprint->items), true, blueprint->items);
    for (const struct form_constraint *each = blueprint->constraint + 1;
         each < blueprint->constraint + blueprint->constraints; each++)
        for (size_t i = 0;
             (each->type == CONSTRAINT_INCLUDE || each->type == CONSTRAINT_OVERLAP) && i < blueprint->items;
             i++)
            covers[i] &= !each->covers[i];
    *blueprint->constraint =
        (struct form_constraint){CONSTRAINT_UNSHARED,
                                 "no overlap",
                                 "forms share no items unless a row of type overlap lets them",
                                 -INFINITY,
                                 0,
                                 .covers = covers};
}

static bool read_rows(struct reader *at)
{
    if (!read_header(at))
        return false;
    /* With room for the constraints that are added. */
    at->blueprint->constraint = ARENA_NEW(&at->blueprint->arena, struct form_constraint, at->sheet->rows + 2);
    at->blueprint->constraints = 1;
    for (; at->row < at->sheet->rows; at->row++)
        if (!sheet_row_is_empty(at->sheet, at->row) && !read_constraint(at))
            return false;
    add_unshared(at->blueprint);
    at->blueprint->written = at->blueprint->constraints;
    return at->blueprint->constraints > 1 || fail(at->error, "%s has no constraints.", at->sheet->name);
}

struct blueprint *blueprint_read(const struct sheet *rows, struct sheet *attributes, struct error *error)
{
    struct blueprint *blueprint = g_new(struct blueprint, 1);
    *blueprint = (struct blueprint){.attributes = sheet_hold(attributes),
                                    .items = attributes->rows,
                                    .longest = attributes->rows,
                                    .unmatched = g_ptr_array_new_with_free_func(g_free),
                                    .program = program_new()};
    g_autofree char *name = g_path_get_basename(rows->name);
    blueprint->name = arena_printf(&blueprint->arena, "%s", name);
    if (!read_rows(&(struct reader){rows, .blueprint = blueprint, .error = error}) ||
        !blueprint_compile(blueprint, error))
        g_clear_pointer(&blueprint, blueprint_free);
    return blueprint;
}

void blueprint_free(struct blueprint *blueprint)
{
    if (!blueprint)
        return;
    sheet_release(blueprint->attributes);
    g_ptr_array_unref(blueprint->unmatched);
    program_clear(&blueprint->program);
    arena_clear(&blueprint->arena);
    g_free(blueprint);
}

void blueprint_fix_length(struct blueprint *blueprint, size_t length)
{
    struct form_constraint *constraint = &blueprint->constraint[blueprint->constraints];
    *constraint = (struct form_constraint){CONSTRAINT_COUNT, "max_items", .low = (double)length,
                                           .high = (double)length};
    constraint->words = describe(&blueprint->arena, constraint, NULL);
    program_add_row(&blueprint->program, blueprint->constraints++, constraint->low, constraint->high);
    for (size_t i = 0; i < blueprint->items; i++)
        program_add_term(&blueprint->program, i, 1);
    blueprint->shortest = blueprint->longest = length;
}

void blueprint_append_constraints(GString *out, const struct blueprint *blueprint, const bool *chosen)
{
    const char *between = "";
    /* The one that was never written goes last. */
    for (size_t k = 1; k <= blueprint->constraints; k++) {
        const struct form_constraint *constraint = &blueprint->constraint[k % blueprint->constraints];
        if (chosen[constraint - blueprint->constraint]) {
            g_string_append_printf(out, "%s%s (%s)", between, constraint->name, constraint->words);
            between = "; ";
        }
    }
}
