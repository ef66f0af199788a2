#include "support/test.h"

static struct outcome run(const char *code)
{
    struct outcome outcome = test_shell("ogive run %s", test_file("jobs.lua", code));
    if (outcome.status != 0)
        FAIL("%s", outcome.err);
    return outcome;
}

THREADED_TEST(a_job_gives_the_result_that_a_call_would)
{
    run("local options = { model = '2pl', seed = 1 }\n"
        "local a, b = ogive.start('fit', 'lsat7', options), ogive.start(ogive.describe, 'lsat7')\n"
        "assert(ogive.jobs()[1] == a and ogive.job(b.name) == b and a ~= b)\n"
        "assert(a:wait() == ogive.last and a.state == 'done' and a.progress == 1)\n"
        "assert(a:wait().loglik == ogive.fit('lsat7', options).loglik)\n"
        "assert(b:wait().items == 5 and #ogive.jobs() == 0)\n");
}

THREADED_TEST(a_job_is_paused_and_stopped_and_says_that_it_is_unfinished)
{
    struct outcome stopped = run("local job = ogive.start('mcmc', 'lsat7', { draws = 1000000, seed = 1 })\n"
                                 "repeat assert(not job:wait(0.01)) until job.seconds > 0\n"
                                 "assert(job:pause().state == 'paused' and not pcall(job.wait, job))\n"
                                 "assert(job:resume():pace(5).state == 'running')\n"
                                 "local kept = job:stop()\n"
                                 "assert(job.state == 'stopped' and (not kept or kept.caution))\n"
                                 "ogive.start('mcmc', 'lsat7', { draws = 1000000 })\n");
    CHECK_CONTAINS(stopped.err, "Lua ended with jobs still running");
}

THREADED_TEST(a_bad_job_fails_where_it_is_started_or_waited_for)
{
    const char *out = run("print(pcall(ogive.start, 'fit', 'lsat7', { modle = '2pl' }))\n"
                          "print(pcall(ogive.start, 'lsat7'))\n"
                          "print(pcall(ogive.start, 'cat', 'bank_teaching', { rule = os.time }))\n"
                          "local job = ogive.start('fit', 'absent.csv')\n"
                          "assert(not pcall(job.wait, job))\n"
                          "print(job.state, job.error:match('absent.csv'))\n")
                          .out;
    CHECK_CONTAINS(out, "did you mean \"model\"?");
    CHECK_CONTAINS(out, "start needs an operation first");
    CHECK_CONTAINS(out, "cannot run in the background");
    CHECK_CONTAINS(out, "failed\tabsent.csv\n");
}
