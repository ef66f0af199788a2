/* Why a program has no solution: the fewest of its constraints that cannot hold together. */
#pragma once

#include "assembly/blueprint.h"

/* `program` states the blueprint, for one form or several, and is known to be impossible. Fails with those
 * constraints by name. `what` is as in "No form of bank.csv". */
bool conflict_report(const struct blueprint *blueprint, const struct program *program, const char *what,
                     struct error *error);
