#include "ops/operation.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

static const struct option common_options[] = {
    {"seed", OPTION_INTEGER, .least = 0, .most = 9007199254740991.0,
     .help = "Makes a run repeatable. Without it, one is drawn and reported in the result."},
    {"threads", OPTION_INTEGER, .least = 1, .most = 256, .advanced = true,
     .help = "How many processors to use; all of them unless given. It never changes a result."},
    {0},
};

const struct option stopping_options[] = {
    {"stop_at", OPTION_INTEGER, .least = 1, .most = 1e15, .advanced = true,
     .help = "Ends the work early, at a place that the journal names to repeat a run that was stopped."},
    {0},
};

const struct operation *operation_find(const char *name)
{
    for (const struct operation *const *operation = operations; *operation; operation++)
        if (strcmp((*operation)->name, name) == 0)
            return *operation;
    return NULL;
}

const char *operation_nearest(const char *word, const char *const *others)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const struct operation *const *operation = operations; *operation; operation++)
        g_ptr_array_add(names, (void *)(*operation)->name);
    do
        g_ptr_array_add(names, (void *)*others);
    while (*others++);
    return text_nearest(word, (const char *const *)names->pdata);
}

const struct option *operation_option_at(const struct operation *operation, size_t index)
{
    for (size_t g = 0; g <= MAX_OPTION_GROUPS; g++) {
        const struct option *option = g < MAX_OPTION_GROUPS ? operation->options[g] : common_options;
        for (; option && option->name; option++)
            if (index-- == 0)
                return option;
    }
    return NULL;
}

const struct option *operation_option(const struct operation *operation, const char *name,
                                      struct error *error)
{
    g_autofree char *wanted = g_strdelimit(g_strdup(name), "-", '_');
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    const struct option *option;
    for (size_t i = 0; (option = operation_option_at(operation, i)); i++) {
        if (strcmp(option->name, wanted) == 0)
            return option;
        g_ptr_array_add(names, (void *)option->name);
    }
    g_autofree char *offer = text_offer(wanted, "It has", names);
    fail_usage(error, "%s has no option \"%s\"%s", operation->name, name, offer);
    return NULL;
}

bool operation_has_option(const struct operation *operation, const char *name)
{
    const struct option *option;
    for (size_t i = 0; (option = operation_option_at(operation, i)); i++)
        if (strcmp(option->name, name) == 0)
            return true;
    return false;
}

bool operation_check_table(const struct operation *operation, const char *name, struct error *error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_ptr_array_add(names, (void *)"summary");
    for (size_t g = 0; g < MAX_TABLE_GROUPS; g++)
        for (const struct table_maker *maker = operation->tables[g]; maker && maker->name; maker++)
            if (!g_ptr_array_find_with_equal_func(names, maker->name, g_str_equal, NULL))
                g_ptr_array_add(names, (void *)maker->name);
    if (names->len == 1 || g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
        return true;
    g_autofree char *offer = text_offer(name, "It can give", names);
    return fail_usage(error, "%s gives no table \"%s\"%s", operation->name, name, offer);
}

struct suggestion option_word_at(const struct option *option, size_t index)
{
    return option->suggest ? option->suggest(index)
                           : (struct suggestion){option->choices ? option->choices[index] : NULL, ""};
}

static void append_words(GString *out, const struct option *option)
{
    const char *word;
    for (size_t w = 0; (word = option_word_at(option, w).name); w++)
        g_string_append_printf(out, "%s%s",
                               w == 0                               ? ""
                               : option_word_at(option, w + 1).name ? ", "
                                                                    : " or ",
                               word);
}

void option_append_kind(GString *out, const struct option *option)
{
    switch (option->kind) {
    case OPTION_FLAG: g_string_append(out, "true or false"); break;
    case OPTION_TEXT: g_string_append(out, "text"); break;
    case OPTION_LIST: g_string_append(out, option->suggest || option->choices ? "list of " : "list"); break;
    case OPTION_SOURCE: g_string_append(out, option->suggest ? "" : "result or file"); break;
    case OPTION_CHOICE: break;
    case OPTION_INTEGER:
    case OPTION_NUMBER:
        g_string_append(out, option->kind == OPTION_INTEGER ? "whole number" : "number");
        if (option->most < 1e15)
            g_string_append_printf(out, ", %.10g to %.10g", option->least, option->most);
        else if (isfinite(option->least))
            g_string_append_printf(out, ", %.10g or more", option->least);
        break;
    }
    append_words(out, option);
    if (option->suggest)
        g_string_append(out, option->kind == OPTION_LIST ? ", or of files" : "; or a file");
    if (option->several)
        g_string_append(out, "; or a list of them, to compare");
}
