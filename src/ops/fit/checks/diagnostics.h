/* The tables and pictures by which a fit is judged. Nothing is worked out until it is asked for. */
#pragma once

#include "estimate/checks/expected_counts.h"
#include "estimate/checks/testing.h"
#include "estimate/persons.h"
#include "ops/picture.h"

/* The component behind them all. */
struct fit_diagnostics {
    const struct fit *fit;
    struct result *result; /* which owns it */
    struct diagnostics_cache *cache;
    bool by_name; /* made under RULES_BY_NAME */
};

void result_add_diagnostics(struct result *result, const struct fit *fit);

/* Each is made once, and belongs to the diagnostics. The expected counts are NULL if the work is called off.
 */
const struct persons *diagnostics_persons(const struct fit_diagnostics *diagnostics);
const struct expected_counts *diagnostics_expected_counts(const struct fit_diagnostics *diagnostics);
/* NULL if the fit has no such table, or the work is called off. */
const struct table *diagnostics_table(const struct fit_diagnostics *diagnostics, const char *name);

/* Mean squares are commonly let lie within 0.7 to 1.3. */
static const double INFIT_SLACK = 0.3;

/* For `applies`. */
bool diagnostics_has_facets(const void *component);
bool diagnostics_has_classes(const void *component);
bool diagnostics_is_mixture(const void *component);
bool diagnostics_has_grids(const void *component); /* on which each item's curve lies */
bool diagnostics_has_groups(const void *component);
bool diagnostics_has_draws(const void *component);

/* In place of a table that cannot be made. */
struct table *table_of_note(const char *note);

/* The table model_fit, or NULL if the work is called off. */
struct table *table_of_overall_fit(const struct expected_counts *expected_counts);

/* Fills the column p_adjusted from p. */
void table_adjust_p(struct table *table);

/* Adds a sentence to a table of them. Doubts go before all that is sound. */
__attribute__((format(printf, 3, 4))) void verdict_add(struct table *verdict, bool sound, const char *format,
                                                       ...);

/* The same, at the end. */
__attribute__((format(printf, 3, 4))) void verdict_append(struct table *verdict, bool sound,
                                                          const char *format, ...);

void verdict_add_facets(struct table *verdict, const struct fit_diagnostics *diagnostics);

void judge_priors(struct table *verdict, const struct table *sensitivity);

/* The predictive checks, with copies from the fit or from its priors; and their picture. */
struct table *table_of_replicas(const struct fit_diagnostics *diagnostics, bool from_priors);
void draw_predictive(struct plot *plot, const void *component, struct chosen_row chosen);

extern const struct table_maker prior_tables[];
extern const struct picture_maker prior_pictures[];

struct criteria;
/* Sets WAIC, LOO and what goes with them in the last row. */
void put_criteria(struct table *table, const struct criteria *criteria);

extern const struct table_maker overall_tables[];
extern const struct table_maker facet_tables[];
extern const struct picture_maker facet_pictures[];
extern const struct table_maker residual_tables[], precision_tables[], class_tables[], dif_tables[],
    group_tables[], verdict_tables[];
extern const struct picture_maker item_pictures[], group_pictures[], test_pictures[];
