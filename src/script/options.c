#include "script/options.h"

#include <string.h>

static const struct option writing[] = {
    {"output", OPTION_TEXT, .help = "Writes it to this file too, in the format that the ending names."},
    {"format", OPTION_TEXT, .help = "The format to write, whatever the file's ending."},
    {0},
};

const struct option *options_added(const struct operation *operation)
{
    bool writes = strcmp(operation->name, "plot") == 0 || strcmp(operation->name, "report") == 0;
    return writes ? writing : &writing[G_N_ELEMENTS(writing) - 1];
}

const struct option *options_at(const struct operation *operation, size_t index)
{
    for (const struct option *option = options_added(operation); option->name; option++)
        if (index-- == 0)
            return option;
    return operation_option_at(operation, index);
}

void options_append_kind_and_default(GString *out, const struct option *option)
{
    option_append_kind(out, option);
    if (option->fallback)
        g_string_append_printf(out, "; default %s", option->fallback);
}

const struct option *options_find(const struct operation *operation, const char *name)
{
    const struct option *option;
    for (size_t i = 0; (option = options_at(operation, i)) && strcmp(option->name, name) != 0;)
        i++;
    return option;
}
