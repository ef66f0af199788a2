#include "cat/rule.h"
#include "cli/command.h"
#include "ops/spell.h"
#include "support/test.h"

TEST(completion_offers_every_operation_and_option)
{
    const char *first = test_shell("echo; ogive --complete ''").out;
    for (const struct operation *const *operation = operations; *operation; operation++) {
        g_autofree char *line = g_strdup_printf("\n%s\t", (*operation)->name);
        CHECK_CONTAINS(first, line);
        const char *flags = test_shell("echo; ogive --complete %s --", (*operation)->name).out;
        const struct option *option;
        for (size_t i = 0; (option = command_option_at(*operation, i)); i++) {
            g_autoptr(GString) flag = g_string_new("\n");
            spell_flag(flag, option);
            CHECK_CONTAINS(flags, g_string_append_c(flag, '\t')->str);
        }
    }
}

TEST(help_and_completion_name_every_rule)
{
    const char *help = test_shell("ogive cat --help | sed -n '/--rule /,/How to/p' | tr -s ',; ' '\\n'").out;
    const char *offered = test_shell("echo; ogive --complete cat x --rule '' | cut -f 1").out;
    for (const struct cat_rule *const *rule = cat_rules; *rule; rule++) {
        g_autofree char *line = g_strdup_printf("\n%s\n", (*rule)->name);
        CHECK_CONTAINS(help, line);
        CHECK_CONTAINS(offered, line);
    }
}

TEST(completion_knows_what_each_place_takes)
{
    static const char *const cases[][2] = {
        {"fit x --structure hi", "higher-order "},
        {"fit x --model=gp", "--model=gpcm "},
        {"fit x --model rasch,2", "rasch,2pl "},
        {"fit x --seed ''", ""},
        {"fit x --output ''", ":files "},
        {"fit x --absent=", ""},
        {"score x --bank bank_te", "bank_teaching :files "},
        {"cat x --rule ne", "near_b :files "},
        {"cat_compare x --rules mfi,ra", "mfi,random :files "},
        {"fit lsa", "lsat7 :files "},
        {"lesson sto", "stopping :files "},
        {"study bif", "bifactor-cat :files "},
        {"help desc", "describe "},
        {"run ''", ":files "},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        CHECK_TEXT(test_shell("ogive --complete %s | cut -f 1 | tr '\\n' ' '", cases[i][0]).out, cases[i][1]);
}

/* Types a line with tabs in it into a real shell, where it ends up written to a file. */
static void check_shell(const char *shell, const char *setup)
{
    test_file("my exam.csv", "");
    test_file("setup", setup);
    struct outcome run = test_shell(
        "export scripts=$PWD/.make/completion; cd; tmux() { command tmux -S socket \"$@\"; };"
        "await() { n=0; until [ -s $1 ] || [ $((n += 1)) = 600 ]; do sleep 0.1; done; };"
        "tmux new-session -d -x 200 '%s'; tmux send-keys 'source ./setup; echo >ready' Enter; await ready;"
        "tmux send-keys 'ogive mcm' Tab 'my' Tab '--struc' Tab 'hi' Tab '--model=gp' Tab '--output=my' Tab "
        "C-a 'printf \"[%%s]\" ' C-e ' >line' Enter; await line; tmux kill-server; cat line",
        shell);
    CHECK_TEXT(run.out, "[ogive][mcmc][my exam.csv][--structure][higher-order][--model=gpcm]"
                        "[--output=my exam.csv]");
}

TEST(completion_works_in_bash)
{
    check_shell("bash --norc", ". $scripts/ogive.bash");
}

TEST(completion_works_in_zsh)
{
    check_shell("zsh -f",
                "cp $scripts/ogive.zsh _ogive; fpath+=(~); autoload compinit; compinit -u; bindkey -e");
}

TEST(completion_works_in_fish)
{
    check_shell("fish --no-config", "source $scripts/ogive.fish; set fish_autosuggestion_enabled 0");
}
