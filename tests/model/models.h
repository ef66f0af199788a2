/* Small models of every kind, on made-up answers, for the tests of the likelihood. */
#pragma once

#include "estimate/objective.h"
#include "model/coordinates.h"
#include "ops/request.h"
#include "support/test.h"

/* A file of twelve items in four subtests (a1 to d3), with a covariate `sex`. The last item of each subtest
 * has `categories`, and the others two. */
const char *made_up_file(size_t persons, int categories, double missing);

struct specimen {
    struct arena arena;
    struct result *plan;
    const struct model *model;
    const struct dataset *data;
    struct layout *layout;
    struct quadrature grid;
    double *x; /* somewhere plausible, and nowhere special */
    struct point point;
};

/* `options` are as typed in the shell, without the dashes: "model 2pl classes 2". */
struct specimen *specimen_new(const char *operation, const char *file, const char *options);
void specimen_free(struct specimen *specimen);

/* Options for each kind of model; ends with NULL. */
extern const char *const model_kinds[];

/* Runs an operation with options in that form. The result lasts until the test ends. */
struct result *run_with(const char *operation, const char *file, const char *options);
const char *refusal_of(const char *operation, const char *file, const char *options);

double summary_of(const struct result *result, const char *name);
