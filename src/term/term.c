/* The event loop: draw, sleep in poll, read the keys. */
#include "term/term.h"

#include "panes/workbench.h"
#include "screen/background.h"
#include "script/lesson.h"
#include "term/image.h"
#include "term/input.h"
#include "term/output.h"
#include "term/signals.h"

#include <curses.h>
#include <langinfo.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { FRAME_MILLISECONDS = 30, PARTING_MILLISECONDS = 300 };

/* Bracketed paste; and Escape for Alt, where xterm would set a key's eighth bit. */
static const char INPUT_MODES_ON[] = "\033[?2004h\033[?1036h", INPUT_MODES_OFF[] = "\033[?2004l\033[?1036r",
                  SAVE_ALT_MODE[] = "\033[?1036s", MOUSE_OFF[] = "\033[?1000l\033[?1006l";

struct terminal {
    struct session *session;
    struct workbench *workbench;
    struct display *display;
    struct pictures pictures;
    GString *unsent;
    bool mouse, gone, stale; /* it is stale when the screen must be cleared and drawn whole */
    bool measured;           /* it has been asked about its pixels since it last changed */
};

/* Without the delays that some terminals ask for. */
static void append_capability(GString *out, const char *name)
{
    const char *sequence = tigetstr(name);
    if (sequence)
        g_string_append_len(out, sequence, (gssize)strcspn(sequence, "$"));
}

static void prepare_restore_sequence(bool kitty)
{
    static const char *const capabilities[] = {"sgr0", "cnorm", "rmkx", "rmcup"};
    g_autoptr(GString) sequence = g_string_new(INPUT_MODES_OFF);
    g_string_append_printf(sequence, "%s%s", MOUSE_OFF, kitty ? KITTY_DELETE_ALL : "");
    for (size_t i = 0; i < G_N_ELEMENTS(capabilities); i++)
        append_capability(sequence, capabilities[i]);
    signals_set_restore_sequence(sequence->str);
}

static void send_now(const char *sequence)
{
    fputs(sequence, stdout);
    fflush(stdout);
}

static void flush(struct terminal *terminal)
{
    send_now(terminal->unsent->str);
    g_string_truncate(terminal->unsent, 0);
}

/* A reply that came after we had left would be typed at the shell. */
static void await_replies(struct terminal *terminal)
{
    struct probe *probe = &terminal->pictures.probe;
    g_autoptr(GString) buffer = g_string_new("");
    struct pollfd source = {STDIN_FILENO, POLLIN, 0};
    gint64 end = g_get_monotonic_time() + PARTING_MILLISECONDS * G_TIME_SPAN_MILLISECOND;
    probe->stage = PROBE_DONE;
    flush(terminal);
    while (probe->awaited && !terminal->gone && g_get_monotonic_time() < end) {
        struct key key;
        if (!input_read(&key, buffer))
            poll(&source, 1, FRAME_MILLISECONDS);
        else if (key_is(&key, "Reply"))
            probe_hear(probe, key.text, terminal->unsent);
    }
    probe->awaited = false;
}

static void leave_screen(struct terminal *terminal)
{
    pictures_erase(&terminal->pictures, terminal->unsent);
    await_replies(terminal);
    if (terminal->display->has_pixels) {
        clear();
        refresh();
    }
    send_now(INPUT_MODES_OFF);
    endwin();
}

static void fit_window(void)
{
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 0 && size.ws_col > 0)
        resize_term(size.ws_row, size.ws_col);
}

/* Does what the workbench and the signals have asked for since the last frame. */
static void obey(struct terminal *terminal)
{
    struct display *display = terminal->display;
    if (signals_take(SIGTSTP) || display->suspend) {
        leave_screen(terminal);
        signals_suspend();
        display->repaint = true;
    }
    bool resized = signals_take(SIGWINCH), continued = signals_take(SIGCONT);
    if (resized || continued || display->repaint) {
        reset_prog_mode();
        send_now(INPUT_MODES_ON);
        fit_window();
        output_use_theme(&display->theme);
        terminal->stale = true;
        /* A receipt that was lost would hold the pictures back for ever. */
        terminal->pictures.probe.awaited &= terminal->pictures.probe.stage != PROBE_DONE;
    }
    terminal->measured &= !resized && !continued;
    if (display->pixels && !terminal->measured && !terminal->pictures.probe.awaited) {
        pictures_erase(&terminal->pictures, terminal->unsent);
        probe_ask(&terminal->pictures.probe, terminal->unsent);
        terminal->measured = true;
    }
    display->has_pixels = pictures_are_possible(&terminal->pictures, &display->theme);
    if (terminal->mouse != display->mouse)
        mousemask(display->mouse ? BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED : 0, NULL);
    terminal->mouse = display->mouse;
    display->suspend = display->repaint = false;
}

static void show(struct terminal *terminal)
{
    struct pictures *pictures = &terminal->pictures;
    const struct grid *grid = workbench_draw(terminal->workbench, COLS, LINES);
    /* Terminals differ in what text does to the pixels under it, but all forget them when they are cleared.
     */
    if (pictures_follow(pictures, grid, &terminal->display->theme) || terminal->stale) {
        pictures_erase(pictures, terminal->unsent);
        clearok(curscr, true);
    }
    terminal->stale = false;
    flush(terminal);
    output_show(grid, pictures);
    pictures_send(pictures, terminal->unsent);
    flush(terminal);
    if (*pictures->failure.message && terminal->display->has_pixels)
        session_wake(terminal->session);
}

static void hear(struct terminal *terminal, const char *reply)
{
    struct probe *probe = &terminal->pictures.probe;
    bool asking = probe->stage == PROBE_COLOURS;
    probe_hear(probe, reply, terminal->unsent);
    if (!asking || probe->stage != PROBE_DONE)
        return;
    /* A terminal that did not understand the questions may have printed them. */
    terminal->stale = true;
    prepare_restore_sequence(probe->kitty);
    if (probe_found_pixels(probe))
        output_stop_shifting();
}

/* A key ends the wait at once. News from other threads waits out the frame, however often it comes. */
static void wait_for_news(struct terminal *terminal)
{
    struct pollfd sources[] = {
        {STDIN_FILENO, POLLIN, 0},
        {session_descriptor(terminal->session), POLLIN, 0},
        {background_descriptor(), POLLIN, 0},
    };
    if (poll(sources, 1, FRAME_MILLISECONDS) == 0)
        poll(sources, G_N_ELEMENTS(sources), -1);
    terminal->gone = sources[0].revents & (POLLHUP | POLLERR | POLLNVAL);
    session_drain(terminal->session);
    background_acknowledge();
}

static void run_loop(struct terminal *terminal)
{
    g_autoptr(GString) buffer = g_string_new("");
    while (!terminal->display->quit && !terminal->gone && !signals_ending()) {
        obey(terminal);
        show(terminal);
        wait_for_news(terminal);
        for (struct key key; !terminal->gone && !terminal->display->quit && input_read(&key, buffer);)
            if (key_is(&key, "Reply"))
                hear(terminal, key.text);
            else
                workbench_press(terminal->workbench, &key);
    }
}

static void suit_terminal(struct workbench *workbench)
{
    struct display *display = workbench_display(workbench);
    display->unicode = strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
    display->glyphs = display->unicode ? GLYPHS_BRAILLE : GLYPHS_ASCII;
    display->repaint = true;
    if (output_has_colour()) {
        start_color();
        use_default_colors();
    } else {
        workbench_set(workbench, "theme", "mono");
    }
    workbench_configure(workbench);
}

static SCREEN *open_screen(void)
{
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO)) {
        fputs("ogive: the workbench needs a terminal. For scripts and pipes, see ogive --help.\n", stderr);
        return NULL;
    }
    SCREEN *screen = newterm(NULL, stdout, stdin);
    if (screen && tigetstr("cup")) {
        send_now(SAVE_ALT_MODE);
        return screen;
    }
    if (screen) {
        endwin();
        delscreen(screen);
    }
    fputs("ogive: TERM names no terminal that can show the workbench. Try TERM=xterm-256color, or ogive "
          "repl.\n",
          stderr);
    return NULL;
}

static int run_workbench(const char *file, struct lesson *lesson)
{
    struct terminal terminal = {.session = session_new(), .unsent = g_string_new("")};
    signals_catch(terminal.session);
    SCREEN *screen = open_screen();
    if (screen) {
        prepare_restore_sequence(false);
        input_start();
        def_prog_mode();
        terminal.workbench = workbench_new(terminal.session, file);
        terminal.display = workbench_display(terminal.workbench);
        suit_terminal(terminal.workbench);
        if (lesson)
            workbench_teach(terminal.workbench, g_steal_pointer(&lesson));
        workbench_start_autosave(terminal.workbench);
        run_loop(&terminal);
        leave_screen(&terminal);
        delscreen(screen);
        workbench_end_autosave(terminal.workbench);
    }
    /* The terminal is back before any wait for the threads, so a signal can still end a job that is stuck. */
    signals_release();
    pictures_clear(&terminal.pictures);
    g_string_free(terminal.unsent, true);
    lesson_free(lesson);
    session_stop_all(terminal.session);
    if (terminal.workbench)
        workbench_free(terminal.workbench);
    session_free(terminal.session);
    if (signals_ending())
        raise(signals_ending());
    return screen && !terminal.gone ? 0 : 1;
}

int workbench_run(const char *file)
{
    return run_workbench(file, NULL);
}

int workbench_run_lesson(struct lesson *lesson)
{
    return run_workbench(NULL, lesson);
}
