#include "support/drive.h"

#include <unistd.h>

/* Presses the key, names a file in place of the one offered, and returns the Lua that was journalled. */
static const char *write_with(const char *key, const char *name)
{
    drive_press(key);
    drive_press("^U");
    drive_type(name);
    drive_press("Enter");
    g_autofree char *message = g_strdup_printf("Wrote %s", name);
    drive_await(message);
    return session_journal_at(drive_session(), session_journal_length(drive_session()) - 1).lua;
}

static const char *text_of(const char *pdf)
{
    return test_shell("pdftotext %s/%s -", test_folder(), pdf).out;
}

TEST(the_data_pane_writes_its_table_its_plot_and_a_report)
{
    CHECK(chdir(test_folder()) == 0);
    drive_open(100, 30, "lsat7");
    drive_await("item1: share by rest score");
    CHECK_TEXT(write_with("W", "items.md"), "ogive.describe(d1):write(\"items.md\", { table = \"items\" })");
    drive_press("j");
    CHECK_TEXT(write_with("F", "a.pdf"),
               "ogive.plot(d1, { picture = \"answers\", row = \"item2\" }):write(\"a.pdf\")");
    CHECK_CONTAINS(text_of("a.pdf"), "item2: share by rest score");
    CHECK_TEXT(write_with("H", "a.html"), "ogive.report(d1):write(\"a.html\")");
    drive_press("F ^U");
    drive_type("a.csv");
    drive_press("Enter");
    CHECK_CONTAINS(drive_screen(), "an ending such as .pdf");
    drive_press("Esc 2 F");
    CHECK_CONTAINS(drive_screen(), "no plot on the screen");
    drive_close();
}

TEST(the_focused_plot_is_the_one_written_and_it_bears_the_caution)
{
    CHECK(chdir(test_folder()) == 0);
    drive_open(100, 30, NULL);
    drive_press("7");
    drive_type("ogive.mcmc('lsat7', { chains = 2, warmup = 5, draws = 8, seed = 1 })");
    drive_press("Enter");
    drive_await("m1 finished");
    drive_press("Alt+4");
    drive_await("Worst R-hat");
    CHECK_CONTAINS(write_with("F", "a.pdf"), "picture = \"trace\"");
    CHECK_CONTAINS(text_of("a.pdf"), "Caution: ");
    drive_press("Tab Tab Tab Tab");
    write_with("F", "b.pdf");
    CHECK_CONTAINS(text_of("b.pdf"), "Worst R-hat");
    drive_press("6");
    drive_await("Candidates");
    write_with("F", "c.pdf");
    CHECK_CONTAINS(text_of("c.pdf"), "Posterior after 0 items");
    drive_close();
}

TEST(a_figure_holds_the_whole_plot_and_not_the_screens_choice_or_cursor)
{
    CHECK(chdir(test_folder()) == 0);
    drive_open(80, 24, NULL);
    drive_press("7");
    drive_type("ogive.path('math_exam', { group = 'group' })");
    drive_press("Enter");
    drive_await("m1 finished");
    drive_press("Alt+5");
    drive_await("DIF effects against lambda");
    CHECK_CONTAINS(write_with("F", "a.pdf"), "picture = \"path\"");
    CHECK_CONTAINS(text_of("a.pdf"), "payflow");
    drive_press("3 t");
    drive_type("profiles");
    drive_press("Enter");
    drive_await("Difficulty by group");
    write_with("F", "b.pdf");
    CHECK_CONTAINS(text_of("b.pdf"), "Difficulty by group");
    CHECK_LACKS(text_of("b.pdf"), "quad");
    drive_close();
}

TEST(a_report_on_scores_has_the_data_and_the_model_behind_them)
{
    CHECK(chdir(test_folder()) == 0);
    drive_open(80, 24, "lsat7");
    drive_await("item1: share");
    drive_press("7");
    drive_type("d1:fit()");
    drive_press("Enter");
    drive_await("m1 finished");
    drive_press("Alt+3");
    drive_await("p score");
    drive_press("p");
    drive_await("r1 done");
    CHECK_TEXT(write_with("H", "a.html"), "ogive.report(d1, m1, r1):write(\"a.html\")");
    drive_close();
}
