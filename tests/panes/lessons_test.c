#include "ops/job.h"
#include "plot/plot.h"
#include "script/lesson.h"
#include "support/drive.h"

#include <unistd.h>

static struct lesson *load(const char *name)
{
    struct error error;
    struct lesson *lesson = lesson_load(name, &error);
    if (!lesson)
        FAIL("%s", error.message);
    return lesson;
}

/* At 80x24 each page shows all its text, no complaint, and what `expected` has for it. */
static void check_lesson(const char *name, const char *const *expected)
{
    struct lesson *lesson = load(name);
    size_t pages = lesson->pages->len;
    CHECK(g_strv_length((char **)expected) == pages);
    for (size_t p = 0; p < pages; p++) {
        struct lesson_page *page = lesson_page(lesson, p);
        page->pace = 0;
        /* A thousand simulees on every page would take too long under the sanitizers. */
        if (g_strcmp0(page->view, "crowd") == 0 && !strstr(expected[p], "1000"))
            g_strlcpy(page->view, "race", sizeof "crowd");
    }
    struct workbench *workbench = drive_open(80, 24, NULL);
    workbench_teach(workbench, lesson);
    for (size_t p = 0; p < pages; p++, drive_press("F10")) {
        g_autofree char *place = g_strdup_printf(", %zu of %zu: ", p + 1, pages);
        const char *screen = drive_await(expected[p]);
        CHECK_CONTAINS(screen, place);
        CHECK_LACKS(screen, "shows more");
        CHECK_LACKS(screen, "\n ! ");
        if (!lesson_page(lesson, p)->question)
            continue;
        drive_press("F8");
        drive_type(*lesson_page(lesson, p)->key.answers);
        drive_press("Enter");
        CHECK_CONTAINS(drive_screen(), "Right: ");
        CHECK_LACKS(drive_screen(), "shows more");
    }
    CHECK_LACKS(drive_screen(), "closes the lesson");
    drive_close();
}

#define LESSON_TEST(name, ...)                                                                               \
    TEST(the_lesson_##name##_fits_80_by_24)                                                                  \
    {                                                                                                        \
        check_lesson(#name, (const char *const[]){__VA_ARGS__, NULL});                                       \
    }

LESSON_TEST(curves, "b  0.00", "a  1.00", "a  1.50", "> matrix_55", "2PL")
LESSON_TEST(explore, "[Answers]", "[Totals]", "> item18", "> item32", "--rekey", "[Dimensions]")
LESSON_TEST(information, "Information: 0.25", "Information: 0.56", "Item explorer", "The rivals' information")
LESSON_TEST(cat, "D) 7", "prior", "The rivals' information", "The bank's information",
            "Estimate after each item", "one draw", "1000 simulees: error")
LESSON_TEST(quiz, "Your answer:")
LESSON_TEST(all_right, "(map; no ml)", "(eap)", "(wle)")
LESSON_TEST(stopping, "target", "The bank's information", "|", "fixed", "near_b")
LESSON_TEST(bifactor, "Candidates by d", "Candidates by a", "Candidates by ds", "Candidates by e", "fixed")
LESSON_TEST(mcmc, "b[item1]: chains overlaid", "m1 replayed", "b[item1]: trace", "b[item1]: autocorrelation",
            "b[item1]: density", "m2: CONVERGED", "m1, b[item1]: flat ranks", "mean[2], raw")
LESSON_TEST(path, "lasso path", "Criteria", "━ BIC", "SCAD path")

TEST(the_chains_on_the_page_about_label_switching_do_swap_labels)
{
    struct lesson *lesson = load("mcmc");
    struct result *run = request_run(lesson_page(lesson, lesson->pages->len - 1)->run, &(struct error){0});
    const struct table *chains = result_table(run, "chains", &(struct error){0});
    size_t crossed = 0;
    for (size_t c = 0; c < chains->rows; c++)
        crossed +=
            fabs(table_number(chains, "relabelled", c) / table_number(run->summary, "draws", 0) - 0.5) < 0.4;
    CHECK(crossed > 1 && table_number(run->summary, "rhat_max", 0) < 1.03);
    result_release(run);
    lesson_free(lesson);
}

TEST(the_examinee_of_the_cat_lesson_is_a_typical_one)
{
    workbench_teach(drive_open(100, 30, NULL), load("cat"));
    drive_press("] ] ] ]");
    drive_await("Estimate after each item");
    for (int item = 0; item < 12; item++)
        drive_press("Space");
    CHECK_CONTAINS(drive_screen(), "is 0.7 SE away");
    drive_close();
}

static const char OWN[] = "return { title = 'Mine',\n"
                          "{ run = { 'read', 'quiz.csv' }, view = 'totals', text = [[\nTwo lines\nstay "
                          "two.\n- a point\n2. another]],\n"
                          "  question = 'How <many>?', answer = 3, tolerance = 0.5, why = 'Count them.' },\n"
                          "{ test = ogive.cat_start('bank.csv', { first_item = 'hard' }), text = "
                          "string.rep('Line\\n', 12) .. 'End' } }";

static void write_own_lesson(void)
{
    CHECK(chdir(test_folder()) == 0 && g_mkdir_with_parents(".config/ogive/lessons", 0700) == 0);
    test_file(".config/ogive/lessons/mine.lua", OWN);
    test_file(".config/ogive/lessons/quiz.csv", "a,b,c\n1,0,1\n0,0,1\n1,1,1\n0,1,0\n0,0,0\n");
    test_file(".config/ogive/lessons/bank.csv", "item,a,b,text\neasy,1,0,Easy?\nhard,1,2,Hard?\n");
}

THREADED_TEST(a_teachers_lesson_is_listed_finds_its_files_and_checks_an_answer)
{
    write_own_lesson();
    CHECK_CONTAINS(test_shell("ogive lesson").out, "mine         Mine");
    drive_open(100, 30, NULL);
    drive_press("L m i n e Enter");
    CHECK(g_regex_match_simple("Two lines +│\n│ stay two. +│\n│ • a point +│\n│ 2. another",
                               drive_await("[Totals]"), 0, 0));
    drive_press("A 5 Enter");
    CHECK_LACKS(drive_screen(), "Count them");
    drive_press("A 3 . 2 Enter");
    CHECK_CONTAINS(drive_screen(), "Right: 3. Count them.");
    drive_press("]");
    CHECK_CONTAINS(drive_await("Hard?"), "shows more");
    drive_press("]");
    CHECK_CONTAINS(drive_screen(), "│ End");
    drive_close();
}

THREADED_TEST(the_first_screen_offers_the_lessons)
{
    drive_open(80, 24, NULL);
    drive_await("New here? L has lessons");
    drive_press("L Enter");
    drive_await("Item curves, 1 of");
    drive_close();
}

TEST(a_faulty_page_is_named)
{
    const char *const faults[][2] = {
        {"{ text = 'x', pane = 'Nowhere' }", "page 2: its pane must be"},
        {"{ text = 'x', run = { 'fit', 'lsat7', { modle = 1 } } }", "did you mean"},
        {"{ text = 'x', question = 'q', options = { 'yes', 'no' }, answer = 'maybe' }",
         "none of its options"},
        {"{ text = 'x', view = 'races' }", "page 2: its view must be"},
    };
    for (size_t f = 0; f < G_N_ELEMENTS(faults); f++) {
        struct error error;
        g_autofree char *code = g_strdup_printf("return { { text = 'ok' }, %s }", faults[f][0]);
        CHECK(!lesson_load(test_file("faulty.lua", code), &error));
        CHECK_CONTAINS(error.message, faults[f][1]);
    }
}

static const char ANN[] =
    "return ogive.cat_start('bank_teaching', { seed = 1, replay = { 'q28=1', 'q38=1', 'q41=0' } })";

TEST(a_lesson_and_a_test_print_as_handouts)
{
    write_own_lesson();
    test_file("ann.lua", ANN);
    const char *page = test_shell("ogive lesson mine --handout mine.html && cat mine.html").out;
    CHECK_CONTAINS(page, "<p>stay two.</p>\n<ul>\n<li>a point</li>\n</ul>\n<ol>");
    CHECK(strstr(page, "How &lt;many&gt;?") && strstr(strstr(page, "Answers</h2>"), "Count them."));
    CHECK(strstr(page, "alt=\"Total") && strstr(page, "alt=\"Posterior"));
    page = test_shell("ogive lesson ann.lua --handout=ann.html && cat ann.html").out;
    CHECK(strstr(page, "alt=\"Estimate after each item") && strstr(page, "A ball&apos;s radius doubles"));
    CHECK(test_shell("ogive lesson ann.lua --handout ann.lua").status == 2);
}

/* Played, this replay would last 29 s. */
TEST(a_handout_does_not_wait_for_a_replay)
{
    test_file("again.lua", "return { title = 'Again', { text = 'Watch.', view = 'trace replay',\n"
                           "run = { 'mcmc', 'lsat7', { warmup = 100, draws = 190, seed = 1 } } } }");
    gint64 start = g_get_monotonic_time();
    const char *page =
        test_shell("cd %s && ogive lesson again.lua --handout again.html && cat again.html", test_folder())
            .out;
    CHECK(strstr(page, ": trace\""));
    CHECK(g_get_monotonic_time() - start < 25 * G_TIME_SPAN_SECOND);
}

THREADED_TEST(a_class_is_gathered_without_running_what_students_hand_in)
{
    CHECK(chdir(test_folder()) == 0 && g_mkdir_with_parents("class", 0700) == 0);
    test_file("class/ann.lua", ANN);
    test_file("class/bo.lua",
              "return ogive.cat_start('bank_teaching', { rule = 'rule.lua', replay = { 'q28=0' } })");
    test_file("class/rule.lua", "io.open('ran', 'w') return function() return 1 end");
    test_file("class/stuck.lua", "while true do end");
    drive_open(120, 35, NULL);
    drive_press("6");
    drive_await("Item 1:");
    drive_press("C c l a s s Enter");
    const char *screen = drive_await("Everyone's estimate");
    CHECK_CONTAINS(screen, "2 students, who between them saw 3 items.");
    CHECK(g_regex_match_simple("ann +3 +2 +0.5", screen, 0, 0) &&
          g_regex_match_simple("q28 +2 +0.500", screen, 0, 0));
    CHECK(strstr(screen, "Left out class/rule.lua") && strstr(screen, "Left out class/stuck.lua") &&
          !g_file_test("ran", G_FILE_TEST_EXISTS));
    drive_press("j Enter");
    drive_await("Debrief: scored 0 of 1");
    drive_press("Backspace");
    CHECK_CONTAINS(drive_screen(), "Everyone's estimate");
    drive_close();
}
