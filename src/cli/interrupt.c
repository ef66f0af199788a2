#include "cli/interrupt.h"

#include "cli/report.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <unistd.h>

/* Tools such as timeout signal both a process and its group, which is one interrupt and not two. */
static const gint64 SAME_PRESS_MICROSECONDS = 300000;

static sem_t presses;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards `reaction` */
static struct reaction {
    void (*react)(void *context);
    void *context;
    gint64 pressed_at;
} reaction;
static void (*_Atomic before_ending)(void *context);

static void on_signal(G_GNUC_UNUSED int number)
{
    sem_post(&presses);
}

/* A reaction takes locks, which a signal handler may not. */
static void *watch(G_GNUC_UNUSED void *nothing)
{
    for (;;) {
        if (sem_wait(&presses) != 0)
            continue;
        pthread_mutex_lock(&lock);
        gint64 now = g_get_monotonic_time();
        if (!reaction.pressed_at)
            reaction.pressed_at = now;
        if (!reaction.react || now - reaction.pressed_at > SAME_PRESS_MICROSECONDS) {
            if (reaction.react && before_ending)
                before_ending(reaction.context);
            _exit(STATUS_INTERRUPTED);
        }
        reaction.react(reaction.context);
        pthread_mutex_unlock(&lock);
    }
    return NULL;
}

static void start_watching(void)
{
    pthread_t thread;
    sem_init(&presses, 0, 0);
    if (pthread_create(&thread, NULL, watch, NULL) != 0)
        return;
    pthread_detach(thread);
    sigaction(SIGINT, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART}, NULL);
}

void interrupt_react(void (*react)(void *context), void *context)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_mutex_lock(&lock);
    reaction = (struct reaction){react, context, 0};
    pthread_mutex_unlock(&lock);
    pthread_once(&once, start_watching);
}

void interrupt_before_ending(void (*last_act)(void *context))
{
    before_ending = last_act;
}

bool interrupt_seen(void)
{
    pthread_mutex_lock(&lock);
    bool seen = reaction.pressed_at != 0;
    pthread_mutex_unlock(&lock);
    return seen;
}
