/* When twice the difference in log-likelihood is chi-square: the smaller model must be the larger with some
 * parameters held at values inside their range, and both must be plain maxima. */
#pragma once

#include "estimate/fit.h"

/* Why it is not for these two fits of the same data, in a few words; or NULL if it is. */
const char *nesting_obstacle(const struct fit *smaller, const struct fit *larger);
