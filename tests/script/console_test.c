#include "script/completion.h"
#include "script/console.h"
#include "support/counting.h"
#include "support/test.h"

#include <unistd.h>

static struct session *session;
static struct console *console;
static GString *printed;

static void open_console(void)
{
    console = console_new(session = session_new());
    printed = g_string_new("");
}

static void close_console(void)
{
    console_free(console);
    session_free(session);
    g_string_free(printed, true);
}

static bool prepend(const struct console_line *line, G_GNUC_UNUSED void *context)
{
    g_string_prepend(g_string_prepend_c(printed, '\n'), line->text->str);
    return true;
}

static const char *transcript(void)
{
    g_string_truncate(printed, 0);
    console_visit(console, prepend, NULL);
    return printed->str;
}

static const char *settle(void)
{
    while (console_backlog(console) > 0)
        await_news(session);
    return transcript();
}

static const char *enter(const char *code)
{
    console_enter(console, code);
    return settle();
}

THREADED_TEST(the_panes_work_appears_as_code_and_its_names_are_globals)
{
    open_console();
    entry_release(session_start(
        session, counting_request("a", (const char *[]){"up_to", "5", "seed", "1", NULL}), "the Model pane"));
    CHECK_TEXT(enter("m1.counted, m2"), "-- from the Model pane\n"
                                        "> m1 = ogive.count(\"a\", { up_to = 5, seed = 1 })\n"
                                        "> m1.counted, m2\n"
                                        "5       nil\n");
    CHECK_CONTAINS(enter("local d = ogive.read('lsat7')"), "\nd1: lsat7: 1000 people");
    CHECK(g_str_has_suffix(enter("d == d1"), "\ntrue\n"));
    close_console();
}

THREADED_TEST(nothing_typed_by_accident_reaches_the_terminal_or_ends_the_program)
{
    static const char *const cases[][2] = {
        {"os.exit(1)", "error: os.exit ends the script but not the workbench"},
        {"io.read()", "no standard input"},
        {"dofile()", "no standard input"},
        {"ogive.read('-')", "no standard input"},
        {"for line in io.lines() do error(line) end return 'none'", "\nnone\n"},
        {"io.write('a', 1) io.stderr:write('b\\n')", "\na1b\n"},
        {"os.execute('echo out; echo err >&2; cat')", "\nout\nerr\ntrue"},
        {"error(setmetatable({}, { __tostring = function() return 'odd' end }))", "\nerror: odd\n"},
        {"local function f() return 1 + f() end f()", "stack overflow"},
        {"('x'):rep((1 << 31) - 1)", "not enough memory"},
        {"print, ipairs, type, table = nil", "> print"},
        {"{ kept }", "\n{ 42 }\n"},
    };
    open_console();
    enter("kept = 42");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        size_t before = strlen(transcript());
        CHECK_CONTAINS(enter(cases[i][0]) + before, cases[i][1]);
    }
    close_console();
}

static void await_line(const char *line)
{
    while (!strstr(transcript(), line))
        await_news(session);
}

THREADED_TEST(an_interrupt_stops_a_loop_drops_what_waits_and_leaves_lua_usable)
{
    open_console();
    console_enter(console, "print(6 * 7) while true do pcall(function() while true do end end) end");
    console_enter(console, "print('never')");
    await_line("\n42\n");
    console_interrupt(console);
    CHECK_CONTAINS(settle(), "stopped: ");
    CHECK(!strstr(enter("1 + 1"), "never"));
    CHECK(g_str_has_suffix(transcript(), "\n2\n"));
    console_enter(console, "print(7 * 7) repeat until false");
    await_line("\n49\n");
    close_console();
}

THREADED_TEST(no_line_runs_after_an_interrupt_even_where_pcall_caught_it)
{
    open_console();
    entry_release(session_start(session, counting_request("a", (const char *[]){NULL}), "test"));
    console_enter(console, "print(6 * 7) pcall(coroutine.wrap(function() return m1 end)) went_on = true");
    await_line("\n42\n");
    console_interrupt(console);
    settle();
    CHECK(g_str_has_suffix(enter("went_on"), "\nnil\n"));
    close_console();
}

THREADED_TEST(endless_output_keeps_only_its_end)
{
    open_console();
    const char *text = enter("for i = 1, 6000 do print(i) end");
    CHECK(g_str_has_prefix(text, "1001\n") && g_str_has_suffix(text, "\n6000\n"));
    close_console();
}

THREADED_TEST(completion_offers_what_fits_the_place)
{
    static const char *const cases[][2] = {
        {"ogi", "ogive"},
        {"x = ogive.des", "describe"},
        {"string.re", "rep|reverse"},
        {"print(exam.alp", "alpha"},
        {"d1:ta", "table"},
        {"exam:table(\"res", "responses\""},
        {"ogive.read('lsa", "lsat7'"},
        {"ogive.read(\"ma", "marks.csv\"|math_exam\""},
        {"dofile \"ma", "marks.csv\""},
        {"ogive.read(f(1, {}), { items = { 'a', '}' }, thr", "threads = "},
        {"exam:describe{ see", "seed = "},
        {"ogive.read(exam, { omitted = ", "\"missing\"|\"wrong\""},
        {"ogive.read(exam, { omitted = \"w", "wrong\""},
        {"ogive.read(exam, { items = { thr", ""},
        {"-- ogi", ""},
        {"exam:plot{ outp", "output = "},
        {"ogive.read('~/mar", "~/marks.csv'"},
        {"ogive.cat('bank_ti", "bank_timss'|bank_timss_rasch'"},
        {"ogive.cat(b, { rule = 'mf", "mfi'"},
        {"ogive.score(exam, { method = { 'wle', 'e", "eap'"},
        {"exam:fit{ exclude = { 'item1', 'item5", "item5'"},
        {"ogive.start(ogive.fit, d1, { items = 'item2", "item2'"},
        {"ogive.ui.th", "theme"},
        {"job:pa", "pace|pause"},
        {"help('wha", "what_if'"},
        {"ogive.start('mc", "mcmc'"},
        {"ogive.start('mcmc', exam, { cha", "chains = "},
        {"exam:write('a.csv', { table = 'res", "responses'"},
    };
    test_file("marks.csv", "");
    test_file("ma\"..os.exit()..\".csv", "");
    CHECK(chdir(test_folder()) == 0);
    open_console();
    enter("exam = ogive.read('lsat7') job = ogive.job('d1')");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct completion completion =
            completion_find(console_script(console), cases[i][0], strlen(cases[i][0]));
        g_ptr_array_add(completion.words, NULL);
        g_autofree char *words = g_strjoinv("|", (char **)completion.words->pdata);
        CHECK_TEXT(words, cases[i][1]);
        completion_clear(&completion);
    }
    close_console();
}
