#include "support/drive.h"

static struct workbench *open_with(const char *configuration)
{
    test_shell("mkdir -p ~/.config/ogive");
    test_file(".config/ogive/config.lua", configuration);
    struct workbench *workbench = drive_open(120, 50, "lsat7");
    drive_await("1000 × 5");
    workbench_configure(workbench);
    return workbench;
}

THREADED_TEST(the_file_sets_theme_glyphs_and_keys_and_help_follows)
{
    struct display *display = workbench_display(open_with("ogive.ui.theme('mono') ogive.ui.glyphs('block')\n"
                                                          "ogive.ui.bind('quit', 'z Alt+q')\n"
                                                          "ogive.ui.bind('help', 'F9')\n"
                                                          "ogive.ui.bind('Model: run', '^R')\n"
                                                          "ogive.ui.pane('model')\n"));
    const char *screen = drive_await("^R runs it");
    CHECK(display->theme.style[ROLE_SELECTED].reverse && display->glyphs == GLYPHS_BLOCK);
    CHECK_CONTAINS(screen, "^R run ");
    CHECK_CONTAINS(screen, "z quit");
    CHECK_CONTAINS(screen, "F9 help");
    CHECK_LACKS(screen, " zoom");
    drive_press("3");
    CHECK_CONTAINS(drive_screen(), "press ^R to run it");
    drive_press("q F9");
    CHECK_CONTAINS(drive_screen(), "z Alt+q    Leave Ogive");
    CHECK_LACKS(drive_screen(), "fill the screen");
    CHECK(!display->quit);
    drive_press("Esc Alt+q");
    CHECK(display->quit);
    drive_close();
}

THREADED_TEST(a_command_of_ones_own_is_in_the_palette_and_on_its_key)
{
    open_with("ogive.ui.command('count', function(d) print(d.persons + 1) end, { keys = 'F2' })\n"
              "ogive.ui.command('broken', function()\nerror('no good') end, { help = 'Goes wrong' })\n");
    drive_await("F2 count");
    drive_press("F2");
    drive_await("\n 1001\n");
    drive_type(":broken");
    drive_await("Goes wrong");
    drive_press("Enter");
    drive_await("config.lua:3: no good");
    drive_press("7");
    CHECK_CONTAINS(drive_screen(), "> ogive.ui.commands[\"count\"](d1, nil)");
    drive_close();
}

THREADED_TEST(a_mistake_is_named_by_its_line_and_the_rest_still_holds)
{
    open_with("ogive.ui.bind('zoom', 'Z')\nogive.ui.bind('qiut', 'Q')\nogive.ui.bind('quit', 'Ctrl-q')\n"
              "ogive.ui.theme('lite')\nogive.ui.bind('search', 'F3')\nogive.ui.mouse('on')\n");
    drive_await("config.lua:2: There is no command \"qiut\"; did you mean \"quit\"?");
    drive_press("7");
    const char *screen = drive_await("config.lua:3: There is no key \"Ctrl-q\"");
    CHECK_CONTAINS(screen, "config.lua:4: There is no theme \"lite\"");
    CHECK_CONTAINS(screen, "config.lua:5: \"search\" belongs to the line editor");
    drive_press("Alt+3");
    CHECK_CONTAINS(drive_screen(), "Z zoom");
    test_file(".config/ogive/config.lua", "\nogive.ui.theme('light'\n");
    drive_type(":read conf\r");
    drive_await("config.lua:3: ')' expected");
    drive_close();
}

THREADED_TEST(the_environment_outranks_the_file_and_an_endless_file_can_be_stopped)
{
    g_setenv("OGIVE_THEME", "mono", true);
    struct display *display =
        workbench_display(open_with("ogive.ui.theme('light') ogive.ui.pane('Lua')\nrepeat until false"));
    drive_await("Console: running");
    CHECK(display->theme.style[ROLE_SELECTED].reverse);
    drive_press("^C");
    drive_await("stopped: ");
    drive_close();
}
