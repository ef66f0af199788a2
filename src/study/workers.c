#include "study/workers.h"

#include "base/thread.h"

#include "base/clock.h"
#include "base/pool.h"
#include "base/text.h"
#include "study/worker.h"

#include <locale.h>
#include <math.h>
#include <string.h>

static const double STEP_SECONDS = 0.05, GRACE_SECONDS = 0.2;

struct worker_thread {
    struct workers *workers;
    struct worker *worker;
    pthread_t thread;
};

struct workers {
    const struct study *study;
    struct kept *kept;
    size_t threads, started, joined, wanted, resumed;
    struct worker_thread *running;
    locale_t locale;
    _Atomic size_t share; /* the threads for each replication, which grows as the others run out of work */

    pthread_mutex_t lock; /* guards all below */
    pthread_cond_t allowed, ended;
    double allowed_until;
    bool stopping;
    struct merge *merge;
    struct place place;
    size_t working, counts[VERDICTS];
    struct place faulty; /* the earliest that went wrong */
    const char *printed;
    struct error error;
};

/* Moves on to the next replication that has to be run. */
static bool next_wanted(const struct study *study, struct merge *merge, struct place *place, size_t *counts)
{
    while (study_next(study, place)) {
        struct replication record;
        if (study->rerun || !merge_find(merge, *place, &record) || record.verdict == FAILED)
            return true;
        counts[record.verdict]++;
    }
    return false;
}

static void note_fault(struct worker_thread *own, struct place place, const struct error *error)
{
    struct workers *workers = own->workers;
    struct place earlier = workers->faulty;
    workers->stopping = true;
    if (!*error->message || (earlier.number && (earlier.number != place.number ? earlier.number < place.number
                                                                               : earlier.turn < place.turn)))
        return;
    workers->faulty = place;
    workers->error = *error;
    workers->printed = worker_printed(own->worker);
}

static void *work(void *argument)
{
    struct worker_thread *own = argument;
    struct workers *workers = own->workers;
    struct log log = {0};
    uselocale(workers->locale);
    pthread_mutex_lock(&workers->lock);
    for (;;) {
        while (!workers->stopping && clock_seconds() > workers->allowed_until)
            pthread_cond_wait(&workers->allowed, &workers->lock);
        if (workers->stopping ||
            !next_wanted(workers->study, workers->merge, &workers->place, (size_t[VERDICTS]){0}))
            break;
        struct place place = workers->place;
        pthread_mutex_unlock(&workers->lock);
        struct replication record;
        struct error error;
        bool kept = worker_run(own->worker, place, &record, &error) &&
                    log_append(&log, workers->study, place, &record, &error);
        pthread_mutex_lock(&workers->lock);
        if (kept)
            workers->counts[record.verdict]++;
        else
            note_fault(own, place, &error);
    }
    log_close(&log);
    workers->share = workers->threads / MAX(workers->working - 1, 1);
    if (--workers->working == 0)
        pthread_cond_signal(&workers->ended);
    pthread_mutex_unlock(&workers->lock);
    return NULL;
}

static void count_wanted(struct workers *workers)
{
    struct merge *merge = merge_new(workers->kept);
    for (struct place place = {0}; next_wanted(workers->study, merge, &place, workers->counts);)
        workers->wanted++;
    workers->resumed = workers->counts[SOUND] + workers->counts[UNCONVERGED];
    merge_free(merge);
}

static bool start_thread(struct workers *workers)
{
    struct worker_thread *own = &workers->running[workers->started];
    *own = (struct worker_thread){workers, .worker = worker_new(workers->study, &workers->share)};
    if (!thread_start(&own->thread, work, own)) {
        worker_free(own->worker);
        return false;
    }
    workers->working = ++workers->started;
    workers->share = workers->threads / workers->started;
    return true;
}

struct workers *workers_start(const struct study *study, struct error *error)
{
    struct workers *workers = g_new(struct workers, 1);
    *workers = (struct workers){study,
                                kept_list(study),
                                pool_threads(),
                                .running = g_new(struct worker_thread, pool_threads()),
                                .locale = uselocale(NULL),
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .allowed = PTHREAD_COND_INITIALIZER,
                                .ended = PTHREAD_COND_INITIALIZER};
    workers->merge = merge_new(workers->kept);
    count_wanted(workers);
    bool ready = workers->wanted == 0 || kept_make_folder(study, error);
    while (ready && workers->started < MIN(workers->threads, workers->wanted) && start_thread(workers)) {
    }
    if (ready && (workers->started > 0 || workers->wanted == 0 || fail(error, "No thread could be started.")))
        return workers;
    workers_free(workers);
    return NULL;
}

static void explain_fault(const struct workers *workers, struct error *error)
{
    const struct study *study = workers->study;
    g_autoptr(GString) text = g_string_new("The study stopped at ");
    place_append(text, study, workers->faulty);
    g_string_append_printf(text, ":\n%.450s\n", workers->error.message);
    if (study->rerun && *workers->printed) {
        g_string_append_printf(text, "It printed:\n%s", workers->printed);
    } else if (!study->rerun) {
        size_t kept = workers->counts[SOUND] + workers->counts[UNCONVERGED];
        g_autofree char *label = text_for_shell(workers->faulty.condition->label);
        bool labelled = *workers->faulty.condition->label;
        study_append_command(g_string_append(text, "To run it alone: "), study, "ogive", "only");
        g_string_append_printf(text,
                               "%s%s --rerun %zu\nKept in %s: %zu finished replication%s. After mending the "
                               "file, --reuse goes on from there. --keep-going counts errors as failures.",
                               labelled ? " --only " : "", labelled ? label : "", workers->faulty.number,
                               study->folder, kept, text_plural(kept));
    }
    fail(error, "%s", g_strchomp(text->str));
}

static void allow(struct workers *workers, double until)
{
    workers->allowed_until = until;
    pthread_cond_broadcast(&workers->allowed);
}

enum step workers_step(struct workers *workers, struct progress *progress, struct error *error)
{
    double due = clock_seconds() + STEP_SECONDS;
    pthread_mutex_lock(&workers->lock);
    allow(workers, INFINITY);
    if (workers->working > 0)
        clock_wait_until(&workers->ended, &workers->lock, due);
    allow(workers, clock_seconds() + GRACE_SECONDS);
    const size_t *counts = workers->counts;
    size_t done = counts[SOUND] + counts[UNCONVERGED] + counts[FAILED],
           total = workers->resumed + workers->wanted;
    progress->fraction = (double)done / (double)MAX(total, 1);
    g_snprintf(progress->text, sizeof progress->text, "%zu of %zu replications, %zu unconverged, %zu failed",
               done, total, counts[UNCONVERGED], counts[FAILED]);
    enum step step = workers->working > 0 ? STEP_MORE : workers->faulty.number ? STEP_FAILED : STEP_DONE;
    if (step == STEP_FAILED)
        explain_fault(workers, error);
    pthread_mutex_unlock(&workers->lock);
    return step;
}

void workers_carry_on(struct workers *workers, bool until_step)
{
    pthread_mutex_lock(&workers->lock);
    allow(workers, until_step ? INFINITY : clock_seconds() + GRACE_SECONDS);
    pthread_mutex_unlock(&workers->lock);
}

void workers_stop(struct workers *workers)
{
    pthread_mutex_lock(&workers->lock);
    workers->stopping = true;
    allow(workers, 0);
    pthread_mutex_unlock(&workers->lock);
    for (size_t h = workers->joined; h < workers->started; h++)
        worker_interrupt(workers->running[h].worker);
    for (; workers->joined < workers->started; workers->joined++)
        pthread_join(workers->running[workers->joined].thread, NULL);
}

size_t workers_resumed(const struct workers *workers)
{
    return workers->resumed;
}

const char *workers_printed(const struct workers *workers)
{
    const char *printed = "";
    for (size_t h = 0; h < workers->started && !*printed; h++)
        printed = worker_printed(workers->running[h].worker);
    return printed;
}

void workers_free(struct workers *workers)
{
    workers_stop(workers);
    for (size_t h = 0; h < workers->started; h++)
        worker_free(workers->running[h].worker);
    merge_free(workers->merge);
    kept_free(workers->kept);
    g_free(workers->running);
    g_free(workers);
}
