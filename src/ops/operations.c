/* The operation table. A new operation is a file and a row here. */
#include "ops/bank/source.h"
#include "ops/cat/setup.h"
#include "ops/fit/outcome.h"
#include "ops/path/selection.h"
#include "ops/plot/drawing.h"
#include "ops/read.h"
#include "ops/score/scoring.h"

/* It runs Lua, so it lies in a later folder. */
extern const struct operation study_operation;

const struct operation *const operations[] = {
    &read_operation,      &describe_operation, &fit_operation,    &mcmc_operation,  &extend_operation,
    &compare_operation,   &path_operation,     &pick_operation,   &refit_operation, &bank_operation,
    &simulate_operation,  &score_operation,    &growth_operation, &cat_operation,   &cat_compare_operation,
    &cat_start_operation, &plot_operation,     &report_operation, &study_operation, NULL,
};
