/* A way of writing results. A new one is a file and a row in export.c. */
#pragma once

#include "ops/result.h"
#include "plot/paper.h"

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
    struct result *result;
    const struct named_table *tables;
    size_t count;
    bool chosen; /* the user named the one table */
};

enum holding { HOLDS_TABLES, HOLDS_ONE_TABLE, HOLDS_FIGURE };

struct format {
    const char *name; /* also an ending of its files */
    enum holding holds;
    void (*write)(struct sink *sink, const struct document *document); /* for tables */
    const char *ending; /* the usual one, where that is not the name */
    enum medium medium; /* for a figure */
};

extern const struct format text_format, csv_format, json_format, markdown_format, latex_format, html_format;
