#include "support/counting.h"
#include "support/drive.h"

static void start_counting(const char *const *options)
{
    entry_release(session_start(drive_session(), counting_request("lsat7", options), "a test"));
}

THREADED_TEST(the_first_screen_lists_the_examples_and_opening_one_shows_its_lua)
{
    drive_open(100, 30, NULL);
    CHECK_CONTAINS(drive_screen(), "[1 Data]");
    CHECK_CONTAINS(drive_screen(), "timss2011_math");
    drive_press("j Enter");
    CHECK_CONTAINS(drive_await("icar16 · 1525 × 16"), "lua> d1 = ogive.read(\"icar16\")");
    drive_close();
}

TEST(a_file_that_cannot_be_read_gives_a_message_and_leaves_the_data_in_use)
{
    struct workbench *workbench = drive_open(100, 30, "lsat7");
    drive_await("lsat7 · 1000 × 5");
    drive_press("o");
    drive_await("type a path");
    workbench_press(workbench, &(struct key){"Paste", .text = "/nowhere/exam.csv"});
    drive_press("Enter");
    CHECK_CONTAINS(drive_await("\n ! "), "lsat7 · 1000 × 5");
    drive_close();
}

TEST(a_small_screen_shows_one_box_at_a_time_and_so_does_zoom)
{
    drive_open(60, 18, NULL);
    CHECK_CONTAINS(drive_await("box 1 of"), "Workspace");
    drive_press("Tab");
    CHECK_LACKS(drive_await("box 2 of"), "Workspace");
    drive_resize(80, 24);
    CHECK_CONTAINS(drive_screen(), "Workspace");
    drive_press("z");
    CHECK_LACKS(drive_screen(), "Workspace");
    drive_press("Esc");
    CHECK_CONTAINS(drive_screen(), "┌─ Workspace");
    drive_press("Esc");
    CHECK_CONTAINS(drive_screen(), "┏━ Workspace");
    drive_close();
}

TEST(help_lists_only_the_keys_that_work_here)
{
    drive_open(100, 50, NULL);
    drive_press("?");
    CHECK_CONTAINS(drive_screen(), "Browse for a file");
    drive_press("Esc 3 ?");
    CHECK_LACKS(drive_screen(), "Browse for a file");
    CHECK_CONTAINS(drive_screen(), "Leave Ogive");
    drive_close();
}

TEST(the_palette_runs_a_command_of_another_pane)
{
    drive_open(100, 30, NULL);
    drive_press("3 :");
    drive_type("open file\r");
    CHECK_CONTAINS(drive_await("type a path"), "[1 Data]");
    drive_press("Alt+3");
    CHECK_CONTAINS(drive_screen(), "There are no results yet");
    drive_close();
}

TEST(themes_glyphs_and_the_mouse_switch_while_running)
{
    struct workbench *workbench = drive_open(100, 30, NULL);
    struct display *display = workbench_display(workbench);
    CHECK(!display->mouse && !display->theme.style[ROLE_SELECTED].reverse);
    drive_type("Tmono\rMBB");
    CHECK(display->mouse && display->theme.style[ROLE_SELECTED].reverse);
    CHECK(g_str_is_ascii(drive_await("+= Workspace")));
    workbench_press(workbench, &(struct key){"Click", "", 6, 4});
    CHECK_CONTAINS(drive_screen(), "> icar16");
    display->unicode = false;
    drive_press("B");
    CHECK_CONTAINS(drive_screen(), "need a UTF-8 locale");
    drive_close();
}

THREADED_TEST(quitting_asks_only_when_work_would_be_lost)
{
    struct display *display = workbench_display(drive_open(100, 30, "lsat7"));
    drive_press("Esc Esc ^C");
    CHECK(!display->quit);
    drive_press("q");
    CHECK(display->quit);
    display->quit = false;
    start_counting((const char *[]){"up_to", "1e12", NULL});
    drive_await("m1 running");
    drive_press("q");
    CHECK_CONTAINS(drive_screen(), "Quit and lose m1, with work still running?");
    drive_press("Enter n");
    CHECK(!display->quit);
    drive_press("q y");
    CHECK(display->quit);
    drive_close();
}

THREADED_TEST(a_running_job_shows_progress_and_stopping_keeps_its_result_with_a_caution)
{
    drive_open(100, 30, NULL);
    start_counting((const char *[]){"up_to", "1e12", NULL});
    drive_press("3");
    drive_await("m1 is running");
    drive_press("^C");
    drive_await("[numbers]");
    drive_press("z");
    CHECK_CONTAINS(drive_screen(), "┏━ ! ");
    drive_close();
}

static void describe(const char *data)
{
    struct request *request = request_new(operation_find("describe"));
    request_set_input(request, data, NULL);
    entry_release(session_start(drive_session(), request, "a test"));
}

THREADED_TEST(any_result_can_be_sorted_filtered_and_set_beside_another)
{
    drive_open(100, 30, NULL);
    describe("lsat7");
    drive_press("3");
    drive_await("> item1");
    drive_press("s s");
    CHECK_CONTAINS(drive_screen(), "> item5");
    drive_type("/mean<0.7\r");
    CHECK_CONTAINS(drive_screen(), "keeps 2 of 5");
    drive_press("/ x Esc");
    CHECK_CONTAINS(drive_screen(), "keeps 2 of 5");
    drive_press("Esc ]");
    CHECK_CONTAINS(drive_screen(), "lua> r1:table(\"problems\")");
    describe("icar16");
    CHECK_CONTAINS(drive_await("1525 people"), "[problems]");
    drive_press("r Up Enter");
    CHECK_CONTAINS(drive_screen(), "1000 people");
    drive_close();
}

THREADED_TEST(a_table_is_written_but_never_over_the_data_nor_unasked_over_another_file)
{
    const char *responses = "a,b,c\n1,0,1\n0,1,1\n1,1,0\n0,0,0\n", *data = test_file("exam.csv", responses);
    test_file("out.csv", "old");
    drive_open(120, 30, NULL);
    describe(data);
    drive_press("3");
    drive_await("> a");
    drive_type("w~/exam.csv\r");
    CHECK_CONTAINS(drive_screen(), "\n ! ");
    drive_press("^U");
    drive_type("~/out.csv\rn");
    CHECK_TEXT(test_shell("cat ~/out.csv").out, "old");
    drive_type("w~/out.csv\ry");
    drive_await("Wrote");
    CHECK_CONTAINS(test_shell("cat ~/out.csv").out, "item,n,");
    CHECK_TEXT(test_shell("cat ~/exam.csv").out, responses);
    drive_close();
}
