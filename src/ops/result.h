/* What every operation returns: a summary, notes and named tables.
 * The operation builds it; after that it is immutable, shared by count and safe on any thread. */
#pragma once

#include "base/error.h"
#include "base/table.h"

#include <pthread.h>

/* How to make one table from a component. Arrays of these end with an empty row. */
struct table_maker {
    const char *name, *help;
    struct table *(*make)(const void *component); /* may give NULL, but only if pool_called_off */
    bool on_request;                              /* large or slow, so printed only when named */
    bool (*applies)(const void *component);       /* NULL means always */
};

struct result {
    const char *kind;      /* "data", "fit", "mcmc" and so on */
    char *title;           /* one line */
    struct table *summary; /* one row */
    GPtrArray *notes;      /* sentences */
    char *caution;         /* why the numbers cannot be trusted, or NULL; shown wherever they are */
    const char *principal; /* the table for a format that holds only one; NULL means the first */
    GArray *components, *pictures;
    GPtrArray *tables, *withheld; /* the latter are the makers that did not apply */
    _Atomic size_t holders;
};

__attribute__((format(printf, 2, 3))) struct result *result_new(const char *kind, const char *title, ...);
struct result *result_hold(struct result *result);
void result_release(struct result *result);

__attribute__((format(printf, 2, 3))) void result_note(struct result *result, const char *format, ...);
/* The first is the result's caution, and any others are notes. */
__attribute__((format(printf, 2, 3))) void result_caution(struct result *result, const char *format, ...);
void result_add_notes(struct result *result, const GPtrArray *notes);

/* A component is the C object behind the tables, such as "dataset" or "chains". Another operation or a pane
 * asks for the component it needs, whatever the kind of result. `release` and `makers` may be NULL. Of two
 * tables with one name, the first stands. */
void result_attach(struct result *result, const char *name, void *component, void (*release)(void *component),
                   const struct table_maker *makers);
const void *result_component(const struct result *result, const char *name);

/* Keeps `source` alive, as a component. */
void result_keep(struct result *result, const char *name, struct result *source);

/* Keeps `source` alive, repeats its notes, and offers its components where `result` has none of that name. */
void result_inherit(struct result *result, struct result *source);

/* After inheriting from `source`: offers its pictures, and the tables that `result` has no namesake of. */
void result_borrow(struct result *result, const struct result *source);

bool result_has_table(const struct result *result, const char *name);
size_t result_table_count(const struct result *result);
const struct table_maker *result_table_at(const struct result *result, size_t index);

/* Made on first use, which may take a while; the result owns it. A maker may ask for other tables. */
const struct table *result_table(struct result *result, const char *name, struct error *error);

/* Makes the table ahead of its use, unless another thread sets `called_off`. Nothing half made is kept. */
void result_prepare_table(struct result *result, const char *name, const _Atomic bool *called_off);

/* The table if it has been made, else NULL. Never waits. */
const struct table *result_table_if_ready(const struct result *result, const char *name);
