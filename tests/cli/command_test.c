#include "cli/command.h"
#include "support/counting.h"
#include "support/test.h"

#include <fcntl.h>
#include <unistd.h>

/* Runs `ogive count ...` in this process. Both of its streams end up in `out`. */
static struct outcome count(const char *line)
{
    g_auto(GStrv) arguments = g_strsplit(line, " ", -1);
    const char *path = test_file("printed", "");
    int printed = open(path, O_WRONLY), errors = dup(STDERR_FILENO);
    dup2(printed, STDOUT_FILENO);
    dup2(printed, STDERR_FILENO);
    int status = command_run(&counting_operation, arguments);
    dup2(errors, STDERR_FILENO);
    return (struct outcome){status, .out = test_shell("cat %s", path).out};
}

TEST(a_result_with_a_caution_is_printed_marked_and_exits_3)
{
    struct outcome run = count("--doubt x --up-to 4 --format csv");
    CHECK_TEXT(run.out, "reached,caution\n4,It is in doubt.\nogive: caution: It is in doubt.\n");
    CHECK(run.status == 3);
    CHECK(count("x --doubt false --up-to 4").status == 0);
}

THREADED_TEST(an_interrupt_prints_what_there_is_and_exits_130)
{
    struct outcome run = count("x --title ^C");
    CHECK_CONTAINS(run.out, "A count\nCAUTION: It was stopped.\n  counted ");
    CHECK(run.status == 130);
}
