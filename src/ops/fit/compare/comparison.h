/* Several fits of the same data, side by side. */
#pragma once

#include "estimate/checks/criteria.h"
#include "estimate/persons.h"
#include "ops/picture.h"

struct rival {
    const char *name;
    struct result *result; /* has the facets "fit" and "appraisal" */
    bool companion;        /* not asked for: the 2PL beside a mixture Rasch */

    const struct fit *fit;
    const char *title;
    struct criteria *criteria; /* NULL without draws */
};

struct comparison {
    struct arena arena;
    struct result *result; /* which owns it */
    size_t count;
    struct rival *rival;
    const struct rival *best;     /* by BIC */
    const struct rival *best_loo; /* NULL unless two have draws */
};

enum { MOST_RIVALS = 40 };

/* Each rival has its name and result set. With `adopt`, the comparison also serves as the best fit of those
 * asked for, with its tables and pictures. */
struct result *comparison_new(const struct rival *rivals, size_t count, bool adopt, struct error *error);

/* A figure of the rival's own summary, such as "bic". */
double rival_figure(const struct rival *rival, const char *name);

extern const struct table_maker criteria_tables[], people_tables[], choice_tables[];
extern const struct picture_maker comparison_pictures[];
