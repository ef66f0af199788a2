#include "store/help.h"

#include "base/text.h"
#include "data/catalog.h"
#include "ops/read.h"
#include "ops/spell.h"
#include "store/readable.h"

enum { SUMMARY_COLUMN = 15, OPTION_COLUMN = 18 };

void help_overview(GString *out)
{
    for (const struct operation *const *operation = operations; *operation; operation++) {
        g_string_append_printf(out, "  %s", (*operation)->name);
        readable_tab(out, SUMMARY_COLUMN);
        readable_paragraph(out, (*operation)->summary, SUMMARY_COLUMN);
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const struct catalog_entry *entry = catalog; entry->name; entry++)
        g_ptr_array_add(names, (void *)entry->name);
    g_autofree char *list = text_list(names);
    readable_paragraph(g_string_append(out, "\nBundled datasets, which serve wherever a file does:\n  "),
                       list, 2);
}

static void append_name(GString *out, const struct option *option, enum syntax syntax)
{
    if (syntax == SYNTAX_SHELL)
        spell_flag(out, option);
    else
        g_string_append(out, option->name);
}

void help_option(GString *out, const struct option *option, enum syntax syntax)
{
    append_name(g_string_append(out, "  "), option, syntax);
    g_autoptr(GString) kind = g_string_new("");
    option_append_kind(kind, option);
    if (option->fallback)
        g_string_append_printf(kind, "; default %s", option->fallback);
    readable_tab(out, OPTION_COLUMN);
    readable_paragraph(out, kind->str, OPTION_COLUMN);
    readable_tab(out, OPTION_COLUMN);
    readable_paragraph(out, option->help, OPTION_COLUMN);
}

void help_operation(GString *out, const struct operation *operation, enum syntax syntax)
{
    g_string_append_printf(out,
                           syntax == SYNTAX_SHELL ? "Usage: ogive %s %s [--option VALUE ...]\n\n"
                                                  : "ogive.%s(%s, { option = value, ... })\n\n",
                           operation->name, operation->input);
    readable_paragraph(out, operation->summary, 0);
    if (operation->example)
        g_string_append_printf(out, "\n%s\n  %s\n",
                               syntax == SYNTAX_SHELL ? "In Lua:" : "Example:", operation->example);
    g_string_append(out, "\nOptions:\n");
    g_autoptr(GString) reading = g_string_new("");
    const struct option *option;
    for (size_t i = 0; (option = operation_option_at(operation, i)); i++)
        if (operation != &read_operation && option_is_for_reading(option))
            append_name(g_string_append(reading, reading->len ? ", " : ""), option, syntax);
        else
            help_option(out, option, syntax);
    if (!reading->len)
        return;
    g_string_append_printf(out, "\nReading the data, as %s explains:\n  ",
                           syntax == SYNTAX_SHELL ? "ogive read --help" : "help(ogive.read)");
    readable_paragraph(out, reading->str, 2);
}
