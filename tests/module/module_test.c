#include "support/test.h"

/* The module lies beside the program. One built with a sanitizer needs that loaded first.
 * GCC 12's leak check crashes on its own guess at where a loaded library's thread-local variables are. */
static struct outcome stock_lua(const char *before, const char *code)
{
    return test_shell("%s module=$(command -v ogive).so; "
                      "LD_PRELOAD=$(ldd $module | awk '/libasan/ { print $3 }') LUA_CPATH=$module "
                      "ASAN_OPTIONS=intercept_tls_get_addr=0 exec lua5.4 %s",
                      before, test_file("script.lua", code));
}

static void check_prints(struct outcome run, const char *expected)
{
    if (run.status != 0)
        FAIL("status %d: %s", run.status, run.err);
    CHECK_TEXT(run.out, expected);
}

TEST(the_stock_interpreter_gets_the_program_s_numbers_and_ends_cleanly_with_workers_about)
{
    static const char CODE[] = "local ogive = require 'ogive'\n"
                               "local fit = ogive.fit('icar16', { model = '2pl', seed = 1, threads = 3 })\n"
                               "print(('%a'):format(fit.loglik), fit:table('items')[2].item, fit)";
    struct outcome program = test_shell("ogive run %s", test_file("same.lua", CODE));
    CHECK_CONTAINS(program.out, "reason_16");
    check_prints(stock_lua("", CODE), program.out);
}

TEST(the_module_exports_one_name_and_brings_no_lua_curses_or_readline)
{
    CHECK_TEXT(test_shell("nm -D --defined-only -j $(command -v ogive).so").out, "luaopen_ogive\n");
    const char *libraries = test_shell("ldd $(command -v ogive).so").out;
    CHECK_CONTAINS(libraries, "libgsl");
    CHECK(!g_regex_match_simple("liblua|curses|tinfo|readline", libraries, 0, 0));
}

TEST(the_module_leaves_its_host_as_it_was_and_loads_from_a_coroutine)
{
    check_prints(stock_lua("", "_G[1] = true\n"
                               "local before = { print, os.exit, os.setlocale }\n"
                               "local ogive = coroutine.wrap(function() return require 'ogive' end)()\n"
                               "collectgarbage()\n"
                               "print(ogive.describe('lsat7').persons, _G.ogive, help, debug.gethook())\n"
                               "print(before[1] == print, before[2] == os.exit, before[3] == os.setlocale)\n"
                               "print(pcall(ogive.fit, 'lsat7', { modle = 1 }))"),
                 "1000\tnil\tnil\tnil\ntrue\ttrue\ttrue\n"
                 "false\tfit has no option \"modle\"; did you mean \"model\"?\n");
}

TEST(the_module_reports_unread_notes_however_the_script_ends)
{
    CHECK_CONTAINS(stock_lua("", "require('ogive').read('lsat7')").err, "Bock");
    CHECK_CONTAINS(stock_lua("", "require('ogive').read('lsat7') os.exit(0)").err, "Bock");
}

TEST(a_decimal_comma_in_the_module_s_host_changes_no_result_and_stays_in_force)
{
    static const char CODE[] =
        "local ogive = require 'ogive'\n"
        "local function work()\n"
        "    local run = ogive.cat('bank_teaching', { target_se = 0.45, simulees = 20, seed = 1 })\n"
        "    local made = ogive.simulate('rasch', { classes = 2, means = { 0.5, -0.5 }, seed = 1 })\n"
        "    return tostring(run) .. tostring(made) .. select(2, pcall(ogive.fit, made, { seed = 0.5 }))\n"
        "end\n"
        "local plain = work()\n"
        "assert(os.setlocale('de_DE'))\n"
        "print(work() == plain, 1.5)";
    check_prints(stock_lua("localedef -i de_DE -f ISO-8859-1 ~/de_DE; export LOCPATH=~; "
                           "export LSAN_OPTIONS=detect_leaks=0;" /* glibc never frees LOCPATH */,
                           CODE),
                 "true\t1,5\n");
}

TEST(the_module_s_host_may_end_while_a_background_job_runs)
{
    static const char START[] = "local ogive = require 'ogive'\n"
                                "ogive.start('mcmc', 'lsat7', { draws = 1000000 }):wait(0.1)\n";
    struct outcome closed = stock_lua("", START);
    check_prints(closed, "");
    CHECK_CONTAINS(closed.err, "jobs still running");
    g_autofree char *abrupt = g_strconcat(START, "os.exit(7)", NULL);
    CHECK(stock_lua("", abrupt).status == 7);
}

TEST(an_interrupt_in_the_stock_interpreter_stops_the_module_s_job)
{
    struct outcome run = stock_lua("", "local ogive = require 'ogive'\n"
                                       "local killer = io.popen('sleep 1; kill -INT $PPID')\n"
                                       "ogive.mcmc('icar16', { warmup = 100000, draws = 100000 })");
    CHECK(run.status == 1);
    CHECK_CONTAINS(run.err, "interrupted!");
}
