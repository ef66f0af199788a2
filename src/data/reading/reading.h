/* A sheet given its meaning: the role of each column, the score of each code, and what looks wrong.
 * It follows from the sheet and a recipe alone, so an edit is the same sheet read by another recipe. */
#pragma once

#include "base/outside.h"
#include "data/reading/rule.h"
#include "data/sheet.h"
#include "data/statistics/classical.h"

enum column_role { AS_ITEM, AS_ID, AS_COVARIATE, AS_WEIGHT, AS_COUNT, AS_TOTAL, AS_IGNORED, COLUMN_ROLES };
extern const char *const role_names[];

enum duplicates { DUPLICATES_REPORT, DUPLICATES_FIRST, DUPLICATES_LAST };

/* What to do about a stratum with one cluster. */
enum lone_cluster { LONE_REFUSE, LONE_CENTRE, LONE_CERTAIN };

/* Which row holds each item's full marks. */
enum points_row { POINTS_ROW_FIRST, POINTS_ROW_LAST, POINTS_ROW_NONE, POINTS_ROW_UNKNOWN };

enum answer_state { ANSWERS_UNKNOWN, ANSWERS_RAW, ANSWERS_SCORED };

/* Items whose categories are known in advance, as a bank's are. */
struct known_items {
    /* The item that a column holds, without scores; with no name if there is none. */
    struct item (*find)(const void *context, const char *column);
    const void *context;
    bool only; /* no other column is an item, and nothing is checked for the sake of a fit */
    const char *const *occasion; /* names for the column that tells a person's rows apart, or NULL */
    /* The part of a column's name that tells its occasion, or NULL. May itself be NULL. */
    const char *(*wave)(const void *context, const char *column);

    /* The rest is for a bank, and may be left out. */
    const char *name;
    /* Sees the sheet before any column is looked up. */
    bool (*meet)(void *context, const struct sheet *sheet, struct error *error);
    const struct scoring_rule *(*rule)(const void *context, const char *column);
    bool (*codes_assumed)(const void *context, const char *column);
    const char *first_code; /* where codes are assumed; NULL if the answers must show it */
    enum answer_state answers;
    bool omitted_given, not_reached_given; /* by the user, and so not to be taken from a rule */
};

/* The reading options of the same names. Lists end with NULL. */
struct recipe {
    bool appended; /* the first column names each row's file */
    const char *id, *weight, *count, *booklet;
    const char *const *items, *const *covariates, *const *roles;
    const char *const *missing, *const *wrong, *const *valid;
    const char *const *exclude, *const *reverse, *const *rekey, *const *recode, *const *where;
    const char *const *reviewed, *const *facets; /* may be NULL */
    const char *cluster, *strata;
    const char *const *replicate_weights;
    int replicate_method; /* or -1, for the weights to show */
    double fay;
    enum lone_cluster lone_cluster;
    const struct sheet *key_sheet;
    const char *key_text; /* without a sheet: "first", "none", or one character an item */
    bool omitted_is_wrong, not_reached_is_wrong;
    enum duplicates duplicates;
    enum points_row points_row;
    bool duplicates_given, rows_given, facets_given;
    enum rules rules;
    size_t min_answers;
    const struct known_items *known; /* may be NULL */
};

/* The first three are the kinds of blank. A code is MEANS_OMITTED for any of them; a cell tells which. */
enum meaning {
    MEANS_OMITTED,
    MEANS_NOT_REACHED,
    MEANS_NOT_GIVEN,
    MEANS_MISSING, /* declared so, or a double mark */
    MEANS_WRONG,   /* declared so */
    MEANS_STRAY,
    MEANS_ANSWER,
    MEANINGS,
};

/* One value of an item's column. */
struct code {
    enum meaning meaning;
    struct value as;     /* after recoding */
    const char *version; /* of the test, where the item has a key for each; or NULL */
    double points;       /* what orders the answers: the number itself, or 1 and 0 by the key */
    uint8_t score;
};

/* How one column of the sheet is read. */
struct coding {
    const struct sheet_column *column;
    enum column_role role;
    const char *why; /* it has that role */
    bool role_given;
    bool could_be[COLUMN_ROLES]; /* other roles that a proposed covariate may have */
    /* The rest is for items. */
    bool oddly_named; /* unlike the other items */
    bool reversed, rekeyed, excluded;
    bool in_key;         /* the key names it, if only to say that it has none */
    struct item known;   /* its categories, where they are known in advance */
    const char *key;     /* the right options with bars between, each perhaps @VERSION; or NULL */
    bool key_is_carried; /* by a bank, which spells it so already */
    const char *recode;  /* its changes of code, as in RULE_RECODE; or NULL */
    struct code *code;   /* by value */
    uint16_t *reached;   /* by person: one past the last column answered at this item's occasion */
    uint8_t wrong_score; /* of a cell that counts as wrong */
    size_t cells[MEANINGS];
    const char *left_out; /* why it is not in the dataset, or NULL */
    size_t item;          /* its place in the dataset */
};

/* A reading option and a value to add to it. */
struct remedy {
    const char *words; /* "reverse it" */
    const char *option, *value;
};

struct problem {
    const char *flag; /* a word or two for beside an item */
    const char *where, *message;
    const bool *columns; /* by column: those concerned; or NULL */
    bool blocks;         /* nothing is fitted until it is dealt with */
    bool mild;           /* the notes of a result only list where it is */
    struct remedy fix;
    /* Where there are several readings: the message without its advice, and the answers after `fix`. */
    const char *question;
    struct remedy or_else[MAX_ALTERNATIVES - 1];
};

static inline bool problem_has_choice(const struct problem *problem)
{
    return problem->question && problem->or_else->option;
}

/* Fails with the problem's question and its alternatives. */
bool problem_ask(const struct problem *problem, struct error *error);

struct reading {
    struct arena arena;
    struct sheet *sheet;   /* a row for each of the dataset's */
    struct coding *coding; /* by column */
    size_t items;          /* with those left out */
    struct coding **item;
    enum rules rules;
    bool *key_rows;            /* by row of the whole sheet; NULL if none of them is a key */
    bool routed;               /* which items a person got depends on their earlier answers */
    bool blank_rows_answered;  /* the file marks only right answers, so a blank row is all wrong */
    const char *unmatched_key; /* cites the first name in the key that is no column, or NULL */
    bool wrong_when[MEANINGS];
    struct scoring_rule rule; /* the parts that all the items share */

    const struct sheet_column *booklet;
    bool *given;   /* by value of `booklet`, then by column */
    bool *in_file; /* likewise by the first column, where that names appended files; else NULL */

    struct dataset *dataset;
    const bool *facets;        /* by column; NULL without any */
    struct dataset *by_person; /* with facets: the dataset for models, which joins each person's rows */
    struct classical *classical;
    GArray *problems, *reviewed; /* the user has looked at the latter, and wants no more of them */
    GPtrArray *notes;
    size_t plain_notes; /* those after these repeat the problems */
};

/* The sheet's occasion column, or -1. `known` may be NULL. */
int known_occasion(const struct known_items *known, const struct sheet *sheet);

/* Sets `chosen` for the columns that the option facets names. `words` may be NULL. */
bool facets_find(const struct sheet *sheet, const char *const *words, bool *chosen, struct error *error);
/* The column whose name says that it holds the raters, or -1. */
int raters_column(const struct sheet *sheet);

struct reading *reading_new(struct sheet *sheet, const struct recipe *recipe, struct error *error);
void reading_free(struct reading *reading);

/* What a person's cell in an item's column means. */
enum meaning reading_meaning(const struct reading *reading, const struct coding *item, size_t person);

/* The first column with that role, or NULL. */
const struct coding *reading_role(const struct reading *reading, enum column_role role);

/* Whether any item has a key. */
bool reading_keyed(const struct reading *reading);

static inline const struct problem *reading_problem(const struct reading *reading, size_t index)
{
    return &g_array_index(reading->problems, struct problem, index);
}

/* The first problem that concerns a column, or NULL. */
const struct problem *reading_problem_of(const struct reading *reading, const struct coding *coding);

/* Fails, naming every cause, if some problem blocks fitting. One question comes with its alternatives. */
bool reading_can_be_fitted(const struct reading *reading, struct error *error);
