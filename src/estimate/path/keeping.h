/* A path's walk and its bootstrap samples in a record. When restoring, each is fresh from its constructor. */
#pragma once

#include "base/keep.h"
#include "estimate/path/resample.h"

/* It has made a stop. Once restored it can be sampled and reported, but not walked any further. */
bool walk_keep(struct keep keep, struct walk *walk);

/* It can go on to its remaining samples. */
bool bootstrap_keep(struct keep keep, struct resampling *bootstrap);
