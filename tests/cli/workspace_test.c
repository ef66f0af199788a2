#include "support/test.h"

static const char *output_of(const char *command)
{
    struct outcome outcome = test_shell("cd %s && %s", test_folder(), command);
    if (outcome.status != 0 && outcome.status != 3)
        FAIL("%s:\n%s", command, outcome.err);
    return outcome.out;
}

TEST(workspace_carries_a_run_from_one_command_to_the_next)
{
    output_of("ogive mcmc lsat7 --seed 2 --chains 2 --warmup 20 --draws 10 --save w.ogive");
    output_of("ogive extend w.ogive:m1 --draws 5 --save w.ogive");
    const char *whole =
        output_of("ogive mcmc lsat7 --seed 2 --chains 2 --warmup 20 --draws 15 --table draws --format csv");
    CHECK_TEXT(output_of("ogive show w.ogive:m2 --table draws --format csv"), whole);
    CHECK_CONTAINS(output_of("ogive show w.ogive --format csv"), "m2,extend,caution,");
    CHECK_TEXT(
        output_of(
            "{ ogive journal w.ogive; echo 'm2:write(\"-\", { table = \"draws\", format = \"csv\" })'; } "
            "| ogive run -"),
        whole);
    CHECK_CONTAINS(output_of("ogive score lsat7 --bank w.ogive:m2 --format json"), "reliability");
    CHECK_CONTAINS(test_shell("ogive fit %s/w.ogive", test_folder()).err, "w.ogive:d1");
    CHECK_CONTAINS(test_shell("ogive show %s/w.ogive:m9", test_folder()).err, "There is no result");
}

TEST(workspace_fits_are_compared_by_name)
{
    output_of("ogive fit lsat7 --save w.ogive && ogive fit lsat7 --model 2pl --save w.ogive");
    CHECK_CONTAINS(output_of("ogive compare w.ogive:m1 w.ogive:m2 --table tests --format csv"),
                   "w.ogive:m1,w.ogive:m2,12.19");
    CHECK_CONTAINS(test_shell("ogive compare %s/w.ogive:m1 lsat7", test_folder()).err, "lsat7 is no fit");
}

TEST(workspace_from_a_script_holds_its_variables)
{
    output_of("ogive -e 'data = ogive.read{ a = {1, 0, 1}, b = {0, 0, 1} } local fit = ogive.fit(\"lsat7\") "
              "local test = ogive.cat_start(fit):answer(1):answer(0) ogive.save(\"w.ogive\")'");
    CHECK_TEXT(output_of("ogive -e 'w = ogive.open(\"w.ogive\") print(w.data.persons, w.fit.parameters, "
                         "w.test:answer(1).length) ogive.save(\"w.ogive\", { results = w })'"),
               "3\t6\t3\n");
    struct outcome stranger =
        test_shell("ogive -e 'd = ogive.read(\"lsat7\") ogive.save(\"%s/w.ogive\")'", test_folder());
    CHECK(stranger.status == 1);
    CHECK_CONTAINS(stranger.err, "replace = true");
    CHECK_TEXT(output_of("ogive -e 'print(ogive.open(\"w.ogive\").test.length)'"), "3\n");
}

TEST(a_second_interrupt_of_the_repl_saves_its_results)
{
    /* Opening a pipe that has no writer is one call into C, which no interrupt ends. */
    test_file("typed", "a = ogive.fit('lsat7')\n"
                       "b = ogive.fit('lsat7', { model = '2pl' }) ogive.read('icar16') io.open('stuck', 'w') "
                       "io.open('pipe')\n");
    struct outcome run =
        test_shell("cd; mkfifo pipe; tmux() { command tmux -S socket \"$@\"; };"
                   "await() { n=0; until [ -e $1 ] || [ $((n += 1)) = 100 ]; do [ -z \"$2\" ] || tmux "
                   "send-keys $2; sleep 0.4; done; };"
                   "tmux new-session -d 'trap : INT; ogive repl 2>said; echo $? >status; mv status ended';"
                   "tmux load-buffer typed; tmux paste-buffer; await stuck; await ended C-c; tmux "
                   "kill-server; cat ended;"
                   "ogive -e \"$(sed -n 's/.*have them back: //p' said) print(w.a.parameters, "
                   "w.b.parameters, w.last.items)\"");
    CHECK_TEXT(run.out, "130\n6\t10\t16\n");
}

TEST(workspace_results_never_write_over_the_files_behind_them)
{
    output_of("ogive describe lsat7 --table responses --output d.csv && ogive fit d.csv --save w.ogive && "
              "ogive show w.ogive:m1 --table bank --output b.csv");
    const char *before = output_of("cat d.csv b.csv");
    static const char *const commands[] = {
        "show w.ogive:m1 --output d.csv",
        "report w.ogive --output d.csv",
        "score lsat7 --bank w.ogive:m1 --output d.csv",
        "-e 'ogive.score(\"lsat7\", { bank = ogive.bank(\"b.csv\") }):write(\"b.csv\")'",
    };
    for (size_t c = 0; c < G_N_ELEMENTS(commands); c++)
        CHECK_CONTAINS(test_shell("cd %s && ogive %s", test_folder(), commands[c]).err, "is an input");
    CHECK_TEXT(output_of("cat d.csv b.csv"), before);
}
