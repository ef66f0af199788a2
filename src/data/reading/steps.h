/* The steps of reading_new, in their order. Those up to `blanks_classify` take answers as they are;
 * only `scores_build` renumbers categories and leaves items out. */
#pragma once

#include "data/columns.h"
#include "data/reading/reading.h"
#include "data/sampling.h"

/* Adds what a bank says of missing codes and blanks to the recipe. */
bool following_complete_recipe(struct reading *reading, struct recipe *recipe, struct error *error);
/* Keys that name their items, which tells roles_assign that those are items. */
bool key_match_names(struct reading *reading, const struct recipe *recipe, struct error *error);
void roles_propose(struct reading *reading, const bool *settled, const bool *allowed);
bool roles_assign(struct reading *reading, const struct recipe *recipe, struct error *error);
/* Keys that go by position, and single changes of key. */
bool key_complete(struct reading *reading, const struct recipe *recipe, struct error *error);
bool people_select(struct reading *reading, const struct recipe *recipe, struct error *error);
/* A misspelt name in a key would leave its item's numbered options to be taken as scores. */
bool key_check_unmatched(struct reading *reading, struct error *error);
bool codes_interpret(struct reading *reading, const struct recipe *recipe, struct error *error);
void strays_find(struct reading *reading, const struct recipe *recipe);
bool blanks_classify(struct reading *reading, const struct recipe *recipe, struct error *error);
bool known_answers_match(struct reading *reading, const struct recipe *recipe, struct error *error);
void scores_build(struct reading *reading);
void known_name_items(struct reading *reading, const struct known_items *known);
bool people_describe(struct reading *reading, const struct sheet *whole, struct error *error);
bool clusters_describe(struct reading *reading, const struct sheet *whole, const struct recipe *recipe,
                       struct sampling_design *sampling, struct error *error);
bool replicates_describe(struct reading *reading, const struct recipe *recipe,
                         struct sampling_design *sampling, struct error *error);
bool facets_gather(struct reading *reading, const struct recipe *recipe, struct error *error);
void routing_detect(struct reading *reading);
/* Returns whether it asked, after which no other check makes sense. */
bool transposition_ask(struct reading *reading, const struct recipe *recipe);
void strays_report(struct reading *reading);
void weights_ask(struct reading *reading);
void items_ask(struct reading *reading);
/* Returns whether the items may be unscored choices, of whose codes nothing more is then asked. */
bool keys_ask(struct reading *reading, const struct recipe *recipe);
void scale_ends_ask(struct reading *reading, const struct recipe *recipe);
/* Whether those with a 2 have fewer ones, among their zeros and ones, than those with a 1. */
bool third_code_falls_short(const struct dataset *dataset);
void checks_run(struct reading *reading, const struct recipe *recipe);
/* Where ids repeat. Returns whether it asked. */
bool raters_ask(struct reading *reading, const struct recipe *recipe, const struct sheet_column *id);
void raters_check_links(struct reading *reading);
void categories_check(struct reading *reading);
void suspects_find(struct reading *reading);
bool problems_set_aside(struct reading *reading, const char *const *reviewed, struct error *error);
void notes_write(struct reading *reading);

/* What the steps share. */

/* The column's values as sorted levels, in the dataset's arena. */
struct covariate people_covariate(struct dataset *dataset, const struct sheet_column *column);

/* After the user's recodes: applies a bank's recodes and keys. */
bool following_mark_answers(struct reading *reading, const struct recipe *recipe, struct error *error);
/* Once answers are traced: takes from a bank which booklets hold each item. */
bool following_fill_booklets(struct reading *reading, const struct recipe *recipe, struct error *error);

/* `changes` is "FROM:TO|FROM:TO". They apply at once, so two codes can swap. */
bool codes_recode_item(struct reading *reading, struct coding *item, const char *changes,
                       struct error *error);

static inline bool reading_asks(const struct reading *reading)
{
    return reading->rules >= RULES_BY_EVIDENCE;
}

bool recodes_apply(struct reading *reading, const char *const *words, struct error *error);

/* Clears the flag of the row that the option points_row names. Returns its line, or 0. */
uint32_t points_row_drop(const struct sheet *sheet, enum points_row end, bool *is_person);
/* `keep` marks the people whom the filters leave. */
void points_row_ask(struct reading *reading, const struct recipe *recipe, const bool *is_person,
                    const bool *keep);

bool key_is_word(const char *text);
/* Marks the rows that hold keys, and gives the items those keys unless they have one from `elsewhere`. */
bool key_rows_take(struct reading *reading, const struct recipe *recipe, bool first, bool elsewhere,
                   struct error *error);

/* The column that tells which version of the test each person took, or NULL. */
const struct coding *versions_column(struct reading *reading, const struct recipe *recipe);
/* The value of that column which a label such as "Key B" names, or NULL. */
const char *version_named(const struct coding *versions, const char *label);
/* Adds the right options of one version to an item's key. */
void version_add_key(struct reading *reading, struct coding *item, const char *version, const char *key);
/* Gives an item with a key for each version its own codes for each. */
bool versions_split(struct reading *reading, const struct recipe *recipe, struct error *error);
/* The part of a key that holds in one version. The caller frees it. */
char *version_key(const char *key, const char *version);

/* Values of `recode` that put the words of those columns in order, the likelier first; NULL where none. */
struct word_orders {
    const char *recode[2];
};
struct word_orders words_order(struct reading *reading, const bool *columns);

/* For each item of the dataset: the correlation of its answers with ability on the others, over `n` people.
 */
struct ability_correlation {
    double r, n;
};
struct ability_correlation *routing_correlations(const struct dataset *dataset, struct arena *arena);

/* Where only known items count, makes the others covariates. */
void known_drop_others(struct reading *reading, const struct known_items *known);

/* `patterns` has spaces between them, and is for the name in lower case with _ for all but letters and
 * digits. */
bool name_matches(const char *name, const char *patterns);
/* The runs of letters and of digits in a name, in lower case and without leading zeros. */
char **name_words(const char *name);
/* Whether a column's name alone suggests the role. */
bool name_suggests(const char *name, enum column_role role);
bool name_suggests_booklet(const char *name);
bool name_suggests_rater(const char *name);
bool name_suggests_version(const char *name);
bool name_suggests_nominal(const char *name);

/* Lists of items are matched against every column, so that they stay valid when an item is given another
 * role. */
struct column_names reading_column_names(struct reading *reading);

/* The distinct measures of an item's answers, other than NAN, as a rising array of double. */
GArray *coding_distinct(const struct coding *item, double (*measure)(const struct code *code));
GArray *coding_points(const struct coding *item);
bool coding_has_short_codes(const struct coding *item);
/* Whether every cell of every item is 1 or a blank. */
bool reading_marks_only_ones(const struct reading *reading);
bool coding_lacks_key(const struct coding *item);

/* An item with the commonest set of codes, or NULL without items. */
const struct item *reading_usual_item(const struct reading *reading);
bool items_coded_alike(const struct item *a, const struct item *b);

/* Texts that last as long as the reading: "q1, q2 and 3 more", and "0/2/4" or "1..5". */
const char *reading_list(struct reading *reading, const bool *columns);
const char *reading_spell_codes(struct reading *reading, const struct item *item);

/* One word, or the names of some columns, as the value of a list option. */
const char *reading_word(struct reading *reading, const char *word);
const char *reading_words(struct reading *reading, const bool *columns);

/* A flag for each column, set for `only` if that is not NULL. */
bool *reading_flags(struct reading *reading, const struct coding *only);

/* `problem.where` may be left out, for a list of its columns. */
__attribute__((format(printf, 3, 4))) void reading_report(struct reading *reading, struct problem problem,
                                                          const char *format, ...);

/* Reports a problem that has several readings, and blocks fitting until one is chosen. */
__attribute__((format(printf, 3, 4))) void reading_ask(struct reading *reading, struct problem problem,
                                                       const char *format, ...);
/* The remedy that gives a column a role. */
struct remedy reading_role_remedy(struct reading *reading, const char *words, const struct coding *coding,
                                  enum column_role role);
