#include "script/console.h"

#include "base/clock.h"

#include "system/files.h"

#include "base/thread.h"

#include <string.h>

enum { MAX_LINES = 5000, LONGEST_LINE = 2000, TAB_STOP = 8, PATIENCE_SECONDS = 1, MAX_UI_REQUESTS = 2000 };

struct console {
    struct script *script;
    struct stream_sink sink;
    FILE *out;
    pthread_t thread;

    pthread_mutex_t lock; /* guards all below */
    pthread_cond_t entered, left;
    struct session *session; /* NULL once the thread has been left behind */
    GQueue waiting, lines, ui_requests;
    size_t line_count, journal_seen;
    bool running, stopping, closing, closed;
    bool line_open; /* the last line of output has no end yet */
    bool unseen;    /* the session has been woken since the last visit */
};

static void free_line(void *line)
{
    g_string_free(((struct console_line *)line)->text, true);
    g_free(line);
}

static GString *start_line(struct console *console, enum line_kind kind, const char *start)
{
    struct console_line line = {kind, console->line_count++, g_string_new(start)};
    g_queue_push_tail(&console->lines, g_memdup2(&line, sizeof line));
    if (console->lines.length > MAX_LINES)
        free_line(g_queue_pop_head(&console->lines));
    return line.text;
}

/* Each line after the first begins with `indent`. */
static void append(struct console *console, enum line_kind kind, const char *start, const char *indent,
                   const char *text, size_t size)
{
    struct console_line *last = g_queue_peek_tail(&console->lines);
    GString *line = kind == LINE_OUTPUT && console->line_open ? last->text : NULL;
    for (size_t i = 0; i < size; i++) {
        bool whole_character = (text[i] & 0xC0) != 0x80;
        if (!line || line->len >= LONGEST_LINE + (whole_character ? 0 : 4))
            line = start_line(console, kind, i ? indent : start);
        if (text[i] == '\n')
            line = NULL;
        else if (text[i] == '\t')
            g_string_append_printf(line, "%*s", TAB_STOP - (int)(line->len % TAB_STOP), "");
        else
            g_string_append_c(line, text[i] ? text[i] : '\177');
    }
    console->line_open = line && kind == LINE_OUTPUT;
}

static void append_code(struct console *console, const char *code)
{
    append(console, LINE_CODE, "> ", "  ", code, strlen(code));
}

/* Locks the console, and first copies in what the panes have done, so that the transcript keeps its order. */
static void lock(struct console *console)
{
    pthread_mutex_lock(&console->lock);
    const char *origin = NULL;
    while (console->session && console->journal_seen < session_journal_length(console->session)) {
        struct journal_line line = session_journal_at(console->session, console->journal_seen++);
        if (g_strcmp0(origin, line.origin) != 0)
            append(console, LINE_COMMENT, "-- from ", "-- ", line.origin, strlen(line.origin));
        origin = line.origin;
        append_code(console, line.lua);
    }
}

static void unlock_with_news(struct console *console)
{
    if (console->session && !console->unseen)
        session_wake(console->session);
    console->unseen = true;
    pthread_mutex_unlock(&console->lock);
}

static void write_output(void *console, const char *text, size_t size)
{
    lock(console);
    append(console, LINE_OUTPUT, "", "", text, size);
    unlock_with_news(console);
}

static void report(void *console, const char *label, const char *text)
{
    enum line_kind kind = strcmp(label, "error") == 0  ? LINE_ERROR
                          : strcmp(label, "note") == 0 ? LINE_COMMENT
                                                       : LINE_CAUTION;
    g_autofree char *start = g_strconcat(label, ": ", NULL);
    lock(console);
    append(console, kind, start, "", text, strlen(text));
    unlock_with_news(console);
}

void console_complain(struct console *console, const char *message)
{
    report(console, "error", message);
}

/* A loop that outruns the screen loses its oldest UI requests rather than fill the memory. */
static void ui_request(void *context, char **words)
{
    struct console *console = context;
    pthread_mutex_lock(&console->lock);
    g_queue_push_tail(&console->ui_requests, words);
    if (console->ui_requests.length > MAX_UI_REQUESTS)
        g_strfreev(g_queue_pop_head(&console->ui_requests));
    if (console->session)
        session_wake(console->session);
    pthread_mutex_unlock(&console->lock);
}

char **console_take_ui_request(struct console *console)
{
    pthread_mutex_lock(&console->lock);
    char **words = g_queue_pop_head(&console->ui_requests);
    pthread_mutex_unlock(&console->lock);
    return words;
}

/* Waits for code to run. NULL means that the console is closing. */
static char *next_code(struct console *console)
{
    lock(console);
    while (!console->closing && g_queue_is_empty(&console->waiting))
        pthread_cond_wait(&console->entered, &console->lock);
    char *code = console->closing ? NULL : g_queue_pop_head(&console->waiting);
    if (code) {
        console->running = true;
        script_resume(console->script);
        session_keep(console->session);
        journal_add_remark(session_journal(console->session), "the console", code);
    }
    pthread_mutex_unlock(&console->lock);
    return code;
}

static void *serve(void *argument)
{
    struct console *console = argument;
    for (char *code; (code = next_code(console)); g_free(code)) {
        lock(console);
        append_code(console, code);
        unlock_with_news(console);
        if (script_enter(console->script, code) == SCRIPT_INTERRUPTED)
            report(console, "stopped",
                   "^C interrupted the code. Its results are kept, and the latest is ogive.last.");
        lock(console);
        console->running = console->stopping = false;
        if (console->session)
            session_wake(console->session);
        pthread_mutex_unlock(&console->lock);
    }
    script_close(console->script);
    pthread_mutex_lock(&console->lock);
    console->closed = true;
    pthread_cond_signal(&console->left);
    pthread_mutex_unlock(&console->lock);
    return NULL;
}

struct console *console_new(struct session *session)
{
    struct console *console = g_new0(struct console, 1);
    console->session = session;
    pthread_mutex_init(&console->lock, NULL);
    pthread_cond_init(&console->entered, NULL);
    pthread_cond_init(&console->left, NULL);
    console->sink = (struct stream_sink){write_output, console};
    console->out = stream_to(&console->sink);
    console->script = script_new(
        &(struct script_host){console->out, report, console, .session = session, .ui_request = ui_request});
    script_list_names(console->script);
    if (!thread_start(&console->thread, serve, console))
        g_error("cannot start the console's thread");
    return console;
}

/* An operation always ends, and uses the session until it does, so it is waited for however long it takes. */
static bool join(struct console *console)
{
    bool closed = false;
    for (bool patient = true; patient && !closed;) {
        patient = script_in_operation(console->script);
        double due = clock_seconds() + PATIENCE_SECONDS;
        pthread_mutex_lock(&console->lock);
        while (!console->closed && clock_wait_until(&console->left, &console->lock, due))
            continue;
        closed = console->closed;
        pthread_mutex_unlock(&console->lock);
    }
    return closed && pthread_join(console->thread, NULL) == 0;
}

void console_free(struct console *console)
{
    pthread_mutex_lock(&console->lock);
    console->closing = true;
    pthread_cond_signal(&console->entered);
    pthread_mutex_unlock(&console->lock);
    console_interrupt(console);
    if (!join(console)) {
        pthread_mutex_lock(&console->lock);
        session_spare(g_steal_pointer(&console->session));
        pthread_mutex_unlock(&console->lock);
        pthread_detach(console->thread);
        return;
    }
    script_free(console->script);
    fclose(console->out);
    g_queue_clear_full(&console->lines, free_line);
    g_queue_clear_full(&console->ui_requests, (GDestroyNotify)g_strfreev);
    pthread_cond_destroy(&console->entered);
    pthread_cond_destroy(&console->left);
    pthread_mutex_destroy(&console->lock);
    g_free(console);
}

struct script *console_script(struct console *console)
{
    return console->script;
}

void console_enter(struct console *console, const char *code)
{
    pthread_mutex_lock(&console->lock);
    g_queue_push_tail(&console->waiting, g_strdup(code));
    pthread_cond_signal(&console->entered);
    pthread_mutex_unlock(&console->lock);
}

size_t console_backlog(struct console *console)
{
    pthread_mutex_lock(&console->lock);
    size_t backlog = console->running + console->waiting.length;
    pthread_mutex_unlock(&console->lock);
    return backlog;
}

void console_interrupt(struct console *console)
{
    pthread_mutex_lock(&console->lock);
    g_queue_clear_full(&console->waiting, g_free);
    console->stopping = console->running;
    if (console->running)
        script_interrupt(console->script);
    pthread_mutex_unlock(&console->lock);
}

bool console_is_stopping(struct console *console)
{
    pthread_mutex_lock(&console->lock);
    bool stopping = console->stopping;
    pthread_mutex_unlock(&console->lock);
    return stopping;
}

void console_visit(struct console *console, bool (*visit)(const struct console_line *line, void *context),
                   void *context)
{
    lock(console);
    console->unseen = false;
    for (const GList *link = console->lines.tail; link && visit(link->data, context);)
        link = link->prev;
    pthread_mutex_unlock(&console->lock);
}
