#include "term/signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

static const int endings[] = {SIGTERM, SIGHUP, SIGINT, SIGQUIT};
static const int notices[] = {SIGWINCH, SIGTSTP, SIGCONT};
static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};

static struct session *woken;
static atomic_bool arrived[NSIG];
static struct sigaction before[NSIG];
static struct termios shell_modes;
static char restore_sequence[256];

static void note(int number)
{
    arrived[number] = true;
    session_wake(woken);
}

/* Curses is not safe here, so this replays what was prepared. */
void signals_restore_terminal(void)
{
    if (!*restore_sequence)
        return;
    ssize_t written G_GNUC_UNUSED = write(STDOUT_FILENO, restore_sequence, strlen(restore_sequence));
    *restore_sequence = 0;
    tcsetattr(STDIN_FILENO, TCSANOW, &shell_modes);
}

static void crash(int number)
{
    signals_restore_terminal();
    sigaction(number, &before[number], NULL);
    raise(number);
}

/* With no handler, puts back the one from before. */
static void handle(const int *numbers, size_t count, void (*handler)(int), int flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
    for (const int *number = numbers; number < numbers + count; number++)
        sigaction(*number, handler ? &action : &before[*number], handler ? &before[*number] : NULL);
}

void signals_catch(struct session *session)
{
    static char spare_stack[1 << 16]; /* for when the crash is an overflow of the stack */
    stack_t stack;
    if (sigaltstack(NULL, &stack) == 0 && (stack.ss_flags & SS_DISABLE))
        sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, NULL);
    woken = session;
    tcgetattr(STDIN_FILENO, &shell_modes);
    handle(endings, G_N_ELEMENTS(endings), note, SA_RESTART);
    handle(notices, G_N_ELEMENTS(notices), note, SA_RESTART);
    handle(crashes, G_N_ELEMENTS(crashes), crash, SA_ONSTACK);
}

void signals_set_restore_sequence(const char *sequence)
{
    g_strlcpy(restore_sequence, sequence, sizeof restore_sequence);
}

void signals_release(void)
{
    *restore_sequence = 0;
    handle(endings, G_N_ELEMENTS(endings), NULL, 0);
    handle(notices, G_N_ELEMENTS(notices), NULL, 0);
    handle(crashes, G_N_ELEMENTS(crashes), NULL, 0);
}

bool signals_take(int number)
{
    return atomic_exchange(&arrived[number], false);
}

int signals_ending(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
        if (arrived[endings[i]])
            return endings[i];
    return 0;
}

/* The whole group stops, as for the shell's own ^Z, or `make run` would go on waiting. */
void signals_suspend(void)
{
    struct sigaction ours;
    sigaction(SIGTSTP, &before[SIGTSTP], &ours);
    kill(0, SIGTSTP);
    sigaction(SIGTSTP, &ours, NULL);
}
