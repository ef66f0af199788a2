#include "study/studies.h"
#include "support/drive.h"

/* Chance comes in from `prepare`, from Lua and from operations that are given no seed. */
static const char RECOVERY[] =
    "conditions = { persons = { 30, 40 }, kind = { 'a', 'b' } }, replications = 5,\n"
    "prepare = function(_, r) return { { item = 'x', b = r.normal() }, { item = 'y', b = r.normal() } } "
    "end,\n"
    "replicate = function(c, r, bank)\n"
    "  local function total() return ogive.simulate(bank, { persons = c.persons }).seed end\n"
    "  return { estimate = math.random(), first = total(), second = total(), b = bank[1].b,\n"
    "           shared = r.seed_for('people', r.number) } end,\n"
    "tables = { { name = 't', columns = { 'mean', 'sd(first)' } } }";

static void check_same(const struct table *a, const struct table *b)
{
    CHECK(a->rows == b->rows && a->rows > 0 && a->columns == b->columns);
    for (size_t c = 0; c < a->columns; c++)
        for (size_t row = 0; a->column[c]->numbers && row < a->rows; row++)
            CHECK_NEAR(a->column[c]->numbers[row], b->column[c]->numbers[row], 0);
}

static bool has_note(const struct result *result, const char *part)
{
    for (size_t n = 0; n < result->notes->len; n++)
        if (strstr(result->notes->pdata[n], part))
            return true;
    return false;
}

THREADED_TEST(threads_shards_and_resuming_change_no_digit)
{
    write_study(RECOVERY);
    struct result *alone = run_study("threads=1 folder=alone");
    run_study("shard=3/3 threads=2");
    run_study("shard=1/3");
    struct result *partial = run_study("collect=true");
    CHECK_TEXT(table_text(partial->summary, "missing_parts", 0), "2");
    CHECK_CONTAINS(partial->caution, "7 of 20 replications are missing");
    run_study("shard=2/3");
    run_study("only=kind=b replications=2 folder=pieces");
    struct result *others[] = {run_study("collect=true"), run_study("threads=4 folder=pieces")};
    CHECK(has_note(others[1], "4 replications came from earlier runs"));
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        CHECK(!others[i]->caution);
        check_same(table_in(alone, "t"), table_in(others[i], "t"));
        check_same(table_in(alone, "replications"), table_in(others[i], "replications"));
    }
}

TEST(seeds_differ_where_they_should_and_agree_where_asked)
{
    write_study(RECOVERY);
    const struct table *rows = table_in(run_study(""), "replications");
    for (size_t i = 0; i < rows->rows; i++)
        for (size_t k = 0; k < rows->rows; k++) {
            CHECK((table_number(rows, "estimate", i) == table_number(rows, "estimate", k)) == (i == k));
            CHECK((table_number(rows, "first", i) == table_number(rows, "first", k)) == (i == k));
            CHECK(table_number(rows, "first", i) != table_number(rows, "second", k));
            CHECK(table_number(rows, "b", i) == table_number(rows, "b", k));
            CHECK((table_number(rows, "shared", i) == table_number(rows, "shared", k)) ==
                  (table_number(rows, "replication", i) == table_number(rows, "replication", k)));
        }
    const struct table *other = table_in(run_study("seed=2"), "replications");
    CHECK(table_number(other, "estimate", 0) != table_number(rows, "estimate", 0));
    CHECK(table_number(other, "b", 0) != table_number(rows, "b", 0));
}

static double mean_of(const char *options)
{
    return number_in(run_study(options), "t", "mean", 0);
}

#define MEAN_OF(expression)                                                                                  \
    "replications = 2, quick = {}, replicate = function(_, r) return { estimate = " expression " } end,\n"   \
    "tables = { { name = 't', columns = 'mean' } }"

TEST(replications_of_another_version_are_taken_only_on_request)
{
    write_study(MEAN_OF("1"));
    CHECK(mean_of("") == 1);
    write_study(MEAN_OF("r.quick and 5 or 3"));
    CHECK(mean_of("reuse=true replications=4") == 2);
    CHECK(mean_of("replications=4") == 3);
    CHECK(has_note(run_study(""), "which were not used"));
    CHECK(mean_of("quick=true reuse=true") == 5);
    CHECK(!has_note(run_study("fresh=true"), "replications"));
}

TEST(an_edited_input_makes_another_version)
{
    write_study(MEAN_OF("dofile('k.lua') + ogive.bank('bank.csv'):table('bank')[1].b"));
    test_file("k.lua", "return 10");
    test_file("bank.csv", "item,b\nx,1\n");
    CHECK(mean_of("") == 11);
    test_file("bank.csv", "item,b\nx,2\n");
    CHECK(mean_of("") == 12);
    test_file("k.lua", "return 20");
    CHECK(mean_of("") == 22);
    CHECK(has_note(run_study(""), "2 replications came from earlier runs"));
}

TEST(an_edited_key_or_workspace_makes_another_version)
{
    write_study(MEAN_OF("ogive.describe('d.csv', { key = 'key.csv' }):table('items')[1].mean + "
                        "ogive.open('w.ogive').d.items"));
    static const char save[] =
        "ogive -e 'd = ogive.read(\"%s\") ogive.save(\"w.ogive\", { replace = true })'";
    test_file("d.csv", "q1,q2\nA,A\nB,B\nB,A\nB,B\n");
    test_file("key.csv", "item,key\nq1,A\nq2,A\n");
    CHECK(test_shell(save, "lsat7").status == 0);
    CHECK(mean_of("") == 5.25);
    test_file("key.csv", "item,key\nq1,B\nq2,A\n");
    CHECK(mean_of("") == 5.75);
    CHECK(test_shell(save, "icar16").status == 0);
    CHECK(mean_of("") == 16.75);
}

TEST(a_log_cut_or_damaged_anywhere_loses_only_what_it_must)
{
    write_study(MEAN_OF("r.normal()"));
    double wanted = mean_of("threads=1");
    g_autofree char *path = g_strchomp(g_strdup(test_shell("ls s.study/*.log").out)), *bytes = NULL;
    size_t size;
    CHECK(g_file_get_contents(path, &bytes, &size, NULL));
    for (size_t at = 0; at < size; at += 5) {
        CHECK(g_file_set_contents_full(path, bytes, (gssize)at, G_FILE_SET_CONTENTS_CONSISTENT, 0666, NULL));
        CHECK(summary_of(run_study("collect=true"), "finished") == (at >= size / 2));
        bytes[at] ^= 0x40;
        CHECK(
            g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_CONSISTENT, 0666, NULL));
        CHECK(summary_of(run_study("collect=true"), "finished") < 2);
        bytes[at] ^= 0x40;
    }
    CHECK(mean_of("") == wanted);
}

TEST(a_killed_or_interrupted_study_resumes)
{
    write_study("replications = 9, replicate = function(_, r)\n"
                "  local signal = r.number == tonumber(os.getenv('AT')) and os.getenv('SIGNAL')\n"
                "  if signal then io.popen('kill -' .. signal .. ' $PPID'):close(); while true do end end\n"
                "  return { estimate = r.number } end,\n"
                "tables = { { name = 't', columns = 'mean' } }");
    CHECK(test_shell("AT=4 SIGNAL=KILL ogive study s.lua --threads 1").status == 137);
    struct outcome stopped = test_shell("AT=7 SIGNAL=INT ogive study s.lua --threads 1");
    CHECK(stopped.status == 130);
    CHECK_CONTAINS(stopped.err, "3 replications came from earlier runs");
    CHECK_CONTAINS(stopped.out, "Incomplete: 3 of 9");
    CHECK(test_shell("ogive study s.lua --collect").status == 3);
    struct outcome resumed = test_shell("AT=1 SIGNAL=KILL ogive study s.lua --table t --format csv");
    CHECK(resumed.status == 0);
    CHECK_CONTAINS(resumed.out, "\n5,");
}

TEST(failed_and_unconverged_replications_are_counted_and_shown)
{
    write_study("conditions = { n = { 1, 2 } }, replications = 6, replicate = function(c, r)\n"
                "  if c.n == 2 and r.number == 1 then ogive.fit('no such file.csv') end\n"
                "  if c.n == 2 and r.number == 2 then r.fail('no luck') end\n"
                "  if c.n == 2 and r.number == 3 then ogive.mcmc('lsat7', { warmup = 0, draws = 4 }) end\n"
                "  if c.n == 2 and r.number == 4 then r.caution('doubtful') end\n"
                "  pcall(ogive.fit, 'no such file.csv')\n"
                "  return { estimate = r.number } end,\n"
                "tables = { { name = 't', columns = 'mean' },\n"
                "           { name = 'sure', columns = 'mean', where = { converged = true } } }");
    struct result *result = run_study("");
    CHECK(summary_of(result, "failed") == 2 && summary_of(result, "unconverged") == 2);
    CHECK(number_in(result, "t", "mean", 1) == 4.5 && number_in(result, "sure", "mean", 1) == 5.5);
    CHECK(number_in(result, "t", "failed", 0) == 0 && number_in(result, "t", "failed", 1) == 2);
    CHECK(number_in(result, "t", "unconverged", 0) == 0 && number_in(result, "t", "unconverged", 1) == 2);
    CHECK(table_in(result, "problems")->rows == 4 && table_in(result, "replications")->rows == 12);
    CHECK_CONTAINS(text_in(result, "problems", "reason", 1), "s.lua:4: no luck");
    struct outcome shell = test_shell("ogive study s.lua");
    CHECK(shell.status == 0);
    CHECK_CONTAINS(shell.out, "CAUTION: 2 of 12 replications did not converge");
}

TEST(an_error_names_its_replication_and_how_to_run_it_alone)
{
    write_study("conditions = { label = { 'it\\'s, b' } }, replications = 9, replicate = function(c, r)\n"
                "  if r.number == 4 then print('seed', r.seed); return c.absent.field end end");
    struct outcome failed = test_shell("ogive study s.lua --threads 1");
    CHECK(failed.status == 1);
    CHECK_CONTAINS(failed.err, "replication 4 of condition label=it's\\, b (seed ");
    CHECK_CONTAINS(failed.err, "s.lua:3: attempt to index");
    CHECK_CONTAINS(failed.err, "3 finished replications");
    const char *command = strstr(failed.err, "ogive study"), *seed = strstr(failed.err, "(seed ") + 6;
    struct outcome again = test_shell("%.*s", (int)strcspn(command, "\n"), command);
    g_autofree char *digits = g_strndup(seed, strcspn(seed, ")"));
    CHECK_CONTAINS(strstr(again.err, "It printed"), digits);
    CHECK_CONTAINS(test_shell("ogive study s.lua --keep-going").err, "1 of 9 replications failed");
}

TEST(quick_only_and_replications_choose_the_work)
{
    write_study(
        "conditions = { { n = { 1, 2 }, d = { 0.5, 1 } }, { n = 3, replications = 7 },\n"
        "               { case = true, replications = 1, replicate = function() return { x = 9 } end } },\n"
        "replications = 10, replicate = function() end,\n"
        "tables = { { name = 'cases', by = {}, where = { case = true }, columns = 'mean(x)' } }");
    static const struct {
        const char *options;
        double replications;
    } cases[] = {{"", 48},          {"quick=true", 26},   {"replications=2", 11},
                 {"only=cases", 1}, {"only=n=1,n=3", 27}, {"only=n=2,d=1.0", 10}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        CHECK_NEAR(summary_of(run_study(cases[i].options), "finished"), cases[i].replications, 0);
    CHECK(number_in(run_study(""), "cases", "mean_x", 0) == 9);
    CHECK_CONTAINS(objection("study", "s.lua", NULL, "only=n=4"), "n has no level 4. It has: 1, 2, 3.");
    CHECK_CONTAINS(objection("study", "s.lua", NULL, "shard=0/2"), "K from 1 to N");
    CHECK_CONTAINS(objection("study", "s.lua", NULL, "shard=1/2 fresh=true"), "do not go together");
    CHECK_CONTAINS(objection("study", "s.lua", NULL, "only=n=1 fresh=true"), "do not go together");
    CHECK_CONTAINS(objection("study", "s.lua", NULL, "folder=s.lua/x"), "cannot be kept in s.lua/x");
}

TEST(a_faulty_study_is_told_what_is_wrong)
{
#define RUNS "replicate = function() end, "
    static const char *const cases[][2] = {
        {"replicatoins = 3", "cannot have the field replicatoins"},
        {"", "needs a function replicate"},
        {"x = = 1", "s.lua:2:"},
        {RUNS "replications = 2.5", "whole number"},
        {RUNS "conditions = { n = { 1, 1.0 } }", "n=1 is listed twice"},
        {RUNS "conditions = { n = { {}, {} } }", "levels of n"},
        {RUNS "tables = { name = 't' }", "tables is a list"},
        {RUNS "tables = { { columns = 'rsme' } }", "no statistic rsme"},
        {RUNS "tables = { { columns = { 'mean', 'mean' } } }", "two columns named mean"},
        {RUNS "tables = { { columns = 'mean', paper = 'n mean\\n1 2' } }", "paper has n"},
        {RUNS "tables = { { name = 't', by = 'x', columns = 'mean' } },"
              "figures = { { table = 't', x = 'x', y = 'mean', kind = 'pie' } }",
         "in figure figure1"},
        {"replicate = function() return 3 end", "A row is a record"},
        {"replicate = function() return { x = { a = 1 } } end", "x holds a record"},
        {"replicate = function() return { x = print } end", "x holds a function"},
        {"replicate = function() ogive.fit('lsat7', { modle = 1 }) end", "did you mean \"model\""},
        {"replicate = function() os.exit(0) end", "cannot end the program"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_study(cases[i][0]);
        CHECK_CONTAINS(objection("study", "s.lua", NULL, ""), cases[i][1]);
    }
}

TEST(every_bundled_study_is_listed_with_its_title)
{
    struct outcome listed = test_shell("ogive study --format csv");
    CHECK(listed.status == 0);
    CHECK_CONTAINS(listed.out, "\nhigher-order-mixture,");
    CHECK_LACKS(listed.out, ".lua");
    CHECK_CONTAINS(test_shell("ogive -e 'print(ogive.study():table(\"studies\"))'").out,
                   "higher-order-mixture");
}

THREADED_TEST(the_workbench_shows_tables_while_a_study_runs)
{
    write_study("replications = 9, replicate = function(_, r)\n"
                "  while r.number > 3 do end\n"
                "  return { estimate = r.number + 0.125 } end,\n"
                "tables = { { name = 't', columns = 'mean' } }");
    drive_open(80, 24, NULL);
    entry_release(
        session_start(drive_session(), request_with("study", "s.lua", NULL, "threads=2"), "a test"));
    drive_press("3");
    drive_await("2.125");
    drive_await("3 of 9 replications, 0 unconverged");
    session_stop_all(drive_session());
    drive_await("seed");
    drive_await("2.125");
    drive_close();
    CHECK(summary_of(run_study("collect=true"), "finished") == 3);
}
