/* The observed information: differences of the analytic gradient, a column at a time on every thread.
 * Given the information by cell, the likelihood's part of each difference needs no pass; and for an item that
 * few answered, a pass over them alone. */
#pragma once

#include "estimate/louis/bifactor.h"
#include "estimate/louis/louis.h"
#include "estimate/louis/response.h"
#include "estimate/meat.h"
#include "estimate/objective.h"

struct hessian {
    struct arena arena;
    const struct layout *layout;
    size_t size, workers;
    /* A worker takes a run of columns: all those of one item, which go by its takers, or else just one. */
    size_t runs;
    struct column_run {
        size_t count, *column;
        int item; /* or -1 */
    } * run;
    _Atomic size_t next; /* run */
    bool *left_out;      /* by column; or NULL */
    struct quadrature grid;
    enum precision precision;
    double step;
    double *x, *gradient, *information;
    struct objective **objective; /* by worker */
    double *loglik;               /* by pattern, at x */
    float *scores;                /* by coordinate, then pattern; only with DETAIL_LIKELIHOODS */
    double *meat;                 /* for a sandwich, or NULL. It takes in the priors' information. */
    double *prior_gradient;
    struct meat *design_meat; /* where `scores` go under a sampling design; else NULL */
    size_t squared;           /* the patterns whose scores are in it, or under a design the people */
    double deadline;

    struct louis *louis;
    struct response *response; /* in its place, for correlated traits */
    struct bifactor_information
        *bifactor;                /* likewise; hessian_new takes it in double precision, where it pays */
    double visited;               /* the share of its work that is done */
    double *cell, *cell_gradient; /* at x */
};

struct hessian *hessian_new(struct objective_spec target, const struct quadrature *grid,
                            enum precision precision, const double *x);
/* Before any work, for a layout with DETAIL_LIKELIHOODS of data that have a sampling design. */
void hessian_use_design(struct hessian *hessian, const struct dataset *data);
/* Before any work. Leaves the entries among these coordinates at 0, for a caller who has them already. */
void hessian_leave_out(struct hessian *hessian, const bool *coordinates);
/* A Hessian through louis.h or response.h, for a model that it suits. */
struct hessian *hessian_by_louis(struct objective_spec target, const struct dataset *data,
                                 const struct quadrature *grid, const double *x);
void hessian_free(struct hessian *hessian);

/* Works until the deadline, and returns whether `information` and `meat` are complete. */
bool hessian_advance(struct hessian *hessian, double deadline);

/* Once it is complete: false if differences must be taken after all. */
bool hessian_is_accurate(const struct hessian *hessian);

double hessian_progress(const struct hessian *hessian);
