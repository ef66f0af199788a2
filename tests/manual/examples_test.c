/* `make examples` runs the whole manual. These check that it would notice a broken example. */
#include "support/test.h"

TEST(the_manual_s_examples_run_in_order_with_their_files_and_output)
{
    const char *page = test_file("good.7", ".EX \\\" file ~/sub/two.lua\nprint(1 + 1, \\(aqa\\-b\\(aq)\n.EE\n"
                                           ".EX \\\" sh\nogive run \\e\n  sub/two.lua\n.EE\n"
                                           ".EX \\\" output\n2  a\\-b\n.EE\n"
                                           ".EX \\\" lua\nd = ogive.describe(\"exam.csv\")\n.EE\n"
                                           ".EX \\\" lua\nprint(d.persons, 1, d.items)\n.EE\n"
                                           ".EX \\\" output\n600 ... 20\n.EE\n"
                                           ".EX \\\" sh slow\nfalse\n.EE\n");
    struct outcome run = test_shell("unset SLOW; tests/manual/run %s", page);
    CHECK_CONTAINS(run.out, "good.7:20: it is slow");
    CHECK_CONTAINS(run.out, "good.7: 6 passed, 0 failed");
    CHECK(run.status == 0);
}

TEST(a_broken_or_unmarked_example_in_the_manual_fails)
{
    const char *page = test_file("bad.md", "```sh\nogive fit lsat7 --modle 2pl\ntrue\n```\n"
                                           "```lua\nogive.fit('absent')\n```\n"
                                           "```output\nnever printed\n```\n"
                                           "```\nogive fit lsat7\n```\n"
                                           "```text\nogive fit lsat7\n```\n"
                                           "```terminal\nogive absent\n```\n"
                                           "```console\nogive.fit('absent')\n```\n"
                                           "```make\nmake absent\n```\n");
    struct outcome run = test_shell("tests/manual/run %s", page);
    CHECK_CONTAINS(run.out, "bad.md: 0 passed, 8 failed");
    CHECK(run.status == 1);
}

TEST(the_main_manual_page_names_every_command_and_it_and_the_readme_every_page)
{
    struct outcome absent = test_shell(
        "sed 's/\\\\-/-/g; s/\\\\f[BIRP]//g' man/ogive.1 >~/page;"
        "for word in $(ogive --complete '' | cut -f 1); do grep -qwe $word ~/page || echo $word; done;"
        "for page in man/ogive-*; do name=$(basename ${page%%.*});"
        "    grep -L $name ~/page README.md | sed \"s/^/$name in /\"; done");
    CHECK_TEXT(absent.out, "");
    CHECK_TEXT(absent.err, "");
}
