/* The rules that choose the next item. A new one is a definition in rules/ and a row in rule.c. */
#pragma once

#include "cat/test.h"

struct cat_rule {
    const char *name, *help;
    const char *criterion; /* what its values are, as a column's heading */
    const char *virtue;    /* why its winner won */
    /* Sets every item's gain, where more is better. With `best_only` it may understate those of open items
     * that cannot win, and those of the rest. */
    void (*rate)(struct cat_test *test, double *gain, bool best_only);
    /* Optional: turns gains into the values that textbooks print, as offset + scale * gain. */
    void (*express)(struct cat_test *test, double *offset, double *scale);
    /* Optional: adds what it needs to the design, unless that is there already. */
    void (*prepare)(struct cat_design *design);
    /* Why an item lost, for a rule that does not go by information. */
    const char *fault;
    const struct cat_rule *tie_breaker; /* consulted before the order of the file, or NULL */
    bool one_trait;
    bool scripted; /* it runs Lua, on the caller's thread alone */
};

extern const struct cat_rule d_rule, ds_rule;

/* Ends with NULL. */
extern const struct cat_rule *const cat_rules[];

/* The error suggests the nearest name. */
const struct cat_rule *cat_rule_find(const char *name, struct error *error);

static inline bool cat_rule_suits(const struct cat_rule *rule, const struct bank *bank)
{
    return bank->traits == 1 || !rule->one_trait;
}

/* The same, with an error that names the rules that do. */
bool cat_rule_check(const struct cat_rule *rule, const struct bank *bank, struct error *error);

/* Before any test is made from the design. */
static inline void cat_rule_prepare(const struct cat_rule *rule, struct cat_design *design)
{
    if (rule->prepare)
        rule->prepare(design);
}

/* The rules worth setting side by side on a bank. Ends with NULL. */
const struct cat_rule *const *cat_rules_to_compare(const struct bank *bank);
/* The same, for a race, which has a fixed form for contrast. */
const struct cat_rule *const *cat_rules_to_race(const struct bank *bank);

/* The `express` of a rule whose gains are costs with the sign turned. */
void cat_express_negated(struct cat_test *test, double *offset, double *scale);
