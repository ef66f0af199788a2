/* The tables of a fit, whichever way it was estimated. */
#pragma once

#include "estimate/persons.h"
#include "ops/result.h"

/* For the components "fit" and "chains". */
extern const struct table_maker fit_tables[], correlation_tables[], effect_tables[], regression_tables[],
    category_tables[], chains_tables[], mode_tables[];

/* Sets the class of the last row, and with known groups its label. */
void put_class(struct table *table, const struct model *model, size_t class);

/* Sets the columns NAME, se, lower and upper of the last row. */
void put_with_interval(struct table *table, const char *name, struct estimate estimate);

/* Sets the columns NAME and se_NAME of the last row. Unless `step` is 0, both names end in it. */
void put_with_error(struct table *table, const char *name, int step, struct estimate estimate);

/* Sets a term's name, estimate, error and interval in the last row; and if `tested`, a Wald test of 0. */
void put_term(struct table *table, const struct fit *fit, const char *term, struct estimate estimate,
              bool tested);

/* Sets the parent of the last row, or several with + between them. */
void put_parents(struct table *table, const struct model *model, size_t trait);

/* Why a cell's estimate is not to be taken at face value, or NULL. */
const char *note_on_cell(const struct fit *fit, size_t cell);

/* A row for each person of `data`, with their id alone. */
struct table *table_of_persons(const struct dataset *data);

/* A row for each start of a search. */
struct table *starts_table(const struct search *search);

/* Adds each person's likeliest class, and the probability of each. */
void table_add_memberships(struct table *table, const struct persons *persons, size_t classes);
