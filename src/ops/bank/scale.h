/* A reporting scale and cut scores: their options, and the columns in which a bank keeps them. */
#pragma once

#include "equating/scale.h"
#include "ops/bank/source.h"

extern const struct option scale_options[], cut_options[];

/* What the bank keeps, which may be nothing. Names of levels go in `arena`. */
bool bank_scale(const struct bank *bank, struct reporting_scale *scale, struct arena *arena,
                struct error *error);
/* That, changed by the request. A new line drops all that was kept, which was in the old units. */
bool request_scale(const struct request *request, const struct bank *bank, struct reporting_scale *scale,
                   struct arena *arena, struct error *error);
/* Writes the columns on every row (see rows.h). */
void rows_set_scale(struct table *rows, const struct reporting_scale *scale);

/* "Scaled scores are 500 + 100 theta, ...", if there is a scale; and any cut that is out of reach. */
void result_note_scale(struct result *result, const struct reporting_scale *scale);

/* Whole steps make a column of whole numbers. */
enum column_kind scale_column_kind(const struct reporting_scale *scale);
/* Puts scaled, se_scaled and level in the last row, as far as there are a scale and cuts. */
void table_put_scaled(struct table *table, const struct reporting_scale *scale, struct ability ability);

/* For a result whose bank keeps a scale, cuts or forms: the table `conversion`. */
void result_add_conversion(struct result *result, const struct bank *bank);
extern const struct table_maker conversion_tables[];
