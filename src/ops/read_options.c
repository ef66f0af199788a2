#include "ops/read.h"

#include "data/sampling.h"

static const char *const policies[] = {"missing", "wrong", NULL};
static const char *const duplicates[] = {"report", "first", "last", NULL};
static const char *const lone_clusters[] = {"refuse", "centre", "certain", NULL};
static const char *const points_rows[] = {"first", "last", "none", NULL};
static const char *const row_kinds[] = {"people", "items", NULL};
static const char *const separator_names[] = {"comma", "semicolon", "tab", "bar", "space", NULL};

const struct option reading_options[] = {
    {"id", OPTION_TEXT, .advanced = true, .help = "The column that names each person, or none."},
    {"items", OPTION_LIST, .advanced = true,
     .help =
         "The columns that are items, as names, patterns (q*) or ranges (q01:q20). Proposed unless given."},
    {"covariates", OPTION_LIST, .advanced = true, .help = "Columns that describe people and are not items."},
    {"weight", OPTION_TEXT, .advanced = true, .help = "The column of sampling weights, or none."},
    {"count", OPTION_TEXT, .advanced = true,
     .help = "The column that says how many people a row stands for, or none."},
    {"roles", OPTION_LIST, .advanced = true,
     .help = "Changes of role, as COLUMNS=ROLE: item, id, covariate, weight, count, total or ignored."},
    {"missing", OPTION_LIST, .advanced = true, .help = "Codes that mean no answer, such as 9 and 99."},
    {"wrong", OPTION_LIST, .advanced = true, .help = "Codes to score as a wrong answer."},
    {"valid", OPTION_LIST, .advanced = true,
     .help = "Codes that look stray or missing but are real answers."},
    {"omitted", OPTION_CHOICE, "missing", "How to score a blank before a person's last answer.", policies,
     .advanced = true},
    {"not_reached", OPTION_CHOICE, "missing", "How to score the blanks after a person's last answer.",
     policies, .advanced = true},
    {"booklet", OPTION_TEXT, .advanced = true,
     .help = "The column that tells which form a person took. Items outside it count as not given."},
    {"key", OPTION_SOURCE, .advanced = true,
     .help = "The right options: a file, first for the first row, a string such as BDAC, or none."},
    {"rekey", OPTION_LIST, .advanced = true,
     .help = "Changes of key, such as q07=D, or q07=B|D for two right options."},
    {"reverse", OPTION_LIST, .advanced = true,
     .help = "Items to score the other way round. !q07 undoes it for one."},
    {"recode", OPTION_LIST, .advanced = true,
     .help = "Changes of code, as COLUMNS=FROM:TO|FROM:TO, such as q*=4:3 or age=0..17:young."},
    {"exclude", OPTION_LIST, .advanced = true, .help = "Items to leave out. !q07 brings one back."},
    {"where", OPTION_LIST, .advanced = true,
     .help = "Keeps the people who meet every condition, such as age>=18 or form=A|B."},
    {"reviewed", OPTION_LIST, .advanced = true,
     .help = "Problems that you have looked at and want no more of, as WHERE or WHERE=FLAG. !q07 undoes it."},
    {"min_answers", OPTION_INTEGER, "0", "Drops people with fewer answers than this.", .most = 16384,
     .advanced = true},
    {"duplicates", OPTION_CHOICE, "report",
     "Which to keep of rows with one id, or of conflicting answers in a long file.", duplicates,
     .advanced = true},
    {"rows", OPTION_CHOICE, .choices = row_kinds, .advanced = true,
     .help = "What each row is. A transposed file has a row for each item."},
    {"points_row", OPTION_CHOICE, .choices = points_rows, .advanced = true,
     .help = "The row that holds the points possible and is no person, where no label says so."},
    {"long", OPTION_LIST, .advanced = true,
     .help = "For a file with a row per answer: its person, item and response columns; or auto, or none."},
    {"facets", OPTION_LIST, .advanced = true,
     .help = "For a file with a row for each rating: the columns, such as rater, that tell a person's rows "
             "apart; or none. A fit gives each of their levels a severity."},
    {"answers", OPTION_TEXT, .advanced = true,
     .help = "For a scanner file: the column with the strings of answers, or the position where they start."},
    {"append", OPTION_LIST, .advanced = true,
     .help =
         "More files to read with this one, matched by column name. The covariate file tells them apart."},
    {"sheet", OPTION_TEXT, .advanced = true, .help = "The sheet of a workbook, by name or number."},
    {"encoding", OPTION_TEXT, .advanced = true,
     .help = "The file's encoding if it is not UTF-8, such as windows-1252."},
    {"separator", OPTION_CHOICE, .choices = separator_names, .advanced = true,
     .help = "What divides the cells. Found unless given."},
    {"header", OPTION_TEXT, .advanced = true,
     .help = "The line that holds the column names, or none. Found unless given."},
    {0},
};

const struct option sampling_options[] = {
    {"cluster", OPTION_TEXT, .advanced = true,
     .help =
         "The column of the units that were sampled, such as schools, or none. Errors then allow for them."},
    {"strata", OPTION_TEXT, .advanced = true, .help = "The column of the sample's strata, or none."},
    {"lone_cluster", OPTION_CHOICE, "refuse",
     "For a stratum with one cluster: centre it on the whole sample, or take it as certain to be drawn.",
     lone_clusters, .advanced = true},
    {"replicate_weights", OPTION_LIST, .advanced = true,
     .help = "Columns of replicate weights, such as W_FSTR*; or of jackknife zones and their halves, such as "
             "JKZONE,JKREP; or none."},
    {"replicate_method", OPTION_CHOICE, .choices = replicate_method_names, .advanced = true,
     .help = "How the replicate weights were made. Found from them unless given."},
    {"fay", OPTION_NUMBER, "0.5", "The factor of Fay's replicate weights.", .least = 0, .most = 0.99,
     .advanced = true},
    {0},
};
