/* Coordinates for one item in which its posterior has no curved ridge. Each bend is the identity to first
 * order at the mode.
 *
 * The data fix the share of people who are right more firmly than b, so when a slope falls, b must move
 * outwards. They also fix how much that share rises with the trait. A steep, hard item that is often guessed
 * matches both as well as a flat one that never is, and the ridge between the two is long. */
#pragma once

#include "model/link.h"

#include <stdint.h>

enum { BEND_DIFFICULTY, BEND_SLOPE, BEND_GUESSING, BEND_PARTS };

struct bend {
    /* Where b, log a and logit c are. With logit c at SIZE_MAX only b is bent, so log a may serve others. */
    size_t at[BEND_PARTS];
    double origin[BEND_PARTS]; /* their values at the mode */
    struct extent people;      /* on the item's trait */

    /* From bend_prepare, at the mode. */
    double flat;
    double ridge[BEND_PARTS], ridge_by_part[BEND_PARTS][BEND_PARTS];
};

void bend_prepare(struct bend *bend);

/* Both vectors are measured from the mode. Returns the log determinant, plus a constant. */
double bend_apply(const struct bend *bend, const double *straight, double *bent);

/* The chain rule back, in place, with the gradient of the log determinant added. */
void bend_pull_back(const struct bend *bend, const double *straight, double *gradient);
