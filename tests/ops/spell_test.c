#include "ops/spell.h"
#include "support/counting.h"
#include "support/test.h"

TEST(every_kind_of_option_is_spelled_for_both_doors)
{
    struct request *request = counting_request(
        "my exam.csv", (const char *[]){"up_to", "40", "doubt", "yes", "voice", "LOW", "title", "it's",
                                        "skip", "-9,007,q*", "like", "b.csv", NULL});
    g_autoptr(GString) lua = g_string_new(""), shell = g_string_new("");
    spell_lua(lua, request, "m1");
    CHECK_TEXT(lua->str, "m1 = ogive.count(\"my exam.csv\", { up_to = 40, doubt = true, voice = \"low\", "
                         "title = \"it's\", skip = { -9, \"007\", \"q*\" }, like = \"b.csv\" })");
    CHECK(spell_shell(shell, request));
    CHECK_TEXT(shell->str, "ogive count 'my exam.csv' --up-to 40 --doubt --voice low --title 'it'\\''s' "
                           "--skip '-9,007,q*' --like b.csv");
    request_free(request);
}

static struct request *describing(const char *file, const char *const *items)
{
    struct request *reading = request_new(operation_find("read")),
                   *request = request_new(operation_find("describe"));
    struct error error;
    request_set_input(reading, file, NULL);
    CHECK(request_set_words(reading, "items", items, &error));
    struct result *data = request_run(reading, &error);
    if (!data)
        FAIL("%s", error.message);
    request_set_input(request, NULL, data);
    result_release(data);
    request_free(reading);
    return request;
}

TEST(awkward_names_come_back_whole_through_the_shell_and_through_lua)
{
    const char *file =
        test_file("it's \"$HOME\" `x`.csv", "\"a,b\",\"say \"\"$x\"\"\",c\\d,e\n1,0,1,0\n0,1,1,1\n1,1,0,0\n");
    struct request *request = describing(file, (const char *[]){"a,b", "say \"$x\"", "c\\d", NULL});
    g_autoptr(GString) lua = g_string_new(""), shell = g_string_new("");
    CHECK(spell_shell(shell, request));
    spell_lua(lua, request, "r");
    g_string_append(lua, " r:write('-', { format = 'csv' })");
    const char *table = test_shell("%s --format csv", shell->str).out;
    CHECK_CONTAINS(table, "\n\"a,b\",3,");
    CHECK_CONTAINS(table, "\n\"say \"\"$x\"\"\",3,");
    CHECK_CONTAINS(table, "\nc\\d,3,");
    CHECK(!strstr(table, "\ne,"));
    CHECK_TEXT(test_shell("ogive run %s", test_file("again.lua", lua->str)).out, table);
    request_free(request);
}

TEST(a_result_that_is_not_data_has_no_shell_line)
{
    struct request *request = counting_request(NULL, (const char *[]){NULL});
    struct result *result = result_new("fit", "A fit");
    request_set_input(request, "m1", result);
    g_autoptr(GString) line = g_string_new("");
    CHECK(!spell_shell(line, request));
    spell_lua(line, request, NULL);
    CHECK_TEXT(line->str, "ogive.count(m1)");
    result_release(result);
    request_free(request);
}

TEST(a_lua_string_escapes_whatever_could_act_on_a_terminal)
{
    static const char text[] = "é\0331\n\xff\0\xe2\x80\xae\xe2\x80\xac";
    g_autoptr(GString) out = g_string_new("");
    spell_lua_string(out, text, sizeof text - 1);
    CHECK_TEXT(out->str, "\"é\\0271\\n\\255\\000\\226\\128\\174\\226\\128\\172\"");
}
