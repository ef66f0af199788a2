/* Conditions on the rows of a sheet, such as age>=18, form=A|B or id!=17. */
#pragma once

#include "data/sheet.h"

/* Clears `keep`, a flag for each row, where the row fails. */
bool condition_apply(const struct sheet *sheet, const char *condition, bool *keep, struct error *error);
