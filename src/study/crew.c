#include "study/crew.h"

#include "base/clock.h"
#include "base/pool.h"
#include "base/text.h"
#include "study/worker.h"

#include <locale.h>
#include <math.h>
#include <string.h>

static const double STEP_SECONDS = 0.05, GRACE_SECONDS = 0.2;

struct hand {
    struct crew *crew;
    struct worker *worker;
    pthread_t thread;
};

struct crew {
    const struct study *study;
    struct kept *kept;
    size_t threads, hands, joined, wanted, resumed;
    struct hand *hand;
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

static void note_fault(struct hand *hand, struct place place, const struct error *error)
{
    struct crew *crew = hand->crew;
    struct place earlier = crew->faulty;
    crew->stopping = true;
    if (!*error->message || (earlier.number && (earlier.number != place.number ? earlier.number < place.number
                                                                               : earlier.turn < place.turn)))
        return;
    crew->faulty = place;
    crew->error = *error;
    crew->printed = worker_printed(hand->worker);
}

static void *work(void *argument)
{
    struct hand *hand = argument;
    struct crew *crew = hand->crew;
    struct log log = {0};
    uselocale(crew->locale);
    pthread_mutex_lock(&crew->lock);
    for (;;) {
        while (!crew->stopping && clock_seconds() > crew->allowed_until)
            pthread_cond_wait(&crew->allowed, &crew->lock);
        if (crew->stopping || !next_wanted(crew->study, crew->merge, &crew->place, (size_t[VERDICTS]){0}))
            break;
        struct place place = crew->place;
        pthread_mutex_unlock(&crew->lock);
        struct replication record;
        struct error error;
        bool kept = worker_run(hand->worker, place, &record, &error) &&
                    log_append(&log, crew->study, place, &record, &error);
        pthread_mutex_lock(&crew->lock);
        if (kept)
            crew->counts[record.verdict]++;
        else
            note_fault(hand, place, &error);
    }
    log_close(&log);
    crew->share = crew->threads / MAX(crew->working - 1, 1);
    if (--crew->working == 0)
        pthread_cond_signal(&crew->ended);
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

static void count_wanted(struct crew *crew)
{
    struct merge *merge = merge_new(crew->kept);
    for (struct place place = {0}; next_wanted(crew->study, merge, &place, crew->counts);)
        crew->wanted++;
    crew->resumed = crew->counts[SOUND] + crew->counts[UNCONVERGED];
    merge_free(merge);
}

static bool hire(struct crew *crew)
{
    struct hand *hand = &crew->hand[crew->hands];
    *hand = (struct hand){crew, .worker = worker_new(crew->study, &crew->share)};
    if (pthread_create(&hand->thread, NULL, work, hand) != 0) {
        worker_free(hand->worker);
        return false;
    }
    crew->working = ++crew->hands;
    crew->share = crew->threads / crew->hands;
    return true;
}

struct crew *crew_start(const struct study *study, struct error *error)
{
    struct crew *crew = g_new(struct crew, 1);
    *crew = (struct crew){study,
                          kept_list(study),
                          pool_threads(),
                          .hand = g_new(struct hand, pool_threads()),
                          .locale = uselocale(NULL),
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .allowed = PTHREAD_COND_INITIALIZER,
                          .ended = PTHREAD_COND_INITIALIZER};
    crew->merge = merge_new(crew->kept);
    count_wanted(crew);
    bool ready = crew->wanted == 0 || kept_make_folder(study, error);
    while (ready && crew->hands < MIN(crew->threads, crew->wanted) && hire(crew)) {
    }
    if (ready && (crew->hands > 0 || crew->wanted == 0 || fail(error, "No thread could be started.")))
        return crew;
    crew_free(crew);
    return NULL;
}

static void explain_fault(const struct crew *crew, struct error *error)
{
    const struct study *study = crew->study;
    g_autoptr(GString) text = g_string_new("The study stopped at ");
    place_append(text, study, crew->faulty);
    g_string_append_printf(text, ":\n%.450s\n", crew->error.message);
    if (study->rerun && *crew->printed) {
        g_string_append_printf(text, "It printed:\n%s", crew->printed);
    } else if (!study->rerun) {
        size_t kept = crew->counts[SOUND] + crew->counts[UNCONVERGED];
        g_autofree char *label = text_for_shell(crew->faulty.condition->label);
        bool labelled = *crew->faulty.condition->label;
        study_append_command(g_string_append(text, "To run it alone: "), study, "ogive", "only");
        g_string_append_printf(text,
                               "%s%s --rerun %zu\nKept in %s: %zu finished replication%s. After mending the "
                               "file, --reuse goes on from there. --keep-going counts errors as failures.",
                               labelled ? " --only " : "", labelled ? label : "", crew->faulty.number,
                               study->folder, kept, text_plural(kept));
    }
    fail(error, "%s", g_strchomp(text->str));
}

static void allow(struct crew *crew, double until)
{
    crew->allowed_until = until;
    pthread_cond_broadcast(&crew->allowed);
}

enum step crew_step(struct crew *crew, struct progress *progress, struct error *error)
{
    double due = clock_seconds() + STEP_SECONDS;
    pthread_mutex_lock(&crew->lock);
    allow(crew, INFINITY);
    if (crew->working > 0)
        clock_wait_until(&crew->ended, &crew->lock, due);
    allow(crew, clock_seconds() + GRACE_SECONDS);
    const size_t *counts = crew->counts;
    size_t done = counts[SOUND] + counts[UNCONVERGED] + counts[FAILED], total = crew->resumed + crew->wanted;
    progress->fraction = (double)done / (double)MAX(total, 1);
    g_snprintf(progress->text, sizeof progress->text, "%zu of %zu replications, %zu unconverged, %zu failed",
               done, total, counts[UNCONVERGED], counts[FAILED]);
    enum step step = crew->working > 0 ? STEP_MORE : crew->faulty.number ? STEP_FAILED : STEP_DONE;
    if (step == STEP_FAILED)
        explain_fault(crew, error);
    pthread_mutex_unlock(&crew->lock);
    return step;
}

void crew_carry_on(struct crew *crew, bool until_step)
{
    pthread_mutex_lock(&crew->lock);
    allow(crew, until_step ? INFINITY : clock_seconds() + GRACE_SECONDS);
    pthread_mutex_unlock(&crew->lock);
}

void crew_stop(struct crew *crew)
{
    pthread_mutex_lock(&crew->lock);
    crew->stopping = true;
    allow(crew, 0);
    pthread_mutex_unlock(&crew->lock);
    for (size_t h = crew->joined; h < crew->hands; h++)
        worker_interrupt(crew->hand[h].worker);
    for (; crew->joined < crew->hands; crew->joined++)
        pthread_join(crew->hand[crew->joined].thread, NULL);
}

size_t crew_resumed(const struct crew *crew)
{
    return crew->resumed;
}

const char *crew_printed(const struct crew *crew)
{
    const char *printed = "";
    for (size_t h = 0; h < crew->hands && !*printed; h++)
        printed = worker_printed(crew->hand[h].worker);
    return printed;
}

void crew_free(struct crew *crew)
{
    crew_stop(crew);
    for (size_t h = 0; h < crew->hands; h++)
        worker_free(crew->hand[h].worker);
    merge_free(crew->merge);
    kept_free(crew->kept);
    g_free(crew->hand);
    g_free(crew);
}
