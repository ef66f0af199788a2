#include "script/definitions.h"

#include "base/bundle.h"
#include "ops/cat/setup.h"
#include "script/options.h"

static const char *const types[] = {
    [OPTION_FLAG] = "boolean",
    [OPTION_INTEGER] = "integer",
    [OPTION_NUMBER] = "number",
    [OPTION_CHOICE] = "",
    [OPTION_TEXT] = "string",
    [OPTION_LIST] = "ogive.List",
    [OPTION_SOURCE] = "ogive.Source|number|function",
};

static void append_option(GString *out, const struct option *option)
{
    g_string_append_printf(out, "---@field %s? %s", option->name, types[option->kind]);
    const char *word;
    for (size_t w = 0; (word = option_word_at(option, w).name); w++)
        g_string_append_printf(out, "%s\"%s\"", w || *types[option->kind] ? "|" : "", word);
    g_string_append_printf(out, "%s # %s", option->several ? "|table" : "", option->help);
    if (option->fallback)
        g_string_append_printf(out, " Default: %s.", option->fallback);
    g_string_append_c(out, '\n');
}

static void append_operation(GString *out, const struct operation *operation)
{
    const char *name = operation->name;
    g_string_append_printf(out, "\n---@class ogive.%s_options\n", name);
    const struct option *option;
    for (size_t i = 0; (option = options_at(operation, i)); i++)
        append_option(out, option);
    g_autofree char *rest =
        g_strdup_printf("---@param options? ogive.%s_options\n---@return ogive.%s\nfunction", name,
                        operation == &cat_start_operation ? "Test" : "Result");
    g_string_append_printf(out, "\n---%s\n---\n---`%s`\n---@param input%s ogive.Source # %s\n",
                           operation->summary, operation->example, *operation->input == '[' ? "?" : "",
                           operation->input);
    if (operation->several_inputs)
        g_string_append(out, "---@overload fun(...: ogive.Result): ogive.Result\n");
    g_string_append_printf(out, "%s ogive.%s(input, options) end\n", rest, name);
    g_string_append_printf(out, "\n---%s\n%s Result:%s(options) end\n", operation->summary, rest, name);
}

void definitions_append(GString *out)
{
    g_string_append(out, bundle_find("lua/definitions.lua")->bytes);
    for (const struct operation *const *operation = operations; *operation; operation++)
        append_operation(out, *operation);
}
