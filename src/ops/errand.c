#include "ops/errand.h"

struct request *errand_request(const struct operation *operation, struct source input,
                               const struct request *from, const struct option *const *groups)
{
    struct request *request = request_new(operation);
    request_set_input(request, input.name, input.result);
    struct error ignored;
    request_pass_on(request, from, "seed", &ignored);
    for (; *groups; groups++)
        for (const struct option *option = *groups; option->name; option++)
            request_pass_on(request, from, option->name, &ignored);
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
