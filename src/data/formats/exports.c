#include "data/formats/exports.h"

#include "base/text.h"
#include "data/cell.h"

#include <math.h>
#include <string.h>

enum { LONGEST_NUMBER = 24 };

/* Each text is a regular expression, or NULL. Those for columns match a whole name, in any letter case. */
struct export_layout {
    const char *name;
    const char *header; /* found in the names, each between tabs */
    const char *ids;    /* the first such column that has no blank is the id */
    const char *marks;  /* items, scored in points */
    const char *totals;
    const char *records; /* what the system notes for itself */
    const char *blanks;  /* cells that mean no answer */
    const char *summary; /* a cell of a row that is no person */
    const char *below;   /* the first cell of the next row, where the header alone says too little */
    bool labelled;       /* rows of question texts follow the header */
    /* Where a question takes several columns: names the one with its points, and drops the others. */
    void (*join)(struct sheet *sheet, size_t header, bool *dropped);
};

static bool matches(const char *pattern, const char *text)
{
    g_autofree char *whole = pattern ? g_strconcat("^(?:", pattern, ")$", NULL) : NULL;
    g_autofree char *plain = whole ? cell_fold(text) : NULL;
    return whole && g_regex_match_simple(whole, plain, G_REGEX_CASELESS | G_REGEX_DOTALL, 0);
}

/* The next row with anything in it, or else the number of rows. */
static size_t row_below(const struct sheet *sheet, size_t row)
{
    do
        row++;
    while (row < sheet->rows && sheet_row_is_empty(sheet, row));
    return MIN(row, sheet->rows);
}

static void join_canvas(struct sheet *sheet, size_t header, bool *dropped)
{
    for (size_t c = 0; c + 1 < sheet->columns; c++) {
        struct sheet_column *answers = &sheet->column[c], *points = answers + 1;
        if (!matches("\\d+: .*", answers->name) || isnan(sheet_value(points, header)->number))
            continue;
        points->name = answers->name;
        /* A survey question earns nothing, and its answers are all there is. */
        bool scored = sheet_value(points, header)->number > 0;
        points->origin = COLUMN_OF_MARKS;
        dropped[scored ? c : c + 1] = true;
        c++;
    }
}

/* "1.00 / 2" is 1 point, and "-- / 2" none yet. Returns whether the question has any to give. */
static bool take_points(struct sheet *sheet, struct sheet_column *column)
{
    bool scored = false;
    for (struct value *value = column->value; value < column->value + column->values; value++) {
        const char *slash = strstr(value->text, " / ");
        if (!slash || slash - value->text > LONGEST_NUMBER)
            continue;
        scored |= cell_parse(slash + 3).number > 0;
        struct value points =
            cell_parse(sheet_printf(sheet, "%.*s", (int)(slash - value->text), value->text));
        *value = (struct value){points.text, .number = points.number, .count = value->count,
                                .blank = isnan(points.number)};
    }
    return scored;
}

static void join_google(struct sheet *sheet, G_GNUC_UNUSED size_t header, bool *dropped)
{
    for (size_t c = 0; c + 2 < sheet->columns; c++) {
        struct sheet_column *answers = &sheet->column[c], *points = answers + 1;
        if (!matches(".* \\[\\w+\\]", points->name) || !g_str_has_prefix(points->name, answers->name) ||
            !g_str_has_prefix(points[1].name, answers->name) || !*answers->name)
            continue;
        bool scored = take_points(sheet, points);
        points->name = answers->name;
        points->origin = COLUMN_OF_MARKS;
        answers->origin = COLUMN_OF_RECORDS;
        dropped[scored ? c : c + 1] = dropped[c + 2] = true;
        c += 2;
    }
}

/* Leaves 1 where the response is the row's own right answer, which may differ from person to person. */
static void mark_responses(struct sheet *sheet, struct sheet_column *responses,
                           const struct sheet_column *right)
{
    enum { BLANK, WRONG, RIGHT, MARKS };
    uint8_t *mark = g_new(uint8_t, sheet->rows);
    for (size_t row = 0; row < sheet->rows; row++) {
        const char *given = sheet_value(responses, row)->text, *wanted = sheet_value(right, row)->text;
        double number = sheet_value(responses, row)->number;
        bool same = g_ascii_strcasecmp(given, wanted) == 0 || number == sheet_value(right, row)->number;
        mark[row] =
            !*given || !*wanted || g_str_equal(given, "-") || g_str_equal(wanted, "-") ? BLANK : WRONG + same;
    }
    const struct value marks[MARKS] = {cell_parse(""), cell_parse("0"), cell_parse("1")};
    g_free(responses->value);
    g_free(responses->narrow);
    g_free(responses->wide);
    *responses = (struct sheet_column){responses->name,
                                       responses->label,
                                       .origin = COLUMN_OF_MARKS,
                                       MARKS,
                                       g_memdup2(marks, sizeof marks),
                                       mark};
    sheet_count_values(responses, sheet->rows);
}

#define MOODLE_RESPONSE "(response|antwort|respuesta|r.{1,2}ponse) \\d+"
#define MOODLE_QUESTION "(question|frage|pregunta) \\d+"
#define MOODLE_RIGHT "(right answer|richtige antwort|respuesta correcta|r.{1,2}ponse correcte) \\d+"

static void join_moodle_responses(struct sheet *sheet, size_t header, bool *dropped)
{
    size_t marked = 0;
    for (size_t c = 1; c < sheet->columns; c++) {
        struct sheet_column *responses = &sheet->column[c];
        if (!matches(MOODLE_RESPONSE, responses->name))
            continue;
        if (matches(MOODLE_QUESTION, responses[-1].name)) {
            responses->label =
                sheet_value(responses - 1, MIN(row_below(sheet, header), sheet->rows - 1))->text;
            dropped[c - 1] = true;
        }
        if (c + 1 < sheet->columns && matches(MOODLE_RIGHT, responses[1].name)) {
            mark_responses(sheet, responses, responses + 1);
            dropped[c + 1] = true;
            marked++;
        }
    }
    if (marked)
        sheet_remark(sheet,
                     "A response scores 1 where it is the right answer beside it. Partial credit and other "
                     "accepted answers are only in Moodle's Grades report.");
}

/* Before 2016, the system's own columns were V1 to V10, with their names in the row of labels. */
static void name_by_labels(struct sheet *sheet, G_GNUC_UNUSED size_t header, G_GNUC_UNUSED bool *dropped)
{
    for (size_t c = 0; c < MIN(sheet->columns, 10); c++)
        if (sheet->column[c].label)
            sheet->column[c].name = g_steal_pointer(&sheet->column[c].label);
}

#define QUALTRICS_COLUMNS                                                                                    \
    "response[ _]?id",                                                                                       \
        .totals = "SC\\d+(_\\d)?",                                                                           \
        .records =                                                                                           \
            "(start|end|recorded)[ _]?date|status|response ?set|response type|ip "                           \
            "?address|progress|duration.*|finished|recipient.*|email ?address|"                              \
            "external ?(data ?)?reference|location ?(latitude|longitude|accuracy)|distribution "             \
            "?channel|user ?language|Q_[a-z].*|"                                                             \
            ".*_TEXT|.*_(first|last)[ _]click|.*_page[ _]submit|.*_click[ "                                  \
            "_]count|.*_DO(_.*)?|.*_(browser|version|operating system|resolution)|prolific_pid|workerid",    \
        .labelled = true

#define POINTS " ?/ ?\\d+([.,]\\d+)?"

static const struct export_layout layouts[] = {
    {"Moodle", "\t[^\t]+" POINTS "\t\\pL{1,8}\\.? ?\\d+" POINTS "\t", "id number|username|e-?mail.*",
     .marks = "\\pL{1,8}\\.? ?\\d+" POINTS, .totals = ".*" POINTS, .records = ".*",
     .blanks = "-|not yet graded|requires grading",
     .summary = "(overall|group) average|gesamtdurchschnitt|gruppendurchschnitt|promedio (general|del "
                "grupo)|moyenne (globale|du groupe)"},
    {"Moodle", "\t[^\t]+" POINTS "\t(" MOODLE_QUESTION "\t)?" MOODLE_RESPONSE "\t",
     "id number|username|e-?mail.*", .totals = ".*" POINTS, .records = "(?!" MOODLE_RESPONSE "$).*",
     .blanks = "-", .join = join_moodle_responses},
    {"Canvas", "\tsubmitted\t(attempt\t)?\\d+: |\t\\d+: [^\t]*\t[\\d.]+\tn correct\t", "id",
     .totals = "n correct|n incorrect|score", .records = "(?!\\d+: ).*", .join = join_canvas},
    {"Canvas gradebook", "^\tStudent\tID\t(SIS [^\t]*\t|Integration ID\t)*Section\t", "id",
     .marks = ".* \\(\\d+\\)", .totals = ".* (score|points|grade)", .records = ".*", .blanks = "EX",
     .summary = "points possible|student, test|manual posting|muted"},
    {"Qualtrics",
     "^(?=.*\tstart[ _]?date\t)(?=.*\tend[ _]?date\t)(?=.*\t(response[ _]?id|finished)\t)(?!.*\tlast ?page)",
     QUALTRICS_COLUMNS},
    {"Qualtrics", "^\tV1\tV2\tV3\tV4\tV5\tV6\tV7\tV8\tV9\tV10\t", QUALTRICS_COLUMNS, .below = "response ?id",
     .join = name_by_labels},
    {"REDCap",
     "\tredcap[ _][^\t]+\t|^\t([^\t]*[ _]id|record)\t.*\t[^\t]+[ _]complete\t$|^\t[^\t]* "
     "ID\t.*\tComplete\\?\t$",
     "(record|study|participant|subject)([ _]id)?", .totals = ".*_(total|sum|score)",
     .records = "redcap[ _].*|.*[ _]complete|.*[ _]timestamp|.*(___|   )\\w+|complete\\?.*|event name|repeat "
                "(instrument|instance)|"
                "data access group|survey (identifier|timestamp).*|.*\\(choice=.*"},
    {"LimeSurvey",
     "\t(submitdate|Date submitted)[^\t]*\t(lastpage|Last page)|\t(lastpage|Last "
     "page)[^\t]*\t(startlanguage|Start language)",
     "id(\\W.*)?|response id",
     .records = "(submitdate|lastpage|startlanguage|seed|token|startdate|datestamp|ipaddr|refurl|"
                "interviewtime)(\\W.*)?|"
                "date (submitted|started|last action)|last page|start language|access code|ip "
                "address|referr?er url|total time|"
                "(group|question) time:.*|groupTime\\d+|\\w+\\dTime|.*\\[(other|\\w*comment)\\]"},
    {"Google Forms", "^\t(Timestamp|Zeitstempel|Marca temporal|Horodateur|Carimbo de data/hora)\t",
     "e-?mail( address)?|username", .totals = "(total )?score|punktzahl|puntuación",
     .records = "timestamp|zeitstempel|marca temporal|horodateur|carimbo de data/hora", .join = join_google},
};

/* A survey's questions about the person, by their wording. */
static const char BACKGROUND[] =
    "((what is|what's|please (select|indicate|enter|state)|select) )?(your )?(first |last |full "
    ")?(name|age|gender|sex|e-?mail|major|ethnicity|race|"
    "nationality)\\W*|what is your (gender|age|sex|highest|current|marital|ethnic|race|year).*|how old are "
    "you.*|"
    "(informed[ _])?consent\\w*\\W*|(do you|i) (consent|agree to (participate|take part)).*";

static const struct export_layout *layout_of(const GString *names, const char *below)
{
    g_autofree char *plain = cell_fold(names->str);
    for (const struct export_layout *layout = layouts; layout < layouts + G_N_ELEMENTS(layouts); layout++)
        if (g_regex_match_simple(layout->header, plain, G_REGEX_CASELESS | G_REGEX_DOTALL, 0) &&
            (!layout->below || matches(layout->below, below)))
            return layout;
    return NULL;
}

const struct export_layout *export_with_header(const struct sheet *sheet, size_t row)
{
    g_autoptr(GString) names = g_string_new("\t");
    size_t texts = 0;
    for (size_t c = 0; c < sheet->columns; c++) {
        const struct value *value = sheet_value(&sheet->column[c], row);
        texts += !value->blank && isnan(value->number);
        if (*value->text)
            g_string_append_c(g_string_append(names, value->text), '\t');
    }
    size_t below = row_below(sheet, row);
    return texts > 2 ? layout_of(names, below < sheet->rows ? sheet_value(sheet->column, below)->text : "")
                     : NULL;
}

static bool row_holds(const struct sheet *sheet, size_t row, const char *pattern)
{
    for (size_t c = 0; pattern && c < sheet->columns; c++) {
        const struct value *value = sheet_value(&sheet->column[c], row);
        if (!value->blank && isnan(value->number) && matches(pattern, value->text))
            return true;
    }
    return false;
}

static bool is_label_row(const struct export_layout *layout, const struct sheet *sheet, size_t header,
                         size_t row)
{
    return layout->labelled && row <= row_below(sheet, row_below(sheet, header)) && row < sheet->rows &&
           row_holds(sheet, row, "(start|end) ?date|\\{.*ImportId.*");
}

bool export_has_row(const struct export_layout *layout, const struct sheet *sheet, size_t header, size_t row)
{
    enum { NEAR_AN_END = 4 };
    bool near_an_end = row <= header + NEAR_AN_END || row + NEAR_AN_END >= sheet->rows;
    return sheet_row_is_empty(sheet, row) || is_label_row(layout, sheet, header, row) ||
           (near_an_end && row_holds(sheet, row, layout->summary));
}

bool *export_arrange(const struct export_layout *layout, struct sheet *sheet, size_t header)
{
    size_t labels = row_below(sheet, header);
    if (is_label_row(layout, sheet, header, labels) && !row_holds(sheet, labels, "\\{.*ImportId.*"))
        for (struct sheet_column *column = sheet->column; column < sheet->column + sheet->columns; column++)
            column->label = sheet_cell(column, labels) ? sheet_value(column, labels)->text : NULL;
    bool *dropped = g_new0(bool, sheet->columns);
    if (layout->join)
        layout->join(sheet, header, dropped);
    return dropped;
}

static enum column_origin origin_of(const struct export_layout *layout, const struct sheet_column *column)
{
    if (matches(layout->marks, column->name))
        return COLUMN_OF_MARKS;
    if (matches(layout->totals, column->name))
        return COLUMN_OF_TOTALS;
    bool record = matches(layout->records, column->name) || matches(layout->ids, column->name) ||
                  matches(BACKGROUND, column->label ? column->label : column->name) ||
                  matches(BACKGROUND, column->name);
    return record ? COLUMN_OF_RECORDS : COLUMN_OF_FILE;
}

/* The author's previews and the generated tests, by Qualtrics's words or codes. */
static void drop_previews(struct sheet *sheet, const struct sheet_column *status)
{
    g_autofree bool *preview = g_new(bool, status->values), *keep = g_new(bool, sheet->rows);
    for (uint32_t v = 0; v < status->values; v++)
        preview[v] =
            matches("(offline )?(survey )?preview( spam)?|survey test|1|2|9|17", status->value[v].text);
    size_t previews = 0;
    for (size_t row = 0; row < sheet->rows; row++)
        previews += !(keep[row] = !preview[sheet_cell(status, row)]);
    /* A file of nothing else is a trial of the survey, and is meant to be read. */
    if (previews == 0 || previews == sheet->rows)
        return;
    sheet_keep_rows(sheet, keep);
    sheet_remark(sheet, "Skipped %zu preview%s of the survey, by the column %s.", previews,
                 text_plural(previews), status->name);
}

void export_mark_columns(const struct export_layout *layout, struct sheet *sheet)
{
    for (size_t c = 0; layout->labelled && c < sheet->columns; c++)
        if (matches("status", sheet->column[c].name))
            drop_previews(sheet, &sheet->column[c]);
    bool has_id = false;
    for (struct sheet_column *column = sheet->column; column < sheet->column + sheet->columns; column++) {
        if (column->origin == COLUMN_OF_FILE)
            column->origin = origin_of(layout, column);
        if (!has_id && matches(layout->ids, column->name) && sheet_profile(column).filled == sheet->rows) {
            column->origin = COLUMN_OF_IDS;
            has_id = true;
        }
        bool holds_answers =
            column->origin == COLUMN_OF_MARKS || (column->origin == COLUMN_OF_FILE && layout->blanks);
        for (uint32_t v = 1; holds_answers && v < column->values; v++)
            column->value[v].blank |=
                isnan(column->value[v].number) && matches(layout->blanks, column->value[v].text);
    }
    sheet->format = sheet_printf(sheet, "%s, from %s", sheet->format, layout->name);
}

void export_recognize(struct sheet *sheet)
{
    g_autoptr(GString) names = g_string_new("\t");
    for (size_t c = 0; c < sheet->columns; c++)
        g_string_append_c(g_string_append(names, sheet->column[c].name), '\t');
    const struct export_layout *layout = layout_of(names, sheet->columns ? sheet->column->label ?: "" : "");
    if (layout && layout->below)
        layout->join(sheet, 0, NULL);
    if (layout)
        export_mark_columns(layout, sheet);
}
