/* A model to simulate from, built from options. */
#pragma once

#include "model/bank/bank.h"
#include "ops/request.h"

extern const struct option design_options[];

/* `type` names an item type. Values given as ranges are drawn from the seed. */
struct bank *request_design(const struct request *request, const char *type, uint64_t seed,
                            struct error *error);
