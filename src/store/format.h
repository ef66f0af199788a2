/* A way of writing results. A new one is a file and a row in export.c. */
#pragma once

#include "ops/result.h"

#include <stdio.h>

/* Text on its way to `stream`, or gathered whole where that is NULL. */
struct sink {
    GString *text;
    FILE *stream;
};

/* Passes the text on once there is enough of it. Writers call this between rows. */
void sink_spill(struct sink *sink);

struct named_table {
    const char *name;
    const struct table *table;
};

struct document {
    const struct result *result;
    const struct named_table *tables;
    size_t count;
    bool chosen; /* the user named the one table */
};

struct format {
    const char *name; /* also the ending of its files */
    bool one_table;
    void (*write)(struct sink *sink, const struct document *document);
};

extern const struct format text_format, csv_format, json_format;
