/* A whole model as JSON: the member "model" of an exported result. man/ogive-banks.5 gives the format. */
#pragma once

#include "model/bank/bank.h"

/* The bank has a model. */
void bank_append_json(GString *out, const struct bank *bank);

/* Whether the file starts as a JSON object does. */
bool file_is_json(const char *path);

struct bank *bank_from_json(const char *path, struct error *error);
