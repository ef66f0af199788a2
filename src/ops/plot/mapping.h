/* Which columns of a table play which part in a figure. */
#pragma once

#include "base/arena.h"
#include "ops/plot/series.h"

enum { MAX_NAMES = 2000, FEW_POINTS = 25 };

enum style { STYLE_LINES, STYLE_POINTS, STYLE_BOTH, STYLE_BARS, STYLE_HISTOGRAM, STYLE_DENSITY };

/* The distinct values of a column, in order of appearance. No column has one, without a name. */
struct levels {
    const char **names; /* ends with NULL */
    size_t count, *of_row;
};

struct column_mapping {
    struct arena arena;
    const struct table *table;
    const struct column *x, **y, *by, *panel, *lower, *upper, *error, *label;
    size_t ys;
    struct levels categories, groups, panels;
    bool logarithmic[DIRECTIONS];
    enum style style;
};

/* From a mapping that has only its table. */
bool mapping_settle(struct column_mapping *mapping, const struct request *request, struct error *error);

bool mapping_is_distribution(const struct column_mapping *mapping);
bool mapping_has_categories(const struct column_mapping *mapping);

/* A number for the row's panel and group, in which the groups turn fastest. */
size_t mapping_cell(const struct column_mapping *mapping, size_t row);

/* A cell as a name: as `column_show`, but with the digits that tell numbers apart and no more. */
const char *column_word(const struct column *column, size_t row, char buffer[CELL_SIZE]);
