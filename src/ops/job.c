#include "ops/job.h"

#include "base/clock.h"
#include "base/outside.h"
#include "base/pool.h"
#include "ops/needs.h"

#include <math.h>

struct job {
    struct request *request;
    job_listener *listener;
    void *context;
    struct provenance saved; /* what it resumes, if that has a record */
    struct outside outside;

    pthread_mutex_t lock; /* guards all below */
    pthread_cond_t steered, answered;
    struct job_status status;
    bool watched, begun, stopping, checkpoint_wanted;
    struct provenance *provenance;
    struct result *result;
};

static const double NEWS_INTERVAL = 0.06;
/* Snapshots take at most about one part in this many of the time. */
static const double SNAPSHOT_THRIFT = 6;
/* After this, an earlier checkpoint serves. */
static const double CHECKPOINT_PATIENCE = 3;

static const char WORK[] = "work";

struct job *job_new(struct request *request, job_listener *listener, void *context)
{
    struct job *job = g_new(struct job, 1);
    *job = (struct job){request, listener, context, .status.progress.fraction = NAN};
    pthread_mutex_init(&job->lock, NULL);
    pthread_cond_init(&job->steered, NULL);
    pthread_cond_init(&job->answered, NULL);
    return job;
}

struct job *job_resume(struct provenance saved)
{
    struct job *job = job_new(saved.request, NULL, NULL);
    job->saved = saved;
    job->status.seconds = saved.seconds;
    job->status.progress.mark = saved.mark;
    job->stopping = saved.state != WORK_UNDER_WAY;
    record_hold(saved.record);
    saved.request = request_copy(saved.request);
    saved.record = record_hold(saved.record);
    job->provenance = provenance_new(saved);
    return job;
}

struct job *job_of_result(struct request *request, struct result *result)
{
    struct job *job = job_new(request, NULL, NULL);
    job->result = result;
    job->status.state = JOB_DONE;
    return job;
}

void job_listen(struct job *job, job_listener *listener, void *context)
{
    job->listener = listener;
    job->context = context;
}

void job_free(struct job *job)
{
    if (!job)
        return;
    result_release(job->result);
    request_free(job->request);
    provenance_release(job->provenance);
    record_release(job->saved.record);
    pthread_cond_destroy(&job->answered);
    pthread_cond_destroy(&job->steered);
    pthread_mutex_destroy(&job->lock);
    g_free(job);
}

const struct request *job_request(const struct job *job)
{
    return job->request;
}

static void publish(struct job *job, struct result *result)
{
    pthread_mutex_lock(&job->lock);
    struct result *old = job->result;
    job->result = result;
    pthread_mutex_unlock(&job->lock);
    result_release(old);
}

static void tell(struct job *job)
{
    if (job->listener)
        job->listener(job, job->context);
}

/* `state` is NULL for work that is done in one go. */
static struct provenance *take_stock(struct job *job, void *state, enum work_state stage)
{
    const struct task *task = job->request->operation->task;
    struct record *record = record_copy(job->outside.taken);
    if (state && task->serialize)
        task->serialize(serializer_part((struct serializer){record, .ended = stage != WORK_UNDER_WAY}, WORK),
                        state);
    struct job_status status = job_status(job);
    return provenance_new(
        (struct provenance){request_copy(job->request), record, stage, status.seconds, status.progress.mark});
}

/* With the lock held. */
static void answer(struct job *job, struct provenance *provenance)
{
    provenance_release(job->provenance);
    job->provenance = provenance;
    job->checkpoint_wanted = false;
    pthread_cond_broadcast(&job->answered);
}

/* Waits out a pause or the pace, and makes any checkpoint that is wanted. Returns false if the job should
 * stop. */
static bool wait_for_turn(struct job *job, void *state, double last_step)
{
    pthread_mutex_lock(&job->lock);
    while (!job->stopping) {
        double due = job->status.pace > 0 ? last_step + 1 / job->status.pace : 0;
        if (job->checkpoint_wanted) {
            pthread_mutex_unlock(&job->lock);
            struct provenance *checkpoint = take_stock(job, state, WORK_UNDER_WAY);
            pthread_mutex_lock(&job->lock);
            answer(job, checkpoint);
        } else if (job->status.state == JOB_PAUSED) {
            pthread_cond_wait(&job->steered, &job->lock);
        } else if (due > clock_seconds()) {
            clock_wait_until(&job->steered, &job->lock, due);
        } else {
            break;
        }
    }
    bool go = !job->stopping;
    pthread_mutex_unlock(&job->lock);
    return go;
}

static void *start_task(struct job *job, struct error *error)
{
    const struct task *task = job->request->operation->task;
    void *state = task->start(job->request, error);
    if (!state || !job->saved.record || !task->serialize)
        return state;
    *error = (struct error){0};
    struct serializer io = {record_part(job->saved.record, WORK), error, job->saved.state != WORK_UNDER_WAY};
    task->serialize(io, state);
    if (!serializer_ok(io))
        g_clear_pointer(&state, task->free);
    return state;
}

static size_t last_mark(const struct request *request)
{
    return request_has(request, "stop_at") ? (size_t)request_number(request, "stop_at") : 0;
}

static struct result *run_task(struct job *job, struct provenance **provenance, struct error *error)
{
    const struct task *task = job->request->operation->task;
    void *state = start_task(job, error);
    if (!state)
        return NULL;
    enum step step = job->saved.state == WORK_DONE ? STEP_DONE : STEP_MORE;
    struct progress progress = {.fraction = NAN, .last_mark = last_mark(job->request)};
    for (double began = 0, news_due = 0;
         step == STEP_MORE && !pool_called_off() && wait_for_turn(job, state, began);) {
        began = clock_seconds();
        step = task->step(state, &progress, error);
        if (step == STEP_MORE && progress.last_mark && progress.mark >= progress.last_mark)
            step = STEP_DONE;
        double ended = clock_seconds();
        pthread_mutex_lock(&job->lock);
        job->status.progress = progress;
        job->status.seconds += ended - began;
        bool watched = job->watched, paused = job->status.state == JOB_PAUSED;
        pthread_mutex_unlock(&job->lock);
        if (step == STEP_MORE && (ended >= news_due || paused)) {
            if (watched && task->snapshot)
                publish(job, task->snapshot(state));
            tell(job);
            news_due = ended + fmax(NEWS_INTERVAL, SNAPSHOT_THRIFT * (clock_seconds() - ended));
        }
    }
    if (step != STEP_FAILED)
        *provenance = take_stock(job, state, step == STEP_MORE ? WORK_STOPPED : WORK_DONE);
    struct result *result = step == STEP_FAILED ? NULL : task->finish(state, error);
    task->free(state);
    return result;
}

static struct result *run_at_once(struct job *job, struct provenance **provenance, struct error *error)
{
    double began = clock_seconds();
    struct result *result = job->request->operation->run(job->request, error);
    pthread_mutex_lock(&job->lock);
    job->status.seconds = clock_seconds() - began;
    pthread_mutex_unlock(&job->lock);
    *provenance = take_stock(job, NULL, WORK_DONE);
    return result;
}

void job_run(struct job *job)
{
    const struct request *request = job->request;
    pthread_mutex_lock(&job->lock);
    job->begun = true;
    pthread_mutex_unlock(&job->lock);
    size_t threads = pool_threads();
    if (request_given(request, "threads"))
        pool_limit((size_t)request_number(request, "threads"));
    struct error error = {0};
    struct provenance *provenance = NULL;
    job->outside = (struct outside){record_new(), job->saved.record};
    struct outside *outer = outside_enter(&job->outside);
    /* Noted now, since a task's record is taken before its result, which may ask. */
    outside_rules();
    struct result *result =
        request_check_needs(request, &error)
            ? (request->operation->task ? run_task : run_at_once)(job, &provenance, &error)
            : NULL;
    outside_enter(outer);
    record_release(job->outside.taken);
    g_clear_pointer(&job->saved.record, record_release);
    pool_limit(threads);
    bool stopped = provenance && provenance->state == WORK_STOPPED;
    if (!result)
        g_clear_pointer(&provenance, provenance_release);
    else if (result->holders == 1) /* else it is one of the inputs, handed back */
        result_set_provenance(result, provenance);
    publish(job, result);
    pthread_mutex_lock(&job->lock);
    job->status.state = stopped ? JOB_STOPPED : result ? JOB_DONE : JOB_FAILED;
    job->status.error = error;
    answer(job, provenance);
    pthread_mutex_unlock(&job->lock);
    tell(job);
}

static void end_steering(struct job *job)
{
    pthread_cond_signal(&job->steered);
    pthread_mutex_unlock(&job->lock);
}

void job_watch(struct job *job)
{
    pthread_mutex_lock(&job->lock);
    job->watched = true;
    end_steering(job);
}

void job_pause(struct job *job, bool paused)
{
    pthread_mutex_lock(&job->lock);
    if (job->status.state <= JOB_PAUSED)
        job->status.state = paused ? JOB_PAUSED : JOB_RUNNING;
    end_steering(job);
}

void job_set_pace(struct job *job, double pace)
{
    pthread_mutex_lock(&job->lock);
    job->status.pace = pace;
    end_steering(job);
}

void job_stop(struct job *job)
{
    pthread_mutex_lock(&job->lock);
    job->stopping = true;
    end_steering(job);
}

struct job_status job_status(struct job *job)
{
    pthread_mutex_lock(&job->lock);
    struct job_status status = job->status;
    pthread_mutex_unlock(&job->lock);
    return status;
}

bool job_ended(struct job *job)
{
    return job_status(job).state >= JOB_DONE;
}

struct result *job_result(struct job *job)
{
    pthread_mutex_lock(&job->lock);
    struct result *result = result_hold(job->result);
    pthread_mutex_unlock(&job->lock);
    return result;
}

struct provenance *job_provenance(struct job *job)
{
    double due = clock_seconds() + CHECKPOINT_PATIENCE;
    pthread_mutex_lock(&job->lock);
    job->checkpoint_wanted = job->status.state < JOB_DONE && (job->begun || !job->provenance);
    pthread_cond_signal(&job->steered);
    while (job->checkpoint_wanted && clock_wait_until(&job->answered, &job->lock, due))
        continue;
    struct provenance *provenance = provenance_hold(job->provenance);
    pthread_mutex_unlock(&job->lock);
    return provenance;
}

struct result *request_run(const struct request *request, struct error *error)
{
    struct job *job = job_new(request_copy(request), NULL, NULL);
    job_run(job);
    struct result *result = job_result(job);
    if (!result)
        *error = job_status(job).error;
    job_free(job);
    return result;
}
