/* People drawn from a bank's population, and their answers to its items. */
#pragma once

#include "model/bank/bank.h"

struct simulation_plan {
    size_t persons;
    uint64_t seed;
    double missing;   /* the chance that an answer is left blank */
    size_t abilities; /* if not 0, the one trait takes these values in turn instead of being drawn */
    const double *ability;
    size_t occasions;   /* at least 1; more need a bank of one trait */
    const double *gain; /* by occasion after the first: the mean */
    double gain_sd;
};

struct simulation {
    struct arena arena;
    const struct bank *bank;
    struct simulation_plan plan;
    uint8_t *class; /* by person */
    double *theta;  /* by person, then occasion, then trait */
    uint8_t *score; /* by occasion, then item, then person */
};

/* Each person has a random stream of their own, so a larger sample begins with the smaller one. */
struct simulation *simulation_new(const struct bank *bank, struct simulation_plan plan);
void simulation_free(struct simulation *simulation);
