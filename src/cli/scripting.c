#include "cli/scripting.h"

#include "cli/interrupt.h"
#include "ops/spell.h"
#include "store/autosave.h"
#include "term/lua_line.h"

#include <readline/readline.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static const enum status statuses[] = {
    [SCRIPT_DONE] = STATUS_DONE,
    [SCRIPT_FAILED] = STATUS_FAILED,
    [SCRIPT_INTERRUPTED] = STATUS_INTERRUPTED,
};

static void report_for_script(G_GNUC_UNUSED void *context, const char *label, const char *text)
{
    report(strcmp(label, "error") == 0 ? NULL : label, text);
}

static struct script *open_script(enum rescue rescue)
{
    return script_new(
        &(struct script_host){stdout, report_for_script, .listener = report_progress, .rescue = rescue});
}

static void interrupt_script(void *script)
{
    script_interrupt(script);
}

static enum status finish(struct script *script, enum status status)
{
    interrupt_react(NULL, NULL);
    script_free(script);
    return report_flush(status);
}

static void rescue_results(void *script)
{
    struct workspace *workspace = script_rescue(script);
    if (workspace->results->len > 0) {
        struct error error;
        fputc('\n', stderr);
        report(NULL, "Saving the results before leaving...");
        g_autofree char *path = autosave_once(workspace, &error);
        g_autofree char *literal = path ? spell_lua_quoted(path) : NULL;
        g_autofree char *advice =
            path ? g_strdup_printf("To have them back: w = ogive.open(%s)", literal) : NULL;
        report(NULL, path ? advice : error.message);
    }
    workspace_free(workspace);
}

/* Whoever presses ^C wants a script gone, whereas a scheduler's SIGTERM would cost the work of hours. */
static void rescue_if_terminated(void *script)
{
    if (interrupt_is_ending())
        rescue_results(script);
}

static enum status run(enum script_end (*start)(struct script *, const char *, char **), char **arguments)
{
    struct script *script = open_script(RESCUE_AT_INTERVALS);
    interrupt_react(interrupt_script, script);
    interrupt_before_ending(rescue_if_terminated);
    interrupt_on_endings();
    enum script_end end = start(script, arguments[0], arguments + 1);
    interrupt_before_ending(NULL);
    if (end != SCRIPT_INTERRUPTED)
        return finish(script, statuses[end]);
    report(NULL, "Interrupted.");
    rescue_if_terminated(script);
    return finish(script, interrupt_status());
}

static enum status refuse(const char *usage)
{
    report("usage", usage);
    return STATUS_USAGE;
}

enum status scripting_run_file(char **arguments)
{
    bool named = *arguments && !g_str_has_prefix(*arguments, "--");
    return named ? run(script_run_file, arguments) : refuse("ogive run SCRIPT [ARG ...]");
}

enum status scripting_run_code(char **arguments)
{
    return *arguments ? run(script_run_code, arguments) : refuse("ogive -e CODE [ARG ...]");
}

enum status scripting_print_reference(G_GNUC_UNUSED char **arguments)
{
    struct script *script = open_script(RESCUE_NEVER);
    return finish(script, statuses[script_print_reference(script)]);
}

/* Readline passes ^C on once it has tidied the terminal, and then calls this, which starts a fresh line. */
static int abandon_line(void)
{
    rl_crlf();
    rl_replace_line("", true);
    rl_done = interrupt_is_ending();
    rl_on_new_line();
    rl_redisplay();
    return 0;
}

static void ignore_signal(G_GNUC_UNUSED int number)
{
}

/* The next whole statement, or NULL at the end. The caller frees it. */
static char *read_typed(void)
{
    struct sigaction running;
    sigaction(SIGINT, &(struct sigaction){.sa_handler = ignore_signal}, &running);
    char *code = readline("> ");
    sigaction(SIGINT, &running, NULL);
    if (code && *code)
        lua_line_remember(code);
    return code;
}

static char *read_piped(void)
{
    GString *code = g_string_new("");
    g_autofree char *line = NULL;
    for (size_t size = 0; getline(&line, &size, stdin) > 0;)
        if (!script_is_unfinished(g_string_append(code, line)->str))
            break;
    return g_string_free(code, code->len == 0);
}

/* Mistakes at a prompt are part of the work, but piped code is a script. */
static enum status converse(struct script *script, bool typed)
{
    enum status status = STATUS_DONE;
    while (status != STATUS_INTERRUPTED && !interrupt_is_ending()) {
        g_autofree char *code = typed ? read_typed() : read_piped();
        script_resume(script);
        if (!code || interrupt_is_ending())
            break;
        interrupt_react(interrupt_script, script);
        enum script_end end = script_enter(script, code);
        /* A ^C that comes just too late must not end a session at the prompt. */
        interrupt_react(typed ? interrupt_script : NULL, script);
        if (end == SCRIPT_INTERRUPTED && typed)
            rl_crlf();
        if (end == SCRIPT_INTERRUPTED)
            report(NULL, "Interrupted. The latest result is ogive.last.");
        if (!typed && end != SCRIPT_DONE)
            status = statuses[end];
    }
    return status;
}

static void open_prompt(struct script *script)
{
    interrupt_react(interrupt_script, script);
    interrupt_on_endings();
    rl_outstream = isatty(STDOUT_FILENO) ? stdout : stderr;
    rl_signal_event_hook = abandon_line;
    lua_line_open(script, true);
    fputs("Ogive's Lua console. Type help to begin; Tab completes and ^D leaves.\n", rl_outstream);
    g_autofree char *configuration = script_configuration();
    script_enter(script, configuration ? configuration : "");
}

enum status scripting_repl(char **arguments)
{
    if (*arguments)
        return refuse("ogive repl");
    bool typed = isatty(STDIN_FILENO);
    struct script *script = open_script(RESCUE_ALWAYS);
    interrupt_before_ending(rescue_results);
    if (typed)
        open_prompt(script);
    enum status status = converse(script, typed);
    interrupt_before_ending(NULL);
    /* A terminal that has gone ends the input before its SIGHUP comes. */
    if (interrupt_is_ending() || (typed && !isatty(STDIN_FILENO)))
        rescue_results(script);
    return finish(script, interrupt_is_ending() ? interrupt_status() : status);
}
