#include "ops/plot/casting.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

enum { MOST_SERIES = 200, MOST_POINTS = 2000000 };

const struct option series_options[] = {
    {"x", OPTION_TEXT, .help = "The column to go across; x, or else the row number. Text makes categories."},
    {"y", OPTION_LIST,
     .help = "The columns to go up, each a series; y, or else all other columns of numbers."},
    {"by", OPTION_TEXT, .help = "A column whose values each get a series."},
    {"panel", OPTION_TEXT, .help = "A column whose values each get a plot."},
    {"kind", OPTION_CHOICE,
     .choices = (const char *const[]){"lines", "points", "both", "bars", "histogram", "density", NULL},
     .help = "Unless given, lines where x rises along each series, and otherwise points."},
    {"lower", OPTION_TEXT, .help = "A column of the low ends of error bars."},
    {"upper", OPTION_TEXT, .help = "A column of their high ends."},
    {"error", OPTION_TEXT, .help = "A column of distances from y to both ends of its error bar."},
    {"label", OPTION_TEXT, .help = "A column of words to write beside the points."},
    {"log", OPTION_CHOICE, .choices = (const char *const[]){"x", "y", "xy", NULL},
     .help = "The axes that are logarithmic."},
    {"free", OPTION_FLAG, .help = "Gives each panel scales of its own.", .advanced = true},
    {0},
};

const char *column_word(const struct column *column, size_t row, char buffer[CELL_SIZE])
{
    if (column->kind != COLUMN_NUMBER || isnan(column->numbers[row]))
        return column_show(column, row, buffer);
    return g_ascii_formatd(buffer, CELL_SIZE, "%.10g", column->numbers[row]);
}

static bool find_levels(struct casting *casting, const struct column *column, size_t most,
                        struct levels *levels, struct error *error)
{
    *levels = (struct levels){ARENA_NEW(&casting->arena, const char *, most + 1), !column,
                              ARENA_NEW(&casting->arena, size_t, casting->table->rows)};
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t row = 0; column && row < casting->table->rows; row++) {
        char buffer[CELL_SIZE];
        const char *word = column_word(column, row, buffer);
        /* An accent may be a character of its own or part of its letter. */
        g_autofree char *composed = g_str_is_ascii(word) ? NULL : g_utf8_normalize(word, -1, G_NORMALIZE_NFC);
        word = composed ? composed : word;
        size_t place = GPOINTER_TO_SIZE(g_hash_table_lookup(known, word));
        if (!place && levels->count == most)
            return fail_usage(error,
                              "%s has more than %zu different values, which is too many to draw apart.",
                              column->name, most);
        if (!place) {
            levels->names[levels->count] = arena_printf(&casting->arena, "%s", word);
            place = ++levels->count;
            g_hash_table_insert(known, (void *)levels->names[place - 1], GSIZE_TO_POINTER(place));
        }
        levels->of_row[row] = place - 1;
    }
    return true;
}

/* No name is no column. */
static bool find_column(const struct table *table, const char *name, bool numeric,
                        const struct column **column, struct error *error)
{
    if (!name)
        return true;
    *column = table_find(table, name);
    for (size_t c = 0; !*column && c < table->columns; c++)
        *column = g_ascii_strcasecmp(table->column[c]->name, name) == 0 ? table->column[c] : NULL;
    if (*column)
        return !numeric || (*column)->numbers ||
               fail_usage(error, "The column %s holds text, where numbers are needed.", name);
    g_autofree const char **names = g_new0(const char *, table->columns + 1);
    for (size_t c = 0; c < table->columns; c++)
        names[c] = table->column[c]->name;
    g_autoptr(GString) list = g_string_new("");
    text_append_list(list, names, table->columns, 30);
    return fail_usage(error, "There is no column \"%s\" to plot. The table has %s.", name, list->str);
}

static bool has_other_role(const struct casting *casting, const struct column *column)
{
    return column == casting->x || column == casting->by || column == casting->panel ||
           column == casting->lower || column == casting->upper || column == casting->error ||
           column == casting->label;
}

bool casting_is_distribution(const struct casting *casting)
{
    return casting->style == STYLE_HISTOGRAM || casting->style == STYLE_DENSITY;
}

/* A distribution takes its values from y or from x, whichever is named. */
static bool find_heights(struct casting *casting, const char *const *names, struct error *error)
{
    const struct table *table = casting->table;
    casting->y =
        ARENA_NEW(&casting->arena, const struct column *, table->columns + g_strv_length((char **)names));
    if (!*names && casting_is_distribution(casting) && casting->x)
        return find_column(table, casting->x->name, true, &casting->y[casting->ys++], error);
    if (!*names && table_find(table, "y") && !has_other_role(casting, table_find(table, "y")))
        return find_column(table, "y", true, &casting->y[casting->ys++], error);
    for (size_t c = 0; !*names && c < table->columns; c++)
        if (table->column[c]->numbers && !has_other_role(casting, table->column[c]))
            casting->y[casting->ys++] = table->column[c];
    for (; *names; names++)
        if (!find_column(table, *names, true, &casting->y[casting->ys++], error))
            return false;
    return (casting->ys && table->rows) || fail_usage(error, "The table has no numbers to plot.");
}

static bool find_columns(struct casting *casting, const struct request *request, struct error *error)
{
    const struct {
        const char *option;
        const struct column **column;
        bool numeric;
    } roles[] = {{"x", &casting->x, false},         {"by", &casting->by, false},
                 {"panel", &casting->panel, false}, {"label", &casting->label, false},
                 {"lower", &casting->lower, true},  {"upper", &casting->upper, true},
                 {"error", &casting->error, true}};
    casting->x = table_find(casting->table, "x");
    for (size_t r = 0; r < G_N_ELEMENTS(roles); r++)
        if (!find_column(casting->table, request_text(request, roles[r].option), roles[r].numeric,
                         roles[r].column, error))
            return false;
    if (!casting->lower != !casting->upper)
        return fail_usage(error, "Error bars need both lower and upper, or error alone.");
    return find_heights(casting, request_words(request, "y"), error);
}

bool casting_has_categories(const struct casting *casting)
{
    return casting->x && !casting_is_distribution(casting) &&
           (casting->x->texts || casting->style == STYLE_BARS);
}

size_t casting_cell(const struct casting *casting, size_t row)
{
    return casting->panels.of_row[row] * casting->groups.count + casting->groups.of_row[row];
}

static enum style suitable_style(struct casting *casting)
{
    size_t cells = casting->panels.count * casting->groups.count, longest = 0;
    size_t *length = ARENA_NEW(&casting->arena, size_t, cells);
    double *last = ARENA_NEW(&casting->arena, double, cells);
    for (size_t row = 0; row < casting->table->rows; row++) {
        size_t cell = casting_cell(casting, row);
        double x = casting->x && casting->x->numbers ? casting->x->numbers[row] : (double)row;
        if (casting_has_categories(casting) || casting->label || (length[cell] && x <= last[cell]))
            return STYLE_POINTS;
        last[cell] = x;
        length[cell]++;
        longest = MAX(longest, length[cell]);
    }
    return longest <= FEW_POINTS ? STYLE_BOTH : STYLE_LINES;
}

static bool check_logarithms(const struct casting *casting, struct error *error)
{
    if ((casting->logarithmic[ALONG_X] && casting_has_categories(casting)) ||
        (casting->logarithmic[ALONG_Y] && casting->style >= STYLE_BARS))
        return fail_usage(error,
                          "Categories, and the heights of bars and densities, have no logarithmic axis.");
    for (size_t c = 0; c <= casting->ys; c++) {
        const struct column *column = c < casting->ys ? casting->y[c] : casting->x;
        if (column && column->numbers &&
            casting->logarithmic[c < casting->ys && !casting_is_distribution(casting) ? ALONG_Y : ALONG_X] &&
            range_of(column->numbers, casting->table->rows).low <= 0)
            return fail_usage(error, "%s has values of 0 or less, which a logarithmic axis cannot show.",
                              column->name);
    }
    return true;
}

bool casting_settle(struct casting *casting, const struct request *request, struct error *error)
{
    const char *logarithmic = request_given(request, "log") ? request_text(request, "log") : "";
    casting->logarithmic[ALONG_X] = strchr(logarithmic, 'x');
    casting->logarithmic[ALONG_Y] = strchr(logarithmic, 'y');
    casting->style = MAX(request_choice(request, "kind"), 0);
    if (!find_columns(casting, request, error) ||
        !find_levels(casting, casting_has_categories(casting) ? casting->x : NULL, MOST_NAMES,
                     &casting->categories, error) ||
        !find_levels(casting, casting->by, MOST_SERIES, &casting->groups, error) ||
        !find_levels(casting, casting->panel, MOST_PANELS, &casting->panels, error))
        return false;
    if (casting->ys * casting->groups.count > MOST_SERIES ||
        casting->ys * casting->table->rows > MOST_POINTS ||
        (casting->style == STYLE_BARS && !casting->x && casting->table->rows > MOST_NAMES))
        return fail_usage(
            error, "A figure holds at most %d series, %d bars in each and %d points. Choose fewer with y.",
            MOST_SERIES, MOST_NAMES, MOST_POINTS);
    if (!request_given(request, "kind"))
        casting->style = suitable_style(casting);
    return check_logarithms(casting, error);
}
