/* What `fit` and `mcmc` have in common: a search on a planned model, and the result that reports a fit. */
#pragma once

#include "estimate/fit.h"
#include "ops/request.h"

extern const struct operation fit_operation, mcmc_operation, extend_operation, derive_operation,
    compare_operation;

/* The work on one model, and the options of the sampler. */
extern const struct task fit_task, mcmc_task;
extern const struct option mcmc_options[];

/* A plan (see plan.h) that also holds a search, not yet run, as the component "search". */
struct result *plan_search(const struct request *request, bool bayesian, struct search **search,
                           struct error *error);

/* Checks the option `start` against the model, and unless `search` is NULL has it begin there. */
bool request_start(const struct request *request, const struct model *model, struct search *search,
                   struct error *error);

/* Takes one step of a search, and returns whether there is more. */
bool search_step_reporting(struct search *search, struct progress *progress);

/* The maximum likelihood fit that a plan's search has reached. One that is not done is stopped. */
struct result *search_outcome(struct result *plan, struct search *search, struct error *error);

/* Where there were several starts: how many agree, and a note if that is a worry. */
void result_add_starts(struct result *result, const struct search *search);

/* The summary's log-likelihood, parameters, AIC and BIC. */
void result_put_likelihood(struct result *result, const struct fit *fit);

/* Takes over `fit`: attaches it with its tables, and adds its figures and notes. */
void result_add_fit(struct result *result, struct fit *fit);

/* Describes any weights or sampling design. `treatment` is a clause on what was done about them. */
void result_note_sampling(struct result *result, const struct search *search, const char *treatment);

/* Names any class predictor that predicts a class perfectly. */
void result_report_separation(struct result *result, const struct fit *fit);

/* Says so if the search found a lower BIC with fewer classes. */
void result_report_fewer_classes(struct result *result, const struct fit *fit);

/* Names the estimates that needed weak priors, and those that are flagged. Those that leave no proper maximum
 * make the caution. */
void result_report_flags(struct result *result, const struct fit *fit);

/* Names the traits that others determine. */
void result_report_correlations(struct result *result, const struct fit *fit);
