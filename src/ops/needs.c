#include "ops/needs.h"

#include "base/outside.h"

#include <string.h>

struct condition {
    char name[32];
    bool negated;
    const char *values; /* with bars between; NULL if the option need only be given or left out */
};

static struct condition parse(const char *text)
{
    struct condition condition = {.negated = strchr(text, '!'),
                                  strchr(text, '=') ? strchr(text, '=') + 1 : NULL};
    text += *text == '!';
    g_strlcpy(condition.name, text, MIN(strcspn(text, "!=") + 1, sizeof condition.name));
    return condition;
}

/* For a list of values to try in turn, it is enough that one of them will do. */
static bool holds(const struct request *request, const struct condition *condition)
{
    if (!condition->values)
        return request_given(request, condition->name) != condition->negated;
    g_auto(GStrv) values = g_strsplit(condition->values, "|", -1);
    for (const char *const *word = request_words(request, condition->name); *word; word++) {
        g_autofree char *lower = g_ascii_strdown(*word, -1);
        if (g_strv_contains((const char *const *)values, lower) != condition->negated)
            return true;
    }
    return false;
}

static void append_condition(GString *out, const struct condition *condition)
{
    const char *state = condition->values ? (condition->negated ? "other than " : "")
                                          : (condition->negated ? "left out" : "given");
    g_autoptr(GString) values = g_string_new(condition->values);
    g_string_replace(values, "|", " or ", 0);
    g_string_append_printf(out, "%s%s is %s%s", out->len ? ", or " : "", condition->name, state, values->str);
}

static bool check(const struct request *request, const struct option *option, struct error *error)
{
    g_auto(GStrv) texts = g_strsplit(option->needs, " ", -1);
    g_autoptr(GString) unmet = g_string_new("");
    for (char **text = texts; *text; text++) {
        struct condition condition = parse(*text);
        /* Options are shared between operations, so a condition may name one that this operation lacks. */
        if (!operation_has_option(request->operation, condition.name))
            continue;
        if (holds(request, &condition))
            return true;
        append_condition(unmet, &condition);
    }
    return !unmet->len || outside_rules() == RULES_BY_NAME ||
           fail_usage(error, "%s has no effect unless %s. Leave it out, or change that.", option->name,
                      unmet->str);
}

bool option_can_matter(const struct request *request, const struct option *option)
{
    return !option->needs || check(request, option, &(struct error){0});
}

bool request_check_needs(const struct request *request, struct error *error)
{
    const struct option *option;
    for (size_t i = 0; (option = operation_option_at(request->operation, i)); i++)
        if (option->needs && request_changes(request, option->name) && !check(request, option, error))
            return false;
    return true;
}
