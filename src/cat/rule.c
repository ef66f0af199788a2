#include "cat/rule.h"

#include "base/text.h"

/* The table of rules, in the order of the help and the menus. */
#define EACH_RULE(ROW)                                                                                       \
    ROW(mfi_rule)                                                                                            \
    ROW(mpwi_rule)                                                                                           \
    ROW(mepv_rule)                                                                                           \
    ROW(near_b_rule)                                                                                         \
    ROW(stratified_rule)                                                                                     \
    ROW(d_rule)                                                                                              \
    ROW(a_rule)                                                                                              \
    ROW(ds_rule)                                                                                             \
    ROW(e_rule)                                                                                              \
    ROW(trace_rule)                                                                                          \
    ROW(kl_rule)                                                                                             \
    ROW(random_rule)                                                                                         \
    ROW(fixed_rule)

#define DECLARE(name) extern const struct cat_rule name;
#define LIST(name) &name,

EACH_RULE(DECLARE)

const struct cat_rule *const cat_rules[] = {EACH_RULE(LIST) NULL};

const struct cat_rule *cat_rule_find(const char *name, struct error *error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const struct cat_rule *const *rule = cat_rules; *rule; rule++) {
        if (g_ascii_strcasecmp((*rule)->name, name) == 0)
            return *rule;
        g_ptr_array_add(names, (void *)(*rule)->name);
    }
    g_autofree char *offer = text_offer(name, "Give a file ending in .lua, or one of", names);
    fail_usage(error, "There is no rule \"%s\"%s", name, offer);
    return NULL;
}

bool cat_rule_check(const struct cat_rule *rule, const struct bank *bank, struct error *error)
{
    if (cat_rule_suits(rule, bank))
        return true;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const struct cat_rule *const *other = cat_rules; *other; other++)
        if (cat_rule_suits(*other, bank))
            g_ptr_array_add(names, (void *)(*other)->name);
    g_autofree char *list = text_list(names);
    return fail_usage(error, "The rule %s is for one trait, and %s has %zu. The rules for several are %s.",
                      rule->name, bank->name, bank->traits, list);
}

const struct cat_rule *const *cat_rules_to_compare(const struct bank *bank)
{
    static const struct cat_rule *const one[] = {&mfi_rule, &mpwi_rule,   &mepv_rule,
                                                 &kl_rule,  &near_b_rule, NULL};
    static const struct cat_rule *const several[] = {&d_rule,     &a_rule,  &ds_rule, &e_rule,
                                                     &trace_rule, &kl_rule, NULL};
    return bank->traits == 1 ? one : several;
}

const struct cat_rule *const *cat_rules_to_race(const struct bank *bank)
{
    static const struct cat_rule *const one[] = {&mfi_rule, &near_b_rule, &random_rule, &fixed_rule, NULL};
    static const struct cat_rule *const several[] = {&d_rule, &a_rule, &ds_rule, &e_rule, &fixed_rule, NULL};
    return bank->traits == 1 ? one : several;
}

void cat_express_negated(G_GNUC_UNUSED struct cat_test *test, double *offset, double *scale)
{
    *offset = 0;
    *scale = -1;
}
