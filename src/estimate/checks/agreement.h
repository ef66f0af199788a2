/* What a change of model does to the people: to their order on a trait, and to their classes. */
#pragma once

#include "estimate/persons.h"

/* Each person's place from the top, from 1; ties share one, and no answers give NAN. */
double *agreement_ranks(const struct fit *fit, const struct persons *persons, size_t trait,
                        struct arena *arena);

struct rank_change {
    double mean, most; /* in places */
    double spearman;
};

struct rank_change agreement_of_ranks(const struct dataset *data, const double *first, const double *second);

/* Of people put in their likeliest classes, under the pairing of classes that agrees most. */
struct class_agreement {
    double share, kappa;
};

/* counts[row * columns + column] crosses the two classifications. */
struct class_agreement agreement_of_classes(const double *counts, size_t rows, size_t columns);

/* 1 when everyone's class is certain, and 0 when the answers say nothing of it (Ramaswamy et al. 1993). */
double membership_entropy(const struct fit *fit, const struct persons *persons);
