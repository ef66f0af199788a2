#include "cat/rule.h"

#include "base/text.h"

const struct cat_rule *const cat_rules[] = {
    &mfi_rule, &mpwi_rule, &mepv_rule,  &near_b_rule, &stratified_rule, &d_rule,     &a_rule,
    &ds_rule,  &e_rule,    &trace_rule, &kl_rule,     &random_rule,     &fixed_rule, NULL,
};

const struct cat_rule *cat_rule_find(const char *name, struct error *error)
{
    const char *names[G_N_ELEMENTS(cat_rules)] = {0};
    for (size_t r = 0; cat_rules[r]; r++)
        if (g_ascii_strcasecmp(names[r] = cat_rules[r]->name, name) == 0)
            return cat_rules[r];
    const char *nearest = text_nearest(name, names);
    g_autofree char *all = g_strjoinv(", ", (char **)names);
    if (nearest)
        fail_usage(error, "There is no rule \"%s\"; did you mean \"%s\"?", name, nearest);
    else
        fail_usage(error, "There is no rule \"%s\". Use %s, or a file ending in .lua.", name, all);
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
