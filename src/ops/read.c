#include "ops/read.h"

#include "base/outside.h"
#include "data/catalog.h"
#include "data/columns.h"
#include "data/crossing.h"
#include "data/formats/formats.h"
#include "data/formats/reshape.h"
#include "data/formula.h"
#include "ops/read_tables.h"

#include <string.h>

/* An edit adds to these lists. It replaces any other option. */
static const char *const growing[] = {"covariates", "roles",  "missing", "wrong", "valid",    "rekey",
                                      "reverse",    "recode", "exclude", "where", "reviewed", NULL};
/* A change in one of these means reading the file again. */
static const char *const of_the_file[] = {"encoding", "sheet",  "separator", "header",
                                          "answers",  "append", NULL};

/* What later edits start from. */
struct origin {
    struct result *result; /* which owns this */
    const struct catalog_entry *bundled;
    struct sheet *sheet, *key;
    enum rules rules; /* an edit keeps them, so that it changes only what it names */
    bool as_known;    /* it was read for one bank, and so suits no other purpose */
};

static void origin_free(void *component)
{
    struct origin *origin = component;
    sheet_release(origin->sheet);
    sheet_release(origin->key);
    g_free(origin);
}

/* Two keys for an item in one list are both right, so a later key must remove the earlier. */
static bool is_superseded(const struct option *option, const char *old, const char *const *words)
{
    for (; strcmp(option->name, "rekey") == 0 && *words; words++)
        if (strncmp(old, *words, strcspn(old, "=") + 1) == 0)
            return true;
    return false;
}

static void merge_option(struct request *into, const struct request *from, const struct option *option)
{
    struct error ignored; /* both requests took these values before */
    const char *const *words = request_words(from, option->name);
    if (option->kind == OPTION_SOURCE) {
        struct source source = request_source(from, option->name);
        request_set_source(into, option->name, source.name, source.result, &ignored);
        return;
    }
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    for (const char *const *old = request_words(into, option->name); *old; old++)
        if (g_strv_contains(growing, option->name) && !is_superseded(option, *old, words))
            g_strv_builder_add(all, *old);
    g_strv_builder_addv(all, (const char **)words);
    g_auto(GStrv) merged = g_strv_builder_end(all);
    request_set_words(into, option->name, (const char *const *)merged, &ignored);
}

static bool is_among(const struct option *option, const struct option *group)
{
    while (group->name && group != option)
        group++;
    return group->name;
}

bool option_is_for_reading(const struct option *option)
{
    return is_among(option, reading_options) || is_among(option, sampling_options);
}

const struct option *request_first_reading_option(const struct request *request)
{
    const struct option *option;
    for (size_t i = 0; (option = operation_option_at(request->operation, i)); i++)
        if (request_given(request, option->name) && option_is_for_reading(option))
            return option;
    return NULL;
}

/* Returns whether `from` gave any reading option. */
static bool merge(struct request *into, const struct request *from)
{
    const struct option *option;
    for (size_t i = 0; (option = operation_option_at(from->operation, i)); i++)
        if (request_given(from, option->name) && option_is_for_reading(option))
            merge_option(into, from, option);
    return request_first_reading_option(from);
}

/* The user's options on top of those that a bundled dataset or a simulation brings. */
static struct request *in_force(const struct request *asked, const struct catalog_entry *bundled)
{
    struct request *request = request_new(&read_operation);
    struct error ignored;
    for (size_t o = 0; bundled && bundled->options[o]; o += 2)
        request_set(request, bundled->options[o], bundled->options[o + 1], &ignored);
    const char *const *facets = asked->input.result ? result_component(asked->input.result, "facets") : NULL;
    if (facets)
        request_set_words(request, "facets", facets, &ignored);
    merge(request, asked);
    return request;
}

bool request_has_facets(const struct request *request)
{
    const struct result *input = request->input.result;
    const struct reading *reading = input ? result_component(input, "reading") : NULL;
    struct request *all = in_force(request, input ? NULL : catalog_find(request->input.name));
    bool given = request_given(all, "facets");
    request_free(all);
    return given || (reading && reading->facets);
}

static struct sheet *open_source(struct source source, const struct file_options *options,
                                 struct error *error)
{
    if (!source.result)
        return sheet_open(source.name, options, error);
    const struct sheet *sheet = result_component(source.result, "sheet");
    if (sheet)
        return sheet_hold((struct sheet *)sheet);
    const struct table *table = result_component(source.result, "table");
    if (table)
        return sheet_from_table(table, source.name ? source.name : "the table", error);
    fail_usage(error, "This %s result holds no responses. Give a file, a table or data.",
               source.result->kind);
    return NULL;
}

static struct sheet *open_responses(struct source source, const struct file_options *options,
                                    struct error *error)
{
    struct sheet *sheet = open_source(source, options, error);
    struct sheet *split = sheet ? reshape_strings(sheet, options->answers, error) : NULL;
    sheet_release(sheet);
    return split;
}

static void release_sheet(void *sheet)
{
    sheet_release(sheet);
}

static struct sheet *open_several(struct source first, const char *const *more,
                                  const struct file_options *options, struct error *error)
{
    g_autoptr(GPtrArray) sheets = g_ptr_array_new_with_free_func(release_sheet);
    for (size_t s = 0; s == 0 || more[s - 1]; s++) {
        if (s && (g_strcmp0(first.name, more[s - 1]) == 0 || g_strv_contains(more + s, more[s - 1]))) {
            fail_usage(error, "append has %s twice, which would count its people twice.", more[s - 1]);
            return NULL;
        }
        struct sheet *sheet =
            open_responses(s ? (struct source){(char *)more[s - 1], NULL} : first, options, error);
        if (!sheet)
            return NULL;
        g_ptr_array_add(sheets, sheet);
    }
    return reshape_stacked((struct sheet *const *)sheets->pdata, sheets->len, error);
}

static bool open_sheet(struct origin *origin, const struct request *request, struct source input,
                       struct error *error)
{
    struct file_options options = {request_text(request, "encoding"), request_text(request, "sheet"),
                                   request_text(request, "separator"), request_text(request, "header"),
                                   .answers = request_text(request, "answers")};
    const char *const *more = request_words(request, "append");
    if (*more && g_strcmp0(request_text(request, "rows"), "items") == 0)
        return fail_usage(
            error, "append takes files with a row for each person. Write each that way first, with read.");
    origin->sheet =
        *more ? open_several(input, more, &options, error) : open_responses(input, &options, error);
    return origin->sheet;
}

static bool open_key(struct origin *origin, const struct request *request, struct error *error)
{
    struct source key = request_source(request, "key");
    bool file =
        key.name && (strpbrk(key.name, "./") || strcmp(key.name, "-") == 0 || outside_is_file(key.name));
    if (!key.result && !file)
        return true;
    origin->key = open_source(
        key, &(struct file_options){request_text(request, "encoding"), .header = "none", .answers = "none"},
        error);
    return origin->key;
}

static struct reading *interpret(const struct origin *origin, const struct request *request,
                                 const struct known_items *known, struct error *error)
{
    struct recipe recipe = {
        .id = request_text(request, "id"),
        .weight = request_text(request, "weight"),
        .count = request_text(request, "count"),
        .booklet = request_text(request, "booklet"),
        .cluster = request_text(request, "cluster"),
        .strata = request_text(request, "strata"),
        .replicate_weights = request_words(request, "replicate_weights"),
        .replicate_method = request_given(request, "replicate_method")
                                ? (int)request_choice(request, "replicate_method")
                                : -1,
        .fay = request_number(request, "fay"),
        .lone_cluster = request_choice(request, "lone_cluster"),
        .appended = *request_words(request, "append"),
        .items = request_words(request, "items"),
        .covariates = request_words(request, "covariates"),
        .roles = request_words(request, "roles"),
        .missing = request_words(request, "missing"),
        .wrong = request_words(request, "wrong"),
        .valid = request_words(request, "valid"),
        .exclude = request_words(request, "exclude"),
        .reverse = request_words(request, "reverse"),
        .rekey = request_words(request, "rekey"),
        .recode = request_words(request, "recode"),
        .where = request_words(request, "where"),
        .reviewed = request_words(request, "reviewed"),
        .facets = request_words(request, "facets"),
        .facets_given = request_given(request, "facets"),
        .key_sheet = origin->key,
        .key_text = origin->key ? NULL : request_text(request, "key"),
        .omitted_is_wrong = strcmp(request_text(request, "omitted"), "wrong") == 0,
        .not_reached_is_wrong = strcmp(request_text(request, "not_reached"), "wrong") == 0,
        .duplicates = request_choice(request, "duplicates"),
        .duplicates_given = request_given(request, "duplicates"),
        .points_row =
            request_given(request, "points_row") ? request_choice(request, "points_row") : POINTS_ROW_UNKNOWN,
        .rows_given = request_given(request, "rows"),
        .rules = origin->rules,
        .min_answers = (size_t)request_number(request, "min_answers"),
        .known = known,
    };
    bool turned = g_strcmp0(request_text(request, "rows"), "items") == 0;
    struct sheet *upright =
        turned ? reshape_transposed(origin->sheet, origin->rules, error) : sheet_hold(origin->sheet);
    struct sheet *sheet =
        upright ? reshape_long(upright, request_words(request, "long"), &recipe, error) : NULL;
    sheet_release(upright);
    struct reading *reading = sheet ? reading_new(sheet, &recipe, error) : NULL;
    sheet_release(sheet);
    return reading;
}

static void release_reading(void *reading)
{
    reading_free(reading);
}

static void release_request(void *request)
{
    request_free(request);
}

static struct result *data_result(struct reading *reading, struct origin *origin, const struct request *asked)
{
    const struct dataset *dataset = reading->by_person ?: reading->dataset;
    struct result *result = origin->result = data_result_new("data", reading);
    if (origin->bundled)
        result_note(result, "Source: %s.", origin->bundled->credit);
    result_add_notes(result, reading->notes);
    if (origin->rules < LATEST_RULES)
        result_note(result, "These data are read as the earlier Ogive that saved them did. For today's "
                            "checks, read the file again.");
    result_attach(result, "origin", origin, origin_free, NULL);
    result_attach(result, "request", request_copy(asked), release_request, NULL);
    result_attach(result, "reading", reading, release_reading, reading_tables);
    result_attach(result, "dataset", (void *)dataset, NULL, NULL);
    return result;
}

static bool gives_any(const struct request *request, const char *const *options)
{
    for (; *options; options++)
        if (request_given(request, *options))
            return true;
    return false;
}

/* `asked` holds all the user's options, and `edit` those that are new since `earlier`, which may be NULL. */
static struct result *read_as_asked(const struct request *asked, const struct request *edit,
                                    const struct origin *earlier, const struct known_items *known,
                                    struct error *error)
{
    struct origin *origin = g_new0(struct origin, 1);
    origin->as_known = known;
    origin->bundled = earlier               ? earlier->bundled
                      : asked->input.result ? NULL
                                            : catalog_find(asked->input.name);
    if (earlier && !gives_any(edit, of_the_file))
        origin->sheet = sheet_hold(earlier->sheet);
    origin->rules = origin->sheet ? earlier->rules : outside_rules();
    if (earlier && earlier->key && !request_given(edit, "key"))
        origin->key = sheet_hold(earlier->key);
    struct request *request = in_force(asked, origin->bundled);
    bool opened = (origin->sheet || open_sheet(origin, request, asked->input, error)) &&
                  (origin->key || open_key(origin, request, error));
    struct reading *reading = opened ? interpret(origin, request, known, error) : NULL;
    request_free(request);
    if (reading)
        return data_result(reading, origin, asked);
    origin_free(origin);
    return NULL;
}

static struct result *read_or_edit(const struct request *request, const struct known_items *known,
                                   struct error *error)
{
    struct result *input = request->input.result;
    const struct origin *earlier = input ? result_component(input, "origin") : NULL;
    struct request *asked =
        earlier ? request_copy(result_component(earlier->result, "request")) : request_new(&read_operation);
    if (!earlier)
        request_set_input(asked, request->input.name, input);
    bool edited = merge(asked, request);
    struct result *result = earlier && !edited && !known && !earlier->as_known
                                ? result_hold(earlier->result)
                                : read_as_asked(asked, request, earlier, known, error);
    request_free(asked);
    return result;
}

static bool choose_groups(const struct request *request, const struct column_names *names, bool *chosen,
                          struct error *error)
{
    const char *text = request_text(request, "group");
    int column = -1;
    bool several = operation_option(request->operation, "group", error)->joins && strchr(text, ',') &&
                   !columns_find(names, "group", text, &column, &(struct error){0});
    g_auto(GStrv) parts = several ? crossing_names(text) : g_strdupv((char *[]){(char *)text, NULL});
    for (char **part = parts; *part; part++) {
        if (!columns_find(names, "group", *part, &column, error))
            return false;
        if (column >= 0)
            chosen[column] = true;
    }
    return true;
}

/* Sets `chosen` for the columns that `group` and the predictors name. */
static bool choose_covariates(const struct request *request, const struct column_names *names, bool *chosen,
                              struct error *error)
{
    static const char *const lists[] = {"predictors", "direct_predictors", "class_predictors", "by"};
    size_t columns = g_strv_length((char **)names->name);
    for (size_t l = 0; l < G_N_ELEMENTS(lists); l++) {
        if (!request_has(request, lists[l]))
            continue;
        SCRATCH(scratch);
        struct formula formula;
        if (!formula_parse(names, lists[l], request_words(request, lists[l]), &formula, &scratch, error))
            return false;
        for (size_t c = 0; c < columns; c++)
            chosen[c] |= formula_uses(&formula, c);
    }
    return !request_has(request, "group") || choose_groups(request, names, chosen, error);
}

static bool are_about_people(const struct result *data, const bool *columns, struct error *error)
{
    const struct reading *reading = result_component(data, "reading");
    for (size_t c = 0; reading->by_person && c < reading->sheet->columns; c++)
        if (columns[c] && !dataset_covariate(reading->by_person, reading->sheet->column[c].name))
            return fail(error,
                        "%s differs between one person's rows, so it describes ratings and not people. Name "
                        "it only in facets.",
                        reading->sheet->column[c].name);
    return true;
}

/* The data read again, if a column that the request uses as a covariate was taken for anything else. */
static struct result *with_covariates(struct result *data, const struct request *request,
                                      const struct known_items *known, struct error *error)
{
    const struct reading *reading = result_component(data, "reading");
    g_autofree const char **names = sheet_names(reading->sheet);
    g_autofree bool *chosen = g_new0(bool, reading->sheet->columns + 1);
    if (!choose_covariates(request, &(struct column_names){names, "column", reading->sheet->name}, chosen,
                           error))
        return NULL;
    g_autoptr(GPtrArray) roles = g_ptr_array_new_with_free_func(g_free);
    for (size_t c = 0; c < reading->sheet->columns; c++) {
        const struct problem *problem = chosen[c] ? reading_problem_of(reading, &reading->coding[c]) : NULL;
        if (chosen[c] && (reading->coding[c].role != AS_COVARIATE || (problem && problem->question)))
            g_ptr_array_add(roles, g_strconcat(names[c], "=covariate", NULL));
    }
    if (roles->len == 0)
        return are_about_people(data, chosen, error) ? result_hold(data) : NULL;
    struct request *edit = request_new(&read_operation);
    request_set_input(edit, NULL, data);
    g_ptr_array_add(roles, NULL);
    request_set_words(edit, "roles", (const char *const *)roles->pdata, error);
    struct result *result = read_or_edit(edit, known, error);
    request_free(edit);
    if (result && !are_about_people(result, chosen, error))
        g_clear_pointer(&result, result_release);
    return result;
}

static struct result *read_known(const struct request *request, const struct known_items *known,
                                 struct error *error)
{
    if (!request->input.result && !request->input.name) {
        fail_usage(error, "%s needs data: a file, or a bundled dataset such as icar16.",
                   request->operation->name);
        return NULL;
    }
    struct result *data = read_or_edit(request, known, error);
    if (!data || !(request_has(request, "group") || request_has(request, "predictors") ||
                   request_has(request, "class_predictors") || request_has(request, "by")))
        return data;
    struct result *grouped = with_covariates(data, request, known, error);
    result_release(data);
    return grouped;
}

void result_inherit_without_problems(struct result *result, struct result *data)
{
    const struct reading *reading = result_component(data, "reading");
    result_inherit(result, data);
    g_ptr_array_set_size(result->notes,
                         (int)(result->notes->len - (reading->notes->len - reading->plain_notes)));
}

struct result *request_read(const struct request *request, struct error *error)
{
    return read_known(request, NULL, error);
}

struct result *request_data(const struct request *request, struct error *error)
{
    return request_known_data(request, NULL, error);
}

struct result *request_known_data(const struct request *request, const struct known_items *known,
                                  struct error *error)
{
    struct result *result = read_known(request, known, error);
    if (result && !reading_can_be_fitted(result_component(result, "reading"), error))
        g_clear_pointer(&result, result_release);
    return result;
}

const struct operation read_operation = {
    "read",
    "read responses from a file, or edit data already read",
    "DATA",
    "d = ogive.read(\"bfi\", { items = \"N*\", where = \"age>=18\" })",
    {reading_options, sampling_options},
    .run = request_read,
    .made_again = true,
};
