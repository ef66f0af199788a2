#include "ops/operation.h"
#include "ops/spell.h"
#include "support/test.h"

static const char EXAM[] = "id,q1,q2,q3\na,1,0,1\nb,0,-9,1\nc,1,1,0\nd,0,0,0\n";

TEST(results_go_to_standard_output_and_notes_to_standard_error)
{
    struct outcome run = test_shell("ogive describe lsat7 --format csv --table summary");
    CHECK(run.status == 0);
    CHECK(g_str_has_prefix(run.out, "persons,items,alpha"));
    CHECK_CONTAINS(run.out, "\n1000,5,0.4534");
    CHECK(g_str_has_prefix(run.err, "ogive: note: "));
    CHECK(!strchr(run.err, '\r'));
}

TEST(options_may_be_spelled_either_way_and_come_in_any_order)
{
    const char *file = test_file("exam.csv", EXAM);
    const char *first = test_shell("ogive describe %s --missing -9,99 --items q1,q2 --format csv", file).out;
    CHECK_CONTAINS(first, "\nq2,3,");
    CHECK_TEXT(test_shell("ogive describe --format=csv --missing=-9 --items q1 --items q2 -- %s", file).out,
               first);
    CHECK_TEXT(test_shell("ogive describe - --missing -9 --items q1:q2 --format CSV <%s", file).out, first);
}

TEST(wrong_usage_exits_2_and_bad_input_exits_1_each_with_a_remedy)
{
    static const struct {
        const char *arguments, *message;
        int status;
    } cases[] = {
        {"descibe lsat7", "did you mean \"describe\"?", 2},
        {"--versoin", "did you mean \"--version\"?", 2},
        {"describe", "describe needs its DATA", 2},
        {"describe lsat7 --fromat csv", "did you mean --format?", 2},
        {"describe lsat7 --min-answer 1", "did you mean --min-answers?", 2},
        {"describe lsat7 --items --format csv", "--items needs a value", 2},
        {"describe lsat7 --items item1 item2", "Join a list with commas", 2},
        {"describe lsat7 --threads 0", "1 to 256", 2},
        {"describe lsat7 --format xml", "text, csv, json", 2},
        {"describe lsat7 --table itmes", "It has: items", 2},
        {"run", "ogive run SCRIPT", 2},
        {"describe absent.csv", "absent.csv", 1},
        {"run absent.lua", "absent.lua", 1},
        {"describe lsat7 --output absent/out.csv", "cannot be written", 1},
        {"describe lsat7 >/dev/full", "No space left", 1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct outcome run = test_shell("ogive %s", cases[i].arguments);
        CHECK_CONTAINS(run.err, cases[i].message);
        CHECK_TEXT(run.out, "");
        CHECK(run.status == cases[i].status);
    }
}

TEST(output_takes_its_format_from_its_name_and_never_replaces_an_input)
{
    test_file("exam.csv", EXAM);
    test_file("key.csv", "item,key\nq1,1\nq2,1\nq3,1\n");
    CHECK_TEXT(
        test_shell("cd && ogive describe exam.csv --missing -9 --output out.json && head -c 1 out.json").out,
        "{");
    const char *attempts[] = {
        "ogive describe exam.csv --output ./exam.csv",
        "ln -s exam.csv link.csv && ogive describe exam.csv --output link.csv",
        "ogive describe - --output exam.csv <exam.csv",
        "ogive describe exam.csv --key key.csv --output key.csv",
        "ogive -e 'ogive.read(\"exam.csv\", { missing = -9 }):describe():write(\"exam.csv\")'",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(attempts); i++)
        CHECK_CONTAINS(test_shell("cd && %s", attempts[i]).err, "inputs are never changed");
    CHECK_TEXT(test_shell("cat ~/exam.csv").out, EXAM);
}

TEST(a_closed_pipe_is_not_an_error)
{
    struct outcome run = test_shell("trap '' PIPE; ogive read bfi --table responses | head -n 1");
    CHECK_CONTAINS(run.out, "A1");
    CHECK(!strstr(run.err, "cannot"));
}

TEST(help_only_names_the_reading_options_and_after_the_operation_s_own)
{
    const char *help = test_shell("ogive score --help").out, *brief = strstr(help, "ogive read --help");
    CHECK(brief && strstr(help, "--threads") < brief);
    CHECK_CONTAINS(brief, "--id, --items, ");
    CHECK(!strstr(help, "\n  --items ") && strstr(test_shell("ogive read --help").out, "\n  --items "));
}

TEST(help_and_the_language_server_s_definitions_cover_every_option)
{
    const char *overview = test_shell("ogive --help").out,
               *definitions = test_shell("ogive --lua-definitions").out;
    CHECK(test_shell("ogive run %s", test_file("definitions.lua", definitions)).status == 0);
    for (const struct operation *const *operation = operations; *operation; operation++) {
        CHECK_CONTAINS(overview, (*operation)->name);
        const char *help = test_shell("ogive %s --help", (*operation)->name).out;
        const struct option *option;
        for (size_t i = 0; (option = operation_option_at(*operation, i)); i++) {
            g_autoptr(GString) flag = g_string_new("");
            spell_flag(flag, option);
            CHECK_CONTAINS(help, flag->str);
            g_autofree char *field = g_strdup_printf("---@field %s? ", option->name);
            CHECK_CONTAINS(definitions, field);
        }
    }
    CHECK(g_str_has_prefix(test_shell("ogive --version").out, "ogive 0."));
}

TEST(help_names_the_choices_of_a_list)
{
    CHECK_CONTAINS(test_shell("ogive score --help").out, "list of wle, ml, map");
}
