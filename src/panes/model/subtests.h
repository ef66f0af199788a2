/* Which item belongs to which subtest. The plan says so where it can; but it refuses a half-made assignment,
 * so the user's own is kept here too. */
#pragma once

#include "data/dataset.h"
#include "screen/prose.h"
#include "screen/table_view.h"

/* It starts as {0}. The table has a row for each item: item, subtest and type. */
struct subtests {
    struct table_view view;
};

/* Lists the items with no subtests; or none at all, for NULL. */
void subtests_reset(struct subtests *subtests, const struct dataset *dataset);
void subtests_follow_plan(struct subtests *subtests, const struct result *plan);

/* The subtest of the item under the cursor, or NULL. */
const char *subtests_chosen(const struct subtests *subtests);

/* Puts the item under the cursor, or all that the filter shows, in a subtest; or in none, for "". */
void subtests_assign(struct subtests *subtests, const char *name, bool all_shown);

/* The assignment as NAME=ITEM and NAME=FIRST:LAST words, ending with NULL. The caller frees them. */
char **subtests_words(const struct subtests *subtests);

/* Draws a plan's traits as a tree. */
void traits_write(const struct table *traits, struct prose *prose);
