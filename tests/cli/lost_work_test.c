/* Work outlives other runs, signals and network shares. */
#include "support/test.h"

#include <unistd.h>

#define AWAIT "await() { n=0; until eval \"$1\" || [ $((n += 1)) = 1000 ]; do sleep 0.05; done; }; "
#define SIX_SAVES                                                                                            \
    "for n in 1 2 3 4 5 6; do ogive describe lsat7 --min-answers $((n %% 5 + 1)) --save w.ogive >/dev/null " \
    "& done; wait; ogive show w.ogive --format csv | grep -c describe"
#define ON_SMB "export LD_PRELOAD=~/smb.so ASAN_OPTIONS=verify_asan_link_order=0; "

TEST(saves_to_one_workspace_at_once_all_keep_their_results)
{
    CHECK_TEXT(test_shell("cd; " SIX_SAVES "; ogive journal w.ogive | grep -c describe; ls -A").out,
               "6\n6\nw.ogive\n");
}

/* The first run has opened the workspace by the time that it reads its data from the pipe. */
TEST(a_save_joins_what_was_saved_while_it_ran_without_copying_its_inputs)
{
    struct outcome run =
        test_shell("cd; mkfifo pipe; ogive describe lsat7 --table responses --output d.csv; ogive fit lsat7 "
                   "--save w.ogive >/dev/null;"
                   "ogive score pipe --bank w.ogive:m1 --save w.ogive >/dev/null &"
                   "{ ogive fit lsat7 --model 2pl --save w.ogive >/dev/null; cat d.csv; } >pipe; wait;"
                   "ogive show w.ogive --format csv | cut -d, -f2 | xargs; grep -ao work/search/estimates "
                   "w.ogive | wc -l");
    CHECK_TEXT(run.out, "operation fit fit score\n2\n");
}

TEST(work_that_cannot_be_saved_where_it_was_meant_to_be_is_kept)
{
    struct outcome run = test_shell(
        "cd; echo a,b >taken.ogive; ogive -e 'fit = ogive.fit(\"lsat7\") ogive.save(\"taken.ogive\")';"
        "ogive show .local/state/ogive/autosave/*.ogive --format csv");
    CHECK_CONTAINS(run.err, "The work was saved in");
    CHECK_CONTAINS(run.out, "fit,fit,done");
}

/* Each run is signalled once it has used half a second of processor time. */
TEST(sigterm_and_sighup_save_a_shell_run)
{
    struct outcome run = test_shell(
        "cd; " AWAIT "for signal in TERM HUP; do"
        " env --default-signal ogive mcmc lsat7 --seed 1 --chains 1 --warmup 20 --draws 1000000 --save "
        "$signal.ogive >/dev/null &"
        " await '[ $(cut -d\" \" -f14 /proc/$!/stat) -ge 50 ]'; kill -$signal $!; wait $!; echo $?;"
        " ogive show $signal.ogive --format csv | grep -c m1,mcmc; done");
    CHECK_TEXT(run.out, "143\n1\n129\n1\n");
}

TEST(a_terminated_script_keeps_its_results_and_what_it_wrote)
{
    test_file("job.lua", "local fit = ogive.fit('lsat7') io.open('log', 'w'):write('fitted')\n"
                         "if ... == 'loop' then while true do end end\n"
                         "ogive.mcmc('lsat7', { seed = 1, chains = 1, warmup = 20, draws = 1000000 })\n");
    static const char RUN[] =
        "cd; " AWAIT "rm -rf .local log; env --default-signal ogive run job.lua %s &"
        "await '[ $(cut -d\" \" -f14 /proc/$!/stat) -ge 50 ]'; kill -%s $!; wait $!; echo $? $(cat log)"
        " $(ogive show .local/state/ogive/autosave/*.ogive --format csv | sed 1d | cut -d, -f1,2)";
    CHECK_TEXT(test_shell(RUN, "loop", "TERM").out, "143 fitted fit,fit last,fit\n");
    CHECK_TEXT(test_shell(RUN, "sample", "HUP").out, "129 fitted fit,fit last,mcmc\n");
    CHECK_TEXT(test_shell(RUN, "sample", "INT").out, "130 fitted\n");
}

TEST(a_terminated_script_that_is_stuck_keeps_its_slow_results)
{
    test_file(
        "job.lua",
        "os.execute('sleep 1.1') local data = ogive.read('lsat7') io.open('stuck', 'w') io.open('pipe')");
    struct outcome run = test_shell(
        "cd; " AWAIT "mkfifo pipe; ogive run job.lua & await '[ -e stuck ]'; kill $!; wait $!; echo $?;"
        "ogive show .local/state/ogive/autosave/*.ogive --format csv");
    CHECK_CONTAINS(run.out, "143\n");
    CHECK_CONTAINS(run.out, "last,read,done");
}

TEST(the_repl_saves_its_results_when_its_terminal_goes_or_it_is_terminated)
{
    test_file("typed", "fits = { ogive.fit('lsat7') } ogive.read('lsat7') io.open('ready', 'w')\n");
    const char *const endings[] = {"tmux kill-server", "kill $(cat pid)"};
    for (size_t e = 0; e < G_N_ELEMENTS(endings); e++) {
        struct outcome run = test_shell(
            "cd; " AWAIT "rm -rf ready .local; tmux() { command tmux -S socket%zu \"$@\"; };"
            "tmux new-session -d 'echo $$ >pid; exec ogive repl'; tmux load-buffer typed; tmux paste-buffer;"
            "await '[ -e ready ]'; %s; await 'ls .local/state/ogive/autosave/*.ogive >/dev/null';"
            "ogive show .local/state/ogive/autosave/*.ogive --format csv",
            e, endings[e]);
        CHECK_CONTAINS(run.out, "fits_1,fit,done");
    }
}

TEST(a_second_interrupt_of_a_piped_repl_saves_tables_of_results)
{
    test_file(
        "typed",
        "fits = { rasch = ogive.fit('lsat7') } ogive.read('lsat7')\nio.open('stuck', 'w') io.open('pipe')\n");
    struct outcome run = test_shell("cd; " AWAIT "mkfifo pipe; ogive repl <typed & await '[ -e stuck ]';"
                                    "kill -INT $!; sleep 0.6; kill -INT $!; wait $!; echo $?;"
                                    "ogive show .local/state/ogive/autosave/*.ogive --format csv");
    CHECK_CONTAINS(run.out, "130\n");
    CHECK_CONTAINS(run.out, "fits_rasch,fit,done");
}

TEST(a_script_saves_the_results_in_its_tables)
{
    CHECK_TEXT(test_shell("cd; ogive -e 'local all = { [\"2pl\"] = { ogive.fit(\"lsat7\") } } all.all = all "
                          "all_2pl_1 = ogive.read(\"lsat7\") ogive.save(\"w.ogive\") ogive.save(\"w.ogive\", "
                          "{ results = { old = ogive.open(\"w.ogive\") } })'; ogive show w.ogive --format "
                          "csv | cut -d, -f1,2")
                   .out,
               "name,operation\nold_all_2pl_1,read\nold_all_2pl_1_2,fit\n");
}

TEST(a_saved_figure_is_drawn_again_as_it_was)
{
    struct outcome run =
        test_shell("cd; ogive plot lsat7 --picture curve --row item1,item2 --title Two --x-marks 1 --width 5 "
                   "--output a.png --save w.ogive &&"
                   "ogive show w.ogive:m1 --output b.png && ogive plot w.ogive --output c.png && cmp a.png "
                   "b.png && cmp a.png c.png &&"
                   "ogive report w.ogive --output r.html && ogive plot w.ogive:m1 --title Other");
    CHECK_CONTAINS(run.out, "Other");
    CHECK_CONTAINS(run.out, "item2");
}

TEST(a_replayed_journal_says_which_file_has_changed)
{
    test_file("exam.csv", "q1,q2,q3\nA,B,A\nB,B,C\nA,C,C\n");
    test_file("key.csv", "q1,q2,q3\nA,B,C\n");
    struct outcome same = test_shell("cd; ogive describe exam.csv --key key.csv --save w.ogive; ogive "
                                     "journal w.ogive >j.lua; ogive run j.lua");
    CHECK(same.status == 0 && !strstr(same.err, "has changed"));
    struct outcome changed = test_shell("cd; sed -i s/C/A/ key.csv; ogive run j.lua");
    CHECK_CONTAINS(changed.err, "key.csv has changed since the journal was written");
    CHECK(!strstr(changed.err, "exam.csv has changed"));
}

static void build_smb_mock(void)
{
    CHECK_TEXT(test_shell("cc -D_GNU_SOURCE -shared -fPIC -o ~/smb.so tests/mocks/smb_share.c").err, "");
}

TEST(saving_works_on_an_smb_share)
{
    build_smb_mock();
    CHECK(test_shell("cd; " ON_SMB "flock locked sh -c 'echo text >locked'").status != 0);
    CHECK_TEXT(test_shell("cd; " ON_SMB SIX_SAVES).out, "6\n");
}

TEST(unsaved_work_is_kept_on_an_smb_share)
{
    build_smb_mock();
    struct outcome run = test_shell(ON_SMB "/proc/%d/exe cut_off_is_offered", getpid());
    CHECK(run.status == 0 && !g_str_has_prefix(run.out, "0 passed"));
}
