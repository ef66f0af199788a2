#include "cat/rule.h"

#include "base/text.h"

const struct cat_rule *const cat_rules[] = {
    &mfi_rule, &mpwi_rule, &mepv_rule,  &near_b_rule, &stratified_rule, &d_rule,     &a_rule,
    &ds_rule,  &e_rule,    &trace_rule, &kl_rule,     &random_rule,     &fixed_rule, NULL,
};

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
