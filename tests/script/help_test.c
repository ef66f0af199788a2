#include "script/console.h"
#include "support/counting.h"
#include "support/test.h"

static struct outcome type(const char *lines)
{
    return test_shell("ogive repl <%s", test_file("lines", lines));
}

/* The functions of `ogive` and the methods of results, as completion finds them in the running program. */
static GPtrArray *public_functions(void)
{
    struct session *session = session_new();
    struct console *console = console_new(session);
    console_enter(console, "r = ogive.read('lsat7') ogive.last = nil");
    while (console_backlog(console) > 0)
        await_news(session);
    g_auto(GStrv) names = script_names(console_script(console));
    GPtrArray *found = g_ptr_array_new_with_free_func(g_free);
    for (char **name = names; *name; name++)
        if (g_regex_match_simple("^(r:|ogive\\.(?!ui$|ui.commands))", *name, 0, 0))
            g_ptr_array_add(found, g_strdelimit(g_strdup(*name), ":", '.'));
    console_free(console);
    session_free(session);
    return found;
}

THREADED_TEST(every_function_has_help_with_an_example_a_definition_and_a_place_in_the_manual)
{
    g_autoptr(GPtrArray) functions = public_functions();
    g_autoptr(GString) lines = g_string_new("r = ogive.read('lsat7')\n");
    CHECK(functions->len > 40);
    for (size_t f = 0; f < functions->len; f++)
        g_string_append_printf(lines, "print('@') help(%s)\n", (char *)functions->pdata[f]);
    g_auto(GStrv) helps = g_strsplit(type(lines->str).out, "@\n", -1);
    CHECK(g_strv_length(helps) == functions->len + 1);
    const char *definitions = test_shell("ogive --lua-definitions").out,
               *manual = test_shell("ogive --lua-reference").out;
    for (size_t f = 0; f < functions->len; f++) {
        const char *name = functions->pdata[f];
        bool method = *name == 'r';
        g_autofree char *defined =
            g_strdup_printf("\nfunction %s%s(", method ? "Result:" : "", name + 2 * method);
        g_autofree char *listed = g_strdup_printf("%s(", name + 2 * method);
        if (!strstr(helps[f + 1], "\nExample:\n"))
            FAIL("help(%s) has no example:\n%s", name, helps[f + 1]);
        if (!strstr(definitions, defined) || !strstr(manual, listed))
            FAIL("%s is not in both the definitions and the manual", name);
    }
}

TEST(help_explains_results_options_and_other_functions)
{
    const char *out = type("exam = ogive.describe('lsat7')\nhelp(exam)\nhelp('chains')\nhelp('stat')\n"
                           "help(ogive.cat_start('bank_teaching').undo)\nstring.rep\nfunction(a, b) end\n")
                          .out;
    CHECK_CONTAINS(out, "\n  exam:columns(\"items\")\n");
    CHECK_CONTAINS(out, "chains, an option of mcmc");
    CHECK_CONTAINS(out, ":\n   whole number, 1 to 64; default 4");
    CHECK_CONTAINS(out, "Did you mean \"start\"?");
    CHECK_CONTAINS(out, "test:undo(steps)\n");
    CHECK_CONTAINS(out, "string.rep is part of Lua 5.4");
    CHECK_CONTAINS(out, "function(a, b), from");
}

TEST(an_error_in_the_console_quotes_its_line)
{
    const char *err = type("function f(x)\n  return x.y\nend\nf()\ndo\n  error('here')\nend\n"
                           "ogive.bank('bank_teaching'):tabel('items')\nogive.ui.theme(3)\n")
                          .err;
    CHECK_CONTAINS(err, "(local 'x')\n  at line 2 of earlier code: return x.y\n");
    CHECK_CONTAINS(err, "ogive: here\n  at line 2: error('here')\n");
    CHECK_CONTAINS(err, "did you mean :table?\n");
    CHECK_CONTAINS(err, "ogive: Write it like ogive.ui.theme(\"light\").\n");
}
