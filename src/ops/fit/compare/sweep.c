#include "ops/fit/compare/sweep.h"

#include "ops/fit/anchor.h"
#include "ops/fit/compare/comparison.h"
#include "ops/fit/outcome.h"
#include "ops/read.h"
#include "plot/plot.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

struct sweep {
    struct arena arena;
    const struct task *task;
    bool single;
    GPtrArray *requests, *notes;
    size_t asked, done;                /* companions come after those asked for */
    double parameters[MAX_CANDIDATES]; /* of each request */
    struct candidate candidate[MAX_CANDIDATES];
    struct record *kept[MAX_CANDIDATES]; /* the work of each that is done */
    void *state;                         /* of the fit in hand */
};

static const struct operation *method_of(const struct request *request)
{
    return request->operation == &compare_operation ? operation_find(request_text(request, "method"))
                                                    : request->operation;
}

static size_t list_length(const struct request *request, const struct option *option)
{
    return option->several ? MAX(g_strv_length((char **)request_words(request, option->name)), 1) : 1;
}

size_t sweep_size(const struct request *request)
{
    size_t size = 1;
    const struct option *option;
    for (size_t i = 0; (option = operation_option_at(request->operation, i)); i++)
        size = MIN(size * list_length(request, option), G_MAXUINT16);
    return size;
}

static bool is_passed_on(const struct request *request, const struct option *option)
{
    return !option_is_for_reading(option) && request_given(request, option->name) &&
           !g_str_equal(option->name, "method");
}

/* The request for one combination, on data that have been read. The last list turns fastest. */
static struct request *combination(const struct request *request, struct result *data, size_t index,
                                   struct error *error)
{
    struct request *one = request_new(method_of(request));
    request_set_input(one, NULL, data);
    const struct option *option;
    for (size_t i = 0, stride = sweep_size(request); (option = operation_option_at(request->operation, i));
         i++) {
        if (!is_passed_on(request, option))
            continue;
        stride /= list_length(request, option);
        const char *chosen[] = {
            request_words(request, option->name)[index / stride % list_length(request, option)], NULL};
        if (option->several ? !request_set_words(one, option->name, chosen, error)
                            : !request_pass_on(one, request, option->name, error)) {
            request_free(one);
            return NULL;
        }
    }
    if (request_choice(one, "structure") != STRUCTURE_EXPLORATORY) {
        request_unset(one, "traits");
        request_unset(one, "rotation");
    }
    return one;
}

static gboolean same_model(const void *first, const void *second)
{
    const struct request *a = first, *b = second;
    const struct option *option;
    for (size_t i = 0; (option = operation_option_at(a->operation, i)); i++)
        if (option->several && g_strcmp0(request_text(a, option->name), request_text(b, option->name)) != 0)
            return false;
    return true;
}

/* Takes over the request, and lists it if it is new and possible. Otherwise `error` may say why not. */
static bool enlist(struct sweep *sweep, struct request *one, struct error *error)
{
    bool known = g_ptr_array_find_with_equal_func(sweep->requests, one, same_model, NULL);
    struct result *plan = known ? NULL : one->operation->plan(one, error);
    if (plan) {
        sweep->parameters[sweep->requests->len] = table_number(plan->summary, "parameters", 0);
        g_ptr_array_add(sweep->requests, one);
    } else {
        request_free(one);
    }
    result_release(plan);
    return known || plan;
}

/* Unequal slopes can pass for classes in a Rasch model (Alexeev, Templin and Cohen 2011). */
static void add_companion(struct sweep *sweep, const struct request *mixture)
{
    static const char *const of_classes[] = {"lower_classes", "equal", "equal_items", "free_items",
                                             "fix",           "scale", "starts",      "cluster_classes"};
    struct error ignored;
    if (request_number(mixture, "classes") == 1 || item_type_for(request_text(mixture, "model"), 2)->slope)
        return;
    struct request *one = request_copy(mixture);
    for (size_t o = 0; o < G_N_ELEMENTS(of_classes); o++)
        request_unset(one, of_classes[o]);
    request_set(one, "model", "2pl", &ignored);
    request_set(one, "classes", "1", &ignored);
    enlist(sweep, one, &ignored);
}

/* An impossible combination, such as a curved link for one trait, is left out with a note. */
static bool list_requests(struct sweep *sweep, const struct request *request, struct result *data,
                          struct error *error)
{
    static const char *const rarer[] = {"traits", "invariance", "cluster_classes"};
    const char *seed = arena_printf(&sweep->arena, "%" PRIu64, request_seed(request));
    for (size_t index = 0; index < sweep_size(request); index++) {
        struct request *one = combination(request, data, index, error);
        if (!one)
            return false;
        request_set(one, "seed", seed, error);
        const char *label = arena_printf(&sweep->arena, "model %s, structure %s, classes %s, degree %s",
                                         request_text(one, "model"), request_text(one, "structure"),
                                         request_text(one, "classes"), request_text(one, "degree"));
        for (size_t o = 0; o < G_N_ELEMENTS(rarer); o++)
            if (request_given(one, rarer[o]))
                label =
                    arena_printf(&sweep->arena, "%s, %s %s", label, rarer[o], request_text(one, rarer[o]));
        if (!enlist(sweep, one, error))
            g_ptr_array_add(sweep->notes,
                            arena_printf(&sweep->arena, "Left out (%s): %s", label, error->message));
    }
    sweep->asked = sweep->requests->len;
    for (size_t r = 0; r < sweep->asked && sweep->requests->len < MAX_CANDIDATES; r++)
        add_companion(sweep, sweep->requests->pdata[r]);
    if (sweep->asked > 0)
        *error = (struct error){0};
    return sweep->asked > 0;
}

static void free_request(void *request)
{
    request_free(request);
}

static void release(void *state)
{
    struct sweep *sweep = state;
    if (sweep->state)
        sweep->task->free(sweep->state);
    for (size_t r = 0; r < sweep->done; r++) {
        result_release(sweep->candidate[r].result);
        record_release(sweep->kept[r]);
    }
    g_ptr_array_unref(sweep->requests);
    g_ptr_array_unref(sweep->notes);
    arena_clear(&sweep->arena);
    g_free(sweep);
}

static bool prepare(struct sweep *sweep, const struct request *request, struct error *error)
{
    if (sweep_size(request) > MAX_CANDIDATES)
        return fail_usage(error, "These lists make more than %d models, which is the limit. Shorten them.",
                          MAX_CANDIDATES);
    struct result *data = request_anchored_data(request, error);
    bool listed = data && list_requests(sweep, request, data, error);
    result_release(data);
    return listed;
}

static struct sweep *sweep_new(const struct request *request)
{
    struct sweep *sweep = g_new(struct sweep, 1);
    *sweep = (struct sweep){.task = method_of(request) == &mcmc_operation ? &mcmc_task : &fit_task,
                            sweep_size(request) == 1,
                            g_ptr_array_new_with_free_func(free_request),
                            g_ptr_array_new()};
    return sweep;
}

struct result *sweep_plan(const struct request *request, struct error *error)
{
    struct sweep *sweep = sweep_new(request);
    struct result *plan =
        prepare(sweep, request, error) ? method_of(request)->plan(*sweep->requests->pdata, error) : NULL;
    if (plan) {
        struct range parameters = range_of(sweep->parameters, sweep->requests->len);
        table_put_integer(plan->summary, "models", sweep->requests->len);
        table_put_integer(plan->summary, "added", (double)(sweep->requests->len - sweep->asked));
        table_put_integer(plan->summary, "left_out", sweep->notes->len);
        table_put_integer(plan->summary, "fewest_parameters", parameters.low);
        table_put_integer(plan->summary, "most_parameters", parameters.high);
    }
    release(sweep);
    return plan;
}

static void *start(const struct request *request, struct error *error)
{
    struct sweep *sweep = sweep_new(request);
    if (sweep->single ? !!(sweep->state = sweep->task->start(request, error))
                      : prepare(sweep, request, error))
        return sweep;
    release(sweep);
    return NULL;
}

static bool begin_fit(struct sweep *sweep, struct error *error)
{
    return sweep->state || (sweep->state = sweep->task->start(sweep->requests->pdata[sweep->done], error));
}

static bool end_fit(struct sweep *sweep, struct error *error)
{
    struct record *kept = record_new();
    sweep->task->serialize((struct serializer){kept, .ended = true}, sweep->state);
    struct result *result = sweep->task->finish(sweep->state, error);
    g_clear_pointer(&sweep->state, sweep->task->free);
    if (!result || !result_component(result, "fit")) {
        result_release(result);
        record_release(kept);
        return false;
    }
    const char *name = arena_printf(&sweep->arena, "fit%zu", sweep->done + 1);
    sweep->candidate[sweep->done] =
        (struct candidate){name, result, .companion = sweep->done >= sweep->asked};
    sweep->kept[sweep->done++] = kept;
    return true;
}

static enum step step(void *state, struct progress *progress, struct error *error)
{
    struct sweep *sweep = state;
    if (sweep->single)
        return sweep->task->step(sweep->state, progress, error);
    if (sweep->done == sweep->requests->len)
        return STEP_DONE;
    if (!begin_fit(sweep, error))
        return STEP_FAILED;
    struct progress own = {.fraction = NAN};
    enum step outcome = sweep->task->step(sweep->state, &own, error);
    snprintf(progress->text, sizeof progress->text, "model %zu of %u: %.48s", sweep->done + 1,
             sweep->requests->len, own.text);
    progress->fraction = ((double)sweep->done + fmax(own.fraction, 0)) / sweep->requests->len;
    if (outcome == STEP_FAILED || (outcome == STEP_DONE && !end_fit(sweep, error)))
        return STEP_FAILED;
    return sweep->done < sweep->requests->len ? STEP_MORE : STEP_DONE;
}

static struct result *snapshot(void *state)
{
    const struct sweep *sweep = state;
    return sweep->state && sweep->task->snapshot ? sweep->task->snapshot(sweep->state) : NULL;
}

static struct result *finish(void *state, struct error *error)
{
    struct sweep *sweep = state;
    if (sweep->single)
        return sweep->task->finish(sweep->state, error);
    if (sweep->state)
        end_fit(sweep, &(struct error){0});
    if (sweep->done == 0) {
        fail(error,
             "The work was stopped before its first model had estimates, so there is nothing to keep.");
        return NULL;
    }
    struct result *result = comparison_new(sweep->candidate, sweep->done, true, error);
    if (!result)
        return NULL;
    result_add_notes(result, sweep->notes);
    if (sweep->done > sweep->asked)
        result_note(result, "A one-class 2PL is added, since unequal slopes can pass for Rasch classes.");
    if (sweep->done < sweep->requests->len)
        result_caution(result, "Stopped after %zu of %u models.", sweep->done, sweep->requests->len);
    table_put_flag(result->summary, "converged", !result->caution);
    table_put_integer(result->summary, "seed", request_number(sweep->requests->pdata[0], "seed"));
    return result;
}

static bool restore_fit(struct serializer io, struct sweep *sweep)
{
    if (!begin_fit(sweep, io.fault))
        return false;
    sweep->task->serialize(io, sweep->state);
    return serializer_ok(io);
}

static void serialize_work(struct serializer io, void *state)
{
    struct sweep *sweep = state;
    if (sweep->single) {
        sweep->task->serialize(io, sweep->state);
        return;
    }
    for (size_t r = 0; r < sweep->requests->len; r++) {
        g_autofree char *name = g_strdup_printf("fit %zu", r + 1);
        struct serializer done = {record_part(io.record, name), io.fault, .ended = true};
        if (!serializer_has(io, name, r < sweep->done))
            break;
        if (!serializer_is_reading(io))
            record_put_part(io.record, name, record_hold(sweep->kept[r]));
        else if (!restore_fit(done, sweep) || !serializer_require(io, end_fit(sweep, io.fault), name))
            return;
    }
    if (sweep->done == sweep->requests->len || !serializer_has(io, "fit in hand", sweep->state))
        return;
    if (serializer_is_reading(io))
        restore_fit(serializer_part(io, "fit in hand"), sweep);
    else
        sweep->task->serialize(serializer_part(io, "fit in hand"), sweep->state);
}

const struct task sweep_task = {start, step, finish, snapshot, release, serialize_work};
