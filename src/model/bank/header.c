#include "model/bank/header.h"

#include "base/outside.h"
#include "base/text.h"
#include "data/reading/steps.h"

#include <string.h>

/* Ours, then those of mirt, ltm, PROsetta, TestDesign, TAM and Winsteps. */
static const char *const field_names[BANK_FIELDS] = {
    [BANK_ITEM] = "item item_id itemid item_name name",
    [BANK_MODEL] = "model type itemtype item_type item_model",
    [BANK_GUESSING] = "c g guess guessing gussng",
    [BANK_UPPER] = "u upper",
    [BANK_GROUP] = "group",
    [BANK_TEXT] = "text",
    [BANK_OPTIONS] = "options",
    [BANK_ANSWER] = "answer",
    [BANK_CODES] = "codes",
    [BANK_MEAN] = "trait_mean",
    [BANK_SD] = "trait_sd",
    [BANK_CLASS] = "class",
    [BANK_STRUCTURE] = "structure",
    [BANK_CAUTION] = "caution",
    [BANK_CATEGORIES] = "ncat cats ncats n_cat",
};

static const char SLOPE_NAMES[] = "a slope discrimination dscrmn discrim disc alpha z1";

/* The names of a single value, and the stems of numbered ones. */
static const struct {
    const char *names, *stems;
} forms[THRESHOLD_FORMS] = {
    [FORM_DIFFICULTY] = {"b difficulty dffclt location measure", "b threshold"},
    [FORM_STEP] = {"step", "step catgr"},
    [FORM_INTERCEPT] = {"d intercept _intercept_", "d"},
    [FORM_BOUNDARY] = {"", "cb extrmt"},
    [FORM_OFFSET] = {"", "tau tau_cat andrich"},
    [FORM_LISTED] = {"", "par"},
};

/* Errors and statistics, which cannot be mistaken for parameters. */
static const char STATISTICS[] =
    "se se_* *_se s_e* se1* se2* se3* se4* se5* se6* se7* se8* se9* std_err* stderr* error modlse p pval* "
    "p_val* p_adj* prop* mean sd *infit* *outfit* *msq *mnsq *zstd *bis *biserial r rit rir *corr* rmsd "
    "rmsea "
    "chi* x2 s_x2 *exposure* *time* *minutes *seconds *info* *_order note*";
static const char LIKE_PARAMETERS[] = "disc* slope* diff* thr* step* tau* delta* beta* guess* scaling*";

/* All that RULES_BY_NAME knew. */
static const char FIRST_NAMES[] =
    "^(item([^a-z0-9]?(id|type)|[^a-z0-9]name)?|name|model|type|[cgua]|guess(ing)?|upper|group|text|codes|"
    "trait.(mean|sd)|"
    "class|structure|caution|(b|step|d|a)[0-9]*|difficulty|intercept|slope|discrimination|a_.+)$";

/* For a name such as b2, Catgr.2 or "Step 2" that starts with one of the stems: its number. Otherwise -1. */
static long number_after(const char *name, const char *stems)
{
    size_t length = strlen(name);
    while (length && g_ascii_isdigit(name[length - 1]))
        length--;
    guint64 number;
    if (!g_ascii_string_to_unsigned(name + length, 10, 0, 1000000, &number, NULL))
        return -1;
    g_autofree char *stem = g_strndup(name, length - (length && strchr("._ ", name[length - 1])));
    return *stem && name_matches(stem, stems) ? (long)number : -1;
}

/* The trait that a column of slopes is for, or NULL for any other column. */
static const char *trait_of(const char *name)
{
    if (name_matches(name, SLOPE_NAMES))
        return "general";
    if (g_ascii_strncasecmp(name, "a_", 2) == 0)
        return name[2] && !name_matches(name, "a_se") ? name + 2 : NULL;
    return number_after(name, "a") >= 0 ? name + 1 : NULL;
}

struct placing {
    const struct sheet *sheet;
    struct bank_header *header;
    struct error *error;
    struct arena *arena; /* for the names that columns are given */
};

static bool refuse(const struct placing *at, const struct sheet_column *column, const char *why)
{
    return fail(at->error, "%s, header, column %s: %s", at->sheet->name, column->name, why);
}

static bool claim(const struct placing *at, const struct sheet_column **place,
                  const struct sheet_column *column)
{
    if (*place)
        return fail(at->error, "%s, header: the columns %s and %s mean the same. Keep one.", at->sheet->name,
                    (*place)->name, column->name);
    *place = column;
    return true;
}

static bool add_slope(const struct placing *at, const struct sheet_column *column, const char *trait)
{
    struct bank_header *header = at->header;
    size_t t = 0;
    while (t < header->slopes && strcmp(header->trait[t], trait) != 0)
        t++;
    if (t == MAX_TRAITS)
        return fail(at->error, "%s has slopes for more than the limit of %d traits.", at->sheet->name,
                    MAX_TRAITS);
    header->trait[t] = trait;
    header->slopes = MAX(header->slopes, t + 1);
    return claim(at, &header->slope[t], column);
}

static bool may_be_parameter(const struct sheet_column *column)
{
    struct profile profile = sheet_profile(column);
    return 2 * profile.numbers > profile.filled && !name_matches(column->name, STATISTICS) &&
           (profile.integers < profile.numbers || name_matches(column->name, LIKE_PARAMETERS));
}

static void pass_over(const struct placing *at, const struct sheet_column *column, bool doubtful)
{
    struct bank_header *header = at->header;
    header->passed_over[column - at->sheet->column] = true;
    if (name_matches(column->name, "n forms history module " SCALE_COLUMN_NAMES))
        return;
    if ((column == at->sheet->column && column->unnamed) || name_matches(column->name, "id")) {
        header->row_names = header->row_names ?: column;
        return;
    }
    if (doubtful && !header->doubtful && may_be_parameter(column))
        header->doubtful = column;
    if (!name_matches(column->name, "se_* *_se") && header->ignored++ < G_N_ELEMENTS(header->ignored_name))
        header->ignored_name[header->ignored - 1] = column->name;
}

static bool has_column(const struct sheet *sheet, const char *name)
{
    for (size_t c = 0; c < sheet->columns; c++)
        if (name_matches(sheet->column[c].name, name))
            return true;
    return false;
}

/* A column named type gives the items' format, such as MC, beside one named model or if it names no model. */
static bool is_format(const struct sheet *sheet, const struct sheet_column *column)
{
    if (!name_matches(column->name, "type itemtype item_type"))
        return false;
    bool names_model = !sheet_profile(column).filled;
    for (const struct value *value = column->value; value < column->value + column->values; value++)
        names_model |=
            value->count && (item_type_for(value->text, 2) ||
                             name_matches(value->text, "*pl *plm drm gr* gpc* pc rsm nom* rasch*"));
    return !names_model || has_column(sheet, "model item_model");
}

/* Where a column goes that only nominal items have; or NULL. */
static const struct sheet_column **nominal_place(struct bank_header *header, const char *name)
{
    long shift = number_after(name, "s"), score = number_after(name, "ak");
    if (!header->nominal || MAX(shift, score) >= MAX_CATEGORIES)
        return NULL;
    if (number_after(name, "d") == 0)
        return &header->first_intercept;
    return shift > 0 ? &header->score_shift[shift] : score >= 0 ? &header->score[score] : NULL;
}

static bool has_nominal_items(const struct sheet *sheet)
{
    bool found = has_column(sheet, "ak0");
    for (const struct sheet_column *column = sheet->column; column < sheet->column + sheet->columns; column++)
        for (uint32_t v = 0; name_matches(column->name, field_names[BANK_MODEL]) && v < column->values; v++)
            found |= column->value[v].count && name_matches(column->value[v].text, "nominal nrm");
    return found;
}

static bool place_column(const struct placing *at, const struct sheet_column *column, const char *name)
{
    struct bank_header *header = at->header;
    /* The one name whose letter case matters. */
    if (strcmp(name, "D") == 0)
        return claim(at, &header->field[BANK_SCALING], column);
    for (enum bank_field field = 0; field < BANK_FIELDS; field++)
        if (name_matches(name, field_names[field]) &&
            !(name == column->name && field == BANK_MODEL && is_format(at->sheet, column)))
            return claim(at, &header->field[field], column);
    for (enum rule_part part = 0; part < RULE_PARTS; part++)
        if (name_matches(name, rule_part_names[part]))
            return claim(at, &header->rule[part], column);
    if (name == column->name && name_matches(name, "trait_mean_* trait_sd_* trait_cor_*"))
        return header->of_population[column - at->sheet->column] = true;
    if (nominal_place(header, name))
        return claim(at, nominal_place(header, name), column);
    for (enum threshold_form form = 0; form < THRESHOLD_FORMS; form++) {
        long number = number_after(name, forms[form].stems);
        if (number == 0)
            return refuse(at, column,
                          "steps are numbered from 1. If these are mirt's running sums d0, d1 and so on, "
                          "give each one's difference from the one before.");
        if (number >= MAX_CATEGORIES)
            return refuse(at, column, "an item has at most 63 steps.");
        if (number > 0 || name_matches(name, forms[form].names))
            return claim(at, &header->threshold[form][MAX(number, 0)], column);
    }
    if (trait_of(name))
        return add_slope(at, column, trait_of(name));
    if (name == column->name && name_matches(name, "trait") && has_column(at->sheet, "class") &&
        sheet_profile(column).distinct > 1)
        header->subtests = column;
    pass_over(at, column, strcmp(name, "ignored") != 0);
    return name == column->name || strcmp(name, "ignored") == 0 ||
           fail_usage(
               at->error,
               "bank_columns: a bank has no column \"%s\". Write ignored, or a name such as a, b or c.",
               name);
}

/* Winsteps adds estimates of slopes and asymptotes to its item file, which are no part of its model. */
static bool place_winsteps_column(const struct placing *at, const struct sheet_column *column)
{
    const char *name = column->name;
    if (name_matches(name, "st status"))
        return claim(at, &at->header->field[BANK_STATUS], column);
    if (name_matches(name, "count score"))
        return claim(at, &at->header->field[name_matches(name, "count") ? BANK_COUNT : BANK_SCORE], column);
    bool used =
        name_matches(name, "name measure codes key") || number_after(name, "tau andrich step threshold") >= 0;
    return !used || place_column(at, column, name);
}

static bool is_winsteps(const struct sheet *sheet)
{
    size_t found = 0;
    for (size_t c = 0; c < sheet->columns; c++)
        found += name_matches(sheet->column[c].name, "entry _entry measure");
    return found == 2;
}

/* What `renames` call a column, or NULL. After a pattern such as t*=tau the column keeps its number. */
static const char *renamed(const char *name, const char *const *renames, bool *used, struct arena *arena)
{
    for (size_t r = 0; renames && renames[r]; r++) {
        const char *equals = strrchr(renames[r], '=');
        g_autofree char *pattern = g_ascii_strdown(renames[r], equals ? equals - renames[r] : 0);
        g_autofree char *lower = g_ascii_strdown(name, -1);
        if (!equals || !g_pattern_match_simple(pattern, lower))
            continue;
        const char *number = name + strlen(name);
        while (strchr(pattern, '*') && strcmp(equals + 1, "ignored") != 0 && number > name &&
               g_ascii_isdigit(number[-1]))
            number--;
        used[r] = true;
        return arena_printf(arena, "%s%s", equals + 1, number);
    }
    return NULL;
}

static bool place_columns(const struct placing *at, const char *const *renames)
{
    const struct sheet *sheet = at->sheet;
    bool by_name = outside_rules() == RULES_BY_NAME;
    at->header->winsteps = !by_name && is_winsteps(sheet);
    g_autofree bool *used = g_new0(bool, (renames ? g_strv_length((char **)renames) : 0) + 1);
    for (const struct sheet_column *column = sheet->column; column < sheet->column + sheet->columns;
         column++) {
        const char *name = renamed(column->name, renames, used, at->arena);
        if (by_name && !g_regex_match_simple(FIRST_NAMES, column->name, G_REGEX_CASELESS | G_REGEX_RAW, 0))
            name = "ignored";
        if (!(at->header->winsteps && !name ? place_winsteps_column(at, column)
                                            : place_column(at, column, name ?: column->name)))
            return false;
    }
    for (size_t r = 0; renames && renames[r]; r++)
        if (!used[r])
            return fail_usage(at->error, "bank_columns: \"%s\" is not COLUMN=NAME for a column of %s.",
                              renames[r], sheet->name);
    return true;
}

static bool has_thresholds(const struct bank_header *header)
{
    for (enum threshold_form form = 0; form < THRESHOLD_FORMS; form++)
        if (header->threshold[form][0] || header->threshold[form][1])
            return true;
    return false;
}

static void offer(const struct placing *at, const char *pattern, const char *name, const char *words)
{
    g_autofree char *value = g_strdup_printf("%s=%s", pattern, name);
    error_offer(at->error, "bank_columns", value, "%s", words);
}

/* Offers each meaning that the header still lacks and the column's values allow. */
static bool ask_about(const struct placing *at, const struct sheet_column *column)
{
    const struct bank_header *header = at->header;
    struct profile profile = sheet_profile(column);
    bool numbered = number_after(column->name, "*") > 0, located = header->threshold[FORM_DIFFICULTY][0];
    g_autoptr(GString) pattern = g_string_new(column->name);
    while (numbered && g_ascii_isdigit(pattern->str[pattern->len - 1]))
        g_string_truncate(pattern, pattern->len - 1);
    g_string_append(pattern, numbered ? "*" : "");
    refuse(at, column, "these numbers may be a parameter, but Ogive does not know the name.");
    if (numbered && located)
        offer(at, pattern->str, "tau", "They are steps, to be added to the difficulty");
    if (!has_thresholds(header)) {
        offer(at, pattern->str, "b", "They are difficulties");
        offer(at, pattern->str, "d", "They are intercepts");
    }
    if (!numbered && !header->slopes && profile.most > 0)
        offer(at, pattern->str, "a", "They are slopes");
    if (!numbered && has_thresholds(header) && profile.least >= 0 && profile.most < 1 &&
        !header->field[BANK_GUESSING])
        offer(at, pattern->str, "c", "They are guessing values");
    if (!numbered && has_thresholds(header) && profile.least > 0.5 && profile.most <= 1 &&
        !header->field[BANK_UPPER])
        offer(at, pattern->str, "u", "They are upper asymptotes");
    if (profile.distinct == 1 && profile.least > 1 && !header->field[BANK_SCALING])
        offer(at, pattern->str, "D", "It is the scaling constant");
    offer(at, pattern->str, "ignored", "They are no parameter");
    return false;
}

static bool read_header(const struct placing *at, const char *const *renames)
{
    struct bank_header *header = at->header;
    *header = (struct bank_header){.nominal = has_nominal_items(at->sheet)};
    if (!place_columns(at, renames))
        return false;
    if (!has_thresholds(header) && header->field[BANK_SCALING] && !header->doubtful)
        return refuse(at, header->field[BANK_SCALING],
                      "a capital D is the scaling constant, and no column gives difficulties. If these are "
                      "intercepts, name the column d.");
    header->field[BANK_ITEM] = header->field[BANK_ITEM] ?: header->row_names;
    if (!(has_thresholds(header) || header->doubtful) || !header->field[BANK_ITEM])
        return fail(at->error,
                    "%s is not a bank: its header needs a column item, and difficulties in b, b1..., "
                    "step1... or d. If it holds answers, make a bank of them with fit --table bank.",
                    at->sheet->name);
    for (size_t t = 0; header->slopes > 1 && t < header->slopes; t++)
        if (name_matches(header->slope[t]->name, SLOPE_NAMES) && strcmp(header->trait[t], "general") == 0)
            return refuse(at, header->slope[t],
                          "which trait is this slope for? Beside other slopes, name it a1 or a_NAME.");
    return true;
}

bool bank_header_read(const struct sheet *sheet, const char *const *renames, struct bank_header *header,
                      struct arena *arena, struct error *error)
{
    const struct placing at = {sheet, header, error, arena};
    if (!read_header(&at, renames))
        return false;
    if (header->subtests && header->slopes <= 1) {
        refuse(&at, header->subtests,
               "these items measure several traits, but the table does not say how those are related. Export "
               "the fit as JSON instead, as with --output model.json.");
        offer(&at, header->subtests->name, "ignored", "They all measure one trait");
        return false;
    }
    /* A bank that states its models and D, as Ogive writes it, leaves only steps to be guessed at. */
    bool complete = header->field[BANK_MODEL] && header->field[BANK_SCALING] && header->slopes &&
                    has_thresholds(header) &&
                    !(header->doubtful && number_after(header->doubtful->name, "*") > 0);
    return !header->doubtful || complete || ask_about(&at, header->doubtful);
}

bool sheet_is_bank(const struct sheet *sheet)
{
    struct bank_header header;
    if (!read_header(&(struct placing){sheet, &header, &(struct error){0}, NULL}, NULL) ||
        !has_thresholds(&header) || !header.field[BANK_ITEM])
        return false;
    /* Responses may have an id and items called a1 or b1, but hold whole numbers alone. */
    bool fractions = false;
    for (size_t c = 0; c < sheet->columns; c++) {
        struct profile profile = sheet_profile(&sheet->column[c]);
        fractions |= profile.integers < profile.numbers;
    }
    return name_matches(header.field[BANK_ITEM]->name, "item*") || (fractions && !header.ignored);
}
