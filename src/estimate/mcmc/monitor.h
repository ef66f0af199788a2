/* Keeps up the diagnostics of a run as it goes, at a small part of its cost. */
#pragma once

#include "base/serializer.h"
#include "estimate/mcmc/chains.h"
#include "estimate/mcmc/draws.h"
#include "model/model.h"

struct progress_so_far {
    struct draws *draws;
    size_t chains, warmup, iterations;
};

struct monitor;

/* Takes over the history of `earlier`, which may be NULL. */
struct monitor *monitor_new(const struct model *model, const struct monitor *earlier);
void monitor_free(struct monitor *monitor);

/* Its history. */
void monitor_serialize(struct serializer io, struct monitor *monitor);

/* Whether every parameter meets the rule. It depends on the draws alone. */
bool monitor_converged(struct monitor *monitor, struct progress_so_far run);

/* The least bulk ESS, as a part of the kept draws. */
double monitor_efficiency(const struct monitor *monitor, struct progress_so_far run);

/* A guess at the iteration by which the rule will be met. */
size_t monitor_forecast(const struct monitor *monitor, struct progress_so_far run);

/* All of a look but the chains' status and the verdict. */
struct chains *monitor_look(struct monitor *monitor, struct progress_so_far run, bool exact);

/* Works out a look's diagnostics from its draws, for the parameters from that one on. */
void monitor_diagnose(struct chains *chains, size_t first_parameter, bool exact);
