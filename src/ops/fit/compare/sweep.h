/* A request to fit whose options hold lists: every combination is fitted, and the fits are compared. */
#pragma once

#include "ops/request.h"

/* Serves `fit`, `mcmc` and `compare`. A request for one model passes straight through. */
extern const struct task sweep_task;

/* How many models a request asks for. */
size_t sweep_size(const struct request *request);

/* For a request of several: the plan of the first that is possible, whose summary also counts them all. */
struct result *sweep_plan(const struct request *request, struct error *error);
