#include "base/pool.h"

#include "base/thread.h"

#include "system/machine.h"

#include <glib.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>

struct loop {
    void (*work)(void *context, size_t i);
    void *context;
    size_t count, next, done;
    size_t seats; /* how many more workers may join */
    size_t share; /* the threads that each turn may use for loops of its own */
    const _Atomic bool *heeded;
    struct loop *older;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t posted = PTHREAD_COND_INITIALIZER, finished = PTHREAD_COND_INITIALIZER;
static struct loop *loops;
static size_t workers;

static _Thread_local size_t limit;
static _Thread_local const _Atomic size_t *followed;
static _Thread_local const _Atomic bool *heeded;

void pool_heed(const _Atomic bool *flag)
{
    heeded = flag;
}

bool pool_called_off(void)
{
    return heeded && *heeded;
}

void pool_limit(size_t threads)
{
    limit = threads;
    followed = NULL;
}

void pool_follow(const _Atomic size_t *threads)
{
    followed = threads;
}

size_t pool_threads(void)
{
    if (followed)
        limit = *followed;
    if (!limit)
        limit = machine_processors();
    return limit;
}

/* Takes turns from `loop` until none is left. The lock is held on entry and on return. */
static void take_turns(struct loop *loop)
{
    size_t outer = limit;
    const _Atomic size_t *outer_followed = followed;
    pool_limit(loop->share);
    heeded = loop->heeded;
    while (loop->next < loop->count) {
        size_t i = loop->next++;
        pthread_mutex_unlock(&lock);
        loop->work(loop->context, i);
        pthread_mutex_lock(&lock);
        loop->done++;
    }
    limit = outer;
    followed = outer_followed;
}

static void *serve(void *unused)
{
    /* A program that loads Ogive as a Lua module may have a locale with decimal commas. */
    uselocale(newlocale(LC_ALL_MASK, "C", NULL));
    pthread_mutex_lock(&lock);
    for (;;) {
        struct loop *loop = loops;
        while (loop && (loop->seats == 0 || loop->next == loop->count))
            loop = loop->older;
        if (!loop) {
            pthread_cond_wait(&posted, &lock);
            continue;
        }
        loop->seats--;
        take_turns(loop);
        pthread_cond_broadcast(&finished);
    }
    return unused;
}

/* Workers block every signal, which leaves signals to the thread that runs the terminal. */
static void start_workers(size_t wanted)
{
    if (workers >= wanted)
        return;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    while (workers < wanted && thread_start(NULL, serve, NULL))
        workers++;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void parallel_for(size_t count, void (*work)(void *context, size_t i), void *context)
{
    size_t first = 0;
    while (first < count && (count - first < 2 || pool_threads() < 2))
        work(context, first++);
    if (first == count)
        return;
    size_t threads = pool_threads(), seated = MIN(count - first, threads);
    struct loop loop = {work,  context, count, first, first, .seats = seated - 1, .share = threads / seated,
                        heeded};
    pthread_mutex_lock(&lock);
    start_workers(threads - 1);
    loop.older = loops;
    loops = &loop;
    pthread_cond_broadcast(&posted);
    take_turns(&loop);
    while (loop.done < count)
        pthread_cond_wait(&finished, &lock);
    struct loop **link = &loops;
    while (*link != &loop)
        link = &(*link)->older;
    *link = loop.older;
    pthread_mutex_unlock(&lock);
}
