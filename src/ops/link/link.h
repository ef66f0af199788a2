/* A result of `link` has the component "linkage", and as its "bank" all the banks merged on the old scale. */
#pragma once

#include "equating/drift.h"
#include "ops/bank/rows.h"
#include "ops/picture.h"

enum { MAX_LINKED_FORMS = 100 };

/* The verdicts on a set of anchors, which an anchored fit has too. */
struct anchors {
    size_t count;
    struct item_drift *drift;
    bool *used; /* for the scale */
};

/* Adds a row for each. `form` may be NULL. */
void anchors_add_rows(struct table *table, const struct anchors *anchors, const char *form);
/* For a picture_maker: needs only the `drift` table, of which a row is chosen. */
void drift_draw(struct plot *plot, const void *component, struct chosen_row chosen);

struct linked_form {
    struct result *source;
    const struct bank *bank;
    struct table *rows;
    const char *label;
    struct scale_line line;
    struct link_error error;
    bool shift_only, judged;
    struct anchors anchors;
    size_t *item_of; /* by anchor: its place in `bank` */
};

struct linkage {
    struct arena arena;
    size_t forms;
    struct linked_form *form;        /* the old bank, and then the others as they were linked */
    const struct linked_form *first; /* of those that were given as new */
    const char *base_label;
    struct item_list base; /* the old form that scores are equated to */
};

/* Links each new form, and puts them in the order in which that was possible. */
bool linkage_estimate(struct linkage *linkage, const struct request *request, struct error *error);

/* All the items on the old scale. Notes any choice that it had to make. */
struct bank *linkage_merge(const struct linkage *linkage, struct result *result, struct error *error);

extern const struct table_maker linkage_tables[];
extern const struct picture_maker linkage_pictures[];

/* Where a form's people stand on the old scale, and the linking error there. */
struct linked_people {
    double mean, sd, se;
};

struct linked_people linked_people_of(const struct linked_form *form);

/* Gives a fit that was anchored on `anchor` the table and the picture `drift`, if both have one trait and one
 * set of items.
 */
void result_add_drift(struct result *result, struct result *anchor);
extern const struct table_maker anchored_tables[];
extern const struct picture_maker anchored_pictures[];
