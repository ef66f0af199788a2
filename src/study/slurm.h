/* A study as a Slurm job array, in which each task runs one shard. */
#pragma once

#include "study/roll.h"

/* Writes the script into the study's folder, and submits the parts that the roll lacks. */
struct result *slurm_submit(const struct roll *roll, struct error *error);
