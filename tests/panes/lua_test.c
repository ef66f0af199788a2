#include "support/drive.h"

#include <fcntl.h>

static void open_lua(const char *file)
{
    drive_open(80, 24, file);
    drive_press("7");
}

static void enter(const char *code)
{
    drive_type(code);
    drive_press("Enter");
}

THREADED_TEST(what_a_pane_did_is_code_here_and_what_is_run_here_shows_in_the_panes)
{
    open_lua("lsat7");
    CHECK_CONTAINS(drive_screen(), "-- from the Data pane");
    CHECK_CONTAINS(drive_screen(), "> d1 = ogive.read(\"lsat7\")");
    enter("r = d1:describe()");
    drive_await("r1: lsat7");
    drive_press("Esc Enter");
    CHECK_CONTAINS(drive_await("classical statistics"), "[3 Results]");
    drive_close();
}

THREADED_TEST(an_unfinished_statement_or_a_paste_waits_for_enter)
{
    struct workbench *workbench = drive_open(80, 24, NULL);
    drive_press("7");
    enter("for i = 1, 2 do");
    workbench_press(workbench, &(struct key){"Paste", .text = "\tprint(i * 111)\nend\n"});
    CHECK_CONTAINS(drive_screen(), "print(i * 111)");
    drive_press("Up Up Up End Left Left Left Backspace 3 Enter");
    CHECK_CONTAINS(drive_await("333"), "> for i = 1, 3 do");
    drive_close();
}

THREADED_TEST(history_outlasts_the_workbench_and_can_be_searched)
{
    open_lua(NULL);
    enter("if true then");
    enter("print(6 * 7) end");
    enter("x = 1");
    drive_close();
    open_lua(NULL);
    drive_press("^R 6");
    CHECK_CONTAINS(drive_screen(), "search)`6': if true then");
    drive_press("Enter");
    drive_await(" 42 ");
    drive_close();
}

THREADED_TEST(the_inputrc_brings_vi_mode_and_macros)
{
    g_setenv("INPUTRC",
             test_file(".inputrc", "set editing-mode vi\n$if ogive\n\"\\C-f\": \"math.abs(\"\n$endif\n"),
             true);
    open_lua(NULL);
    drive_press("^F");
    drive_type("-111");
    drive_press("Esc");
    CHECK_CONTAINS(drive_screen(), ": math.abs(-111");
    drive_type("bcw222");
    drive_press("Esc Enter");
    enter(") + 1");
    drive_await(" 223 ");
    drive_close();
}

THREADED_TEST(a_second_interrupt_of_code_that_cannot_stop_offers_to_quit)
{
    /* Opening a pipe that has no writer is one call into C, as a runaway match is, but the test can end it.
     */
    test_shell("mkfifo ~/pipe");
    struct display *display = workbench_display(drive_open(80, 24, NULL));
    drive_press("7");
    enter("p = os.getenv('HOME') .. '/pipe' io.stdout:write(6 * 7, '\\n') io.open(p)");
    drive_await(" 42 ");
    drive_press("^C ^C");
    CHECK_CONTAINS(drive_screen(), "Save and quit?");
    drive_press("y");
    CHECK(display->quit);
    test_shell(": >~/pipe");
    drive_close();
}

THREADED_TEST(lua_that_is_left_running_at_the_end_still_has_its_session)
{
    /* No interrupt reaches a finalizer. It ends by waiting for ever, so that its memory is not a leak. */
    test_shell("mkfifo ~/pipe ~/never");
    drive_open(80, 24, "lsat7");
    drive_press("7");
    enter("h = os.getenv('HOME') setmetatable({}, { __gc = function() print(6 * 7) local f = io.open(h .. "
          "'/pipe', 'w') "
          "f:write(#ogive.jobs()) f:close() io.open(h .. '/never') end }) collectgarbage()");
    drive_await(" 42 ");
    int descriptor = session_descriptor(drive_session());
    drive_close();
    CHECK(fcntl(descriptor, F_GETFD) >= 0);
    CHECK_TEXT(test_shell("cat ~/pipe").out, "1");
}

THREADED_TEST(tab_completes_an_option_and_the_box_below_explains_it)
{
    open_lua(NULL);
    drive_type("ogive.des");
    drive_press("Tab");
    drive_type("('x', { ");
    CHECK_CONTAINS(drive_screen(), "id  items  covariates");
    drive_type("thr");
    drive_press("Tab");
    CHECK_CONTAINS(drive_screen(), "> ogive.describe('x', { threads =");
    CHECK_CONTAINS(drive_screen(), "whole number, 1 to 256");
    drive_press("^C");
    CHECK_LACKS(drive_screen(), "threads");
    drive_close();
}

THREADED_TEST(an_endless_loop_leaves_the_keys_working_and_ends_at_an_interrupt)
{
    open_lua(NULL);
    enter("for i = 1, 40 do print('row ' .. i) end while true do end");
    CHECK_CONTAINS(drive_await("row 40"), "Console: running");
    drive_press("PgUp PgUp PgUp PgUp");
    CHECK_CONTAINS(drive_screen(), "row 1 ");
    drive_press("^C PgDn PgDn PgDn PgDn");
    drive_await("stopped: ");
    for (int size = 0; size < 24; size++) {
        drive_resize(size, size);
        drive_type("日(");
    }
    drive_close();
}
