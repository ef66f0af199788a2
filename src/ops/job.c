#include "ops/job.h"

#include "base/clock.h"
#include "base/pool.h"

#include <math.h>
#include <time.h>

struct job {
    struct request *request;
    job_listener *listener;
    void *context;

    pthread_mutex_t lock; /* guards all below */
    pthread_cond_t steered;
    struct job_status status;
    bool watched, stopping;
    struct result *result;
};

static const double NEWS_INTERVAL = 0.06;
/* Glimpses take at most about one part in this many of the time. */
static const double GLIMPSE_THRIFT = 6;

struct job *job_new(struct request *request, job_listener *listener, void *context)
{
    struct job *job = g_new(struct job, 1);
    *job = (struct job){request, listener, context, .status.progress.fraction = NAN};
    pthread_mutex_init(&job->lock, NULL);
    pthread_cond_init(&job->steered, NULL);
    return job;
}

void job_free(struct job *job)
{
    if (!job)
        return;
    result_release(job->result);
    request_free(job->request);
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

/* Waits out a pause or the pace. Returns false if the job should stop. */
static bool wait_for_turn(struct job *job, double last_step)
{
    pthread_mutex_lock(&job->lock);
    while (!job->stopping) {
        double due = job->status.pace > 0 ? last_step + 1 / job->status.pace : 0;
        if (job->status.state == JOB_PAUSED)
            pthread_cond_wait(&job->steered, &job->lock);
        else if (due > clock_seconds())
            pthread_cond_clockwait(&job->steered, &job->lock, CLOCK_MONOTONIC,
                                   &(struct timespec){(time_t)due, (long)(fmod(due, 1) * 1e9)});
        else
            break;
    }
    bool go = !job->stopping;
    pthread_mutex_unlock(&job->lock);
    return go;
}

static struct result *run_task(struct job *job, bool *stopped, struct error *error)
{
    const struct task *task = job->request->operation->task;
    void *state = task->start(job->request, error);
    if (!state)
        return NULL;
    enum step step = STEP_MORE;
    struct progress progress = {.fraction = NAN};
    for (double began = 0, news_due = 0; step == STEP_MORE && wait_for_turn(job, began);) {
        began = clock_seconds();
        step = task->step(state, &progress, error);
        double ended = clock_seconds();
        pthread_mutex_lock(&job->lock);
        job->status.progress = progress;
        job->status.seconds += ended - began;
        bool watched = job->watched, paused = job->status.state == JOB_PAUSED;
        pthread_mutex_unlock(&job->lock);
        if (step == STEP_MORE && (ended >= news_due || paused)) {
            if (watched && task->glimpse)
                publish(job, task->glimpse(state));
            tell(job);
            news_due = ended + fmax(NEWS_INTERVAL, GLIMPSE_THRIFT * (clock_seconds() - ended));
        }
    }
    *stopped = step == STEP_MORE;
    struct result *result = step == STEP_FAILED ? NULL : task->finish(state, error);
    task->free(state);
    return result;
}

void job_run(struct job *job)
{
    const struct request *request = job->request;
    size_t threads = pool_threads();
    if (request_given(request, "threads"))
        pool_limit((size_t)request_number(request, "threads"));
    struct error error = {0};
    bool stopped = false;
    double began = clock_seconds();
    struct result *result =
        request->operation->task ? run_task(job, &stopped, &error) : request->operation->run(request, &error);
    pool_limit(threads);
    publish(job, result);
    pthread_mutex_lock(&job->lock);
    job->status.state = stopped ? JOB_STOPPED : result ? JOB_DONE : JOB_FAILED;
    job->status.error = error;
    if (!request->operation->task)
        job->status.seconds = clock_seconds() - began;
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
