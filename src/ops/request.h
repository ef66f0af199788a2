/* One call of an operation: its input and the options that the user gave, checked as they are set. */
#pragma once

#include "ops/operation.h"

#include <stdint.h>

/* A result in memory, or a name to open. Where both are set, `name` is what scripts call the result. */
struct source {
    char *name;
    struct result *result;
};

/* An array of sources, which owns what `sources_add` copies into it. */
GArray *sources_new(void);
void sources_add(GArray *sources, const char *name, struct result *result);

struct request {
    const struct operation *operation;
    struct source input;
    GArray *more_inputs; /* for an operation that takes several */
    GArray *settings;
};

struct request *request_new(const struct operation *operation);
struct request *request_copy(const struct request *request);
void request_free(struct request *request);

/* Either may be NULL. */
void request_set_input(struct request *request, const char *name, struct result *result);

/* Sets the input, or if that is set adds another. */
void request_add_input(struct request *request, const char *name, struct result *result);
size_t request_input_count(const struct request *request);
struct source request_input_at(const struct request *request, size_t index);

/* From text as typed in the shell or a form. A list is split at commas that are outside brackets
 * and do not follow a backslash. */
bool request_set(struct request *request, const char *name, const char *text, struct error *error);
/* From words that are already apart. `words` ends with NULL. */
bool request_set_words(struct request *request, const char *name, const char *const *words,
                       struct error *error);
bool request_set_source(struct request *request, const char *name, const char *called, struct result *result,
                        struct error *error);
/* Copies an option's value, if it was given. */
bool request_pass_on(struct request *to, const struct request *from, const char *name, struct error *error);
void request_unset(struct request *request, const char *name);

/* Gives each result among the inputs and options the name that `namer` returns, which is taken over and may
 * be NULL. */
void request_name_results(struct request *request, char *(*namer)(struct source source, void *context),
                          void *context);

bool request_given(const struct request *request, const char *name);
/* The same, for an option that the operation may lack. */
bool request_has(const struct request *request, const char *name);

/* Whether it was given a value other than its default. */
bool request_changes(const struct request *request, const char *name);
/* The first option of a group that was given, or NULL. */
const struct option *request_first_given(const struct request *request, const struct option *group);

/* The value given, else the default, else NULL, NAN, false or an empty list. */
const char *request_text(const struct request *request, const char *name);
double request_number(const struct request *request, const char *name);
bool request_flag(const struct request *request, const char *name);
const char *const *request_words(const struct request *request, const char *name);
struct source request_source(const struct request *request, const char *name);
/* A list of at most `most` numbers. */
bool request_numbers(const struct request *request, const char *name, size_t most, double *numbers,
                     size_t *count, struct error *error);
/* The position of the value among the option's choices, or -1. */
int request_choice(const struct request *request, const char *name);

/* A word as it must be written within a list. */
void request_append_word(GString *out, const char *word);

/* The value as `request_set` would take it; empty where there is none. */
void request_append_value(GString *out, const struct request *request, const char *name);

/* The seed given, or one drawn afresh, which the result must then report. */
uint64_t request_seed(const struct request *request);
