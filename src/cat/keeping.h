/* Adaptive tests in a record. */
#pragma once

#include "base/keep.h"
#include "cat/run.h"

/* Exposure control after `*rounds` of tuning. */
bool cat_exposure_keep(struct keep keep, struct cat_design *design, size_t *rounds);

/* The people tested so far. When restoring, `run` is fresh. */
bool cat_run_keep(struct keep keep, struct cat_run *run);
