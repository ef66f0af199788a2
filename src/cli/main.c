#include "cli/command.h"
#include "cli/complete.h"
#include "cli/lessons.h"
#include "cli/scripting.h"
#include "cli/workspaces.h"
#include "data/catalog.h"
#include "script/definitions.h"
#include "store/help.h"
#include "term/signals.h"
#include "term/term.h"

#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char VERSION[] = "0.1.0";

static enum status print_version(G_GNUC_UNUSED char **arguments)
{
    printf("ogive %s\n", VERSION);
    return report_flush(STATUS_DONE);
}

static enum status print_definitions(G_GNUC_UNUSED char **arguments)
{
    g_autoptr(GString) text = g_string_new("");
    definitions_append(text);
    fputs(text->str, stdout);
    return report_flush(STATUS_DONE);
}

static enum status print_help(char **arguments)
{
    const struct operation *operation = *arguments ? operation_find(*arguments) : NULL;
    if (operation)
        return command_run(operation, (char *[]){(char *)"--help", NULL});
    g_autoptr(GString) list = g_string_new("");
    help_overview(list);
    printf("Ogive, an item response theory workbench for the terminal.\n"
           "\n"
           "Usage:\n"
           "  ogive [FILE]                    open the workbench\n"
           "  ogive OPERATION FILE [--option VALUE ...]\n"
           "        [--format FORMAT] [--table NAME] [--output FILE] [--save WORKSPACE]\n"
           "  ogive OPERATION --help          list an operation's options\n"
           "  ogive show WORKSPACE[:NAME]     list saved results, or print one\n"
           "  ogive journal WORKSPACE         print the Lua that repeats its work\n"
           "  ogive run SCRIPT [ARG ...]      run a Lua script\n"
           "  ogive -e CODE                   run a line of Lua\n"
           "  ogive repl                      the Lua console, without the panes\n"
           "  ogive lesson [NAME | FILE]      list the lessons, open one, or print its --handout\n"
           "  ogive --lua-definitions         annotations for the Lua language server\n"
           "  ogive --lua-reference           the manual of every Lua function and option\n"
           "  ogive --help | --version\n"
           "\n"
           "Operations:\n%s"
           "\n"
           "Exit status: 0 done, 1 bad input or a failed run, 2 wrong usage,\n"
           "3 finished without converging, 130 interrupted.\n"
           "To begin, read man ogive-tutorial.\n",
           list->str);
    return report_flush(STATUS_DONE);
}

static enum status complete(char **arguments);

/* The first words that are not operations. Shells offer those that have help. */
static const struct mode {
    const char *word;
    enum status (*run)(char **arguments);
    const char *help;
} modes[] = {
    {"--help", print_help, "list the operations"},
    {"-h", print_help, NULL},
    {"help", print_help, "list an operation's options"},
    {"--version", print_version, "print the version"},
    {"--lua-definitions", print_definitions, "annotations for the Lua language server"},
    {"--lua-reference", scripting_print_reference, "the manual page of every Lua function and option"},
    {"--complete", complete, NULL},
    {"run", scripting_run_file, "run a Lua script"},
    {"-e", scripting_run_code, "run a line of Lua"},
    {"repl", scripting_repl, "the Lua console, without the panes"},
    {"show", workspaces_show, "list or print a workspace's results"},
    {"journal", workspaces_print_journal, "print the Lua that repeats a workspace"},
    {"lesson", lessons_run, "a guided lesson, or its handout"},
};

static enum status complete(char **arguments)
{
    struct first_word offered[G_N_ELEMENTS(modes) + 1] = {0}, *next = offered;
    for (size_t m = 0; m < G_N_ELEMENTS(modes); m++)
        if (modes[m].help)
            *next++ = (struct first_word){modes[m].word, modes[m].help};
    g_autoptr(GString) text = g_string_new("");
    complete_words(text, arguments, offered);
    fputs(text->str, stdout);
    return report_flush(STATUS_DONE);
}

static enum status refuse(const char *word, bool openable)
{
    const char *others[G_N_ELEMENTS(modes) + 1] = {0};
    for (size_t m = 0; m < G_N_ELEMENTS(modes); m++)
        others[m] = modes[m].word;
    const char *nearest = operation_nearest(word, others);
    struct error error;
    if (openable)
        fail_usage(
            &error,
            "The workbench takes a file alone. Options go with an operation, as in ogive describe %s ...",
            word);
    else if (strpbrk(word, "./"))
        fail(&error, "There is no file %s.", word);
    else if (nearest)
        fail_usage(&error, "There is no operation \"%s\"; did you mean \"%s\"?", word, nearest);
    else
        fail_usage(&error, "There is no operation, file or bundled dataset \"%s\". See ogive --help.", word);
    return report_error(&error);
}

/* GLib ends the program when memory runs out. What it says would be lost with the workbench's screen. */
static void handle_log(const char *domain, GLogLevelFlags level, const char *message, void *context)
{
    if (level & G_LOG_LEVEL_ERROR)
        signals_restore_terminal();
    if (strstr(message, "failed to allocate")) {
        fputs("ogive: out of memory. Use fewer people, items, draws or threads, or allow more memory.\n",
              stderr);
        _exit(STATUS_FAILED);
    }
    g_log_default_handler(domain, level, message, context);
}

int main(int argc, char **argv)
{
    /* Only the character set: under another LC_NUMERIC, 1.5 would be read as 1. */
    setlocale(LC_CTYPE, "");
    g_log_set_default_handler(handle_log, NULL);
    if (argc < 2)
        return workbench_run(NULL);
    const struct operation *operation = operation_find(argv[1]);
    if (operation)
        return command_run(operation, argv + 2);
    for (size_t m = 0; m < G_N_ELEMENTS(modes); m++)
        if (strcmp(modes[m].word, argv[1]) == 0)
            return modes[m].run(argv + 2);
    bool openable = catalog_file(argv[1]) || g_file_test(argv[1], G_FILE_TEST_EXISTS);
    return openable && argc == 2 ? workbench_run(argv[1]) : (int)refuse(argv[1], openable);
}
