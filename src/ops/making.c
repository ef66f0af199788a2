#include "ops/making.h"

#include "base/shared.h"

/* Facets are inherited, so this one says whose it is. */
struct label {
    const struct result *result;
    struct making *making;
};

struct making *making_new(struct making making)
{
    return shared_new(&making, sizeof making);
}

struct making *making_hold(struct making *making)
{
    return shared_hold(making);
}

static void clear(void *box)
{
    struct making *making = box;
    request_free(making->request);
    record_release(making->record);
}

void making_release(void *making)
{
    shared_release(making, clear);
}

static void free_label(void *label)
{
    making_release(((struct label *)label)->making);
    g_free(label);
}

void result_set_making(struct result *result, struct making *making)
{
    struct label label = {result, making_hold(making)};
    result_attach(result, "making", g_memdup2(&label, sizeof label), free_label, NULL);
}

struct making *result_making(const struct result *result)
{
    const struct label *label = result_facet(result, "making");
    return label && label->result == result ? label->making : NULL;
}
