#include "cli/command.h"
#include "cli/notes.h"

#include "base/text.h"
#include "cli/interrupt.h"
#include "cli/workspaces.h"
#include "ops/plot/drawing.h"
#include "ops/spell.h"
#include "store/export.h"
#include "store/help.h"

#include <string.h>
#include <unistd.h>

enum { FORMAT, TABLE, OUTPUT, SAVE, OUTPUT_OPTIONS };

static const struct option output_options[OUTPUT_OPTIONS] = {
    [FORMAT] = {"format", OPTION_CHOICE, "text, or the ending of --output",
                "CSV and LaTeX hold one table, and SVG, PDF and PNG one picture: the main one, unless "
                "--table names another.",
                export_format_names},
    [TABLE] = {"table", OPTION_TEXT,
               .help = "Prints this table alone. Large ones, such as persons, are printed only when named."},
    [OUTPUT] = {"output", OPTION_TEXT, .help = "Writes to this file instead of standard output."},
    [SAVE] = {"save", OPTION_TEXT,
              .help = "Also adds the result to this workspace. Later commands take it as FILE:NAME."},
};

struct command {
    struct request *request;
    const char *output[OUTPUT_OPTIONS];
    const struct format *format;
    GHashTable *workspaces;
};

/* An operation's own option takes the place of an output option of the same name. */
static bool is_own(const struct operation *operation, const struct option *option)
{
    return operation_option(operation, option->name, &(struct error){0});
}

const struct option *command_option_at(const struct operation *operation, size_t index)
{
    return index < OUTPUT_OPTIONS ? &output_options[index]
                                  : operation_option_at(operation, index - OUTPUT_OPTIONS);
}

/* Sets `*index` to the place of the option that `flag` spells. */
static const struct option *find_flag(const struct operation *operation, const char *flag, size_t *index,
                                      struct error *error)
{
    g_autofree char *wanted = g_strdelimit(g_strdup(flag + strspn(flag, "-")), "-", '_');
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    const struct option *option;
    for (*index = 0; (option = command_option_at(operation, *index)); ++*index) {
        if (flag[1] == '-' && strcmp(option->name, wanted) == 0)
            return option;
        g_ptr_array_add(names, (void *)option->name);
    }
    g_ptr_array_add(names, NULL);
    const char *nearest = text_nearest(wanted, (const char *const *)names->pdata);
    g_autoptr(GString) hint = g_string_new(nearest ? "did you mean " : "see --help for those it has.");
    if (nearest) {
        spell_flag(hint, &(struct option){.name = nearest});
        g_string_append_c(hint, '?');
    }
    fail_usage(error, "%s has no option %s; %s", operation->name, flag, hint->str);
    return NULL;
}

const struct option *command_option(const struct operation *operation, const char *flag)
{
    size_t index;
    return g_str_has_prefix(flag, "--") ? find_flag(operation, flag, &index, &(struct error){0}) : NULL;
}

/* A flag stands alone or takes true or false; any other option takes the next word, which may be -9. */
static const char *take_value(const struct option *option, char ***rest)
{
    static const char *const answers[] = {"true", "false", "yes", "no", NULL};
    const char *next = **rest;
    if (option->kind == OPTION_FLAG) {
        g_autofree char *lower = g_ascii_strdown(next ? next : "", -1);
        if (!g_strv_contains(answers, lower))
            return "true";
    }
    bool dashed =
        g_str_equal(option->name, "sbatch") && next && strchr(next, '='); /* another program's option */
    return next && (dashed || !g_str_has_prefix(next, "--")) ? *(*rest)++ : NULL;
}

/* A list given twice, as in `--missing 9 --missing 99`, grows. For any other option the last value stands. */
static bool set_option(struct request *request, const struct option *option, const char *value,
                       struct error *error)
{
    g_autoptr(GString) text = g_string_new("");
    if (option->kind == OPTION_LIST && request_given(request, option->name)) {
        request_append_value(text, request, option->name);
        g_string_append_c(text, ',');
    }
    return request_set(request, option->name, g_string_append(text, value)->str, error);
}

static bool parse_option(struct command *command, const char *argument, char ***rest, struct error *error)
{
    const char *equals = strchr(argument, '=');
    g_autofree char *flag = g_strndup(argument, strcspn(argument, "="));
    size_t index;
    const struct option *option = find_flag(command->request->operation, flag, &index, error);
    if (!option)
        return false;
    const char *value = equals ? equals + 1 : take_value(option, rest);
    if (!value)
        return fail_usage(error, "%s needs a value. %s", flag, option->help);
    if (is_own(command->request->operation, option))
        return set_option(command->request, option, value, error);
    command->output[index] = value;
    return true;
}

static bool parse_arguments(struct command *command, char **rest, struct error *error)
{
    struct request *request = command->request;
    const struct operation *operation = request->operation;
    for (bool options = true; *rest;) {
        const char *argument = *rest++;
        if (options && strcmp(argument, "--") == 0) {
            options = false;
        } else if (options && argument[0] == '-' && argument[1]) {
            if (!parse_option(command, argument, &rest, error))
                return false;
        } else if (request->input.name && !operation->several_inputs) {
            return fail_usage(
                error,
                "%s takes one %s, but got both \"%s\" and \"%s\". Join a list with commas, and put "
                "quotes around a pattern.",
                operation->name, operation->input, request->input.name, argument);
        } else {
            request_add_input(request, argument, NULL);
        }
    }
    return request->input.name || *operation->input == '[' ||
           fail_usage(error, "%s needs its %s: ogive %s %s [--option VALUE ...]. See ogive %s --help.",
                      operation->name, operation->input, operation->name, operation->input, operation->name);
}

/* A report is a page unless another format is asked for. */
static bool choose_format(struct command *command, struct error *error)
{
    const char *name = command->output[FORMAT], *path = command->output[OUTPUT];
    command->format = export_format(name, path, error);
    if (!command->format || command->request->operation != &report_operation)
        return command->format;
    if (command->format->holds == HOLDS_FIGURE || (!name && !path && isatty(STDOUT_FILENO)))
        return fail_usage(
            error, "A report is a web page. Add --output report.html; a browser can print that as PDF.");
    if (!name && command->format == &text_format)
        command->format = &html_format;
    return true;
}

/* Whatever could stop the result from being written is found before the work is done. */
static bool check_output(struct command *command, struct error *error)
{
    if (g_strcmp0(command->output[OUTPUT], "-") == 0)
        command->output[OUTPUT] = NULL;
    const char *path = command->output[OUTPUT];
    const char *table = command->output[TABLE];
    const char *workspace = command->output[SAVE];
    if (workspace && g_strcmp0(path, workspace) == 0)
        return fail_usage(error, "--output and --save both name %s. Give each its own file.", path);
    return choose_format(command, error) &&
           (!table || command->format->holds == HOLDS_FIGURE ||
            operation_check_table(command->request->operation, table, error)) &&
           (!path || export_check_path(path, command->request, error)) &&
           (!workspace || workspaces_prepare(command->workspaces, workspace, error));
}

static enum status write_result(const struct command *command, struct result *result)
{
    const char *path = command->output[OUTPUT], *table = command->output[TABLE];
    struct error error = {0};
    enum status status = STATUS_DONE;
    if (path) {
        if (export_to_file(path, result, command->format, table, &error))
            return STATUS_DONE;
        if ((status = report_error(&error)) == STATUS_USAGE)
            return status;
        report(NULL, "The result goes to standard output instead.");
    }
    g_autoptr(GString) text = g_string_new("");
    if (!export_result(&(struct sink){text, stdout}, result, command->format, table, &error))
        return report_error(&error);
    return report_flush(status);
}

static enum status deliver(const struct command *command, struct result *result)
{
    notes_print(result, command->request->input.name);
    enum status status = write_result(command, result);
    if (result->caution)
        report("caution", result->caution);
    /* A study that is complete has counted what did not converge, which is part of its findings. */
    bool doubtful = result->caution && table_number(result->summary, "complete", 0) != 1;
    return status == STATUS_DONE && doubtful ? STATUS_CAUTION : status;
}

static void stop_job(void *job)
{
    job_stop(job);
}

static void carry_on(G_GNUC_UNUSED void *nothing)
{
}

/* A first ^C waits for the save, even of work that it would have ended at once. */
static bool save_result(const struct command *command, struct job *job, struct error *error)
{
    if (!command->request->operation->task)
        interrupt_react(carry_on, NULL);
    return workspaces_add(command->workspaces, command->output[SAVE], job, error);
}

static enum status carry_out(const struct command *command)
{
    struct job *job = job_new(request_copy(command->request), report_progress, NULL);
    interrupt_react(command->request->operation->task ? stop_job : NULL, job);
    interrupt_on_endings();
    job_run(job);
    struct job_status end = job_status(job);
    struct result *result = job_result(job);
    struct error unsaved;
    bool saved = !result || !command->output[SAVE] || save_result(command, job, &unsaved);
    /* A table may be slow to make, and has nothing to keep. */
    if (!interrupt_seen())
        interrupt_react(NULL, NULL);
    enum status status = result               ? deliver(command, result)
                         : *end.error.message ? report_error(&end.error)
                                              : STATUS_FAILED;
    if (interrupt_seen()) {
        report(NULL, result ? "Interrupted. The result holds the work done until then." : "Interrupted.");
        status = interrupt_status();
    }
    if (!saved)
        status = report_error(&unsaved);
    interrupt_react(NULL, NULL);
    result_release(result);
    job_free(job);
    return status;
}

static enum status print_help(const struct operation *operation)
{
    g_autoptr(GString) text = g_string_new("");
    help_operation(text, operation, SYNTAX_SHELL);
    g_string_append(text, "\nOutput:\n");
    for (size_t i = 0; i < OUTPUT_OPTIONS; i++)
        if (!is_own(operation, &output_options[i]))
            help_option(text, &output_options[i], SYNTAX_SHELL);
    g_string_append(text,
                    "\nJoin a list with commas, and put quotes around a pattern: --items 'q*,r1:r9'.\n");
    fputs(text->str, stdout);
    return report_flush(STATUS_DONE);
}

enum status command_run(const struct operation *operation, char **arguments)
{
    const char *const *words = (const char *const *)arguments;
    if (g_strv_contains(words, "--help") || g_strv_contains(words, "-h"))
        return print_help(operation);
    g_autoptr(GHashTable) workspaces = workspaces_new();
    struct command command = {.request = request_new(operation), .workspaces = workspaces};
    struct error error = {0};
    bool sound = parse_arguments(&command, arguments, &error) &&
                 workspaces_resolve(workspaces, command.request, &error) && check_output(&command, &error);
    enum status status = sound ? carry_out(&command) : report_error(&error);
    request_free(command.request);
    return status;
}
