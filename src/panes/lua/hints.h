/* The box under the console: the options of the operation being typed, or what Tab could complete. */
#pragma once

#include "screen/grid.h"
#include "script/completion.h"

void hints_draw(const struct completion *completion, struct area inside);
