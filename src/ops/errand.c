#include "ops/errand.h"

static void pass_on(struct request *to, const struct request *from, const char *name)
{
    struct error ignored;
    if (!request_given(from, name))
        return;
    struct source source = request_source(from, name);
    if (source.result)
        request_set_source(to, name, source.name, source.result, &ignored);
    else
        request_set_words(to, name, request_words(from, name), &ignored);
}

struct request *errand_request(const struct operation *operation, struct source input,
                               const struct request *from, const struct option *const *groups)
{
    struct request *request = request_new(operation);
    request_set_input(request, input.name, input.result);
    pass_on(request, from, "seed");
    for (; *groups; groups++)
        for (const struct option *option = *groups; option->name; option++)
            if (operation_option(operation, option->name, &(struct error){0}))
                pass_on(request, from, option->name);
    return request;
}

bool errand_start(struct errand *errand, struct request *request, struct error *error)
{
    errand->request = request;
    return !request->operation->task || (errand->state = request->operation->task->start(request, error));
}

enum step errand_step(struct errand *errand, struct progress *progress, struct error *error)
{
    return errand->state ? errand->request->operation->task->step(errand->state, progress, error) : STEP_DONE;
}

struct result *errand_finish(struct errand *errand, struct error *error)
{
    const struct operation *operation = errand->request->operation;
    return errand->state ? operation->task->finish(errand->state, error)
                         : operation->run(errand->request, error);
}

void errand_clear(struct errand *errand)
{
    if (errand->state)
        errand->request->operation->task->free(errand->state);
    request_free(errand->request);
    *errand = (struct errand){0};
}
