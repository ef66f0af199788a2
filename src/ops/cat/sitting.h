/* One test, taken a step at a time: what `cat_start` gives to Lua and what the CAT pane shows. It changes, so
 * one thread uses it. Whatever fails leaves it as it was. */
#pragma once

#include "cat/explain.h"
#include "cat/run.h"
#include "ops/cat/setup.h"
#include "ops/making.h"

enum { LISTED_CANDIDATES = 50 };

/* What each answer to one item would do. */
struct cat_prospect {
    size_t item; /* NO_ITEM until it is asked for */
    int scores;
    struct cat_outcome outcome[MOST_CATEGORIES];
    double *theta[MOST_CATEGORIES]; /* the estimates, then their standard errors */
    double *covariance;             /* after the top score */
    struct arena arena;
};

struct cat_sitting {
    struct request *request; /* of `cat_start`, with a seed and without `replay` */
    struct record *taken;    /* any file that the bank came from */
    struct cat_setup setup;
    struct cat_test *test, *spare;
    GArray *responses;         /* struct cat_response: those given, and after them those undone */
    double truth[MOST_TRAITS]; /* of the simulated examinee */
    struct cat_choice choice;
    struct cat_prospect prospect;
    bool hurried; /* it leaves exposure control for its owner to tune, as do those made from it */
};

struct cat_sitting *cat_sitting_new(const struct request *request, struct error *error);
struct cat_sitting *cat_sitting_new_hurried(const struct request *request, struct error *error);
/* With the same bank, which is not read again. */
struct cat_sitting *cat_sitting_again(const struct cat_sitting *sitting, const struct request *request,
                                      struct error *error);
void cat_sitting_free(void *object);

static inline bool cat_sitting_is_tuned(const struct cat_sitting *sitting)
{
    return sitting->setup.design->acceptance || !cat_exposure_rounds(sitting->setup.design);
}

/* Takes the exposure control that was tuned on another design with the same settings, if it has any. */
void cat_sitting_tune_like(struct cat_sitting *sitting, const struct cat_design *tuned);

/* Changes the settings to those of `request`, and keeps the answers. */
bool cat_sitting_set(struct cat_sitting *sitting, const struct request *request, struct error *error);

/* The item to be asked, or NO_ITEM. */
size_t cat_sitting_item(const struct cat_sitting *sitting);
/* Overrules the rule, for this step. */
bool cat_sitting_ask(struct cat_sitting *sitting, size_t item, struct error *error);
bool cat_sitting_answer(struct cat_sitting *sitting, double score, struct error *error);
/* How the simulated examinee answers the item to be asked, or 0 if there is none. */
int cat_sitting_simulate(const struct cat_sitting *sitting);

/* Undoes or redoes as far as so many answers. Returns false if there are not that many. */
bool cat_sitting_go(struct cat_sitting *sitting, size_t answers);

/* Fails for an item that cannot be asked now. */
const struct cat_prospect *cat_sitting_prospect(struct cat_sitting *sitting, size_t item,
                                                struct error *error);

/* A request that would bring a new sitting to this point. The caller frees it. */
struct request *cat_sitting_request(const struct cat_sitting *sitting);
/* The same, to be saved. A rule in Lua gives way to the default. The caller releases it. */
struct making *cat_sitting_making(const struct cat_sitting *sitting);
/* The same as a Lua file. It fails if the rule is a function, which cannot be written down. */
bool cat_sitting_append_transcript(GString *out, const struct cat_sitting *sitting, struct error *error);

/* The sitting as it stands, for as long as it does not change. */
struct result *cat_sitting_report(struct cat_sitting *sitting);
