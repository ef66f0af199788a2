#include "support/test.h"

TEST(the_lua_interface_does_what_its_script_expects)
{
    struct outcome run = test_shell("ogive run tests/script/interface.lua");
    if (run.status != 0)
        FAIL("%s", run.err);
    CHECK_TEXT(run.out, "all passed\n");
}

TEST(a_script_gets_its_arguments_and_chooses_its_status)
{
    struct outcome run =
        test_shell("ogive run %s --help 'b c'", test_file("s.lua", "print(#arg, ...) os.exit(7)"));
    CHECK_TEXT(run.out, "2\t--help\tb c\n");
    CHECK(run.status == 7);
}

TEST(a_tilde_is_the_home_folder)
{
    const char *script = test_file("s.lua", "ogive.bank('bank_teaching'):write('~/b.csv')\n"
                                            "local d = ogive.simulate('~/b.csv', { persons = 9, seed = 1 })\n"
                                            "print(#d:score{ bank = '~/b.csv' }:table('persons'))\n");
    CHECK_TEXT(test_shell("ogive run %s", script).out, "9\n");
}

TEST(an_error_names_its_line_and_the_lines_that_led_there)
{
    test_file("s.lua", "local function f()\n  ogive.raed('x')\nend\nf()\n");
    struct outcome run = test_shell("cd && ogive run s.lua");
    CHECK_TEXT(run.err,
               "ogive: s.lua:2: attempt to call a nil value (field 'raed'); did you mean ogive.read?\n"
               "  from s.lua:4\n");
    CHECK(run.status == 1);
}

TEST(notes_that_a_script_never_looks_at_are_reported_once)
{
    const char *err = test_shell("ogive -e 'for i = 1, 3 do ogive.read(\"lsat7\") end os.exit(0)'").err;
    const char *first = strstr(err, "Bock");
    CHECK(first && !strstr(first + 1, "Bock"));
    struct outcome shown = test_shell("ogive -e 'print(ogive.read(\"lsat7\"))'");
    CHECK_CONTAINS(shown.out, "Bock");
    CHECK_TEXT(shown.err, "");
}

TEST(an_interrupt_ends_a_loop_that_catches_every_error)
{
    const char *loops[] = {"while true do pcall(spin) end", "while true do pcall(coroutine.wrap(spin)) end",
                           "table.sort({ 1, 2 }, spin)"};
    for (size_t i = 0; i < G_N_ELEMENTS(loops); i++)
        CHECK(test_shell(
                  "exec ogive -e 'function spin() io.popen(\"kill -INT $PPID\") while true do end end %s'",
                  loops[i])
                  .status == 130);
}

TEST(the_plain_console_shows_values_keeps_locals_and_goes_on_after_an_error)
{
    const char *lines =
        test_file("lines", "local n = 2\nfor i = 1, n do\nlocal n = 9\nend\nn +\n1\nerror('oh')\n{ n }\n");
    struct outcome run = test_shell("ogive repl <%s", lines);
    CHECK_TEXT(run.out, "3\n{ 2 }\n");
    CHECK_TEXT(run.err, "ogive: oh\n");
    CHECK(run.status == 1);
}

TEST(a_doubtful_bank_stays_doubtful_as_a_table_and_in_a_test)
{
    const char *bank = test_file("b.csv", "item,b,caution\nitem1,0,Unsure\nitem2,1,Unsure\n");
    struct outcome run = test_shell("ogive -e 'print(ogive.cat_start(\"%s\").caution)'", bank);
    CHECK_CONTAINS(run.out, "Unsure");
    CHECK_CONTAINS(run.err, "caution: Unsure");
    run = test_shell("ogive -e 'print(load(ogive.cat_start(ogive.bank(\"%s\")):transcript())().caution)'",
                     bank);
    CHECK_CONTAINS(run.out, "Unsure");
    run = test_shell("ogive -e 'm = ogive.mcmc(\"lsat7\", { chains = 2, warmup = 5, draws = 8, seed = 1 }) "
                     "print(ogive.score(\"lsat7\", { bank = m:table(\"bank\") }).caution)'");
    CHECK_CONTAINS(run.out, "doubtful fit");
}

TEST(the_lesson_on_right_answers_shows_what_it_says)
{
    CHECK_TEXT(test_shell("ogive -e 'local _, eap, wle = table.unpack(dofile(\"lua/lessons/all_right.lua\")) "
                          "print(wle.test.theta > eap.test.theta, wle.test.se > eap.test.se)'")
                   .out,
               "true\ttrue\n");
}
