#include "support/drive.h"

#include "base/random.h"
#include "panes/entries.h"

static struct workbench *trace_math_exam(int width, int height)
{
    struct workbench *workbench = drive_open(width, height, "math_exam");
    drive_press("2");
    drive_set_field("method", "Left");
    drive_set_field("group", "Enter g r o u p Enter");
    drive_press("R");
    CHECK_CONTAINS(drive_await("m1 finished"), "[5 Path]");
    return workbench;
}

THREADED_TEST(one_cursor_drives_every_box_of_the_path_pane)
{
    trace_math_exam(80, 24);
    const char *screen = drive_await("4 of 13 items differ by group");
    CHECK_CONTAINS(screen, "Rasch, by group, SCAD path");
    CHECK_CONTAINS(screen, ": 4 effects");
    CHECK_CONTAINS(screen, "→ hesse leaves");
    CHECK_CONTAINS(screen, "─ df 20");
    drive_press("]");
    CHECK_CONTAINS(drive_screen(), ": 3 effects");
    CHECK_CONTAINS(drive_screen(), "← hesse enters");
    drive_press("Left");
    CHECK_CONTAINS(drive_screen(), ": 4 effects");
    drive_press("] ] ] ] ] ] Right");
    CHECK_CONTAINS(drive_screen(), "→ nothing");
    drive_press("b v");
    CHECK_CONTAINS(drive_screen(), "Difficulty by group");
    drive_press("i z");
    CHECK_CONTAINS(drive_screen(), "quad");
    CHECK_LACKS(drive_screen(), "payflow");
    drive_close();
}

/* The words and the coloured cells in the plot of effects, at 80 by 24. */
static char *read_plot(struct workbench *workbench, size_t *coloured)
{
    const struct grid *grid = workbench_draw(workbench, 80, 24);
    GString *words = g_string_new("");
    *coloured = 0;
    for (int y = 7; y < 14; y++)
        for (int x = 1; x < 45; x++) {
            const struct cell *cell = grid_cell(grid, x, y);
            *coloured += cell->role >= ROLE_SERIES;
            if (cell->role == ROLE_TEXT && cell->glyph != ' ')
                g_string_append_unichar(words, cell->glyph);
        }
    return g_string_free(words, false);
}

THREADED_TEST(only_the_chosen_item_is_coloured_and_named_among_many_paths)
{
    struct workbench *workbench = drive_open(80, 24, NULL);
    drive_press("7");
    drive_type("p = ogive.path('mental_rotation', { seed = 1 }) print(6 * 7 .. '!')");
    drive_press("Enter");
    drive_await("42!");
    drive_press("Alt+5");
    drive_await("AIC picks");
    for (int row = 0; row < 20; row++, drive_press("j")) {
        const char *chosen = strstr(drive_screen(), "> mrt") + 2;
        g_autofree char *name = g_strndup(chosen, strcspn(chosen, " "));
        size_t coloured;
        g_autofree char *words = read_plot(workbench, &coloured);
        CHECK_TEXT(words, name);
        CHECK(coloured > 0 && coloured < 55);
    }
    drive_close();
}

THREADED_TEST(the_path_pane_cross_validates_bootstraps_and_refits)
{
    trace_math_exam(100, 30);
    drive_press("c");
    CHECK_CONTAINS(drive_await("m2 finished"), "CV picks");
    drive_press("a e ^U 2 0 Enter");
    CHECK_CONTAINS(drive_await("m3 finished"), "se p_boot");
    CHECK_CONTAINS(drive_screen(), "CV +");
    drive_press("]");
    CHECK_LACKS(drive_screen(), "p_boot");
    drive_press("Enter");
    CHECK_CONTAINS(drive_await("m4 finished"), "[3 Results]");
    drive_await("parameters 19");
    drive_close();
}

THREADED_TEST(the_path_pane_draws_a_path_while_it_grows)
{
    drive_open(100, 30, "mental_rotation");
    drive_press("5");
    drive_await("519");
    drive_press("R");
    struct entry *entry = session_find(drive_session(), "m1");
    job_set_pace(entry->job, 5);
    CHECK_CONTAINS(drive_await("DIF effects against lambda"), "m1 running");
    job_pause(entry->job, true);
    drive_press("1");
    drive_await("Who gave each answer");
    drive_press("Esc g j Enter");
    CHECK_CONTAINS(drive_screen(), "[5 Path]");
    job_pause(entry->job, false);
    job_set_pace(entry->job, 0);
    entry_release(entry);
    drive_await("AIC picks");

    static const char *const keys[] = {"Left", "Right", "[", "]", "a",   "b", "v",
                                       "i",    "j",     "G", "g", "Tab", "z"};
    struct random random = random_stream(5, 0);
    for (int i = 0; i < 400; i++) {
        drive_resize((int)(random_bits(&random) % 150), (int)(random_bits(&random) % 45));
        drive_press(keys[random_bits(&random) % G_N_ELEMENTS(keys)]);
        CHECK(g_utf8_validate(drive_screen(), -1, NULL));
    }
    drive_close();
}

THREADED_TEST(colour_and_side_tell_the_direction_and_a_click_chooses_lambda)
{
    struct workbench *workbench = trace_math_exam(100, 30);
    const char *screen = drive_screen();
    CHECK(g_regex_match_simple("quad +\\+2.06 +│█", screen, 0, 0) &&
          g_regex_match_simple("hesse +-0.67 +▐?█+│ ", screen, 0, 0));
    CHECK(strstr(screen, "━ AIC +0.0") && strstr(screen, "━ BIC +0.0"));
    const struct grid *grid = workbench_draw(workbench, 100, 30);
    int harder = 0;
    for (int i = 0; i < grid->width * grid->height; i++)
        harder += grid->cells[i].glyph > U'\u2800' && grid->cells[i].role == role_of_series(1);
    CHECK(harder > 20);
    drive_click("─0.3─");
    CHECK_CONTAINS(drive_screen(), ": 3 effects");
    drive_close();
}
